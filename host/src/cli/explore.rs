//! `mandelpipe explore`

use std::path::PathBuf;

use clap::{ArgAction, ArgMatches, Args};

use super::backend::ReferenceFlags;
use super::console::{Answer, Console, facts};
use super::flags::{DesignFlags, PlatformFlags, ReportFlags, VideoFlags};
use super::scene::{OrAuto, SceneFlags};
use super::values::{real_in, whole};
use crate::command::explore::tables::{DESIGN_HEADING, FRONT_NOTE, format_heading};
use crate::command::explore::{CHANGED_RANGE, MARGIN_RANGE};
use crate::command::{ExploreRequest, ExploreResult};
use crate::setting::as_flags;
use crate::text::table;
use crate::{Format, Result};

#[derive(Args)]
#[command(after_help = "Design flags that you give are held fixed.\n\nExamples:\n  \
                        mandelpipe explore --target alveo-u250 --preset altis-2\n  \
                        mandelpipe explore --target arty-a7-100 --format q4.14,q4.21,f32 --max-changed 1")]
#[command(mut_arg("format", |arg| arg.action(ArgAction::Append).value_delimiter(',')
    .help("The numbers: f32, f64, q4.8 to q4.508 or auto; several, with commas, are compared [default: f32]")))]
#[command(mut_arg("operators", |arg| arg
    .help("portable, or hard for the floating-point DSPs of a Stratix 10 or Agilex 7, in f32 [default: both are tried]")))]
pub(super) struct ExploreFlags {
    /// The share of each of the part's resources to leave free [default: the vendor's guideline for each]
    #[arg(long, value_name = "PERCENT", value_parser = real_in(MARGIN_RANGE))]
    margin: Option<f64>,
    /// The most DSPs to use
    #[arg(long, value_name = "N", value_parser = whole::<u64>)]
    max_dsps: Option<u64>,
    /// The most LUTs to use
    #[arg(long, value_name = "N", value_parser = whole::<u64>)]
    max_luts: Option<u64>,
    /// Pass over formats that change more of the pixels than this, against f64, or against finer fixed point in a deep view
    #[arg(long, value_name = "PERCENT", value_parser = real_in(CHANGED_RANGE))]
    max_changed: Option<f64>,
    /// Measurements from `mandelpipe calibrate` or `synth --from` [default: the built-in ones]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneFlags,
    #[arg(skip)]
    formats: Vec<Format>,
    #[command(flatten)]
    design: DesignFlags,
    #[command(flatten)]
    video: VideoFlags,
    #[command(flatten)]
    platform: PlatformFlags,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    reference: ReferenceFlags,
}

impl ExploreFlags {
    /// The scene's flags hold only one of the formats.
    pub fn take_formats(&mut self, matches: &ArgMatches) {
        let all: Vec<OrAuto<Format>> = matches.get_many("format").into_iter().flatten().copied().collect();
        self.formats = all.iter().filter_map(|choice| choice.value()).collect();
        self.scene.format = all.iter().copied().find(|&choice| choice == OrAuto::Auto).or(self.scene.format);
    }

    pub fn run(&self, console: &Console, arguments: Vec<String>) -> Result<Answer> {
        let request = ExploreRequest {
            scene: self.scene.builder()?,
            formats: self.formats.clone(),
            design: self.design.settings(),
            video: self.video.settings(),
            platform: self.platform.settings()?,
            margin: self.margin,
            max_dsps: self.max_dsps,
            max_luts: self.max_luts,
            max_changed: self.max_changed,
            model: self.model.clone(),
            reference: self.reference.reference,
            report: self.report.report.clone(),
            arguments,
            flag_warnings: console.flag_warnings.clone(),
        };
        let mut result = request.run(&|event| console.show(event))?;
        for finding in &mut result.formats {
            finding.passed_over = finding.passed_over.as_deref().map(as_flags);
        }
        Ok(Answer::new(text(&result), &result))
    }
}

fn text(result: &ExploreResult) -> String {
    let formats = match &result.format_rows[..] {
        [] => String::new(),
        rows => table(3, format_heading(result.compared_with).each_ref().map(String::as_str), rows) + "\n",
    };
    format!(
        "{}\n{}{FRONT_NOTE}\n\n{formats}{}",
        facts(&result.search_facts),
        table(1, DESIGN_HEADING, &result.design_rows),
        facts(&[&result.winner_facts[..], &[("Next", result.generate.clone())]].concat())
    )
}
