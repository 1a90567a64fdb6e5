//! The checks that keep bad arguments from hanging the machine or writing outside the frame.

use crate::arith::float::Float;
use crate::machine::settings::Settings;
use crate::netlist::{Sig, cat};
use crate::spec::job::Job;
use crate::spec::registers as reg;
use crate::spec::widths::{OFFSET_BITS, Widths};

/// A check's name, and whether it passes.
type Check<'m> = (&'static str, Sig<'m>);

/// Valid two clocks after `extent`, the beats from the first row to the last. A stream has none.
pub(super) fn is_legal<'m>(settings: Settings<'m>, last_beat: Sig<'m>, extent: Option<Sig<'m>>) -> Sig<'m> {
    let (m, design) = (settings.m, settings.design);
    let overflows = extent.map(|extent| overflows(settings, last_beat, extent));

    m.section("Checking the arguments");
    let mut checks = Vec::from(shape_checks(settings));
    checks.extend(extent.into_iter().flat_map(|_| place_checks(settings, last_beat)));
    checks.extend(Float::of(design.format()).into_iter().flat_map(|float| number_checks(settings, float)));
    let checks = cat(checks.into_iter().map(|(name, passes)| m.flop(name, passes)));
    m.flop("legal", overflows.map_or(checks.all(), |overflows| checks.all() & !overflows))
}

/// Whether the frame's last beat lies beyond the address space.
fn overflows<'m>(settings: Settings<'m>, last_beat: Sig<'m>, extent: Sig<'m>) -> Sig<'m> {
    let (m, bits) = (settings.m, Widths::of(settings.design).address);
    let wide = bits.max(extent.width()) + 2;
    let base = settings.argument(&reg::BASE).above(settings.design.bus_bytes().ilog2()).low(bits);
    let first_row_end = m.flop("first_row_end", base.resize(wide) + last_beat.resize(wide));
    let frame_end = (first_row_end + extent.resize(wide)).named("frame_end");
    m.ignore("Only what lies beyond the address space matters.", [frame_end.low(bits)]);
    m.flop("overflow", frame_end.above(bits)).any()
}

fn shape_checks<'m>(settings: Settings<'m>) -> [Check<'m>; 3] {
    let (m, design) = (settings.m, settings.design);
    let at_most = |value: Sig<'m>, name: &str, most: u32| !m.parameter(name, 32, most).lt(value);
    let is_side = |value: Sig<'m>| value.any() & at_most(value, "MAX_SIDE", Job::MAX_SIDE);
    [
        ("width_ok", is_side(settings.argument(&reg::WIDTH))),
        ("height_ok", is_side(settings.argument(&reg::HEIGHT))),
        (
            "max_iter_ok",
            at_most(settings.argument(&reg::MAX_ITER), "MAX_ITER_LIMIT", design.max_iter_limit()),
        ),
    ]
}

fn place_checks<'m>(settings: Settings<'m>, last_beat: Sig<'m>) -> [Check<'m>; 2] {
    let (base, stride) = (settings.argument(&reg::BASE), settings.argument(&reg::STRIDE));
    let (design, beat) = (settings.design, settings.design.bus_bytes().ilog2());
    [
        ("base_ok", !cat([base.above(design.addr_bits()), base.low(beat)]).any()),
        ("stride_ok", !stride.low(beat).any() & last_beat.resize(32 - beat).lt(stride.above(beat))),
    ]
}

/// Numbers below 2¹⁷ and a limit below 2³³ rule out infinities and NaN, and let nothing overflow.
fn number_checks(settings: Settings<'_>, float: Float) -> [Check<'_>; 3] {
    let [fits_x, fits_y] = [&reg::OFFSET_X, &reg::OFFSET_Y]
        .map(|register| settings.argument(register).above(OFFSET_BITS - 2).is_sign_extension());
    let numbers =
        [&reg::ANCHOR_RE, &reg::ANCHOR_IM, &reg::STEP_RE, &reg::STEP_IM, &reg::JULIA_RE, &reg::JULIA_IM];
    let numbers = numbers.map(|register| settings.argument(register));
    let limit = settings.argument(&reg::LIMIT);
    let [limit_sign, limit_mantissa] = float.beside_exponent(limit);
    let unchecked = numbers.into_iter().flat_map(|number| float.beside_exponent(number));
    settings.m.ignore("A number's size shows in its exponent alone.", unchecked.chain([limit_mantissa]));
    [
        ("offsets_ok", fits_x & fits_y),
        ("numbers_ok", cat(numbers.map(|number| float.is_below_power(number, 17))).all()),
        ("limit_ok", float.is_below_power(limit, 33) & !float.is_below_power(limit, 1) & !limit_sign),
    ]
}
