//! Memory files: the figures of a DRAM and its controller.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use mandelpipe_constraints::text::unknown_key;
use mandelpipe_sim::{DramFigures, DramUse};
use serde::Serialize;

use crate::error::require;
use crate::setting::MEMORY;
use crate::system::files::{AssignedValue, Assignment};
use crate::text::{grouped, path_word, percent};
use crate::{Design, Error, Memory, Result};

const BUILT_IN: [(&str, &str); 3] = [
    ("sdram-100", include_str!("../../data/memories/sdram-100.toml")),
    ("ddr3-800", include_str!("../../data/memories/ddr3-800.toml")),
    ("ddr4-2400", include_str!("../../data/memories/ddr4-2400.toml")),
];
/// Names a built-in memory, which has the keys that a file leaves out.
const BASE: &str = "base";
/// The largest share of the time that refresh and the other masters may take together.
const MAX_TAKEN: f64 = 0.95;

#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Real,
    Whole,
    PowerOfTwo,
}

struct MemoryKey {
    name: &'static str,
    figure: fn(&mut DramFigures) -> &mut f64,
    kind: Quantity,
    range: RangeInclusive<f64>,
}

macro_rules! keys {
    ($($name:literal $field:ident: $kind:ident $range:expr,)*) => {
        const KEYS: &[MemoryKey] =
            &[$(MemoryKey { name: $name, figure: |all| &mut all.$field, kind: Quantity::$kind, range: $range }),*];
    };
}

keys! {
    "controller-mhz" controller_mhz: Real 10.0..=2000.0,
    "phases" phases: PowerOfTwo 1.0..=8.0,
    "word-bits" word_bits: PowerOfTwo 8.0..=1024.0,
    "banks" banks: PowerOfTwo 1.0..=64.0,
    "row-bytes" row_bytes: PowerOfTwo 128.0..=65_536.0,
    "trp-ns" trp_ns: Real 1.0..=1000.0,
    "trcd-ns" trcd_ns: Real 1.0..=1000.0,
    "twr-ns" twr_ns: Real 1.0..=1000.0,
    "tras-ns" tras_ns: Real 1.0..=1000.0,
    "trfc-ns" trfc_ns: Real 1.0..=10_000.0,
    "trefi-ns" trefi_ns: Real 100.0..=1e6,
    "write-clocks" write_clocks: Whole 0.0..=1000.0,
    "resume-clocks" resume_clocks: Whole 0.0..=1000.0,
    "split-clocks" split_clocks: Whole 0.0..=1000.0,
    "others-percent" others_percent: Real 0.0..=90.0,
    "others-clocks" others_clocks: Whole 1.0..=100_000.0,
}

/// A DRAM with its controller: banks, rows, refresh, and other masters that take a share of it.
///
/// ```
/// use mandelpipe::{Design, Dram, Frame, Memory, Scene, replay};
///
/// let (design, scene) = (Design::builder().build()?, Scene::builder().resolution((256, 64)).build()?);
/// let (job, frame) = (scene.job(&design, None)?, Frame::new(256, 64, 256)?);
/// let cycles = |memory| replay(&design, &job, memory, &frame).cycles;
/// assert!(cycles(Dram::load("sdram-100")?.memory(&design, 100.0)) > 3 * cycles(Memory::unlimited(0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Dram {
    name_or_file: PathBuf,
    pub(crate) figures: DramFigures,
}

/// How a frame used a DRAM.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct DramStats {
    name: String,
    peak_gbps: f64,
    /// The shares of the frame's time that went to writing, and to refresh and the other masters.
    writing: f64,
    taken: f64,
    bank_changes: u64,
    rows_opened: u64,
}

impl Dram {
    /// `sdram-100`, `ddr3-800` or `ddr4-2400`, or the path of a memory file.
    pub fn load(name_or_file: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_file.as_ref();
        let figures = match path.to_str().and_then(built_in) {
            Some(figures) => figures,
            None if path.extension().is_none() && !path.exists() => {
                let (given, known) = (path.display(), known_names());
                return Err(Error::about(
                    MEMORY,
                    format!("{given}: expected a .toml file or one of: {known}"),
                ));
            }
            None => figures(&Assignment::read_all(path)?, path)?,
        };
        Ok(Self { name_or_file: path.into(), figures })
    }

    /// The DRAM as a design's bus sees it, when the core runs at `clock_mhz`.
    pub fn memory(&self, design: &Design, clock_mhz: f64) -> Memory {
        Memory::unlimited(0).with_dram(&self.figures, design, clock_mhz)
    }

    /// Its name or its path, as an argument for a command line.
    pub(crate) fn word(&self) -> String {
        path_word(&self.name_or_file)
    }

    pub(crate) fn stats(&self, used: DramUse, seconds: f64) -> DramStats {
        DramStats {
            name: self.name_or_file.display().to_string(),
            peak_gbps: self.figures.peak_gbps(),
            writing: used.words as f64 / (seconds * self.figures.controller_mhz * 1e6),
            taken: self.figures.share_taken(),
            bank_changes: used.bank_changes,
            rows_opened: used.rows_opened,
        }
    }
}

impl std::fmt::Display for DramStats {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let ([writing, taken], Self { name, peak_gbps, .. }) =
            ([self.writing, self.taken].map(percent), self);
        let [changes, rows] = [self.bank_changes, self.rows_opened].map(grouped);
        write!(
            f,
            "{name}, {peak_gbps:.1} GB/s at its peak: it writes for {writing} of the time, and refresh and other masters take {taken}\n\
             changes of bank: {changes}; rows opened: {rows}"
        )
    }
}

fn built_in(name: &str) -> Option<DramFigures> {
    let (name, text) = BUILT_IN.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    let read = Assignment::parse_all(text, name.as_ref()).and_then(|all| figures(&all, name.as_ref()));
    Some(read.expect("the built-in memories are tested"))
}

fn known_names() -> String {
    BUILT_IN.map(|(name, _)| name).join(", ")
}

fn figures(assignments: &[Assignment], path: &Path) -> Result<DramFigures> {
    let (mut base, mut given, mut seen) = (None, Vec::new(), Vec::new());
    for assignment in assignments {
        let (name, place) = (assignment.plain_key(), &assignment.place);
        require!(!seen.contains(&name), "{place}: {} is set twice", assignment.key);
        let text = if let AssignedValue::One(text) = &assignment.value { text.trim() } else { "" };
        if let Some(key) = KEYS.iter().find(|key| key.name == name) {
            given.push((key, key.value(text).map_err(|why| assignment.refused(&why))?));
        } else if name == BASE {
            let unknown = || assignment.refused(&format!("expected one of: {}", known_names()));
            base = Some(built_in(text).ok_or_else(unknown)?);
        } else {
            let known = KEYS.iter().map(|key| key.name).chain([BASE]);
            return Err(Error::input(format!("{place}: {}", unknown_key(&assignment.key, known))));
        }
        seen.push(name);
    }

    let (path, names) = (path.display(), KEYS.iter().map(|key| key.name));
    let missing: Vec<_> = names.filter(|name| !seen.iter().any(|seen| seen == name)).collect();
    require!(
        base.is_some() || missing.is_empty(),
        "{path}: it lacks {}; give each, or take them from one of {} with {BASE} = \"NAME\"",
        missing.join(", "),
        known_names()
    );
    let mut figures = base.unwrap_or_default();
    given.into_iter().for_each(|(key, value)| *(key.figure)(&mut figures) = value);
    require!(
        (100.0 * figures.others_share() - figures.others_percent).abs() <= 1.0,
        "{path}: turns come whole clocks apart, so with others-clocks = {} they would take {}, and not \
         others-percent = {}; give longer turns",
        figures.others_clocks,
        percent(figures.others_share()),
        figures.others_percent
    );
    require!(
        figures.share_taken() <= MAX_TAKEN,
        "{path}: refresh (trfc-ns in each trefi-ns) and others-percent take {} of the time, and may take {}",
        percent(figures.share_taken()),
        percent(MAX_TAKEN)
    );
    Ok(figures)
}

impl MemoryKey {
    fn value(&self, text: &str) -> std::result::Result<f64, String> {
        let (what, suits): (_, fn(f64) -> bool) = match self.kind {
            Quantity::Real => ("a number", |_| true),
            Quantity::Whole => ("a whole number", |number| number.fract() == 0.0),
            Quantity::PowerOfTwo => ("a power of two", |number| number.log2().fract() == 0.0),
        };
        // "1.000" might mean a thousand.
        let is_plain = self.kind == Quantity::Real || !text.ends_with(".000");
        let number =
            text.parse().ok().filter(|number| is_plain && self.range.contains(number) && suits(*number));
        number.ok_or_else(|| format!("expected {what} from {} to {}", self.range.start(), self.range.end()))
    }
}
