//! The design that a generated folder holds, which a request may repeat and must not contradict.

use std::path::Path;

use super::design::parameters_that;
use crate::build::generate::DESIGN_FILE;
use crate::error::{require, require_named};
use crate::schema::{Settings, Values};
use crate::setting::{OUT, RTL, SLURM};
use crate::{Design, Result, Setting};

/// The values that the generated folder in a request's `rtl` adds to it.
pub(crate) fn folder_values<R: Settings>(request: &R, folder: &Path) -> Result<Values> {
    require_named(RTL, Some(folder))?;
    let (file, name) = (folder.join(DESIGN_FILE), folder.display());
    require!(
        file.is_file(),
        RTL,
        "{name}: it has no {DESIGN_FILE}; name the folder that `generate {OUT}` wrote"
    );
    stored_values(request, &file)
}

/// The values that a `design.toml` adds to a request. Its design wins, and its other settings only fill gaps.
pub(crate) fn stored_values<R: Settings>(request: &R, file: &Path) -> Result<Values> {
    let (specs, given, parameters) = (R::table().specs(), request.values(), parameters_that(|_| true));
    // A job array needs its command, which only the request can give.
    let mut stored = Values::read(file, &specs, &[])?.without(&[SLURM]);
    for (parameter, &setting) in Design::TABLE.iter().zip(&parameters) {
        let implied = parameter.if_absent.filter(|_| !stored.has(setting));
        stored = stored.with(setting, implied);
    }
    let is_parameter = |setting: Setting| parameters.contains(&setting);
    let design = stored.clone().filtered(is_parameter);
    for (setting, built) in R::from_values(&design)?.values().iter() {
        if let Some(asked) = given.texts(setting).next().filter(|&asked| asked != "auto") {
            let (file, asked) = (file.display(), asked.to_string_lossy());
            require!(
                asked == built,
                setting,
                "{asked}: {file} says that the Verilog was generated with {built}"
            );
        }
    }
    let changed = given.difference(&stored);
    Ok(stored.filtered(|setting| !is_parameter(setting)).not_overridden_by(&changed, &specs).overlaid(design))
}
