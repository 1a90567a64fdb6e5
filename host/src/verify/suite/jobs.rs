//! Generates the frames that the test cases run.

use mandelpipe_hdl::{Encoding, Fraction, JobNumber};
use num_bigint::{BigInt, BigUint};
use num_traits::FromPrimitive;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::scene::wrapped;
use crate::verify::coverage::{largest_sides, reach};
use crate::verify::script::ScriptLine;
use crate::verify::sequence::{Sequence, SingleFrame, default_bench};
use crate::{Bench, Design, Job, Layout, Trial};

/// The fraction bits of a number in fixed point.
fn places(which: JobNumber, fraction: Fraction) -> u32 {
    match which {
        JobNumber::Anchor(_) | JobNumber::Step(_) => fraction.bits() + Fraction::GUARD,
        JobNumber::Julia(_) => fraction.bits(),
        JobNumber::Limit => 2 * fraction.bits(),
    }
}

/// Generates jobs for a design. A seed always gives the same jobs.
pub(super) struct JobGenerator<'a> {
    pub design: &'a Design,
    pub random: SmallRng,
}

impl<'a> JobGenerator<'a> {
    pub fn new(design: &'a Design, seed: u64) -> Self {
        Self { design, random: SmallRng::seed_from_u64(seed) }
    }

    /// Encodes a number for one of the job's registers. In fixed point it is rounded towards 0.
    pub fn exact(&self, which: JobNumber, value: f64) -> BigUint {
        match Encoding::of(self.design.format()) {
            Encoding::Single => (value as f32).to_bits().into(),
            Encoding::Double => value.to_bits().into(),
            Encoding::Fixed(fraction) | Encoding::Wide(fraction) => {
                let scaled = value * 2f64.powi(places(which, fraction).cast_signed());
                wrapped(&BigInt::from_f64(scaled).expect("it is finite"), self.bits(which))
            }
        }
    }

    pub fn bits(&self, which: JobNumber) -> u32 {
        which.register(self.design.format()).bits(self.design)
    }

    /// Sets one of the job's numbers. The bits that an `f64` can't give are random, but in LIMIT they are 0.
    pub fn set(&mut self, job: &mut Job, which: JobNumber, value: f64) {
        let mut bits = self.exact(which, value);
        if let Encoding::Fixed(fraction) | Encoding::Wide(fraction) = Encoding::of(self.design.format())
            && value != 0.0
            && which != JobNumber::Limit
        {
            bits += self.below(&(BigUint::from(1u8) << places(which, fraction).saturating_sub(48)));
        }
        job[which] = wrapped(&bits.into(), self.bits(which));
    }

    /// Makes the job a Julia set.
    pub fn set_constant(&mut self, job: &mut Job, constant: [f64; 2]) {
        (0..2).for_each(|axis| self.set(job, JobNumber::Julia(axis), constant[axis]));
    }

    /// Sets LIMIT to this radius², or to the next lower number if the radius is exclusive.
    pub fn set_limit(&self, job: &mut Job, radius_squared: f64, is_inclusive: bool) {
        job[JobNumber::Limit] = self.exact(JobNumber::Limit, radius_squared) - u8::from(!is_inclusive);
    }

    /// A random number below `bound`.
    pub fn below(&mut self, bound: &BigUint) -> BigUint {
        match u128::try_from(bound) {
            Ok(bound) => self.random.gen_range(0..bound).into(),
            Err(_) => BigUint::new((0..bound.bits() / 32 + 2).map(|_| self.random.r#gen()).collect()) % bound,
        }
    }

    /// A job for the Mandelbrot set between two corners. The size is reduced if the frame would not fit in the
    /// address space.
    pub fn over(&mut self, [width, height]: [u32; 2], corners: [f64; 4], max_iter: u32) -> Job {
        let (design, mut job) = (self.design, Job::default());
        job.width = width.clamp(1, largest_sides(design)[0]);
        job.layout = Layout::packed(design, job.width);
        let rows = reach(design) / u128::from(job.layout.stride);
        job.height = height.clamp(1, rows.min(Job::MAX_SIDE.into()) as u32);
        job.max_iter = max_iter.min(design.max_iter_limit());
        for (axis, side) in [job.width, job.height].into_iter().enumerate() {
            self.set(&mut job, JobNumber::Anchor(axis), corners[axis]);
            self.set(&mut job, JobNumber::Step(axis), (corners[axis + 2] - corners[axis]) / f64::from(side));
        }
        self.set_limit(&mut job, 4.0, false);
        job
    }

    /// A frame that takes about a lap a pixel, with low dwells that change along every row and column.
    pub fn plain(&mut self, size: [u32; 2]) -> Job {
        let [re, im] = [-1.0..-0.5, 0.5..1.0].map(|range| self.random.gen_range(range));
        self.over(size, [re, im, 2.1, -2.1], self.design.unroll().clamp(3, 8))
    }

    /// A frame in which neighbouring pixels have different dwells, so that they overtake each other.
    pub fn busy(&mut self, size: [u32; 2]) -> Job {
        if self.design.max_iter_limit() < 10 {
            return self.plain(size);
        }
        let [re, im] = [-1.99..-1.9, 0.003..0.006].map(|range| self.random.gen_range(range));
        self.over(size, [re, im, -1.3, 0.06], 31)
    }

    /// A frame of one pixel, which is written in one burst.
    pub fn tiny(&mut self) -> Trial {
        let job = self.plain([1, 1]);
        self.trial(job)
    }

    /// A frame with at least two rows for every unit. Each row ends in a partial beat.
    pub fn small(&mut self) -> Trial {
        let job = self.plain([self.design.dwells_per_beat() + 1, 2 * self.design.units() + 1]);
        self.trial(job)
    }

    /// Makes a trial of a job, which must be legal.
    pub fn trial(&self, job: Job) -> Trial {
        Trial::of_job(self.design, job, default_bench().memory).expect("the job was made for the design")
    }

    /// A sequence that runs a job, or `None` if the job is illegal.
    pub fn frame(&self, title: String, job: Job) -> Option<Sequence> {
        self.frame_on(title, job, default_bench(), Vec::new())
    }

    pub fn frame_on(
        &self,
        title: String,
        job: Job,
        bench: Bench,
        memory_commands: Vec<ScriptLine>,
    ) -> Option<Sequence> {
        let trial = Trial::of_job(self.design, job, bench.memory)?;
        Some(SingleFrame { trial, bench, memory_commands }.sequence(self.design, title))
    }
}
