//! The device tree's fragment, and the UIO example.

use super::{VARIETY, WARNINGS, generated, is_golden};
use crate::support::Sandbox;

/// A board's tree with so many cells to an address, and an interrupt controller of this label.
fn board(cells: u32, controller: &str) -> String {
    format!(
        "/dts-v1/;\n/ {{ #address-cells = <{cells}>; #size-cells = <{cells}>;\n\
         {controller}: interrupt-controller {{ interrupt-controller; #interrupt-cells = <3>; #address-cells = <0>; }};\n\
         }};\n/include/ \"linux/core.dtsi\"\n"
    )
}

#[test]
fn dtc_compiles_the_fragment_and_the_example_has_no_warnings() {
    let expected: [_; VARIETY.len()] = [
        (1, "43c00000 1000 10000000 1000000", false),
        (2, "0 a0000000 0 1000 0 10000000 0 1000000", true),
        (1, "43c00000 1000 8000 8000", false),
        (1, "43c00000 1000", false),
        (1, "43c00000 1000 10000000 1000000", false),
        (1, "43c00000 1000", false),
    ];
    for (flags, (cells, reg, is_coherent)) in VARIETY.into_iter().zip(expected) {
        let sandbox = generated(&format!("{flags} --name core"));
        let (controller, node) = if cells == 1 { ("intc", "43c00000") } else { ("gic", "a0000000") };
        sandbox.write("board.dts", board(cells, controller));
        assert_eq!(sandbox.shell("dtc -o board.dtb board.dts").ok().stderr, "", "{flags}");
        let property =
            |name: &str| sandbox.shell(&format!("fdtget -t x board.dtb /accelerator@{node} {name}"));
        assert_eq!(property("reg").ok().stdout.trim(), reg);
        property("dma-coherent").exits((!is_coherent).into());
        sandbox.shell(&format!("cc -std=c99 -O2 {WARNINGS} -c linux/core_uio.c")).ok();
    }
}

#[test]
fn a_zynq_ultrascale_gets_a_fragment_for_its_tree_under_any_name() {
    let sandbox = generated("--target zcu104 --name gic");
    sandbox.write("board.dts", board(2, "gic").replace("core.dtsi", "gic.dtsi"));
    assert_eq!(sandbox.shell("dtc -o board.dtb board.dts").ok().stderr, "");
}

/// A folder with the example as `./draw`, on the stand-in for UIO and with this time limit for a frame.
fn built_example(milliseconds: u32) -> Sandbox {
    let sandbox = generated("");
    let wraps = ["open", "fopen", "mmap", "read", "write", "poll"].map(|call| format!("-Wl,--wrap={call}"));
    let flags = format!(
        "-O2 -ffp-contract=off -U_FORTIFY_SOURCE -DFRAME_MILLISECONDS={milliseconds} {}",
        wraps.join(" ")
    );
    sandbox
        .shell(&format!("cc {flags} -Ifirmware linux/*.c firmware/*.c $tests/firmware/uio.c -o draw"))
        .ok();
    sandbox
}

#[test]
fn the_uio_example_aborts_its_frame_before_a_signal_or_a_failure_ends_it() {
    let sandbox = built_example(600_000);
    let draw = "timeout --foreground --signal KILL 60 env --default-signal ./draw uio7 9 9 0 0 1 9 frame.raw";
    for signal in [1, 2, 15] {
        let run = sandbox.shell(&format!("FAULT=stuck SIGNAL={signal} {draw} & wait $!"));
        run.exits(128 + signal).says("aborted\n");
    }
    sandbox
        .shell(&format!("FAULT=unwritable {draw}"))
        .exits(1)
        .says("aborted\n")
        .says("can't wait for the interrupt");
    assert!(!sandbox.path("frame.raw").exists());
}

#[test]
fn the_uio_example_draws_on_a_stand_in_and_says_what_fails() {
    let sandbox = built_example(300);
    let draw =
        |fault: &str, view: &str| sandbox.shell(&format!("FAULT={fault} ./draw uio7 {view} frame.raw"));

    let view = "97 61 -0.7453 0.1127 0.002 1000";
    draw("absent", view).exits(1).says("/dev/uio7: no core answers");
    draw("other", view).exits(1).says("another design");
    draw("stuck", view).exits(1).says("aborted\n").says("within the time limit");
    // A signal that is ignored, as under nohup, leaves the frame its time.
    let ignoring = format!("FAULT=stuck SIGNAL=1 env --ignore-signal=HUP ./draw uio7 {view} frame.raw");
    sandbox.shell(&ignoring).exits(1).says("within the time limit");
    draw("refusing", view).exits(1).says("the memory answered a write with an error");
    draw("", "97 61 0 0 -1 9").exits(1).says("the span must be above 0");
    draw("", "970 610 0 0 1 9").exits(1).says("larger than the memory");
    draw("", "97 6.5 0 0 1 9").exits(1).says("6.5: expected a whole number");
    draw("", "97 61 0 0i 1 9").exits(1).says("0i: expected a number");
    draw("", "97").exits(2).says("usage");
    assert!(!sandbox.path("frame.raw").exists());

    draw("", view).ok().says("97 x 61 pixels in 1234 clocks");
    is_golden(
        &sandbox,
        "frame.raw",
        "--resolution 97x61 --center -0.7453,0.1127 --span 0.002 --max-iter 1000 --format f32",
    );
}
