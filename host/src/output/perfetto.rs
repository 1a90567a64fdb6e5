//! A profile in the Trace Event format, which Perfetto and Chromium's tracing page open.

use std::io::{self, Write};
use std::ops::Range;

use mandelpipe_sim::{Profile, UnitProfile};
use serde_json::{Map, Value, json};

use crate::analyse::clock::Clock;
use crate::{Activity, Design};

/// The most windows that a frame is cut into.
const WINDOWS: u32 = 512;
/// With more units than this, each has fewer windows and spans, so that the file grows no further.
const UNITS_IN_FULL: u32 = 8;
const SPANS: u32 = 128;
/// Perfetto shows a group's number after its name, where a small one would look like a second unit's.
const FIRST_UNIT: u32 = 1000;
const STAGES: [&str; 3] = ["submit", "calculate", "writeback"];
const PIPES: [&str; 4] = ["points", "reorder", "dwells", "beats"];

/// How many of the core's windows are merged into one in a unit's tracks.
fn coarseness(design: &Design) -> u32 {
    design.units().div_ceil(UNITS_IN_FULL).next_power_of_two()
}

/// An empty profile for a frame that takes `cycles`.
pub(crate) fn blank_profile(design: &Design, cycles: u64) -> Profile {
    Profile::new(cycles, WINDOWS, SPANS / coarseness(design))
}

pub(crate) struct TraceFile<'a> {
    pub design: &'a Design,
    pub scene: String,
    pub height: u32,
    pub clock: Clock,
    pub profile: &'a Profile,
}

/// A group of tracks, which the format calls a process.
struct TrackGroup<'a> {
    file: &'a TraceFile<'a>,
    pid: u32,
    /// How many of the profile's windows are merged into each of the group's.
    joined: usize,
    events: Vec<Value>,
}

impl TraceFile<'_> {
    /// One event to a line.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let about = json!({
            "design": self.design.to_string(),
            "scene": self.scene,
            "clock_mhz": self.clock.mhz,
            "cycles": self.profile.cycles,
        });
        write!(out, r#"{{"displayTimeUnit":"ns","otherData":{about},"traceEvents":["#)?;
        let units = (0..).zip(&self.profile.units).map(|(number, unit)| self.unit(number, unit));
        for (n, event) in std::iter::once(self.core()).chain(units).flatten().enumerate() {
            write!(out, "{}\n{event}", if n == 0 { "" } else { "," })?;
        }
        writeln!(out, "\n]}}")
    }

    fn core(&self) -> Vec<Value> {
        let mut group = TrackGroup::new(self, 1, "all units", 1);
        group.thread(1, "frame");
        group.slice(1, &self.scene, 0..self.profile.cycles);
        group.units(&self.profile.units);
        group.activity("4 bus", &[&self.profile.bus]);
        group.events
    }

    fn unit(&self, number: u32, unit: &UnitProfile) -> Vec<Value> {
        let mut group =
            TrackGroup::new(self, FIRST_UNIT + number, &format!("unit {number}"), coarseness(self.design));
        let rows: Vec<_> = self.design.rows_of(number, self.height).collect();
        for (stage, name) in STAGES.into_iter().enumerate() {
            let thread = stage as u32 + 1;
            group.thread(thread, name);
            for span in &unit.rows {
                let name = match &rows[span.rows.start as usize..span.rows.end as usize] {
                    [first, .., last] => format!("rows {first} to {last}"),
                    one => format!("row {}", one[0]),
                };
                group.slice(thread, &name, span.clocks[stage].clone());
            }
        }
        group.units(std::slice::from_ref(unit));
        group.events
    }

    /// Viewers keep whole nanoseconds. Slices that are rounded to those at both ends can't overlap.
    fn nanoseconds(&self, clock: u64) -> f64 {
        (self.clock.seconds(clock) * 1e9).round()
    }
}

impl<'a> TrackGroup<'a> {
    fn new(file: &'a TraceFile<'a>, pid: u32, name: &str, joined: u32) -> Self {
        let events = vec![
            json!({"ph": "M", "pid": pid, "name": "process_name", "args": {"name": name}}),
            json!({"ph": "M", "pid": pid, "name": "process_sort_index", "args": {"sort_index": pid}}),
        ];
        Self { file, pid, joined: joined as usize, events }
    }

    /// Perfetto wants each thread's number to be the only one in the file.
    fn tid(&self, thread: u32) -> u32 {
        10 * self.pid + thread
    }

    fn thread(&mut self, thread: u32, name: &str) {
        let (pid, tid) = (self.pid, self.tid(thread));
        self.events
            .push(json!({"ph": "M", "pid": pid, "tid": tid, "name": "thread_name", "args": {"name": name}}));
    }

    fn slice(&mut self, thread: u32, name: &str, clocks: Range<u64>) {
        let [start, end] = [clocks.start, clocks.end].map(|clock| self.file.nanoseconds(clock));
        self.events.push(json!({
            "ph": "X", "pid": self.pid, "tid": self.tid(thread), "name": name, "ts": start / 1e3, "dur": (end - start) / 1e3,
            "args": {"first_clock": clocks.start, "clocks": clocks.end - clocks.start},
        }));
    }

    /// Adds tracks for the stages' activity and the pipes' fill, averaged over these units.
    fn units(&mut self, units: &[UnitProfile]) {
        for (stage, name) in STAGES.into_iter().enumerate() {
            // Viewers sort the tracks by name.
            self.activity(
                &format!("{} {name}", stage + 1),
                &units.iter().map(|unit| &unit.stages[stage][..]).collect::<Vec<_>>(),
            );
        }
        self.counter("fill", PIPES, 1.0 / units.len() as f64, |window| {
            std::array::from_fn(|pipe| units.iter().map(|unit| unit.fills[pipe][window]).sum())
        });
    }

    fn activity(&mut self, name: &str, tracks: &[&[Activity]]) {
        self.counter(name, ["busy %", "starved %", "blocked %"], 100.0 / tracks.len() as f64, |window| {
            let all: Activity = tracks.iter().map(|track| track[window]).sum();
            [all.busy, all.starved, all.blocked]
        });
    }

    /// Adds a counter track. `sums` gives each series' total over one of the profile's windows. A value holds until the
    /// next, and the last is 0.
    fn counter<const N: usize>(
        &mut self,
        name: &str,
        series: [&str; N],
        scale: f64,
        sums: impl Fn(usize) -> [u64; N],
    ) {
        let (profile, windows) = (self.file.profile, Vec::from_iter(self.file.profile.windows().enumerate()));
        let mean = |joined: &[(usize, Range<u64>)]| {
            let (start, end) = (joined[0].1.start, joined[joined.len() - 1].1.end);
            let add = |all: [u64; N], more: [u64; N]| std::array::from_fn(|n| all[n] + more[n]);
            let all = joined.iter().map(|&(window, _)| sums(window)).fold([0; N], add);
            (start, all.map(|sum| (100.0 * scale * sum as f64 / (end - start) as f64).round() / 100.0))
        };
        let mut samples: Vec<_> = windows.chunks(self.joined).map(mean).collect();
        samples.dedup_by_key(|(_, values)| *values);
        for (clock, values) in samples.into_iter().chain([(profile.cycles, [0.0; N])]) {
            let args: Map<_, _> =
                series.iter().zip(values).map(|(name, value)| (name.to_string(), value.into())).collect();
            let ts = self.file.nanoseconds(clock) / 1e3;
            self.events.push(json!({"ph": "C", "pid": self.pid, "name": name, "ts": ts, "args": args}));
        }
    }
}
