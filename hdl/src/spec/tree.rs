//! How the units are connected to the arbiter: in groups, and on dies.
//!
//! Up to 16 units on one die connect to the arbiter itself. In any other design each group of units has a
//! branch, each die with several groups has another, and the arbiter is their root. Every unit is as many
//! registers from it as every other.

use std::ops::Range;

use super::design::Design;

/// The most units that one round robin serves, and that one register drives with a setting.
const UNITS_IN_GROUP: u32 = 16;
/// Inputs that one pipeline stage of the arbiter's multiplexers joins.
pub(crate) const MUX_RADIX: u32 = 4;

/// The shape of a design's tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tree {
    units: u32,
    dies: u32,
    groups_on_die: u32,
}

/// One level of the tree: the root, or branches that are all alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tier {
    tree: Tree,
    /// 0 for the root.
    depth: u32,
}

/// The `n`th of `parts` shares of `total`, which differ by at most one.
fn share(n: u32, parts: u32, total: u32) -> Range<u32> {
    n * total / parts..(n + 1) * total / parts
}

impl Tree {
    /// A design's tree.
    pub fn of(design: &Design) -> Self {
        let (units, dies) = (design.units(), design.dies());
        Self { units, dies, groups_on_die: units.div_ceil(dies * UNITS_IN_GROUP) }
    }

    /// The groups of units. A design with no branches has none.
    pub fn groups(self) -> u32 {
        Some(self.dies * self.groups_on_die).filter(|&groups| groups > 1).unwrap_or(0)
    }

    /// Whether each unit has its own copy of the settings. A lone unit has them to itself.
    pub fn has_unit_relays(self) -> bool {
        self.units > 1
    }

    /// The root.
    pub fn root(self) -> Tier {
        Tier { tree: self, depth: 0 }
    }

    /// Every tier, from the root down.
    pub fn tiers(self) -> impl Iterator<Item = Tier> {
        std::iter::successors(Some(self.root()), |tier| tier.below())
    }

    /// The units on a die.
    pub fn units_on(self, die: u32) -> Range<u32> {
        share(die, self.dies, self.units)
    }

    /// The die that has the ports and the root: the middle one.
    pub fn home_die(self) -> u32 {
        (self.dies - 1) / 2
    }

    /// The registers between the root and each die: one on either side of every boundary on the longest path.
    pub fn crossing_registers(self) -> u32 {
        2 * (self.dies - 1 - self.home_die())
    }

    /// The die that has the `n`th of those on the path to `die`.
    pub(crate) fn die_of_register(self, die: u32, n: u32) -> u32 {
        let (home, boundaries) = (self.home_die(), n.div_ceil(2));
        die.clamp(home.saturating_sub(boundaries), home + boundaries)
    }

    /// The clocks that a dispatch takes from the planner to its unit. The settings and the reset take one more.
    pub(crate) fn dispatch_latency(self) -> u32 {
        self.crossing_registers() + self.groups().min(1)
    }

    /// The clocks from a reset to the last on which the root may still see an offer from before it.
    pub(crate) fn stale_clocks(self) -> u32 {
        self.dispatch_latency() + 1 + self.crossing_registers()
    }

    /// How many there are at each depth: of the root, of each kind of branch, and of the units.
    fn counts(self) -> impl Iterator<Item = u32> {
        let dies = Some(self.dies).filter(|&dies| dies > 1);
        let groups = (self.groups_on_die > 1).then(|| self.groups());
        [Some(1), dies, groups, Some(self.units)].into_iter().flatten()
    }
}

impl Tier {
    /// The next tier down. The lowest has none: its children are units.
    pub fn below(self) -> Option<Self> {
        let below = Self { depth: self.depth + 1, ..self };
        self.tree.counts().nth(below.depth as usize + 1).map(|_| below)
    }

    /// How many nodes it has.
    pub fn nodes(self) -> u32 {
        self.tree.counts().nth(self.depth as usize).expect("a tier is in its tree")
    }

    /// The children of one of its nodes, numbered across the tier.
    pub fn children_of(self, node: u32) -> Range<u32> {
        share(node, self.nodes(), self.all_children())
    }

    /// The children of all its nodes.
    pub fn all_children(self) -> u32 {
        self.tree.counts().nth(self.depth as usize + 1).expect("every tier has children")
    }

    /// The most children that a node has.
    pub fn fan_in(self) -> u32 {
        self.all_children().div_ceil(self.nodes())
    }

    /// The registers on each path between a node and a child.
    pub(crate) fn distance(self) -> u32 {
        if self.depth == 0 { self.tree.crossing_registers() } else { 0 }
    }

    /// The clocks that it takes a node to pick one child's signal out of all.
    pub(crate) fn mux_latency(self) -> u32 {
        (self.fan_in().max(2) - 1).ilog(MUX_RADIX) + 1
    }

    /// The clocks from a node's request for a beat until the beat leaves its unit.
    pub(crate) fn fetch_latency(self) -> u32 {
        self.below().map_or(0, |below| self.distance() + 1 + below.fetch_latency())
    }

    /// The clocks from that request until the node has the beat in a register.
    pub(crate) fn beat_latency(self) -> u32 {
        self.below().map_or(0, |below| 2 * self.distance() + 1 + below.beat_latency()) + self.mux_latency()
    }

    /// The registers in one of the trees of multiplexers, over all its nodes.
    pub(crate) fn mux_registers(self) -> u32 {
        let levels = 1..=self.mux_latency();
        self.nodes() * levels.map(|level| self.fan_in().div_ceil(MUX_RADIX.pow(level))).sum::<u32>()
    }

    /// The module of a branch with this many children, without the design's name.
    pub fn kind(self, children: u32) -> String {
        format!("{}_branch_of_{children}", if self.below().is_some() { "die" } else { "group" })
    }

    /// The bits that tell a node's children apart.
    pub(crate) fn child_bits(self) -> u32 {
        (self.fan_in().max(2) - 1).ilog2() + 1
    }

    /// The bits that lead from a node to a unit: its child's number, then that child's child's, and so on.
    pub(crate) fn path_bits(self) -> u32 {
        self.child_bits() + self.below().map_or(0, Self::path_bits)
    }
}
