//! One row of a table of settings.

use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::parse::Parsed;
use super::syntax::{Kind, Syntax};
use crate::{Error, Result, Setting};

pub(super) type Check = Arc<dyn Fn(&OsStr) -> Parsed<()> + Send + Sync>;

/// All that a front end needs to know of a setting.
#[derive(Clone)]
pub(crate) struct Spec {
    pub setting: Setting,
    pub kind: Kind,
    /// What help shows in place of its value.
    pub value_name: &'static str,
    /// Its doc comment, of which help shows the first paragraph. With none, help leaves the setting out.
    pub help: &'static str,
    pub heading: Option<&'static str>,
    pub short: Option<char>,
    pub alias: Option<&'static str>,
    /// Whether each value adds to those before it, and doesn't replace them.
    pub repeats: bool,
    pub range: Option<RangeInclusive<f64>>,
    /// The settings that can't be given with it.
    pub excludes: &'static [Setting],
    /// The settings that, when they are given, make a file's value for this one stale.
    pub overridden_by: &'static [Setting],
    pub(super) check: Check,
}

impl Spec {
    pub fn new<T: 'static>(setting: Setting, syntax: &Syntax<T>, help: &'static str) -> Self {
        let parser = syntax.clone();
        Self {
            setting,
            kind: syntax.kind.clone(),
            value_name: syntax.value_name,
            help,
            heading: None,
            short: None,
            alias: None,
            repeats: false,
            range: syntax.range.clone(),
            excludes: &[],
            overridden_by: &[],
            check: Arc::new(move |text| parser.parse_all(text).map(drop)),
        }
    }

    /// Says what was expected, if the text is no value of this setting. It reads no file.
    pub fn check(&self, text: &OsStr) -> Parsed<()> {
        (self.check)(text)
    }
}

type Setter<G> = Box<dyn Fn(&mut G, &OsStr) -> Result<()>>;
type Getter<G> = Box<dyn Fn(&G) -> Vec<OsString>>;

/// A setting, and the way to its value in a `G`.
pub(crate) struct Field<G> {
    pub spec: Spec,
    pub(super) set: Setter<G>,
    pub(super) get: Getter<G>,
}

/// A struct's field that holds a `T`: always, or perhaps, or any number of them.
pub(crate) trait Slot<T> {
    const REPEATS: bool = false;

    fn items(&self) -> &[T];
    fn put(&mut self, value: T);
}

impl<T> Slot<T> for T {
    fn items(&self) -> &[T] {
        std::slice::from_ref(self)
    }

    fn put(&mut self, value: T) {
        *self = value;
    }
}

impl<T> Slot<T> for Option<T> {
    fn items(&self) -> &[T] {
        self.as_slice()
    }

    fn put(&mut self, value: T) {
        *self = Some(value);
    }
}

impl<T> Slot<T> for Vec<T> {
    const REPEATS: bool = true;

    fn items(&self) -> &[T] {
        self
    }

    fn put(&mut self, value: T) {
        self.push(value);
    }
}

/// The row for a field that holds a setting's value just as it is parsed.
pub(crate) fn field<T: Clone + 'static, S: Slot<T> + 'static>(
    setting: Setting,
    syntax: Syntax<T>,
) -> Field<S> {
    let put = |slot: &mut S, value| {
        slot.put(value);
        Ok(())
    };
    let mut field = Field::new(setting, syntax, |slot: &S| slot.items().to_vec(), put);
    field.spec.repeats = S::REPEATS;
    field
}

pub(super) fn refused(setting: Setting, text: &OsStr, why: String) -> Error {
    Error::about(setting, format!("{}: {why}", text.display()))
}

impl<G: 'static> Field<G> {
    /// A row with its own ways to get and to set its values.
    pub fn new<T: 'static, I: IntoIterator<Item = T>>(
        setting: Setting,
        syntax: Syntax<T>,
        get: impl Fn(&G) -> I + 'static,
        set: impl Fn(&mut G, T) -> Result<()> + 'static,
    ) -> Self {
        let printer = syntax.clone();
        Self {
            spec: Spec::new(setting, &syntax, ""),
            get: Box::new(move |group| printer.print_all(get(group))),
            set: Box::new(move |group, text| {
                let values = syntax.parse_all(text).map_err(|why| refused(setting, text, why))?;
                values.into_iter().try_for_each(|value| set(group, value))
            }),
        }
    }

    pub(super) fn get(&self, group: &G) -> Vec<OsString> {
        (self.get)(group)
    }

    pub(super) fn set(&self, group: &mut G, text: &OsStr) -> Result<()> {
        (self.set)(group, text)
    }

    pub(super) fn inside<O: 'static>(self, inner: fn(&O) -> &G, inner_mut: fn(&mut O) -> &mut G) -> Field<O> {
        let Self { spec, get, set } = self;
        Field {
            spec,
            get: Box::new(move |outer| get(inner(outer))),
            set: Box::new(move |outer, text| set(inner_mut(outer), text)),
        }
    }

    /// For help that is not the field's doc comment.
    pub fn help(self, help: &'static str) -> Self {
        Self { spec: Spec { help, ..self.spec }, ..self }
    }

    pub fn under(self, heading: &'static str) -> Self {
        Self { spec: Spec { heading: Some(heading), ..self.spec }, ..self }
    }

    pub fn short(self, letter: char) -> Self {
        Self { spec: Spec { short: Some(letter), ..self.spec }, ..self }
    }

    pub fn alias(self, alias: &'static str) -> Self {
        Self { spec: Spec { alias: Some(alias), ..self.spec }, ..self }
    }

    pub fn repeated(self) -> Self {
        Self { spec: Spec { repeats: true, ..self.spec }, ..self }
    }

    pub fn excludes(self, excludes: &'static [Setting]) -> Self {
        Self { spec: Spec { excludes, ..self.spec }, ..self }
    }

    pub fn overridden_by(self, overridden_by: &'static [Setting]) -> Self {
        Self { spec: Spec { overridden_by, ..self.spec }, ..self }
    }
}
