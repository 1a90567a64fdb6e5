//! One iteration in fixed point. Every product is exact, so any way to form them gives the same bits.

use super::dsp::{Dsp, Technology};
use super::product::{Int, multiply, square};
use super::tiles::Shape;
use super::{Complex, Step, booth, c_for};
use crate::netlist::Sig;

pub(super) fn step<'m>(fraction: u32, technology: Technology, z: Complex<'m>, limit: Sig<'m>) -> Step<'m> {
    let (dsp, part) = (technology.dsp, Shape { bits: fraction + 4, signed: true });
    match technology.luts.squares_in_logic && dsp.product_dsps(part, part) == 1 {
        true => with_two_products(fraction, dsp, z, limit),
        false => with_three_products(fraction, technology, z, limit),
    }
}

/// The next z needs only two products. The test needs a square too, which is made in logic.
fn with_two_products<'m>(fraction: u32, dsp: Dsp, [re, im]: Complex<'m>, limit: Sig<'m>) -> Step<'m> {
    let (m, bits, exact) = (limit.builder(), fraction + 4, 2 * fraction + 8);
    m.section("re + im and re - im. If either is outside [-8, 8), |z|^2 is 32 or more, and z has escaped");
    let [wide_re, wide_im] = [re, im].map(|part| part.resize_signed(part.width() + 1));
    let factors = [(wide_re + wide_im).named("plus"), (wide_re - wide_im).named("minus")];
    let in_range = (fits(factors[0], bits) & fits(factors[1], bits)).register("in_range");

    m.section("re^2 - im^2 = (re + im) * (re - im)");
    let [plus, minus] = factors.map(|factor| Int::signed(factor.low(bits)));
    let difference = multiply(dsp, plus, minus, 0..exact, "difference");
    m.section("2 * re * im");
    let [re, im] = [re, im].map(|part| Int::signed(part.low(bits)));
    let twice_ri = multiply(dsp, re, im, fraction - 1..2 * fraction + 5, "twice_ri");
    // They wait a clock for the test here and not after c, which then comes when it does with three products.
    let squared =
        [difference.bits(fraction..2 * fraction + 6), twice_ri].map(|part| part.at(part.latency() + 1));
    let (next, c) = plus_c(squared, fraction);

    m.section("im * im, in logic: a row for each of Booth's digits, and a tree of adders");
    let ii = booth::square(im.sig, "ii");
    m.section("The escape test. re^2 + im^2 <= limit when im^2 <= (limit - (re^2 - im^2)) / 2");
    let twice_room = (limit.resize(exact) - difference).named("twice_room");
    m.ignore("Halving rounds down.", [twice_room.bit(0)]);
    let room = twice_room.above(1).register("room");
    Step { next, c, is_inside: (in_range & !room.msb() & !room.lt(ii)).register("within_limit") }
}

fn with_three_products<'m>(
    fraction: u32,
    technology: Technology,
    z: Complex<'m>,
    limit: Sig<'m>,
) -> Step<'m> {
    let (m, dsp) = (limit.builder(), technology.dsp);
    m.section("A z outside [-8, 8) has escaped, so the products never see its top bits");
    let in_range = (fits(z[0], fraction + 4) & fits(z[1], fraction + 4)).register("in_range");
    let [re, im] = z.map(|part| Int::signed(part.low(fraction + 4)));

    // The squares reach 64 and their sum 128. A z that is inside keeps all that follows within ±32.
    let (exact, kept) = (2 * fraction + 8, 2 * fraction + 6);
    m.section("re * re");
    let rr = square(technology, re, exact, "rr");
    m.section("im * im");
    let ii = square(technology, im, exact, "ii");
    m.section("The squares' sum and difference");
    let magnitude = (rr + ii).register("magnitude");
    let difference = floored(rr.low(kept) - ii.low(kept), fraction, "difference");

    let twice_ri = if technology.square(re.shape()).dsps < dsp.product_dsps(re.shape(), im.shape()) {
        m.section(
            "2 * re * im = (re + im)^2 - (re^2 + im^2), since a square takes fewer DSPs than a product",
        );
        let both = Int::signed((re.sig + im.sig).register("both"));
        floored(square(technology, both, kept, "both_squared") - magnitude.low(kept), fraction, "twice_ri")
    } else {
        m.section("2 * re * im");
        // The product has a clock to spare. Starting it late gives its DSP operand registers of its
        // own, where synthesis would merge them with the squares' and stretch them over three DSPs.
        let [re, im] = [re, im].map(|part| Int::signed(part.sig.at(1)));
        multiply(dsp, re, im, fraction - 1..kept - 1, "twice_ri")
    };

    let (next, c) = plus_c([difference, twice_ri], fraction);
    m.section("The escape test");
    Step { next, c, is_inside: (in_range & !limit.resize(exact).lt(magnitude)).register("within_limit") }
}

/// Whether a signed value fits in so many bits.
fn fits(value: Sig<'_>, bits: u32) -> Sig<'_> {
    let signs = value.above(bits - 1);
    signs.all() | !signs.any()
}

/// The next z from z², and the inputs for c.
fn plus_c(squared: Complex<'_>, fraction: u32) -> (Complex<'_>, Complex<'_>) {
    squared[0].builder().section("Adding c");
    let c = c_for(squared, fraction + 4);
    let add =
        |axis: usize, name| (squared[axis] + c[axis].resize_signed(squared[axis].width())).register(name);
    ([add(0, "new_re"), add(1, "new_im")], c)
}

/// A register for a value with twice the fraction bits, rounded down to the format's.
fn floored<'m>(exact: Sig<'m>, fraction: u32, name: &str) -> Sig<'m> {
    let exact = exact.named(&format!("{name}_exact"));
    exact.builder().ignore("Rounding down drops these; only their borrow counts.", [exact.low(fraction)]);
    exact.above(fraction).register(name)
}
