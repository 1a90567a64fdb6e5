//! The suite finds faults, and makes them easy to act on.

use serde_json::Value;

use crate::suite::cases;
use crate::support::Sandbox;

/// A module's file, text in it, and what takes its place.
type Edit = (&'static str, &'static str, &'static str);

fn planted(design: &str, edits: &[Edit]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out design {design}")).ok();
    for (module, old, new) in edits {
        sandbox.edit(&format!("design/rtl/mandelpipe{module}.v"), old, new);
    }
    sandbox
}

/// Runs `verify`, which must fail, and then the command for its failure made small, which must fail alike. The
/// waveform must show the moment. Gives the first run's JSON.
fn found_and_shrunk(sandbox: &Sandbox, flags: &str) -> Value {
    let run = sandbox.run(&format!("verify --rtl design --json {flags}")).exits(1);
    let json = run.json();
    let [command, message, waveform] =
        ["command", "message", "waveform"].map(|key| json["shrunk"][key].as_str().expect(&run.stderr));
    let text = std::fs::read_to_string(sandbox.path(waveform)).unwrap();
    run.says(&format!("to repeat it: {command}")).says(&format!("its waveform: {waveform}"));
    sandbox.shell(&format!("${command} --fail-fast")).exits(1).says(message);

    let times: Vec<u64> = text.lines().filter_map(|line| line.strip_prefix('#')?.parse().ok()).collect();
    let (first, last, wrong) =
        (times[0] / 1000, times[times.len() - 1] / 1000, json["shrunk"]["wrong_at_ns"].as_u64().unwrap());
    assert!(first <= wrong && wrong <= last && last - first < 5_000, "{wrong} ns in {first} to {last}");
    json
}

macro_rules! found_by_plain_verify {
    ($($name:ident: $edit:expr => $case:literal;)*) => {$(
        #[test]
        fn $name() {
            let json = found_and_shrunk(&planted("--units 2 --unroll 2", &[$edit]), "");
            let failures = json["failures"].as_array().unwrap();
            assert!(failures.iter().any(|failure| failure["case"].as_str().unwrap_or("scene") == $case), "{failures:?}");
        }
    )*};
}

const LOST_DWELL_BIT: Edit =
    ("_reorder", "front_dwell : max_dwell;", "16'h7fff & front_dwell : 16'h7fff & max_dwell;");

found_by_plain_verify! {
    plain_verify_finds_ties_rounded_away: ("_f32_add", "normal_to_1[3] & ((|normal_to_1[2:0]) | normal_to_1[4])", "normal_to_1[3]") => "f32_add";
    plain_verify_finds_lost_sticky_bits: ("_f32_square", "(|exact[21:0])", "(|exact[21:8])") => "f32_square";
    plain_verify_finds_a_strict_limit: ("_f32_compare_squares", "~({limit[30:0], 1'b0} < total_truncated)", "total_truncated < {limit[30:0], 1'b0}") => "edges";
    plain_verify_finds_a_late_full_flag: ("_fifo_w64_d32", "fill != 6'd31", "fill != 6'd32") => "bus";
    plain_verify_finds_no_split_at_4_kib: ("_writeback", "&address[8:0]", "1'b0") => "addresses";
    plain_verify_finds_a_lost_dwell_bit: LOST_DWELL_BIT => "counters";
    plain_verify_finds_a_lost_width_bit: ("_planner", "width[15:0] - 16'd1;", "16'h7fff & (width[15:0] - 16'd1);") => "errors";
    plain_verify_finds_a_lost_address_bit: ("_arbiter", "{addresses_first, 3'd0}", "{1'b0, addresses_first[27:0], 3'd0}") => "addresses";
    plain_verify_finds_bresp_ignored: ("_arbiter", "m_axi_bvalid & m_axi_bresp[1]", "1'b0") => "errors";
    plain_verify_finds_abort_dead: ("_control", "abort_written & wstrb[0] & wdata[0]", "1'b0") => "stopping";
    plain_verify_finds_illegal_never_raised: ("_control", "illegal & ~is_idle) was_illegal", "1'b0) was_illegal") => "errors";
}

/// An edit can put `counters` out of reach, so `deep` must find this too.
#[test]
fn plain_verify_finds_a_lost_dwell_bit_in_deep_too() {
    let sandbox = planted("--units 2 --unroll 2", &[LOST_DWELL_BIT]);
    sandbox.run("verify --rtl design --case deep --fail-fast").exits(1).says("expected 65535, actual 32767");
}

const SMALL: &str = "--format q4.8 --units 2 --unroll 1 --bus-bits 64 --burst-beats 4 --addr-bits 20";

/// Each with the case that must find it, and words of its message.
const AT_THE_PORTS: [(Edit, &str, &str); 19] = [
    (("_arbiter", "assign m_axi_awid = 1'b0", "assign m_axi_awid = FAULT"), "corners", "an ID other than 0"),
    (
        ("_arbiter", "assign m_axi_arvalid = 1'b0", "assign m_axi_arvalid = FAULT"),
        "corners",
        "reads from the memory",
    ),
    (("_writeback", "(length == LONGEST)", "(length == LONGEST) & !FAULT"), "corners", ""),
    (("_arbiter", "& (|requests)", "& (|requests) & (m_axi_awready | !FAULT)"), "bus", ""),
    (
        (
            "_arbiter",
            "m_axi_bvalid & m_axi_bresp[1]",
            "m_axi_bvalid & m_axi_bresp[1] & !(FAULT & m_axi_bresp[0])",
        ),
        "errors",
        "DECERR",
    ),
    (
        ("_arbiter", "assign m_axi_wstrb = ", "assign m_axi_wstrb = ~{7'd0, FAULT} & 8'hff & "),
        "corners",
        "only part of the dwell",
    ),
    (
        ("_arbiter", "{addresses_first, 3'd0}", "{addresses_first & ~{16'd0, FAULT}, 3'd0}"),
        "corners",
        "was written twice",
    ),
    (
        ("_arbiter", "outstanding_not_full & ~halt", "outstanding_not_full & (FAULT | ~halt)"),
        "stopping",
        "should have cut short",
    ),
    (("_control", "assign s_axi_awready = ", "assign s_axi_awready = FAULT | "), "registers", ""),
    (("_control", "assign s_axi_arready = ", "assign s_axi_arready = FAULT | "), "registers", ""),
    (
        ("_control", "wstrb <= s_axi_wstrb", "wstrb <= {1'b0, FAULT, 2'd0} | s_axi_wstrb"),
        "registers",
        "WSTRB",
    ),
    (
        ("_control", "write_word <= s_axi_awaddr[11:2]", "write_word <= ~{FAULT, 9'd0} & s_axi_awaddr[11:2]"),
        "registers",
        "unused addresses",
    ),
    (
        ("_control", "if (is_idle) limit_latched", "if (is_idle | FAULT) limit_latched"),
        "control",
        "new arguments while a frame runs",
    ),
    (
        ("_control", "global_interrupt_value & ", "(global_interrupt_value | FAULT) & "),
        "control",
        "irq is high, and should be low",
    ),
    (
        ("_control", "else if (ending) done", "else if (ending & !(FAULT & control_read)) done"),
        "control",
        "did not show 0x00000002",
    ),
    (
        ("_control", "cycles + 64'd1", "cycles + 64'd1 + {63'd0, FAULT & cycles[7:0] == 8'd99}"),
        "control",
        "by its last reading",
    ),
    (
        ("_control", "cycles_high <= cycles[63:32]", "cycles_high <= cycles[63:32] & ~{FAULT, 31'd0}"),
        "counters",
        "every bit of CYCLES",
    ),
    (
        ("_control", "if (reset) has_read", "if (reset & !(FAULT & answering)) has_read"),
        "stopping",
        "a reset",
    ),
    (("_submit", "anchor_re : step_re", "anchor_re : step_re & ~{27'd0, FAULT}"), "edges", "on an edge"),
];

#[test]
fn faults_of_many_kinds_are_found_and_named() {
    // One build has them all, each behind a switch that the environment sets.
    let sandbox = planted(SMALL, &[]);
    for (number, ((module, old, new), ..)) in (1..).zip(AT_THE_PORTS) {
        sandbox.edit(
            &format!("design/rtl/mandelpipe{module}.v"),
            old,
            &new.replace("FAULT", &format!("(fault == {number})")),
        );
    }
    let switch = r#"s/^);$/); integer fault = $c("std::atoi(std::getenv(\\"FAULT\\"))");/"#;
    sandbox
        .shell(&format!("sed -i '{switch}' design/rtl/mandelpipe_{{arbiter,control,writeback,submit}}.v"))
        .ok();
    let verify = "$mandelpipe verify --rtl design --simulator verilator --coverage=false --fail-fast";
    sandbox.shell(&format!("FAULT=0 {verify} --resolution 2x2 --suite")).ok();
    for (number, ((.., new), case, message)) in (1..).zip(AT_THE_PORTS) {
        println!("{new}");
        sandbox.shell(&format!("FAULT={number} {verify} --case {case}")).exits(1).says(message);
    }
}

#[test]
fn a_wrong_frame_is_cut_down_to_a_pixel() {
    let fault = ("_reorder", "front_dwell : max_dwell;", "~16'd4 & front_dwell : ~16'd4 & max_dwell;");
    let sandbox = planted(SMALL, &[fault]);
    let scene = "--resolution 40x30 --crop 10,5,20,9 --max-iter 30 --stall-seed 2";
    for (flags, part) in
        [(scene, ",1,1 --max-iter "), ("--random 8", ",1,1 "), ("--case bus:1", " --case bus:1:1x1+")]
    {
        let json = found_and_shrunk(&sandbox, &format!("--simulator icarus {flags}"));
        let (command, message) =
            (json["shrunk"]["command"].to_string(), json["shrunk"]["message"].to_string());
        assert!(command.contains(part) && message.contains("1 of 1 pixels differ"), "{}", json["shrunk"]);
    }
}

#[test]
fn a_failure_that_needs_an_earlier_step_keeps_it() {
    // The count goes on from one frame to the next.
    let sandbox = planted(SMALL, &[("_control", "wire restart = reset | launch", "wire restart = reset")]);
    let json = found_and_shrunk(&sandbox, "--simulator icarus --case control:45-49");
    assert_eq!(
        json["shrunk"]["command"],
        "mandelpipe verify --rtl design --simulator icarus --case control:48-49"
    );
}

#[test]
fn an_escape_that_is_forgotten_is_found() {
    let fault = ("_stage", "alive_d1 <= alive;", "alive_d1 <= 1'b1;");
    let sandbox = planted("--format q4.8 --units 1 --unroll 2", &[fault]);
    let run = sandbox.run("verify --rtl design --simulator verilator --coverage=false --case corners:97");
    run.exits(1).says("orbits that escape and come back");
}

/// Each bit depends only on lower ones, but Verilator warns of a loop, and places it at the testbench's wire.
#[test]
fn a_module_is_tested_although_one_bit_of_a_port_feeds_another() {
    let looped = "assign next_z_im = new_im[32:13] ^ (next_z_im << z_re[0] + 2'd1);";
    let sandbox = planted(
        "--format q4.14 --units 1 --unroll 1",
        &[("_iteration", "assign next_z_im = new_im[32:13];", looped)],
    );
    let run =
        sandbox.run("verify --rtl design --simulator verilator --coverage=false --case iteration:1-200");
    run.exits(1).says("next_z_im");
}

#[test]
fn a_wrong_vector_is_named_with_its_operands() {
    let sandbox = planted("--units 1 --unroll 1", &[("_f32_square", "(|exact[21:0])", "(|exact[21:8])")]);
    let json = found_and_shrunk(&sandbox, "--simulator icarus --case f32_square --case f32_add");
    assert_eq!((cases(&json, "failed"), cases(&json, "passed")), (vec!["f32_square"], vec!["f32_add"]));
    assert!(
        json["faults"][0].as_str().unwrap().contains("sticky bits:\nmandelpipe_f32_square, with a = 0x"),
        "{json}"
    );
    assert!(
        json["coverage"]["points"]["missed"]
            .as_array()
            .unwrap()
            .contains(&"arithmetic: f32_square: ties".into())
    );
}

#[test]
fn after_a_failure_the_long_cases_are_skipped_and_the_waveform_goes_where_it_is_asked_for() {
    let sandbox = planted(crate::suite::TINY, &[("_arbiter", "m_axi_bvalid & m_axi_bresp[1]", "1'b0")]);
    let json =
        found_and_shrunk(&sandbox, "--simulator verilator --jobs 1 --vcd run.vcd -o run.png --junit run.xml");
    assert_eq!(
        (cases(&json, "failed"), cases(&json, "skipped")),
        (vec!["errors"], vec!["deep", "high", "orbits", "wide"])
    );
    assert_eq!(
        (&json["shrunk"]["waveform"], sandbox.list("")),
        (&"run.vcd".into(), ["design", "run.vcd", "run.xml"].map(String::from).into())
    );
    assert!(sandbox.read("run.xml").contains(r#"tests="15" failures="1" errors="0" skipped="4""#));

    let json =
        sandbox.run("verify --rtl design --jobs 1 --fail-fast --coverage=false --json").exits(1).json();
    assert_eq!((cases(&json, "skipped").len(), &json["shrunk"]), (8, &Value::Null));
}

#[test]
fn faults_in_the_wide_registers_and_in_their_shadow_ram_are_found() {
    let no_strobe = ("wstrb[3] & wide_anchor_re_word0_written", "wide_anchor_re_word0_written");
    for ((old, new), steps, title) in [
        (("if (reset) wide_limit_word1_valid", "if (1'b0) wide_limit_word1_valid"), "1", "after a reset"),
        (("~(|write_address[11:10])", "~write_address[10]"), "19", "a register's in bit 11"),
        (("(wstrb[2] | is_first_write)", "wstrb[2]"), "40", "single bytes after a reset"),
        (("{8{wstrb[1]}}", "8'hff"), "40", "single bytes after a reset"),
        (no_strobe, "42-52", "byte 3 of WIDE_ANCHOR_RE"),
        (("if (reset) wide_limit_byte0", "if (1'b0) wide_limit_byte0"), "104-119", "byte 0 of WIDE_LIMIT"),
    ] {
        let sandbox = planted("--format q4.61 --fold 9 --units 1 --unroll 1", &[("_control", old, new)]);
        let verify = format!("verify --rtl design --simulator icarus --fail-fast --case registers:{steps}");
        sandbox.run(&verify).exits(1).says(title);
    }
}
