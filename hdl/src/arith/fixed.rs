//! One iteration in fixed point. Every product is exact, so any way to form them gives the same bits.

use super::product::{Int, multiply, square};
use super::tiles::Dsp;
use super::{Complex, Step, c_for};
use crate::Tiling;
use crate::netlist::Sig;

pub(super) fn step<'m>(fraction: u32, tiling: Tiling, z: Complex<'m>, limit: Sig<'m>) -> Step<'m> {
    let (m, dsp) = (limit.builder(), Dsp::of(tiling));
    m.section("A z outside [-8, 8) has escaped, so the products never see its top bits");
    let fits = |part: Sig<'m>| part.high(3).all() | !part.high(3).any();
    let in_range = (fits(z[0]) & fits(z[1])).cut("in_range");
    let [re, im] = z.map(|part| Int::signed(part.low(fraction + 4)));

    // The squares reach 64 and their sum 128. A z that is inside keeps all that follows within ±32.
    let (exact, kept) = (2 * fraction + 8, 2 * fraction + 6);
    m.section("re * re");
    let rr = square(dsp, re, exact, "rr");
    m.section("im * im");
    let ii = square(dsp, im, exact, "ii");
    m.section("The squares' sum and difference");
    let magnitude = (rr + ii).cut("magnitude");
    let difference = floored(rr.low(kept) - ii.low(kept), fraction, "difference");

    let twice_ri = if dsp.square(re.shape()).dsps < dsp.product_dsps(re.shape(), im.shape()) {
        m.section(
            "2 * re * im = (re + im)^2 - (re^2 + im^2), since a square takes fewer DSPs than a product",
        );
        let both = Int::signed((re.sig + im.sig).cut("both"));
        floored(square(dsp, both, kept, "both_squared") - magnitude.low(kept), fraction, "twice_ri")
    } else {
        m.section("2 * re * im");
        // The product has a clock to spare. Starting it late gives its DSP operand registers of its
        // own, where synthesis would merge them with the squares' and stretch them over three DSPs.
        let [re, im] = [re, im].map(|part| Int::signed(part.sig.at(1)));
        multiply(dsp, re, im, fraction - 1..kept - 1, "twice_ri")
    };

    m.section("Adding c");
    let c = c_for([difference, twice_ri], fraction + 4);
    let next = [
        (difference + c[0].resize_signed(difference.width())).cut("new_re"),
        (twice_ri + c[1].resize_signed(twice_ri.width())).cut("new_im"),
    ];
    m.section("The escape test");
    Step { next, c, is_inside: (in_range & !limit.resize(exact).lt(magnitude)).cut("within_limit") }
}

/// A register for a value with twice the fraction bits, rounded down to the format's.
fn floored<'m>(exact: Sig<'m>, fraction: u32, name: &str) -> Sig<'m> {
    let exact = exact.named(&format!("{name}_exact"));
    exact.builder().ignore("Rounding down drops these; only their borrow counts.", [exact.low(fraction)]);
    exact.above(fraction).cut(name)
}
