//! A known frame, with what the short cuts of any design would make of it.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::{Level, dispatch};
use mandelpipe_hdl::{Design, Format, Job, Layout, Skip};

use crate::beam::{Beam, Race};
use crate::grid::{Grid, Span, grid_of, pixels_in};
use crate::legal::{check_frame, check_numbers, latched};
use crate::marks::InteriorMask;
use crate::orbits::RepeatCheck;
use crate::timing::{self, RunOptions, UnitTrace};
use crate::work::{Outcome, PROVED, Work, leading};
use crate::{Dwells, Frame, Memory, Profile, Report};

/// About the most orbits that are followed together.
const ORBITS_AT_ONCE: usize = 1 << 14;

/// Times a job whose dwells are known. The job's numbers are read only for a design with short cuts, which
/// follows the orbits that reach max_iter.
///
/// If the machine would refuse what is read of the job, or the frame is not of the job's size, nothing runs
/// and every count in the report is 0. A frame that ran never has 0 cycles.
pub fn replay(design: &Design, job: &Job, memory: Memory, frame: &Frame) -> Report {
    Trace::new(design, job, frame).replay(design, job.layout, memory)
}

/// A frame that is to be replayed on many designs of one format.
pub struct Trace<'a> {
    format: Format,
    job: Job,
    frame: &'a dyn Dwells,
    points: OnceLock<(Box<dyn Grid>, InteriorMask)>,
    /// For each prepared row, the pixels that reach max_iter: those with no mark, and those with one.
    known: Vec<[OnceLock<Orbits>; 2]>,
}

/// What has been worked out of some pixels' repeats.
enum Orbits {
    /// It serves any ring.
    Cycles(Vec<Cycle>),
    /// It serves the rings of one unroll.
    Outcomes { unroll: u32, outcomes: Vec<Outcome> },
}

/// The cycle that an orbit ends in. It tells when a ring of any unroll sees z repeat, with no more arithmetic.
#[derive(Clone, Copy)]
struct Cycle {
    /// The steps to the first z that comes again.
    start: u32,
    /// The steps after which it does, or 0 if that is too late for any ring.
    period: u32,
}

/// The work that some pixels give the calculation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    /// The sum of the dwells below max_iter.
    pub escaping: u64,
    /// The pixels in the proved interior.
    pub proved: u64,
    /// The others that reach max_iter.
    pub unproved: u64,
}

impl std::iter::Sum for Load {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            escaping: all.escaping + part.escaping,
            proved: all.proved + part.proved,
            unproved: all.unproved + part.unproved,
        })
    }
}

impl<'a> Trace<'a> {
    /// [`Trace::prepare`] takes about as long as the arithmetic of so many replays, and
    /// [`Trace::prepare_ring`] as long as that of one.
    pub const COST_OF_PREPARING: usize = 3;

    /// `frame` holds the dwells of the job, which is for a design of this format.
    pub fn new(design: &Design, job: &Job, frame: &'a dyn Dwells) -> Self {
        Self {
            format: design.format(),
            job: latched(design, job),
            frame,
            points: OnceLock::new(),
            known: (0..frame.size()[1]).map(|_| Default::default()).collect(),
        }
    }

    /// The dwells.
    pub fn frame(&self) -> &'a dyn Dwells {
        self.frame
    }

    /// What [`replay`] gives.
    pub fn replay(&self, design: &Design, layout: Layout, memory: Memory) -> Report {
        self.run(design, memory, layout, self.job.height, |y| y, RunOptions::default())
    }

    /// The cycles if the pipes before and after the calculation had these depths.
    pub fn cycles_with_pipes(&self, design: &Design, memory: Memory, depths: [u32; 2]) -> u64 {
        let options = RunOptions { pipe_depths: Some(depths), ..Default::default() };
        self.run(design, memory, self.job.layout, self.job.height, |y| y, options).cycles
    }

    /// Fills a profile, which must have been made for the cycles that [`Trace::replay`] gives. It times every
    /// pixel by itself, and its report is the same.
    pub fn record(&self, design: &Design, memory: Memory, profile: &mut Profile) -> Report {
        let options = RunOptions { profile: Some(profile), ..Default::default() };
        self.run(design, memory, self.job.layout, self.job.height, |y| y, options)
    }

    /// For each row that a design streams to a screen, the clocks that it has to spare. A late one has less than none.
    pub fn race(&self, design: &Design, beam: Beam) -> Vec<f64> {
        let mut race = Race::new(beam);
        let options = RunOptions { race: Some(&mut race), ..Default::default() };
        self.run(design, Memory::unlimited(0), self.job.layout, self.job.height, |y| y, options);
        race.slacks
    }

    /// Replays a frame of just these rows, packed.
    pub fn replay_rows(&self, design: &Design, memory: Memory, rows: &[u32]) -> Report {
        let layout = Layout::packed(design, self.job.width);
        self.run(design, memory, layout, rows.len() as u32, |y| rows[y as usize], RunOptions::default())
    }

    /// Does these rows' arithmetic once for all the designs with these short cuts. It keeps 8 bytes for each
    /// pixel that reaches max_iter.
    pub fn prepare(&self, skip: Skip, rows: &[u32]) {
        self.keep(skip, rows, |spans| self.cycles(spans), Orbits::Cycles);
    }

    /// The same for only the designs that also have this one's unroll. A row keeps what it is given first.
    pub fn prepare_ring(&self, design: &Design, rows: &[u32]) {
        let (unroll, check) = (design.unroll(), RepeatCheck::of(design, self.job.max_iter));
        let follow = |spans: &[Span]| self.grid().follow(spans, &check);
        self.keep(design.skip(), rows, follow, |outcomes| Orbits::Outcomes { unroll, outcomes });
    }

    /// `work` gets the pixels of many rows at once, since a row may have too few to fill the vector lanes.
    fn keep<T>(
        &self,
        skip: Skip,
        rows: &[u32],
        work: impl Fn(&[Span]) -> Vec<T>,
        wrap: impl Fn(Vec<T>) -> Orbits,
    ) {
        let kinds = if !skip.repeats() {
            0
        } else if skip.interior() {
            1
        } else {
            2
        };
        let places = |y: u32| &self.known[y as usize][..kinds];
        let mut rows =
            rows.iter().copied().filter(|&y| places(y).iter().any(|place| place.get().is_none())).peekable();
        let mut dwells = Vec::new();
        while rows.peek().is_some() {
            let (mut spans, mut shares, mut pixels) = (Vec::new(), Vec::new(), 0);
            while pixels < ORBITS_AT_ONCE
                && let Some(y) = rows.next()
            {
                self.frame.read_row(y, &mut dwells);
                for (more, place) in self.at_max_iter(&dwells, y).into_iter().zip(places(y)) {
                    if place.get().is_none() {
                        shares.push((place, pixels_in(&more)));
                        pixels += pixels_in(&more);
                        spans.extend(more);
                    }
                }
            }
            let mut results = work(&spans).into_iter();
            for (place, count) in shares {
                _ = place.set(wrap(results.by_ref().take(count).collect()));
            }
        }
    }

    /// A row's load.
    pub fn load(&self, y: u32) -> Load {
        let mut dwells = Vec::new();
        self.frame.read_row(y, &mut dwells);
        let [unproved, proved] = self.at_max_iter(&dwells, y).map(|spans| pixels_in(&spans) as u64);
        let all: u64 = dispatch!(Level::new(), _simd => dwells.iter().map(|&dwell| u64::from(dwell)).sum());
        Load { escaping: all - (unproved + proved) * u64::from(self.job.max_iter), proved, unproved }
    }

    fn run(
        &self,
        design: &Design,
        memory: Memory,
        layout: Layout,
        height: u32,
        row: impl Fn(u32) -> u32,
        options: RunOptions,
    ) -> Report {
        let mut job = self.job.clone();
        (job.layout, job.height) = (layout, height);
        let is_its_frame = self.frame.size() == [self.job.width, self.job.height];
        let has_numbers = design.skip() == Skip::None || check_numbers(design, &job).is_ok();
        if !is_its_frame || !has_numbers || check_frame(design, &job).is_err() {
            return Report::of_nothing(design.units());
        }
        assert_eq!(design.format(), self.format, "a trace is of one format");
        let (check, row) = (&RepeatCheck::of(design, job.max_iter), &row);
        let outcomes = &RefCell::new(Vec::new());
        let of_unit = |unit| -> UnitTrace {
            Box::new(design.rows_of(unit, height).map(row).map(move |y| {
                let outcomes = &mut *outcomes.borrow_mut();
                self.frame.read_row(y, outcomes);
                self.apply_short_cuts(design, check, y, outcomes);
                let mut work = Work::new(design, job.max_iter);
                work.add(outcomes);
                work
            }))
        };
        timing::run(design, &job, memory, (0..design.units()).map(of_unit).collect(), options)
    }

    /// Turns a row's dwells into its outcomes in a design, whose check this is.
    fn apply_short_cuts(&self, design: &Design, check: &RepeatCheck, y: u32, outcomes: &mut [Outcome]) {
        let skip = design.skip();
        let kinds = if skip == Skip::None { Default::default() } else { self.at_max_iter(outcomes, y) };
        for (is_marked, spans) in [false, true].into_iter().zip(kinds) {
            if is_marked && skip.interior() {
                spans.iter().for_each(|span| outcomes[indices(&span.columns)].fill(PROVED));
            } else if skip.repeats() {
                let found = match self.known[y as usize][usize::from(is_marked)].get() {
                    Some(Orbits::Cycles(cycles)) => {
                        &cycles.iter().map(|cycle| check.outcome(cycle.start, cycle.period)).collect()
                    }
                    Some(Orbits::Outcomes { unroll, outcomes }) if *unroll == design.unroll() => outcomes,
                    _ => &self.grid().follow(&spans, check),
                };
                // The frame has the last word on whether a pixel escapes.
                for (x, &found) in spans.iter().flat_map(|span| indices(&span.columns)).zip(found) {
                    outcomes[x] = outcomes[x].max(found);
                }
            }
        }
    }

    fn cycles(&self, spans: &[Span]) -> Vec<Cycle> {
        let max_iter = self.job.max_iter;
        let results = self.grid().follow(spans, &RepeatCheck::for_periods(max_iter)).into_iter();
        let mut cycles: Vec<_> = results
            .map(|result| Cycle { start: 0, period: if !result < max_iter { !result } else { 0 } })
            .collect();
        let pixels = spans
            .iter()
            .flat_map(|span| span.columns.clone().map(|x| Span { row: span.row, columns: x..x + 1 }));
        let repeating = pixels.zip(&cycles).filter(|(_, cycle)| cycle.period > 0);
        let (repeating, periods): (Vec<_>, Vec<_>) =
            repeating.map(|(pixel, cycle)| (pixel, cycle.period)).unzip();
        let ends = self.grid().cycle_ends(&repeating, &periods, max_iter);
        for (cycle, end) in cycles.iter_mut().filter(|cycle| cycle.period > 0).zip(ends) {
            cycle.start = end - cycle.period;
        }
        cycles
    }

    fn points(&self) -> &(Box<dyn Grid>, InteriorMask) {
        self.points.get_or_init(|| {
            let grid = grid_of(self.format, &self.job);
            let marks = grid.marks();
            (grid, marks)
        })
    }

    fn grid(&self) -> &dyn Grid {
        &*self.points().0
    }

    /// A row's pixels that reach max_iter: those with no mark, and those with one.
    fn at_max_iter(&self, dwells: &[u32], y: u32) -> [Vec<Span>; 2] {
        let (mut spans, max_iter) = ([Vec::new(), Vec::new()], self.job.max_iter);
        dispatch!(Level::new(), simd => {
            for (mut columns, is_marked) in self.points().1.of_row(y) {
                while !columns.is_empty() {
                    let deep = leading(simd, &dwells[indices(&columns)], [max_iter, u32::MAX]) as u32;
                    let span = Span { row: y, columns: columns.start..columns.start + deep };
                    spans[usize::from(is_marked)].extend((deep > 0).then_some(span));
                    columns.start += deep;
                    columns.start += leading(simd, &dwells[indices(&columns)], [0, max_iter.saturating_sub(1)]) as u32;
                }
            }
        });
        spans
    }
}

fn indices(columns: &Range<u32>) -> Range<usize> {
    columns.start as usize..columns.end as usize
}
