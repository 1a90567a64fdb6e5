//! A circuit as one list of operations in the order of evaluation, with its registers and memories.

use std::num::Wrapping;

use super::operations::{Operation, evaluate};
use super::values::{Slot, Values};
use crate::netlist::ir::Op;

pub(super) struct FlipFlops {
    pub state: Slot,
    pub next: Slot,
    pub arms: Vec<(Option<Slot>, Slot)>,
}

#[derive(Clone, Copy)]
pub(super) struct MemoryWords {
    pub first: Slot,
    pub depth: usize,
}

impl MemoryWords {
    fn at(self, address: u128) -> Option<Slot> {
        let index = self.first.index + address as usize;
        (address < self.depth as u128).then_some(Slot { index, ..self.first })
    }
}

/// The nets of one instance.
pub(super) struct InstanceNets {
    pub name: String,
    pub nets: Vec<(String, Slot)>,
    pub children: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Tape {
    pub values: Values,
    /// The top module comes first.
    pub instances: Vec<InstanceNets>,
    pub steps: Vec<Operation>,
    pub registers: Vec<FlipFlops>,
    pub memories: Vec<MemoryWords>,
    /// Each memory's enable, address and data.
    pub writes: Vec<[Slot; 3]>,
}

impl Tape {
    /// Recomputes the combinational logic.
    pub fn settle(&mut self) {
        let values = &mut self.values;
        for step in &self.steps {
            if let Op::Read(memory) = step.op {
                match self.memories[memory].at(values.get_low(step.args[0])) {
                    Some(word) => values.copy(word, step.result),
                    None => values.set_low(step.result, 0),
                }
            } else if step.wide {
                let result = evaluate(step, |slot| values.get(slot));
                values.set(step.result, result);
            } else {
                let result = evaluate(step, |slot| Wrapping(values.narrow[slot.index]));
                values.set_low(step.result, result.0);
            }
        }
    }

    /// A rising clock edge.
    pub fn latch(&mut self) {
        let values = &mut self.values;
        for (memory, &[enable, address, data]) in self.memories.iter().zip(&self.writes) {
            if let (1, Some(word)) = (values.get_low(enable), memory.at(values.get_low(address))) {
                values.copy(data, word);
            }
        }
        for register in &self.registers {
            let applies = |test: &Option<Slot>| test.is_none_or(|test| values.get_low(test) == 1);
            if let Some(&(_, value)) = register.arms.iter().find(|(test, _)| applies(test)) {
                values.copy(value, register.next);
            }
        }
        for register in &self.registers {
            values.copy(register.next, register.state);
        }
    }
}
