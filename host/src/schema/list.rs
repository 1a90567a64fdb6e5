//! Several values for one setting: a list such as `1,2,4`, whose items may be ranges such as `2..8`.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::field::{Check, Field, Spec, refused};
use super::parse::{self, Parsed};
use super::syntax::Kind;
use crate::Setting;

const FORMS: &str = "a list is like 1,2,4, and a range like 2..8, 2..16:2, 1..64:x2 or q4.14..q4.21";
/// What a range of fixed-point formats has before each number.
const FIXED_POINT: &str = "q4.";

/// The settings that have several values.
pub(crate) type Lists = HashMap<Setting, ValueList>;

#[derive(Clone, Debug)]
pub(crate) struct ValueList {
    text: String,
    items: Vec<Item>,
}

#[derive(Clone, Debug)]
enum Item {
    One(String),
    Range { prefix: &'static str, first: u32, last: u32, step: Step },
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Add(u32),
    Multiply(u32),
}

impl<G: 'static> Field<G> {
    /// The same row, which takes a list of its values too.
    pub(super) fn or_list(self, lists: fn(&G) -> &Lists, lists_mut: fn(&mut G) -> &mut Lists) -> Self {
        let Self { spec, get, set } = self;
        let (setting, to_check, to_set) = (spec.setting, spec.clone(), spec.clone());
        let get = move |group: &G| match lists(group).get(&setting) {
            Some(list) => vec![list.to_string().into()],
            None => get(group),
        };
        let set = move |group: &mut G, text: &OsStr| {
            lists_mut(group).remove(&setting);
            match ValueList::parse(&to_set, text).map_err(|why| refused(setting, text, why))? {
                Some(list) => _ = lists_mut(group).insert(setting, list),
                None => set(group, text)?,
            }
            Ok(())
        };
        let check: Check = Arc::new(move |text| ValueList::parse(&to_check, text).map(drop));
        Self { spec: Spec { check, ..spec }, get: Box::new(get), set: Box::new(set) }
    }
}

impl ValueList {
    /// Reads values of the setting that `spec` describes. Returns `None` for a lone value.
    fn parse(spec: &Spec, text: &OsStr) -> Parsed<Option<Self>> {
        let is_file = matches!(spec.kind, Kind::Input);
        let is_list = |text: &&str| match is_file {
            true => text.contains(',') && !Path::new(text).is_file(),
            false => text.contains(',') || text.contains(".."),
        };
        let Some(text) = text.to_str().filter(is_list) else {
            let is_number = text.to_string_lossy().starts_with(|c: char| c.is_ascii_digit());
            let explained = |expected| if is_number { format!("{expected}; {FORMS}") } else { expected };
            return spec.check(text).map(|()| None).map_err(explained);
        };
        let text = if is_file { text.into() } else { parse::plain(text) };
        let item = |text: &str| if is_file { Item::one(spec, text) } else { Item::parse(spec, text) };
        let items = text.trim_end().split_terminator(',').map(str::trim).map(item).collect::<Parsed<_>>()?;
        Ok(Some(Self { text, items }))
    }

    /// The number of values, without making them. One that is there twice counts twice.
    pub fn count(&self) -> usize {
        self.items.iter().map(|item| item.numbers().count().max(1)).sum()
    }

    /// Each value once, in the order given.
    pub fn values(&self) -> Vec<String> {
        let of_item = |item: &Item| match item {
            Item::One(text) => vec![text.clone()],
            Item::Range { prefix, .. } => item.numbers().map(|number| format!("{prefix}{number}")).collect(),
        };
        let mut seen = HashSet::new();
        self.items.iter().flat_map(of_item).filter(|value| seen.insert(value.clone())).collect()
    }
}

impl fmt::Display for ValueList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Item {
    fn one(spec: &Spec, text: &str) -> Parsed<Self> {
        if text.is_empty() {
            return Err("the list has an empty item".into());
        }
        spec.check(text.as_ref()).map_err(|expected| format!("{text}: {expected}"))?;
        Ok(Self::One(text.into()))
    }

    fn parse(spec: &Spec, text: &str) -> Parsed<Self> {
        // "1,024" is one number with its digits grouped, and not a list of 1 and 24.
        if let [b'0', b'0'..=b'9', ..] = text.as_bytes() {
            return Err(format!("{text}: commas separate the values, so write a number without any"));
        }
        let Some((first, rest)) = text.split_once("..") else {
            return Self::one(spec, text);
        };
        let (last, step) =
            rest.trim_start_matches('=').split_once(':').unwrap_or((rest.trim_start_matches('='), "1"));
        let [first, last, step] = [first, last, step].map(|part| part.trim().to_ascii_lowercase());
        let prefix = if first.starts_with(FIXED_POINT) { FIXED_POINT } else { "" };
        let number = |end: &str| {
            let number = end.strip_prefix(prefix).and_then(|digits| parse::whole(digits).ok());
            let number = number.ok_or_else(|| {
                format!("{text}: a range is of whole numbers or of formats in fixed point; {FORMS}")
            })?;
            Self::one(spec, end).map(|_| number)
        };
        let (first, last): (u32, u32) = (number(&first)?, number(&last)?);
        let step = match step.strip_prefix(['x', '*']) {
            Some(factor) => {
                parse::whole(factor).ok().filter(|&factor| factor > 1 && first > 0).map(Step::Multiply)
            }
            None => parse::whole(&step).ok().filter(|&step| step > 0).map(Step::Add),
        };
        match step {
            _ if first > last => Err(format!("{text}: a range starts with its lower end")),
            None => Err(format!("{text}: this step never reaches the range's end; {FORMS}")),
            Some(step) => Ok(Self::Range { prefix, first, last, step }),
        }
    }

    /// A range's numbers. A lone value has none.
    fn numbers(&self) -> impl Iterator<Item = u32> {
        let range = match *self {
            Self::One(_) => None,
            Self::Range { first, last, step, .. } => Some((first, last, step)),
        };
        range.into_iter().flat_map(|(first, last, step)| {
            let next = move |&number: &u32| match step {
                Step::Add(more) => number.checked_add(more),
                Step::Multiply(factor) => number.checked_mul(factor),
            };
            std::iter::successors(Some(first), next).take_while(move |&number| number <= last)
        })
    }
}
