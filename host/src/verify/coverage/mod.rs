//! What a run of verification has covered, and what it has missed.

mod code;
mod points;

use std::collections::BTreeSet;

pub(super) use code::CodeCoverage;
use code::CoverItem;
pub(super) use points::{Behaviour, CoverGroup, CoverPoint, VectorClass};
pub(crate) use points::{largest_sides, reach};
use serde::{Deserialize, Serialize};

use crate::Design;

/// The functional and code coverage that has been collected. Data from several runs of one design can be merged.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CoverageData {
    points: BTreeSet<CoverPoint>,
    code: CodeCoverage,
}

/// What the checks that passed have covered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// All the functional coverage points.
    pub points: Score,
    /// The same points, by kind.
    pub kinds: Vec<Score>,
    /// The Verilog's blocks and branches that ran, if Verilator counted them.
    pub lines: Option<Score>,
    /// The signal bits that both rose and fell, if Verilator counted them.
    pub toggles: Option<Score>,
}

/// The coverage of one kind of item, such as lines or bus events.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The kind of item.
    pub name: &'static str,
    /// The number of items that were hit.
    pub hit: usize,
    /// The total number of items.
    pub total: usize,
    /// The items that were missed, with neighbouring bits joined as in `CYCLES[63:20]`.
    pub missed: Vec<String>,
}

impl CoverageData {
    pub(super) fn hit(&mut self, points: impl IntoIterator<Item = CoverPoint>) {
        self.points.extend(points);
    }

    pub(super) fn add_code(&mut self, code: CodeCoverage) {
        self.code.merge(code);
    }

    pub fn merge(&mut self, other: Self) {
        self.hit(other.points);
        self.add_code(other.code);
    }

    pub fn report(&self, design: &Design) -> Coverage {
        let item = |point: &CoverPoint| CoverItem {
            name: point.name.clone(),
            bit: point.bit,
            is_hit: self.points.contains(point),
        };
        let of_group = |points: &[CoverPoint]| {
            Score::new(points[0].group.title(), &points.iter().map(item).collect::<Vec<_>>())
        };
        let kinds: Vec<_> =
            CoverPoint::all(design).chunk_by(|one, next| one.group == next.group).map(of_group).collect();
        let missed =
            kinds.iter().flat_map(|kind| kind.missed.iter().map(|name| format!("{}: {name}", kind.name)));
        let points = Score {
            name: "points",
            hit: kinds.iter().map(|kind| kind.hit).sum(),
            total: kinds.iter().map(|kind| kind.total).sum(),
            missed: missed.collect(),
        };
        let counted = |name, items: Vec<CoverItem>| (!items.is_empty()).then(|| Score::new(name, &items));
        Coverage {
            points,
            kinds,
            lines: counted("lines", self.code.lines()),
            toggles: counted("toggles", self.code.toggles()),
        }
    }
}

impl Score {
    fn new(name: &'static str, items: &[CoverItem]) -> Self {
        let missed: Vec<_> = items.iter().filter(|item| !item.is_hit).collect();
        let are_neighbours = |one: &&CoverItem, next: &&CoverItem| {
            one.name == next.name && one.bit.is_some_and(|bit| Some(bit + 1) == next.bit)
        };
        let joined = |run: &[&CoverItem]| match (&run[0].name, run[0].bit, run.len() as u32) {
            (name, None, _) => name.clone(),
            (name, Some(bit), 1) => format!("{name}[{bit}]"),
            (name, Some(low), count) => format!("{name}[{}:{low}]", low + count - 1),
        };
        let (total, hit) = (items.len(), items.len() - missed.len());
        Self { name, hit, total, missed: missed.chunk_by(are_neighbours).map(joined).collect() }
    }
}

#[cfg(test)]
mod tests;
