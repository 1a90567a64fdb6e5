//! The warning for a design that can't fit its target, or is too full to close timing.

use mandelpipe_constraints::fabric::Fabric;

use crate::resources::model::{ResourceBudget, shortfall};
use crate::setting::{DIES, OPERATORS};
use crate::text::share_of_part;
use crate::{Design, Format, Operators, Resources, Target};

/// The warning, if one is needed. The budget in `room` is the family's guideline.
pub(crate) fn warning(room: ResourceBudget, design: &Design, used: Resources) -> Option<String> {
    let (target, crowded) = (room.target, room.crowded(design, used));
    let what = if let Some(needs) = shortfall(used, target.capacity) {
        format!("the design can't fit {}: it needs an estimated {needs}", target.name)
    } else if let Some(why) = too_wide(target, design.format()) {
        return Some(format!("the design may not route: {why}"));
    } else {
        let chance = if crowded.fits_in(target.capacity) { "may not close timing on" } else { "can't fit" };
        format!("the design {chance} {}: {}", target.name, excess(room, design, crowded)?)
    };
    Some(format!("{what}; {}", remedy(room, design, used)))
}

/// Why no design in this format is likely to route, however small.
pub(crate) fn too_wide(target: &Target, format: Format) -> Option<String> {
    let most = Fabric::of(target.family).guideline.width_passed_by(format)?;
    Some(format!("no format of more than {most} bits is known to route on the {}", target.family))
}

/// The shares that are above the guideline, if any are.
fn excess(room: ResourceBudget, design: &Design, crowded: Resources) -> Option<String> {
    let (target, taken, budget) = (room.target, crowded.named(), room.budget.named());
    let (shares, guideline) = (crowded.shares_of(target.capacity), Fabric::of(target.family).guideline);
    let over = (0..taken.len()).filter(|&n| taken[n].1 > budget[n].1);
    let (shares, limits): (Vec<_>, Vec<_>) = over
        .map(|n| {
            (
                format!("{} of the {}", share_of_part(shares[n]), taken[n].0),
                format!("{}%", guideline.percents(design.format())[n]),
            )
        })
        .unzip();
    let whose = (!shares.is_empty()).then_some(guideline.whose)?;
    let place = match (target.left_for_kernel(design, 0).is_some(), target.dies > 1) {
        (true, true) => " that the Vitis platform leaves on its fullest die",
        (true, false) => " that the Vitis platform leaves",
        (false, true) => " of its fullest die",
        (false, false) => "",
    };
    let (shares, limits) = (shares.join(" and "), limits.join(" and "));
    Some(format!("it takes an estimated {shares}{place}, where {whose} guideline is {limits}"))
}

fn remedy(room: ResourceBudget, design: &Design, used: Resources) -> String {
    let hard = room
        .target
        .family
        .hard_tiling()
        .and_then(|tiling| design.to_builder().operators(Operators::Hard).tiling(tiling).build().ok());
    let one_unit = || design.to_builder().units(1).dies(1).build().expect("any design can have one unit");
    if let Some((spread, _)) = room.place_on_dies(design) {
        format!("{DIES} {} would do", spread.dies())
    } else if hard.is_some_and(|hard| room.fit(&hard).is_some()) {
        format!("{OPERATORS} hard would do")
    } else if room.target.dies > 1 && used.fits_in(room.budget) && room.fit(&one_unit()).is_none() {
        "a unit lies on one die, so take more and shorter ones".into()
    } else {
        too_wide(room.target, design.format()).unwrap_or("`explore` finds designs that fit".into())
    }
}
