//! Searching for the designs that are fastest on a frame, for what they take of a part.
//!
//! Every design that fits gets a quick estimate. The timing model then replays the whole frame on
//! the most promising, for as long as a budget of pixels lasts.

mod bus;
mod space;

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use bus::BusConfig;
use mandelpipe_constraints::Resources;
use mandelpipe_sim::{Dwells, Trace};
use rayon::prelude::*;
pub(crate) use space::DesignSpace;

use crate::analyse::workload::{SAMPLE_PIXELS, Workload};
use crate::{Design, Report, Result, Scene};

/// The total of pixels that may be replayed, which takes some seconds.
const BUDGET_PIXELS: u64 = 1 << 28;
const MIN_REPLAYS: u64 = 4;
const MAX_REPLAYS: u64 = 2000;
/// Replays run in batches of this size on any number of threads, so that the result is always the same.
const BATCH: usize = 8;
/// A design whose estimate is this many times the best replay's cycles is not replayed.
const HOPELESS: f64 = 1.2;
/// A design must be faster by this much to be worth more resources.
const WORTHWHILE: f64 = 1.005;
const FRONT_ROWS: i32 = 12;

#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub design: Design,
    /// The largest share that it takes of any of the part's resources.
    pub share: f64,
    /// The sum of all four shares, which breaks ties.
    share_sum: f64,
    pub cycles: u64,
    /// Whether `cycles` comes from the whole frame. If not it is an estimate.
    pub is_simulated: bool,
}

pub(crate) struct Ranking {
    /// Designs spread along the Pareto front, the fastest first.
    pub front: Vec<Candidate>,
    /// The fastest one's run.
    pub report: Report,
    /// Every design that fits.
    pub all: Vec<Candidate>,
}

/// `None` if nothing fits.
pub(crate) fn explore(space: &DesignSpace, scene: &Scene, frame: &dyn Dwells) -> Result<Option<Ranking>> {
    let trace = &Trace::new(&space.base, &scene.job(&space.base, None)?, frame);
    let workload = &Workload::new(trace, SAMPLE_PIXELS);
    let mut all = estimates(space, scene, workload);
    let replays = (BUDGET_PIXELS / scene.pixels()).clamp(MIN_REPLAYS, MAX_REPLAYS) as usize;
    let mut search = Search { space, scene, trace, workload, reports: HashMap::new(), simulated: Vec::new() };

    // Designs of one size differ little, so the first replays go to the best of each size.
    let mut sizes = HashSet::new();
    let firsts = all.iter().filter(|c| sizes.insert((c.design.units(), c.design.unroll(), c.design.fold())));
    let firsts: Vec<_> = firsts.take(replays / 2).cloned().collect();
    for batch in firsts.chunks(BATCH) {
        if search.simulated.first().is_some_and(|best| batch[0].cycles as f64 > HOPELESS * best.cycles as f64)
        {
            break;
        }
        search.simulate(batch.into(), replays)?;
    }
    loop {
        let near = search.simulated.iter().take(BATCH).flat_map(|best| space.neighbours(&best.design));
        let near = near.map(|(design, used)| candidate(space, design, used, 0)).collect();
        if search.simulate(near, replays)? == 0 {
            break;
        }
    }
    // A replay can push a design off the front and another onto it.
    while search.simulate(search.front(&all), replays)? > 0 {}

    let front = search.front(&all);
    all.retain(|candidate| !search.reports.contains_key(&candidate.design));
    all.extend(search.simulated);
    Ok(front.first().and_then(|best| search.reports.remove(&best.design)).map(|report| Ranking {
        front,
        report,
        all,
    }))
}

fn candidate(space: &DesignSpace, design: Design, used: Resources, cycles: u64) -> Candidate {
    let shares = used.shares_of(space.room.target.capacity);
    let (share, share_sum) = (shares.into_iter().fold(0.0, f64::max), shares.iter().sum());
    Candidate { design, share, share_sum, cycles, is_simulated: false }
}

/// Every design that fits, the most promising first.
fn estimates(space: &DesignSpace, scene: &Scene, workload: &Workload) -> Vec<Candidate> {
    let skips = space.skips(workload.skips());
    skips.iter().for_each(|&skip| workload.prepare(skip));
    let of_kind = |kind| skips.iter().flat_map(move |&skip| space.shapes(&kind, skip, scene));
    let shapes: Vec<_> = space.kinds().into_iter().flat_map(of_kind).collect();
    let units = space.units(scene.height()).into_par_iter();
    let units: Vec<_> = units.map(|units| (units, space.bus_configs(units, scene))).collect();
    let most_units: Vec<_> = shapes.par_iter().map(|shape| space.most_units(shape, &units)).collect();
    let shapes: Vec<_> = workload.row_costs(shapes.iter()).into_iter().zip(shapes).zip(most_units).collect();
    let with_units = |&(units, ref configs): &(u32, Vec<BusConfig>)| {
        let (mut splits, mut found) = (HashMap::new(), Vec::new());
        let shapes = shapes.iter().filter(|&&(_, most)| units <= most).map(|(shape, _)| shape);
        for ((row_cost, shape), config) in
            shapes.flat_map(|shape| configs.iter().map(move |config| (shape, config)))
        {
            if let Some((design, used)) = space.variant(shape, units, config) {
                let row_split =
                    splits.entry(design.partition()).or_insert_with(|| workload.row_split(&design));
                let memory = (config.clocks_per_beat, space.platform.memory(&design).latency());
                let cycles = workload.estimate(&design, memory, *row_cost, row_split).likely;
                found
                    .extend(scene.job(&design, None).is_ok().then(|| candidate(space, design, used, cycles)));
            }
        }
        found
    };
    let mut all: Vec<_> = units.par_iter().flat_map_iter(with_units).collect();
    sort(&mut all);
    all
}

fn sort(candidates: &mut [Candidate]) {
    candidates.sort_by(|a, b| a.cycles.cmp(&b.cycles).then(by_size(a, b)));
}

fn by_size(a: &Candidate, b: &Candidate) -> Ordering {
    a.share.total_cmp(&b.share).then(a.share_sum.total_cmp(&b.share_sum))
}

struct Search<'a> {
    space: &'a DesignSpace<'a>,
    scene: &'a Scene,
    trace: &'a Trace<'a>,
    workload: &'a Workload<'a>,
    reports: HashMap<Design, Report>,
    /// The fastest first.
    simulated: Vec<Candidate>,
}

impl Search<'_> {
    /// Replays the candidates that are new, up to a total of `most` for the search. Returns how many it replayed.
    fn simulate(&mut self, mut candidates: Vec<Candidate>, most: usize) -> Result<usize> {
        let mut seen = HashSet::new();
        candidates.retain(|Candidate { design, .. }| {
            !self.reports.contains_key(design)
                && self.scene.job(design, None).is_ok()
                && seen.insert(design.clone())
        });
        candidates.truncate(most - self.reports.len());
        for skip in candidates.iter().map(|candidate| candidate.design.skip()).collect::<HashSet<_>>() {
            self.workload.prepare_frame(skip);
        }
        let run = |Candidate { design, .. }: &Candidate| {
            Ok(self.trace.replay(
                design,
                self.scene.job(design, None)?.layout,
                self.space.platform.memory(design),
            ))
        };
        let reports: Vec<_> = candidates.par_iter().with_max_len(1).map(run).collect::<Result<_>>()?;
        let count = reports.len();
        for (candidate, report) in candidates.into_iter().zip(reports) {
            self.simulated.push(Candidate { cycles: report.cycles, is_simulated: true, ..candidate.clone() });
            self.reports.insert(candidate.design, report);
        }
        sort(&mut self.simulated);
        Ok(count)
    }

    /// The winner, which is always a replayed design, and then the fastest at ever smaller shares.
    fn front(&self, estimates: &[Candidate]) -> Vec<Candidate> {
        let cheapest_near_best = |sorted: &mut dyn Iterator<Item = &Candidate>| {
            let best = sorted.next()?;
            let near = sorted.take_while(|other| other.cycles as f64 <= WORTHWHILE * best.cycles as f64);
            // A real memory is slower on short bursts than the model's, so they lose any near tie.
            let is_short = |c: &Candidate| c.design.burst_beats() < self.space.base.burst_beats();
            [best]
                .into_iter()
                .chain(near)
                .min_by(|a, b| is_short(a).cmp(&is_short(b)).then(by_size(a, b)))
                .cloned()
        };
        let Some(winner) = cheapest_near_best(&mut self.simulated.iter()) else {
            return Vec::new();
        };
        let mut all = self.simulated.clone();
        all.extend(estimates.iter().filter(|estimate| !self.reports.contains_key(&estimate.design)).cloned());
        sort(&mut all);
        let smallest = all.iter().map(|candidate| candidate.share).fold(winner.share, f64::min);
        let step = (smallest / winner.share).powf(1.0 / f64::from(FRONT_ROWS - 1));
        let smaller = |last: &Candidate| {
            let limit = (step * last.share).max(smallest).min(0.99 * last.share);
            let is_next = |c: &&Candidate| c.share <= limit && c.cycles > last.cycles;
            cheapest_near_best(&mut all.iter().filter(is_next))
        };
        std::iter::successors(Some(winner), smaller).collect()
    }
}
