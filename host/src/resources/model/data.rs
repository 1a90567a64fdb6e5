//! The measurements that the model is fitted to, and their file.

use std::fmt;

use mandelpipe_constraints::{Family, Resources};

use crate::Design;
use crate::resources::yosys::cells::MEASURED;

const VERSION_LINE: &str = "# mandelpipe resource measurements, version 1";
const HEADING: &str = "family\tblock\tformat\tunits\tunroll\tschedule\tpipe-depth\treorder-depth\tpartition\t\
                       dwell-bits\tbus-bits\tburst-beats\taddr-bits\ttiling\tluts\tffs\tdsps\trams";

/// The block name of a whole design.
pub(super) const WHOLE: &str = "design";
pub(super) const STAGE: &str = "stage";
pub(super) const SUBMIT: &str = "submit";

/// What Yosys made of one block of a design.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Measurement {
    pub family: Family,
    pub block: &'static str,
    pub design: Design,
    pub used: Resources,
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\t{}", self.family, self.block)?;
        self.design
            .parameters()
            .iter()
            .filter(|(key, _)| key != "name")
            .try_for_each(|(_, value)| write!(f, "\t{value}"))?;
        self.used.named().iter().try_for_each(|(_, count)| write!(f, "\t{count}"))
    }
}

pub(super) fn text(measurements: &[Measurement], yosys_version: &str) -> String {
    let rows: String = measurements.iter().map(|row| format!("{row}\n")).collect();
    format!("{VERSION_LINE}\n# Made by `mandelpipe calibrate` with Yosys {yosys_version}.\n{HEADING}\n{rows}")
}

/// The rows of one family. An error starts with its line's number.
pub(super) fn parse(text: &str, family: Family) -> Result<Vec<Measurement>, String> {
    if text.lines().next().map(str::trim_end) != Some(VERSION_LINE) {
        return Err(format!("1: expected `{VERSION_LINE}`, as `mandelpipe calibrate` writes it"));
    }
    let of_others: Vec<_> =
        MEASURED.iter().filter(|&&other| other != family).map(|f| format!("{f}\t")).collect();
    let is_wanted = |line: &str| {
        let is_of_another = of_others.iter().any(|start| line.starts_with(start));
        !(line.is_empty() || line.starts_with('#') || line == HEADING || is_of_another)
    };
    let lines = (1..).zip(text.lines().map(str::trim_end)).filter(|(_, line)| is_wanted(line));
    lines
        .map(|(n, line)| row(line, family).ok_or_else(|| format!("{n}: this is not a measurement")))
        .collect()
}

fn row(line: &str, family: Family) -> Option<Measurement> {
    let mut cells = line.strip_prefix(&format!("{family}\t"))?.split('\t');
    let block = cells.next()?;
    macro_rules! next {
        ($type:ty) => {
            cells.next()?.parse::<$type>().ok()?
        };
    }
    let design = Design::builder()
        .format(next!(crate::Format))
        .units(next!(u32))
        .unroll(next!(u32))
        .schedule(next!(crate::Schedule))
        .pipe_depth(next!(u32))
        .reorder_depth(next!(u32))
        .partition(next!(crate::Partition))
        .dwell_bits(next!(u32))
        .bus_bits(next!(u32))
        .burst_beats(next!(u32))
        .addr_bits(next!(u32))
        .tiling(next!(crate::Tiling));
    let [luts, ffs, dsps, rams] = [next!(u32), next!(u32), next!(u32), next!(u32)].map(u64::from);
    Some(Measurement {
        family,
        block: [WHOLE, STAGE, SUBMIT].into_iter().find(|&known| known == block)?,
        design: design.build().ok()?,
        used: Resources { luts, ffs, dsps, rams },
    })
}
