//! Keeps vector lanes full while their pixels take different numbers of steps.
//!
//! Pixels are stepped in groups, a round of steps at a time. After each round, the pixels that are left are gathered
//! into fewer groups. There is no arithmetic here: the simulator and the reference each bring their own [`Kernel`].

mod group;
mod word;

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
pub use group::Vectors;
use group::{Group, LANES};
pub use word::{Mask, Vector, Word, equal, product, whole};

/// The most steps in a round, and so between two checks for cancellation.
const LONGEST_ROUND: u32 = 4096;

/// The real and the imaginary part of a number, each in `N` words.
pub type Complex<T, const N: usize> = [[T; N]; 2];

/// Steps pixels whose numbers have `N` words.
pub trait Kernel<const N: usize> {
    /// What a lane holds of a number.
    type Word: Word;

    /// The constant of a Julia set. Without one, c is a pixel's first z.
    fn constant(&self) -> Option<&Complex<Self::Word, N>>;

    /// Takes the lanes through these steps, or until none is alive. It must be `#[inline(always)]`, as must all that
    /// it calls, to be compiled with the instructions of `simd`.
    fn advance<S: Simd, const COUNT: usize>(
        &self,
        simd: S,
        vectors: &mut Vectors<S, Self::Word, N, COUNT>,
        steps: Range<u32>,
    );
}

/// Takes pixels, and gives their results in the same order.
pub struct LaneQueue<'a, K: Kernel<N>, const N: usize> {
    level: Level,
    kernel: &'a K,
    most_steps: u32,
    is_cancelled: &'a dyn Fn() -> bool,
    results: Vec<u32>,
    /// New pixels, in its first `arrived` lanes.
    arrivals: Box<Group<K::Word, N>>,
    arrived: usize,
    survivors: Survivors<K::Word, N>,
}

impl<'a, K: Kernel<N>, const N: usize> LaneQueue<'a, K, N> {
    /// A queue for about so many pixels, each of which takes at most so many steps. Once it is cancelled, its results
    /// mean nothing.
    pub fn new(
        level: Level,
        kernel: &'a K,
        pixels: usize,
        most_steps: u32,
        is_cancelled: &'a dyn Fn() -> bool,
    ) -> Self {
        let (results, survivors) = (Vec::with_capacity(pixels), Survivors::default());
        Self {
            level,
            kernel,
            most_steps,
            is_cancelled,
            results,
            arrivals: Group::new(),
            arrived: 0,
            survivors,
        }
    }

    /// Adds a pixel for each of these real parts of a first z, all with one imaginary part.
    #[inline(always)]
    pub fn push(&mut self, mut re_parts: &[[K::Word; N]], im: &[K::Word; N]) {
        while !re_parts.is_empty() {
            let (now, later) = re_parts.split_at(re_parts.len().min(LANES - self.arrived));
            self.arrivals.fill(self.arrived, now, im);
            (self.arrived, re_parts) = (self.arrived + now.len(), later);
            if self.arrived == LANES {
                self.start();
            }
        }
    }

    /// What the kernel left in each pixel's [`Vectors::steps`], as the bits of an `i32`.
    pub fn finish(mut self) -> Vec<u32> {
        if self.arrived > 0 {
            self.start();
        }
        let mut steps = self.round_from(0);
        while !self.survivors.is_empty() {
            steps = self.round_from(steps.end);
            for mut group in self.survivors.take() {
                if (self.is_cancelled)() {
                    return self.results;
                }
                let before = group.alive;
                advance(self.level, self.kernel, &mut group, steps.clone(), self.most_steps);
                group.report(before & !group.alive, &mut self.results);
                self.survivors.add(group);
            }
        }
        self.results
    }

    /// The arrivals' first round. In most pictures, few of them need another.
    #[inline(never)]
    fn start(&mut self) {
        let (count, steps) = (std::mem::take(&mut self.arrived), self.round_from(0));
        self.arrivals.start(self.results.len() as u32, count);
        advance(self.level, self.kernel, &mut self.arrivals, steps, self.most_steps);
        self.results.extend_from_slice(&self.arrivals.results[..count]);
        if self.arrivals.alive != 0 {
            let spare = self.survivors.spare();
            self.survivors.add(std::mem::replace(&mut self.arrivals, spare));
        }
    }

    /// A lane idles from its pixel's end to the round's, so a round is a small part of the steps before it. Where a
    /// step is cheap beside gathering the pixels, it is a larger part.
    fn round_from(&self, done: u32) -> Range<u32> {
        let length = if N == 1 { (done / 4).max(32) } else { (done / 8).max(16) };
        done..self.most_steps.min(done + length.next_multiple_of(8).min(LONGEST_ROUND))
    }
}

/// One round of a group. After the last, none of its lanes is alive.
#[inline(never)]
fn advance<K: Kernel<N>, const N: usize>(
    level: Level,
    kernel: &K,
    group: &mut Group<K::Word, N>,
    steps: Range<u32>,
    most_steps: u32,
) {
    let is_last = steps.end == most_steps;
    // Short numbers are stepped several vectors at a time, which hides the latency of each operation.
    dispatch!(level, simd => {
        if const { N == 1 } {
            group.advance::<_, K, 4>(simd, kernel, steps)
        } else if const { N <= 3 } {
            group.advance::<_, K, 2>(simd, kernel, steps)
        } else {
            group.advance::<_, K, 1>(simd, kernel, steps)
        }
    });
    if is_last {
        group.alive = 0;
    }
}

/// The pixels that need another round.
#[derive(Default)]
struct Survivors<W, const N: usize> {
    full: Vec<Box<Group<W, N>>>,
    partial: Option<Box<Group<W, N>>>,
    empty: Vec<Box<Group<W, N>>>,
}

impl<W: Word, const N: usize> Survivors<W, N> {
    fn is_empty(&self) -> bool {
        self.full.is_empty() && self.partial.is_none()
    }

    fn spare(&mut self) -> Box<Group<W, N>> {
        self.empty.pop().unwrap_or_else(Group::new)
    }

    fn add(&mut self, mut group: Box<Group<W, N>>) {
        match group.alive {
            0 => self.empty.push(group),
            u64::MAX => self.full.push(group),
            _ => match self.partial.take() {
                None => self.partial = Some(group),
                Some(mut other) => {
                    if other.alive.count_ones() > group.alive.count_ones() {
                        std::mem::swap(&mut group, &mut other);
                    }
                    // Now one is full or the other is empty.
                    group.take_from(&mut other);
                    self.add(group);
                    self.add(other);
                }
            },
        }
    }

    fn take(&mut self) -> Vec<Box<Group<W, N>>> {
        if let Some(mut last) = self.partial.take() {
            last.close_gaps();
            self.full.push(last);
        }
        std::mem::take(&mut self.full)
    }
}
