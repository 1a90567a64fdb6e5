//! Parses `--case`, which selects a test case or a part of one.

use std::fmt;
use std::ops::RangeInclusive;

use mandelpipe_hdl::{Fraction, JobNumber};

use crate::error::require;
use crate::scene::wrapped;
use crate::setting::CASE;
use crate::{Crop, Error, Format, Job, Result};

/// A case or a part of one, written as `NAME[:FIRST[-LAST][:WxH+X+Y:MAX_ITER]]`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Selection {
    pub name: String,
    /// The steps, counted from 1.
    pub steps: Option<RangeInclusive<usize>>,
    pub subframe: Option<Subframe>,
}

/// A crop of a frame, possibly with a lower max_iter. It keeps the frame's base and stride.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Subframe {
    pub crop: Crop,
    pub max_iter: u32,
}

impl Subframe {
    pub fn whole(job: &Job) -> Self {
        Self { crop: Crop { x: 0, y: 0, width: job.width, height: job.height }, max_iter: job.max_iter }
    }

    /// Returns the job for this part of `job`, or `None` if it lies outside it.
    pub fn of(self, job: &Job, format: Format) -> Option<Job> {
        let Crop { x, y, width, height } = self.crop;
        if x.checked_add(width)? > job.width
            || y.checked_add(height)? > job.height
            || self.max_iter > job.max_iter
        {
            return None;
        }
        let mut job = job.clone();
        (job.width, job.height, job.max_iter) = (width, height, self.max_iter);
        for (axis, pixels) in [x, y].into_iter().enumerate() {
            match format {
                Format::Fixed(fraction) => {
                    let anchor = &job[JobNumber::Anchor(axis)] + pixels * &job[JobNumber::Step(axis)];
                    job[JobNumber::Anchor(axis)] =
                        wrapped(&anchor.into(), 4 + fraction.bits() + Fraction::GUARD);
                }
                _ => job.offset[axis] += pixels.cast_signed(),
            }
        }
        Some(job)
    }
}

impl Selection {
    pub fn whole(name: &str) -> Self {
        Self { name: name.into(), steps: None, subframe: None }
    }

    /// Parses a selection, whose case must be one of `names`.
    pub fn parse(text: &str, names: &[String]) -> Result<Self> {
        let selection = Self::read(text.trim()).ok_or_else(|| {
            Error::about(CASE, format!("{text}: expected NAME, NAME:STEP, NAME:FIRST-LAST or NAME:STEP:WxH+X+Y:MAX_ITER, with steps from 1"))
        })?;
        require!(
            names.contains(&selection.name),
            CASE,
            "{text}: this design's cases are {}",
            names.join(", ")
        );
        Ok(selection)
    }

    fn read(text: &str) -> Option<Self> {
        let steps = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            Some(first.parse().ok()?..=last.parse().ok()?)
                .filter(|steps| *steps.start() > 0 && !steps.is_empty())
        };
        let named = |name: &str| Self::whole(&name.to_ascii_lowercase());
        match text.split(':').collect::<Vec<_>>()[..] {
            [name] => Some(named(name)),
            [name, range] => Some(Self { steps: Some(steps(range)?), ..named(name) }),
            [name, step, crop, max_iter] if !step.contains('-') => {
                let numbers: Option<Vec<_>> =
                    crop.split(['x', '+']).map(|number| number.parse().ok()).collect();
                let [width, height, x, y] = numbers?.try_into().ok()?;
                let subframe =
                    Subframe { crop: Crop { x, y, width, height }, max_iter: max_iter.parse().ok()? };
                Some(Self { steps: Some(steps(step)?), subframe: Some(subframe), ..named(name) })
            }
            _ => None,
        }
    }

    /// Returns the indices of the selected steps in a case of `count` steps, or `None` if no steps were named.
    pub fn indices(&self, count: usize) -> Result<Option<Vec<usize>>> {
        let Some(steps) = &self.steps else {
            return Ok(None);
        };
        require!(*steps.end() <= count, CASE, "{self}: in this design it has {count} steps");
        Ok(Some(steps.clone().map(|step| step - 1).collect()))
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        match self.steps.clone().map(RangeInclusive::into_inner) {
            Some((first, last)) if first == last => write!(f, ":{first}")?,
            Some((first, last)) => write!(f, ":{first}-{last}")?,
            None => {}
        }
        self.subframe.iter().try_for_each(|Subframe { crop: Crop { x, y, width, height }, max_iter }| {
            write!(f, ":{width}x{height}+{x}+{y}:{max_iter}")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Design, Scene};

    #[test]
    fn a_selection_reads_as_it_is_written() {
        for text in ["bus", "bus:3", "bus:1-12", "bus:3:4x5+6+7:8"] {
            assert_eq!(Selection::parse(text, &["bus".into()]).unwrap().to_string(), text);
        }
        for text in
            ["", "car", "bus:", "bus:0", "bus:3-2", "bus:1-2:1x1+0+0:1", "bus:1:1x1:1", "bus:1:1x1+0+0"]
        {
            assert!(Selection::parse(text, &["bus".into()]).is_err(), "{text}");
        }
        let steps = Selection::read("bus:2-4").unwrap();
        assert_eq!((steps.indices(4).unwrap(), steps.indices(3).is_err()), (Some(vec![1, 2, 3]), true));
    }

    #[test]
    fn a_subframe_is_the_scenes_crop() {
        for format in [Format::F32, Format::fixed(14).unwrap(), Format::fixed(200).unwrap()] {
            let design = Design::builder().format(format).build().unwrap();
            let scene = Scene::builder().format(format).resolution((20, 10)).max_iter(9);
            let (whole, crop) = (
                scene.build().unwrap().job(&design, None).unwrap(),
                Crop { x: 17, y: 6, width: 3, height: 4 },
            );
            let part =
                scene.crop(crop).max_iter(4).build().unwrap().job(&design, Some(whole.layout)).unwrap();
            assert_eq!(Subframe { crop, max_iter: 4 }.of(&whole, format), Some(part));
            assert_eq!(Subframe::whole(&whole).of(&whole, format).as_ref(), Some(&whole));
            for (crop, max_iter) in [(Crop { x: 18, ..crop }, 4), (Crop { y: 7, ..crop }, 4), (crop, 10)] {
                assert_eq!(Subframe { crop, max_iter }.of(&whole, format), None);
            }
        }
    }
}
