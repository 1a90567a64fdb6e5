//! The tables that the console and the page both show.

use super::searches::{FormatSearch, Searches};
use crate::analyse::explore::Candidate;
use crate::setting::as_flags;
use crate::text::{duration, grouped, percent};
use crate::{Design, Format, Operators, Partition};

pub(crate) const DESIGN_HEADING: [&str; 14] = [
    "Design",
    "Skip",
    "Pipe",
    "Reorder",
    "Dwell",
    "Bus",
    "Burst",
    "Cycles",
    "Time",
    "LUTs",
    "Flip-flops",
    "DSPs",
    "RAMs",
    "Utilization",
];
pub(crate) const FRONT_NOTE: &str =
    "Resources are the model's estimates. A cycle count is exact unless it is marked ~.";

pub(crate) fn format_heading(baseline: Format) -> [String; 4] {
    ["Format".into(), format!("Pixels changed from {baseline}"), "Fastest design".into(), "Time".into()]
}

impl Searches<'_> {
    pub(super) fn design_rows(&self) -> Vec<[String; 14]> {
        let row = |candidate: &Candidate| {
            let (design, about) = (&candidate.design, if candidate.is_simulated { "" } else { "~" });
            let [luts, ffs, dsps, rams] =
                self.model.estimate_on(self.target, design).named().map(|(_, count)| grouped(count));
            [
                format!("{} x {} {}{}", design.units(), design.unroll(), design.format(), self.note(design)),
                design.skip().to_string(),
                design.pipe_depth().to_string(),
                design.reorder_depth().to_string(),
                design.dwell_bits().to_string(),
                design.bus_bits().to_string(),
                design.burst_beats().to_string(),
                format!("{about}{}", grouped(candidate.cycles)),
                duration(self.clock().seconds(candidate.cycles)),
                luts,
                ffs,
                dsps,
                rams,
                percent(candidate.share),
            ]
        };
        self.fronts().into_iter().map(row).collect()
    }

    /// Names hard operators, a tiling that is not the target's own, a fold, several dies, and blocks of rows.
    fn note(&self, design: &Design) -> String {
        let arithmetic = match design.operators() {
            Operators::Hard => Some("hard".into()),
            _ => (design.tiling() != self.target.family.tiling()).then(|| design.tiling().to_string()),
        };
        let fold = (design.fold() > 1).then(|| format!("fold {}", design.fold()));
        let dies = (design.dies() > 1).then(|| format!("{} dies", design.dies()));
        let blocks = (design.partition() == Partition::Block).then(|| "blocks".into());
        arithmetic.into_iter().chain(fold).chain(dies).chain(blocks).map(|note| format!(", {note}")).collect()
    }

    /// The rows of the table of formats. There are none unless the formats were compared.
    pub(super) fn format_rows(&self) -> Vec<[String; 4]> {
        let row = |search: &FormatSearch| {
            let (design, time) = match &search.ranking {
                Ok(ranking) => {
                    let Candidate { design, cycles, .. } = &ranking.front[0];
                    (
                        format!("{} x {}", design.units(), design.unroll()),
                        duration(self.clock().seconds(*cycles)),
                    )
                }
                Err(why) => (format!("none: {}", as_flags(why)), String::new()),
            };
            Some([
                search.scene.format().to_string(),
                format!("{:.3}%", 100.0 * search.changed?),
                design,
                time,
            ])
        };
        self.all.iter().filter_map(row).collect()
    }
}
