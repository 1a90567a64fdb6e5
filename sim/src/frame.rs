//! A frame of dwells.

use std::io;

use fearless_simd::{Level, dispatch};
use memmap2::MmapMut;

/// The dwells of a frame, row by row, each in as few bytes as max_iter needs.
#[derive(Debug)]
pub struct Frame {
    width: u32,
    height: u32,
    max_iter: u32,
    bytes: MmapMut,
}

impl Clone for Frame {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.width, self.height, self.max_iter).expect("there is memory for a copy");
        copy.bytes.copy_from_slice(&self.bytes);
        copy
    }
}

impl PartialEq for Frame {
    fn eq(&self, other: &Self) -> bool {
        (self.width, self.max_iter) == (other.width, other.max_iter) && self.bytes[..] == other.bytes[..]
    }
}

impl Eq for Frame {}

/// Zeroed memory, in huge pages where the system has them: they take a fifth off the time that a
/// GPU needs to deliver a large frame.
fn zeroed(size: usize) -> io::Result<MmapMut> {
    let bytes = MmapMut::map_anon(size)?;
    #[cfg(target_os = "linux")]
    let _only_a_hint = bytes.advise(memmap2::Advice::HugePage);
    Ok(bytes)
}

fn dwell_bytes(max_iter: u32) -> usize {
    match max_iter {
        0..=0xff => 1,
        0x100..=0xffff => 2,
        _ => 4,
    }
}

impl Frame {
    /// A frame of zeros, or an error if the memory can't be had.
    ///
    /// # Panics
    /// If the frame has no pixels.
    pub fn new(width: u32, height: u32, max_iter: u32) -> io::Result<Self> {
        assert!(width > 0 && height > 0, "a frame has pixels");
        let size = Self::size(width, height, max_iter);
        let bytes = usize::try_from(size).ok().and_then(|size| zeroed(size).ok());
        let refused = || {
            io::Error::new(
                io::ErrorKind::OutOfMemory,
                format!("no memory for a frame of {:.1} GB", size as f64 / 1e9),
            )
        };
        Ok(Self { width, height, max_iter, bytes: bytes.ok_or_else(refused)? })
    }

    /// The bytes that such a frame takes.
    pub fn size(width: u32, height: u32, max_iter: u32) -> u64 {
        u64::from(width) * u64::from(height) * dwell_bytes(max_iter) as u64
    }

    /// Pixels in a row.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The largest dwell that the frame may hold.
    pub fn max_iter(&self) -> u32 {
        self.max_iter
    }

    /// One pixel's dwell.
    pub fn dwell(&self, x: u32, y: u32) -> u32 {
        let size = dwell_bytes(self.max_iter);
        let bytes =
            &self.bytes[y as usize * self.row_bytes()..][..self.row_bytes()][x as usize * size..][..size];
        bytes.iter().rev().fold(0, |dwell, &byte| dwell << 8 | u32::from(byte))
    }

    /// Replaces the contents of `dwells` with row `y`.
    pub fn read_row(&self, y: u32, dwells: &mut Vec<u32>) {
        let bytes = &self.bytes[y as usize * self.row_bytes()..][..self.row_bytes()];
        #[inline(always)]
        fn unpack<const N: usize>(bytes: &[u8], dwells: &mut [u32]) {
            for (dwell, stored) in dwells.iter_mut().zip(bytes.as_chunks::<N>().0) {
                let mut word = [0; 4];
                word[..N].copy_from_slice(stored);
                *dwell = u32::from_le_bytes(word);
            }
        }
        dwells.resize(self.width as usize, 0);
        dispatch!(Level::new(), _simd => match dwell_bytes(self.max_iter) {
            1 => unpack::<1>(bytes, dwells),
            2 => unpack::<2>(bytes, dwells),
            _ => unpack::<4>(bytes, dwells),
        });
    }

    /// All the rows, for writing.
    pub fn band(&mut self) -> Band<'_> {
        let (row_bytes, dwell_bytes) = (self.row_bytes(), dwell_bytes(self.max_iter));
        Band { bytes: &mut self.bytes, row_bytes, dwell_bytes }
    }

    fn row_bytes(&self) -> usize {
        self.width as usize * dwell_bytes(self.max_iter)
    }
}

/// Some neighbouring rows of a [`Frame`], for writing.
#[derive(Debug)]
pub struct Band<'a> {
    bytes: &'a mut [u8],
    row_bytes: usize,
    dwell_bytes: usize,
}

impl<'a> Band<'a> {
    /// Cuts the band into bands of `rows` rows, which threads can share out. The last may be lower.
    pub fn split(self, rows: u32) -> impl ExactSizeIterator<Item = Band<'a>> + Send {
        let Self { bytes, row_bytes, dwell_bytes } = self;
        bytes.chunks_mut(rows as usize * row_bytes).map(move |bytes| Band { bytes, row_bytes, dwell_bytes })
    }

    /// The first `rows` rows, and the others.
    ///
    /// # Panics
    /// If the band has fewer rows.
    pub fn split_at(self, rows: u32) -> (Self, Self) {
        let Self { bytes, row_bytes, dwell_bytes } = self;
        let (above, below) = bytes.split_at_mut(rows as usize * row_bytes);
        (Self { bytes: above, row_bytes, dwell_bytes }, Self { bytes: below, row_bytes, dwell_bytes })
    }

    /// The same rows, on loan.
    pub fn reborrow(&mut self) -> Band<'_> {
        Band { bytes: self.bytes, ..*self }
    }

    /// The rows as they are stored: little-endian dwells of the size that [`Frame::size`] counts.
    #[doc(hidden)]
    pub fn into_bytes(self) -> &'a mut [u8] {
        self.bytes
    }

    /// The rows in the band.
    pub fn height(&self) -> u32 {
        (self.bytes.len() / self.row_bytes) as u32
    }

    /// Stores dwells, none above the frame's max_iter, from column `x` of the band's row `y` on.
    pub fn write(&mut self, x: u32, y: u32, dwells: &[u32]) {
        self.write_up_to(x, y, dwells, u32::MAX);
    }

    /// The same, with `most` in place of any that is above it.
    pub(crate) fn write_up_to(&mut self, x: u32, y: u32, dwells: &[u32], most: u32) {
        #[inline(always)]
        fn pack<const N: usize>(bytes: &mut [u8], dwells: &[u32], most: u32) {
            for (place, &dwell) in bytes.as_chunks_mut::<N>().0.iter_mut().zip(dwells) {
                place.copy_from_slice(&dwell.min(most).to_le_bytes()[..N]);
            }
        }
        let start = y as usize * self.row_bytes + x as usize * self.dwell_bytes;
        let bytes = &mut self.bytes[start..][..dwells.len() * self.dwell_bytes];
        dispatch!(Level::new(), _simd => match self.dwell_bytes {
            1 => pack::<1>(bytes, dwells, most),
            2 => pack::<2>(bytes, dwells, most),
            _ => pack::<4>(bytes, dwells, most),
        });
    }

    /// Stores one dwell `count` times, from column `x` of the band's row `y` on.
    pub fn fill(&mut self, x: u32, y: u32, count: u32, dwell: u32) {
        let start = y as usize * self.row_bytes + x as usize * self.dwell_bytes;
        let bytes = &mut self.bytes[start..][..count as usize * self.dwell_bytes];
        match self.dwell_bytes {
            1 => bytes.fill(dwell as u8),
            2 => bytes.as_chunks_mut().0.fill((dwell as u16).to_le_bytes()),
            _ => bytes.as_chunks_mut().0.fill(dwell.to_le_bytes()),
        }
    }
}
