//! Running Yosys on each format's stage and on a spread of whole designs.

use std::path::Path;

use mandelpipe_constraints::Family;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use super::blocks::shortest_line;
use super::data::{self, Measurement, STAGE, SUBMIT, VENDOR, VENDOR_BOARD, WHOLE};
use super::wide;
use crate::resources::yosys::Yosys;
use crate::resources::yosys::cells::stand_in;
use crate::system::files::read_settings;
use crate::{Design, Error, Format, Operators, Partition, Progress, Result, Schedule, Skip, Tiling};

/// Blocks that share a run. Yosys takes longer to load its cells than to map a small stage.
const BLOCKS_PER_RUN: usize = 6;

/// For so many whole designs, one more has hard operators.
const DESIGNS_PER_HARD: u32 = 6;

/// The Yosys runs of a calibration.
pub(crate) struct Calibration {
    runs: Vec<(Family, &'static str, Vec<Design>)>,
}

impl Calibration {
    /// With no formats it measures all up to 64 bits, and a sample of the wider ones.
    pub fn new(families: &[Family], formats: &[Format], designs: u32) -> Self {
        // The widest come first, since they take longest.
        let wanted = Format::all()
            .rev()
            .filter(|format| !format.is_wide() && (formats.is_empty() || formats.contains(format)));
        let (fixed, floats): (Vec<_>, Vec<_>) = wanted.partition(|format| matches!(format, Format::Fixed(_)));
        let mut runs = Vec::new();
        for &family in families {
            let usual = |&format: &Format| {
                Design::builder().format(format).tiling(family.tiling()).build().expect("the defaults build")
            };
            let [fixed, floats] =
                [&fixed, &floats].map(|formats| formats.iter().map(usual).collect::<Vec<_>>());
            let wide = wide::to_measure(formats, family.tiling());
            runs.extend(wide.iter().map(|design| (family, STAGE, vec![design.clone()])));
            if !floats.is_empty() {
                runs.extend([STAGE, SUBMIT].map(|block| (family, block, floats.clone())));
            }
            let stages = [fixed.clone(), fixed.iter().filter_map(with_a_third_product).collect()].concat();
            runs.extend(stages.chunks(BLOCKS_PER_RUN).map(|some| (family, STAGE, some.to_vec())));
            let mut random = SmallRng::seed_from_u64(1);
            runs.extend((0..designs).map(|n| (family, WHOLE, vec![sample(family, formats, n, &mut random)])));
            // Each float needs its line, and any table needs one whole design.
            let lines = floats.iter().chain(&fixed).chain(&wide).take(floats.len().max(1));
            runs.extend(lines.map(|design| (family, WHOLE, vec![shortest_line(design)])));
            if let Some(hard) = floats.iter().find_map(|design| with_hard_operators(family, design)) {
                runs.extend([STAGE, SUBMIT].map(|block| (family, block, vec![hard.clone()])));
                let samples =
                    (0..designs / DESIGNS_PER_HARD).map(|n| sample(family, &[Format::F32], n, &mut random));
                let whole_designs = samples.filter_map(|design| with_hard_operators(family, &design));
                runs.extend(
                    whole_designs.chain([shortest_line(&hard)]).map(|design| (family, WHOLE, vec![design])),
                );
            }
        }
        Self { runs }
    }

    /// What must stay of the table at `path`, if there is one, as text to follow the new counts. That is every
    /// vendor's build, and Yosys's rows for the families and formats that this doesn't measure.
    pub fn kept_of(&self, path: &Path) -> Result<String> {
        let table = if path.is_file() { read_settings(path)? } else { String::new() };
        if table.trim().is_empty() {
            return Ok(String::new());
        }
        let is_measured = |row: &Measurement| {
            let runs = self.runs.iter().filter(|(family, ..)| *family == row.family);
            runs.flat_map(|(.., designs)| designs).any(|design| design.format() == row.design.format())
        };
        let is_kept = |row: &&Measurement| [VENDOR, VENDOR_BOARD].contains(&row.block) || !is_measured(row);
        let mut kept = String::new();
        for &family in Family::ALL {
            let rows = data::parse(&table, family)
                .map_err(|why| Error::input(format!("{}:{why}", path.display())))?;
            kept.extend(rows.iter().filter(is_kept).map(|row| format!("{row}\n")));
        }
        Ok(if kept.is_empty() {
            kept
        } else {
            format!("# These rows were kept from the earlier table.\n{kept}")
        })
    }

    pub fn runs(&self) -> u64 {
        self.runs.len() as u64
    }

    /// Does the runs, and returns the text of a measurements file.
    pub fn measure(&self, progress: Progress<'_>, warn: impl Fn(Option<&str>)) -> Result<String> {
        let found = Yosys::find(Family::ALL[0])?;
        warn(found.tool.warning.as_deref());
        let run = |(n, &(family, block, ref designs)): (usize, &(Family, &'static str, Vec<Design>))| {
            let yosys = found.for_family(family);
            let used =
                if block == WHOLE { vec![yosys.flat(&designs[0])?] } else { yosys.each(block, designs)? };
            progress(1);
            let row = |(design, used)| Measurement { family, block, design, used };
            Ok((n, designs.iter().cloned().zip(used).map(row).collect::<Vec<_>>()))
        };
        // A bridge hands the runs out one by one, which keeps every thread busy to the end.
        let mut done = self.runs.iter().enumerate().par_bridge().map(run).collect::<Result<Vec<_>>>()?;
        done.sort_by_key(|&(n, _)| n);
        Ok(data::text(&done.into_iter().flat_map(|(_, rows)| rows).collect::<Vec<_>>(), found.version()))
    }
}

/// The design with the portable tiling, if its own has only two products a stage. That is the other way to
/// share a stage between DSPs and LUTs.
fn with_a_third_product(design: &Design) -> Option<Design> {
    design
        .tiling()
        .has_two_products(design.format())
        .then(|| design.to_builder().tiling(Tiling::Portable).build().expect("any tiling builds"))
}

/// The design as it is in a family that has hard operators and is counted as this one, if there is any.
fn with_hard_operators(counted: Family, design: &Design) -> Option<Design> {
    let others = Family::ALL.iter().filter(|&&family| stand_in(family) == Some(counted));
    let tiling = others.into_iter().find_map(|family| family.hard_tiling())?;
    design.to_builder().operators(Operators::Hard).tiling(tiling).build().ok()
}

/// A design that differs from the others in everything, and is small enough to synthesise quickly.
fn sample(family: Family, formats: &[Format], n: u32, random: &mut SmallRng) -> Design {
    let fraction = if n % 5 == 4 { random.gen_range(24..=48) } else { random.gen_range(8..24) };
    let format = match n % 24 {
        _ if !formats.is_empty() => formats[n as usize % formats.len()],
        11 => Format::F64,
        _ if n % 4 == 2 => Format::F32,
        _ => Format::fixed(fraction).expect("the fraction is in range"),
    };
    let most_stages = if format == Format::F32 { 6 } else { (9000 / format.bits().pow(2)).clamp(2, 16) };
    let mut pick = |options: &[u32]| *options.choose(random).expect("there are options");
    let (units, unroll) = loop {
        let shape = (pick(&[1, 1, 2, 2, 3, 4, 6, 9]), pick(&[1, 2, 3, 4, 6, 8, 16]));
        if shape.0 * shape.1 <= most_stages {
            break shape;
        }
    };
    // 0 stands for the default.
    let given = |value: u32| (value > 0).then_some(value);
    let design = Design::builder()
        .format(format)
        .tiling(family.tiling())
        .units(units)
        .unroll(unroll)
        .schedule(if pick(&[0, 1, 1, 1]) == 0 { Schedule::Line } else { Schedule::Ring })
        .partition(if pick(&[0, 1, 1, 1]) == 0 { Partition::Block } else { Partition::Interleaved })
        .pipe_depth(pick(&[1, 2, 5, 16, 16, 32, 48, 200, 1024]))
        .reorder_depth(given(pick(&[0, 0, 0, 32, 128, 1024, 4096])))
        .dwell_bits(pick(&[8, 16, 16, 32]))
        .bus_bits(given(pick(&[0, 0, 0, 32, 64, 128, 256, 512])))
        .burst_beats(pick(&[2, 8, 16, 16, 16, 32, 64]))
        .addr_bits(pick(&[20, 32, 32, 64]));
    // Seven is prime to the periods of the formats, so each meets every short cut.
    let skip = [Skip::None, Skip::All, Skip::None, Skip::Repeats, Skip::Interior, Skip::None, Skip::All]
        [n as usize % 7];
    design.clone().skip(skip).build().or_else(|_| design.build()).expect("only a line refuses a short cut")
}
