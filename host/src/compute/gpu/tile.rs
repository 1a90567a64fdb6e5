//! The card's memory for one tile, and copying it into the frame.

use std::sync::Arc;

use cudarc::driver::{CudaSlice, CudaStream, PinnedHostSlice};
use rayon::prelude::*;

use super::card::pinned;
use crate::Result;

/// Bytes that cross the link at a time.
const PART: usize = 32 << 20;
/// Bytes that one thread copies: a huge page, so that no two threads fault in the same one.
const PIECE: usize = 2 << 20;

pub(super) struct TileBuffer {
    pub dwells: CudaSlice<u8>,
    /// Pinned host buffers. The card fills one while the threads empty the other.
    staging: [PinnedHostSlice<u8>; 2],
}

impl TileBuffer {
    pub fn new(stream: &Arc<CudaStream>, size: usize) -> Result<Self> {
        let buffer = || pinned(stream, size.min(PART));
        Ok(Self { dwells: stream.alloc_zeros(size)?, staging: [buffer()?, buffer()?] })
    }

    /// Copies the tile's first bytes to `out`. The driver could do so in one call, but on one
    /// thread, which takes several times as long as the link.
    pub fn download(&mut self, out: &mut [u8]) -> Result<()> {
        let (stream, size) = (self.dwells.stream(), out.len());
        let fetch = |start: usize, buffer: &mut PinnedHostSlice<u8>| {
            // cudarc copies as many bytes as the destination has. The copy runs on after the call.
            let part = self.dwells.slice(start..size.min(start + PART));
            stream.memcpy_dtoh(&part, &mut buffer.as_mut_slice()?[..part.len()])
        };
        let [mut arrived, mut next] = self.staging.each_mut();
        fetch(0, arrived)?;
        for (part, end) in out.chunks_mut(PART).zip((PART..).step_by(PART)) {
            stream.synchronize()?;
            if end < size {
                fetch(end, next)?;
            }
            let pieces = part.par_chunks_mut(PIECE).zip(arrived.as_slice()?.par_chunks(PIECE));
            pieces.for_each(|(to, from)| to.copy_from_slice(&from[..to.len()]));
            std::mem::swap(&mut arrived, &mut next);
        }
        Ok(())
    }
}
