//! The groups of flags that commands share, and what each group builds.

use std::path::PathBuf;

use clap::Args;

use super::values::{bits, real_in, resolution, whole, whole_in};
use crate::command::{DesignSettings, LayoutSettings, OutputSettings, PlatformSettings, VideoSettings};
use crate::scene::SUPERSAMPLE_RANGE;
use crate::setup::platform::{GBPS_RANGE, LATENCY_RANGE, MODELLED_MHZ_RANGE};
use crate::setup::target::{BAUD_RANGE, PROJECT_MHZ_RANGE};
use crate::setup::video::ROWS_RANGE;
use crate::{Design, Dram, FramePort, Name, Operators, Partition, Result, Schedule, Skip, Tiling};

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Design")]
pub(super) struct DesignFlags {
    /// Compute units, 1 to 256 [default: 4, or fewer if the target is too small]
    #[arg(long, value_name = "N", value_parser = whole_in(Design::UNITS))]
    pub units: Option<u32>,
    /// Iterations in a row in each unit, 1 to 1024 [default: 4, or fewer if the target is too small]
    #[arg(long, value_name = "N", value_parser = whole_in(Design::UNROLL))]
    pub unroll: Option<u32>,
    /// line (one pass, so max-iter is at most the unroll) or ring [default: ring]
    #[arg(long)]
    pub schedule: Option<Schedule>,
    /// Pixels in each pipe, 1 to 65536 [default: 16]
    #[arg(long, value_name = "N", value_parser = whole_in(Design::PIPE_DEPTH))]
    pub pipe_depth: Option<u32>,
    /// Pixels in flight in each unit, 1 to 1048576 [default: four laps of the ring, or 16 laps with a short cut, up to a power of two]
    #[arg(long, value_name = "N", value_parser = whole_in(Design::REORDER_DEPTH))]
    pub reorder_depth: Option<u32>,
    /// How units share the rows: interleaved or block [default: interleaved]
    #[arg(long)]
    pub partition: Option<Partition>,
    /// A dwell's width in memory: 8, 16 or 32 [default: 16, or 32 if max-iter needs it]
    #[arg(long, value_name = "BITS", value_parser = whole_in(8..=32))]
    pub dwell_bits: Option<u32>,
    /// The bus: a power of two, 32 to 1024, or in a stream from one dwell [default: two dwells per unit, up to 512; in a stream, one]
    #[arg(long, value_name = "BITS", value_parser = whole_in(8..=1024))]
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
    /// The DSPs to cut products for: portable, xilinx7, ultrascale, intel, ecp5, stratix10 or agilex7 [default: the target's]
    #[arg(long)]
    pub tiling: Option<Tiling>,
    /// Exact short cuts for pixels that never escape: none, repeats, interior or all [default: none]
    #[arg(long)]
    pub skip: Option<Skip>,
    /// portable, or hard for the floating-point DSPs of a Stratix 10 or Agilex 7, in f32 [default: portable]
    #[arg(long)]
    pub operators: Option<Operators>,
    /// The dies to spread the units over, 1 to 4 [default: as few of the target's as hold the design]
    #[arg(long, value_name = "N", value_parser = whole_in(Design::DIES))]
    pub dies: Option<u32>,
    /// Where a frame leaves: memory (AXI4), or stream (AXI4-Stream video) [default: memory]
    #[arg(long)]
    pub port: Option<FramePort>,
    /// Dwells that each unit of a stream holds until its turn, up to 65536 [default: 2048, or the scene's row]
    #[arg(long, value_name = "N", value_parser = whole_in(Design::ROW_BUFFER))]
    pub row_buffer: Option<u32>,
    /// Count the stalls that `simulate` reports, in registers
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    pub counters: Option<bool>,
    /// From q4.61 up, the clocks between two pixels in a stage: 1, 3, 9 or 27, each with a third of the DSPs [default: 1]
    #[arg(long, value_name = "N", value_parser = whole_in(1..=27))]
    pub fold: Option<u32>,
    /// Every burst's AWCACHE; a coherent port needs one such as 0b1111 [default: 0b0011]
    #[arg(long, value_name = "BITS", value_parser = bits(Design::AWCACHE))]
    pub awcache: Option<u32>,
    /// Every burst's AWPROT; 0b010 is a non-secure access [default: 0b000]
    #[arg(long, value_name = "BITS", value_parser = bits(Design::AWPROT))]
    pub awprot: Option<u32>,
    /// The top module, and the prefix of every other module, file and C name [default: mandelpipe]
    #[arg(long, value_name = "IDENTIFIER")]
    pub name: Option<Name>,
}

impl DesignFlags {
    pub fn settings(&self) -> DesignSettings {
        DesignSettings {
            units: self.units,
            unroll: self.unroll,
            schedule: self.schedule,
            pipe_depth: self.pipe_depth,
            reorder_depth: self.reorder_depth,
            partition: self.partition,
            dwell_bits: self.dwell_bits,
            bus_bits: self.bus_bits,
            burst_beats: self.burst_beats,
            addr_bits: self.addr_bits,
            tiling: self.tiling,
            skip: self.skip,
            operators: self.operators,
            dies: self.dies,
            port: self.port,
            row_buffer: self.row_buffer,
            counters: self.counters,
            fold: self.fold,
            awcache: self.awcache,
            awprot: self.awprot,
            name: self.name.clone(),
            target: self.target.clone().map(Into::into),
            format: None,
        }
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Screen")]
pub(super) struct VideoFlags {
    /// Show the scene on the board's own screen: 640x480, 800x600, 1024x768, 1280x720 or 1920x1080; implies --port stream
    #[arg(long, value_name = "WxH", value_parser = resolution)]
    pub video: Option<(u32, u32)>,
    /// Rows of RAM before the screen; with less than a frame the core races the beam [default: a frame if it fits, or up to 128]
    #[arg(long, value_name = "N", value_parser = whole_in(ROWS_RANGE))]
    pub video_rows: Option<u32>,
}

impl VideoFlags {
    pub fn settings(&self) -> VideoSettings {
        VideoSettings { mode: self.video, rows: self.video_rows }
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Frame in memory")]
pub(super) struct LayoutFlags {
    /// The address of row 0, a multiple of the bus width [default: 0]
    #[arg(long, value_name = "ADDRESS", value_parser = whole::<u64>)]
    pub base: Option<u64>,
    /// Bytes from row to row, a multiple of the bus width [default: the least that fits]
    #[arg(long, value_name = "BYTES", value_parser = whole::<u32>)]
    pub stride: Option<u32>,
}

impl LayoutFlags {
    pub fn settings(&self) -> LayoutSettings {
        LayoutSettings { base: self.base, stride: self.stride }
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Platform")]
pub(super) struct PlatformFlags {
    /// The clock, 0.001 to 100000 [default: the target's, or 200]
    #[arg(long, value_name = "MHZ", value_parser = real_in(MODELLED_MHZ_RANGE))]
    pub clock_mhz: Option<f64>,
    /// Model a DRAM's banks, rows and refresh: sdram-100, ddr3-800, ddr4-2400, or your own TOML file [default: only a rate and a latency]
    #[arg(long, value_name = "NAME|FILE")]
    pub memory: Option<PathBuf>,
    /// The memory's rate, in 10^9 bytes a second, 0.0001 to 1000000 [default: unlimited]
    #[arg(long, value_name = "GBPS", value_parser = real_in(GBPS_RANGE))]
    pub memory_gbps: Option<f64>,
    /// Idle clocks between a burst's last beat and its response, 0 to 1000000 [default: 32, or with --memory 0]
    #[arg(long, value_name = "CYCLES", value_parser = whole_in(LATENCY_RANGE))]
    pub memory_latency: Option<u32>,
    /// The rate of a board's serial line, 9600 to 12000000 [default: 1000000]
    #[arg(long, value_name = "RATE", value_parser = whole_in(BAUD_RANGE))]
    pub baud: Option<u32>,
}

impl PlatformFlags {
    pub fn settings(&self) -> Result<PlatformSettings> {
        let Self { clock_mhz, memory_gbps, memory_latency, baud, .. } = *self;
        let memory = self.memory.as_ref().map(Dram::load).transpose()?;
        Ok(PlatformSettings { clock_mhz, memory, memory_gbps, memory_latency, baud })
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Target")]
pub(super) struct ClockFlags {
    /// The clock that timing must meet, which a board's PLL makes, 1 to 2000 [default: the target's, or 200]
    #[arg(long, value_name = "MHZ", value_parser = real_in(PROJECT_MHZ_RANGE))]
    pub clock_mhz: Option<f64>,
    /// The rate of a board's serial line, 9600 to 12000000 [default: 1000000]
    #[arg(long, value_name = "RATE", value_parser = whole_in(BAUD_RANGE))]
    pub baud: Option<u32>,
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
    pub fn settings(&self) -> OutputSettings {
        OutputSettings { files: self.output.clone(), plain: self.plain }
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub(super) struct SampleFlags {
    /// Average the colours of N x N samples in each pixel, in linear light, 1 to 16 [default: 1]
    #[arg(long, value_name = "N", value_parser = whole_in(SUPERSAMPLE_RANGE))]
    pub supersample: Option<u32>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub(super) struct ReportFlags {
    /// Write the results as one web page that works offline
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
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
