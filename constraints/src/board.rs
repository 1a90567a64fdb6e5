//! The `[board]` of a target file.

use std::num::NonZeroU8;

use serde::Deserialize;

use crate::values::{frequency, pin, pins, some_word, voltage, words};

const RESET_PORT: &str = "button";

/// The pins that a design needs to run on a board.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub struct Board {
    /// The oscillator's frequency.
    #[serde(alias = "clock_mhz", deserialize_with = "frequency")]
    pub clock_mhz: f64,
    /// The oscillator's pin.
    #[serde(deserialize_with = "pin")]
    pub clock: String,
    /// The FPGA's serial output.
    #[serde(alias = "uart_tx", deserialize_with = "pin")]
    pub uart_tx: String,
    /// The FPGA's serial input.
    #[serde(alias = "uart_rx", deserialize_with = "pin")]
    pub uart_rx: String,
    /// An LED that lights when its pin is high.
    #[serde(deserialize_with = "pin")]
    pub led: String,
    /// A reset button.
    #[serde(deserialize_with = "pin")]
    pub reset: String,
    /// Whether the button's pin is low while it is pressed.
    #[serde(alias = "reset_active_low")]
    pub reset_active_low: bool,
    /// Pins that the design must drive high, to keep another chip on the board quiet.
    #[serde(default, alias = "tie_high", deserialize_with = "pins")]
    pub tie_high: Vec<String>,
    /// The pins that the design must drive low.
    #[serde(default, alias = "tie_low", deserialize_with = "pins")]
    pub tie_low: Vec<String>,
    /// The I/O standard of all the pins, as the vendor's tools spell it.
    #[serde(alias = "io_standard", deserialize_with = "words")]
    pub io_standard: String,
    /// The voltage of the configuration bank, which Vivado warns about not knowing.
    #[serde(default, alias = "config_voltage", deserialize_with = "voltage")]
    pub config_voltage: Option<f64>,
    /// What openFPGALoader calls the board.
    #[serde(default, alias = "loader_board", deserialize_with = "some_word")]
    pub loader_board: Option<String>,
    /// The FPGA's place in the JTAG chain, from 1, for Quartus's programmer.
    #[serde(default, alias = "jtag_position")]
    pub jtag_position: Option<NonZeroU8>,
    /// The port that the UART usually gets on the host.
    #[serde(default, alias = "serial_port")]
    pub serial_port: Option<String>,
    /// What someone at the board needs to know, for the generated README.
    #[serde(default)]
    pub notes: String,
    /// Where the pins come from.
    #[serde(default)]
    pub source: String,
}

impl Board {
    /// The board top's ports, each with its pin.
    pub fn pins(&self) -> Vec<(String, &str)> {
        let signals = self.signals().map(|(port, pin)| (port.into(), pin));
        signals.into_iter().chain(self.tied().map(|pin| (tied_port(pin), pin))).collect()
    }

    /// The pins that a design with a screen has too. There the buttons steer the picture, and none resets it.
    pub(crate) fn pins_beside_video(&self) -> impl Iterator<Item = (String, &str)> {
        self.pins().into_iter().filter(|(port, _)| port != RESET_PORT)
    }

    /// The ports that are held at one level, each with whether that is high.
    pub(crate) fn ties(&self) -> Vec<(String, bool)> {
        let high = self.tie_high.iter().map(|pin| (tied_port(pin), true));
        high.chain(self.tie_low.iter().map(|pin| (tied_port(pin), false))).collect()
    }

    /// Whether it seems to be the same board as `other`, and doesn't tie high a pin that `other` does.
    /// A board has many LEDs and buttons to choose from, so those say nothing.
    pub(crate) fn lacks_ties_of(&self, other: &Self) -> bool {
        [&self.clock, &self.uart_rx, &self.uart_tx] == [&other.clock, &other.uart_rx, &other.uart_tx]
            && other.tie_high.iter().any(|pin| !self.tie_high.contains(pin))
    }

    pub(crate) fn shared_pin(&self) -> Option<&str> {
        let pins: Vec<_> = self.pins().into_iter().map(|(_, pin)| pin).collect();
        pins.iter().copied().find(|pin| pins.iter().filter(|&other| other == pin).count() > 1)
    }

    fn signals(&self) -> [(&'static str, &str); 5] {
        [
            ("oscillator", &self.clock),
            (RESET_PORT, &self.reset),
            ("uart_rx", &self.uart_rx),
            ("uart_tx", &self.uart_tx),
            ("led", &self.led),
        ]
    }

    fn tied(&self) -> impl Iterator<Item = &str> {
        self.tie_high.iter().chain(&self.tie_low).map(String::as_str)
    }
}

fn tied_port(pin: &str) -> String {
    format!("tied_{}", pin.replace('-', "_"))
}
