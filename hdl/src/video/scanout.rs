//! The beam: the syncs, and each pixel's way from the RAM through the palette.

use std::rc::Rc;

use super::interfaces;
use crate::netlist::{Builder, Module, Sig, bits_for};
use crate::spec::video::{COLOUR_LATENCY, LATE_COLOUR, Raster, SHADE_LATENCY, VideoMode};

pub(super) fn module(raster: Raster) -> Rc<Module> {
    let (m, mode) = (Builder::new("scanout"), raster.mode);
    let beam = BeamPosition::new(&m, mode);

    m.section("The shade's address. The rows lie end to end, round and round the RAM");
    let address = m.reg("read_addr", raster.address_bits());
    let wraps = address.eq(m.parameter("LAST_ADDRESS", address.width(), raster.shades() - 1));
    address.clear_on(!beam.is_in_rows | (beam.is_visible & wraps)).on(beam.is_visible, address.q + 1);
    m.output("address", address.q, "The pixel's place in the RAM.");
    let is_late = raster.races().then(|| race(&beam, mode));

    m.section("The colour, and the syncs that go with it");
    let latency = SHADE_LATENCY + COLOUR_LATENCY;
    let mut colour = m.operand_at(
        "colour",
        24,
        latency,
        &format!("{{red, green, blue}} of that pixel, {latency} clocks later."),
    );
    if let Some(is_late) = is_late {
        colour = is_late.start_pipeline("row_is_late").mux(m.code("LATE_COLOUR", 24, LATE_COLOUR), colour);
    }
    let enable = beam.is_visible.start_pipeline("visible");
    let pulses = [beam.hsync.start_pipeline("line_pulse"), beam.vsync.start_pipeline("frame_pulse")];
    let [hsync, vsync] = pulses.map(|pulse| if mode.is_sync_high { pulse } else { !pulse });
    let polarity = if mode.is_sync_high { "Active high." } else { "Active low." };
    m.results(&[
        (
            "rgb",
            colour.gated(enable).register("shown_colour"),
            "{red, green, blue}, and black outside the picture.",
        ),
        ("enable", enable, "The pixel is in the picture."),
        ("hsync", hsync.at(latency).register("hsync_level"), polarity),
        ("vsync", vsync.at(latency).register("vsync_level"), polarity),
    ]);
    m.finish(&format!(
        "Scanout: {mode} on a pixel clock of {} MHz. Nothing from the core's side can hold up the syncs.",
        mode.pixel_mhz
    ))
}

/// Where the beam is. A line starts with its sync pulse, and the frame's pulse starts and ends with a line.
struct BeamPosition<'m> {
    y: Sig<'m>,
    ends_line: Sig<'m>,
    /// The line has a row of the picture.
    is_in_rows: Sig<'m>,
    /// A pulse just before the line's first visible pixel.
    opens: Sig<'m>,
    is_visible: Sig<'m>,
    hsync: Sig<'m>,
    vsync: Sig<'m>,
}

impl<'m> BeamPosition<'m> {
    fn new(m: &'m Builder, mode: VideoMode) -> Self {
        m.section("Along a line");
        let (across, down, lines) = (mode.across, mode.down, mode.height + mode.down.total());
        let x = m.reg("x", bits_for(mode.line_clocks() - 1));
        // Each is high on the clock before a part of the line starts.
        let before = |name: &str, start: u32| {
            let clock = m.parameter(&format!("X_{}", name.to_uppercase()), x.width(), start - 2);
            m.flag(name).otherwise(x.eq(clock)).q
        };
        let first_visible = across.sync + across.back;
        let (ends_sync, opens) = (before("ends_sync", across.sync), before("opens", first_visible));
        let (closes, ends_line) =
            (before("closes", first_visible + mode.width), before("ends_line", mode.line_clocks()));
        x.clear_on(m.reset() | ends_line).otherwise(x.q + 1);
        let hsync = m.flag("is_in_hsync").set_on(ends_line).clear_on(ends_sync).q;

        m.section("Down the frame. A reset leaves the beam just after the last row");
        let y = m.reg("y", bits_for(lines - 1));
        let ends = |name: &str, count: u32| {
            ends_line
                & m.flop(
                    &format!("is_{}", name.to_lowercase()),
                    y.eq(m.parameter(name, y.width(), count - 1)),
                )
        };
        let ends_frame = ends("LAST_LINE", lines).named("ends_frame");
        y.on(m.reset(), y.like(mode.height)).clear_on(ends_frame).on(ends_line, y.q + 1);
        let is_in_rows = m.flag("is_in_rows").set_on(ends_frame).clear_on(ends("LAST_ROW", mode.height)).q;
        let vsync = m.flag("is_in_vsync").set_on(ends("LAST_OF_FRONT_PORCH", mode.height + down.front));
        vsync.clear_on(ends("LAST_OF_SYNC", mode.height + down.front + down.sync));
        let is_visible = m.flag("is_visible").on(opens, is_in_rows).clear_on(closes).q;
        Self { y: y.q, ends_line, is_in_rows, opens, is_visible, hsync, vsync: vsync.q }
    }
}

/// Tells the core's side where the beam is. Returns whether the row was not all there when the beam got to it.
fn race<'m>(beam: &BeamPosition<'m>, mode: VideoMode) -> Sig<'m> {
    let m = beam.y.builder();
    m.section("The race");
    let race =
        m.sends("race_", &interfaces::race(), "The race with the core. The inputs are already synchronised");
    let ends_row = (beam.ends_line & beam.is_in_rows).named("ends_row");
    let is_last = m.flop("ends_picture", beam.y.is(mode.height - 1));
    let (frame, shown) = (m.reg("frame", 1).set_on(m.reset()), m.flag("shown"));
    frame.on(ends_row & is_last, !frame.q);
    shown.on(ends_row & !is_last, !shown.q);
    race.set("frame", frame.q).set("shown", shown.q);

    let written = race.get("written");
    let rows =
        m.reg("rows_written", beam.y.width()).means("Of the frame that is on the screen, or comes next.");
    rows.clear_on(frame.q ^ race.get("echo")).on(written ^ m.flop("last_written", written), rows.q + 1);
    m.reg("is_late", 1).on(beam.opens, !beam.y.lt(rows.q)).q
}
