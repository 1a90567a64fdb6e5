//! `bench`: its tables, and where its numbers come from.

use serde_json::Value;

use crate::support::Sandbox;

/// What Altis's designs of every size have in common.
pub const LIKE_ALTIS: &str = "--dwell-bits 32 --partition block --pipe-depth 1";

fn median(json: &Value, test: &str) -> f64 {
    let rows = json["results"].as_array().unwrap();
    rows.iter().find(|row| row["test"] == format!("mandelbrot_{test}")).unwrap()["median"].as_f64().unwrap()
}

#[test]
fn the_table_is_that_of_altis_and_survives_quiet() {
    let run = Sandbox::new().run("bench -s 1 -n 3 --imageSize 96 --iterations 20 --verify -q").ok();
    let words = |line: &str| line.split_whitespace().map(String::from).collect::<Vec<_>>();
    let table: Vec<_> = run.stdout.lines().map(words).skip_while(|line| line[0] != "test").collect();
    assert_eq!(table[0].join(" "), "test atts units median mean stddev min max");
    let rows: Vec<_> = table[1..].iter().map(|row| (row[..3].join(" "), row.len())).collect();
    let expected =
        ["kernel_time sec", "parity N", "total_time sec", "transfer_time sec", "kernel_rate Mpix/s"];
    assert_eq!(rows, expected.map(|row| (format!("mandelbrot_{}", row.replace(' ', " img:96,iter:20 ")), 8)));
    run.says("modelled").says("0 of 9,216 pixels differ");
}

#[test]
fn modelled_times_follow_from_the_simulator_the_clock_and_the_link() {
    let sandbox = Sandbox::new();
    for (size, design) in [
        (1, "--units 32 --unroll 32 --schedule line"),
        (2, "--units 8 --unroll 128 --schedule line"),
        (3, "--units 2 --unroll 512 --schedule line"),
        (4, "--units 2 --unroll 512 --schedule ring"),
    ] {
        let cycles = &sandbox
            .json(&format!("simulate --preset altis-{size} --resolution 200x200 {design} {LIKE_ALTIS}"))["cycles"];
        for check in ["", "--verify"] {
            let json = sandbox
                .json(&format!("bench --size {size} --imageSize 200 --clock-mhz 250 --link-gbps 2 {check}"));
            let (kernel, transfer) = (cycles.as_f64().unwrap() / 250e6, 200.0 * 200.0 * 4.0 / 2e9);
            assert_eq!((&json["cycles"], &json["basis"]), (cycles, &"modelled".into()));
            assert_eq!(
                ["kernel_time", "transfer_time", "total_time", "parity"].map(|test| median(&json, test)),
                [kernel, transfer, kernel + transfer, transfer / kernel]
            );
        }
    }
}

#[test]
fn size_1_takes_the_time_that_altis_publishes_unless_a_flag_changes_the_design() {
    let milliseconds = |flags: &str| {
        let json = Sandbox::new().json(&format!("bench --size 1 --clock-mhz 375 --memory-gbps 19.2 {flags}"));
        (median(&json, "kernel_time") * 1e5).round() / 100.0
    };
    assert_eq!(milliseconds(""), 3.50);
    assert_eq!(milliseconds("--dwell-bits 16 --partition interleaved --pipe-depth 16"), 1.75);
    Sandbox::new().run("bench --imageSize 8 --port stream").ok().says("32-bit dwells");
}

#[test]
fn a_large_job_is_estimated_and_says_so() {
    let sandbox = Sandbox::new();
    for view in ["", "--center -0.6,0.2 --span 2.5"] {
        let bench = format!("bench --size 5 --resolution 1100x1001 --unroll 16 {view}");
        let [sampled, whole] = ["", "--all-rows"].map(|rows| sandbox.json(&format!("{bench} {rows}")));
        assert_eq!([&sampled["basis"], &whole["basis"]], ["estimated", "modelled"]);
        let ratio = median(&sampled, "kernel_time") / median(&whole, "kernel_time");
        assert!((0.98..1.02).contains(&ratio), "{ratio}");
        sandbox.run(&format!("{bench} --quiet")).ok().says("estimated from 500 of 1,001 rows");
    }
}

#[test]
fn measured_times_come_as_csv_too() {
    let sandbox = Sandbox::new();
    let script = "$mandelpipe bench --backend cpu --preset julia --resolution 90x60 -n 5 --csv | python3 -c '
import csv, sys
row = next(csv.DictReader(sys.stdin))
assert 0 < float(row[\"min\"]) <= float(row[\"median\"]) <= float(row[\"max\"])
print(row[\"test\"], row[\"atts\"], row[\"basis\"])'";
    assert_eq!(sandbox.shell(script).ok().stdout, "mandelbrot_kernel_time img:90x60,iter:256 measured\n");
}

#[test]
fn a_sweep_gives_each_size_its_own_scene() {
    let sandbox = Sandbox::new();
    let json = sandbox.json("bench --backend cpu --sweep 32:112:300 --verify");
    let column =
        |key: &str| json["sweep"].as_array().unwrap().iter().map(|row| row[key].clone()).collect::<Vec<_>>();
    assert_eq!(column("size"), [32, 144, 256]);
    assert_eq!(column("max_iter"), [0, 5, 11]);
    assert_eq!(json["mismatches"], 0);

    let total = median(&sandbox.json("bench --preset starpu --imageSize 64"), "total_time");
    let text = sandbox.run("bench --sweep 32:32:64").ok().stdout;
    let ["# size ns_per_pixel (modelled)", _, last] = text.lines().collect::<Vec<_>>()[..] else {
        panic!("{text}")
    };
    let nanoseconds: f64 = last.strip_prefix("64 ").unwrap().parse().unwrap();
    assert!((nanoseconds * 64.0 * 64.0 / (total * 1e9) - 1.0).abs() < 1e-5);
}

#[test]
fn mistakes_are_refused() {
    let sandbox = Sandbox::new();
    for (args, message) in [
        ("--size 6", "from 1 to 5"),
        ("--passes 0", "from 1 to 100000"),
        ("--sweep 64:32:32", "FIRST at most LAST"),
        ("--sweep 32:0:64", "FIRST:STEP:LAST"),
        ("--sweep 32:32:64 --imageSize 8", "--sweep and --imageSize"),
        ("--size 2 --preset julia", "--size and --preset"),
        ("--iterations 9 --max-iter 8", "--iterations and --max-iter"),
        ("--link-gbps 0", "--link-gbps"),
        ("--size 5 --schedule line", "a line of --unroll 512"),
        ("--csv --json", "--csv and --json"),
    ] {
        sandbox.run(&format!("bench {args}")).exits(2).says(message);
    }
}

#[test]
fn a_sweep_prints_its_rows_as_they_come_and_ends_with_its_reader() {
    for (flags, heading) in [("", "# size"), ("--csv", "size,"), ("--backend cpu -q", "# size")] {
        let script =
            format!("set -o pipefail; timeout 60 $mandelpipe bench --sweep 1:1:8000 {flags} | head -n 4");
        let rows = Sandbox::new().shell(&script).ok().stdout;
        assert!(rows.starts_with(heading) && rows.lines().last().unwrap().starts_with('3'), "{rows}");
    }
}
