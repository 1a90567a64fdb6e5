//! What the folder's README says of its number format, with one register worked out.

use mandelpipe_hdl::{Encoding, Fraction, JobNumber};
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use serde::Serialize;

use super::firmware::WriteValues;
use crate::{Design, Job};

/// The step from row to row is never 0, and it is usually negative, so it shows what becomes of a sign.
const WORKED: JobNumber = JobNumber::Step(1);

#[derive(Serialize)]
pub(super) struct NumberGuide {
    format: String,
    /// What the names of the numbers' registers start with.
    wide: &'static str,
    /// In fixed point: the bits and the fraction bits of an anchor or a step, of a Julia constant and of the limit.
    fixed: Option<[(u32, u32); 3]>,
    /// The worked register's value as a decimal, its bits, and the writes that set it.
    value: String,
    pattern: String,
    writes: Vec<WriteValues>,
}

impl NumberGuide {
    pub(super) fn of(design: &Design, job: &Job) -> Self {
        let (format, pattern) = (design.format(), &job[WORKED]);
        let bits_of = |number: JobNumber| number.register(format).bits(design);
        let low_bits = pattern.iter_u64_digits().next().unwrap_or(0);
        let (value, fixed) = match Encoding::of(format) {
            Encoding::Single => (format!("{:?}", f32::from_bits(low_bits as u32)), None),
            Encoding::Double => (format!("{:?}", f64::from_bits(low_bits)), None),
            Encoding::Fixed(fraction) | Encoding::Wide(fraction) => {
                let (bits, fraction) = (bits_of(WORKED), fraction.bits());
                let sign = BigInt::from(pattern.bit((bits - 1).into())) << bits;
                let units = (BigInt::from(pattern.clone()) - sign).to_f64().expect("an f64 has the range");
                let value = units / 2f64.powi((fraction + Fraction::GUARD) as i32);
                let sizes = [
                    (bits, fraction + Fraction::GUARD),
                    (bits_of(JobNumber::Julia(0)), fraction),
                    (bits_of(JobNumber::Limit), 2 * fraction),
                ];
                (format!("{value:?}"), Some(sizes))
            }
        };
        let mut writes = WriteValues::of(design, job);
        writes.retain(|write| write.register == WORKED.register(format).name);
        Self {
            format: format.to_string(),
            wide: if format.is_wide() { "WIDE_" } else { "" },
            fixed,
            value,
            pattern: format!("0x{pattern:X}"),
            writes,
        }
    }
}
