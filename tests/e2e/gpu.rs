//! The GPU against the CPU. Without a card these tests skip and say so, unless
//! `MANDELPIPE_REQUIRE_GPU` is set. The golden rows are in `golden.rs`.

use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering};

use mandelpipe::{Backend, Cpu, Format, Frame, Gpu, Scene, Subdivided, render};
use proptest::prelude::*;
use proptest::sample::select;

use crate::strategies::{self, holds};
use crate::support::{Run, Sandbox, binary};

/// The card, or `None` once the test has been reported as skipped.
pub fn card() -> Option<Gpu> {
    let skip = |why: &mandelpipe::Error| {
        assert!(std::env::var_os("MANDELPIPE_REQUIRE_GPU").is_none(), "{why}");
        let test = std::thread::current();
        let line = format!("SKIPPED {}: {why}\n", test.name().unwrap());
        // Not `eprint!`, which the test harness would swallow.
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    };
    Gpu::open().inspect_err(skip).ok()
}

/// The frame, and the pixels that were filled.
fn outcome(backend: &dyn Backend, scene: &Scene) -> (Frame, u64) {
    let mut frame = Frame::new(scene.width(), scene.height(), scene.max_iter()).unwrap();
    let effort = backend.compute(scene, frame.band(), &|_| ()).unwrap();
    (frame, effort.filled)
}

#[test]
fn without_a_card_asking_for_one_fails_at_once_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    for command in [
        "render --backend gpu -o a.png",
        "render --backend hybrid -o a.png",
        "simulate --reference gpu -o a.png",
        "verify --simulator builtin --reference gpu -o a.png",
        "bench --backend gpu",
        "bench --verify --reference gpu",
    ] {
        let args = format!("{command} --preset altis-5 --resolution 4096x4096");
        let mut hidden = sandbox.command(binary());
        Run::of(hidden.args(args.split(' ')).env("CUDA_VISIBLE_DEVICES", ""))
            .exits(3)
            .says("can't use a GPU: ");
    }
    assert_eq!(sandbox.list(""), [""; 0]);
}

#[test]
fn flags_that_a_back_end_would_ignore_are_refused() {
    let sandbox = Sandbox::new();
    for (args, message) in [
        ("render --slices 4", "--slices needs --backend hybrid"),
        ("render --backend hybrid --slices 0", "from 1 to 65536"),
        ("render --backend hybrid --subdivide", "--subdivide needs --backend cpu or gpu"),
        ("render --backend gpu --simd scalar", "--simd needs --backend cpu or hybrid"),
        ("render --compare", "--compare needs --subdivide"),
        ("bench --subdivide", "--subdivide needs --backend cpu or gpu"),
    ] {
        sandbox.run(args).exits(2).says(message);
    }
}

#[test]
fn the_card_agrees_with_the_plain_loop() {
    let Some(gpu) = card() else { return };
    let max_iters = vec![0, 1, 7, 8, 9, 16, 17, 100, 255, 256, 3000];
    // A few formats, since each takes a compilation.
    let formats = [8, 21, 28, 29, 47, 60, 61, 124, 125, 252, 508].into_iter().filter_map(Format::fixed);
    let formats = select(formats.chain([Format::F32, Format::F64].repeat(3)).collect::<Vec<_>>());
    let scenes = formats.prop_flat_map(move |format| strategies::scene(format, (70, 40), max_iters.clone()));
    holds(6, 1500, scenes, |scene| {
        prop_assert!(render(&gpu, &scene, &|_| ())? == render(&Cpu::SCALAR, &scene, &|_| ())?);
        Ok(())
    });
}

#[test]
fn the_card_subdivides_as_the_cpu_does() {
    let Some(gpu) = card() else { return };
    let formats = select(vec![Format::F32, Format::F64, Format::fixed(28).unwrap()]);
    let scenes = formats.prop_flat_map(|format| strategies::scene(format, (9000, 700), vec![0, 1, 30, 300]));
    holds(7, 150, scenes, |scene| {
        prop_assert!(outcome(&Subdivided(gpu.clone()), &scene) == outcome(&Subdivided(Cpu::best()), &scene));
        Ok(())
    });
}

#[test]
fn tiles_join_up() {
    let Some(gpu) = card() else { return };
    // So many iterations on so wide a frame make tiles of few rows, which cut through the squares.
    let scene = Scene::builder().resolution((60_001, 333)).center([-0.5, 0.3]).max_iter(1 << 24);
    let (scene, tiles) = (scene.format(Format::F64).build().unwrap(), AtomicU32::new(0));
    let frame = render(&gpu, &scene, &|_| _ = tiles.fetch_add(1, Ordering::Relaxed)).unwrap();
    assert!(tiles.into_inner() > 1 && frame == outcome(&Cpu::best(), &scene).0);
    let subdivided = outcome(&Subdivided(gpu), &scene);
    assert!(subdivided.1 > 0 && subdivided == outcome(&Subdivided(Cpu::best()), &scene));
}

#[test]
fn reports_say_who_did_what() {
    let Some(_) = card() else { return };
    let sandbox = Sandbox::new();
    let shares = &sandbox.json("render --backend hybrid --slices 50 --preset altis-1")["shares"];
    let both = |key: &str| shares["cpu"][key].as_u64().unwrap() + shares["gpu"][key].as_u64().unwrap();
    assert_eq!([both("slices"), both("pixels")], [50, 4096 * 4096]);

    let json = sandbox.json("bench --backend gpu --passes 1 --verify");
    let [kernel, parity, total, transfer] =
        [0, 1, 2, 3].map(|row| json["results"][row]["median"].as_f64().unwrap());
    assert!(kernel > 0.0 && transfer > 0.0);
    assert_eq!([parity, total], [transfer / kernel, kernel + transfer]);
    assert_eq!(json["mismatches"], 0);
}

#[test]
fn the_card_draws_a_zoom_as_the_cpu_does() {
    let Some(_) = card() else { return };
    for flags in ["--backend gpu", "--backend gpu --threads 1", "--backend hybrid --slices 9"] {
        let zoom = "$mandelpipe zoom --center 0,1 --span 1e-20 --resolution 400x300 --frames 9 --stream";
        let both = format!("{zoom} >whole && {zoom} {flags} --out frames | cmp - whole");
        Sandbox::new().shell(&format!("{both} && cat frames/* | cmp - whole")).ok();
    }
}

/// Renders on the stand-in of `vendor/cuda.c`, with these settings of the card.
fn on_a_stand_in(settings: &str, flags: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox
        .shell(
            "cc -std=gnu2x -shared -fPIC -o libcuda.so $tests/vendor/cuda.c && ln -s libcuda.so libnvrtc.so",
        )
        .ok();
    let usual = "LD_LIBRARY_PATH=$PWD CAPABILITY=86 OLDEST=75 PACE=1e10 WATCHDOG=1";
    sandbox.shell(&format!("{usual} {settings} $mandelpipe render --backend gpu {flags}"))
}

#[test]
fn a_card_gets_the_newest_code_that_it_can_run_or_is_told_to_use_cuda_12() {
    for pascal_or_volta in [61, 70] {
        let card = format!("CAPABILITY={pascal_or_volta}");
        let run = on_a_stand_in(&card, "").exits(3).says("use CUDA 12");
        assert!(!run.stderr.contains("driver"), "{run:?}");
        on_a_stand_in(&format!("{card} OLDEST=50"), "").ok().says("architecture 50");
    }
    on_a_stand_in("CAPABILITY=120", "").ok().says("architecture 90");
}

#[test]
fn launches_are_sized_from_the_cards_pace() {
    // The pixels of each launch of a kernel, and the longest that any could take.
    let launches = |run: &Run, kernel: &str| {
        let lines = run.stderr.lines().filter_map(|line| line.strip_prefix(kernel)?.trim().split_once(' '));
        let (pixels, seconds): (Vec<f64>, Vec<f64>) = lines
            .map(|(pixels, seconds)| (pixels.parse::<f64>().unwrap(), seconds.parse::<f64>().unwrap()))
            .unzip();
        (pixels.iter().sum::<f64>(), seconds.into_iter().fold(0.0, f64::max))
    };
    let scene = "--resolution 4096x1024 --max-iter 100000";
    for (settings, longest) in [("PACE=1e10", 0.25), ("PACE=2e11", 0.25), ("PACE=1e9 WATCHDOG=0", 120.0)] {
        let (full, subdivided) = (
            on_a_stand_in(settings, scene).ok(),
            on_a_stand_in(settings, &format!("{scene} --subdivide")).ok(),
        );
        for (pixels, seconds) in [launches(&full, "render"), launches(&subdivided, "finish")] {
            assert_eq!(pixels, 4096.0 * 1024.0, "{settings}");
            assert!((longest / 2.0..=longest).contains(&seconds), "{settings}: {seconds} s");
        }
        assert!((0.01..=longest).contains(&launches(&subdivided, "survey").1), "{settings}");
    }
}
