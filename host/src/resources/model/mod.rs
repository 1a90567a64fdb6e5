//! Estimates a design's resources without running a tool.
//!
//! The stage, which is most of any large design, is measured for every format. The rest is a sum of
//! terms whose weights are fitted to whole designs. The file holds only measurements, and the fit
//! is made as it is read.

mod calibrate;
mod data;
mod fit;
mod memories;
mod room;
mod terms;

use std::collections::HashMap;
use std::path::Path;

pub(crate) use calibrate::Calibration;
use data::{Measurement, STAGE, SUBMIT, WHOLE};
use fit::Fit;
use mandelpipe_constraints::{Family, Resources, Target};
use mandelpipe_hdl::link::TILE_BYTES;
use memories::Mapping;
pub(crate) use room::{USUAL_MARGIN, less_margin, room_for_advice, shortfall};
use terms::{Term, terms};

use crate::resources::yosys::cells::stand_in;
use crate::system::files::read_settings;
use crate::{Design, Error, Format, Result, Schedule};

/// What was measured of one format.
#[derive(Clone, Copy, Default)]
struct Blocks {
    stage: Resources,
    submit: Resources,
    /// The DSPs of a stage that only tests, as the last of a line does.
    testing_dsps: u64,
}

pub(crate) struct Model {
    family: Family,
    formats: HashMap<Format, Blocks>,
    wholes: Vec<Measurement>,
    /// For LUTs and for flip-flops.
    fits: [Fit; 2],
}

impl Model {
    pub fn built_in(family: Family) -> Self {
        Self::parse(include_str!("../../../data/resources.tsv"), family).expect("the built-in file is tested")
    }

    pub fn read(path: &Path, family: Family) -> Result<Self> {
        Self::parse(&read_settings(path)?, family)
            .map_err(|why| Error::Input(format!("{}:{why}", path.display())))
    }

    /// An error starts with a line's number.
    pub fn parse(text: &str, family: Family) -> std::result::Result<Self, String> {
        let measured = stand_in(family).unwrap_or(family);
        let rows = data::parse(text, measured)?;
        let blocks = |format: Format| {
            let find = |block, is_wanted: fn(&Design) -> bool| {
                let mut rows = rows.iter().filter(|row| row.block == block && row.design.format() == format);
                let missing = || {
                    format!("1: there is no {block} in {format} for {measured}; calibrate for this target")
                };
                rows.find(|row| is_wanted(&row.design)).map(|row| row.used).ok_or_else(missing)
            };
            let stage = find(STAGE, |_| true)?;
            Ok((
                format,
                match format {
                    // Two of its three products are squares, and the third takes as many DSPs as a square.
                    Format::Fixed(_) => {
                        Blocks { stage, testing_dsps: 2 * (stage.dsps / 3), ..Blocks::default() }
                    }
                    _ => {
                        let (submit, shortest) =
                            (find(SUBMIT, |_| true)?, find(WHOLE, calibrate::is_shortest_line)?);
                        Blocks { stage, submit, testing_dsps: shortest.dsps.saturating_sub(submit.dsps) }
                    }
                },
            ))
        };
        let formats = Format::all().map(blocks).collect::<std::result::Result<_, String>>()?;
        let wholes = rows.into_iter().filter(|row| row.block == WHOLE).collect();
        let mut model = Self { family, formats, wholes, fits: [Fit::new(&[]), Fit::new(&[])] };
        model.fits = model.fit_without(None);
        Ok(model)
    }

    /// Whether Yosys has a flow for the family. If not, its LUTs and DSPs are another family's.
    pub fn is_calibrated(&self) -> bool {
        stand_in(self.family).is_none()
    }

    #[cfg(test)]
    pub fn stage(&self, format: Format) -> Resources {
        self.formats[&format].stage
    }

    pub fn estimate(&self, design: &Design) -> Resources {
        self.estimate_with(&self.fits, design)
    }

    /// The whole designs, each as measured and as estimated by a fit that left it out.
    pub fn cross_check(&self) -> Vec<[Resources; 2]> {
        let check = |(n, row): (usize, &Measurement)| {
            [row.used, self.estimate_with(&self.fit_without(Some(n)), &row.design)]
        };
        self.wholes.iter().enumerate().map(check).collect()
    }

    /// What the design takes of the target, with the shell that it has on a board.
    pub fn estimate_on(&self, target: &Target, design: &Design) -> Resources {
        let mut shell = Resources::default();
        if target.has_board_top() {
            let (mut tile, bus) = (Mapping::default(), u64::from(design.bus_bits()));
            tile.add(self.family, 1, design.bus_bits(), TILE_BYTES / design.bus_bytes(), true);
            shell = Resources { luts: 600 + 2 * bus, ffs: 450 + 3 * bus, dsps: 0, rams: tile.rams };
        }
        self.estimate(design) + shell
    }

    fn estimate_with(&self, fits: &[Fit; 2], design: &Design) -> Resources {
        let (blocks, (terms, memory)) = (self.formats[&design.format()], self.terms(self.family, design));
        let [luts, ffs] = [0, 1].map(|n| fits[n].predict(&terms[n]).round() as u64);
        let last = if design.schedule() == Schedule::Line { blocks.testing_dsps } else { blocks.stage.dsps };
        let unit_dsps = blocks.submit.dsps + u64::from(design.unroll() - 1) * blocks.stage.dsps + last;
        Resources { luts, ffs, dsps: u64::from(design.units()) * unit_dsps, rams: memory.rams }
    }

    fn terms(&self, family: Family, design: &Design) -> ([Vec<Term>; 2], Mapping) {
        let (blocks, memory) = (self.formats[&design.format()], Mapping::of(family, design));
        (terms(design, blocks.stage, blocks.submit, memory), memory)
    }

    fn fit_without(&self, left_out: Option<usize>) -> [Fit; 2] {
        let rows = self.wholes.iter().enumerate().filter(|&(n, _)| Some(n) != left_out);
        let sample = |(_, row): (usize, &Measurement)| {
            let [luts, ffs] = self.terms(row.family, &row.design).0;
            ((luts, row.used.luts as f64), (ffs, row.used.ffs as f64))
        };
        let (luts, ffs): (Vec<_>, Vec<_>) = rows.map(sample).unzip();
        [Fit::new(&luts), Fit::new(&ffs)]
    }
}
