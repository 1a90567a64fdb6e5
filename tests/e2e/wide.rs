//! The formats of more than 64 bits: against big integers, and in every command that sizes a design.

use std::num::NonZeroUsize;

use mandelpipe::{Cpu, Decimal, Design, Format, Frame, Memory, Scene, render, simulate};
use num_bigint::BigInt;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

use crate::gpu::card;
use crate::strategies::holds;
use crate::support::Sandbox;

const SIZE: [u32; 2] = [19, 2];
const MAX_ITER: u32 = 700;

/// Every number is a whole count of the format's last bits, so the scene needs no rounding.
#[derive(Clone, Debug)]
struct Case {
    fraction: u32,
    anchor: [BigInt; 2],
    step: BigInt,
    julia: Option<[BigInt; 2]>,
    radius: u32,
    inclusive: bool,
}

impl Case {
    fn scene(&self) -> Scene {
        let decimal = |units: &BigInt| {
            let digits = units * BigInt::from(5).pow(self.fraction);
            format!("{digits}e-{}", self.fraction).parse::<Decimal>().unwrap()
        };
        let [re_end, im_end] = [0, 1].map(|axis| &self.anchor[axis] + &self.step * SIZE[axis]);
        let scene = Scene::builder().format(Format::fixed(self.fraction)).resolution((SIZE[0], SIZE[1]));
        let scene = scene.exact_view([&self.anchor[0], &self.anchor[1], &re_end, &im_end].map(decimal));
        let scene = scene.exact_julia(self.julia.as_ref().map(|c| c.each_ref().map(decimal)));
        scene.radius(f64::from(self.radius)).inclusive(self.inclusive).max_iter(MAX_ITER).build().unwrap()
    }

    /// As docs/reference/arithmetic.md defines it.
    fn dwell(&self, pixel: [u32; 2]) -> u32 {
        let point = [0, 1].map(|axis| &self.anchor[axis] + &self.step * pixel[axis]);
        let limit = (BigInt::from(self.radius.pow(2)) << (2 * self.fraction)) + u8::from(self.inclusive);
        let ([c_re, c_im], [mut re, mut im]) = (self.julia.clone().unwrap_or(point.clone()), point);
        for steps in 0..MAX_ITER {
            let (rr, ii) = (&re * &re, &im * &im);
            if &rr + &ii >= limit {
                return steps;
            }
            im = ((&re * &im * 2u8) >> self.fraction) + &c_im;
            re = ((rr - ii) >> self.fraction) + &c_re;
        }
        MAX_ITER
    }

    fn agrees_with(&self, frame: &Frame) -> bool {
        (0..SIZE[1]).all(|y| (0..SIZE[0]).all(|x| frame.dwell(x, y) == self.dwell([x, y])))
    }
}

/// Those at the ends of each back end's limbs, of 28, 32 or 64 bits, and the widest.
fn fractions() -> impl Strategy<Value = u32> {
    let ends = [28, 32, 64].into_iter().flat_map(|limb| (0..=18).map(move |count| limb * count));
    let near = ends.flat_map(|end: u32| {
        [end.saturating_sub(5), end.saturating_sub(4), end.saturating_sub(3), end, end + 1]
    });
    prop_oneof![4 => select(near.filter(|fraction| (61..=508).contains(fraction)).collect::<Vec<_>>()), 1 => 505..=508u32]
}

/// A few last bits from points whose orbits are exact and repel, so that every bit grows until it decides a dwell.
/// Their neighbours have long runs of zeros or ones, which carry through every limb.
fn cases(fractions: impl Strategy<Value = u32>) -> impl Strategy<Value = Case> {
    let places = [
        ([0, 1], None),
        ([-2, 0], None),
        ([0, -1], None),
        ([1, 0], Some([0, 0])),
        ([-1, 1], Some([0, 1])),
        ([-1, 0], Some([-2, 0])),
    ];
    let near = (select(places.to_vec()), [-20..20i64, -20..20], weighted(0.5, 0.0..0.98), 1..4u32);
    (fractions, near, 2..=4u32, any::<bool>()).prop_map(
        |(fraction, ((point, julia), off, further, step), radius, inclusive)| {
            let shift = further.map_or(0, |share: f64| (share * f64::from(fraction - 8)) as u32);
            Case {
                fraction,
                anchor: [0, 1]
                    .map(|axis| (BigInt::from(point[axis]) << fraction) + (BigInt::from(off[axis]) << shift)),
                step: BigInt::from(step) << (shift / 2),
                julia: julia.map(|c: [i32; 2]| c.map(|part| BigInt::from(part) << fraction)),
                radius,
                inclusive,
            }
        },
    )
}

#[test]
fn the_cpu_and_the_simulator_agree_with_big_integers_at_every_limb_boundary() {
    holds(11, 250, cases(fractions()), |case| {
        let (scene, design) =
            (case.scene(), Design::builder().format(Format::fixed(case.fraction)).units(1).build()?);
        let (frame, _) =
            simulate(&design, &scene.job(&design, None)?, Memory::unlimited(0), NonZeroUsize::MIN, &|_| ())?;
        prop_assert!(case.agrees_with(&frame), "the simulator differs");
        for cpu in Cpu::available() {
            prop_assert!(render(&cpu, &scene, &|_| ())? == frame, "{cpu} differs");
        }
        Ok(())
    });
}

#[test]
fn the_card_agrees_with_big_integers() {
    let Some(gpu) = card() else { return };
    // A few formats, since each takes a compilation.
    holds(12, 400, cases(select(&[61, 84, 92, 112, 113, 124, 125, 252, 253, 504, 508][..])), |case| {
        prop_assert!(case.agrees_with(&render(&gpu, &case.scene(), &|_| ())?));
        Ok(())
    });
}

#[test]
fn a_fold_is_for_wide_formats_and_costs_its_clocks() {
    let sandbox = Sandbox::new();
    sandbox.run("simulate --format q4.60 --fold 3").exits(2).says("--fold 3: must be 1 in q4.60");
    sandbox.run("simulate --format q4.61 --fold 2").exits(2).says("--fold 2: must be 1, 3, 9 or 27");
    let cycles = |fold: u32| {
        let flags =
            "--format q4.61 --units 1 --unroll 1 --resolution 64x32 --span 0.2 --center 0,0 --max-iter 20";
        sandbox.json(&format!("simulate {flags} --fold {fold}"))["cycles"].as_f64().unwrap()
    };
    for fold in [1, 3, 9, 27] {
        let ideal = f64::from(64 * 32 * 20 * fold);
        assert!((ideal..1.02 * ideal).contains(&cycles(fold)), "{fold}");
    }
}

#[test]
fn explore_folds_a_unit_until_it_fits_and_compares_with_a_finer_format() {
    let scene = "--center 0,1 --span 1e-60 --resolution 24x8 --max-iter 400";
    let found = Sandbox::new().json(&format!("explore --target ulx3s-85f {scene} --format q4.252,auto"));
    assert_eq!(found["compared_with"], "q4.316");
    let formats: Vec<_> =
        found["formats"].as_array().unwrap().iter().map(|format| &format["format"]).collect();
    assert_eq!(formats, ["q4.224", "q4.252"]);
    for design in found["designs"].as_array().unwrap() {
        let fold = design["fold"].as_u64().unwrap();
        assert!(
            fold > 1 && design["flags"].as_str().unwrap().contains(&format!("--fold {fold}")),
            "{design}"
        );
    }
}

#[test]
fn a_folder_keeps_its_fold_and_its_chosen_format() {
    let sandbox = Sandbox::new();
    let scene = "--center 0,1 --span 1e-18 --resolution 4x2 --max-iter 80";
    let made =
        sandbox.run(&format!("generate --out core --format auto --fold 3 --units 1 --unroll 1 {scene}"));
    made.ok().says("--format q4.84 is the fastest");
    assert!(sandbox.read("core/firmware/mandelpipe_scene.h").contains("{MANDELPIPE_WIDE_LIMIT + 16, "));
    let checked = sandbox.run(&format!("verify --rtl core --simulator icarus {scene}")).ok();
    checked.says("q4.84 folded over 3 clocks");
}

fn suite_passes(design: &str) {
    let result = Sandbox::new().json(&format!("verify --simulator verilator --units 1 --unroll 1 {design}"));
    let arithmetic =
        result["coverage"]["kinds"].as_array().unwrap().iter().find(|kind| kind["name"] == "arithmetic");
    assert_eq!(arithmetic.unwrap()["hit"], 5, "{result}");
}

#[test]
#[ignore = "slow: the whole suite, on three wide designs"]
fn the_suite_passes() {
    suite_passes("--format q4.61 --tiling xilinx7 --skip all --counters");
    suite_passes("--format q4.124 --tiling ultrascale --fold 3");
    suite_passes("--format q4.252 --tiling ecp5 --fold 9 --port stream");
}

#[test]
#[ignore = "slow: Yosys on wide designs"]
fn the_model_follows_yosys_and_the_units_fit() {
    for (design, most_dsps) in [("zcu104 --format q4.124", 80), ("ulx3s-85f --format q4.252 --fold 9", 156)] {
        let sandbox = Sandbox::new();
        let flags = format!("--target {design} --units 1 --unroll 1");
        let counted = sandbox.json(&format!("synth {flags}"));
        let found =
            sandbox.json(&format!("explore {flags} --margin 0 --resolution 8x2 --max-iter 300 --skip none"));
        let [counted_dsps, counted_luts] = ["dsps", "luts"].map(|key| counted[key].as_u64().unwrap());
        assert!(counted_dsps <= most_dsps && found["designs"][0]["dsps"] == counted_dsps, "{counted}");
        assert!(
            found["designs"][0]["luts"].as_u64().unwrap().abs_diff(counted_luts) < counted_luts / 5,
            "{counted} {found}"
        );
    }
}
