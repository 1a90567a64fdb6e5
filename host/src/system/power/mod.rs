//! Power sensors, and reading them while work is repeated.

mod meter;
mod nvml;
mod rapl;
mod window;

pub(crate) use meter::MeterCommand;
pub(crate) use nvml::NvmlCard;
pub(crate) use rapl::RaplPackages;
pub(crate) use window::{MeanPower, Sensor, while_repeating};
