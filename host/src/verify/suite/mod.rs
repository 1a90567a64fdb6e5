//! The suite of directed test cases. They are generated to suit the design, and are the same on every run.
//!
//! A case is a list of steps. In the cases here, each step is a sequence at the core's ports. Each arithmetic module
//! has a case too, whose steps are test vectors.

mod bus;
mod control;
mod counters;
mod edges;
mod errors;
mod jobs;
mod orbits;
mod radius;
mod registers;
mod selection;
mod shapes;
mod skipping;
mod stopping;

use jobs::JobGenerator;
use mandelpipe_hdl::{Encoding, Hierarchy, Timing};
use rand::seq::SliceRandom;
pub(crate) use selection::{Selection, Subframe};

use super::Simulator;
use super::coverage::Behaviour;
use super::sequence::Sequence;
use crate::verify::external::simulated_stages;
use crate::{Design, Skip};

/// A test case that drives the core's ports.
struct PortCase {
    name: &'static str,
    sequences: fn(&mut JobGenerator) -> Vec<Sequence>,
}

/// The only case that needs backdoor access to signals inside the core.
pub(super) const BACKDOOR_CASE: &str = "counters";

/// The case that only a design with short cuts has.
const SKIPPING: &str = "skipping";

/// The case that a design with a stream port doesn't have.
const ADDRESSES: &str = "addresses";

const SHORT: [PortCase; 10] = [
    PortCase { name: "corners", sequences: shapes::corners },
    PortCase { name: "registers", sequences: registers::sequences },
    PortCase {
        name: "control",
        sequences: |jobs| [control::sequences(jobs), counters::counting(jobs)].concat(),
    },
    PortCase { name: BACKDOOR_CASE, sequences: counters::high_bits },
    PortCase { name: "stopping", sequences: stopping::sequences },
    PortCase { name: "errors", sequences: errors::sequences },
    PortCase { name: ADDRESSES, sequences: shapes::addresses },
    PortCase { name: "edges", sequences: |jobs| [edges::sequences(jobs), radius::sequences(jobs)].concat() },
    PortCase { name: "bus", sequences: bus::sequences },
    PortCase { name: SKIPPING, sequences: skipping::sequences },
];

/// The slow cases. The longest is first, so that they end at about the same time on several cores.
const LONG: [PortCase; 4] = [
    PortCase {
        name: "deep",
        sequences: |jobs| orbits::deep(jobs, budget(jobs.design, Simulator::Verilator)),
    },
    PortCase { name: "high", sequences: shapes::high },
    PortCase { name: "orbits", sequences: orbits::chaotic },
    PortCase { name: "wide", sequences: shapes::wide },
];

/// A design's cases, in the order in which they run.
pub(crate) fn names(design: &Design) -> Vec<String> {
    let operators = Hierarchy::core(design).operators().into_iter().map(|operator| operator.kind);
    let [short, long] = [&SHORT[..], &LONG].map(|cases| cases.iter().map(|case| case.name.to_string()));
    short
        .filter(|name| name != SKIPPING || design.skip() != Skip::None)
        .filter(|name| name != ADDRESSES || !design.is_stream())
        .chain(operators)
        .chain(long)
        .collect()
}

pub(super) fn is_port_case(name: &str) -> bool {
    SHORT.iter().chain(&LONG).any(|case| case.name == name)
}

/// Whether a case is about z² + c itself: its modules, its edges, its short cuts or its long orbits.
pub(super) fn tests_arithmetic(name: &str) -> bool {
    !is_port_case(name) || ["edges", SKIPPING, "deep", "orbits"].contains(&name)
}

/// Whether a case is not worth its time once another has failed.
pub(crate) fn is_long(name: &str) -> bool {
    LONG.iter().any(|case| case.name == name)
}

/// The seed for everything that is random in a case.
pub(super) fn seed(name: &str) -> u32 {
    name.bytes().fold(0, |seed, byte| (seed * 31 + u32::from(byte)) % 1_000_003)
}

/// Generates a case's sequences. Returns `None` for a case of test vectors.
pub(super) fn sequences(design: &Design, name: &str) -> Option<Vec<Sequence>> {
    let case = SHORT.iter().chain(&LONG).find(|case| case.name == name)?;
    Some((case.sequences)(&mut JobGenerator::new(design, seed(name).into())))
}

/// The clocks that a case may take: about 15 seconds in Verilator and 5 in Icarus, but enough for a few frames
/// however large the design is.
pub(crate) fn budget(design: &Design, simulator: Simulator) -> u64 {
    let weight = match Encoding::of(design.format()) {
        Encoding::Fixed(_) if design.format().bits() <= 32 => 1,
        Encoding::Fixed(_) | Encoding::Single => 2,
        Encoding::Double | Encoding::Wide(_) => 3,
    };
    let work = simulated_stages(design) * weight;
    let frame = u64::from(Timing::of(design).lap) + 300;
    match simulator {
        Simulator::Verilator => (100_000_000 / (work + 16)).max(40 * frame),
        Simulator::Icarus | Simulator::Builtin | Simulator::Questa => (100_000 / (work + 4)).max(4 * frame),
    }
}

/// Returns the indices of all the sequences or, if they don't fit in `clocks`, of a sample that does. The sample
/// starts with the quickest sequence for each behaviour.
pub(super) fn affordable(design: &Design, sequences: &[Sequence], mut clocks: u64) -> Vec<usize> {
    let mut indices: Vec<_> = (0..sequences.len()).collect();
    indices.shuffle(&mut JobGenerator::new(design, 0).random);
    let quickest = |&behaviour: &Behaviour| {
        let covering = (0..sequences.len()).filter(|&index| sequences[index].covers(&behaviour.into()));
        covering.min_by_key(|&index| sequences[index].clocks)
    };
    let firsts: Vec<_> = Behaviour::ALL.iter().filter_map(quickest).collect();
    indices.sort_by_key(|index| !firsts.contains(index));
    indices.retain(|&index| clocks.checked_sub(sequences[index].clocks).map(|left| clocks = left).is_some());
    indices.sort_unstable();
    indices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_fits_its_budget_and_covers_every_behaviour_that_it_can() {
        let design = Design::builder().build().unwrap();
        let all = sequences(&design, "control").unwrap();
        let sample: Vec<_> = affordable(&design, &all, 12_000).into_iter().map(|index| &all[index]).collect();
        assert!(
            (11_500..=12_000).contains(&sample.iter().map(|sequence| sequence.clocks).sum::<u64>())
                && sample.len() < all.len()
        );
        for point in Behaviour::ALL.iter().map(|&behaviour| behaviour.into()) {
            assert_eq!(
                sample.iter().any(|one| one.covers(&point)),
                all.iter().any(|one| one.covers(&point)),
                "{point:?}"
            );
        }
    }
}
