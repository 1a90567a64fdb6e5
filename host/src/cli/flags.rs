//! The groups of flags that commands share, and what each group builds.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use mandelpipe_constraints::{Project, Target};

use super::part::{BAUD, DEFAULT_BAUD};
use super::values::{complex, crop, real, real_in, resolution, span, view, whole, whole_in};
use crate::analyse::platform::Platform;
use crate::output::picture::PictureFile;
use crate::system::files::Draft;
use crate::{Crop, Design, Format, Job, Layout, Palette, Partition, Preset, Result, Scene, SceneBuilder};
use crate::{Schedule, Tiling};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Scene")]
pub(super) struct SceneFlags {
    /// A public program's workload; other flags override it
    #[arg(long, ignore_case = true)]
    pub preset: Option<Preset>,
    /// The frame's size [default: 1024x1024]
    #[arg(long, value_name = "WxH", value_parser = resolution)]
    pub resolution: Option<(u32, u32)>,
    /// The point at the top left and the point just past the bottom right
    #[arg(long, value_name = "RE,IM,RE,IM", value_parser = view)]
    pub view: Option<[f64; 4]>,
    /// The point in the middle, with +i upwards [default: -0.75,0, or 0,0 for a Julia set]
    #[arg(long, alias = "centre", value_name = "RE,IM", value_parser = complex)]
    pub center: Option<[f64; 2]>,
    /// The view's width [default: 3, or 3.2 for a Julia set]
    #[arg(long, value_parser = span)]
    pub span: Option<f64>,
    /// Compute only this part of the frame
    #[arg(long, value_name = "X,Y,W,H", value_parser = crop)]
    pub crop: Option<Crop>,
    /// Draw the Julia set of this constant
    #[arg(long, value_name = "RE,IM", value_parser = complex)]
    pub julia: Option<[f64; 2]>,
    /// The most steps a pixel takes, 0 to 16777216 [default: 256]
    #[arg(long, value_name = "N", value_parser = whole_in(0..=Job::MAX_ITER))]
    pub max_iter: Option<u32>,
    /// The escape radius, 2 to 65536, or to 4 in fixed point [default: 2]
    #[arg(long, value_parser = real)]
    pub radius: Option<f64>,
    /// Count a point on the radius as inside
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    pub inclusive: Option<bool>,
    /// The numbers: f32, f64, or fixed point q4.8 to q4.60 [default: f32]
    #[arg(long)]
    pub format: Option<Format>,
    /// The colours of pictures
    #[arg(long, ignore_case = true)]
    pub palette: Option<Palette>,
}

impl SceneFlags {
    pub fn builder(&self) -> SceneBuilder {
        Scene::builder()
            .preset(self.preset)
            .resolution(self.resolution)
            .view(self.view)
            .center(self.center)
            .span(self.span)
            .crop(self.crop)
            .julia(self.julia)
            .max_iter(self.max_iter)
            .radius(self.radius)
            .inclusive(self.inclusive)
            .format(self.format)
            .palette(self.palette)
    }

    /// The same, but unless the user chose max_iter, it is no more than the design accepts.
    pub fn builder_for(&self, design: &Design) -> Result<SceneBuilder> {
        let builder = self.builder();
        if self.max_iter.is_some() || self.preset.is_some() {
            return Ok(builder);
        }
        Ok(builder.clone().max_iter(builder.build()?.max_iter().min(design.max_iter_limit())))
    }

    /// The flags that are set here and not in `given`, but for the format and the palette.
    pub fn words_beyond(&self, given: &Self) -> Vec<String> {
        let words = |flags: &Self| {
            let pair = |[re, im]: [f64; 2]| format!("{re},{im}");
            let preset = flags.preset.and_then(|preset| preset.to_possible_value());
            [
                preset.map(|preset| format!("--preset={}", preset.get_name())),
                flags.resolution.map(|(width, height)| format!("--resolution={width}x{height}")),
                flags.view.map(|[a, b, c, d]| format!("--view={a},{b},{c},{d}")),
                flags.center.map(|center| format!("--center={}", pair(center))),
                flags.span.map(|span| format!("--span={span}")),
                flags.crop.map(|Crop { x, y, width, height }| format!("--crop={x},{y},{width},{height}")),
                flags.julia.map(|julia| format!("--julia={}", pair(julia))),
                flags.max_iter.map(|max_iter| format!("--max-iter={max_iter}")),
                flags.radius.map(|radius| format!("--radius={radius}")),
                flags.inclusive.map(|inclusive| format!("--inclusive={inclusive}")),
            ]
        };
        words(self).into_iter().zip(words(given)).filter_map(|(ours, theirs)| ours.xor(theirs)).collect()
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Design")]
pub(super) struct DesignFlags {
    /// Compute units, 1 to 256 [default: 4]
    #[arg(long, value_name = "N", value_parser = whole_in(Design::UNITS))]
    pub units: Option<u32>,
    /// Iterations in a row in each unit, 1 to 1024 [default: 4]
    #[arg(long, value_name = "N", value_parser = whole_in(Design::UNROLL))]
    pub unroll: Option<u32>,
    /// line (one pass, so max-iter is at most the unroll) or ring [default: ring]
    #[arg(long)]
    pub schedule: Option<Schedule>,
    /// Pixels in each pipe, 1 to 65536 [default: 16]
    #[arg(long, value_name = "N", value_parser = whole_in(Design::PIPE_DEPTH))]
    pub pipe_depth: Option<u32>,
    /// Pixels in flight in each unit, 1 to 1048576 [default: four laps of the ring, up to a power of two]
    #[arg(long, value_name = "N", value_parser = whole_in(Design::REORDER_DEPTH))]
    pub reorder_depth: Option<u32>,
    /// How units share the rows: interleaved or block [default: interleaved]
    #[arg(long)]
    pub partition: Option<Partition>,
    /// A dwell's width in memory: 8, 16 or 32 [default: 16, or 32 if max-iter needs it]
    #[arg(long, value_name = "BITS", value_parser = whole_in(8..=32))]
    pub dwell_bits: Option<u32>,
    /// The memory bus: a power of two, 32 to 1024 [default: two dwells per unit, up to 512]
    #[arg(long, value_name = "BITS", value_parser = whole_in(32..=1024))]
    pub bus_bits: Option<u32>,
    /// The longest burst: 1 to 256 beats, within 4 KiB [default: 16]
    #[arg(long, value_name = "N", value_parser = whole_in(1..=256))]
    pub burst_beats: Option<u32>,
    /// A memory address, 16 to 64 [default: 32, or 64 if the frame needs it]
    #[arg(long, value_name = "BITS", value_parser = whole_in(Design::ADDR_BITS))]
    pub addr_bits: Option<u32>,
    /// A part or board from `mandelpipe targets`, or your own TOML file [default: portable Verilog]
    #[arg(long, value_name = "NAME|FILE")]
    pub target: Option<PathBuf>,
    /// The DSPs to cut products for: portable, xilinx7, ultrascale, intel or ecp5 [default: the target's]
    #[arg(long)]
    pub tiling: Option<Tiling>,
}

impl DesignFlags {
    /// Each flag's name, and its value if it was given.
    pub fn given(&self) -> [(&'static str, Option<String>); 11] {
        fn text(value: Option<impl ToString>) -> Option<String> {
            value.map(|value| value.to_string())
        }
        [
            ("units", text(self.units)),
            ("unroll", text(self.unroll)),
            ("schedule", text(self.schedule)),
            ("pipe-depth", text(self.pipe_depth)),
            ("reorder-depth", text(self.reorder_depth)),
            ("partition", text(self.partition)),
            ("dwell-bits", text(self.dwell_bits)),
            ("bus-bits", text(self.bus_bits)),
            ("burst-beats", text(self.burst_beats)),
            ("addr-bits", text(self.addr_bits)),
            ("tiling", text(self.tiling)),
        ]
    }

    /// The design, with the defaults that depend on the scene or the target filled in, and the target.
    pub fn design(&self, scene: &Scene, place: &PlaceFlags) -> Result<(Design, Option<Target>)> {
        let target = self.target.as_deref().map(super::part::load).transpose()?;
        let builder = Design::builder()
            .format(scene.format())
            .units(self.units)
            .unroll(self.unroll)
            .schedule(self.schedule)
            .pipe_depth(self.pipe_depth)
            .reorder_depth(self.reorder_depth)
            .partition(self.partition)
            .dwell_bits(self.dwell_bits.or((scene.max_iter() > 0xffff).then_some(32)))
            .bus_bits(self.bus_bits)
            .burst_beats(self.burst_beats)
            .addr_bits(self.addr_bits)
            .tiling(self.tiling.or(target.as_ref().map(|target| target.family.tiling())));
        let design = builder.build()?;
        let is_large = scene.end_address(place.layout(&design, scene), design.dwell_bits()) > 1 << 32;
        Ok((
            if is_large && self.addr_bits.is_none() { builder.addr_bits(64).build()? } else { design },
            target,
        ))
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Frame in memory")]
pub(super) struct PlaceFlags {
    /// The address of row 0, a multiple of the bus width [default: 0]
    #[arg(long, value_name = "ADDRESS", value_parser = whole::<u64>)]
    pub base: Option<u64>,
    /// Bytes from row to row, a multiple of the bus width [default: the least that fits]
    #[arg(long, value_name = "BYTES", value_parser = whole::<u32>)]
    pub stride: Option<u32>,
}

impl PlaceFlags {
    pub fn layout(&self, design: &Design, scene: &Scene) -> Layout {
        let packed = Layout::packed(design, scene.width());
        Layout { base: self.base.unwrap_or(packed.base), stride: self.stride.unwrap_or(packed.stride) }
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Platform")]
pub(super) struct PlatformFlags {
    /// The clock, 0.001 to 100000 [default: the target's, or 200]
    #[arg(long, value_name = "MHZ", value_parser = real_in(0.001..=100_000.0))]
    pub clock_mhz: Option<f64>,
    /// The memory's rate, in 10^9 bytes a second, 0.0001 to 1000000 [default: unlimited]
    #[arg(long, value_name = "GBPS", value_parser = real_in(0.0001..=1e6))]
    pub memory_gbps: Option<f64>,
    /// Idle clocks between a burst's last beat and its response, 0 to 1000000
    #[arg(long, value_name = "CYCLES", default_value = "32", value_parser = whole_in(0..=1_000_000))]
    pub memory_latency: u32,
    /// The rate of a board's serial line, 9600 to 12000000 [default: 1000000]
    #[arg(long, value_name = "RATE", value_parser = whole_in(BAUD))]
    pub baud: Option<u32>,
}

impl PlatformFlags {
    pub fn on(&self, target: Option<&Target>) -> Platform {
        let clock = super::part::clock(self.clock_mhz, target);
        // A slow clock can't make the default rate, so a design for it will have the one that always works.
        let suits = |&baud: &u32| Project::check_rates(target, clock.mhz, baud).is_ok();
        let usual = || [DEFAULT_BAUD, Project::SURE_BAUD].into_iter().find(suits).unwrap_or(DEFAULT_BAUD);
        Platform {
            clock,
            memory_gbps: self.memory_gbps,
            memory_latency: self.memory_latency,
            baud: target.is_some_and(Target::has_board_top).then(|| self.baud.unwrap_or_else(usual)),
        }
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputFlags {
    /// Save the frame as .png, .ppm, .pgm, .rgba, .npy or .raw; may be repeated
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// Write .ppm and .pgm as text
    #[arg(long)]
    pub plain: bool,
}

impl OutputFlags {
    pub fn prepare(&self, scene: &Scene) -> Result<Vec<PictureFile>> {
        PictureFile::prepare(&self.output, self.plain, scene)
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub(super) struct ReportFlags {
    /// Write the results as one web page that works offline
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl ReportFlags {
    pub fn prepare(&self) -> Result<Option<Draft>> {
        self.report.as_deref().map(|path| Draft::for_flag("--report", path, &["html", "htm"])).transpose()
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "General")]
pub(super) struct GeneralFlags {
    /// Read flags from a TOML file, with their names as keys; flags given here win
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Threads that compute, 1 to 1024 [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = whole_in(1..=1024))]
    pub threads: Option<u32>,
    /// Print only warnings and errors
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
}
