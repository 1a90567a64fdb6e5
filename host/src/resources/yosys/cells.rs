//! Reading Yosys's statistics.

use std::iter::Sum;
use std::ops::{Deref, Mul};

use mandelpipe_constraints::fabric::Fabric;
use mandelpipe_constraints::{Family, Resources};
use serde_json::Value;

/// Resources, with DSPs counted in halves. An odd half is rounded up, and pairs with another when counts are added.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct CellCount {
    resources: Resources,
    has_spare_half: bool,
}

impl CellCount {
    /// These, and so many multipliers of half a DSP.
    pub fn new(whole: Resources, halves: u64) -> Self {
        let resources = Resources { dsps: whole.dsps + halves.div_ceil(2), ..whole };
        Self { resources, has_spare_half: halves % 2 == 1 }
    }

    /// The halves of DSPs that are used.
    pub fn half_dsps(self) -> u64 {
        2 * self.resources.dsps - u64::from(self.has_spare_half)
    }

    fn without_dsps(self) -> Resources {
        Resources { dsps: 0, ..self.resources }
    }
}

impl Deref for CellCount {
    type Target = Resources;

    fn deref(&self) -> &Resources {
        &self.resources
    }
}

impl From<Resources> for CellCount {
    fn from(whole: Resources) -> Self {
        Self::new(whole, 0)
    }
}

impl Mul<u64> for CellCount {
    type Output = Self;

    fn mul(self, copies: u64) -> Self {
        Self::new(self.without_dsps() * copies, self.half_dsps() * copies)
    }
}

impl Sum for CellCount {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| {
            Self::new(a.without_dsps() + b.without_dsps(), a.half_dsps() + b.half_dsps())
        })
    }
}

/// The family whose flow stands in for one that Yosys lacks.
pub(crate) fn stand_in(family: Family) -> Option<Family> {
    Fabric::of(family).stand_in()
}

/// The modules of `stat -json`. Only they are read, since older Yosys follows them with text that isn't JSON.
pub(super) fn modules(statistics: &str) -> Option<Value> {
    let (_, rest) = statistics.split_once("\"modules\":")?;
    serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()
}

/// Sums one of those modules, if it is there.
pub(super) fn count(family: Family, modules: &Value, name: &str) -> Option<CellCount> {
    let mapper = Fabric::of(family).mapper();
    let weight = |cell: &str| CellCount::new(mapper.weight(cell), mapper.half_dsps.contains(&cell).into());
    Some(cells_of(modules, name)?.map(|(cell, count)| weight(cell) * count).sum())
}

/// Sums a module and every instance below it.
pub(super) fn count_with_instances(family: Family, modules: &Value, name: &str) -> CellCount {
    let cells = cells_of(modules, name).into_iter().flatten();
    let below = cells.map(|(cell, count)| count_with_instances(family, modules, cell) * count);
    below.chain(count(family, modules, name)).sum()
}

/// Each type of cell in a module, with its count.
fn cells_of<'a>(modules: &'a Value, name: &str) -> Option<impl Iterator<Item = (&'a str, u64)> + use<'a>> {
    let module = modules.get(format!("\\{name}")).or(modules.get(name))?;
    let cells = module["num_cells_by_type"].as_object().into_iter().flatten();
    Some(cells.map(|(cell, count)| (cell.as_str(), count.as_u64().unwrap_or(0))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_small_multipliers_share_a_dsp() {
        let cells = r#""modules": { "m": { "num_cells_by_type": { "MISTRAL_MUL18X18": 2, "MISTRAL_MUL9X9": 1, "MISTRAL_MUL27X27": 4 } } }"#;
        let one = count(Family::Agilex7, &modules(cells).unwrap(), "m").unwrap();
        assert_eq!([one, one * 2, [one; 3].into_iter().sum()].map(|some| some.dsps), [6, 11, 17]);
    }

    #[test]
    fn a_module_with_its_instances_counts_each_copy_of_each() {
        let cells = r#""modules": { "top": { "num_cells_by_type": { "LUT4": 1, "unit": 3 } },
            "unit": { "num_cells_by_type": { "LUT4": 10, "stage": 4 } }, "stage": { "num_cells_by_type": { "LUT4": 100 } } }"#;
        assert_eq!(count_with_instances(Family::Ecp5, &modules(cells).unwrap(), "top").luts, 1231);
    }

    #[test]
    fn the_hierarchy_that_yosys_0_23_prints_inside_its_json_is_passed_over() {
        let statistics = r#"{
       "modules": { "\\mandelpipe": { "num_cells_by_type": { "CCU2C": 4, "LUT4": 1 } } },
           mandelpipe_calculate          1
       "design": {}
    }"#;
        assert_eq!(count(Family::Ecp5, &modules(statistics).unwrap(), "mandelpipe").unwrap().luts, 9);
        assert_eq!(modules(&statistics[..60]), None);
    }
}
