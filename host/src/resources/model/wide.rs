//! The stages of the wide formats, which are too many to measure one by one.
//!
//! A stage is a tree of squarers. Its DSPs are counted from that, and its LUTs and flip-flops are fitted to the
//! stages that were measured.

use std::sync::OnceLock;

use mandelpipe_constraints::Resources;
use mandelpipe_hdl::{Fraction, WideParts};

use super::blocks::{Blocks, TestingStage};
use super::data::Measurement;
use super::fit::Fit;
use super::terms::Term;
use crate::resources::yosys::cells::CellCount;
use crate::{Design, Format, Tiling};

/// The fractions and folds that a whole calibration measures.
const SAMPLED: [(u32, u32); 10] =
    [(508, 27), (316, 27), (252, 9), (252, 27), (188, 3), (124, 1), (124, 3), (100, 9), (84, 27), (68, 1)];

#[derive(Clone)]
pub(super) struct WideStages {
    rows: Vec<Measurement>,
    tiling: Tiling,
    /// For LUTs and for flip-flops.
    fits: [Fit; 2],
    /// By fraction and fold. A search asks for the same few all the time.
    known: Vec<OnceLock<Blocks>>,
}

/// The stages to measure for these formats, or for all if there are none.
pub(super) fn to_measure(formats: &[Format], tiling: Tiling) -> Vec<Design> {
    let sampled = SAMPLED
        .iter()
        .filter(|_| formats.is_empty())
        .filter_map(|&(bits, fold)| Some((Format::fixed(bits)?, fold)));
    let wide = formats.iter().filter(|format| format.is_wide());
    let chosen = wide.flat_map(|&format| Design::FOLDS.iter().map(move |&fold| (format, fold)));
    let design = |(format, fold)| {
        Design::builder().format(format).tiling(tiling).fold(fold).build().expect("a wide format folds")
    };
    sampled.chain(chosen).map(design).collect()
}

fn parts(design: &Design) -> WideParts {
    design.wide_parts().expect("the format is wide")
}

fn terms(design: &Design) -> [Vec<Term>; 2] {
    let (parts, bits) = (parts(design), design.format().bits());
    let (is_folded, fold) = (u32::from(design.fold() > 1), design.fold());
    // Each is an amount, a prior for LUTs, a prior for flip-flops, and the sigma.
    let all = [
        // The sizes, the sums after the squares, and the escape test.
        (bits, 14.0, 20.0, 6.0),
        (bits * is_folded, 0.0, 0.0, 4.0),
        // c, waiting for the squares.
        (bits * design.iteration_latency().div_ceil(fold), 0.0, 1.0, 1.0),
        (parts.split_bits, 5.0, 8.0, 3.0),
        (parts.shared_bits, 1.0, 7.0, 3.0),
        (parts.squarers * parts.squarer_bits, 1.0, 2.0, 3.0),
        (parts.squarers * parts.squarer_dsps, 20.0, 40.0, 40.0),
    ];
    [0, 1].map(|n| {
        all.map(|(amount, luts, ffs, sigma)| Term { amount: amount.into(), prior: [luts, ffs][n], sigma })
            .into()
    })
}

impl WideStages {
    /// From the measured stages of one family, which has this tiling.
    pub fn new(rows: Vec<Measurement>, tiling: Tiling) -> Self {
        let fit = |n: usize| {
            let sample =
                |row: &Measurement| (terms(&row.design)[n].clone(), [row.used.luts, row.used.ffs][n] as f64);
            Fit::new(&rows.iter().map(sample).collect::<Vec<_>>())
        };
        let known = vec![OnceLock::new(); (Fraction::MOST as usize + 5) * Design::FOLDS.len()];
        Self { fits: [fit(0), fit(1)], rows, tiling, known }
    }

    /// `None` if no wide stage was measured.
    pub fn blocks(&self, design: &Design) -> Option<Blocks> {
        let place = design.format().bits() as usize * Design::FOLDS.len() + design.fold().ilog(3) as usize;
        (!self.rows.is_empty()).then(|| {
            *self.known[place].get_or_init(|| {
                let is_same = |row: &&Measurement| {
                    (row.design.format(), row.design.fold()) == (design.format(), design.fold())
                };
                let stage =
                    self.rows.iter().find(is_same).map_or_else(|| self.fitted(design), |row| row.used);
                // A stage that only tests lacks one of three squares, but in a fold they share their DSPs.
                let spared = if design.fold() > 1 { 0 } else { stage.half_dsps().div_ceil(3) };
                let testing = TestingStage::HalfDsps(stage.half_dsps() - spared);
                Blocks { stage, submit: CellCount::default(), testing }
            })
        })
    }

    fn fitted(&self, design: &Design) -> CellCount {
        let design = Design::builder()
            .format(design.format())
            .fold(design.fold())
            .tiling(self.tiling)
            .build()
            .expect("any tiling builds");
        let (terms, parts) = (terms(&design), parts(&design));
        let [luts, ffs] = [0, 1].map(|n| self.fits[n].predict(&terms[n]).round() as u64);
        let dsps = (parts.squarers * (parts.squarer_dsps - parts.half_dsps)).into();
        CellCount::new(Resources { luts, ffs, dsps, rams: 0 }, (parts.squarers * parts.half_dsps).into())
    }
}

#[cfg(test)]
mod tests {
    use super::super::{calibrated_families, data};
    use super::*;

    #[test]
    fn a_stage_that_the_fit_leaves_out_has_its_dsps_and_nearly_its_logic() {
        for family in calibrated_families() {
            let mut rows = data::parse(include_str!("../../../data/resources.tsv"), family).unwrap();
            rows.retain(|row| row.block == data::STAGE && row.design.format().is_wide());
            assert_eq!(rows.len(), SAMPLED.len());
            for n in 0..rows.len() {
                let mut others = rows.clone();
                let Measurement { design, used, .. } = others.remove(n);
                let fitted = WideStages::new(others, family.tiling()).fitted(&design);
                assert_eq!(fitted.half_dsps(), used.half_dsps(), "{family}: {design}");
                let error = |fitted: u64, used: u64| fitted.abs_diff(used) as f64 / used as f64;
                let errors = [error(fitted.luts, used.luts), error(fitted.ffs, used.ffs)];
                assert!(errors[0] < 0.16 && errors[1] < 0.33, "{family}: {design}: {errors:?}");
            }
        }
    }
}
