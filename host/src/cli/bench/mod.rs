//! `mandelpipe bench`

mod power;
mod text;

use super::command::Command;
use super::console::{CommandOutput, Console, format_summary, print};
use crate::command::bench::ALTIS_SIZES;
use crate::command::{BenchRequest, BenchTimes};
use crate::error::require;
use crate::schema::syntax::{flag, whole_in};
use crate::schema::{Settings, Values, field, settings};
use crate::setting::{CSV, IMAGE_SIZE, ITERATIONS, MAX_ITER, PRESET, RESOLUTION, SIZE, SWEEP};
use crate::{Job, Result};

settings! {
    /// The flags of Altis's own programs.
    struct AltisSettings {
        /// Altis's problem size, 1 to 5. Default: 1.
        #[setting(field(SIZE, whole_in("N", 1..=5)).short('s'))]
        size: Option<u32>,
        /// The frame's width and height; 0 keeps the size's.
        #[setting(field(IMAGE_SIZE, whole_in("N", 0..=Job::MAX_SIDE)).alias("image-size"))]
        image_size: u32,
        /// The most iterations that a pixel takes; 0 keeps the size's.
        #[setting(field(ITERATIONS, whole_in("N", 0..=Job::MAX_ITER)))]
        iterations: u32,
        /// Print the result as CSV.
        #[setting(field(CSV, flag()))]
        csv: bool,
    }
}

pub(super) fn command() -> Command {
    Command {
        name: "bench",
        about: "Time repeated runs on any back end, and print Altis's table",
        examples: "The design defaults to Altis's: 32 x 32 for size 1, 8 x 128 for size 2, then 2 x 512, as a line \
                   where max-iter allows, with --dwell-bits 32 --partition block --pipe-depth 1.\n\n\
                   Examples:\n  \
                   mandelpipe bench --size 2 --verify\n  \
                   mandelpipe bench --backend cpu --sweep 32:32:4096 --csv\n  \
                   mandelpipe bench --backend gpu --size 3 --power",
        specs: [AltisSettings::table().specs(), BenchRequest::table().specs()].concat(),
        run,
    }
}

fn run(values: &Values, console: &Console) -> Result<CommandOutput> {
    let altis = AltisSettings::from_values(values)?;
    require!(!(altis.csv && console.json), CSV, "and --json can't be given together");
    let request = BenchRequest::from_values(&altis.added_to(values)?)?;
    // A sweep's lines are printed as they come, for as long as they are read.
    let is_read = |points: &[_]| Ok(console.json || print(&text::sweep_line(points, altis.csv))?);
    let result = request.run_while(&|event| console.show(event), is_read)?;
    let text = result.times.as_ref().map(|times| altis.text(times, &result.device, console.quiet));
    let output = CommandOutput::new(text.unwrap_or_default(), &result).failing(result.failure);
    // With no wrong pixel, it is the meter that failed.
    let output = CommandOutput { is_incomplete: result.mismatches.unwrap_or(0) == 0, ..output };
    // As in Altis, --quiet leaves the results.
    if console.quiet && !console.json {
        print(&output.text)?;
    }
    Ok(output)
}

impl AltisSettings {
    /// The settings, with a scene's own in place of Altis's.
    fn added_to(&self, values: &Values) -> Result<Values> {
        // A size or a count of 0 is as good as none.
        let given = values.clone().without(&[IMAGE_SIZE, ITERATIONS]).overlaid(self.values());
        let side = Some(self.image_size).filter(|&side| side > 0);
        for (one, other) in
            [(SIZE, PRESET), (IMAGE_SIZE, RESOLUTION), (ITERATIONS, MAX_ITER), (SWEEP, IMAGE_SIZE)]
        {
            require!(
                !(given.has(one) && given.has(other)),
                one,
                "and {other} set the same thing; give one of them"
            );
        }
        Ok((values.clone())
            .with(PRESET, self.size.map(|size| ALTIS_SIZES[size as usize - 1].0))
            .with(RESOLUTION, side.map(|side| format!("{side}x{side}")))
            .with(MAX_ITER, Some(self.iterations).filter(|&iterations| iterations > 0)))
    }

    fn text(&self, times: &BenchTimes, device: &str, is_quiet: bool) -> String {
        let about = [("Scene", times.scene.to_string()), ("Device", device.into())];
        let (remarks, table) = (format_summary(&text::remarks(times)), text::table(times));
        match (self.csv, is_quiet) {
            (true, _) => text::csv(times),
            (false, true) => format!("{remarks}{table}"),
            (false, false) => format!("{}{remarks}\n{table}", format_summary(&about)),
        }
    }
}
