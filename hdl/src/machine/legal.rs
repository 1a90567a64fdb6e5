//! The checks that keep bad arguments from hanging the machine or writing outside the frame.

use super::{COLUMN_BITS, OFFSET_BITS};
use crate::arith::float::Float;
use crate::netlist::{Builder, Sig, cat};
use crate::registers::{self, Access};
use crate::{Design, Job};

/// The argument registers, as inputs.
pub(super) struct Arguments<'m>(Vec<(String, Sig<'m>)>);

impl<'m> Arguments<'m> {
    pub fn new(m: &'m Builder, design: &Design) -> Self {
        let present = registers::ALL.iter().filter(|r| r.access == Access::Argument && r.bits(design) > 0);
        let input = |register: &registers::Register| {
            let name = register.name.to_lowercase();
            let sig = m.input(&name, register.bits(design));
            (name, sig)
        };
        Self(present.map(input).collect())
    }

    pub fn get(&self, name: &str) -> Sig<'m> {
        self.0.iter().find(|(known, _)| known == name).expect("the design has this argument").1
    }
}

/// Valid two clocks after `extent`, the beats from the first row to the last.
pub(super) fn is_legal<'m>(
    design: &Design,
    args: &Arguments<'m>,
    last_column: Sig<'m>,
    extent: Sig<'m>,
) -> Sig<'m> {
    let (m, beat) = (extent.builder(), design.bus_bytes().ilog2());
    let (base, stride) = (args.get("base"), args.get("stride"));
    let at_most = |value: Sig<'m>, most: u32| !value.like(most).lt(value);
    let is_side = |value: Sig<'m>| value.any() & at_most(value, Job::MAX_SIDE);
    let last_beat = last_column.bits(design.dwells_per_beat().ilog2()..COLUMN_BITS);

    let bits = crate::Widths::of(design).address;
    let wide = bits.max(extent.width()) + 2;
    let first_row_end =
        m.hold("first_row_end", base.above(beat).low(bits).resize(wide) + last_beat.resize(wide));
    let frame_end = m.hold("frame_end", first_row_end + extent.resize(wide));

    let mut checks = vec![
        ("width_ok", is_side(args.get("width"))),
        ("height_ok", is_side(args.get("height"))),
        ("max_iter_ok", at_most(args.get("max_iter"), design.max_iter_limit())),
        ("base_ok", !cat([base.above(design.addr_bits()), base.low(beat)]).any()),
        ("stride_ok", !stride.low(beat).any() & last_beat.resize(32 - beat).lt(stride.above(beat))),
    ];
    if let Some(float) = Float::of(design.format()) {
        let fits =
            |offset: Sig<'m>| offset.above(OFFSET_BITS - 2).all() | !offset.above(OFFSET_BITS - 2).any();
        checks.push(("offsets_ok", fits(args.get("offset_x")) & fits(args.get("offset_y"))));
        // Below 2¹⁷ and 2³³, which rules out infinities and NaN and lets nothing overflow.
        let numbers = ["anchor_re", "anchor_im", "step_re", "step_im", "julia_re", "julia_im"];
        let numbers = numbers.map(|name| float.is_below_power(args.get(name), 17));
        checks.push(("numbers_ok", cat(numbers).all()));
        let limit = args.get("limit");
        checks.push((
            "limit_ok",
            float.is_below_power(limit, 33) & !float.is_below_power(limit, 1) & !limit.msb(),
        ));
    }
    let checks = cat(checks.into_iter().map(|(name, check)| m.hold(name, check)));
    m.hold("legal", checks.all() & !frame_end.above(bits).any())
}
