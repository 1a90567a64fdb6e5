//! The clocks and the baud rates that a target can have.

use mandelpipe_hdl::link::SHORTEST_BIT;

use super::error::ProjectError;
use crate::pll::{Limits, Pll};
use crate::{Family, Target};

/// How far a UART's rate may be from the host's. Ten bits allow 5% in all.
const BAUD_TOLERANCE: f64 = 0.02;
pub(super) const SURE_BAUD: u32 = 115_200;

#[derive(Clone, Copy, Debug)]
pub(super) struct BoardClocks {
    pub pll: Pll,
    pub baud: u32,
    pub clocks_per_bit: u32,
}

impl BoardClocks {
    /// `None` for a target that gets no board top.
    pub fn of(target: &Target, clock_mhz: f64, baud: u32) -> Result<Option<Self>, ProjectError> {
        let board = target.board.as_ref().zip(target.family.record().board_top.as_ref());
        board.map(|(board, top)| Self::new(&top.pll, board.clock_mhz, clock_mhz, baud)).transpose()
    }

    fn new(limits: &Limits, oscillator_mhz: f64, clock_mhz: f64, baud: u32) -> Result<Self, ProjectError> {
        let range = limits.range();
        let refused = |why: String| ProjectError::new("clock-mhz", clock_mhz, why);
        if !range.contains(&clock_mhz) {
            return Err(refused(format!("the board's PLL makes {} to {} MHz", range.start(), range.end())));
        }
        let pll = limits.solve(oscillator_mhz, clock_mhz);
        let pll =
            pll.ok_or_else(|| refused(format!("the board's PLL can't make it from {oscillator_mhz} MHz")))?;
        let exact = pll.mhz * 1e6 / f64::from(baud);
        let clocks_per_bit = (exact.round() as u32).max(SHORTEST_BIT);
        if (exact / f64::from(clocks_per_bit) - 1.0).abs() > BAUD_TOLERANCE {
            let why = format!(
                "a bit would be {exact:.2} clocks of {} MHz, and must be within 2% of a whole number from \
                 {SHORTEST_BIT}; {SURE_BAUD} always works",
                pll.mhz
            );
            return Err(ProjectError::new("baud", baud, why));
        }
        Ok(Self { pll, baud, clocks_per_bit })
    }
}

/// Fails if no part of the family can have this clock, or with no family, no part at all.
pub(super) fn check_ceiling(family: Option<Family>, clock_mhz: f64) -> Result<(), ProjectError> {
    let ceiling = |family: &Family| family.record().fastest_mhz;
    let (parts, fastest) = match family {
        Some(family) => (format!("part of the {family}"), ceiling(&family)),
        None => ("FPGA that we know".into(), Family::ALL.iter().map(ceiling).fold(0.0, f64::max)),
    };
    if clock_mhz > fastest {
        let why = format!("no {parts} runs so fast; none passes {fastest} MHz");
        return Err(ProjectError::new("clock-mhz", clock_mhz, why));
    }
    Ok(())
}
