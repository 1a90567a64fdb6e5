//! `mandelpipe simulate`

use super::command::Command;
use super::console::{CommandOutput, Console, format_summary};
use crate::Result;
use crate::command::{Latencies, SimulateRequest, SimulateResult};
use crate::schema::{Settings, Values};
use crate::setting::as_flags;
use crate::text::table;

pub(super) fn command() -> Command {
    Command {
        name: "simulate",
        about: "Run a design's model, check every pixel, and report cycles and stalls",
        examples: "Example:\n  \
                   mandelpipe simulate --preset altis-2 --units 8 --unroll 128 --schedule line -o mandelbrot.png",
        specs: SimulateRequest::table().specs(),
        run,
    }
}

fn run(values: &Values, console: &Console) -> Result<CommandOutput> {
    let request = SimulateRequest::from_values(values)?;
    let mut result = console.reporting(|reporter| request.run_with(reporter))?;
    result.verdict = as_flags(&result.verdict);
    result.advice = result.advice.as_deref().map(as_flags);
    Ok(CommandOutput::new(text(&result), &result).failing(result.failure))
}

fn text(result: &SimulateResult) -> String {
    let ending =
        [result.host_times(), ("Check", result.mismatches.to_string()), ("Verdict", result.verdict.clone())];
    [
        format_summary(&result.summary),
        table(1, Latencies::HEADING, &result.latencies.rows()),
        result.stages.to_string(),
        table(1, SimulateResult::BUFFER_HEADING, &result.buffer_rows()) + &result.buffer_note() + "\n",
        format_summary(&ending),
    ]
    .join("\n")
}
