//! The registers that say what the screen shows. They start on one scene, and the host and the buttons change them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::VideoShell;
use super::interfaces::{self, MOVES};
use super::navigator::{Navigator, ViewAxis};
use crate::cells::axi::Axi;
use crate::cells::lite::LiteSlave;
use crate::machine::interfaces::{CONTROL_PORT, control_port};
use crate::netlist::{Builder, Module, Reg, Sig, cat};
use crate::spec::design::Design;
use crate::spec::job::JobNumber;
use crate::spec::registers::{self as core, ADDRESS_BITS, Register};
use crate::spec::video::{Move, SHADE_BITS, registers as reg};
use crate::spec::widths::Widths;

/// The output that has the value for one of the core's arguments.
pub(super) fn output_for(register: &Register) -> String {
    format!("frame_{}", register.name.to_lowercase())
}

pub(super) fn module(design: &Design, shell: &VideoShell) -> Rc<Module> {
    let (m, mode) = (Builder::new("view"), shell.raster.mode);
    let bus = LiteSlave::new(Axi::slave(&m, CONTROL_PORT, &control_port()), false).whole_words_only();
    let moves = m.input("moves", MOVES, "A pulse for each move.");
    let navigator =
        Navigator::new(&m, mode, moves, m.input("is_read", 1, "The view is being read, and must not move."));
    m.output("is_moving", navigator.is_busy, "A move is under way, and the view must not be read.");
    let store = ViewRegisters {
        bus: &bus,
        goes_home: navigator.goes_home,
        start: shell.start.iter().copied().collect(),
    };

    m.section("The core's arguments");
    let copy = |register: &'static Register| {
        let value = store.register(register.name, reg::COPIES + register.address, register.bits(design));
        m.port_group("The scene").output(
            &output_for(register),
            value.q,
            &format!("For the core's {}.", register.name),
        );
        (register.name, value)
    };
    let copies: BTreeMap<_, _> =
        reg::arguments(design).filter(|register| reg::has_copy(register.address)).map(copy).collect();

    m.section("What the buttons need to know");
    let zooms_left = [("ZOOMS_IN", reg::ZOOMS_IN), ("ZOOMS_OUT", reg::ZOOMS_OUT)];
    let zooms_left = zooms_left.map(|(name, address)| store.register(name, address, reg::ZOOM_BITS));
    let format = design.format();
    let axis = |n: usize, name, pixels, pans, offset: Register| ViewAxis {
        name,
        pixels,
        pans,
        centre: store.register(&format!("CENTRE_{name}"), reg::centre(format)[n], format.anchor_bits()),
        step: copies[JobNumber::Step(n).register(format).name],
        anchor: copies[JobNumber::Anchor(n).register(format).name],
        offset: copies.get(offset.name).copied(),
    };
    let axes = [
        axis(0, "re", mode.width, [Move::Left, Move::Right], core::OFFSET_X),
        axis(1, "im", mode.height, [Move::Up, Move::Down], core::OFFSET_Y),
    ];
    let zooms = navigator.zooms(zooms_left);
    axes.iter().for_each(|axis| navigator.steer(design, axis, zooms));

    let tag = colours(design, &store, copies[core::MAX_ITER.name].q);
    if !shell.raster.races() {
        m.output(
            "is_written",
            bus.writes_from(m.code("ADDR_COPIES", ADDRESS_BITS, reg::COPIES)),
            "A pulse when the host changes the view.",
        );
    }
    let constants = core::identity(design).map(|(register, value)| (register.name, register.address, value));
    let constants = constants.into_iter().chain([("SIZE", reg::SIZE, mode.height << 16 | mode.width)]);
    let readable = constants.map(|(name, address, value)| (name, address, m.code(name, 32, value)));
    let readable = readable.chain([("PALETTE_TAG", reg::PALETTE_TAG, tag)]);
    bus.answer(
        readable.map(|(name, at, value)| (address(&m, name, at), name.to_lowercase(), value)).collect(),
        None,
    );
    m.finish(
        "The view: the scene that is on the screen. A reset, or the move home, sets each register to its START_ \
         value. The host writes them, and the other moves pan and zoom.",
    )
}

/// Drives what turns dwells into colours. Returns PALETTE_TAG.
fn colours<'m>(design: &Design, store: &ViewRegisters<'_, 'm>, max_iter: Sig<'m>) -> Sig<'m> {
    let (m, bus) = (max_iter.builder(), store.bus);
    m.section("Shades and colours");
    let shading = m.sends("shading_", &interfaces::shading(design), "How dwells become shades");
    shading.set("max_dwell", max_iter.low(Widths::of(design).count));
    if let bits @ 1.. = reg::shade_shift_bits(design) {
        shading.set("shift", store.register("SHADE_SHIFT", reg::SHADE_SHIFT, bits).q);
    }
    let tag = store.register("PALETTE_TAG", reg::PALETTE_TAG, 32);
    m.sends("palette_", &interfaces::palette_writes(), "The host's palette")
        .set(
            "write",
            m.flag("colour_written").otherwise(bus.writes_from(address(m, "PALETTE", reg::PALETTE))).q,
        )
        .set("address", m.flop("written_shade", bus.write_address.above(2).low(SHADE_BITS)))
        .set("data", m.flop("written_colour", bus.data.low(24)))
        .set("is_hosts", m.flop("has_tag", tag.any()));
    tag.q
}

fn address<'m>(m: &'m Builder, name: &str, address: u32) -> Sig<'m> {
    m.code(&format!("ADDR_{}", name.to_uppercase()), ADDRESS_BITS, address)
}

/// Makes the registers that the host can write.
struct ViewRegisters<'a, 'm> {
    bus: &'a LiteSlave<'m>,
    goes_home: Sig<'m>,
    /// Each word's first value, by address. The others start at 0.
    start: BTreeMap<u32, u32>,
}

impl<'m> ViewRegisters<'_, 'm> {
    fn register(&self, name: &str, first_address: u32, bits: u32) -> Reg<'m> {
        let (m, name, words) = (self.goes_home.builder(), name.to_lowercase(), bits.div_ceil(32));
        // A constant has 128 bits at most.
        let start = |first: u32| {
            let word = |n: u32| {
                u128::from(*self.start.get(&(first_address + 4 * n)).unwrap_or(&0)) << (32 * (n - first))
            };
            let part = if words > 4 { format!("_FROM{}", 32 * first) } else { String::new() };
            let value: u128 = (first..words.min(first + 4)).map(word).sum();
            m.code(&format!("START_{}{part}", name.to_uppercase()), (bits - 32 * first).min(128), value)
        };
        let start = cat((0..words).step_by(4).rev().map(start));
        let register = m.reg(&name, bits).on(self.goes_home, start);
        for word in 0..words {
            let (name, low) =
                (if words == 1 { name.clone() } else { format!("{name}_word{word}") }, 32 * word);
            let is_written = self.bus.writes(address(m, &name, first_address + 4 * word), &name);
            let data = self.bus.data.low((bits - low).min(32));
            register.on(is_written, cat([register.above(low + 32), data, register.low(low)]));
        }
        register
    }
}
