//! Vectors for floating point.

use rand::Rng;
use rand::seq::SliceRandom;

use super::numbers::{FloatGenerator, patterned};
use super::table::{ExpectedOutput, Table, Vector};
use crate::verify::coverage::VectorClass;

pub(super) const ITERATION_PORTS: [&[&str]; 2] =
    [&["limit", "z_re", "z_im", "c_re", "c_im"], &["is_inside", "next_z_re", "next_z_im"]];

/// Generates a module's vectors. Returns `None` for an unknown kind of module.
pub(super) fn table(kind: &str, classes: &[VectorClass], mut floats: FloatGenerator) -> Option<Table> {
    let ([one, two], least_im): ([[&[&str]; 2]; 2], _) =
        ([[&["a"], &["result"]], [&["a", "b"], &["result"]]], floats.least_im_exponent());
    let operation =
        kind.split_once('_').map_or(kind, |(_, operation)| operation).trim_end_matches("_stallable");
    Some(match operation {
        "add" => Table::new(two, classes, |class| sum(&mut floats, class, 1)),
        "add_flushing" => Table::new(two, classes, |class| sum(&mut floats, class, least_im)),
        "multiply" => Table::new(two, classes, |class| product(&mut floats, class, 2, 1.0)),
        "multiply_twice" => Table::new(two, classes, |class| product(&mut floats, class, 2, 2.0)),
        "multiply_add" => {
            Table::new([&["a", "b", "c"], &["result"]], classes, |class| multiply_add(&mut floats, class))
        }
        "square" => Table::new(one, classes, |class| product(&mut floats, class, 1, 1.0)),
        "from_integer" => Table::new(one, classes, |_| conversion(&mut floats)),
        "compare_squares" => {
            let ports: [&[&str]; 2] = [&["limit", "a", "b"], &["difference", "sum_within_limit"]];
            Table::new(ports, classes, |class| comparison(&mut floats, class))
        }
        "iteration" => Table::new(ITERATION_PORTS, classes, |class| iteration(&mut floats, class)),
        _ => return None,
    })
}

/// Results with an exponent below `least` become 0.
fn addends(floats: &mut FloatGenerator, class: VectorClass, least: i32) -> [u128; 2] {
    let largest = 2 * floats.bias - 1;
    let exponent = floats.random.gen_range(match class {
        VectorClass::Underflow => 1..=least + floats.mantissa_bits as i32 + 3,
        _ => 1..=largest,
    });
    floats.addends(class, exponent)
}

fn sum(floats: &mut FloatGenerator, class: VectorClass, least: i32) -> Vector {
    let [a, b] = addends(floats, class, least);
    let result = floats.flushed(floats.value(a) + floats.value(b), least);
    Vector::new([a, b], vec![ExpectedOutput::float(result, floats.sign())])
}

/// A random class that affects rounding.
fn any_rounding(floats: &mut FloatGenerator) -> VectorClass {
    *[
        VectorClass::Ordinary,
        VectorClass::Ties,
        VectorClass::Sticky,
        VectorClass::Sticky,
        VectorClass::Overflow,
    ]
    .choose(&mut floats.random)
    .expect("there are some")
}

/// A limit that equals the sum, is just below it, or differs from it in one bit, clamped to the legal range.
fn limit_near(floats: &mut FloatGenerator, sum: f64) -> u128 {
    let (sum, bit) = (floats.rounded(sum), floats.random.gen_range(0..floats.mantissa_bits + 5));
    let limit = *[sum, sum, sum.saturating_sub(1), sum.saturating_sub(1), sum ^ 1 << bit]
        .choose(&mut floats.random)
        .expect("there are some");
    limit.clamp(floats.rounded(2.0), floats.rounded(8_589_934_592.0) - 1)
}

fn comparison(floats: &mut FloatGenerator, class: VectorClass) -> Vector {
    let operands = match class {
        VectorClass::Limit => {
            let (rounding, exponent) = (any_rounding(floats), floats.bias + floats.random.gen_range(0..32));
            floats.addends(rounding, exponent)
        }
        _ => addends(floats, class, 1),
    };
    let [a, b] = operands.map(|number| number & !floats.sign());
    let [sum, difference] = [floats.value(a) + floats.value(b), floats.value(a) - floats.value(b)];
    let limit = if class == VectorClass::Limit { limit_near(floats, sum) } else { floats.rounded(4.0) };
    let outputs = vec![
        ExpectedOutput::float(floats.flushed(difference, 1), floats.sign()),
        ExpectedOutput::exactly(floats.rounded(sum) <= limit),
    ];
    Vector::new([limit, a, b], outputs)
}

/// `scale` times the product of two operands, or the square of one.
fn product(floats: &mut FloatGenerator, class: VectorClass, operands: usize, scale: f64) -> Vector {
    let (bias, significands) = (floats.bias, floats.significands(class, operands == 1));
    // The sum of the biased exponents. At `bias` the product underflows, and it never overflows.
    let total = match class {
        VectorClass::Underflow if floats.random.gen_ratio(3, 4) => bias + floats.random.gen_range(-3..=2),
        VectorClass::Underflow => floats.random.gen_range(0..bias),
        _ => floats.random.gen_range(bias..3 * bias - 4),
    };
    let first = if operands == 1 {
        total / 2
    } else {
        floats.random.gen_range((total - 2 * bias + 2).max(0)..=total.min(2 * bias - 2))
    };
    let second = if floats.random.gen_ratio(1, 40) { 0 } else { total - first };
    let a = floats.compose(first, significands[0]);
    let b = if operands == 1 { a } else { floats.compose(second, significands[1]) };
    let inputs = if floats.random.r#gen() { [a, b] } else { [b, a] };
    let result = floats.flushed(scale * floats.value(a) * floats.value(b), 1);
    Vector::new(inputs[..operands].iter().copied(), vec![ExpectedOutput::float(result, floats.sign())])
}

/// The product is rounded before the sum. Where c nearly cancels it, a fused multiply-add would differ.
fn multiply_add(floats: &mut FloatGenerator, class: VectorClass) -> Vector {
    let rounding = if class == VectorClass::Cancellation { VectorClass::Ordinary } else { class };
    let (mut inputs, product) = loop {
        let factors: Vec<u128> =
            product(floats, rounding, 2, 1.0).inputs.iter().flat_map(u128::try_from).collect();
        if let Some(product) = floats.flushed(floats.value(factors[0]) * floats.value(factors[1]), 1) {
            break (factors, product);
        }
    };
    // With nothing added, the product's own rounding shows.
    let addend =
        if product == 0 || floats.random.gen_ratio(1, 3) { 0 } else { floats.addend(class, product) };
    inputs.push(addend);
    let result = floats.flushed(floats.value(product) + floats.value(addend), 1);
    Vector::new(inputs, vec![ExpectedOutput::float(result, floats.sign())])
}

/// A vector for the conversion of a pixel's distance from the anchor pixel.
fn conversion(floats: &mut FloatGenerator) -> Vector {
    let size = patterned(&mut floats.random, 17) as i32;
    let count = if size <= 1 << 16 && floats.random.r#gen() { -size } else { size };
    let outputs = vec![ExpectedOutput::float(Some(floats.rounded(count.into())), floats.sign())];
    Vector::new([count.cast_unsigned()], outputs)
}

/// Uses only operands that can occur in a frame, so that a replacement module passes with or without subnormals.
fn iteration(floats: &mut FloatGenerator, class: VectorClass) -> Vector {
    let (bias, least_im) = (floats.bias, floats.least_im_exponent());
    let rounding = if class == VectorClass::Limit { any_rounding(floats) } else { class };
    let exponents = match class {
        VectorClass::Underflow => [bias - 10..bias + 1, least_im..least_im + 9],
        VectorClass::Overflow if floats.random.r#gen() => [bias - 4..bias + 34, bias - 4..bias + 34],
        VectorClass::Limit => [bias..bias + 16, bias - 12..bias + 4],
        _ => [bias - 12..bias + 2, bias - 12..bias + 2],
    };
    let [re, im] = exponents.map(|range| floats.random.gen_range(range));
    let significands = match floats.random.r#gen() {
        true => floats.significands(rounding, false),
        false => [(); 2].map(|()| floats.significands(rounding, true)[0]),
    };
    let mut z = [floats.compose(re, significands[0]), floats.compose(im, significands[1])];
    if class == VectorClass::Cancellation {
        z[1] = floats.addend(class, z[0]);
        z[1] = if floats.exponent(z[1]) < bias - 40 { 0 } else { z[1] };
    }

    let [re, im] = z.map(|part| floats.value(part));
    let [rr, ii, ri] = [re * re, im * im, re * im].map(|product| floats.value(floats.rounded(product)));
    let before_c = [rr - ii, ri + ri].map(|value| floats.rounded(value));
    let mut c = before_c.map(|value| {
        let part = floats.addend(rounding, value);
        if (bias - 60..bias + 16).contains(&floats.exponent(part)) { part } else { 0 }
    });
    c[1] = if class == VectorClass::Underflow { 0 } else { c[1] };
    let limit = match class {
        VectorClass::Limit => limit_near(floats, rr + ii),
        VectorClass::Overflow => floats.rounded(4_294_967_296.0),
        _ => floats.rounded(16.0),
    };
    let is_inside = floats.rounded(rr + ii) <= limit;
    let next = |axis: usize, least: i32| {
        let sum = floats.value(before_c[axis]) + floats.value(c[axis]);
        ExpectedOutput::float(floats.flushed(sum, least).filter(|_| is_inside), floats.sign())
    };
    Vector::new(
        [limit, z[0], z[1], c[0], c[1]],
        vec![ExpectedOutput::exactly(is_inside), next(0, 1), next(1, least_im)],
    )
}
