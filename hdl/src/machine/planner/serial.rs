//! The planner's arithmetic, a bit a clock, so that it takes no DSP.

use std::cell::OnceCell;
use std::ops::Range;

use crate::netlist::{Builder, Sig, bits_for, cat};
use crate::spec::timing::FIRST_DISPATCH;
use crate::spec::widths::ROW_BITS;

// The clocks of the plan. A serial operation loads on the clock before its window.
const DIVIDE: Range<u32> = 1..1 + ROW_BITS;
const MULTIPLY: Range<u32> = DIVIDE.end + 1..DIVIDE.end + 1 + ROW_BITS;
const CHECKS_DONE: u32 = FIRST_DISPATCH - 1;
// The last of the legality checks takes two clocks after its product.
const _: () = assert!(MULTIPLY.end + 2 <= CHECKS_DONE);

/// The count of clocks since the frame started, and the windows that it opens.
pub(super) struct Sequencer<'m> {
    tick: Sig<'m>,
    /// Loading and multiplying. A stream may have no product, and so neither.
    product_windows: OnceCell<[Sig<'m>; 2]>,
    /// A pulse when every product and check is ready.
    pub checks_done: Sig<'m>,
}

impl<'m> Sequencer<'m> {
    pub fn new(m: &'m Builder) -> Self {
        m.section("The sequence of the plan");
        let tick = m.reg("tick", bits_for(FIRST_DISPATCH)).clear_on(m.reset());
        let tick = tick.on(!is_at(tick.q, "LAST", FIRST_DISPATCH), tick.q + 1).q;
        Self {
            tick,
            product_windows: OnceCell::new(),
            checks_done: during(tick, "checks_done", CHECKS_DONE..CHECKS_DONE + 1),
        }
    }

    /// `rows` · `value`, as wide as `value`, by shifting and adding.
    pub fn times(&self, rows: Sig<'m>, value: Sig<'m>, name: &str) -> Sig<'m> {
        let m = value.builder();
        let [loading, multiplying] = *self.product_windows.get_or_init(|| {
            [
                during(self.tick, "loading", MULTIPLY.start - 1..MULTIPLY.start),
                during(self.tick, "multiplying", MULTIPLY),
            ]
        });
        let digits = m.reg(&format!("{name}_digits"), ROW_BITS);
        digits.on(loading, rows).otherwise(digits.shifted_up(1));
        let product = m.reg(name, value.width()).clear_on(loading);
        product.on(multiplying, product.shifted_up(1) + value.gated(digits.msb())).q
    }

    /// ceil(rows / units), by long division. It is ready before any product starts.
    pub fn share(&self, rows: Sig<'m>, units: u32) -> Sig<'m> {
        let (m, bits) = (rows.builder(), bits_for(units));
        m.section("The rows in a block, by long division");
        let dividing = during(self.tick, "dividing", DIVIDE);
        let loading = is_at(self.tick, "BEFORE_DIVIDING", DIVIDE.start - 1);
        m.note("The dividend leaves at the top as the quotient enters at the bottom.");
        let share = m.reg("share", ROW_BITS);
        let remainder = m.reg("remainder", bits).clear_on(loading);
        let trial = cat([remainder.q, share.msb()]);
        let reduced = (trial.resize(bits + 2) - units).named("reduced");
        m.ignore("A remainder is less than the divisor, so it never needs this bit.", [reduced.bit(bits)]);
        remainder.on(dividing, reduced.msb().mux(trial.low(bits), reduced.low(bits)));
        share.on(loading, rows + (units - 1)).on(dividing, cat([share.low(ROW_BITS - 1), !reduced.msb()])).q
    }
}

fn is_at<'m>(tick: Sig<'m>, name: &str, clock: u32) -> Sig<'m> {
    tick.eq(tick.builder().parameter(&format!("TICK_{name}"), tick.width(), clock))
}

/// A register that is high on these clocks.
fn during<'m>(tick: Sig<'m>, name: &str, clocks: Range<u32>) -> Sig<'m> {
    let (m, capitals) = (tick.builder(), name.to_uppercase());
    let opens = is_at(tick, &format!("BEFORE_{capitals}"), clocks.start - 1);
    let closes = is_at(tick, &format!("END_OF_{capitals}"), clocks.end - 1);
    m.reg(name, 1).clear_on(m.reset() | closes).set_on(opens).q
}
