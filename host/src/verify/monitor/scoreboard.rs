//! The scoreboard, which compares the pixels of one frame with the reference as they are written.

use std::sync::Arc;

use crate::compute::frames::write_any_dwell;
use crate::verify::little_endian;
use crate::verify::sequence::{Completeness, ExpectedFrame};
use crate::{Frame, Mismatch, Mismatches};

/// A frame as a design wrote it, and as it should be.
#[derive(Clone, Debug)]
pub(crate) struct CapturedFrame {
    /// A pixel that was never written is 0. If a dwell is above max_iter, this frame has a higher limit.
    pub actual: Frame,
    pub expected: Arc<Frame>,
    pub mismatches: Mismatches,
}

/// The sideband signals of a stream's beat: TUSER, TLAST and TKEEP.
#[derive(Clone, Copy)]
pub(in crate::verify) struct Sideband {
    pub user: bool,
    pub last: bool,
    pub keep: u128,
}

pub(super) struct Scoreboard<'a> {
    pub expected: &'a ExpectedFrame,
    dwell_bytes: usize,
    /// A bit for each pixel.
    written: Vec<u64>,
    pixels: u64,
    /// `None` if the dwells are not checked.
    captured: Option<CapturedFrame>,
}

impl<'a> Scoreboard<'a> {
    pub fn new(expected: &'a ExpectedFrame, dwell_bits: u32) -> Self {
        let (width, height) = (expected.job.width, expected.job.height);
        let captured = expected.dwells.clone().map(|expected| CapturedFrame {
            actual: Frame::new(width, height, expected.max_iter()).expect("there was memory for its like"),
            expected,
            mismatches: Mismatches::in_frame(width, height),
        });
        let written = vec![0; (u64::from(width) * u64::from(height)).div_ceil(64) as usize];
        Self { expected, dwell_bytes: dwell_bits as usize / 8, written, pixels: 0, captured }
    }

    /// The pixels that have been written.
    pub fn pixels(&self) -> u64 {
        self.pixels
    }

    pub fn is_complete(&self) -> bool {
        self.pixels == u64::from(self.expected.job.width) * u64::from(self.expected.job.height)
    }

    pub fn has_mismatch(&self) -> bool {
        self.captured.as_ref().is_some_and(|captured| captured.mismatches.count() > 0)
    }

    /// Records a beat that was written to memory, and returns its faults. Wrong dwells are kept as mismatches
    /// instead.
    pub fn beat(&mut self, address: u64, strobe: u128, data: &[u8]) -> Vec<String> {
        let (job, size, mut faults) = (&self.expected.job, self.dwell_bytes, Vec::new());
        let (stride, whole) = (u64::from(job.layout.stride), (1 << size) - 1);
        for (offset, bytes) in (0..).step_by(size).zip(data.chunks(size)) {
            let (address, lanes) = (address.wrapping_add(offset), strobe >> offset & whole);
            let place =
                address.checked_sub(job.layout.base).map(|at| (at % stride / size as u64, at / stride));
            faults.extend(
                match place.filter(|&(x, y)| x < u64::from(job.width) && y < u64::from(job.height)) {
                    _ if lanes == 0 => None,
                    None => Some(format!("the design wrote outside the frame, at address {address:#x}")),
                    Some((x, y)) if lanes != whole => {
                        Some(format!("only part of the dwell at x={x}, y={y} was written"))
                    }
                    Some((x, y)) => self.pixel(x as u32, y as u32, little_endian(bytes)),
                },
            );
        }
        faults
    }

    /// Records a stream's next beat, and returns its faults. Its position follows from the pixels before it.
    pub fn streamed(&mut self, sideband: Sideband, data: &[u8]) -> Vec<String> {
        if self.is_complete() {
            return vec!["the design sent a beat after the frame's last".into()];
        }
        let (width, size) = (u64::from(self.expected.job.width), self.dwell_bytes);
        let (x, y) = ((self.pixels % width) as u32, (self.pixels / width) as u32);
        let left = (width as u32 - x) as usize;
        let count = left.min(data.len() / size);
        let wanted =
            Sideband { user: self.pixels == 0, last: count == left, keep: u128::MAX >> (128 - count * size) };
        let signals = [
            ("TUSER", sideband.user.into(), wanted.user.into()),
            ("TLAST", sideband.last.into(), wanted.last.into()),
            ("TKEEP", sideband.keep, wanted.keep),
        ];
        let wrong = signals.into_iter().filter(|(_, found, wanted)| found != wanted);
        let mut faults: Vec<_> = wrong
            .map(|(name, found, wanted)| {
                format!("{name} is {found:#x} at x={x}, y={y}, and should be {wanted:#x}")
            })
            .collect();
        for (x, bytes) in (x..).zip(data.chunks(size).take(count)) {
            faults.extend(self.pixel(x, y, little_endian(bytes)));
        }
        faults
    }

    /// Ends the frame. Returns what was captured, and a fault if too much or too little of the frame was written.
    pub fn close(mut self) -> (Option<CapturedFrame>, Option<&'static str>) {
        let job = &self.expected.job;
        let fault = match (self.expected.completeness, self.is_complete()) {
            (Completeness::Partial, true) => {
                Some("the design wrote the whole frame, which it should have cut short")
            }
            (Completeness::Whole, false) if self.captured.is_none() => {
                Some("the design left some pixels unwritten")
            }
            (Completeness::Whole, false) => {
                for (y, x) in (0..job.height).flat_map(|y| (0..job.width).map(move |x| (y, x))) {
                    if let (false, Some(captured)) = (self.mark(x, y), &mut self.captured) {
                        captured.mismatches.add(Mismatch {
                            x,
                            y,
                            expected: captured.expected.dwell(x, y),
                            actual: None,
                        });
                    }
                }
                None
            }
            _ => None,
        };
        (self.captured, fault)
    }

    /// Marks a pixel as written, and says whether it was already.
    fn mark(&mut self, x: u32, y: u32) -> bool {
        let pixel = y as usize * self.expected.job.width as usize + x as usize;
        let (word, bit) = (&mut self.written[pixel / 64], 1 << (pixel % 64));
        let was_written = *word & bit != 0;
        *word |= bit;
        was_written
    }

    fn pixel(&mut self, x: u32, y: u32, dwell: u32) -> Option<String> {
        if self.mark(x, y) {
            return Some(format!("the pixel at x={x}, y={y} was written twice"));
        }
        self.pixels += 1;
        let CapturedFrame { actual, expected, mismatches } = self.captured.as_mut()?;
        write_any_dwell(actual, [x, y], dwell);
        if dwell != expected.dwell(x, y) {
            mismatches.add(Mismatch { x, y, expected: expected.dwell(x, y), actual: Some(dwell) });
        }
        None
    }
}
