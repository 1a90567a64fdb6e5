//! Making frames that the machine can hold, and summing their dwells.

use rayon::prelude::*;

use crate::error::require;
use crate::setting::{CROP, RESOLUTION};
use crate::{Error, Frame, Result, Scene};

/// A frame for the scene's dwells.
pub(crate) fn blank_frame(scene: &Scene) -> Result<Frame> {
    require_memory(scene)?;
    allocate(scene.width(), scene.height(), scene.max_iter())
}

/// A frame of zeros.
pub(crate) fn allocate(width: u32, height: u32, max_iter: u32) -> Result<Frame> {
    Frame::new(width, height, max_iter).map_err(|cause| Error::Environment(cause.to_string()))
}

/// Writes a dwell that a design gave. If it is above the frame's max_iter, that is first raised to hold it.
pub(crate) fn write_any_dwell(frame: &mut Frame, [x, y]: [u32; 2], dwell: u32) {
    if dwell > frame.max_iter() {
        let most = [0xff, 0xffff].into_iter().find(|&most| dwell <= most).unwrap_or(u32::MAX);
        let mut wider = allocate(frame.width(), frame.height(), most).expect("there was memory for its like");
        let mut row = Vec::new();
        for y in 0..frame.height() {
            frame.read_row(y, &mut row);
            wider.band().write(0, y, &row);
        }
        *frame = wider;
    }
    frame.band().write(x, y, &[dwell]);
}

/// Refuses a frame that the machine can't hold. The allocation alone wouldn't: the system grants
/// it, and kills the process when the frame is half done.
pub(crate) fn require_memory(scene: &Scene) -> Result<()> {
    const NEVER_A_PROBLEM: u64 = 64 << 20;
    let size = Frame::size(scene.width(), scene.height(), scene.max_iter());
    if size <= NEVER_A_PROBLEM || !sysinfo::IS_SUPPORTED_SYSTEM {
        return Ok(());
    }
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    let available = limit.min(system.available_memory() + system.free_swap());
    require!(
        size <= available,
        RESOLUTION,
        "{}x{}: the frame takes {:.1} GB and this machine has {:.1} GB free; compute it in parts with {CROP}",
        scene.width(),
        scene.height(),
        size as f64 / 1e9,
        available as f64 / 1e9
    );
    Ok(())
}

/// The sum of all dwells.
pub(crate) fn iterations(frame: &Frame) -> u64 {
    let sum = |row: &mut Vec<u32>, y| {
        frame.read_row(y, row);
        row.iter().map(|&dwell| u64::from(dwell)).sum::<u64>()
    };
    (0..frame.height()).into_par_iter().map_init(Vec::new, sum).sum()
}
