//! Pictures of several pieces and strips, read back with the `png` crate's decoder.

use std::io::Cursor;

use rand::prelude::*;
use rayon::ThreadPoolBuilder;

use super::*;

/// Colours that can't be compressed, which take the most room.
fn noise(count: u32) -> Vec<u32> {
    let mut random = SmallRng::seed_from_u64(1);
    (0..count).map(|_| random.gen_range(0..1 << 24)).collect()
}

fn encoded(mut encoder: PictureEncoder, width: u32, strip_rows: u32, colours: &[u32]) -> Vec<u8> {
    let (size, mut file) = ([width, colours.len() as u32 / width], Vec::new());
    for (strip, top) in colours.chunks((width * strip_rows) as usize).zip((0..).step_by(strip_rows as usize))
    {
        let mut rows = Frame::new(width, strip.len() as u32 / width, u32::MAX).unwrap();
        rows.band().write(0, 0, strip);
        encoder.append(
            &Picture { size, top, text: Some("a scene".into()), ..Picture::of_colours(&rows) },
            &mut file,
        );
    }
    file
}

fn levels(colours: &[u32]) -> Vec<u8> {
    colours.iter().flat_map(|colour| colour.to_be_bytes().into_iter().skip(1)).collect()
}

#[test]
fn a_png_has_its_pixels_and_text_however_it_is_cut() {
    for (width, height, strip_rows) in [
        (256, 256, 100),
        (256, 257, 257),
        (1, 65_536, 65_536),
        (2, 65_535, 40_000),
        (65_536, 3, 2),
        (999, 1300, 700),
    ] {
        // Levels from 144 up have the longest of deflate's fixed codes.
        for mask in [0, 0xc0_c0c0, 0xff_ffff] {
            let colours: Vec<_> = noise(width * height).into_iter().map(|colour| colour | mask).collect();
            let file = encoded(PictureEncoder::png(), width, strip_rows, &colours);
            let mut options = ::png::DecodeOptions::default();
            options.set_ignore_checksums(false);
            let mut reader =
                ::png::Decoder::new_with_options(Cursor::new(file), options).read_info().unwrap();
            let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
            reader.next_frame(&mut pixels).unwrap();
            reader.finish().unwrap();
            assert!(pixels == levels(&colours), "{width}x{height}");
            assert_eq!(reader.info().uncompressed_latin1_text[0].text, "a scene");
        }
    }
}

#[test]
fn a_png_has_the_same_bytes_on_any_number_of_threads() {
    let colours: Vec<_> = noise(1000 * 1000).into_iter().map(|colour| colour & 0x01_0301).collect();
    let [one, two, many] = [1, 2, 7].map(|threads| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| encoded(PictureEncoder::png(), 1000, 1000, &colours))
    });
    assert!(one == two && one == many);
}

#[test]
fn a_ppm_has_one_header_and_its_pieces_in_order() {
    let colours = noise(500 * 700);
    let [binary, text] =
        [false, true].map(|plain| encoded(PictureEncoder::Ppm { plain }, 500, 400, &colours));
    assert!(binary == [&b"P6\n500 700\n255\n"[..], &levels(&colours)].concat());
    let lines: String =
        levels(&colours).chunks(3).map(|rgb| format!("{} {} {}\n", rgb[0], rgb[1], rgb[2])).collect();
    assert!(text == format!("P3\n500 700\n255\n{lines}").into_bytes());
}
