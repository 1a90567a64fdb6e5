//! The page's pictures. Each is a PNG of bounded size, in a `data:` URL.

use base64::Engine;
use mandelpipe_sim::{Activity, Dwells, UnitReport};
use png::ColorType;
use rayon::prelude::*;

use crate::Mismatches;
use crate::scene::palette::Colouring;

const PICTURE_SIDE: u32 = 720;
const TIMELINE_WIDTH: u32 = 960;
/// Busy, blocked and starved, from the bottom of a unit's strip up. The page's style has them too.
const STATE_COLOURS: [[f64; 3]; 3] = [[31.0, 122.0, 140.0], [224.0, 123.0, 36.0], [221.0, 226.0, 232.0]];

fn data_address(width: u32, height: u32, colour: ColorType, samples: &[u8]) -> String {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(colour);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(samples));
    written.expect("the samples match the size");
    format!("data:image/png;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
}

/// The frame, shrunk if it is large. Each pixel is then the mean of nine.
pub(super) fn picture(colours: &Colouring, frame: &dyn Dwells) -> String {
    let sides = frame.size();
    let [width, height] = sides.map(|side| side.min(PICTURE_SIDE));
    let source = |at: u32, third: u32, side: u32, shown: u32| (6 * at + 2 * third + 1) * side / (6 * shown);
    let row = |rows: &mut [Vec<u32>; 3], y: u32| {
        (0..)
            .zip(&mut *rows)
            .for_each(|(third, row)| frame.read_row(source(y, third, sides[1], height), row));
        let pixel = |x: u32| {
            let nine = (0..9).map(|n| rows[n as usize / 3][source(x, n % 3, sides[0], width) as usize]);
            let sum = nine
                .map(|dwell| colours.rgba(dwell))
                .fold([0; 3], |sum, rgba| [0, 1, 2].map(|n| sum[n] + u32::from(rgba[n])));
            sum.map(|channel| (channel / 9) as u8)
        };
        Vec::from_iter((0..width).flat_map(pixel))
    };
    let samples: Vec<_> =
        (0..height).into_par_iter().map_init(Default::default, row).flatten_iter().collect();
    data_address(width, height, ColorType::Rgb, &samples)
}

/// Red where pixels differ and clear elsewhere, to lie over the picture.
pub(super) fn differences(mismatches: &Mismatches) -> String {
    let [columns, rows] = mismatches.map_size();
    let cell = |(column, row)| if mismatches.touches(column, row) { [214, 31, 58, 255] } else { [0; 4] };
    let samples: Vec<_> =
        (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))).flat_map(cell).collect();
    data_address(columns, rows, ColorType::Rgba, &samples)
}

/// The height in pixels of each unit's strip in the timeline.
pub(super) fn strip_height(units: usize) -> u32 {
    (384 / units as u32).clamp(2, 40)
}

/// A strip for each unit, with the shares of its calculation's states stacked at each moment.
pub(super) fn timeline(units: &[UnitReport], cycles: u64) -> String {
    let strip = strip_height(units.len());
    let (filled, mut samples) = (if strip >= 6 { strip - 1 } else { strip }, Vec::new());
    for unit in units {
        let at = |x: u32| so_far(&unit.timeline, cycles as f64 * f64::from(x) / f64::from(TIMELINE_WIDTH));
        let scale = f64::from(filled * TIMELINE_WIDTH) / cycles as f64;
        let tops: Vec<_> =
            (0..TIMELINE_WIDTH).map(|x| [0, 1].map(|n| (at(x + 1)[n] - at(x)[n]) * scale)).collect();
        for level in (0..filled).rev() {
            samples.extend(tops.iter().flat_map(|tops| {
                let [busy, not_starved] = tops.map(|top| (top - f64::from(level)).clamp(0.0, 1.0));
                let shares = [busy, not_starved - busy, 1.0 - not_starved];
                [0, 1, 2].map(|channel| {
                    (0..3).map(|state| shares[state] * STATE_COLOURS[state][channel]).sum::<f64>() as u8
                })
            }));
        }
        samples.resize(samples.len() + (3 * TIMELINE_WIDTH * (strip - filled)) as usize, 255);
    }
    data_address(TIMELINE_WIDTH, strip * units.len() as u32, ColorType::Rgb, &samples)
}

/// How many of the clocks before `clock` were busy, and how many were busy or blocked.
fn so_far(timeline: &[Activity], clock: f64) -> [f64; 2] {
    let next = timeline.partition_point(|sample| (sample.clocks() as f64) < clock).min(timeline.len() - 1);
    let (before, after) = (next.checked_sub(1).map_or(Activity::default(), |n| timeline[n]), timeline[next]);
    let part = (clock - before.clocks() as f64) / (after.clocks() - before.clocks()).max(1) as f64;
    let [before, after] =
        [before, after].map(|sample| [sample.busy, sample.busy + sample.blocked].map(|n| n as f64));
    [0, 1].map(|n| before[n] + part * (after[n] - before[n]))
}
