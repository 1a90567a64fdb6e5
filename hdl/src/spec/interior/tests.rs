//! The tables against the proofs, and the proofs against each other.

use std::ops::{Range, RangeInclusive};

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::proof::rounding_of;
use super::{FRACTIONS, Interior, ROWS, SPANS, orbits, parse, proof, table_for};
use crate::spec::format::Format;

const COLUMNS: Range<i32> = -(2 << Interior::CELL_BITS)..1 << Interior::CELL_BITS;
/// The rows of cells in a row of a table.
const HEIGHT: i32 = 1 << (Interior::CELL_BITS - Interior::TABLE_ROW_BITS);
/// The tables whose orbits take too long for every run.
const SLOW: [u32; 2] = [13, 14];
const HEADING: &str = "\
# The proved interior: a line for each row, from the real axis up. A line has two spans of columns, each as its first and
# one past its last, for each format from q4.8 to q4.14, for those from q4.15, and for those from q4.20 with floating point.
# `UPDATE_INTERIOR=1 cargo test -p mandelpipe-hdl interior -- --ignored` writes this file.
";

fn format(fraction: u32) -> Format {
    Format::fixed(fraction).unwrap()
}

/// The least range that holds the rounding errors of every format that shares this one's table.
fn rounding_for(fraction: u32) -> RangeInclusive<f64> {
    let formats = Format::all().filter(|&other| table_for(other) == table_for(format(fraction)));
    formats.map(rounding_of).fold(0.0..=0.0, |a, b| a.start().min(*b.start())..=a.end().max(*b.end()))
}

/// A test of whether a column is proved in a row of the table that starts at this fraction.
fn prover(fraction: u32) -> impl Fn([i32; 2]) -> bool {
    let rounding = rounding_for(fraction);
    let proves = move |cell| {
        proof::proves(cell, &rounding)
            || (fraction <= orbits::MOST_FRACTION && orbits::proves(cell, fraction))
    };
    // The top row of cells is the likeliest to fail.
    move |[column, row]| (row * HEIGHT..(row + 1) * HEIGHT).rev().all(|row| proves([column, row]))
}

/// The longest runs of proved columns in each row.
fn longest_spans(fraction: u32) -> Interior {
    let proves = prover(fraction);
    let of_row = |row: i32| {
        let proved: Vec<_> = COLUMNS.filter(|&column| proves([column, row])).collect();
        let mut spans: Vec<_> =
            proved.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1).collect();
        spans.sort_by_key(|span| std::cmp::Reverse(span.len()));
        spans.resize(SPANS, 0..0);
        spans.try_into().unwrap()
    };
    Interior { rows: (0..ROWS as i32).map(of_row).collect() }
}

/// Each span that isn't empty, with its row of the table.
fn spans(fraction: u32) -> impl Iterator<Item = (i32, Range<i32>)> {
    let rows = (0..).zip(Interior::of(format(fraction)).rows());
    rows.flat_map(|(row, spans)| spans.clone().map(|span| (row, span))).filter(|(_, span)| !span.is_empty())
}

#[test]
fn the_tables_hold_the_longest_spans_that_can_be_proved() {
    for fraction in FRACTIONS.into_iter().filter(|fraction| !SLOW.contains(fraction)) {
        assert!(*Interior::of(format(fraction)) == longest_spans(fraction), "the table for q4.{fraction}");
    }
}

#[test]
#[ignore = "it follows tens of millions of orbits"]
fn so_do_those_with_the_most_orbits() {
    let tables = FRACTIONS.map(longest_spans);
    let line = |row: usize| {
        let spans = tables.iter().flat_map(|table| &table.rows[row]);
        spans.map(|span| format!("{} {}", span.start, span.end)).collect::<Vec<_>>().join("\t") + "\n"
    };
    let text: String = std::iter::once(HEADING.into()).chain((0..ROWS).map(line)).collect();
    if std::env::var_os("UPDATE_INTERIOR").is_some() {
        return std::fs::write("src/spec/interior/cells.tsv", text).unwrap();
    }
    assert!(parse(&text) == parse(include_str!("cells.tsv")));
}

#[test]
fn the_ends_of_every_span_are_proved_and_the_cells_beyond_them_are_not() {
    for fraction in FRACTIONS {
        let proves = prover(fraction);
        for (row, span) in spans(fraction) {
            assert!(!proves([span.start - 1, row]), "q4.{fraction}: before {span:?} in row {row}");
            assert!(!proves([span.end, row]), "q4.{fraction}: after {span:?} in row {row}");
            assert!(
                proves([span.start, row]) && proves([span.end - 1, row]),
                "q4.{fraction}: {span:?} in row {row}"
            );
        }
    }
}

#[test]
fn orbits_from_the_ends_of_every_span_stay() {
    let mut random = SmallRng::seed_from_u64(1);
    for fraction in FRACTIONS {
        for (row, span) in spans(fraction) {
            for column in [span.start, span.end - 1].repeat(20) {
                let row = (row * HEIGHT + random.gen_range(0..HEIGHT)) ^ random.gen_range(-1..=0);
                let c = [column, row].map(|cell| random.gen_range(orbits::values(cell, fraction)));
                assert!(orbits::stays(c, fraction), "{c:?} in q4.{fraction}");
            }
        }
    }
}

#[test]
fn no_table_would_do_for_the_formats_of_its_neighbour() {
    for pair in FRACTIONS.windows(2) {
        // A finer format's table is the larger, but for the first that `orbits` doesn't add to.
        let [smaller, larger] =
            if pair[0] == orbits::MOST_FRACTION { [pair[1], pair[0]] } else { [pair[0], pair[1]] };
        let proves = prover(smaller);
        assert!(spans(larger).any(|(row, span)| !proves([span.start, row])), "{pair:?}");
    }
}

#[test]
fn in_the_narrow_formats_every_point_of_every_proved_cell_stays() {
    for fraction in 8..=9 {
        let interior = Interior::of(format(fraction));
        let side = -(2i64 << fraction)..2 << fraction;
        let points = side.clone().flat_map(|re| side.clone().map(move |im| [re, im]));
        let cell = |part: i64| (part << Interior::CELL_BITS >> fraction) as i32;
        let proved: Vec<_> = points.filter(|c| interior.contains(c.map(cell))).collect();
        assert!(proved.len() > 5 << (2 * fraction - 2), "the proved area is over 1.25, of the set's 1.5");
        assert_eq!(proved.into_iter().find(|&c| !orbits::stays(c, fraction)), None);
    }
}

#[test]
fn no_cell_at_the_cusp_the_neck_or_the_tip_is_proved_even_without_rounding() {
    let at = |quarters: i32| quarters << (Interior::CELL_BITS - 2);
    for column in [1, -3, -5, -8].into_iter().flat_map(|quarters| [at(quarters) - 1, at(quarters)]) {
        assert!(!proof::proves([column, 0], &(0.0..=0.0)), "{column}");
    }
}
