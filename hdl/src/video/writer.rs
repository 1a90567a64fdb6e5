//! Turns the stream's dwells into shades, and writes them into the screen's RAM.

use std::rc::Rc;

use super::interfaces;
use crate::cells::level::modulo_counter;
use crate::machine::interfaces::stream_port;
use crate::netlist::{Builder, Endpoint, Module, Sig, bits_for, cat};
use crate::spec::design::Design;
use crate::spec::video::{EXACT_SHADES, INSIDE, Raster, SHADE_BITS, has_shared_shades};
use crate::spec::widths::Widths;

pub(super) fn module(design: &Design, raster: Raster) -> Rc<Module> {
    let m = Builder::new("shade_writer");
    let stream = m.receives("s_axis_t", &stream_port(design), "The frame");
    let shading = m.receives("shading_", &interfaces::shading(design), "How dwells become shades");
    let ram = m.sends("shade_", &interfaces::shade_writes(raster), "The screen's RAM");
    stream.tie_off(&["keep", "user"], "A beat is one dwell, and a reset comes before each frame.");

    let count = Widths::of(design).count;
    m.ignore("No dwell has these bits.", [stream.get("data").above(count)]);
    let shade = shade(design, stream.get("data").low(count).start_pipeline("dwell"), &shading);
    let moves = if raster.races() {
        start_input(raster, &stream, shade.latency())
    } else {
        stream.set("ready", m.bit(true)).tie_off(&["last"], "The rows lie end to end.");
        stream.get("valid")
    };

    m.section("Writing");
    let writes = moves.valid_after(shade.latency(), "writes");
    ram.set("write", writes)
        .set("address", modulo_counter("write_addr", raster.shades(), writes))
        .set("data", shade.end_pipeline("written"));
    m.finish(&format!(
        "Shade writer: puts a frame into a RAM of {} rows, from address 0 after each reset. A pixel that reaches \
         max_iter has the shade {INSIDE}, and a dwell below {EXACT_SHADES} is its own.",
        raster.rows
    ))
}

fn shade<'m>(design: &Design, dwell: Sig<'m>, shading: &Endpoint<'m>) -> Sig<'m> {
    let (m, low_bits) = (dwell.builder(), EXACT_SHADES.ilog2());
    m.section("The shade");
    let dwell = dwell.register("taken");
    let is_inside = dwell.eq(shading.get("max_dwell")).register("is_inside");
    let mut outside = dwell.resize(SHADE_BITS);
    if has_shared_shades(design) {
        let is_high = dwell.above(low_bits).any().register("is_high");
        let (excess, shift) = ((dwell - EXACT_SHADES).register("excess"), shading.get("shift"));
        let shifted: Vec<_> = (0..1 << shift.width()).map(|by| excess.above(by).resize(low_bits)).collect();
        let shared = shift.select(&shifted).register("shared");
        outside = cat([is_high, is_high.mux(shared, dwell.low(low_bits))]);
    }
    (outside | is_inside.repeat(SHADE_BITS)).register("shade")
}

/// Keeps the writer from a row that is still to be shown. Returns the pulse with which a dwell is taken.
fn start_input<'m>(raster: Raster, stream: &Endpoint<'m>, latency: u32) -> Sig<'m> {
    let m = stream.builder();
    m.section("Keeping behind the beam's tail");
    let is_shown = m.input("row_shown", 1, "A pulse when the screen is done with a row.");
    let not_full = m.reg("not_full", 1).set_on(m.reset());
    let moves = stream.set("ready", not_full.q).fires().named("moves");
    let ends_row = (moves & stream.get("last")).named("ends_row");
    let ahead = m
        .reg("ahead", bits_for(raster.mode.height) + 1)
        .means("Rows taken, less rows shown. It can be below 0.");
    let changes = (ends_row ^ is_shown).named("changes");
    ahead.clear_on(m.reset()).on(changes, ahead.q + cat([is_shown.repeat(ahead.width() - 1), m.bit(true)]));
    not_full.on(changes, is_shown | ahead.ne(m.parameter("LAST_FREE_ROW", ahead.width(), raster.rows - 1)));
    m.output(
        "row_written",
        ends_row.valid_after(latency + 1, "row_ended"),
        "A pulse once a row is wholly in the RAM.",
    );
    moves
}
