//! The flags that choose a back end, and what is said about its work.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use super::values::whole_in;
use crate::command::{BackendKind, BackendSettings};
use crate::setup::backend::{Division, Half};
use crate::setup::target::BAUD_RANGE;
use crate::text::{Fact, grouped, percent};
use crate::{Cpu, Job};

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Check")]
pub(super) struct ReferenceFlags {
    /// What computes the frame to check against
    #[arg(long, value_name = "BACKEND", default_value = "cpu", ignore_case = true, value_parser = reference())]
    pub reference: BackendKind,
}

/// The back ends that need no port.
pub(super) fn on_this_machine() -> impl Iterator<Item = PossibleValue> {
    let kinds = BackendKind::value_variants().iter().filter(|&&kind| kind != BackendKind::Board);
    kinds.filter_map(ValueEnum::to_possible_value)
}

pub(super) fn reference() -> impl TypedValueParser<Value = BackendKind> {
    PossibleValuesParser::new(on_this_machine()).try_map(|name| BackendKind::from_str(&name, true))
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Back end")]
pub(super) struct SerialFlags {
    /// The serial port of --backend board, such as /dev/ttyUSB0
    #[arg(long, value_name = "PORT")]
    pub serial: Option<String>,
    /// The rate that the board's design was generated with, 9600 to 12000000 [default: 1000000]
    #[arg(long, value_name = "RATE", value_parser = whole_in(BAUD_RANGE))]
    pub baud: Option<u32>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Back end")]
pub(super) struct BackendFlags {
    /// Fill squares whose border has one dwell: faster, but it can miss thin detail
    #[arg(long)]
    subdivide: bool,
    /// The slices that hybrid cuts the frame into [default: one per row or 4096 pixels]
    #[arg(long, value_name = "N", value_parser = whole_in(1..=Job::MAX_SIDE))]
    slices: Option<u32>,
    /// The instruction set: avx512, avx2, sse2, neon, or scalar for the plain loop [default: the fastest]
    #[arg(long, value_name = "NAME", value_parser = cpu)]
    simd: Option<Cpu>,
}

fn cpu(name: &str) -> Result<Cpu, String> {
    let names: Vec<_> = Cpu::available().iter().map(Cpu::to_string).collect();
    let found = Cpu::available().into_iter().find(|cpu| cpu.to_string().eq_ignore_ascii_case(name));
    found.ok_or_else(|| format!("this processor has: {}", names.join(", ")))
}

impl BackendFlags {
    pub fn settings(&self) -> BackendSettings {
        BackendSettings { subdivide: self.subdivide, slices: self.slices, simd: self.simd }
    }
}

/// What subdivision saved, and who did how much of a frame of so many pixels.
pub(super) fn division_facts(division: &Division, all_pixels: u64) -> Vec<Fact> {
    let computed = |share| ("Computed", format!("{} of the pixels; the others were filled", percent(share)));
    let half = |(label, (_, Half { slices, pixels })): (_, &(_, Half))| {
        let share = percent(*pixels as f64 / all_pixels as f64);
        (label, format!("{share} of the pixels, in {} slices", grouped(*slices)))
    };
    let halves = ["CPU", "GPU"].into_iter().zip(&division.shares).map(half);
    division.computed_share.map(computed).into_iter().chain(halves).collect()
}
