//! `mandelpipe calibrate`

use super::command::Command;
use super::console::{CommandOutput, Console};
use crate::Result;
use crate::command::{Accuracy, CalibrateRequest};
use crate::schema::{Settings, Values};
use crate::text::{percent, table};

const HEADING: [&str; 8] =
    ["Family", "Designs", "LUTs, mean", "worst", "Flip-flops, mean", "worst", "DSPs exact", "RAMs exact"];

pub(super) fn command() -> Command {
    Command {
        name: "calibrate",
        about: "Show how well the resource model fits Yosys, or fit it again",
        examples: "Examples:\n  \
                   mandelpipe calibrate\n  \
                   mandelpipe calibrate --target arty-a7-100 --model mine.tsv\n  \
                   mandelpipe explore --target arty-a7-100 --model mine.tsv",
        specs: CalibrateRequest::table().specs(),
        run,
    }
}

fn run(values: &Values, console: &Console) -> Result<CommandOutput> {
    let result = CalibrateRequest::from_values(values)?.run(&|event| console.show(event))?;
    let rows: Vec<_> = result.families.iter().map(row).collect();
    let text =
        format!("The error on each design, by a fit that left it out:\n\n{}", table(1, HEADING, &rows));
    Ok(CommandOutput::new(text, &result))
}

fn row(Accuracy { family, designs, luts, ffs, dsps_exact, rams_exact }: &Accuracy) -> [String; 8] {
    [
        family.to_string(),
        designs.to_string(),
        percent(luts.mean_error),
        percent(luts.worst_error),
        percent(ffs.mean_error),
        percent(ffs.worst_error),
        dsps_exact.to_string(),
        rams_exact.to_string(),
    ]
}
