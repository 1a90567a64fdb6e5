//! Measuring a design with Yosys.

pub(crate) mod cells;

use cells::CellCount;
use mandelpipe_constraints::fabric::Fabric;
use mandelpipe_constraints::{Family, Resources};
use mandelpipe_hdl::{Hierarchy, Tree};
use serde_json::Value;

use crate::system::files::Scratch;
use crate::system::tools::{InstalledTool, YOSYS};
use crate::{Design, Error, Name, Result};

/// Above this size the design is not synthesised whole, which would take hours.
const LARGEST_FLAT_LUTS: u64 = 100_000;

/// A kind of block: its resources, and how many of it the design has.
pub(crate) struct Block {
    pub name: &'static str,
    pub each: CellCount,
    pub copies: u64,
}

pub(crate) struct Synthesis {
    pub blocks: Vec<Block>,
    /// One unrolled iteration.
    pub stage: Resources,
    pub total: Resources,
    /// Whether `total` is from the flattened design. If not, it is the sum of the blocks.
    pub is_flat: bool,
    /// What surrounds the core on a board. It is not in `total`.
    pub shell: Option<Resources>,
}

impl Synthesis {
    /// All that goes into the part.
    pub fn with_shell(&self) -> Resources {
        self.total + self.shell.unwrap_or_default()
    }
}

pub(crate) struct Yosys {
    pub tool: InstalledTool,
    family: Family,
}

impl Yosys {
    pub fn find(family: Family) -> Result<Self> {
        Ok(Self { tool: YOSYS.find()?, family })
    }

    pub fn for_family(&self, family: Family) -> Self {
        Self { tool: self.tool.clone(), family }
    }

    pub fn version(&self) -> &str {
        &self.tool.version
    }

    /// Measures a design whose core is in these files. The result has no shell.
    pub fn measure(&self, design: &Design, core: &[(String, String)]) -> Result<Synthesis> {
        let (blocks, sum) = self.blocks(design, core)?;
        let is_flat = sum.luts <= LARGEST_FLAT_LUTS;
        let total = *if is_flat { self.flattened(design, core)? } else { sum };
        let stage =
            blocks.iter().find(|block| block.name == "stage").map(|block| *block.each).unwrap_or_default();
        Ok(Synthesis { blocks, stage, total, is_flat, shell: None })
    }

    /// A board's shell at 100 MHz and 1 Mbaud. Other rates change only a few counters' lengths.
    pub fn shell(&self, design: &Design) -> Result<Resources> {
        self.around_core(design, &sources(Hierarchy::shell(design, 100_000_000, 100)), "shell")
    }

    /// The module `<name>_<kind>`, with the core as a black box.
    pub fn around_core(&self, design: &Design, files: &[(String, String)], kind: &str) -> Result<Resources> {
        let (top, before) = (format!("{}_{kind}", design.name()), format!("blackbox {}", design.name()));
        Ok(*self.count(&self.statistics(&with_model(design, files), &top, &before)?, &top)?)
    }

    /// Each kind of block, synthesised once and on its own, and the sum over all their instances. Edited Verilog may lack
    /// some kinds.
    fn blocks(&self, design: &Design, core: &[(String, String)]) -> Result<(Vec<Block>, CellCount)> {
        let units = u64::from(design.units());
        // What a unit holds beside its three stages is its two pipes.
        let mut kinds = [
            ("control", "control", 1),
            ("planner", "planner", 1),
            ("arbiter", "arbiter", 1),
            ("relay", "relay", units),
            ("submit", "submit", units),
            ("pipes", "unit", units),
            ("calculate", "calculate", units),
            ("stage", "stage", units * u64::from(design.unroll())),
            ("writeback", "writeback", units),
        ]
        .map(|(name, module, copies)| (name, module.to_string(), copies))
        .to_vec();
        kinds.extend(tree_blocks(design));
        let top = design.name().as_str();
        let kept: Vec<_> = kinds.iter().map(|(_, module, _)| format!("{top}_{module}")).collect();
        let modules = self.statistics(&with_model(design, core), top, &keep(&kept))?;
        let block = |((name, _, copies), module): ((&'static str, String, u64), String)| {
            Some(Block { name, each: cells::count(self.family, &modules, &module)?, copies })
        };
        // The counters and their adders are all that is flattened into the top module.
        let counters = design.counters().then(|| (("counters", String::new(), 1), top.to_string()));
        self.count(&modules, top)?;
        let blocks = kinds.into_iter().zip(kept).chain(counters).filter_map(block).collect();
        Ok((blocks, cells::count_with_instances(self.family, &modules, top)))
    }

    /// The whole design, flattened.
    pub fn flat(&self, design: &Design) -> Result<CellCount> {
        self.flattened(design, &sources(Hierarchy::core(design)))
    }

    fn flattened(&self, design: &Design, core: &[(String, String)]) -> Result<CellCount> {
        let top = design.name().as_str();
        self.count(&self.statistics(&with_model(design, core), top, "")?, top)
    }

    /// The same block of several designs, each on its own but all in one run.
    pub fn each(&self, block: &str, designs: &[Design]) -> Result<Vec<CellCount>> {
        let (mut files, mut kept, mut instances) = (Vec::new(), Vec::new(), String::new());
        for (n, design) in designs.iter().enumerate() {
            let name: Name = format!("design{n}").parse().expect("it is an identifier");
            let top = format!("{name}.v");
            kept.push(format!("{name}_{block}"));
            let named = design.to_builder().name(name).build()?;
            files.extend(
                with_model(&named, &sources(Hierarchy::core(&named)))
                    .into_iter()
                    .filter(|(file, _)| *file != top),
            );
            instances += &format!("(* keep *) {} block{n} ();\n", kept[n]);
        }
        files.push(("all.v".into(), format!("module all;\n{instances}endmodule\n")));
        let modules = self.statistics(&files, "all", &keep(&kept))?;
        kept.iter().map(|module| self.count(&modules, module)).collect()
    }

    fn count(&self, modules: &Value, name: &str) -> Result<CellCount> {
        cells::count(self.family, modules, name)
            .ok_or_else(|| Error::Environment(format!("Yosys's statistics have no module {name}")))
    }

    /// Runs a command and then the family's flow, and returns each module's cells.
    fn statistics(&self, files: &[(String, String)], top: &str, before: &str) -> Result<Value> {
        let scratch = Scratch::new()?;
        files.iter().try_for_each(|(name, text)| scratch.write(name, text))?;
        let names: Vec<_> =
            files.iter().map(|(name, _)| name.as_str()).filter(|name| name.ends_with(".v")).collect();
        let mapper = Fabric::of(self.family).mapper();
        let flow = format!("{}\n{}", mapper.command.replace("TOP", top), mapper.afterwards);
        let stat = "tee -q -o stat.json stat -json";
        scratch
            .write("script.ys", format!("read_verilog {}\n{before}\n{flow}\n{stat}\n", names.join(" ")))?;
        self.tool.run_to_success(scratch.path(), &["-q", "-s", "script.ys"])?;
        cells::modules(&scratch.read("stat.json")?).ok_or_else(|| {
            Error::Environment(format!("can't understand Yosys {}'s statistics", self.version()))
        })
    }
}

fn sources(hierarchy: Hierarchy) -> Vec<(String, String)> {
    hierarchy.verilog().into_iter().map(|file| (file.name, file.text)).collect()
}

/// Adds our model of the design's primitive, which to synthesis is an empty module, unless the files have their own.
fn with_model(design: &Design, files: &[(String, String)]) -> Vec<(String, String)> {
    let model = design.primitive_model().filter(|model| files.iter().all(|(name, _)| *name != model.name));
    files.iter().cloned().chain(model.map(|file| (file.name, file.text))).collect()
}

/// The name, the module and the copies of each block between the arbiter and the units' relays.
fn tree_blocks(design: &Design) -> Vec<(&'static str, String, u64)> {
    let tree = Tree::of(design);
    let mut blocks = vec![
        ("crossing", "crossing".into(), design.dies() * tree.crossing_registers()),
        ("group relay", "group_relay".into(), tree.groups()),
    ];
    for tier in tree.tiers().skip(1) {
        let (most, name) = (tier.fan_in(), if tier.below().is_some() { "die's branch" } else { "branch" });
        let smaller = most * tier.nodes() - tier.all_children();
        blocks.push((name, tier.kind(most), tier.nodes() - smaller));
        blocks.push(("smaller branch", tier.kind(most - 1), smaller));
    }
    blocks
        .into_iter()
        .filter(|&(.., copies)| copies > 0)
        .map(|(name, kind, copies)| (name, kind, copies.into()))
        .collect()
}

/// The command that keeps these modules from being flattened into their parents.
fn keep(modules: &[String]) -> String {
    format!("setattr -mod -set keep_hierarchy 1 {}", modules.join(" "))
}
