//! A view as text. The keys are the flags' names, and the numbers keep every digit that they came with.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::output::command_line::command;
use crate::{Error, Result, Scene};

/// The format or the max_iter that follows the view.
pub(super) const AUTO: &str = "auto";

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Query {
    pub resolution: Option<String>,
    pub center: Option<String>,
    pub span: Option<String>,
    pub julia: Option<String>,
    pub max_iter: Option<String>,
    pub radius: Option<String>,
    pub inclusive: Option<String>,
    pub format: Option<String>,
    pub palette: Option<String>,
    pub backend: Option<String>,
    pub units: Option<String>,
    pub unroll: Option<String>,
    pub skip: Option<String>,
    /// A strip of the frame, as its first row and its height.
    pub rows: Option<String>,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self> {
        serde_urlencoded::from_str(text)
            .map_err(|cause| Error::input(format!("the address has a fault: {cause}")))
    }

    /// The same view with the values that were chosen for its scene, so that no later request chooses again.
    pub fn as_chosen_for(&self, scene: &Scene) -> Self {
        Self {
            format: Some(scene.format().to_string()),
            max_iter: Some(scene.max_iter().to_string()),
            radius: self.radius.as_ref().and(scene.settings().radius.as_ref()).map(ToString::to_string),
            ..self.clone()
        }
    }

    /// The command that saves the same pixels. It leaves a board's to the CPU, since the server holds the port.
    pub fn render_command(&self) -> String {
        let backend = self.backend.clone().filter(|backend| backend == "gpu");
        let flags = [
            ("resolution", &self.resolution),
            ("center", &self.center),
            ("span", &self.span),
            ("julia", &self.julia),
            ("max-iter", &self.max_iter),
            ("radius", &self.radius),
            ("inclusive", &self.inclusive),
            ("format", &self.format),
            ("palette", &self.palette),
            ("backend", &backend),
        ];
        let flags = flags.into_iter().filter_map(|(key, text)| Some(format!("--{key}={}", text.as_ref()?)));
        let words = ["render".into()].into_iter().chain(flags).chain(["-o".into(), "mandelpipe.png".into()]);
        command(&words.collect::<Vec<_>>())
    }
}

/// A choice, as its flag spells it.
pub(super) fn name_of(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().expect("no choice is hidden").get_name().into()
}
