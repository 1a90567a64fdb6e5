//! The machine, a file for each block of its diagram.

mod arbiter;
mod calculate;
mod chain;
mod control;
mod counters;
mod harness;
pub(crate) mod interfaces;
mod planner;
mod relay;
mod reorder;
mod settings;
mod starter;
pub(crate) mod submit;
mod top;
mod unit;
mod units;
mod writeback;

pub(crate) use harness::module as harness;
pub(crate) use starter::module as starter;
pub(crate) use top::module as top;

#[cfg(test)]
mod tests;
