//! The clocks that a board can make for a video mode.

use mandelpipe_hdl::Signalling;
use mandelpipe_hdl::screen::VideoMode;

use super::error::ProjectError;
use crate::pll::Pll;
use crate::{Connector, Target};

/// DVI sends ten bits a pixel, and two a clock.
const DVI_CLOCKS: f64 = 5.0;

/// The PLLs for a mode on a board.
#[derive(Clone, Debug)]
pub struct VideoClock {
    /// One, or two in a row where one can't get close enough.
    pub(super) plls: Vec<Pll>,
    /// The pixel clock that they make.
    pub pixel_mhz: f64,
}

impl VideoClock {
    /// The error says what would work.
    pub fn of(target: &Target, mode: VideoMode) -> Result<Self, ProjectError> {
        let refused = |why: String| ProjectError::new("video", mode, why);
        let boards = || {
            let able = Target::built_in().into_iter().filter(|other| Self::solve(other, mode).is_ok());
            able.map(|other| other.name).collect::<Vec<_>>().join(", ")
        };
        Self::solve(target, mode).map_err(|why| {
            let modes = VideoMode::ALL.into_iter().filter(|&other| Self::solve(target, other).is_ok());
            match modes.map(|other| other.to_string()).collect::<Vec<_>>().join(", ") {
                none if none.is_empty() => refused(format!(
                    "{why}; these boards show it: {}, and a target file can describe another in [video]",
                    boards()
                )),
                modes => {
                    refused(format!("{why}; it shows {modes}, and these boards show {mode}: {}", boards()))
                }
            }
        })
    }

    fn solve(target: &Target, mode: VideoMode) -> Result<Self, String> {
        let (name, family) = (&target.name, target.family);
        let parts = target.connector().zip(target.board.as_ref()).zip(family.record().board_top.as_ref());
        let ((connector, board), top) = parts.ok_or_else(|| format!("{name} has no video connector"))?;
        if is_dvi(connector) && top.dvi.is_none() {
            return Err(format!("{name} has DVI, which mandelpipe can't drive from the {family}"));
        }
        let ratio = if is_dvi(connector) { DVI_CLOCKS } else { 1.0 };
        let (limits, wanted) = (&top.pll, ratio * mode.pixel_mhz);
        if wanted > limits.fastest {
            return Err(format!(
                "{name} would need a clock of {wanted} MHz, and its PLL makes up to {}",
                limits.fastest
            ));
        }
        let is_close = |plls: &Vec<Pll>| {
            plls.last().is_some_and(|last| (last.mhz / wanted - 1.0).abs() < VideoMode::TOLERANCE)
        };
        let one = limits.nearest(board.clock_mhz, wanted).map(|pll| vec![pll]).filter(is_close);
        let plls =
            one.or_else(|| limits.nearest_of_two(board.clock_mhz, wanted).map(Vec::from).filter(is_close));
        let plls =
            plls.ok_or_else(|| format!("{name} can't make {wanted} MHz from {} MHz", board.clock_mhz))?;
        Ok(Self { pixel_mhz: plls[plls.len() - 1].mhz / ratio, plls })
    }

    /// Says so if the pins would run faster than the data sheet vouches for.
    pub(super) fn warning(&self, target: &Target) -> Option<String> {
        let dvi = target.family.record().board_top.as_ref()?.dvi.as_ref()?;
        let mbps = 2.0 * DVI_CLOCKS * self.pixel_mhz;
        (is_dvi(target.connector()?) && mbps > dvi.rated_mbps).then(|| {
            format!(
                "this mode sends {mbps:.0} Mb/s on each DVI pin, and the {}'s outputs are rated for {} at most, which no \
                 timing report checks; if a screen shows noise, take a smaller mode",
                target.family, dvi.rated_mbps
            )
        })
    }
}

fn is_dvi(connector: &Connector) -> bool {
    connector.signalling() == Signalling::Dvi
}
