//! The Verilog's RAMs are right however a vendor's tool maps them.

use sha2::{Digest, Sha256};

use crate::support::Sandbox;

/// Rewrites the Verilog with block RAM for every memory that isn't marked as distributed. Its
/// register is the word's if there is one, and else the address's. It gives X when an address is
/// read on the edge that writes it.
fn with_block_rams(sandbox: &Sandbox) {
    let script = "read_verilog rtl/*.v; hierarchy -top mandelpipe; proc; opt -nosdff; memory_dff; opt_clean; \
         memory_collect; \
         setparam -set RD_TRANSPARENCY_MASK 1'b0 -set RD_COLLISION_X_MASK 1'b1 t:$mem_v2 a:ram_style=distributed %d; \
         write_verilog -noattr mapped.v";
    sandbox.write("map.ys", script.replace("; ", "\n"));
    sandbox.shell("yosys -q -s map.ys && rm rtl/* && mv mapped.v rtl/mandelpipe.v").ok();
}

#[test]
fn a_ram_that_gives_x_on_a_collision_changes_no_pixel() {
    let scene = "--format q4.14 --resolution 64x64 --view -8,-8,8,8 --radius 4 --inclusive --max-iter 20";
    let golden = include_str!("../golden.tsv").lines().find(|row| row.starts_with(scene)).unwrap();
    for design in [
        "--units 2 --unroll 2",
        "--units 1 --unroll 1 --pipe-depth 33 --burst-beats 17 --reorder-depth 4",
        "--units 1 --unroll 1 --skip all",
        "--units 2 --unroll 20 --schedule line --pipe-depth 1 --reorder-depth 32",
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("generate --out . --format q4.14 --dwell-bits 8 {design}")).ok();
        with_block_rams(&sandbox);
        let verify = "verify --rtl . --simulator icarus";
        sandbox.run(&format!("{verify} {scene} -o frame.raw")).ok();
        let digest = Sha256::digest(std::fs::read(sandbox.path("frame.raw")).unwrap());
        assert_eq!(Some(&*hex::encode(digest)), golden.split('\t').nth(2), "{design}");

        // Here most pixels go round many times, and the slow memory fills every pipe.
        let busy = "--resolution 40x5 --span 2 --max-iter 20";
        let json = sandbox.json(&format!("{verify} {busy} --memory-gbps 0.02"));
        assert_eq!(json["rtl_cycles"].as_u64().unwrap(), json["sim_cycles"], "{design}");
        sandbox.run(&format!("{verify} {busy} --stall-seed 1")).ok();
    }
}

#[test]
fn a_wide_number_reads_back_from_such_a_ram_only_because_a_read_waits_for_a_write() {
    for (can_fetch, exit_code) in [("has_read & ~writing", 0), ("has_read", 1)] {
        let sandbox = Sandbox::new();
        sandbox.run("generate --out . --format q4.61 --fold 9 --units 1 --unroll 1").ok();
        sandbox.edit("rtl/mandelpipe_control.v", "<= has_read & ~writing", &format!("<= {can_fetch}"));
        with_block_rams(&sandbox);
        sandbox.run("verify --rtl . --simulator icarus --case registers:41 --fail-fast").exits(exit_code);
    }
}

#[test]
fn without_its_marks_the_core_fails_on_such_a_ram() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --format q4.8 --units 1 --unroll 1").ok();
    sandbox.shell(r"sed -i 's/(\* ram_style.*\*)//' rtl/*.v").ok();
    with_block_rams(&sandbox);
    sandbox.run("verify --rtl . --simulator icarus --resolution 8x2").exits(1);
}

#[test]
fn every_ram_is_marked_for_both_vendors() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --target de10-nano --format q4.8 --units 1 --pipe-depth 100").ok();
    let rams = sandbox.shell(r"grep -E 'reg \[.*\] \w+ \[0:' rtl/*.v board/*.v").ok().stdout;
    assert!(rams.lines().count() >= 9, "{rams}");
    for ram in rams.lines() {
        let is_shallow = ram.contains("_fifo_") && !ram.contains("_d100");
        let marks = match is_shallow {
            true => r#"(* ram_style = "distributed", ramstyle = "MLAB, no_rw_check" *)"#,
            false => r#"(* rw_addr_collision = "yes", no_rw_check *)"#,
        };
        assert!(ram.contains(marks), "{ram}");
    }
}
