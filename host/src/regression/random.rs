//! Random scenes, with random addresses and random memory timing.
//!
//! Each number is drawn over its whole range, with every count of bits as likely as any other. Most such frames
//! would take years, so numbers are then lowered, one at a time, until the frame fits its share of the time.

use mandelpipe_hdl::Timing;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use super::expected::ExpectedDwells;
use super::scene::TestScene;
use crate::analyse::platform::Platform;
use crate::setup::design::LayoutSettings;
use crate::setup::platform::{GBPS_RANGE, LATENCY_RANGE};
use crate::verify::{largest_sides, suite};
use crate::{Decimal, Design, Layout, Result, SceneBuilder, Simulator};

/// Places on the Mandelbrot set's edge, where dwells vary at any zoom. They make good Julia constants too.
const EDGES: [[f64; 2]; 6] =
    [[-0.7453, 0.1127], [-0.1011, 0.9563], [-1.25, 0.02], [0.2825, -0.01], [-0.4, 0.6], [-1.7687, 0.0017]];

/// A scene may take as long as a case of the suite, divided by a random number up to this.
const SHARES: u64 = 128;
/// If that number is at most this, the scene gets the whole time, and one of its dimensions starts at its maximum.
const EXTREME_SHARES: u64 = 4;
const MOST_PIXELS: u64 = 1 << 18;

/// A generator of random scenes. The settings that it is given stay fixed in every scene.
pub(crate) struct RandomScenes {
    pub seed: u64,
    pub scene: SceneBuilder,
    pub layout: LayoutSettings,
    pub platform: Platform,
    pub keeps_latency: bool,
    pub simulator: Simulator,
}

/// The numbers that make a frame long.
#[derive(Clone, Copy, PartialEq)]
enum Dimension {
    Width,
    Height,
    /// The clocks that a beat takes beyond the first, in sixteenths.
    Pace,
    Latency,
    MaxIter,
}

/// A random number from 0 to `most`. Every bit length is equally likely, and `most` itself is frequent.
fn any_size(random: &mut SmallRng, most: u64) -> u64 {
    let bits = random.gen_range(0..=u64::BITS + 1 - most.leading_zeros());
    let top = 1u128 << bits >> 1;
    u64::try_from(top + random.gen_range(0..top.max(1))).map_or(most, |size| size.min(most))
}

impl RandomScenes {
    /// A scene that the design can run. It depends on its number, and not on the scenes before it.
    pub fn scene(&self, design: &Design, number: usize) -> Result<TestScene> {
        let mut random =
            SmallRng::seed_from_u64(SmallRng::seed_from_u64(self.seed).r#gen::<u64>() ^ number as u64);
        let least = 2 * u64::from(Timing::of(design).lap) + 600;
        let share = random.gen_range(1..=SHARES);
        let is_extreme = share <= EXTREME_SHARES;
        let clocks = least + suite::budget(design, self.simulator) / if is_extreme { 1 } else { share };
        let mut attempt = || self.attempt(design, clocks, is_extreme, &mut random);
        // A view can be too fine or too wide for the format. If every one is, the given settings are at fault.
        (0..100).find_map(|_| attempt().ok()).map_or_else(attempt, Ok)
    }

    fn attempt(
        &self,
        design: &Design,
        clocks: u64,
        is_extreme: bool,
        random: &mut SmallRng,
    ) -> Result<TestScene> {
        let [widest, highest] = largest_sides(design).map(|side| u64::from(side - 1));
        let slowest = 16.0 * self.full_rate(design) / GBPS_RANGE.start();
        let is_sized = self.scene.resolution.is_some() || self.scene.crop.is_some();
        let ranges = [
            (Dimension::Width, is_sized, widest),
            (Dimension::Height, is_sized, highest),
            (
                Dimension::Pace,
                self.platform.memory_gbps.is_some() || self.platform.dram.is_some() || random.gen_bool(0.4),
                (slowest as u64).saturating_sub(16),
            ),
            (Dimension::Latency, self.keeps_latency, (*LATENCY_RANGE.end()).into()),
            (Dimension::MaxIter, self.scene.max_iter.is_some(), design.max_iter_limit().into()),
        ];
        let mut sizes = ranges.map(|(_, is_kept, most)| if is_kept { 0 } else { any_size(random, most) });
        if random.gen_bool(0.3) {
            // A plain frame, in which all units work and their pixels overtake each other.
            let usual = [48, 2 * u64::from(design.units()) + 8, 64, 64, 200];
            sizes = std::array::from_fn(|n| {
                if ranges[n].1 { 0 } else { random.gen_range(0..=usual[n].min(ranges[n].2)) }
            });
        }
        if random.gen_bool(0.25) {
            // Put max_iter next to a whole number of laps.
            let by_laps =
                (design.unroll() * random.gen_range(0..=4) + random.gen_range(0..=2)).saturating_sub(1);
            sizes[Dimension::MaxIter as usize] = by_laps.min(design.max_iter_limit()).into();
        }
        // One dimension is lowered last, so that each reaches its maximum in some scenes.
        let (favourite, view, places) = (random.gen_range(0..sizes.len()), self.view(random), random.r#gen());
        if is_extreme && !ranges[favourite].1 {
            sizes[favourite] = ranges[favourite].2;
        }
        loop {
            let test = self.sized(design, &view, sizes, places);
            let culprits = match &test {
                Ok(test) => too_long(design, test, clocks)?,
                Err(_) => vec![Dimension::Width, Dimension::Height],
            };
            let mut lowerable: Vec<_> = culprits
                .into_iter()
                .map(|dimension| dimension as usize)
                .filter(|&n| !ranges[n].1 && sizes[n] > 0)
                .collect();
            if lowerable.iter().any(|&n| n != favourite && sizes[n] > 0) {
                lowerable.retain(|&n| n != favourite);
            }
            match lowerable.choose(random) {
                Some(&n) => sizes[n] = random.gen_range(sizes[n] / 8..=sizes[n] / 2),
                None => return test,
            }
        }
    }

    /// The memory's rate, in 10⁹ bytes a second, at which a beat takes one clock.
    fn full_rate(&self, design: &Design) -> f64 {
        f64::from(design.bus_bytes()) * self.platform.clock.mhz / 1e3
    }

    fn view(&self, random: &mut SmallRng) -> SceneBuilder {
        let (given, mut varied) = (&self.scene, self.scene.clone());
        let near_an_edge = |random: &mut SmallRng, reach: f64| {
            let edge = EDGES.choose(random).expect("there are places");
            edge.map(|part| part + reach * random.gen_range(-1.0..1.0))
        };
        let short = |number: f64| Decimal::shortest((number * 1e5).round() / 1e5);
        if given.preset.is_none() && random.gen_bool(0.4) {
            varied.julia.get_or_insert(near_an_edge(random, 0.05).map(short));
        }
        let span = 4.0 / f64::from(1 << random.gen_range(0..if varied.julia.is_some() { 3 } else { 10 }));
        let [re, im] = near_an_edge(random, span / 2.0);
        match (&given.view, &given.center, &given.span, given.flip) {
            // Unlike a span, corners suit a frame of any shape.
            (None, None, None, None) => {
                varied.view =
                    Some([re - span / 2.0, im + span / 2.0, re + span / 2.0, im - span / 2.0].map(short))
            }
            (None, ..) => {
                varied.center.get_or_insert([re, im].map(short));
                varied.span.get_or_insert(Decimal::shortest(span));
            }
            (Some(_), ..) => {}
        }
        let radius = [2.0, 2.0, 2.5, 4.0].choose(random).expect("there are radii");
        varied.radius.get_or_insert(Decimal::shortest(*radius));
        varied.inclusive = given.inclusive.or(Some(random.gen_bool(0.3)));
        varied
    }

    /// Makes the scene with these dimensions. `places` seeds its base and stride, which must suit its size.
    fn sized(&self, design: &Design, view: &SceneBuilder, sizes: [u64; 5], places: u64) -> Result<TestScene> {
        let ([width, height, pace, latency, max_iter], mut settings) = (sizes, view.clone());
        if view.crop.is_none() {
            settings.resolution.get_or_insert((width as u32 + 1, height as u32 + 1));
        }
        settings.max_iter.get_or_insert(max_iter as u32);
        let (scene, mut platform) = (settings.build()?, self.platform);
        if pace > 0 {
            let gbps = self.full_rate(design) / (1.0 + pace as f64 / 16.0);
            platform.memory_gbps =
                Some(((gbps * 1e6).round() / 1e6).clamp(*GBPS_RANGE.start(), *GBPS_RANGE.end()));
        }
        if !self.keeps_latency && !design.is_stream() {
            platform.memory_latency = latency as u32;
        }
        let layout =
            self.place(design, [scene.width(), scene.height()], &mut SmallRng::seed_from_u64(places));
        scene.job(design, Some(layout.of(design, &scene)))?;
        Ok(TestScene { settings, scene, layout, platform })
    }

    fn place(&self, design: &Design, [width, height]: [u32; 2], random: &mut SmallRng) -> LayoutSettings {
        if design.is_stream() {
            return self.layout;
        }
        let (beat, row) = (u64::from(design.bus_bytes()), u64::from(Layout::packed(design, width).stride));
        // The bytes after the first row, if it lies as low as it may.
        let room = (u64::MAX >> (64 - design.addr_bits()))
            .saturating_sub(self.layout.base.unwrap_or(0))
            .saturating_sub(row - 1);
        let widest = (room / u64::from(height - 1).max(1)).min(u32::MAX.into());
        let gap = if random.gen_bool(0.3) { 0 } else { any_size(random, widest.saturating_sub(row) / beat) };
        let stride = self.layout.stride.unwrap_or((row + gap * beat) as u32);
        let base =
            any_size(random, room.saturating_sub(u64::from(height - 1) * u64::from(stride)) / beat) * beat;
        LayoutSettings { base: self.layout.base.or(Some(base)), stride: Some(stride) }
    }
}

/// Returns the dimensions that may be to blame if the frame takes more than `clocks`, and none if it fits.
fn too_long(design: &Design, test: &TestScene, clocks: u64) -> Result<Vec<Dimension>> {
    let (scene, memory) = (&test.scene, test.platform.memory(design));
    let beats = u64::from(scene.height()) * u64::from(scene.width().div_ceil(design.dwells_per_beat()));
    let sides_and = |dimension: Option<Dimension>| {
        Ok([Dimension::Width, Dimension::Height].into_iter().chain(dimension).collect())
    };
    if scene.pixels() > MOST_PIXELS.min(clocks * u64::from(design.units().min(scene.height()))) {
        return sides_and(None);
    } else if beats as f64 * memory.clocks_per_beat() > clocks as f64 {
        return sides_and(Some(Dimension::Pace));
    } else if u64::from(memory.latency()) * u64::from(scene.height().div_ceil(32)) > clocks {
        return sides_and(Some(Dimension::Latency));
    }
    // Low values of max_iter are tried first, so that a frame that is far too long is rejected quickly.
    let tried = (6..).step_by(4).map(|bits| 1 << bits).take_while(|&steps| steps < scene.max_iter());
    for steps in tried.chain([scene.max_iter()]) {
        let sooner = TestScene { scene: test.settings.clone().max_iter(steps).build()?, ..test.clone() };
        if sooner.trial(design, &ExpectedDwells::default())?.report.cycles > clocks {
            return sides_and(Some(Dimension::MaxIter));
        }
    }
    Ok(Vec::new())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::setup::platform::PlatformSettings;
    use crate::{Format, Scene};

    fn tests(generator: impl Fn(RandomScenes) -> RandomScenes, count: usize) -> (Design, Vec<TestScene>) {
        let design =
            Design::builder().format(Format::fixed(14)).units(2).unroll(2).addr_bits(40).build().unwrap();
        let (scene, platform) =
            (Scene::builder().format(design.format()), PlatformSettings::default().for_target(None));
        let layout = LayoutSettings::default();
        let generator = generator(RandomScenes {
            seed: 1,
            scene,
            layout,
            platform,
            keeps_latency: false,
            simulator: Simulator::Verilator,
        });
        let tests = (1..=count).map(|number| generator.scene(&design, number).unwrap()).collect();
        (design, tests)
    }

    #[test]
    fn every_number_gets_to_both_ends_of_its_range_and_no_frame_is_endless() {
        let (design, tests) = tests(|generator| generator, 400);
        let ends = |of: &dyn Fn(&TestScene) -> u64| {
            (tests.iter().map(of).min().unwrap(), tests.iter().map(of).max().unwrap())
        };
        assert_eq!(
            [ends(&|test| test.scene.width().into()), ends(&|test| test.scene.height().into())],
            [(1, 65_536); 2]
        );
        assert_eq!(ends(&|test| test.scene.max_iter().into()), (0, 65_535));
        assert!(matches!(ends(&|test| test.layout.base.unwrap()), (0, 0xff_ffff_f000..)));
        assert!(matches!(ends(&|test| test.layout.stride.unwrap().into()), (8, 0xffff_fff8)));
        assert!(matches!(ends(&|test| test.platform.memory_latency.into()), (0, 100_000..)));
        assert!(matches!(ends(&|test| test.platform.memory(&design).clocks_per_beat() as u64), (1, 8_000..)));
        let (_, longest) =
            ends(&|test| test.trial(&design, &ExpectedDwells::default()).unwrap().report.cycles);
        assert!(longest < suite::budget(&design, Simulator::Verilator) + 1_000, "{longest}");
    }

    #[test]
    fn what_is_given_stays() {
        let given = |generator: RandomScenes| RandomScenes {
            scene: generator.scene.clone().max_iter(7).span(1.0),
            layout: LayoutSettings { base: Some(64), stride: Some(800) },
            platform: Platform { memory_gbps: Some(0.5), ..generator.platform },
            keeps_latency: true,
            ..generator
        };
        for TestScene { settings, scene, layout, platform } in tests(given, 30).1 {
            assert_eq!(
                (scene.max_iter(), settings.span, layout.base, layout.stride),
                (7, Some(Decimal::shortest(1.0)), Some(64), Some(800))
            );
            assert_eq!((platform.memory_gbps, platform.memory_latency), (Some(0.5), 32));
        }
    }
}
