//! Works out where each unit starts and how far it steps, before the frame begins.

mod legal;
mod serial;

use std::rc::Rc;

use super::settings::{Setting, Settings};
use crate::netlist::{Builder, Module, Sig, cat};
use crate::spec::choice::Partition;
use crate::spec::design::Design;
use crate::spec::format::Format;
use crate::spec::registers as reg;
use crate::spec::timing::FIRST_DEAL;
use crate::spec::widths::{COLUMN_BITS, OFFSET_BITS, ROW_BITS, Widths};
use serial::Sequencer;

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("planner");
    let settings = Settings { m: &m, design };
    let sequencer = Sequencer::new(&m);

    m.section("The frame's shape");
    let rows = settings.argument(&reg::HEIGHT).low(ROW_BITS);
    let last_column = m.hold("last_column", settings.argument(&reg::WIDTH).low(COLUMN_BITS) - 1);
    settings.provide(Setting::Rows, rows);
    settings.provide(Setting::LastColumn, last_column);
    settings.provide(Setting::MaxDwell, settings.argument(&reg::MAX_ITER).low(Widths::of(design).count));
    settings.provide(Setting::LastStrobe, last_strobe(design, last_column));

    m.section("Where the frame ends, in beats");
    let stride = settings.argument(&reg::STRIDE).above(design.bus_bytes().ilog2());
    let last_row = m.hold("last_row", rows - 1);
    let extent = sequencer.times(last_row, stride.resize(stride.width() + COLUMN_BITS), "extent");
    let legal = legal::is_legal(settings, last_column, extent);

    m.section("The verdict. A token then walks down the units, and the first_* cursors move with it");
    m.output("illegal", sequencer.verdict & !legal, "A pulse if the arguments are refused.");
    let dealing = m.reg("dealing", design.units()).clear_on(m.reset());
    dealing.otherwise(cat([dealing.low(design.units() - 1), sequencer.verdict & legal]));
    m.output("deal", dealing.q, "Otherwise a pulse for each unit in turn.");
    share_rows(settings, &sequencer, rows, stride);

    m.finish(&format!(
        "Planner. From the fall of reset it checks the arguments and derives the units' settings, \
         a bit a clock.\nLatency in clocks: {FIRST_DEAL} to deal[0]."
    ))
}

/// Gives each unit its first row, and all that changes from row to row. With n units interleaved, units
/// lie 1 row apart and step by n. With n rows to a block, they lie n rows apart and step by 1.
fn share_rows<'m>(settings: Settings<'m>, sequencer: &Sequencer<'m>, rows: Sig<'m>, stride: Sig<'m>) {
    let (m, design) = (settings.m, settings.design);
    let (n, rows_apart) = match design.partition() {
        Partition::Interleaved => (m.parameter("UNITS", ROW_BITS, design.units()), m.constant(ROW_BITS, 1u8)),
        Partition::Block => {
            let share = sequencer.share(rows, design.units());
            settings.provide(Setting::Share, share);
            (share, share)
        }
    };
    let cursor = |name: &str, start: Sig<'m>, apart: Sig<'m>| {
        let first = m.reg(&format!("first_{name}"), start.width());
        first.on(sequencer.verdict, start).otherwise(first.q + apart).q
    };
    let per_row = |name: &str, [first, step]: [Setting; 2], start: Sig<'m>, one_row: Sig<'m>| {
        m.section(&format!("Each unit's first {name}, and its step"));
        let n_rows = sequencer.times(n, one_row, &format!("{name}_of_n_rows"));
        let (apart, by) = match design.partition() {
            Partition::Interleaved => (one_row, n_rows),
            Partition::Block => (n_rows, one_row),
        };
        settings.provide(first, cursor(name, start, apart));
        settings.provide(step, by);
    };

    m.section("Each unit's first row");
    settings.provide(Setting::FirstRow, cursor("row", m.zeros(ROW_BITS), rows_apart));
    let bits = Widths::of(design).address;
    let base = settings.argument(&reg::BASE).above(design.bus_bytes().ilog2()).low(bits);
    per_row("address", [Setting::FirstAddress, Setting::AddressStep], base, stride.resize(bits));
    match design.format() {
        Format::Fixed(_) => {
            let (anchor, step) = (settings.argument(&reg::ANCHOR_IM), settings.argument(&reg::STEP_IM));
            per_row("im", [Setting::FirstIm, Setting::ImStep], anchor, step);
        }
        Format::F32 | Format::F64 => {
            m.section("In floating point each unit works out its own rows' points");
            settings.provide(Setting::FirstX, settings.argument(&reg::OFFSET_X).low(OFFSET_BITS));
            settings.provide(Setting::FirstY, settings.argument(&reg::OFFSET_Y).low(OFFSET_BITS));
        }
    }
}

/// WSTRB for the last beat of a row.
fn last_strobe<'m>(design: &Design, last_column: Sig<'m>) -> Sig<'m> {
    let (m, lanes) = (last_column.builder(), design.dwells_per_beat());
    let last_lane = last_column.low(lanes.ilog2());
    let used = |lane: u32| if lane == 0 { m.bit(true) } else { !last_lane.lt(last_lane.like(lane)) };
    let used = m.hold("lanes_used", cat((0..lanes).rev().map(used)));
    cat((0..lanes).rev().map(|lane| used.bit(lane).repeat(design.dwell_bits() / 8)))
}
