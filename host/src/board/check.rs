//! Checking a board's frame against the reference.

use super::driver::SerialDriver;
use crate::compute::frames::{blank_frame, write_any_dwell};
use crate::verify::Outcome;
use crate::{Frame, Mismatch, Mismatches, Progress, Result, Scene};

impl SerialDriver {
    /// Compares the board's frame with the reference, and returns that frame too. It stops at a tile that doesn't
    /// finish, and the pixels from there on count as never written.
    pub fn run(
        &mut self,
        scene: &Scene,
        reference: &Frame,
        progress: Progress<'_>,
    ) -> Result<(Outcome, Frame)> {
        let (mut drawn, mut mismatches) =
            (blank_frame(scene)?, Mismatches::in_frame(scene.width(), scene.height()));
        let (ones, max_iter) = (u32::MAX >> (32 - self.design().dwell_bits()), scene.max_iter());
        let mut compare = |left: u32, y: u32, dwells: &[u32]| {
            for (x, &dwell) in (left..).zip(dwells) {
                let expected = reference.dwell(x, y);
                write_any_dwell(&mut drawn, [x, y], dwell);
                if dwell != expected {
                    let actual = (dwell != ones || dwell == max_iter).then_some(dwell);
                    mismatches.add(Mismatch { x, y, expected, actual });
                }
            }
            progress(dwells.len() as u64);
        };
        let received = self.draw(scene, true, &mut compare)?;
        let stalls = (self.design().counters() && received.fault.is_none()).then_some(received.stalls);
        let (rtl_cycles, faults) =
            (received.fault.is_none().then_some(received.cycles), Vec::from_iter(received.fault));
        for crop in received.missing {
            for (y, x) in (crop.y..crop.y + crop.height)
                .flat_map(|y| (crop.x..crop.x + crop.width).map(move |x| (y, x)))
            {
                mismatches.add(Mismatch { x, y, expected: reference.dwell(x, y), actual: None });
            }
            progress(u64::from(crop.width * crop.height));
        }
        Ok((Outcome { mismatches, faults, rtl_cycles, sim_cycles: None, stalls }, drawn))
    }
}
