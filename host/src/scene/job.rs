//! From a scene to the values of a design's registers.

use mandelpipe_hdl::{JobNumber, LayoutError};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::{FloatNumbers, Numbers, Real, Scene};
use crate::error::require;
use crate::setting::{ADDR_BITS, BASE, DWELL_BITS, FORMAT, MAX_ITER, SCHEDULE, STRIDE, UNROLL};
use crate::{Design, Error, Job, Layout, Result, Schedule};

/// A number in two's complement, wrapped to `bits`.
pub(crate) fn wrapped(number: &BigInt, bits: u32) -> BigUint {
    number.mod_floor(&(BigInt::from(1) << bits)).into_parts().1
}

impl Scene {
    /// The job that makes `design` compute this scene, or the reason why it can't. Without a
    /// `layout` the rows are packed from address 0.
    pub fn job(&self, design: &Design, layout: Option<Layout>) -> Result<Job> {
        let (format, max_iter, unroll) = (self.format, self.max_iter, design.unroll());
        require!(format == design.format(), FORMAT, "{format}: the design computes in {}", design.format());
        require!(
            design.schedule() != Schedule::Line || max_iter <= unroll,
            MAX_ITER,
            "{max_iter}: a line of {UNROLL} {unroll} does at most {unroll} iterations; \
             lower {MAX_ITER}, raise {UNROLL} or use {SCHEDULE} ring"
        );
        require!(
            max_iter <= design.max_iter_limit(),
            MAX_ITER,
            "{max_iter}: {DWELL_BITS} {} holds at most {}",
            design.dwell_bits(),
            design.max_iter_limit()
        );

        let mut job = Job::default();
        (job.width, job.height, job.max_iter) = (self.width, self.height, max_iter);
        job.layout = self.checked(design, layout.unwrap_or(Layout::packed(design, self.width)))?;
        match &self.numbers {
            Numbers::F32(numbers) => self.set_float(&mut job, numbers),
            Numbers::F64(numbers) => self.set_float(&mut job, numbers),
            Numbers::Fixed(numbers) | Numbers::Wide(numbers) => {
                let mut set = |which: JobNumber, number: &BigInt| {
                    job[which] = wrapped(number, which.register(format).bits(design));
                };
                for axis in 0..2 {
                    set(JobNumber::Anchor(axis), &numbers.place(axis, self.offset[axis]));
                    set(JobNumber::Step(axis), &numbers.step[axis]);
                    numbers.julia.iter().for_each(|c| set(JobNumber::Julia(axis), &c[axis]));
                }
                set(JobNumber::Limit, &numbers.radius.pow(2));
            }
        }
        // In every format, x < r is x ≤ the last number before r.
        job.limit -= u8::from(!self.inclusive);
        Ok(job)
    }

    fn set_float<T: Real>(&self, job: &mut Job, numbers: &FloatNumbers<T>) {
        let bits = |number: T| BigUint::from(number.bits());
        job.offset = self.offset;
        job.anchor = numbers.anchor.map(bits);
        job.step = numbers.step.map(bits);
        job.julia = numbers.julia.map(|c| c.map(bits));
        job.limit = bits(numbers.radius_squared);
    }

    fn checked(&self, design: &Design, layout: Layout) -> Result<Layout> {
        let (Layout { base, stride }, bus) = (layout, design.bus_bytes());
        let (setting, text) = match LayoutError::of(design, layout, self.width, self.height) {
            None => return Ok(layout),
            Some(LayoutError::Base) => {
                (BASE, format!("{base:#x}: must be a multiple of the bus width, {bus} bytes"))
            }
            Some(LayoutError::Stride) => (
                STRIDE,
                format!(
                    "{stride}: must be a multiple of the bus width, {bus} bytes, and at least {}",
                    Layout::packed(design, self.width).stride
                ),
            ),
            Some(LayoutError::End(end)) => (
                ADDR_BITS,
                format!(
                    "{}: the frame from {BASE} {base:#x} ends at {end:#x}, which needs {} bits",
                    design.addr_bits(),
                    (end - 1).ilog2() + 1
                ),
            ),
        };
        Err(Error::about(setting, text))
    }
}
