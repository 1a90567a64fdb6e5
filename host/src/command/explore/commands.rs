//! The command lines that select a design, and that generate the winner.

use mandelpipe_constraints::Project;

use super::findings::Findings;
use crate::Design;
use crate::command::part::{clock, rates_warning};
use crate::output::command_line::command;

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
        let usual = Design::builder()
            .tiling(self.target.family.tiling())
            .build()
            .expect("the defaults build")
            .parameters();
        let mut parameters = design.parameters();
        parameters.retain(|parameter| SEARCHED.contains(&parameter.0.as_str()) || !usual.contains(parameter));
        let target = self.request.design.target.iter().map(|target| ("target".into(), target.word()));
        target.chain(parameters).flat_map(|(flag, value)| [format!("--{flag}"), value]).collect()
    }
}
