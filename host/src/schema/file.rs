//! Settings files: a config file, and a generated folder's `design.toml`.

use std::path::Path;

use mandelpipe_constraints::text::{hidden_cause, unknown_key};

use super::{Kind, Spec, Values};
use crate::error::require;
use crate::setting::{OUTPUT, POWER_COMMAND, SHARD_RESULTS};
use crate::system::files::{AssignedValue, Assignment};
use crate::{Error, Result, Setting};

impl Values {
    /// The settings in a file that are among a command's `own`. Other commands' keys are passed over, so that one file
    /// can serve them all. Their values are checked if they are among the `others`.
    pub fn read(path: &Path, own: &[Spec], others: &[Spec]) -> Result<Self> {
        let (mut values, mut seen) = (Self::default(), Vec::new());
        for assignment in Assignment::read_all(path)? {
            let setting = setting_of(&assignment, own.iter().chain(others))?;
            require!(!seen.contains(&setting), "{}: {} is set twice", assignment.place, assignment.key);
            seen.push(setting);
            // Settings files get passed around, and using one must not run its author's code.
            if setting == POWER_COMMAND {
                return Err(assignment.refused(
                    "this runs a program, so a config file can't set it; give it on the command line",
                ));
            }
            if setting == SHARD_RESULTS {
                return Err(assignment.refused("only a Slurm job array's own command can set this"));
            }
            let of_setting = |spec: &&Spec| spec.setting == setting;
            let mut elsewhere = others.iter().filter(of_setting).map(|spec| checked_texts(spec, &assignment));
            let Some(spec) = own.iter().find(of_setting) else {
                elsewhere.reduce(Result::or).transpose()?;
                continue;
            };
            // A key may be a flag in one command and name a file in another, as `csv` does.
            let is_switch = matches!(assignment.value, AssignedValue::Switch(_));
            let is_others =
                |other: &Spec| of_setting(&other) && matches!(other.kind, Kind::Flag) == is_switch;
            if matches!(spec.kind, Kind::Flag) != is_switch && others.iter().any(is_others) {
                continue;
            }
            let explained = |error: Error| match elsewhere.any(|texts| texts.is_ok()) {
                true => error.with_advice("another command takes this value, as `sweep` takes lists"),
                false => error,
            };
            for text in checked_texts(spec, &assignment).map_err(explained)? {
                values.push(spec, text, Some(assignment.place.clone()));
            }
        }
        Ok(values)
    }
}

fn setting_of<'s>(assignment: &Assignment, mut specs: impl Iterator<Item = &'s Spec>) -> Result<Setting> {
    let Assignment { key, place, .. } = assignment;
    let name = assignment.plain_key();
    let by_key = Setting::ALL.iter().copied().find(|setting| setting.key().eq_ignore_ascii_case(&name));
    let by_alias = || specs.find(|spec| spec.alias == Some(&name)).map(|spec| spec.setting);
    by_key.or_else(by_alias).or((key == "o").then_some(OUTPUT)).ok_or_else(|| {
        Error::input(format!("{place}: {}", unknown_key(key, Setting::ALL.iter().map(|it| it.key()))))
    })
}

/// An assignment's values, as they would be typed on a command line, if the setting can have them.
fn checked_texts(spec: &Spec, assignment: &Assignment) -> Result<Vec<String>> {
    let texts = match (&spec.kind, &assignment.value) {
        (Kind::Flag, AssignedValue::Switch(false)) => Vec::new(),
        (_, AssignedValue::Switch(is_on)) => vec![is_on.to_string()],
        (Kind::Flag, _) => return Err(assignment.refused("expected true or false, without quotes")),
        (_, AssignedValue::List(items)) if spec.repeats => items.clone(),
        (Kind::Size, AssignedValue::List(items)) => vec![items.join("x")],
        (Kind::Input, AssignedValue::List(names)) => {
            vec![names.iter().map(|name| assignment.beside(name)).collect::<Vec<_>>().join(",")]
        }
        (_, AssignedValue::List(items)) => vec![items.join(",")],
        (Kind::Input, AssignedValue::One(name)) => vec![assignment.beside(name)],
        (_, AssignedValue::One(text)) => vec![text.clone()],
    };
    // "C:\new\table.png" is sound TOML, with a line break and a tab in it.
    let cause = hidden_cause(&assignment.written);
    if !cause.is_empty() && texts.iter().any(|text| text.contains(char::is_control)) {
        return Err(assignment.refused(&format!("this holds a control character{cause}")));
    }
    for text in &texts {
        spec.check(text.as_ref()).map_err(|expected| assignment.refused(&expected))?;
    }
    Ok(texts)
}
