//! Executes a script in the built-in simulator, which runs the netlist and can't run the Verilog testbench.

mod receiver;

use std::io::{self, Write};

use mandelpipe_hdl::{Circuit, Ram};
use receiver::Receiver;

use super::monitor::Monitor;
use super::script::ScriptLine;
use crate::Design;
use crate::error::require;
use crate::setting::SIMULATOR;

/// A register access takes a few clocks; one that takes this many never will end.
const ACCESS_CLOCKS: u64 = 1000;

/// Refuses a design whose netlist would take over a gigabyte. The netlist has a separate copy of every stage.
pub(super) fn require_room(design: &Design) -> crate::Result<()> {
    // The memory for each stage and each bit of the format. From q4.8 to q4.508 it measures 1.5 to 7 kB.
    const STAGE_BYTES: f64 = 5e3;
    const RAM_WORD_BYTES: f64 = 16.0;
    let stage_bits = f64::from(design.units() * (design.unroll() + 1)) * f64::from(design.format().bits());
    let ram_words: f64 =
        Ram::of_core(design).iter().map(|ram| f64::from(ram.copies) * f64::from(ram.depth)).sum();
    let gigabytes = (stage_bits * STAGE_BYTES + ram_words * RAM_WORD_BYTES) / 1e9;
    require!(
        gigabytes <= 1.0,
        SIMULATOR,
        "builtin: this design is too large for it, and would take roughly {gigabytes:.0} GB of memory; \
         use Verilator, with {SIMULATOR} verilator, or a smaller design"
    );
    Ok(())
}

pub(super) fn run(
    design: &Design,
    steps: &[ScriptLine],
    monitor: &mut Monitor,
    mut vcd: Option<&mut dyn Write>,
) -> io::Result<()> {
    let mut circuit = mandelpipe_hdl::Hierarchy::core(design).circuit();
    if vcd.is_some() {
        circuit.record();
    }
    let mut stimulus =
        Stimulus { receiver: Receiver::new(design, &circuit), circuit, monitor, vcd: &mut vcd, now: 0 };
    stimulus.set("s_axi_wstrb", 0xf);
    stimulus.set("s_axi_bready", 1);
    stimulus.set("s_axi_rready", 1);
    for &step in steps {
        match stimulus.execute(step) {
            Ok(()) => {}
            Err(Stop::Waveform(cause)) => return Err(cause),
            Err(Stop::Fault(what)) => {
                stimulus.monitor.fault(&what);
                break;
            }
        }
    }
    Ok(())
}

enum Stop {
    Fault(String),
    Waveform(io::Error),
}

struct Stimulus<'a, 'm, 'w> {
    circuit: Circuit,
    receiver: Receiver,
    monitor: &'a mut Monitor<'m>,
    vcd: &'a mut Option<&'w mut dyn Write>,
    now: u64,
}

impl Stimulus<'_, '_, '_> {
    fn execute(&mut self, step: ScriptLine) -> Result<(), Stop> {
        match step {
            ScriptLine::Reset => {
                self.set("aresetn", 0);
                self.tick()?;
                self.set("aresetn", 1);
            }
            ScriptLine::Memory { memory, stall_seed } => self.receiver.behave_as(memory, stall_seed),
            ScriptLine::Write { address, value, disabled_bytes: 0, is_posted: false } => {
                self.send("s_axi_aw", "addr", address)?;
                self.send("s_axi_w", "data", value)?;
                self.wait_for("s_axi_bvalid", ACCESS_CLOCKS)?;
            }
            ScriptLine::Read { address, mask, value, is_posted: false } => {
                self.send("s_axi_ar", "addr", address)?;
                self.wait_for("s_axi_rvalid", ACCESS_CLOCKS)?;
                let read = self.circuit.get(self.circuit.pin("s_axi_rdata")) as u32;
                self.monitor.read(address, read);
                if read & mask != value {
                    return Err(Stop::Fault(format!(
                        "register {address:#05x} reads {:#010x}, not {value:#010x}",
                        read & mask
                    )));
                }
            }
            ScriptLine::AwaitInterrupt { clocks } => {
                self.wait_for("irq", clocks)?;
                self.execute(ScriptLine::RequireAnswered)?;
            }
            ScriptLine::Irq { level, clocks } => self.wait_until("irq", level, clocks)?,
            ScriptLine::RequireAnswered if self.receiver.is_idle(&self.circuit) => {}
            ScriptLine::RequireAnswered => {
                return Err(Stop::Fault("the frame ended before its last write was answered".into()));
            }
            ScriptLine::Mark(number) => self.monitor.mark(number),
            _ => unreachable!("only the suite has `{step}`, and it runs on the testbench"),
        }
        Ok(())
    }

    fn set(&mut self, name: &str, value: u32) {
        self.circuit.set(self.circuit.pin(name), value);
    }

    fn send(&mut self, channel: &str, payload: &str, value: u32) -> Result<(), Stop> {
        self.set(&format!("{channel}{payload}"), value);
        self.set(&format!("{channel}valid"), 1);
        self.wait_for(&format!("{channel}ready"), ACCESS_CLOCKS)?;
        self.set(&format!("{channel}valid"), 0);
        Ok(())
    }

    fn wait_for(&mut self, name: &str, clocks: u64) -> Result<(), Stop> {
        self.wait_until(name, true, clocks)
    }

    fn wait_until(&mut self, name: &str, level: bool, clocks: u64) -> Result<(), Stop> {
        let pin = self.circuit.pin(name);
        for _ in 0..clocks {
            self.tick()?;
            if self.circuit.get(pin) == level.into() {
                return Ok(());
            }
        }
        let change = if level { "raise" } else { "lower" };
        Err(Stop::Fault(format!("the design did not {change} {name} within {clocks} clocks")))
    }

    fn tick(&mut self) -> Result<(), Stop> {
        self.now += 1;
        self.receiver.clock(&mut self.circuit, self.now, self.monitor);
        match self.vcd {
            Some(vcd) => vcd.write_all(&self.circuit.take_waveform()).map_err(Stop::Waveform),
            None => Ok(()),
        }
    }
}
