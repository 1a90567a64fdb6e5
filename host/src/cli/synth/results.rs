//! What `synth` measured, as text and JSON.

use mandelpipe_constraints::{Resources, Target};
use serde_json::{Map, Value, json};

use crate::Design;
use crate::build::route::Routed;
use crate::cli::console::facts;
use crate::cli::part::{describe, resources};
use crate::resources::yosys::{Block, Synthesis, cells};
use crate::text::{grouped, share_of_part, table};

pub(super) struct Results {
    pub design: Design,
    pub target: Target,
    /// The tools that ran, with their versions.
    pub tools: String,
    pub synthesis: Synthesis,
    pub fits: bool,
    pub routed: Option<Routed>,
    /// Where the bitstream was left.
    pub bitstream: Option<String>,
}

impl Results {
    /// Says so if the counts are another family's.
    pub fn estimate(&self) -> Option<String> {
        let family = self.target.family;
        cells::stand_in(family).map(|other| {
            format!("Yosys has no {family} flow, so these are ESTIMATES: the counts of its {other} flow")
        })
    }

    pub fn text(&self) -> String {
        let mut above = vec![
            ("Design", self.design.to_string()),
            ("Target", describe(&self.target)),
            ("Tools", self.tools.clone()),
        ];
        above.extend(self.estimate().map(|text| ("Estimate", text)));
        let mut below = Vec::new();
        if let Some(Routed { fmax_mhz, seed, from, to, logic_ns, routing_ns }) = &self.routed {
            let path = format!("{from} to {to}: {logic_ns:.2} ns of logic, {routing_ns:.2} ns of routing");
            below.extend([("Clock", format!("{fmax_mhz:.1} MHz with seed {seed}")), ("Path", path)]);
        }
        below.extend(self.bitstream.clone().map(|path| ("Wrote", path)));
        format!("{}\n{}{}", facts(&above), blocks(&self.synthesis, &self.target), facts(&below))
    }

    pub fn json(&self) -> Value {
        let Synthesis { blocks, stage, total, is_flat, shell } = &self.synthesis;
        let block = |block: &Block| {
            (block.name.into(), json!({ "copies": block.copies, "each": resources(block.each) }))
        };
        let path = |Routed { from, to, logic_ns, routing_ns, .. }: &Routed| json!({ "from": from, "to": to, "logic_ns": logic_ns, "routing_ns": routing_ns });
        json!({
            "luts": total.luts,
            "ffs": total.ffs,
            "dsps": total.dsps,
            "rams": total.rams,
            "stage": resources(*stage),
            "shell": shell.map(resources),
            "blocks": blocks.iter().map(block).collect::<Map<_, _>>(),
            "flattened": is_flat,
            "estimate": self.estimate().is_some(),
            "target": self.target.name,
            "capacity": resources(self.target.capacity),
            "fits": self.fits,
            "tools": self.tools,
            "fmax_mhz": self.routed.as_ref().map(|routed| routed.fmax_mhz),
            "bitstream": self.bitstream,
            "critical_path": self.routed.as_ref().map(path),
        })
    }
}

fn blocks(synthesis: &Synthesis, target: &Target) -> String {
    let row = |name: &str, copies: String, [a, b, c, d]: [String; 4]| [name.into(), copies, a, b, c, d];
    let counts = |resources: Resources| resources.named().map(|(_, count)| grouped(count));
    let blocks =
        synthesis.blocks.iter().map(|block| row(block.name, grouped(block.copies), counts(block.each)));
    let total = if synthesis.is_flat { "core, flattened" } else { "core, summed" };
    let totals = [
        Some((total, counts(synthesis.total))),
        synthesis.shell.map(|shell| ("board's shell", counts(shell))),
        Some(("share of the part", synthesis.with_shell().shares_of(target.capacity).map(share_of_part))),
    ];
    let totals = totals.into_iter().flatten().map(|(name, cells)| row(name, String::new(), cells));
    table(
        1,
        ["Each block", "Copies", "LUTs", "Flip-flops", "DSPs", "RAMs"],
        &blocks.chain(totals).collect::<Vec<_>>(),
    )
}
