//! Writing a frame to files, a row at a time.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::require;
use crate::scene::palette::Colouring;
use crate::scene::{PNG_KEYWORD, Sampling, saved_text};
use crate::setting::{MAX_ITER, OUTPUT};
use crate::system::files::AtomicFile;
use crate::{Error, Frame, Result, Scene};

#[derive(Clone, Copy, PartialEq)]
enum FileKind {
    Png,
    Ppm { plain: bool },
    Pgm { plain: bool },
    Rgba,
    Npy,
    Raw,
}

/// A file that a frame will be written to.
pub(crate) struct PictureFile {
    output: AtomicFile,
    kind: FileKind,
}

/// What is to be written.
pub(crate) struct Picture<'a> {
    size: [u32; 2],
    max_iter: u32,
    colours: Colouring,
    /// The scene, for a PNG to carry.
    text: Option<String>,
    rows: Box<dyn Iterator<Item = Vec<u32>> + 'a>,
}

impl<'a> Picture<'a> {
    pub fn of(scene: &Scene, frame: &'a Frame) -> Self {
        Self { colours: scene.colouring(), text: Some(saved_text(scene, 1)), ..Self::of_colours(frame) }
    }

    /// For a frame that holds colours, as 0xRRGGBB.
    pub fn of_colours(frame: &'a Frame) -> Self {
        let row = |y| {
            let mut row = Vec::new();
            frame.read_row(y, &mut row);
            row
        };
        let (size, rows) = ([frame.width(), frame.height()], Box::new((0..frame.height()).map(row)));
        Self { size, max_iter: frame.max_iter(), colours: Colouring::direct(), text: None, rows }
    }

    /// For supersampled colours, as 0xRRGGBB, that come a row at a time.
    pub fn averaged(sampling: &Sampling, rows: impl Iterator<Item = Vec<u32>> + 'a) -> Self {
        let (size, text) =
            ([sampling.picture.width(), sampling.picture.height()], Some(sampling.saved_text()));
        Self { size, max_iter: 0, colours: Colouring::direct(), text, rows: Box::new(rows) }
    }

    pub fn png(self) -> Vec<u8> {
        self.encoded(FileKind::Png)
    }

    pub fn ppm(self) -> Vec<u8> {
        self.encoded(FileKind::Ppm { plain: false })
    }

    fn encoded(self, kind: FileKind) -> Vec<u8> {
        let mut bytes = Vec::new();
        kind.encode(self, &mut bytes).expect("memory can be written to");
        bytes
    }
}

impl PictureFile {
    /// Checks everything about the files that can be known before the frame is computed.
    pub fn prepare(paths: &[PathBuf], plain: bool, scene: &Scene) -> Result<Vec<Self>> {
        let kinds: Vec<_> =
            paths.iter().map(|path| FileKind::of(path, plain, scene)).collect::<Result<_>>()?;
        paths
            .iter()
            .zip(kinds)
            .map(|(path, kind)| Ok(Self { output: AtomicFile::new(path)?, kind }))
            .collect()
    }

    /// Whether it holds colours, and not dwells.
    pub fn has_colours(&self) -> bool {
        matches!(self.kind, FileKind::Png | FileKind::Ppm { .. } | FileKind::Rgba)
    }

    pub fn write(self, picture: Picture) -> Result<AtomicFile> {
        self.output.written(|out| self.kind.encode(picture, out))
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
                    OUTPUT,
                    "{name}: PGM holds dwells up to 65535, and {MAX_ITER} is {max_iter}; use .npy or .raw"
                );
                Self::Pgm { plain }
            }
            "rgba" => Self::Rgba,
            "npy" => Self::Npy,
            "raw" => Self::Raw,
            _ => {
                return Err(Error::about(
                    OUTPUT,
                    format!("{name}: the name must end in .png, .ppm, .pgm, .rgba, .npy or .raw"),
                ));
            }
        })
    }

    fn encode(self, picture: Picture, out: &mut dyn Write) -> io::Result<()> {
        let Picture { size: [width, height], max_iter, colours, text, rows } = picture;
        let rgb = |dwell| {
            let [red, green, blue, _] = colours.rgba(dwell);
            [red, green, blue]
        };
        // A maxval of 0 is not allowed.
        let maxval = max_iter.max(1);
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
                text.map(|text| encoder.add_text_chunk(PNG_KEYWORD.into(), text)).transpose()?;
                let mut writer = encoder.write_header()?;
                let mut stream = writer.stream_writer_with_size(1 << 16)?;
                binary(rows, &mut stream, rgb)?;
                stream.finish()?;
                Ok(writer.finish()?)
            }
            Self::Ppm { plain } => {
                write!(out, "P{}\n{width} {height}\n255\n", if plain { 3 } else { 6 })?;
                if plain {
                    decimal(rows, out, |dwell| rgb(dwell).map(u32::from))
                } else {
                    binary(rows, out, rgb)
                }
            }
            Self::Pgm { plain } => {
                write!(out, "P{}\n{width} {height}\n{maxval}\n", if plain { 2 } else { 5 })?;
                match maxval {
                    _ if plain => decimal(rows, out, |dwell| [dwell]),
                    ..256 => binary(rows, out, |dwell| [dwell as u8]),
                    _ => binary(rows, out, |dwell| (dwell as u16).to_be_bytes()),
                }
            }
            Self::Rgba => binary(rows, out, |dwell| colours.rgba(dwell)),
            Self::Npy => {
                // Version 1.0, with the header padded so that the data starts at byte 128.
                let header =
                    format!("{{'descr': '<u4', 'fortran_order': False, 'shape': ({height}, {width}), }}");
                out.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
                writeln!(out, "{header:<117}")?;
                binary(rows, out, u32::to_le_bytes)
            }
            Self::Raw => binary(rows, out, u32::to_le_bytes),
        }
    }
}

fn binary<const N: usize>(
    mut rows: impl Iterator<Item = Vec<u32>>,
    out: &mut dyn Write,
    bytes: impl Fn(u32) -> [u8; N],
) -> io::Result<()> {
    let mut row = Vec::new();
    rows.try_for_each(|dwells| {
        row.clear();
        row.extend(dwells.iter().map(|&dwell| bytes(dwell)));
        out.write_all(row.as_flattened())
    })
}

/// A pixel to a line, which keeps within Netpbm's 70 columns.
fn decimal<const N: usize>(
    rows: impl Iterator<Item = Vec<u32>>,
    out: &mut dyn Write,
    samples: impl Fn(u32) -> [u32; N],
) -> io::Result<()> {
    for (n, sample) in rows.flatten().flat_map(samples).enumerate() {
        write!(out, "{sample}{}", if n % N == N - 1 { '\n' } else { ' ' })?;
    }
    Ok(())
}
