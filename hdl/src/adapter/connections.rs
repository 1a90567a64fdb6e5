//! rust-hdl's check that every signal has a driver.

use num_bigint::BigInt;
use rust_hdl::core::block::Block;
use rust_hdl::core::check_connected::check_connected;
use rust_hdl::core::check_error::CheckError;
use rust_hdl::core::probe::Probe;

use super::atom::{Signal, Visitor};

/// The names of the signals that nothing drives, sorted. Each signal is its name and whether it has a driver.
pub(crate) fn undriven(signals: &[(String, bool)]) -> Vec<String> {
    let walk = Visitor(|probe: &mut dyn Probe, block: &dyn Block| {
        probe.visit_start_scope("module", block);
        for (id, (name, is_driven)) in signals.iter().enumerate() {
            probe.visit_atom(name, &Signal { id, width: 1, is_driven: *is_driven, value: BigInt::ZERO });
        }
        probe.visit_end_scope("module", block);
    });
    let Err(CheckError::OpenSignal(open)) = check_connected(&walk) else {
        return Vec::new();
    };
    let mut names: Vec<_> = open.into_values().map(|signal| signal.name).collect();
    names.sort();
    names
}
