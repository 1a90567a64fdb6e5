//! A range of frame sizes, each with its best time per pixel.

use serde_json::{Value, json};

use super::Timings;
use super::table::six_figures;
use crate::cli::console::{Answer, Console, print};
use crate::cli::values::whole_in;
use crate::{Job, Scene};

#[derive(Clone, Copy)]
pub(super) struct Sweep {
    first: u32,
    step: u32,
    last: u32,
}

impl Sweep {
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.split(':').map(whole_in(1..=Job::MAX_SIDE)).collect::<Result<Vec<_>, _>>().as_deref() {
            Ok(&[first, step, last]) if first <= last => Ok(Self { first, step, last }),
            _ => Err(format!(
                "expected FIRST:STEP:LAST, such as 32:32:4096, each from 1 to {} and FIRST at most LAST",
                Job::MAX_SIDE
            )),
        }
    }

    pub fn sides(self) -> impl Iterator<Item = u32> {
        (self.first..=self.last).step_by(self.step as usize)
    }
}

/// Times each scene and prints its line at once, in a form that a plotting program can read.
pub(super) fn run(
    scenes: &[Scene],
    time: impl Fn(&Scene) -> crate::Result<Timings>,
    as_csv: bool,
    console: Console,
) -> crate::Result<(Answer, Vec<Timings>)> {
    let (mut sizes, mut all) = (Vec::new(), Vec::<Timings>::new());
    for scene in scenes {
        let timings = time(scene)?;
        let best =
            timings.passes.iter().map(|pass| pass.kernel + pass.transfer).fold(f64::INFINITY, f64::min);
        let (size, nanoseconds, basis) = (scene.width(), best * 1e9 / scene.pixels() as f64, timings.basis);
        let heading = match all.last() {
            None if as_csv => "size,ns_per_pixel,basis\n".into(),
            Some(last) if as_csv || last.basis == basis => String::new(),
            _ => format!("# size ns_per_pixel ({basis})\n"),
        };
        let row = match as_csv {
            true => format!("{size},{nanoseconds},{basis}"),
            false => format!("{size} {}", six_figures(nanoseconds)),
        };
        sizes.push(json!({ "size": size, "max_iter": scene.max_iter(), "ns_per_pixel": nanoseconds, "basis": basis }));
        all.push(timings);
        if !console.json && !print(&format!("{heading}{row}\n"))? {
            break;
        }
    }
    Ok((Answer::new(String::new(), json!({ "sweep": Value::Array(sizes) })), all))
}
