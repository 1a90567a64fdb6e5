//! Code coverage from Verilator: the lines that ran and the bits that toggled.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Whether each place in the Verilog was reached, in any instance of its module.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CodeCoverage {
    /// Blocks and branches, each as its file, line, column and kind, with tabs between.
    lines: BTreeMap<String, bool>,
    /// For each signal, by file and name, whether each rise and fall of its bits was seen.
    toggles: BTreeMap<String, BTreeMap<String, bool>>,
}

/// A line, a signal bit or a coverage point, and whether it was hit.
pub(super) struct CoverItem {
    pub name: String,
    pub bit: Option<u32>,
    pub is_hit: bool,
}

impl CodeCoverage {
    /// Parses a `coverage.dat`, in which a point is `C '<fields>' <count>`. Each field starts with the character 1,
    /// and has the character 2 between its key and its value.
    pub fn read(text: &str) -> Self {
        let mut code = Self::default();
        for (fields, count) in text.lines().filter_map(|line| line.strip_prefix("C '")?.rsplit_once("' ")) {
            let fields: Vec<_> =
                fields.split('\u{1}').filter_map(|field| field.split_once('\u{2}')).collect();
            let field = |key: &str| fields.iter().find(|field| field.0 == key).map_or("", |field| field.1);
            let (file, what) = (field("f"), field("o"));
            let point = match field("page").starts_with("v_toggle") {
                true => {
                    let (signal, change) = what.split_at(what.find(['[', ':']).unwrap_or(what.len()));
                    code.toggles.entry(format!("{file}: {signal}")).or_default().entry(change.into())
                }
                false => code.lines.entry(format!("{file}\t{:0>7}\t{}\t{what}", field("l"), field("n"))),
            };
            *point.or_default() |= count != "0";
        }
        code
    }

    pub fn merge(&mut self, other: Self) {
        fn merge(ours: &mut BTreeMap<String, bool>, theirs: BTreeMap<String, bool>) {
            theirs.into_iter().for_each(|(point, is_hit)| *ours.entry(point).or_default() |= is_hit);
        }
        merge(&mut self.lines, other.lines);
        other
            .toggles
            .into_iter()
            .for_each(|(signal, theirs)| merge(self.toggles.entry(signal).or_default(), theirs));
    }

    pub(super) fn lines(&self) -> Vec<CoverItem> {
        let item = |(key, &is_hit): (&String, &bool)| {
            let fields: Vec<_> = key.split('\t').collect();
            let name = format!("{}:{} ({})", fields[0], fields[1].trim_start_matches('0'), fields[3]);
            CoverItem { name, bit: None, is_hit }
        };
        self.lines.iter().map(item).collect()
    }

    /// A bit has toggled if it both rose and fell. Verilator 5.006 tells only that it changed.
    pub(super) fn toggles(&self) -> Vec<CoverItem> {
        let mut bits = BTreeMap::new();
        for (signal, changes) in &self.toggles {
            for (change, is_hit) in changes {
                let indices = change.split(':').next().unwrap_or_default();
                let (word, bit) = indices.rsplit_once('[').unwrap_or_default();
                *bits.entry((signal, word, bit.trim_end_matches(']').parse().ok())).or_insert(true) &= is_hit;
            }
        }
        let item = |((signal, word, bit), is_hit)| CoverItem { name: format!("{signal}{word}"), bit, is_hit };
        bits.into_iter().map(item).collect()
    }
}
