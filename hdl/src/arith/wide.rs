//! One iteration in fixed point of more than 64 bits, as three squares of absolute values.
//!
//! By Karatsuba, a square is three of half its width, and so on down to one that is tiled over DSPs. So at
//! every level there are three alike, and a fold has them take turns on one squarer.
//!
//! The three squares are of |re|, |im| and |re + im|. For `q4.124` on UltraScale+, three plain products would take an
//! estimated 120 DSPs, and three tiled squares 69. With Karatsuba's method, Yosys counts 63.

use std::rc::Rc;

use super::dsp::Technology;
use super::product::{Int, square};
use super::squarer::Squarer;
use super::tiles::Shape;
use super::{Complex, Step, c_for};
use crate::netlist::{Builder, Module, Sig, cat};

/// What one iteration in a wide format is made of, for estimates of its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WideParts {
    /// The squarers that are tiled over DSPs.
    pub squarers: u32,
    /// The width of each.
    pub squarer_bits: u32,
    /// The DSPs of each.
    pub squarer_dsps: u32,
    /// The multipliers among them whose operands are so narrow that they take only half a DSP.
    pub half_dsps: u32,
    /// The widths of the squarers that are made of three smaller squares, added up.
    pub split_bits: u32,
    /// The widths of the squarers that three values take turns on, added up.
    pub shared_bits: u32,
}

impl WideParts {
    /// Counts the parts of an iteration with this many fraction bits.
    pub(crate) fn count(fraction: u32, fold: u32, technology: Technology) -> Self {
        let (mut each, mut is_shared) = (Squarer::of_stage(fraction, fold), fold > 1);
        let (mut squarers, mut split_bits, mut shared_bits) = (1, 0, 0);
        loop {
            match is_shared {
                true => shared_bits += each.bits,
                false => squarers *= 3,
            }
            let Some(half) = each.half() else { break };
            split_bits += squarers * each.bits;
            (each, is_shared) = (half, each.fold > 1);
        }
        let (dsp, x) = (technology.dsp, Shape { bits: each.bits, signed: false });
        let widths = dsp.widths(x, &technology.square(x));
        let halves = widths.iter().filter(|&&bits| dsp.half_ports.is_some_and(|most| bits <= most));
        let (squarer_dsps, half_dsps) = (widths.len() as u32, halves.count() as u32);
        Self { squarers, squarer_bits: each.bits, squarer_dsps, half_dsps, split_bits, shared_bits }
    }
}

/// The input that a folded module has.
pub(crate) const START: &str = "start";

/// Declares that input, if the initiation interval, `fold`, is more than 1.
pub(crate) fn start_input(m: &Builder, fold: u32) -> Option<Sig<'_>> {
    let doc = format!(
        "A pulse with the operands, which come at least {fold} clocks apart, and as long after power-up."
    );
    (fold > 1).then(|| m.operand(START, 1, &doc)).inspect(|&start| m.set_initiation_interval(start, fold))
}

pub(super) fn step<'m>(
    fraction: u32,
    technology: Technology,
    fold: u32,
    [re, im]: Complex<'m>,
    limit: Sig<'m>,
) -> Step<'m> {
    let (m, whole) = (limit.builder(), Squarer::of_stage(fraction, fold));
    let (bits, start) = (whole.bits, start_input(m, fold));
    m.section(
        "The absolute values of re, im and re + im. If one is 8 or more, z has escaped, so the squares never see that",
    );
    let absolutes = [abs(re, "re_abs"), abs(im, "im_abs")];
    let in_range = (!absolutes[0].above(bits).any() & !absolutes[1].above(bits).any()).register("in_range");
    let both = abs((re.low(bits + 1) + im.low(bits + 1)).register("both"), "both_abs");
    m.ignore("While re and im are below 8, a sum of 8 or more puts |z|^2 beyond any limit.", [both.msb()]);
    let operands =
        [("rr", absolutes[0].low(bits)), ("ii", absolutes[1].low(bits)), ("both_squared", both.low(bits))];
    let [rr, ii, both_squared] =
        three_squares(whole, technology, start, operands).map(|exact| Halves::of(exact, fraction));

    m.section(
        "re^2 + im^2. Each sum takes a clock for the bits that are rounded off, and another for the rest",
    );
    let low = (rr.low.resize(fraction + 1) + ii.low.resize(fraction + 1)).register("magnitude_low");
    let [high, other] = [rr.high, ii.high].map(|high| high.resize(high.width() + 1));
    let high = high.add_with_carry(other, low.msb(), "magnitude_chain").register("magnitude_high");
    let magnitude = Halves { high, low: low.low(fraction) };
    m.section("re^2 - im^2, and 2 * re * im = (re + im)^2 - (re^2 + im^2)");
    let squared = [rr.minus(ii, "difference"), both_squared.minus(magnitude, "twice_ri")];

    m.section("Adding c");
    let c = c_for(squared, fraction + 4);
    let add =
        |axis: usize, name| (squared[axis] + c[axis].resize_signed(squared[axis].width())).register(name);
    let next = [add(0, "new_re"), add(1, "new_im")];

    m.section("The escape test");
    let limit = Halves::of(limit, fraction);
    let low_is_over = limit.low.lt(magnitude.low).register("low_is_over");
    let is_over = cat([limit.high.resize(high.width()), m.bit(false)]).lt(cat([high, low_is_over]));
    Step { next, c, is_inside: (in_range & !is_over).register("within_limit") }
}

/// A product's bits, split where it is rounded.
#[derive(Clone, Copy)]
struct Halves<'m> {
    high: Sig<'m>,
    low: Sig<'m>,
}

impl<'m> Halves<'m> {
    fn of(exact: Sig<'m>, fraction: u32) -> Self {
        Self { high: exact.above(fraction), low: exact.low(fraction) }
    }

    /// The difference, rounded down.
    fn minus(self, other: Self, name: &str) -> Sig<'m> {
        let borrows = self.low.lt(other.low).register(&format!("{name}_borrows"));
        let inverted = !other.high.low(self.high.width());
        self.high.add_with_carry(inverted, !borrows, &format!("{name}_chain")).register(name)
    }
}

/// A register for the absolute value of a signed value.
fn abs<'m>(value: Sig<'m>, name: &str) -> Sig<'m> {
    let is_negative = value.msb();
    ((value ^ is_negative.repeat(value.width())) + is_negative.resize(value.width())).register(name)
}

/// The squares of three values, each with its name. With a `start`, they come from one squarer.
fn three_squares<'m>(
    each: Squarer,
    technology: Technology,
    start: Option<Sig<'m>>,
    operands: [(&str, Sig<'m>); 3],
) -> [Sig<'m>; 3] {
    let (m, kind, turn) = (operands[0].1.builder(), squarer(each, technology), each.fold);
    let Some(start) = start else {
        m.section("Three squares");
        return operands.map(|(name, x)| m.call(name, &kind, &[("x", x)]).get("square"));
    };
    m.section(&format!("Three squares on one squarer, {turn} clocks apart"));
    let first = operands.iter().map(|(_, x)| x.latency()).max().expect("there are three");
    let is_due =
        |n: usize| start.at(first + n as u32 * turn).end_pipeline(&format!("{}_is_due", operands[n].0));
    let due =
        |n: usize| operands[n].1.at(first + n as u32 * turn).end_pipeline(&format!("{}_root", operands[n].0));
    let pulses = [is_due(0), is_due(1)];
    let root = m.flop("root", pulses[0].mux(due(0), pulses[1].mux(due(1), due(2))));
    let mut inputs = vec![("x", root.join_pipeline("first_root", first + 1))];
    if turn > 1 {
        let has_root = m.flop("has_root", pulses[0] | pulses[1] | is_due(2));
        inputs.push((START, has_root.join_pipeline("has_first_root", first + 1)));
    }
    let squares = m.call("shared", &kind, &inputs).get("square");
    std::array::from_fn(|n| squares.join_pipeline(operands[n].0, squares.latency() + n as u32 * turn))
}

fn squarer(plan: Squarer, technology: Technology) -> Rc<Module> {
    let m = Builder::new(&format!("square{}", plan.bits));
    let x = m.operand("x", plan.bits, "Unsigned.");
    let (squared, how) = match plan.half() {
        Some(half) => (karatsuba(plan, half, technology, x), "from three of half its width"),
        None => (square(technology, Int::unsigned(x), 2 * plan.bits, "tiled"), "tiled over DSPs"),
    };
    let latency = m.results(&[("square", squared, "x * x")]);
    m.finish(&format!("The exact square of {} bits, {how}.\nLatency in clocks: {latency}.", plan.bits))
}

/// With x = h·2ᵏ + l, x² = h²·2²ᵏ + (h² + l² − (h − l)²)·2ᵏ + l².
fn karatsuba<'m>(plan: Squarer, half: Squarer, technology: Technology, x: Sig<'m>) -> Sig<'m> {
    let (m, k) = (x.builder(), half.bits);
    let start = start_input(m, plan.fold);
    m.section("x = h * 2^k + l, and the absolute value of h - l");
    let (h, l) = (x.above(k).resize(k), x.low(k));
    let gap = abs((h.resize(k + 1) - l.resize(k + 1)).register("gap"), "gap_abs");
    m.ignore("|h - l| is no more than the larger of the two.", [gap.msb()]);
    let [hh, ll, gap_squared] =
        three_squares(half, technology, start, [("hh", h), ("ll", l), ("gap_squared", gap.low(k))]);

    m.section("2 * h * l = h^2 + l^2 - (h - l)^2, which is added in the middle");
    let squares = (hh.resize(2 * k + 1) + ll.resize(2 * k + 1)).register("squares");
    let crossed = (squares - gap_squared.resize(2 * k + 1)).register("crossed");
    let outer = cat([hh.low(2 * (plan.bits - k)), ll.above(k)]);
    if !plan.is_whole {
        return cat([(outer + crossed.resize(outer.width())).register("upper"), ll.low(k)]);
    }
    m.note("In two clocks, so that no sum is longer than a coordinate's.");
    let middle = (outer.low(2 * k + 1).resize(2 * k + 2) + crossed.resize(2 * k + 2)).register("middle");
    let top = outer.above(2 * k + 1);
    cat([(top + middle.msb().resize(top.width())).register("top"), middle.low(2 * k + 1), ll.low(k)])
}
