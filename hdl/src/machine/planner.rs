//! Works out where each unit starts and how far it steps, a bit a clock, before the frame begins.

use std::ops::Range;
use std::rc::Rc;

use super::legal::{Arguments, is_legal};
use super::{COLUMN_BITS, OFFSET_BITS, ROW_BITS};
use crate::netlist::{Builder, Module, Sig, bits_for, cat};
use crate::spec::timing::FIRST_DEAL;
use crate::{Design, Format, Partition};

// The clocks of the plan. A serial operation loads on the clock before its window.
const DIVIDE: Range<u32> = 1..1 + ROW_BITS;
const MULTIPLY: Range<u32> = DIVIDE.end + 1..DIVIDE.end + 1 + ROW_BITS;
const VERDICT: u32 = FIRST_DEAL - 1;
// The last of the legality checks takes two clocks after its product.
const _: () = assert!(MULTIPLY.end + 2 <= VERDICT);

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("planner");
    let reset = m.input("reset", 1);
    let args = Arguments::new(&m, design);
    let tick = m.reg("tick", bits_for(FIRST_DEAL)).clear_on(reset);
    tick.on(!tick.is(FIRST_DEAL), tick.q + 1);
    let clock = Clock { tick: tick.q, reset };
    let multiplier = Multiplier {
        loading: clock.during("loading", MULTIPLY.start - 1..MULTIPLY.start),
        running: clock.during("multiplying", MULTIPLY),
    };

    let rows = args.get("height").low(ROW_BITS);
    let last_column = m.hold("last_column", args.get("width").low(COLUMN_BITS) - 1);
    m.output("plan_rows", rows);
    m.output("plan_last_column", last_column);
    m.output("plan_max_dwell", args.get("max_iter").low(crate::Widths::of(design).count));
    m.output("plan_last_strobe", last_strobe(design, last_column));

    let beat = design.bus_bytes().ilog2();
    let stride = args.get("stride").above(beat);
    let last_row = m.hold("last_row", (rows - 1).named("rows_less_one"));
    let extent = multiplier.times(last_row, stride.resize(stride.width() + COLUMN_BITS), "extent");
    let legal = is_legal(design, &args, last_column, extent);
    let verdict = clock.during("verdict", VERDICT..VERDICT + 1);
    m.output("illegal", verdict & !legal);
    m.note("A token walks down the units, and the first_* cursors move with it.");
    let deal = m.reg("dealing", design.units()).clear_on(reset);
    deal.otherwise(cat([deal.low(design.units() - 1), verdict & legal]));
    m.output("deal", deal.q);

    // With n units interleaved, units lie 1 row apart and step by n. With n rows to a block, they
    // lie n rows apart and step by 1.
    let blocks = design.partition() == Partition::Block;
    let n = if blocks { share(design, rows, &clock) } else { m.constant(ROW_BITS, design.units()) };
    let cursor = |name: &str, start: Sig<'_>, apart: Sig<'_>| {
        let first = m.reg(&format!("first_{name}"), start.width());
        m.output(&format!("plan_first_{name}"), first.on(verdict, start).otherwise(first.q + apart).q);
    };
    cursor("row", m.zeros(ROW_BITS), if blocks { n } else { n.like(1u8) });
    let bits = crate::Widths::of(design).address;
    let mut per_row = vec![("address", args.get("base").above(beat).low(bits), stride.resize(bits))];
    if let Format::Fixed(_) = design.format() {
        per_row.push(("im", args.get("anchor_im"), args.get("step_im")));
    } else {
        m.output("plan_first_x", args.get("offset_x").low(OFFSET_BITS));
        m.output("plan_first_y", args.get("offset_y").low(OFFSET_BITS));
    }
    for (name, start, one_row) in per_row {
        let n_rows = multiplier.times(n, one_row, &format!("{name}_of_n_rows"));
        let (apart, step) = if blocks { (n_rows, one_row) } else { (one_row, n_rows) };
        cursor(name, start, apart);
        m.output(&format!("plan_{name}_step"), step);
    }

    m.finish(&format!(
        "Planner. From the fall of reset it checks the arguments and derives the units' settings. \
         Then it either pulses illegal, or pulses each bit of deal in turn, with plan_first_* \
         saying where that unit starts.\nLatency in clocks: {FIRST_DEAL} to deal[0]."
    ))
}

/// The count of clocks since the frame started.
struct Clock<'m> {
    tick: Sig<'m>,
    reset: Sig<'m>,
}

impl<'m> Clock<'m> {
    /// A register that is high on these clocks.
    fn during(&self, name: &str, clocks: Range<u32>) -> Sig<'m> {
        let flag = self.tick.builder().reg(name, 1);
        flag.clear_on(self.reset | self.tick.is(clocks.end - 1)).set_on(self.tick.is(clocks.start - 1)).q
    }
}

/// Shift-and-add multiplication during [`MULTIPLY`].
struct Multiplier<'m> {
    loading: Sig<'m>,
    running: Sig<'m>,
}

impl<'m> Multiplier<'m> {
    /// `rows` · `value`, as wide as `value`.
    fn times(&self, rows: Sig<'m>, value: Sig<'m>, name: &str) -> Sig<'m> {
        let m = value.builder();
        let digits = m.reg(&format!("{name}_digits"), ROW_BITS);
        digits.on(self.loading, rows).otherwise(digits.shifted_up(1));
        let product = m.reg(name, value.width()).clear_on(self.loading);
        product.on(self.running, product.shifted_up(1) + value.gated(digits.msb())).q
    }
}

/// ceil(rows / units), by long division during [`DIVIDE`].
fn share<'m>(design: &Design, rows: Sig<'m>, clock: &Clock<'m>) -> Sig<'m> {
    let (m, bits) = (rows.builder(), bits_for(design.units()));
    let (loading, dividing) = (clock.tick.is(DIVIDE.start - 1), clock.during("dividing", DIVIDE));
    m.note("The dividend leaves at the top as the quotient enters at the bottom.");
    let share = m.reg("share", ROW_BITS);
    let remainder = m.reg("remainder", bits).clear_on(loading);
    let trial = cat([remainder.q, share.msb()]);
    let reduced = (trial.resize(bits + 2) - design.units()).named("reduced");
    remainder.on(dividing, reduced.msb().mux(trial.low(bits), reduced.low(bits)));
    share.on(loading, rows + (design.units() - 1));
    share.on(dividing, cat([share.low(ROW_BITS - 1), !reduced.msb()]));
    m.output("plan_share", share.q);
    share.q
}

/// WSTRB for the last beat of a row.
fn last_strobe<'m>(design: &Design, last_column: Sig<'m>) -> Sig<'m> {
    let (m, lanes) = (last_column.builder(), design.dwells_per_beat());
    let last_lane = last_column.low(lanes.ilog2());
    let used = |lane: u32| if lane == 0 { m.bit(true) } else { !last_lane.lt(last_lane.like(lane)) };
    let used = m.hold("lanes_used", cat((0..lanes).rev().map(used)));
    cat((0..lanes).rev().map(|lane| used.bit(lane).repeat(design.dwell_bits() / 8)))
}
