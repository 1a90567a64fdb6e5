//! Each unit's three stages, on threads of their own, joined by bounded channels.

use std::io;
use std::num::NonZeroUsize;
use std::thread::{self, Scope};

use crossbeam_channel::{Receiver, Sender, bounded};
use mandelpipe_hdl::{Design, Job};

use crate::arithmetic::{Datapath, with_datapath};
use crate::lanes;
use crate::legal::{check_frame, check_numbers, latched};
use crate::marks::InteriorMask;
use crate::outcome::PixelOutcome;
use crate::{Band, Frame, Memory, Report, timing};

/// Pixels in one batch from every unit together, which bounds the memory in the pipes.
const PIXELS_IN_BATCHES: usize = 1 << 19;
const LARGEST_BATCH: usize = 1 << 14;
const MOST_BATCHES_IN_A_PIPE: usize = 4;
const STACK_BYTES: usize = 256 << 10;

/// Computes a job as the design would, and times it.
///
/// At most `threads` units calculate at once. `progress` hears of each batch's pixels.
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
    let run = Run { design, job, memory, threads, progress };
    with_datapath!(design.format(), job, |datapath| run.with(datapath))
}

struct Run<'a> {
    design: &'a Design,
    job: &'a Job,
    memory: Memory,
    threads: NonZeroUsize,
    progress: &'a (dyn Fn(u64) + Sync),
}

impl Run<'_> {
    fn with<D: Datapath>(&self, datapath: D) -> io::Result<(Frame, Report)> {
        let (design, job) = (self.design, self.job);
        let mut frame = Frame::new(job.width, job.height, job.max_iter)?;
        let mut rows: Vec<_> = frame.band().split(1).map(Some).collect();
        let batch = (PIXELS_IN_BATCHES / design.units() as usize).min(LARGEST_BATCH);
        let depth = ((design.pipe_depth() as usize).div_ceil(batch) + 1).min(MOST_BATCHES_IN_A_PIPE);
        let columns: Vec<_> = (0..job.width).map(|x| datapath.coordinate(job, 0, x)).collect();
        let marks = design.skip().interior().then(|| InteriorMask::new(design.format(), job));
        let cores = Permits::new(self.threads.get().min(design.units() as usize));

        let report = thread::scope(|scope| {
            let mut traces = Vec::new();
            for unit in 0..design.units() {
                let (to_calculate, points) = bounded(depth);
                let (to_writeback, outcomes) = bounded(depth);
                let (to_timing, trace) = bounded(depth);
                traces.push(trace.into_iter());
                let own = design.rows_of(unit, job.height);
                let places: Vec<_> = own.clone().filter_map(|y| rows[y as usize].take()).collect();
                if places.is_empty() {
                    continue;
                }
                let (columns, marks, cores) = (&columns, marks.as_ref(), &cores);
                let ims =
                    own.map(move |y| (datapath.coordinate(job, 1, y), marks.map(|marks| marks.of_row(y))));
                spawn(scope, format!("submit {unit}"), move || submit(columns, ims, batch, &to_calculate))?;
                spawn(scope, format!("calculate {unit}"), move || {
                    calculate(datapath, design, job, cores, &points, &to_writeback)
                })?;
                spawn(scope, format!("writeback {unit}"), move || {
                    self.writeback(places, &outcomes, &to_timing)
                })?;
            }
            io::Result::Ok(timing::run(design, job, self.memory, traces, Default::default()))
        })?;
        drop(rows);
        Ok((frame, report))
    }

    fn writeback(
        &self,
        mut rows: Vec<Band>,
        pipe: &Receiver<Vec<PixelOutcome>>,
        trace: &Sender<Vec<PixelOutcome>>,
    ) -> Option<()> {
        let (width, mut written) = (self.job.width as usize, 0);
        for batch in pipe {
            let dwells: Vec<_> = batch.iter().map(|outcome| outcome.dwell(self.job.max_iter)).collect();
            let mut rest = &dwells[..];
            while !rest.is_empty() {
                let (run, after) = rest.split_at(rest.len().min(width - written % width));
                rows[written / width].write((written % width) as u32, 0, run);
                written += run.len();
                rest = after;
            }
            (self.progress)(batch.len() as u64);
            trace.send(batch).ok()?;
        }
        Some(())
    }
}

/// Starts a stage. It gives `None` if it stopped because the next one had gone.
fn spawn<'scope>(
    scope: &'scope Scope<'scope, '_>,
    name: String,
    stage: impl FnOnce() -> Option<()> + Send + 'scope,
) -> io::Result<()> {
    thread::Builder::new().name(name).stack_size(STACK_BYTES).spawn_scoped(scope, stage).map(drop)
}

/// Pixels on their way to the calculation.
struct Batch<N> {
    pixels: usize,
    /// The real and the imaginary parts of those that have no mark.
    points: [Vec<N>; 2],
    /// Whether each pixel has the mark. It is empty in a design that doesn't mark.
    marks: Vec<bool>,
}

/// Each of `rows` is an imaginary part and, in a design that marks, which columns have the mark.
fn submit<N: Copy>(
    columns: &[N],
    rows: impl Iterator<Item = (N, Option<impl Fn(usize) -> bool>)>,
    size: usize,
    pipe: &Sender<Batch<N>>,
) -> Option<()> {
    let empty = || Batch { pixels: 0, points: [0, 1].map(|_| Vec::with_capacity(size)), marks: Vec::new() };
    let mut batch = empty();
    for (im, is_marked) in rows {
        let mut start = 0;
        while start < columns.len() {
            let run = start..columns.len().min(start + size - batch.pixels);
            let [re_parts, im_parts] = &mut batch.points;
            match &is_marked {
                None => re_parts.extend_from_slice(&columns[run.clone()]),
                Some(is_marked) => {
                    batch.marks.extend(run.clone().map(is_marked));
                    let marked = columns[run.clone()].iter().zip(&batch.marks[batch.pixels..]);
                    re_parts.extend(marked.filter(|&(_, &is_marked)| !is_marked).map(|(&re, _)| re));
                }
            }
            im_parts.resize(re_parts.len(), im);
            (batch.pixels, start) = (batch.pixels + run.len(), run.end);
            if batch.pixels == size {
                pipe.send(std::mem::replace(&mut batch, empty())).ok()?;
            }
        }
    }
    if batch.pixels == 0 { Some(()) } else { pipe.send(batch).ok() }
}

fn calculate<D: Datapath>(
    datapath: D,
    design: &Design,
    job: &Job,
    cores: &Permits,
    batches: &Receiver<Batch<D::Number>>,
    pipe: &Sender<Vec<PixelOutcome>>,
) -> Option<()> {
    let outcomes = |batch: Batch<D::Number>| {
        let computed = lanes::outcomes(datapath, design, job, &batch.points);
        if computed.len() == batch.pixels {
            return computed;
        }
        let mut computed = computed.into_iter();
        let outcome = |is_marked| {
            if is_marked { PixelOutcome::PROVED } else { computed.next().expect("each has an outcome") }
        };
        batch.marks.into_iter().map(outcome).collect()
    };
    batches.iter().try_for_each(|batch| pipe.send(cores.with_one(|| outcomes(batch))).ok())
}

/// A counting semaphore: a permit is a place in a bounded channel.
struct Permits(Sender<()>, Receiver<()>);

impl Permits {
    fn new(count: usize) -> Self {
        let (take, give_back) = bounded(count);
        Self(take, give_back)
    }

    fn with_one<T>(&self, work: impl FnOnce() -> T) -> T {
        self.0.send(()).expect("both ends live here");
        let result = work();
        self.1.recv().expect("both ends live here");
        result
    }
}
