//! Checking the resource model against Yosys's counts, and measuring those again.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::events::{Observer, Reporter};
use crate::json;
use crate::resources::model::{Calibration, Model, calibrated_families};
use crate::resources::yosys::cells::stand_in;
use crate::schema::syntax::{path, whole_in, word};
use crate::schema::{Settings, field, settings};
use crate::setting::{DESIGNS, FORMATS, MODEL};
use crate::setup::target::{TargetChoice, target_row};
use crate::system::files::AtomicFile;
use crate::{Error, Family, Format, Resources, Result};

settings! {
    /// Shows how well the resource model fits Yosys, or fits it again.
    ///
    /// ```
    /// use mandelpipe::Family;
    /// use mandelpipe::command::CalibrateRequest;
    ///
    /// let mut request = CalibrateRequest::default();
    /// request.target = Some("ecp5-85f".into());
    /// let accuracy = &request.run(&|_| ())?.families[0];
    /// assert!(accuracy.family == Family::Ecp5 && accuracy.luts.mean_error < 0.1);
    /// # Ok::<(), mandelpipe::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct CalibrateRequest {
        /// Run Yosys, for some minutes for each family, and put its counts in this table. Default: only check the
        /// built-in counts.
        ///
        /// A table that is there keeps its vendors' builds, and its other families and formats.
        #[setting(field(MODEL, path("FILE")))]
        pub model: Option<PathBuf>,
        /// Only this target's family. Default: all that Yosys has.
        #[setting(target_row())]
        pub target: Option<TargetChoice>,
        /// Random designs to synthesise for each family, up to 1000.
        #[default(36)]
        #[setting(field(DESIGNS, whole_in("N", 0..=1000)))]
        pub designs: u32,
        /// Measure only these number formats, such as `q4.14,f32`. Default: all.
        #[setting(field(FORMATS, word::<Format>("LIST").listed()))]
        pub formats: Vec<Format>,
    }
}

/// How well the resource model fits.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CalibrateResult {
    /// For each family that was asked for.
    pub families: Vec<Accuracy>,
}

/// The model's errors on one family's designs, each estimated by a fit that left it out.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Accuracy {
    /// The family.
    #[serde(serialize_with = "json::text")]
    pub family: Family,
    /// The designs that were measured.
    pub designs: usize,
    /// The errors in their LUTs.
    pub luts: Deviation,
    /// The errors in their flip-flops.
    pub ffs: Deviation,
    /// The designs whose DSPs it has exactly.
    pub dsps_exact: usize,
    /// The designs whose RAMs it has exactly.
    pub rams_exact: usize,
}

/// How far estimates lie from measured counts, as shares of those.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Deviation {
    /// The mean.
    pub mean_error: f64,
    /// The largest.
    pub worst_error: f64,
}

impl CalibrateRequest {
    /// Carries the request out.
    pub fn run(&self, observer: Observer<'_>) -> Result<CalibrateResult> {
        self.validate()?;
        let families: Vec<Family> = match self.target.as_ref().map(TargetChoice::load).transpose()? {
            Some(target) => vec![stand_in(target.family).unwrap_or(target.family)],
            None => calibrated_families(),
        };
        let measured =
            self.model.as_deref().map(|path| self.measure(path, &families, &Reporter::new(observer)));
        let measured = measured.transpose()?;
        let judge = |&family: &Family| {
            let model = match &measured {
                Some(text) => Model::parse(text, family).map_err(Error::Environment)?,
                None => Model::built_in(family),
            };
            Ok(Accuracy::of(model.measured(), &model.cross_check()))
        };
        Ok(CalibrateResult { families: families.iter().map(judge).collect::<Result<_>>()? })
    }

    /// Puts new counts in a table, and gives the text of those alone.
    fn measure(&self, path: &Path, families: &[Family], reporter: &Reporter) -> Result<String> {
        let calibration = Calibration::new(families, &self.formats, self.designs);
        let (output, kept) =
            (AtomicFile::for_setting(MODEL, path, &["tsv", ""])?, calibration.kept_of(path)?);
        let text = reporter.task("synthesising", calibration.runs(), |done| {
            calibration.measure(done, |it| reporter.warn(it))
        })?;
        output.save(format!("{text}{kept}"))?;
        Ok(text)
    }
}

impl Accuracy {
    /// From pairs of measured and estimated resources.
    fn of(family: Family, pairs: &[[Resources; 2]]) -> Self {
        let deviation = |of: fn(Resources) -> u64| {
            let errors = pairs
                .iter()
                .map(|&[real, estimate]| of(real).abs_diff(of(estimate)) as f64 / of(real) as f64);
            Deviation {
                mean_error: errors.clone().sum::<f64>() / pairs.len() as f64,
                worst_error: errors.fold(0.0, f64::max),
            }
        };
        let exact = |of: fn(Resources) -> u64| {
            pairs.iter().filter(|&&[real, estimate]| of(real) == of(estimate)).count()
        };
        Self {
            family,
            designs: pairs.len(),
            luts: deviation(|counts| counts.luts),
            ffs: deviation(|counts| counts.ffs),
            dsps_exact: exact(|counts| counts.dsps),
            rams_exact: exact(|counts| counts.rams),
        }
    }
}
