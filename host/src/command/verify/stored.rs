//! Taking the design from the folder that is to be checked.

use std::path::PathBuf;

use super::VerifyRequest;
use crate::build::generate::DESIGN_FILE;
use crate::error::{require, require_named};
use crate::setting::{OUT, RTL, SIMULATOR, Setting};
use crate::setup::stored::{Storable, contradiction, fixed};
use crate::{Error, Result, Simulator};

impl VerifyRequest {
    /// The `design.toml` of the folder to check.
    pub(crate) fn design_file(&self) -> Result<Option<PathBuf>> {
        let Some(folder) = &self.rtl else {
            return Ok(None);
        };
        require_named(RTL, Some(folder))?;
        require!(
            self.simulator != Some(Simulator::Builtin),
            RTL,
            ": the builtin simulator runs the netlist and can't read Verilog; use {SIMULATOR} verilator or icarus"
        );
        let file = folder.join(DESIGN_FILE);
        require!(
            file.is_file(),
            RTL,
            "{}: it has no {DESIGN_FILE}; name the folder that `generate {OUT}` wrote",
            folder.display()
        );
        Ok(Some(file))
    }

    /// The settings that are fixed in the Verilog, each with its value if it was given.
    pub(crate) fn fixed(&self) -> impl Iterator<Item = (Setting, Option<String>)> + use<> {
        fixed(&self.design, self.scene.format)
    }

    /// Refuses settings that the folder's own, in `stored`, have overridden.
    pub(crate) fn require_agreement(&self, stored: &Self) -> Result<()> {
        contradiction(self.fixed(), stored.fixed()).map_or(Ok(()), |(setting, asked, built)| {
            Err(Error::about(setting, format!("{asked}: the Verilog in {RTL} was generated with {built}")))
        })
    }

    /// The request, with the folder's design if it names a folder.
    pub(super) fn with_stored_design(&self) -> Result<Self> {
        let mut stored = self.clone();
        if let Some(file) = self.design_file()? {
            let Self { design, scene, platform, video, .. } = &mut stored;
            let (clock_mhz, baud) = (&mut platform.clock_mhz, &mut platform.baud);
            Storable { design, format: &mut scene.format, clock_mhz, baud, video }.take_from(&file)?;
            self.require_agreement(&stored)?;
        }
        Ok(stored)
    }
}
