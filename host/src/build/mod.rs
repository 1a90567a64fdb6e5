//! What a design is built from: the generated folder, and placing and routing it.

pub(crate) mod generate;
pub(crate) mod inputs;
pub(crate) mod reports;
pub(crate) mod route;
mod router_log;
