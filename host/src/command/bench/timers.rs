//! The two ways to time a scene: with a clock on this machine, or with the simulator's cycles.

use std::time::Instant;

use super::power::PowerMeters;
use super::result::{Basis, BenchTimes, Modelled, Pass};
use super::{ALTIS_SIZES, BenchRequest};
use crate::compute::frames::{blank_frame, require_memory};
use crate::events::Reporter;
use crate::setup::Setup;
use crate::setup::backend::{BackendKind, OpenBackend};
use crate::setup::design::{DesignSettings, LayoutSettings};
use crate::setup::work_split::WorkSplit;
use crate::{
    Backend, Cpu, Design, Effort, Frame, FramePort, Mismatches, Partition, Progress, Result, Scene, Schedule,
    Skip, check, render, replay,
};

pub(super) enum Timer {
    Simulator(Box<Setup>),
    Host(OpenBackend),
}

impl Timer {
    /// One back end or one design for all the scenes.
    pub fn new(
        request: &BenchRequest,
        scenes: &[Scene],
        largest: &Scene,
        reporter: &Reporter,
    ) -> Result<Self> {
        if let Some(kind) = request.backend {
            require_memory(largest)?;
            return Ok(Self::Host(request.options.open_for(kind, largest, reporter)?));
        }
        let (design, target) = like_altis(request, largest).resolve(largest, LayoutSettings::default())?;
        for scene in scenes {
            scene.job(&design, None)?;
        }
        let setup = Setup::new(design, target, &request.platform, reporter)?;
        require_memory(&modelled_rows(request, largest, &setup.design))?;
        Ok(Self::Simulator(setup.into()))
    }

    pub fn device(&self) -> String {
        match self {
            Self::Simulator(setup) => format!("a model of {}", setup.design),
            Self::Host(backend) => backend.name(),
        }
    }

    pub fn time(
        &self,
        request: &BenchRequest,
        scene: &Scene,
        reference: Option<&dyn Backend>,
        meters: Option<&PowerMeters>,
        reporter: &Reporter,
    ) -> Result<BenchTimes> {
        match self {
            Self::Simulator(setup) => model(request, setup, scene, reference, meters, reporter),
            Self::Host(backend) => measure(request, &**backend, scene, reference, meters, reporter),
        }
    }
}

/// The request's design, with Altis-SYCL's parameters where it leaves them open. That design writes each dwell as an
/// `int`, gives each unit one block of rows, and has pipes of depth 1.
fn like_altis(request: &BenchRequest, largest: &Scene) -> DesignSettings {
    let altis = ALTIS_SIZES.into_iter().find(|&(preset, _)| preset == request.preset());
    let ((_, [units, unroll]), mut settings) = (altis.unwrap_or(ALTIS_SIZES[0]), request.design.clone());
    settings.units.get_or_insert(units);
    settings.dwell_bits.get_or_insert(32);
    settings.pipe_depth.get_or_insert(1);
    // A stream's rows leave in order, so they must be interleaved.
    if settings.port != Some(FramePort::Stream) {
        settings.partition.get_or_insert(Partition::Block);
    }
    let has_short_cut = settings.skip.is_some_and(|skip| skip != Skip::None);
    if largest.max_iter() <= *settings.unroll.get_or_insert(unroll) && !has_short_cut {
        settings.schedule.get_or_insert(Schedule::Line);
    }
    settings
}

/// Times a back end. Every pass writes to the same frame.
fn measure(
    request: &BenchRequest,
    backend: &dyn Backend,
    scene: &Scene,
    reference: Option<&dyn Backend>,
    meters: Option<&PowerMeters>,
    reporter: &Reporter,
) -> Result<BenchTimes> {
    let mut frame = blank_frame(scene)?;
    backend.prepare(scene)?;
    let (mut effort, pixels) = (Effort::default(), scene.pixels() * u64::from(request.passes));
    let passes = reporter.task(&task("timing", scene), pixels, |progress| {
        let pass = |_| {
            let start = Instant::now();
            effort = fill(backend, scene, &mut frame, progress)?;
            let seconds = start.elapsed().as_secs_f64();
            Ok(match request.backend {
                Some(BackendKind::Gpu) => {
                    Pass { kernel: effort.kernel_seconds, transfer: effort.transfer_seconds }
                }
                _ => Pass { kernel: seconds, transfer: 0.0 },
            })
        };
        (0..request.passes).map(pass).collect::<Result<Vec<_>>>()
    })?;
    let work_split = WorkSplit::new(&request.options, &effort, scene.pixels(), reporter);
    let mismatches = verified(reference, scene, &frame, reporter)?;
    // Power is measured on extra frames, so that reading the sensors slows no timed pass.
    let again = || fill(backend, scene, &mut frame, &|_| ()).map(drop);
    let power = meters.map(|meters| meters.of_frames(again, reporter)).transpose()?;
    Ok(BenchTimes { work_split, power, ..BenchTimes::new(scene, &passes, Basis::Measured, mismatches) })
}

fn fill(backend: &dyn Backend, scene: &Scene, frame: &mut Frame, progress: Progress) -> Result<Effort> {
    let effort = backend.compute(scene, frame.band(), progress)?;
    // A hybrid that has lost a half is not what was to be measured.
    let failure = effort.shares.iter().flatten().find_map(|share| share.failure.clone());
    failure.map_or(Ok(effort), Err)
}

/// The model gives the same cycles every time, so it runs once for all the passes.
fn model(
    request: &BenchRequest,
    setup: &Setup,
    scene: &Scene,
    reference: Option<&dyn Backend>,
    meters: Option<&PowerMeters>,
    reporter: &Reporter,
) -> Result<BenchTimes> {
    let Setup { design, platform, .. } = setup;
    let sample = modelled_rows(request, scene, design);
    let job = sample.job(design, None)?;
    let (frame, report) = reporter.task(&task("simulating", scene), sample.pixels(), |progress| {
        // The simulator's own dwells matter only if they are checked; the reference is quicker. A replay would
        // have to follow the orbits again for a design that looks for repeats.
        if reference.is_some() || design.skip().repeats() {
            return setup.simulate(&job, progress);
        }
        let frame = render(&Cpu::best(), &sample, progress)?;
        let report = replay(design, &job, setup.memory(), &frame);
        Ok((frame, report))
    })?;

    let rows_each = |scene: &Scene| u128::from(scene.height().div_ceil(design.units()));
    let cycles = (u128::from(report.cycles) * rows_each(scene) / rows_each(&sample)) as u64;
    let bytes = scene.pixels() * u64::from(design.dwell_bits() / 8);
    let pass =
        Pass { kernel: platform.clock.seconds(cycles), transfer: bytes as f64 / (request.link_gbps * 1e9) };
    let basis = if sample.height() == scene.height() { Basis::Modelled } else { Basis::Estimated };
    let wait = platform.wait(scene, &frame, design, cycles);
    let modelled = Modelled {
        cycles,
        clock_mhz: platform.clock.mhz,
        link_gbps: request.link_gbps,
        modelled_rows: sample.height(),
        wait_seconds: wait.map(|wait| wait.seconds),
        wait,
    };
    let mismatches = verified(reference, &sample, &frame, reporter)?;
    let power = meters.map(|meters| meters.of_model(pass.kernel, reporter)).transpose()?;
    let times = BenchTimes::new(scene, &vec![pass; request.passes as usize], basis, mismatches);
    Ok(BenchTimes { modelled: Some(modelled), power, ..times })
}

fn modelled_rows(request: &BenchRequest, scene: &Scene, design: &Design) -> Scene {
    if request.all_rows { scene.clone() } else { scene.sample(design.units()) }
}

/// A task's name, which in a sweep tells how far it has got.
fn task(doing: &str, scene: &Scene) -> String {
    format!("{doing} {}x{}", scene.width(), scene.height())
}

/// Checks a frame, if there is a reference to check it against.
fn verified(
    reference: Option<&dyn Backend>,
    scene: &Scene,
    frame: &Frame,
    reporter: &Reporter,
) -> Result<Option<Mismatches>> {
    let compare = |reference| {
        reporter.task("checking", scene.pixels(), |progress| check(reference, scene, frame, progress))
    };
    reference.map(compare).transpose()
}
