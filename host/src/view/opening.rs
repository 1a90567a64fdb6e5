//! What a page is told as it loads: the first view, and what it may choose.

use clap::ValueEnum;
use serde::Serialize;

use super::engines::{Engine, Engines};
use super::query::{Query, name_of};
use super::sight::{LONGEST_SIDE, MOST_PIXELS, Sight};
use crate::scene::Numbers;
use crate::{Design, Format, Palette, Result, SceneBuilder, Skip};

#[derive(Serialize)]
pub(crate) struct Opening {
    /// It has no span if nothing chose one, and the page then fits the whole set to its window.
    view: Query,
    /// How much of the imaginary axis the window must show too, for a view that was given by its corners.
    least_height: Option<f64>,
    /// The design's parameters that the page can change.
    design: Query,
    board: Option<BoardReach>,
    formats: Vec<String>,
    palettes: Vec<String>,
    skips: Vec<String>,
    longest_side: u32,
    most_pixels: u64,
}

/// What the board can draw.
#[derive(Serialize)]
struct BoardReach {
    format: String,
    max_iter: u32,
}

impl Opening {
    /// The page has square pixels and +i upwards, so of a view by its corners it keeps the middle and the extent.
    pub fn new(chosen: &SceneBuilder, design: &Design, engine: Engine, engines: &Engines) -> Result<Self> {
        let (scene, fine) = (chosen.build()?, chosen.clone().format(Format::F64).build()?);
        let Numbers::F64(numbers) = fine.numbers else { unreachable!("the scene is in f64") };
        let size = [scene.width(), scene.height()];
        let center = [0, 1].map(|axis| numbers.coordinate(axis, fine.offset[axis] + size[axis] as i32 / 2));
        let [width, height] = [0, 1].map(|axis| numbers.step[axis].abs() * f64::from(size[axis]));
        let span = chosen.span.filter(|_| chosen.crop.is_none());
        let has_size = chosen.resolution.is_some() || chosen.crop.is_some();
        let has_corners = span.is_none() && (chosen.view.is_some() || chosen.preset.is_some());
        let (radius, pair) = (numbers.radius_squared.sqrt(), |[re, im]: [f64; 2]| format!("{re:?},{im:?}"));
        let view = Query {
            resolution: has_size.then(|| format!("{}x{}", size[0], size[1])),
            center: Some(pair(center)),
            span: (span.is_some() || has_size || has_corners).then(|| format!("{:?}", span.unwrap_or(width))),
            julia: numbers.julia.map(pair),
            max_iter: Some(scene.max_iter().to_string()),
            radius: (radius != 2.0).then(|| radius.to_string()),
            inclusive: scene.inclusive.then(|| true.to_string()),
            format: Some(scene.format().to_string()),
            palette: Some(name_of(&scene.palette)),
            backend: Some(name_of(&engine)),
            ..Query::default()
        };
        if has_size {
            Sight::of(&view)?;
        }
        Ok(Self {
            view,
            least_height: (has_corners && !has_size).then_some(height),
            design: Query {
                units: Some(design.units().to_string()),
                unroll: Some(design.unroll().to_string()),
                skip: Some(design.skip().to_string()),
                ..Query::default()
            },
            board: engines.board().ok().map(|tether| BoardReach {
                format: tether.design().format().to_string(),
                max_iter: tether.design().max_iter_limit(),
            }),
            formats: Format::all().map(|format| format.to_string()).collect(),
            palettes: Palette::value_variants().iter().map(name_of).collect(),
            skips: Skip::ALL.iter().map(Skip::to_string).collect(),
            longest_side: LONGEST_SIDE,
            most_pixels: MOST_PIXELS,
        })
    }
}
