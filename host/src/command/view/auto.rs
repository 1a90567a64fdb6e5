//! What the page leaves to `auto`, so that it follows the view.

use crate::{Design, Format, Result, SceneBuilder};

/// `auto` may reject a format that is fewer bits than this finer than the distance between two pixels.
const AMPLE_BITS: f64 = 12.0;

/// The format is `auto` unless something gives one. A picture that was saved under `auto` gives none.
pub(super) fn with_auto_format(scene: &SceneBuilder) -> Result<SceneBuilder> {
    if scene.has_saved_format() && may_have_auto_format(scene)? {
        return Ok(scene.clone().format(None).auto_format(true));
    }
    Ok(scene.clone().auto_format(scene.auto_format.or(Some(scene.preset.is_none()))))
}

/// max_iter is `auto` unless something gives one. A line or 8-bit dwells would soon fall short of `auto`'s choice,
/// so such a design starts with a number that it accepts.
pub(super) fn with_auto_max_iter(scene: SceneBuilder, design: &Design) -> Result<SceneBuilder> {
    match scene.auto_max_iter {
        Some(true) => Ok(scene),
        None if scene.preset.is_none() && design.max_iter_limit() >= u16::MAX.into() => {
            Ok(scene.auto_max_iter(true))
        }
        _ => scene.with_max_iter_for(design),
    }
}

/// A picture doesn't say who chose its format. It was the user if the format is too coarse for the view, or if a
/// faster one would plainly have done.
fn may_have_auto_format(scene: &SceneBuilder) -> Result<bool> {
    let exact = scene.exact()?;
    let faster = match exact.format() {
        saved if scene.preset.is_some() || !exact.is_resolved_by(saved) => return Ok(false),
        Format::F32 => return Ok(true),
        Format::F64 => Format::F32,
        _ => Format::F64,
    };
    let auto_choice = || scene.clone().format(None).auto_format(true).build().map(|scene| scene.format());
    Ok(exact.spare_bits(faster) < AMPLE_BITS || auto_choice()?.bits() > faster.bits())
}
