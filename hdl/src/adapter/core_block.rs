//! The core as a block of a user's rust-hdl design.

use rust_hdl::prelude::*;

use super::interfaces::{AxiLiteSlave, AxiMaster, AxiStreamMaster};
use super::wrapped::{Connection, Pins, Visit, Wrapped, connections};

/// A core whose frame leaves through `$port`.
macro_rules! core_block {
    ($(#[doc = $doc:literal])* $name:ident<$($width:ident),*> { $port:ident: $interface:ident }) => {
        $(#[doc = $doc])*
        #[derive(LogicBlock)]
        pub struct $name<$(const $width: usize),*> {
            /// The only clock.
            pub aclk: Signal<In, Clock>,
            /// The reset: synchronous, active low.
            pub aresetn: Signal<In, Bit>,
            /// The interrupt: active high, level sensitive.
            pub irq: Signal<Out, Bit>,
            /// The registers.
            pub s_axi: AxiLiteSlave,
            /// The frame's way out.
            pub $port: $interface<$($width),*>,
            // rust-hdl leaves out a field whose name starts with `_`.
            _module: Wrapped,
        }

        impl<$(const $width: usize),*> $name<$($width),*> {
            /// The block around the module that `wrap` gives for its signals.
            pub(crate) fn around<E>(wrap: impl FnOnce(Vec<Connection>) -> Result<Wrapped, E>) -> Result<Self, E> {
                let (mut aresetn, mut irq, mut s_axi, mut $port) = Default::default();
                let _module = wrap(connections(&mut CorePins {
                    aresetn: &mut aresetn,
                    irq: &mut irq,
                    s_axi: &mut s_axi,
                    frame: (stringify!($port), &mut $port as &mut $interface<$($width),*>),
                }))?;
                Ok(Self { aclk: Signal::default(), aresetn, irq, s_axi, $port, _module })
            }

            fn parts(&mut self) -> (&mut Wrapped, &Signal<In, Clock>, CorePins<'_>) {
                let Self { aclk, aresetn, irq, s_axi, $port, _module } = self;
                (_module, aclk, CorePins { aresetn, irq, s_axi, frame: (stringify!($port), $port) })
            }
        }

        impl<$(const $width: usize),*> Logic for $name<$($width),*> {
            fn update(&mut self) {
                let (module, clock, mut pins) = self.parts();
                module.update(clock, &mut pins);
            }

            fn connect(&mut self) {
                let (module, _, mut pins) = self.parts();
                module.drive_outputs(&mut pins);
            }

            fn hdl(&self) -> Verilog {
                self._module.hdl()
            }
        }
    };
}

core_block! {
    /// A core that writes its frames to memory. The widths must be those of its design.
    MemoryCore<ADDR_BITS, BUS_BITS, BUS_BYTES> { m_axi: AxiMaster }
}

core_block! {
    /// A core that sends its frames as a stream. The widths must be those of its design.
    StreamCore<BUS_BITS, BUS_BYTES> { m_axis: AxiStreamMaster }
}

struct CorePins<'a> {
    aresetn: &'a mut Signal<In, Bit>,
    irq: &'a mut Signal<Out, Bit>,
    s_axi: &'a mut AxiLiteSlave,
    /// The frame's port, with its name.
    frame: (&'static str, &'a mut dyn Pins),
}

impl Pins for CorePins<'_> {
    fn visit(&mut self, _: &[&'static str], visit: Visit) {
        self.aresetn.visit(&["aresetn"], visit);
        self.irq.visit(&["irq"], visit);
        self.s_axi.visit(&["s_axi"], visit);
        self.frame.1.visit(&[self.frame.0], visit);
    }
}
