//! The syntax of a setting's value: how it is parsed, and how it is printed.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use mandelpipe_hdl::Choice;

use super::parse::{self, Parsed};

/// What a front end must know of a value, apart from how to parse it.
#[derive(Clone, Debug)]
pub(crate) enum Kind {
    /// Off unless it is named.
    Flag,
    /// True or false, and true if it is only named.
    Switch,
    /// A number or a word, which may start with a minus sign.
    Value,
    /// A width and a height.
    Size,
    /// Any text, such as the name of a file to write.
    Text,
    /// A built-in name, or a file to read. A settings file that names one has it looked for beside itself first.
    Input,
    /// One of these, each with its names and its help.
    Choice(Vec<(&'static [&'static str], &'static str)>),
}

type Parser<T> = Arc<dyn Fn(&OsStr) -> Parsed<T> + Send + Sync>;
type Printer<T> = Arc<dyn Fn(&T) -> OsString + Send + Sync>;

pub(crate) struct Syntax<T> {
    pub kind: Kind,
    pub value_name: &'static str,
    /// The limits of a number, which hold for a request that a program fills in too.
    pub range: Option<RangeInclusive<f64>>,
    is_list: bool,
    parse: Parser<T>,
    print: Printer<T>,
}

impl<T> Clone for Syntax<T> {
    fn clone(&self) -> Self {
        let (kind, range) = (self.kind.clone(), self.range.clone());
        Self { kind, range, parse: self.parse.clone(), print: self.print.clone(), ..*self }
    }
}

impl<T: 'static> Syntax<T> {
    pub fn new(
        value_name: &'static str,
        parse: impl Fn(&str) -> Parsed<T> + Send + Sync + 'static,
        print: impl Fn(&T) -> String + Send + Sync + 'static,
    ) -> Self {
        Self {
            kind: Kind::Value,
            value_name,
            range: None,
            is_list: false,
            parse: Arc::new(move |text| parse(text.to_str().ok_or("expected UTF-8 text")?)),
            print: Arc::new(move |value| print(value).into()),
        }
    }

    pub fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// Any number of them, with commas between.
    pub fn listed(self) -> Self {
        Self { is_list: true, ..self }
    }

    /// One of them, or `auto`, which is `None`.
    pub fn or_auto(self) -> Syntax<Option<T>> {
        let Self { value_name, parse, print, .. } = self;
        let parse = move |text: &str| match text.trim().eq_ignore_ascii_case("auto") {
            true => Ok(None),
            false => parse(text.as_ref()).map(Some).map_err(|expected| format!("{expected}, or auto")),
        };
        let print = move |value: &Option<T>| {
            value.as_ref().map_or("auto".into(), |it| print(it).display().to_string())
        };
        Syntax::new(value_name, parse, print)
    }

    /// The same, with its values as their usual text.
    pub fn into_text(self) -> Syntax<String> {
        let Self { value_name, kind, parse, print, .. } = self;
        let parse = move |text: &str| parse(text.as_ref()).map(|value| print(&value).display().to_string());
        Syntax::new(value_name, parse, String::clone).of_kind(kind)
    }

    pub(super) fn parse_all(&self, text: &OsStr) -> Parsed<Vec<T>> {
        match text.to_str().filter(|_| self.is_list) {
            Some(list) => list.split(',').map(|item| (self.parse)(item.as_ref())).collect(),
            None => (self.parse)(text).map(|value| vec![value]),
        }
    }

    pub(super) fn print_all(&self, values: impl IntoIterator<Item = T>) -> Vec<OsString> {
        let texts: Vec<_> = values.into_iter().map(|value| (self.print)(&value)).collect();
        if self.is_list && !texts.is_empty() { vec![texts.join(OsStr::new(","))] } else { texts }
    }
}

/// A value that parses and prints itself.
pub(crate) fn word<T: FromStr<Err: Display> + Display + 'static>(value_name: &'static str) -> Syntax<T> {
    Syntax::new(value_name, |text| text.parse().map_err(|cause: T::Err| cause.to_string()), T::to_string)
}

pub(crate) fn text(value_name: &'static str) -> Syntax<String> {
    word(value_name).of_kind(Kind::Text)
}

/// A path, which need not be UTF-8.
pub(crate) fn path(value_name: &'static str) -> Syntax<PathBuf> {
    let parse =
        |text: &OsStr| Some(text.into()).filter(|_| !text.is_empty()).ok_or("the name is empty".into());
    let (parse, print) = (Arc::new(parse), Arc::new(|path: &PathBuf| path.into()));
    Syntax { kind: Kind::Text, value_name, range: None, is_list: false, parse, print }
}

/// A path of [`Kind::Input`].
pub(crate) fn input(value_name: &'static str) -> Syntax<PathBuf> {
    path(value_name).of_kind(Kind::Input)
}

pub(crate) fn flag() -> Syntax<bool> {
    switch().of_kind(Kind::Flag)
}

pub(crate) fn switch() -> Syntax<bool> {
    let parse = |text: &str| text.parse().map_err(|_| "expected one of: true, false".into());
    Syntax::new("BOOL", parse, bool::to_string).of_kind(Kind::Switch)
}

/// Any of an enum's choices.
pub(crate) fn choice<T: Choice + Send + Sync>(value_name: &'static str) -> Syntax<T> {
    some_choices(value_name, |_| true)
}

/// Those of them that are allowed.
pub(crate) fn some_choices<T: Choice + Send + Sync>(
    value_name: &'static str,
    allows: fn(T) -> bool,
) -> Syntax<T> {
    let allowed = T::CHOICES.iter().copied().filter(|&choice| allows(choice));
    named_values(
        value_name,
        allowed.map(|choice| (choice, choice.names(), choice.help())).collect(),
        |choice| choice.names()[0],
    )
}

/// One of these values, each with its names and its help.
pub(crate) fn named_values<T: Copy + Send + Sync + 'static>(
    value_name: &'static str,
    choices: Vec<(T, &'static [&'static str], &'static str)>,
    name: fn(&T) -> &'static str,
) -> Syntax<T> {
    let kind = Kind::Choice(choices.iter().map(|&(_, names, help)| (names, help)).collect());
    let parse = move |text: &str| {
        let found = choices.iter().find(|(_, names, _)| names.iter().any(|it| it.eq_ignore_ascii_case(text)));
        let names = || choices.iter().map(|(_, names, _)| names[0]).collect::<Vec<_>>().join(", ");
        found.map(|&(value, ..)| value).ok_or_else(|| format!("expected one of: {}", names()))
    };
    Syntax::new(value_name, parse, move |value| name(value).into()).of_kind(kind)
}

/// Any whole number that the type holds.
pub(crate) fn whole<T: TryFrom<u64> + Display + 'static>(value_name: &'static str) -> Syntax<T> {
    Syntax::new(value_name, parse::whole, T::to_string)
}

pub(crate) fn whole_in(value_name: &'static str, range: RangeInclusive<u32>) -> Syntax<u32> {
    within(value_name, "a whole number", range, |text| parse::whole(text).ok())
}

pub(crate) fn real_in(value_name: &'static str, range: RangeInclusive<f64>) -> Syntax<f64> {
    within(value_name, "a number", range, |text| parse::plain(text).trim().parse().ok())
}

fn within<T: Copy + PartialOrd + Display + Into<f64> + Send + Sync + 'static>(
    value_name: &'static str,
    what: &'static str,
    range: RangeInclusive<T>,
    parse: fn(&str) -> Option<T>,
) -> Syntax<T> {
    let (least, most) = (*range.start(), *range.end());
    let parse = move |text: &str| {
        let number = parse(text).filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected {what} from {least} to {most}"))
    };
    Syntax { range: Some(least.into()..=most.into()), ..Syntax::new(value_name, parse, T::to_string) }
}

/// A signal's value, up to `most`.
pub(crate) fn bits(most: u32) -> Syntax<u32> {
    let parse = move |text: &str| {
        let number = parse::bits(text).filter(|&number| number <= most);
        number.ok_or_else(|| {
            format!("expected a number from 0 to {most}, or its bits after 0b, as in {most:#b}")
        })
    };
    Syntax::new("BITS", parse, u32::to_string)
}

/// A width and a height.
pub(crate) fn size() -> Syntax<(u32, u32)> {
    Syntax::new("WxH", parse::resolution, |(width, height)| format!("{width}x{height}")).of_kind(Kind::Size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_are_never_taken_for_a_decimal_number() {
        for text in ["11", "0xB", "0b1011", "0B10_11"] {
            assert_eq!(bits(15).parse_all(text.as_ref()), Ok(vec![11]), "{text}");
        }
        for text in ["0011", "1111", "0b", "0b2", "16", "4'b1111", ""] {
            assert!(bits(15).parse_all(text.as_ref()).is_err(), "{text}");
        }
    }
}
