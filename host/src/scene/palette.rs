//! Colours for dwells.

use mandelpipe_hdl::choice;

choice! {
    /// A way to colour dwells.
    Palette = Default {
        /// Night blue through white to gold, repeating as the dwell grows
        Default = "default",
        /// Black to white
        Gray = "gray" | "grey",
        /// Blue to white
        Blue = "blue",
        /// Bands of blue and white, with alpha
        Stripes = "stripes",
        /// Sixteen browns, blues and yellows
        Ultra = "ultra",
    }
}

/// A cycle of colours from a file. The set itself is black.
#[derive(Clone, Debug)]
pub struct ColourMap {
    /// The file's name, as the user gave it.
    pub(crate) file: String,
    /// There is at least one.
    pub(super) stops: Vec<[u8; 3]>,
    /// A dwell's place among the stops is `rate` times it, plus `shift`.
    pub(super) rate: f64,
    pub(super) shift: f64,
}

/// Maps with the same colours are equal, whatever files they came from.
impl PartialEq for ColourMap {
    fn eq(&self, other: &Self) -> bool {
        (&self.stops, self.rate, self.shift) == (&other.stops, other.rate, other.shift)
    }
}

impl ColourMap {
    /// Interpolates with a cosine, as Kalles Fraktaler does, so the colour changes slowly near each stop.
    fn colour(&self, dwell: u32) -> [u8; 3] {
        let place = (f64::from(dwell) * self.rate + self.shift).rem_euclid(self.stops.len() as f64);
        between(&self.stops, place as usize, (1.0 - (place.fract() * std::f64::consts::PI).cos()) / 2.0)
    }
}

/// Above this dwell, the default palette repeats at a constant rate of once in 896 dwells.
const STEADY_DWELL: u32 = 1023;

const DEFAULT_STOPS: [[u8; 3]; 8] = [
    [6, 8, 38],
    [16, 36, 104],
    [30, 108, 190],
    [150, 214, 238],
    [252, 250, 226],
    [250, 190, 60],
    [206, 78, 34],
    [76, 18, 66],
];

const ULTRA: [[u8; 3]; 16] = [
    [66, 30, 15],
    [25, 7, 26],
    [9, 1, 47],
    [4, 4, 73],
    [0, 7, 100],
    [12, 44, 138],
    [24, 82, 177],
    [57, 125, 209],
    [134, 181, 229],
    [211, 236, 248],
    [241, 233, 191],
    [248, 201, 95],
    [255, 170, 0],
    [204, 128, 0],
    [153, 87, 0],
    [106, 52, 3],
];

/// A palette for one scene.
pub(crate) struct Colouring {
    source: ColourSource,
    max_iter: u32,
    scale: f32,
    /// The colours of the lowest dwells.
    table: Vec<[u8; 4]>,
}

enum ColourSource {
    Palette(Palette),
    Map(ColourMap),
    Direct,
}

impl Colouring {
    /// `scale` is max_iter, or for `ultra` the number that max_iter was floored from.
    pub fn new(palette: Palette, max_iter: u32, scale: f32) -> Self {
        Self::tabulated(ColourSource::Palette(palette), max_iter, scale)
    }

    pub fn mapped(map: ColourMap, max_iter: u32) -> Self {
        Self::tabulated(ColourSource::Map(map), max_iter, 0.0)
    }

    fn tabulated(source: ColourSource, max_iter: u32, scale: f32) -> Self {
        let mut colouring = Self { source, max_iter, scale, table: Vec::new() };
        colouring.table = (0..=max_iter.min(1 << 17)).map(|dwell| colouring.compute(dwell)).collect();
        colouring
    }

    /// For a frame that holds colours, as 0xRRGGBB, in place of dwells. The top byte is 255 minus the alpha.
    pub fn direct() -> Self {
        Self { source: ColourSource::Direct, max_iter: 0, scale: 0.0, table: Vec::new() }
    }

    /// A colour, as such a frame holds it.
    pub fn packed(rgba: [u8; 4]) -> u32 {
        (u32::from_be_bytes(rgba) ^ 0xff).rotate_right(8)
    }

    #[inline]
    pub fn rgba(&self, dwell: u32) -> [u8; 4] {
        match self.table.get(dwell as usize) {
            Some(&colour) => colour,
            None if matches!(self.source, ColourSource::Direct) => Self::unpacked(dwell),
            // Edited Verilog may give dwells above max_iter.
            None => self.compute(dwell.min(self.max_iter)),
        }
    }

    #[inline]
    pub fn rgb(&self, dwell: u32) -> [u8; 3] {
        let [red, green, blue, _] = self.rgba(dwell);
        [red, green, blue]
    }

    fn unpacked(colour: u32) -> [u8; 4] {
        (colour.rotate_left(8) ^ 0xff).to_be_bytes()
    }

    fn compute(&self, dwell: u32) -> [u8; 4] {
        let palette = match &self.source {
            ColourSource::Palette(palette) => *palette,
            ColourSource::Map(map) => {
                let [red, green, blue] = if dwell == self.max_iter { [0; 3] } else { map.colour(dwell) };
                return [red, green, blue, 255];
            }
            ColourSource::Direct => return Self::unpacked(dwell),
        };
        let (d, m) = (u64::from(dwell), u64::from(self.max_iter));
        let cut = (m / 4).max(1);
        let [red, green, blue] = match palette {
            Palette::Default | Palette::Gray | Palette::Blue if d == m => [0; 3],
            Palette::Default => gradient(dwell, self.max_iter),
            Palette::Gray => [(1 + 255 * d / m) as u8; 3],
            Palette::Blue if d <= cut => [0, 0, (128 + 127 * d / cut) as u8],
            Palette::Blue => {
                let v = (255 * (d - cut) / (m - cut)) as u8;
                [v, v, 255]
            }
            Palette::Stripes => {
                let v = (10 * (m - m.min(d + 2)) % 256) as u8;
                return [v, v, 255, v];
            }
            Palette::Ultra if (dwell as f32) < self.scale => {
                ULTRA[((15 * d) as f32 * (1.0 / self.scale)).round_ties_even() as usize]
            }
            Palette::Ultra => ULTRA[0],
        };
        [red, green, blue, 255]
    }
}

/// The square root spreads the low dwells that fill most pictures, and its tangent keeps deep zooms varied.
/// With few iterations the cycle shrinks, so that they still reach the warm colours.
fn gradient(dwell: u32, max_iter: u32) -> [u8; 3] {
    let cycle = (1.3 * f64::from(max_iter).sqrt()).min(14.0);
    let root = f64::from(dwell.min(STEADY_DWELL) + 1).sqrt();
    let turns = (root - 1.0 + f64::from(dwell.saturating_sub(STEADY_DWELL)) / (2.0 * root)) / cycle;
    let position = turns.fract() * DEFAULT_STOPS.len() as f64;
    between(&DEFAULT_STOPS, position as usize, position.fract())
}

/// Interpolates `share` of the way from the stop `first` to the next, in a cycle of stops.
fn between(stops: &[[u8; 3]], first: usize, share: f64) -> [u8; 3] {
    let [from, to] = [0, 1].map(|n| stops[(first + n) % stops.len()]);
    std::array::from_fn(|n| {
        (f64::from(from[n]) + (f64::from(to[n]) - f64::from(from[n])) * share).round() as u8
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_palette_goes_round_in_any_thousand_dwells_and_never_jumps() {
        let colours = Colouring::new(Palette::Default, 1 << 24, 0.0);
        for first in [500, 50_000, 16_000_000] {
            let all: Vec<_> = (first..first + 1000).map(|dwell| colours.rgba(dwell)).collect();
            let is_near = |a: &[u8], b: &[u8]| a.iter().zip(b).all(|(a, b)| a.abs_diff(*b) <= 3);
            assert!(
                DEFAULT_STOPS.iter().all(|stop| all.iter().any(|colour| is_near(stop, colour))),
                "{first}"
            );
            assert!(all.windows(2).all(|pair| is_near(&pair[0], &pair[1])), "{first}");
        }
    }
}
