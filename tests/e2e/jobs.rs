//! A job's fields are public, so the simulator must cope with any values in them.

use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use mandelpipe::{Design, Frame, Job, Layout, Memory, replay, simulate};
use proptest::prelude::*;
use proptest::sample::select;

use crate::strategies::{self, holds};

/// A design, and a sound job for it in which up to two arguments are then set to anything.
fn cases() -> impl Strategy<Value = (Design, Job)> {
    let edges = vec![0, 1, 4, 65_537, 1 << 31, (1 << 31) - 1, u32::MAX.into(), u128::MAX << 12, u128::MAX];
    let spoilers = proptest::collection::vec((0..14usize, prop_oneof![select(edges), any::<u128>()]), 0..=2);
    let sound =
        strategies::design(6, 3).prop_flat_map(|design| (strategies::job(&design, (21, 9)), Just(design)));
    (sound, spoilers).prop_map(|(((scene, layout), design), spoilers)| {
        let mut job = scene.job(&design, Some(layout)).unwrap();
        for (argument, bits) in spoilers {
            match argument {
                0 => job.width = bits as u32,
                1 => job.height = bits as u32,
                2 => job.max_iter = bits as u32,
                3 => job.layout.base = bits as u64,
                4 => job.layout.stride = bits as u32,
                5 => job.limit = bits.into(),
                6 | 7 => job.offset[argument % 2] = bits as i32,
                8 | 9 => job.anchor[argument % 2] = bits.into(),
                10 | 11 => job.step[argument % 2] = bits.into(),
                _ => job.julia.get_or_insert_default()[argument % 2] = bits.into(),
            }
        }
        (design, job)
    })
}

#[test]
fn any_job_is_run_or_refused() {
    let (memory, [ran, refused]) = (Memory::unlimited(3), [0, 0].map(AtomicU32::new));
    holds(11, 1500, cases(), |(design, job)| {
        match simulate(&design, &job, memory, NonZeroUsize::MIN, &|_| ()) {
            Ok((frame, report)) => {
                prop_assert!(report.cycles > 0);
                prop_assert_eq!(replay(&design, &job, memory, &frame), report);
                ran.fetch_add(1, Relaxed);
            }
            Err(error) => {
                prop_assert_eq!(error.kind(), ErrorKind::InvalidInput);
                let frame = Frame::new(job.width.clamp(1, 99), job.height.clamp(1, 99), 0)?;
                prop_assert_eq!(replay(&design, &job, memory, &frame).iterations, 0);
                refused.fetch_add(1, Relaxed);
            }
        }
        Ok(())
    });
    assert!(ran.into_inner() > 300 && refused.into_inner() > 300);
}

#[test]
fn a_job_that_cannot_run_takes_no_time() {
    let (design, memory, mut job) =
        (Design::builder().build().unwrap(), Memory::unlimited(0), Job::default());
    let error = simulate(&design, &job, memory, NonZeroUsize::MIN, &|_| ()).unwrap_err();
    assert_eq!(error.to_string(), "the design refuses this job: the width and the height must be 1 to 65536");

    let frame = Frame::new(4, 4, 0).unwrap();
    let report = replay(&design, &job, memory, &frame);
    assert_eq!((report.cycles, report.units.len(), report.utilization(4)), (0, 4, 0.0));
    (job.width, job.height, job.layout) = (4, 5, Layout::packed(&design, 4));
    assert_eq!(replay(&design, &job, memory, &frame).cycles, 0, "the frame is not the job's");
}
