//! The pace that a DRAM keeps when it is the limit, without running a frame.

use mandelpipe_hdl::{Design, Layout};

use super::{Controller, DramTiming};
use crate::bursts::Bursts;

/// The sample ends with the burst that reaches either.
const MOST_BURSTS: usize = 256;
const MOST_BEATS: u32 = 4096;

/// The core's clocks for a beat, on the first bursts of a frame whose units always have one waiting.
pub(crate) fn clocks_per_beat(timing: DramTiming, design: &Design, layout: Layout, size: [u32; 2]) -> f64 {
    let ((timing, share_left), [width, height]) = (timing.undisturbed(), size);
    let mut units: Vec<_> =
        (0..design.units()).map(|unit| Bursts::new(design, unit, layout, width, height)).collect();
    let (mut dram, mut now, mut written, mut beats) = (Controller::new(timing), 0, 0, 0);
    for turn in 0..MOST_BURSTS {
        let Some(burst) = units[turn % design.units() as usize].next() else { continue };
        for beat in 0..burst.beats {
            now = dram.room_at().max(now + 1);
            let address = burst.address.wrapping_add((beat * design.bus_bytes()).into());
            written = dram.take(now, address, beat + 1 == burst.beats);
        }
        beats += burst.beats;
        if beats >= MOST_BEATS {
            break;
        }
    }
    // Where the bus is the limit, the DRAM has time to spare for what disturbs it.
    let is_the_limit = now > u64::from(beats);
    written as f64 / f64::from(beats) / if is_the_limit { share_left } else { 1.0 }
}
