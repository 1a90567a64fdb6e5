//! The example SoC: a RISC-V processor runs the C driver on the core, in front of LiteDRAM.

use super::{PYTHON, generated, is_golden};

#[test]
#[ignore = "slow: builds a SoC in Verilator"]
fn its_processor_takes_the_interrupts_and_finds_golden_pixels_in_dram() {
    let sandbox = generated("--format q4.21 --name Fractal");
    let run = sandbox.shell(&format!("{PYTHON} litex/Fractal_soc.py")).ok();
    assert_eq!(run.says("interrupts so far: 1\n").says("interrupts so far: 2\n").stderr, "");
    is_golden(
        &sandbox,
        "litex/out/frame1.raw",
        "--resolution 97x61 --format q4.21 --max-iter 256 --center -0.75,0 --span 3",
    );
    is_golden(
        &sandbox,
        "litex/out/frame2.raw",
        "--resolution 97x61 --format q4.21 --julia -0.8,0.156 --max-iter 256 --center 0,0 --span 3.2",
    );
    sandbox.shell("readelf -p .debug_str litex/out/firmware.elf | grep 'GNU C'").ok().says(" -O2 ");
}

#[test]
fn a_core_that_cant_reach_its_dram_is_refused() {
    let sandbox = generated("--addr-bits 24");
    let run = sandbox.shell(&format!("{PYTHON} litex/mandelpipe_soc.py")).exits(1);
    run.says("error: the DRAM at 0x40000000 is out of reach of 24 address bits");
}
