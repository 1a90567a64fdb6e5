//! Making a run's first failure small.

use super::VerifyRequest;
use super::journal::{Checked, Journal, Subject};
use super::plan::Plan;
use super::result::Reduction;
use crate::events::Reporter;
use crate::system::files::Draft;
use crate::system::tools::cache;
use crate::verify::{Instrument, Rig, Shrunk, Sources};
use crate::{Result, Simulator};

/// The testbenches' clock.
const CLOCK_NS: u64 = 10;

impl VerifyRequest {
    /// The failure stands whatever happens here, so an error is only a warning.
    pub(super) fn reduce(&self, plan: &Plan, sources: &Sources, journal: &mut Journal, reporter: &Reporter) {
        let is_wanted = !self.fail_fast && plan.simulator != Simulator::Builtin;
        let Some(first) = journal.failures().next().filter(|_| is_wanted) else {
            return;
        };
        match reporter.timed("shrinking", 0, |_| self.reduced(plan, sources, first)) {
            Ok((small, _)) => journal.reduction = small.map(|small| (first.number, small)),
            Err(error) => reporter.warn(Some(format!("the failure is not made small: {error}"))),
        }
    }

    fn reduced(&self, plan: &Plan, sources: &Sources, entry: &Checked) -> Result<Option<Reduction>> {
        let (design, simulator, case) = (&plan.setup.design, plan.simulator, plan.case(entry.number));
        let waveform = match &self.vcd {
            // It holds a frame that passed.
            Some(path) if case.is_some() && plan.is_whole_suite => path.clone(),
            _ => cache::place_for_waveform(&format!("{:?} {:?}", sources.digests(), entry.failure()))?,
        };
        let (draft, names) = (Draft::new(&waveform)?, Vec::from_iter(case.map(|case| case.name.as_str())));
        let rig = Rig::new(design, sources, simulator, Instrument::Waves, (case.is_none(), &names))?;
        let small = match (case, &entry.subject) {
            (Some(case), &Subject::Case { failed_step: Some(step), .. }) => rig
                .shrink_case(case, step, draft)?
                .map(|small| small.map(|part| self.case_command(design, simulator, &part))),
            _ => {
                let shot = plan.shot(entry.number)?;
                let small = rig.shrink_scene(&self.episode(plan, &shot)?.0, draft)?;
                small.map(|small| small.map(|cut| self.scene_command(design, simulator, &shot, cut)))
            }
        };
        Ok(small.map(|Shrunk { part, message, wrong_at }| Reduction {
            command: part,
            message,
            waveform,
            wrong_at_ns: wrong_at * CLOCK_NS + CLOCK_NS / 2,
        }))
    }
}
