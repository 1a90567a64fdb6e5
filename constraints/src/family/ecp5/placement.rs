//! ECP5 parts as nextpnr knows them: their options, and where their DSPs lie.

use mandelpipe_hdl::{Design, Hierarchy, Tiling};

use crate::flow::nextpnr::Placement;

const SERIES: [(&str, &str); 3] = [("LFE5U", ""), ("LFE5UM", "um-"), ("LFE5UM5G", "um5g-")];
const PACKAGES: [(&str, &str); 3] = [("BG", "CABGA"), ("MG", "CSFBGA"), ("TG", "TQFP")];
const DIES: [(&str, Die); 4] = [
    ("12", SMALLEST_DIE),
    ("25", SMALLEST_DIE),
    ("45", Die { rows: &[22, 46], blocks: &[4, 13, 22, 31, 42, 51, 60, 69, 78] }),
    ("85", Die { rows: &[10, 34, 58], blocks: &[4, 13, 22, 31, 40, 49, 58, 69, 78, 87, 96, 105, 114] }),
];
const SMALLEST_DIE: Die = Die { rows: &[13], blocks: &[4, 13, 22, 33, 42, 51, 60] };
/// The columns of a block's four multipliers, from its first. They are also the multipliers' numbers.
const IN_BLOCK: [u32; 4] = [0, 1, 4, 5];
/// The width of a multiplier's operands.
const MULTIPLIER_BITS: u32 = 18;

/// The rows that have DSPs, and the first column of each DSP block in them.
#[derive(Clone, Copy, Debug)]
struct Die {
    rows: &'static [u32],
    blocks: &'static [u32],
}

impl Die {
    fn multipliers(self) -> usize {
        self.rows.len() * self.blocks.len() * IN_BLOCK.len()
    }

    /// The multipliers' places in each row, from left to right.
    fn rows_of_sites(self) -> impl Iterator<Item = Vec<String>> {
        self.rows.iter().map(move |y| {
            let block = |x| IN_BLOCK.map(|number| format!("X{}/Y{y}/MULT18_{number}", x + number));
            self.blocks.iter().flat_map(block).collect()
        })
    }

    /// Places for chains of small stages: evenly spread, with the rows taken in alternate directions, so that each is
    /// near the next.
    fn winding_sites(self, count: usize) -> Vec<String> {
        let mut rows: Vec<_> = self.rows_of_sites().collect();
        rows.iter_mut().skip(1).step_by(2).for_each(|row| row.reverse());
        let sites = rows.concat();
        (0..count).map(|n| sites[n * sites.len() / count].clone()).collect()
    }

    /// Places for wide squarers. Their sums are carry chains, which lie along a row and carry to the right. Each row of
    /// DSPs runs to the right too, with no gaps, which shortens the wires by about a fifth.
    fn packed_sites(self, count: usize) -> Vec<String> {
        self.rows_of_sites().flat_map(|row| row.into_iter().take(count.div_ceil(self.rows.len()))).collect()
    }
}

pub(super) fn place(part: &str, design: &Design, core: &Hierarchy) -> Placement {
    let (device, die) = device(part).expect("the part number has the family's form");
    // A lower alpha has the placer take smaller steps, and find shorter wires. A higher timing weight lengthens them.
    let timing = if design.format().is_wide() { "" } else { " --placer-heap-timingweight 30" };
    Placement {
        options: format!("{device} --placer-heap-alpha 0.03{timing}"),
        floorplan: floorplan(die, design, core),
    }
}

/// nextpnr's options for a part, and its die. `None` unless `part` is the whole of Lattice's number for an ECP5.
fn device(part: &str) -> Option<(String, Die)> {
    let part = part.to_uppercase();
    let [series, size, suffix] = part.split('-').collect::<Vec<_>>().try_into().ok()?;
    let size = size.strip_suffix('F')?;
    let (speed, suffix) = suffix.split_at_checked(1).filter(|(speed, _)| "678".contains(speed))?;
    let (package, pins) = suffix.trim_end_matches(['C', 'I']).split_at_checked(2)?;
    let (series, package) = (look_up(&SERIES, series)?, look_up(&PACKAGES, package)?);
    let pins = pins.parse::<u16>().ok()?;
    Some((format!("--{series}{size}k --package {package}{pins} --speed {speed}"), look_up(&DIES, size)?))
}

fn look_up<T: Copy>(table: &[(&str, T)], key: &str) -> Option<T> {
    table.iter().find(|row| row.0 == key).map(|row| row.1)
}

/// When few DSPs are spare, nextpnr scatters each stage's across the die, which nearly triples the wire length. So those of a design that
/// takes more than half are laid out in the order of the data's flow.
fn floorplan(die: Die, design: &Design, core: &Hierarchy) -> Vec<(String, String)> {
    let all = die.multipliers();
    let products: Vec<_> = core.products().take(all + 1).collect();
    let count = products.len();
    let has_one_dsp_each = design.tiling() == Tiling::Ecp5 || design.format().bits() <= MULTIPLIER_BITS;
    if !has_one_dsp_each || !(all / 2 + 1..=all).contains(&count) {
        return Vec::new();
    }
    let sites = if design.format().is_wide() { die.packed_sites(count) } else { die.winding_sites(count) };
    products.into_iter().zip(sites).collect()
}

#[cfg(test)]
mod tests {
    use mandelpipe_hdl::Format;

    use super::*;

    fn placement(part: &str, units: u32) -> Placement {
        let design = Design::builder().format(Format::fixed(14)).units(units).unroll(4).build().unwrap();
        place(part, &design, &Hierarchy::core(&design))
    }

    #[test]
    fn only_whole_part_numbers_are_taken() {
        assert_eq!(device("lfe5um5g-45f-8mg285i").unwrap().0, "--um5g-45k --package CSFBGA285 --speed 8");
        for part in
            ["LFE5U-85F", "LFE5U-85F-6BG", "LFE5U-85F-9BG381C", "LFE5U-99F-6BG381C", "LFE3-85F-6BG381C"]
        {
            assert!(device(part).is_none(), "{part}");
        }
    }

    #[test]
    fn a_design_that_fits_and_takes_over_half_of_the_dsps_has_them_laid_out_in_order() {
        let floorplan = |units| placement("LFE5U-85F-6BG381C", units).floorplan;
        assert_eq!([6, 7, 13, 14].map(|units| floorplan(units).len()), [0, 84, 156, 0]);
        let full = floorplan(13);
        assert_eq!(
            [0, 51, 52, 155].map(|n| format!("{} {}", full[n].0.replace("calculate.chain.", ""), full[n].1)),
            [
                "unit0.stage0.iteration.rr_0_product X4/Y10/MULT18_0",
                "unit4.stage1.iteration.rr_0_product X119/Y10/MULT18_5",
                "unit4.stage1.iteration.ii_0_product X119/Y34/MULT18_5",
                "unit12.stage3.iteration.twice_ri_0_product X119/Y58/MULT18_5",
            ]
        );
    }

    #[test]
    fn each_square_of_a_wide_stage_has_a_row_of_dsps_from_the_left() {
        let format = Format::fixed(124).unwrap();
        let design =
            Design::builder().format(format).tiling(Tiling::Ecp5).units(1).unroll(1).build().unwrap();
        let floorplan = place("LFE5U-85F-6BG381C", &design, &Hierarchy::core(&design)).floorplan;
        assert_eq!(floorplan.len(), 90);
        for (dsps, (square, row)) in floorplan.chunks(30).zip([("rr", 10), ("ii", 34), ("both_squared", 58)])
        {
            assert!(dsps.iter().all(|(wire, _)| wire.contains(&format!("iteration.{square}."))), "{dsps:?}");
            assert_eq!(
                [&dsps[0].1, &dsps[29].1],
                [&format!("X4/Y{row}/MULT18_0"), &format!("X70/Y{row}/MULT18_1")]
            );
        }
    }
}
