//! Clocks and PLLs as a template has them.

use serde::Serialize;

use crate::family::BoardTop;
use crate::pll::Pll;
use crate::text::fill;

#[derive(Serialize)]
struct PllValues<'a> {
    pll: Pll,
    source: &'a str,
    prefix: &'a str,
    has_fifth: bool,
    input: ClockValues,
    output: ClockValues,
}

#[derive(Serialize)]
pub(super) struct ClockValues {
    mhz: String,
    /// In nanoseconds, to the picosecond that the tools work in.
    period: String,
}

/// See [`BoardTop::pll_verilog`]. The `source` comes with its rate.
pub(super) fn pll_verilog(
    top: &BoardTop,
    pll: Pll,
    (source, mhz): (&str, f64),
    prefix: &str,
    has_fifth: bool,
) -> String {
    let (input, output) = (ClockValues::of(mhz), ClockValues::of(pll.mhz));
    fill(
        "the PLL",
        top.pll_verilog.trim_matches(['\r', '\n']),
        &PllValues { pll, source, prefix, has_fifth, input, output },
    )
}

impl ClockValues {
    pub fn of(mhz: f64) -> Self {
        Self { mhz: format!("{mhz:.6}"), period: format!("{:.3}", 1000.0 / mhz) }
    }
}
