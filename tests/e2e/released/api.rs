//! Every public item of the four crates, used by its path and its type. Most of this test is that
//! it compiles.

#![expect(clippy::type_complexity, reason = "the signatures are spelt out, as they were released")]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::iter::Sum;
use std::num::NonZeroUsize;
use std::ops::{Add, Mul, RangeInclusive};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::str::FromStr;

use mandelpipe::{
    Activity, Backend, Band, Bench, Cpu, Crop, Design, DesignBuilder, DesignError, Effort, Error, Format,
    Frame, Gpu, Hybrid, Job, Layout, Memory, Mismatch, Mismatches, Outcome, Palette, Partition, Preset,
    Progress, Report, Result, Scene, SceneBuilder, Schedule, Share, Simulator, Subdivided, Tiling, Trial,
    UnitReport, Verifier, VerilogFile,
};
use mandelpipe_constraints::{Family, Resources, Target, TargetError};
use mandelpipe_hdl::registers::{self, Access, Field, Register};
use mandelpipe_hdl::{Fraction, Port, UnknownName};

/// Each of the types has these traits.
macro_rules! traits {
    ($([$($bound:tt)*]: $($type:ty),*;)*) => {$(
        const _: () = {
            const fn has<T: $($bound)*>() {}
            $(has::<$type>();)*
        };
    )*};
}

/// Each of the functions, constants and variants has this type.
macro_rules! items {
    ($($type:ty = $($item:expr),*;)*) => { $($(const _: $type = $item;)*)* };
}

/// Each struct has these fields, of these types.
macro_rules! fields {
    ($($struct:ty { $($($field:tt),*: $type:ty;)* })*) => {
        $($($(const _: fn(&$struct) -> &$type = |value| &value.$field;)*)*)*
    };
}

/// Each setter takes its value, or an option of it.
macro_rules! setters {
    ($builder:ty { $($($setter:ident),*: $type:ty;)* }) => {$($(
        const _: fn($builder, $type) -> $builder = <$builder>::$setter;
        const _: fn($builder, Option<$type>) -> $builder = <$builder>::$setter;
    )*)*};
}

traits! {
    [Send + Sync + Unpin + RefUnwindSafe + Debug]: Band<'static>;
    [Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug + Display]: Verifier;
    [Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug + Clone]:
        Access, Activity, Bench, Cpu, Crop, Design, DesignBuilder, DesignError, Effort, Error, Family, Field, Format,
        Fraction, Frame, Gpu, Hybrid<Cpu, Gpu>, Job, Layout, Memory, Mismatch, Mismatches, Outcome, Palette,
        Partition, Port, Preset, Register, Report, Resources, Scene, SceneBuilder, Schedule, Share, Simulator,
        Subdivided<Cpu>, Target, TargetError, Tiling, Trial, UnitReport, UnknownName, VerilogFile;
    [Copy]:
        Access, Activity, Bench, Cpu, Crop, Family, Field, Format, Fraction, Layout, Memory, Mismatch, Palette,
        Partition, Preset, Register, Resources, Schedule, Simulator, Tiling;
    [PartialEq]: Effort, Scene, Target;
    [Eq]:
        Access, Activity, Crop, Frame, Job, Layout, Memory, Mismatches, Outcome, Palette, Port, Preset, Report,
        Resources, Share, Simulator, UnitReport, VerilogFile;
    [Eq + Hash]: Design, Family, Format, Fraction, Partition, Schedule, Tiling;
    [Ord]: Mismatch;
    [Default]:
        Activity, DesignBuilder, Effort, Format, Job, Layout, Palette, Partition, Resources, SceneBuilder, Schedule,
        Share, Tiling;
    [Display]: Cpu, Crop, Design, Family, Gpu, Mismatches, Outcome, Scene;
    [Display + FromStr<Err = UnknownName>]: Format, Partition, Schedule, Tiling;
    [std::error::Error + Eq]: DesignError, Error, TargetError, UnknownName;
    [From<DesignError> + From<cudarc::driver::DriverError>]: Error;
    [Backend]: Cpu, Gpu, Hybrid<Cpu, Gpu>, Hybrid<Own, Own>, Subdivided<Cpu>, Subdivided<Gpu>;
    [clap::ValueEnum]: Palette, Preset, Simulator;
    [serde::de::DeserializeOwned]: Family;
    [Sum]: Activity, Resources;
    [Add<Output = Resources> + Mul<u64, Output = Resources>]: Resources;
}

items! {
    fn(&dyn Backend, &Scene, Progress<'_>) -> Result<Frame> = mandelpipe::render;
    fn(&dyn Backend, &Scene, &Frame, Progress<'_>) -> Result<Mismatches> = mandelpipe::check;
    fn(&Design, &Job, Memory, NonZeroUsize, Progress<'_>) -> io::Result<(Frame, Report)> =
        mandelpipe::simulate, mandelpipe_sim::simulate;
    fn(&Design, &Job, Memory, &Frame) -> Report = mandelpipe::replay, mandelpipe_sim::replay;
    fn(Progress<'static>) -> &'static (dyn Fn(u64) + Sync) = |progress| progress;
    fn(Result<u8>) -> std::result::Result<u8, Error> = |result| result;
    fn(String) -> Error = Error::Input, Error::Environment;

    fn(&Own, &Scene) -> Result<()> = Backend::prepare;
    Cpu = Cpu::SCALAR;
    fn() -> Cpu = Cpu::best;
    fn() -> Vec<Cpu> = Cpu::available;
    fn() -> Result<Gpu> = Gpu::open;
    fn(Cpu, Gpu, Option<u32>) -> Hybrid<Cpu, Gpu> = Hybrid::new;
    fn(Cpu) -> Subdivided<Cpu> = Subdivided;
    fn(&Mismatches) -> u64 = Mismatches::count;
    fn(&Mismatches) -> &[Mismatch] = Mismatches::first;

    fn() -> SceneBuilder = Scene::builder;
    fn(&SceneBuilder) -> Result<Scene> = SceneBuilder::build;
    fn(&Scene) -> u32 = Scene::width, Scene::height, Scene::max_iter;
    fn(&Scene) -> u64 = Scene::pixels;
    fn(&Scene) -> Format = Scene::format;
    fn(&Scene) -> Option<&str> = Scene::warning;
    fn(&Scene, &Design, Option<Layout>) -> Result<Job> = Scene::job;
    Crop = Crop { x: 0u32, y: 0u32, width: 1u32, height: 1u32 };
    Palette = Palette::Default, Palette::Gray, Palette::Blue, Palette::Stripes, Palette::Ultra;
    Preset = Preset::Altis1, Preset::Altis2, Preset::Altis3, Preset::Altis4, Preset::Altis5;
    Preset = Preset::MandelbrotDyn, Preset::Julia, Preset::Frame8k, Preset::Starpu;

    Simulator = Simulator::Verilator, Simulator::Icarus, Simulator::Builtin;
    fn() -> Simulator = Simulator::installed;
    fn(Memory, Option<u64>) -> Bench = Bench::new;
    fn(&Design, &Scene, Option<Layout>, Memory, &dyn Backend) -> Result<Trial> = Trial::new;
    fn(&Design, Simulator) -> Result<Verifier> = Verifier::new;
    fn(&Verifier, Bench, &[Trial], Progress<'_>) -> Result<Vec<Outcome>> = Verifier::run;
    fn(&Outcome) -> bool = Outcome::passed;
}

items! {
    fn() -> mandelpipe_hdl::DesignBuilder = mandelpipe_hdl::Design::builder;
    fn(&DesignBuilder) -> std::result::Result<Design, mandelpipe_hdl::DesignError> = DesignBuilder::build;
    fn(&Design) -> DesignBuilder = Design::to_builder;
    fn(&Design) -> u32 = Design::units, Design::unroll, Design::pipe_depth, Design::reorder_depth;
    fn(&Design) -> u32 = Design::dwell_bits, Design::bus_bits, Design::burst_beats, Design::addr_bits;
    fn(&Design) -> u32 = Design::iteration_latency, Design::max_iter_limit, Design::bus_bytes, Design::dwells_per_beat;
    fn(&Design) -> mandelpipe_hdl::Format = Design::format;
    fn(&Design) -> mandelpipe_hdl::Schedule = Design::schedule;
    fn(&Design) -> mandelpipe_hdl::Partition = Design::partition;
    fn(&Design) -> mandelpipe_hdl::Tiling = Design::tiling;
    fn(&Design) -> Vec<mandelpipe_hdl::VerilogFile> = Design::verilog;
    fn(&Design) -> Vec<Port> = Design::ports;
    RangeInclusive<u32> = Design::UNITS, Design::UNROLL, Design::PIPE_DEPTH, Design::REORDER_DEPTH, Design::ADDR_BITS;

    Format = Format::F32, Format::F64;
    fn(Fraction) -> Format = Format::Fixed;
    fn(u32) -> Option<Format> = Format::fixed;
    fn(Format) -> u32 = Format::bits;
    fn() -> Option<Format> = || Format::all().next_back();
    fn(Fraction) -> u32 = Fraction::bits;
    &[Schedule] = Schedule::ALL, &[Schedule::Line, Schedule::Ring];
    &[Partition] = Partition::ALL, &[Partition::Interleaved, Partition::Block];
    &[Tiling] = Tiling::ALL, &[Tiling::Portable, Tiling::Xilinx7, Tiling::UltraScale, Tiling::Intel, Tiling::Ecp5];

    u32 = Job::MAX_SIDE, Job::MAX_ITER, registers::ADDRESS_BITS;
    fn(&mandelpipe_hdl::Job, &Design) -> Vec<(u32, u32)> = Job::writes;
    fn(&Design, u32) -> mandelpipe_hdl::Layout = Layout::packed;
    Layout = Layout { base: 0u64, stride: 0u32 };

    Access = Access::Argument, Access::Control, Access::Status;
    fn(&Register, &Design) -> u32 = Register::bits;
    u32 = registers::START.mask(), registers::START.of(0u32);
    &[Register] = registers::ALL;
}

items! {
    fn(u32, u32, u32) -> io::Result<mandelpipe_sim::Frame> = Frame::new;
    fn(&Frame) -> u32 = Frame::width, Frame::height, Frame::max_iter;
    fn(&Frame, u32, u32) -> u32 = Frame::dwell;
    fn(&Frame, u32, &mut Vec<u32>) = Frame::read_row;
    fn(&mut Frame) -> mandelpipe_sim::Band<'_> = Frame::band;
    fn(&Band<'static>) -> u32 = Band::height;
    fn(&mut Band<'static>, u32, u32, &[u32]) = Band::write;
    fn(Band<'_>, u32) -> Box<dyn ExactSizeIterator<Item = Band<'_>> + Send + '_> = |band, rows| Box::new(band.split(rows));
    fn(u32) -> mandelpipe_sim::Memory = Memory::unlimited;
    fn(Memory, &Design, f64) -> Memory = Memory::limited;
    fn(Memory) -> u32 = Memory::latency;
    fn(mandelpipe_sim::Activity) -> u64 = Activity::clocks;
    fn(Activity) -> [f64; 3] = Activity::shares;
    fn(&mandelpipe_sim::Report, fn(&mandelpipe_sim::UnitReport) -> Activity) -> Activity = Report::total;
    fn(&Report, u32) -> f64 = Report::utilization;

    Family = Family::Xilinx7, Family::UltrascalePlus, Family::Cyclone5, Family::Stratix10, Family::Agilex7, Family::Ecp5;
    fn(Family) -> Tiling = Family::tiling;
    Resources = Resources { luts: 0u64, ffs: 0u64, dsps: 0u64, rams: 0u64 };
    fn(Resources, Resources) -> bool = Resources::fits_in;
    fn() -> Vec<Target> = Target::built_in;
    fn(&str) -> Option<Target> = Target::named;
    fn(&str, &str) -> std::result::Result<Target, TargetError> = Target::parse;
}

fields! {
    Effort { kernel_seconds, transfer_seconds: f64; filled: u64; shares: Option<[Share; 2]>; }
    Share { slices: u32; pixels: u64; failure: Option<Error>; }
    Mismatch { x, y, expected: u32; actual: Option<u32>; }
    Subdivided<Cpu> { 0: Cpu; }
    Bench { memory: Memory; stall_seed: Option<u64>; }
    Outcome { mismatches: Mismatches; faults: Vec<String>; rtl_cycles, sim_cycles: Option<u64>; }
    Job {
        width, height, max_iter: u32; offset: [i32; 2]; anchor, step: [u128; 2]; julia: Option<[u128; 2]>;
        limit: u128; layout: Layout;
    }
    Port { name: String; bits: u32; is_input: bool; }
    VerilogFile { name, text: String; }
    Field { name, doc: &'static str; bit, bits: u32; }
    Register { name, doc: &'static str; address: u32; access: Access; fields: &'static [Field]; }
    Activity { busy, starved, blocked: u64; }
    Report { cycles, iterations, awaiting_responses: u64; units: Vec<UnitReport>; bus: Activity; }
    UnitReport { submit, calculate, writeback: Activity; points_peak, reorder_peak, dwells_peak: u32; finished_at: u64; }
    Target { name, description, part, source: String; family: Family; clock_mhz: Option<f64>; capacity: Resources; }
}

setters!(SceneBuilder {
    preset: Preset; resolution: (u32, u32); view: [f64; 4]; center, julia: [f64; 2]; span, radius: f64; crop: Crop;
    max_iter: u32; inclusive: bool; format: Format; palette: Palette;
});

setters!(DesignBuilder {
    units, unroll, pipe_depth, reorder_depth, dwell_bits, bus_bits, burst_beats, addr_bits: u32;
    format: Format; schedule: Schedule; partition: Partition; tiling: Tiling;
});

/// A user's back end, which has only the one method that is required.
struct Own;

impl Backend for Own {
    fn compute(&self, scene: &Scene, mut out: Band<'_>, _: Progress<'_>) -> Result<Effort> {
        out.write(0, 0, &[scene.max_iter()]);
        Ok(Effort::default())
    }
}

#[test]
fn each_register_and_field_is_the_constant_of_its_name() {
    macro_rules! named {
        ($type:ty: $($name:ident)*) => { $(assert_eq!(<$type>::clone(&registers::$name).name, stringify!($name));)* };
    }
    named!(Register: CONTROL GLOBAL_INTERRUPT INTERRUPT_ENABLE INTERRUPT_STATUS BASE STRIDE WIDTH HEIGHT MAX_ITER
        JULIA OFFSET_X OFFSET_Y ANCHOR_RE ANCHOR_IM STEP_RE STEP_IM JULIA_RE JULIA_IM LIMIT ABORT STATUS CYCLES MAGIC
        SHAPE NUMBERS BUS);
    named!(Field: START DONE IDLE READY AUTO_RESTART ON_DONE ON_READY BAD_RESPONSE ILLEGAL ABORTED UNITS UNROLL
        NUMBER_BITS DWELL_BITS FIXED_POINT RING ROW_BLOCKS BUS_BYTES ADDR_BITS BURST_BEATS);
}

#[test]
fn the_defaults_and_the_errors_keep_their_meanings() {
    let design = Design::builder().build().unwrap();
    assert_eq!(
        [design.units(), design.unroll(), design.pipe_depth(), design.dwell_bits(), design.bus_bits()],
        [4, 4, 16, 16, 128]
    );
    assert_eq!([design.burst_beats(), design.addr_bits(), design.max_iter_limit()], [16, 32, 65_535]);
    assert_eq!(
        (design.format(), design.schedule(), design.partition(), design.tiling()),
        (Format::F32, Schedule::Ring, Partition::Interleaved, Tiling::Portable)
    );
    let scene = Scene::builder().build().unwrap();
    assert_eq!([scene.width(), scene.height(), scene.max_iter()], [1024, 1024, 256]);
    assert_eq!(mandelpipe::render(&Own, &scene, &|_| ()).unwrap().dwell(0, 0), 256);
    assert!(matches!(Scene::builder().resolution((0, 1)).build(), Err(Error::Input(_))));
    assert!(matches!(Design::builder().units(0).build().map_err(Error::from), Err(Error::Input(_))));
}
