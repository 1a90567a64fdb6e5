//! Keeps vector lanes full while their pixels take different numbers of steps.
//!
//! Pixels are stepped in groups, a round of steps at a time. After each round, the pixels that are left are gathered
//! into fewer groups. The formula is not here: the simulator and the reference each bring their own [`LaneKernel`].

mod group;
mod word;

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
pub use group::Vectors;
pub(crate) use group::lanes_in;
use group::{Group, LANES};
pub use word::{Mask, Vector, Word, equal, product, whole};

/// The most steps in a round, and so between two checks for cancellation.
const LONGEST_ROUND: u32 = 4096;
/// Once the unfinished pixels take this much memory, they are finished before any more are started.
const MOST_BYTES: usize = 2 << 20;

/// The real and the imaginary part of a number, each in `N` words.
pub type Complex<T, const N: usize> = [[T; N]; 2];

/// Steps pixels whose numbers have `N` words.
pub trait LaneKernel<const N: usize> {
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
pub struct LaneQueue<'a, K: LaneKernel<N>, const N: usize> {
    level: Level,
    kernel: &'a K,
    most_steps: u32,
    is_cancelled: &'a dyn Fn() -> bool,
    results: Vec<u32>,
    /// The other fields name groups by their places here.
    groups: Vec<Group<K::Word, N>>,
    /// New pixels, in its first `arrived` lanes.
    arrivals: usize,
    arrived: usize,
    /// The groups whose pixels need another round.
    full: Vec<usize>,
    partial: Option<usize>,
    empty: Vec<usize>,
}

impl<'a, K: LaneKernel<N>, const N: usize> LaneQueue<'a, K, N> {
    const MOST_GROUPS: usize = MOST_BYTES / size_of::<Group<K::Word, N>>();

    /// A queue for about so many pixels, each of which takes at most so many steps. Once it is cancelled, its results
    /// mean nothing.
    pub fn new(
        level: Level,
        kernel: &'a K,
        pixels: usize,
        most_steps: u32,
        is_cancelled: &'a dyn Fn() -> bool,
    ) -> Self {
        let (results, mut groups) =
            (Vec::with_capacity(pixels), Vec::with_capacity((pixels / LANES).min(Self::MOST_GROUPS) + 2));
        groups.push(Group::new());
        let (full, partial, empty) = Default::default();
        Self {
            level,
            kernel,
            most_steps,
            is_cancelled,
            results,
            groups,
            arrivals: 0,
            arrived: 0,
            full,
            partial,
            empty,
        }
    }

    /// Adds a pixel for each of these real parts of a first z, all with one imaginary part.
    #[inline(always)]
    pub fn push(&mut self, mut re_parts: &[[K::Word; N]], im: &[K::Word; N]) {
        while !re_parts.is_empty() {
            let (now, later) = re_parts.split_at(re_parts.len().min(LANES - self.arrived));
            self.groups[self.arrivals].fill(self.arrived, now, im);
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
        self.drain();
        self.results
    }

    /// Takes the pixels that have had their first round through all their others.
    fn drain(&mut self) {
        let (mut steps, mut round) = (self.round_from(0), Vec::new());
        while !self.full.is_empty() || self.partial.is_some() {
            steps = self.round_from(steps.end);
            round.append(&mut self.full);
            round.extend(self.partial.take().inspect(|&last| self.groups[last].close_gaps()));
            let is_cancelled = self.is_cancelled;
            for number in round.drain(..).take_while(|_| !is_cancelled()) {
                let group = &mut self.groups[number];
                let before = group.alive;
                advance(self.level, self.kernel, group, steps.clone(), self.most_steps);
                group.report(before & !group.alive, &mut self.results);
                self.keep(number);
            }
        }
    }

    /// The arrivals' first round. In most pictures, few of them need another.
    #[inline(never)]
    fn start(&mut self) {
        let (count, steps) = (std::mem::take(&mut self.arrived), self.round_from(0));
        let group = &mut self.groups[self.arrivals];
        group.start(self.results.len() as u32, count);
        advance(self.level, self.kernel, group, steps, self.most_steps);
        self.results.extend_from_slice(&group.results[..count]);
        if group.alive != 0 {
            self.keep(self.arrivals);
            if self.full.len() >= Self::MOST_GROUPS {
                self.drain();
            }
            self.arrivals = self.empty.pop().unwrap_or_else(|| {
                self.groups.push(Group::new());
                self.groups.len() - 1
            });
        }
    }

    /// Keeps a group's survivors for the next round, so that only one group there has idle lanes.
    fn keep(&mut self, number: usize) {
        match (self.groups[number].alive, self.partial) {
            (0, _) => self.empty.push(number),
            (u64::MAX, _) => self.full.push(number),
            (_, None) => self.partial = Some(number),
            (_, Some(other)) => {
                let [a, b] = self.groups.get_disjoint_mut([number, other]).expect("a group is kept once");
                if a.alive.count_ones() > b.alive.count_ones() {
                    a.take_from(b)
                } else {
                    b.take_from(a)
                }
                // Now one is full, or the other is empty.
                self.partial = None;
                self.keep(number);
                self.keep(other);
            }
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
fn advance<K: LaneKernel<N>, const N: usize>(
    level: Level,
    kernel: &K,
    group: &mut Group<K::Word, N>,
    steps: Range<u32>,
    most_steps: u32,
) {
    let is_last = steps.end == most_steps;
    // Short numbers are stepped several vectors at a time, which hides the latency of each operation.
    dispatch!(level, simd => {
        if const { N <= 3 } {
            group.advance::<_, K, 4>(simd, kernel, steps)
        } else {
            group.advance::<_, K, 1>(simd, kernel, steps)
        }
    });
    if is_last {
        group.alive = 0;
    }
}
