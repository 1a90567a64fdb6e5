//! The combinations of a sweep's lists of values.

use crate::error::require;
use crate::schema::{Lists, Settings, Spec, Table, Values, group, settings};
use crate::setting::{CLOCK_MHZ, MEMORY, MEMORY_GBPS, MEMORY_LATENCY, TARGET};
use crate::setup::design::{DesignSettings, parameters_that};
use crate::setup::platform::PlatformSettings;
use crate::setup::target::TargetChoice;
use crate::text::grouped;
use crate::{Dram, Result, SceneBuilder, Setting};

const MOST_DESIGNS: u64 = 100_000;

settings! {
    /// The settings of one of a sweep's designs.
    #[derive(Clone)]
    pub(crate) struct Combination {
        #[setting(group())]
        pub scene: SceneBuilder,
        #[setting(group())]
        pub design: DesignSettings,
        #[setting(group())]
        pub platform: PlatformSettings,
    }
}

/// The settings that may have several values. The first varies most slowly from row to row.
pub(crate) fn varied_settings() -> Vec<Setting> {
    [vec![TARGET], parameters_that(|_| true), vec![CLOCK_MHZ, MEMORY, MEMORY_GBPS, MEMORY_LATENCY]].concat()
}

pub(crate) struct Combinations {
    fixed: Combination,
    axes: Vec<Axis>,
    table: Table<Combination>,
}

struct Axis {
    spec: Spec,
    values: Vec<String>,
    /// What each value names, if the setting reads a file. A pipe can be read only once.
    targets: Vec<TargetChoice>,
    memories: Vec<Dram>,
}

impl Combinations {
    /// Refuses too many before it makes any.
    pub fn new(mut fixed: Combination, lists: &Lists) -> Result<Self> {
        let lists: Vec<_> =
            varied_settings().into_iter().filter_map(|it| Some((it, lists.get(&it)?))).collect();
        let counts: Vec<_> = lists.iter().map(|(setting, list)| (setting, list.count() as u64)).collect();
        let all = counts.iter().try_fold(1u64, |all, (_, count)| all.checked_mul(*count));
        let factors = counts.iter().map(|(setting, count)| format!("{} of {setting}", grouped(*count)));
        require!(
            all.is_some_and(|all| all <= MOST_DESIGNS),
            "the sweep has {} designs ({}), and the limit is {}; take shorter lists, or ranges with a step",
            all.map_or(format!("over {}", grouped(u64::MAX)), grouped),
            factors.collect::<Vec<_>>().join(" x "),
            grouped(MOST_DESIGNS)
        );
        fixed.design.target.as_mut().map(TargetChoice::load_once).transpose()?;
        let axes = lists.into_iter().map(|(setting, list)| Axis::new(setting, list.values()));
        Ok(Self { fixed, axes: axes.collect::<Result<_>>()?, table: Combination::table() })
    }

    pub fn count(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    /// The settings that have lists.
    pub fn varied(&self) -> Vec<Setting> {
        self.axes.iter().map(|axis| axis.spec.setting).collect()
    }

    /// Their values in the combination with this number, counted from 1.
    pub fn values(&self, number: usize) -> Values {
        let mut values = Values::default();
        self.places(number).for_each(|(axis, n)| values.push(&axis.spec, &axis.values[n], None));
        values
    }

    pub fn combination(&self, number: usize) -> Result<Combination> {
        let mut one = self.fixed.clone();
        self.table.apply(&mut one, &self.values(number).without(&[TARGET, MEMORY]))?;
        for (axis, n) in self.places(number) {
            one.design.target = axis.targets.get(n).cloned().or(one.design.target);
            one.platform.memory = axis.memories.get(n).cloned().or(one.platform.memory);
        }
        Ok(one)
    }

    /// Each axis, with the index of its value in a combination.
    fn places(&self, number: usize) -> impl Iterator<Item = (&Axis, usize)> {
        self.axes.iter().scan(self.count(), move |period, axis| {
            *period /= axis.values.len();
            Some((axis, (number - 1) / *period % axis.values.len()))
        })
    }
}

impl Axis {
    fn new(setting: Setting, values: Vec<String>) -> Result<Self> {
        let spec = Combination::table().only(&[setting]).specs().remove(0);
        let names = |of: Setting| values.iter().filter(move |_| setting == of);
        let target = |name: &String| {
            let mut target = TargetChoice::from(name.as_str());
            target.load_once().map(|_| target)
        };
        let targets = names(TARGET).map(target).collect::<Result<_>>()?;
        let memories = names(MEMORY).map(Dram::load).collect::<Result<_>>()?;
        Ok(Self { spec, values, targets, memories })
    }
}
