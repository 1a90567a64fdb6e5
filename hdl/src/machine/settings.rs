//! The values that the control block and the planner hand to the other blocks.

use crate::netlist::{Builder, Instance, Module, Sig};
use crate::spec::design::Design;
use crate::spec::job::JobNumber;
use crate::spec::registers::{self, Access, Register};
use crate::spec::widths::{COLUMN_BITS, OFFSET_BITS, ROW_BITS, Widths};

/// For how long a setting holds.
#[derive(Clone, Copy)]
pub(super) enum Lifetime {
    Frame,
    Dispatch,
}

impl Lifetime {
    pub const ALL: [Self; 2] = [Self::Frame, Self::Dispatch];

    /// The heading of such settings' inputs.
    fn title(self) -> &'static str {
        match self {
            Self::Frame => "Settings that hold for the whole frame",
            Self::Dispatch => "Where a unit starts, valid with its dispatch pulse",
        }
    }

    /// The output that provides such a setting.
    fn output(self, name: &str) -> String {
        match self {
            Self::Frame => format!("frame_{name}"),
            Self::Dispatch => format!("dispatch_{name}"),
        }
    }
}

/// A value that the blocks read. Each block has a port for just the settings that its circuit asks for.
#[derive(Clone, Copy)]
pub(super) enum FrameSetting {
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

impl FrameSetting {
    fn lifetime(self) -> Lifetime {
        let is_dispatched = matches!(self, Self::FirstRow | Self::FirstAddress | Self::FirstIm);
        if is_dispatched { Lifetime::Dispatch } else { Lifetime::Frame }
    }

    /// Its name, width and comment as a port.
    fn port(self, design: &Design) -> (String, u32, String) {
        let (widths, anchor) = (Widths::of(design), design.format().anchor_bits());
        let (name, bits, doc) = match self {
            Self::Argument(register) => {
                let doc = format!("The register {}.", register.name);
                return (
                    register.name.trim_start_matches("WIDE_").to_lowercase(),
                    register.bits(design),
                    doc,
                );
            }
            Self::Rows => ("rows", ROW_BITS, "The frame's height."),
            Self::LastColumn => ("last_column", COLUMN_BITS, "The frame's width, less one."),
            Self::MaxDwell => ("max_dwell", widths.count, "max_iter, as wide as a dwell."),
            Self::LastStrobe => ("last_strobe", design.bus_bytes(), "WSTRB for a row's last beat."),
            Self::Share => ("share", ROW_BITS, "The rows in a unit's block."),
            Self::FirstRow => ("first_row", ROW_BITS, "The unit's first row."),
            Self::FirstAddress => ("first_address", widths.address, "The first row's address, in beats."),
            Self::AddressStep => (
                "address_step",
                widths.address,
                "Beats from a row's last to the first of the unit's next row.",
            ),
            Self::FirstIm => ("first_im", anchor, "The first row's imaginary part."),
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

/// A module's ports for settings.
#[derive(Clone, Copy)]
pub(super) struct Settings<'m> {
    pub m: &'m Builder,
    pub design: &'m Design,
}

impl<'m> Settings<'m> {
    /// The input for a setting.
    pub fn get(self, setting: FrameSetting) -> Sig<'m> {
        let (name, bits, doc) = setting.port(self.design);
        self.m.port_group(setting.lifetime().title()).input(&name, bits, &doc)
    }

    pub fn argument(self, register: &'static Register) -> Sig<'m> {
        self.get(FrameSetting::Argument(register))
    }

    /// The input for the register that holds one of the scene's numbers.
    pub fn number(self, which: JobNumber) -> Sig<'m> {
        self.argument(which.register(self.design.format()))
    }

    /// Makes the module the source of a setting.
    pub fn provide(self, setting: FrameSetting, value: Sig<'m>) {
        let (name, bits, doc) = setting.port(self.design);
        assert_eq!(value.width(), bits, "the width of the setting `{name}`");
        self.hand_on(setting.lifetime(), &name, value, &doc);
    }

    /// Makes the module the source of the settings that `reader` asks for, a clock after inputs of its own.
    pub fn relay(self, reader: &Module, lifetime: Lifetime) {
        for (name, bits, doc) in reader.ports_under(lifetime.title()) {
            let input = self.m.port_group(lifetime.title()).input(name, bits, doc);
            self.hand_on(lifetime, name, self.m.kept_flop(&format!("held_{name}"), input), doc);
        }
    }

    fn hand_on(self, lifetime: Lifetime, name: &str, value: Sig<'m>, doc: &str) {
        let title = format!("Handed on: {}", lifetime.title().to_lowercase());
        self.m.port_group(&title).output(&lifetime.output(name), value, doc);
    }

    /// Drives each setting that a child asks for, from the first of `providers` that has it.
    pub fn feed(child: Instance<'m>, providers: &[Instance<'m>]) {
        for lifetime in Lifetime::ALL {
            for (name, ..) in child.module().ports_under(lifetime.title()) {
                let output = lifetime.output(name);
                let provider = providers.iter().find(|provider| provider.module().port(&output).is_some());
                child.set(name, provider.unwrap_or_else(|| panic!("nothing provides `{name}`")).get(&output));
            }
        }
    }

    /// Drives each setting that a child asks for from an input of the module's own.
    pub fn pass_to(self, child: Instance<'m>) {
        for title in Lifetime::ALL.map(Lifetime::title) {
            for (name, bits, doc) in child.module().ports_under(title) {
                child.set(name, self.m.port_group(title).input(name, bits, doc));
            }
        }
    }
}
