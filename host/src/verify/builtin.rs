//! Obeys a script in rust-hdl's simulator, which runs the netlist and can't run the testbench.

use std::collections::VecDeque;
use std::io::{self, Write};

use mandelpipe_hdl::{Circuit, Pin};
use mandelpipe_sim::BeatPacer;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::monitor::Monitor;
use super::script::ScriptLine;
use crate::{Design, Memory};

/// A register access takes a few clocks; one that takes this many never will end.
const ACCESS_CLOCKS: u64 = 1000;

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
        Stimulus { memory: Slave::new(design, &circuit), circuit, monitor, vcd: &mut vcd, now: 0 };
    stimulus.set("s_axi_wstrb", 0xf);
    stimulus.set("s_axi_bready", 1);
    stimulus.set("s_axi_rready", 1);
    for &step in steps {
        match stimulus.obey(step) {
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
    memory: Slave,
    monitor: &'a mut Monitor<'m>,
    vcd: &'a mut Option<&'w mut dyn Write>,
    now: u64,
}

impl Stimulus<'_, '_, '_> {
    fn obey(&mut self, step: ScriptLine) -> Result<(), Stop> {
        match step {
            ScriptLine::Reset => {
                self.set("aresetn", 0);
                self.tick()?;
                self.set("aresetn", 1);
            }
            ScriptLine::Memory { memory, stall_seed } => {
                self.memory.pacer = BeatPacer::new(memory);
                self.memory.latency = memory.latency().into();
                self.memory.stalls = stall_seed.map(SmallRng::seed_from_u64);
            }
            ScriptLine::Write { address, value, spared: 0, is_posted: false } => {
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
                self.obey(ScriptLine::RequireAnswered)?;
            }
            ScriptLine::Irq { level, clocks } => self.wait_until("irq", level, clocks)?,
            ScriptLine::RequireAnswered
                if self.memory.awaited.is_empty() && self.memory.responses_due.is_empty() => {}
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
        self.memory.clock(&mut self.circuit, self.now, self.monitor);
        match self.vcd {
            Some(vcd) => vcd.write_all(&self.circuit.take_waveform()).map_err(Stop::Waveform),
            None => Ok(()),
        }
    }
}

/// The memory. It takes a beat only once it has the burst's address.
struct Slave {
    pins: [Pin; 9],
    bus_bytes: u64,
    pacer: BeatPacer,
    latency: u64,
    stalls: Option<SmallRng>,
    /// The address of each beat still to come, and whether it ends its burst.
    awaited: VecDeque<(u64, bool)>,
    responses_due: VecDeque<u64>,
}

impl Slave {
    fn new(design: &Design, circuit: &Circuit) -> Self {
        let names = ["awvalid", "awready", "awaddr", "awlen", "wvalid", "wready", "wstrb", "wdata", "bvalid"];
        Self {
            pins: names.map(|name| circuit.pin(&format!("m_axi_{name}"))),
            bus_bytes: design.bus_bytes().into(),
            pacer: BeatPacer::new(Memory::unlimited(0)),
            latency: 0,
            stalls: None,
            awaited: VecDeque::new(),
            responses_due: VecDeque::new(),
        }
    }

    fn clock(&mut self, circuit: &mut Circuit, now: u64, monitor: &mut Monitor) {
        let [awvalid, awready, awaddr, awlen, wvalid, wready, wstrb, wdata, bvalid] = self.pins;
        let mut willing = || self.stalls.as_mut().is_none_or(|random| random.gen_bool(0.6));
        let takes_address = willing();
        let takes_beat = willing() && !self.awaited.is_empty() && self.pacer.is_free(now);
        let answers = willing() && self.responses_due.pop_front_if(|due| *due <= now).is_some();
        circuit.set(awready, takes_address);
        circuit.set(wready, takes_beat);
        circuit.set(bvalid, answers);
        circuit.tick();

        if takes_address && circuit.get(awvalid) == 1 {
            let (address, last) = (circuit.get(awaddr) as u64, circuit.get(awlen) as u64);
            if address % 4096 + last * self.bus_bytes > 4095 {
                monitor.fault("a burst crosses a 4 KiB boundary");
            }
            self.awaited
                .extend((0..=last).map(|beat| (address.wrapping_add(beat * self.bus_bytes), beat == last)));
        }
        if let Some((address, is_last)) =
            self.awaited.pop_front_if(|_| takes_beat && circuit.get(wvalid) == 1)
        {
            self.pacer.accept(now);
            monitor.beat(address, circuit.get(wstrb), &circuit.get_bytes(wdata));
            self.responses_due.extend(is_last.then_some(now + 1 + self.latency));
        }
    }
}
