//! A cache of the last frame that was drawn in strips, so that its forecast, its differences and its PNG need not
//! compute it again.

use std::sync::{Mutex, PoisonError};

use crate::compute::frames::allocate;
use crate::setup::backend::BackendKind;
use crate::{Frame, Scene};

#[derive(Default)]
pub(super) struct FrameCache(Mutex<Option<Strips>>);

struct Strips {
    scene: Scene,
    backend: BackendKind,
    /// Empty for those that have not been drawn.
    rows: Vec<Vec<u32>>,
}

impl FrameCache {
    /// Keeps the scene's rows from `top`, and forgets any other scene.
    pub fn keep(&self, scene: &Scene, backend: BackendKind, top: u32, strip: &Frame) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.take_if(|kept| !kept.are_of(scene, backend));
        let blank =
            || Strips { scene: scene.clone(), backend, rows: vec![Vec::new(); scene.height() as usize] };
        for (y, row) in (0..strip.height()).zip(&mut kept.get_or_insert_with(blank).rows[top as usize..]) {
            strip.read_row(y, row);
        }
    }

    /// The frame, if all of its rows are here.
    pub fn whole(&self, scene: &Scene, backend: BackendKind) -> Option<Frame> {
        let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = kept
            .as_ref()
            .filter(|kept| kept.are_of(scene, backend) && !kept.rows.iter().any(Vec::is_empty))?;
        let mut frame = allocate(scene.width(), scene.height(), scene.max_iter()).ok()?;
        (0..).zip(&kept.rows).for_each(|(y, row)| frame.band().write(0, y, row));
        Some(frame)
    }
}

impl Strips {
    fn are_of(&self, scene: &Scene, backend: BackendKind) -> bool {
        self.scene == *scene && self.backend == backend
    }
}
