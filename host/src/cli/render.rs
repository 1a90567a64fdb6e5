//! `mandelpipe render`

use super::command::Command;
use super::console::{CommandOutput, Console, format_summary};
use super::shares::work_split_facts;
use crate::Result;
use crate::command::{RenderRequest, RenderResult};
use crate::schema::{Settings, Values};
use crate::text::{duration, grouped};

pub(super) fn command() -> Command {
    Command {
        name: "render",
        about: "Compute a frame with the reference alone",
        examples: "Examples:\n  \
                   mandelpipe render --julia -0.4,0.6 --resolution 1920x1080 -o julia.png\n  \
                   mandelpipe render --location deep.kfr --palette deep.kfr --supersample 3 -o deep.png\n  \
                   mandelpipe render --preset mandelbrot-dyn --backend gpu --subdivide --compare\n  \
                   mandelpipe render --backend board --serial /dev/ttyUSB0 -o board.png",
        specs: RenderRequest::table().specs(),
        run,
    }
}

fn run(values: &Values, console: &Console) -> Result<CommandOutput> {
    let result = RenderRequest::from_values(values)?.run(&|event| console.show(event))?;
    Ok(CommandOutput::new(text(&result), &result))
}

fn text(result: &RenderResult) -> String {
    let each = u64::from(result.supersample).pow(2);
    let samples = if each > 1 { format!(" of {each} samples") } else { String::new() };
    let mut lines = vec![
        ("Scene", result.scene.to_string()),
        (
            "Work",
            format!("{} pixels{samples}, {} iterations", grouped(result.pixels), grouped(result.iterations)),
        ),
        ("Time", format!("{} on {}", duration(result.seconds), result.device)),
    ];
    if let Some(card) = &result.card {
        let [kernel, transfer] = [card.kernel_seconds, card.transfer_seconds].map(duration);
        lines.push(("Card", format!("{kernel} in kernels, {transfer} in transfers")));
    }
    if let Some(link) = &result.link {
        let [received, sent, trips, retries] =
            [link.bytes_received, link.bytes_sent, link.round_trips, link.retries].map(grouped);
        lines.push((
            "Link",
            format!("{received} bytes in, {sent} out, {trips} round trips, {retries} retries"),
        ));
    }
    lines.extend(work_split_facts(&result.work_split, each * result.pixels));
    lines.extend(result.mismatches.iter().map(|found| ("Compared", found.to_string())));
    format_summary(&lines)
}
