//! The circuits against the facts. What the machine does is tested through its ports, in the `tests` crate.

use std::collections::{BTreeMap, BTreeSet};

use super::{submit, top};
use crate::netlist::ir::{Child, Driver, Net, NodeId, Op};
use crate::netlist::{Module, Ram};
use crate::spec::choice::{Operators, Partition, Schedule, Skip, Tiling};
use crate::spec::design::Design;
use crate::spec::format::Format;
use crate::spec::name::{Name, NameError};
use crate::spec::tree::Tree;

/// Each asserts as it is built that it reads every bit that it makes.
#[test]
fn the_arithmetic_builds_in_every_narrow_format_and_tiling() {
    let narrow = Format::all().filter(|format| !format.is_wide());
    for (format, &tiling) in narrow.flat_map(|format| Tiling::ALL.iter().map(move |t| (format, t))) {
        let design = Design::builder().format(format).tiling(tiling).build().unwrap();
        design.arithmetic().iteration().module();
        submit::module(&design);
        submit::module(&design.to_builder().skip(Skip::All).build().unwrap());
    }
}

/// These have every width of tiled squarer, and halves that are equal and unequal at each depth.
#[test]
fn the_arithmetic_builds_in_wide_formats_with_every_fold() {
    let fractions = (61..=126).chain([188, 251, 252, 253, 254, 381, 507, 508]);
    for (fraction, &fold) in
        fractions.flat_map(|fraction| Design::FOLDS.iter().map(move |fold| (fraction, fold)))
    {
        for tiling in [Tiling::Portable, Tiling::Xilinx7, Tiling::UltraScale, Tiling::Intel, Tiling::Ecp5] {
            let design =
                Design::builder().format(Format::fixed(fraction)).tiling(tiling).fold(fold).build().unwrap();
            design.arithmetic().iteration().module();
        }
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
        fixed().units(17),
        fixed().units(100).dies(3),
        Design::builder().format(Format::fixed(61)),
        Design::builder().operators(Operators::Hard).tiling(Tiling::Agilex7),
    ] {
        let design = design.build().unwrap();
        let in_stages =
            Ram::c_delay(&design).map(|ram| Ram { copies: design.units() * design.unroll(), ..ram });
        let listed = Ram::of_core(&design).into_iter().chain(in_stages);
        assert_eq!(tally(rams_in(&top(&design)).into_iter()), tally(listed));
    }
}

/// The children whose outputs an expression in the top module reads, or `None` for the module's own nets.
fn sources(top: &Module, node: NodeId) -> Vec<Option<&Child>> {
    match top.nodes[node].op {
        Op::Net(net) => match top.nets[net].driver {
            Driver::Child { child, .. } => vec![Some(&top.children[child])],
            _ => vec![None],
        },
        _ => top.nodes[node].args.iter().flat_map(|&arg| sources(top, arg)).collect(),
    }
}

/// Whether a module has no logic, and a register that synthesis keeps on each output.
fn is_only_registers(module: &Module) -> bool {
    let is_register = |node| module.as_part(node).is_some_and(|(net, _)| module.nets[net].is_kept);
    let is_direct = |net: &Net| matches!(net.driver, Driver::Output(Some(node)) if !is_register(node));
    module.nodes.iter().all(|node| matches!(node.op, Op::Net(_))) && !module.nets.iter().any(is_direct)
}

#[test]
fn every_wire_between_dies_joins_two_registers_on_neighbouring_dies() {
    for (units, dies) in [(2, 2), (3, 3), (5, 4), (33, 2), (70, 4), (256, 3)] {
        let design = Design::builder().format(Format::fixed(8)).units(units).dies(dies);
        let design = design.counters(units % 2 == 0).build().unwrap();
        let (top, home) = (top(&design), Tree::of(&design).home_die());
        let die = |child: Option<&Child>| child.and_then(|child| child.die).unwrap_or(home);
        let mut boundaries = BTreeSet::new();
        for to in &top.children {
            let inputs = to.ports.iter().filter(|(port, _)| to.module.is_input(*port));
            for from in inputs.flat_map(|(_, node)| sources(&top, node.unwrap())) {
                let ends = [from, Some(to)];
                if die(from) != die(Some(to)) {
                    let is_crossing = |end: &Child| is_only_registers(&end.module);
                    assert!(ends.iter().all(|end| end.is_some_and(is_crossing)), "{} in {design}", to.name);
                    assert_eq!(die(from).abs_diff(die(Some(to))), 1, "{} in {design}", to.name);
                    boundaries.insert(ends.map(die));
                }
            }
        }
        assert_eq!(boundaries.len() as u32, 2 * (dies - 1), "{design}");

        let on_die =
            |n: u32| top.children.iter().filter(move |it| it.name.starts_with("unit") && it.die == Some(n));
        assert!(
            (0..dies).all(|n| [units / dies, units.div_ceil(dies)].contains(&(on_die(n).count() as u32)))
        );
    }
}

#[test]
fn no_node_of_the_tree_has_more_than_sixteen_children_or_none() {
    for (units, dies) in Design::UNITS.flat_map(|units| Design::DIES.map(move |dies| (units, dies))) {
        let Ok(design) = Design::builder().units(units).dies(dies).build() else {
            assert!(dies > units);
            continue;
        };
        let tiers: Vec<_> = Tree::of(&design).tiers().collect();
        for tier in &tiers {
            assert!(
                (0..tier.nodes()).all(|node| (1..=16).contains(&tier.children_of(node).len())),
                "{design}"
            );
        }
        assert_eq!(tiers.last().unwrap().all_children(), units);
    }
}

#[test]
fn no_core_can_have_the_name_of_one_of_its_ports() {
    for port in Design::builder().build().unwrap().ports() {
        assert_eq!(port.name.parse::<Name>(), Err(NameError::Signal), "{}", port.name);
    }
}
