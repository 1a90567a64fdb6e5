//! Building a scene, with the format and the max_iter that its settings leave to `auto`.
//!
//! Both are chosen by computing a sample of the frame's pixels. The sample is fixed, and a dwell is the same on every
//! machine, so the choices are too.

mod format;
mod max_iter;
mod sample;

use crate::IsCancelled;
use crate::error::require;
use crate::scene::{AutoFallback, ExactScene, Sampling, widest_format};
use crate::setting::{FORMAT, MAX_ITER, RADIUS, SUPERSAMPLE};
use crate::text::grouped;
use crate::{Crop, Design, Format, Job, Result, Scene, SceneBuilder};
use format::{TOLERANCE_PERCENT, candidates};
use max_iter::MaxIterChoice;

/// Whether a setting is left to `auto`.
#[derive(Clone, Copy, PartialEq)]
enum AutoRule {
    Never,
    /// The default is kept, with no note, unless it would spoil the picture.
    WhereNeeded,
    Always,
}

impl SceneBuilder {
    /// Checks the settings, makes the choices that are left to `auto`, and rounds the numbers once to the format.
    pub fn build(&self) -> Result<Scene> {
        self.build_cancellable(&|| false)
    }

    /// Like [`Self::build`], but it fails soon after it is cancelled.
    pub(crate) fn build_cancellable(&self, is_cancelled: IsCancelled) -> Result<Scene> {
        let search = self.search_max_iter(is_cancelled)?;
        let chosen = search.as_ref().map(|search| search.max_iter);
        let mut exact = self.clone().max_iter(self.max_iter.or(chosen)).exact()?;
        exact.notes.extend(search.as_ref().and_then(|search| self.max_iter_note(search)));
        exact.is_inside_set = search.is_some_and(|search| !search.has_escapes);
        Ok(match self.format_rule() {
            AutoRule::Never => exact.round(exact.format())?,
            rule => {
                let fastest = format::fastest(&trial_scene(&exact), is_cancelled)?;
                let (format, warning) = allowed_format(&exact, fastest)?;
                let has_note = warning.is_none() && (rule == AutoRule::Always || format != Format::F32);
                exact.notes.extend(has_note.then(|| {
                    format!("{FORMAT} {format} is the fastest that gets at most {TOLERANCE_PERCENT}% of the pixels wrong")
                }));
                exact.round(format)?.with_warning(warning)
            }
        })
    }

    /// Builds a scene without computing any pixel, for a preview. `auto` then means the fastest format that resolves
    /// the view, and a max_iter of 256.
    pub(crate) fn build_quickly(&self) -> Result<Scene> {
        let exact = self.exact()?;
        exact.round(match self.format_rule() {
            AutoRule::Never => exact.format(),
            _ => allowed_format(&exact, candidates(&exact).next())?.0,
        })
    }

    /// Builds the picture's scene and that of its samples. `factor` defaults to a location's, or to 1. `auto` makes its
    /// choices for the samples.
    pub(crate) fn supersampled(&self, factor: Option<u32>) -> Result<Sampling> {
        let factor = self.supersample_factor(factor)?;
        if factor == 1 {
            return self.build().map(|picture| Sampling { samples: picture.clone(), picture, factor });
        }
        let preview = self.build_quickly()?;
        let (width, height) = preview.settings().resolution.expect("a scene's settings are whole");
        require!(
            factor * width.max(height) <= Job::MAX_SIDE,
            SUPERSAMPLE,
            "{factor}: a side may have {} samples, and this has {}",
            Job::MAX_SIDE,
            factor * width.max(height)
        );
        let finer = |Crop { x, y, width, height }| Crop {
            x: factor * x,
            y: factor * y,
            width: factor * width,
            height: factor * height,
        };
        // A preset's max_iter and the default view may follow the resolution, and are the picture's.
        let max_iter = (self.max_iter_rule() == AutoRule::Never).then_some(preview.max_iter());
        let samples = self.clone().max_iter(max_iter).exact_span(preview.settings().span.clone());
        let samples =
            samples.resolution((factor * width, factor * height)).crop(self.crop.map(finer)).build()?;
        Ok(Sampling { picture: self.with_choices_of(&samples).build()?, samples, factor })
    }

    /// Returns settings that flags can express, with values in place of `auto` and of a location's span and radius. It
    /// also returns their scene, which has the notes on those choices.
    pub(crate) fn resolved(&self) -> Result<(Self, Scene)> {
        let scene = self.build()?;
        Ok((self.with_choices_of(&scene).with_location_as(scene.settings()), scene))
    }

    /// Returns these settings with a default max_iter limited to what the design accepts. A given one is kept.
    pub(crate) fn with_max_iter_for(&self, design: &Design) -> Result<Self> {
        if self.max_iter.is_some() || (self.preset.is_some() && self.auto_max_iter != Some(true)) {
            return Ok(self.clone());
        }
        Ok(self.clone().max_iter(self.chosen_max_iter()?.min(design.max_iter_limit())))
    }

    /// The max_iter that is chosen for settings that don't give one.
    pub(crate) fn chosen_max_iter(&self) -> Result<u32> {
        Ok(self.search_max_iter(&|| false)?.map_or(max_iter::LEAST, |search| search.max_iter))
    }

    /// Like [`Self::with_max_iter_for`], and the format defaults to the design's too.
    pub(crate) fn for_board(&self, design: &Design) -> Result<Self> {
        self.clone().format(self.format.unwrap_or(design.format())).with_max_iter_for(design)
    }

    /// Returns these settings with a scene's values in place of `auto`.
    fn with_choices_of(&self, scene: &Scene) -> Self {
        let mut settings = self.clone().auto_format(None).auto_max_iter(None);
        settings.auto_fallback = AutoFallback::default();
        settings.format = self.format.or((self.format_rule() != AutoRule::Never).then_some(scene.format()));
        settings
            .max_iter(self.max_iter.or((self.max_iter_rule() != AutoRule::Never).then_some(scene.max_iter())))
    }

    fn format_rule(&self) -> AutoRule {
        self.rule(self.format.is_some(), self.auto_format, self.auto_fallback.format)
    }

    fn max_iter_rule(&self) -> AutoRule {
        self.rule(self.max_iter.is_some(), self.auto_max_iter, self.auto_fallback.max_iter)
    }

    fn rule(&self, is_given: bool, is_auto: Option<bool>, auto_fallback: bool) -> AutoRule {
        match is_auto {
            _ if is_given => AutoRule::Never,
            Some(true) => AutoRule::Always,
            None if auto_fallback && self.preset.is_none() => AutoRule::WhereNeeded,
            _ => AutoRule::Never,
        }
    }

    /// Searches for max_iter, if that is left to `auto`. The search picks its own format, so that a view gets the same
    /// max_iter in every format.
    fn search_max_iter(&self, is_cancelled: IsCancelled) -> Result<Option<MaxIterChoice>> {
        let rule = self.max_iter_rule();
        if rule == AutoRule::Never {
            return Ok(None);
        }
        let trial = trial_scene(&self.clone().max_iter(Job::MAX_ITER).exact()?);
        // In f32, an orbit that creeps past a fixed point can stall, and seem to repeat.
        let format = candidates(&trial).find(|&format| format != Format::F32).unwrap_or(widest_format());
        // Any error in the scene is reported later, when it is rounded to its own format.
        let scene = trial.round(format).ok().filter(|scene| scene.warning().is_none());
        scene.map(|scene| max_iter::search(&scene, rule == AutoRule::WhereNeeded, is_cancelled)).transpose()
    }

    fn max_iter_note(&self, &MaxIterChoice { max_iter, has_escapes }: &MaxIterChoice) -> Option<String> {
        let least = max_iter::LEAST;
        match self.max_iter_rule() {
            _ if !has_escapes => Some(format!(
                "the view seems to lie inside the set: no pixel that was tried escapes within {} iterations",
                grouped(max_iter::SEARCH_LIMIT)
            )),
            AutoRule::Always => {
                Some(format!("{MAX_ITER} {max_iter}: more would change under 1% of the pixels"))
            }
            _ => (max_iter > least).then(|| {
                format!("{MAX_ITER} {max_iter}: {least} would leave most of the escaping pixels black")
            }),
        }
    }
}

/// The scene to sample. For a crop it is the whole frame, so that both have the same dwells, unless no format holds
/// that.
fn trial_scene(scene: &ExactScene) -> ExactScene {
    let whole = scene.for_trial(true);
    if candidates(&whole).next().is_some() { whole } else { scene.for_trial(false) }
}

/// The format for a scene, given the one that was found for its trial. It comes with a warning if it may be too coarse.
fn allowed_format(scene: &ExactScene, found: Option<Format>) -> Result<(Format, Option<String>)> {
    let risk = format!("over {TOLERANCE_PERCENT}% of the pixels may be wrong");
    match found {
        Some(format) if format != widest_format() && scene.is_resolved_by(format) => Ok((format, None)),
        _ if scene.is_resolved_by(Format::F64) && !scene.is_resolved_by(widest_format()) => Ok((
            Format::F64,
            Some(format!("{risk} in f64; a {RADIUS} of 2 to 4 allows fixed point, which is finer")),
        )),
        _ => {
            scene.require_a_format()?;
            let (format, bits) = (widest_format(), scene.spare_bits(widest_format()));
            Ok((
                format,
                Some(format!("{format} is the widest format, and has {bits} bits below a pixel; {risk}")),
            ))
        }
    }
}
