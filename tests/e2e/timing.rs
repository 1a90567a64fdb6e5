//! The timing model's figures and statistics.

use mandelpipe_hdl::Timing;
use serde_json::Value;

use crate::support::{Sandbox, has_null, number};

fn simulate(flags: &str) -> Value {
    Sandbox::new().json(&format!("simulate {flags}"))
}

fn cycles(json: &Value) -> u64 {
    json["cycles"].as_u64().unwrap()
}

#[test]
fn the_original_design_takes_a_clock_per_pixel() {
    let line = Sandbox::new().run("simulate --preset altis-2 --units 8 --unroll 128 --schedule line");
    let line = line.ok().says("0 of 67,108,864 pixels differ");
    let count = line.stdout.split_once("Frame").unwrap().1.split_whitespace().next().unwrap();
    let count: u64 = count.replace(',', "").parse().unwrap();
    assert!(count.abs_diff(8_388_608) <= 8_388_608 / 100, "{count}");
}

#[test]
#[ignore = "slow: 67 million pixels on 64 units"]
fn a_ring_of_as_many_stages_takes_half_as_long() {
    let ring = simulate("--preset altis-2 --units 64 --unroll 16 --bus-bits 1024 --reorder-depth 4096");
    assert!(cycles(&ring) <= 8_388_608 / 2, "{ring}");
}

#[test]
fn altis_1_is_bound_by_one_ddr4_channel() {
    let json = simulate(
        "--preset altis-1 --units 32 --unroll 32 --dwell-bits 32 --clock-mhz 375 --memory-gbps 19.2",
    );
    assert!(json["verdict"].as_str().unwrap().contains("memory-bound"), "{json}");
    assert!((0.00345..0.00355).contains(&json["frame_seconds"].as_f64().unwrap()), "{json}");
}

#[test]
fn the_report_is_the_same_on_any_number_of_threads() {
    let reports = [1, 2, 7].map(|threads| {
        let mut json =
            simulate(&format!("--resolution 700x301 --units 5 --memory-gbps 0.1 --threads {threads}"));
        json.as_object_mut()
            .unwrap()
            .retain(|key, _| !["seconds", "check_seconds", "advice_seconds"].contains(&key.as_str()));
        json
    });
    assert_eq!(reports[0], reports[1]);
    assert_eq!(reports[0], reports[2]);
}

#[test]
fn the_statistics_are_those_of_a_frame_worked_by_hand() {
    // Every pixel is inside and takes two laps, and one slot lets in one pixel at a time.
    let json = simulate(
        "--resolution 10x1 --center 0,0 --span 0.1 --max-iter 8 --units 1 --reorder-depth 1 --pipe-depth 3",
    );
    let design = mandelpipe::Design::builder().build().unwrap();
    let timing = Timing::of(&design);
    let each = u64::from(timing.lap + timing.retire + timing.lap.next_multiple_of(Timing::RETRY) + 1);
    let stage = |name: &str, state: &str| json["stages"][name][state].as_u64().unwrap();
    assert_eq!(
        [stage("submit", "busy"), stage("calculate", "busy"), stage("writeback", "busy")],
        [10, 20, 10]
    );
    assert_eq!(stage("calculate", "blocked"), 9 * (each - 2));
    assert_eq!(stage("writeback", "blocked"), 0);
    for name in ["submit", "calculate", "writeback", "bus"] {
        assert_eq!(stage(name, "busy") + stage(name, "starved") + stage(name, "blocked"), cycles(&json));
    }
    assert_eq!(
        ["points", "reorder", "dwells"].map(|pipe| json["pipes"][pipe]["peak"].as_u64().unwrap()),
        [3, 1, 1]
    );
    assert_eq!(json["utilization"], 80.0 / (cycles(&json) as f64 * 4.0));
}

#[test]
fn on_a_board_the_wait_includes_the_uart() {
    let sandbox = Sandbox::new();
    let scene = "--format q4.14 --resolution 192x108 --max-iter 300";
    let board = format!("{scene} --target ulx3s-85f --units 4 --unroll 4 --bus-bits 64");
    // The code for its 20,736 dwells has 4,937 bytes.
    for (baud, seconds) in [("", 0.04937), ("--baud 2000000", 0.024685)] {
        let explored = sandbox.json(&format!("explore {board} --span 3 {baud}"))["designs"][0].clone();
        for json in [simulate(&format!("{board} --span 3 {baud}")), explored] {
            assert!((json["wait_seconds"].as_f64().unwrap() - seconds).abs() < 1e-9, "{json}");
        }
    }
    let slow_core = simulate(&format!("{scene} --target ulx3s-85f --units 1 --unroll 1"));
    assert_eq!(number(&slow_core["wait_seconds"]), number(&slow_core["frame_seconds"]));
    for (command, ms) in [
        ("simulate --span 3", 49),
        ("explore --span 3", 49),
        ("bench --preset altis-1 --schedule ring --dwell-bits 16", 50),
    ] {
        let wait = format!("UART      at least {ms}.");
        sandbox.run(&format!("{command} {board}")).ok().says(&wait).says("1,000,000 baud");
    }
    assert!(has_null(&simulate(&format!("{scene} --target ecp5-85f")), "wait_seconds"));
}
