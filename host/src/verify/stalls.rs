//! A design's stall counters, and their comparison with the timing model's counts.

use mandelpipe_hdl::registers::{BUS_BUSY, CALCULATE_BUSY, STALL_COUNTERS};
use serde::{Deserialize, Serialize};

use crate::text::grouped;
use crate::{Activity, Design, Report, Schedule};

/// The counts, in the order of [`STALL_COUNTERS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StallCounts([u64; 6]);

impl StallCounts {
    pub fn predicted(report: &Report) -> Self {
        let (calculate, bus) = (report.total(|unit| unit.calculate), report.bus);
        let [submit, writeback] = [report.total(|unit| unit.submit), report.total(|unit| unit.writeback)];
        Self([submit.blocked, calculate.busy, calculate.blocked, writeback.blocked, bus.busy, bus.blocked])
    }

    /// The address of each word of the counters.
    pub fn addresses() -> impl Iterator<Item = u32> {
        STALL_COUNTERS.iter().flat_map(|register| [register.address, register.address + 4])
    }

    /// Stores the word that was read at one of the [`StallCounts::addresses`].
    pub fn set(&mut self, address: u32, word: u32) {
        let place = Self::addresses().position(|known| known == address).expect("it is a counter's");
        let (count, shift) = (&mut self.0[place / 2], 32 * (place % 2));
        *count = *count & !(u64::from(u32::MAX) << shift) | u64::from(word) << shift;
    }

    /// Adds the counts of two frames.
    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|n| self.0[n].saturating_add(other.0[n])))
    }

    /// Returns a fault for each count that differs from the model's. Those that depend on the memory are checked
    /// only if the timing is the model's.
    pub fn faults(self, predicted: Self, design: &Design, has_models_timing: bool) -> Vec<String> {
        // A pixel in the proved interior adds no busy clock if it enters just as another begins a lap.
        let may_share_clocks = design.skip().interior() && design.schedule() == Schedule::Ring;
        let is_checked = |name: &str| {
            has_models_timing || name == BUS_BUSY.name || (name == CALCULATE_BUSY.name && !may_share_clocks)
        };
        let counts = STALL_COUNTERS.iter().map(|register| register.name).zip(self.0).zip(predicted.0);
        let wrong = counts.filter(|((name, read), due)| read != due && is_checked(name));
        wrong
            .map(|((name, read), due)| {
                format!("{name} reads {}, and the model counts {}", grouped(read), grouped(due))
            })
            .collect()
    }

    /// The busy, blocked and starved clocks of submit, calculate, writeback and the bus. `pixels` and `cycles` are
    /// totals over the frames that were counted.
    pub fn activities(self, units: u32, pixels: u64, cycles: u64) -> [Activity; 4] {
        let of = |clocks: u64, busy: u64, blocked: u64| {
            let mut activity = Activity::default();
            (activity.busy, activity.blocked) = (busy, blocked);
            activity.starved = clocks.saturating_sub(busy).saturating_sub(blocked);
            activity
        };
        let ([submit, laps, calculate, writeback, beats, bus], all) =
            (self.0, cycles.saturating_mul(units.into()));
        [
            of(all, pixels, submit),
            of(all, laps, calculate),
            of(all, pixels, writeback),
            of(cycles, beats, bus),
        ]
    }
}
