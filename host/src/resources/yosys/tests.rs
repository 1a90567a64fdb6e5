//! The stage's size, which must not creep back. The counts are Yosys 0.69's.

use super::*;
use crate::resources::model::Model;

/// Each is a format, its DSPs, and the most LUTs that it may take.
fn holds(family: Family, limits: &[(&str, u64, u64)]) {
    let design = |&(format, ..): &(&str, u64, u64)| {
        Design::builder().format(format.parse().ok()).tiling(family.tiling()).build().unwrap()
    };
    let designs: Vec<_> = limits.iter().map(design).collect();
    let (stages, model) =
        (Yosys::find(family).unwrap().each("stage", &designs).unwrap(), Model::built_in(family));
    for ((&(format, dsps, luts), stage), design) in limits.iter().zip(stages).zip(&designs) {
        assert!(stage.dsps == dsps && stage.luts <= luts, "{format} on {family}: {stage:?}");
        let recorded = model.stage(design.format());
        let is_current = stage.ffs == recorded.ffs && stage.luts.abs_diff(recorded.luts) < stage.luts / 20;
        assert!(
            is_current,
            "{format} on {family} is {stage:?}, and the model has {recorded:?}; calibrate again"
        );
    }
}

#[test]
fn the_stage_stays_small_on_the_7_series() {
    holds(Family::Xilinx7, &[("q4.21", 3, 395), ("q4.28", 6, 500), ("f32", 4, 1470)]);
}

#[test]
fn the_stage_stays_small_on_the_cyclone_v() {
    holds(Family::Cyclone5, &[("f32", 3, 1600)]);
}

#[test]
fn the_stage_stays_small_on_the_ecp5() {
    holds(Family::Ecp5, &[("q4.14", 3, 160), ("q4.21", 6, 650), ("f32", 8, 2150)]);
}

#[test]
fn the_hierarchy_that_yosys_0_23_prints_inside_its_json_is_passed_over() {
    let statistics = r#"{
       "modules": { "\\mandelpipe": { "num_cells_by_type": { "CCU2C": 4, "LUT4": 1 } } },
           mandelpipe_calculate          1
       "design": {}
    }"#;
    assert_eq!(count(&cells::modules(statistics).unwrap(), "mandelpipe").unwrap().luts, 9);
    assert_eq!(cells::modules(&statistics[..60]), None);
}
