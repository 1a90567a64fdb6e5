//! The clocks on which a folded chain can take a pixel.

use crate::netlist::{Builder, Reg, Sig, cat};

/// Any clock will do for a frame's first pixel, and from then on one in every `fold`.
#[derive(Clone, Copy)]
pub(super) struct FoldPhase<'m> {
    /// One-hot.
    phase: Reg<'m>,
}

impl<'m> FoldPhase<'m> {
    pub fn new(m: &'m Builder, fold: u32) -> Option<Self> {
        let doc = "One bit goes round. The chain can take a pixel when it is at bit 0.";
        (fold > 1).then(|| Self { phase: m.reg("fold_phase", fold).means(doc) })
    }

    pub fn is_zero(self) -> Sig<'m> {
        self.phase.bit(0)
    }

    /// `take` is the entry of a new pixel.
    pub fn count_from(self, take: Sig<'m>) {
        let (m, phase) = (take.builder(), self.phase);
        m.section("The phase of a folded chain starts with the frame's first pixel");
        let has_begun = m.flag("has_begun").set_on(take).q;
        phase
            .on(m.reset(), phase.like(1u8))
            .on(take | has_begun, cat([phase.low(phase.width() - 1), phase.msb()]));
    }

    /// An event on phase 0, stretched over the whole fold.
    pub fn stretched(self, name: &str, event: Sig<'m>) -> Sig<'m> {
        let was = event.builder().flag(&format!("last_phase0_{name}")).on(self.is_zero(), event);
        self.is_zero().mux(event, was.q)
    }
}
