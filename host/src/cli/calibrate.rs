//! `mandelpipe calibrate`

use std::path::PathBuf;

use clap::Args;
use mandelpipe_constraints::{Family, Resources};
use serde_json::{Value, json};

use super::console::{Answer, Console};
use super::values::whole_in;
use crate::resources::model::{Calibration, Model, calibrated_families};
use crate::resources::yosys::cells::stand_in;
use crate::system::files::Draft;
use crate::text::{percent, table};
use crate::{Error, Format, Result};

#[derive(Args)]
#[command(after_help = "Examples:\n  mandelpipe calibrate\n  \
                        mandelpipe calibrate --target arty-a7-100 --model mine.tsv\n  \
                        mandelpipe explore --target arty-a7-100 --model mine.tsv")]
pub(super) struct Flags {
    /// Run Yosys, some minutes for each family, and write its counts here [default: only check the built-in ones]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Only this target's family [default: all four that Yosys has]
    #[arg(long, value_name = "NAME|FILE")]
    target: Option<PathBuf>,
    /// Random designs to synthesise for each family
    #[arg(long, value_name = "N", default_value = "36", value_parser = whole_in(0..=1000))]
    designs: u32,
    /// Measure only these number formats, such as q4.14,f32 [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    formats: Vec<Format>,
}

impl Flags {
    pub fn run(&self, console: Console) -> Result<Answer> {
        let families: Vec<Family> = match self.target.as_deref().map(super::part::load).transpose()? {
            Some(target) => vec![stand_in(target.family).unwrap_or(target.family)],
            None => calibrated_families(),
        };
        let measure = |path: &PathBuf| {
            let (draft, calibration) = (
                Draft::for_flag("--model", path, &["tsv", ""])?,
                Calibration::new(&families, &self.formats, self.designs),
            );
            let (text, _) =
                console.timed("synthesising", calibration.runs(), |done| calibration.measure(done))?;
            draft.filled(&text)?.publish()?;
            Ok::<_, Error>(text)
        };
        let measured = self.model.as_ref().map(measure).transpose()?;
        let judge = |&family: &Family| {
            let model = measured
                .as_ref()
                .map_or_else(|| Ok(Model::built_in(family)), |text| Model::parse(text, family));
            Ok(errors(family, &model.map_err(Error::Environment)?.cross_check()))
        };
        let (rows, json): (Vec<_>, Vec<_>) =
            families.iter().map(judge).collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let heading = [
            "Family",
            "Designs",
            "LUTs, mean",
            "worst",
            "Flip-flops, mean",
            "worst",
            "DSPs exact",
            "RAMs exact",
        ];
        let text =
            format!("The error on each design, by a fit that left it out:\n\n{}", table(1, heading, &rows));
        Ok(Answer::new(text, json!({ "families": json })))
    }
}

/// A row of the table and its JSON, from pairs of measured and estimated resources.
fn errors(family: Family, pairs: &[[Resources; 2]]) -> ([String; 8], Value) {
    let spread = |of: fn(Resources) -> u64| {
        let errors =
            pairs.iter().map(|&[real, estimate]| of(real).abs_diff(of(estimate)) as f64 / of(real) as f64);
        [errors.clone().sum::<f64>() / pairs.len() as f64, errors.fold(0.0, f64::max)]
    };
    let exact =
        |of: fn(Resources) -> u64| pairs.iter().filter(|&&[real, estimate]| of(real) == of(estimate)).count();
    let (luts, ffs, dsps, rams) =
        (spread(|r| r.luts), spread(|r| r.ffs), exact(|r| r.dsps), exact(|r| r.rams));
    let json = json!({
        "family": family.to_string(),
        "designs": pairs.len(),
        "luts": { "mean_error": luts[0], "worst_error": luts[1] },
        "ffs": { "mean_error": ffs[0], "worst_error": ffs[1] },
        "dsps_exact": dsps,
        "rams_exact": rams,
    });
    let ([a, b], [c, d]) = (luts.map(percent), ffs.map(percent));
    ([family.to_string(), pairs.len().to_string(), a, b, c, d, dsps.to_string(), rams.to_string()], json)
}
