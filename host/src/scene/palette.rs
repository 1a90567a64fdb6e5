//! Colours for dwells.

/// A way to colour dwells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Palette {
    /// Night blue through white to gold, repeating as the dwell grows
    #[default]
    Default,
    /// Black to white
    #[value(alias = "grey")]
    Gray,
    /// Blue to white
    Blue,
    /// Bands of blue and white, with alpha
    Stripes,
    /// Sixteen browns, blues and yellows
    Ultra,
}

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
    palette: Option<Palette>,
    max_iter: u32,
    scale: f32,
    /// The colours of the lowest dwells.
    table: Vec<[u8; 4]>,
}

impl Colouring {
    /// `scale` is max_iter, or for `ultra` the number that max_iter was floored from.
    pub fn new(palette: Palette, max_iter: u32, scale: f32) -> Self {
        let mut colouring = Self { palette: Some(palette), max_iter, scale, table: Vec::new() };
        colouring.table = (0..=max_iter.min(1 << 17)).map(|dwell| colouring.compute(dwell)).collect();
        colouring
    }

    /// For a frame that holds colours, as 0xRRGGBB, in place of dwells.
    pub fn direct() -> Self {
        Self { palette: None, max_iter: 0, scale: 0.0, table: Vec::new() }
    }

    #[inline]
    pub fn rgba(&self, dwell: u32) -> [u8; 4] {
        self.table.get(dwell as usize).copied().unwrap_or_else(|| self.compute(dwell))
    }

    fn compute(&self, dwell: u32) -> [u8; 4] {
        let Some(palette) = self.palette else {
            return (dwell << 8 | 0xff).to_be_bytes();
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

/// The square root spreads the low dwells that fill most pictures, and keeps deep zooms varied.
/// With few iterations the cycle shrinks, so that they still reach the warm colours.
fn gradient(dwell: u32, max_iter: u32) -> [u8; 3] {
    let cycle = (1.3 * f64::from(max_iter).sqrt()).min(14.0);
    let turns = (f64::from(dwell + 1).sqrt() - 1.0) / cycle;
    let position = turns.fract() * DEFAULT_STOPS.len() as f64;
    let [from, to] = [0, 1].map(|n| DEFAULT_STOPS[(position as usize + n) % DEFAULT_STOPS.len()]);
    std::array::from_fn(|n| {
        (f64::from(from[n]) + (f64::from(to[n]) - f64::from(from[n])) * position.fract()).round() as u8
    })
}
