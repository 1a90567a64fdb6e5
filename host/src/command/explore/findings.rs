//! From the formats' rankings to a result, its tables and its page.

use mandelpipe_constraints::{Project, Target};

use super::ExploreRequest;
use super::result::{DESIGN_HEADING, FORMAT_HEADING, FORMAT_NOTE, FRONT_NOTE};
use super::result::{ExploreResult, FormatFinding, RankedDesign};
use crate::analyse::clock::Clock;
use crate::analyse::explore::{Candidate, Ranking};
use crate::analyse::platform::Wait;
use crate::analyse::verdict::Case;
use crate::command::estimate::Estimate;
use crate::command::part::{clock, describe, rates_warning};
use crate::command::platform::PlatformSettings;
use crate::output::command_line::command;
use crate::output::report::Page;
use crate::resources::model::Model;
use crate::setting::DWELL_BITS;
use crate::text::{Fact, duration, grouped, path_word, percent, shell_word};
use crate::{Design, Result, Scene};

/// The parameters that a design's flags always spell out.
const SEARCHED: [&str; 8] =
    ["format", "units", "unroll", "pipe-depth", "reorder-depth", "bus-bits", "dwell-bits", "burst-beats"];

/// What was found for one format.
pub(super) struct Finding {
    pub scene: Scene,
    /// The share of the pixels that differ from f64's, if that was asked.
    pub changed: Option<f64>,
    /// The ranking, or why there is none.
    pub ranking: std::result::Result<Ranking, String>,
    /// Has the format's picture.
    pub page: Page,
}

pub(super) struct Findings<'a> {
    pub request: &'a ExploreRequest,
    pub target: &'a Target,
    pub model: &'a Model,
    pub all: &'a [Finding],
    /// The finding with the fastest design, and its ranking.
    pub best: (&'a Finding, &'a Ranking),
    pub seconds: f64,
}

impl Findings<'_> {
    pub fn result(&self) -> ExploreResult {
        let format = |finding: &Finding| FormatFinding {
            format: finding.scene.format(),
            changed: finding.changed,
            cycles: finding.ranking.as_ref().ok().map(|ranking| ranking.front[0].cycles),
            passed_over: finding.ranking.as_ref().err().cloned(),
        };
        let [fitting, simulated] = self.counts();
        ExploreResult {
            designs: self.fronts().into_iter().map(|candidate| self.ranked(candidate)).collect(),
            formats: self.all.iter().map(format).collect(),
            generate: self.generate(),
            target: self.target.clone(),
            calibrated: self.model.is_calibrated(),
            clock_mhz: self.clock().mhz,
            fitting,
            simulated,
            seconds: self.seconds,
            summary: self.summary(),
            design_rows: self.design_rows(),
            format_rows: self.format_rows(),
        }
    }

    pub fn page(&self) -> Result<Page> {
        let ((best, ranking), design) = (self.best, self.winner());
        let job = best.scene.job(design, None)?;
        // A winner gets no advice: what would help it has been tried, or doesn't fit.
        let case = Case { design, job: &job, report: &ranking.report };
        Ok((best.page.clone().facts(&self.summary()))
            .pareto(&self.rankings().collect::<Vec<_>>(), self.clock())
            .table("Formats", FORMAT_NOTE, FORMAT_HEADING, &self.format_rows())
            .table("Pareto front", FRONT_NOTE, DESIGN_HEADING, &self.design_rows())
            .run(&case, &case.verdict(), self.clock())
            .resources(self.model.estimate_on(self.target, design), self.target)
            .command("Build the winner", self.generate()))
    }

    fn clock(&self) -> Clock {
        self.request.platform.on(Some(self.target)).clock
    }

    fn wait(&self, candidate: &Candidate) -> Option<Wait> {
        self.request.platform.on(Some(self.target)).wait(
            &candidate.design,
            &self.best.0.scene,
            candidate.cycles,
        )
    }

    fn winner(&self) -> &Design {
        &self.best.1.front[0].design
    }

    fn rankings(&self) -> impl Iterator<Item = &Ranking> {
        self.all.iter().filter_map(|finding| finding.ranking.as_ref().ok())
    }

    /// The designs on every format's front, the fastest first.
    fn fronts(&self) -> Vec<&Candidate> {
        let mut designs: Vec<_> = self.rankings().flat_map(|ranking| &ranking.front).collect();
        designs.sort_by_key(|candidate| candidate.cycles);
        designs
    }

    /// The designs that fit, and those of them that were simulated.
    fn counts(&self) -> [u64; 2] {
        let all = || self.rankings().flat_map(|ranking| &ranking.all);
        [all().count(), all().filter(|candidate| candidate.is_simulated).count()].map(|count| count as u64)
    }

    fn summary(&self) -> Vec<Fact> {
        let ([fitting, simulated], time) = (self.counts().map(grouped), duration(self.seconds));
        let mut lines = vec![
            ("Scene", self.best.0.scene.to_string()),
            (
                "Target",
                format!(
                    "{} at {}, {}% left free",
                    describe(self.target),
                    self.clock(),
                    self.request.margin(self.target)
                ),
            ),
            ("Searched", format!("{fitting} designs that fit, {simulated} simulated in full, in {time}")),
            ("Winner", self.winner().to_string()),
            ("Size", Estimate::of(self.model, self.winner(), self.target).to_string()),
        ];
        let chose_narrow = self.request.design.dwell_bits.is_none() && self.winner().dwell_bits() == 8;
        let limit =
            format!("8 bits hold a max_iter of up to 255; give {DWELL_BITS} 16 if the design must go deeper");
        lines.extend(chose_narrow.then_some(("Dwells", limit)));
        lines.extend(self.wait(&self.best.1.front[0]).map(|wait| ("Wait", wait.to_string())));
        lines
    }

    /// The command that generates the winner.
    fn generate(&self) -> String {
        let mut words = [vec!["generate".into()], self.words(self.winner())].concat();
        // `generate` would refuse a rate that has been warned of.
        let (PlatformSettings { clock_mhz, baud, .. }, target) = (&self.request.platform, Some(self.target));
        let pairs = [*clock_mhz, None].map(|mhz| [(mhz, *baud), (mhz, Some(Project::SURE_BAUD))]);
        let is_possible = |&(mhz, baud): &_| rates_warning(clock(mhz, target), baud, target).is_none();
        let (clock_mhz, baud) = pairs.into_iter().flatten().find(is_possible).unwrap_or_default();
        let rates = [("--clock-mhz", clock_mhz), ("--baud", baud.map(f64::from))];
        words.extend(
            rates.into_iter().filter_map(|(flag, rate)| Some([flag.into(), rate?.to_string()])).flatten(),
        );
        format!("{} --out build", command(&words))
    }

    /// The flags that select a design.
    fn words(&self, design: &Design) -> Vec<String> {
        let usual =
            Design::builder().tiling(design.tiling()).build().expect("the defaults build").parameters();
        let mut parameters = design.parameters();
        parameters.retain(|parameter| SEARCHED.contains(&parameter.0.as_str()) || !usual.contains(parameter));
        let target = self.request.design.target.iter().map(|target| ("target".into(), path_word(target)));
        target.chain(parameters).flat_map(|(flag, value)| [format!("--{flag}"), value]).collect()
    }

    fn design_rows(&self) -> Vec<[String; 13]> {
        let row = |candidate: &Candidate| {
            let (design, about) = (&candidate.design, if candidate.is_simulated { "" } else { "~" });
            let [luts, ffs, dsps, rams] =
                self.model.estimate_on(self.target, design).named().map(|(_, count)| grouped(count));
            [
                format!("{} x {} {}", design.units(), design.unroll(), design.format()),
                design.pipe_depth().to_string(),
                design.reorder_depth().to_string(),
                design.dwell_bits().to_string(),
                design.bus_bits().to_string(),
                design.burst_beats().to_string(),
                format!("{about}{}", grouped(candidate.cycles)),
                duration(self.clock().seconds(candidate.cycles)),
                luts,
                ffs,
                dsps,
                rams,
                percent(candidate.share),
            ]
        };
        self.fronts().into_iter().map(row).collect()
    }

    /// There are none unless the formats were compared.
    fn format_rows(&self) -> Vec<[String; 4]> {
        let row = |finding: &Finding| {
            let (design, time) = match &finding.ranking {
                Ok(ranking) => {
                    let Candidate { design, cycles, .. } = &ranking.front[0];
                    (
                        format!("{} x {}", design.units(), design.unroll()),
                        duration(self.clock().seconds(*cycles)),
                    )
                }
                Err(why) => (format!("none: {why}"), String::new()),
            };
            Some([
                finding.scene.format().to_string(),
                format!("{:.3}%", 100.0 * finding.changed?),
                design,
                time,
            ])
        };
        self.all.iter().filter_map(row).collect()
    }

    /// The resources are the core's alone, as `synth` counts them.
    fn ranked(&self, candidate: &Candidate) -> RankedDesign {
        let design = &candidate.design;
        RankedDesign {
            design: design.clone(),
            cycles: candidate.cycles,
            simulated: candidate.is_simulated,
            frame_seconds: self.clock().seconds(candidate.cycles),
            wait_seconds: self.wait(candidate).map(|wait| wait.seconds),
            resources: self.model.estimate(design),
            share: candidate.share,
            flags: self.words(design).iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" "),
        }
    }
}
