//! Turns vectors into a module's inputs on every clock, and checks its outputs.

use std::fmt::Write;

use mandelpipe_hdl::{Operator, Port};
use num_bigint::BigUint;

use super::table::Table;
use crate::scene::wrapped;

/// More clocks than the latency of any version of a module.
const SETTLING: usize = 128;

pub(super) struct Stimulus<'a> {
    operator: &'a Operator,
    table: &'a Table,
    /// Each vector's index, and the clock of its first operand. Only clocks with `enable` high count.
    starts: Vec<(usize, usize)>,
    is_steady: bool,
    /// Whether an operand is there only on the clock of its pulse.
    is_folded: bool,
    /// A line of inputs for every clock.
    pub script: String,
    /// For each line, the number of clocks before it on which `enable` is high.
    times: Vec<usize>,
}

/// An output that is not what it should be.
pub(super) struct WrongOutput {
    pub index: usize,
    /// The line of the script.
    pub clock: usize,
    pub text: String,
}

impl<'a> Stimulus<'a> {
    /// Applies the vectors at these indices, one every `fold` clocks, with each input delayed as the module needs.
    /// With `is_steady`, each is held until any pipeline has settled.
    pub fn new(
        operator: &'a Operator,
        table: &'a Table,
        indices: &[usize],
        fold: usize,
        is_steady: bool,
    ) -> Self {
        let latency = operator.ports.iter().map(|(_, clocks)| *clocks as usize).max().unwrap_or(0);
        let limit = |index: usize| (table.inputs[0] == "limit").then(|| &table.vectors[index].1.inputs[0]);
        // A folded module may power up with a pulse in it, which the first real one must not follow closely.
        let (mut starts, mut end) = (Vec::<(usize, usize)>::new(), fold - 1);
        for &index in indices {
            let is_new_frame = starts.last().is_some_and(|&(before, _)| limit(before) != limit(index));
            end += if is_new_frame { latency } else { 0 };
            starts.push((index, end));
            end += if is_steady { SETTLING } else { fold };
        }
        let mut stimulus = Self {
            operator,
            table,
            starts,
            is_steady,
            is_folded: fold > 1,
            script: String::new(),
            times: Vec::new(),
        };
        let is_stallable = operator.ports.iter().any(|(port, _)| port.name == "enable");
        for time in 0..end + latency + 1 {
            // Stalls of one to three clocks come at uneven times, with other operands on offer.
            let stalls = if is_stallable && time * time % 11 < 3 { 1 + time % 3 } else { 0 };
            (0..=stalls).rev().for_each(|left| stimulus.add_line(time, left == 0));
        }
        stimulus
    }

    /// The vector whose first operand came last, at or before this time.
    fn latest(&self, time: usize) -> (usize, usize) {
        self.starts[self.starts.partition_point(|&(_, start)| start <= time).saturating_sub(1)]
    }

    fn add_line(&mut self, time: usize, is_enabled: bool) {
        for (Port { name, bits, .. }, lag) in self.operator.ports.iter().filter(|(port, _)| port.is_input) {
            let begun = if self.is_steady { time } else { time.saturating_sub(*lag as usize) };
            let (index, start) = self.latest(begun);
            let is_pulse = is_enabled && (!self.is_folded || start == begun);
            let is_due = is_pulse || self.is_steady && is_enabled || self.is_folded && name == "limit";
            let value = match self.table.inputs.iter().position(|input| input == name) {
                Some(n) if is_due => self.table.vectors[index].1.inputs[n].clone(),
                Some(n) => !&self.table.vectors[index].1.inputs[n],
                // `enable`, or `start`.
                None => is_pulse.into(),
            };
            write!(self.script, "{:x} ", wrapped(&value, *bits)).expect("a string takes every write");
        }
        self.script.push('\n');
        self.times.push(time);
    }

    /// Checks the outputs that were printed on a clock, in the order of the ports.
    pub fn check(&self, clock: usize, printed: &str) -> Option<WrongOutput> {
        let (time, outputs) =
            (*self.times.get(clock)?, self.operator.ports.iter().filter(|(port, _)| !port.is_input));
        outputs.zip(printed.split(' ')).find_map(|((port, latency), found)| {
            let begun = time.checked_sub(if self.is_steady { SETTLING - 1 } else { *latency as usize })?;
            let (index, _) = Some(self.latest(begun)).filter(|&(_, start)| start == begun)?;
            let vector = &self.table.vectors[index].1;
            let expected =
                &vector.outputs[self.table.outputs.iter().position(|output| *output == port.name)?];
            (!expected.accepts(BigUint::parse_bytes(found.as_bytes(), 16))).then(|| {
                let operand = |(name, value): (&&str, _)| {
                    let bits = self
                        .operator
                        .ports
                        .iter()
                        .find(|(port, _)| port.name == *name)
                        .map_or(128, |(port, _)| port.bits);
                    format!("{name} = {:#x}", wrapped(value, bits))
                };
                let operands: Vec<_> = self.table.inputs.iter().zip(&vector.inputs).map(operand).collect();
                let (digits, operands) = (found.len(), operands.join(", "));
                WrongOutput {
                    index,
                    clock,
                    text: format!(
                        "with {operands}: {} is 0x{found}, not 0x{:0digits$x}",
                        port.name,
                        expected.value.clone().unwrap_or_default()
                    ),
                }
            })
        })
    }

    pub fn clocks(&self) -> usize {
        self.times.len()
    }
}
