//! `mandelpipe targets`

use clap::Args;
use mandelpipe_constraints::Target;

use super::console::Answer;
use crate::command::targets;
use crate::text::{grouped, table};

#[derive(Args)]
#[command(after_help = "Example:\n  mandelpipe targets --json")]
pub(super) struct TargetsFlags {}

impl TargetsFlags {
    pub fn run(&self) -> Answer {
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
        Answer::new(text, &result)
    }
}
