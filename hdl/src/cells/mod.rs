//! Small circuits that know nothing of fractals, each usable alone.

pub(crate) mod axi;
pub(crate) mod delay;
pub(crate) mod fifo;
pub(crate) mod level;
pub(crate) mod lite;
pub(crate) mod mux;
pub(crate) mod round_robin;
pub(crate) mod uart;
pub(crate) mod writes;

#[cfg(test)]
mod tests;
