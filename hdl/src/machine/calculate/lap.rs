//! What a line and a ring have in common: the two ends of a lap.

use crate::arith::wide::START;
use crate::cells::delay;
use crate::machine::chain::Orbit;
use crate::machine::settings::Settings;
use crate::netlist::{Endpoint, Instance, Ram, Reg, Sig, Token};
use crate::spec::job::JobNumber;
use crate::spec::registers as reg;
use crate::spec::widths::Widths;

/// What a lap is built from.
pub(super) struct LapEntry<'a, 'm> {
    pub settings: Settings<'m>,
    /// The lap drives its ready.
    pub points: &'a Endpoint<'m>,
    /// The reorder buffer has a slot for another pixel, and the chain can take one on this clock.
    pub is_open: Sig<'m>,
    pub chain: Instance<'m>,
}

/// The registers at the end of a lap.
pub(super) struct Exit<'m> {
    pub valid: Sig<'m>,
    pub slot: Sig<'m>,
    /// Steps in all laps so far. It can exceed max_iter.
    pub steps: Sig<'m>,
    pub is_finished: Sig<'m>,
    /// A pixel took a slot a lap ago. If it has a `mark`, it took no lap, and the other fields are not its own.
    pub is_new: Sig<'m>,
    pub mark: Token<'m>,
}

impl<'m> LapEntry<'_, 'm> {
    /// The first z and the constant of the point that is on offer.
    pub fn new_orbit(&self) -> Orbit<'m> {
        let (settings, z_bits) = (self.settings, self.settings.design.format().z_bits());
        let (re, im) = (self.points.get("re"), self.points.get("im"));
        let is_julia = settings.argument(&reg::JULIA);
        Orbit {
            z_re: re.resize_signed(z_bits),
            z_im: im.resize_signed(z_bits),
            c_re: is_julia.mux(settings.number(JobNumber::Julia(0)), re),
            c_im: is_julia.mux(settings.number(JobNumber::Julia(1)), im),
        }
    }

    /// Gives the chain the registers of a pixel that has `entered`.
    pub fn feed(&self, orbit: Orbit<'m>, entered: Sig<'m>) {
        let start = (self.settings.design.fold() > 1).then_some((START, entered));
        for (name, part) in orbit.named().into_iter().chain(start) {
            self.chain.set(name, part);
        }
    }

    /// Delays a token by the chain's latency. It comes out a clock before the exit, with whether it is valid yet.
    pub fn delay_sideband(&self, token: &Token<'m>) -> (Token<'m>, Sig<'m>) {
        self.settings.m.section("What the arithmetic doesn't need waits in a RAM beside the chain");
        delay::in_ram("sideband", Ram::sideband(self.settings.design), token)
    }

    /// The exit's register for [`LapEntry::steps_after`].
    pub fn exit_steps(&self) -> Reg<'m> {
        self.settings.m.reg("exit_steps", self.steps_bits())
    }

    /// A pixel's steps: those `before` this lap, and those in it.
    pub fn steps_after(&self, before: Sig<'m>) -> Sig<'m> {
        let reached = self.chain.get("last_reached").resize(self.steps_bits());
        before.resize(reached.width()).add_with_carry(reached, self.chain.get("last_alive"), "steps_chain")
    }

    fn steps_bits(&self) -> u32 {
        let widths = Widths::of(self.settings.design);
        widths.count.max(widths.stage) + 1
    }
}
