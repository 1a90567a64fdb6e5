//! Starts the core on the view: resets it, writes its arguments, and then START.

use std::rc::Rc;

use super::view::output_for;
use crate::cells::axi::Axi;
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

    m.section("Walking through the writes");
    let is_answered = port.b.get("valid");
    let turn = m.reg("turn", count).means("One-hot: the write in hand.");
    turn.on(starts, turn.like(1u8)).on(is_answered, turn.shifted_up(1));
    let ends = (is_answered & turn.msb()).named("ends");
    m.output(
        "is_busy",
        m.flag("is_loading").set_on(starts).clear_on(ends).q,
        "From start to the answer to START.",
    );
    let resets = m.flop("resets", m.reset() | starts);
    m.output("resets_core", resets, "A pulse that ends the core's frame, if it has one.");
    let offers = m.flag("offers").otherwise(starts | (is_answered & !turn.msb())).q;

    m.section("The write in hand");
    let writes = writes(&m, design, mode);
    let (addresses, words) = writes.into_iter().unzip();
    port.aw.set("addr", chosen("address", addresses, turn.q)).set("prot", m.zeros(3));
    port.w.set("data", chosen("word", words, turn.q)).set("strb", m.code("ALL_BYTES", 4, 0xfu8));
    for (name, channel) in [("awvalid", &port.aw), ("wvalid", &port.w)] {
        channel.set("valid", m.flag(name).set_on(offers).clear_on(channel.get("ready")).q);
    }
    port.b.set("ready", m.bit(true)).tie_off(&["resp"], "The core always answers OKAY.");
    port.ar.tie_off_all("The loader never reads.");
    port.r.tie_off_all("So no read data ever comes.");
    m.finish("Loader: resets the core, writes the view into its registers, and starts a frame.")
}

/// A register with the value whose `turn` it is.
fn chosen<'m>(name: &str, values: Vec<Sig<'m>>, turn: Sig<'m>) -> Sig<'m> {
    let gated = values.into_iter().zip(0..).map(|(value, n)| value.gated(turn.bit(n)));
    turn.builder().flop(name, gated.reduce(|all, one| all | one).expect("there is START"))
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
