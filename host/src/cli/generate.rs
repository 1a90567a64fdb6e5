//! `mandelpipe generate`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::console::{Answer, Console, facts};
use super::estimate::Estimate;
use super::flags::{DesignFlags, PlaceFlags, SceneFlags};
use super::part::{self, ClockFlags};
use crate::analyse::clock::Clock;
use crate::build::generate::StoredScene;
use crate::resources::model::Model;
use crate::text::{path_word, shell_word};
use crate::{Error, Result, build::generate};

#[derive(Args)]
#[command(after_help = "Examples:\n  mandelpipe generate --units 8 --unroll 16 --out build\n  \
                        mandelpipe generate --target arty-a7-35 --format q4.21 --resolution 640x480 --out build")]
pub(super) struct Flags {
    /// The folder to write (required)
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace files that were edited, or that mandelpipe didn't write
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    design: DesignFlags,
    #[command(flatten)]
    clocks: ClockFlags,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    place: PlaceFlags,
}

impl Flags {
    pub fn run(&self, console: Console) -> Result<Answer> {
        // Not clap's `required`, since a config file may give it.
        let out = self
            .out
            .as_ref()
            .ok_or_else(|| Error::Input("--out DIR is required: the folder to write".into()))?;
        let (design, target) = self.design.design(&self.scene.builder().build()?, &self.place)?;
        let project = target.map(|target| self.clocks.project(&design, &target, console)).transpose()?;

        let words = self.scene_words();
        let scene = self.scene.builder_for(&design)?.build()?;
        let job = (!words.is_empty()).then(|| scene.job(&design, Some(self.place.layout(&design, &scene))));
        let job = job.transpose()?;
        console.warn(job.as_ref().and(scene.warning()));

        let stored = job.as_ref().map(|job| StoredScene { scene: &scene, job, flags: words.join(" ") });
        let files = generate::files(&design, project.as_ref(), stored)?;
        let changes = generate::update(out, &files, self.force)?;
        for bitstream in generate::outdated_bitstreams(out, &design, &changes) {
            console.warn(Some(&format!(
                "{} is older than this design; build again before you load it",
                bitstream.display()
            )));
        }

        let folder = shell_word(&path_word(out));
        let (mut lines, mut next) =
            (vec![("Design", design.to_string())], format!("mandelpipe verify --rtl {folder}"));
        lines.extend(job.as_ref().map(|_| ("Scene", scene.to_string())));
        if let Some(project) = &project {
            let target = project.target();
            lines.push(("Target", format!("{} at {}", part::describe(target), Clock::of(project))));
            let estimate = Estimate::warned(&Model::built_in(target.family), &design, target, console);
            lines.push(("Size", estimate.to_string()));
            next += &format!("\ncd {folder} && {}", project.command());
        }
        lines.push((
            "Wrote",
            format!("{} files in {}; its README.md says what they are", files.len(), out.display()),
        ));
        lines.extend((!changes.removed.is_empty()).then(|| ("Removed", changes.removed.join("\n"))));
        lines.push(("Next", next));
        let json = json!({
            "files": files.keys().collect::<Vec<_>>(),
            "clock_mhz": project.map(|project| project.clock_mhz()),
            "writes": job.map(|job| job.writes(&design)),
        });
        Ok(Answer::new(facts(&lines), json))
    }

    /// The flags that ask for a scene's register values.
    fn scene_words(&self) -> Vec<String> {
        let mut words = self.scene.words_beyond(&SceneFlags::default());
        words.extend(self.place.base.map(|base| format!("--base={base:#x}")));
        words.extend(self.place.stride.map(|stride| format!("--stride={stride}")));
        words
    }
}
