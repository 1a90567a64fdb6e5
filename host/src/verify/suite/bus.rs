//! Frames under every kind of back-pressure and ordering that AXI allows a memory or a sink.

use super::jobs::JobGenerator;
use crate::verify::coverage::Behaviour;
use crate::verify::script::{AW, B, ReadyOrder, ScriptLine, W};
use crate::verify::sequence::{Sequence, default_bench};
use crate::{Bench, Memory};

/// A few more bursts than the core can have outstanding.
const MANY_BURSTS: u32 = 40;
/// The most pixels in a frame that is to fill the queues.
const MOST_PIXELS: u32 = 1 << 21;

pub(super) fn sequences(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let design = jobs.design;
    let (units, lanes) = (design.units(), design.dwells_per_beat());
    let burst = (lanes * design.burst_beats()).min(1024);
    // The first size gives many bursts of one beat, and the second gives fewer of the maximum length.
    let sizes = [
        ("short", [lanes.min(3), 2 * MANY_BURSTS + 3 * units]),
        ("long", [2 * burst + lanes + 1, 2 * units + 1]),
    ];
    let mut sequences = Vec::new();
    for (length, size) in sizes {
        let mut add = |what: &str, bench: Bench, memory_commands: Vec<ScriptLine>| {
            let job = jobs.busy(size);
            let sequence = jobs.frame_on(format!("{length} bursts, and {what}"), job, bench, memory_commands);
            sequences.extend(sequence.map(|sequence| {
                sequence
                    .covering((bench.memory.clocks_per_beat() > 1.0).then(|| Behaviour::SlowMemory.into()))
            }));
        };
        for latency in [0, 1, 300].into_iter().filter(|_| !design.is_stream()) {
            add(
                &format!("responses after {latency} clocks"),
                Bench::new(Memory::unlimited(latency), None),
                Vec::new(),
            );
        }
        for clocks in [1.5, 4.3, f64::from(3 * lanes) / f64::from(units) + 7.0] {
            let memory = default_bench().memory.limited(design, f64::from(design.bus_bytes()) / clocks);
            add(&format!("{clocks:.1} clocks a beat"), Bench::new(memory, None), Vec::new());
            add(
                &format!("{clocks:.1} clocks a beat with random stalls"),
                Bench::new(memory, Some(clocks as u64)),
                Vec::new(),
            );
        }
        let orders = [
            (ReadyOrder::Data, "a memory that waits for data"),
            (ReadyOrder::Address, "a memory that waits for the address"),
            (ReadyOrder::Valid, "READY only after VALID"),
        ];
        for (order, what) in orders.into_iter().skip(if design.is_stream() { 2 } else { 0 }) {
            add(what, default_bench(), vec![ScriptLine::Order(order)]);
        }
        for seed in 11..15 {
            add("random stalls", Bench::new(Memory::unlimited(seed as u32 % 3 * 20), Some(seed)), Vec::new());
        }
    }
    let stalled: &[_] = match design.is_stream() {
        true => &[(W, "the stream")],
        false => &[(AW, "AW"), (W, "W"), (B, "B"), (AW | W, "AW and W")],
    };
    for &(channels, name) in stalled {
        sequences
            .extend([false, true].into_iter().filter_map(|is_long| blocked(jobs, channels, name, is_long)));
    }
    sequences
}

/// The memory stalls until every FIFO is full, runs for a moment, and stalls again.
fn blocked(jobs: &mut JobGenerator, channels: u8, name: &str, is_long: bool) -> Option<Sequence> {
    let design = jobs.design;
    let (units, lanes) = (design.units(), design.dwells_per_beat());
    let burst = if is_long { lanes * design.burst_beats() } else { lanes.min(4) };
    let in_a_unit = 2 * design.pipe_depth() + design.reorder_depth() + design.row_buffer() + 4 * burst + 64;
    let wanted = units * in_a_unit * 5 / 4 + if channels & W == 0 { MANY_BURSTS * burst } else { 0 };
    let width = if is_long { 3 * burst - 1 } else { burst };
    let size = [width, wanted.min(MOST_PIXELS).div_ceil(width).next_multiple_of(units)];
    let job = if channels == W { jobs.busy(size) } else { jobs.plain(size) };
    let is_filling = job.width * job.height >= wanted;

    let clocks = jobs.trial(job.clone()).report.cycles.max(300) + 200;
    let hold = |clocks| ScriptLine::Stall { channels, clocks };
    let memory_commands = vec![hold(clocks), ScriptLine::Idle { clocks: clocks + 3 }, hold(300)];
    let title = format!("{} bursts, and a long stall on {name}", if is_long { "long" } else { "short" });
    let sequence = jobs.frame_on(title, job, default_bench(), memory_commands)?;
    Some(sequence.covering(is_filling.then(|| Behaviour::FullQueues.into())))
}
