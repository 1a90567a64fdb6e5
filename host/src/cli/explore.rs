//! `mandelpipe explore`

use super::command::Command;
use super::console::{CommandOutput, Console, format_summary};
use crate::Result;
use crate::command::explore::tables::{DESIGN_HEADING, FRONT_NOTE, format_heading};
use crate::command::{ExploreRequest, ExploreResult};
use crate::schema::{Settings, Values};
use crate::setting::as_flags;
use crate::text::table;

pub(super) fn command() -> Command {
    Command {
        name: "explore",
        about: "Rank the designs that fit a target, for a scene",
        examples: "Design flags that you give are held fixed. Those that you leave out are searched, whatever their defaults.\n\n\
                   Examples:\n  \
                   mandelpipe explore --target alveo-u250 --preset altis-2\n  \
                   mandelpipe explore --target arty-a7-100 --format q4.14,q4.21,f32 --max-changed 1",
        specs: ExploreRequest::table().specs(),
        run,
    }
}

fn run(values: &Values, console: &Console) -> Result<CommandOutput> {
    let request = ExploreRequest::from_values(values)?;
    let mut result = console.reporting(|reporter| request.run_with(reporter))?;
    for finding in &mut result.formats {
        finding.passed_over = finding.passed_over.as_deref().map(as_flags);
    }
    Ok(CommandOutput::new(text(&result), &result))
}

fn text(result: &ExploreResult) -> String {
    let formats = match &result.format_rows[..] {
        [] => String::new(),
        rows => table(3, format_heading(result.compared_with).each_ref().map(String::as_str), rows) + "\n",
    };
    format!(
        "{}\n{}{FRONT_NOTE}\n\n{formats}{}",
        format_summary(&result.search_facts),
        table(1, DESIGN_HEADING, &result.design_rows),
        format_summary(&[&result.winner_facts[..], &[("Next", result.generate.clone())]].concat())
    )
}
