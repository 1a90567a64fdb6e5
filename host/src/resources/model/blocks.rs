//! The blocks that are measured on their own, format by format.

use mandelpipe_hdl::Fraction;

use super::data::{Measurement, STAGE, SUBMIT, WHOLE};
use crate::resources::yosys::cells::CellCount;
use crate::{Design, Format, Schedule, Tiling};

/// What was measured of one format.
#[derive(Clone, Copy)]
pub(super) struct Blocks {
    pub stage: CellCount,
    /// Zero in fixed point, where it is small and left to the fit.
    pub submit: CellCount,
    pub testing: TestingStage,
}

/// What tells the DSPs of a stage that only tests, as the last of a line does.
#[derive(Clone, Copy)]
pub(super) enum TestingStage {
    HalfDsps(u64),
    /// Fixed point of up to 64 bits. Its plan is too slow to make for every format, so it is made when asked for.
    Planned(Tiling, Fraction),
}

impl TestingStage {
    pub fn half_dsps(self) -> u64 {
        match self {
            Self::HalfDsps(halves) => halves,
            Self::Planned(tiling, fraction) => tiling.testing_half_dsps(fraction).into(),
        }
    }
}

impl Blocks {
    /// The error names the row that is missing. Rows of another tiling serve only if the table has no others.
    pub fn find(rows: &[Measurement], format: Format, tiling: Tiling) -> Result<Self, &'static str> {
        let find = |block, is_wanted: fn(&Design) -> bool| {
            let rows = rows.iter().filter(|row| row.design.format() == format && row.block == block);
            let mut rows = rows.clone().filter(|row| row.design.tiling() == tiling).chain(rows);
            rows.find(|row| is_wanted(&row.design))
        };
        let stage = find(STAGE, |_| true).ok_or(STAGE)?;
        if let Format::Fixed(fraction) = format {
            let testing = TestingStage::Planned(stage.design.tiling(), fraction);
            return Ok(Self { stage: stage.used, submit: CellCount::default(), testing });
        }
        let submit = find(SUBMIT, |_| true).ok_or(SUBMIT)?.used;
        let shortest = find(WHOLE, |design| *design == shortest_line(design)).ok_or("1 x 1 line")?.used;
        let testing = TestingStage::HalfDsps(shortest.half_dsps().saturating_sub(submit.half_dsps()));
        Ok(Self { stage: stage.used, submit, testing })
    }
}

/// A design whose only stage is a last one.
pub(super) fn shortest_line(design: &Design) -> Design {
    let line = Design::builder().format(design.format()).tiling(design.tiling()).schedule(Schedule::Line);
    line.operators(design.operators()).units(1).unroll(1).build().expect("the defaults build")
}
