//! The measurements that the model is fitted to, and their file: a table of tab-separated cells.

use std::fmt;

use mandelpipe_constraints::{Family, Resources};

use crate::Design;
use crate::resources::yosys::cells::CellCount;

const VERSION_LINE: &str = "# mandelpipe resource measurements, version 1";
/// The columns of rows that have no heading above them. They are the first release's, and never change.
const UNHEADED: &str = "family\tblock\tformat\tunits\tunroll\tschedule\tpipe-depth\treorder-depth\tpartition\t\
                        dwell-bits\tbus-bits\tburst-beats\taddr-bits\ttiling\tluts\tffs\tdsps\trams";
const LABELS: [&str; 2] = ["family", "block"];
const COUNTS: [&str; 4] = ["luts", "ffs", "dsps", "rams"];
/// How a count of DSPs may end.
const HALF: &str = ".5";

/// The block name of a whole design.
pub(super) const WHOLE: &str = "design";
pub(super) const STAGE: &str = "stage";
pub(super) const SUBMIT: &str = "submit";
/// A whole design as Vivado or Quartus counted it: alone, and with a board's shell.
pub(super) const VENDOR: &str = "vendor";
pub(super) const VENDOR_BOARD: &str = "vendor-board";

/// What Yosys, or a vendor's tool, made of one block of a design.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Measurement {
    pub family: Family,
    pub block: &'static str,
    pub design: Design,
    pub used: CellCount,
}

/// The parameters that can change a count, as key and value.
fn parameters(design: &Design) -> impl Iterator<Item = (String, String)> {
    let rows = design.parameters().into_iter().zip(Design::TABLE);
    rows.filter(|(_, parameter)| parameter.is_modelled).map(|(value, _)| value)
}

fn parameter_keys() -> Vec<String> {
    parameters(&Design::builder().build().expect("the defaults build")).map(|(key, _)| key).collect()
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\t{}", self.family, self.block)?;
        parameters(&self.design).try_for_each(|(_, value)| write!(f, "\t{value}"))?;
        let Resources { luts, ffs, rams, .. } = *self.used;
        write!(f, "\t{luts}\t{ffs}\t{}\t{rams}", self.used.half_dsps() as f64 / 2.0)
    }
}

pub(super) fn heading() -> String {
    [LABELS.join("\t"), parameter_keys().join("\t"), COUNTS.join("\t")].join("\t")
}

pub(super) fn text(measurements: &[Measurement], yosys_version: &str) -> String {
    let heading = heading();
    let rows: String = measurements.iter().map(|row| format!("{row}\n")).collect();
    format!("{VERSION_LINE}\n# Made by `mandelpipe calibrate` with Yosys {yosys_version}.\n{heading}\n{rows}")
}

/// The rows of one family. An error starts with its line's number.
///
/// A heading holds until the next, so that tables can be joined end to end.
pub(super) fn parse(text: &str, family: Family) -> Result<Vec<Measurement>, String> {
    if text.lines().next().and_then(|line| cells(line).next()) != Some(VERSION_LINE) {
        return Err(format!("1: expected `{VERSION_LINE}`, as `mandelpipe calibrate` writes it"));
    }
    let families: Vec<_> = Family::ALL.iter().map(|&known| (known.to_string(), known)).collect();
    let (mut columns, mut rows) = (Columns::new(UNHEADED)?, Vec::new());
    for (number, line) in (1..).zip(text.lines()) {
        if cells(line).find(|cell| !cell.is_empty()).is_none_or(|first| first.starts_with('#')) {
            continue;
        }
        let not_a_row = |why: String| format!("{number}: this is not a measurement: {why}");
        let named = cells(line).nth(columns.family).unwrap_or_default();
        match families.iter().find(|(name, _)| name == named) {
            Some(&(_, own)) if own == family => rows.push(columns.row(line, family).map_err(not_a_row)?),
            Some(_) => {}
            None if is_heading(line) => {
                columns = Columns::new(line).map_err(|why| format!("{number}: {why}"))?
            }
            None if !line.contains('\t') => return Err(not_a_row("it has no tabs between its cells".into())),
            None => return Err(not_a_row(wrong_cell("family", named))),
        }
    }
    Ok(rows)
}

/// Without the quotes that a spreadsheet may add.
fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split('\t').map(|cell| cell.trim().trim_matches('"'))
}

fn is_heading(line: &str) -> bool {
    cells(line).any(|cell| LABELS.iter().chain(&COUNTS).any(|name| name.eq_ignore_ascii_case(cell)))
}

fn wrong_cell(column: &str, cell: &str) -> String {
    match cell {
        "" => format!("it has no `{column}`"),
        _ => format!("`{column}` can't be {:?}", cell.chars().take(40).collect::<String>()),
    }
}

/// Where each value is in a row.
struct Columns {
    family: usize,
    block: usize,
    /// In the order of [`COUNTS`].
    counts: [usize; 4],
    /// A parameter that has no column takes its default, so a table outlives the adding of parameters.
    parameters: Vec<(String, usize)>,
}

impl Columns {
    fn new(heading: &str) -> Result<Self, String> {
        let names: Vec<_> = cells(heading).map(|name| name.to_lowercase().replace(['_', ' '], "-")).collect();
        let keys = parameter_keys();
        let known = || LABELS.into_iter().chain(keys.iter().map(String::as_str)).chain(COUNTS);
        for (place, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            if !known().any(|known| known == name) {
                let known: Vec<_> = known().collect();
                return Err(format!("unknown column `{name}`; expected any of: {}", known.join(", ")));
            }
            if names[..place].contains(name) {
                return Err(format!("there are two columns `{name}`"));
            }
        }
        let place = |wanted: &str| names.iter().position(|name| name == wanted);
        let required = |wanted| place(wanted).ok_or_else(|| format!("there is no column `{wanted}`"));
        let ([family, block], [luts, ffs, dsps, rams]) = (LABELS.map(required), COUNTS.map(required));
        Ok(Self {
            family: family?,
            block: block?,
            counts: [luts?, ffs?, dsps?, rams?],
            parameters: keys.iter().filter_map(|key| Some((key.clone(), place(key)?))).collect(),
        })
    }

    fn row(&self, line: &str, family: Family) -> Result<Measurement, String> {
        let cells: Vec<_> = cells(line).collect();
        let cell = |place: usize| cells.get(place).copied().unwrap_or_default();
        let block =
            [WHOLE, STAGE, SUBMIT, VENDOR, VENDOR_BOARD].into_iter().find(|&known| known == cell(self.block));
        let block = block.ok_or_else(|| wrong_cell("block", cell(self.block)))?;
        let mut design = Design::builder();
        for (key, place) in &self.parameters {
            design = design.parameter(key, cell(*place)).ok_or_else(|| wrong_cell(key, cell(*place)))?;
        }
        let [luts, ffs, dsps, rams] = std::array::from_fn(|n| {
            let count = cell(self.counts[n]);
            let whole = if COUNTS[n] == "dsps" { count.strip_suffix(HALF).unwrap_or(count) } else { count };
            whole.parse::<u32>().map(u64::from).map_err(|_| wrong_cell(COUNTS[n], count))
        });
        let half = u64::from(cell(self.counts[2]).ends_with(HALF));
        Ok(Measurement {
            family,
            block,
            design: design.build().map_err(|error| error.to_string())?,
            used: CellCount::new(Resources { luts: luts?, ffs: ffs?, dsps: dsps?, rams: rams? }, half),
        })
    }
}
