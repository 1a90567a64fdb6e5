//! The list of ports in a module's head.

use super::expression::range;
use super::lines::comment;
use super::remarks::remark;
use crate::netlist::ir::{Group, Module};

struct PortLine<'a> {
    direction: &'static str,
    range: String,
    name: &'a str,
    doc: String,
}

/// ANSI declarations in columns, each group under its title.
pub(super) fn declarations(module: &Module) -> String {
    let mut groups: Vec<_> = module.groups.iter().map(|group| (&group.title, lines(module, group))).collect();
    let clock = PortLine {
        direction: "input",
        range: String::new(),
        name: module.clock,
        doc: "The only clock.".into(),
    };
    groups[0].1.insert(0, clock);
    groups.retain(|(_, lines)| !lines.is_empty());

    let all = || groups.iter().flat_map(|(_, lines)| lines);
    let range_width = all().map(|line| line.range.len()).max().unwrap_or(0);
    let name_width = all().map(|line| line.name.len() + 1).max().unwrap_or(0);
    let (mut text, mut left) = (String::new(), all().count());
    for (title, lines) in &groups {
        if !title.is_empty() {
            text += &format!("\n{}", comment(1, title));
        }
        for PortLine { direction, range, name, doc } in lines {
            left -= 1;
            let name = format!("{name}{}", if left > 0 { "," } else { "" });
            text += &format!("    {direction:6} wire {range:range_width$}{name:name_width$}  // {doc}\n");
        }
    }
    text
}

fn lines<'a>(module: &'a Module, group: &'a Group) -> Vec<PortLine<'a>> {
    let lines = group.ports.iter().map(|&(net, ref doc)| PortLine {
        direction: if module.is_input(net) { "input" } else { "output" },
        range: range(module, net),
        name: &module.nets[net].name,
        doc: doc.clone() + &remark(module, net),
    });
    lines.collect()
}
