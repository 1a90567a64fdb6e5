//! Turns the stream's dwells into shades, and writes them into the screen's RAM.

use std::rc::Rc;

use super::interfaces;
use crate::cells::level::cycle;
use crate::machine::interfaces::stream_port;
use crate::netlist::{Builder, End, Module, Sig, bits_for, cat};
use crate::spec::design::Design;
use crate::spec::video::{EXACT_SHADES, INSIDE, Raster, SHADE_BITS, has_shared_shades};
use crate::spec::widths::Widths;

pub(super) fn module(design: &Design, raster: Raster) -> Rc<Module> {
    let m = Builder::new("shade_writer");
    let stream = m.receives("s_axis_t", &stream_port(design), "The frame");
    let shading = m.receives("shading_", &interfaces::shading(design), "How dwells become shades");
    let ram = m.sends("shade_", &interfaces::shade_writes(raster), "The screen's RAM");
    stream.leave_out(&["keep", "user"], "A beat is one dwell, and a reset comes before each frame.");

    let count = Widths::of(design).count;
    m.ignore("No dwell has these bits.", [stream.get("data").above(count)]);
    let shade = shade(design, stream.get("data").low(count).launch("dwell"), &shading);
    let moves = if raster.races() {
        paced(raster, &stream, shade.clocks())
    } else {
        stream.set("ready", m.bit(true)).leave_out(&["last"], "The rows lie end to end.");
        stream.get("valid")
    };

    m.section("Writing");
    let writes = moves.valid_after(shade.clocks(), "writes");
    ram.set("write", writes)
        .set("address", cycle("write_at", raster.shades(), writes))
        .set("data", shade.land("written"));
    m.finish(&format!(
        "Shade writer: puts a frame into a RAM of {} rows, from address 0 after each reset. A pixel that reaches \
         max_iter has the shade {INSIDE}, and a dwell below {EXACT_SHADES} is its own.",
        raster.rows
    ))
}

fn shade<'m>(design: &Design, dwell: Sig<'m>, shading: &End<'m>) -> Sig<'m> {
    let (m, low_bits) = (dwell.builder(), EXACT_SHADES.ilog2());
    m.section("The shade");
    let dwell = dwell.cut("taken");
    let is_inside = dwell.eq(shading.get("max_dwell")).cut("is_inside");
    let mut outside = dwell.resize(SHADE_BITS);
    if has_shared_shades(design) {
        let is_high = dwell.above(low_bits).any().cut("is_high");
        let (excess, shift) = ((dwell - EXACT_SHADES).cut("excess"), shading.get("shift"));
        let shifted: Vec<_> = (0..1 << shift.width()).map(|by| excess.above(by).resize(low_bits)).collect();
        let shared = shift.select(&shifted).cut("shared");
        outside = cat([is_high, is_high.mux(shared, dwell.low(low_bits))]);
    }
    (outside | is_inside.repeat(SHADE_BITS)).cut("shade")
}

/// Keeps the writer from a row that is still to be shown. Gives the pulse with which a dwell is taken.
fn paced<'m>(raster: Raster, stream: &End<'m>, latency: u32) -> Sig<'m> {
    let m = stream.builder();
    m.section("Keeping behind the beam's tail");
    let is_shown = m.input("row_shown", 1, "A pulse when the screen is done with a row.");
    let has_room = m.reg("has_room", 1).set_on(m.reset());
    let moves = stream.set("ready", has_room.q).moves().named("moves");
    let ends_row = (moves & stream.get("last")).named("ends_row");
    let ahead = m
        .reg("ahead", bits_for(raster.mode.height) + 1)
        .means("Rows taken, less rows shown. It can be below 0.");
    let changes = (ends_row ^ is_shown).named("changes");
    ahead.clear_on(m.reset()).on(changes, ahead.q + cat([is_shown.repeat(ahead.width() - 1), m.bit(true)]));
    has_room.on(changes, is_shown | ahead.ne(m.parameter("LAST_FREE_ROW", ahead.width(), raster.rows - 1)));
    m.output(
        "row_written",
        ends_row.valid_after(latency + 1, "row_ended"),
        "A pulse once a row is wholly in the RAM.",
    );
    moves
}
