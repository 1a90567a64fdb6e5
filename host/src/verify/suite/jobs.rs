//! The frames that the cases are made of.

use mandelpipe_hdl::{Encoding, Fraction};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::verify::coverage::{largest_sides, reach};
use crate::verify::episode::{Episode, PlainFrame};
use crate::verify::script::ScriptLine;
use crate::{Bench, Design, Job, Layout, Memory, Trial};

/// The memory of a frame that asks for no other.
pub(super) fn quick_memory() -> Memory {
    Memory::unlimited(4)
}

/// Makes jobs for a design, the same ones every time.
pub(super) struct Jobs<'a> {
    pub design: &'a Design,
    pub random: SmallRng,
}

impl<'a> Jobs<'a> {
    pub fn new(design: &'a Design, seed: u64) -> Self {
        Self { design, random: SmallRng::seed_from_u64(seed) }
    }

    /// A number's bits, with `guard` more in fixed point.
    fn exact_bits(&self, value: f64, guard: u32) -> u128 {
        match Encoding::of(self.design.format()) {
            Encoding::Single => (value as f32).to_bits().into(),
            Encoding::Double => value.to_bits().into(),
            Encoding::Fixed(fraction) => {
                let fraction = fraction.bits() + guard;
                ((value * (1u128 << fraction) as f64) as i128).cast_unsigned() % (16 << fraction)
            }
        }
    }

    /// The same, but those that an `f64` can't give are random.
    fn bits(&mut self, value: f64, guard: u32) -> u128 {
        let exact = self.exact_bits(value, guard);
        match Encoding::of(self.design.format()) {
            Encoding::Fixed(fraction) if value != 0.0 => {
                let fraction = fraction.bits() + guard;
                let noise: i128 = self.random.gen_range(0..1 << fraction.saturating_sub(48));
                (exact + noise.cast_unsigned()) % (16 << fraction)
            }
            _ => exact,
        }
    }

    pub fn exact_anchor(&self, value: f64) -> u128 {
        self.exact_bits(value, Fraction::GUARD)
    }

    pub fn exact_constant(&self, value: f64) -> u128 {
        self.exact_bits(value, 0)
    }

    pub fn anchor(&mut self, value: f64) -> u128 {
        self.bits(value, Fraction::GUARD)
    }

    pub fn constant(&mut self, value: f64) -> u128 {
        self.bits(value, 0)
    }

    /// LIMIT for this radius², with its last bits at 0.
    pub fn limit(&mut self, value: f64) -> u128 {
        match Encoding::of(self.design.format()) {
            Encoding::Fixed(fraction) => (value * (1u128 << (2 * fraction.bits())) as f64) as u128,
            _ => self.constant(value),
        }
    }

    /// The Mandelbrot set from one corner to another, in a frame of this size or as much of it as the
    /// addresses reach.
    pub fn over(&mut self, [width, height]: [u32; 2], corners: [f64; 4], max_iter: u32) -> Job {
        let (design, mut job) = (self.design, Job::default());
        job.width = width.clamp(1, largest_sides(design)[0]);
        job.layout = Layout::packed(design, job.width);
        let rows = reach(design) / u128::from(job.layout.stride);
        job.height = height.clamp(1, rows.min(Job::MAX_SIDE.into()) as u32);
        job.max_iter = max_iter.min(design.max_iter_limit());
        for (axis, side) in [job.width, job.height].into_iter().enumerate() {
            job.anchor[axis] = self.anchor(corners[axis]);
            job.step[axis] = self.anchor((corners[axis + 2] - corners[axis]) / f64::from(side));
        }
        job.limit = self.limit(4.0) - 1;
        job
    }

    /// A frame that takes about a lap a pixel, with low dwells that change along every row and column.
    pub fn plain(&mut self, size: [u32; 2]) -> Job {
        let [re, im] = [-1.0..-0.5, 0.5..1.0].map(|range| self.random.gen_range(range));
        self.over(size, [re, im, 2.1, -2.1], self.design.unroll().clamp(3, 8))
    }

    /// A frame in which neighbours have unlike dwells, so that pixels overtake each other.
    pub fn busy(&mut self, size: [u32; 2]) -> Job {
        if self.design.max_iter_limit() < 10 {
            return self.plain(size);
        }
        let [re, im] = [-1.99..-1.9, 0.003..0.006].map(|range| self.random.gen_range(range));
        self.over(size, [re, im, -1.3, 0.06], 31)
    }

    /// One pixel, and so one burst.
    pub fn tiny(&mut self) -> Trial {
        let job = self.plain([1, 1]);
        self.trial(job)
    }

    /// A frame with two rows or more for every unit, which end in a part of a beat.
    pub fn small(&mut self) -> Trial {
        let job = self.plain([self.design.dwells_per_beat() + 1, 2 * self.design.units() + 1]);
        self.trial(job)
    }

    /// For a job that is legal.
    pub fn trial(&self, job: Job) -> Trial {
        Trial::of_job(self.design, job, quick_memory()).expect("the job was made for the design")
    }

    /// An episode that runs a job, if it is legal.
    pub fn frame(&self, title: String, job: Job) -> Option<Episode> {
        self.frame_on(title, job, Bench::new(quick_memory(), None), Vec::new())
    }

    pub fn frame_on(
        &self,
        title: String,
        job: Job,
        bench: Bench,
        hazards: Vec<ScriptLine>,
    ) -> Option<Episode> {
        let trial = Trial::of_job(self.design, job, bench.memory)?;
        Some(PlainFrame { trial, bench, hazards }.episode(self.design, title))
    }
}
