//! Estimates a design's resources without running a tool.
//!
//! The stage, which is most of any large design, is measured for each format up to 64 bits. The rest is a sum of
//! terms whose weights are fitted to whole designs. The file holds only measurements, and the fit
//! is made as it is read.

mod blocks;
mod budget;
mod calibrate;
mod correction;
mod data;
mod fit;
mod memories;
mod terms;
mod wide;

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use blocks::Blocks;
pub(crate) use budget::{ResourceBudget, shortfall};
pub(crate) use calibrate::Calibration;
use correction::Correction;
pub(crate) use correction::corrected_table;
use data::{Measurement, STAGE, WHOLE};
use fit::Fit;
use mandelpipe_constraints::fabric::Fabric;
use mandelpipe_constraints::{Family, Resources, Target};
use mandelpipe_hdl::screen::Raster;
use mandelpipe_hdl::{Ram, Widths};
use memories::RamMapping;
use terms::{Term, terms};
use wide::WideStages;

use crate::system::files::read_settings;
use crate::{Design, Error, Format, Operators, Result, Schedule, Skip, Tiling};

const BUILT_IN: &str = include_str!("../../../data/resources.tsv");

#[derive(Clone)]
pub(crate) struct Model {
    family: Family,
    /// The family that was measured, which is another if the model is uncalibrated.
    measured: Family,
    /// Where the table came from, for a message.
    origin: String,
    /// Each narrow format's blocks, or the name of the row that the table lacks for it.
    formats: HashMap<Format, std::result::Result<Blocks, &'static str>>,
    /// The same with the portable tiling, for the formats that were measured with both.
    portable: HashMap<Format, Blocks>,
    /// The same for hard operators.
    hard: std::result::Result<Blocks, &'static str>,
    wide: WideStages,
    whole_designs: Vec<Measurement>,
    /// For LUTs and for flip-flops.
    fits: [Fit; 2],
    correction: Correction,
    /// What a board shows its picture with, in place of a tile buffer.
    screen: Option<Raster>,
}

/// The families that the built-in table has rows for.
pub(crate) fn calibrated_families() -> Vec<Family> {
    Family::ALL.iter().copied().filter(|&family| Fabric::of(family).estimated_from == family).collect()
}

impl Model {
    /// It has every format. Each family's is fitted only once, since a sweep asks for it with every design.
    pub fn built_in(family: Family) -> Self {
        static FITTED: [OnceLock<Model>; Family::ALL.len()] = [const { OnceLock::new() }; _];
        let fit = || Self::fitted(BUILT_IN, family, Fabric::of(family).estimated_from);
        FITTED[family as usize].get_or_init(|| fit().expect("the built-in file is tested")).clone()
    }

    /// A user's table may lack formats, so [`Model::require`] must pass each before it is estimated.
    pub fn read(path: &Path, family: Family) -> Result<Self> {
        let origin = path.display().to_string();
        match Self::parse(&read_settings(path)?, family) {
            Ok(model) => Ok(Self { origin, ..model }),
            Err(why) => Err(Error::input(format!("{origin}:{why}"))),
        }
    }

    /// An error starts with a line's number.
    pub fn parse(text: &str, family: Family) -> std::result::Result<Self, String> {
        let model = Self::fitted(text, family, Fabric::of(family).stand_in().unwrap_or(family))?;
        Ok(Self { correction: Correction::of(text, &model)?, ..model })
    }

    fn fitted(text: &str, family: Family, measured: Family) -> std::result::Result<Self, String> {
        let (hard_rows, rows): (Vec<_>, Vec<_>) = data::parse(text, measured)?
            .into_iter()
            .partition(|row| row.design.operators() == Operators::Hard);
        let hard = Blocks::find(&hard_rows, Format::F32, measured.tiling());
        let narrow = || Format::all().filter(|format| !format.is_wide());
        let formats: HashMap<_, _> =
            narrow().map(|format| (format, Blocks::find(&rows, format, measured.tiling()))).collect();
        let has_stage = |format, tiling| {
            rows.iter()
                .any(|row| (row.block, row.design.format(), row.design.tiling()) == (STAGE, format, tiling))
        };
        let both = narrow()
            .filter(|&format| has_stage(format, Tiling::Portable) && has_stage(format, measured.tiling()));
        let portable = both
            .filter_map(|format| Some((format, Blocks::find(&rows, format, Tiling::Portable).ok()?)))
            .collect();
        let is_wide_stage = |row: &&Measurement| row.block == STAGE && row.design.format().is_wide();
        let wide_stages: Vec<_> = rows.iter().filter(is_wide_stage).cloned().collect();
        let (has_wide, wide) = (!wide_stages.is_empty(), WideStages::new(wide_stages, measured.tiling()));
        let usable = rows
            .into_iter()
            .filter(|row| formats.get(&row.design.format()).map_or(has_wide, |blocks| blocks.is_ok()));
        let usable = usable.chain(hard_rows.into_iter().filter(|_| hard.is_ok()));
        let whole_designs: Vec<_> = usable.filter(|row| row.block == WHOLE).collect();
        if whole_designs.is_empty() {
            return Err(format!(
                "1: there is no format with both its blocks and a whole design for {measured}; calibrate for this target"
            ));
        }
        let (origin, fits) = ("the table".into(), [Fit::new(&[]), Fit::new(&[])]);
        let correction = Correction::default();
        let mut model = Self {
            family,
            measured,
            origin,
            formats,
            portable,
            hard,
            wide,
            whole_designs,
            fits,
            correction,
            screen: None,
        };
        model.fits = model.fit_without(None);
        Ok(model)
    }

    /// The same for boards that have this screen, if any.
    pub fn with_screen(self, screen: Option<Raster>) -> Self {
        Self { screen, ..self }
    }

    /// The block RAMs that a screen takes.
    pub fn screen_rams(&self, raster: Raster) -> u64 {
        RamMapping::of(self.family, &raster.rams()).rams
    }

    /// Whether a design can drive the screen, if there is one. That takes one dwell in a beat.
    pub fn suits_screen(&self, design: &Design) -> bool {
        self.screen.is_none() || design.dwells_per_beat() == 1
    }

    /// Fails unless the table has what it takes to estimate designs of this one's format and operators.
    pub fn require(&self, design: &Design) -> Result<()> {
        let Self { origin, measured, .. } = self;
        self.measured_blocks(design).map(drop).map_err(|row| {
            let (format, hard) = (
                design.format(),
                if design.operators() == Operators::Hard { " with hard operators" } else { "" },
            );
            Error::input(format!(
                "{origin}: there is no {row} in {format}{hard} for {measured}; calibrate for this format"
            ))
        })
    }

    /// Whether its stage is the one that was measured, for the family.
    pub fn knows_tiling_of(&self, design: &Design) -> bool {
        let is_portable = design.tiling() == Tiling::Portable && self.has_portable(design.format());
        is_portable
            || [Some(self.family.tiling()), self.family.hard_tiling()].contains(&Some(design.tiling()))
    }

    /// Says so if a user's table has a stage of three products where the design's has two.
    pub fn warning(&self, design: &Design) -> Option<String> {
        (self.blocks(design).stage.dsps > 2 && design.tiling().has_two_products(design.format())).then(|| {
            format!(
                "{}: its {} stage has three products, and today's has two, with more LUTs; calibrate again",
                self.origin,
                design.format()
            )
        })
    }

    /// Whether it can size designs with the portable tiling in this format, as well as with the family's own.
    pub fn has_portable(&self, format: Format) -> bool {
        self.portable.contains_key(&format)
    }

    /// Whether any design with a short cut was measured. If not, their cost is only a guess.
    pub fn has_short_cuts(&self) -> bool {
        self.whole_designs.iter().any(|row| row.design.skip() != Skip::None)
    }

    /// The family whose rows it is fitted to.
    pub fn measured(&self) -> Family {
        self.measured
    }

    /// Whether the family itself was measured, by Yosys or by its vendor's tool. If not, its LUTs and DSPs are
    /// another family's.
    pub fn is_calibrated(&self) -> bool {
        self.measured == self.family || self.is_corrected()
    }

    /// Whether a build in the vendor's tool scales its estimates.
    pub fn is_corrected(&self) -> bool {
        !self.correction.is_empty()
    }

    #[cfg(test)]
    pub fn stage(&self, design: &Design) -> Resources {
        *self.blocks(design).stage
    }

    pub fn estimate(&self, design: &Design) -> Resources {
        self.correction.apply(design, false, self.uncorrected(design, false))
    }

    /// The whole designs, each as measured and as estimated by a fit that left it out.
    pub fn cross_check(&self) -> Vec<[Resources; 2]> {
        let check = |(n, row): (usize, &Measurement)| {
            [*row.used, self.estimate_with(&self.fit_without(Some(n)), &row.design)]
        };
        self.whole_designs.iter().enumerate().map(check).collect()
    }

    /// What the design takes of the target, with the shell that it has on a board.
    pub fn estimate_on(&self, target: &Target, design: &Design) -> Resources {
        if let Some(raster) = self.screen {
            return self.estimate(design) + self.video_shell(design, raster);
        }
        let has_shell = target.has_shell_for(design);
        self.correction.apply(design, has_shell, self.uncorrected(design, has_shell))
    }

    /// Whether [`Self::estimate_on`] includes a shell.
    pub(crate) fn counts_shell(&self, target: &Target, design: &Design) -> bool {
        self.screen.is_some() || target.has_shell_for(design)
    }

    /// Round figures for every family: the link, the scanout and the coders, the view's registers with their
    /// arithmetic, and the joining of the RAM's banks.
    fn video_shell(&self, design: &Design, raster: Raster) -> Resources {
        let (rams, anchor) = (self.screen_rams(raster), u64::from(Widths::of(design).anchor));
        Resources { luts: 1200 + 36 * anchor + 6 * rams, ffs: 1100 + 18 * anchor + 11 * rams, dsps: 0, rams }
    }

    fn uncorrected(&self, design: &Design, has_shell: bool) -> Resources {
        let mut shell = Resources::default();
        if has_shell {
            let (tile, bus) =
                (RamMapping::of(self.family, &[Ram::tile_buffer(design)]), u64::from(design.bus_bits()));
            // Round figures for every family: the serial link, the buffer's registers and multiplexer, and the coder.
            let ffs = 600 + 2 * bus + 5 * u64::from(design.dwell_bits());
            shell = Resources { luts: 1050 + 2 * bus, ffs, dsps: 0, rams: tile.rams };
        }
        self.estimate_with(&self.fits, design) + shell
    }

    /// The DSPs alone, which are much quicker to work out than the rest. A board's shell has none.
    pub fn dsps(&self, design: &Design) -> u64 {
        self.correction.dsps(design, self.uncorrected_dsps(design))
    }

    fn uncorrected_dsps(&self, design: &Design) -> u64 {
        let blocks = self.blocks(design);
        let stage = blocks.stage.half_dsps();
        let last = if design.schedule() == Schedule::Line { blocks.testing.half_dsps() } else { stage };
        let unit = blocks.submit.half_dsps() + u64::from(design.unroll() - 1) * stage + last;
        (u64::from(design.units()) * unit).div_ceil(2)
    }

    fn estimate_with(&self, fits: &[Fit; 2], design: &Design) -> Resources {
        let (terms, memory) = self.terms(self.family, design);
        let [luts, ffs] = [0, 1].map(|n| fits[n].predict(&terms[n]).round() as u64);
        Resources { luts, ffs, dsps: self.uncorrected_dsps(design), rams: memory.rams }
    }

    fn blocks(&self, design: &Design) -> Blocks {
        self.measured_blocks(design).expect("the format was required")
    }

    fn measured_blocks(&self, design: &Design) -> std::result::Result<Blocks, &'static str> {
        match self.portable.get(&design.format()).filter(|_| design.tiling() == Tiling::Portable) {
            _ if design.operators() == Operators::Hard => self.hard,
            Some(&portable) => Ok(portable),
            None if design.format().is_wide() => self.wide.blocks(design).ok_or(STAGE),
            None => self.formats[&design.format()],
        }
    }

    fn terms(&self, family: Family, design: &Design) -> ([Vec<Term>; 2], RamMapping) {
        let (blocks, memory) = (self.blocks(design), RamMapping::of(family, &Ram::of_core(design)));
        (terms(design, *blocks.stage, *blocks.submit, memory), memory)
    }

    fn fit_without(&self, left_out: Option<usize>) -> [Fit; 2] {
        let rows = self.whole_designs.iter().enumerate().filter(|&(n, _)| Some(n) != left_out);
        let sample = |(_, row): (usize, &Measurement)| {
            let [luts, ffs] = self.terms(row.family, &row.design).0;
            ((luts, row.used.luts as f64), (ffs, row.used.ffs as f64))
        };
        let (luts, ffs): (Vec<_>, Vec<_>) = rows.map(sample).unzip();
        [Fit::new(&luts), Fit::new(&ffs)]
    }
}

#[cfg(test)]
mod tests;
