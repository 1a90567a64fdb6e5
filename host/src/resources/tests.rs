//! Yosys on real designs: above all the stage's size, which must not creep back. The counts are Yosys 0.69's,
//! and on the 7 series include the LUTs that only feed a carry chain.

use mandelpipe_constraints::Family;

use super::model::Model;
use super::yosys::Yosys;
use crate::build::generate::RTL_FOLDER;
use crate::build::inputs::BuildInputs;
use crate::{Design, Format, Name, Operators, Tiling};

fn holds(family: Family, limits: &[(&str, u64, u64)]) {
    holds_with(family, family.tiling(), limits);
}

/// Each is a format, its DSPs, and the most LUTs that it may take.
fn holds_with(family: Family, tiling: Tiling, limits: &[(&str, u64, u64)]) {
    let design = |&(format, ..): &(&str, u64, u64)| {
        Design::builder().format(format.parse().ok()).tiling(tiling).build().unwrap()
    };
    let designs: Vec<_> = limits.iter().map(design).collect();
    let (stages, model) =
        (Yosys::find(family).unwrap().each("stage", &designs).unwrap(), Model::built_in(family));
    for ((&(format, dsps, luts), stage), design) in limits.iter().zip(stages).zip(&designs) {
        assert!(stage.dsps == dsps && stage.luts <= luts, "{format} on {family}: {stage:?}");
        let recorded = model.stage(design);
        let is_current = stage.ffs == recorded.ffs && stage.luts.abs_diff(recorded.luts) < stage.luts / 20;
        assert!(
            is_current,
            "{format} on {family} is {stage:?}, and the model has {recorded:?}; calibrate again"
        );
    }
}

#[test]
fn the_stage_stays_small_on_the_7_series() {
    holds(Family::Xilinx7, &[("q4.14", 2, 215), ("q4.21", 3, 430), ("q4.28", 6, 550), ("f32", 4, 1690)]);
}

#[test]
fn the_stage_stays_small_on_the_cyclone_v() {
    holds(Family::Cyclone5, &[("f32", 3, 1600)]);
}

#[test]
fn a_hard_stage_has_five_dsps_and_its_c_in_mlabs() {
    let design = Design::builder().operators(Operators::Hard).tiling(Tiling::Agilex7).build().unwrap();
    let stage =
        Yosys::find(Family::Agilex7).unwrap().each("stage", std::slice::from_ref(&design)).unwrap()[0];
    // In registers, c alone would take 960.
    assert!((stage.dsps, stage.rams) == (5, 0) && stage.luts <= 130 && stage.ffs <= 800, "{stage:?}");
    assert_eq!(stage.ffs, Model::built_in(Family::Agilex7).stage(&design).ffs, "calibrate again");
}

#[test]
fn the_stage_stays_small_on_the_ecp5() {
    holds(Family::Ecp5, &[("q4.14", 2, 400), ("q4.21", 6, 600), ("f32", 8, 2150)]);
    holds_with(Family::Ecp5, Tiling::Portable, &[("q4.14", 3, 160)]);
}

#[test]
fn a_core_of_another_name_is_measured_with_its_shell() {
    let name: Name = "julia".parse().unwrap();
    let small = Design::builder().format(Format::fixed(8)).units(1).unroll(1).dwell_bits(8).addr_bits(16);
    let design = small.name(name).tiling(Family::Cyclone5.tiling()).build().unwrap();
    let (yosys, inputs) = (Yosys::find(Family::Cyclone5).unwrap(), BuildInputs::generated(&design, None));
    let measured = yosys.measure(&design, &inputs.verilog_in(RTL_FOLDER)).unwrap();
    assert!(measured.is_flat && measured.blocks.iter().all(|block| block.each.ffs > 0));
    assert!(measured.blocks.iter().all(|block| (block.each.luts == 0) == (block.name == "relay")));
    // The shell has no DSP, unless the core was counted with it.
    assert_eq!([measured.total.dsps, yosys.shell(&design).unwrap().dsps], [2, 0]);
}
