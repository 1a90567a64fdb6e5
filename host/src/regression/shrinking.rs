//! Shrinking a regression's first failure to a small run that fails in the same way.

use std::path::Path;

use super::plan::Plan;
use super::results::{Reduction, Subject, TestResult};
use crate::Result;
use crate::system::files::AtomicFile;
use crate::system::tools::cache;
use crate::verify::{Harness, Instrumentation, Shrunk, Sources};

/// The testbenches' clock.
const CLOCK_NS: u64 = 10;

/// Shrinks a failed scene or case. `vcd` is where the run was asked to save its waveforms.
pub(super) fn shrink(
    plan: &Plan,
    sources: &Sources,
    failed: &TestResult,
    stall_seed: Option<u64>,
    vcd: Option<&Path>,
) -> Result<Option<Reduction>> {
    let (design, case) = (&plan.setup.design, plan.case(failed.number));
    let waveform = match vcd {
        // That file holds only the scene's frame, which passed, so the failure's waveform replaces it.
        Some(path) if case.is_some() && plan.is_whole_suite => path.into(),
        _ => cache::place_for_waveform(&format!("{:?} {:?}", sources.digests(), failed.failure()))?,
    };
    let (file, names) = (AtomicFile::new(&waveform)?, Vec::from_iter(case.map(|case| case.name.as_str())));
    let harness =
        Harness::new(design, sources, plan.simulator, Instrumentation::Waves, (case.is_none(), &names))?;
    let shrunk = match (case, &failed.subject) {
        (Some(case), &Subject::Case { failed_step: Some(step), .. }) => {
            harness.shrink_case(case, step, file)?.map(|shrunk| shrunk.map(|part| plan.commands.case(&part)))
        }
        _ => {
            let test = plan.scene(failed.number)?;
            let shrunk = harness.shrink_scene(&test.sequence(design, &plan.expected, stall_seed)?.0, file)?;
            shrunk.map(|shrunk| shrunk.map(|subframe| plan.commands.part_of_scene(&test, subframe)))
        }
    };
    Ok(shrunk.map(|Shrunk { part, message, first_error_at }| Reduction {
        command: part,
        message,
        waveform,
        wrong_at_ns: first_error_at * CLOCK_NS + CLOCK_NS / 2,
    }))
}
