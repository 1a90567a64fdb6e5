//! The `[video]` of a target file: a board's connector, and the buttons that steer the picture.

use std::num::NonZeroU8;

use mandelpipe_hdl::{Move, Signalling};
use serde::Deserialize;

use crate::values::{pins, some_pin, some_words};

/// A chord is a mask of this many bits at most.
const MOST_BUTTONS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum ConnectorKind {
    Dvi,
    Vga,
    Adv7513,
}

/// The pins that a board shows a picture with.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Connector {
    connector: ConnectorKind,
    /// From the least significant bit. For DVI, the positive pin of the pair.
    #[serde(deserialize_with = "pins")]
    red: Vec<String>,
    #[serde(deserialize_with = "pins")]
    green: Vec<String>,
    #[serde(deserialize_with = "pins")]
    blue: Vec<String>,
    #[serde(default, deserialize_with = "some_pin")]
    clock: Option<String>,
    #[serde(default, deserialize_with = "some_pin")]
    hsync: Option<String>,
    #[serde(default, deserialize_with = "some_pin")]
    vsync: Option<String>,
    #[serde(default, deserialize_with = "some_pin")]
    enable: Option<String>,
    #[serde(default, deserialize_with = "some_pin")]
    scl: Option<String>,
    #[serde(default, deserialize_with = "some_pin")]
    sda: Option<String>,
    /// The I/O standard of all these pins, if it is not the board's.
    #[serde(default, alias = "io_standard", deserialize_with = "some_words")]
    pub(crate) io_standard: Option<String>,
    /// The drive strength of all these pins in mA, if it is not the tool's default.
    #[serde(default)]
    pub(crate) drive: Option<NonZeroU8>,
    #[serde(default)]
    buttons: Buttons,
    /// What someone at the board needs to know, for the generated README.
    #[serde(default)]
    pub notes: String,
    /// Where the pins come from.
    #[serde(default)]
    pub source: String,
}

/// For each move, the pins that must be pressed together, and no others.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
struct Buttons {
    #[serde(deserialize_with = "pins")]
    up: Vec<String>,
    #[serde(deserialize_with = "pins")]
    down: Vec<String>,
    #[serde(deserialize_with = "pins")]
    left: Vec<String>,
    #[serde(deserialize_with = "pins")]
    right: Vec<String>,
    #[serde(alias = "zoom_in", deserialize_with = "pins")]
    zoom_in: Vec<String>,
    #[serde(alias = "zoom_out", deserialize_with = "pins")]
    zoom_out: Vec<String>,
    #[serde(deserialize_with = "pins")]
    home: Vec<String>,
    /// The buttons that are low while they are pressed.
    #[serde(alias = "active_low", deserialize_with = "pins")]
    active_low: Vec<String>,
}

/// A button or a switch.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Button {
    /// The board top's port.
    pub port: String,
    /// Its pin.
    pub pin: String,
    /// Whether that is low while it is pressed.
    pub is_active_low: bool,
}

impl Connector {
    /// How the picture leaves.
    pub fn signalling(&self) -> Signalling {
        match self.connector {
            ConnectorKind::Dvi => Signalling::Dvi,
            ConnectorKind::Vga => Signalling::Vga,
            ConnectorKind::Adv7513 => Signalling::Adv7513,
        }
    }

    /// The bits of red, green and blue that reach the screen.
    pub fn depths(&self) -> [u32; 3] {
        self.colours()
            .map(|(_, pins)| if self.connector == ConnectorKind::Dvi { 8 } else { pins.len() as u32 })
    }

    /// The board top's ports to the connector, each with its pin.
    pub fn pins(&self) -> Vec<(String, &str)> {
        let bit = |colour: &str, n: usize| match self.connector {
            ConnectorKind::Dvi => format!("video_{colour}"),
            ConnectorKind::Vga | ConnectorKind::Adv7513 => format!("video_{colour}{n}"),
        };
        let colours = self.colours().into_iter();
        let colours = colours
            .flat_map(|(colour, pins)| pins.iter().enumerate().map(move |(n, pin)| (bit(colour, n), &**pin)));
        let others =
            self.others().into_iter().filter_map(|(name, pin)| Some((format!("video_{name}"), pin?)));
        colours.chain(others).collect()
    }

    /// Every button that some move needs.
    pub fn buttons(&self) -> Vec<Button> {
        let mut pins: Vec<_> = self.pressed().into_iter().flat_map(|(_, pins)| pins).collect();
        pins.sort();
        pins.dedup();
        let button = |pin: &String| Button {
            port: format!("button_{}", pin.replace('-', "_")),
            pin: pin.clone(),
            is_active_low: self.buttons.active_low.contains(pin),
        };
        pins.into_iter().map(button).collect()
    }

    /// Each move that the board has, with a bit for each of the [`Connector::buttons`] that it takes.
    pub fn chords(&self) -> Vec<(Move, u32)> {
        let buttons = self.buttons();
        let mask = |pins: &[String]| {
            buttons.iter().rev().fold(0, |mask, button| mask << 1 | u32::from(pins.contains(&button.pin)))
        };
        self.pressed()
            .into_iter()
            .filter(|(_, pins)| !pins.is_empty())
            .map(|(one, pins)| (one, mask(pins)))
            .collect()
    }

    /// What is wrong with it, if anything. `taken` are the board's other pins.
    pub(crate) fn mistake(&self, taken: &[&str]) -> Option<String> {
        let (name, widths, needed): (_, _, &[_]) = match self.connector {
            ConnectorKind::Dvi => ("dvi", 1..=1, &["clock"]),
            ConnectorKind::Vga => ("vga", 1..=8, &["hsync", "vsync"]),
            ConnectorKind::Adv7513 => {
                ("adv7513", 8..=8, &["clock", "hsync", "vsync", "enable", "scl", "sda"])
            }
        };
        if let Some((colour, pins)) =
            self.colours().into_iter().find(|(_, pins)| !widths.contains(&pins.len()))
        {
            let (fewest, most) = widths.into_inner();
            let wanted = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
            return Some(format!("has {} pins for `{colour}`, and {name} takes {wanted}", pins.len()));
        }
        if let Some((key, pin)) =
            self.others().into_iter().find(|(key, pin)| pin.is_some() != needed.contains(key))
        {
            return Some(match pin {
                Some(_) => format!("has `{key}`, and {name} has no such pin"),
                None => format!("lacks `{key}`, which {name} needs"),
            });
        }
        let buttons = self.buttons();
        let own =
            self.pins().into_iter().map(|(_, pin)| pin).chain(buttons.iter().map(|button| &*button.pin));
        let all: Vec<_> = own.chain(taken.iter().copied()).collect();
        if let Some(pin) = (1..all.len()).find_map(|n| all[..n].iter().find(|&&pin| pin == all[n])) {
            return Some(format!("gives the pin {pin} to two signals"));
        }
        self.mistake_in_buttons(&buttons)
    }

    fn mistake_in_buttons(&self, buttons: &[Button]) -> Option<String> {
        if buttons.len() > MOST_BUTTONS {
            return Some(format!("has {} buttons, and may have {MOST_BUTTONS}", buttons.len()));
        }
        if let Some(pin) =
            self.buttons.active_low.iter().find(|&pin| buttons.iter().all(|button| button.pin != *pin))
        {
            return Some(format!("has {pin} in `active-low`, and in no move"));
        }
        let chords = self.chords();
        let twins = |&(one, mask): &(Move, u32)| {
            let (other, _) = chords.iter().find(|&&(other, same)| other > one && same == mask)?;
            Some(format!("has the same buttons for `{one}` and `{other}`"))
        };
        chords.iter().find_map(twins)
    }

    fn colours(&self) -> [(&'static str, &[String]); 3] {
        [("red", &self.red), ("green", &self.green), ("blue", &self.blue)]
    }

    fn others(&self) -> [(&'static str, Option<&str>); 6] {
        let Self { clock, hsync, vsync, enable, scl, sda, .. } = self;
        [("clock", clock), ("hsync", hsync), ("vsync", vsync), ("enable", enable), ("scl", scl), ("sda", sda)]
            .map(|(name, pin)| (name, pin.as_deref()))
    }

    fn pressed(&self) -> [(Move, &[String]); 7] {
        let Buttons { up, down, left, right, zoom_in, zoom_out, home, .. } = &self.buttons;
        [
            (Move::Up, up),
            (Move::Down, down),
            (Move::Left, left),
            (Move::Right, right),
            (Move::ZoomIn, zoom_in),
            (Move::ZoomOut, zoom_out),
            (Move::Home, home),
        ]
    }
}
