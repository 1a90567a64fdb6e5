//! What a page shows of a design's size.

use mandelpipe_constraints::{Resources, Target};
use serde::Serialize;

use crate::resources::model::Model;
use crate::text::{grouped, percent, share_of_part};

#[derive(Clone, Serialize)]
pub(super) struct ResourcesSection {
    target: String,
    part: String,
    description: String,
    /// Whether a vendor's counts have scaled the estimates.
    is_corrected: bool,
    /// The family whose measurements the estimates come from, if that is not the target's own.
    stand_in: Option<String>,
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
    pub fn new(used: Resources, target: &Target, model: &Model) -> Self {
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
            is_corrected: model.is_corrected(),
            stand_in: (!model.is_calibrated()).then(|| model.measured().to_string()),
            rows: rows.collect(),
        }
    }
}
