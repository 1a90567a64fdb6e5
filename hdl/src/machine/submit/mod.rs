//! The first stage: scans a unit's rows and sends one point a clock.

mod interior;

use std::rc::Rc;

use super::interfaces;
use super::settings::{FrameSetting, Settings};
use crate::arith::float::{Float, SoftFloat};
use crate::memo::Memo;
use crate::netlist::{Builder, Endpoint, Module, Reg, Sig};
use crate::spec::choice::{Partition, Skip, Tiling};
use crate::spec::design::Design;
use crate::spec::format::Format;
use crate::spec::job::JobNumber;
use crate::spec::registers::{self as reg, Register};
use crate::spec::widths::{COLUMN_BITS, OFFSET_BITS, ROW_BITS};
use interior::{Cell, CellRow};

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("submit");
    let latency = build(&m, design);
    m.finish(&format!(
        "Submit: from the clock after dispatch, scans this unit's rows and offers each pixel's point, one a \
         clock, with a clock's pause before each row. While a point is not taken, everything here waits.\n\
         Latency in clocks: {latency}."
    ))
}

/// The clocks from a pixel's coordinates to its point, as the circuit has them.
pub(crate) fn latency(design: &Design) -> u32 {
    static LATENCIES: Memo<(Format, Tiling, Skip)> = Memo::new(|(format, tiling, skip)| {
        // With its reorder depth given, the design needs no iteration built.
        let design = Design::builder().format(format).tiling(tiling).skip(skip).reorder_depth(1);
        build(&Builder::new("submit"), &design.build().expect("any format, tiling and short cut go together"))
    });
    LATENCIES.get((design.format(), design.tiling(), design.skip()))
}

/// Returns the latency.
fn build(m: &Builder, design: &Design) -> u32 {
    let settings = Settings { m, design };
    let points = m.sends("out_", &interfaces::points(design), "Points, row by row");
    let scan = Scan::new(m);
    let (advance, latency) = match Float::of(design.format()) {
        Some(float) => float_points(settings, float, &scan, &points),
        None => fixed_points(settings, &scan, &points),
    };
    scan.step_rows(settings, advance);
    scan.step_columns(settings, advance);
    latency
}

/// Where the unit is in the frame.
struct Scan<'m> {
    dispatch: Sig<'m>,
    row: Reg<'m>,
    row_start: Reg<'m>,
    scanning: Reg<'m>,
    last_in_row: Reg<'m>,
    /// The clock of a row's last pixel.
    row_end: Sig<'m>,
}

impl<'m> Scan<'m> {
    fn new(m: &'m Builder) -> Self {
        let dispatch = m.input("dispatch", 1, "A pulse that starts the scan.");
        let row = m.reg("row", ROW_BITS);
        let row_start = m.flag("row_start").means("The clock before a row's first pixel.");
        let scanning = m.flag("scanning").means("A clock with a pixel.");
        let last_in_row = m.reg("last_in_row", 1);
        let row_end = (scanning.q & last_in_row.q).named("row_end");
        Self { dispatch, row, row_start, scanning, last_in_row, row_end }
    }

    fn step_rows(&self, settings: Settings<'m>, advance: Sig<'m>) {
        let (m, design) = (settings.m, settings.design);
        m.section("The scan from row to row");
        let next_row = (advance & self.row_end).named("next_row");
        self.row.on(self.dispatch, settings.get(FrameSetting::FirstRow));
        let is_in_frame = self.row.lt(settings.get(FrameSetting::Rows));
        let has_row = match design.partition() {
            Partition::Interleaved => {
                self.row.on(next_row, self.row.q + m.parameter("UNITS", ROW_BITS, design.units()));
                is_in_frame
            }
            Partition::Block => {
                self.row.on(next_row, self.row.q + 1);
                let rows_left = m.reg("rows_left", ROW_BITS);
                rows_left.on(self.dispatch, settings.get(FrameSetting::Share)).on(next_row, rows_left.q - 1);
                is_in_frame & rows_left.any()
            }
        };
        self.row_start.on(advance, self.dispatch | self.row_end);
        let continues = self.scanning.q & !self.last_in_row.q;
        self.scanning.on(advance, (self.row_start.q & has_row.named("has_row")) | continues);
    }

    fn step_columns(&self, settings: Settings<'m>, advance: Sig<'m>) {
        settings.m.section("The scan along a row");
        let next_column = settings.m.reg("next_column", COLUMN_BITS);
        next_column.clear_on(self.dispatch | (advance & self.row_end)).on(advance, next_column.q + 1);
        self.last_in_row.on(advance, next_column.eq(settings.get(FrameSetting::LastColumn)));
    }
}

/// Returns the signal that lets the scan advance, and the latency.
fn fixed_points<'m>(settings: Settings<'m>, scan: &Scan<'m>, points: &Endpoint<'m>) -> (Sig<'m>, u32) {
    let (m, format) = (settings.m, settings.design.format());
    m.section("The point. Sums are exact modulo 16, so adding the step again and again is multiplying");
    let offered = settings.design.skip().interior().then(|| m.flag("offered"));
    let advance = (!offered.unwrap_or(scan.scanning).q | points.get("ready")).named("advance");
    let re = m.reg("re", format.anchor_bits());
    m.note("re is cleared and the anchor added, so that the multiplexer shares the adder's LUTs.");
    let addend =
        scan.row_start.mux(settings.number(JobNumber::Anchor(0)), settings.number(JobNumber::Step(0)));
    let addend = addend.named("re_addend");
    re.clear_on(scan.dispatch | (advance & scan.row_end)).on(advance, re.q + addend);
    let im = m.reg("im", format.anchor_bits());
    let next_im = im.q + settings.get(FrameSetting::ImStep);
    im.on(scan.dispatch, settings.get(FrameSetting::FirstIm)).on(advance & scan.row_end, next_im);
    let point = [re, im].map(|part| part.high(format.bits()));
    let Some(offered) = offered else {
        points.set("valid", scan.scanning.q).set("re", point[0]).set("im", point[1]);
        return (advance, 0);
    };

    // im is there a clock before its row's first pixel, which leaves the time to find its row of cells.
    m.stall_unless(advance);
    let row = CellRow::new(settings, Cell::of_fixed(im.q), advance);
    let re = point[0].start_pipeline("point_re");
    let is_interior = row.contains(settings, Cell::of_fixed(re));
    let latency = is_interior.latency();
    offered.on(advance, scan.scanning.valid_after(latency - 1, "pipeline_valid"));
    points.set("valid", offered.q).set("is_interior", is_interior);
    assert_eq!(latency, 2, "with a clock between rows, one register can delay im by two");
    let im = m.reg("row_im", format.bits()).on(advance & scan.scanning.q, point[1]);
    points.set("re", re.at(latency)).set("im", im.q);
    (advance, latency)
}

/// Returns the signal that lets the scan advance, and the latency.
fn float_points<'m>(
    settings: Settings<'m>,
    float: Float,
    scan: &Scan<'m>,
    points: &Endpoint<'m>,
) -> (Sig<'m>, u32) {
    let m = settings.m;
    m.section(
        "The index. One pipeline serves both axes: the row goes through it on the clock before its pixels",
    );
    let offered = m.flag("offered");
    let advance = (!offered.q | points.get("ready")).named("advance");
    m.stall_unless(advance);
    let x = m.reg("x", OFFSET_BITS);
    x.on(advance, scan.row_start.mux(settings.get(FrameSetting::FirstX), x.q + 1));
    let y = scan.row.resize(OFFSET_BITS) + settings.get(FrameSetting::FirstY);
    let is_row = scan.row_start.start_pipeline("is_row");
    let index = is_row.mux(y, x.q).register("index");

    m.section("anchor + float(index) * step");
    let of_axis = |name: &str, [re, im]: [&'static Register; 2], needed: Sig<'m>| {
        is_row.at(needed.latency() - 1).mux(settings.argument(im), settings.argument(re)).register(name)
    };
    let ops = SoftFloat::new(float, settings.design.tiling().technology()).stallable();
    let count = m.call("count", &ops.convert(OFFSET_BITS), &[("a", index)]).get("result");
    let step = of_axis("step", [&reg::STEP_RE, &reg::STEP_IM], count);
    let distance = m.call("distance", &ops.multiply(), &[("a", count), ("b", step)]).get("result");
    let anchor = of_axis("anchor", [&reg::ANCHOR_RE, &reg::ANCHOR_IM], distance);
    let position = m.call("position", &ops.add(), &[("a", distance), ("b", anchor)]).get("result");

    let mut latency = position.latency();
    if settings.design.skip().interior() {
        m.section("The cell along either axis");
        let cell = Cell::of_float(float, position);
        let row = CellRow::new(settings, cell, advance & is_row.at(latency + 1).end_pipeline("cell_is_row"));
        let is_interior = row.contains(settings, cell);
        latency = is_interior.latency();
        points.set("is_interior", is_interior);
    }

    m.section("The point");
    let position = position.at(latency);
    let im = m.reg("im", float.bits()).on(is_row.at(latency), position);
    offered.on(advance, scan.scanning.valid_after(latency - 1, "pipeline_valid"));
    points.set("valid", offered.q).set("re", position).set("im", im.q);
    (advance, latency)
}
