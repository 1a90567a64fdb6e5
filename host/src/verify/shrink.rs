//! Making a failure small.

use super::episode::{Episode, PlainFrame};
use super::suite::Cut;
use super::{Outcome, Trial};
use crate::{Crop, Design, Result};

/// The most runs that are spent on cutting a frame down.
const MOST_RUNS: u32 = 60;

/// The shortest run of steps that ends with `last` and still fails, trying lengths that double. Gives its
/// first step and what it showed.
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

/// A part of a frame, as an episode. `None` if it is no part, or illegal.
pub(super) fn part_of(design: &Design, frame: &PlainFrame, cut: Cut) -> Option<Episode> {
    let trial = Trial::of_job(design, cut.of(&frame.trial.job, design.format())?, frame.bench.memory)?;
    Some(PlainFrame { trial, ..frame.clone() }.episode(design, String::new()))
}

/// Cuts a frame down for as long as it still `fails`, and within about so many `clocks` in all.
pub(super) fn smallest_cut(
    design: &Design,
    (frame, mut outcome): (&PlainFrame, Outcome),
    mut clocks: u64,
    mut fails: impl FnMut(Episode) -> Result<Option<Outcome>>,
) -> Result<Cut> {
    let (mut best, mut tried) = (Cut::whole(&frame.trial.job), Vec::new());
    while let Some(cut) = smaller(best, &outcome).into_iter().find(|cut| !tried.contains(cut)) {
        tried.push(cut);
        if tried.len() > MOST_RUNS as usize {
            break;
        }
        let Some(episode) = part_of(design, frame, cut).filter(|episode| episode.clocks <= clocks) else {
            continue;
        };
        clocks -= episode.clocks;
        if let Some(failure) = fails(episode)? {
            (best, outcome) = (cut, failure);
        }
    }
    Ok(best)
}

/// What to try next, the boldest first.
fn smaller(cut: Cut, outcome: &Outcome) -> Vec<Cut> {
    let Crop { x, y, width, height } = cut.crop;
    let (mut crops, mut max_iters) = (Vec::new(), vec![0]);
    if let Some(wrong) = outcome.mismatches.first().first() {
        let pixel = Crop { x: x + wrong.x, y: y + wrong.y, width: 1, height: 1 };
        let [row, column] =
            [Crop { x, width: wrong.x + 1, ..pixel }, Crop { y, height: wrong.y + 1, ..pixel }];
        crops.extend([pixel, row, column, Crop { y, height: column.height, ..row }]);
        max_iters.extend(wrong.actual.map(|actual| actual.min(wrong.expected).saturating_add(1)));
    }
    crops.extend([Crop { height: 1, ..cut.crop }, Crop { width: 1, ..cut.crop }]);
    for share in [2, 4, 16] {
        let [columns, rows] = [width, height].map(|side| side.div_ceil(share));
        let [narrower, lower] =
            [Crop { width: width - columns, ..cut.crop }, Crop { height: height - rows, ..cut.crop }];
        crops.extend([lower, narrower, Crop { y: y + rows, ..lower }, Crop { x: x + columns, ..narrower }]);
    }
    max_iters.push(cut.max_iter / 2);

    let crops = crops.into_iter().filter(|crop| crop.width > 0 && crop.height > 0 && *crop != cut.crop);
    let max_iters = max_iters.into_iter().filter(|&max_iter| max_iter < cut.max_iter);
    let mut cuts: Vec<_> = crops.map(|crop| Cut { crop, ..cut }).collect();
    // Fewer steps make every later try quicker, so they come soon.
    let soon = cuts.len().min(4);
    cuts.splice(soon..soon, max_iters.map(|max_iter| Cut { max_iter, ..cut }));
    cuts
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

    /// What is left of a frame of 64 by 40 pixels, and the runs that it took. `wrong` gives the first wrong
    /// pixel of a frame's part, or that it fails without one.
    fn shrunk(clocks: u64, wrong: impl Fn(Cut) -> Option<Option<[u32; 2]>>) -> (String, u32) {
        let (design, bench) = (Design::builder().build().unwrap(), Bench::new(Memory::unlimited(0), None));
        let scene =
            Scene::builder().resolution((64, 40)).view([-2.0, -1.0, 1.0, 1.0]).max_iter(100).build().unwrap();
        let frame = PlainFrame {
            trial: Trial::new(&design, &scene, None, bench.memory, &Cpu::best()).unwrap(),
            bench,
            hazards: Vec::new(),
        };
        let outcome = |cut: Cut| {
            let mut mismatches = Mismatches::in_frame(cut.crop.width, cut.crop.height);
            wrong(cut)?
                .into_iter()
                .for_each(|[x, y]| mismatches.add(Mismatch { x, y, expected: 30, actual: Some(20) }));
            Some(Outcome { mismatches, faults: Vec::new(), rtl_cycles: None, sim_cycles: None, stalls: None })
        };
        let (mut runs, whole) = (0, outcome(Cut::whole(&frame.trial.job)).unwrap());
        let fails = |episode: Episode| {
            let job = episode.frame.unwrap().trial.job;
            let [x, y] = job.offset.map(i32::cast_unsigned);
            runs += 1;
            Ok(outcome(Cut {
                crop: Crop { x, y, width: job.width, height: job.height },
                max_iter: job.max_iter,
            }))
        };
        let Cut { crop, max_iter } = smallest_cut(&design, (&frame, whole), clocks, fails).unwrap();
        (format!("{crop} {max_iter}"), runs)
    }

    fn place_of(Cut { crop, .. }: Cut, [x, y]: [u32; 2]) -> Option<[u32; 2]> {
        Some([
            x.checked_sub(crop.x).filter(|&x| x < crop.width)?,
            y.checked_sub(crop.y).filter(|&y| y < crop.height)?,
        ])
    }

    #[test]
    fn a_frame_is_cut_to_what_its_fault_needs() {
        let pixel = |cut: Cut| place_of(cut, [50, 7]).filter(|_| cut.max_iter > 20).map(Some);
        assert_eq!(shrunk(1 << 30, pixel), ("50,7,1,1 21".into(), 4));
        assert_eq!(shrunk(0, pixel), ("0,0,64,40 100".into(), 0));
        assert_eq!(
            shrunk(1 << 30, |cut| place_of(cut, [50, 7]).filter(|[x, _]| *x > 39).map(Some)).0,
            "10,7,41,1 0"
        );
        assert_eq!(
            shrunk(1 << 30, |cut| place_of(cut, [50, 7]).filter(|[_, y]| *y > 2).map(Some)).0,
            "50,4,1,4 0"
        );
        assert_eq!(
            shrunk(1 << 30, |cut| (cut.crop.width > 8 && cut.max_iter > 24).then_some(None)).0,
            "0,0,9,1 25"
        );
        let stubborn =
            |cut: Cut| (cut.crop.width == 64 && cut.crop.height == 40 && cut.max_iter == 100).then_some(None);
        assert!((1..shrunk(1 << 30, stubborn).1).contains(&shrunk(20_000, stubborn).1));
    }
}
