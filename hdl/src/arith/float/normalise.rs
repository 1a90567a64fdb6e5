//! The two shifters of floating point. Each step is a 4:1 multiplexer, which is one LUT6 a bit.

use std::ops::Range;

use crate::netlist::{Sig, bits_for, cat};

/// The bits of a shift distance that each step handles, the coarsest first.
fn digits(distance_bits: u32, odd_bit_first: bool) -> Vec<Range<u32>> {
    let odd = distance_bits % 2;
    let pairs = |from: u32| (0..distance_bits / 2).rev().map(move |n| from + 2 * n..from + 2 * n + 2);
    let single = |bit: u32| (odd == 1).then_some(bit..bit + 1);
    if odd_bit_first {
        single(distance_bits - 1).into_iter().chain(pairs(0)).collect()
    } else {
        pairs(odd).chain(single(0)).collect()
    }
}

/// Shifts right. Whatever falls off is ORed into bit 0. The last step is left unregistered.
pub(super) fn shift_right_sticky<'m>(mut value: Sig<'m>, distance: Sig<'m>) -> Sig<'m> {
    let width = value.width();
    for (n, digit) in digits(distance.width(), false).into_iter().enumerate() {
        let shifted = |by: u32| {
            let by = by.min(width - 1);
            cat([value.above(by + 1), value.low(by + 1).any()]).resize(width)
        };
        let option = |by: u32| if by == 0 { value } else { shifted(by).named(&format!("right_by_{by}")) };
        let options: Vec<_> = (0..1 << digit.len()).map(|k| option(k << digit.start)).collect();
        let name = format!("aligned_to_{}", 1 << digit.start);
        let choice = distance.bits(digit.clone()).select(&options);
        value = if n == 0 && digit.start > 0 { choice.register(&name) } else { choice.named(&name) };
    }
    value
}

/// Shifts left until the top bit is set, if any is, one step a clock. Returns the distance too.
pub(super) fn shift_to_top(mut value: Sig<'_>) -> (Sig<'_>, Sig<'_>) {
    let width = value.width();
    let mut distance = Vec::new();
    for digit in digits(bits_for(width - 1), true) {
        let (unit, last) = (1 << digit.start, (1 << digit.len()) - 1);
        let count = |k: u32| value.builder().constant(digit.len() as u32, k);
        let leading = |k: u32| value.high(((k + 1) * unit).min(width)).any();
        let zeros = (0..last).rev().fold(count(last), |more, k| leading(k).mux(count(k), more));
        let zeros = zeros.named(&format!("leading_{unit}s"));
        let option =
            |by: u32| if by == 0 { value } else { value.shifted_up(by).named(&format!("left_by_{by}")) };
        let options: Vec<_> = (0..=last).map(|k| option(k * unit)).collect();
        value = zeros.select(&options).register(&format!("normal_to_{unit}"));
        distance.push(zeros);
    }
    (value, cat(distance))
}
