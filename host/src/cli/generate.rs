//! `mandelpipe generate`

use std::path::Path;

use super::command::Command;
use super::console::{CommandOutput, Console, format_summary};
use crate::Result;
use crate::analyse::clock::Clock;
use crate::build::generate::flag_for_kernel;
use crate::command::{GenerateRequest, GenerateResult};
use crate::error::require;
use crate::schema::{Settings, Values};
use crate::setting::OUT;
use crate::setup::target::describe;
use crate::text::{path_word, shell_word};

pub(super) fn command() -> Command {
    Command {
        name: "generate",
        about: "Write a design's Verilog and the files that go with it",
        examples: "Examples:\n  \
                   mandelpipe generate --units 8 --unroll 16 --out build\n  \
                   mandelpipe generate --target arty-a7-35 --format q4.21 --resolution 640x480 --out build\n  \
                   mandelpipe generate --target ulx3s-85f --video 640x480 --format q4.21 --units 2 --out build",
        specs: GenerateRequest::table().specs(),
        run,
    }
}

fn run(values: &Values, console: &Console) -> Result<CommandOutput> {
    require!(values.has(OUT), OUT, "DIR is required: the folder to write");
    let request = GenerateRequest::from_values(values)?;
    let result = request.run(&|event| console.show(event))?;
    Ok(CommandOutput::new(text(&result, &request.out), &result))
}

fn text(result: &GenerateResult, out: &Path) -> String {
    let folder = shell_word(&path_word(out));
    let mut next = format!("mandelpipe verify --rtl {folder}");
    let mut lines = vec![("Design", result.design.to_string())];
    lines.extend(result.scene.iter().map(|scene| ("Scene", scene.to_string())));
    if let Some((project, estimate)) = &result.project {
        lines.push(("Target", format!("{} at {}", describe(project.target()), Clock::of(project))));
        let screen = result.video.as_ref().map(ToString::to_string);
        lines.extend(
            screen.or(project.raster().map(|raster| raster.mode.to_string())).map(|text| ("Screen", text)),
        );
        lines.push(("Size", estimate.to_string()));
        lines.extend(
            project.kernel().map(|_| ("Kernel", "for Vitis; vitis/README.md has the commands".into())),
        );
        let advice = |flag| ("Kernel", format!("none; for a Vitis kernel, generate with {flag}"));
        lines.extend(flag_for_kernel(project).map(advice));
        next += &format!("\ncd {folder} && {}", project.command());
    }
    let (count, out) = (result.files.len(), out.display());
    lines.push(("Wrote", format!("{count} files in {out}; its README.md says what they are")));
    lines.extend((!result.removed.is_empty()).then(|| ("Removed", result.removed.join("\n"))));
    lines.push(("Next", next));
    format_summary(&lines)
}
