//! `mandelpipe zoom`

use std::io::{self, IsTerminal, Write};

use super::command::Command;
use super::console::{CommandOutput, Console, format_summary};
use crate::Result;
use crate::command::{ZoomRequest, ZoomResult};
use crate::error::require;
use crate::schema::syntax::flag;
use crate::schema::{Settings, Spec, Values};
use crate::setting::STREAM;
use crate::text::{duration, grouped};

pub(super) fn command() -> Command {
    Command {
        name: "zoom",
        about: "Draw the frames of a zoom into a scene, as a film or as numbered pictures",
        examples: "The scene is the last frame. With --out, run the same command again to go on after a stop.\n\n\
                   Examples:\n  \
                   mandelpipe zoom --center 0,1 --span 1e-30 --resolution 1280x720 -o zoom.mp4\n  \
                   mandelpipe zoom --location deep.kfr --resolution 1920x1080 --out frames -o zoom.mp4",
        specs: [
            ZoomRequest::table().specs(),
            vec![Spec::new(STREAM, &flag(), "Write the frames to standard output, as PNGs in a row")],
        ]
        .concat(),
        run,
    }
}

fn run(values: &Values, console: &Console) -> Result<CommandOutput> {
    let (request, is_streamed, mut out) =
        (ZoomRequest::from_values(values)?, values.has(STREAM), io::stdout());
    require!(
        is_streamed || request.out.is_some() || request.film.is_some(),
        "give -o FILM.mp4 for a film, --out DIR for numbered frames, or --stream for another program"
    );
    require!(
        !(is_streamed && console.json),
        STREAM,
        "and --json both write to standard output; give one of them"
    );
    require!(
        !(is_streamed && out.is_terminal()),
        STREAM,
        "writes pictures, so pipe it into a program or a file"
    );
    let result =
        request.run(is_streamed.then_some(&mut out as &mut dyn Write), &|event| console.show(event))?;
    Ok(CommandOutput::new(if is_streamed { String::new() } else { text(&result) }, &result))
}

fn text(result: &ZoomResult) -> String {
    let ([frames, drawn, kept], [first, last]) =
        ([result.frames, result.drawn, result.kept].map(grouped), result.formats);
    format_summary(&[
        ("Zoom", format!("{frames} frames, from {first} to {last}, max_iter {}", result.max_iter)),
        (
            "Work",
            format!(
                "{drawn} frames drawn, {kept} kept from an earlier run, {} iterations",
                grouped(result.iterations)
            ),
        ),
        ("Time", format!("{} on {}", duration(result.seconds), result.device)),
    ])
}
