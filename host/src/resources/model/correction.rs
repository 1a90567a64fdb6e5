//! The last step of an estimate: scaling it by what Vivado or Quartus counted in a build.
//!
//! A table holds only the vendor's counts. They are set against its own estimates as it is read, so a
//! correction stays true to the build when the rows under it change.

use std::path::Path;

use mandelpipe_constraints::{Resources, Target};

use super::data::{self, Measurement, VENDOR, VENDOR_BOARD};
use super::{BUILT_IN, Model};
use crate::error::require;
use crate::setting::MODEL;
use crate::system::files::read_settings;
use crate::{Design, Error, Result};

/// A design that a vendor's tool has built.
#[derive(Clone)]
struct CountedBuild {
    design: Design,
    has_shell: bool,
    counted: Resources,
    /// What the model makes of the same, uncorrected.
    estimated: Resources,
}

/// The builds of one family. With none, it changes nothing.
#[derive(Clone, Default)]
pub(super) struct Correction(Vec<CountedBuild>);

fn stages(design: &Design) -> f64 {
    f64::from(design.units() * design.unroll())
}

/// Whether their stages have the same multipliers, which a vendor's tool then packs in the same way.
fn has_same_arithmetic(one: &Design, other: &Design) -> bool {
    let arithmetic = |design: &Design| (design.format(), design.tiling(), design.operators(), design.fold());
    arithmetic(one) == arithmetic(other)
}

impl Correction {
    /// From a table's text and its model, which is not yet corrected. An error starts with a line's number.
    pub fn of(text: &str, model: &Model) -> std::result::Result<Self, String> {
        let is_usable = |row: &Measurement| {
            [VENDOR, VENDOR_BOARD].contains(&row.block) && model.require(&row.design).is_ok()
        };
        let build = |Measurement { block, design, used, .. }| {
            let has_shell = block == VENDOR_BOARD;
            CountedBuild {
                estimated: model.uncorrected(&design, has_shell),
                design,
                has_shell,
                counted: *used,
            }
        };
        // Of two rows for one build, as in tables that were joined, the later is found first.
        Ok(Self(data::parse(text, model.family)?.into_iter().rev().filter(is_usable).map(build).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, design: &Design, has_shell: bool, estimate: Resources) -> Resources {
        let Some(build) = self.nearest(design, has_shell) else {
            return estimate;
        };
        Resources {
            luts: build.scaled(design, estimate.luts, |it| it.luts),
            ffs: build.scaled(design, estimate.ffs, |it| it.ffs),
            dsps: self.dsps(design, estimate.dsps),
            // RAMs that the model knows nothing of are taken for delay lines, which every stage has.
            rams: match build.counted.rams > build.estimated.rams {
                true => estimate.rams + build.excess(design, |it| it.rams),
                false => build.scaled(design, estimate.rams, |it| it.rams),
            },
        }
    }

    /// A shell has none, so they are the same with it and without.
    pub fn dsps(&self, design: &Design, estimate: u64) -> u64 {
        let build = self.nearest(design, false).filter(|build| has_same_arithmetic(&build.design, design));
        build.map_or(estimate, |build| build.scaled(design, estimate, |it| it.dsps))
    }

    /// The build of this very design, or else the nearest in size, of the same arithmetic if there is any.
    fn nearest(&self, design: &Design, has_shell: bool) -> Option<&CountedBuild> {
        self.0.iter().min_by_key(|build| {
            let [own, other] = [&build.design, design].map(stages);
            // Positive floats are in the same order as their bits.
            let ratio = (own.max(other) / own.min(other)).to_bits();
            let is_same = own == other && build.is_of(design);
            (!has_same_arithmetic(&build.design, design), ratio, !is_same, build.has_shell != has_shell)
        })
    }
}

impl CountedBuild {
    /// A table has no names.
    fn is_of(&self, design: &Design) -> bool {
        self.design == unnamed(design)
    }

    /// An estimate for another design, in the ratio that this one was counted to its own.
    fn scaled(&self, design: &Design, estimate: u64, of: fn(Resources) -> u64) -> u64 {
        match of(self.estimated) {
            0 => estimate + self.excess(design, of),
            own => (estimate as f64 * of(self.counted) as f64 / own as f64).round() as u64,
        }
    }

    /// What was counted beyond the estimate, for as many stages as another design has.
    fn excess(&self, design: &Design, of: fn(Resources) -> u64) -> u64 {
        let excess = of(self.counted).saturating_sub(of(self.estimated));
        (excess as f64 * stages(design) / stages(&self.design)).round() as u64
    }
}

fn unnamed(design: &Design) -> Design {
    design.to_builder().name(None).build().expect("any design builds under the usual name")
}

/// The text of the table at `path`, or of the built-in one if there is none, with a build's counts in it.
pub(crate) fn corrected_table(
    path: &Path,
    target: &Target,
    design: &Design,
    used: Resources,
) -> Result<String> {
    let text = if path.exists() { read_settings(path)? } else { BUILT_IN.into() };
    let at_line = |why: String| Error::input(format!("{}:{why}", path.display()));
    let model = Model::parse(&text, target.family).map_err(at_line)?;
    let model = Model { origin: path.display().to_string(), ..model };
    model.require(design)?;
    let tiling = design.tiling();
    require!(
        model.knows_tiling_of(design),
        MODEL,
        "{}: it has no {} stage with the {tiling} tiling for {}, so this build can't correct it",
        path.display(),
        design.format(),
        target.family
    );
    let block = if target.has_shell_for(design) { VENDOR_BOARD } else { VENDOR };
    with_row(&text, &Measurement { family: target.family, block, design: unnamed(design), used: used.into() })
        .map_err(at_line)
}

/// The table with this row at its end, in place of any for the same build. Every other line stays as it is.
pub(super) fn with_row(text: &str, row: &Measurement) -> std::result::Result<String, String> {
    let rows = |text: &str| data::parse(text, row.family);
    let mut kept = String::new();
    for line in text.split_inclusive('\n') {
        // Only the headings above a line say what its cells mean.
        let above = line.contains(row.block).then(|| rows(&kept)).transpose()?;
        let start = kept.len();
        kept += line;
        if let Some(above) = above {
            let is_same_build = |own: &Measurement| (own.block, &own.design) == (row.block, &row.design);
            if rows(&kept)?.get(above.len()).is_some_and(is_same_build) {
                kept.truncate(start);
            }
        }
    }
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if !kept.ends_with('\n') {
        kept += end;
    }
    let (bare, headed) = (format!("{kept}{row}{end}"), format!("{kept}{}{end}{row}{end}", data::heading()));
    let suits_last_heading = rows(&bare).is_ok_and(|rows| rows.last() == Some(row));
    Ok(if suits_last_heading { bare } else { headed })
}

#[cfg(test)]
mod tests {
    use mandelpipe_constraints::Family;

    use super::*;
    use crate::{Format, Tiling};

    fn design(format: &str, units: u32, unroll: u32) -> Design {
        let format: Format = format.parse().unwrap();
        Design::builder().format(format).tiling(Tiling::Intel).units(units).unroll(unroll).build().unwrap()
    }

    fn row(
        family: Family,
        block: &'static str,
        design: &Design,
        [luts, ffs, dsps, rams]: [u64; 4],
    ) -> Measurement {
        Measurement {
            family,
            block,
            design: design.clone(),
            used: Resources { luts, ffs, dsps, rams }.into(),
        }
    }

    fn model(rows: &[Measurement]) -> Model {
        let text = rows.iter().fold(BUILT_IN.into(), |text: String, row| with_row(&text, row).unwrap());
        Model::parse(&text, rows[0].family).unwrap()
    }

    #[test]
    fn each_build_is_reproduced_under_any_name() {
        let designs =
            [design("q4.14", 2, 4), design("q4.14", 4, 2), design("q4.14", 4, 2), design("f32", 9, 9)];
        let rows = [
            row(Family::Cyclone5, VENDOR, &designs[0], [4000, 6000, 12, 0]),
            row(Family::Cyclone5, VENDOR, &designs[1], [7000, 9000, 13, 90]),
            // Fewer RAMs than the shell alone is estimated to take.
            row(Family::Cyclone5, VENDOR_BOARD, &designs[2], [7500, 9900, 13, 3]),
            row(Family::Cyclone5, VENDOR, &designs[3], [99_000, 150_000, 300, 500]),
        ];
        let (model, board) = (model(&rows), Target::named("de10-nano").unwrap());
        for row in rows {
            let named = row.design.to_builder().name("julia".parse().ok()).build().unwrap();
            let found =
                if row.block == VENDOR { model.estimate(&named) } else { model.estimate_on(&board, &named) };
            assert_eq!((found, model.dsps(&named)), (*row.used, row.used.dsps));
        }
    }

    #[test]
    fn other_designs_are_scaled_and_other_families_are_not() {
        let (plain, built) = (Model::built_in(Family::Stratix10), design("q4.14", 2, 4));
        let own = plain.estimate(&built);
        let built =
            row(Family::Stratix10, VENDOR, &built, [2 * own.luts, 3 * own.ffs, own.dsps / 2, own.rams + 16]);
        let corrected = model(std::slice::from_ref(&built));
        for (other, dsps_to_one) in [(design("q4.14", 8, 10), 2), (design("f32", 8, 10), 1)] {
            let Resources { luts, ffs, dsps, rams } = plain.estimate(&other);
            let expected =
                Resources { luts: 2 * luts, ffs: 3 * ffs, dsps: dsps / dsps_to_one, rams: rams + 160 };
            assert_eq!((corrected.estimate(&other), corrected.dsps(&other)), (expected, expected.dsps));
        }
        let text = with_row(BUILT_IN, &built).unwrap();
        for family in [Family::Cyclone5, Family::Agilex7] {
            let estimate = Model::parse(&text, family).unwrap().estimate(&built.design);
            assert_eq!(estimate, Model::built_in(family).estimate(&built.design));
        }
    }

    #[test]
    fn the_build_that_is_nearest_in_size_sets_the_scale() {
        let plain = Model::built_in(Family::Agilex7);
        let times = |design: Design, factor: u64| {
            let used = (plain.estimate(&design) * factor).into();
            Measurement { family: Family::Agilex7, block: VENDOR, design, used }
        };
        let builds = [(design("q4.21", 1, 2), 2), (design("q4.21", 8, 25), 3), (design("f64", 2, 2), 5)];
        let model = model(&builds.map(|(design, factor)| times(design, factor)));
        for (other, factor) in [(design("q4.21", 2, 2), 2), (design("q4.21", 4, 8), 3)] {
            assert_eq!(model.estimate(&other).luts, factor * plain.estimate(&other).luts);
        }
    }

    #[test]
    fn a_row_replaces_only_its_own_build_under_any_heading() {
        let head = "# mandelpipe resource measurements, version 1\r\nblock\tfamily\ttiling\tunits\tluts\tffs\tdsps\trams\r\n";
        let others = "# vendor: by hand\r\nvendor\tAgilex 7\tintel\t3\t1\t1\t1\t1\r\nvendor\tStratix 10\tintel\t4\t1\t1\t1\t1";
        let text = format!("{head}vendor\tAgilex 7\tintel\t4\t1\t1\t1\t1\r\n{others}");
        let new = row(Family::Agilex7, VENDOR, &design("f32", 4, 4), [5, 6, 7, 8]);
        let once = with_row(&text, &new).unwrap();
        assert_eq!(once, format!("{head}{others}\r\n{}\r\n{new}\r\n", data::heading()));
        assert_eq!(with_row(&once, &new).unwrap(), once);
    }
}
