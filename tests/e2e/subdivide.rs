//! `--subdivide` on the CPU. `gpu.rs` holds the card to the same frames.

use mandelpipe::{Backend, Cpu, Frame, Scene, Subdivided, render};
use proptest::prelude::*;

use crate::strategies::{self, holds};
use crate::support::Sandbox;

fn subdivided(cpu: Cpu, scene: &Scene) -> (Frame, u64) {
    let mut frame = Frame::new(scene.width(), scene.height(), scene.max_iter()).unwrap();
    let effort = Subdivided(cpu).compute(scene, frame.band(), &|_| ()).unwrap();
    (frame, effort.filled)
}

#[test]
fn only_squares_with_an_even_border_are_filled() {
    let scenes = strategies::format()
        .prop_flat_map(|format| strategies::scene(format, (150, 100), vec![0, 1, 5, 40, 300]));
    holds(8, 200, scenes, |scene| {
        let (frame, filled) = subdivided(Cpu::best(), &scene);
        let exact = render(&Cpu::SCALAR, &scene, &|_| ())?;
        let (width, height, mut even_pixels) = (scene.width(), scene.height(), 0);
        // Frames this small are cut into squares of 32.
        for (left, top) in (0..height).step_by(32).flat_map(|y| (0..width).step_by(32).map(move |x| (x, y))) {
            let (right, bottom) = ((left + 31).min(width - 1), (top + 31).min(height - 1));
            let pixels = (top..=bottom).flat_map(|y| (left..=right).map(move |x| (x, y)));
            let (border, inner): (Vec<_>, Vec<_>) =
                pixels.clone().partition(|&(x, y)| x == left || x == right || y == top || y == bottom);
            let corner = exact.dwell(left, top);
            let is_even = border.iter().all(|&(x, y)| exact.dwell(x, y) == corner);
            let is_exact = pixels.clone().all(|(x, y)| frame.dwell(x, y) == exact.dwell(x, y));
            prop_assert!(is_exact || (is_even && pixels.clone().all(|(x, y)| frame.dwell(x, y) == corner)));
            even_pixels += if is_even { inner.len() as u64 } else { 0 };
        }
        prop_assert!(filled <= even_pixels);
        prop_assert!(subdivided(Cpu::SCALAR, &scene) == (frame, filled));
        Ok(())
    });
}

#[test]
fn a_square_that_holds_the_whole_set_is_not_filled() {
    let sandbox = Sandbox::new();
    for scene in [
        "--resolution 31x31 --span 15",
        "--resolution 31x31 --span 15 --format q4.20 --center 0,0",
        "--resolution 31x31 --span 15 --julia -1,0 --format f64",
        "--resolution 256x256 --view -60,-52,68,76",
        "--resolution 256x256 --view 68,76,-60,-52 --crop 65,97,150,150",
        // Here a large square holds it, and then one of its parts.
        "--resolution 8192x256 --view -1000,-24,1048,40",
    ] {
        let json = sandbox.json(&format!("render --subdivide --compare {scene}"));
        assert!(json["iterations"].as_u64().unwrap() > 256, "the set is missing from {scene}");
        assert_eq!(json["mismatches"], 0, "{scene}");
    }
}

#[test]
fn a_square_that_holds_an_island_of_a_julia_set_is_not_filled() {
    // Every point of the border takes one step. Those around 2i, far from the origin, take more.
    let json = Sandbox::new().json(
        "render --subdivide --compare --julia 4,0 --radius 3 --resolution 32x32 --view -0.9,0.7,0.9,2.8",
    );
    assert!(json["iterations"].as_u64().unwrap() > 32 * 32);
    assert_eq!([&json["mismatches"], &json["computed_pixels"]], [0, 32 * 32]);
}

#[test]
fn the_share_computed_is_reported() {
    let sandbox = Sandbox::new();
    let inside = "render --subdivide --center -0.1,0 --span 0.001";
    assert_eq!(
        sandbox.json(&format!("{inside} --resolution 64x40"))["computed_pixels"],
        64 * 40 - 2 * 30 * (30 + 6)
    );
    sandbox.run(&format!("{inside} --resolution 32x32")).ok().says("12.1% of the pixels");

    let json = sandbox.json("render --subdivide --compare --preset mandelbrot-dyn --crop 0,7300,16384,700");
    assert!(json["computed_share"].as_f64().unwrap() < 0.5, "{json}");
    assert_eq!(json["mismatches"], 0);
}

#[test]
fn missed_pixels_are_counted_and_located() {
    // A channel thinner than a pixel runs into this square of the set.
    let scene = "--center -1.25,0.03 --span 0.3 --max-iter 1000 --format f32 --crop 640,160,32,32";
    let sandbox = Sandbox::new();
    sandbox.run(&format!("render {scene} -o exact.raw")).ok();
    let run = sandbox.run(&format!("render {scene} --subdivide --compare -o filled.raw")).ok();
    let [exact, filled] = ["exact.raw", "filled.raw"].map(|name| std::fs::read(sandbox.path(name)).unwrap());
    let differing = exact.chunks(4).zip(filled.chunks(4)).filter(|(a, b)| a != b).count();
    assert!(differing > 0);
    run.says(&format!("{differing} of 1,024 pixels differ")).says("at x=");
    sandbox
        .run(&format!(
            "bench --backend cpu --preset mandelbrot-dyn --resolution 1024x1024 {scene} --subdivide --verify"
        ))
        .exits(1);
}
