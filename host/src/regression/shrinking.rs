//! Shrinking a regression's first failure to a small run that fails in the same way.

use std::path::Path;

use super::plan::Plan;
use super::results::{Reduction, Subject, TestResult};
use crate::Result;
use crate::system::files::AtomicFile;
use crate::system::tools::cache;
use crate::verify::{Instrument, Rig, Shrunk, Sources};

/// The testbenches' clock.
const CLOCK_NS: u64 = 10;

/// `vcd` is where the run was asked to save its waveforms.
pub(super) fn shrink(
    plan: &Plan,
    sources: &Sources,
    failed: &TestResult,
    stall_seed: Option<u64>,
    vcd: Option<&Path>,
) -> Result<Option<Reduction>> {
    let (design, case) = (&plan.setup.design, plan.case(failed.number));
    let waveform = match vcd {
        // It holds a frame that passed.
        Some(path) if case.is_some() && plan.is_whole_suite => path.into(),
        _ => cache::place_for_waveform(&format!("{:?} {:?}", sources.digests(), failed.failure()))?,
    };
    let (draft, names) = (AtomicFile::new(&waveform)?, Vec::from_iter(case.map(|case| case.name.as_str())));
    let rig = Rig::new(design, sources, plan.simulator, Instrument::Waves, (case.is_none(), &names))?;
    let small = match (case, &failed.subject) {
        (Some(case), &Subject::Case { failed_step: Some(step), .. }) => {
            rig.shrink_case(case, step, draft)?.map(|small| small.map(|part| plan.commands.case(&part)))
        }
        _ => {
            let test = plan.scene(failed.number)?;
            let small = rig.shrink_scene(&test.episode(design, &*plan.reference, stall_seed)?.0, draft)?;
            small.map(|small| small.map(|cut| plan.commands.part_of_scene(&test, cut)))
        }
    };
    Ok(small.map(|Shrunk { part, message, wrong_at }| Reduction {
        command: part,
        message,
        waveform,
        wrong_at_ns: wrong_at * CLOCK_NS + CLOCK_NS / 2,
    }))
}
