//! How much of a part a design may take.

use mandelpipe_constraints::fabric::Fabric;
use mandelpipe_constraints::{Resources, Target};

use crate::text::grouped;

/// The percentage of each resource to leave free, unless the user says otherwise.
pub(crate) fn usual_margin(target: &Target) -> f64 {
    Fabric::of(target.family).margin
}

pub(crate) fn less_margin(capacity: Resources, percent: f64) -> Resources {
    each(|of| (of(capacity) as f64 * (100.0 - percent) / 100.0) as u64)
}

/// A change keeps the family's margin, except of what the design has already taken.
pub(crate) fn room_for_advice(target: &Target, used: Resources) -> Resources {
    let usual = less_margin(target.capacity, usual_margin(target));
    each(|of| if of(used) > of(target.capacity) { of(usual) } else { of(usual).max(of(used)) })
}

fn each(count: impl Fn(fn(Resources) -> u64) -> u64) -> Resources {
    Resources {
        luts: count(|it| it.luts),
        ffs: count(|it| it.ffs),
        dsps: count(|it| it.dsps),
        rams: count(|it| it.rams),
    }
}

/// What the target has too little of, if anything.
pub(crate) fn shortfall(used: Resources, capacity: Resources) -> Option<String> {
    let short = used.named().into_iter().zip(capacity.named()).filter(|((_, used), (_, all))| used > all);
    let short: Vec<_> = short
        .map(|((name, used), (_, all))| format!("{} {name} of {}", grouped(used), grouped(all)))
        .collect();
    (!short.is_empty()).then(|| short.join(" and "))
}
