//! `mandelpipe calibrate`

use std::path::PathBuf;

use clap::Args;

use super::console::{Answer, Console};
use super::values::whole_in;
use crate::command::calibrate::DESIGNS_RANGE;
use crate::command::{Accuracy, CalibrateRequest};
use crate::text::{percent, table};
use crate::{Format, Result};

const HEADING: [&str; 8] =
    ["Family", "Designs", "LUTs, mean", "worst", "Flip-flops, mean", "worst", "DSPs exact", "RAMs exact"];

#[derive(Args)]
#[command(after_help = "Examples:\n  mandelpipe calibrate\n  \
                        mandelpipe calibrate --target arty-a7-100 --model mine.tsv\n  \
                        mandelpipe explore --target arty-a7-100 --model mine.tsv")]
pub(super) struct CalibrateFlags {
    /// Run Yosys, some minutes for each family, and put its counts in this table, whose other rows stay [default: only check the built-in ones]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Only this target's family [default: all four that Yosys has]
    #[arg(long, value_name = "NAME|FILE")]
    target: Option<PathBuf>,
    /// Random designs to synthesise for each family
    #[arg(long, value_name = "N", default_value_t = CalibrateRequest::default().designs, value_parser = whole_in(DESIGNS_RANGE))]
    designs: u32,
    /// Measure only these number formats, such as q4.14,f32 [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    formats: Vec<Format>,
}

impl CalibrateFlags {
    pub fn run(&self, console: &Console) -> Result<Answer> {
        let request = CalibrateRequest {
            model: self.model.clone(),
            target: self.target.clone().map(Into::into),
            designs: self.designs,
            formats: self.formats.clone(),
        };
        let result = request.run(&|event| console.show(event))?;
        let rows: Vec<_> = result.families.iter().map(row).collect();
        let text =
            format!("The error on each design, by a fit that left it out:\n\n{}", table(1, HEADING, &rows));
        Ok(Answer::new(text, &result))
    }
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
