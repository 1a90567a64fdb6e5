//! Command lines, written out so that a reader can run something again.

use clap::ValueEnum;

use crate::setting::{COUNTERS, Setting};
use crate::text::shell_word;
use crate::{Crop, Decimal, SceneBuilder};

/// A shell command that runs mandelpipe with these arguments.
pub(crate) fn command<'a>(words: impl IntoIterator<Item = &'a String>) -> String {
    words.into_iter().fold("mandelpipe".into(), |line, word| format!("{line} {}", shell_word(word)))
}

/// The command of a request's `arguments`, if it has any, with more that win over them.
pub(crate) fn quoted(arguments: &[String], more: &[String]) -> Option<String> {
    (!arguments.is_empty()).then(|| command(arguments.iter().chain(more)))
}

/// A request's arguments, if it has any, with these values in place of any that they give for the same settings.
pub(crate) fn with_values(arguments: &[String], values: &[(Setting, String)]) -> Vec<String> {
    let keys: Vec<_> = values.iter().map(|(setting, _)| setting.key()).collect();
    let words = values.iter().flat_map(|(setting, value)| flag_words((setting.key().into(), value.clone())));
    without(arguments, &keys).into_iter().chain(words.filter(|_| !arguments.is_empty())).collect()
}

/// The arguments without these long flags, each of which takes a value.
pub(crate) fn without(arguments: &[String], flags: &[&str]) -> Vec<String> {
    let (mut words, mut kept) = (arguments.iter(), Vec::new());
    while let Some(word) = words.next() {
        let name = word.strip_prefix("--").and_then(|flag| flag.split('=').next());
        if !name.is_some_and(|name| flags.contains(&name)) {
            kept.push(word.clone());
        } else if !word.contains('=') {
            words.next();
        }
    }
    kept
}

/// The flags for what is set in `scene` and not in `given`, but for the format and the palette.
pub(crate) fn scene_words(scene: &SceneBuilder, given: &SceneBuilder) -> Vec<String> {
    let words = |scene: &SceneBuilder| {
        let pair = |[re, im]: &[Decimal; 2]| format!("{re},{im}");
        let preset = scene.preset.and_then(|preset| preset.to_possible_value());
        [
            preset.map(|preset| format!("--preset={}", preset.get_name())),
            scene.resolution.map(|(width, height)| format!("--resolution={width}x{height}")),
            scene.view.as_ref().map(|[a, b, c, d]| format!("--view={a},{b},{c},{d}")),
            scene.center.as_ref().map(|center| format!("--center={}", pair(center))),
            scene.span.as_ref().map(|span| format!("--span={span}")),
            scene.flip.map(|flip| format!("--flip={flip}")),
            scene.crop.map(|Crop { x, y, width, height }| format!("--crop={x},{y},{width},{height}")),
            scene.julia.as_ref().map(|julia| format!("--julia={}", pair(julia))),
            scene.max_iter.map(|max_iter| format!("--max-iter={max_iter}")),
            scene.radius.as_ref().map(|radius| format!("--radius={radius}")),
            scene.inclusive.map(|inclusive| format!("--inclusive={inclusive}")),
        ]
    };
    words(scene).into_iter().zip(words(given)).filter_map(|(ours, theirs)| ours.xor(theirs)).collect()
}

/// A flag and its value. That of a switch must be joined to it.
pub(crate) fn flag_words((flag, value): (String, String)) -> Vec<String> {
    match flag == COUNTERS.key() {
        true if value == "true" => vec![format!("--{flag}")],
        true => vec![format!("--{flag}={value}")],
        false => vec![format!("--{flag}"), value],
    }
}
