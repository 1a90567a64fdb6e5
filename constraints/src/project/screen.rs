//! A project's screen, and the values that its board top is filled with.

use mandelpipe_hdl::screen::{Raster, SHADE_BITS};
use mandelpipe_hdl::{Signalling, VideoShell};
use serde::Serialize;

use super::clock_text::{ClockValues, pll_verilog};
use super::rates::BoardClocks;
use super::video_clock::VideoClock;
use crate::family::BoardTop;
use crate::flow::templates;
use crate::text::fill;
use crate::{Button, Connector};

pub(super) const TEMPLATES: &[(&str, &str)] = templates!(
    "video/NAME_board.v",
    "video/NAME_synchroniser.v",
    "video/NAME_shade_ram.v",
    "video/NAME_palette_ram.v"
);
/// The shades in a bank of the RAM, as a power of two: one block RAM of 18 Kb.
const BANK_BITS: u32 = 11;

/// What a board is to show.
#[derive(Clone, Debug)]
pub struct ScreenSetup {
    /// The mode, and the RAM before the screen.
    pub raster: Raster,
    /// The writes that a host would make to show the scene that the board starts on.
    pub start: Vec<(u32, u32)>,
    /// That scene's colour for each shade, as 0xRRGGBB.
    pub palette: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(super) struct Screen {
    pub setup: ScreenSetup,
    pub connector: Connector,
    pub clock: VideoClock,
}

#[derive(Serialize)]
pub(super) struct ScreenValues<'a> {
    mode: String,
    pixel: ClockValues,
    rows: u32,
    races: bool,
    is_dvi: bool,
    has_transmitter: bool,
    pub pins: Vec<(String, &'a str)>,
    /// Each colour's name, its top bit in {red, green, blue}, and its pins.
    colours: [(&'static str, u32, u32); 3],
    pub buttons: Vec<Button>,
    has_two_plls: bool,
    plls_verilog: Vec<String>,
    outputs_verilog: Vec<String>,
    shade_bits: u32,
    banks: u32,
    address_bits: u32,
    bank_bits: u32,
    palette: Vec<String>,
}

impl Screen {
    pub fn shell(&self, clocks: BoardClocks) -> VideoShell {
        VideoShell {
            raster: self.setup.raster,
            signalling: self.connector.signalling(),
            clock_hz: (clocks.pll.mhz * 1e6) as u32,
            clocks_per_bit: clocks.clocks_per_bit,
            buttons: self.connector.buttons().len().max(1) as u32,
            chords: self.connector.chords(),
            start: self.setup.start.clone(),
        }
    }

    pub fn values(&self, top: &BoardTop, oscillator_mhz: f64) -> ScreenValues<'_> {
        let (raster, signalling) = (self.setup.raster, self.connector.signalling());
        let (is_dvi, [red, green, blue]) = (signalling == Signalling::Dvi, self.connector.depths());
        let plls_verilog = match self.clock.plls[..] {
            [first, second] => vec![
                pll_verilog(top, first, ("oscillator", oscillator_mhz), "between_", false),
                pll_verilog(top, second, ("between_clk", first.mhz), "video_", is_dvi),
            ],
            _ => vec![pll_verilog(top, self.clock.plls[0], ("oscillator", oscillator_mhz), "video_", is_dvi)],
        };
        let output = |lane| {
            let template = top.dvi.as_ref().filter(|_| is_dvi)?.output_verilog.trim_matches(['\r', '\n']);
            Some(fill("a DVI output", template, &minijinja::context!(lane)))
        };
        ScreenValues {
            mode: raster.mode.to_string(),
            pixel: ClockValues::of(self.clock.pixel_mhz),
            rows: raster.rows,
            races: raster.races(),
            is_dvi,
            has_transmitter: signalling == Signalling::Adv7513,
            pins: self.connector.pins(),
            colours: [("red", 23, red), ("green", 15, green), ("blue", 7, blue)],
            buttons: self.connector.buttons(),
            has_two_plls: plls_verilog.len() > 1,
            plls_verilog,
            outputs_verilog: ["blue", "green", "red", "clock"].into_iter().filter_map(output).collect(),
            shade_bits: SHADE_BITS,
            banks: raster.shades().div_ceil(1 << BANK_BITS),
            address_bits: raster.address_bits(),
            bank_bits: BANK_BITS.min(raster.address_bits()),
            palette: self.setup.palette.iter().map(|colour| format!("{colour:06x}")).collect(),
        }
    }
}
