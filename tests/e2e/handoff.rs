//! The generated folder in other people's tools: compilers, FuseSoC and a bus model.

use crate::support::Sandbox;

/// Runs the header's functions on an array, and prints each word that isn't zero.
const FIRMWARE: &str = r#"
#include <stdio.h>
#include "mandelpipe_scene.h"
int main(void) {
    static volatile uint32_t core[1024];
    if (mandelpipe_is_this_design(core) || sizeof(mandelpipe_dwell_t) != 4) return 1;
    mandelpipe_load(core, mandelpipe_scene, MANDELPIPE_SCENE_WRITES);
    mandelpipe_start(core, 0x500000040u);
    for (unsigned n = 0; n < 1024; n++) if (core[n]) printf("[%u,%u]", 4 * n, (unsigned)core[n]);
    core[MANDELPIPE_CONTROL / 4] = MANDELPIPE_CONTROL_IDLE_MASK;
    core[MANDELPIPE_STATUS / 4] = MANDELPIPE_STATUS_ILLEGAL_MASK;
    return mandelpipe_wait(core) != 2;
}
"#;

#[test]
fn the_headers_compile_as_c_and_cpp_and_write_the_scene() {
    let sandbox = Sandbox::new();
    sandbox.write("main.c", FIRMWARE);
    let flags =
        "--format q4.28 --dwell-bits 32 --bus-bits 64 --resolution 5x4 --view -2,-1,3,1 --julia 0.5,-0.25";
    let json = sandbox.json(&format!("generate --out . {flags} --max-iter 9"));
    // Worked out from the register map: anchors and steps have 44 fraction bits, and LIMIT has 56.
    let expected = "[0,1][16,64][20,5][24,24][28,5][32,4][36,9][40,1][68,57344][84,61440][100,4096][116,2048]\
                    [128,134217728][144,4227858432][160,4294967295][164,67108863]";
    for compiler in ["cc -std=c99", "c++ -x c++ -std=c++11"] {
        let build =
            format!("{compiler} -Wall -Wextra -Wconversion -pedantic -Werror -Ifirmware main.c && ./a.out");
        assert_eq!(sandbox.shell(&build).ok().stdout, expected, "{compiler}");
    }
    let writes = json["writes"].as_array().unwrap().iter().filter(|write| write[1] != 0);
    assert!(expected.ends_with(&writes.map(|write| write.to_string()).collect::<String>()), "{json}");
    assert!(sandbox.read("firmware/mandelpipe.h").is_ascii());

    sandbox.run("generate --out . --format f64").ok();
    assert_eq!(
        sandbox.list("firmware").join(" "),
        "mandelpipe.h mandelpipe_driver.c mandelpipe_driver.h mandelpipe_view.c"
    );
}

#[test]
fn fusesoc_runs_the_testbench_and_fails_with_it() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out design --format q4.14 --units 1 --unroll 1").ok();
    let fusesoc = "HOME=$PWD fusesoc --cores-root design run --target sim mandelpipe";
    sandbox.shell(fusesoc).ok().says("PASS");
    sandbox.edit("design/rtl/mandelpipe_iteration.v", "rr - ii", "rr + ii");
    sandbox.shell(fusesoc).exits(1).says("FAIL");
}

#[test]
fn a_bus_model_that_we_did_not_write_reads_back_golden_pixels() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --units 2 --unroll 2 --bus-bits 128 --burst-beats 4").ok();
    sandbox.shell("PYTHONDONTWRITEBYTECODE=1 python3 $tests/python/bus_model.py").ok();
    let flags = "--resolution 64x64 --view -4,-4,4,4 --radius 4 --max-iter 20 --format f32\t";
    let row = include_str!("../golden.tsv").lines().find(|row| row.starts_with(flags)).unwrap();
    sandbox.shell("sha256sum frame.raw").says(row.split('\t').nth(2).unwrap());
}

#[test]
fn the_readme_has_every_port_and_register() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --target de10-nano --bus-bits 256 --counters").ok();
    let readme = sandbox.read("README.md");
    let design = mandelpipe::Design::builder().build().unwrap();
    for port in design.ports() {
        let name = port.name.split_once("_axi_").map_or(&*port.name, |(_, name)| name);
        assert!(readme.contains(&format!("`{name}{}", if port.bits > 1 { '[' } else { '`' })), "{name}");
    }
    assert!(readme.contains("`wdata[255:0]`") && readme.contains("quartus_sh -t quartus/build.tcl"));
    assert!(readme.contains("3.3 V USB adapter") && readme.contains("`uart_tx` AH9"), "{readme}");
    sandbox.run("generate --out wide --format q4.61 --units 1 --unroll 1").ok();
    let wide = sandbox.read("wide/README.md");
    assert!(!readme.contains("**WIDE_") && !wide.contains("**LIMIT**"));
    for register in mandelpipe_hdl::registers::ALL {
        let readme = if register.name.starts_with("WIDE_") { &wide } else { &readme };
        assert!(readme.contains(&format!("| 0x{:02X} | **{}** |", register.address, register.name)));
        assert!(
            readme.contains(register.doc) && register.fields.iter().all(|field| readme.contains(field.doc))
        );
    }
}

#[test]
fn optimised_firmware_sees_the_frame_change() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --resolution 4x4 --max-iter 42").ok();
    let core = "cc -Ifirmware -c $tests/firmware/core.c";
    sandbox.shell(core).ok();
    // The last stands for a compiler that we know nothing of. The headers of the C library come first.
    sandbox.write("other.h", "#include <stddef.h>\n#include <stdint.h>\n#undef __GNUC__\n");
    for flags in ["-O2", "-Os", "-O3 -flto", "-O2 -include other.h"] {
        let build =
            format!("cc -std=c99 -Wall -Wextra -Werror {flags} -Ifirmware $tests/firmware/main.c core.o");
        sandbox.shell(&format!("{build} -pthread && ./a.out")).exits(42);
    }
}

#[test]
fn firmware_can_bring_its_own_barrier() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out .").ok();
    let main = r#"
        #include <stdio.h>
        #define MANDELPIPE_BARRIER() printf("%u,%u ", (unsigned)core[0], (unsigned)core[4])
        #include "mandelpipe.h"
        int main(void) {
            static volatile uint32_t core[1024];
            mandelpipe_start(core, 64);
            core[0] = MANDELPIPE_CONTROL_IDLE_MASK, core[50] = 7, core[51] = 5;
            return mandelpipe_wait(core) != 0 || mandelpipe_cycles(core) != 0x500000007u;
        }"#;
    sandbox.write("main.c", main);
    // One comes after BASE and before START, and one once the core is idle.
    assert_eq!(sandbox.shell("cc -O2 -Ifirmware main.c && ./a.out").ok().stdout, "0,64 4,64 ");
}

#[test]
fn our_timescale_neither_clashes_with_a_users_files_nor_reaches_them() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --target ulx3s-85f --format q4.8 --units 1 --unroll 1").ok();
    sandbox.write("mine.v", "module mine; initial $printtimescale; endmodule\n");
    let alone = sandbox.shell("iverilog -o run mine.v && vvp -n run").ok().stdout;
    for last in ["rtl/mandelpipe.v", "board/mandelpipe_board.v", "sim/mandelpipe_tb.v"] {
        assert_eq!(
            sandbox.shell(&format!("iverilog -s mine -o run {last} mine.v && vvp -n run")).ok().stdout,
            alone
        );
    }

    assert!(sandbox.read("README.md").contains("define `MANDELPIPE_NO_TIMESCALE`"));
    for files in ["mine.v rtl/*.v", "rtl/*.v mine.v"] {
        sandbox
            .shell(&format!(
                "verilator --lint-only -Wall -DMANDELPIPE_NO_TIMESCALE --top-module mandelpipe {files}"
            ))
            .ok();
    }
    sandbox
        .shell("iverilog -E -DMANDELPIPE_NO_TIMESCALE -o all */*.v && grep -E '^ *`(timescale|resetall)' all")
        .exits(1);
}

#[test]
fn a_boards_readme_says_how_to_load_it_and_which_port_to_use() {
    for (target, load, port) in [
        ("arty-a7-35", "openFPGALoader --board arty_a7_35t vivado/out/mandelpipe.bit", "/dev/ttyUSB1"),
        ("arty-a7-100", "openFPGALoader --board arty_a7_100t vivado/out/mandelpipe.bit", "/dev/ttyUSB1"),
        ("de10-nano", "quartus_pgm -m jtag -o \"p;quartus/out/mandelpipe.sof@2\"", "/dev/ttyUSB0"),
        ("ulx3s-85f", "openFPGALoader --board ulx3s mandelpipe.bit", "/dev/ttyUSB0"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("generate --out . --format q4.8 --units 1 --target {target}")).ok();
        sandbox.shell("cat README.md").says(&format!("\n{load} ")).says(&format!("--serial {port} "));
    }
}

#[test]
fn a_targets_words_stay_words_in_the_readme() {
    let sandbox = Sandbox::new();
    let board = include_str!("../released/stored/my-board.toml")
        .replace("\"The centre button resets the design.\"", r"'<script>x</script> [a](b) `c` &lt; C:\d'");
    sandbox.write("<b>.toml", format!("{board}serial-port = \"a; b\\n```\"\n"));
    sandbox.shell("$mandelpipe generate --out . --format q4.8 --units 1 --target '<b>.toml'").ok();
    let readme = sandbox.shell("cat README.md").says(r"--serial $'a; b\012```' -o").says("is &lt;b&gt;.");
    let readme = readme.says(r"&lt;script&gt;x&lt;/script&gt; \[a\](b) \`c\` &amp;lt; C:\\d").stdout;
    assert!(!readme.contains('<'), "{readme}");
}
