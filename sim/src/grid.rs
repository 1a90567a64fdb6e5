//! A job's points in its format, and the arithmetic on spans of them.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use mandelpipe_hdl::{Design, Encoding, Format, Interior, Job};

use crate::arithmetic::{Datapath, Fixed, Floating, LongFixed, fewest_limbs, may_underflow};
use crate::lanes::{Complex, LaneKernel, LaneQueue};
use crate::legal::{check_frame, check_numbers, latched};
use crate::marks::InteriorMask;
use crate::orbits::{CycleStarts, Orbits, RepeatCheck};

/// Neighbouring pixels of a row.
#[derive(Clone)]
pub(crate) struct Span {
    pub row: u32,
    pub columns: Range<u32>,
}

pub(crate) fn pixels_in(spans: &[Span]) -> usize {
    spans.iter().map(|span| span.columns.len()).sum()
}

/// The points at the crossings of some columns and rows, in any format.
pub(crate) trait Grid: Send + Sync {
    /// Submit's marks on them.
    fn marks(&self) -> InteriorMask;

    /// What the check makes of each pixel.
    fn follow(&self, spans: &[Span], check: &RepeatCheck) -> Vec<u32>;

    /// For pixels with these periods, the steps to the end of each orbit's first cycle, up to `most_steps`.
    fn cycle_ends(&self, spans: &[Span], periods: &[u32], most_steps: u32) -> Vec<u32>;
}

/// All the points of a [`latched`] job.
pub(crate) fn grid_of(format: Format, job: &Job) -> Box<dyn Grid> {
    grid(format, job, &[job.width, job.height].map(|side| Vec::from_iter(0..side)))
}

/// The dwells of these pixels, each a column and a row, on this thread and with no timing. `None` if the machine
/// refuses the job as ILLEGAL.
pub fn dwells_at(design: &Design, job: &Job, pixels: &[[u32; 2]]) -> Option<Vec<u32>> {
    let job = &latched(design, job);
    check_frame(design, job).and_then(|()| check_numbers(design, job)).ok()?;
    let grid =
        grid(design.format(), job, &[0, 1].map(|axis| pixels.iter().map(|pixel| pixel[axis]).collect()));
    let diagonal: Vec<_> = (0..pixels.len() as u32).map(|n| Span { row: n, columns: n..n + 1 }).collect();
    Some(grid.follow(&diagonal, &RepeatCheck::for_dwells(job.max_iter)))
}

fn grid(format: Format, job: &Job, lines: &[Vec<u32>; 2]) -> Box<dyn Grid> {
    macro_rules! with {
        ($datapath:expr) => {
            Box::new(Points::new($datapath, format, job, lines))
        };
    }
    /// Each count of limbs is compiled separately, so only some counts are provided, and others are rounded up.
    macro_rules! with_limbs {
        ($fraction:expr; $($count:literal)*) => {
            match fewest_limbs($fraction) {
                $(..=$count => with!(LongFixed::<$count>::new(job, $fraction)),)*
                _ => unreachable!("no format is so wide"),
            }
        };
    }
    match Encoding::of(format) {
        Encoding::Single if may_underflow(job, format.bits()) => with!(Floating::<f32, true>::new(job)),
        Encoding::Single => with!(Floating::<f32, false>::new(job)),
        Encoding::Double if may_underflow(job, format.bits()) => with!(Floating::<f64, true>::new(job)),
        Encoding::Double => with!(Floating::<f64, false>::new(job)),
        Encoding::Fixed(fraction) if format.bits() <= 32 => with!(Fixed::new(job, fraction)),
        Encoding::Fixed(fraction) | Encoding::Wide(fraction) => {
            with_limbs!(fraction; 2 3 4 5 6 8 10 13 16 19)
        }
    }
}

struct Points<D: Datapath<N>, const N: usize> {
    datapath: D,
    format: Format,
    constant: Option<Complex<D::Word, N>>,
    /// The real part of each column, and the imaginary part of each row.
    parts: [Vec<[D::Word; N]>; 2],
}

impl<D: Datapath<N>, const N: usize> Points<D, N> {
    fn new(datapath: D, format: Format, job: &Job, lines: &[Vec<u32>; 2]) -> Self {
        let along = |axis: usize| lines[axis].iter().map(|&n| datapath.coordinate(job, axis, n)).collect();
        let constant = job.julia.as_ref().map(|c| c.each_ref().map(|bits| datapath.number(bits)));
        Self { parts: [0, 1].map(along), datapath, format, constant }
    }

    fn run(&self, kernel: &impl LaneKernel<N, Word = D::Word>, spans: &[Span], most_steps: u32) -> Vec<u32> {
        let (level, pixels) = (Level::new(), pixels_in(spans));
        let mut queue = LaneQueue::new(level, kernel, pixels, most_steps, &|| false);
        dispatch!(level, _simd => {
            for Span { row, columns } in spans {
                queue.push(&self.parts[0][columns.start as usize..columns.end as usize], &self.parts[1][*row as usize]);
            }
        });
        queue.finish()
    }
}

impl<D: Datapath<N>, const N: usize> Grid for Points<D, N> {
    fn marks(&self) -> InteriorMask {
        let holds = self.constant.is_none() && self.datapath.has_limit_from(Interior::LEAST_LIMIT);
        let cells =
            self.parts.each_ref().map(|parts| parts.iter().map(|part| self.datapath.cell(part)).collect());
        InteriorMask::new(holds.then(|| Interior::of(self.format)), cells)
    }

    fn follow(&self, spans: &[Span], check: &RepeatCheck) -> Vec<u32> {
        let kernel = Orbits { datapath: &self.datapath, constant: self.constant.as_ref(), check };
        self.run(&kernel, spans, check.most_steps)
    }

    fn cycle_ends(&self, spans: &[Span], periods: &[u32], most_steps: u32) -> Vec<u32> {
        let kernel = CycleStarts { datapath: &self.datapath, constant: self.constant.as_ref(), periods };
        self.run(&kernel, spans, most_steps)
    }
}
