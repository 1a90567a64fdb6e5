//! The CPU and the GPU on one frame, each taking slices of it as it comes free.
//!
//! A CPU thread takes one slice at a time, from the bottom. The GPU takes runs of slices from the
//! top, because each launch has a cost. So slices can be small, and neither waits long at the end.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Backend, Band, Effort, Error, Format, Progress, Result, Scene, Share};

/// The pixels in a slice by default, unless a row has more.
const SLICE_PIXELS: u32 = 4096;
/// By default a frame up to this [`weight`] goes to the GPU whole. It is done in milliseconds, and
/// sharing it would add one or two.
const LIGHT_FRAME: u64 = 1 << 34;
/// By default the GPU takes at least this [`weight`] at a time, to make a launch worth its cost.
const LIGHT_RUN: u64 = 1 << 32;
/// The share of the frame that the GPU takes first, so that its speed can be measured.
const PROBE: f64 = 0.125;
/// A GPU that has done this much of the work does all that is left. The threads then gain more by
/// copying its pixels promptly than by computing their own.
const DOMINANT: f64 = 0.6;
const CPU: usize = 0;
const GPU: usize = 1;

/// Two back ends that share each frame. If one fails, the other does its slices too.
#[derive(Clone, Debug)]
pub struct Hybrid<C, G> {
    cpu: C,
    gpu: G,
    slices: Option<u32>,
}

impl<C: Backend, G: Backend> Hybrid<C, G> {
    /// `cpu` is called from rayon's threads and `gpu` from the caller's. A frame is cut into
    /// `slices`, but a slice has at least one row. By default it has a few thousand pixels, and a
    /// frame too small to be worth sharing goes to `gpu` whole.
    pub fn new(cpu: C, gpu: G, slices: Option<u32>) -> Self {
        Self { cpu, gpu, slices }
    }
}

impl<C: Backend, G: Backend> Backend for Hybrid<C, G> {
    fn name(&self) -> String {
        format!("{} and {}", self.cpu.name(), self.gpu.name())
    }

    fn prepare(&self, scene: &Scene) -> Result<()> {
        self.cpu.prepare(scene).and_then(|()| self.gpu.prepare(scene))
    }

    fn compute(&self, scene: &Scene, out: Band<'_>, progress: Progress<'_>) -> Result<Effort> {
        let by_default = scene.height().div_ceil(SLICE_PIXELS.div_ceil(scene.width()));
        let count = self.slices.unwrap_or(by_default).clamp(1, scene.height());
        let waiting = vec![Slices { slices: 0..count, out }];
        let least = match (self.slices, weight(scene)) {
            (Some(_), _) => 1,
            (None, ..=LIGHT_FRAME) => count,
            (None, weight) => (LIGHT_RUN * u64::from(count) / weight) as u32,
        };
        let queue = Mutex::new(WorkQueue { waiting, least, taken: [0; 2], shares: Default::default() });
        let scheduler = Scheduler { scene, count, progress, queue };

        // One of rayon's threads sits out, to leave a core to the thread that drives the GPU.
        let idle_thread =
            (rayon::current_num_threads() > 1).then(|| rayon::current_thread_index().unwrap_or(0));
        let first = scheduler.take(GPU);
        rayon::in_place_scope(|scope| {
            if scheduler.has_waiting() {
                scope.spawn_broadcast(|_, thread| {
                    if idle_thread != Some(thread.index()) {
                        scheduler.work(CPU, &self.cpu, scheduler.take(CPU));
                    }
                });
            }
            scheduler.work(GPU, &self.gpu, first);
        });
        // A device may have failed, and handed slices back, after the other had seen none left.
        scheduler.work(GPU, &self.gpu, scheduler.take(GPU));
        if scheduler.has_waiting() {
            rayon::broadcast(|_| scheduler.work(CPU, &self.cpu, scheduler.take(CPU)));
        }

        let shares = scheduler.queue().shares.clone();
        match shares.each_ref().map(|share| &share.failure) {
            [Some(cpu), Some(gpu)] => Err(Error::Environment(format!("{gpu}; and on the CPU: {cpu}"))),
            _ => Ok(Effort { shares: Some(shares), ..Effort::default() }),
        }
    }
}

/// The most that a scene could cost a GPU, in iterations of `f32`. Most cards are far slower in the other formats.
fn weight(scene: &Scene) -> u64 {
    scene.pixels() * u64::from(scene.max_iter()) * if scene.format() == Format::F32 { 1 } else { 32 }
}

/// Neighbouring slices, and their rows of the frame.
struct Slices<'a> {
    slices: Range<u32>,
    out: Band<'a>,
}

/// Which slices are left, and who has done the others.
struct WorkQueue<'a> {
    waiting: Vec<Slices<'a>>,
    /// The fewest slices that the GPU takes at a time.
    least: u32,
    /// The slices that each device has started.
    taken: [u32; 2],
    shares: [Share; 2],
}

impl WorkQueue<'_> {
    /// How many of the slices that are `left` the GPU should take. Once its speed is known, it takes as many as it
    /// would do while the CPU does the rest.
    fn gpu_batch(&self, left: u32) -> u32 {
        let [cpu, gpu] = self.taken.map(f64::from);
        let part = if gpu == 0.0 { PROBE } else { gpu / (cpu + gpu) };
        let part = if part >= DOMINANT { 1.0 } else { part };
        ((f64::from(left) * part).ceil() as u32).max(self.least).min(left)
    }
}

/// Hands a frame's slices out to the two devices.
struct Scheduler<'a> {
    scene: &'a Scene,
    count: u32,
    progress: Progress<'a>,
    queue: Mutex<WorkQueue<'a>>,
}

impl<'a> Scheduler<'a> {
    fn queue(&self) -> MutexGuard<'_, WorkQueue<'a>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn has_waiting(&self) -> bool {
        !self.queue().waiting.is_empty()
    }

    /// The first row of a slice.
    fn top(&self, slice: u32) -> u32 {
        (u64::from(slice) * u64::from(self.scene.height()) / u64::from(self.count)) as u32
    }

    /// The next work for a device, unless there is none or the device has failed.
    fn take(&self, device: usize) -> Option<Slices<'a>> {
        let mut queue = self.queue();
        if queue.shares[device].failure.is_some() {
            return None;
        }
        let Slices { slices: Range { start, end }, out } = queue.waiting.pop()?;
        let cut = if device == GPU { start + queue.gpu_batch(end - start) } else { end - 1 };
        let (above, below) = out.split_at(self.top(cut) - self.top(start));
        let (above, below) =
            (Slices { slices: start..cut, out: above }, Slices { slices: cut..end, out: below });
        let (taken, rest) = if device == GPU { (above, below) } else { (below, above) };
        queue.taken[device] += taken.slices.len() as u32;
        if !rest.slices.is_empty() {
            queue.waiting.push(rest);
        }
        Some(taken)
    }

    /// Computes `next`, and then whatever else the device can take.
    fn work(&self, device: usize, backend: &dyn Backend, mut next: Option<Slices<'a>>) {
        while let Some(mut run) = next {
            let part = self.scene.rows(self.top(run.slices.start), run.out.height());
            // Progress waits for success, since a run that fails is done again.
            match backend.compute(&part, run.out.reborrow(), &|_| ()) {
                Ok(_) => {
                    (self.progress)(part.pixels());
                    let share = &mut self.queue().shares[device];
                    share.slices += run.slices.len() as u32;
                    share.pixels += part.pixels();
                }
                Err(error) => {
                    let mut queue = self.queue();
                    queue.shares[device].failure.get_or_insert(error);
                    queue.waiting.push(run);
                }
            }
            if device == CPU {
                // The GPU's pixels are copied into the frame by these same threads, and that goes first.
                while rayon::yield_now() == Some(rayon::Yield::Executed) {}
            }
            next = self.take(device);
        }
    }
}
