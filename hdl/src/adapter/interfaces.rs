//! The core's AXI ports as rust-hdl interfaces.

use rust_hdl::prelude::*;

use super::wrapped::{Pins, Visit};

/// An interface whose fields are named after the AXI signals.
macro_rules! interface {
    ($(#[doc = $doc:literal])* $name:ident $(<$($width:ident),*>)? { $($($field:ident),+: $signal:ty;)* }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, Default, LogicInterface)]
        pub struct $name $(<$(const $width: usize),*>)? {
            $($(
                #[doc = concat!("The AXI signal `", stringify!($field), "`.")]
                pub $field: $signal,
            )+)*
        }

        impl $(<$(const $width: usize),*>)? Pins for $name $(<$($width),*>)? {
            fn visit(&mut self, path: &[&'static str], visit: Visit) {
                $($(self.$field.visit(&[path[0], stringify!($field)], visit);)+)*
            }
        }
    };
}

interface! {
    /// The AXI4-Lite slave that has the core's registers.
    AxiLiteSlave {
        awaddr, araddr: Signal<In, Bits<12>>;
        awprot, arprot: Signal<In, Bits<3>>;
        wdata: Signal<In, Bits<32>>;
        wstrb: Signal<In, Bits<4>>;
        awvalid, wvalid, bready, arvalid, rready: Signal<In, Bit>;
        rdata: Signal<Out, Bits<32>>;
        bresp, rresp: Signal<Out, Bits<2>>;
        awready, wready, bvalid, arready, rvalid: Signal<Out, Bit>;
    }
}

interface! {
    /// The AXI4 master that writes the frame. The core never reads, but rust-hdl needs every input to be driven.
    AxiMaster<ADDR_BITS, BUS_BITS, BUS_BYTES> {
        awaddr, araddr: Signal<Out, Bits<ADDR_BITS>>;
        awlen, arlen: Signal<Out, Bits<8>>;
        awsize, awprot, arsize, arprot: Signal<Out, Bits<3>>;
        awburst, arburst: Signal<Out, Bits<2>>;
        awcache, awqos, arcache, arqos: Signal<Out, Bits<4>>;
        wdata: Signal<Out, Bits<BUS_BITS>>;
        wstrb: Signal<Out, Bits<BUS_BYTES>>;
        awid, awlock, awvalid, wlast, wvalid, bready, arid, arlock, arvalid, rready: Signal<Out, Bit>;
        rdata: Signal<In, Bits<BUS_BITS>>;
        bresp, rresp: Signal<In, Bits<2>>;
        awready, wready, bid, bvalid, arready, rid, rlast, rvalid: Signal<In, Bit>;
    }
}

interface! {
    /// The AXI4-Stream master that sends the frame.
    AxiStreamMaster<BUS_BITS, BUS_BYTES> {
        tdata: Signal<Out, Bits<BUS_BITS>>;
        tkeep: Signal<Out, Bits<BUS_BYTES>>;
        tlast, tuser, tvalid: Signal<Out, Bit>;
        tready: Signal<In, Bit>;
    }
}
