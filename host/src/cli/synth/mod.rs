//! `mandelpipe synth`

mod finished;

use super::command::Command;
use super::console::{CommandOutput, Console, format_summary};
use crate::build::route::CriticalPath;
use crate::command::{Event, FinishedRequest, SynthRequest, SynthResult};
use crate::resources::yosys::cells::stand_in;
use crate::schema::{Settings, Values};
use crate::setting::{FROM, MODEL, VIDEO, VIDEO_ROWS};
use crate::setup::target::describe;
use crate::text::{grouped, share_of_part, table};
use crate::{Resources, Result};

pub(super) fn command() -> Command {
    Command {
        name: "synth",
        about: "Measure a design's resources with Yosys, and its clock rate with nextpnr, or read a vendor's build",
        examples: "Examples:\n  \
                   mandelpipe synth --target arty-a7-100 --format q4.21\n  \
                   mandelpipe synth --target ecp5-85f --format q4.14 --units 1 --route\n  \
                   mandelpipe synth --target ulx3s-85f --format q4.14 --clock-mhz 100 --route --out build\n  \
                   mandelpipe synth --rtl edited --route\n  \
                   mandelpipe synth --from build --model mine.tsv",
        specs: [SynthRequest::table().specs(), FinishedRequest::table().only(&[FROM, MODEL]).specs()]
            .concat(),
        run,
    }
}

fn run(values: &Values, console: &Console) -> Result<CommandOutput> {
    if values.has(FROM) {
        return read_build(values, console);
    }
    let request = SynthRequest::from_values(values)?;
    let result = request.run(&|event| console.show(event))?;
    if let Some(caveat) = caveat(&result).filter(|_| console.json) {
        console.show(Event::Warning(&caveat));
    }
    Ok(CommandOutput::new(text(&result, request.seed), &result).failing(result.failure))
}

fn read_build(values: &Values, console: &Console) -> Result<CommandOutput> {
    values.validate(&command().specs)?;
    // Only the build's own `design.toml` can say that it has a screen.
    let request = FinishedRequest::from_values(&values.clone().without(&[VIDEO, VIDEO_ROWS]))?;
    let result = request.run(&|event| console.show(event))?;
    let output = CommandOutput::new(finished::text(&result), &result).failing(result.failure);
    Ok(CommandOutput { is_incomplete: result.timing.is_none(), ..output })
}

/// Says so if the counts are another family's.
fn caveat(result: &SynthResult) -> Option<String> {
    let family = result.target.family;
    stand_in(family).map(|other| {
        format!("Yosys has no {family} flow, so these are ESTIMATES: the counts of its {other} flow")
    })
}

fn text(result: &SynthResult, seed: u32) -> String {
    let mut above = vec![
        ("Design", format!("{}{}", result.design, if result.edited { ", as edited" } else { "" })),
        ("Target", describe(&result.target)),
        ("Tools", result.tools.clone()),
    ];
    above.extend(caveat(result).map(|text| ("Estimate", text)));
    let mut below = Vec::new();
    below.extend(result.fmax_mhz.map(|mhz| ("Clock", format!("{mhz:.1} MHz with seed {seed}"))));
    if let Some(CriticalPath { from, to, logic_ns, routing_ns }) = &result.critical_path {
        below.push((
            "Path",
            format!("{from} to {to}: {logic_ns:.2} ns of logic, {routing_ns:.2} ns of routing"),
        ));
    }
    let clocks = result.video_clocks.iter();
    let clocks = clocks.map(|it| format!("{}: {:.1} MHz, for {:.2}", it.name, it.fmax_mhz, it.required_mhz));
    below.extend(clocks.reduce(|all, next| format!("{all}\n{next}")).map(|text| ("Screen", text)));
    below.extend(result.bitstream.iter().map(|path| ("Wrote", path.display().to_string())));
    format!("{}\n{}{}", format_summary(&above), blocks(result), format_summary(&below))
}

fn blocks(result: &SynthResult) -> String {
    let row = |name: &str, copies: String, [a, b, c, d]: [String; 4]| [name.into(), copies, a, b, c, d];
    let counts = |resources: Resources| resources.named().map(|(_, count)| grouped(count));
    let blocks =
        result.blocks.iter().map(|(name, block)| row(name, grouped(block.copies), counts(block.each)));
    let total = if result.flattened { "core, flattened" } else { "core, summed" };
    let with_shell = result.resources + result.shell.unwrap_or_default();
    let totals = [
        Some((total, counts(result.resources))),
        result.shell.map(|shell| ("board's shell", counts(shell))),
        Some(("share of the part", with_shell.shares_of(result.target.capacity).map(share_of_part))),
    ];
    let totals = totals.into_iter().flatten().map(|(name, cells)| row(name, String::new(), cells));
    let heading = ["Each block", "Copies", "LUTs", "Flip-flops", "DSPs", "RAMs"];
    table(1, heading, &blocks.chain(totals).collect::<Vec<_>>())
}
