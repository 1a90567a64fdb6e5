//! The circuits against the facts. What the machine does is tested through its ports, in the `tests` crate.

use std::collections::BTreeMap;

use super::{submit, top};
use crate::arith;
use crate::netlist::Module;
use crate::spec::choice::{Partition, Schedule, Skip, Tiling};
use crate::spec::design::Design;
use crate::spec::format::Format;
use crate::spec::memories::Ram;
use crate::spec::name::{Name, NameError};

/// Each asserts as it is built that it has the stated latency, and reads every bit that it makes.
#[test]
fn the_arithmetic_builds_in_every_format_and_tiling() {
    for (format, &tiling) in Format::all().flat_map(|format| Tiling::ALL.iter().map(move |t| (format, t))) {
        let design = Design::builder().format(format).tiling(tiling).build().unwrap();
        assert_eq!(arith::iteration(format, tiling).age_of("is_inside"), design.iteration_latency());
        submit::module(&design);
        submit::module(&design.to_builder().skip(Skip::All).build().unwrap());
    }
}

/// The copies of each shape of RAM.
fn tally(rams: impl Iterator<Item = Ram>) -> BTreeMap<Ram, u32> {
    let mut copies = BTreeMap::new();
    rams.for_each(|ram| *copies.entry(Ram { copies: 1, ..ram }).or_default() += ram.copies);
    copies
}

fn rams_in(module: &Module) -> Vec<Ram> {
    let own = module.memories.iter().map(|memory| memory.shape);
    own.chain(module.children.iter().flat_map(|child| rams_in(&child.module))).collect()
}

#[test]
fn the_listed_rams_are_those_of_the_circuits() {
    let fixed = || Design::builder().format(Format::fixed(14));
    for design in [
        Design::builder(),
        Design::builder().skip(Skip::All),
        fixed().unroll(1).skip(Skip::Repeats),
        fixed().unroll(300).dwell_bits(8).skip(Skip::All),
        fixed().units(1).unroll(1).pipe_depth(1).reorder_depth(1).burst_beats(1),
        fixed().units(5).schedule(Schedule::Line).partition(Partition::Block).pipe_depth(33).burst_beats(17),
    ] {
        let design = design.build().unwrap();
        assert_eq!(tally(rams_in(&top(&design)).into_iter()), tally(Ram::of_core(&design).into_iter()));
    }
}

#[test]
fn no_core_can_have_the_name_of_one_of_its_ports() {
    for port in Design::builder().build().unwrap().ports() {
        assert_eq!(port.name.parse::<Name>(), Err(NameError::Signal), "{}", port.name);
    }
}
