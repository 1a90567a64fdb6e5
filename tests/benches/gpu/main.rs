//! The GPU's kernels beside a plain one, subdivision beside the full frame, the hybrid beside its halves,
//! and the wide formats beside GMP. Each figure is a median, and each ratio comes from one run.
//!
//! Arguments pick the parts to run. `kernels`, `hybrid` and `wide` need a card, `gmp` needs a C compiler and
//! GMP's headers, and `subdivide` needs nothing.

#[path = "../timing/mod.rs"]
mod timing;
mod wide;

use std::time::Instant;

use cudarc::driver::sys::CUevent_flags::CU_EVENT_DEFAULT;
use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::{CompileOptions, compile_ptx_with_opts};
use mandelpipe::{Backend, Cpu, Effort, Format, Frame, Gpu, Hybrid, Preset, Scene, Subdivided};
use timing::{Result, medians};

/// The time after which a subject gets no more passes.
const SECONDS: f64 = 2.0;

/// One thread per pixel, and no short cut.
const PLAIN: &str = r#"
extern "C" __global__ void plain(unsigned* frame, int width, int height, unsigned max_iter) {
    const double view[] = {VIEW};
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    Real re = Real(view[0]) + Real(x) * Real((view[2] - view[0]) / WIDTH);
    Real im = Real(view[1]) + Real(y) * Real((view[3] - view[1]) / HEIGHT);
    const Real c[] = {CONSTANT};
    unsigned steps = 0;
    for (; steps < max_iter && re * re + im * im INSIDE; steps++) {
        const Real ri = re * im;
        re = (re * re - im * im) + c[0];
        im = (ri + ri) + c[1];
    }
    if (x < width && y < height) frame[size_t(y) * width + x] = steps;
}
"#;

/// A preset, and its view, constant and test for the plain kernel.
const WORKLOADS: [(Preset, [&str; 3]); 5] = [
    (Preset::Altis3, ["-1.5, -1, 0.5, 1", "re, im", "< 16"]),
    (Preset::Altis5, ["-1.5, -1, 0.5, 1", "re, im", "< 16"]),
    (Preset::Frame8k, ["-2.5, -1.125, 1.5, 1.125", "re, im", "<= 4"]),
    (Preset::Julia, ["-1.6, -1.6, 1.6, 1.6", "-0.4, 0.6", "< 4"]),
    (Preset::MandelbrotDyn, ["-1.5, -1, 0.5, 1", "re, im", "< 4"]),
];

fn blank(scene: &Scene) -> Result<Frame> {
    Ok(Frame::new(scene.width(), scene.height(), scene.max_iter())?)
}

/// The plain kernel's time. Its dwells must be those of `expected`.
fn plain(scene: &Scene, [view, constant, inside]: [&str; 3], expected: &Frame) -> Result<f64> {
    let (width, height, max_iter) = (scene.width(), scene.height(), scene.max_iter());
    let real = if scene.format() == Format::F64 { "double" } else { "float" };
    let source = format!(
        "typedef {real} Real;\n#define VIEW {view}\n#define CONSTANT {constant}\n#define INSIDE {inside}\n\
         #define WIDTH {width}\n#define HEIGHT {height}\n{PLAIN}"
    );
    let context = CudaContext::new(0)?;
    let (major, minor) = context.compute_capability()?;
    let options = vec![format!("--gpu-architecture=compute_{major}{minor}")];
    let ptx =
        compile_ptx_with_opts(source, CompileOptions { fmad: Some(false), options, ..Default::default() })?;
    let (kernel, stream) = (context.load_module(ptx)?.load_function("plain")?, context.default_stream());
    let mut frame = stream.alloc_zeros::<u32>(scene.pixels() as usize)?;
    let grid_dim = (width.div_ceil(16), height.div_ceil(16), 1);
    let [seconds] = medians(SECONDS, |_| {
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(&mut frame).arg(&width).arg(&height).arg(&max_iter).record_kernel_launch(CU_EVENT_DEFAULT);
        // SAFETY: the arguments are the kernel's, and it writes only within width × height.
        #[expect(unsafe_code, reason = "no compiler checks a kernel's arguments")]
        let events =
            unsafe { launch.launch(LaunchConfig { grid_dim, block_dim: (16, 16, 1), shared_mem_bytes: 0 }) }?;
        let (start, end) = events.ok_or("the launch was not timed")?;
        Ok(f64::from(start.elapsed_ms(&end)?) / 1e3)
    })?;
    let mut row = Vec::new();
    for (dwells, y) in stream.clone_dtoh(&frame)?.chunks(width as usize).zip(0..) {
        expected.read_row(y, &mut row);
        assert!(row == dwells, "the two kernels differ in row {y}");
    }
    Ok(seconds)
}

fn report(name: &str, (baseline, slow): (&str, f64), (subject, fast): (&str, f64)) {
    let [slow_ms, fast_ms] = [slow, fast].map(|seconds| seconds * 1e3);
    println!(
        "{name:<14} {baseline:>6} {slow_ms:>10.4} ms {subject:>10} {fast_ms:>10.4} ms {:>7.2}x",
        slow / fast
    );
}

fn kernels(gpu: &Gpu) -> Result<()> {
    println!("Kernel time on {gpu}");
    for (preset, definitions) in WORKLOADS {
        let (name, scene) = (format!("{preset:?}"), Scene::builder().preset(preset).build()?);
        let mut frame = blank(&scene)?;
        let mut time = |backend: &dyn Backend| {
            backend.prepare(&scene)?;
            medians(SECONDS, |_| Ok(backend.compute(&scene, frame.band(), &|_| ())?.kernel_seconds))
        };
        let subdivided = (preset == Preset::MandelbrotDyn).then(|| time(&Subdivided(gpu.clone())));
        let [ours] = time(gpu)?;
        let baseline = ("plain", plain(&scene, definitions, &frame)?);
        report(&name, baseline, ("ours", ours));
        if let Some(seconds) = subdivided {
            report(&name, baseline, ("subdivide", seconds?[0]));
        }
    }
    Ok(())
}

/// Each back end's time to fill a new frame, as `render` does, and the last one's effort.
fn walls<const N: usize>(backends: [&dyn Backend; N], scene: &Scene) -> Result<([f64; N], Effort)> {
    backends.iter().try_for_each(|backend| backend.prepare(scene))?;
    let mut efforts = vec![Effort::default(); N];
    let seconds = medians(SECONDS, |n| {
        let (mut frame, start) = (blank(scene)?, Instant::now());
        efforts[n] = backends[n].compute(scene, frame.band(), &|_| ())?;
        Ok(start.elapsed().as_secs_f64())
    })?;
    Ok((seconds, efforts.swap_remove(N - 1)))
}

fn subdivide() -> Result<()> {
    println!("Time to a frame on {} x {}", rayon::current_num_threads(), Cpu::best());
    let scene = Scene::builder().preset(Preset::MandelbrotDyn).build()?;
    let ([full, subdivided], _) = walls([&Cpu::best(), &Subdivided(Cpu::best())], &scene)?;
    report("MandelbrotDyn", ("full", full), ("subdivide", subdivided));
    Ok(())
}

fn hybrid(gpu: &Gpu) -> Result<()> {
    use Preset::{Altis1, Altis2, Altis3, Altis4, Altis5, Frame8k, Julia, MandelbrotDyn, Starpu};
    println!("Time to a frame on {} x {} and {gpu}", rayon::current_num_threads(), Cpu::best());
    let hybrid = Hybrid::new(Cpu::best(), gpu.clone(), None);
    for preset in [Julia, Starpu, Altis1, Frame8k, Altis2, MandelbrotDyn, Altis3, Altis4, Altis5] {
        let (name, scene) = (format!("{preset:?}"), Scene::builder().preset(preset).build()?);
        let ([on_cpu, on_gpu, on_both], effort) = walls([&Cpu::best(), gpu, &hybrid], &scene)?;
        report(&name, ("cpu", on_cpu), ("hybrid", on_both));
        report(&name, ("gpu", on_gpu), ("hybrid", on_both));
        let [cpu, _] = effort.shares.ok_or("a hybrid has shares")?;
        println!("{:<14} the CPU took {:.1}%", "", 100.0 * cpu.pixels as f64 / scene.pixels() as f64);
    }
    Ok(())
}

fn main() -> Result<()> {
    let named: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let is_wanted = |part: &str| named.is_empty() || named.iter().any(|name| name == part);
    if is_wanted("subdivide") {
        subdivide()?;
    }
    if is_wanted("gmp") {
        wide::beside_gmp()?;
    }
    for (part, run) in
        [("kernels", kernels as fn(&Gpu) -> Result<()>), ("hybrid", hybrid), ("wide", wide::on_card)]
    {
        match is_wanted(part).then(Gpu::open) {
            Some(Ok(gpu)) => run(&gpu)?,
            Some(Err(why)) => println!("SKIPPED {part}: {why}"),
            None => {}
        }
    }
    Ok(())
}
