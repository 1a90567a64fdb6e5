//! Watts and joules a frame: which sensors stand for a back end, and what they found.

use std::thread;
use std::time::Duration;

use serde::Serialize;

use super::BenchRequest;
use crate::events::Reporter;
use crate::setting::POWER_COMMAND;
use crate::setup::backend::BackendKind;
use crate::system::power::{MeanPower, MeterCommand, NvmlCard, RaplPackages, Sensor, while_repeating};
use crate::{Error, Gpu, Result};

const METER: &str = "meter";

/// The power that a scene took. What was not measured is `None`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BenchPower {
    /// The mean of all the parts together, unless one of them is lacking.
    pub watts: Option<f64>,
    /// Those watts times `frame_seconds`.
    pub joules_per_frame: Option<f64>,
    /// The mean time of the `frames`, with their transfers. For a design, its modelled kernel time.
    pub frame_seconds: Option<f64>,
    /// The frames that were computed while the sensors were read: none, for a design.
    pub frames: Option<u64>,
    /// For how long they were read.
    pub seconds: Option<f64>,
    /// Each part that draws power.
    pub parts: Vec<PartPower>,
}

/// What one part drew.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PartPower {
    /// `cpu`, `gpu`, `fpga`, or `meter` for whatever a command measures.
    pub part: &'static str,
    /// What was read, or the command.
    pub sensor: Option<String>,
    /// The mean.
    pub watts: Option<f64>,
    /// Those watts times the frame's seconds.
    pub joules_per_frame: Option<f64>,
    /// How often the sensor was read.
    pub readings: Option<usize>,
    /// Why there are no watts.
    pub missing: Option<String>,
}

impl BenchPower {
    /// The failure of the user's power command, if any. The user chose that sensor, so unlike the others it must work.
    pub(super) fn meter_failure(&self) -> Option<String> {
        let cause = self.parts.iter().find(|part| part.part == METER)?.missing.as_ref()?;
        Some(format!("{POWER_COMMAND} {cause}"))
    }
}

/// A part, with its sensor or the reason that it has none.
type Metered = (&'static str, Result<Box<dyn Sensor>>);

/// The sensors for a request's back end.
pub(super) struct PowerMeters {
    parts: Vec<Metered>,
    passes: u32,
}

impl PowerMeters {
    /// `None` unless the request is for power. Warns of what is lacking.
    pub fn open(request: &BenchRequest, reporter: &Reporter) -> Result<Option<Self>> {
        fn metered(part: &'static str, sensor: Result<impl Sensor + 'static>) -> Metered {
            (part, sensor.map(|sensor| Box::new(sensor) as _))
        }
        let cpu = || metered("cpu", RaplPackages::find());
        let card = || metered("gpu", Gpu::open().and_then(|gpu| gpu.uuid()).and_then(NvmlCard::find));
        let parts = match (&request.power_command, request.backend) {
            // The meter is read alone, since one at the wall includes what the other sensors measure.
            (Some(line), _) => {
                let blamed = |cause| Error::Environment(format!("{POWER_COMMAND} {cause}"));
                vec![metered(METER, Ok(MeterCommand::checked(line).map_err(blamed)?))]
            }
            _ if !request.power => return Ok(None),
            (None, Some(BackendKind::Cpu)) => vec![cpu()],
            (None, Some(BackendKind::Gpu)) => vec![card()],
            (None, Some(BackendKind::Hybrid)) => vec![cpu(), card()],
            (None, Some(kind)) => {
                vec![("device", Err(Error::Environment(format!("the {kind} back end has no sensor"))))]
            }
            (None, None) => {
                let why = "the design is only modelled, and this machine's watts are not an FPGA's";
                vec![("fpga", Err(Error::Environment(why.into())))]
            }
        };
        let advice = request.takes_a_meter().then(|| format!(". {POWER_COMMAND} can read a meter"));
        for (part, sensor) in &parts {
            if let Err(cause) = sensor {
                reporter.warn(Some(&(no_watts(part, cause) + advice.as_deref().unwrap_or_default())));
            }
        }
        if request.power_command.is_some() && request.backend.is_none() {
            reporter.warn(Some(
                "the design is only modelled, so the meter's watts are its own only if a card is running it now",
            ));
        }
        Ok(Some(Self { parts, passes: request.passes }))
    }

    /// Reads the sensors while `frame` is computed over and over.
    pub fn of_frames(&self, frame: impl FnMut() -> Result<()>, reporter: &Reporter) -> Result<BenchPower> {
        self.measure(self.passes.into(), None, frame, reporter)
    }

    /// Reads the sensors with this machine at rest, for a design whose frame takes `frame_seconds`.
    pub fn of_model(&self, frame_seconds: f64, reporter: &Reporter) -> Result<BenchPower> {
        let rest = || {
            thread::sleep(Duration::from_millis(10));
            Ok(())
        };
        self.measure(1, Some(frame_seconds), rest, reporter)
    }

    fn measure(
        &self,
        runs: u64,
        modelled_seconds: Option<f64>,
        work: impl FnMut() -> Result<()>,
        reporter: &Reporter,
    ) -> Result<BenchPower> {
        let sensors: Vec<_> = self.parts.iter().filter_map(|(_, sensor)| sensor.as_deref().ok()).collect();
        let repeat = || reporter.timed("measuring power", 0, |_| while_repeating(&sensors, runs, work));
        let repeated = (!sensors.is_empty()).then(repeat).transpose()?.map(|(repeated, _)| repeated);
        let frame_seconds =
            repeated.as_ref().map(|all| modelled_seconds.unwrap_or(all.seconds / all.runs as f64));
        let joules = |watts: Option<f64>| Some(watts? * frame_seconds?);

        let (mut means, mut parts) = (repeated.iter().flat_map(|all| &all.means), Vec::new());
        for (part, sensor) in &self.parts {
            let mean = sensor.as_ref().and_then(|_| means.next().expect("each sensor has one").as_ref());
            // A sensor that was lacking has been warned of, and a meter's failure is the run's.
            if let (Ok(_), Err(cause)) = (sensor, mean)
                && *part != METER
            {
                reporter.warn(Some(&no_watts(part, cause)));
            }
            let watts = mean.ok().map(|&MeanPower { watts, .. }| watts);
            parts.push(PartPower {
                part,
                sensor: sensor.as_ref().ok().map(|sensor| sensor.name()),
                watts,
                joules_per_frame: joules(watts),
                readings: mean.ok().map(|mean| mean.readings),
                missing: mean.err().map(Error::to_string),
            });
        }
        let watts = parts.iter().map(|part| part.watts).sum();
        Ok(BenchPower {
            watts,
            joules_per_frame: joules(watts),
            frame_seconds,
            frames: repeated.as_ref().filter(|_| modelled_seconds.is_none()).map(|all| all.runs),
            seconds: repeated.as_ref().map(|all| all.seconds),
            parts,
        })
    }
}

fn no_watts(part: &str, cause: &Error) -> String {
    format!("no watts for the {}: {cause}", part.to_uppercase())
}
