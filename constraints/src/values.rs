//! The values in a target file, each checked as it is read.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

pub(crate) fn frequency<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    let mhz = f64::deserialize(from)?;
    if (1.0..=2000.0).contains(&mhz) {
        Ok(mhz)
    } else {
        Err(D::Error::custom(format!("{mhz}: expected 1 to 2000 MHz")))
    }
}

pub(crate) fn some_frequency<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    frequency(from).map(Some)
}

pub(crate) fn voltage<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    match f64::deserialize(from)? {
        volts if [1.5, 1.8, 2.5, 3.3].contains(&volts) => Ok(Some(volts)),
        volts => Err(D::Error::custom(format!("{volts}: expected 1.5, 1.8, 2.5 or 3.3"))),
    }
}

/// Text that goes into scripts as it is, so it may hold nothing that a script would act on.
fn plain<'de, D: Deserializer<'de>>(from: D, extra: &str) -> Result<String, D::Error> {
    let text = String::deserialize(from)?.trim().to_string();
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c));
    match is_plain && text.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        true => Ok(text),
        false => Err(D::Error::custom(format!("{text:?}: expected a name of letters, digits and `{extra}`"))),
    }
}

pub(crate) fn word<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    plain(from, "-_")
}

pub(crate) fn words<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    plain(from, "-_. ")
}

pub(crate) fn some_word<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    word(from).map(Some)
}

pub(crate) fn some_words<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    words(from).map(Some)
}

/// A memory bank as Vitis names it, such as `DDR[1]` or `HBM[0:3]`.
fn bank<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    plain(from, "_[]:")
}

pub(crate) fn banks<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    struct BankName(#[serde(deserialize_with = "bank")] String);
    Ok(Vec::<BankName>::deserialize(from)?.into_iter().map(|bank| bank.0).collect())
}

/// A pin in capitals, and without the `PIN_` that Quartus and the manuals of its boards put in front.
pub(crate) fn pin<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let name = word(from)?.to_ascii_uppercase();
    match name.trim_start_matches("PIN_") {
        "" => Err(D::Error::custom(format!("{name:?}: expected a pin, such as \"V11\""))),
        pin => Ok(pin.into()),
    }
}

pub(crate) fn some_pin<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    pin(from).map(Some)
}

pub(crate) fn pins<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    struct PinName(#[serde(deserialize_with = "pin")] String);
    Ok(Vec::<PinName>::deserialize(from)?.into_iter().map(|pin| pin.0).collect())
}
