//! `mandelpipe view`

use super::command::Command;
use super::console::{CommandOutput, Console, print};
use crate::Result;
use crate::command::{Event, ViewRequest};
use crate::schema::syntax::flag;
use crate::schema::{Settings, Spec, Values};
use crate::setting::NO_OPEN;

pub(super) fn command() -> Command {
    let mut no_open = Spec::new(NO_OPEN, &flag(), "Only print the page's address, and start no browser");
    no_open.heading = Some("Page");
    Command {
        name: "view",
        about: "Explore the sets in a browser, beside what a design would do on each view",
        examples: "Examples:\n  \
                   mandelpipe view\n  \
                   mandelpipe view --target ulx3s-85f --format q4.14 --units 3 --julia -0.4,0.6\n  \
                   mandelpipe view --serial /dev/ttyUSB0 --resolution 640x480",
        specs: [vec![no_open], ViewRequest::table().specs()].concat(),
        run,
    }
}

fn run(values: &Values, console: &Console) -> Result<CommandOutput> {
    let viewer = ViewRequest::from_values(values)?.start()?;
    // Even a quiet run gives the address, since it is of no use without.
    let output = CommandOutput::new(viewer.address().into(), &viewer);
    print(&format!("{}\n", if console.json { output.json } else { output.text }))?;
    if !values.has(NO_OPEN)
        && let Err(error) = viewer.open_browser()
    {
        console.show(Event::Warning(&error.to_string()));
    }
    console.show(Event::Note("the page is served until you press Ctrl-C"));
    Err(viewer.wait())
}
