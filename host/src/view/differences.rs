//! Where a frame differs from the same frame in a finer format.

use base64::Engine;
use serde::Serialize;

use crate::{Format, Frame, Scene};

/// The colour of a pixel that differs. No palette has it.
const MARK: [u8; 3] = [255, 45, 120];

#[derive(Serialize)]
pub(super) struct Differences {
    count: u64,
    against: Format,
    /// Whether the view is too fine even for that format, so that the comparison can't be trusted.
    is_beyond_f64: bool,
    /// A PNG of the frame's size in Base64, clear where the two agree.
    map: String,
}

impl Differences {
    pub fn between(frame: &Frame, finer: &Frame, baseline: &Scene) -> Self {
        let (mut ours, mut theirs, mut bits) = (Vec::new(), Vec::new(), Vec::new());
        for y in 0..frame.height() {
            frame.read_row(y, &mut ours);
            finer.read_row(y, &mut theirs);
            bits.extend(ours.chunks(8).zip(theirs.chunks(8)).map(|(ours, theirs)| {
                (0..ours.len()).map(|n| u8::from(ours[n] != theirs[n]) << (7 - n)).sum::<u8>()
            }));
        }
        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, frame.width(), frame.height());
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_depth(png::BitDepth::One);
        encoder.set_palette([MARK; 2].concat());
        encoder.set_trns(vec![0, 255]);
        encoder.set_compression(png::Compression::Fast);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&bits));
        written.expect("the bits match the size");
        Self {
            count: bits.iter().map(|byte| u64::from(byte.count_ones())).sum(),
            against: baseline.format(),
            is_beyond_f64: baseline.warning().is_some(),
            map: base64::prelude::BASE64_STANDARD.encode(png),
        }
    }
}
