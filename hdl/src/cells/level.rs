//! The counters behind every FIFO and every pool of credits.

use std::cell::OnceCell;

use crate::netlist::{Builder, Reg, Sig, bits_for, cat};

/// A count from 0 to a capacity. Its flags are registers, so they start no long paths, and it has
/// only those that are asked for.
pub(crate) struct Level<'m> {
    name: &'static str,
    capacity: u32,
    count: Reg<'m>,
    not_full: OnceCell<Reg<'m>>,
    not_empty: OnceCell<Reg<'m>>,
}

impl<'m> Level<'m> {
    pub fn new(m: &'m Builder, name: &'static str, capacity: u32, meaning: &str) -> Self {
        let count = m.reg(name, bits_for(capacity)).means(meaning).clear_on(m.reset());
        Self { name, capacity, count, not_full: OnceCell::new(), not_empty: OnceCell::new() }
    }

    pub fn not_full(&self) -> Sig<'m> {
        let m = self.count.builder();
        self.not_full
            .get_or_init(|| m.reg(&format!("{}_not_full", self.name), 1).beside(self.count).set_on(m.reset()))
            .q
    }

    pub fn not_empty(&self) -> Sig<'m> {
        self.not_empty
            .get_or_init(|| self.count.builder().flag(&format!("{}_not_empty", self.name)).beside(self.count))
            .q
    }

    /// Says what counts up and what counts down, and asserts that the count stays in its range.
    pub fn count(self, up: Sig<'m>, down: Sig<'m>) {
        let (m, name, count) = (up.builder(), self.name, self.count);
        let up = up.named_if_compound(&format!("{name}_up"));
        let down = down.named_if_compound(&format!("{name}_down"));
        m.never(up & count.is(self.capacity), &format!("{name} counts above {}", self.capacity));
        m.never(down & count.is(0u8), &format!("{name} counts below 0"));
        self.count_gated(up, down);
    }

    /// The same with no assertion, for an `up` that waits for room and a `down` that waits for a count.
    pub fn count_gated(self, up: Sig<'m>, down: Sig<'m>) {
        let (m, count) = (up.builder(), self.count);
        let changes = (up ^ down).named(&format!("{}_changes", self.name));
        let plus_or_minus_one = cat([down.repeat(count.width() - 1), m.bit(true)]);
        count.on(changes, count.q + plus_or_minus_one);
        if let Some(not_full) = self.not_full.get() {
            not_full.on(changes, down | count.is_not(self.capacity - 1));
        }
        if let Some(not_empty) = self.not_empty.get() {
            not_empty.on(changes, up | count.is_not(1u8));
        }
    }
}

/// A register that counts 0, 1 … `period` − 1, 0 … on each `step`.
pub(crate) fn modulo_counter<'m>(name: &str, period: u32, step: Sig<'m>) -> Sig<'m> {
    modulo_counter_from(name, period, 0, step)
}

/// The same, which reset sets to `start`.
pub(crate) fn modulo_counter_from<'m>(name: &str, period: u32, start: u32, step: Sig<'m>) -> Sig<'m> {
    let m = step.builder();
    let counter = m.reg(name, bits_for(period - 1));
    let next = match period > 1 && period.is_power_of_two() {
        true => counter.q + 1,
        false => counter.is(period - 1).mux(counter.like(0u8), counter.q + 1),
    };
    counter.on(m.reset(), counter.like(start)).on(step, next).q
}
