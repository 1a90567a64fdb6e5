//! Settings as text, and as the words of a command.

use std::ffi::{OsStr, OsString};

use serde::{Serialize, Serializer};

use super::{Kind, Spec, Syntax};
use crate::Result;
use crate::error::{require, require_within};
use crate::setting::Setting;
use crate::text::shell_word;

/// Settings with their values as text, in order. One that repeats is there once for each value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Values(Vec<Value>);

#[derive(Clone, Debug)]
struct Value {
    setting: Setting,
    text: OsString,
    is_switch: bool,
    /// The file and the line that set it.
    origin: Option<String>,
}

/// A map from keys to texts.
impl Serialize for Values {
    fn serialize<S: Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
        to.collect_map(self.iter().map(|(setting, text)| (setting.key(), text)))
    }
}

impl Values {
    pub fn push(&mut self, spec: &Spec, text: impl Into<OsString>, origin: Option<String>) {
        let is_switch = matches!(spec.kind, Kind::Flag | Kind::Switch);
        self.0.push(Value { setting: spec.setting, text: text.into(), is_switch, origin });
    }

    /// The same with this value, if there is one, in place of any that the setting has.
    pub fn with(self, setting: Setting, value: Option<impl ToString>) -> Self {
        let of_text = |text: String| Value { setting, text: text.into(), is_switch: false, origin: None };
        self.overlaid(Self(value.iter().map(ToString::to_string).map(of_text).collect()))
    }

    /// The same with a switch turned off.
    pub fn with_off(self, setting: Setting) -> Self {
        self.overlaid(Self(vec![Value { setting, text: "false".into(), is_switch: true, origin: None }]))
    }

    /// The same, but where `more` has a setting, with its values.
    pub fn overlaid(self, more: Self) -> Self {
        let mut all = self.filtered(|setting| !more.has(setting));
        all.0.extend(more.0);
        all
    }

    pub fn without(self, settings: &[Setting]) -> Self {
        self.filtered(|setting| !settings.contains(&setting))
    }

    pub fn only(self, settings: &[Setting]) -> Self {
        self.filtered(|setting| settings.contains(&setting))
    }

    pub fn filtered(mut self, keeps: impl Fn(Setting) -> bool) -> Self {
        self.0.retain(|value| keeps(value.setting));
        self
    }

    /// The same without the values that `others` has too.
    pub fn difference(mut self, others: &Self) -> Self {
        self.0.retain(|value| others.texts(value.setting).all(|text| *text != value.text));
        self
    }

    /// Of a file's values, those that `given` leaves to it: it sets neither them, nor what overrides or excludes them.
    pub fn not_overridden_by(self, given: &Self, specs: &[Spec]) -> Self {
        let is_left = |setting| {
            let is_rival = |spec: &Spec| match spec.setting == setting {
                true => spec.overridden_by.iter().chain(spec.excludes).any(|&other| given.has(other)),
                false => spec.excludes.contains(&setting) && given.has(spec.setting),
            };
            !given.has(setting) && !specs.iter().any(is_rival)
        };
        self.filtered(is_left)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, setting: Setting) -> bool {
        self.texts(setting).next().is_some()
    }

    pub fn texts(&self, setting: Setting) -> impl Iterator<Item = &OsStr> {
        self.0.iter().filter(move |value| value.setting == setting).map(|value| &*value.text)
    }

    /// A setting's last value, which its [`Spec::check`] has passed.
    pub fn get<T: 'static>(&self, setting: Setting, syntax: &Syntax<T>) -> Option<T> {
        syntax.parse_all(self.texts(setting).last()?).ok()?.pop()
    }

    /// Each setting, with its text.
    pub fn iter(&self) -> impl Iterator<Item = (Setting, String)> {
        self.0.iter().map(|value| (value.setting, value.text.to_string_lossy().into()))
    }

    /// The file and the line that set a setting, if it came from a file.
    pub fn origin(&self, setting: Setting) -> Option<&str> {
        self.0.iter().rfind(|value| value.setting == setting)?.origin.as_deref()
    }

    /// Refuses a number that is out of its range, and settings that exclude each other.
    pub fn validate(&self, specs: &[Spec]) -> Result<()> {
        for Spec { setting, range, .. } in specs {
            let numbers = self.texts(*setting).filter_map(|text| text.to_str()?.parse::<f64>().ok());
            for (number, range) in numbers.filter_map(|number| Some((number, range.clone()?))) {
                require_within(*setting, number, range)?;
            }
        }
        for spec in specs.iter().filter(|spec| self.has(spec.setting)) {
            for &other in spec.excludes {
                require!(!self.has(other), other, "can't be given with {}", spec.setting);
            }
        }
        Ok(())
    }

    /// As flags.
    fn words(&self) -> Vec<String> {
        let words = |Value { setting, text, is_switch, .. }: &Value| {
            let (flag, text) = (setting.flag(), text.to_string_lossy());
            match &*text {
                "true" if *is_switch => vec![flag],
                _ if *is_switch || text.starts_with('-') => vec![format!("{flag}={text}")],
                _ => vec![flag, text.into()],
            }
        };
        self.0.iter().flat_map(words).collect()
    }

    /// As flags, for a shell.
    pub fn flags(&self) -> String {
        self.words().iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
    }

    /// The shell command that runs one of mandelpipe's commands with these settings.
    pub fn command(&self, name: &str) -> String {
        format!("mandelpipe {name} {}", self.flags()).trim_end().into()
    }
}
