//! Making an MP4 film of pictures, with ffmpeg.

use std::ffi::OsString;
use std::io::{self, PipeWriter, Write};
use std::path::Path;
use std::time::Instant;

use super::process::Process;
use super::{FOREVER, InstalledTool, Tool, command_in};
use crate::error::require;
use crate::setting::{OUTPUT, RESOLUTION};
use crate::system::files::AtomicFile;
use crate::{Error, Result};

const FFMPEG: Tool = Tool {
    names: &["ffmpeg"],
    version_flag: "-version",
    oldest: "4.2",
    install: "`apt install ffmpeg` or `conda install -c conda-forge ffmpeg`",
};
const FRAMES_PER_SECOND: u32 = 30;
/// The most that x264 takes.
const LONGEST_SIDE: u32 = 16_384;

/// A film whose settings have been checked, and whose encoding has not started.
pub(crate) struct FilmFile {
    ffmpeg: InstalledTool,
    output: AtomicFile,
    size: (u32, u32),
}

/// A film that is being encoded. Dropped unfinished, it leaves no file and no process.
pub(crate) struct FilmEncoder {
    process: Process,
    input: PipeWriter,
    file: FilmFile,
}

impl FilmFile {
    pub fn new(path: &Path, size @ (width, height): (u32, u32)) -> Result<Self> {
        let output = AtomicFile::for_setting(OUTPUT, path, &["mp4"])?;
        require!(
            width.max(height) <= LONGEST_SIDE,
            RESOLUTION,
            "{width}x{height}: a film may have {LONGEST_SIDE} pixels a side"
        );
        // It needs no temporary folder.
        Ok(Self { ffmpeg: FFMPEG.find_in(Path::new("."))?, output, size })
    }

    pub fn warning(&self) -> Option<&str> {
        self.ffmpeg.warning.as_deref()
    }

    /// Starts ffmpeg on pictures of a kind that it calls `codec`, such as `png`.
    pub fn start(self, codec: &str) -> Result<FilmEncoder> {
        // Players need 4:2:0, whose sides are even, so an odd side has its last pixels twice.
        let (right, bottom) = (self.size.0 % 2, self.size.1 % 2);
        let even = format!(
            "format=gbrp,pad=iw+{right}:ih+{bottom},fillborders=right={right}:bottom={bottom}:mode=smear"
        );
        // Left to itself, ffmpeg converts by BT.601 and doesn't say so, and players then assume BT.709.
        let colours = "scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd,format=yuv420p,\
                       setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv";
        let options = format!(
            "-v error -y -f image2pipe -framerate {FRAMES_PER_SECOND} -c:v {codec} -i - -vf {even},{colours} \
             -c:v libx264 -crf 18 -movflags +faststart -f mp4"
        );
        let mut output = OsString::from("file:");
        output.push(self.output.path());
        let args: Vec<_> = options.split(' ').map(OsString::from).chain([output]).collect();

        let started = io::pipe().and_then(|(reader, input)| {
            let command = command_in(self.ffmpeg.name.as_ref(), Path::new("."), &args)?;
            Ok((Process::start(command, reader.into())?, input))
        });
        let (process, input) =
            started.map_err(|cause| Error::file("run", self.ffmpeg.name.as_ref(), cause))?;
        Ok(FilmEncoder { process, input, file: self })
    }
}

impl FilmEncoder {
    /// Adds the next picture. If ffmpeg has stopped, the error quotes its output.
    pub fn add(mut self, picture: &[u8]) -> Result<Self> {
        match self.input.write_all(picture) {
            Ok(()) => Ok(self),
            Err(cause) => {
                Err(self.end().err().unwrap_or(Error::Environment(format!("ffmpeg ended early: {cause}"))))
            }
        }
    }

    /// Waits for the last frames, and moves the film into place.
    pub fn finish(self) -> Result<()> {
        self.end()?.commit()
    }

    fn end(self) -> Result<AtomicFile> {
        let Self { process, input, file: FilmFile { ffmpeg, output, .. } } = self;
        drop(input);
        let exit = process.finish(Instant::now() + FOREVER, |_, _| ());
        let exit = exit.map_err(|cause| Error::file("run", ffmpeg.name.as_ref(), cause))?;
        if !exit.succeeded() {
            return Err(ffmpeg.failure(&exit));
        }
        match output.path().metadata().is_ok_and(|file| file.len() > 0) {
            true => Ok(output),
            false => Err(Error::Environment(format!("ffmpeg wrote no film{}", exit.tail))),
        }
    }
}
