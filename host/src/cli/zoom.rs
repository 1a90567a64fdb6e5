//! `mandelpipe zoom`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;

use super::backend::{BackendFlags, reference};
use super::console::{Answer, Console, facts};
use super::flags::SampleFlags;
use super::scene::SceneFlags;
use super::values::{decimal, whole_in};
use crate::command::zoom::FRAMES_RANGE;
use crate::command::{BackendKind, ZoomRequest, ZoomResult};
use crate::error::require;
use crate::text::{duration, grouped};
use crate::{Decimal, Result};

#[derive(Args)]
#[command(
    after_help = "The scene is the last frame. With --out, run the same command again to go on after a stop.\n\nExamples:\n  \
                        mandelpipe zoom --center 0,1 --span 1e-30 --resolution 1280x720 -o zoom.mp4\n  \
                        mandelpipe zoom --location deep.kfr --resolution 1920x1080 --out frames -o zoom.mp4"
)]
pub(super) struct ZoomFlags {
    /// Make an .mp4 film of 30 frames a second, with ffmpeg
    #[arg(short = 'o', long, value_name = "FILE")]
    film: Option<PathBuf>,
    /// The folder for the frames, 00000.png and on; those that it has already are kept
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write the frames to standard output, as PNGs in a row
    #[arg(long)]
    stream: bool,
    /// The frames in all, 2 to 100000 [default: 30 for each halving of the span]
    #[arg(long, value_name = "N", value_parser = whole_in(FRAMES_RANGE))]
    frames: Option<u32>,
    /// The width of frame 0, which then has the scene's centre [default: it shows the whole set]
    #[arg(long, value_name = "SPAN", value_parser = decimal)]
    from_span: Option<Decimal>,
    /// Start at this frame, counted from 0
    #[arg(long, value_name = "N", default_value = "0", value_parser = whole_in(0..=FRAMES_RANGE.end() - 1))]
    first_frame: u32,
    /// Remove numbered files in the folder that are not this zoom's frames
    #[arg(long)]
    force: bool,
    /// What computes the frames
    #[arg(long, default_value = "cpu", ignore_case = true, value_parser = reference(), help_heading = "Back end")]
    backend: BackendKind,
    #[command(flatten)]
    options: BackendFlags,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    samples: SampleFlags,
}

impl ZoomFlags {
    pub fn run(&self, console: &Console) -> Result<Answer> {
        let request = ZoomRequest {
            scene: self.scene.builder()?,
            from_span: self.from_span.clone(),
            frames: self.frames,
            first_frame: self.first_frame,
            supersample: self.samples.supersample,
            backend: self.backend,
            options: self.options.settings(),
            out: self.out.clone(),
            force: self.force,
            film: self.film.clone(),
        };
        let mut out = io::stdout();
        require!(
            self.stream || self.out.is_some() || self.film.is_some(),
            "give -o FILM.mp4 for a film, --out DIR for numbered frames, or --stream for another program"
        );
        require!(
            !(self.stream && console.json),
            "--stream and --json both write to standard output; give one of them"
        );
        require!(
            !(self.stream && out.is_terminal()),
            "--stream writes pictures, so pipe it into a program or a file"
        );
        let result =
            request.run(self.stream.then_some(&mut out as &mut dyn Write), &|event| console.show(event))?;
        Ok(Answer::new(if self.stream { String::new() } else { text(&result) }, &result))
    }
}

fn text(result: &ZoomResult) -> String {
    let ([frames, drawn, kept], [first, last]) =
        ([result.frames, result.drawn, result.kept].map(grouped), result.formats);
    facts(&[
        ("Zoom", format!("{frames} frames, from {first} to {last}, max_iter {}", result.max_iter)),
        ("Work", format!("{drawn} drawn and {kept} kept, {} iterations", grouped(result.iterations))),
        ("Time", format!("{} on {}", duration(result.seconds), result.device)),
    ])
}
