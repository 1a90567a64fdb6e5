//! How much of a part a design may take.

use mandelpipe_constraints::fabric::Fabric;
use mandelpipe_constraints::{Resources, Target};
use mandelpipe_hdl::Tree;

use super::Model;
use crate::text::grouped;
use crate::{Design, Format};

/// A part, and the most of it that a design may take.
#[derive(Clone, Copy)]
pub(crate) struct ResourceBudget<'a> {
    pub target: &'a Target,
    pub model: &'a Model,
    pub budget: Resources,
    /// Whether [`ResourceBudget::place_on_dies`] takes bursts that are too long for the ports of the part's processor.
    allows_long_bursts: bool,
}

impl<'a> ResourceBudget<'a> {
    /// With this percentage of each resource left free, or else within the family's guideline for the format.
    pub fn new(target: &'a Target, model: &'a Model, format: Format, margin: Option<f64>) -> Self {
        let usable =
            margin.map_or(Fabric::of(target.family).guideline.percents(format), |free| [100.0 - free; 4]);
        let budget = each([target.capacity], |n, [all]| (all as f64 * usable[n] / 100.0) as u64);
        Self { target, model, budget, allows_long_bursts: true }
    }

    /// A change keeps the guideline and the part's longest burst, except in what the design has already taken.
    pub fn for_advice(target: &'a Target, model: &'a Model, design: &Design) -> Self {
        let usual = Self::new(target, model, design.format(), None);
        let taken = usual.crowded(design, model.estimate_on(target, design));
        let most = |_, [usual, taken, all]: [u64; 3]| if taken > all { usual } else { usual.max(taken) };
        let allows_long_bursts = target.burst_limit_passed_by(design).is_some();
        Self { budget: each([usual.budget, taken, target.capacity], most), allows_long_bursts, ..usual }
    }

    /// What the part would hold if each of its dies were as full as the design's fullest.
    pub fn crowded(&self, design: &Design, used: Resources) -> Resources {
        let (tree, units) = (Tree::of(design), f64::from(design.units()));
        let mut fullest = counts(used);
        for die in 0..design.dies() {
            let (on_die, left) =
                (tree.units_on(die).len() as f64, self.target.left_for_kernel(design, die).map(counts));
            for (n, (used, all)) in counts(used).into_iter().zip(counts(self.target.capacity)).enumerate() {
                let part_to_die =
                    left.map_or(self.target.dies.into(), |left| all as f64 / left[n].max(1) as f64);
                fullest[n] = fullest[n].max((used as f64 * on_die * part_to_die / units) as u64);
            }
        }
        from_counts(fullest)
    }

    /// What the design takes, if it fits as it is.
    pub fn fit(&self, design: &Design) -> Option<Resources> {
        let used = self.model.estimate_on(self.target, design);
        self.crowded(design, used).fits_in(self.budget).then_some(used)
    }

    /// The design on its own dies, or on as few more as hold it, with what it then takes.
    pub fn place_on_dies(&self, design: &Design) -> Option<(Design, Resources)> {
        let has_long_bursts = self.target.burst_limit_passed_by(design).is_some();
        if !self.model.suits_screen(design) || (has_long_bursts && !self.allows_long_bursts) {
            return None;
        }
        let (least, units) = (self.model.estimate_on(self.target, design), design.units());
        if !least.fits_in(self.budget) {
            return None;
        }
        (design.dies()..=self.target.dies.min(units)).find_map(|dies| {
            let spread = design.to_builder().dies(dies).build().ok();
            let spread = spread.filter(|spread| self.crowded(spread, least).fits_in(self.budget))?;
            let used = if dies == design.dies() { least } else { self.fit(&spread)? };
            Some((spread, used))
        })
    }
}

fn counts(resources: Resources) -> [u64; 4] {
    resources.named().map(|(_, count)| count)
}

fn from_counts([luts, ffs, dsps, rams]: [u64; 4]) -> Resources {
    Resources { luts, ffs, dsps, rams }
}

/// What `count` makes of each resource's place in [`Resources::named`], and of its count in each of `all`.
fn each<const N: usize>(all: [Resources; N], count: impl Fn(usize, [u64; N]) -> u64) -> Resources {
    from_counts(std::array::from_fn(|n| count(n, all.map(|one| counts(one)[n]))))
}

/// What the target has too little of, if anything.
pub(crate) fn shortfall(used: Resources, capacity: Resources) -> Option<String> {
    let short = used.named().into_iter().zip(capacity.named()).filter(|((_, used), (_, all))| used > all);
    let short: Vec<_> = short
        .map(|((name, used), (_, all))| format!("{} {name} of {}", grouped(used), grouped(all)))
        .collect();
    (!short.is_empty()).then(|| short.join(" and "))
}
