//! The suite passes on what is right, and says what it covered.

use mandelpipe::Design;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::strategies::{self, holds};
use crate::support::{Sandbox, has_null, number};

/// Quick to build and to run.
pub const TINY: &str = "--format q4.8 --units 1 --unroll 1 --dwell-bits 8 --bus-bits 32 --addr-bits 16";

/// The names of the cases with this result.
pub fn cases<'a>(json: &'a Value, result: &str) -> Vec<&'a str> {
    let all = json["cases"].as_array().unwrap().iter();
    all.filter(|case| case["result"] == result).map(|case| case["name"].as_str().unwrap()).collect()
}

fn missed(json: &Value, what: &str) -> Vec<String> {
    serde_json::from_value(json["coverage"][what]["missed"].clone()).unwrap()
}

#[test]
fn with_no_scene_it_runs_a_frame_and_the_suite_and_covers_everything() {
    let sandbox = Sandbox::new();
    let json = sandbox.json("verify --junit results.xml");
    assert_eq!(
        (&json["scenes"], &json["pixels"], cases(&json, "passed").len()),
        (&json!(1), &json!(65_536), 22),
        "{json}"
    );
    assert_eq!((missed(&json, "points"), missed(&json, "lines")), (vec![], vec![]));
    let toggles = missed(&json, "toggles");
    assert!(toggles.contains(&"mandelpipe.v: m_axi_araddr[31:0]".into()), "the read channels are tied off");
    assert!(
        !toggles.iter().any(|signal| signal.contains("m_axi_wdata") || signal.contains("f32_add.v: result")),
        "{toggles:?}"
    );
    assert!(sandbox.read("results.xml").contains(r#"<testsuites tests="23" failures="0" errors="0""#));
}

#[test]
fn a_scene_is_checked_alone_unless_the_suite_is_asked_for() {
    let (sandbox, verify) = (Sandbox::new(), format!("verify {TINY} --simulator verilator"));
    sandbox
        .run(&verify)
        .ok()
        .says("note: using a frame of")
        .says("14 of 14 cases ran")
        .says("100.0% of lines");
    for scene in ["--resolution 4x4", "--max-iter 3", "--julia 0,1", "--inclusive", "--span 2"] {
        let run = sandbox.run(&format!("{verify} {scene}")).ok();
        run.says("Suite     not run: this checked the given scene alone; --suite adds it");
    }
    sandbox.run(&format!("{verify} --random 2")).ok().says("this checked the random scenes alone");
    assert_eq!(sandbox.json(&format!("{verify} --suite=false"))["cases"], json!([]));
    let json = sandbox.json(&format!("{verify} --suite --resolution 4x4"));
    assert_eq!((&json["pixels"], cases(&json, "passed").len()), (&json!(16), 14));

    let json = sandbox.json(&format!("{verify} --resolution 4x4"));
    assert!(
        missed(&json, "points").contains(&"behaviours: ABORT in mid-frame".into())
            && has_null(&json["coverage"], "lines")
    );
    sandbox
        .run(&format!("verify {TINY} --simulator builtin"))
        .ok()
        .says("not run: it needs Verilator or Icarus");
    sandbox
        .run("verify --simulator builtin --suite")
        .exits(2)
        .says("the builtin simulator can't run the suite");
}

#[test]
fn icarus_runs_a_subset_and_says_so() {
    let run = Sandbox::new().run(&format!("verify {TINY} --simulator icarus")).ok();
    run.says("steps: the others would take too long here").says("Missed ").says("0 of 14 cases failed");
}

#[test]
fn a_case_or_a_part_of_one_runs_alone() {
    let (sandbox, verify) = (Sandbox::new(), format!("verify {TINY} --simulator icarus --case"));
    let json = sandbox.json(&format!("{verify} Registers:2-4 --case iteration:7 --case corners:1:1x1+0+0:0"));
    let steps: Vec<_> = json["cases"].as_array().unwrap().iter().map(|case| &case["steps"]).collect();
    assert_eq!(
        (json!(steps), &json["scenes"], &json["rtl_cycles"]),
        (json!([3, 1, 1]), &json!(0), &Value::Null)
    );
    for case in ["corners:1", "iteration:1-9"] {
        sandbox.run(&format!("{verify} {case} --vcd case.vcd")).ok();
        assert!(sandbox.read("case.vcd").contains(" is_inside "), "{case}");
    }
    let refusals = [
        ("nothing", "this design's cases are corners, registers"),
        ("f32_add", "this design's cases are"),
        ("corners:0", "with steps from 1"),
        ("corners:9999", "in this design it has"),
        ("corners:1:9x9+0+0:0", "that step has no frame with such a part"),
        ("registers:1:1x1+0+0:0", "that step has no frame with such a part"),
        ("iteration:1:1x1+0+0:0", "that step has no frame with such a part"),
        ("bus --case edges --vcd a.vcd", "--vcd holds the waveforms of one --case"),
    ];
    for (case, message) in refusals {
        sandbox.run(&format!("{verify} {case}")).exits(2).says(message);
    }
}

fn passes_on_random_designs(seed: u64, count: u32, flags: &str) {
    holds(seed, count, strategies::design(5, 5), |design: Design| {
        let words: Vec<_> =
            design.parameters().iter().map(|(flag, value)| format!("--{flag}={value}")).collect();
        let run = Sandbox::new().run(&format!("verify {} {flags} --json", words.join(" ")));
        prop_assert_eq!(run.code, Some(0), "{}", run.stderr);
        prop_assert!(cases(&run.json(), "passed").len() >= 10);
        Ok(())
    });
}

#[test]
#[ignore = "slow: builds ten designs"]
fn the_suite_passes_on_random_designs_in_verilator() {
    passes_on_random_designs(1, 10, "--simulator verilator --coverage=false");
}

#[test]
#[ignore = "slow: Icarus takes a minute for each"]
fn the_suite_passes_on_random_designs_in_icarus() {
    passes_on_random_designs(2, 5, "--simulator icarus --resolution 2x2 --max-iter 1 --suite");
}

/// A top module that puts a register on every channel of the core, and on its interrupt.
fn wrapper(design: &Design) -> String {
    let ports = design.ports();
    let declared: Vec<_> = (ports.iter())
        .map(|port| {
            format!(
                "{} wire [{}:0] {}",
                if port.is_input { "input" } else { "output" },
                port.bits - 1,
                port.name
            )
        })
        .collect();
    let mut text = format!("module mandelpipe ({});\n", declared.join(", "));
    text.extend(ports.iter().map(|port| format!("wire [{}:0] core_{};\n", port.bits - 1, port.name)));
    let connections: Vec<_> = ports.iter().map(|port| format!(".{0}(core_{0})", port.name)).collect();
    text += &format!(
        "inner core ({});\nassign {{core_aclk, core_aresetn}} = {{aclk, aresetn}};\n",
        connections.join(", ")
    );
    text += "reg late_irq;\nalways @(posedge aclk) late_irq <= aresetn & core_irq;\nassign irq = late_irq;\n";
    for valid in ports.iter().filter(|port| port.name.ends_with("valid")) {
        let channel = valid.name.trim_end_matches("valid");
        let is_payload =
            |name: &str| name.strip_prefix(channel).is_some_and(|field| !["valid", "ready"].contains(&field));
        let payload: Vec<_> = ports.iter().filter(|port| is_payload(&port.name)).collect();
        let joined = |side: &str| {
            payload.iter().map(|port| format!("{side}{}", port.name)).collect::<Vec<_>>().join(", ")
        };
        let (from, to) = if valid.is_input { ("", "core_") } else { ("core_", "") };
        let bits: u32 = payload.iter().map(|port| port.bits).sum();
        text += &format!(
            "reg {channel}_full; reg [{bits}:1] {channel}_held;
             assign {from}{channel}ready = !{channel}_full;
             assign {{{to}{channel}valid, {}}} = {{{channel}_full, {channel}_held}};
             always @(posedge aclk) begin
                 {channel}_full <= aresetn & ({channel}_full ? !{to}{channel}ready : {from}{channel}valid);
                 if (!{channel}_full) {channel}_held <= {{{}}};
             end\n",
            joined(to),
            joined(from)
        );
    }
    text + "endmodule\n"
}

#[test]
fn a_wrapper_passes_and_what_it_hides_is_not_covered() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --format q4.8 --units 2 --unroll 1 --dwell-bits 8 --addr-bits 16").ok();
    let design = Design::builder().format("q4.8".parse().ok()).units(2).unroll(1).dwell_bits(8).addr_bits(16);
    sandbox.edit("rtl/mandelpipe.v", "module mandelpipe (", "module inner (");
    sandbox.write("rtl/wrapper.v", wrapper(&design.build().unwrap()));
    sandbox.shell("sed -i s/mandelpipe_iteration/my_iteration/ rtl/*.v").ok();
    for flags in ["--simulator verilator --coverage=false", "--simulator icarus"] {
        let json = sandbox.json(&format!("verify --rtl . --resolution 4x4 --suite {flags}"));
        assert!(
            cases(&json, "skipped").starts_with(&["counters", "iteration"])
                && cases(&json, "passed").len() > 10,
            "{json}"
        );
        for point in ["register bits: CYCLES[63:", "arithmetic: iteration: the limit"] {
            assert!(
                missed(&json, "points").iter().any(|missed| missed.starts_with(point)),
                "{point}: {json}"
            );
        }
    }
}

#[test]
fn a_module_with_other_ports_or_another_timing_is_not_covered() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --units 1 --unroll 1").ok();
    // The squarer's last register moves out of it.
    sandbox.edit(
        "rtl/mandelpipe_f32_square.v",
        "assign result = rounded;",
        "assign result = flush ? 31'd0 : truncated + {30'd0, round_up};",
    );
    for square in ["rr", "ii"] {
        let iteration = "rtl/mandelpipe_iteration.v";
        sandbox.edit(iteration, &format!(".result({square}_result)"), &format!(".result({square}_early)"));
        let moved = format!(
            "wire [30:0] {square}_early; reg [30:0] {square}_result; always @(posedge clk) {square}_result <= {square}_early;"
        );
        sandbox.edit(iteration, &format!("wire [30:0] {square}_result;"), &moved);
    }
    sandbox.edit(
        "rtl/mandelpipe_f32_add.v",
        "module mandelpipe_f32_add (",
        "module mandelpipe_f32_add (input wire on,",
    );
    sandbox.edit("rtl/mandelpipe_f32_add.v", "assign result = ", "assign result = {32{on}} & ");
    sandbox.edit(
        "rtl/mandelpipe_iteration.v",
        "mandelpipe_f32_add new_re (",
        "mandelpipe_f32_add new_re (.on(1'b1),",
    );
    sandbox.shell(r"sed -i 's/\bcycles\b/clocks/g' rtl/mandelpipe_control.v").ok();
    for simulator in ["icarus", "verilator"] {
        let chosen = "--case f32_square --case f32_add --case iteration --case counters --coverage=false";
        let run = sandbox
            .run(&format!("verify --rtl . --simulator {simulator} {chosen}"))
            .ok()
            .says("0 of 1 cases failed");
        run.says("skipped f32_square: mandelpipe_f32_square gives its results with another timing")
            .says("skipped f32_add: there is no module mandelpipe_f32_add with its usual ports")
            .says("skipped counters: the counters that it sets are not where they were");
    }
}

/// Each test case's name in a JUnit file.
pub fn junit_names(sandbox: &Sandbox, file: &str) -> Vec<String> {
    let text = sandbox.read(file);
    text.split("<testcase ").skip(1).map(|case| case.split('"').nth(3).unwrap().into()).collect()
}

#[test]
fn shards_and_jobs_split_a_run_and_change_nothing() {
    let (sandbox, verify) =
        (Sandbox::new(), format!("verify {TINY} --simulator verilator --suite --random 30 --junit"));
    let whole = sandbox.json(&format!("{verify} whole.xml --jobs 1"));
    let parallel = sandbox.json(&format!("{verify} parallel.xml -j 3"));
    let mut names = junit_names(&sandbox, "whole.xml");
    assert_eq!((names.len(), &names), (44, &junit_names(&sandbox, "parallel.xml")));
    assert!(whole["coverage"]["toggles"]["hit"].is_u64() && whole["coverage"] == parallel["coverage"]);

    let mut iterations = 0;
    for shard in 1..=3 {
        let json = sandbox.json(&format!("{verify} shard.xml --shard {shard}/3"));
        iterations += json["iterations"].as_u64().unwrap();
        assert!(number(&json["coverage"]["points"]["hit"]) < number(&whole["coverage"]["points"]["hit"]));
        for name in junit_names(&sandbox, "shard.xml") {
            names.remove(names.iter().position(|known| *known == name).unwrap());
        }
    }
    assert_eq!((names, iterations), (vec![], whole["iterations"].as_u64().unwrap()));
    sandbox.run(&format!("{verify} shard.xml --shard 50/50")).ok().says("there was nothing to check");
    for (flags, message) in [
        ("--shard 0/4", "--shard 0/4: shards are counted from 1"),
        ("--shard 5/4", "shards are counted from 1"),
        ("--shard 2", "such as 2/4"),
        ("--shard 1/2 -o a.png", "-o can't be given with --shard"),
        ("--shard 1/2 --slurm 2", "--shard can't be given with --slurm"),
        ("--jobs 0", "from 1 to 1024"),
    ] {
        sandbox.run(&format!("verify {flags}")).exits(2).says(message);
    }
    sandbox.shell("PATH=/nowhere $mandelpipe verify --slurm 2").exits(3).says("`sbatch` is not on PATH");
}

/// In this frame, the stall makes two more proved pixels enter just as another pixel begins a lap.
#[test]
fn a_stall_may_change_the_busy_count_of_a_ring_that_skips_the_interior() {
    let design = "--format q4.61 --units 1 --unroll 1 --tiling xilinx7 --skip all --counters";
    Sandbox::new().run(&format!("verify {design} --simulator icarus --case bus:34:95x13+0+0:3")).ok();
}
