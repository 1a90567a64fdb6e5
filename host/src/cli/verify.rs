//! `mandelpipe verify`

use super::command::Command;
use super::console::{CommandOutput, Console, format_summary};
use crate::command::{Event, VerifyRequest};
use crate::schema::{Settings, Values};
use crate::{Result, Simulator};

pub(super) fn command() -> Command {
    Command {
        name: "verify",
        about: "Run a design's Verilog, and compare its pixels and cycles with the reference and the model",
        examples: "Examples:\n  \
                   mandelpipe verify --units 2 --unroll 8\n  \
                   mandelpipe verify --rtl build --report verify.html\n  \
                   mandelpipe verify --rtl edited --expected mine.npy --save-failed wrong.npy\n  \
                   mandelpipe verify --rtl build --suite --random 1000 --shard 2/4 --junit results.xml\n  \
                   mandelpipe verify --target basys3 --video 640x480 --format q4.14 --press zoom-in -o screen.png\n  \
                   mandelpipe verify --serial /dev/ttyUSB0 --resolution 640x480 -o board.png",
        specs: VerifyRequest::table().specs(),
        run,
    }
}

fn run(values: &Values, console: &Console) -> Result<CommandOutput> {
    let mut request = VerifyRequest::from_values(values)?;
    // This program need not be on a node's PATH.
    request.slurm_program = std::env::current_exe().ok();
    let result = console.reporting(|reporter| request.run_with(reporter))?;
    let rests_on_a_model = result.design.primitive_model().is_some();
    if (request.simulator == Some(Simulator::Builtin) || rests_on_a_model) && console.json {
        console.show(Event::Note(&format!("this checked {}", result.checked)));
    }
    let output = CommandOutput {
        is_incomplete: !result.has_failed_check(),
        ..CommandOutput::new(format_summary(&result.summary), &result)
    };
    Ok(output.failing(result.failure))
}
