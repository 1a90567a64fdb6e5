//! A running netlist, driven a clock at a time.

use num_bigint::BigUint;

use super::flatten::flatten;
use super::tape::Tape;
use super::values::Slot;
use crate::adapter::{Scope, Waveform};
use crate::netlist::Module;

/// Half a period of the waveform's 100 MHz clock, in picoseconds.
const HALF_PERIOD: u64 = 5_000;

/// A port of a [`Circuit`].
#[derive(Clone, Copy, Debug)]
pub struct Pin(Slot);

/// A running netlist. It has two states per bit, and every register starts at zero.
pub struct Circuit {
    tape: Tape,
    clock_name: &'static str,
    inputs: Vec<(Pin, u128)>,
    time: u64,
    /// The clock is the signal without a slot.
    waveform: Option<Waveform<Option<Slot>>>,
}

impl Circuit {
    /// `design` starts the top module's name in a waveform.
    pub(crate) fn new(top: &Module, design: &str) -> Self {
        let mut tape = flatten(top, &top.name_in(design));
        tape.settle();
        Self { tape, clock_name: top.clock, inputs: Vec::new(), time: 0, waveform: None }
    }

    /// Looks up a port.
    ///
    /// # Panics
    /// If the top module has nothing of that name.
    pub fn pin(&self, name: &str) -> Pin {
        let net = self.tape.instances[0].nets.iter().find(|(net, _)| net == name);
        Pin(net.unwrap_or_else(|| panic!("there is no port `{name}`")).1)
    }

    /// Drives an input from just after the next rising edge, as a register would.
    pub fn set(&mut self, pin: Pin, value: impl Into<u128>) {
        self.inputs.push((pin, value.into()));
    }

    /// Drives an input at once. The logic follows it on the next [`Circuit::settle`].
    pub(crate) fn set_now(&mut self, pin: Pin, value: BigUint) {
        self.tape.values.set(pin.0, value.into());
    }

    /// Recomputes the combinational logic.
    pub(crate) fn settle(&mut self) {
        self.tape.settle();
    }

    /// The low 128 bits of a port.
    pub fn get(&self, pin: Pin) -> u128 {
        self.tape.values.get_low(pin.0)
    }

    /// All of a port, the least significant byte first.
    pub fn get_bytes(&self, pin: Pin) -> Vec<u8> {
        let mut bytes = self.tape.values.get(pin.0).to_bytes_le().1;
        bytes.resize(pin.0.width.div_ceil(8) as usize, 0);
        bytes
    }

    /// Runs one clock: the rising edge, then the inputs set since the last.
    pub fn tick(&mut self) {
        self.tape.latch();
        for (pin, value) in self.inputs.drain(..) {
            self.tape.values.set_low(pin.0, value);
        }
        self.tape.settle();
        for clock in [true, false] {
            self.time += HALF_PERIOD;
            if let Some(waveform) = &mut self.waveform {
                waveform
                    .sample(self.time, |slot| slot.map_or(clock.into(), |slot| self.tape.values.get(slot)));
            }
        }
    }

    /// Starts a VCD of every net; [`Circuit::take_waveform`] hands it over in pieces.
    pub fn record(&mut self) {
        let mut top = self.scope(0);
        top.signals.insert(0, (self.clock_name.into(), 1, None));
        self.waveform = Some(Waveform::new(top));
    }

    /// The VCD text recorded since the last call.
    pub fn take_waveform(&mut self) -> Vec<u8> {
        self.waveform.as_mut().map(Waveform::take).unwrap_or_default()
    }

    fn scope(&self, instance: usize) -> Scope<Option<Slot>> {
        let instance_nets = &self.tape.instances[instance];
        Scope {
            name: instance_nets.name.clone(),
            signals: instance_nets
                .nets
                .iter()
                .map(|(name, slot)| (name.clone(), slot.width, Some(*slot)))
                .collect(),
            children: instance_nets.children.iter().map(|&child| self.scope(child)).collect(),
        }
    }
}
