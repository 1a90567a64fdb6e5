//! Which of a timing report's clocks is the core's.

/// A clock that has timed paths of its own.
pub(super) struct TimedClock<'a> {
    pub name: &'a str,
    /// The rate that it was constrained to, if that can be read.
    pub mhz: Option<f64>,
    pub setup_ns: f64,
}

/// The tools round a period to a picosecond.
pub(crate) fn is_same_rate(mhz: f64, wanted_mhz: f64) -> bool {
    (mhz / wanted_mhz - 1.0).abs() <= 0.005
}

/// In our own projects the names tell. In another it is a clock of the wanted rate, and of several such, or if
/// there is none, the one with the least slack.
pub(super) fn core_clock<'a, 'b>(
    clocks: &'a [TimedClock<'b>],
    wanted_mhz: Option<f64>,
) -> Result<&'a TimedClock<'b>, &'static str> {
    let rank = |clock: &TimedClock| {
        // On a board, Vivado names a clock after the MMCM's output net, and Quartus after the PLL's instance.
        let is_cores =
            ["aclk", "unbuffered"].contains(&clock.name) || clock.name.starts_with("pll|general[0]");
        let is_screens = ["video_", "pixel_"].iter().any(|start| clock.name.starts_with(start));
        let has_rate = clock.mhz.zip(wanted_mhz).is_some_and(|(mhz, wanted)| is_same_rate(mhz, wanted));
        (!is_cores, is_screens, !has_rate)
    };
    let best = clocks.iter().min_by(|a, b| rank(a).cmp(&rank(b)).then(a.setup_ns.total_cmp(&b.setup_ns)));
    best.ok_or("no clock has a timed path of its own")
}
