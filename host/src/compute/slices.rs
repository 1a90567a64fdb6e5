//! Computing a frame that is too large to hold whole.

use mandelpipe_sim::{CodedFrame, CodedRow};
use rayon::prelude::*;

use super::frames::blank_frame;
use crate::{Backend, Frame, Progress, Result, Scene};

const SLICE_PIXELS: u32 = 1 << 23;

/// Computes a scene in slices of rows, from the top. `take` gets each one's first row in the scene, and its dwells.
pub(crate) fn in_slices(
    backend: &dyn Backend,
    scene: &Scene,
    progress: Progress<'_>,
    mut take: impl FnMut(u32, &Frame),
) -> Result<()> {
    let rows = SLICE_PIXELS / scene.width();
    let mut frame = blank_frame(&scene.rows(0, rows))?;
    for top in (0..scene.height()).step_by(rows as usize) {
        let slice = scene.rows(top, rows);
        if slice.height() < frame.height() {
            frame = blank_frame(&slice)?;
        }
        backend.compute(&slice, frame.band(), progress)?;
        take(top, &frame);
    }
    Ok(())
}

/// Computes a scene, and holds it in run-length code.
pub(crate) fn render_coded(
    backend: &dyn Backend,
    scene: &Scene,
    progress: Progress<'_>,
) -> Result<CodedFrame> {
    let mut rows = Vec::new();
    in_slices(backend, scene, progress, |_, slice| {
        let code = |dwells: &mut Vec<u32>, y| {
            slice.read_row(y, dwells);
            CodedRow::new(dwells)
        };
        rows.par_extend((0..slice.height()).into_par_iter().map_init(Vec::new, code));
    })?;
    Ok(CodedFrame { width: scene.width(), max_iter: scene.max_iter(), rows })
}
