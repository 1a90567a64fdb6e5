//! Single pixels of a job, on this thread and with no timing.

use mandelpipe_hdl::{Design, Job};

use crate::arithmetic::{Datapath, with_datapath};
use crate::lanes::dwells;
use crate::legal::{check_frame, check_numbers, latched};

/// The dwells of these pixels, each a column and a row. `None` if the machine refuses the job as ILLEGAL.
pub fn dwells_at(design: &Design, job: &Job, pixels: &[[u32; 2]]) -> Option<Vec<u32>> {
    let job = &latched(design, job);
    check_frame(design, job).and_then(|()| check_numbers(design, job)).ok()?;
    Some(with_datapath!(design.format(), job, |datapath| {
        let along =
            |axis: usize| pixels.iter().map(|pixel| datapath.coordinate(job, axis, pixel[axis])).collect();
        dwells(datapath, job, &[0, 1].map(along))
    }))
}
