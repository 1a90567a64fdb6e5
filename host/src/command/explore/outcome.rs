//! From the formats' rankings to a result and its page.

use mandelpipe_constraints::fabric::Fabric;

use super::result::{ExploreResult, FormatFinding, RankedDesign};
use super::searches::{FormatSearch, Searches};
use super::tables::{DESIGN_HEADING, FRONT_NOTE, format_heading};
use crate::Result;
use crate::analyse::explore::Candidate;
use crate::analyse::platform::UartTime;
use crate::analyse::verdict::TimedRun;
use crate::output::report::Page;
use crate::resources::model::{Model, ResourceBudget};
use crate::setting::{DWELL_BITS, as_flags};
use crate::setup::estimate::Estimate;
use crate::setup::fit;
use crate::setup::target::describe;
use crate::text::{SummaryLine, duration, grouped};

impl Searches<'_> {
    pub fn result(&self) -> ExploreResult {
        let format = |search: &FormatSearch| FormatFinding {
            format: search.scene.format(),
            changed: search.changed,
            cycles: search.ranking.as_ref().ok().map(|ranking| ranking.front[0].cycles),
            passed_over: search.ranking.as_ref().err().cloned(),
        };
        let [fitting, simulated] = self.counts();
        ExploreResult {
            designs: self.fronts().into_iter().map(|candidate| self.ranked(candidate)).collect(),
            simulated_designs: self.simulated().into_iter().map(|candidate| self.ranked(candidate)).collect(),
            formats: self.all.iter().map(format).collect(),
            compared_with: self.baseline,
            generate: self.generate(),
            target: self.target.clone(),
            calibrated: self.model.is_calibrated(),
            clock_mhz: self.clock().mhz,
            fitting,
            simulated,
            seconds: self.seconds,
            video: self.best.0.pace.clone(),
            search_facts: self.search_facts(),
            winner_facts: self.winner_facts(),
            design_rows: self.design_rows(),
            format_rows: self.format_rows(),
        }
    }

    pub fn page(&self) -> Result<Page> {
        let ((best, ranking), design) = (self.best, self.winner());
        let job = best.scene.job(design, None)?;
        // A winner gets no advice: what would help it has been tried, or doesn't fit.
        let run = TimedRun { design, job: &job, report: &ranking.report };
        let note = format!("A pixel has changed if its dwell is not the one that {} gives.", self.baseline);
        // The page's headline has the winner and the UART's time, so only the details are listed.
        let facts = [self.winner_details(), self.search_facts()].concat();
        Ok((best.page.clone().winner(design).facts(&facts))
            .pareto(&self.rankings().collect::<Vec<_>>(), self.clock())
            .table(
                "Formats",
                &note,
                format_heading(self.baseline).each_ref().map(String::as_str),
                &self.format_rows(),
            )
            .table("Pareto front", FRONT_NOTE, DESIGN_HEADING, &self.design_rows())
            .run(&run, &run.verdict(), self.clock(), self.wait(&ranking.front[0]))
            .resources(self.model.estimate_on(self.target, design), self.target, self.model)
            .command("Build the winner", self.generate()))
    }

    fn search_facts(&self) -> Vec<SummaryLine> {
        let ([fitting, simulated], time) = (self.counts().map(grouped), duration(self.seconds));
        vec![
            ("Scene", self.best.0.scene.to_string()),
            ("Target", format!("{} at {}", describe(self.target), self.clock())),
            ("Budget", self.budget()),
            ("Searched", format!("{fitting} designs that fit, {simulated} simulated in full, in {time}")),
        ]
    }

    fn budget(&self) -> String {
        let (guideline, capacity) = (Fabric::of(self.target.family).guideline, self.target.capacity);
        let shares = capacity.named().into_iter().zip(guideline.percents(self.winner().format()));
        let shares: Vec<_> = shares.map(|((name, _), most)| format!("{most}% of the {name}")).collect();
        let budget = match self.request.margin {
            None => format!("{} guideline: {}", guideline.whose, shares.join(", ")),
            Some(margin) => format!("{margin}% of each resource is left free"),
        };
        if self.target.dies > 1 { format!("{budget}, on each die") } else { budget }
    }

    fn winner_facts(&self) -> Vec<SummaryLine> {
        let mut lines = vec![("Winner", self.winner().to_string())];
        lines.extend(self.winner_details());
        lines.extend(self.wait(&self.best.1.front[0]).map(UartTime::summary_line));
        lines
    }

    fn winner_details(&self) -> Vec<SummaryLine> {
        let mut lines = vec![("Size", Estimate::of(self.model, self.winner(), self.target).to_string())];
        let chose_narrow = self.request.design.dwell_bits.is_none() && self.winner().dwell_bits() == 8;
        let limit =
            format!("8 bits hold a max_iter of up to 255; give {DWELL_BITS} 16 if the design must go deeper");
        lines.extend(chose_narrow.then_some(("Dwells", as_flags(&limit))));
        lines.extend(self.best.0.pace.as_ref().map(|pace| ("Screen", pace.to_string())));
        let note =
            "by the built-in resource model this design exceeds the guideline, so `generate` will warn";
        lines.extend(self.would_be_warned_of().then(|| ("Note", note.into())));
        lines
    }

    fn would_be_warned_of(&self) -> bool {
        let (model, winner) = (
            Model::built_in(self.target.family).with_screen(self.screen().map(|it| it.raster)),
            self.winner(),
        );
        let used = model.estimate_on(self.target, winner);
        fit::warning(ResourceBudget::new(self.target, &model, winner.format(), None), winner, used).is_some()
    }

    /// The resources are the core's alone, as `synth` counts them.
    fn ranked(&self, candidate: &Candidate) -> RankedDesign {
        let design = &candidate.design;
        RankedDesign {
            design: design.clone(),
            cycles: candidate.cycles,
            is_simulated: candidate.is_simulated,
            frame_seconds: self.clock().seconds(candidate.cycles),
            wait_seconds: self.wait(candidate).map(|wait| wait.seconds),
            resources: self.model.estimate(design),
            share: candidate.share,
            flags: self.values_of(design).flags(),
        }
    }
}
