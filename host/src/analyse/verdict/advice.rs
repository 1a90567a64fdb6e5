//! Trying changes on the timing model, so that only one that helps is advised.

use mandelpipe_sim::Trace;
use rayon::prelude::*;

use super::changes::{changes, settings_between, stages};
use super::{Cause, NOTABLE, TimedRun, Verdict};
use crate::analyse::platform::Platform;
use crate::analyse::workload::{SAMPLE_PIXELS, Workload, in_row_groups};
use crate::setting::MEMORY_GBPS;
use crate::{Design, Frame, Layout, Memory, Scene, Skip};

/// The share of the cycles that advice must save.
const MIN_GAIN: f64 = 0.02;
/// The share that it must save by a cautious estimate, on a frame that is too large to replay.
const MIN_ESTIMATED_GAIN: f64 = 0.08;
/// A replay of a frame takes about half as long as its run. Every change is replayed if that comes to so few pixels.
const PIXELS_FOR_ALL: u64 = 1 << 19;
/// Otherwise the most promising are, up to this total.
const BUDGET_PIXELS: u64 = 1 << 22;
/// The estimates replay a sample, which is at most this part of the frame.
const SAMPLE_PART: u64 = 32;
/// A change that costs more resources must be this much faster than a cheaper one.
const WORTHWHILE: f64 = 1.05;

/// A change that helps.
pub(crate) struct Advice {
    /// The settings to add to the request.
    pub settings: String,
    /// The design that they give.
    pub design: Design,
    /// The memory's new rate, if they change it.
    pub memory_gbps: Option<f64>,
    pub cycles: u64,
    /// The share of the cycles that it saves.
    pub gain: f64,
    /// Whether `cycles` comes from the whole frame. If not it is an estimate, on the high side.
    pub is_simulated: bool,
}

/// Tries changes to a design. Its fields are what stays the same in every trial.
pub(crate) struct Adviser<'a> {
    pub scene: &'a Scene,
    pub frame: &'a Frame,
    pub platform: Platform,
    /// Where a design puts the frame.
    pub layout: &'a dyn Fn(&Design) -> Layout,
    /// With a target, this fits a design to it, on more dies if need be. It returns `None` for one that doesn't fit.
    pub place: Option<&'a dyn Fn(Design) -> Option<Design>>,
}

/// A change, ready to be timed.
struct Proposal {
    cause: Cause,
    settings: String,
    design: Design,
    layout: Layout,
    platform: Platform,
    cycles: u64,
    is_replayed: bool,
}

impl Adviser<'_> {
    /// The verdict on a run of the scene, with the best change that was found.
    pub fn verdict(&self, run: &TimedRun) -> Verdict {
        let trace = Trace::new(run.design, run.job, self.frame);
        let workload =
            Workload::new(&trace, (self.scene.pixels() / SAMPLE_PART).min(SAMPLE_PIXELS.into()) as u32);
        let skip = workload.skips().pop().unwrap_or_default();
        let (main_cause, mut proposals) = (run.main_cause(), self.proposals(run, skip));
        let is_larger = |new: &Design| stages(new) > stages(run.design);
        let can_grow = proposals.iter().any(|proposal| is_larger(&proposal.design));
        let could_relieve = proposals.iter().any(|proposal| proposal.cause == main_cause);
        let is_simulated = self.time(run, &trace, &workload, &mut proposals);
        let least = if is_simulated { MIN_GAIN } else { MIN_ESTIMATED_GAIN };
        proposals.retain(|proposal| proposal.gain(run) >= least);

        let Some(best) = best(run, proposals) else {
            let could_grow = || changes(run, skip, &Some).iter().any(|(_, new)| is_larger(new));
            let is_full = main_cause == Cause::Calculation && !can_grow && could_grow();
            return Verdict { is_full, ..run.verdict_on(main_cause) };
        };
        // A large gain shows the cause better than the stalls do. More arithmetic makes up for
        // nearly any loss, though, so its gain counts only where the blamed cause's own remedies failed.
        let gain = best.gain(run);
        let shows_cause = gain >= NOTABLE && (best.cause != Cause::Calculation || could_relieve);
        let memory_gbps = best.platform.memory_gbps.filter(|&gbps| Some(gbps) != self.platform.memory_gbps);
        let advice = Advice {
            settings: best.settings,
            design: best.design,
            memory_gbps,
            cycles: best.cycles,
            gain,
            is_simulated,
        };
        Verdict { advice: Some(advice), ..run.verdict_on(if shows_cause { best.cause } else { main_cause }) }
    }

    fn proposals(&self, run: &TimedRun, skip: Skip) -> Vec<Proposal> {
        let proposal = |cause, settings, design: Design, platform| {
            let layout = self.scene.job(&design, Some((self.layout)(&design))).ok()?.layout;
            Some(Proposal { cause, settings, design, layout, platform, cycles: 0, is_replayed: false })
        };
        let changes = changes(run, skip, self.place.unwrap_or(&Some)).into_iter();
        let changes = changes
            .map(|(cause, new)| proposal(cause, settings_between(run.design, &new), new, self.platform));
        // A target's memory can't be changed, so a faster one is proposed only when there is no target.
        let faster = self.platform.memory_gbps.filter(|_| self.place.is_none() && run.report.bus.blocked > 0);
        let faster = faster.map(|gbps| {
            let platform = Platform { memory_gbps: Some(2.0 * gbps), ..self.platform };
            proposal(Cause::Downstream, format!("{MEMORY_GBPS} {}", 2.0 * gbps), run.design.clone(), platform)
        });
        changes.chain(faster).flatten().collect()
    }

    /// Sets the proposals' cycles, and returns whether they come from the whole frame. If they do, those that were
    /// only estimated are dropped.
    fn time(
        &self,
        run: &TimedRun,
        trace: &Trace,
        workload: &Workload,
        proposals: &mut Vec<Proposal>,
    ) -> bool {
        let pixels = self.scene.pixels();
        if proposals.len() as u64 * pixels <= PIXELS_FOR_ALL {
            replay(trace, proposals.iter_mut().collect());
            return true;
        }
        if proposals.iter().any(|new| new.design.skip().repeats()) {
            workload.prepare(run.design.skip());
        }
        let designs = Vec::from_iter(proposals.iter().map(|new| (&new.design, new.layout, new.memory())));
        let estimates = workload.of(&designs);
        for (proposal, estimate) in proposals.iter_mut().zip(estimates) {
            proposal.cycles = if pixels > BUDGET_PIXELS { estimate.cautious } else { estimate.likely };
        }
        if pixels > BUDGET_PIXELS {
            return false;
        }
        // The best is replayed, until one is still the best after its replay.
        let mut replays = (BUDGET_PIXELS / pixels) as usize;
        while replays > 0
            && let Some(n) = index_of_best(run, proposals).filter(|&n| !proposals[n].is_replayed)
        {
            replay(trace, vec![&mut proposals[n]]);
            replays -= 1;
        }
        // If that gains little, the estimates may have missed the cause.
        if !proposals.iter().any(|proposal| proposal.is_replayed && proposal.gain(run) >= NOTABLE) {
            let mut others: Vec<_> = proposals.iter_mut().filter(|proposal| !proposal.is_replayed).collect();
            others.sort_by_key(|proposal| proposal.cycles);
            others.truncate(replays);
            replay(trace, others);
        }
        proposals.retain(|proposal| proposal.is_replayed);
        true
    }
}

fn replay(trace: &Trace, proposals: Vec<&mut Proposal>) {
    prepare(trace, &proposals);
    proposals.into_par_iter().with_max_len(1).for_each(|proposal| {
        proposal.cycles = trace.replay(&proposal.design, proposal.layout, proposal.memory()).cycles;
        proposal.is_replayed = true;
    });
}

/// Computes the orbits that the proposals with `--skip repeats` need, in parallel, and shares them where that is
/// cheaper.
fn prepare(trace: &Trace, proposals: &[&mut Proposal]) {
    let rings: Vec<_> = proposals.iter().map(|new| &new.design).filter(|new| new.skip().repeats()).collect();
    let Some(&first) = rings.first() else { return };
    let others = rings.iter().filter(|ring| ring.unroll() != first.unroll()).count();
    in_row_groups(0..trace.frame().size()[1], |rows| match others < Trace::COST_OF_PREPARING {
        true => trace.prepare_ring(first, rows),
        false => trace.prepare(first.skip(), rows),
    });
}

impl Proposal {
    fn memory(&self) -> Memory {
        self.platform.memory(&self.design)
    }

    fn gain(&self, run: &TimedRun) -> f64 {
        1.0 - self.cycles as f64 / run.report.cycles as f64
    }
}

fn best(run: &TimedRun, mut proposals: Vec<Proposal>) -> Option<Proposal> {
    index_of_best(run, &proposals).map(|n| proposals.swap_remove(n))
}

/// Prefers a notable gain from ending a stall, then one from a short cut, and then any gain from more arithmetic.
fn index_of_best(run: &TimedRun, proposals: &[Proposal]) -> Option<usize> {
    let rank = |proposal: &Proposal| match proposal.gain(run) >= NOTABLE {
        true if proposal.cause != Cause::Calculation => 0,
        true if proposal.design.skip() != run.design.skip() => 1,
        _ => 2,
    };
    let first = proposals.iter().map(rank).min()?;
    let competes = |proposal: &Proposal| rank(proposal) == first;
    let fewest =
        proposals.iter().filter(|proposal| competes(proposal)).map(|proposal| proposal.cycles).min()?;
    proposals
        .iter()
        .position(|proposal| competes(proposal) && proposal.cycles as f64 <= WORTHWHILE * fewest as f64)
}
