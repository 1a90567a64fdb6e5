//! `mandelpipe show`

use super::command::Command;
use super::console::{CommandOutput, Console, format_summary};
use crate::Result;
use crate::command::ShowRequest;
use crate::error::require;
use crate::schema::{Settings, Values};
use crate::setting::SERIAL;

pub(super) fn command() -> Command {
    Command {
        name: "show",
        about: "Put a scene on a board's own screen, through its serial port",
        examples: "The board must have been generated with --video. It gives the scene's size and format.\n\n\
                   Example:\n  \
                   mandelpipe show --serial /dev/ttyUSB0 --julia -0.4,0.6 --palette ultra",
        specs: ShowRequest::table().specs(),
        run,
    }
}

fn run(values: &Values, console: &Console) -> Result<CommandOutput> {
    require!(values.has(SERIAL), SERIAL, "PORT is required: the board's serial port");
    let result = ShowRequest::from_values(values)?.run(&|event| console.show(event))?;
    let lines = [
        ("Design", result.design.to_string()),
        ("Showing", result.scene.to_string()),
        ("Buttons", "they go on from here; home returns to the scene that the board starts on".into()),
    ];
    Ok(CommandOutput::new(format_summary(&lines), &result))
}
