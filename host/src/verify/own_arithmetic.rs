//! Adapts sequences to Verilog whose arithmetic is the user's own, and so is unknown to the model.
//!
//! The suite's frames then get their expected dwells from that Verilog itself. Each job is first run alone on an idle
//! bus, and must give the same dwells under stalls, after an abort, and in every other situation that the suite sets up.

use std::sync::Arc;

use mandelpipe_hdl::{Laps, Timing};

use super::script::ScriptLine;
use super::sequence::{Action, Completeness, ExpectedFrame, Marker, Sequence, SequenceBuilder};
use crate::{Design, Frame, Job, Result};

/// Lengthens a sequence's timeouts by the time that its frames would take if every pixel reached max_iter.
pub(super) fn allowing_any_dwells(design: &Design, sequence: &Sequence) -> Sequence {
    let (mut sequence, mut more) = (sequence.clone(), 0u64);
    for action in &mut sequence.actions {
        match action {
            Action::Marker(Marker::Expect(frame)) if frame.completeness == Completeness::Whole => {
                more += 2 * longest_time(design, &frame.job)
            }
            Action::Line(
                ScriptLine::AwaitInterrupt { clocks }
                | ScriptLine::Poll { clocks, .. }
                | ScriptLine::Irq { level: true, clocks },
            ) => *clocks += more,
            _ => {}
        }
    }
    sequence
}

fn longest_time(design: &Design, job: &Job) -> u64 {
    let (lap, laps) = (Timing::of(design).slots.latency, Laps::new(design, job.max_iter).of(job.max_iter));
    let pixels = u64::from(job.height.div_ceil(design.units())) * u64::from(job.width);
    let per_lap = design.fold().max(lap.div_ceil(design.reorder_depth()));
    u64::from(laps) * (pixels * u64::from(per_lap) + u64::from(lap))
}

/// Replaces the sequences' expected dwells with those that `run` writes for the same jobs. `run` returns the frames of
/// the sequences that it is given, as far as it got.
pub(super) fn with_own_dwells(
    design: &Design,
    sequences: &[Sequence],
    run: impl FnOnce(&[Sequence]) -> Result<Vec<Frame>>,
) -> Result<Vec<Sequence>> {
    let mut sequences = sequences.to_vec();
    let mut frames: Vec<ExpectedFrame> = Vec::new();
    for frame in sequences.iter_mut().flat_map(checked_frames) {
        if frames.iter().all(|known| known.job != frame.job) {
            frames.push(ExpectedFrame { completeness: Completeness::Whole, ..frame.clone() });
        }
    }
    let alone = |frame: &ExpectedFrame| {
        let mut builder = SequenceBuilder::new(design);
        builder.marker(Marker::KeepFrames).load(&frame.job).marker(Marker::Expect(frame.clone()));
        builder.extend_timeout(longest_time(design, &frame.job)).start().finish(0).build("")
    };
    let written: Vec<_> = run(&Vec::from_iter(frames.iter().map(alone)))?.into_iter().map(Arc::new).collect();
    for frame in sequences.iter_mut().flat_map(checked_frames) {
        // If a frame hung, the later ones are unknown, and the step that has it reports the hang.
        let own = frames.iter().zip(&written).find(|(known, _)| known.job == frame.job);
        frame.dwells = own.map(|(_, dwells)| dwells.clone());
    }
    Ok(sequences)
}

fn checked_frames(sequence: &mut Sequence) -> impl Iterator<Item = &mut ExpectedFrame> {
    sequence.actions.iter_mut().filter_map(|action| match action {
        Action::Marker(Marker::Expect(frame)) if frame.dwells.is_some() => Some(frame),
        _ => None,
    })
}

/// Whether a sequence's dwells follow from its jobs alone. They don't if it presets the count of a pixel's steps.
pub(super) fn can_have_own_dwells(sequence: &Sequence) -> bool {
    !sequence.actions.iter().any(|action| matches!(action, Action::Line(ScriptLine::PresetSteps { .. })))
}
