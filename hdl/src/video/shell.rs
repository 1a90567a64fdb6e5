//! All that runs on the core's clock: the link, the buttons, the view, the core and the writer.

use std::rc::Rc;

use super::{VideoShell, buttons, interfaces, loader, view, writer};
use crate::board::SerialChain;
use crate::cells::axi::Axi;
use crate::machine;
use crate::machine::interfaces::{CONTROL_PORT, STREAM_PORT};
use crate::netlist::{Builder, Instance, Module, Sig};
use crate::spec::design::Design;

pub(super) fn module(design: &Design, shell: &VideoShell) -> Rc<Module> {
    let (m, raster) = (Builder::new("video_shell"), shell.raster);
    let serial = SerialChain::new(&m, shell.clocks_per_bit, false);
    serial.show_on_led(shell.clock_hz);

    m.section("The view, which the host and the buttons change");
    let buttons = m.instance("buttons", &buttons::module(shell)).with_reset();
    buttons.set(
        "pressed",
        m.input("pressed", shell.buttons, "High for each button that is down, already synchronised."),
    );
    let view =
        m.instance("view", &view::module(design, shell)).with_reset().set("moves", buttons.get("moves"));
    Axi::of(serial.bridge, "m_axi").connect(&Axi::of(view, CONTROL_PORT));
    m.sends("palette_", &interfaces::palette_writes(), "The host's palette")
        .connect(&view.endpoint("palette_"));

    m.section("The frame's way: view -> loader -> core -> writer");
    let loader = m.instance("loader", &loader::module(design, raster.mode)).with_reset();
    for (name, ..) in loader.module().ports_under(loader::SCENE) {
        loader.set(name, view.get(name));
    }
    let core = m.instance("core", &machine::top(design)).set("aresetn", !loader.get("resets_core"));
    Axi::of(loader, "m_axi").connect(&Axi::of(core, CONTROL_PORT));
    m.ignore("Nothing waits for the end of a frame.", [core.get("irq")]);
    let writer = m.instance("writer", &writer::module(design, raster));
    writer.set("reset", m.flop("writer_reset", m.reset() | loader.get("is_busy")));
    core.endpoint(STREAM_PORT).connect(&writer.endpoint("s_axis_t"));
    view.endpoint("shading_").connect(&writer.endpoint("shading_"));
    m.sends("shade_", &interfaces::shade_writes(raster), "The screen's RAM")
        .connect(&writer.endpoint("shade_"));

    m.section("When a frame is drawn");
    let starts = m.flag("starts");
    let is_busy = (starts.q | loader.get("is_busy")).named("is_busy");
    let is_due =
        if raster.races() { with_each_frame(writer, is_busy) } else { after_each_change(view, starts.q) };
    loader.set("start", starts.otherwise(is_due & !is_busy & !view.get("is_moving")).q);
    view.set("is_read", is_due | is_busy);

    let when = if raster.races() {
        "for each of the screen's, as the last one ends"
    } else {
        "whenever the view changes"
    };
    m.finish(&format!(
        "The core, with all that steers it. It starts a frame {when}. Hold reset for four clocks."
    ))
}

/// Whether a frame is due, in a race.
fn with_each_frame<'m>(writer: Instance<'m>, is_busy: Sig<'m>) -> Sig<'m> {
    let m = is_busy.builder();
    let race = m.receives(
        "race_",
        &interfaces::race(),
        "The race with the beam. The inputs are already synchronised",
    );
    m.note("The echo waits for the end of the loading, long after the last frame's last change of written.");
    let has_loaded = (m.flop("was_busy", is_busy) & !is_busy).named("has_loaded");
    let echo = m.flag("echo").on(has_loaded, race.get("frame"));
    let written = m.flag("written");
    written.on(writer.get("row_written"), !written.q);
    race.set("echo", echo.q).set("written", written.q);
    let shown = race.get("shown");
    writer.set("row_shown", m.flop("row_shown", shown ^ m.flop("last_shown", shown)));
    ((race.get("frame") ^ echo.q) & !has_loaded).named("is_due")
}

/// The same with a frame buffer.
fn after_each_change<'m>(view: Instance<'m>, starts: Sig<'m>) -> Sig<'m> {
    let m = starts.builder();
    m.reg("is_due", 1).set_on(m.reset() | view.get("is_written") | view.get("is_moving")).clear_on(starts).q
}
