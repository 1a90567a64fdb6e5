//! `--format auto` and `--max-iter auto`, held to whole frames in a much wider format and with many more steps.

use mandelpipe::command::{RenderRequest, RenderResult};
use mandelpipe::{Decimal, Format, Frame, Scene, SceneBuilder};
use num_bigint::BigInt;
use sha2::{Digest, Sha256};

use crate::support::Sandbox;

const SEAHORSE: &str = "-0.743643887037158704752191506114774,0.131825904205311970493132056385139";
/// More pixels than any sample has.
const SIZE: (u32, u32) = (56, 40);

fn drawn(scene: SceneBuilder) -> RenderResult {
    let mut request = RenderRequest::default();
    request.scene = scene;
    request.run(&|_| ()).unwrap()
}

fn dwells(frame: &Frame) -> Vec<u32> {
    (0..frame.height()).flat_map(|y| (0..frame.width()).map(move |x| frame.dwell(x, y))).collect()
}

fn decimal(digits: &BigInt, places: u32) -> Decimal {
    format!("{digits}e-{places}").parse().unwrap()
}

/// Views of the set's edge, at spans of 3, 0.3 and so on to 3e-101. Each is centred on a slow pixel of the one before.
struct Descent {
    julia: Option<[f64; 2]>,
    seed: u32,
}

impl Descent {
    const LAST_ORDER: u32 = 101;
    const SIDE: i32 = 15;

    fn views(&self) -> Vec<SceneBuilder> {
        let center = [if self.julia.is_some() { 0 } else { -7 }, 0].map(BigInt::from);
        self.views_from(0, center, 0).expect("some slow pixel leads along the edge")
    }

    /// The centre is in tenths of the span's third, so a pixel is two units wide. Gives nothing if the edge is lost,
    /// which shows when no pixel is slower than the centre.
    fn views_from(&self, order: u32, center: [BigInt; 2], center_dwell: u32) -> Option<Vec<SceneBuilder>> {
        let view = Scene::builder().julia(self.julia).exact_span(decimal(&3.into(), order));
        let view = view.exact_center(center.each_ref().map(|part| decimal(part, order + 1)));
        let (side, max_iter) = (Self::SIDE, if order == 0 { 100 } else { center_dwell + 25 });
        let small = view.clone().resolution((side as u32, side as u32)).max_iter(max_iter);
        let seen = dwells(&drawn(small.format(Format::fixed((80 + 4 * order).min(508)))).frame);
        let mut slow: Vec<(i32, u32)> =
            (0..).zip(seen).filter(|(_, dwell)| (center_dwell + 1..max_iter).contains(dwell)).collect();
        slow.sort_by_key(|&(_, dwell)| std::cmp::Reverse(dwell));
        let first = usize::from(Sha256::digest(format!("{} {order}", self.seed))[0] % 3);
        let mut pixels = (first..first + 3).filter_map(|rank| slow.get(rank % 3));
        let deeper = pixels.find_map(|&(pixel, dwell)| {
            if order == Self::LAST_ORDER {
                return Some(Vec::new());
            }
            let moved = [pixel % side - side / 2, side / 2 - pixel / side];
            self.views_from(order + 1, [0, 1].map(|axis| (&center[axis] + 2 * moved[axis]) * 10), dwell)
        })?;
        Some([vec![view], deeper].concat())
    }
}

/// Holds both choices to their promises. Gives the format, unless the picture is flat.
fn check(view: SceneBuilder) -> Option<Format> {
    let view = view.resolution(SIZE);
    let differing = |one: &[u32], other: &[u32]| one.iter().zip(other).filter(|(a, b)| a != b).count();
    let (plain, auto) = (drawn(view.clone()), drawn(view.clone().auto_max_iter(true)));
    let wider = Format::fixed((plain.format.bits().max(auto.format.bits()) + 90).min(508));
    let truth = dwells(&drawn(view.clone().format(wider).max_iter(8 * auto.max_iter)).frame);
    for result in [&plain, &auto] {
        let cut: Vec<_> = truth.iter().map(|&dwell| dwell.min(result.max_iter)).collect();
        let wrong = differing(&dwells(&result.frame), &cut);
        assert!(100 * wrong <= 2 * truth.len(), "{wrong} pixels differ in {}: {view:?}", result.format);
    }
    let escaping_from =
        |least: u32| truth.iter().filter(|dwell| (least..8 * auto.max_iter).contains(dwell)).count();
    assert!(100 * escaping_from(auto.max_iter) < truth.len(), "{} is too few: {view:?}", auto.max_iter);
    // The sample can't tell a half from a little more.
    assert!(
        100 * escaping_from(plain.max_iter) <= 55 * escaping_from(0),
        "{} is too few: {view:?}",
        plain.max_iter
    );
    (truth.iter().collect::<std::collections::BTreeSet<_>>().len() > 10).then_some(plain.format)
}

fn check_descents(seeds: std::ops::Range<u32>) {
    const JULIAS: [[f64; 2]; 4] = [[-0.8, 0.156], [-0.4, 0.6], [0.285, 0.01], [-0.123, 0.745]];
    for seed in seeds {
        for julia in [None, Some(JULIAS[seed as usize % JULIAS.len()])] {
            let orders = [0, 1, 2, 3, 4, 6, 8, 10, 12, 14, 20, 30, 50, 101];
            let views = Descent { julia, seed }.views();
            let formats: Vec<_> =
                orders.into_iter().filter_map(|order| check(views[order].clone())).collect();
            assert!(formats.len() >= 12, "seed {seed}, {julia:?}: only {formats:?} had detail");
            let spans_the_formats = formats[0].bits() <= 64 && formats.last().unwrap().bits() > 340;
            assert!(spans_the_formats, "seed {seed}, {julia:?}: {formats:?}");
        }
    }
}

#[test]
fn by_default_at_most_2_percent_of_the_dwells_are_wrong_and_auto_leaves_under_1_percent_black() {
    check_descents(0..1);
}

#[test]
#[ignore = "slow"]
fn the_defaults_hold_on_many_more_descents() {
    check_descents(1..13);
}

#[test]
fn the_defaults_hold_where_orbits_are_long_or_meet_at_zero() {
    let center =
        |text: &str| <[&str; 2]>::from(text.split_once(',').unwrap()).map(|part| part.parse().unwrap());
    let seahorse = |span| Scene::builder().exact_center(center(SEAHORSE)).span(span);
    let julia = |span| Scene::builder().exact_julia(center(SEAHORSE)).span(span);
    for view in [seahorse(1e-4), seahorse(1e-9), julia(1e-2), julia(1e-6)] {
        assert!(check(view).is_some());
    }
}

#[test]
fn auto_takes_no_wider_format_than_it_needs_and_the_same_with_any_threads() {
    let sandbox = Sandbox::new();
    for (view, format, max_iter) in [
        ("--resolution 1920x1080 --crop 0,0,8,8".to_string(), "f32", 256),
        (format!("--resolution 64x48 --center {SEAHORSE} --span 1e-4"), "f64", 256),
        // f64 gets 1.7% of this frame wrong, which only a large sample can tell from 2%.
        (
            "--resolution 1400x1190 --crop 0,0,1,1 --center -0.745,0.113 --span 0.01 --max-iter 8192".into(),
            "f64",
            8192,
        ),
        ("--resolution 64x48 --center 0,1 --span 1e-100".into(), "q4.364", 512),
    ] {
        for threads in [1, 3] {
            let result = sandbox.json(&format!("render {view} --threads {threads}"));
            assert_eq!(
                (&result["format"], &result["max_iter"]),
                (&format.into(), &max_iter.into()),
                "{view}"
            );
        }
    }
}

#[test]
fn max_iter_is_found_beyond_a_long_stretch_with_no_escape() {
    // Just outside the cusp, what looks like the set's inside escapes after a few times π · 10⁴ steps.
    let result = Sandbox::new().json("render --julia 0.25000001,0 --resolution 64x48 --max-iter auto");
    assert_eq!(result["max_iter"], 131_072);
}

#[test]
fn a_black_picture_is_explained() {
    let sandbox = Sandbox::new();
    for inside in ["--center 0,0 --span 1e-3", "--center -0.75,0 --span 1e-9"] {
        let run = sandbox.run(&format!("render {inside} --resolution 64x48")).ok();
        run.says("the view seems to lie inside the set").says("max_iter 256");
    }
    let few = format!("render --center {SEAHORSE} --span 1e-9 --resolution 64x48 --max-iter 300");
    sandbox.run(&few).ok().says("no pixel escaped in 300 iterations; --max-iter auto");
}

#[test]
fn a_crop_and_a_saved_picture_have_the_choices_of_the_frame() {
    let sandbox = Sandbox::new();
    let view = format!("--center {SEAHORSE} --span 1e-9 --resolution 64x48");
    let choices = |flags: &str| {
        let result = sandbox.json(&format!("render {flags}"));
        (result["format"].clone(), result["max_iter"].as_u64().unwrap())
    };
    let whole = choices(&format!("{view} -o whole.png"));
    assert!(whole.1 > 256);
    assert_eq!(choices(&format!("{view} --crop 0,0,1,1")), whole);
    assert_eq!(choices("--location whole.png -o again.png"), whole);
    sandbox.shell("cmp whole.png again.png").ok();

    choices(&format!("{view} --max-iter 300 -o few.png"));
    assert_eq!(choices("--location few.png").1, 300);
    assert_eq!(choices("--location few.png --max-iter auto").1, whole.1);
    let smooth = choices(&format!("{view} --supersample 2 -o smooth.png"));
    assert_eq!(smooth, choices(&format!("{view} --resolution 128x96")));
    sandbox.shell("$mandelpipe render --location smooth.png -o again.png && cmp smooth.png again.png").ok();
}

#[test]
fn what_keeps_auto_from_its_accuracy_is_a_warning() {
    let sandbox = Sandbox::new();
    let wide_radius =
        format!("--center {SEAHORSE} --span 1e-11 --resolution 64x48 --max-iter 4000 --radius 100");
    for command in ["render", "render --supersample 2", "generate --out design"] {
        sandbox
            .run(&format!("{command} {wide_radius}"))
            .ok()
            .says("warning: over 2% of the pixels may be wrong in f64");
    }
    let widest = sandbox.run("render --resolution 64x2 --span 1e-150 --max-iter 9").ok();
    widest.says("warning: q4.508 is the widest format, and has 3 bits below a pixel");
}
