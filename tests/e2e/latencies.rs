//! What `simulate` says of a design's blocks and buffers is true of its Verilog.

use serde_json::{Value, json};

use crate::support::{Sandbox, has_null, number};

/// A module that prints the clock on which each of some signals first rises.
fn probe() -> String {
    let signals = [
        "unit0.submit.scanning",
        "unit0.submit_out_valid",
        "unit0.points_out_valid",
        "unit0.calculate_out_valid",
        "unit0.dwells_out_valid",
        "m_axi_wvalid",
    ];
    let watch = |(n, signal)| {
        format!(
            "initial begin wait ({signal} === 1'b1); $fdisplay(probe_file, \"{n} %0d\", $time / 10); $fflush(probe_file); end\n"
        )
    };
    signals.iter().enumerate().map(watch).collect()
}

#[test]
fn a_lone_pixel_takes_the_reported_latencies_in_the_verilog() {
    for design in [
        "--format q4.14 --units 1 --unroll 3",
        "--format f32 --units 1 --unroll 2 --pipe-depth 40",
        "--format q4.8 --units 17 --unroll 1 --dies 2",
        "--format q4.61 --units 1 --unroll 2 --fold 3",
        "--format q4.21 --units 2 --unroll 9 --schedule line",
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("generate {design} --out core")).ok();
        let log = sandbox.path("probe.txt");
        let open = format!("integer probe_file;\ninitial probe_file = $fopen(\"{}\");\n", log.display());
        sandbox.edit("core/rtl/mandelpipe.v", "endmodule", &format!("{open}{}endmodule", probe()));
        for (center, latency) in [("1.9,1.9", "latency"), ("0,0", "max_latency")] {
            let scene = format!("--resolution 1x1 --center {center} --span 0.1 --max-iter 9");
            sandbox.run(&format!("verify --rtl core --simulator icarus {scene}")).ok();
            let mut rises: Vec<_> = sandbox.read("probe.txt").lines().map(String::from).collect();
            rises.sort();
            let rises: Vec<u64> = rises.iter().map(|line| line[2..].parse().unwrap()).collect();
            let said = &sandbox.json(&format!("simulate {design} {scene}"))["latencies"];
            let said = ["submit", "calculate", "writeback"].map(|block| number(&said[block][latency]) as u64);
            assert_eq!(said, [0, 2, 4].map(|n| rises[n + 1] - rises[n]), "{design} {scene}");
        }
    }
}

#[test]
fn the_initiation_intervals_are_the_cycles_that_more_pixels_add() {
    let sandbox = Sandbox::new();
    for design in ["--unroll 3", "--unroll 20 --schedule line", "--format q4.61 --unroll 2 --fold 9"] {
        for (center, interval) in [("1.9,1.9", "initiation_interval"), ("0,0", "max_initiation_interval")] {
            let row = |width| {
                let scene = format!("--resolution {width}x1 --center {center} --span 0.01 --max-iter 20");
                sandbox.json(&format!("simulate {design} --units 1 {scene} --least-depths=false"))
            };
            let (short, long) = (row(4096), row(65_536));
            let per_pixel = (number(&long["cycles"]) - number(&short["cycles"])) / f64::from(65_536 - 4096);
            let said = number(&long["latencies"]["calculate"][interval]);
            assert!((per_pixel / said - 1.0).abs() < 0.01, "{design} {center}: {per_pixel} and {said}");
        }
    }
}

#[test]
fn the_json_the_text_and_the_page_have_the_parameters_and_the_resources() {
    let sandbox = Sandbox::new();
    let simulate = "simulate --resolution 32x32 --format q4.21 --units 3 --unroll 5 --burst-beats 8";
    let run = sandbox.run(&format!("{simulate} --target basys3 --report a.html")).ok();
    let (json, page) = (sandbox.json(&format!("{simulate} --target basys3")), sandbox.read_page("a.html"));
    let parameters = ["format", "units", "unroll", "burst_beats", "tiling"].map(|key| json[key].clone());
    assert_eq!(json!(parameters), json!(["q4.21", 3, 5, 8, "xilinx7"]));
    for (key, name) in [("luts", "LUTs"), ("ffs", "flip-flops"), ("dsps", "DSPs"), ("rams", "RAMs")] {
        assert!(run.stdout.replace(',', "").contains(&format!(" {} {name} (", number(&json[key]))), "{key}");
        assert!(has_null(&sandbox.json(simulate), key));
    }
    let calculate = &json["latencies"]["calculate"];
    let least = &json["least_depths"];
    for text in [
        format!("{} to {}", calculate["latency"], calculate["max_latency"]),
        format!("--pipe-depth {} --reorder-depth {}.", least["pipe_depth"], least["reorder_depth"]),
        "--burst-beats 8".into(),
    ] {
        assert!(
            run.stdout.replace(',', "").contains(&text) && page.replace(',', "").contains(&text),
            "{text}"
        );
    }
    let lines = run
        .stdout
        .lines()
        .skip_while(|line| !line.starts_with("Flags"))
        .take_while(|line| line.contains(" --"));
    let flags: String = lines.map(|line| &line[9..]).collect();
    assert_eq!(sandbox.json(&format!("simulate --resolution 32x32 {flags}"))["stages"], json["stages"]);
}

#[test]
fn the_least_depths_lose_no_cycle_and_one_less_does() {
    let sandbox = Sandbox::new();
    for (scene, [pipe, reorder]) in [
        ("--resolution 64x48 --max-iter 30", [16, 4096]),
        ("--resolution 64x48 --skip all --units 2", [100, 2048]),
        ("--resolution 64x48 --max-iter 16 --unroll 16 --schedule line", [16, 1024]),
        ("--resolution 300x200 --max-iter 50 --julia -0.4,0.6 --skip repeats", [200, 65_536]),
        ("--resolution 64x48 --max-iter 8 --unroll 8 --memory-gbps 0.1", [12, 256]),
    ] {
        let with = |pipe: u32, reorder: u32, more: &str| {
            sandbox.json(&format!("simulate {scene} --pipe-depth {pipe} --reorder-depth {reorder} {more}"))
        };
        let json = with(pipe, reorder, "");
        let loses = |pipe, reorder| {
            pipe == 0
                || reorder == 0
                || number(&with(pipe, reorder, "--least-depths=false")["cycles"]) > number(&json["cycles"])
        };
        let least = |key: &str| number(&json["least_depths"][key]) as u32;
        let (least_pipe, least_reorder) = (least("pipe_depth"), least("reorder_depth"));
        assert!(least_pipe < pipe || least_reorder < reorder, "{scene}");
        assert!(
            !loses(least_pipe, reorder) && !loses(pipe, least_reorder) && !loses(least_pipe, least_reorder),
            "{scene}"
        );
        assert!(loses(pipe, least_reorder - 1), "{scene}");
        assert!(loses(least_pipe - 1, reorder) || loses(least_pipe - 1, least_reorder), "{scene}");
    }
    let large = "simulate --resolution 2049x2048 --max-iter 1";
    assert!(has_null(&sandbox.json(large), "least_depths"));
    assert!(sandbox.json(&format!("{large} --least-depths"))["least_depths"].is_object());
}

#[test]
fn each_pipe_can_be_cut_to_its_own_least_depth_in_the_verilog() {
    let (sandbox, design) = (Sandbox::new(), "--format q4.8 --units 1 --unroll 2");
    let scene = "--resolution 20x16 --max-iter 6";
    let json = sandbox.json(&format!("simulate {design} {scene}"));
    let least = |pipe: &str| number(&json["pipes"][pipe]["least_depth"]) as u32;
    assert!(least("points") > least("dwells"), "{}", json["pipes"]);
    let cycles = |pipe: &str, depth: u32| -> Value {
        let (other, folder) = (format!("other{pipe}{depth}"), format!("{pipe}{depth}"));
        sandbox.run(&format!("generate {design} --out {folder}")).ok();
        sandbox.run(&format!("generate {design} --pipe-depth {depth} --out {other}")).ok();
        let instance = |folder: &str| {
            let unit = sandbox.read(&format!("{folder}/rtl/mandelpipe_unit.v"));
            unit.lines().find(|line| line.ends_with(&format!(" {pipe} ("))).unwrap().to_string()
        };
        sandbox.edit(&format!("{folder}/rtl/mandelpipe_unit.v"), &instance(&folder), &instance(&other));
        sandbox.shell(&format!("cp {other}/rtl/*_fifo_*.v {folder}/rtl")).ok();
        sandbox.json(&format!("verify --rtl {folder} --simulator icarus {scene}"))["rtl_cycles"].clone()
    };
    for pipe in ["points", "dwells"] {
        assert!(number(&cycles(pipe, least(pipe))) <= number(&json["cycles"]), "{pipe}");
    }
    assert!(number(&cycles("points", least("points") - 1)) > number(&json["cycles"]));
}
