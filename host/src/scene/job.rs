//! From a scene to the values of a design's registers.

use mandelpipe_hdl::{Fraction, Misplacement};

use super::{FloatNumbers, Numbers, Real, Scene};
use crate::error::require;
use crate::setting::{ADDR_BITS, BASE, DWELL_BITS, FORMAT, MAX_ITER, SCHEDULE, STRIDE, UNROLL};
use crate::{Design, Error, Job, Layout, Result, Schedule};

impl Scene {
    /// The job that makes `design` compute this scene, or the reason why it can't. Without a
    /// `layout` the rows are packed from address 0.
    pub fn job(&self, design: &Design, layout: Option<Layout>) -> Result<Job> {
        let (format, max_iter, unroll) = (self.format, self.max_iter, design.unroll());
        require!(format == design.format(), "{FORMAT} {format}: the design computes in {}", design.format());
        require!(
            design.schedule() != Schedule::Line || max_iter <= unroll,
            "{MAX_ITER} {max_iter}: a line of {UNROLL} {unroll} does at most {unroll} iterations; \
             lower {MAX_ITER}, raise {UNROLL} or use {SCHEDULE} ring"
        );
        require!(
            max_iter <= design.max_iter_limit(),
            "{MAX_ITER} {max_iter}: {DWELL_BITS} {} holds at most {}",
            design.dwell_bits(),
            design.max_iter_limit()
        );

        let mut job = Job::default();
        (job.width, job.height, job.max_iter) = (self.width, self.height, max_iter);
        job.layout = self.checked(design, layout.unwrap_or(Layout::packed(design, self.width)))?;
        match &self.numbers {
            Numbers::F32(numbers) => self.set_float(&mut job, numbers),
            Numbers::F64(numbers) => self.set_float(&mut job, numbers),
            Numbers::Fixed(numbers) => {
                let wrapped = |n: i128, bits: u32| n.cast_unsigned() & ((1 << bits) - 1);
                let anchor_bits = format.bits() + Fraction::GUARD;
                let first = [0, 1]
                    .map(|axis| numbers.anchor[axis] + i128::from(self.offset[axis]) * numbers.step[axis]);
                job.anchor = first.map(|n| wrapped(n, anchor_bits));
                job.step = numbers.step.map(|n| wrapped(n, anchor_bits));
                job.julia = numbers.julia.map(|c| c.map(|n| wrapped(n, format.bits())));
                job.limit = numbers.radius.pow(2).cast_unsigned();
            }
        }
        // In every format, x < r is x ≤ the last number before r.
        job.limit -= u128::from(!self.inclusive);
        Ok(job)
    }

    fn set_float<T: Real>(&self, job: &mut Job, numbers: &FloatNumbers<T>) {
        job.offset = self.offset;
        job.anchor = numbers.anchor.map(T::bits);
        job.step = numbers.step.map(T::bits);
        job.julia = numbers.julia.map(|c| c.map(T::bits));
        job.limit = numbers.radius_squared.bits();
    }

    fn checked(&self, design: &Design, layout: Layout) -> Result<Layout> {
        let (Layout { base, stride }, bus) = (layout, design.bus_bytes());
        Err(Error::Input(match Misplacement::of(design, layout, self.width, self.height) {
            None => return Ok(layout),
            Some(Misplacement::Base) => {
                format!("{BASE} {base:#x}: must be a multiple of the bus width, {bus} bytes")
            }
            Some(Misplacement::Stride) => format!(
                "{STRIDE} {stride}: must be a multiple of the bus width, {bus} bytes, and at least {}",
                Layout::packed(design, self.width).stride
            ),
            Some(Misplacement::End(end)) => format!(
                "{ADDR_BITS} {}: the frame from {BASE} {base:#x} ends at {end:#x}, which needs {} bits",
                design.addr_bits(),
                (end - 1).ilog2() + 1
            ),
        }))
    }
}
