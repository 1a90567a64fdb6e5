//! The CUDA source for a kind of scene, and a scene as that source reads it.

use mandelpipe_hdl::{Fraction, Interior};

use crate::compute::subdivide::SPLIT;
use crate::scene::{FixedNumbers, FloatNumbers, Numbers, Real};
use crate::{Frame, Scene};

/// Threads in a block.
pub(super) const THREADS: u32 = 256;
/// The width of the strip of pixels that a block takes.
pub(super) const STRIP: u32 = 32;

/// Scenes that differ only in their view, size or constant share one source, and so one compilation.
pub(super) fn source(scene: &Scene) -> String {
    fn float<T: Real>(name: &str, numbers: &FloatNumbers<T>) -> String {
        let tiny = format!("#define TINY {:e}\n", T::TINY.into());
        let tiny = if numbers.can_be_tiny() { &*tiny } else { "" };
        format!("typedef {name} Number;\n{tiny}{}", include_str!("cuda/float.cu"))
    }
    let arithmetic = match &scene.numbers {
        Numbers::F32(numbers) => float("float", numbers),
        Numbers::F64(numbers) => float("double", numbers),
        Numbers::Fixed(FixedNumbers { fraction, .. }) => {
            let guard = Fraction::GUARD;
            format!("#define FRACTION {fraction}\n#define GUARD {guard}\n{}", include_str!("cuda/fixed.cu"))
        }
    };
    let dwell = match Frame::size(1, 1, scene.max_iter()) {
        1 => "char",
        2 => "short",
        _ => "int",
    };
    [
        &format!("typedef unsigned {dwell} Dwell;\n"),
        &format!("const int THREADS = {THREADS}, STRIP = {STRIP}, SPLIT = {SPLIT};\n"),
        include_str!("cuda/scene.cu"),
        &interior(scene),
        &arithmetic,
        include_str!("cuda/dwell.cu"),
        include_str!("cuda/kernels.cu"),
    ]
    .concat()
}

/// The proved interior of the scene's format.
fn interior(scene: &Scene) -> String {
    let (bits, rows) = (Interior::CELL_BITS, 1 << Interior::CELL_BITS);
    let row = |row| {
        let [one, other] = Interior::of(scene.format()).spans(row);
        format!("{{{}, {}, {}, {}}},\n", one.start, one.end, other.start, other.end)
    };
    let spans: String = (0..rows).map(row).collect();
    format!(
        "const int CELL_BITS = {bits}, CELL_ROWS = {rows};\n__device__ const Spans SPANS[] = {{\n{spans}}};\n"
    )
}

/// The `Scene` of `scene.cu`, padding included.
pub(super) fn argument(scene: &Scene) -> [u128; 10] {
    let [[anchor_re, anchor_im], [step_re, step_im], [c_re, c_im], [limit, safe_constant]] =
        match &scene.numbers {
            Numbers::F32(numbers) => float_bits(numbers, scene.inclusive),
            Numbers::F64(numbers) => float_bits(numbers, scene.inclusive),
            Numbers::Fixed(numbers @ FixedNumbers { anchor, step, julia, .. }) => {
                let limits = [numbers.limit(scene.inclusive), 0];
                [*anchor, *step, julia.unwrap_or_default(), limits].map(|pair| pair.map(i128::cast_unsigned))
            }
        };
    let packed = |words: [u32; 4]| words.iter().rev().fold(0, |all, &word| all << 32 | u128::from(word));
    let [x, y] = scene.offset.map(i32::cast_unsigned);
    let place = packed([x, y, scene.width(), scene.height()]);
    let mode = packed([scene.max_iter(), scene.numbers.is_julia().into(), 0, 0]);
    [anchor_re, anchor_im, step_re, step_im, c_re, c_im, limit, safe_constant, place, mode]
}

/// A scene of the same kind with every point at 0, so that each takes all of its `steps`.
pub(super) fn endless(scene: &Scene, steps: u32) -> [u128; 10] {
    let [.., limit, safe_constant, place, _] = argument(scene);
    [0, 0, 0, 0, 0, 0, limit, safe_constant, place, steps.into()]
}

fn float_bits<T: Real>(numbers: &FloatNumbers<T>, inclusive: bool) -> [[u128; 2]; 4] {
    let limits = [numbers.limit(inclusive), numbers.safe_constant_squared()];
    [numbers.anchor, numbers.step, numbers.julia.unwrap_or_default(), limits].map(|pair| pair.map(T::bits))
}
