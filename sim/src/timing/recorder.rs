//! Fills a [`Profile`] from the timing model's events, at a cost that doesn't depend on how long anything lasts.

use std::ops::Range;

use super::entry::Entry;
use crate::Activity;
use crate::profile::{Profile, RowSpan, UnitProfile};

/// A count that rises and falls, and its sum over each window's clocks.
#[derive(Clone)]
pub(super) struct Gauge {
    shift: u32,
    /// For each window: the change within it, and the sum of the clocks into it at which the changes came.
    changes: Vec<(i64, i64)>,
}

impl Gauge {
    fn new(profile: &Profile) -> Self {
        Self { shift: profile.window.ilog2(), changes: vec![(0, 0); profile.windows().count() + 1] }
    }

    #[inline(always)]
    pub fn step(&mut self, at: u64, by: i64) {
        let (change, moments) = &mut self.changes[(at >> self.shift) as usize];
        *change += by;
        *moments += by * (at & ((1 << self.shift) - 1)) as i64;
    }

    #[inline(always)]
    fn add(&mut self, clocks: Range<u64>) {
        self.step(clocks.start, 1);
        self.step(clocks.end, -1);
    }

    fn sums(&self, profile: &Profile) -> Vec<u64> {
        let mut level = 0;
        let sum = |(window, (change, moments)): (Range<u64>, &(i64, i64))| {
            level += change;
            (level * (window.end - window.start) as i64 - moments) as u64
        };
        profile.windows().zip(&self.changes).map(sum).collect()
    }
}

/// A stage that works on one thing a clock, or a bus.
pub(super) struct ActivityRecorder {
    busy: Gauge,
    blocked: Gauge,
}

impl ActivityRecorder {
    pub fn new(profile: &Profile) -> Self {
        Self { busy: Gauge::new(profile), blocked: Gauge::new(profile) }
    }

    /// Something was offered from the first of these clocks, and taken on the one after the last.
    pub fn pass(&mut self, waited: Range<u64>) {
        self.busy.add(waited.end..waited.end + 1);
        self.blocked.add(waited);
    }

    pub fn activities(&self, profile: &Profile) -> Vec<Activity> {
        let counts = self.busy.sums(profile).into_iter().zip(self.blocked.sums(profile));
        let of = |(window, (busy, blocked)): (Range<u64>, _)| {
            Activity::new(window.end - window.start, busy, blocked)
        };
        profile.windows().zip(counts).map(of).collect()
    }
}

/// The clocks of a pixel's events after submit.
pub(super) struct PixelClocks {
    pub entered: u64,
    pub retired: u64,
    pub packed: u64,
}

pub(super) struct UnitRecorder {
    window: u64,
    submit: ActivityRecorder,
    /// When the last pixel left submit.
    submitted: u64,
    writeback: ActivityRecorder,
    /// The calculation's activity up to the end of each window so far.
    calculated: Vec<Activity>,
    pipes: [Gauge; 3],
    pub beats: Gauge,
    spans: Vec<RowSpan>,
    /// A span's rows and pixels, and the pixels that the last one still lacks.
    span_rows: u32,
    span_pixels: u64,
    lacking: u64,
    rows: u32,
}

impl UnitRecorder {
    pub fn new(profile: &Profile, width: u32, rows: u32) -> Self {
        let span_rows = rows.div_ceil(profile.spans);
        Self {
            window: profile.window,
            submit: ActivityRecorder::new(profile),
            submitted: 0,
            writeback: ActivityRecorder::new(profile),
            calculated: Vec::new(),
            pipes: std::array::from_fn(|_| Gauge::new(profile)),
            beats: Gauge::new(profile),
            spans: Vec::new(),
            span_rows,
            span_pixels: u64::from(span_rows) * u64::from(width),
            lacking: 0,
            rows,
        }
    }

    /// The next pixel, which `waited` in submit and `arrived` on that clock, is about to enter.
    pub fn entering(&mut self, entry: &Entry, waited: Range<u64>, arrived: u64) {
        self.submitted = waited.end;
        self.submit.pass(waited);
        let ends = (self.calculated.len() as u64 + 1..).map(|n| n * self.window);
        self.calculated
            .extend(ends.take_while(|&end| end <= entry.now()).map(|end| entry.activity_at(end, arrived)));
    }

    /// That pixel has been packed.
    pub fn left(&mut self, PixelClocks { entered, retired, packed }: PixelClocks) {
        let submitted = self.submitted;
        self.writeback.busy.add(packed..packed + 1);
        let stays = [submitted..entered, entered..retired, retired..packed];
        self.pipes.iter_mut().zip(stays).for_each(|(pipe, stay)| pipe.add(stay));

        let taken = [submitted, entered, packed];
        if self.lacking == 0 {
            let first = self.spans.len() as u32 * self.span_rows;
            let rows = first..self.rows.min(first + self.span_rows);
            self.spans.push(RowSpan { rows, clocks: taken.map(|at| at..at) });
            self.lacking = self.span_pixels;
        }
        self.lacking -= 1;
        let clocks = self.spans.last_mut().into_iter().flat_map(|span| &mut span.clocks);
        clocks.zip(taken).for_each(|(clocks, at)| clocks.end = at + 1);
    }

    /// A beat was whole from the first of these clocks, and went into the buffer on the one after the last.
    pub fn beat(&mut self, waited: Range<u64>) {
        self.beats.step(waited.end, 1);
        self.writeback.blocked.add(waited);
    }

    pub fn finish(self, entry: &Entry, profile: &Profile) -> UnitProfile {
        let (blocked, mut before) = (entry.activity_so_far().blocked, Activity::default());
        let within = |(n, window): (usize, Range<u64>)| {
            let after_all = || Activity::new(window.end, entry.busy_before(window.end), blocked);
            let so_far = self.calculated.get(n).copied().unwrap_or_else(after_all);
            let before = std::mem::replace(&mut before, so_far);
            Activity::new(
                window.end - window.start,
                so_far.busy - before.busy,
                so_far.blocked - before.blocked,
            )
        };
        let calculate = profile.windows().enumerate().map(within).collect();
        let [points, slots, dwells] = &self.pipes;
        UnitProfile {
            stages: [self.submit.activities(profile), calculate, self.writeback.activities(profile)],
            fills: [points, slots, dwells, &self.beats].map(|gauge| gauge.sums(profile)),
            rows: self.spans,
        }
    }
}
