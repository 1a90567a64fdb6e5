//! The table of how each stage spent its clocks, as the simulator or a design's own counters have it.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::text::{grouped, percent, table};
use crate::{Activity, Report, UnitReport};

/// Each stage's clocks over all units, in the order of the flow, and then the bus's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StageTable(pub [Activity; 4]);

#[derive(Serialize)]
struct StageClocks {
    busy: u64,
    starved: u64,
    blocked: u64,
}

impl StageTable {
    pub fn of(report: &Report) -> Self {
        let stages: [fn(&UnitReport) -> Activity; 3] =
            [|unit| unit.submit, |unit| unit.calculate, |unit| unit.writeback];
        let [submit, calculate, writeback] = stages.map(|stage| report.total(stage));
        Self([submit, calculate, writeback, report.bus])
    }

    pub fn rows(self) -> [(&'static str, Activity); 4] {
        std::array::from_fn(|n| (["submit", "calculate", "writeback", "bus"][n], self.0[n]))
    }
}

impl Serialize for StageTable {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let clocks = |Activity { busy, starved, blocked, .. }| StageClocks { busy, starved, blocked };
        to.collect_map(self.rows().map(|(name, activity)| (name, clocks(activity))))
    }
}

impl fmt::Display for StageTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.rows().map(|(name, clocks)| {
            let cell = |clocks: u64, share: f64| format!("{} {:>6}", grouped(clocks), percent(share));
            let [busy, starved, blocked] = clocks.shares();
            [
                name.to_string(),
                cell(clocks.busy, busy),
                cell(clocks.starved, starved),
                cell(clocks.blocked, blocked),
            ]
        });
        f.write_str(&table(1, ["Cycles, all units", "busy", "starved", "blocked"], &rows))
    }
}
