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
    assert_eq!(sandbox.list("firmware"), ["mandelpipe.h"]);
}

#[test]
fn fusesoc_runs_the_testbench_and_fails_with_it() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out design --format q4.14 --units 1 --unroll 1").ok();
    let fusesoc = "HOME=$PWD fusesoc --cores-root design run --target sim mandelpipe";
    sandbox.shell(fusesoc).ok().says("PASS");
    sandbox.edit("design/rtl/mandelpipe_iteration.v", "rr[33:0] - ii[33:0]", "rr[33:0] + ii[33:0]");
    sandbox.shell(fusesoc).exits(1).says("FAIL");
}

#[test]
fn a_bus_model_that_we_did_not_write_reads_back_golden_pixels() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --units 2 --unroll 2 --bus-bits 128 --burst-beats 4").ok();
    sandbox.shell("PYTHONDONTWRITEBYTECODE=1 python3 $tests/python/bus_model.py").ok();
    let flags = "--resolution 64x64 --view -4,-4,4,4 --radius 4 --max-iter 20\t";
    let row = include_str!("../golden.tsv").lines().find(|row| row.starts_with(flags)).unwrap();
    sandbox.shell("sha256sum frame.raw").says(row.split('\t').nth(2).unwrap());
}

#[test]
fn the_readme_has_every_port_and_register() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --target de10-nano --bus-bits 256").ok();
    let readme = sandbox.read("README.md");
    let design = mandelpipe::Design::builder().build().unwrap();
    for port in design.ports() {
        let name = port.name.split_once("_axi_").map_or(&*port.name, |(_, name)| name);
        assert!(readme.contains(&format!("`{name}{}", if port.bits > 1 { '[' } else { '`' })), "{name}");
    }
    assert!(readme.contains("`wdata[255:0]`") && readme.contains("quartus_sh -t quartus/build.tcl"));
    assert!(readme.contains("3.3 V USB adapter") && readme.contains("`uart_tx` AH9"), "{readme}");
    assert!(readme.contains(&mandelpipe_hdl::registers::markdown(&design)));
}
