//! PNG files, whose pieces are compressed on all cores.
//!
//! Each piece is deflated by itself and ends on a whole byte, so the pieces in a row are one zlib stream.

use std::io::{self, Write};

use zlib_rs::adler32::{adler32, adler32_combine};
use zlib_rs::crc32::crc32;
use zlib_rs::{Deflate, DeflateFlush, compress_bound};

use super::{PIECE_PIXELS, Picture};
use crate::scene::PNG_KEYWORD;

/// The fastest. The next takes nearly twice as long, for a file that is a tenth smaller.
const LEVEL: i32 = 1;
/// The largest window that deflate has, and the zlib header for that window and level.
const WINDOW_BITS: u8 = 15;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
/// An empty block that is marked as the last.
const LAST_BLOCK: [u8; 2] = [0x03, 0x00];
/// A palette's colours recur exactly, and deflate finds more of them than of their differences.
const NO_FILTER: u8 = 0;

/// What a PNG's later strips need of the earlier ones.
pub(crate) struct PngEncoder {
    /// The Adler-32 of all that has been compressed.
    checksum: u32,
    /// The rows so far of a small picture, which is compressed in one go.
    held: Vec<u8>,
}

impl PngEncoder {
    pub fn new() -> Self {
        Self { checksum: 1, held: Vec::new() }
    }

    pub fn encode(&mut self, picture: &Picture, out: &mut dyn Write) -> io::Result<()> {
        let [width, height] = picture.size;
        if u64::from(width) * u64::from(height) <= u64::from(PIECE_PIXELS) {
            picture.write_pixels(&mut self.held, |dwell| picture.colours.rgb(dwell))?;
            return if picture.has_last_row() { write_small(picture, &self.held, out) } else { Ok(()) };
        }

        let (head, end) = head_and_end(picture)?;
        if picture.top == 0 {
            out.write_all(&[head, data_chunk(&ZLIB_HEADER)].concat())?;
        }
        let add_row = |dwells: &[u32], bytes: &mut Vec<u8>| {
            bytes.push(NO_FILTER);
            super::add_pixels(dwells, bytes, |dwell| picture.colours.rgb(dwell));
        };
        let compress = |rows: &[u8]| (data_chunk(&deflated(rows)), adler32(1, rows));
        picture.in_pieces(add_row, compress, |rows, (chunk, checksum)| {
            self.checksum = adler32_combine(self.checksum, checksum, rows.len() as u64);
            out.write_all(&chunk)
        })?;
        if picture.has_last_row() {
            let zlib_end = [&LAST_BLOCK[..], &self.checksum.to_be_bytes()].concat();
            out.write_all(&[data_chunk(&zlib_end), end].concat())?;
        }
        Ok(())
    }
}

fn encoder<W: Write>(picture: &Picture, out: W) -> io::Result<png::Encoder<'static, W>> {
    let mut encoder = png::Encoder::new(out, picture.size[0], picture.size[1]);
    encoder.set_color(png::ColorType::Rgb);
    if let Some(text) = &picture.text {
        encoder.add_text_chunk(PNG_KEYWORD.into(), text.clone())?;
    }
    Ok(encoder)
}

/// Writes a picture that is too small to share out. It can afford a slower level, and `tests/released`
/// pins its bytes.
fn write_small(picture: &Picture, rows: &[u8], out: &mut dyn Write) -> io::Result<()> {
    let mut encoder = encoder(picture, out)?;
    let is_long = picture.size.iter().any(|&side| side > 2048);
    encoder.set_compression(if is_long { png::Compression::Fast } else { png::Compression::Balanced });
    encoder.set_filter(png::Filter::Up);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;
    stream.write_all(rows)?;
    stream.finish()?;
    Ok(writer.finish()?)
}

/// The chunks that come before the pixels, and the empty one that ends the file.
fn head_and_end(picture: &Picture) -> io::Result<(Vec<u8>, Vec<u8>)> {
    let mut head = Vec::new();
    encoder(picture, &mut head)?.write_header()?.finish()?;
    let end = head.split_off(head.len() - data_chunk(&[]).len());
    Ok((head, end))
}

fn data_chunk(data: &[u8]) -> Vec<u8> {
    let (length, crc) = (data.len() as u32, crc32(crc32(0, b"IDAT"), data));
    [&length.to_be_bytes(), b"IDAT", data, &crc.to_be_bytes()].concat()
}

/// Blocks that refer to nothing before them, and of which none is marked as the last.
fn deflated(rows: &[u8]) -> Vec<u8> {
    // The bound allows six bytes for a zlib header and checksum, which is more than the flush adds.
    let (mut deflate, mut blocks) =
        (Deflate::new(LEVEL, false, WINDOW_BITS), vec![0; compress_bound(rows.len())]);
    deflate.compress(rows, &mut blocks, DeflateFlush::SyncFlush).expect("any bytes can be compressed");
    assert!(deflate.total_out() < blocks.len() as u64, "the flush is complete if it leaves room");
    blocks.truncate(deflate.total_out() as usize);
    blocks
}
