//! The vendors' projects: their files, pins and clocks.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::support::{Run, Sandbox, binary, root};
use crate::tcl::{FOLDER, MET, bus_parameters, calls, ports, tcl, tclsh};

/// The pins of oscillator, button, uart_rx, uart_tx and led, from the boards' definitions.
const BOARDS: [(&str, [&str; 5], &str); 5] = [
    ("arty-a7-35", ["E3", "C2", "A9", "D10", "H5"], "LVCMOS33"),
    ("arty-a7-100", ["E3", "C2", "A9", "D10", "H5"], "LVCMOS33"),
    ("basys3", ["W5", "U18", "B18", "A18", "U16"], "LVCMOS33"),
    ("de10-nano", ["V11", "AH17", "AG11", "AH9", "W15"], "3.3-V LVTTL"),
    ("ulx3s-85f", ["G2", "R1", "M1", "L4", "B2"], "LVCMOS33"),
];
const BOARD_PORTS: [&str; 5] = ["oscillator", "button", "uart_rx", "uart_tx", "led"];

fn generated(target: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let flags = "generate --format q4.14 --units 2 --unroll 1 --clock-mhz 125 --target";
    Run::of(sandbox.command(binary()).args(flags.split(' ')).args([target, "--out", FOLDER])).ok();
    sandbox
}

fn assert_pinned(
    target: &str,
    ports: Vec<&str>,
    pins: BTreeMap<&str, &str>,
    standards: BTreeMap<&str, &str>,
) {
    let (_, expected, standard) = BOARDS.into_iter().find(|board| board.0 == target).unwrap();
    let tied = (target == "ulx3s-85f").then_some(("tied_L2", "L2"));
    assert_eq!(pins, BOARD_PORTS.into_iter().zip(expected).chain(tied).collect(), "{target}");
    assert_eq!(standards, ports.into_iter().map(|port| (port, standard)).collect(), "{target}");
    assert!(pins.keys().eq(standards.keys()));
}

/// What the board top drives these ports with.
fn levels(sandbox: &Sandbox, ports: &[&str]) -> String {
    let shown: String = ports.iter().map(|port| format!("$write(board.{port}); ")).collect();
    sandbox.write(
        "top.v",
        format!("module top; mandelpipe_board board (); initial #1 begin {shown} end endmodule"),
    );
    let sources = "top.v $tests/board/primitives.v */board/*.v */rtl/*.v";
    let run =
        sandbox.shell(&format!("iverilog -g2005 -s top -o run {sources} && vvp -n run | grep -v pll")).ok();
    run.stdout.trim().into()
}

fn assert_fails_with_timing(sandbox: &Sandbox, script: &str, edition: &str, last_step: &str) {
    for slacks in [["-0.001", "1", "1"], ["1", "-0.001", "1"], ["1", "1", "-0.001"], ["", "1", "1"]] {
        let run = tcl(sandbox, script, edition, slacks).exits(1).says("timing fails");
        assert!(!run.stdout.contains(last_step), "{run:?}");
    }
}

#[test]
fn vivado_projects_are_complete() {
    for (target, part, clock) in [
        ("arty-a7-35", "xc7a35ticsg324-1L", ["oscillator", "10.000"]),
        ("arty-a7-100", "xc7a100tcsg324-1", ["oscillator", "10.000"]),
        ("basys3", "xc7a35tcpg236-1", ["oscillator", "10.000"]),
        ("alveo-u250", "xcu250-figd2104-2L-e", ["aclk", "8.000"]),
        ("zcu104", "xczu7ev-ffvc1156-2-e", ["aclk", "8.000"]),
    ] {
        let (sandbox, is_board) = (generated(target), clock[0] == "oscillator");
        let run = tcl(&sandbox, "vivado/build.tcl", "", MET).ok();
        let synthesis = &calls(&run, "synth_design")[0];
        assert!(run.stdout.starts_with("call\tset_msg_config\t-id\tSynth 8-6430\t-new_severity\tERROR\n"));
        assert_eq!((synthesis[3], synthesis.contains(&"out_of_context")), (part, !is_board));
        let ports = ports(&sandbox, "vivado", &calls(&run, "read_verilog").concat(), synthesis[1]);
        assert!(calls(&run, "get_ports").concat().join(" ").split(' ').all(|port| ports.contains_key(port)));
        assert_eq!(calls(&run, "create_clock"), [["-name", clock[0], "-period", clock[1], clock[0]]]);
        assert_eq!(calls(&run, "write_bitstream").len(), usize::from(is_board));
        assert_eq!(
            sandbox.list(&format!("{FOLDER}/vivado/out")),
            ["power.rpt", "timing.rpt", "utilization.rpt"]
        );
        if is_board {
            let set = |property| calls(&run, property).iter().map(|call| (call[1], call[0])).collect();
            let names = ports.keys().map(String::as_str).collect();
            assert_pinned(target, names, set("set_property PACKAGE_PIN"), set("set_property IOSTANDARD"));
        }
        assert_fails_with_timing(&sandbox, "vivado/build.tcl", "", "write_bitstream");

        let run = tcl(&sandbox, "vivado/package.tcl", "", MET).ok().says("ipx::save_core");
        let ports =
            self::ports(&sandbox, "vivado", &calls(&run, "add_files -norecurse").concat(), "mandelpipe");
        assert!(ports.contains_key(calls(&run, "ipx::infer_bus_interface")[0][0]));
        for bus in calls(&run, "ipx::associate_bus_interfaces") {
            assert!(
                ports.contains_key(&format!("{}_awvalid", bus[1])) && ports.contains_key(bus[3]),
                "{bus:?}"
            );
        }
    }
}

#[test]
fn quartus_projects_are_complete() {
    for (target, part, programs) in [
        ("de10-nano", "5CSEBA6U23I7", "map fit sta asm pow"),
        ("pac-d5005", "1SX280HN2F43E2VG", "syn fit sta pow"),
        ("de10-agilex", "AGFB014R24B2E2V", "syn fit sta pow"),
    ] {
        let sandbox = generated(target);
        let [edition, other] = if target == "de10-nano" { ["Lite", "Pro"] } else { ["Pro", "Lite"] };
        let run = tcl(&sandbox, "quartus/build.tcl", edition, MET).ok();
        assert_eq!(calls(&run, "execute_module -tool").concat().join(" "), programs);
        let global = |name: &str| calls(&run, &format!("set_global_assignment -name {name}")).concat();
        assert_eq!(global("DEVICE")[0], part);
        assert_eq!(
            global("MLAB_ADD_TIMING_CONSTRAINTS_FOR_MIXED_PORT_FEED_THROUGH_MODE_SETTING_DONT_CARE")[0],
            "ON"
        );
        let ports = ports(&sandbox, "quartus", &global("VERILOG_FILE"), global("TOP_LEVEL_ENTITY")[0]);
        assert!(calls(&run, "get_ports").concat().join(" ").split(' ').all(|port| ports.contains_key(port)));
        let assigned = |name: &str| calls(&run, &format!("set_instance_assignment -name {name}"));
        if target == "de10-nano" {
            let pins = calls(&run, "set_location_assignment");
            let pins = pins.iter().map(|call| (call[2], call[0].strip_prefix("PIN_").unwrap())).collect();
            let standards = assigned("IO_STANDARD").iter().map(|call| (call[2], call[0])).collect();
            assert_pinned(target, ports.keys().map(String::as_str).collect(), pins, standards);
        } else {
            let virtual_pins: BTreeSet<_> =
                assigned("VIRTUAL_PIN ON -to").concat().into_iter().map(String::from).collect();
            let others = ports.iter().filter(|(name, _)| !["aclk", "aresetn"].contains(&name.as_str()));
            let spelt = |(name, (_, bits)): (&String, &(String, usize))| {
                format!("{name}{}", if *bits > 1 { "[*]" } else { "" })
            };
            assert_eq!(virtual_pins, others.map(spelt).collect());
        }
        assert_fails_with_timing(&sandbox, "quartus/build.tcl", edition, "-tool\tasm");

        let run = tcl(&sandbox, "quartus/mandelpipe_hw.tcl", edition, MET).ok();
        let sources: Vec<_> = calls(&run, "add_fileset_file").iter().map(|call| call[3]).collect();
        let declared = calls(&run, "add_interface_port");
        let declared =
            declared.iter().map(|call| (call[1].into(), (call[3].to_lowercase(), call[4].parse().unwrap())));
        assert_eq!(self::ports(&sandbox, "quartus", &sources, "mandelpipe"), declared.collect());

        tcl(&sandbox, "quartus/build.tcl", other, MET)
            .exits(1)
            .says(&format!("needs Quartus Prime {edition}"));
    }
}

#[test]
fn the_packaged_ip_says_what_its_memory_port_does() {
    for (flags, beats) in [("", 16), ("--burst-beats 5", 5)] {
        let sandbox = Sandbox::new();
        sandbox
            .shell(&format!("$mandelpipe generate --target zcu104 --units 1 {flags} --out '{FOLDER}'"))
            .ok();
        assert_eq!(
            bus_parameters(&tcl(&sandbox, "vivado/package.tcl", "", MET).ok(), "m_axi"),
            format!(
                "READ_WRITE_MODE=WRITE_ONLY NUM_WRITE_OUTSTANDING=32 NUM_READ_OUTSTANDING=0 \
                 MAX_BURST_LENGTH={beats} SUPPORTS_NARROW_BURST=0 HAS_BURST=0"
            )
        );
    }
}

#[test]
fn out_of_context_the_clock_comes_from_a_buffer_that_the_part_has() {
    for (sandbox, site) in [
        (generated("alveo-u250"), Some("BUFGCE_X0Y9")),
        (with_edited_board("arty-a7-35", "/^.board/,$d").0, Some("BUFGCTRL_X0Y9")),
        (generated("arty-a7-35"), None),
    ] {
        let run = tcl(&sandbox, "vivado/build.tcl", "", MET).ok();
        assert_eq!(calls(&run, "set_property HD.CLK_SRC"), Vec::from_iter(site.map(|site| [site, "aclk"])));
        // The clock must be there first, and placement must know of it.
        let steps = ["create_clock", "HD.CLK_SRC", "place_design"].map(|step| run.stdout.find(step));
        assert!(steps.into_iter().flatten().is_sorted(), "{run:?}");
    }
    let (sandbox, _) = with_edited_board("arty-a7-35", "/^.board/,$d");
    sandbox.edit(&format!("{FOLDER}/vivado/build.tcl"), "xc7a35ticsg324-1L", "xcku040");
    tcl(&sandbox, "vivado/build.tcl", "", MET).exits(1).says("xcku040 has no BUFGCTRL");
}

#[test]
fn a_build_leaves_its_own_reports_and_never_an_earlier_ones() {
    let vivado = ["utilization.rpt", "timing.rpt", "power.rpt"];
    let quartus = ["mandelpipe.fit.rpt", "mandelpipe.sta.rpt", "mandelpipe.pow.rpt"];
    for (target, folder, edition, reports, [synthesis, power]) in [
        ("arty-a7-35", "vivado", "", vivado, ["synth_design", "report_power"]),
        ("zcu104", "vivado", "", vivado, ["synth_design", "report_power"]),
        ("de10-nano", "quartus", "Lite", quartus, ["map", "pow"]),
        ("pac-d5005", "quartus", "Pro", quartus, ["syn", "pow"]),
    ] {
        let sandbox = generated(target);
        let paths = reports.map(|name| format!("{FOLDER}/{folder}/out/{name}"));
        let build = |slacks, (fault, step): (&str, &str), written: [bool; 3]| {
            paths.iter().for_each(|path| sandbox.write(path, "earlier"));
            let run =
                Run::of(tclsh(&sandbox, &format!("{folder}/build.tcl"), edition, slacks).env(fault, step));
            let found = paths.each_ref().map(|path| fs::read_to_string(sandbox.path(path)).ok());
            assert_eq!(found, written.map(|is_written| is_written.then(String::new)), "{target}, {step}");
            run
        };
        let (late, no_power) = (["-0.1", "1", "1"], "warning: there is no power report");
        assert!(!build(MET, ("FAILING", ""), [true; 3]).ok().stdout.contains(no_power));
        build(late, ("FAILING", ""), [true; 3]).exits(1).says("timing fails");
        build(MET, ("FAILING", synthesis), [false; 3]).exits(1);
        build(MET, ("FAILING", power), [true, true, false]).ok().says(no_power).says("timing is met");
        build(late, ("FAILING", power), [true, true, false]).exits(1).says("timing fails");
        if folder == "quartus" {
            build(MET, ("MUTE", power), [true, true, false]).ok().says(no_power);
        }
    }
}

#[test]
fn the_ulx3s_has_its_pins_and_its_script_stops_when_timing_fails() {
    let sandbox = generated("ulx3s-85f");
    let lpf = sandbox.read(&format!("{FOLDER}/ecp5/mandelpipe.lpf"));
    let lines = |start| {
        lpf.lines()
            .filter(move |line| line.starts_with(start))
            .map(|line| line.split('"').collect::<Vec<_>>())
    };
    let pins = lines("LOCATE").map(|words| (words[1], words[3])).collect();
    let standards =
        lines("IOBUF").map(|words| (words[1], words[2].split(['=', ' ', ';']).nth(2).unwrap())).collect();
    assert_pinned("ulx3s-85f", [&BOARD_PORTS[..], &["tied_L2"]].concat(), pins, standards);
    assert_eq!(levels(&sandbox, &["tied_L2"]), "1");

    // Unless it is told to allow it, nextpnr fails when timing does.
    sandbox.write("bin/yosys", "#!/bin/sh\n");
    sandbox.write("bin/nextpnr-ecp5", "#!/bin/sh\necho \"$@\"; exit 1\n");
    let run = sandbox.shell("chmod +x bin/*; PATH=$PWD/bin:$PATH sh */ecp5/build.sh --seed 7").exits(1);
    let run = run.says("--seed 7").says("--85k --package CABGA381 --speed 6");
    assert!(
        !run.stdout.contains("allow") && !sandbox.list(FOLDER).contains(&"mandelpipe.bit".into()),
        "{run:?}"
    );
}

#[test]
fn the_committed_examples_are_current() {
    let examples = [
        ("arty-a7-35", "vivado/mandelpipe.xdc"),
        ("de10-nano", "quartus/mandelpipe.qsf"),
        ("de10-nano", "quartus/mandelpipe.sdc"),
        ("ulx3s-85f", "ecp5/mandelpipe.lpf"),
    ];
    for (target, file) in examples {
        let text = generated(target).read(&format!("{FOLDER}/{file}"));
        let path = root().join(format!("constraints/examples/{target}.{}", file.rsplit('.').next().unwrap()));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert_eq!(fs::read_to_string(path).unwrap(), text, "run UPDATE_DOCS=1 tests/run ci current");
    }
}

#[test]
fn a_users_target_travels_with_the_folder_and_its_name_stays_text() {
    let name = "x\nexit 7; `é\\";
    for (target, script) in [("arty-a7-35", "vivado/build.tcl"), ("de10-nano", "quartus/build.tcl")] {
        let sandbox = generated(target);
        let text = fs::read(root().join(format!("constraints/targets/{target}.toml"))).unwrap();
        sandbox.write(&format!("{name}.toml"), text);
        let flags = ["generate", "--units", "1", "--out", FOLDER, "--target", &format!("{name}.toml")];
        Run::of(sandbox.command(binary()).args(flags)).ok();
        tcl(&sandbox, script, "Lite", MET).ok().says("timing is met");
        sandbox.shell("iverilog -g2005 -o checked.vvp $tests/board/primitives.v */board/*.v */rtl/*.v").ok();
        sandbox
            .shell("rm *.toml; mv my* moved; $mandelpipe generate --config moved/design.toml --out again")
            .ok();
        sandbox.shell("diff -r moved/rtl again/rtl && diff moved/design.toml again/design.toml").ok();
    }
}

#[test]
fn clocks_that_a_board_cannot_have_are_refused_or_rounded_down() {
    let sandbox = Sandbox::new();
    let generate =
        |flags: &str| sandbox.run(&format!("generate --out design --format q4.8 --target ulx3s-85f {flags}"));
    generate("--clock-mhz 500").exits(2).says("--clock-mhz 500: the board's PLL makes 5 to 400 MHz");
    for command in ["simulate", "explore"] {
        let run = |mhz| {
            sandbox
                .run(&format!(
                    "{command} --resolution 8x8 --format q4.8 --target ulx3s-85f --clock-mhz {mhz}"
                ))
                .ok()
        };
        run(500).says("warning: --clock-mhz 500: the board's PLL makes 5 to 400 MHz");
        assert_eq!(run(5).stderr, "");
    }
    generate("--clock-mhz 12.5").exits(2).says("--baud 1000000").says("115200 always works");
    assert!(sandbox.list("").is_empty());
    generate("--clock-mhz 5 --baud 115200").ok();
    generate("--clock-mhz 101").ok().says("warning: the PLL can't make 101 MHz, so the clock is 100 MHz");
    assert!(
        sandbox
            .read("design/design.toml")
            .ends_with("target = \"ulx3s-85f\"\nclock-mhz = 100.0\nbaud = 1000000\n")
    );
}

#[test]
fn a_part_that_nextpnr_cannot_name_gets_no_project() {
    let sandbox = Sandbox::new();
    sandbox.shell("sed s/-8BG381C// $tests/../constraints/targets/ecp5-85f.toml >mine.toml").ok();
    for command in ["generate --out design", "synth --route"] {
        sandbox.run(&format!("{command} --target mine.toml")).exits(2).says("part = \"LFE5U-85F\": expected");
    }
    assert_eq!(sandbox.list(""), ["mine.toml"]);
}

#[test]
fn a_part_that_is_not_of_its_family_gets_no_project() {
    let sandbox = Sandbox::new();
    let targets = ["arty-a7-35", "zcu104", "de10-nano", "pac-d5005", "de10-agilex", "ecp5-85f"];
    for (target, part) in
        targets.map(|target| (target, "banana")).into_iter().chain([("de10-nano", "10M50DAF484C7G")])
    {
        let edit = format!("s/^part = .*/part = '{part}'/");
        sandbox.shell(&format!("sed \"{edit}\" $tests/../constraints/targets/{target}.toml >mine.toml")).ok();
        let run = sandbox.run("generate --out design --target mine.toml").exits(2);
        run.says(&format!("part = \"{part}\": expected a whole part number of the "));
    }
    assert_eq!(sandbox.list(""), ["mine.toml"]);
}

#[test]
fn the_ecp5s_script_synthesises_whatever_tmpdir_is() {
    let sandbox = generated("ulx3s-85f");
    // Yosys needs its temporary folder for ABC, so any logic will do in place of the core.
    sandbox.write(
        &format!("{FOLDER}/small.v"),
        "module parity (input [5:0] a, output y); assign y = ^a; endmodule",
    );
    sandbox.write(&format!("{FOLDER}/ecp5/synth.ys"), "read_verilog small.v; techmap; abc -lut 4");
    sandbox.write("bin/nextpnr-ecp5", "#!/bin/sh\necho placing; exit 7\n");
    for folder in ["my temp", "nowhere"] {
        let build = format!("TMPDIR=\"$PWD/{folder}\" PATH=$PWD/bin:$PATH sh */ecp5/build.sh");
        sandbox.shell(&format!("chmod +x bin/*; mkdir -p 'my temp'; {build}")).exits(7).says("placing");
    }
}

#[test]
fn the_folder_gives_each_vendors_setting_for_the_rams_as_the_scripts_have_it() {
    for (target, script, setting) in
        [("zcu104", "vivado/build.tcl", "8-6430"), ("de10-nano", "quartus/mandelpipe.qsf", "MLAB_ADD")]
    {
        let sandbox = generated(target);
        let [script, readme] = [script, "README.md"].map(|file| sandbox.read(&format!("{FOLDER}/{file}")));
        let line = script.lines().find(|line| line.starts_with("set_") && line.contains(setting)).unwrap();
        assert!(readme.contains(line), "{line}");
    }
}

/// The folder of a built-in board's file after an edit, and what `generate` said.
fn with_edited_board(target: &str, edit: &str) -> (Sandbox, Run) {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("sed -E '{edit}' $tests/../constraints/targets/{target}.toml >mine.toml")).ok();
    let flags = ["generate", "--format=q4.8", "--units=1", "--target=mine.toml", "--out", FOLDER];
    let run = Run::of(sandbox.command(binary()).args(flags));
    (sandbox, run)
}

#[test]
fn pins_may_be_spelt_as_a_boards_manual_has_them() {
    let pins = r#"s/^(clock|led|reset|uart-.x) = "(\w+)"/\1 = "#;
    for (target, file) in
        [("de10-nano", "quartus/*.qsf"), ("ulx3s-85f", "ecp5/*.lpf"), ("arty-a7-35", "vivado/*.xdc")]
    {
        let constraints =
            |edit: &str| with_edited_board(target, edit).0.shell(&format!("cat */{file}")).ok().stdout;
        for spelling in [r#""PIN_\2"/"#, r#""pin_\L\2"/"#] {
            assert_eq!(constraints(&format!("{pins}{spelling}")), constraints(""), "{target}");
        }
    }
    with_edited_board("de10-nano", r#"s/"W15"/"PIN_V11"/"#)
        .1
        .exits(2)
        .says("gives the pin V11 to two signals");
}

#[test]
fn a_board_can_tie_pins() {
    let ties = r#"/^\[board\]/a tie-high = ["A1", "pin_b22"]\ntie-low = ["C3"]"#;
    for (target, script, placed) in [
        ("arty-a7-35", "vivado/build.tcl", "PACKAGE_PIN\tB22\ttied_B22"),
        ("de10-nano", "quartus/build.tcl", "PIN_B22\t-to\ttied_B22"),
    ] {
        let (sandbox, _) = with_edited_board(target, ties);
        assert_eq!(levels(&sandbox, &["tied_A1", "tied_B22", "tied_C3"]), "110");
        tcl(&sandbox, script, "Lite", MET).ok().says(placed);
    }
    with_edited_board("ulx3s-85f", r#"s/"L2"/"G2"/"#).1.exits(2).says("gives the pin G2 to two signals");
    with_edited_board("ulx3s-85f", r#"s/"L2"/"L2]; exit"/"#).1.exits(2).says("expected a name");
    for edit in ["/^tie-high/d", r#"/^tie-high/d; s/^led = .*/led = "C2"/"#, "s/^tie-high/tie-low/"] {
        with_edited_board("ulx3s-85f", edit).1.ok().says(r#"ulx3s-85f, which needs `tie-high = ["L2"]`"#);
    }
}
