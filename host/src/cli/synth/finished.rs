//! What `mandelpipe synth --from` prints.

use crate::Resources;
use crate::analyse::clock::Clock;
use crate::cli::console::format_summary;
use crate::command::{FinishedResult, VendorPower, VendorTiming};
use crate::setup::target::describe;
use crate::text::{grouped, share_of_part, table};

pub(super) fn text(result: &FinishedResult) -> String {
    let reports: Vec<_> = result.reports.iter().map(|path| path.display().to_string()).collect();
    let above = [
        ("Design", result.design.to_string()),
        ("Target", describe(&result.target)),
        ("Reports", reports.join("\n")),
    ];
    let unread = |wanted: &str| {
        let reasons = result.unread.iter().filter(|(name, _)| *name == wanted);
        reasons.map(|(_, why)| format!("unknown: {why}")).collect()
    };
    // An ALM holds two ALUTs.
    let alms = |alms: u64| {
        let share = share_of_part((2 * alms) as f64 / result.target.capacity.luts as f64);
        format!("{} ({share}), which is what decides whether the logic fits", grouped(alms))
    };
    let urams = result.urams.filter(|&urams| urams > 0);
    let below = [
        result.alms.map(|count| ("ALMs", alms(count))),
        urams.map(|count| ("UltraRAMs", format!("{}, which are not among the RAMs", grouped(count)))),
        Some(("Timing", result.timing.as_ref().map_or_else(|| unread("timing"), timing))),
        Some(("Power", result.power.as_ref().map_or_else(|| unread("power"), |it| power(it, &result.tool)))),
        result.model.as_ref().map(|path| ("Wrote", path.display().to_string())),
    ];
    let below: Vec<_> = below.into_iter().flatten().collect();
    format!("{}\n{}\n{}", format_summary(&above), counts(result), format_summary(&below))
}

fn counts(result: &FinishedResult) -> String {
    let row = |name: &str, [a, b, c, d]: [String; 4]| [name.into(), a, b, c, d];
    let numbers = |resources: Resources| resources.named().map(|(_, count)| count);
    let (used, estimated) = (numbers(result.used), numbers(result.estimated));
    let ours = if result.calibrated { "our estimate" } else { "our estimate, uncalibrated" };
    let rows = [
        row(&result.tool, used.map(grouped)),
        row(ours, estimated.map(grouped)),
        row("difference", std::array::from_fn(|n| difference(used[n], estimated[n]))),
        row("share of the part", result.used.shares_of(result.target.capacity).map(share_of_part)),
    ];
    let whole = if result.has_shell { "Core and shell" } else { "Core" };
    table(1, [whole, "LUTs", "Flip-flops", "DSPs", "RAMs"], &rows)
}

/// How far a count lies from its estimate.
fn difference(used: u64, estimated: u64) -> String {
    let (sign, size) = (if used < estimated { '-' } else { '+' }, used.abs_diff(estimated));
    match (size, estimated) {
        (0, _) => "0".into(),
        (_, 0) => format!("{sign}{}", grouped(size)),
        _ => format!("{sign}{} ({sign}{:.1}%)", grouped(size), 100.0 * size as f64 / estimated as f64),
    }
}

fn timing(timing: &VendorTiming) -> String {
    let VendorTiming { met, clock_mhz, fmax_mhz, setup_ns, hold_ns, pulse_width_ns, ref remark, .. } =
        *timing;
    let other = timing.setup_clock.as_ref().filter(|&tightest| *tightest != timing.clock);
    let other = other
        .map(|name| format!("\nthat setup slack is on {name}, and the core's clock is {}", timing.clock));
    let other = other.unwrap_or_default();
    let remark = remark.as_ref().map(|remark| format!("\n{remark}")).unwrap_or_default();
    let pulse_width = pulse_width_ns.map(|ns| format!(", pulse width {ns:.3} ns")).unwrap_or_default();
    format!(
        "{} at {}, with an Fmax of {fmax_mhz:.1} MHz\n\
         least slack: setup {setup_ns:.3} ns, hold {hold_ns:.3} ns{pulse_width}{other}{remark}",
        if met { "met" } else { "FAILS" },
        Clock { mhz: clock_mhz }
    )
}

fn power(power: &VendorPower, tool: &str) -> String {
    let details = [
        power.dynamic_watts.map(|watts| format!("dynamic {watts:.3} W")),
        power.static_watts.map(|watts| format!("static {watts:.3} W")),
        power.confidence.as_ref().map(|confidence| format!("confidence {confidence}")),
        power.remark.clone(),
    ];
    let details = details.into_iter().flatten().collect::<Vec<_>>().join(", ");
    format!("{:.3} W, as estimated by {tool} and not measured\n{details}", power.watts).trim_end().into()
}
