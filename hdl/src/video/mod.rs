//! What surrounds a streaming core on a board with a screen: a file for each block.
//!
//! Each module here has one clock. The board's top module, a template, joins them through synchronisers and
//! through RAMs with a clock for each port.
//!
//! Each clock-domain crossing in that template is safe for its own reason:
//!
//! - While the core computes each row just before it is shown, a row of the shade RAM is read only after it has been written, and is written again
//!   only after it has been read. In a frame buffer or the host's palette, a collision can spoil one pixel for one frame.
//! - The signals for a row written, a row shown and a frame shown, and the echo of the last, are single bits that change
//!   at most once a line. Both sides restart their counts in every frame.
//! - The choice of palette and the resets are single bits.
//! - The serialiser's clock and the pixel clock come from one PLL. The end of the reset tells the serialiser their
//!   phase, and it takes each symbol in the middle of its five clocks. nextpnr doesn't time this path.
//!
//! The tests run the core at 7 to 311 MHz, unrelated to the pixel clock, but a simulator has no metastability.

mod buttons;
mod interfaces;
mod loader;
mod navigator;
mod scanout;
mod shell;
mod tmds;
mod transmitter;
mod view;
mod writer;

use crate::emit::{self, VerilogFile};
use crate::spec::design::Design;
use crate::spec::video::{Move, Raster};

/// How the picture leaves the part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signalling {
    /// As TMDS, on four pairs.
    Dvi,
    /// As colours and syncs, for a resistor ladder.
    Vga,
    /// The same with a clock and a data enable, for an ADV7513, which is set up over I²C.
    Adv7513,
}

/// All that the circuits around the core are made from.
#[derive(Clone, Debug)]
pub struct VideoShell {
    /// The mode, and the RAM before the screen.
    pub raster: Raster,
    /// How the picture leaves.
    pub signalling: Signalling,
    /// The core's clock.
    pub clock_hz: u32,
    /// The length of a bit on the serial line.
    pub clocks_per_bit: u32,
    /// How many buttons there are: at least one.
    pub buttons: u32,
    /// Each move that the buttons make, with a bit set for each button that it takes.
    pub chords: Vec<(Move, u32)>,
    /// The writes that a host would make to show the scene that the board starts on.
    pub start: Vec<(u32, u32)>,
}

impl VideoShell {
    /// A file for each kind of module, the core's too, sorted by name. Its stream must have one dwell in a beat.
    pub fn verilog(&self, design: &Design) -> Vec<VerilogFile> {
        let mut tops = vec![shell::module(design, self), scanout::module(self.raster)];
        match self.signalling {
            Signalling::Dvi => tops.extend([tmds::encoder(), tmds::serialiser()]),
            Signalling::Vga => {}
            Signalling::Adv7513 => tops.push(transmitter::module(self.clock_hz)),
        }
        let mut files: Vec<_> =
            tops.iter().flat_map(|top| emit::files(top, design.name().as_str())).collect();
        files.sort_by(|a, b| a.name.cmp(&b.name));
        files
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::video::VideoMode;
    use crate::{Format, FramePort, Schedule};

    /// The builder refuses a circuit with a loose end, and each of these takes other branches.
    #[test]
    fn every_kind_of_shell_builds() {
        let formats = [Format::F32, Format::F64, Format::fixed(8).unwrap(), Format::fixed(60).unwrap()];
        let formats =
            |n: usize| Format::fixed(20 * n as u32 + 61).filter(|_| n % 7 == 1).unwrap_or(formats[n % 4]);
        let signallings = [Signalling::Dvi, Signalling::Vga, Signalling::Adv7513];
        for n in 0..60 {
            let design = Design::builder().port(FramePort::Stream).units(1).format(formats(n));
            let schedule = if n % 7 == 0 { Schedule::Line } else { Schedule::Ring };
            let design = design.dwell_bits(8 << (n / 4 % 3)).schedule(schedule).build().unwrap();
            let mode = VideoMode::ALL[n % 5];
            let shell = VideoShell {
                raster: Raster { mode, rows: [2, 3, 128, mode.height][n / 5 % 4] },
                signalling: signallings[n % 3],
                clock_hz: 50_000_000,
                clocks_per_bit: 50,
                buttons: 3,
                chords: Move::ALL.iter().copied().zip(1..).take(n % 8).collect(),
                start: Vec::new(),
            };
            let has = |kind: &str| {
                shell.verilog(&design).iter().any(|file| file.name == format!("mandelpipe_{kind}.v"))
            };
            assert!(has("video_shell") && has("tmds_encoder") == (shell.signalling == Signalling::Dvi));
        }
    }
}
