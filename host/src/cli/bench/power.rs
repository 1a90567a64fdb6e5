//! What `bench` prints of power.

use mandelpipe_constraints::text::one_line;

use crate::command::bench::{BenchPower, PartPower};
use crate::text::{SummaryLine, duration, grouped};

/// The whole, what it rests on, and each part.
pub(super) fn fact(power: &BenchPower) -> SummaryLine {
    let whole = match power.watts.zip(power.joules_per_frame) {
        Some(both) => drawn(both),
        None if power.parts.iter().any(|part| part.watts.is_some()) => "measured only in part".into(),
        None => return ("Power", "not measured".into()),
    };
    let [seconds, frame] =
        [power.seconds, power.frame_seconds].map(|time| time.map(duration).unwrap_or_default());
    let basis = match power.frames {
        Some(frames) => format!("over {} frames in {seconds}", grouped(frames)),
        None => format!("as {seconds} of the meter's watts times the modelled {frame}; no frame was run"),
    };
    let parts: String = power.parts.iter().map(|part| format!("\n{}", of_part(part))).collect();
    ("Power", format!("{whole}, {basis}{parts}"))
}

fn of_part(part: &PartPower) -> String {
    match (part.watts.zip(part.joules_per_frame), part.readings, &part.sensor) {
        (Some(both), Some(readings), Some(sensor)) => {
            format!("{}: {}, from {readings} readings of {}", part.part, drawn(both), one_line(sensor))
        }
        _ => format!("{}: not measured", part.part),
    }
}

fn drawn((watts, joules): (f64, f64)) -> String {
    format!("{} W and {} J a frame", three_figures(watts), three_figures(joules))
}

/// No sensor is good for more.
fn three_figures(number: f64) -> String {
    format!("{number:.*}", (2.0 - number.log10().floor()).min(15.0) as usize)
}
