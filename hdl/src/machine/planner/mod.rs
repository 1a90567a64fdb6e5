//! Works out where each unit starts and how far it steps, before the frame begins.

mod legal;
mod serial;

use std::rc::Rc;

use super::settings::{FrameSetting, Settings};
use crate::netlist::{Builder, Module, Sig, cat};
use crate::spec::choice::Partition;
use crate::spec::design::Design;
use crate::spec::format::Format;
use crate::spec::job::JobNumber;
use crate::spec::registers as reg;
use crate::spec::timing::FIRST_DISPATCH;
use crate::spec::tree::Tree;
use crate::spec::widths::{COLUMN_BITS, OFFSET_BITS, ROW_BITS, Widths};
use serial::Sequencer;

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("planner");
    let settings = Settings { m: &m, design };
    let sequencer = Sequencer::new(&m);

    m.section("The frame's shape");
    let rows = settings.argument(&reg::HEIGHT).low(ROW_BITS);
    let last_column = m.flop("last_column", settings.argument(&reg::WIDTH).low(COLUMN_BITS) - 1);
    settings.provide(FrameSetting::Rows, rows);
    settings.provide(FrameSetting::LastColumn, last_column);
    settings.provide(FrameSetting::MaxDwell, settings.argument(&reg::MAX_ITER).low(Widths::of(design).count));
    settings.provide(FrameSetting::LastStrobe, last_strobe(design, last_column));

    let extent = (!design.is_stream()).then(|| {
        m.section("Where the frame ends, in beats");
        let (stride, last_row) = (stride(settings), m.flop("last_row", rows - 1));
        sequencer.times(last_row, stride.resize(stride.width() + COLUMN_BITS), "extent")
    });
    let last_beat = last_column.above(design.dwells_per_beat().ilog2());
    let legal = legal::is_legal(settings, last_beat, extent);

    m.section(
        "The result of the checks. A pulse then shifts along the units, and the first_* cursors move with it",
    );
    m.output("illegal", sequencer.checks_done & !legal, "A pulse if the arguments are refused.");
    dispatch(design, sequencer.checks_done & legal);
    share_rows(settings, &sequencer, rows, last_beat);

    m.finish(&format!(
        "Planner. From the fall of reset it checks the arguments and derives the units' settings, \
         a bit a clock.\nLatency in clocks: {FIRST_DISPATCH} to dispatch[0]."
    ))
}

/// In beats.
fn stride(settings: Settings<'_>) -> Sig<'_> {
    settings.argument(&reg::STRIDE).above(settings.design.bus_bytes().ilog2())
}

/// A group's relay shifts the pulse on by itself, so then each die needs only its first unit's.
fn dispatch(design: &Design, starts: Sig<'_>) {
    let (m, tree) = (starts.builder(), Tree::of(design));
    let firsts: Vec<_> = (0..design.dies()).map(|die| tree.units_on(die).start).collect();
    let length = if tree.groups() == 0 { design.units() } else { firsts[firsts.len() - 1] + 1 };
    let dispatching = m.reg("dispatching", length).clear_on(m.reset());
    dispatching.otherwise(cat([dispatching.low(length - 1), starts]));
    if tree.groups() == 0 {
        m.output("dispatch", dispatching.q, "Otherwise a pulse for each unit in turn.");
    } else {
        let pulses = cat(firsts.iter().rev().map(|&unit| dispatching.bit(unit)));
        m.output("dispatch", pulses, "Otherwise a pulse for each die, at its first unit's turn.");
    }
}

/// Gives each unit its first row, and all that changes from row to row.
fn share_rows<'m>(settings: Settings<'m>, sequencer: &Sequencer<'m>, rows: Sig<'m>, last_beat: Sig<'m>) {
    let (m, design) = (settings.m, settings.design);
    let allocator = RowAllocator::new(settings, sequencer, rows);
    m.section("Each unit's first row");
    let rows_apart = || match design.partition() {
        Partition::Interleaved => m.constant(ROW_BITS, 1u8),
        Partition::Block => allocator.big_step(),
    };
    settings.provide(FrameSetting::FirstRow, allocator.cursor("row", m.zeros(ROW_BITS), rows_apart));

    if !design.is_stream() {
        m.section("Each unit's first address, and its step");
        let bits = Widths::of(design).address;
        let base = settings.argument(&reg::BASE).above(design.bus_bytes().ilog2()).low(bits);
        let (first, step) = allocator.per_row("address", base, stride(settings).resize(bits));
        settings.provide(FrameSetting::FirstAddress, first);
        settings.provide(FrameSetting::AddressStep, m.flop("past_row_end", step - last_beat.resize(bits)));
    }

    match design.format() {
        Format::Fixed(_) => {
            m.section("Each unit's first imaginary part, and its step");
            let (anchor, one_row) =
                (settings.number(JobNumber::Anchor(1)), settings.number(JobNumber::Step(1)));
            let (first, step) = allocator.per_row("im", anchor, one_row);
            settings.provide(FrameSetting::FirstIm, first);
            settings.provide(FrameSetting::ImStep, step);
        }
        Format::F32 | Format::F64 => {
            m.section("In floating point each unit works out its own rows' points");
            settings.provide(FrameSetting::FirstX, settings.argument(&reg::OFFSET_X).low(OFFSET_BITS));
            settings.provide(FrameSetting::FirstY, settings.argument(&reg::OFFSET_Y).low(OFFSET_BITS));
        }
    }
}

/// Interleaved units lie one row apart, and each takes a big step: as many rows as there are units. Units
/// with blocks step one row, and lie a big step apart: the rows in a block.
struct RowAllocator<'a, 'm> {
    sequencer: &'a Sequencer<'m>,
    settings: Settings<'m>,
    /// The rows in a block, if the units have blocks.
    share: Option<Sig<'m>>,
}

impl<'a, 'm> RowAllocator<'a, 'm> {
    fn new(settings: Settings<'m>, sequencer: &'a Sequencer<'m>, rows: Sig<'m>) -> Self {
        let share = match settings.design.partition() {
            Partition::Interleaved => None,
            Partition::Block => Some(sequencer.share(rows, settings.design.units())),
        };
        share.inspect(|&share| settings.provide(FrameSetting::Share, share));
        Self { sequencer, settings, share }
    }

    /// In rows.
    fn big_step(&self) -> Sig<'m> {
        self.share
            .unwrap_or_else(|| self.settings.m.parameter("UNITS", ROW_BITS, self.settings.design.units()))
    }

    /// A value that reaches unit 0 as `start` at its dispatch, and each further unit as `apart` more.
    fn cursor(&self, name: &str, start: Sig<'m>, apart: impl FnOnce() -> Sig<'m>) -> Sig<'m> {
        if self.settings.design.units() == 1 {
            return start;
        }
        let first = self.settings.m.reg(&format!("first_{name}"), start.width());
        first.on(self.sequencer.checks_done, start).otherwise(first.q + apart()).q
    }

    /// For a value that is `start` in row 0 and grows by `one_row`: each unit's first, and its step.
    fn per_row(&self, name: &str, start: Sig<'m>, one_row: Sig<'m>) -> (Sig<'m>, Sig<'m>) {
        let (design, product) = (self.settings.design, format!("{name}_big_step"));
        let big_step = || self.sequencer.times(self.big_step(), one_row, &product);
        match design.partition() {
            Partition::Interleaved => {
                let first = self.cursor(name, start, || one_row);
                (first, design.big_step_shift().map_or_else(big_step, |places| one_row.shifted_up(places)))
            }
            Partition::Block => (self.cursor(name, start, big_step), one_row),
        }
    }
}

/// WSTRB or TKEEP for the last beat of a row.
fn last_strobe<'m>(design: &Design, last_column: Sig<'m>) -> Sig<'m> {
    let (m, lanes) = (last_column.builder(), design.dwells_per_beat());
    if lanes == 1 {
        return m.bit(true).repeat(design.bus_bytes());
    }
    let last_lane = last_column.low(lanes.ilog2());
    let used = |lane: u32| if lane == 0 { m.bit(true) } else { !last_lane.lt(last_lane.like(lane)) };
    let used = m.flop("lanes_used", cat((0..lanes).rev().map(used)));
    cat((0..lanes).rev().map(|lane| used.bit(lane).repeat(design.dwell_bits() / 8)))
}
