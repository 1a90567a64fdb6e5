//! What the root and the branches do alike: take their children's bursts in turn, and fetch their beats.

use crate::cells::fifo::Fifo;
use crate::cells::mux::{one_hot_mux, or_tree};
use crate::cells::round_robin::{in_order, round_robin};
use crate::machine::interfaces;
use crate::netlist::{Builder, Endpoint, Record, Sig, Token, cat};
use crate::spec::design::Design;
use crate::spec::timing::BURSTS_ON_CREDIT;
use crate::spec::tree::Tier;
use crate::spec::widths::Widths;

/// A node's ports to its children.
pub(super) struct Children<'m> {
    m: &'m Builder,
    tier: Tier,
    widths: Widths,
    /// Whether the rows must leave in order.
    is_stream: bool,
    all: Vec<Child<'m>>,
}

enum Child<'m> {
    Unit {
        bursts: Endpoint<'m>,
        beats: Endpoint<'m>,
    },
    /// Its bursts wait here, so that no handshake has to span the path to it.
    Branch {
        uplink: Endpoint<'m>,
        queue: Box<Fifo<'m>>,
    },
}

/// A burst that has been granted.
pub(super) struct Picked<'m> {
    /// The clock of the grant.
    pub is_given: Sig<'m>,
    /// It comes the tier's multiplexer latency later. Its `unit` is the path to the unit from this node.
    pub burst: Token<'m>,
}

impl<'m> Children<'m> {
    pub fn new(m: &'m Builder, design: &Design, tier: Tier, count: u32) -> Self {
        let widths = Widths::of(design);
        let unit = |n: u32| Child::Unit {
            bursts: m.receives(
                &format!("burst{n}_"),
                &interfaces::bursts(design),
                &format!("Unit {n}'s bursts"),
            ),
            beats: m.receives(&format!("beat{n}_"), &interfaces::beats(design), "Their beats"),
        };
        let branch = |n: u32, below: Tier| {
            let uplink = m.receives(
                &format!("branch{n}_"),
                &interfaces::uplink(design, below),
                &format!("Branch {n}"),
            );
            m.section(&format!("Branch {n}'s bursts"));
            let record = Record::offer(widths, below.path_bits());
            let queue = Fifo::new(m, &format!("offers{n}"), record, BURSTS_ON_CREDIT);
            queue.push_on_credit(uplink.get("valid"), &uplink.token(record));
            Child::Branch { uplink, queue: queue.into() }
        };
        let all =
            (0..count).map(|n| tier.below().map_or_else(|| unit(n), |below| branch(n, below))).collect();
        Self { m, tier, widths, is_stream: design.is_stream(), all }
    }

    /// While `allowed` holds, grants a burst on at most every other clock.
    pub fn pick(&self, allowed: Sig<'m>) -> Picked<'m> {
        let requests = cat(self.all.iter().rev().map(Child::has_burst)).named("requests");
        let grant = match self.is_stream {
            true => in_order(requests, cat(self.all.iter().rev().map(Child::ends_turn)), allowed),
            false => round_robin(requests, allowed),
        };
        for (child, n) in self.all.iter().zip(0..) {
            child.take_burst(n, grant.to.bit(n));
        }

        self.m.section("Picking out the granted burst");
        // The root has no parent to give up its turn to.
        let turn = if self.tier.nodes() == 1 { 0 } else { self.widths.turn };
        let record = Record::offer(Widths { turn, ..self.widths }, self.tier.path_bits());
        let offer = |(child, n): (&Child<'m>, u32)| {
            let number = self.m.constant(self.tier.child_bits(), n);
            let field = |name| match name {
                "ends_turn" if n as usize + 1 == self.all.len() => child.ends_turn(),
                "ends_turn" => self.m.bit(false),
                _ => child.field(name, number),
            };
            Token::from_fn(record, field).packed()
        };
        let picked =
            one_hot_mux(self.all.iter().zip(0..).map(offer), grant.to, self.tier.mux_latency(), "picked");
        Picked { is_given: grant.is_given, burst: Token::unpack(record, picked, "picked") }
    }

    /// The child that a path leads through, one-hot, and the rest of the path.
    pub fn decode(&self, path: Sig<'m>) -> (Sig<'m>, Option<Sig<'m>>) {
        let number = path.high(self.tier.child_bits());
        let rest = self.tier.below().map(|below| path.low(below.path_bits()));
        (cat((0..self.all.len() as u32).rev().map(|n| number.is(n))), rest)
    }

    /// Asks the `owner` for a beat, on each clock or on those when `moves` holds. Returns the beat's dwells, which
    /// come the tier's beat latency later.
    pub fn fetch(&self, owner: Sig<'m>, rest: Option<Sig<'m>>, moves: Option<Sig<'m>>) -> Sig<'m> {
        self.m.section("Picking out that unit's beats");
        let dwells = self.all.iter().zip(0..).map(|(child, n)| {
            let asks = moves.map_or(owner.bit(n), |moves| owner.bit(n) & moves);
            match child {
                Child::Unit { beats, .. } => beats.set("ready", asks).get("dwells").gated(owner.bit(n)),
                Child::Branch { uplink, .. } => {
                    let rest = rest.expect("the path goes on below a branch");
                    uplink.set("fetch", asks).set("fetch_unit", rest).get("dwells")
                }
            }
        });
        or_tree(dwells, self.tier.mux_latency(), "fetched")
    }
}

impl<'m> Child<'m> {
    fn has_burst(&self) -> Sig<'m> {
        match self {
            Self::Unit { bursts, .. } => bursts.get("valid"),
            Self::Branch { queue, .. } => queue.not_empty(),
        }
    }

    /// Whether the burst that it offers is the last before the next child's.
    fn ends_turn(&self) -> Sig<'m> {
        match self {
            Self::Unit { bursts, .. } => bursts.get("ends_row"),
            Self::Branch { queue, .. } => queue.head["ends_turn"],
        }
    }

    fn take_burst(&self, n: u32, takes: Sig<'m>) {
        match self {
            Self::Unit { bursts, .. } => bursts.set("ready", takes),
            Self::Branch { uplink, queue } => {
                queue.pop(takes);
                uplink.set("credit", takes.builder().flop(&format!("credit{n}"), takes))
            }
        };
    }

    /// A field of the burst that it offers. The path to the unit starts with the child's own `number`.
    fn field(&self, name: &str, number: Sig<'m>) -> Sig<'m> {
        match (self, name) {
            (Self::Unit { .. }, "unit") => number,
            (Self::Unit { bursts, .. }, _) => bursts.get(name),
            (Self::Branch { queue, .. }, "unit") => cat([number, queue.head[name]]),
            (Self::Branch { queue, .. }, _) => queue.head[name],
        }
    }
}
