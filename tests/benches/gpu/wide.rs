//! The wide formats: one core beside a plain loop on GMP, and the card beside that core.

use std::process::Command;
use std::time::Instant;

use mandelpipe::{Backend, Cpu, Design, Format, Frame, Gpu, Scene, render};
use mandelpipe_hdl::{Fraction, JobNumber};
use num_bigint::BigInt;

use crate::{Result, SECONDS, blank, medians};

/// GMP's loop needs whole words.
const BITS: [u32; 3] = [128, 256, 512];
/// The card also has these, to show that none is slower than a wider one.
const FEWER_BITS: [u32; 3] = [48, 64, 88];

/// Spirals in which every pixel escapes, so that no short cut ends any.
fn spirals(bits: u32, size: (u32, u32)) -> Result<Scene> {
    let center =
        ["-0.7436438870371587047521915061147707".parse()?, "0.131825904205311970493132056385139".parse()?];
    let scene = Scene::builder().format(Format::fixed(bits - 4)).resolution(size).exact_center(center);
    Ok(scene.span(1e-12).max_iter(50_000).build()?)
}

fn steps(frame: &Frame) -> u64 {
    (0..frame.height()).flat_map(|y| (0..frame.width()).map(move |x| u64::from(frame.dwell(x, y)))).sum()
}

/// The seconds that a frame takes on one core, and its steps.
fn on_one_core(scene: &Scene) -> Result<(f64, u64)> {
    let (pool, start) = (rayon::ThreadPoolBuilder::new().num_threads(1).build()?, Instant::now());
    let frame = pool.install(|| render(&Cpu::best(), scene, &|_| ()))?;
    Ok((start.elapsed().as_secs_f64(), steps(&frame)))
}

/// Each pixel's two parts, in units of the last bit.
fn points(scene: &Scene) -> Result<Vec<String>> {
    let job = scene.job(&Design::builder().format(scene.format()).build()?, None)?;
    let half = BigInt::from(1) << (scene.format().bits() - 1);
    let part = |axis: usize, pixels: u32| {
        let sum = &job[JobNumber::Anchor(axis)] + pixels * &job[JobNumber::Step(axis)];
        ((BigInt::from(sum >> Fraction::GUARD) + &half) % (&half * 2u8) - &half).to_string()
    };
    Ok((0..scene.height())
        .flat_map(|y| (0..scene.width()).map(move |x| (x, y)))
        .flat_map(|(x, y)| [part(0, x), part(1, y)])
        .collect())
}

fn report(bits: u32, (baseline, slow): (&str, f64), (subject, fast): (&str, f64)) {
    let [slow_ns, fast_ns] = [slow, fast].map(|seconds| seconds * 1e9);
    println!(
        "q4.{:<11} {baseline:>6} {slow_ns:>10.4} ns {subject:>10} {fast_ns:>10.4} ns {:>7.2}x",
        bits - 4,
        slow / fast
    );
}

pub fn beside_gmp() -> Result<()> {
    println!("Time for a step on 1 x {}", Cpu::best());
    let folder = tempfile::tempdir()?;
    let (source, program) = (folder.path().join("gmp.c"), folder.path().join("gmp"));
    std::fs::write(&source, include_str!("gmp.c"))?;
    for bits in BITS {
        let mut compiler = Command::new("cc");
        compiler
            .args(["-O3", "-march=native", &format!("-DLIMBS={}", bits / 64), "-o"])
            .args([&program, &source]);
        if !compiler.arg("-lgmp").status()?.success() {
            return Err("the baseline needs GMP's headers, such as Debian's libgmp-dev".into());
        }
        let scene = spirals(bits, (256, 2))?;
        let (points, (_, all)) = (points(&scene)?, on_one_core(&scene)?);
        let [theirs, ours] = medians(SECONDS, |subject| {
            if subject == 1 {
                return Ok(on_one_core(&scene)?.0);
            }
            let printed =
                Command::new(&program).arg(scene.max_iter().to_string()).args(&points).output()?.stdout;
            let printed = String::from_utf8(printed)?;
            let (steps, seconds) = printed.trim().split_once(' ').ok_or("the baseline printed nothing")?;
            assert_eq!(steps, all.to_string(), "the two loops differ");
            Ok(seconds.parse()?)
        })?;
        report(bits, ("gmp", theirs / all as f64), ("ours", ours / all as f64));
    }
    Ok(())
}

pub fn on_card(gpu: &Gpu) -> Result<()> {
    println!("Time for a step on 1 x {} and on {gpu}, to a frame", Cpu::best());
    for bits in FEWER_BITS.into_iter().chain(BITS) {
        let (small, large) = (spirals(bits, (256, 2))?, spirals(bits, (2048, 1024))?);
        let mut frame = blank(&large)?;
        gpu.prepare(&large)?;
        let [core, card] = medians(SECONDS, |subject| {
            if subject == 0 {
                return Ok(on_one_core(&small)?.0);
            }
            let start = Instant::now();
            gpu.compute(&large, frame.band(), &|_| ())?;
            Ok(start.elapsed().as_secs_f64())
        })?;
        report(bits, ("core", core / on_one_core(&small)?.1 as f64), ("gpu", card / steps(&frame) as f64));
    }
    Ok(())
}
