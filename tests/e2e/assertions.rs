//! The Verilog's own assertions are silent in a sound design, and each stops a run when it should.

use crate::support::{Run, Sandbox};

const ICARUS: &str = "iverilog -g2005 -DMANDELPIPE_ASSERTIONS -o run";

fn generated(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out . {flags}")).ok();
    sandbox
}

fn testbench(sandbox: &Sandbox) -> Run {
    sandbox.shell(&format!("cd sim && {ICARUS} *.v ../rtl/*.v && vvp -n run"))
}

#[test]
fn a_sound_core_breaks_none() {
    for design in [
        "--units 5 --unroll 2 --pipe-depth 33 --burst-beats 1 --partition block",
        "--units 1 --unroll 1 --pipe-depth 1 --reorder-depth 1",
        "--units 2 --unroll 8 --schedule line",
        "--units 3 --unroll 1 --dies 3",
    ] {
        testbench(&generated(&format!("--format q4.8 {design}"))).ok().says("PASS");
    }
}

#[test]
fn each_misuse_in_the_core_is_named() {
    let faults = [
        ("", "(s_axi_awvalid)", "(s_axi_awvalid | ~s_axi_awready)", "changed s_axi_aw* before it was taken"),
        ("", "(s_axi_wvalid)", "(s_axi_wvalid | ~s_axi_wready)", "changed s_axi_w* before it was taken"),
        ("", "(s_axi_arvalid)", "(s_axi_arvalid | ~s_axi_arready)", "changed s_axi_ar* before it was taken"),
        // Here valid never falls, so it is the address that changes.
        ("", "(s_axi_arvalid)", "(1'b1)", "changed s_axi_ar* before it was taken"),
        ("", "(m_axi_bvalid)", "(1'b1)", "a write response that no burst was waiting for"),
        ("", ".burst0_valid(", ".burst0_valid(~arbiter_burst0_ready & ", "a request fell before its grant"),
        (
            "",
            ".beat_ready(arbiter_beat0_ready)",
            ".beat_ready(1'b1)",
            "a beat was taken that is in no offered burst",
        ),
        ("_calculate", ".lap_slot(", ".lap_slot(~", "first laps ended out of order"),
        ("_calculate", "wire slots_up = ", "wire slots_up = 1'b1 | ", "slots counts above"),
        ("_calculate", "wire slots_down = ", "wire slots_down = 1'b1 | ", "slots counts below 0"),
        (
            "_fifo_w34_d8",
            "assign in_ready = ",
            "assign in_ready = ~",
            "a token was pushed while beats was full",
        ),
    ];
    for (module, sound, faulty, message) in faults {
        let sandbox = generated("--format q4.8 --units 1 --unroll 1");
        sandbox.edit(&format!("rtl/mandelpipe{module}.v"), sound, faulty);
        let run = testbench(&sandbox).says("mandelpipe_tb.dut.").says(message);
        assert!(!run.stdout.contains("PASS"), "{message}");
    }
}

#[test]
fn the_shell_checks_its_transmitter() {
    let sandbox =
        generated("--target ulx3s-85f --format q4.8 --units 1 --unroll 1 --clock-mhz 80 --baud 10000000");
    sandbox.shell("tail -n +2 $tests/released/serial.tsv | cut -f 2 | fold -w 2 >requests.hex").ok();
    let sources = "$tests/released/serial.v $tests/board/primitives.v board/*.v rtl/*.v";
    let run = format!("{ICARUS} -s serial {sources} && vvp -n run");
    assert!(!sandbox.shell(&run).ok().says("c0").stdout.contains(".shell."));
    sandbox.edit("board/mandelpipe_shell.v", ".out_ready(transmitter_in_ready)", ".out_ready(1'b1)");
    sandbox.shell(&run).says(".shell.encoder").says("out_ready stayed high after it took a byte");
}
