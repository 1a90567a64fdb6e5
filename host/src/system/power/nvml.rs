//! An NVIDIA card's own sensor, through the driver's library NVML, which is loaded at run time.

use nvml_wrapper::Nvml;
use nvml_wrapper::error::NvmlError;

use super::window::{BRIEF_PAUSE, MeanPower, PowerWindow, Sensor};
use crate::{Error, Result};

/// A whole card, with its memory.
pub(crate) struct NvmlCard {
    nvml: Nvml,
    uuid: String,
    /// Cards before Volta have no energy counter, and report only their present power.
    has_counter: bool,
}

impl NvmlCard {
    /// Finds the card by its UUID, since NVML doesn't number cards as CUDA does.
    pub fn find(uuid: String) -> Result<Self> {
        let nvml = Nvml::init().map_err(|cause| match cause {
            NvmlError::LibloadingError(cause) => {
                Error::Environment(format!("can't load NVML, which comes with NVIDIA's driver: {cause}"))
            }
            cause => failed("start", &cause),
        })?;
        let card = nvml.device_by_uuid(&*uuid).map_err(|cause| failed(&format!("find {uuid}"), &cause))?;
        let has_counter = card.total_energy_consumption().is_ok();
        if !has_counter {
            card.power_usage().map_err(unread)?;
        }
        Ok(Self { nvml, uuid, has_counter })
    }
}

impl Sensor for NvmlCard {
    fn name(&self) -> String {
        if self.has_counter { "NVML's energy counter" } else { "NVML's power readings" }.into()
    }

    fn read(&self, window: &PowerWindow) -> Result<MeanPower> {
        let card = self.nvml.device_by_uuid(&*self.uuid).map_err(unread)?;
        // They are in millijoules and milliwatts.
        match self.has_counter {
            true => window.of_counter(|| Ok(card.total_energy_consumption().map_err(unread)? as f64 / 1e3)),
            false => {
                window.of_gauge(BRIEF_PAUSE, || Ok(f64::from(card.power_usage().map_err(unread)?) / 1e3))
            }
        }
    }
}

fn unread(cause: NvmlError) -> Error {
    failed("read the card's power", &cause)
}

fn failed(action: &str, cause: &NvmlError) -> Error {
    Error::Environment(format!("NVML can't {action}: {cause}"))
}
