//! Files, outside tools, cleaning up after them, and power sensors.

pub(crate) mod cleanup;
pub(crate) mod files;
pub(crate) mod overlap;
pub(crate) mod power;
pub(crate) mod tools;
