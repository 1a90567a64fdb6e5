//! The blocks that are measured on their own, format by format.

use mandelpipe_hdl::Hierarchy;

use super::data::{Measurement, STAGE, SUBMIT, WHOLE};
use crate::resources::yosys::cells::CellCount;
use crate::{Design, Format, Schedule, Tiling};

/// What was measured of one format.
#[derive(Clone, Copy)]
pub(super) struct Blocks {
    pub stage: CellCount,
    /// Zero in fixed point, where it is small and left to the fit.
    pub submit: CellCount,
    /// The DSPs, in halves, of a stage that only tests, as the last of a line does.
    pub testing_half_dsps: u64,
}

impl Blocks {
    pub fn of_fixed(stage: CellCount) -> Self {
        // A stage that only tests lacks 2·re·im, which is one of two or three products, all of as many DSPs.
        Self {
            stage,
            submit: CellCount::default(),
            testing_half_dsps: stage.half_dsps() - stage.half_dsps().div_ceil(3),
        }
    }

    /// The error names the row that is missing. Rows of another tiling serve only if the table has no others.
    pub fn find(rows: &[Measurement], format: Format, tiling: Tiling) -> Result<Self, &'static str> {
        let find = |block, is_wanted: fn(&Design) -> bool| {
            let rows = rows.iter().filter(|row| row.design.format() == format && row.block == block);
            let mut rows = rows.clone().filter(|row| row.design.tiling() == tiling).chain(rows);
            rows.find(|row| is_wanted(&row.design)).map(|row| row.used)
        };
        let stage = find(STAGE, |_| true).ok_or(STAGE)?;
        if matches!(format, Format::Fixed(_)) {
            return Ok(Self::of_fixed(stage));
        }
        let submit = find(SUBMIT, |_| true).ok_or(SUBMIT)?;
        let shortest = find(WHOLE, |design| *design == shortest_line(design)).ok_or("1 x 1 line")?;
        Ok(Self { stage, submit, testing_half_dsps: shortest.half_dsps().saturating_sub(submit.half_dsps()) })
    }
}

pub(super) fn has_two_products(design: &Design) -> bool {
    if design.format().is_wide() {
        return false;
    }
    let one = Design::builder().format(design.format()).tiling(design.tiling()).units(1).unroll(1);
    Hierarchy::core(&one.build().expect("the defaults build")).products().count() == 2
}

/// A design whose only stage is a last one.
pub(super) fn shortest_line(design: &Design) -> Design {
    let line = Design::builder().format(design.format()).tiling(design.tiling()).schedule(Schedule::Line);
    line.operators(design.operators()).units(1).unroll(1).build().expect("the defaults build")
}
