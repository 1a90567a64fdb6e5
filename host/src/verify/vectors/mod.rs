//! Vectors straight into the arithmetic's modules, since a fault in rounding rarely changes a dwell.

mod fixed;
mod float;
mod numbers;
mod stream;
mod table;

use std::collections::BTreeSet;

use mandelpipe_constraints::text::fill;
use mandelpipe_hdl::{Encoding, Hierarchy, Operator};
use numbers::Floats;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use serde::Serialize;
use stream::Stream;
use table::Table;

use super::Simulator;
use super::coverage::{Point, Tally, Trait};
use super::external::{Build, Instrument, Recipe, Sources, Take};
use crate::system::files::AtomicFile;
use crate::{Design, Result};

/// The vectors with which an edited module shows that it does the same work in another time.
const STEADY_VECTORS: usize = 16;

/// Some of a design's operators, side by side in a testbench.
pub(super) struct VectorBench {
    operators: Vec<Operator>,
    fold: u32,
    build: Build,
}

/// A module's vectors, the same every time.
pub(super) struct Vectors {
    kind: String,
    table: Table,
}

/// How a module did.
#[derive(Default)]
pub(super) struct VectorRun {
    /// The indices of the vectors that gave a wrong output.
    pub wrong: BTreeSet<usize>,
    /// The first of them in words, and its clock.
    pub first: Option<(String, u64)>,
    pub tally: Tally,
}

/// Names and widths.
type Ports<'a> = Vec<(&'a str, u32)>;

#[derive(Serialize)]
struct BenchValues<'a> {
    core: &'a str,
    /// Each one's kind, inputs and outputs.
    modules: Vec<(&'a str, Ports<'a>, Ports<'a>)>,
}

fn recipe<'a>(
    design: &'a Design,
    sources: &'a Sources,
    operators: &[Operator],
    instrument: Instrument,
) -> Recipe<'a> {
    fn ports(operator: &Operator, are_inputs: bool) -> Ports<'_> {
        let ports = operator.ports.iter().map(|(port, _)| port).filter(|port| port.is_input == are_inputs);
        ports.map(|port| (port.name.as_str(), port.bits)).collect()
    }
    let modules = operators
        .iter()
        .map(|operator| (operator.kind.as_str(), ports(operator, true), ports(operator, false)));
    let values = BenchValues { core: design.name().as_str(), modules: modules.collect() };
    let bench = fill("vectors.v", include_str!("../../../templates/vectors.v"), &values);
    Recipe {
        design,
        sources,
        top: format!("{}_vectors", design.name()),
        bench,
        defines: &[],
        instrument,
        uncounted: Vec::new(),
    }
}

/// The operators that the Verilog still has, under their names and with their ports.
pub(super) fn reachable(design: &Design, sources: &Sources, simulator: Simulator) -> Result<Vec<Operator>> {
    let all = Hierarchy::core(design).operators();
    let fits =
        |operators: &[Operator]| recipe(design, sources, operators, Instrument::Nothing).is_sound(simulator);
    if !sources.edited || fits(&all)? {
        return Ok(all);
    }
    all.chunks(1).filter_map(|one| fits(one).map(|fits| fits.then(|| one[0].clone())).transpose()).collect()
}

impl Vectors {
    /// # Panics
    /// If the design has no such module, or a new one that nobody has written vectors for.
    pub fn new(design: &Design, kind: &str, seed: u32) -> Self {
        let (traits, random) = (Trait::of(kind, design.format()), SmallRng::seed_from_u64(seed.into()));
        let table = match Encoding::of(design.format()) {
            Encoding::Single => float::table(kind, traits, Floats::single(random)),
            Encoding::Double => float::table(kind, traits, Floats::double(random)),
            Encoding::Fixed(fraction) | Encoding::Wide(fraction) => {
                Some(fixed::table(fraction.bits(), design.fold(), traits, random))
            }
        };
        Self { kind: kind.into(), table: table.unwrap_or_else(|| panic!("there are no vectors for {kind}")) }
    }

    pub fn count(&self) -> usize {
        self.table.vectors.len()
    }

    /// What a vector is meant to try.
    pub fn title(&self, index: usize) -> &'static str {
        self.table.vectors[index].0.name()
    }
}

impl VectorBench {
    pub fn new(
        design: &Design,
        sources: &Sources,
        simulator: Simulator,
        operators: &[Operator],
        instrument: Instrument,
    ) -> Result<Self> {
        Ok(Self {
            build: recipe(design, sources, operators, instrument).build(simulator)?,
            operators: operators.into(),
            fold: design.fold(),
        })
    }

    pub fn version(&self) -> &str {
        &self.build.version
    }

    pub fn warning(&self) -> Option<&str> {
        self.build.warning.as_deref()
    }

    /// Runs the vectors at these indices.
    pub fn run(
        &self,
        vectors: &Vectors,
        indices: &[usize],
        take: &Take,
        vcd: Option<AtomicFile>,
    ) -> Result<VectorRun> {
        let mut run = self.stream(vectors, indices, false, take, vcd)?;
        if run.wrong.is_empty() {
            let traits = indices.chunk_by(|&one, &next| vectors.title(one) == vectors.title(next));
            run.tally
                .hit(traits.map(|alike| Point::arithmetic(&vectors.kind, vectors.table.vectors[alike[0]].0)));
        }
        Ok(run)
    }

    /// Whether the module's results are right once they have settled, however long that takes.
    pub fn is_right_at_rest(&self, vectors: &Vectors) -> Result<bool> {
        let indices: Vec<_> = (0..STEADY_VECTORS).collect();
        Ok(self.stream(vectors, &indices, true, &Take::default(), None)?.wrong.is_empty())
    }

    fn stream(
        &self,
        vectors: &Vectors,
        indices: &[usize],
        is_steady: bool,
        take: &Take,
        vcd: Option<AtomicFile>,
    ) -> Result<VectorRun> {
        let number = self
            .operators
            .iter()
            .position(|operator| operator.kind == vectors.kind)
            .expect("it is in the bench");
        let stream =
            Stream::new(&self.operators[number], &vectors.table, indices, self.fold as usize, is_steady);
        let (mut run, mut clock) = (VectorRun::default(), 0);
        let remains = self.build.run(&format!("{number}\n{}", stream.script), 1, take, |line| {
            let Some(printed) = line.strip_prefix("out ") else {
                return;
            };
            if let Some(slip) = stream.judge(clock, printed) {
                run.wrong.insert(slip.index);
                run.first.get_or_insert((slip.text, slip.clock as u64));
            }
            clock += 1;
        })?;
        if clock < stream.clocks() && take.waves.is_none() {
            run.wrong.insert(indices[0]);
            run.first.get_or_insert(("the simulation ended before the vectors did".into(), clock as u64));
        }
        vcd.map(|draft| draft.copied(&remains.waveform())?.commit()).transpose()?;
        run.tally.add_code(remains.code());
        Ok(run)
    }
}

#[cfg(test)]
mod tests;
