//! A file as keys with values, whatever its syntax. Keys are case-insensitive, and unknown ones are ignored.

use std::fmt;
use std::rc::Rc;

use crate::text::excerpt;
use crate::{Decimal, Error, Result};

/// An angle of fewer degrees is some program's rounding error. It moves no pixel of the largest frame.
const NO_ANGLE: f64 = 1e-6;

pub(super) struct Keys {
    pub file: Rc<str>,
    all: Vec<Key>,
}

pub(super) struct Key {
    name: String,
    pub value: String,
    file: Rc<str>,
    line: usize,
}

/// The reason in a key's error message, without the key and without the clause on what mandelpipe draws.
pub(super) fn short_reason(refusal: &Error) -> String {
    let text = refusal.to_string();
    text.rsplit(": ").next().and_then(|why| why.split(", and ").next()).unwrap_or_default().into()
}

impl Keys {
    pub fn new(file: &str) -> Self {
        Self { file: file.into(), all: Vec::new() }
    }

    pub fn push(&mut self, name: &str, value: &str, line: usize) {
        self.all.push(Key {
            name: name.trim().into(),
            value: value.trim().into(),
            file: self.file.clone(),
            line,
        });
    }

    pub fn every<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a Key> {
        self.all.iter().filter(move |key| key.name.eq_ignore_ascii_case(name))
    }

    /// The last key of this name. It is for a file of commands, where each replaces those before it.
    pub fn last<'a>(&'a self, name: &'a str) -> Option<&'a Key> {
        self.every(name).next_back()
    }

    /// The key of this name. It is for a file of settings, where two different values are an error.
    pub fn only<'a>(&'a self, name: &'a str) -> Result<Option<&'a Key>> {
        let first = self.every(name).next();
        match first.zip(self.every(name).find(|key| first.is_some_and(|first| first.value != key.value))) {
            Some((first, other)) => {
                Err(other.refused(&format!("line {} gives it another value", first.line)))
            }
            None => Ok(first),
        }
    }

    /// Like [`Self::only`], but a missing key is an error. `kind` describes the file in its message.
    pub fn required<'a>(&'a self, name: &'a str, kind: &str) -> Result<&'a Key> {
        self.only(name)?
            .ok_or_else(|| Error::input(format!("{}: there is no `{name}`, which {kind} has", self.file)))
    }

    /// Whether a switch is there, and is on.
    pub fn is_on(&self, name: &str) -> Result<bool> {
        self.only(name)?.map_or(Ok(false), Key::is_on)
    }

    /// The key's number as `read` checks it, or the default if the file has no such key.
    pub fn number_or(&self, name: &str, read: fn(&Key) -> Result<Decimal>, default: f64) -> Result<Decimal> {
        self.only(name)?.map_or(Ok(Decimal::shortest(default)), read)
    }

    /// Refuses the file if a key of this name gives a rotation.
    pub fn require_upright(&self, name: &str) -> Result<()> {
        self.every(name).try_for_each(|key| key.require_upright(key.as_f64()?))
    }

    /// Refuses the file if one of these keys has another value than that of z² + c.
    pub fn require_plain(&self, plain: &[(&str, f64)]) -> Result<()> {
        plain
            .iter()
            .try_for_each(|&(name, value)| self.every(name).try_for_each(|key| key.require_plain(value)))
    }
}

impl Key {
    pub fn line(&self) -> usize {
        self.line
    }

    pub fn refused(&self, why: &str) -> Error {
        Error::input(format!("{self}: {why}"))
    }

    pub fn other_formula(&self) -> Error {
        self.refused("this is another formula, and mandelpipe draws only z² + c")
    }

    pub fn other_start(&self) -> Error {
        self.refused("this moves the first z or the plane, and mandelpipe draws only the usual set")
    }

    pub fn rotated(&self) -> Error {
        self.refused("the view is rotated or skewed, and mandelpipe draws only upright ones")
    }

    /// The numbers between any of these separators.
    pub fn numbers(&self, separators: &[char]) -> Result<Vec<Decimal>> {
        let parts = self.value.split(separators).map(str::trim);
        parts.map(|part| part.parse().map_err(|cause| self.refused(&format!("{cause}")))).collect()
    }

    /// Exactly `N` numbers between any of these separators.
    pub fn array<const N: usize>(&self, separators: &[char]) -> Result<[Decimal; N]> {
        self.numbers(separators)?.try_into().map_err(|_| self.refused(&format!("expected {N} numbers")))
    }

    pub fn number(&self) -> Result<Decimal> {
        self.array(&[]).map(|[number]| number)
    }

    pub fn positive(&self) -> Result<Decimal> {
        Some(self.number()?).filter(Decimal::is_positive).ok_or_else(|| self.refused("must be above 0"))
    }

    pub fn count(&self) -> Result<Decimal> {
        let is_count =
            |number: &Decimal| number.nearest() >= 0.0 && number.nearest().floor() == number.nearest();
        Some(self.number()?).filter(is_count).ok_or_else(|| self.refused("expected a whole number"))
    }

    /// A radius, from its square.
    pub fn root(&self) -> Result<Decimal> {
        Ok(Decimal::shortest(self.positive()?.nearest().min(f64::MAX).sqrt()))
    }

    /// The value as an `f64`. False is 0, and true is 1.
    pub fn as_f64(&self) -> Result<f64> {
        match &*self.value.to_lowercase() {
            "false" | "#f" => Ok(0.0),
            "true" | "#t" => Ok(1.0),
            _ => Ok(self.number()?.nearest()),
        }
    }

    pub fn is_on(&self) -> Result<bool> {
        Ok(self.as_f64()? != 0.0)
    }

    pub fn require_plain(&self, value: f64) -> Result<()> {
        if self.as_f64()? == value { Ok(()) } else { Err(self.other_formula()) }
    }

    /// Refuses the key if `degrees`, which is one of its numbers, rotates the view.
    pub fn require_upright(&self, degrees: f64) -> Result<()> {
        let from_upright = ((degrees + 180.0).rem_euclid(360.0) - 180.0).abs();
        if from_upright < NO_ANGLE { Ok(()) } else { Err(self.rotated()) }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {} {}", self.file, self.line, excerpt(&self.name), excerpt(&self.value))
    }
}
