//! Running the vendors' scripts in `tclsh`, against stand-ins that record each command.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use crate::support::{Run, Sandbox, root};

/// The setup, hold and pulse-width slacks of a design that meets timing.
pub const MET: [&str; 3] = ["0.000", "0.05", "1.5"];
/// A folder name that a careless script would trip over.
pub const FOLDER: &str = "my désign [1] $x";

pub fn tcl(sandbox: &Sandbox, script: &str, edition: &str, slacks: [&str; 3]) -> Run {
    Run::of(&mut tclsh(sandbox, script, edition, slacks))
}

pub fn tclsh(sandbox: &Sandbox, script: &str, edition: &str, slacks: [&str; 3]) -> Command {
    let mut tclsh = sandbox.command("tclsh");
    tclsh.arg(root().join("tests/vendor/stand_ins.tcl")).arg(format!("{FOLDER}/{script}"));
    tclsh.env("LC_ALL", "C.UTF-8").env("EDITION", edition);
    tclsh.envs(["SETUP_SLACK", "HOLD_SLACK", "PULSE_SLACK"].into_iter().zip(slacks));
    tclsh
}

/// The arguments of each call whose first words are these.
pub fn calls<'a>(run: &'a Run, start: &str) -> Vec<Vec<&'a str>> {
    let start = format!("call\t{}\t", start.replace(' ', "\t"));
    run.stdout
        .lines()
        .filter_map(|line| line.strip_prefix(&start))
        .map(|rest| rest.split('\t').collect())
        .collect()
}

/// The top module's ports with direction and width, as Yosys reads them from just these files.
pub fn ports(
    sandbox: &Sandbox,
    folder: &str,
    sources: &[&str],
    top: &str,
) -> BTreeMap<String, (String, usize)> {
    // Yosys's own lists of the vendors' primitives vouch for the PLL's ports.
    let primitives = match folder {
        _ if !top.ends_with("_board") => "",
        "vivado" => "read_verilog -lib +/xilinx/cells_sim.v +/xilinx/cells_xtra.v;",
        _ => "read_verilog -lib +/intel_alm/common/megafunction_bb.v;",
    };
    let sources = sources.iter().copied().collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(" ");
    let script = format!(
        "{primitives} read_verilog {sources}; hierarchy -check -purge_lib -top {top}; blackbox *; write_json ports.json"
    );
    let folder = format!("{FOLDER}/{folder}");
    Run::of(sandbox.command("yosys").current_dir(sandbox.path(&folder)).args(["-q", "-p", &script])).ok();
    let json: serde_json::Value =
        serde_json::from_str(&sandbox.read(&format!("{folder}/ports.json"))).unwrap();
    let port = |(name, port): (&String, &serde_json::Value)| {
        (name.clone(), (port["direction"].as_str().unwrap().into(), port["bits"].as_array().unwrap().len()))
    };
    json["modules"][top]["ports"].as_object().unwrap().iter().map(port).collect()
}

/// The bus parameters that a packaging script gives this port, as `NAME=value`.
pub fn bus_parameters(run: &Run, port: &str) -> String {
    let of_port = |call: &Vec<&str>| {
        let name = call[1].strip_prefix(&format!("core/{port}/"))?;
        Some(format!("{name}={}", call[0]))
    };
    calls(run, "set_property value").iter().filter_map(of_port).collect::<Vec<_>>().join(" ")
}
