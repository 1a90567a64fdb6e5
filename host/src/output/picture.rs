//! Writing a frame to files, a row at a time.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::require;
use crate::scene::palette::Colouring;
use crate::setting::{MAX_ITER, OUTPUT};
use crate::system::files::Draft;
use crate::{Error, Frame, Result, Scene};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileKind {
    Png,
    Ppm { plain: bool },
    Pgm { plain: bool },
    Rgba,
    Npy,
    Raw,
}

/// A file that a frame will be written to.
pub(crate) struct PictureFile {
    draft: Draft,
    kind: FileKind,
}

impl PictureFile {
    /// Checks everything about the files that can be known before the frame is computed.
    pub fn prepare(paths: &[PathBuf], plain: bool, scene: &Scene) -> Result<Vec<Self>> {
        let kinds: Vec<_> =
            paths.iter().map(|path| FileKind::of(path, plain, scene)).collect::<Result<_>>()?;
        paths.iter().zip(kinds).map(|(path, kind)| Ok(Self { draft: Draft::new(path)?, kind })).collect()
    }

    /// Whether it holds colours, and not dwells.
    pub fn has_colours(&self) -> bool {
        matches!(self.kind, FileKind::Png | FileKind::Ppm { .. } | FileKind::Rgba)
    }

    /// For a frame that holds colours, as 0xRRGGBB.
    pub fn write_colours(self, colours: &Frame) -> Result<Draft> {
        self.draft.written(|out| self.kind.encode(&Colouring::direct(), colours, out))
    }

    pub fn write(self, scene: &Scene, frame: &Frame) -> Result<Draft> {
        self.draft.written(|out| self.kind.encode(&scene.colouring(), frame, out))
    }
}

impl FileKind {
    fn of(path: &Path, plain: bool, scene: &Scene) -> Result<Self> {
        let (name, ending) = (path.display(), path.extension().unwrap_or_default().to_ascii_lowercase());
        Ok(match ending.to_str().unwrap_or_default() {
            "png" => Self::Png,
            "ppm" => Self::Ppm { plain },
            "pgm" => {
                let max_iter = scene.max_iter();
                require!(
                    max_iter <= 65_535,
                    "{OUTPUT} {name}: PGM holds dwells up to 65535, and {MAX_ITER} is {max_iter}; use .npy or .raw"
                );
                Self::Pgm { plain }
            }
            "rgba" => Self::Rgba,
            "npy" => Self::Npy,
            "raw" => Self::Raw,
            _ => {
                return Err(Error::Input(format!(
                    "{OUTPUT} {name}: the name must end in .png, .ppm, .pgm, .rgba, .npy or .raw"
                )));
            }
        })
    }

    pub fn encode(self, colours: &Colouring, frame: &Frame, out: &mut dyn Write) -> io::Result<()> {
        let (width, height) = (frame.width(), frame.height());
        let rgb = |dwell| {
            let [red, green, blue, _] = colours.rgba(dwell);
            [red, green, blue]
        };
        // A maxval of 0 is not allowed.
        let maxval = frame.max_iter().max(1);
        match self {
            Self::Png => {
                let mut encoder = png::Encoder::new(out, width, height);
                encoder.set_color(png::ColorType::Rgb);
                encoder.set_compression(if width.max(height) > 2048 {
                    png::Compression::Fast
                } else {
                    png::Compression::Balanced
                });
                encoder.set_filter(png::Filter::Up);
                let mut writer = encoder.write_header()?;
                let mut stream = writer.stream_writer_with_size(1 << 16)?;
                binary(frame, &mut stream, rgb)?;
                stream.finish()?;
                Ok(writer.finish()?)
            }
            Self::Ppm { plain } => {
                write!(out, "P{}\n{width} {height}\n255\n", if plain { 3 } else { 6 })?;
                if plain {
                    decimal(frame, out, |dwell| rgb(dwell).map(u32::from))
                } else {
                    binary(frame, out, rgb)
                }
            }
            Self::Pgm { plain } => {
                write!(out, "P{}\n{width} {height}\n{maxval}\n", if plain { 2 } else { 5 })?;
                match maxval {
                    _ if plain => decimal(frame, out, |dwell| [dwell]),
                    ..256 => binary(frame, out, |dwell| [dwell as u8]),
                    _ => binary(frame, out, |dwell| (dwell as u16).to_be_bytes()),
                }
            }
            Self::Rgba => binary(frame, out, |dwell| colours.rgba(dwell)),
            Self::Npy => {
                // Version 1.0, with the header padded so that the data starts at byte 128.
                let header =
                    format!("{{'descr': '<u4', 'fortran_order': False, 'shape': ({height}, {width}), }}");
                out.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
                writeln!(out, "{header:<117}")?;
                binary(frame, out, u32::to_le_bytes)
            }
            Self::Raw => binary(frame, out, u32::to_le_bytes),
        }
    }
}

fn binary<const N: usize>(
    frame: &Frame,
    out: &mut dyn Write,
    bytes: impl Fn(u32) -> [u8; N],
) -> io::Result<()> {
    let (mut dwells, mut row) = (Vec::new(), Vec::new());
    (0..frame.height()).try_for_each(|y| {
        frame.read_row(y, &mut dwells);
        row.clear();
        row.extend(dwells.iter().map(|&dwell| bytes(dwell)));
        out.write_all(row.as_flattened())
    })
}

/// A pixel to a line, which keeps within Netpbm's 70 columns.
fn decimal<const N: usize>(
    frame: &Frame,
    out: &mut dyn Write,
    samples: impl Fn(u32) -> [u32; N],
) -> io::Result<()> {
    let mut dwells = Vec::new();
    for y in 0..frame.height() {
        frame.read_row(y, &mut dwells);
        for (n, sample) in dwells.iter().flat_map(|&dwell| samples(dwell)).enumerate() {
            write!(out, "{sample}{}", if n % N == N - 1 { '\n' } else { ' ' })?;
        }
    }
    Ok(())
}
