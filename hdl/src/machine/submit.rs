//! The first stage: walks a unit's rows and sends one point a clock.

use std::rc::Rc;

use super::pipe::Offer;
use super::{COLUMN_BITS, OFFSET_BITS, ROW_BITS};
use crate::arith::float::{Float, Operators};
use crate::netlist::{Builder, Module, Reg, Sig, cat};
use crate::{Design, Format, Partition, Tiling};

pub(super) fn module(design: &Design) -> Rc<Module> {
    build(design.format(), design.tiling(), design.partition(), design.units()).0
}

fn build(format: Format, tiling: Tiling, partition: Partition, units: u32) -> (Rc<Module>, u32) {
    let m = Builder::new("submit");
    let reset = m.input("reset", 1);
    let out_ready = m.input("out_ready", 1);
    let walk = Walk::new(&m);
    let (point, advance, latency) = match Float::of(format) {
        Some(float) => float_points(tiling, float, &walk, reset, out_ready),
        None => fixed_points(format, &walk, out_ready),
    };
    walk.drive(partition, units, reset, advance);
    point.output("out");
    let module = m.finish(&format!(
        "Submit: from the clock after deal, walks this unit's rows and offers each pixel's point \
         as {{im, re}}, one a clock, with a clock's pause before each row. While a point is not \
         taken, everything here waits.\nLatency in clocks: {latency}."
    ));
    (module, latency)
}

/// Where the unit is in the frame.
struct Walk<'m> {
    deal: Sig<'m>,
    row: Reg<'m>,
    /// The clock before a row's first pixel.
    opening: Reg<'m>,
    /// A clock with a pixel.
    walking: Reg<'m>,
    last_in_row: Reg<'m>,
}

impl<'m> Walk<'m> {
    fn new(m: &'m Builder) -> Self {
        Self {
            deal: m.input("deal", 1),
            row: m.reg("row", ROW_BITS),
            opening: m.reg("opening", 1),
            walking: m.reg("walking", 1),
            last_in_row: m.reg("last_in_row", 1),
        }
    }

    fn closing(&self) -> Sig<'m> {
        self.walking.q & self.last_in_row.q
    }

    fn drive(&self, partition: Partition, units: u32, reset: Sig<'m>, advance: Sig<'m>) {
        let m = reset.builder();
        let next_row = (advance & self.closing()).named("next_row");
        self.row.on(self.deal, m.input("first_row", ROW_BITS));
        let mut has_row = self.row.lt(m.input("rows", ROW_BITS));
        match partition {
            Partition::Interleaved => self.row.on(next_row, self.row.q + units),
            Partition::Block => {
                let rows_left = m.reg("rows_left", ROW_BITS);
                rows_left.on(self.deal, m.input("share", ROW_BITS)).on(next_row, rows_left.q - 1);
                has_row = has_row & rows_left.any();
                self.row.on(next_row, self.row.q + 1)
            }
        };
        let opening = self.opening.q;
        self.opening.clear_on(reset).on(advance, self.deal | self.closing());
        let continues = self.walking.q & !self.last_in_row.q;
        self.walking.clear_on(reset).on(advance, (opening & has_row) | continues);

        let last_column = m.input("last_column", COLUMN_BITS);
        let columns_left = m.reg("columns_left", COLUMN_BITS);
        columns_left.on(advance, opening.mux(last_column, columns_left.q - 1));
        self.last_in_row.on(advance, opening.mux(last_column.is(0u8), columns_left.is(1u8)));
    }
}

/// The points, the signal that lets the walk advance, and the latency.
type Points<'m> = (Offer<'m>, Sig<'m>, u32);

/// Sums are exact modulo 16, so adding the step again and again is the same as multiplying.
fn fixed_points<'m>(format: Format, walk: &Walk<'m>, out_ready: Sig<'m>) -> Points<'m> {
    let m = out_ready.builder();
    let advance = (!walk.walking.q | out_ready).named("advance");
    let [anchor_re, step_re, first_im, im_step] =
        ["anchor_re", "step_re", "first_im", "im_step"].map(|name| m.input(name, format.anchor_bits()));
    let [re, im] = ["re", "im"].map(|name| m.reg(name, format.anchor_bits()));
    re.on(advance, walk.opening.mux(anchor_re, re.q + step_re));
    im.on(walk.deal, first_im).on(advance & walk.closing(), im.q + im_step);
    let data = cat([im.high(format.bits()), re.high(format.bits())]);
    (Offer { valid: walk.walking.q, data }, advance, 0)
}

/// anchor + float(index) · step. One pipeline serves both axes: the row goes through it on the
/// clock before its pixels.
fn float_points<'m>(
    tiling: Tiling,
    float: Float,
    walk: &Walk<'m>,
    reset: Sig<'m>,
    out_ready: Sig<'m>,
) -> Points<'m> {
    let m = reset.builder();
    let offered = m.reg("offered", 1);
    let advance = (!offered.q | out_ready).named("advance");
    m.stall_unless(advance);
    let [offset_x, offset_y] = ["first_x", "first_y"].map(|name| m.input(name, OFFSET_BITS));
    let x = m.reg("x", OFFSET_BITS);
    x.on(advance, walk.opening.mux(offset_x, x.q + 1));

    let is_row = walk.opening.launch("is_row");
    let index = is_row.mux(walk.row.resize(OFFSET_BITS) + offset_y, x.q).cut("index");
    let of_axis = |name: &str, needed: Sig<'m>| {
        let [re, im] = ["re", "im"].map(|part| m.input(&format!("{name}_{part}"), float.bits()));
        is_row.at(needed.clocks() - 1).mux(im, re).cut(name)
    };
    let ops = Operators::new(float, tiling).stallable();
    let count = m.call("count", &ops.convert(OFFSET_BITS), &[("a", index)]).get("result");
    let distance = m.call("distance", &ops.multiply(), &[("a", count), ("b", of_axis("step", count))]);
    let distance = distance.get("result");
    let position = m.call("position", &ops.add(), &[("a", distance), ("b", of_axis("anchor", distance))]);
    let position = position.get("result");

    let latency = position.clocks();
    let im = m.reg("im", float.bits()).on(is_row.at(latency), position);
    let coming = walk.walking.valid_after(latency - 1, reset, "coming");
    offered.clear_on(reset).on(advance, coming);
    (Offer { valid: offered.q, data: cat([im.q, position.land("re")]) }, advance, latency)
}
