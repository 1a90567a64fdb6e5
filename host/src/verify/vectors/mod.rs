//! Test vectors that are applied directly to the arithmetic modules, since a rounding fault rarely changes a dwell.

mod fixed;
mod float;
mod numbers;
mod stimulus;
mod table;

use std::collections::BTreeSet;

use mandelpipe_constraints::text::fill;
use mandelpipe_hdl::{Encoding, Hierarchy, Operator};
use numbers::FloatGenerator;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use serde::Serialize;
use stimulus::Stimulus;
use table::Table;

use super::Simulator;
use super::coverage::{CoverPoint, CoverageData, VectorClass};
use super::external::{Build, BuildSpec, Instrumentation, RunOptions, Sources};
use crate::system::files::AtomicFile;
use crate::{Design, Result};

/// The number of vectors that are used to check whether an edited module gives the right results at another latency.
const STEADY_VECTORS: usize = 16;

/// Some of a design's operators, side by side in a testbench.
pub(super) struct VectorTestbench {
    operators: Vec<Operator>,
    fold: u32,
    pub build: Build,
}

/// A module's test vectors, which are the same on every run.
pub(super) struct Vectors {
    kind: String,
    table: Table,
}

/// How a module did.
#[derive(Default)]
pub(super) struct VectorRun {
    /// The indices of the vectors that gave a wrong output.
    pub wrong: BTreeSet<usize>,
    /// A description of the first wrong output, and its clock.
    pub first: Option<(String, u64)>,
    pub coverage: CoverageData,
}

/// Names and widths.
type Ports<'a> = Vec<(&'a str, u32)>;

#[derive(Serialize)]
struct BenchValues<'a> {
    core: &'a str,
    /// Each one's kind, inputs and outputs.
    modules: Vec<(&'a str, Ports<'a>, Ports<'a>)>,
}

fn build_spec<'a>(
    design: &'a Design,
    sources: &'a Sources,
    operators: &[Operator],
    instrumentation: Instrumentation,
) -> BuildSpec<'a> {
    fn ports(operator: &Operator, are_inputs: bool) -> Ports<'_> {
        let ports = operator.ports.iter().map(|(port, _)| port).filter(|port| port.is_input == are_inputs);
        ports.map(|port| (port.name.as_str(), port.bits)).collect()
    }
    let modules = operators
        .iter()
        .map(|operator| (operator.kind.as_str(), ports(operator, true), ports(operator, false)));
    let values = BenchValues { core: design.name().as_str(), modules: modules.collect() };
    let bench = fill("vectors.v", include_str!("../../../templates/vectors.v"), &values);
    BuildSpec {
        instrumentation,
        ..BuildSpec::new(design, sources, format!("{}_vectors", design.name()), bench)
    }
}

/// The operators that the Verilog still has, under their names and with their ports.
pub(super) fn reachable(design: &Design, sources: &Sources, simulator: Simulator) -> Result<Vec<Operator>> {
    let all = Hierarchy::core(design).operators();
    let fits = |operators: &[Operator]| {
        build_spec(design, sources, operators, Instrumentation::Nothing).passes_lint(simulator)
    };
    if !sources.edited || fits(&all)? {
        return Ok(all);
    }
    all.chunks(1).filter_map(|one| fits(one).map(|fits| fits.then(|| one[0].clone())).transpose()).collect()
}

impl Vectors {
    /// # Panics
    /// If the design has no such module, or a new one that nobody has written vectors for.
    pub fn new(design: &Design, kind: &str, seed: u32) -> Self {
        let (classes, random) =
            (VectorClass::of(kind, design.format()), SmallRng::seed_from_u64(seed.into()));
        let table = match Encoding::of(design.format()) {
            Encoding::Single => float::table(kind, classes, FloatGenerator::single(random)),
            Encoding::Double => float::table(kind, classes, FloatGenerator::double(random)),
            Encoding::Fixed(fraction) | Encoding::Wide(fraction) => {
                Some(fixed::table(fraction.bits(), design.fold(), classes, random))
            }
        };
        Self { kind: kind.into(), table: table.unwrap_or_else(|| panic!("there are no vectors for {kind}")) }
    }

    pub fn count(&self) -> usize {
        self.table.vectors.len()
    }

    /// The name of a vector's class.
    pub fn title(&self, index: usize) -> &'static str {
        self.table.vectors[index].0.name()
    }
}

impl VectorTestbench {
    pub fn new(
        design: &Design,
        sources: &Sources,
        simulator: Simulator,
        operators: &[Operator],
        instrumentation: Instrumentation,
    ) -> Result<Self> {
        Ok(Self {
            build: build_spec(design, sources, operators, instrumentation).build(simulator)?,
            operators: operators.into(),
            fold: design.fold(),
        })
    }

    /// Runs the vectors at these indices.
    pub fn run(
        &self,
        vectors: &Vectors,
        indices: &[usize],
        options: &RunOptions,
        vcd: Option<AtomicFile>,
    ) -> Result<VectorRun> {
        let mut run = self.simulate(vectors, indices, false, options, vcd)?;
        if run.wrong.is_empty() {
            let classes = indices.chunk_by(|&one, &next| vectors.title(one) == vectors.title(next));
            run.coverage.hit(
                classes.map(|alike| CoverPoint::arithmetic(&vectors.kind, vectors.table.vectors[alike[0]].0)),
            );
        }
        Ok(run)
    }

    /// Whether the module's results are right once they have settled, however long that takes.
    pub fn is_right_when_settled(&self, vectors: &Vectors) -> Result<bool> {
        let indices: Vec<_> = (0..STEADY_VECTORS).collect();
        Ok(self.simulate(vectors, &indices, true, &RunOptions::default(), None)?.wrong.is_empty())
    }

    fn simulate(
        &self,
        vectors: &Vectors,
        indices: &[usize],
        is_steady: bool,
        options: &RunOptions,
        vcd: Option<AtomicFile>,
    ) -> Result<VectorRun> {
        let number = self
            .operators
            .iter()
            .position(|operator| operator.kind == vectors.kind)
            .expect("it is in the bench");
        let stimulus =
            Stimulus::new(&self.operators[number], &vectors.table, indices, self.fold as usize, is_steady);
        let (mut run, mut clock) = (VectorRun::default(), 0);
        let output = self.build.run(&format!("{number}\n{}", stimulus.script), 1, options, |line| {
            let Some(printed) = line.strip_prefix("out ") else {
                return;
            };
            if let Some(error) = stimulus.check(clock, printed) {
                run.wrong.insert(error.index);
                run.first.get_or_insert((error.text, error.clock as u64));
            }
            clock += 1;
        })?;
        if clock < stimulus.clocks() && options.waves.is_none() {
            run.wrong.insert(indices[0]);
            run.first.get_or_insert(("the simulation ended before the vectors did".into(), clock as u64));
        }
        vcd.map(|file| file.copied(&output.waveform())?.commit()).transpose()?;
        run.coverage.add_code(output.code());
        Ok(run)
    }
}

#[cfg(test)]
mod tests;
