//! The `render` kernel, compiled as C++ and run on the CPU, so that its arithmetic and its
//! arguments are tested where there is no card.

use std::fs;
use std::process::Command;

use super::program::{STRIP, argument, source};
use crate::{Cpu, Format, Scene, render};

const STAND_INS: &str = "
#include <math.h>
#include <stdio.h>
#include <string.h>
#define __device__
#define __global__
#define __shared__
struct { unsigned x, y; } threadIdx, blockIdx;
template <class T> T min(T a, T b) { return a < b ? a : b; }
template <class T> T max(T a, T b) { return a < b ? b : a; }
void __syncthreads() {}
bool __syncthreads_or(bool) { return true; }
void atomicAdd(unsigned long long*, unsigned long long) {}
";

/// Reads a scene, runs each thread of each block in turn, two blocks to a launch, and writes the frame.
const MAIN: &str = "
int main() {
    Scene scene;
    if (fread(&scene, sizeof scene, 1, stdin) != 1 || getchar() != EOF) return 1;
    Dwell* frame = new Dwell[scene.width * scene.height]();
    for (int row = 0; row * STRIP < scene.height; row++)
        for (int column = 0; column * STRIP < scene.width; column++)
            for (blockIdx.x = column % 2, threadIdx.x = 0; threadIdx.x < THREADS; threadIdx.x++)
                render(scene, frame, STRIP, {column / 2 * 2, row});
    fwrite(frame, sizeof *frame, scene.width * scene.height, stdout);
}
";

fn emulated(scene: &Scene) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("kernels.cpp"), [STAND_INS, &source(scene), MAIN].concat()).unwrap();
    fs::write(path("scene"), argument(scene).map(u128::to_le_bytes).concat()).unwrap();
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
    ] {
        let scene = builder.build().unwrap();
        let mut expected = render(&Cpu::SCALAR, &scene, &|_| ()).unwrap();
        assert!(emulated(&scene) == expected.band().into_bytes(), "{scene}");
    }
}
