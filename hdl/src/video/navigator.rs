//! Carries out a move on the view's registers.

use super::interfaces::{MOVES, has};
use crate::arith::float::{Float, SoftFloat};
use crate::netlist::{Builder, Reg, Sig, bits_for, cat};
use crate::spec::design::Design;
use crate::spec::video::{Move, PAN_PIXELS, VideoMode};

/// The clock of a move on which its result is taken. It leaves time for the slowest adder.
const COMMIT: u32 = 24;

/// The registers of one of the view's axes.
pub(super) struct ViewAxis<'m> {
    pub name: &'static str,
    pub pixels: u32,
    /// The moves towards its first pixel and towards its last.
    pub pans: [Move; 2],
    pub centre: Reg<'m>,
    pub step: Reg<'m>,
    pub anchor: Reg<'m>,
    /// In floating point.
    pub offset: Option<Reg<'m>>,
}

/// A move in progress.
pub(super) struct Navigator<'m> {
    /// It holds until the next.
    doing: Sig<'m>,
    clock: Sig<'m>,
    commits: Sig<'m>,
    anchors: Sig<'m>,
    pub is_busy: Sig<'m>,
    /// A pulse on which every register must go back to its first value. A reset gives one too.
    pub goes_home: Sig<'m>,
}

impl<'m> Navigator<'m> {
    /// A move waits while `must_wait` holds.
    pub fn new(m: &'m Builder, mode: VideoMode, moves: Sig<'m>, must_wait: Sig<'m>) -> Self {
        m.section("Taking a move");
        let last = COMMIT + 3 + mode.width.max(mode.height) / 2;
        let (waiting, is_busy) = (m.reg("waiting", MOVES), m.flag("has_move"));
        let takes = (waiting.any() & !is_busy.q & !must_wait).named("takes");
        waiting.clear_on(m.reset()).on(moves.any(), moves).clear_on(takes);
        let doing = m.reg("doing", MOVES).on(takes, waiting.q).q;
        let clock = m.reg("move_clock", bits_for(last + 1)).clear_on(!is_busy.q);
        clock.otherwise(clock.q + 1);
        is_busy.set_on(takes).clear_on(clock.eq(m.parameter("LAST_CLOCK", clock.width(), last)));

        let is_due =
            m.flag("is_due").otherwise(is_busy.q & clock.eq(m.parameter("COMMIT", clock.width(), COMMIT))).q;
        let commits = (is_due & !has(doing, Move::Home)).named("commits");
        let goes_home = m.flop("goes_home", m.reset() | (is_due & has(doing, Move::Home)));
        let anchors = m.flag("anchors").otherwise(commits).q;
        Self { doing, clock: clock.q, commits, anchors, is_busy: is_busy.q, goes_home }
    }

    /// Counts the zooms that are left. Returns the pulses for one in and for one out.
    pub fn zooms(&self, [left_in, left_out]: [Reg<'m>; 2]) -> [Sig<'m>; 2] {
        let m = self.doing.builder();
        m.section("Zooming, as far as the format resolves");
        let allowed = |name: &str, one: Move, left: Reg<'m>| {
            (self.commits & m.flop(&format!("may_{name}"), has(self.doing, one) & left.any())).named(name)
        };
        let (zooms_in, zooms_out) =
            (allowed("zoom_in", Move::ZoomIn, left_in), allowed("zoom_out", Move::ZoomOut, left_out));
        left_in.on(zooms_in, left_in.q - 1).on(zooms_out, left_in.q + 1);
        left_out.on(zooms_in, left_out.q + 1).on(zooms_out, left_out.q - 1);
        [zooms_in, zooms_out]
    }

    pub fn steer(&self, design: &Design, axis: &ViewAxis<'m>, [zooms_in, zooms_out]: [Sig<'m>; 2]) {
        let (m, name) = (self.doing.builder(), axis.name);
        m.section(&format!("The view along {name}"));
        let [is_back, is_on] = axis.pans.map(|pan| has(self.doing, pan));
        let next = match Float::of(design.format()) {
            Some(float) => self.in_float(design, float, axis, is_back),
            None => self.in_fixed(axis, is_back),
        };
        m.note("Once the middle is 2 or more from 0, it can only come back.");
        let is_outward = !(axis.centre.msb() ^ axis.step.msb() ^ is_back);
        let may_pan = m.flop(&format!("may_pan_{name}"), (is_back | is_on) & !(next.is_far & is_outward));
        axis.centre.on(self.commits & may_pan, next.panned);
        axis.step.on(zooms_in, next.halved).on(zooms_out, next.doubled);
    }

    /// The anchor becomes the centre, and the middle pixel the anchor pixel.
    fn in_float(
        &self,
        design: &Design,
        float: Float,
        axis: &ViewAxis<'m>,
        is_back: Sig<'m>,
    ) -> NextValues<'m> {
        let (m, name) = (self.doing.builder(), axis.name);
        let [sign, exponent, mantissa] = axis.step.split([1, float.exponent_bits, float.mantissa_bits]);
        let pan =
            m.flop(&format!("pan_{name}"), cat([sign ^ is_back, exponent + PAN_PIXELS.ilog2(), mantissa]));
        let adder = SoftFloat::new(float, design.tiling().technology()).add();
        assert!(adder.latency_of("result") + 2 < COMMIT, "a pan's sum must be there in time");
        let sum = m.instance(&format!("panned_{name}"), &adder).set("a", axis.centre.q).set("b", pan);

        axis.anchor.on(self.anchors, axis.centre.q);
        let offset = axis.offset.expect("floating point has offsets");
        offset.on(self.anchors, offset.like((axis.pixels / 2).wrapping_neg()));
        NextValues {
            panned: sum.get("result"),
            halved: cat([sign, exponent - 1, mantissa]),
            doubled: cat([sign, exponent + 1, mantissa]),
            is_far: !float.is_below_power(axis.centre.q, 1),
        }
    }

    /// The anchor walks from the centre back to the first pixel, a step a clock.
    fn in_fixed(&self, axis: &ViewAxis<'m>, is_back: Sig<'m>) -> NextValues<'m> {
        let (m, name, step) = (self.doing.builder(), axis.name, axis.step.q);
        let pan = step.shifted_up(PAN_PIXELS.ilog2()) ^ is_back.repeat(step.width());
        let pan = m.flop(&format!("pan_{name}"), pan);
        let panned = axis.centre.add_with_carry(pan, is_back, &format!("pan_sum_{name}"));

        let last = m.parameter(
            &format!("LAST_STEP_{name}").to_uppercase(),
            self.clock.width(),
            COMMIT + 2 + axis.pixels / 2,
        );
        let walks = m.flag(&format!("walks_{name}")).set_on(self.anchors).clear_on(self.clock.eq(last));
        axis.anchor.on(self.anchors, axis.centre.q).on(walks.q, axis.anchor.q - step);

        m.note("Halving rounds towards 0, so that the two axes keep steps of one size.");
        let halved =
            step.above(1).resize_signed(step.width()) + (step.msb() & step.bit(0)).resize(step.width());
        let integer = axis.centre.high(3);
        NextValues {
            halved: m.flop(&format!("halved_{name}"), halved),
            panned: m.flop(&format!("panned_{name}"), panned),
            doubled: step.shifted_up(1),
            is_far: integer.any() & !integer.all(),
        }
    }
}

/// What an axis's centre or step may become.
struct NextValues<'m> {
    panned: Sig<'m>,
    halved: Sig<'m>,
    doubled: Sig<'m>,
    /// The centre is outside [−2, 2), or in floating point (−2, 2).
    is_far: Sig<'m>,
}
