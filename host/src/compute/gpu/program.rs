//! The CUDA source for a kind of scene, and a scene as that source reads it.

use std::ops::Range;

use mandelpipe_hdl::{Fraction, Interior};

use crate::compute::limbs::{DOUBT, LIMB_BITS, LimbNumbers};
use crate::compute::subdivide::SPLIT;
use crate::scene::{FixedNumbers, FloatNumbers, NarrowNumbers, Numbers, Real};
use crate::{Frame, Scene};

/// Threads in a block.
pub(super) const THREADS: u32 = 256;
/// The width of the strip of pixels that a block takes.
pub(super) const STRIP: u32 = 32;

/// The kernels that are compiled together. Each takes up to a second to compile, so a frame gets only those it needs.
#[derive(Clone, Copy)]
pub(super) enum Program {
    Render,
    Subdivide,
}

impl Program {
    /// Its kernels, other than `pace`.
    pub fn kernel_names(self) -> &'static [&'static str] {
        match self {
            Self::Render => &["render"],
            Self::Subdivide => &["survey", "finish"],
        }
    }
}

/// Scenes that differ only in their view, size or constant share one source, and so one compilation.
pub(super) fn source(program: Program, scene: &Scene) -> String {
    fn float<T: Real>(name: &str, numbers: &FloatNumbers<T>) -> String {
        let tiny = format!("#define TINY {:e}\n", T::TINY.into());
        let tiny = if numbers.can_be_tiny() { &*tiny } else { "" };
        format!("typedef {name} Number;\n{tiny}{}", include_str!("cuda/float.cu"))
    }
    let mut limbs = String::new();
    let arithmetic = match &scene.numbers {
        Numbers::Wide(numbers) => {
            let count = LimbNumbers::fewest(numbers.fraction);
            let mask = LimbNumbers::new(numbers, false, count).masks[0];
            limbs = format!("#define LIMBS {count}\n");
            let constants =
                format!("const int LIMB_BITS = {LIMB_BITS}, DOUBT = {DOUBT}, LOWEST_MASK = {mask};\n");
            constants + include_str!("cuda/wide.cu")
        }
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
    let kernels = match program {
        Program::Render => include_str!("cuda/render.cu"),
        Program::Subdivide => include_str!("cuda/subdivide.cu"),
    };
    [
        &format!("typedef unsigned {dwell} Dwell;\n"),
        &format!("const int THREADS = {THREADS}, STRIP = {STRIP}, SPLIT = {SPLIT};\n"),
        &limbs,
        include_str!("cuda/scene.cu"),
        &interior(scene),
        &arithmetic,
        include_str!("cuda/dwell.cu"),
        include_str!("cuda/kernels.cu"),
        kernels,
    ]
    .concat()
}

/// The proved interior of the scene's format.
fn interior(scene: &Scene) -> String {
    let (bits, row_bits, rows) =
        (Interior::CELL_BITS, Interior::TABLE_ROW_BITS, Interior::of(scene.format()).rows());
    let row = |[one, other]: &[Range<i32>; 2]| {
        format!("{{{}, {}, {}, {}}},\n", one.start, one.end, other.start, other.end)
    };
    let spans: String = rows.iter().map(row).collect();
    format!(
        "const int CELL_BITS = {bits}, TABLE_ROW_BITS = {row_bits};\n__device__ const Spans SPANS[] = {{\n{spans}}};\n"
    )
}

/// The `Scene` of `scene.cu`, padding included.
pub(super) struct SceneWords {
    numbers: [Vec<u128>; 8],
    rest: [u128; 2],
}

/// A buffer that holds the scene in any format. A launch copies only as much as its kernel takes.
pub(super) type KernelScene = [u128; 82];

impl SceneWords {
    pub fn of(scene: &Scene) -> Self {
        let numbers = match &scene.numbers {
            Numbers::F32(numbers) => float_bits(numbers, scene.inclusive),
            Numbers::F64(numbers) => float_bits(numbers, scene.inclusive),
            Numbers::Fixed(numbers) => {
                let narrow @ NarrowNumbers { anchor, step, julia, .. } = numbers.narrow();
                let pairs = [anchor, step, julia.unwrap_or_default(), [narrow.limit(scene.inclusive), 0]];
                pairs.map(|pair| pair.map(|number| vec![number.cast_unsigned()]))
            }
            Numbers::Wide(numbers) => limb_bits(numbers, scene.inclusive),
        };
        let [x, y] = scene.offset.map(i32::cast_unsigned);
        let place = packed(&[x, y, scene.width(), scene.height()]);
        let mode = packed(&[scene.max_iter(), scene.numbers.is_julia().into()]);
        Self { numbers: std::array::from_fn(|n| numbers[n / 2][n % 2].clone()), rest: [place, mode] }
    }

    /// A scene of the same kind with every point at 0, so that each takes all of its `steps`.
    pub fn endless(mut self, steps: u32) -> Self {
        self.numbers[..6].iter_mut().for_each(|number| number.fill(0));
        Self { rest: [self.rest[0], steps.into()], ..self }
    }

    pub fn words(&self) -> impl Iterator<Item = u128> {
        self.numbers.iter().flatten().chain(&self.rest).copied()
    }

    pub fn argument(&self) -> KernelScene {
        let mut argument: KernelScene = [0; _];
        self.words().enumerate().for_each(|(n, word)| argument[n] = word);
        argument
    }
}

/// Up to four words, the first in the low bits.
fn packed(words: &[u32]) -> u128 {
    words.iter().rev().fold(0, |all, &word| all << 32 | u128::from(word))
}

/// The anchor, the step, the constant and the two limits.
type Pairs = [[Vec<u128>; 2]; 4];

fn float_bits<T: Real>(numbers: &FloatNumbers<T>, inclusive: bool) -> Pairs {
    let limits = [numbers.limit(inclusive), numbers.safe_constant_squared()];
    let pairs = [numbers.anchor, numbers.step, numbers.julia.unwrap_or_default(), limits];
    pairs.map(|pair| pair.map(|number| vec![number.bits()]))
}

fn limb_bits(numbers: &FixedNumbers, inclusive: bool) -> Pairs {
    let LimbNumbers { anchor, step, julia, limit, .. } =
        LimbNumbers::new(numbers, inclusive, LimbNumbers::fewest(numbers.fraction));
    let longest = limit.len();
    let bits = |limbs: Vec<i32>| {
        let mut words: Vec<_> = limbs.into_iter().map(i32::cast_unsigned).collect();
        words.resize(longest, 0);
        words.chunks(4).map(packed).collect()
    };
    [anchor, step, julia.unwrap_or_default(), [limit, Vec::new()]].map(|pair| pair.map(bits))
}
