//! The defaults of a command with a design that depend on its scene and on its target.

use super::design::{DesignSettings, LayoutSettings};
use super::target::TargetChoice;
use super::video::VideoSettings;
use crate::events::Reporter;
use crate::resources::model::{Model, ResourceBudget};
use crate::setting::{FORMAT, UNITS, UNROLL};
use crate::{Design, Format, Operators, Result, Scene, SceneBuilder, Schedule};

/// The fraction bits of the formats that a part too small for `f32` gets, the best first.
const NARROWER_FRACTIONS: [u32; 3] = [21, 14, 8];

/// Fills in the scene's defaults, and reports each choice. The default format is `f32`, unless the view is too fine for
/// that and the design can have another.
pub(crate) fn apply_to_scene(
    scene: &mut SceneBuilder,
    design: &DesignSettings,
    reporter: &Reporter,
) -> Result<()> {
    scene.auto_fallback.format = is_format_open(scene, design);
    let is_chosen = scene.format.is_none() && (scene.auto_fallback.format || scene.auto_format == Some(true));
    let (resolved, made) = scene.resolved()?;
    made.notes().iter().for_each(|note| reporter.note(note));
    // The resolved settings still warn of a format that is too coarse, but they lose the warnings from `auto` itself.
    reporter.warn(made.warning().filter(|_| is_chosen));
    *scene = resolved;
    Ok(())
}

/// Calls [`apply_to_scene`], and then [`apply_to_design`].
pub(crate) fn apply(
    scene: &mut SceneBuilder,
    design: &mut DesignSettings,
    video: &VideoSettings,
    reporter: &Reporter,
) -> Result<()> {
    let is_format_open = is_format_open(scene, design);
    apply_to_scene(scene, design, reporter)?;
    apply_to_design(scene, design, video, is_format_open, reporter)
}

/// Sizes the design. If the default one doesn't fit its target within the guideline, this takes the largest that does,
/// or else the smallest. `is_format_open` is from before the scene's defaults were filled in.
pub(crate) fn apply_to_design(
    scene: &mut SceneBuilder,
    design: &mut DesignSettings,
    video: &VideoSettings,
    is_format_open: bool,
    reporter: &Reporter,
) -> Result<()> {
    let Some(target) = design.target.as_mut().map(TargetChoice::load_once).transpose()? else {
        return Ok(());
    };
    let usual = scene.build()?;
    let (usual_design, _) = design.resolve(&usual, LayoutSettings::default())?;
    let model = Model::built_in(target.family).with_screen(video.least_raster()?);
    let sizes = sizes(design, &usual_design);
    let sized = |scene: &Scene, &(units, unroll): &(u32, u32)| {
        let sized = design.changed(|parameters| parameters.units(units).unroll(unroll));
        sized.resolve(scene, LayoutSettings::default()).ok().map(|(design, _)| design)
    };
    let largest_that_fits = |scene: &Scene| {
        let room = ResourceBudget::new(&target, &model, scene.format(), None);
        sizes.iter().filter_map(|size| sized(scene, size)).find(|it| room.fit(it).is_some())
    };

    // A size that was given is no reason to give up accuracy, and neither is a view that needs more than f32.
    let may_narrow = is_format_open
        && usual.format() == Format::F32
        && design.units.unwrap_or(1) * design.unroll.unwrap_or(1) == 1;
    let narrower = NARROWER_FRACTIONS.into_iter().filter(|_| may_narrow).filter_map(Format::fixed);
    let mut narrower = narrower.filter_map(|format| scene.clone().format(format).build().ok());
    let chosen = largest_that_fits(&usual)
        .or_else(|| narrower.find_map(|scene| largest_that_fits(&scene)))
        .or_else(|| sizes.iter().rev().find_map(|size| sized(&usual, size)));
    if let Some(chosen) = chosen.filter(|chosen| *chosen != usual_design) {
        let (format, units, unroll) = (chosen.format(), chosen.units(), chosen.unroll());
        let narrowed =
            if format == usual_design.format() { String::new() } else { format!("{FORMAT} {format} ") };
        reporter.note(&format!(
            "{} x {} in {} is too large for {}, so this takes {narrowed}{UNITS} {units} {UNROLL} {unroll}",
            usual_design.units(),
            usual_design.unroll(),
            usual_design.format(),
            target.name
        ));
        (scene.format, design.units, design.unroll) = (Some(format), Some(units), Some(unroll));
    }
    Ok(())
}

/// Whether the format may be chosen. Hard operators have only `f32`, and settings taken from a design have its format.
pub(crate) fn is_format_open(scene: &SceneBuilder, design: &DesignSettings) -> bool {
    let is_given = scene.format.is_some() || scene.auto_format.is_some() || scene.preset.is_some();
    !is_given && design.format.is_none() && design.operators != Some(Operators::Hard)
}

/// The units and unrolls up to the usual design's that the settings allow, those with the most stages first. Of two
/// with as many, that with more units wastes fewer slots.
fn sizes(settings: &DesignSettings, usual: &Design) -> Vec<(u32, u32)> {
    // A line's unroll is its highest max_iter.
    let least_unroll = settings.unroll.or((usual.schedule() == Schedule::Line).then_some(usual.unroll()));
    let with_unrolls =
        |units| (least_unroll.unwrap_or(1)..=usual.unroll()).map(move |unroll| (units, unroll));
    let mut sizes: Vec<_> = (settings.units.unwrap_or(1)..=usual.units()).flat_map(with_unrolls).collect();
    sizes.sort_by_key(|&(units, unroll)| std::cmp::Reverse((units * unroll, units)));
    sizes
}
