//! A known frame, with what the short cuts of any design would make of it.

use std::sync::OnceLock;

use mandelpipe_hdl::{Design, Format, Job, Layout, Skip};

use crate::arithmetic::{Datapath, with_datapath};
use crate::beam::{Beam, Race};
use crate::cycles::{Cycle, cycles};
use crate::legal::{check_frame, check_numbers, latched};
use crate::marks::InteriorMask;
use crate::outcome::PixelOutcome;
use crate::timing::{self, RunOptions};
use crate::{Frame, Memory, Profile, Report, lanes};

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
    frame: &'a Frame,
    marks: OnceLock<InteriorMask>,
    /// For each prepared row, the pixels that reach max_iter: those with no mark, and those with one.
    known: Vec<[OnceLock<Orbits>; 2]>,
}

/// What has been worked out of some pixels' repeats.
enum Orbits {
    /// It serves any ring.
    Cycles(Vec<Cycle>),
    /// It serves the rings of one unroll.
    Outcomes { unroll: u32, outcomes: Vec<PixelOutcome> },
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
    pub fn new(design: &Design, job: &Job, frame: &'a Frame) -> Self {
        Self {
            format: design.format(),
            job: latched(design, job),
            frame,
            marks: OnceLock::new(),
            known: (0..frame.height()).map(|_| Default::default()).collect(),
        }
    }

    /// The dwells.
    pub fn frame(&self) -> &'a Frame {
        self.frame
    }

    /// What [`replay`] gives.
    pub fn replay(&self, design: &Design, layout: Layout, memory: Memory) -> Report {
        self.run(design, memory, layout, self.job.height, |y| y, RunOptions::default())
    }

    /// Fills a profile, which must have been made for the cycles that [`Trace::replay`] gives.
    pub fn record(&self, design: &Design, memory: Memory, profile: &mut Profile) {
        let options = RunOptions { profile: Some(profile), race: None };
        self.run(design, memory, self.job.layout, self.job.height, |y| y, options);
    }

    /// For each row that a design streams to a screen, the clocks that it has to spare. A late one has less than none.
    pub fn race(&self, design: &Design, beam: Beam) -> Vec<f64> {
        let mut race = Race::new(beam);
        let options = RunOptions { race: Some(&mut race), profile: None };
        self.run(design, Memory::unlimited(0), self.job.layout, self.job.height, |y| y, options);
        race.slacks
    }

    /// Replays a frame of just these rows, packed.
    pub fn replay_rows(&self, design: &Design, memory: Memory, rows: &[u32]) -> Report {
        let layout = Layout::packed(design, self.job.width);
        self.run(design, memory, layout, rows.len() as u32, |y| rows[y as usize], RunOptions::default())
    }

    /// Does a row's arithmetic once for all the designs with these short cuts. It keeps 8 bytes for each
    /// pixel that reaches max_iter.
    pub fn prepare(&self, skip: Skip, y: u32) {
        self.keep(skip, y, |columns| {
            with_datapath!(self.format, &self.job, |datapath| {
                Orbits::Cycles(cycles(datapath, &self.job, &self.points(datapath, columns, y)))
            })
        });
    }

    /// The same for only the designs that also have this one's unroll. A row keeps what it is given first.
    pub fn prepare_ring(&self, design: &Design, y: u32) {
        self.keep(design.skip(), y, |columns| Orbits::Outcomes {
            unroll: design.unroll(),
            outcomes: self.follow(design, columns, y),
        });
    }

    fn keep(&self, skip: Skip, y: u32, work: impl Fn(&[u32]) -> Orbits) {
        let wanted = &self.known[y as usize][..if skip.interior() { 1 } else { 2 }];
        if !skip.repeats() || wanted.iter().all(|kept| kept.get().is_some()) {
            return;
        }
        for (columns, kept) in self.at_max_iter(&self.dwells(y), y).into_iter().zip(wanted) {
            kept.get_or_init(|| work(&columns));
        }
    }

    /// A row's load.
    pub fn load(&self, y: u32) -> Load {
        let (mut load, is_marked) = (Load::default(), self.marks().of_row(y));
        for (x, dwell) in self.dwells(y).into_iter().enumerate() {
            match dwell < self.job.max_iter {
                true => load.escaping += u64::from(dwell),
                false if is_marked(x) => load.proved += 1,
                false => load.unproved += 1,
            }
        }
        load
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
        let is_its_frame = (self.frame.width(), self.frame.height()) == (self.job.width, self.job.height);
        let has_numbers = design.skip() == Skip::None || check_numbers(design, &job).is_ok();
        if !is_its_frame || !has_numbers || check_frame(design, &job).is_err() {
            return Report::of_nothing(design.units());
        }
        assert_eq!(design.format(), self.format, "a trace is of one format");
        let of_unit = |unit| design.rows_of(unit, height).map(|y| self.outcomes(design, row(y)));
        timing::run(design, &job, memory, (0..design.units()).map(of_unit).collect(), options)
    }

    fn outcomes(&self, design: &Design, y: u32) -> Vec<PixelOutcome> {
        let (dwells, skip) = (self.dwells(y), design.skip());
        let kinds = if skip == Skip::None { Default::default() } else { self.at_max_iter(&dwells, y) };
        let mut outcomes: Vec<_> = dwells.into_iter().map(PixelOutcome::of_dwell).collect();
        for (is_marked, columns) in [false, true].into_iter().zip(kinds) {
            let found = match self.known[y as usize][usize::from(is_marked)].get() {
                _ if is_marked && skip.interior() => vec![PixelOutcome::PROVED; columns.len()],
                _ if !skip.repeats() => continue,
                Some(Orbits::Cycles(cycles)) => {
                    cycles.iter().map(|cycle| cycle.outcome(design, self.job.max_iter)).collect()
                }
                Some(Orbits::Outcomes { unroll, outcomes }) if *unroll == design.unroll() => outcomes.clone(),
                _ => self.follow(design, &columns, y),
            };
            for (x, outcome) in columns.into_iter().zip(found).filter(|(_, outcome)| outcome.is_skipped()) {
                outcomes[x as usize] = outcome;
            }
        }
        outcomes
    }

    fn follow(&self, design: &Design, columns: &[u32], y: u32) -> Vec<PixelOutcome> {
        with_datapath!(self.format, &self.job, |datapath| {
            lanes::outcomes(datapath, design, &self.job, &self.points(datapath, columns, y))
        })
    }

    fn dwells(&self, y: u32) -> Vec<u32> {
        let mut dwells = Vec::new();
        self.frame.read_row(y, &mut dwells);
        dwells
    }

    fn marks(&self) -> &InteriorMask {
        self.marks.get_or_init(|| InteriorMask::new(self.format, &self.job))
    }

    /// The columns of a row's pixels that reach max_iter: those with no mark, and those with one.
    fn at_max_iter(&self, dwells: &[u32], y: u32) -> [Vec<u32>; 2] {
        let (mut columns, is_marked) = ([Vec::new(), Vec::new()], self.marks().of_row(y));
        for (x, _) in dwells.iter().enumerate().filter(|&(_, &dwell)| dwell == self.job.max_iter) {
            columns[usize::from(is_marked(x))].push(x as u32);
        }
        columns
    }

    fn points<D: Datapath>(&self, datapath: D, columns: &[u32], y: u32) -> [Vec<D::Number>; 2] {
        let re = columns.iter().map(|&x| datapath.coordinate(&self.job, 0, x)).collect();
        [re, vec![datapath.coordinate(&self.job, 1, y); columns.len()]]
    }
}
