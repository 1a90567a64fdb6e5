//! The values that the control block and the planner hand to the other blocks.

use crate::netlist::{Builder, Instance, Sig};
use crate::spec::design::Design;
use crate::spec::registers::{self, Access, Register};
use crate::spec::widths::{COLUMN_BITS, OFFSET_BITS, ROW_BITS, Widths};

/// It holds for a whole frame, but for `FirstRow`, `FirstAddress` and `FirstIm`, which are a unit's own
/// while its `deal` is high.
#[derive(Clone, Copy)]
pub(super) enum Setting {
    /// An argument register, as it was when the frame started.
    Argument(&'static Register),
    Rows,
    LastColumn,
    MaxDwell,
    LastStrobe,
    Share,
    FirstRow,
    FirstAddress,
    AddressStep,
    FirstIm,
    ImStep,
    FirstX,
    FirstY,
}

impl Setting {
    const PLANNED: [Self; 12] = [
        Self::Rows,
        Self::LastColumn,
        Self::MaxDwell,
        Self::LastStrobe,
        Self::Share,
        Self::FirstRow,
        Self::FirstAddress,
        Self::AddressStep,
        Self::FirstIm,
        Self::ImStep,
        Self::FirstX,
        Self::FirstY,
    ];

    /// Its name, width and comment as a port.
    fn port(self, design: &Design) -> (String, u32, String) {
        let (widths, anchor) = (Widths::of(design), design.format().anchor_bits());
        let (name, bits, doc) = match self {
            Self::Argument(register) => {
                let doc = format!("The register {}.", register.name);
                return (register.name.to_lowercase(), register.bits(design), doc);
            }
            Self::Rows => ("rows", ROW_BITS, "The frame's height."),
            Self::LastColumn => ("last_column", COLUMN_BITS, "The frame's width, less one."),
            Self::MaxDwell => ("max_dwell", widths.count, "max_iter, as wide as a dwell."),
            Self::LastStrobe => ("last_strobe", design.bus_bytes(), "WSTRB for a row's last beat."),
            Self::Share => ("share", ROW_BITS, "The rows in a unit's block."),
            Self::FirstRow => ("first_row", ROW_BITS, "With deal: the unit's first row."),
            Self::FirstAddress => {
                ("first_address", widths.address, "With deal: the first row's address, in beats.")
            }
            Self::AddressStep => {
                ("address_step", widths.address, "Beats from one of a unit's rows to its next.")
            }
            Self::FirstIm => ("first_im", anchor, "With deal: the first row's imaginary part."),
            Self::ImStep => ("im_step", anchor, "The change in im from one of a unit's rows to its next."),
            Self::FirstX => ("first_x", OFFSET_BITS, "Column 0's distance from the anchor pixel."),
            Self::FirstY => ("first_y", OFFSET_BITS, "Row 0's distance from the anchor pixel."),
        };
        (name.into(), bits, doc.into())
    }
}

/// The argument registers that a design has.
pub(super) fn arguments(design: &Design) -> impl Iterator<Item = &'static Register> {
    registers::ALL.iter().filter(|register| register.access == Access::Argument && register.bits(design) > 0)
}

/// A module's ports for settings. It has just those that its circuit uses.
#[derive(Clone, Copy)]
pub(super) struct Settings<'m> {
    pub m: &'m Builder,
    pub design: &'m Design,
}

impl<'m> Settings<'m> {
    /// The input for a setting.
    pub fn get(self, setting: Setting) -> Sig<'m> {
        let (name, bits, doc) = setting.port(self.design);
        self.m.heading("The frame's settings").input(&name, bits, &doc)
    }

    pub fn argument(self, register: &'static Register) -> Sig<'m> {
        self.get(Setting::Argument(register))
    }

    /// Makes the module the source of a setting.
    pub fn provide(self, setting: Setting, value: Sig<'m>) {
        let (name, bits, doc) = setting.port(self.design);
        assert_eq!(value.width(), bits, "the width of the setting `{name}`");
        self.m.heading("The settings that it hands on").output(&format!("frame_{name}"), value, &doc);
    }

    /// A setting from the child that provides it.
    pub fn provided_by(self, child: Instance<'m>, setting: Setting) -> Sig<'m> {
        child.get(&format!("frame_{}", setting.port(self.design).0))
    }

    /// Drives each setting that a child uses.
    pub fn feed(self, child: Instance<'m>, source: impl Fn(Setting) -> Sig<'m>) {
        for setting in arguments(self.design).map(Setting::Argument).chain(Setting::PLANNED) {
            let (name, ..) = setting.port(self.design);
            if child.has(&name) {
                child.set(&name, source(setting));
            }
        }
    }

    /// The same from the module's own inputs.
    pub fn pass_to(self, child: Instance<'m>) {
        self.feed(child, |setting| self.get(setting));
    }
}
