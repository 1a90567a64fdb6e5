//! Writing a frame to files, in pieces that all cores encode.

mod png;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::png::PngEncoder;
use crate::error::require;
use crate::scene::palette::Colouring;
use crate::scene::{Sampling, saved_text};
use crate::setting::{MAX_ITER, OUTPUT};
use crate::system::files::AtomicFile;
use crate::system::overlap::one_ahead;
use crate::{Error, Frame, Result, Scene, Setting};

/// A piece is as many whole rows as have this many pixels. A PNG's bytes depend on it, so it must not follow the
/// number of threads.
const PIECE_PIXELS: u32 = 1 << 16;
/// The pieces for each thread that are encoded while as many others are written.
const PIECES_PER_THREAD: usize = 4;
/// The largest sample of a PGM. Only a faulty design can give a dwell above it, since a higher max_iter is refused.
const PGM_MAXVAL: u32 = 65_535;

/// Encodes one picture in one kind of file, strip by strip from the top.
pub(crate) enum PictureEncoder {
    Png(PngEncoder),
    Ppm { plain: bool },
    Pgm { plain: bool },
    Rgba,
    Npy,
    Raw,
}

/// A file that a frame will be written to.
pub(crate) struct PictureFile {
    output: AtomicFile,
    encoder: PictureEncoder,
}

/// What is to be written: a whole picture, or a strip of one.
pub(crate) struct Picture<'a> {
    /// Of the whole picture.
    size: [u32; 2],
    colours: Colouring,
    /// The scene, for a PNG to carry.
    text: Option<String>,
    /// The picture's rows from `top` on.
    rows: &'a Frame,
    top: u32,
}

impl<'a> Picture<'a> {
    pub fn of(scene: &Scene, frame: &'a Frame) -> Self {
        Self { colours: scene.colouring(), text: Some(saved_text(scene, 1)), ..Self::of_colours(frame) }
    }

    /// For a frame that is not what any scene gives, and so carries none.
    pub fn of_dwells(colours: Colouring, frame: &'a Frame) -> Self {
        Self { colours, ..Self::of_colours(frame) }
    }

    /// For a frame that holds colours, as 0xRRGGBB.
    pub fn of_colours(frame: &'a Frame) -> Self {
        let size = [frame.width(), frame.height()];
        Self { size, colours: Colouring::direct(), text: None, rows: frame, top: 0 }
    }

    /// For a strip of supersampled colours, as 0xRRGGBB, that starts at row `top`.
    pub fn strip(sampling: &Sampling, top: u32, colours: &'a Frame) -> Self {
        let size = [sampling.picture.width(), sampling.picture.height()];
        Self { size, text: Some(sampling.saved_text()), top, ..Self::of_colours(colours) }
    }

    pub fn png(self) -> Vec<u8> {
        PictureEncoder::png().whole(&self)
    }

    fn has_last_row(&self) -> bool {
        self.top + self.rows.height() == self.size[1]
    }

    /// Cuts the rows into pieces. On any thread, `add_row` gathers a piece's bytes and `compress` reads them. On this
    /// thread, `take` gets each piece's bytes and what `compress` made of them, in order.
    fn in_pieces<T: Send>(
        &self,
        add_row: impl Fn(&[u32], &mut Vec<u8>) + Sync,
        compress: impl Fn(&[u8]) -> T + Sync,
        mut take: impl FnMut(&[u8], T) -> io::Result<()>,
    ) -> io::Result<()> {
        let (height, piece_rows) = (self.rows.height(), PIECE_PIXELS.div_ceil(self.rows.width()));
        // Buffers are used again, since the page faults of new ones would take longer than filling them.
        let (give_back, spare) = crossbeam_channel::unbounded();
        let piece = |&top: &u32| {
            let (mut dwells, mut bytes): (_, Vec<u8>) = (Vec::new(), spare.try_recv().unwrap_or_default());
            bytes.clear();
            for y in top..height.min(top + piece_rows) {
                self.rows.read_row(y, &mut dwells);
                add_row(&dwells, &mut bytes);
            }
            (compress(&bytes), bytes)
        };
        let tops: Vec<_> = (0..height).step_by(piece_rows as usize).collect();
        let batches = tops.chunks(PIECES_PER_THREAD * rayon::current_num_threads());
        let encoded = batches.map(|tops| Ok(Vec::from_par_iter(tops.par_iter().with_max_len(1).map(piece))));
        one_ahead(encoded, |pieces| {
            for (compressed, bytes) in pieces {
                take(&bytes, compressed)?;
                give_back.send(bytes).expect("the receiver is still there");
            }
            Ok(())
        })
    }

    fn write_pixels<const N: usize>(
        &self,
        out: &mut dyn Write,
        pixel: impl Fn(u32) -> [u8; N] + Sync,
    ) -> io::Result<()> {
        let add_row = |dwells: &[u32], bytes: &mut Vec<u8>| add_pixels(dwells, bytes, &pixel);
        self.in_pieces(add_row, |_| (), |bytes, ()| out.write_all(bytes))
    }

    /// A pixel to a line, which keeps within Netpbm's 70 columns.
    fn write_decimal<const N: usize>(
        &self,
        out: &mut dyn Write,
        samples: impl Fn(u32) -> [u32; N] + Sync,
    ) -> io::Result<()> {
        let add_row = |dwells: &[u32], text: &mut Vec<u8>| {
            let mut digits = itoa::Buffer::new();
            for (n, sample) in dwells.iter().flat_map(|&dwell| samples(dwell).into_iter().enumerate()) {
                text.extend_from_slice(digits.format(sample).as_bytes());
                text.push(if n == N - 1 { b'\n' } else { b' ' });
            }
        };
        self.in_pieces(add_row, |_| (), |text, ()| out.write_all(text))
    }
}

fn add_pixels<const N: usize>(dwells: &[u32], bytes: &mut Vec<u8>, pixel: impl Fn(u32) -> [u8; N]) {
    let start = bytes.len();
    bytes.resize(start + N * dwells.len(), 0);
    for (place, &dwell) in bytes[start..].as_chunks_mut().0.iter_mut().zip(dwells) {
        *place = pixel(dwell);
    }
}

impl PictureFile {
    /// Checks everything about the files that can be known before the frame is computed.
    pub fn prepare(paths: &[PathBuf], plain: bool, scene: &Scene) -> Result<Vec<Self>> {
        paths.iter().map(|path| Self::for_setting(OUTPUT, path, plain, scene.max_iter())).collect()
    }

    /// The same for one file that a setting names, and a frame with this max_iter.
    pub fn for_setting(setting: Setting, path: &Path, plain: bool, max_iter: u32) -> Result<Self> {
        Ok(Self {
            encoder: PictureEncoder::of(setting, path, plain, max_iter)?,
            output: AtomicFile::new(path)?,
        })
    }

    /// Whether it holds colours, and not dwells.
    pub fn has_colours(&self) -> bool {
        matches!(self.encoder, PictureEncoder::Png(_) | PictureEncoder::Ppm { .. } | PictureEncoder::Rgba)
    }

    /// Writes a picture's next strip.
    pub fn append(self, strip: &Picture) -> Result<Self> {
        let Self { output, mut encoder } = self;
        Ok(Self { output: output.written(|out| encoder.encode(strip, out))?, encoder })
    }

    /// The file, once its last strip has been written.
    pub fn finished(self) -> AtomicFile {
        self.output
    }

    pub fn write(self, picture: Picture) -> Result<AtomicFile> {
        self.append(&picture).map(Self::finished)
    }
}

impl PictureEncoder {
    pub fn png() -> Self {
        Self::Png(PngEncoder::new())
    }

    pub fn whole(mut self, picture: &Picture) -> Vec<u8> {
        let mut file = Vec::new();
        self.append(picture, &mut file);
        file
    }

    /// Adds a picture's next strip to a file in memory.
    pub fn append(&mut self, strip: &Picture, file: &mut Vec<u8>) {
        self.encode(strip, file).expect("memory can be written to");
    }

    fn of(setting: Setting, path: &Path, plain: bool, max_iter: u32) -> Result<Self> {
        let (name, ending) = (path.display(), path.extension().unwrap_or_default().to_ascii_lowercase());
        Ok(match ending.to_str().unwrap_or_default() {
            "png" => Self::png(),
            "ppm" => Self::Ppm { plain },
            "pgm" => {
                require!(
                    max_iter <= PGM_MAXVAL,
                    setting,
                    "{name}: PGM holds dwells up to 65535, and {MAX_ITER} is {max_iter}; use .npy or .raw"
                );
                Self::Pgm { plain }
            }
            "rgba" => Self::Rgba,
            "npy" => Self::Npy,
            "raw" => Self::Raw,
            _ => {
                return Err(Error::about(
                    setting,
                    format!("{name}: the name must end in .png, .ppm, .pgm, .rgba, .npy or .raw"),
                ));
            }
        })
    }

    /// What comes before the pixels. A PNG's encoder writes its own.
    fn header(&self, picture: &Picture) -> Vec<u8> {
        let [width, height] = picture.size;
        // A maxval of 0 is not allowed.
        let maxval = picture.rows.max_iter().clamp(1, PGM_MAXVAL);
        match *self {
            Self::Ppm { plain } => format!("P{}\n{width} {height}\n255\n", if plain { 3 } else { 6 }).into(),
            Self::Pgm { plain } => {
                format!("P{}\n{width} {height}\n{maxval}\n", if plain { 2 } else { 5 }).into()
            }
            Self::Npy => {
                // Version 1.0, with the header padded so that the data starts at byte 128.
                let header =
                    format!("{{'descr': '<u4', 'fortran_order': False, 'shape': ({height}, {width}), }}");
                [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:<117}\n").as_bytes()].concat()
            }
            Self::Png(_) | Self::Rgba | Self::Raw => Vec::new(),
        }
    }

    fn encode(&mut self, picture: &Picture, out: &mut dyn Write) -> io::Result<()> {
        if picture.top == 0 {
            out.write_all(&self.header(picture))?;
        }
        let colours = &picture.colours;
        match self {
            Self::Png(encoder) => encoder.encode(picture, out),
            Self::Ppm { plain: true } => {
                picture.write_decimal(out, |dwell| colours.rgb(dwell).map(u32::from))
            }
            Self::Ppm { .. } => picture.write_pixels(out, |dwell| colours.rgb(dwell)),
            Self::Pgm { plain: true } => picture.write_decimal(out, |dwell| [dwell.min(PGM_MAXVAL)]),
            Self::Pgm { .. } if picture.rows.max_iter() < 256 => {
                picture.write_pixels(out, |dwell| [dwell as u8])
            }
            Self::Pgm { .. } => {
                picture.write_pixels(out, |dwell| (dwell.min(PGM_MAXVAL) as u16).to_be_bytes())
            }
            Self::Rgba => picture.write_pixels(out, |dwell| colours.rgba(dwell)),
            Self::Npy | Self::Raw => picture.write_pixels(out, u32::to_le_bytes),
        }
    }
}
