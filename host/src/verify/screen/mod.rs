//! Simulating a whole board, and decoding its video pins as a screen would.

mod standard;
mod stimulus;
mod tmds;
mod transmitter;

use mandelpipe_constraints::text::fill;
use mandelpipe_constraints::{Button, Connector, Project};
use mandelpipe_hdl::Signalling;
use serde::Serialize;
use standard::{PinLevels, Standard, TimingChecker};
pub(crate) use stimulus::BoardScript;
use tmds::DviReceiver;
use transmitter::Transmitter;

use super::external::{Build, BuildSpec, RunOptions, Sources, simulated_stages};
use super::{Simulator, verifier};
use crate::{Design, Progress, Result};

/// The relative error that the standards allow in a pixel clock.
const TOLERANCE: f64 = 0.005;
/// The samples of the pins that the testbench prints on one line. Each is ten hexadecimal digits.
const SAMPLES_IN_LINE: usize = 16;

/// A board in its testbench.
pub(crate) struct BoardTestbench {
    build: Build,
    signalling: Signalling,
    standard: &'static Standard,
    stages: u64,
    /// A description of what is checked, and in which simulator.
    pub checked: String,
}

/// The video that was decoded from a board's pins.
pub(crate) struct DecodedVideo {
    /// The timing standard that the signal was checked against.
    pub standard: &'static str,
    /// The first error in the signal. Nothing after it was decoded.
    pub fault: Option<String>,
    pub pixel_mhz: f64,
    /// The number of complete frames, and the last one's colours as 0xRRGGBB.
    pub frames: u32,
    pub picture: Vec<u32>,
}

#[derive(Serialize)]
struct BoardTestbenchValues<'a> {
    core: &'a str,
    oscillator_mhz: f64,
    baud: u32,
    is_dvi: bool,
    has_transmitter: bool,
    /// Each colour's name, and its number of pins.
    colours: [(&'static str, u32); 3],
    pins: Vec<String>,
    buttons: Vec<Button>,
    frame_clocks: u32,
    samples_in_line: usize,
}

impl BoardTestbench {
    /// Builds the testbench. `sources` must include the board's files, and `project` must have a screen.
    pub fn new(design: &Design, project: &Project, sources: &Sources, simulator: Simulator) -> Result<Self> {
        let (target, mode) = (project.target(), project.raster().expect("it has a screen").mode);
        let (board, connector): (_, &Connector) =
            target.board.as_ref().zip(target.connector()).expect("it has a screen");
        let (signalling, standard) = (connector.signalling(), Standard::of([mode.width, mode.height]));
        let [red, green, blue] = connector.depths();
        let values = BoardTestbenchValues {
            core: design.name().as_str(),
            oscillator_mhz: board.clock_mhz,
            baud: project.baud().expect("it has a board top"),
            is_dvi: signalling == Signalling::Dvi,
            has_transmitter: signalling == Signalling::Adv7513,
            colours: [("red", red), ("green", green), ("blue", blue)],
            pins: connector.pins().into_iter().map(|(port, _)| port).collect(),
            buttons: connector.buttons(),
            frame_clocks: standard.totals[0] * standard.totals[1],
            samples_in_line: SAMPLES_IN_LINE,
        };
        let bench =
            fill("the board's testbench", include_str!("../../../templates/screen/testbench.v"), &values)
                + include_str!("../../../templates/screen/primitives.v");
        let top = format!("{}_board_tb", design.name());
        let build = BuildSpec::new(design, sources, top, bench).build(simulator)?;
        let checked = verifier::checked(design, simulator, sources, Some(&build.version));
        let stages = simulated_stages(design);
        Ok(Self {
            build,
            signalling,
            standard,
            stages,
            checked: format!("{checked}, from the board's pins, with mocks of its PLLs"),
        })
    }

    pub fn warning(&self) -> Option<&str> {
        self.build.warning.as_deref()
    }

    /// Runs a script. `progress` counts simulated nanoseconds.
    pub fn run(&self, script: &BoardScript, progress: Progress<'_>) -> Result<DecodedVideo> {
        let mut sink = VideoSink::new(self.signalling, self.standard);
        let mut reported = 0;
        let on_line = |line: &str| {
            if sink.fault.is_none() {
                sink.fault = sink.line(line).err();
            }
            let now = sink.last_time.0.min(script.nanoseconds);
            if now > reported {
                progress(now - std::mem::replace(&mut reported, now));
            }
        };
        if self.build.run(&script.text, self.stages, &RunOptions::default(), on_line)?.is_stuck {
            sink.fault.get_or_insert("simulated time stopped; is there a combinational loop?".into());
        }
        Ok(sink.finish())
    }
}

/// A model of everything that the video pins drive: a DVI receiver or an HDMI transmitter, if the board needs one,
/// and the display.
struct VideoSink {
    dvi: Option<DviReceiver>,
    transmitter: Option<Transmitter>,
    checker: TimingChecker,
    samples: u64,
    /// The first and the last time that the testbench gave, in nanoseconds, each with the samples so far.
    first_time: Option<(u64, u64)>,
    last_time: (u64, u64),
    fault: Option<String>,
}

impl VideoSink {
    fn new(signalling: Signalling, standard: &'static Standard) -> Self {
        Self {
            dvi: (signalling == Signalling::Dvi).then(DviReceiver::default),
            transmitter: (signalling == Signalling::Adv7513).then(Transmitter::default),
            checker: TimingChecker::new(standard),
            samples: 0,
            first_time: None,
            last_time: (0, 0),
            fault: None,
        }
    }

    /// Handles a line that the testbench printed.
    fn line(&mut self, line: &str) -> std::result::Result<(), String> {
        let unknown = || format!("the testbench printed a line with unknown (X) bits: {line}");
        let number = |word: &str| word.parse::<u64>().map_err(|_| unknown());
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["pins", digits] => (0..SAMPLES_IN_LINE).try_for_each(|n| {
                let sample =
                    digits.get(10 * n..10 * (n + 1)).and_then(|digits| u64::from_str_radix(digits, 16).ok());
                self.sample(sample.ok_or_else(unknown)?)
            }),
            ["clock", now] => {
                self.last_time = (number(now)?, self.samples);
                self.first_time = self.first_time.or(Some(self.last_time).filter(|_| self.samples > 0));
                Ok(())
            }
            ["i2c", now, scl, sda] => {
                let (now, levels) = (number(now)?, [number(scl)? == 1, number(sda)? == 1]);
                self.transmitter.iter_mut().try_for_each(|transmitter| transmitter.change(now, levels))
            }
            ["fault", ..] => Err(line["fault".len()..].trim().into()),
            _ => Ok(()),
        }
    }

    /// Handles one pixel clock's sample. For DVI it has ten bits of each of {clock, red, green, blue}. Otherwise it
    /// is {enable, vsync, hsync, red, green, blue}.
    fn sample(&mut self, pins: u64) -> std::result::Result<(), String> {
        self.samples += 1;
        let bit = |n: u32| pins >> n & 1 == 1;
        let signal = match &mut self.dvi {
            Some(dvi) => dvi.receive([0, 10, 20, 30].map(|low| (pins >> low) as u32 & 0x3ff))?,
            None => Some(PinLevels {
                syncs: Some([bit(24), bit(25)]),
                enable: self.transmitter.as_ref().map(|_| bit(26)),
                colour: pins as u32 & 0xff_ffff,
            }),
        };
        signal.map_or(Ok(()), |signal| self.checker.clock(signal))
    }

    fn finish(self) -> DecodedVideo {
        let (TimingChecker { standard, frames, picture, .. }, (end, samples)) =
            (self.checker, self.last_time);
        let pixel_mhz = self
            .first_time
            .map_or(0.0, |(start, before)| (samples - before) as f64 * 1e3 / (end - start).max(1) as f64);
        let wanted = f64::from(standard.pixel_khz) / 1e3;
        let unlocked = || (frames == 0).then(|| "no whole frame came: the screen found no sync".into());
        let off_rate = || {
            ((pixel_mhz / wanted - 1.0).abs() > TOLERANCE).then(|| {
                format!(
                    "the pixel clock is {pixel_mhz:.3} MHz, and {} has {wanted} MHz ± 0.5%",
                    standard.name
                )
            })
        };
        let fault = self.fault.or_else(unlocked).or_else(off_rate).or_else(|| self.transmitter?.fault());
        DecodedVideo { standard: standard.name, fault, pixel_mhz, frames, picture }
    }
}
