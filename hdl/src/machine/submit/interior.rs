//! The short cut for the proved interior: whether a point lies in one of its cells.

use crate::arith::float::Float;
use crate::machine::settings::Settings;
use crate::netlist::{Sig, cat};
use crate::spec::format::Format;
use crate::spec::interior::{Interior, ROWS, SPANS};
use crate::spec::job::JobNumber;
use crate::spec::registers as reg;

/// The number of a cell along an axis, from −2 up to 2, in two's complement.
const NUMBER_BITS: u32 = Interior::CELL_BITS + 2;

/// Where a coordinate lies among the cells.
#[derive(Clone, Copy)]
pub(super) struct Cell<'m> {
    number: Sig<'m>,
    /// It is near enough to 0 for `number` to be right.
    is_near: Sig<'m>,
}

impl<'m> Cell<'m> {
    /// The cell of a named value whose top bits are a fixed-point coordinate.
    pub fn of_fixed(value: Sig<'m>) -> Self {
        let (signs, padded) = (value.high(3), cat([value, value.builder().zeros(Interior::CELL_BITS)]));
        Self { number: padded.high(NUMBER_BITS + 2).low(NUMBER_BITS), is_near: signs.is_sign_extension() }
    }

    /// The cell of a float, a clock later. A negative one on a border counts to the further cell.
    pub fn of_float(float: Float, value: Sig<'m>) -> Self {
        let (size, is_near) = float.truncated(value, Interior::CELL_BITS);
        let is_negative = float.is_negative(value).named("is_negative");
        let number = cat([is_negative, size ^ is_negative.repeat(size.width())]);
        Self { number: number.register("cell_number"), is_near: is_near.register("cell_is_near") }
    }
}

/// The registers for a row of cells.
pub(super) struct CellRow<'m> {
    number: Sig<'m>,
    /// The table has this row, and holds for the frame.
    is_proved: Sig<'m>,
}

impl<'m> CellRow<'m> {
    /// Takes an imaginary part's cell whenever `load` holds.
    pub fn new(settings: Settings<'m>, im: Cell<'m>, load: Sig<'m>) -> Self {
        let m = settings.m;
        m.section("The row of cells. Those below the real axis mirror those above it");
        let [is_below, rest] =
            im.number.high(Interior::TABLE_ROW_BITS + 2).split([1, Interior::TABLE_ROW_BITS + 1]);
        let mirrored = (rest ^ is_below.repeat(rest.width())).named("mirrored");
        let number =
            m.reg("cell_row", Interior::TABLE_ROW_BITS).on(load, mirrored.low(Interior::TABLE_ROW_BITS));
        let is_proved = m.reg("row_is_proved", 1).on(load, holds(settings) & im.is_near & !mirrored.msb());
        Self { number: number.q, is_proved: is_proved.q }
    }

    /// Whether a real part's cell is proved in the row that the registers hold on its clock, two clocks later.
    pub fn contains(&self, settings: Settings<'m>, re: Cell<'m>) -> Sig<'m> {
        let (m, interior) = (settings.m, Interior::of(settings.design.format()));
        m.section("The row's spans of proved cells. Bit n of each table is that bit of a column in row n");
        let row = self.number.join_pipeline("span_row", re.number.latency());
        let look_up = |name: String, column: &dyn Fn(usize) -> i32| {
            let table = |bit: u32| {
                let bits: u128 =
                    (0..ROWS).map(|row| u128::from(unsigned(column(row)) >> bit & 1) << row).sum();
                m.code(&format!("{}_BIT{bit}", name.to_uppercase()), ROWS as u32, bits).index(row)
            };
            cat((0..NUMBER_BITS).rev().map(table)).register(&name)
        };
        let span = |n: usize| {
            let first = look_up(format!("span{n}_first"), &|row| interior.rows()[row][n].start);
            (first, look_up(format!("span{n}_end"), &|row| interior.rows()[row][n].end))
        };
        let spans: Vec<_> = (0..SPANS).map(span).collect();

        m.section("Whether the point is in one of them. Columns count from -2 here, so none is negative");
        let column = cat([!re.number.msb(), re.number.low(NUMBER_BITS - 1)]).register("cell_column");
        let is_candidate = (re.is_near & self.is_proved).register("is_candidate");
        let is_within = cat(spans.into_iter().map(|(first, end)| !column.lt(first) & column.lt(end)));
        (is_candidate & is_within.any()).register("is_interior")
    }
}

fn unsigned(column: i32) -> u32 {
    (column + (1 << (NUMBER_BITS - 1))).cast_unsigned()
}

/// Whether the proof holds for the frame: it is of the Mandelbrot set, with no limit that an orbit can reach.
fn holds(settings: Settings<'_>) -> Sig<'_> {
    let is_mandelbrot = !settings.argument(&reg::JULIA);
    match settings.design.format() {
        // The planner refuses any lower limit.
        Format::F32 | Format::F64 => is_mandelbrot,
        Format::Fixed(fraction) => {
            let (limit, small) =
                (settings.number(JobNumber::Limit), 2 * fraction.bits() + Interior::LEAST_LIMIT.ilog2());
            settings.m.ignore("Only whether the limit is 2 or more matters here.", [limit.low(small)]);
            is_mandelbrot & limit.above(small).any()
        }
    }
}
