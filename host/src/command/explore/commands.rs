//! The command lines that select a design, and that generate the winner.

use mandelpipe_constraints::Project;

use super::searches::Searches;
use crate::analyse::screen::BoardScreen;
use crate::schema::{Settings, Values};
use crate::setting::{
    BAUD, BURST_BEATS, BUS_BITS, CLOCK_MHZ, DIES, DWELL_BITS, FORMAT, OUT, PIPE_DEPTH, REORDER_DEPTH, TARGET,
    UNITS, UNROLL,
};
use crate::setup::design::DesignSettings;
use crate::setup::target::{clock, rates_warning};
use crate::setup::video::VideoSettings;
use crate::{Design, Operators, Setting};

/// The parameters that a design's flags always spell out.
const SEARCHED: [Setting; 7] = [UNITS, UNROLL, PIPE_DEPTH, REORDER_DEPTH, BUS_BITS, DWELL_BITS, BURST_BEATS];

impl Searches<'_> {
    /// The command that generates the winner.
    pub(super) fn generate(&self) -> String {
        let (clock_mhz, baud) = self.possible_rates();
        let mut values = self.values_of(self.winner()).with(CLOCK_MHZ, clock_mhz).with(BAUD, baud);
        if let Some(BoardScreen { raster, .. }) = self.screen() {
            let video = VideoSettings { rows: Some(raster.rows), ..self.request.video };
            values = values.overlaid(video.values()).overlaid(video.scene_values(&self.request.scene));
        }
        values.with(OUT, Some("build")).command("generate")
    }

    /// Finds rates that `generate` accepts. If those in the request won't do, the baud rate is changed, and then the
    /// clock.
    fn possible_rates(&self) -> (Option<f64>, Option<u32>) {
        let (asked, target) = (&self.request.platform, Some(self.target));
        for mhz in [asked.clock_mhz, None] {
            for baud in [asked.baud, Some(Project::SURE_BAUD)] {
                if rates_warning(clock(mhz, target), baud, target).is_none() {
                    return (mhz, baud);
                }
            }
        }
        (None, None)
    }

    /// The settings that select a design.
    pub(super) fn values_of(&self, design: &Design) -> Values {
        let family = self.target.family;
        let tiling =
            family.hard_tiling().filter(|_| design.operators() == Operators::Hard).unwrap_or(family.tiling());
        let usual = Design::builder().tiling(tiling).build().expect("the defaults build");
        // The dies are always given, or `generate` would choose them by the guideline and not by this search's margin.
        let is_spelt = |setting| SEARCHED.contains(&setting) || (setting == DIES && self.target.dies > 1);
        let implied = DesignSettings::from(&usual).values().filtered(|setting| !is_spelt(setting));
        let target = self.request.design.values().only(&[TARGET]);
        target
            .with(FORMAT, Some(design.format()))
            .overlaid(DesignSettings::from(design).values().difference(&implied))
    }
}
