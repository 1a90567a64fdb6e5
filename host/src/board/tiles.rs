//! Cutting a frame into tiles that fit a board's buffer.

use crate::{Crop, Design, Scene};

/// Whole beats on any bus, and the least that a tile must be able to hold.
pub(super) const TILE_COLUMNS: u32 = 128;

/// Crops that cover the scene, each of at most `bytes` with its rows packed. They are as wide as can be, since
/// an edge cuts runs, while every unit gets as many rows as the others.
pub(super) fn tiles(scene: &Scene, design: &Design, bytes: u32) -> Vec<Crop> {
    let (dwells, units) = (bytes / (design.dwell_bits() / 8), design.units());
    let widest = (dwells / units.min(scene.height()) / TILE_COLUMNS).max(1) * TILE_COLUMNS;
    let across = scene.width().div_ceil(widest);
    let width = scene.width().div_ceil(across).next_multiple_of(design.dwells_per_beat());
    let rows = dwells / width;
    let height = if (units..scene.height()).contains(&rows) { rows - rows % units } else { rows };
    let tile = move |x: u32, y: u32| Crop {
        x,
        y,
        width: width.min(scene.width() - x),
        height: height.min(scene.height() - y),
    };
    let row = |y| (0..scene.width()).step_by(width as usize).map(move |x| tile(x, y));
    (0..scene.height()).step_by(height as usize).flat_map(row).collect()
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::Layout;

    #[test]
    fn tiles_fit_the_buffer_and_have_each_pixel_once() {
        let mut random = SmallRng::seed_from_u64(1);
        for _ in 0..300 {
            let (dwell_bits, bus_bits) = (8 << random.gen_range(0..3), 32 << random.gen_range(0..6));
            let design = Design::builder().dwell_bits(dwell_bits).bus_bits(bus_bits);
            let design = design.units(random.gen_range(1..=40)).build().unwrap();
            let (width, height) = (random.gen_range(1..3000), random.gen_range(1..60));
            let scene = Scene::builder().resolution((width, height)).build().unwrap();
            let (bytes, mut times) = (512 << random.gen_range(0..7), vec![0u8; (width * height) as usize]);
            for tile in tiles(&scene, &design, bytes) {
                assert!(
                    Layout::packed(&design, tile.width).stride * tile.height <= bytes,
                    "{design}: {tile}"
                );
                for y in tile.y..tile.y + tile.height {
                    let row = &mut times[(y * width + tile.x) as usize..][..tile.width as usize];
                    row.iter_mut().for_each(|times| *times += 1);
                }
            }
            assert!(times.iter().all(|&times| times == 1), "{design}: {scene}");
        }
    }
}
