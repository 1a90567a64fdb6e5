//! What a page shows of a design's size.

use mandelpipe_constraints::fabric::Fabric;
use mandelpipe_constraints::{Resources, Target};
use serde::Serialize;

use crate::resources::yosys::cells::stand_in;
use crate::text::{grouped, percent, share_of_part};

#[derive(Clone, Serialize)]
pub(super) struct ResourcesSection {
    target: String,
    part: String,
    description: String,
    /// The family whose flow the counts rest on, if not the target's own.
    stand_in: Option<String>,
    /// The family whose measurements the built-in model uses, if not the target's own.
    estimated_from: Option<String>,
    rows: Vec<ResourceBar>,
}

#[derive(Clone, Serialize)]
struct ResourceBar {
    name: &'static str,
    used: String,
    all: String,
    share: String,
    bar: String,
    over: bool,
}

impl ResourcesSection {
    pub fn new(used: Resources, target: &Target) -> Self {
        let rows = used.named().into_iter().zip(target.capacity.named()).zip(used.shares_of(target.capacity));
        let rows = rows.map(|(((name, used), (_, all)), share)| ResourceBar {
            name,
            used: grouped(used),
            all: grouped(all),
            share: share_of_part(share),
            bar: percent(share.min(1.0)),
            over: used > all,
        });
        Self {
            target: target.name.clone(),
            part: target.part.clone(),
            description: target.description.clone(),
            stand_in: stand_in(target.family).map(|family| family.to_string()),
            estimated_from: Some(Fabric::of(target.family).estimated_from)
                .filter(|&other| other != target.family)
                .map(|other| other.to_string()),
            rows: rows.collect(),
        }
    }
}
