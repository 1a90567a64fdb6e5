//! The verdict, and whether its advice fits and helps when it is followed.

use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;

use crate::strategies::holds;
use crate::support::Sandbox;

/// Simulates, follows the advice if there is any, and checks that it fits, brings no warning and
/// saves what it said. Gives the first run's JSON and the share of the cycles saved.
fn followed(flags: &str) -> (Value, Option<f64>) {
    let sandbox = Sandbox::new();
    let run = sandbox.run(&format!("simulate {flags} --json")).ok();
    let before = run.json();
    let gain = before["advice"].as_str().map(|advice| {
        let after = sandbox.run(&format!("simulate {flags} {advice} --json")).ok();
        assert!(!after.stderr.contains("can't fit"), "{flags} {advice}: {}", after.stderr);
        assert!(after.stderr.is_empty() || !run.stderr.is_empty(), "{flags} {advice}: {}", after.stderr);
        let cycles = &after.json()["cycles"];
        let gain = 1.0 - cycles.as_f64().unwrap() / before["cycles"].as_f64().unwrap();
        assert!(gain >= 0.02, "{flags}: {advice} saves {gain}");
        assert!(
            before["advice_simulated"] == false || before["advice_cycles"] == *cycles,
            "{flags}: {before}"
        );
        gain
    });
    (before, gain)
}

#[test]
fn each_bottleneck_is_named_and_its_advice_cuts_the_cycles() {
    let cases = [
        ("calculation", ""),
        ("memory", "--max-iter 8 --memory-gbps 0.2"),
        ("memory", "--max-iter 8 --memory-gbps 0.1 --dwell-bits 8"),
        ("memory", "--max-iter 4 --memory-latency 5000"),
        ("bus width", "--max-iter 4 --units 16 --bus-bits 32"),
        ("bus width", "--max-iter 4 --units 8 --bus-bits 128 --burst-beats 1"),
        ("reorder depth", "--reorder-depth 16"),
        ("imbalance", "--units 16 --partition block"),
        ("imbalance", "--resolution 4096x4 --units 16"),
    ];
    for (bottleneck, flags) in cases {
        let (before, gain) = followed(&format!("--resolution 512x512 {flags}"));
        assert!(before["bottleneck"] == bottleneck && gain > Some(0.25), "{flags}: {gain:?} from {before}");
    }
}

#[test]
fn short_cuts_are_advised_where_they_gain_with_the_reorder_depth_that_they_need() {
    let advice = |flags: &str| {
        followed(&format!("--resolution 256x256 --max-iter 1000 {flags}")).0["advice"].to_string()
    };
    assert!(advice("").contains("--skip all"));
    assert!(advice("--julia -0.123,0.745 --reorder-depth 8192").contains("--skip repeats"));
    assert!(
        advice("--skip interior --reorder-depth 32768 --center -1.7635,0 --span 0.06").contains("--skip all")
    );
    assert!(!advice("--julia 0.5,0.5").contains("--skip"));
    let small = followed("--resolution 64x32 --max-iter 1000 --units 1").0["advice"].to_string();
    assert!(small.contains("--reorder-depth 2048 --skip all"), "a unit has 2,048 pixels: {small}");
    let (before, gain) = followed("--resolution 256x256 --max-iter 1000 --skip all --reorder-depth 64");
    assert!(before["bottleneck"] == "reorder depth" && gain > Some(0.5), "{before}");
}

#[test]
fn advice_keeps_to_the_part() {
    let arty = "--target arty-a7-100 --format q4.21 --unroll 4 --resolution 512x360";
    let (roomy, gain) = followed(&format!("{arty} --units 6 --julia 0.3,0.5 --max-iter 100"));
    assert!(gain.is_some() && roomy["advice"].as_str().unwrap().starts_with("--units 12"), "{roomy}");
    // One more unit would fit, far past the vendor's guideline.
    let (crowded, gain) = followed(&format!("{arty} --units 18 --resolution 1024x1024"));
    assert!(gain.is_none() && crowded["verdict"].as_str().unwrap().ends_with("is full."), "{crowded}");
    let (full, gain) =
        followed("--target arty-a7-35 --format q4.21 --units 30 --unroll 1 --reorder-depth 2048");
    assert!(gain.is_none() && full["verdict"].as_str().unwrap().ends_with("The part is full."), "{full}");
    // A board's memory can't be changed.
    let (slow, gain) = followed(&format!("{arty} --max-iter 8 --dwell-bits 8 --memory-gbps 0.01"));
    assert!(gain.is_none() && slow["bottleneck"] == "memory", "{slow}");
}

#[test]
fn a_part_with_room_for_another_shape_is_not_full() {
    for design in [
        "--target ulx3s-85f --units 1 --unroll 32 --max-iter 32 --schedule line",
        "--target de10-nano --units 1 --unroll 20 --max-iter 20 --schedule line",
        "--target arty-a7-35 --units 15 --unroll 1",
    ] {
        let (before, gain) = followed(&format!("--resolution 320x240 --format q4.14 {design}"));
        assert!(gain > Some(0.25), "{design}: {before}");
    }
}

#[test]
fn a_full_bus_behind_full_units_is_not_the_limit() {
    let (before, gain) = followed("--preset altis-1 --units 32 --unroll 32 --schedule line");
    assert!(before["bottleneck"] == "calculation" && gain > Some(0.4), "{before}");
}

#[test]
fn many_units_get_advice_that_helps() {
    let scene = "--resolution 800x600 --view -2,-1.2,1,1.2 --max-iter 255";
    assert!(followed(&format!("{scene} --units 128 --unroll 2 --reorder-depth 64")).1.is_some());
    let (before, gain) = followed(&format!("{scene} --units 64 --unroll 64 --bus-bits 64 --burst-beats 1"));
    assert!(before["advice"] == "--burst-beats 16" && gain > Some(0.45), "{before}");
    assert!(before["verdict"].as_str().unwrap().contains("bursts of one beat"), "{before}");
}

#[test]
fn a_frame_too_large_to_replay_gets_advice_from_an_estimate() {
    let (before, gain) = followed("--resolution 4200x4000 --max-iter 16 --units 8 --bus-bits 32");
    assert!(
        before["verdict"].as_str().unwrap().contains("to save an estimated") && gain > Some(0.25),
        "{before}"
    );
}

/// A design, a scene of up to `size` and a platform. Each flag is often left to its default.
fn commands(size: std::ops::Range<u32>) -> impl Strategy<Value = String> {
    let flag = |name: &'static str, chance, values: &'static str| {
        weighted(chance, select(values.split(' ').collect::<Vec<_>>()))
            .prop_map(move |value| value.map(|value| format!("--{name} {value} ")).unwrap_or_default())
    };
    let flags = vec![
        flag("target", 0.5, "arty-a7-35 arty-a7-100 de10-nano ulx3s-85f zcu104"),
        flag("format", 0.8, "q4.14 q4.21"),
        flag("units", 0.9, "1 2 3 7 13 16 32 128 256"),
        flag("unroll", 0.8, "1 2 3 5 8 16 64"),
        flag("pipe-depth", 0.2, "1 2 100"),
        flag("reorder-depth", 0.4, "8 64 100 4096"),
        flag("partition", 0.2, "block"),
        flag("skip", 0.4, "repeats interior all"),
        flag("dwell-bits", 0.3, "8 32"),
        flag("bus-bits", 0.4, "32 64 256 1024"),
        flag("burst-beats", 0.4, "1 2 5 32"),
        flag("memory-gbps", 0.3, "0.05 0.5 4"),
        flag("memory-latency", 0.2, "0 300 5000"),
        flag("base", 0.2, "3968"),
        flag("julia", 0.3, "-0.4,0.6 -1,0"),
        flag("view", 0.99, "-2,-1.2,1,1.2 -1.5,-1,0.5,1 -0.9,-0.1,-0.6,0.2 -3,-3,3,3"),
        flag("max-iter", 0.99, "1 8 30 64 255"),
    ];
    (size.clone(), size, flags).prop_map(|(width, height, flags)| {
        format!("--resolution {width}x{height} --view -2,-2,2,2 --max-iter 100 {}", flags.concat())
    })
}

fn advice_fits_and_helps(cases: u32, size: std::ops::Range<u32>) {
    let advised = std::cell::Cell::new(0);
    holds(9, cases, commands(size), |flags| {
        advised.set(advised.get() + u32::from(followed(&flags).1.is_some()));
        Ok(())
    });
    assert!(advised.get() > cases / 2, "{advised:?}");
}

#[test]
fn advice_on_random_designs_fits_and_helps() {
    advice_fits_and_helps(150, 1..300);
}

#[test]
#[ignore = "slow: sixty frames of 20 million pixels"]
fn estimated_advice_on_random_designs_fits_and_helps() {
    advice_fits_and_helps(60, 4097..4800);
}

#[test]
fn a_gain_that_the_estimates_miss_is_still_found() {
    let (_, gain) = followed(
        "--format f32 --resolution 65536x1 --max-iter 100 --view -8,-8,7.9,7.9 --units 8 --unroll 16 --skip repeats \
         --memory sdram-100 --memory-latency 0",
    );
    assert!(gain.is_some_and(|gain| gain > 0.49), "{gain:?}");
}
