//! How results serialise the fields that have a richer type than their JSON.

use std::fmt::Display;
use std::path::PathBuf;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::{Design, Mismatches, Target};

type Serialized<S> = Result<<S as Serializer>::Ok, <S as Serializer>::Error>;

/// A map that keeps its order.
pub(crate) fn map<S: Serializer>(pairs: &[(&str, impl Serialize)], to: S) -> Serialized<S> {
    to.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

/// A struct's keys, each with null if there is no struct.
pub(crate) fn or_nulls<T: Default + Serialize, S: Serializer>(value: &Option<T>, to: S) -> Serialized<S> {
    match value {
        Some(value) => value.serialize(to),
        None => to.collect_map(object(&T::default()).into_iter().map(|(key, _)| (key, ()))),
    }
}

/// A struct's keys and values.
pub(crate) fn object(value: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(value) {
        Ok(Value::Object(object)) => object,
        _ => unreachable!("a struct is serialised as an object"),
    }
}

/// A design's parameters, with `_` between the words of a key.
pub(crate) fn parameters<S: Serializer>(design: &Design, to: S) -> Serialized<S> {
    design.to_builder().serialize(to)
}

pub(crate) fn text<S: Serializer>(value: &impl Display, to: S) -> Serialized<S> {
    to.collect_str(value)
}

/// Serde's own way fails on a path that isn't UTF-8.
pub(crate) fn optional_path<S: Serializer>(path: &Option<PathBuf>, to: S) -> Serialized<S> {
    path.as_deref().map(|path| path.to_string_lossy()).serialize(to)
}

pub(crate) fn name<S: Serializer>(target: &Target, to: S) -> Serialized<S> {
    to.serialize_str(&target.name)
}

pub(crate) fn count<S: Serializer>(mismatches: &Mismatches, to: S) -> Serialized<S> {
    to.serialize_u64(mismatches.count())
}

pub(crate) fn optional_count<S: Serializer>(mismatches: &Option<Mismatches>, to: S) -> Serialized<S> {
    mismatches.as_ref().map(Mismatches::count).serialize(to)
}
