//! The arbiter's root and its branches, each of which takes its children's bursts in turn.
//!
//! A branch is like a unit: it is run ahead to its next burst only once all its earlier ones have been sent. That
//! burst's clock may lie long before theirs, but it follows only from clocks that are known by then.

use mandelpipe_hdl::{FifoTiming, Tier, Timing};

use super::fifo::FifoModel;
use super::unit::{Burst, Unit};

pub(super) struct ArbiterNode {
    children: Vec<Child>,
    /// Each child's next burst.
    waiting: Vec<Option<Burst>>,
    /// The child after the last one served.
    turn: usize,
    /// In a stream: the only child that may be served next.
    due: Option<usize>,
}

enum Child {
    Unit(usize),
    Branch(Branch),
}

struct Branch {
    node: ArbiterNode,
    /// Its bursts, from its own grant to its parent's.
    sent: FifoModel,
    grant_interval: u64,
    /// The earliest clock of its next grant.
    grant_at: u64,
}

impl ArbiterNode {
    /// A tier's node, with all that is below it.
    pub fn new(tier: Tier, node: u32, timing: Timing, is_stream: bool, units: &mut [Unit]) -> Self {
        let child = |n: u32| match tier.below().zip(FifoTiming::to_parent(tier)) {
            Some((below, way)) => Child::Branch(Branch {
                node: Self::new(below, n, timing, is_stream, units),
                sent: FifoModel::new(way, u32::MAX.into()),
                grant_interval: timing.grant_interval.into(),
                grant_at: 0,
            }),
            None => Child::Unit(n as usize),
        };
        let mut children: Vec<_> = tier.children_of(node).map(child).collect();
        Self {
            waiting: children.iter_mut().map(|child| child.next_burst(units)).collect(),
            children,
            turn: 0,
            due: is_stream.then_some(0),
        }
    }

    /// The first clock on which a child has a burst that can be granted, unless all have finished.
    pub fn soonest(&self) -> Option<u64> {
        let candidates = self.due.map_or(&self.waiting[..], |due| &self.waiting[due..=due]);
        candidates.iter().flatten().map(|burst| burst.ready_at).min()
    }

    /// The burst whose turn it is on this clock, which is no sooner than [`ArbiterNode::soonest`].
    pub fn grant(&mut self, at: u64, units: &mut [Unit]) -> Burst {
        let is_ready =
            |n: usize| self.waiting[n].filter(|burst| burst.ready_at <= at).map(|burst| (n, burst));
        let (first, count) = (self.due.unwrap_or(self.turn), self.children.len());
        let mut in_turn = (first..count).chain(0..first);
        let (n, burst) = in_turn.find_map(is_ready).expect("the soonest is ready");
        self.turn = n + 1;
        self.due = self.due.map(|_| (n + usize::from(burst.ends_turn)) % count);
        match &mut self.children[n] {
            Child::Unit(unit) => units[*unit].buffer.bursts.pop(at + 1),
            Child::Branch(branch) => branch.sent.pop(at + 1),
        }
        Burst { ends_turn: burst.ends_turn && n + 1 == count, ..burst }
    }

    /// Runs the last child served on to its next burst, now that its last has been sent.
    pub fn refill(&mut self, units: &mut [Unit]) {
        let child = &mut self.children[self.turn - 1];
        if let Child::Branch(branch) = child {
            branch.node.refill(units);
        }
        self.waiting[self.turn - 1] = child.next_burst(units);
    }
}

impl Child {
    fn next_burst(&mut self, units: &mut [Unit]) -> Option<Burst> {
        match self {
            Self::Unit(unit) => units[*unit].next_burst(),
            Self::Branch(branch) => {
                let granted = branch.node.soonest()?.max(branch.grant_at).max(branch.sent.room_at());
                branch.grant_at = granted + branch.grant_interval;
                Some(Burst { ready_at: branch.sent.push(granted), ..branch.node.grant(granted, units) })
            }
        }
    }
}
