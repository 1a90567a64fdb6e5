//! Granting requests in turn.

use crate::netlist::{Sig, cat};

/// A grant lasts one clock, and the next comes no sooner than two clocks after it.
pub(crate) struct Grant<'m> {
    pub is_given: Sig<'m>,
    /// One-hot, or zero when no grant is given.
    pub to: Sig<'m>,
}

/// While `allowed` holds, grants the next of `requests` after the last one served.
pub(crate) fn round_robin<'m>(requests: Sig<'m>, allowed: Sig<'m>) -> Grant<'m> {
    let (m, count) = (requests.builder(), requests.width());
    let granted = m.flag("granted");
    let grant = m.reg("grant", count);
    let mask = m.reg("mask", count).means("The requesters after the last one granted.").clear_on(m.reset());

    let picks = (allowed & !granted.q & requests.any()).named("picks");
    let masked_then_all = cat([requests, requests & mask.q]).named("masked_then_all");
    m.note("x & ~(x - 1) keeps the lowest set bit.");
    let lowest = (masked_then_all & !(masked_then_all - 1)).named("lowest");
    let [next_round, this_round] = lowest.split([count; 2]);
    granted.otherwise(picks);
    grant.clear_on(m.reset() | !picks).otherwise(this_round | next_round);
    mask.on(granted.q, !(grant.q | (grant.q - 1)));
    m.never((grant.q & !requests).any(), "a request fell before its grant");
    Grant { is_given: granted.q, to: grant.q }
}

/// The same in a strict order: the turn stays with one request, however long that takes to come, until it is
/// granted with its bit set in `ends_turn`.
pub(crate) fn in_order<'m>(requests: Sig<'m>, ends_turn: Sig<'m>, allowed: Sig<'m>) -> Grant<'m> {
    let (m, count) = (requests.builder(), requests.width());
    let granted = m.flag("granted");
    let grant = m.reg("grant", count);
    let turn = m.reg("turn", count).means("One-hot.");

    let picks = (allowed & !granted.q & (requests & turn.q).any()).named("picks");
    granted.otherwise(picks);
    grant.clear_on(m.reset() | !picks).otherwise(turn.q);
    let leaving = (grant.q & ends_turn).named("leaving");
    turn.on(m.reset(), turn.like(1u8))
        .otherwise((turn.q & !leaving) | cat([leaving.low(count - 1), leaving.msb()]));
    m.never((grant.q & !requests).any(), "a request fell before its grant");
    Grant { is_given: granted.q, to: grant.q }
}
