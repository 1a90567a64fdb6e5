//! The card and its kernels behind safe calls. All of the crate's `unsafe` is here.

#![expect(unsafe_code, reason = "no compiler checks a library loaded at run time, or a kernel's arguments")]

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use cudarc::driver::sys::CUdevice_attribute::{
    CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
};
use cudarc::driver::sys::CUevent_flags::CU_EVENT_DEFAULT;
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DriverError, LaunchConfig, PinnedHostSlice,
    PushKernelArg, sys,
};
use cudarc::nvrtc::{self, CompileError, CompileOptions};

use super::launch::{Launch, LaunchBudget};
use super::program::{Program, STRIP, SceneWords, THREADS, source};
use crate::compute::subdivide::{Origin, SPLIT, Squares};
use crate::{Error, Frame, Job, Result, Scene};

/// CUDA 12.8, the first with every call that cudarc makes. It panics on a missing one.
const OLDEST_DRIVER: i32 = 12_080;
/// The card's speed is measured on a launch at least this long.
const PACE_SECONDS: f64 = 0.002;
/// Enough to keep a multiprocessor busy.
const BLOCKS_PER_MULTIPROCESSOR: u32 = 8;

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        Self::Environment(format!("the GPU failed: {}", explained(error)))
    }
}

fn explained(error: DriverError) -> String {
    let words = error.error_string().map_or("no reason given".into(), |words| words.to_string_lossy());
    format!("{words} ({:?})", error.0)
}

/// A stream on the first card.
pub(super) fn open() -> Result<Arc<CudaStream>> {
    let unusable = |why: &str| Error::Environment(format!("can't use a GPU: {why}"));
    // SAFETY: these load NVIDIA's libraries by their own names, as cudarc's safe calls go on to do.
    let (has_driver, has_compiler) = unsafe { (sys::is_culib_present(), nvrtc::sys::is_culib_present()) };
    if !has_driver {
        return Err(unusable(
            "NVIDIA's driver (libcuda) was not found; install release 570 or later, or compute on the CPU",
        ));
    }
    let mut version = 0;
    // SAFETY: the library is there, and the call only writes to `version`.
    unsafe { sys::cuDriverGetVersion(&raw mut version) }
        .result()
        .map_err(|cause| unusable(&explained(cause)))?;
    if version < OLDEST_DRIVER {
        let cuda = format!("{}.{}", version / 1000, version % 1000 / 10);
        return Err(unusable(&format!("NVIDIA's driver is for CUDA {cuda}; install release 570 or later")));
    }
    let context = CudaContext::new(0).map_err(|cause| unusable(&explained(cause)))?;
    if !has_compiler {
        return Err(unusable(
            "NVRTC (libnvrtc) was not found; install the CUDA toolkit, 12 or 13, and add its libraries to LD_LIBRARY_PATH",
        ));
    }
    Ok(context.default_stream())
}

/// Host memory that the card can copy to by itself.
pub(super) fn pinned(stream: &CudaStream, size: usize) -> Result<PinnedHostSlice<u8>> {
    // SAFETY: the pages come from the system with some contents, and any contents are valid bytes.
    Ok(unsafe { stream.context().alloc_pinned_with_flags(size, 0) }?)
}

/// Runs what `launch` queues, and gives the seconds that it took on the card.
pub(super) fn timed<T>(stream: &CudaStream, launch: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let event = || stream.context().new_event(Some(CU_EVENT_DEFAULT));
    let (start, end) = (event()?, event()?);
    start.record(stream)?;
    let result = launch()?;
    end.record(stream)?;
    Ok((result, f64::from(start.elapsed_ms(&end)?) / 1e3))
}

/// For each of a frame's squares of one size, the dwell to fill it with, or `MIXED`.
pub(super) struct SquareFills {
    squares: Squares,
    dwells: CudaSlice<u32>,
}

impl SquareFills {
    pub fn new(stream: &Arc<CudaStream>, squares: Squares) -> Result<Self> {
        Ok(Self { squares, dwells: stream.alloc_zeros(squares.count())? })
    }
}

/// The kernels of a [`Program`], compiled for one kind of scene.
pub(super) struct Kernels {
    stream: Arc<CudaStream>,
    dwell_bytes: u64,
    pub budget: LaunchBudget,
    by_name: HashMap<&'static str, CudaFunction>,
    /// The pixels that `render` has taken from its queue.
    taken: RefCell<CudaSlice<u32>>,
}

impl Kernels {
    pub fn compile(stream: &Arc<CudaStream>, program: Program, scene: &Scene) -> Result<Self> {
        let options =
            vec![format!("--gpu-architecture=compute_{}", architecture(stream)?), "--device-int128".into()];
        let exact = CompileOptions { fmad: Some(false), ftz: Some(false), options, ..Default::default() };
        let ptx = nvrtc::compile_ptx_with_opts(source(program, scene), exact);
        let ptx = ptx.map_err(|error| {
            let why = match error {
                CompileError::CompileError { log, .. } => log.to_string_lossy().trim().into(),
                other => other.to_string(),
            };
            Error::Environment(format!("NVRTC can't compile the kernels: {why}"))
        })?;
        let module = stream.context().load_module(ptx).map_err(|cause| {
            let advice = "the CUDA toolkit must be no newer than the driver";
            Error::Environment(format!("the GPU can't load the kernels: {}; {advice}", explained(cause)))
        })?;
        let load = |&name| Ok((name, module.load_function(name)?));
        Ok(Self {
            stream: stream.clone(),
            dwell_bytes: Frame::size(1, 1, scene.max_iter()),
            budget: budget(stream, &module.load_function("pace")?, scene)?,
            by_name: program.kernel_names().iter().map(load).collect::<Result<_>>()?,
            taken: stream.alloc_zeros(1)?.into(),
        })
    }

    /// Queues the computing of every pixel.
    pub fn render(&self, scene: &Scene, out: &mut CudaSlice<u8>) -> Result<()> {
        // Small blocks keep the card busy to the end. With many quick pixels they only add starts.
        let rows =
            if scene.pixels() < 1 << 23 || scene.max_iter() > 1 << 12 { THREADS / STRIP } else { STRIP };
        let (grid, steps) =
            (self.strips(scene, rows, out), u64::from(STRIP * rows) * u64::from(scene.max_iter()));
        let (scene, taken) = (SceneWords::of(scene).argument(), &mut *self.taken.borrow_mut());
        self.in_launches(grid, steps, |first, blocks| {
            self.stream.memset_zeros(taken)?;
            let mut launch = self.stream.launch_builder(&self.by_name["render"]);
            launch.arg(&scene).arg(&mut *out).arg(&rows).arg(first).arg(&mut *taken);
            // SAFETY: the arguments are the kernel's. It writes only the count, and the scene's pixels, which `out` holds.
            unsafe { launch.launch(blocks) }.map(drop)
        })
    }

    /// Queues the survey of one size of square. `filled` counts the pixels that it saves.
    pub fn survey(
        &self,
        scene: &Scene,
        origin: Origin,
        parents: Option<&SquareFills>,
        fills: &mut SquareFills,
        filled: &mut CudaSlice<u64>,
    ) -> Result<()> {
        let Squares { side, columns, rows } = fills.squares;
        let above =
            Squares { side: side * SPLIT, columns: columns.div_ceil(SPLIT), rows: rows.div_ceil(SPLIT) };
        assert!(parents.is_none_or(|parents| parents.squares == above) && filled.len() == 1);
        assert!(columns == scene.width().div_ceil(side), "the kernel works out the columns by itself");
        let steps = u64::from(THREADS.max(4 * side)) * u64::from(scene.max_iter());
        let scene = SceneWords::of(scene).argument();
        let origin = [origin.pixel[0].cast_unsigned(), origin.pixel[1].cast_unsigned(), origin.dwell];
        self.in_launches([columns, rows], steps, |first, blocks| {
            let mut launch = self.stream.launch_builder(&self.by_name["survey"]);
            launch.arg(&scene).arg(&origin).arg(&side);
            match parents {
                Some(parents) => launch.arg(&parents.dwells),
                None => launch.arg(&0_u64),
            };
            // SAFETY: the arguments are the kernel's. Each block writes its own square's fill and
            // reads its parent's, and both lists are as long as their squares are many.
            unsafe { launch.arg(&mut fills.dwells).arg(&mut *filled).arg(first).launch(blocks) }.map(drop)
        })
    }

    /// Queues the filling or computing of a tile that starts at row `top` of the surveyed frame.
    pub fn finish(&self, tile: &Scene, top: u32, fills: &SquareFills, out: &mut CudaSlice<u8>) -> Result<()> {
        let Squares { side, columns, rows } = fills.squares;
        assert!(tile.width().div_ceil(side) == columns && top + tile.height() <= rows * side);
        assert!(side.is_multiple_of(STRIP) && top.is_multiple_of(STRIP), "a block lies within one square");
        let (grid, steps) =
            (self.strips(tile, STRIP, out), u64::from(STRIP * STRIP) * u64::from(tile.max_iter()));
        let tile = SceneWords::of(tile).argument();
        self.in_launches(grid, steps, |first, blocks| {
            let mut launch = self.stream.launch_builder(&self.by_name["finish"]);
            launch.arg(&tile).arg(&mut *out).arg(&top).arg(&side).arg(&fills.dwells).arg(first);
            // SAFETY: the arguments are the kernel's. It writes only the tile's pixels, which `out`
            // holds, and reads only the fills of their squares, which were checked to exist.
            unsafe { launch.launch(blocks) }.map(drop)
        })
    }

    /// Blocks of `rows` rows that cover the scene, which must fit `out`.
    fn strips(&self, scene: &Scene, rows: u32, out: &CudaSlice<u8>) -> [u32; 2] {
        assert!(scene.pixels() * self.dwell_bytes <= out.len() as u64, "the tile fits its buffer");
        [scene.width().div_ceil(STRIP), scene.height().div_ceil(rows)]
    }

    /// Calls `launch` with the first block and the size of each part of the grid.
    fn in_launches(
        &self,
        grid: [u32; 2],
        steps_in_block: u64,
        mut launch: impl FnMut(&[u32; 2], LaunchConfig) -> std::result::Result<(), DriverError>,
    ) -> Result<()> {
        for Launch { first, size } in self.budget.launches(grid, steps_in_block) {
            if first != [0, 0] {
                // Windows sends waiting launches to the card as one, and its watchdog times them as one.
                self.stream.synchronize()?;
            }
            launch(&first, blocks(size))?;
        }
        Ok(())
    }
}

fn blocks([columns, rows]: [u32; 2]) -> LaunchConfig {
    LaunchConfig { grid_dim: (columns, rows, 1), block_dim: (THREADS, 1, 1), shared_mem_bytes: 0 }
}

/// The newest architecture that NVRTC knows and the card can run. The driver translates older code.
fn architecture(stream: &CudaStream) -> Result<i32> {
    let (major, minor) = stream.context().compute_capability()?;
    let failed = |cause| Error::Environment(format!("NVRTC doesn't say which cards it knows: {cause}"));
    let mut count = 0;
    // SAFETY: the library is there, and the call only writes to `count`.
    unsafe { nvrtc::sys::nvrtcGetNumSupportedArchs(&raw mut count) }.result().map_err(failed)?;
    let mut known = vec![0; count as usize];
    // SAFETY: the call writes as many numbers as the last one counted.
    unsafe { nvrtc::sys::nvrtcGetSupportedArchs(known.as_mut_ptr()) }.result().map_err(failed)?;
    known.into_iter().filter(|&known| known <= 10 * major + minor).max().ok_or_else(|| {
        Error::Environment(format!(
            "can't use a GPU: this NVRTC has dropped cards of compute capability {major}.{minor}; use CUDA 12, \
             and put its libraries first in LD_LIBRARY_PATH"
        ))
    })
}

/// Times the `pace` kernel on the whole card, since cards and formats differ a thousandfold.
fn budget(stream: &Arc<CudaStream>, pace: &CudaFunction, scene: &Scene) -> Result<LaunchBudget> {
    let attribute = |name| stream.context().attribute(name);
    let multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?.cast_unsigned();
    let has_watchdog = attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)? != 0;
    let (count, mut escaped) = (multiprocessors * BLOCKS_PER_MULTIPROCESSOR, stream.alloc_zeros::<u32>(1)?);
    let mut time = |steps: u32| {
        timed(stream, || {
            let (scene, mut launch) =
                (SceneWords::of(scene).endless(steps).argument(), stream.launch_builder(pace));
            // SAFETY: the arguments are the kernel's, and it writes one number at most.
            Ok(unsafe { launch.arg(&scene).arg(&mut escaped).launch(blocks([count, 1])) }.map(drop)?)
        })
        .map(|((), seconds)| seconds)
    };
    // The first launch also loads the kernel.
    let (mut steps, mut seconds) = (64, time(1).map(|_| 0.0)?);
    while seconds < PACE_SECONDS && steps < Job::MAX_ITER {
        steps *= 4;
        seconds = time(steps)?;
    }
    Ok(LaunchBudget::new(
        f64::from(count * THREADS) * f64::from(steps) / seconds,
        has_watchdog,
        multiprocessors,
    ))
}
