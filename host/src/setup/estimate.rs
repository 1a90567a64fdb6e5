//! What the resource model says that a design takes of a target.

use std::fmt;

use mandelpipe_constraints::{Resources, Target};
use serde::Serialize;

use super::{fit, target};
use crate::Design;
use crate::events::Reporter;
use crate::resources::model::{Model, ResourceBudget};
use crate::text::{grouped, share_of_part};

/// What a design takes of its target, by the resource model.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The counts, with a board's shell.
    #[serde(flatten)]
    pub used: Resources,
    /// The largest share that it takes of any of the part's resources.
    pub share: f64,
    /// Whether it is within the family's utilization guideline, on each die.
    pub within_guideline: bool,
    #[serde(skip)]
    capacity: Resources,
    /// What kind of estimate it is, in words.
    #[serde(skip)]
    basis: &'static str,
    #[serde(skip)]
    has_shell: bool,
}

impl Estimate {
    pub(crate) fn of(model: &Model, design: &Design, target: &Target) -> Self {
        let used = model.estimate_on(target, design);
        let room = ResourceBudget::new(target, model, design.format(), None);
        Self {
            used,
            share: used.shares_of(target.capacity).into_iter().fold(0.0, f64::max),
            within_guideline: room.crowded(design, used).fits_in(room.budget),
            capacity: target.capacity,
            has_shell: model.counts_shell(target, design),
            basis: match (model.is_corrected(), model.is_calibrated()) {
                (true, _) => "estimated from the vendor's counts",
                (false, true) => "estimated",
                (false, false) => "uncalibrated estimate",
            },
        }
    }

    /// Makes the estimate. Warns if the design can't fit, exceeds its family's guideline, or has bursts too long for
    /// the part.
    pub(crate) fn warned(model: &Model, design: &Design, target: &Target, reporter: &Reporter) -> Self {
        let estimate = Self::of(model, design, target);
        reporter.warn(fit::warning(
            ResourceBudget::new(target, model, design.format(), None),
            design,
            estimate.used,
        ));
        reporter.warn(target::bursts_warning(design, target));
        estimate
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { used, capacity, basis, has_shell, .. } = *self;
        let each = used.named().into_iter().zip(used.shares_of(capacity));
        let each: Vec<_> = each
            .map(|((name, count), share)| format!("{} {name} ({})", grouped(count), share_of_part(share)))
            .collect();
        write!(f, "{basis}: {}{}", each.join(", "), if has_shell { ", with the board's shell" } else { "" })
    }
}
