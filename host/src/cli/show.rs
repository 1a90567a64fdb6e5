//! `mandelpipe show`

use clap::Args;

use super::console::{Answer, Console, facts};
use super::scene::SceneFlags;
use super::values::whole_in;
use crate::command::ShowRequest;
use crate::setup::target::BAUD_RANGE;
use crate::{Error, Result};

#[derive(Args)]
#[command(
    after_help = "The board must have been generated with --video. It gives the scene's size and format.\n\n\
                        Example:\n  mandelpipe show --serial /dev/ttyUSB0 --julia -0.4,0.6 --palette ultra"
)]
pub(super) struct ShowFlags {
    /// The board's serial port, such as /dev/ttyUSB0 (required)
    #[arg(long, value_name = "PORT")]
    serial: Option<String>,
    /// The rate that the board's design was generated with, 9600 to 12000000 [default: 1000000]
    #[arg(long, value_name = "RATE", value_parser = whole_in(BAUD_RANGE))]
    baud: Option<u32>,
    #[command(flatten)]
    scene: SceneFlags,
}

impl ShowFlags {
    pub fn run(&self, console: &Console) -> Result<Answer> {
        // Not clap's `required`, since a config file may give it.
        let missing = || Error::input("--serial PORT is required: the board's serial port");
        let serial = self.serial.clone().ok_or_else(missing)?;
        let result = ShowRequest { serial, baud: self.baud, scene: self.scene.builder()? }
            .run(&|event| console.show(event))?;
        let lines = [
            ("Design", result.design.to_string()),
            ("Showing", result.scene.to_string()),
            ("Buttons", "they go on from here; home returns to the scene that the board starts on".into()),
        ];
        Ok(Answer::new(facts(&lines), &result))
    }
}
