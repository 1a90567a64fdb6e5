//! What a page is told as it loads: the first view, and what it may choose.

use std::time::SystemTime;

use serde::Serialize;

use super::query::{DESIGN_CONTROLS, LONGEST_SIDE, MAX_PIXELS, ViewQuery};
use crate::scene::{FIGURES, Ratio};
use crate::schema::{Settings, Values};
use crate::setting::{
    BACKEND, CENTER, FORMAT, INCLUSIVE, JULIA, MAX_ITER, PALETTE, RADIUS, RESOLUTION, SPAN,
};
use crate::setup::backend::BackendKind;
use crate::setup::design::DesignSettings;
use crate::{ColourMap, Decimal, Design, Format, Palette, Result, Scene, SceneBuilder, Skip};

/// The format or the max_iter that follows the view.
const AUTO: &str = "auto";

#[derive(Serialize)]
pub(crate) struct InitialState {
    /// Differs from one run of the server to the next, so that a page can tell that it was restarted.
    pub(super) run: String,
    /// It has no span if nothing chose one, and the page then fits the whole set to its window.
    view: Values,
    /// How much of the imaginary axis the window must show too, for a view that was given by its corners.
    least_height: Option<f64>,
    /// The design's parameters that the page can change.
    design: Values,
    board: Option<BoardLimits>,
    /// The keys that the page's URL may have.
    keys: Vec<&'static str>,
    formats: Vec<String>,
    palettes: Vec<String>,
    skips: Vec<String>,
    longest_side: u32,
    most_pixels: u64,
    #[serde(skip)]
    pub(super) colour_map: Option<ColourMap>,
}

/// What the board can draw.
#[derive(Serialize)]
struct BoardLimits {
    format: String,
    max_iter: u32,
}

impl InitialState {
    /// The page has square pixels and +i upwards, so a view that is given by its corners keeps only its centre and
    /// size.
    pub fn new(
        chosen: &SceneBuilder,
        design: &Design,
        backend: BackendKind,
        board: Option<&Design>,
    ) -> Result<Self> {
        let scene = chosen.build_quickly()?;
        let (settings, size) = (scene.settings(), [scene.width(), scene.height()]);
        let has_size = chosen.resolution.is_some() || chosen.crop.is_some();
        let has_span = chosen.span.is_some() && chosen.crop.is_none();
        // A location gives a height, or corners.
        let has_corners =
            !has_span && (chosen.view.is_some() || chosen.preset.is_some() || chosen.extent().is_some());
        let (center, [width, height]) = middle_and_extent(&scene)?;
        let pair = |[re, im]: &[Decimal; 2]| format!("{},{}", text(re), text(im));
        let (width, height) = match chosen.extent().filter(|_| has_corners && !has_size) {
            Some(extent) => (Decimal::shortest(extent.width.approximate()), extent.height.approximate()),
            None => (width, height.nearest()),
        };
        let is_auto = chosen.format.is_none() && chosen.auto_format == Some(true);
        let has_auto_max_iter = chosen.max_iter.is_none() && chosen.auto_max_iter == Some(true);
        let has_own_span = has_span || has_corners || chosen.crop.is_some();
        let palette = chosen.colour_map.as_ref().map_or(scene.palette().to_string(), |map| map.file.clone());
        let view = (settings.values().filtered(|setting| ViewQuery::keys().contains(&setting.key())))
            .without(&[RESOLUTION, SPAN, RADIUS, INCLUSIVE])
            .with(RESOLUTION, has_size.then(|| format!("{}x{}", size[0], size[1])))
            .with(CENTER, Some(pair(&center)))
            .with(SPAN, has_own_span.then(|| text(&width)))
            .with(JULIA, settings.julia.as_ref().map(pair))
            .with(MAX_ITER, Some(if has_auto_max_iter { AUTO.into() } else { scene.max_iter().to_string() }))
            .with(RADIUS, settings.radius.as_ref().filter(|radius| radius.nearest() != 2.0))
            .with(INCLUSIVE, scene.inclusive.then_some(true))
            .with(FORMAT, is_auto.then_some(AUTO))
            .with(PALETTE, Some(palette))
            .with(BACKEND, Some(backend));
        if has_size {
            ViewQuery::new(view.clone(), chosen.colour_map.as_ref(), SceneBuilder::build_quickly)?;
        }
        // Of the wide formats, the menu has those that fill a whole number of words.
        let listed = Format::all().filter(|format| !format.is_wide() || format.bits() % 32 == 0);
        let own_palette = chosen.colour_map.as_ref().map(|map| map.file.clone());
        Ok(Self {
            run: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos().to_string(),
            view,
            least_height: (has_corners && !has_size).then_some(height),
            design: DesignSettings::from(design).values().only(&DESIGN_CONTROLS),
            board: board
                .map(|it| BoardLimits { format: it.format().to_string(), max_iter: it.max_iter_limit() }),
            keys: ViewQuery::keys(),
            formats: [AUTO.into()].into_iter().chain(listed.map(|format| format.to_string())).collect(),
            palettes: Palette::ALL.iter().map(Palette::to_string).chain(own_palette).collect(),
            skips: Skip::ALL.iter().map(Skip::to_string).collect(),
            longest_side: LONGEST_SIDE,
            most_pixels: MAX_PIXELS,
            colour_map: chosen.colour_map.clone(),
        })
    }
}

/// Formats a number as an `f64` if that is exact, or else with as many digits as any format can use.
fn text(number: &Decimal) -> String {
    match *number == Decimal::shortest(number.nearest()) {
        true => format!("{:?}", number.nearest()),
        false => Decimal::to_figures(&number.ratio(), FIGURES).to_string(),
    }
}

/// The point at the middle pixel, and the width and the height.
fn middle_and_extent(scene: &Scene) -> Result<([Decimal; 2], [Decimal; 2])> {
    // A view that is given by its corners has round numbers in f64, and may not in a narrower format.
    let finer = scene.in_format(scene.baseline_format())?;
    let ([center, step], settings) = (finer.centre_and_step(), scene.settings());
    let digits = |number: &Ratio| match finer.format() {
        Format::F64 => Decimal::shortest(number.approximate()),
        _ => Decimal::to_figures(number, FIGURES),
    };
    let [width, height] =
        [0, 1].map(|axis| digits(&(&step[axis].abs() * &[scene.width(), scene.height()][axis].into())));
    Ok(match (&settings.center, &settings.span, settings.crop) {
        (Some(center), Some(span), None) => (center.clone(), [span.clone(), height]),
        _ => (center.each_ref().map(digits), [width, height]),
    })
}
