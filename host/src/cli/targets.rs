//! `mandelpipe targets`

use super::command::Command;
use super::console::{CommandOutput, Console};
use crate::command::targets;
use crate::schema::Values;
use crate::text::{grouped, table};
use crate::{Result, Target};

pub(super) fn command() -> Command {
    Command {
        name: "targets",
        about: "List the parts and boards that --target knows",
        examples: "Example:\n  \
                   mandelpipe targets --json",
        specs: Vec::new(),
        run,
    }
}

fn run(_: &Values, _: &Console) -> Result<CommandOutput> {
    let result = targets();
    let row = |target: &Target| {
        let video = if target.connector().is_some() { ", video" } else { "" };
        let kind = target
            .board
            .as_ref()
            .map_or("core only".into(), |board| format!("board, {} MHz{video}", board.clock_mhz));
        let [luts, ffs, dsps, rams] = target.capacity.named().map(|(_, count)| grouped(count));
        [target.name.clone(), target.family.to_string(), target.part.clone(), kind, luts, ffs, dsps, rams]
    };
    let heading = ["Name", "Family", "Part", "Kind", "LUTs", "Flip-flops", "DSPs", "RAMs"];
    let text = table(4, heading, &result.targets.iter().map(row).collect::<Vec<_>>());
    Ok(CommandOutput::new(text, &result))
}
