//! rust-hdl's checks and its VCD writer both walk a `Block` of `Atom`s.

use num_bigint::BigInt;
use rust_hdl::core::ast::VerilogLiteral;
use rust_hdl::core::atom::{Atom, AtomKind};
use rust_hdl::core::block::Block;
use rust_hdl::core::constraint::PinConstraint;
use rust_hdl::core::logic::Logic;
use rust_hdl::core::probe::Probe;
use rust_hdl::core::synth::VCDValue;
use rust_hdl::core::type_descriptor::{TypeDescriptor, TypeKind};

/// One signal, as rust-hdl sees it.
pub(super) struct Signal {
    pub id: usize,
    pub width: u32,
    pub is_driven: bool,
    pub value: BigInt,
}

impl Atom for Signal {
    fn bits(&self) -> usize {
        self.width as usize
    }

    fn connected(&self) -> bool {
        self.is_driven
    }

    fn changed(&self) -> bool {
        false
    }

    fn kind(&self) -> AtomKind {
        AtomKind::LocalSignal
    }

    fn descriptor(&self) -> TypeDescriptor {
        TypeDescriptor { name: String::new(), kind: TypeKind::Bits(self.bits()) }
    }

    fn vcd(&self) -> VCDValue {
        let bits = (0..self.width).rev().map(|bit| self.value.bit(bit.into()).into());
        VCDValue::Vector(bits.collect())
    }

    fn id(&self) -> usize {
        self.id
    }

    /// Read only when rust-hdl prints a module.
    fn verilog(&self) -> VerilogLiteral {
        false.into()
    }

    fn constraints(&self) -> Vec<PinConstraint> {
        Vec::new()
    }
}

/// A block that does nothing but show its signals to a probe.
pub(super) struct Visitor<F>(pub F);

impl<F> Logic for Visitor<F> {
    fn update(&mut self) {}
}

impl<F: Fn(&mut dyn Probe, &dyn Block)> Block for Visitor<F> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, _name: &str, probe: &mut dyn Probe) {
        self.0(probe, self);
    }
}
