//! Unbounded proofs with Yosys. Each is also run on a planted fault, which it must find.

use crate::support::Sandbox;

const PREPARE: &str =
    "hierarchy -top proof; proc; memory_map; flatten; async2sync; chformal -lower; opt_clean";

fn generated(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let design =
        "--format q4.8 --units 1 --unroll 3 --schedule line --bus-bits 32 --addr-bits 16 --burst-beats 2";
    sandbox.run(&format!("generate --out . {design} {flags}")).ok();
    sandbox.shell("cp $tests/formal/*.v .").ok();
    sandbox
}

#[test]
fn a_fifo_neither_loses_repeats_nor_reorders() {
    for depth in [1, 3, 4] {
        let (sandbox, fifo) =
            (generated(&format!("--pipe-depth {depth}")), format!("mandelpipe_fifo_w2_d{depth}"));
        let prove = format!(
            "yosys -q -p 'read_verilog rtl/{fifo}.v; read_verilog -formal -DFIFO={fifo} fifo.v; \
             chparam -set DEPTH {depth} proof; {PREPARE}; techmap; opt -fast -keepdc; dffunmap; \
             setundef -undriven -anyseq; aigmap; opt_clean; write_aiger -zinit proof.aig' && \
             yosys-abc -c 'read proof.aig; strash; pdr'"
        );
        sandbox.shell(&prove).ok().says("Property proved");
        let (sound, faulty) = match depth {
            1 => ("if (held_load) held <=", "if (in_valid) held <="),
            _ => ("if (push) memory", "if (in_valid) memory"),
        };
        sandbox.edit(&format!("rtl/{fifo}.v"), sound, faulty);
        sandbox.shell(&prove).says("was asserted in frame");
    }
}

/// Proves a file's assertions by induction, and then fails to with each fault. The unit is cut
/// out, so the proof holds whatever a unit does.
fn by_induction(file: &str, design: &str, steps: u32, faults: &[(&str, &str, &str)]) {
    let prove = format!(
        "yosys -q -p 'read_verilog rtl/*.v; read_verilog -formal {file}; cutpoint mandelpipe/unit0; \
         {PREPARE}; opt_expr -keepdc; opt_clean; sat -tempinduct -prove-asserts -maxsteps {steps} -verify'"
    );
    generated(design).shell(&prove).ok();
    for (module, sound, faulty) in faults {
        let sandbox = generated(design);
        sandbox.edit(&format!("rtl/mandelpipe_{module}.v"), sound, faulty);
        sandbox.shell(&prove).exits(1).says("proof did fail");
    }
}

#[test]
fn the_axi_outputs_hold_until_they_are_taken() {
    let faults = [
        ("control", "if (reading) rdata", "rdata"),
        ("arbiter", ".out_ready(m_axi_awready)", ".out_ready(1'b1)"),
    ];
    by_induction("axi.v", "", 4, &faults);
}

#[test]
fn a_frame_ends_with_nothing_on_the_bus() {
    by_induction(
        "drain.v",
        "--unroll 1 --dwell-bits 32",
        1,
        &[("arbiter", "~outstanding_not_empty & ~granted", "~outstanding_not_empty")],
    );
}
