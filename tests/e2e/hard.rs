//! `--operators hard`: iterations from the floating-point DSPs of Stratix 10 and Agilex 7.

use crate::support::{Run, Sandbox, number};

/// Each target, with its primitive and that primitive's library in Questa.
const PARTS: [(&str, &str, &str); 2] =
    [("pac-d5005", "fourteennm_fp_mac", "fourteennm_ver"), ("de10-agilex", "tennm_fp_mac", "tennm_ver")];
const OURS: &str = "mandelpipe's own model of Intel's floating-point DSP";

fn generated(target: &str, flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out . --target {target} --operators hard --units 1 {flags}")).ok();
    sandbox
}

#[test]
fn the_published_designs_fit_their_parts_with_no_warning() {
    for (target, units) in [("pac-d5005", 8), ("de10-agilex", 5)] {
        for schedule in ["line", "ring"] {
            let design = format!("--target {target} --units {units} --unroll 128 --schedule {schedule}");
            for command in ["generate --out .", "simulate --preset altis-2 --resolution 64x64"] {
                let hard = Sandbox::new().run(&format!("{command} {design} --operators hard")).ok();
                assert_eq!(hard.says("uncalibrated estimate").stderr, "");
                Sandbox::new()
                    .run(&format!("{command} {design}"))
                    .ok()
                    .says("warning:")
                    .says("--operators hard");
            }
        }
    }
}

#[test]
fn a_primitive_stands_in_one_module_and_its_model_outside_the_project() {
    for (target, primitive, _) in PARTS {
        let sandbox = generated(target, "--unroll 2");
        let users = sandbox.shell("grep -l _fp_mac rtl/* quartus/*").ok().stdout;
        assert_eq!(users, "rtl/mandelpipe_f32_multiply_add.v\n");
        assert!(sandbox.read("rtl/mandelpipe_f32_multiply_add.v").contains(&format!("    {primitive} #(")));
        assert_eq!(
            sandbox.read("rtl/mandelpipe_iteration.v").matches("mandelpipe_f32_multiply_add").count(),
            5
        );
        assert!(sandbox.read(&format!("sim/{primitive}.v")).contains("IT IS NOT INTEL'S"));
        assert!(sandbox.read("README.md").contains("--simulator questa"));
        sandbox.shell("cd sim && iverilog -g2005 -o run *.v ../rtl/*.v && vvp -n run").ok().says("PASS");

        let before = sandbox.read("design.toml");
        sandbox.run("generate --config design.toml --out .").ok();
        assert!(before.contains("operators = \"hard\"\n") && before == sandbox.read("design.toml"));
    }
}

#[test]
fn every_result_that_rests_on_our_model_says_so() {
    let sandbox = generated("de10-agilex", "--unroll 1");
    for how in ["--rtl . --simulator icarus", "--config design.toml --simulator builtin"] {
        let verify = format!("verify {how} --resolution 3x2 --max-iter 3");
        sandbox.run(&format!("{verify} --report page.html")).ok().says(OURS);
        assert!(sandbox.read("page.html").contains("own model of Intel"));
        let run = sandbox.run(&format!("{verify} --json")).ok();
        assert!(
            run.json()["checked"].as_str().unwrap().ends_with(OURS) && run.stderr.contains(OURS),
            "{run:?}"
        );
    }
}

#[test]
fn another_family_or_format_is_refused_with_those_that_would_do() {
    let sandbox = Sandbox::new();
    for command in ["generate --out build", "simulate", "verify", "synth", "bench"] {
        for part in ["", "--target alveo-u250", "--target de10-nano", "--target de10-nano --tiling stratix10"]
        {
            let run = sandbox.run(&format!("{command} --operators hard {part}")).exits(2);
            run.says("--operators hard")
                .says("Stratix 10")
                .says("pac-d5005")
                .says("Agilex 7")
                .says("de10-agilex");
        }
    }
    for command in ["generate --out build", "explore"] {
        let hard = format!("{command} --operators hard --target pac-d5005");
        for format in ["f64", "q4.21"] {
            sandbox.run(&format!("{hard} --format {format}")).exits(2).says("only f32");
        }
        sandbox.run(&format!("{hard} --tiling agilex7")).exits(2).says("--tiling agilex7").says("stratix10");
    }
    assert!(sandbox.list("").is_empty());
}

#[test]
fn a_portable_design_s_file_can_be_turned_into_a_hard_one() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --target de10-agilex --units 1 --unroll 1").ok();
    sandbox.run("verify --rtl . --operators hard").exits(2).says("was generated with portable");
    sandbox.run("generate --config design.toml --operators hard --out .").ok();
    assert!(
        sandbox.path("sim/tennm_fp_mac.v").exists() && !sandbox.path("rtl/mandelpipe_f32_square.v").exists()
    );
    sandbox.run("generate --config design.toml --operators portable --out .").ok();
    assert!(!sandbox.path("sim/tennm_fp_mac.v").exists());
}

#[test]
fn the_model_refuses_registers_that_it_does_not_have() {
    let sandbox = generated("pac-d5005", "--unroll 1");
    sandbox.edit(
        "rtl/mandelpipe_f32_multiply_add.v",
        r#".adder_input_clock("0")"#,
        r#".adder_input_clock("none")"#,
    );
    let run = sandbox.shell("cd sim && iverilog -g2005 -o run *.v ../rtl/*.v && vvp -n run");
    assert!(!run.says("doesn't have these parameters").stdout.contains("PASS"));
}

/// Runs `verify` on a folder in a stand-in for Questa, whose library is a copy of our model.
fn in_questa(sandbox: &Sandbox, flags: &str) -> Run {
    let links =
        "mkdir -p bin && for tool in vlib vlog vopt vsim; do ln -sf $tests/vendor/questa.sh bin/$tool; done";
    let verify = "LIBRARIES=$PWD/intel PATH=$PWD/bin:$PATH $mandelpipe verify --rtl . --simulator questa";
    sandbox.shell(&format!("{links} && {verify} {flags}"))
}

#[test]
fn questa_runs_the_library_and_not_our_model() {
    for (target, primitive, library) in PARTS {
        let sandbox = generated(target, "--unroll 1");
        let (frame, file) = ("--resolution 3x2 --max-iter 3", format!("intel/{library}/{primitive}.v"));
        in_questa(&sandbox, frame).exits(3).says(&format!("there is no library {library}"));
        sandbox.write(&file, sandbox.read(&format!("sim/{primitive}.v")));
        let run = in_questa(&sandbox, frame).ok().says("in Questa 2023.3, with Intel's library");
        assert!(!run.stdout.contains(OURS));
        sandbox.edit(&file, "adder_c <= piped_c;", "adder_c <= input_c;");
        in_questa(&sandbox, &format!("{frame} --fail-fast")).exits(1).says("pixels differ");
    }
    Sandbox::new()
        .shell("PATH=/nowhere $mandelpipe verify --simulator questa")
        .exits(3)
        .says("`vlog` is not on PATH");
}

/// What the bits rest on, and no manual says outright.
#[test]
fn the_vectors_find_a_dsp_that_fuses_or_rounds_otherwise() {
    let fused = [
        ("reg [31:0] input_a,", "real exact, piped_exact;\n    reg [31:0] input_a,"),
        (
            "piped_c <= input_c;",
            "piped_c <= input_c; piped_exact <= value(input_a) * value(input_b); exact <= piped_exact;",
        ),
        ("value(adder_product) +", "exact +"),
    ];
    let ties_away = [("bits[28] & (bits[29] | (|bits[27:0]))", "bits[28]")];
    for faults in [&[][..], &fused, &ties_away] {
        let (sandbox, file) =
            (generated("pac-d5005", "--unroll 1"), "intel/fourteennm_ver/fourteennm_fp_mac.v");
        sandbox.write(file, sandbox.read("sim/fourteennm_fp_mac.v"));
        faults.iter().for_each(|(sound, faulty)| sandbox.edit(file, sound, faulty));
        let run = in_questa(&sandbox, "--case f32_multiply_add:1-3000 --fail-fast");
        run.exits(i32::from(!faults.is_empty())).says("1 of 1 cases ran");
    }
}

/// A real constant lets im fall through the products that underflow, and a repelling orbit then brings it back.
#[test]
fn products_that_underflow_change_no_dwell() {
    for julia in ["0,0", "0.2,0", "-1,0", "-1.401155,0", "-1.76,0", "-1.9,0", "0,1e-18", "0,3e-12"] {
        for view in ["-0.9,-2e-17,0.9,3e-17", "-2e-17,-0.9,3e-17,0.9", "-1e-16,-1e-16,2e-16,2e-16"] {
            let scene = format!("--julia {julia} --view {view} --resolution 9x7 --max-iter 700");
            let design = "--target pac-d5005 --operators hard --units 1 --unroll 4 --skip all";
            let json = Sandbox::new().json(&format!("verify {design} {scene}"));
            assert!(
                json["mismatches"] == 0 && json["rtl_cycles"].as_u64().unwrap() == json["sim_cycles"],
                "{json}"
            );
        }
    }
}

#[test]
fn explore_searches_the_operators_unless_they_are_given() {
    let sandbox = Sandbox::new();
    let explore = "explore --target de10-agilex --preset altis-3 --resolution 256x256 --skip none";
    let (found, portable) = (sandbox.json(explore), sandbox.json(&format!("{explore} --operators portable")));
    let [best, held] = [&found, &portable].map(|json| &json["designs"][0]);
    assert!(best["operators"] == "hard" && held["operators"] == "portable", "{best} and {held}");
    assert!(number(&best["cycles"]) < number(&held["cycles"]), "{best} and {held}");
    assert!(best["dsps"].as_u64().unwrap() <= 4510 * 9 / 10, "{best}");
    assert_eq!(sandbox.shell(&format!("${}", found["generate"].as_str().unwrap())).ok().stderr, "");
    assert!(sandbox.path("build/sim/tennm_fp_mac.v").exists());
    assert_eq!(
        sandbox.json(&format!("{explore} --format q4.21 --units 2"))["designs"][0]["operators"],
        "portable"
    );
}

#[test]
fn hard_operators_pass_the_suite_in_both_schedules() {
    for (target, design) in
        [("pac-d5005", "--unroll 2 --skip all"), ("de10-agilex", "--unroll 3 --schedule line")]
    {
        let json =
            generated(target, design).json("verify --rtl . --coverage=false --resolution 16x16 --suite");
        let cases = json["cases"].as_array().unwrap();
        assert!(cases.iter().all(|case| case["result"] == "passed"), "{json}");
        assert!(cases.iter().any(|case| case["name"] == "f32_multiply_add"), "{json}");
    }
}
