//! Drawing a zoom's frames, each while the one before it is saved.

use std::collections::BTreeSet;

use super::folder::FrameFolder;
use super::path::ZoomPath;
use crate::compute::frames::iterations;
use crate::compute::supersample::supersample;
use crate::output::picture::{Picture, PictureEncoder};
use crate::scene::Sampling;
use crate::system::files::AtomicFile;
use crate::system::overlap::one_ahead;
use crate::{Backend, Error, Frame, Progress, Result, Scene, render};

/// Where a zoom's pictures come from.
pub(super) struct FrameSource<'a> {
    pub path: &'a ZoomPath,
    pub backend: &'a dyn Backend,
    /// Whether the back end leaves the cores free. If it doesn't, a frame is encoded before the next is begun, since
    /// it would otherwise stay unsaved until that one is done too.
    pub has_idle_cores: bool,
    pub folder: Option<&'a FrameFolder>,
    /// The frames that are read from the folder.
    pub kept: &'a BTreeSet<u32>,
    /// The samples in each frame.
    pub samples: u64,
    /// The pictures are PPMs otherwise.
    pub has_pngs: bool,
}

/// A frame that is yet to be saved and sent.
enum PendingFrame {
    Dwells(Box<Scene>, Frame),
    Encoded(Vec<u8>),
}

impl FrameSource<'_> {
    /// Saves these frames in the folder, and hands each one's picture to `send` in turn. Gives the sum of the dwells
    /// that it computed.
    pub fn draw(
        &self,
        numbers: &[u32],
        progress: Progress<'_>,
        mut send: impl FnMut(u32, &[u8]) -> Result<()>,
    ) -> Result<u64> {
        let choose = |n: usize| {
            let number = numbers.get(n).filter(|number| !self.kept.contains(number));
            number.map(|&number| self.path.frame(number))
        };
        let (mut chosen, mut sum) = (choose(0), 0);
        // The cores choose the next frame's format while the back end computes this one.
        let frames = numbers.iter().enumerate().map(|(n, &number)| {
            let (sampling, file) = (chosen.take(), self.folder.map(|folder| folder.file(number)));
            let pending = || match sampling {
                Some(sampling) => {
                    let output = file.as_deref().map(AtomicFile::new).transpose()?;
                    Ok((number, output, self.compute(sampling?, progress, &mut sum)?))
                }
                None => {
                    progress(self.samples);
                    let file = file.expect("a kept frame is in the folder");
                    let picture = std::fs::read(&file).map_err(|cause| Error::file("read", &file, cause))?;
                    Ok((number, None, PendingFrame::Encoded(picture)))
                }
            };
            let frame;
            (frame, chosen) = rayon::join(pending, || choose(n + 1));
            frame
        });
        one_ahead(frames, |(number, output, frame)| {
            let picture = self.encoded(frame);
            output.map(|output| output.save(&picture)).transpose()?;
            send(number, &picture)
        })?;
        Ok(sum)
    }

    /// Computes a frame. Its dwells are added to `sum`.
    fn compute(&self, sampling: Sampling, progress: Progress<'_>, sum: &mut u64) -> Result<PendingFrame> {
        if sampling.factor == 1 {
            let dwells = render(self.backend, &sampling.picture, progress)?;
            *sum += iterations(&dwells);
            let frame = PendingFrame::Dwells(sampling.picture.into(), dwells);
            return Ok(if self.has_idle_cores { frame } else { PendingFrame::Encoded(self.encoded(frame)) });
        }
        let (mut encoder, mut picture) = (self.encoder(), Vec::new());
        supersample(self.backend, &sampling, progress, |strip| {
            *sum += iterations(&strip.samples);
            encoder.append(&Picture::strip(&sampling, strip.top, &strip.colours), &mut picture);
            Ok(())
        })?;
        Ok(PendingFrame::Encoded(picture))
    }

    fn encoded(&self, frame: PendingFrame) -> Vec<u8> {
        match frame {
            PendingFrame::Dwells(scene, dwells) => self.encoder().whole(&Picture::of(&scene, &dwells)),
            PendingFrame::Encoded(picture) => picture,
        }
    }

    fn encoder(&self) -> PictureEncoder {
        if self.has_pngs { PictureEncoder::png() } else { PictureEncoder::Ppm { plain: false } }
    }
}
