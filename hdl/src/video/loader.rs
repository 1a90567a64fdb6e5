//! Starts the core on the view: resets it, writes its arguments, and then START.

use std::rc::Rc;

use super::view::output_for;
use crate::cells::axi::Axi;
use crate::cells::writes::WriteList;
use crate::machine::interfaces::control_port;
use crate::netlist::{Builder, Module, Sig};
use crate::spec::design::Design;
use crate::spec::registers::{self as core, ADDRESS_BITS, Register};
use crate::spec::video::{VideoMode, registers as reg};

/// The heading of the inputs that the view drives.
pub(super) const SCENE: &str = "The scene";

pub(super) fn module(design: &Design, mode: VideoMode) -> Rc<Module> {
    let (m, count) = (Builder::new("loader"), reg::loaded_words(design));
    let starts = m.input("start", 1, "A pulse, while it is not busy.");
    let port = Axi::master(&m, "m_axi", &control_port());

    let list = WriteList::new(&port, starts, count);
    m.output(
        "is_busy",
        m.flag("is_loading").set_on(starts).clear_on(list.ends).q,
        "From start to the answer to START.",
    );
    let resets = m.flop("resets", m.reset() | starts);
    m.output("resets_core", resets, "A pulse that ends the core's frame, if it has one.");
    list.drive(writes(&m, design, mode));
    port.ar.tie_off_all("The loader never reads.");
    port.r.tie_off_all("So no read data ever comes.");
    m.finish("Loader: resets the core, writes the view into its registers, and starts a frame.")
}

/// Each one's address and word.
fn writes<'m>(m: &'m Builder, design: &Design, mode: VideoMode) -> Vec<(Sig<'m>, Sig<'m>)> {
    let value = |register: &Register| match register.address {
        address if reg::has_copy(address) => m.port_group(SCENE).input(
            &output_for(register),
            register.bits(design),
            &format!("For the core's {}.", register.name),
        ),
        address if address == core::WIDTH.address => m.parameter("WIDTH", 32, mode.width),
        _ => m.parameter("HEIGHT", 32, mode.height),
    };
    let start = (&core::CONTROL, m.code("CONTROL_START", 32, core::START.mask()));
    let words = |(register, value): (&'static Register, Sig<'m>)| {
        (0..value.width().div_ceil(32)).map(move |word| {
            let name = format!(
                "ADDR_{}{}",
                register.name,
                if word > 0 { format!("_WORD{word}") } else { String::new() }
            );
            (m.code(&name, ADDRESS_BITS, register.address + 4 * word), value.above(32 * word).resize(32))
        })
    };
    reg::arguments(design)
        .map(|register| (register, value(register)))
        .chain([start])
        .flat_map(words)
        .collect()
}
