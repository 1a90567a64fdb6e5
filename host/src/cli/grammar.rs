//! Flags and their help, from the library's tables of settings.

use std::ffi::OsString;

use clap::builder::{OsStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches};

use crate::schema::{Kind, Spec, Values};
use crate::setting::as_flags;

pub(super) fn arg(spec: &Spec) -> Arg {
    let key = spec.setting.key();
    let arg = Arg::new(key).long(key).short(spec.short).aliases(spec.alias).help_heading(spec.heading);
    let arg = arg.help(help(spec.help)).hide(spec.help.is_empty());
    let checker = spec.clone();
    let parser = OsStringValueParser::new().try_map(move |text: OsString| checker.check(&text));
    let action = if spec.repeats { ArgAction::Append } else { ArgAction::Set };
    let with_value = arg.clone().value_name(spec.value_name).action(action).value_parser(parser);
    match &spec.kind {
        Kind::Flag => arg.action(ArgAction::SetTrue),
        Kind::Switch => with_value.num_args(0..=1).require_equals(true).default_missing_value("true"),
        // "-1" or "-inf" is then a value for the parser to explain, and not an unknown flag.
        Kind::Value | Kind::Size => with_value.allow_hyphen_values(true),
        Kind::Text | Kind::Input => with_value.value_hint(clap::ValueHint::AnyPath),
        Kind::Choice(choices) => {
            let value = |&(names, help): &(&[&'static str], &'static str)| {
                PossibleValue::new(names[0]).aliases(&names[1..]).help(help)
            };
            with_value.ignore_case(true).value_parser(PossibleValuesParser::new(choices.iter().map(value)))
        }
    }
}

/// A doc comment's first paragraph, as clap would write it.
fn help(doc: &str) -> String {
    let words: Vec<_> = doc.split("\n\n").take(1).flat_map(str::split_whitespace).collect();
    let text = as_flags(words.join(" ").replace('`', "").trim_end_matches('.'));
    match text.split_once(". Default: ") {
        Some((what, default)) => format!("{what} [default: {default}]"),
        None => text,
    }
}

/// What was typed.
pub(super) fn typed(matches: &ArgMatches, specs: &[Spec]) -> Values {
    let mut values = Values::default();
    for spec in
        specs.iter().filter(|spec| matches.value_source(spec.setting.key()) == Some(ValueSource::CommandLine))
    {
        matches
            .get_raw(spec.setting.key())
            .into_iter()
            .flatten()
            .for_each(|text| values.push(spec, text, None));
    }
    values
}
