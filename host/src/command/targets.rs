//! Listing the built-in parts and boards.

use serde::{Serialize, Serializer};

use crate::{Resources, Target};

/// The parts and boards that a request can name.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TargetsResult {
    /// The boards come first.
    #[serde(serialize_with = "listed")]
    pub targets: Vec<Target>,
}

#[derive(Serialize)]
struct Listing<'a> {
    name: &'a str,
    description: &'a str,
    family: String,
    part: &'a str,
    board: bool,
    clock_mhz: Option<f64>,
    capacity: Resources,
    source: &'a str,
}

fn listed<S: Serializer>(targets: &[Target], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(targets.iter().map(|target| Listing {
        name: &target.name,
        description: &target.description,
        family: target.family.to_string(),
        part: &target.part,
        board: target.board.is_some(),
        clock_mhz: target.clock_mhz,
        capacity: target.capacity,
        source: &target.source,
    }))
}

/// Lists the built-in parts and boards. There is nothing to set, so it takes no request.
///
/// ```
/// let listed = mandelpipe::command::targets();
/// assert!(listed.targets.iter().any(|target| target.name == "arty-a7-35" && target.capacity.dsps == 90));
/// ```
pub fn targets() -> TargetsResult {
    TargetsResult { targets: Target::built_in() }
}
