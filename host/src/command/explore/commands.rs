//! The command lines that select a design, and that generate the winner.

use mandelpipe_constraints::Project;

use super::findings::Findings;
use crate::analyse::screen::BoardScreen;
use crate::output::command_line::{command, flag_words};
use crate::setting::DIES;
use crate::setup::target::{clock, rates_warning};
use crate::{Design, Operators};

/// The parameters that a design's flags always spell out.
const SEARCHED: [&str; 8] =
    ["format", "units", "unroll", "pipe-depth", "reorder-depth", "bus-bits", "dwell-bits", "burst-beats"];

impl Findings<'_> {
    /// The command that generates the winner.
    pub(super) fn generate(&self) -> String {
        let mut words = [vec!["generate".into()], self.words(self.winner())].concat();
        let (clock_mhz, baud) = self.possible_rates();
        words.extend(clock_mhz.into_iter().flat_map(|mhz| ["--clock-mhz".into(), mhz.to_string()]));
        words.extend(baud.into_iter().flat_map(|baud| ["--baud".into(), baud.to_string()]));
        if let Some(BoardScreen { raster, .. }) = self.screen() {
            words.extend([
                "--video".into(),
                raster.mode.to_string(),
                "--video-rows".into(),
                raster.rows.to_string(),
            ]);
            words.extend(self.request.video.scene_words(&self.request.scene));
        }
        format!("{} --out build", command(&words))
    }

    /// `generate` would refuse a rate that has been warned of, so the baud rate gives way, and then the clock.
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

    /// The flags that select a design.
    pub(super) fn words(&self, design: &Design) -> Vec<String> {
        let family = self.target.family;
        let tiling =
            family.hard_tiling().filter(|_| design.operators() == Operators::Hard).unwrap_or(family.tiling());
        let usual = Design::builder().tiling(tiling).build().expect("the defaults build").parameters();
        // Left out, the dies would follow the guideline and not this search's margin.
        let is_spelt = |key: &str| SEARCHED.contains(&key) || (key == DIES.key() && self.target.dies > 1);
        let mut parameters = design.parameters();
        parameters.retain(|parameter| is_spelt(&parameter.0) || !usual.contains(parameter));
        let target = self.request.design.target.iter().map(|target| ("target".into(), target.word()));
        target.chain(parameters).flat_map(flag_words).collect()
    }
}
