//! Vectors for the iteration in fixed point.

use rand::Rng;
use rand::rngs::SmallRng;

use super::float::ITERATION_PORTS;
use super::numbers::patterned;
use super::table::{Table, Vector, Wanted};
use crate::verify::coverage::Trait;

pub(super) fn table(fraction: u32, traits: &[Trait], mut random: SmallRng) -> Table {
    Table::new(ITERATION_PORTS, traits, |tried| iteration(&mut random, fraction, tried))
}

/// A number of so many bits besides its sign.
fn signed(random: &mut SmallRng, bits: u32) -> i128 {
    patterned(random, bits).cast_signed() - (random.gen_range(0..2) << bits)
}

fn iteration(random: &mut SmallRng, fraction: u32, tried: Trait) -> Vector {
    let (one, largest_limit) = (1 << fraction, 16 << (2 * fraction));
    let bits = match tried {
        Trait::Underflow => random.gen_range(0..fraction),
        _ => fraction + random.gen_range(1..=2),
    };
    let mut z = [(); 2].map(|()| signed(random, bits));
    match tried {
        Trait::Cancellation => {
            z[1] = z[0] * [-1, 1][random.gen_range(0..2)]
                + (signed(random, fraction) >> random.gen_range(0..fraction))
        }
        // A new z reaches ±24. Its low bits alone would be inside.
        Trait::Overflow => {
            z = z.map(|part| {
                (part + 4 * one * random.gen_range(-6..=6) * random.gen_range(0..2))
                    .clamp(-24 * one, 24 * one)
            })
        }
        _ => {}
    }
    let c = [(); 2].map(|()| signed(random, fraction + 3));

    let is_near = z.iter().all(|part| part.abs() <= 4 * one);
    let magnitude = if is_near { z[0] * z[0] + z[1] * z[1] } else { i128::MAX };
    let limit = match (tried, random.gen_range(0..5)) {
        (Trait::Limit, 0) => magnitude ^ 1 << random.gen_range(0..2 * fraction + 4),
        (Trait::Limit, choice) => magnitude - choice % 2,
        _ => largest_limit,
    };
    let limit = limit.clamp(largest_limit / 4 - 1, largest_limit);
    let outputs = match magnitude <= limit {
        true => {
            let next = [z[0] * z[0] - z[1] * z[1], 2 * z[0] * z[1]].map(|exact| exact >> fraction);
            let part =
                |axis: usize| Wanted::exactly((next[axis] + c[axis]).cast_unsigned() % (64 << fraction));
            vec![Wanted::exactly(true), part(0), part(1)]
        }
        false => vec![Wanted::exactly(false), Wanted::ANYTHING, Wanted::ANYTHING],
    };
    Vector { inputs: [limit, z[0], z[1], c[0], c[1]].map(i128::cast_unsigned).into(), outputs }
}
