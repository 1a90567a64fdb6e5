//! The units' three stages, joined by bounded channels.
//!
//! A batch is some rows of one unit. The timing model submits batches a little ahead of its need. Any thread, the
//! timing model's own included, may then calculate a batch, write one back or forecast its clocks. So one unit can keep
//! many cores busy, and many units need no more threads than one.

use std::collections::VecDeque;
use std::io;
use std::num::NonZeroUsize;
use std::thread;

use crossbeam_channel::{Receiver, Sender, bounded, never, select_biased};
use mandelpipe_hdl::{Design, Job};

use crate::grid::{Grid, Span, grid_of};
use crate::legal::{check_frame, check_numbers, latched};
use crate::marks::InteriorMask;
use crate::orbits::RepeatCheck;
use crate::timing::{self, ForecastReply, ForecastTask, Forecasters, RunOptions, UnitTrace};
use crate::work::{Outcome, PROVED, Work};
use crate::{Band, Frame, Memory, Report};

/// Pixels in one batch from every unit together, which bounds the memory in the pipes.
const PIXELS_IN_BATCHES: u32 = 1 << 20;
/// A larger batch keeps the vector lanes fuller, and a smaller one stays in the cache.
const LARGEST_BATCH: u32 = 1 << 14;
/// The batches under way for each thread, so that none waits for another's slow one.
const BATCHES_PER_THREAD: usize = 8;

/// Computes a job as the design would, and times it.
///
/// It uses at most `threads` threads, this one included. `progress` hears of each batch's pixels.
///
/// # Errors
/// [`io::ErrorKind::InvalidInput`], with the rule that is broken, for a job that the machine refuses
/// as ILLEGAL. Any other error means that the host had no memory or threads.
pub fn simulate(
    design: &Design,
    job: &Job,
    memory: Memory,
    threads: NonZeroUsize,
    progress: &(dyn Fn(u64) + Sync),
) -> io::Result<(Frame, Report)> {
    let job = &latched(design, job);
    check_frame(design, job).and_then(|()| check_numbers(design, job)).map_err(|rule| {
        io::Error::new(io::ErrorKind::InvalidInput, format!("the design refuses this job: {rule}"))
    })?;
    let mut frame = Frame::new(job.width, job.height, job.max_iter)?;
    let (units, threads) = (design.units(), threads.get().min(job.height as usize));
    let under_way = threads * BATCHES_PER_THREAD;
    let rows_in_batch = (LARGEST_BATCH.min(PIXELS_IN_BATCHES / units) / job.width)
        .min(job.height / under_way as u32)
        .max(1) as usize;
    let ahead = under_way.div_ceil(units.min(job.height) as usize) + 1;

    let grid = grid_of(design.format(), job);
    let ((to_calculate, points), (to_writeback, outcomes)) =
        (bounded(ahead * units as usize), bounded(threads));
    let (to_forecast, forecasts) = bounded(units as usize);
    let (marks, check) = (grid.marks(), RepeatCheck::of(design, job.max_iter));
    let stages = Stages {
        design,
        job,
        grid,
        marks,
        check,
        progress,
        points,
        to_writeback,
        outcomes,
        to_forecast,
        forecasts,
    };
    let mut places: Vec<_> = frame.band().split(1).map(Some).collect();
    let report = thread::scope(|scope| {
        let trace = |unit| {
            let rows = design.rows_of(unit, job.height).filter_map(|y| Some((y, places[y as usize].take()?)));
            let submit = Submit { rows: rows.collect(), rows_in_batch, pipe: to_calculate.clone() };
            stages.trace(submit, ahead)
        };
        let traces: Vec<_> = (0..units).map(trace).collect();
        // The other threads end when the last trace does.
        drop(to_calculate);
        for _ in 1..threads {
            thread::Builder::new()
                .name("simulator".into())
                .spawn_scoped(scope, || stages.serve::<()>(&never()))?;
        }
        // A forecast copies the unit's reorder buffer, which must not take longer than timing the batch.
        let pays = threads > 1 && design.reorder_depth() as usize <= 8 * rows_in_batch * job.width as usize;
        let options = RunOptions { forecasters: pays.then_some(&stages), ..Default::default() };
        io::Result::Ok(timing::run(design, job, memory, traces, options))
    })?;
    drop((stages, places));
    Ok((frame, report))
}

/// Rows on their way through a unit.
struct Batch<'frame> {
    /// Where their dwells go.
    places: Vec<Band<'frame>>,
    /// Their pixels in order, and whether each span has the mark.
    spans: Vec<(Span, bool)>,
    to_timing: Sender<Work>,
}

/// What a unit has still to submit.
struct Submit<'frame> {
    rows: VecDeque<(u32, Band<'frame>)>,
    rows_in_batch: usize,
    pipe: Sender<Batch<'frame>>,
}

struct Stages<'a, 'frame> {
    design: &'a Design,
    job: &'a Job,
    grid: Box<dyn Grid>,
    marks: InteriorMask,
    check: RepeatCheck,
    progress: &'a (dyn Fn(u64) + Sync),
    points: Receiver<Batch<'frame>>,
    /// A thread calculates only when it has nothing to write back, so a place for each thread is enough.
    to_writeback: Sender<(Batch<'frame>, Vec<Outcome>)>,
    outcomes: Receiver<(Batch<'frame>, Vec<Outcome>)>,
    to_forecast: Sender<ForecastTask>,
    forecasts: Receiver<ForecastTask>,
}

impl Forecasters for Stages<'_, '_> {
    fn start(&self, task: ForecastTask) {
        self.to_forecast.send(task).expect("both ends live here");
    }

    fn finish(&self, reply: &Receiver<ForecastReply>) -> ForecastReply {
        self.serve(reply).expect("every forecast is made")
    }
}

impl<'frame> Stages<'_, 'frame> {
    /// A unit's work for the timing model, with so many batches submitted `ahead` of it.
    fn trace(&self, mut unit: Submit<'frame>, ahead: usize) -> UnitTrace<'_> {
        let mut submitted: VecDeque<_> = (0..ahead).map_while(|_| self.submit(&mut unit)).collect();
        Box::new(std::iter::from_fn(move || {
            let work = self.serve(&submitted.pop_front()?).expect("the stages give the work of every row");
            submitted.extend(self.submit(&mut unit));
            Some(work)
        }))
    }

    /// Does whatever waits to be done for any unit, the later stages first, until `awaited` has a message or nothing
    /// more can be submitted.
    fn serve<T>(&self, awaited: &Receiver<T>) -> Option<T> {
        loop {
            select_biased! {
                recv(awaited) -> message => return message.ok(),
                recv(self.forecasts) -> task => task.ok()?.run(),
                recv(self.outcomes) -> outcomes => self.writeback(outcomes.ok()?),
                recv(self.points) -> batch => self.calculate(batch.ok()?),
            }
        }
    }

    /// Sends a unit's next batch, if it has one, and returns where its work will arrive.
    fn submit(&self, unit: &mut Submit<'frame>) -> Option<Receiver<Work>> {
        let (to_timing, work) = (!unit.rows.is_empty()).then(|| bounded(1))?;
        let mut batch = Batch { places: Vec::new(), spans: Vec::new(), to_timing };
        for (row, place) in unit.rows.drain(..unit.rows_in_batch.min(unit.rows.len())) {
            let spans = self.marks.of_row(row).into_iter();
            batch.spans.extend(spans.map(|(columns, is_marked)| (Span { row, columns }, is_marked)));
            batch.places.push(place);
        }
        unit.pipe.send(batch).ok().map(|()| work)
    }

    /// The outcome of every pixel that has the mark, where that takes no arithmetic. Such a pixel never escapes, so it
    /// takes all its laps unless a short cut ends it.
    fn outcome_of_marked(&self) -> Option<Outcome> {
        let skip = self.design.skip();
        if skip.interior() { Some(PROVED) } else { (!skip.repeats()).then_some(self.job.max_iter) }
    }

    fn calculate(&self, batch: Batch<'frame>) {
        let unknown =
            batch.spans.iter().filter(|(_, is_marked)| !is_marked || self.outcome_of_marked().is_none());
        let outcomes = self.grid.follow(&Vec::from_iter(unknown.map(|(span, _)| span.clone())), &self.check);
        self.to_writeback.send((batch, outcomes)).expect("both ends live here");
    }

    fn writeback(&self, (mut batch, mut outcomes): (Batch, Vec<Outcome>)) {
        let (max_iter, mut rest) = (self.job.max_iter, &mut outcomes[..]);
        let mut work = Work::new(self.design, max_iter);
        let rows = batch.spans.chunk_by(|(left, _), (right, _)| left.row == right.row);
        for (spans, place) in rows.zip(&mut batch.places) {
            for (Span { columns, .. }, is_marked) in spans {
                if let Some(outcome) = self.outcome_of_marked().filter(|_| *is_marked) {
                    work.add_equal(outcome, columns.len() as u32);
                    place.fill(columns.start, 0, columns.len() as u32, max_iter);
                } else {
                    let outcomes = rest.split_off_mut(..columns.len()).expect("each pixel has an outcome");
                    place.write_up_to(columns.start, 0, outcomes, max_iter);
                    work.add(outcomes);
                }
            }
        }
        (self.progress)(batch.places.len() as u64 * u64::from(self.job.width));
        // Nothing listens if the timing model has failed.
        _ = batch.to_timing.send(work);
    }
}
