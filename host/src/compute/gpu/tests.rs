//! The `render` kernel, compiled as C++ and run on the CPU, so that its arithmetic and its
//! arguments are tested where there is no card.

use std::fs;
use std::process::Command;

use super::program::{Program, STRIP, SceneWords, source};
use crate::compute::limbs::{LimbNumbers, samples};
use crate::{Cpu, Format, Scene, render};

const STAND_INS: &str = "
#include <math.h>
#include <stdio.h>
#include <string.h>
#define __device__
#define __global__
#define __shared__
struct { unsigned x, y; } threadIdx, blockIdx, gridDim = {2, 1};
template <class T> T min(T a, T b) { return a < b ? a : b; }
template <class T> T max(T a, T b) { return a < b ? b : a; }
void __syncthreads() {}
bool __syncthreads_or(bool) { return true; }
void __syncwarp() {}
bool __any_sync(unsigned, bool vote) { return vote; }
template <class T> T atomicAdd(T* sum, T more) { return (*sum += more) - more; }
";

/// Reads a scene, runs each thread of each block in turn, two blocks to a launch, and writes the frame.
const MAIN: &str = "
int main() {
    Scene scene;
    if (fread(&scene, sizeof scene, 1, stdin) != 1 || getchar() != EOF) return 1;
    Dwell* frame = new Dwell[scene.width * scene.height]();
    for (int row = 0; row * STRIP < scene.height; row++)
        for (int column = 0; column * STRIP < scene.width; column += 2) {
            unsigned taken = 0;
            for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++)
                for (threadIdx.x = 0; threadIdx.x < THREADS; threadIdx.x++)
                    render(scene, frame, STRIP, {column, row}, &taken);
        }
    fwrite(frame, sizeof *frame, scene.width * scene.height, stdout);
}
";

/// Reads a scene, and then writes what a step makes of each z and c that follow it.
const STEPPER: &str = "
int main() {
    Scene scene;
    Point points[2];
    if (fread(&scene, sizeof scene, 1, stdin) != 1) return 1;
    while (fread(points, sizeof points, 1, stdin) == 1) {
        const int is_inside = step(scene, points[0], points[1]);
        fwrite(points, sizeof *points, 1, stdout);
        fwrite(&is_inside, sizeof is_inside, 1, stdout);
    }
}
";

/// What `main` writes when it is given the scene and then `more`.
fn emulated(scene: &Scene, main: &str, more: &[i32]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    // The kernels that subdivide are only compiled, since their threads wait for each other.
    let source = [STAND_INS, &source(Program::Render, scene), include_str!("cuda/subdivide.cu"), main];
    fs::write(path("kernels.cpp"), source.concat()).unwrap();
    let words = SceneWords::of(scene).words().flat_map(u128::to_le_bytes).collect::<Vec<_>>();
    fs::write(path("scene"), [words, more.iter().flat_map(|word| word.to_le_bytes()).collect()].concat())
        .unwrap();
    let mut compile = Command::new("c++");
    compile.args(["-ffp-contract=off", "-o", "kernels", "kernels.cpp"]).current_dir(&folder);
    assert!(compile.status().expect("a C++ compiler is installed").success());
    let run = Command::new(path("kernels")).stdin(fs::File::open(path("scene")).unwrap()).output().unwrap();
    assert!(run.status.success(), "the two sides lay a scene out alike");
    run.stdout
}

#[test]
fn the_kernel_source_agrees_with_the_plain_loop() {
    let base = || Scene::builder().resolution((2 * STRIP + 3, STRIP + 9));
    let edge = || base().resolution((64, 64)).view([-8.0, -8.0, 8.0, 8.0]).radius(4.0).max_iter(20);
    let tiny = || base().resolution((6, 6)).julia([-1.9, 0.0]).max_iter(1000);
    for builder in [
        base().max_iter(70_001),
        edge().inclusive(true),
        // Points that escape under this constant can come back.
        base().julia([-2.1, 0.0]).span(5.0).max_iter(30),
        tiny().view([-1e-13, -1e-13, 1e-13, 1e-13]),
        tiny().view([-1e-149, -1e-149, 1e-149, 1e-149]).format(Format::F64).max_iter(5000),
        base().julia([-0.4, 0.6]).format(Format::F64),
        base().format(Format::fixed(8)),
        edge().format(Format::fixed(28)).inclusive(true),
        base().format(Format::fixed(29)).julia([-0.8, 0.156]),
        edge().format(Format::fixed(60)),
        base().format(Format::fixed(61)).max_iter(60),
        base().format(Format::fixed(124)).julia([-0.8, 0.156]).radius(2.1).max_iter(60),
        edge().format(Format::fixed(508)).inclusive(true),
    ] {
        let scene = builder.build().unwrap();
        let mut expected = render(&Cpu::SCALAR, &scene, &|_| ()).unwrap();
        assert!(emulated(&scene, MAIN, &[]) == expected.band().into_bytes(), "{scene}");
    }
}

#[test]
fn a_wide_step_agrees_with_big_integers_in_every_bit() {
    for fraction in [61, 84, 85, 124, 252, 508] {
        let (scene, samples) = samples::steps(fraction, LimbNumbers::fewest(fraction), 2000);
        let given: Vec<_> =
            samples.iter().flat_map(|sample| [&sample.z, &sample.c]).flatten().flatten().copied().collect();
        let wanted =
            samples.iter().flat_map(|sample| [sample.next.concat(), vec![sample.is_inside.into()]].concat());
        let wanted: Vec<_> = wanted.flat_map(i32::to_le_bytes).collect();
        assert!(emulated(&scene, STEPPER, &given) == wanted, "q4.{fraction}");
        let words = SceneWords::of(&scene);
        assert!(words.argument().starts_with(&words.words().collect::<Vec<_>>()));
    }
}
