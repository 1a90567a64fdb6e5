//! The generated drivers, and what goes with them for Linux and LiteX.

mod c;
mod linux;
mod manual;
mod python;
mod rounding;
mod soc;
mod views;

use crate::golden::is_golden;
use crate::support::Sandbox;

const WARNINGS: &str = "-Wall -Wextra -Wconversion -Wshadow -Wdouble-promotion -pedantic -Werror";
const PYTHON: &str = "PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$PWD/python python3";

/// Between them, these take every branch of the templates.
const VARIETY: [&str; 6] = [
    "--format f32",
    "--format f64 --counters --addr-bits 64 --dwell-bits 32 --awcache 15",
    "--format q4.60 --counters --addr-bits 16 --dwell-bits 8 --schedule line",
    "--format q4.12 --port stream",
    "--format q4.100 --fold 3",
    "--format f32 --port stream --counters",
];

fn generated(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out . {flags}")).ok();
    sandbox
}
