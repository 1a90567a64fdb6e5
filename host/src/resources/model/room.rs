//! How much of a part a design may take.

use mandelpipe_constraints::fabric::Fabric;
use mandelpipe_constraints::{Resources, Target};

use super::Model;
use crate::Design;
use crate::text::grouped;

/// A part, and the most of it that a design may take.
#[derive(Clone, Copy)]
pub(crate) struct Room<'a> {
    pub target: &'a Target,
    pub model: &'a Model,
    pub budget: Resources,
}

impl<'a> Room<'a> {
    /// With this percentage of each resource left free, or else within the family's guideline.
    pub fn new(target: &'a Target, model: &'a Model, margin: Option<f64>) -> Self {
        let usable = margin.map_or(Fabric::of(target.family).guideline.percents, |free| [100.0 - free; 4]);
        let budget = each([target.capacity], |n, [all]| (all as f64 * usable[n] / 100.0) as u64);
        Self { target, model, budget }
    }

    /// A change keeps the guideline, except in what the design has already taken.
    pub fn for_advice(target: &'a Target, model: &'a Model, design: &Design) -> Self {
        let usual = Self::new(target, model, None);
        let taken = usual.crowded(design, model.estimate_on(target, design));
        let most = |_, [usual, taken, all]: [u64; 3]| if taken > all { usual } else { usual.max(taken) };
        Self { budget: each([usual.budget, taken, target.capacity], most), ..usual }
    }

    /// What the part would hold if each of its dies were as full as the design's fullest.
    pub fn crowded(&self, design: &Design, used: Resources) -> Resources {
        self.crowded_on(design.dies(), design.units(), used)
    }

    fn crowded_on(&self, dies: u32, units: u32, used: Resources) -> Resources {
        let fullest = u64::from(units.div_ceil(dies) * self.target.dies);
        each([used], |_, [count]| count * fullest / u64::from(units))
    }

    /// What the design takes, if it fits as it is.
    pub fn holds(&self, design: &Design) -> Option<Resources> {
        let used = self.model.estimate_on(self.target, design);
        self.crowded(design, used).fits_in(self.budget).then_some(used)
    }

    /// The design on its own dies, or on as few more as hold it, with what it then takes.
    pub fn spread(&self, design: &Design) -> Option<(Design, Resources)> {
        if !self.model.suits_screen(design) {
            return None;
        }
        let (least, units) = (self.model.estimate_on(self.target, design), design.units());
        let may_do = |&dies: &u32| self.crowded_on(dies, units, least).fits_in(self.budget);
        (design.dies()..=self.target.dies.min(units)).filter(may_do).find_map(|dies| {
            let spread = design.to_builder().dies(dies).build().ok()?;
            let used = if dies == design.dies() { least } else { self.holds(&spread)? };
            Some((spread, used))
        })
    }
}

/// What `count` makes of each resource's place in [`Resources::named`], and of its count in each of `all`.
fn each<const N: usize>(all: [Resources; N], count: impl Fn(usize, [u64; N]) -> u64) -> Resources {
    let [luts, ffs, dsps, rams] = std::array::from_fn(|n| count(n, all.map(|one| one.named()[n].1)));
    Resources { luts, ffs, dsps, rams }
}

/// What the target has too little of, if anything.
pub(crate) fn shortfall(used: Resources, capacity: Resources) -> Option<String> {
    let short = used.named().into_iter().zip(capacity.named()).filter(|((_, used), (_, all))| used > all);
    let short: Vec<_> = short
        .map(|((name, used), (_, all))| format!("{} {name} of {}", grouped(used), grouped(all)))
        .collect();
    (!short.is_empty()).then(|| short.join(" and "))
}
