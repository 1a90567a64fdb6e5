//! The vendors' projects for a board with a screen.

use std::collections::BTreeMap;

use super::DESIGN;
use crate::support::{Run, Sandbox};
use crate::tcl::{FOLDER, MET, calls, ports, tcl};

fn generated(target: &str, flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .shell(&format!(
            "$mandelpipe generate --target {target} {DESIGN} --max-iter 4 {flags} --out '{FOLDER}'"
        ))
        .ok();
    sandbox
}

/// Every port has a pin, these among them, and every name in the constraints is of some port.
fn assert_pinned(run: &Run, ports: Vec<&String>, pins: BTreeMap<&str, &str>, known: &str) {
    assert_eq!(
        pins.keys().collect::<Vec<_>>(),
        ports.iter().map(|port| port.as_str()).collect::<Vec<_>>().iter().collect::<Vec<_>>()
    );
    for (port, pin) in known.split(' ').filter_map(|pair| pair.split_once('=')) {
        assert_eq!(pins[port], pin, "{port}");
    }
    for name in calls(run, "get_ports").concat().join(" ").split(' ') {
        let matches =
            |port: &&String| name.strip_suffix('*').map_or(*port == name, |start| port.starts_with(start));
        assert!(ports.iter().any(matches), "{name}");
    }
}

#[test]
fn the_basys_3_has_its_vga_pins_and_keeps_its_clocks_apart() {
    let sandbox = generated("basys3", "--video 800x600");
    let run = tcl(&sandbox, "vivado/build.tcl", "", MET).ok();
    let ports = ports(&sandbox, "vivado", &calls(&run, "read_verilog").concat(), "mandelpipe_board");
    let pins = calls(&run, "set_property PACKAGE_PIN").iter().map(|call| (call[1], call[0])).collect();
    let known = "oscillator=W5 video_red0=G19 video_red3=N19 video_green3=D17 video_blue3=J18 video_hsync=P19 video_vsync=R19";
    assert_pinned(&run, ports.keys().collect(), pins, known);
    assert_eq!(
        calls(&run, "set_clock_groups"),
        [["-asynchronous", "-group", "pll/CLKOUT0", "-group", "video_pll/CLKOUT0"]]
    );
    let top = sandbox.read(&format!("{FOLDER}/board/mandelpipe_board.v"));
    assert!(top.contains(") pll (") && top.contains(") video_pll ("));
    tcl(&sandbox, "vivado/package.tcl", "", MET).ok().says("-busif\tm_axis\t");
}

#[test]
fn the_de10_nano_has_red_on_the_transmitters_high_pins_and_times_them() {
    let sandbox = generated("de10-nano", "--video 1920x1080");
    let run = tcl(&sandbox, "quartus/build.tcl", "Lite", MET).ok();
    let sources = calls(&run, "set_global_assignment -name VERILOG_FILE").concat();
    let ports = ports(&sandbox, "quartus", &sources, "mandelpipe_board");
    let pins = calls(&run, "set_location_assignment").iter().map(|call| (call[2], &call[0][4..])).collect();
    let known = "video_blue0=AD12 video_green0=AF10 video_red0=AE4 video_red7=AE8 video_clock=AG5 video_enable=AD19 \
                 video_hsync=T8 video_vsync=V13 video_scl=U10 video_sda=AA4";
    assert_pinned(&run, ports.keys().collect(), pins, known);
    assert!(
        !calls(&run, "set_output_delay -clock video_clock -max").is_empty()
            && !calls(&run, "set_clock_groups").is_empty()
    );

    let run = tcl(&sandbox, "quartus/mandelpipe_hw.tcl", "Lite", MET).ok();
    let roles: Vec<_> = calls(&run, "add_interface_port m_axis").iter().map(|call| call[1]).collect();
    assert_eq!(roles, ["tdata", "tkeep", "tlast", "tuser", "tvalid", "tready"]);
}

#[test]
fn the_ulx3s_has_differential_pairs_and_pulls_its_buttons_down() {
    let lpf = generated("ulx3s-85f", "--video 640x480").read(&format!("{FOLDER}/ecp5/mandelpipe.lpf"));
    for (port, pin) in
        [("video_blue", "A16"), ("video_green", "A14"), ("video_red", "A12"), ("video_clock", "A17")]
    {
        assert!(
            lpf.contains(&format!(
                "\"{port}\" SITE \"{pin}\";\nIOBUF PORT \"{port}\" IO_TYPE=LVCMOS33D DRIVE=4;"
            )),
            "{lpf}"
        );
    }
    assert_eq!(
        (lpf.matches("IO_TYPE=LVCMOS33 PULLMODE=DOWN;").count(), lpf.matches("SITE \"R1\"").count()),
        (6, 1)
    );
    assert!(lpf.contains("\"tied_L2\" SITE \"L2\""));
}

#[test]
fn a_cyclone_vs_oscillator_reaches_the_second_pll_through_a_clock_buffer() {
    let sandbox = generated("de10-nano", "--video 640x480");
    // The oscillator's loads, by Yosys's own list of Intel's primitives.
    let script = "read_verilog -lib +/intel_alm/common/megafunction_bb.v; read_verilog board/mandelpipe_board.v; \
                  hierarchy -top mandelpipe_board; select -set loads w:oscillator %co1; \
                  select -assert-count 1 @loads t:altera_pll %i; select -assert-count 1 @loads t:cyclonev_clkena %i; \
                  select -assert-count 1 t:cyclonev_clkena %co2:+[outclk,refclk] t:altera_pll %i";
    sandbox.shell(&format!("cd '{FOLDER}' && yosys -q -p '{script}'")).ok();
}

#[test]
fn a_connectors_drive_strength_reaches_vivado_and_quartus() {
    for (target, script, call) in [
        ("basys3", "vivado/build.tcl", "set_property DRIVE 8"),
        ("de10-nano", "quartus/build.tcl", "set_instance_assignment -name CURRENT_STRENGTH_NEW 8MA -to"),
    ] {
        let sandbox = Sandbox::new();
        let edit =
            format!("sed '/^connector/a drive = 8' $tests/../constraints/targets/{target}.toml >mine.toml");
        let generate =
            format!("$mandelpipe generate --target mine.toml {DESIGN} --max-iter 4 --video 640x480");
        sandbox.shell(&format!("{edit} && {generate} --out '{FOLDER}'")).ok();
        let run = tcl(&sandbox, script, "Lite", MET).ok();
        let ports = calls(&run, call).concat();
        assert!(
            ports.contains(&"video_red0") && ports.iter().all(|port| port.starts_with("video_")),
            "{ports:?}"
        );
    }
}

#[test]
fn the_shells_are_clean() {
    for (target, flags, tops) in [
        (
            "ulx3s-85f",
            "--video 640x480",
            "video_shell scanout tmds_encoder tmds_serialiser shade_ram palette_ram",
        ),
        (
            "de10-nano",
            "--video 1024x768 --video-rows 17 --format f32 --dwell-bits 8",
            "video_shell scanout transmitter_setup shade_ram",
        ),
    ] {
        let lint = "verilator --lint-only -Wall -DMANDELPIPE_ASSERTIONS --top-module mandelpipe_$top \
                    $(ls board/*.v | grep -v _board.v) rtl/*.v";
        generated(target, flags)
            .shell(&format!("cd '{FOLDER}' && for top in {tops}; do {lint} || exit; done"))
            .ok();
    }
}

/// Routes a ULX3S, and gives each of the screen's clocks that it must meet.
fn routed(flags: &str) -> Vec<f64> {
    let sandbox = Sandbox::new();
    let json = sandbox.json(&format!("synth --target ulx3s-85f {flags} --route --out ."));
    assert!(sandbox.path("mandelpipe.bit").metadata().unwrap().len() > 100_000);
    let met = |clock: &serde_json::Value| {
        let [required, fastest] = ["required_mhz", "fmax_mhz"].map(|key| clock[key].as_f64().unwrap());
        assert!(fastest >= required, "{json}");
        required.round()
    };
    json["video_clocks"].as_array().unwrap().iter().map(met).collect()
}

#[test]
#[ignore = "slow: places and routes most of an ECP5's RAM"]
fn a_ulx3s_with_a_frame_buffer_meets_timing_on_all_three_clocks() {
    assert_eq!(routed("--video 640x480 --format q4.14 --units 2 --unroll 2"), [25.0, 126.0]);
}
