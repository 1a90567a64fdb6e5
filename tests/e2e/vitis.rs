//! The core as a Vitis kernel: its description, its script, and its host program on a stand-in for XRT.

use std::collections::BTreeMap;

use mandelpipe::Design;
use mandelpipe_hdl::registers::{self, Access};

use crate::support::{Run, Sandbox};
use crate::tcl::{FOLDER, MET, bus_parameters, calls, ports, tcl, tclsh};

const CARD: &str = "--target alveo-u250 --addr-bits 64";

fn generate(sandbox: &Sandbox, flags: &str) -> Run {
    sandbox.shell(&format!("$mandelpipe generate --unroll 1 --out '{FOLDER}' {flags}"))
}

fn generated(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    generate(&sandbox, &format!("{CARD} {flags}")).ok();
    sandbox
}

/// Runs a shell command in the generated folder.
fn inside(sandbox: &Sandbox, script: &str) -> Run {
    sandbox.shell(&format!("cd '{FOLDER}' && {script}"))
}

type Element = BTreeMap<String, String>;

/// The attributes of the kernel, of its ports and of its arguments, as an XML parser reads them.
fn description(sandbox: &Sandbox) -> [Vec<Element>; 3] {
    let script = "import json, xml.etree.ElementTree as tree; root = tree.parse('vitis/kernel.xml'); \
                  print(json.dumps([[found.attrib for found in root.findall(path)] \
                  for path in ['kernel', 'kernel/ports/port', 'kernel/args/arg']]))";
    serde_json::from_value(inside(sandbox, &format!("python3 -c \"{script}\"")).ok().json()).unwrap()
}

fn hex(text: &str) -> u32 {
    u32::from_str_radix(text.strip_prefix("0x").unwrap(), 16).unwrap()
}

#[test]
fn the_arguments_cover_each_word_of_the_registers_once_in_every_format() {
    // Among these, the anchor and the limit each lie on both sides of 32 and of 64 bits, and the limit of 96.
    for format in "f32 f64 q4.8 q4.12 q4.13 q4.14 q4.29 q4.30 q4.44 q4.45 q4.46 q4.60".split(' ') {
        let design = Design::builder().format(format.parse().ok()).build().unwrap();
        let registers = registers::ALL.iter().filter(|register| register.access == Access::Argument);
        let expected = registers.flat_map(|register| {
            let words = 0..register.bits(&design).div_ceil(32);
            words.map(|word| (register.address + 4 * word, register.name.to_lowercase()))
        });

        let [_, _, arguments] = description(&generated(&format!("--units 1 --format {format}")));
        let mut found = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let kind = ["type", "size", "hostSize", "addressQualifier", "port"].map(|key| &*argument[key]);
            let allowed: &[_] = match index {
                0 => &[["void*", "0x8", "0x8", "1", "m_axi_gmem"]],
                _ => &[
                    ["uint", "0x4", "0x4", "0", "s_axi_control"],
                    ["ulong", "0x8", "0x8", "0", "s_axi_control"],
                ],
            };
            assert!(allowed.contains(&kind) && argument["id"] == index.to_string(), "{format}: {argument:?}");
            assert!(arguments[..index].iter().all(|other| other["name"] != argument["name"]), "{format}");
            let register = argument["name"].trim_end_matches("_0").trim_end_matches("_1");
            let (offset, size) = (hex(&argument["offset"]), hex(&argument["size"]));
            found.extend((offset..offset + size).step_by(4).map(|at| (at, register.to_string())));
        }
        assert_eq!(found, Vec::from_iter(expected), "{format}");
        // XRT writes every word up to the last argument's, and ABORT must not be one of them.
        assert!(found.last().unwrap().0 < registers::ABORT.address);
    }
}

#[test]
fn the_script_the_description_and_the_linker_agree_with_the_verilog() {
    let sandbox =
        generated("--name julia --format q4.30 --units 1 --bus-bits 512 --burst-beats 8 --clock-mhz 312.5");
    let run = tcl(&sandbox, "vitis/package.tcl", "", MET).ok();
    let [kernel, buses, arguments] = description(&sandbox);
    let top = calls(&run, "set_property top")[0][0];
    assert_eq!([top, calls(&run, "package_xo")[0][3], &kernel[0]["name"]], ["julia_kernel"; 3]);
    let package = &calls(&run, "ipx::package_project")[0];
    assert_eq!(kernel[0]["vlnv"], format!("{}:{}:{top}:1.0", package[3], package[5]));
    assert_eq!(
        calls(&run, "set_property vitis_drc")[0][0],
        format!("ctrl_protocol {}", kernel[0]["hwControlProtocol"])
    );

    let ports = ports(&sandbox, "vitis", &calls(&run, "add_files -norecurse").concat(), top);
    let bits = |port: &str| ports[port].1;
    let is_on = |port: &str, bus: &Element| port.starts_with(&format!("{}_", bus["name"]));
    let others = ports.keys().filter(|port| !buses.iter().any(|bus| is_on(port, bus)));
    assert_eq!(Vec::from_iter(others), ["ap_clk", "ap_rst_n", "interrupt"]);
    for (bus, clocked) in buses.iter().zip(calls(&run, "ipx::associate_bus_interfaces")) {
        assert_eq!(bits(&format!("{}_wdata", bus["name"])).to_string(), bus["dataWidth"]);
        assert_eq!(ports[&format!("{}_awvalid", bus["name"])].0 == "output", bus["mode"] == "master");
        assert_eq!([clocked[1], clocked[3]], [&bus["name"], "ap_clk"]);
    }
    assert_eq!([bits("m_axi_gmem_awaddr"), bits("m_axi_gmem_wdata")], [64, 512]);
    assert_eq!(1 << bits("s_axi_control_awaddr"), hex(&buses[0]["range"]));
    let alone = bus_parameters(&tcl(&sandbox, "vivado/package.tcl", "", MET).ok(), "m_axi");
    assert!(bus_parameters(&run, "m_axi_gmem") == alone && alone.contains("MAX_BURST_LENGTH=8"), "{alone}");

    let block = "core/s_axi_control/reg0/";
    let in_ip = calls(&run, "set_property address_offset").into_iter().zip(calls(&run, "set_property size"));
    let in_ip =
        in_ip.map(|(at, size)| (at[1].strip_prefix(block).unwrap(), hex(at[0]), size[0].parse().unwrap()));
    let handshake = [("CTRL", 0, 32), ("GIER", 4, 32), ("IP_IER", 8, 32), ("IP_ISR", 12, 32)];
    let in_xml = arguments.iter().map(|it| (&*it["name"], hex(&it["offset"]), 8 * hex(&it["size"])));
    assert_eq!(Vec::from_iter(in_ip), Vec::from_iter(handshake.into_iter().chain(in_xml)));
    assert_eq!(calls(&run, "set_property value m_axi_gmem"), [[format!("{block}base/ASSOCIATED_BUSIF")]]);

    assert_eq!(
        inside(&sandbox, "grep '^[^#]' vitis/link.cfg").stdout,
        "platform=xilinx_u250_gen3x16_xdma_4_1_202210_1\nkernel_frequency=0:312\n[connectivity]\n\
         nk=julia_kernel:1:kernel_1\nsp=kernel_1.m_axi_gmem:DDR[0]\n"
    );
    inside(&sandbox, "test -f \"$(grep -o 'vitis/out/[a-z]*[.]xo' vitis/README.md)\"").ok();
    Run::of(tclsh(&sandbox, "vitis/package.tcl", "", MET).env("FAILING", "ipx::check_integrity")).exits(1);
    assert!(!sandbox.path(&format!("{FOLDER}/vitis/out/julia.xo")).exists());
}

#[test]
fn the_wrapper_is_clean_but_for_the_name_that_vitis_demands() {
    let sandbox = generated("--format q4.8 --units 1");
    let lint = "verilator --lint-only -Wall -Wno-fatal --top-module mandelpipe_kernel rtl/*.v vitis/*.v";
    let warnings = inside(&sandbox, lint).ok().stderr;
    let warnings: Vec<_> = warnings.lines().filter(|line| line.starts_with('%')).collect();
    assert!(
        matches!(warnings[..], [only] if only.contains("SYMRSVDWORD") && only.contains("'interrupt'")),
        "{warnings:?}"
    );
    assert_eq!(inside(&sandbox, "iverilog -g2005 -Wall -o checked.vvp rtl/*.v vitis/*.v").ok().stderr, "");
}

/// Builds the host program with the stand-in for XRT and the Verilated kernel, as `./host`.
fn build_host(sandbox: &Sandbox) {
    // Make can't work in the folder, whose name has spaces. SYMRSVDWORD is for the port that Vitis names `interrupt`.
    let build = format!(
        "cp -r '{FOLDER}' design && \
         c++ -std=c++17 -Wall -Wextra -Wconversion -pedantic -Werror -I$tests/vendor -c design/vitis/host.cpp && \
         verilator --cc --exe --build --prefix Vkernel -Wno-SYMRSVDWORD -DMANDELPIPE_ASSERTIONS -o ../host \
         -MAKEFLAGS 'OPT_FAST=-O0 OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0' \
         design/rtl/*.v design/vitis/*.v $tests/vendor/xrt/runtime.cpp $PWD/host.o"
    );
    sandbox.shell(&build).ok();
}

/// Runs the host program, and then the README's commands that check its frame.
fn assert_draws_as_render_does(sandbox: &Sandbox) {
    inside(sandbox, "../host vitis/kernel.xml frame.raw").ok().says(" clocks");
    let check =
        "grep -E '^(mandelpipe render|cmp) ' vitis/README.md | sed 's/^mandelpipe/$mandelpipe/' >check";
    inside(sandbox, &format!("{check} && grep -q ^cmp check && bash -e check")).ok();
    let dwells = inside(sandbox, "od -An -v -tu4 -w4 frame.raw | sort -u").ok().stdout;
    assert!(dwells.lines().count() > 1, "the picture is blank");
}

#[test]
fn the_host_program_draws_as_render_does_and_tells_of_a_failure() {
    // This format has arguments of 4 bytes and of 8, and a register that takes two.
    let scene = "--resolution 21x7 --julia -0.4,0.6 --max-iter 25 --stride 128";
    let sandbox = generated(&format!("--name julia --format q4.30 --units 1 --bus-bits 128 {scene}"));
    build_host(&sandbox);
    assert_draws_as_render_does(&sandbox);

    let xml = sandbox.read("design/vitis/kernel.xml");
    let moved = |offset: &str| xml.replace(&format!("offset=\"{offset}\""), "offset=\"0x38\"");
    sandbox.write("no_width.xml", moved("0x1C"));
    sandbox.write("kept.raw", "an earlier frame");
    for (command, code, message) in [
        ("./host no_width.xml kept.raw", 1, "the frame failed, and STATUS has ILLEGAL\n"),
        ("MEMORY_REFUSES=1 ./host design/vitis/kernel.xml kept.raw", 1, "STATUS has BAD_RESPONSE\n"),
        ("./host design/vitis/kernel.xml kept.raw 0000:00:00.0", 1, "no card at 0000:00:00.0"),
        ("./host design/vitis/kernel.xml nowhere/frame.raw 0000:3b:00.1", 1, "can't write nowhere/frame.raw"),
        // A signal aborts the frame, which sets bit 2, and then ends the program.
        (
            "SIGNAL=15 timeout --foreground 60 ./host design/vitis/kernel.xml kept.raw & wait $!",
            143,
            "with STATUS 4\n",
        ),
        ("./host kept.raw", 2, "usage:"),
    ] {
        sandbox.shell(command).exits(code).says(message);
        assert_eq!(sandbox.read("kept.raw"), "an earlier frame");
    }

    // The program of another design, with the same card.
    generate(&sandbox, &format!("{CARD} --name julia --format q4.30 --units 2 --bus-bits 128")).ok();
    let relink = format!(
        "c++ -std=c++17 -I$tests/vendor -c '{FOLDER}/vitis/host.cpp' && rm host && make -C obj_dir -f Vkernel.mk VM_PARALLEL_BUILDS=0"
    );
    sandbox.shell(&relink).ok();
    sandbox.shell("./host design/vitis/kernel.xml kept.raw").exits(1).says("the xclbin has another design");
}

#[test]
#[ignore = "slow: builds four kernels with Verilator"]
fn the_host_program_draws_in_every_kind_of_format() {
    for flags in [
        "--format f32 --units 2 --dwell-bits 32 --bus-bits 512 --resolution 33x9 --max-iter 30",
        "--format f64 --units 1 --bus-bits 32 --resolution 19x8 --center -0.74,0.13 --span 0.1 --max-iter 60",
        "--format q4.8 --units 3 --dwell-bits 8 --schedule line --resolution 17x9",
        "--format q4.60 --units 1 --bus-bits 1024 --resolution 15x6 --max-iter 20 --radius 2.7",
    ] {
        let sandbox = generated(flags);
        build_host(&sandbox);
        assert_draws_as_render_does(&sandbox);
    }
}

#[test]
fn a_design_that_cannot_be_a_kernel_is_told_which_flag_makes_it_one() {
    let sandbox = Sandbox::new();
    let has_kernel = || sandbox.path(&format!("{FOLDER}/vitis")).exists();
    let name = |length| format!("--addr-bits 64 --name {}", "n".repeat(length));
    for (flags, advice) in [
        ("", "with --addr-bits 64"),
        ("--addr-bits 63", "with --addr-bits 64"),
        (&*name(48), "with a --name of at most 47 characters"),
    ] {
        generate(&sandbox, &format!("--target alveo-u250 {}", name(47))).ok().says("vitis/README.md");
        assert!(has_kernel());
        let run = generate(&sandbox, &format!("--target alveo-u250 {flags}")).ok().says(advice);
        assert!(run.stderr.is_empty() && !has_kernel(), "{run:?}");
        inside(&sandbox, "cat README.md").says(advice);
    }
    let run = generate(&sandbox, "--target zcu104 --addr-bits 64").ok();
    assert!(!run.stdout.contains("Kernel") && !has_kernel(), "{run:?}");
}

#[test]
fn a_kernels_folder_is_made_again_by_its_readme_and_a_new_scene_keeps_its_xclbin() {
    let sandbox = generated("--units 1");
    let again =
        "$(grep '^mandelpipe generate' README.md | sed 's/^mandelpipe//; s/--out .$/--out ..\\/again/')";
    inside(&sandbox, &format!("$mandelpipe {again} && diff -r . ../again")).ok();
    inside(&sandbox, "c++ -std=c++17 -Wall -Werror -fsyntax-only -I$tests/vendor vitis/host.cpp").ok();

    sandbox.write(&format!("{FOLDER}/vitis/out/mandelpipe.xclbin"), "");
    assert_eq!(generate(&sandbox, &format!("{CARD} --units 1 --resolution 9x9")).ok().stderr, "");
    generate(&sandbox, &format!("{CARD} --units 2")).ok().says("mandelpipe.xclbin is older than this design");
}

#[test]
fn a_users_target_can_name_a_platform() {
    let sandbox = Sandbox::new();
    let with = |target: &str, table: &str| {
        sandbox.shell(&format!("cp $tests/../constraints/targets/{target}.toml mine.toml")).ok();
        sandbox.write("mine.toml", format!("{}[vitis]\n{table}\n", sandbox.read("mine.toml")));
        generate(&sandbox, "--target mine.toml --addr-bits 64 --units 1")
    };
    for (target, table, message) in [
        ("pac-d5005", "platform = 'card'", "mine.toml:12: [vitis] is for AMD's parts, not the Stratix 10"),
        ("zcu104", "banks = ['DDR[0]']", "missing field `platform`"),
        ("zcu104", "platform = 'card'\nbank = 'DDR[0]'", "unknown key `bank`; the nearest is `banks`"),
        ("zcu104", "platform = 'card'\ndies = [{ luts = 1 }]", "missing field `ffs`"),
        (
            "zcu104",
            "platform = 'card'\ndies = [{luts = 1, ffs = 1, dsps = 1, rams = 1}, {luts = 1, ffs = 1, dsps = 1, rams = 1}]",
            "[vitis] lists 2 dies, and [capacity] has 1",
        ),
        ("zcu104", "platform = \"card\\n[vivado]\"", "expected a name"),
        ("zcu104", "platform = 'card'\nbanks = [\"DDR[0]\\nslr=x\"]", "expected a name"),
    ] {
        with(target, table).exits(2).says(message);
        assert_eq!(sandbox.list(""), ["mine.toml"]);
    }
    with("zcu104", "platform = 'my_card_1'\nbanks = ['HBM[0:3]']").ok();
    inside(&sandbox, "cat vitis/link.cfg").says("\nplatform=my_card_1\n").says(".m_axi_gmem:HBM[0:3]\n");
    with("zcu104", "platform = 'my_card_1'").ok();
    inside(&sandbox, "grep sp= vitis/link.cfg").exits(1);
    inside(&sandbox, "grep xbmgmt vitis/README.md").exits(1);
}

#[test]
fn the_readme_says_how_to_program_a_u250s_shell_after_each_boot() {
    let readme = inside(&generated("--units 1"), "cat vitis/README.md").says("after every boot");
    readme.says("xbmgmt program --device 0000:3b:00.0 --shell /lib/firmware/xilinx/12c8fafb");
}
