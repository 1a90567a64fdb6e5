//! Reading Yosys's statistics.

use mandelpipe_constraints::fabric::Fabric;
use mandelpipe_constraints::{Family, Resources};
use serde_json::Value;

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
pub(super) fn count(family: Family, modules: &Value, name: &str) -> Option<Resources> {
    let (module, mapper) =
        (modules.get(format!("\\{name}")).or(modules.get(name))?, Fabric::of(family).mapper());
    let cells = module["num_cells_by_type"].as_object().into_iter().flatten();
    Some(cells.map(|(cell, count)| mapper.weight(cell) * count.as_u64().unwrap_or(0)).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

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
