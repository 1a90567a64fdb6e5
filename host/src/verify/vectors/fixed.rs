//! Vectors for the iteration in fixed point.

use num_bigint::BigInt;
use rand::Rng;
use rand::rngs::SmallRng;

use super::float::ITERATION_PORTS;
use super::numbers::patterned_long;
use super::table::{ExpectedOutput, Table, Vector};
use crate::scene::wrapped;
use crate::verify::coverage::VectorClass;

pub(super) fn table(fraction: u32, fold: u32, classes: &[VectorClass], mut random: SmallRng) -> Table {
    let cost = fold * (fraction + 4).div_ceil(64);
    Table::thinned(ITERATION_PORTS, classes, cost as usize, |class| iteration(&mut random, fraction, class))
}

fn power_of_two(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

/// A random number with `bits` bits and a sign.
fn signed(random: &mut SmallRng, bits: u32) -> BigInt {
    patterned_long(random, bits) - random.gen_range(0..2i128) * power_of_two(bits)
}

fn iteration(random: &mut SmallRng, fraction: u32, class: VectorClass) -> Vector {
    let (one, largest_limit) = (power_of_two(fraction), power_of_two(2 * fraction + 4));
    let bits = match class {
        VectorClass::Underflow => random.gen_range(0..fraction),
        _ => fraction + random.gen_range(1..=2),
    };
    let mut z = [(); 2].map(|()| signed(random, bits));
    match class {
        VectorClass::Cancellation => {
            z[1] = &z[0] * [-1, 1][random.gen_range(0..2)]
                + (signed(random, fraction) >> random.gen_range(0..fraction));
        }
        // The products take a part of 4 as -4, and one just beyond would seem to be inside.
        VectorClass::Limit if random.gen_bool(0.2) => {
            let nudge = |random: &mut SmallRng| {
                power_of_two(random.gen_range(0..fraction + 2)) * random.gen_range(-1..=1)
            };
            z = [(); 2].map(|()| &one * 4 * random.gen_range(-1..=1) + nudge(random));
        }
        // A new z can reach ±24. These values would seem to be inside if only their low bits were compared.
        VectorClass::Overflow => {
            z = z.map(|part| {
                let further = 4 * random.gen_range(-6..=6i128) * random.gen_range(0..2);
                (part + &one * further).clamp(&one * -24, &one * 24)
            });
        }
        _ => {}
    }
    let c = [(); 2].map(|()| signed(random, fraction + 3));

    let [re, im] = &z;
    let magnitude = re * re + im * im;
    let limit = match (class, random.gen_range(0..5i128)) {
        (VectorClass::Limit, 0) => &magnitude ^ power_of_two(random.gen_range(0..2 * fraction + 4)),
        (VectorClass::Limit, choice) => &magnitude - choice % 2,
        _ => largest_limit.clone(),
    };
    let limit = limit.clamp(&largest_limit / 4 - 1, largest_limit);
    let outputs = match magnitude <= limit {
        true => {
            let next = [re * re - im * im, re * im * 2].map(|exact| exact >> fraction);
            let part =
                |axis: usize| ExpectedOutput::exactly(wrapped(&(&next[axis] + &c[axis]), fraction + 6));
            vec![ExpectedOutput::exactly(true), part(0), part(1)]
        }
        false => vec![ExpectedOutput::exactly(false), ExpectedOutput::ANYTHING, ExpectedOutput::ANYTHING],
    };
    Vector::new([limit].into_iter().chain(z).chain(c), outputs)
}
