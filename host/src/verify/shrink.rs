//! Searches for the fewest steps, and the smallest frame, that still fail.

use super::sequence::{Sequence, SingleFrame};
use super::suite::Subframe;
use super::{Outcome, Trial};
use crate::{Crop, Design, Result};

/// The most simulations that are spent on shrinking one frame.
const MOST_RUNS: u32 = 60;

/// Finds a short run of steps that ends with `last` and still fails, by doubling its length. Returns the run's first
/// step and its failure.
pub(super) fn fewest_steps<T>(
    last: usize,
    mut fails: impl FnMut(usize) -> Result<Option<T>>,
) -> Result<Option<(usize, T)>> {
    let mut length = 1;
    loop {
        let first = (last + 1).saturating_sub(length);
        match fails(first)? {
            None if first > 0 => length *= 2,
            failure => return Ok(failure.map(|failure| (first, failure))),
        }
    }
}

/// Makes a sequence that runs a part of a frame. Returns `None` if the part is outside the frame, or illegal.
pub(super) fn subframe_sequence(
    design: &Design,
    frame: &SingleFrame,
    subframe: Subframe,
) -> Option<Sequence> {
    let trial = Trial::of_job(design, subframe.of(&frame.trial.job, design.format())?, frame.bench.memory)?;
    Some(SingleFrame { trial, ..frame.clone() }.sequence(design, String::new()))
}

/// Shrinks a frame for as long as it still `fails`, simulating about `clocks` clocks at most.
pub(super) fn smallest_subframe(
    design: &Design,
    (frame, mut outcome): (&SingleFrame, Outcome),
    mut clocks: u64,
    mut fails: impl FnMut(Sequence) -> Result<Option<Outcome>>,
) -> Result<Subframe> {
    let (mut best, mut tried) = (Subframe::whole(&frame.trial.job), Vec::new());
    while let Some(subframe) = smaller(best, &outcome).into_iter().find(|subframe| !tried.contains(subframe))
    {
        tried.push(subframe);
        if tried.len() > MOST_RUNS as usize {
            break;
        }
        let Some(sequence) =
            subframe_sequence(design, frame, subframe).filter(|sequence| sequence.clocks <= clocks)
        else {
            continue;
        };
        clocks -= sequence.clocks;
        if let Some(failure) = fails(sequence)? {
            (best, outcome) = (subframe, failure);
        }
    }
    Ok(best)
}

/// The subframes to try next, with the largest reductions first.
fn smaller(subframe: Subframe, outcome: &Outcome) -> Vec<Subframe> {
    let Crop { x, y, width, height } = subframe.crop;
    let (mut crops, mut max_iters) = (Vec::new(), vec![0]);
    if let Some(wrong) = outcome.mismatches.first().first() {
        let pixel = Crop { x: x + wrong.x, y: y + wrong.y, width: 1, height: 1 };
        let [row, column] =
            [Crop { x, width: wrong.x + 1, ..pixel }, Crop { y, height: wrong.y + 1, ..pixel }];
        crops.extend([pixel, row, column, Crop { y, height: column.height, ..row }]);
        max_iters.extend(wrong.actual.map(|actual| actual.min(wrong.expected).saturating_add(1)));
    }
    crops.extend([Crop { height: 1, ..subframe.crop }, Crop { width: 1, ..subframe.crop }]);
    for share in [2, 4, 16] {
        let [columns, rows] = [width, height].map(|side| side.div_ceil(share));
        let [narrower, lower] = [
            Crop { width: width - columns, ..subframe.crop },
            Crop { height: height - rows, ..subframe.crop },
        ];
        crops.extend([lower, narrower, Crop { y: y + rows, ..lower }, Crop { x: x + columns, ..narrower }]);
    }
    max_iters.push(subframe.max_iter / 2);

    let crops = crops.into_iter().filter(|crop| crop.width > 0 && crop.height > 0 && *crop != subframe.crop);
    let max_iters = max_iters.into_iter().filter(|&max_iter| max_iter < subframe.max_iter);
    let mut candidates: Vec<_> = crops.map(|crop| Subframe { crop, ..subframe }).collect();
    // A lower max_iter makes every later attempt quicker, so it is tried early.
    let soon = candidates.len().min(4);
    candidates.splice(soon..soon, max_iters.map(|max_iter| Subframe { max_iter, ..subframe }));
    candidates
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bench, Cpu, Memory, Mismatch, Mismatches, Scene};

    #[test]
    fn steps_are_added_until_the_failure_comes() {
        let fewest = |needed: Option<usize>| {
            fewest_steps(9, |first| Ok(needed.filter(|&needed| first <= needed))).unwrap()
        };
        assert_eq!([9, 8, 7, 3, 0].map(|needed| fewest(Some(needed)).unwrap().0), [9, 8, 6, 2, 0]);
        assert_eq!(fewest(None), None);
    }

    /// Shrinks a frame of 64 by 40 pixels, and returns the result and the number of runs. `wrong` gives `None` if a
    /// subframe passes, and otherwise its first wrong pixel, if it has one.
    fn shrunk(clocks: u64, wrong: impl Fn(Subframe) -> Option<Option<[u32; 2]>>) -> (String, u32) {
        let (design, bench) = (Design::builder().build().unwrap(), Bench::new(Memory::unlimited(0), None));
        let scene =
            Scene::builder().resolution((64, 40)).view([-2.0, -1.0, 1.0, 1.0]).max_iter(100).build().unwrap();
        let frame = SingleFrame {
            trial: Trial::new(&design, &scene, None, bench.memory, &Cpu::best()).unwrap(),
            bench,
            memory_commands: Vec::new(),
        };
        let outcome = |subframe: Subframe| {
            let mut mismatches = Mismatches::in_frame(subframe.crop.width, subframe.crop.height);
            wrong(subframe)?
                .into_iter()
                .for_each(|[x, y]| mismatches.add(Mismatch { x, y, expected: 30, actual: Some(20) }));
            Some(Outcome { mismatches, faults: Vec::new(), rtl_cycles: None, sim_cycles: None, stalls: None })
        };
        let (mut runs, whole) = (0, outcome(Subframe::whole(&frame.trial.job)).unwrap());
        let fails = |sequence: Sequence| {
            let job = sequence.frame.unwrap().trial.job;
            let [x, y] = job.offset.map(i32::cast_unsigned);
            runs += 1;
            Ok(outcome(Subframe {
                crop: Crop { x, y, width: job.width, height: job.height },
                max_iter: job.max_iter,
            }))
        };
        let Subframe { crop, max_iter } = smallest_subframe(&design, (&frame, whole), clocks, fails).unwrap();
        (format!("{crop} {max_iter}"), runs)
    }

    fn place_of(Subframe { crop, .. }: Subframe, [x, y]: [u32; 2]) -> Option<[u32; 2]> {
        Some([
            x.checked_sub(crop.x).filter(|&x| x < crop.width)?,
            y.checked_sub(crop.y).filter(|&y| y < crop.height)?,
        ])
    }

    #[test]
    fn a_frame_is_cut_to_what_its_fault_needs() {
        let pixel =
            |subframe: Subframe| place_of(subframe, [50, 7]).filter(|_| subframe.max_iter > 20).map(Some);
        assert_eq!(shrunk(1 << 30, pixel), ("50,7,1,1 21".into(), 4));
        assert_eq!(shrunk(0, pixel), ("0,0,64,40 100".into(), 0));
        assert_eq!(
            shrunk(1 << 30, |subframe| place_of(subframe, [50, 7]).filter(|[x, _]| *x > 39).map(Some)).0,
            "10,7,41,1 0"
        );
        assert_eq!(
            shrunk(1 << 30, |subframe| place_of(subframe, [50, 7]).filter(|[_, y]| *y > 2).map(Some)).0,
            "50,4,1,4 0"
        );
        assert_eq!(
            shrunk(1 << 30, |subframe| (subframe.crop.width > 8 && subframe.max_iter > 24).then_some(None)).0,
            "0,0,9,1 25"
        );
        let stubborn = |subframe: Subframe| {
            (subframe.crop.width == 64 && subframe.crop.height == 40 && subframe.max_iter == 100)
                .then_some(None)
        };
        assert!((1..shrunk(1 << 30, stubborn).1).contains(&shrunk(20_000, stubborn).1));
    }
}
