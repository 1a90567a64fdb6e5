//! `mandelpipe sweep`

use super::command::Command;
use super::console::{CommandOutput, Console, format_summary};
use crate::Result;
use crate::command::{SweepRequest, SweepResult};
use crate::schema::{Settings, Values};
use crate::setting::as_flags;
use crate::text::table;

pub(super) fn command() -> Command {
    Command {
        name: "sweep",
        about: "Time every combination of some lists of design flags, with a row for each",
        examples: "Every flag under Design takes a list or a range, and so do --format, --clock-mhz and the memory's flags:\n  \
                   1,2,4        a list\n  \
                   2..8         a range, with both ends; for formats, q4.14..q4.21\n  \
                   2..16:2      in steps of 2\n  \
                   1..64:x2     doubling\n\
                   A sweep may have 100,000 designs. If one is stopped, the same command resumes it.\n\n\
                   Examples:\n  \
                   mandelpipe sweep --units 1,2,4 --unroll 2..8\n  \
                   mandelpipe sweep --target arty-a7-100 --format q4.14,q4.21 --units 1..16 --csv designs.csv --report designs.html",
        specs: SweepRequest::table().specs(),
        run,
    }
}

fn run(values: &Values, console: &Console) -> Result<CommandOutput> {
    let mut request = SweepRequest::from_values(values)?;
    // This program need not be on a node's PATH.
    request.slurm_program = std::env::current_exe().ok();
    let mut result = console.reporting(|reporter| request.run_with(reporter))?;
    for text in result.designs.iter_mut().flat_map(|row| [&mut row.reason, &mut row.warning]).flatten() {
        *text = as_flags(text);
    }
    Ok(CommandOutput { is_incomplete: true, ..CommandOutput::new(text(&result), &result) }
        .failing(result.failure))
}

/// A row that has no figures has its reason in their place.
fn text(result: &SweepResult) -> String {
    let (heading, cells) = result.table(&result.designs);
    let reasons = std::iter::once(None).chain(result.designs.iter().map(|row| row.reason.as_deref()));
    let line = |(line, reason): (&str, Option<&str>)| match reason {
        Some(reason) => format!("{line}  {}\n", reason.replace('\n', " ")),
        None => format!("{line}\n"),
    };
    let lines: String = table(0, heading, &cells).lines().zip(reasons).map(line).collect();
    [format_summary(&result.scene_facts), lines, format_summary(&result.findings)].join("\n")
}
