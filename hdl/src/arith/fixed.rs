//! One iteration in fixed point. Every product is exact, so any way to form them gives the same bits.
//!
//! The radius is at most 4, so a z that is inside has both parts in [−4, 4], and the products take them in just three
//! whole bits. A part of 4 then reads as −4. That changes no result, since the other part is 0 or z has escaped.

use super::dsp::{Dsp, Technology};
use super::product::{Int, multiply, square};
use super::tiles::Shape;
use super::{Complex, Step, booth, c_for};
use crate::netlist::{Sig, cat};

/// The ways to compute z² and |z|².
#[derive(Clone, Copy, PartialEq, Eq)]
enum Products {
    /// (re + im)·(re − im) and re·im, with im² in logic.
    Two,
    /// re², im² and re·im.
    TwoSquaresAndProduct,
    /// re², im² and (re + im)².
    ThreeSquares,
}

impl Products {
    fn of(fraction: u32, technology: Technology) -> Self {
        let (dsp, [part, sum]) = (technology.dsp, shapes(fraction));
        if technology.luts.squares_in_logic && dsp.product_dsps(sum, sum) == 1 {
            Self::Two
        } else if technology.square(sum).dsps < dsp.product_dsps(part, part) {
            Self::ThreeSquares
        } else {
            Self::TwoSquaresAndProduct
        }
    }
}

/// A part of a z that is inside, and the sum or the difference of its two parts.
fn shapes(fraction: u32) -> [Shape; 2] {
    [3, 4].map(|whole| Shape { bits: fraction + whole, signed: true })
}

/// Whether an iteration has only two products, and a square in logic.
pub(crate) fn has_two_products(fraction: u32, technology: Technology) -> bool {
    Products::of(fraction, technology) == Products::Two
}

/// The DSPs that the escape test alone needs, in halves.
pub(crate) fn testing_half_dsps(fraction: u32, technology: Technology) -> u32 {
    let (dsp, [part, _]) = (technology.dsp, shapes(fraction));
    let halves = |&bits: &u32| if dsp.half_ports.is_some_and(|most| bits <= most) { 1 } else { 2 };
    let square: u32 = dsp.widths(part, &technology.square(part)).iter().map(halves).sum();
    if has_two_products(fraction, technology) { square } else { 2 * square }
}

pub(super) fn step<'m>(fraction: u32, technology: Technology, z: Complex<'m>, limit: Sig<'m>) -> Step<'m> {
    let (squared, is_inside) = match Products::of(fraction, technology) {
        Products::Two => with_two_products(fraction, technology.dsp, z, limit),
        products => with_three_products(fraction, technology, products, z, limit),
    };
    let (next, c) = plus_c(squared, fraction);
    Step { next, c, is_inside }
}

/// Whether a part of z lies in [−4, 4).
fn fits(part: Sig<'_>) -> Sig<'_> {
    part.high(4).is_sign_extension()
}

/// Returns z², and whether z is inside. The test needs a third product, a square, which is made in logic.
fn with_two_products<'m>(fraction: u32, dsp: Dsp, z: Complex<'m>, limit: Sig<'m>) -> (Complex<'m>, Sig<'m>) {
    let (m, exact, [part, sum]) = (limit.builder(), 2 * fraction + 6, shapes(fraction));
    m.section("A z with a part outside [-4, 4] has escaped, so the products never see its top bits");
    let [re_is_near, im_is_near] = z.map(|part| fits(part) | part.is(4u128 << fraction));
    let in_range = (re_is_near & im_is_near).register("in_range");
    let [re, im] = z.map(|wide| wide.low(sum.bits));
    m.section("re^2 - im^2 = (re + im) * (re - im). A factor overflows only if the other is 0");
    // Yosys pads a narrower sum with zeros as it moves it into the pre-adder, whatever its sign.
    let bits = if dsp.has_pre_adder { dsp.ports[0] } else { sum.bits };
    let plus = (re.resize_signed(bits) + im.resize_signed(bits)).named("plus");
    m.ignore("These can't reach the bits of the product that are used.", [plus.above(exact)]);
    let product =
        multiply(dsp, Int::signed(plus), Int::signed((re - im).named("minus")), 0..exact, "difference");
    let difference = product.at(product.latency() + 1);
    let twice_ri = twice_product(fraction, dsp, z);

    m.section("limit / 2 - im^2, in logic: a row for each of Booth's digits");
    let room = booth::minus_square(limit.above(1).resize(exact - 1), im.low(part.bits), "room");
    m.section("The escape test. re^2 + im^2 <= limit when re^2 - im^2 <= limit - 2 * im^2");
    let as_unsigned = |signed: Sig<'m>| cat([!signed.msb(), signed.low(exact - 1)]);
    let is_over = as_unsigned(cat([room, limit.bit(0)])).lt(as_unsigned(difference));
    ([difference.above(fraction), twice_ri], (in_range & !is_over).register("within_limit"))
}

/// The same with that square in DSPs.
fn with_three_products<'m>(
    fraction: u32,
    technology: Technology,
    products: Products,
    z: Complex<'m>,
    limit: Sig<'m>,
) -> (Complex<'m>, Sig<'m>) {
    // The squares reach 16, and their sum 32.
    let (m, exact, [part, sum]) = (limit.builder(), 2 * fraction + 6, shapes(fraction));
    m.section("A z with a part outside [-4, 4] has escaped, so the products never see its top bits");
    let in_range = (fits(z[0]) & fits(z[1])).register("in_range");
    let [re_is_near, im_is_near] = z.map(|part| fits(part) | part.high(4).is(1u8));
    m.note("Each part is in [-4, 8).");
    let is_near = (re_is_near & im_is_near).register("is_near");
    let [re, im] = z.map(|wide| Int::signed(wide.low(part.bits)));
    m.section("re * re");
    let rr = square(technology, re, exact, "rr");
    m.section("im * im");
    let ii = square(technology, im, exact, "ii");
    m.section("The squares' sum and difference");
    let magnitude = (rr + ii).register("magnitude");
    let difference = floored(rr - ii, fraction, "difference");

    let twice_ri = if products == Products::ThreeSquares {
        m.section(
            "2 * re * im = (re + im)^2 - (re^2 + im^2), since a square takes fewer DSPs than a product",
        );
        let both = Int::signed((z[0].low(sum.bits) + z[1].low(sum.bits)).register("both"));
        floored(square(technology, both, exact, "both_squared") - magnitude, fraction, "twice_ri")
    } else {
        twice_product(fraction, technology.dsp, z)
    };
    m.section("The escape test");
    m.note("A part from 4 up reads as 8 less. Only 4 itself, beside a 0, can then give a magnitude of 16 exactly.");
    let is_valid = (in_range | (is_near & magnitude.bit(exact - 2))).named("magnitude_is_right");
    ([difference, twice_ri], (is_valid & !limit.resize(exact).lt(magnitude)).register("within_limit"))
}

/// 2·re·im. If one DSP makes it, it keeps all its fraction bits, so that c can be added in that DSP too.
fn twice_product<'m>(fraction: u32, dsp: Dsp, z: Complex<'m>) -> Sig<'m> {
    let [part, _] = shapes(fraction);
    z[0].builder().section("2 * re * im");
    // The product has a clock to spare. Starting it late gives its DSP operand registers of its
    // own, where synthesis would merge them with the squares' and stretch them over three DSPs.
    let [re, im] = z.map(|wide| Int::signed(wide.low(part.bits).at(1)));
    let lowest = if dsp.product_dsps(part, part) == 1 { 0 } else { fraction - 1 };
    multiply(dsp, re, im, lowest..2 * fraction + 5, "twice_ri")
}

/// The next z, and the inputs for c. A part of z² may have more fraction bits than the format.
fn plus_c(squared: Complex<'_>, fraction: u32) -> (Complex<'_>, Complex<'_>) {
    let (m, bits) = (squared[0].builder(), fraction + 6);
    m.section("Adding c");
    let c = c_for(squared, fraction + 4);
    let add = |axis: usize, name| {
        let extra = squared[axis].width() - bits;
        let sum = (squared[axis] + cat([c[axis].resize_signed(bits), m.zeros(extra)])).register(name);
        m.ignore(
            "Rounding down drops these, but a register must be whole to go into its DSP.",
            [sum.low(extra)],
        );
        sum.above(extra)
    };
    ([add(0, "new_re"), add(1, "new_im")], c)
}

/// A register for a value with twice the fraction bits, rounded down to the format's.
fn floored<'m>(exact: Sig<'m>, fraction: u32, name: &str) -> Sig<'m> {
    let exact = exact.named(&format!("{name}_exact"));
    exact.builder().ignore("Rounding down drops these; only their borrow counts.", [exact.low(fraction)]);
    exact.above(fraction).register(name)
}
