//! The tables against the proof, and the proof against orbits that are followed to their end.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use super::proof::{proves, rounding_of};
use super::{FRACTIONS, Interior, ROWS, SPANS, parse, table_for};
use crate::spec::format::Format;

const COLUMNS: Range<i32> = -(2 << Interior::CELL_BITS)..1 << Interior::CELL_BITS;
const HEADING: &str = "\
# The proved interior: a line for each row of cells, from the real axis up. A line has two spans of columns, each as
# its first and one past its last, for the formats from q4.8, q4.10, q4.12, q4.14, and q4.20 with floating point.
# `UPDATE_INTERIOR=1 cargo test -p mandelpipe-hdl interior` writes this file.
";

/// The least range that holds the rounding errors of every format with this table.
fn rounding_for(table: usize) -> RangeInclusive<f64> {
    let formats = Format::all().filter(|&format| table_for(format) == table);
    formats.map(rounding_of).fold(0.0..=0.0, |a, b| a.start().min(*b.start())..=a.end().max(*b.end()))
}

/// The longest runs of proved cells in a row.
fn longest_spans(row: i32, rounding: &RangeInclusive<f64>) -> Vec<Range<i32>> {
    let proved: Vec<_> = COLUMNS.filter(|&column| proves([column, row], rounding)).collect();
    let mut spans: Vec<_> =
        proved.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1).collect();
    spans.sort_by_key(|span| std::cmp::Reverse(span.len()));
    spans.resize(SPANS, 0..0);
    spans
}

fn unproved_cell(interior: &Interior, format: Format) -> Option<[i32; 2]> {
    let rounding = rounding_for(table_for(format));
    let cells = |row| interior.spans(row).into_iter().flatten().map(move |column| [column, row]);
    (0..ROWS as i32).flat_map(cells).find(|&cell| !proves(cell, &rounding))
}

#[test]
fn the_tables_hold_the_longest_spans_that_can_be_proved() {
    let roundings: Vec<_> = (0..FRACTIONS.len()).map(rounding_for).collect();
    let line = |row: i32| {
        let spans = roundings.iter().flat_map(|rounding| longest_spans(row, rounding));
        spans.map(|span| format!("{} {}", span.start, span.end)).collect::<Vec<_>>().join("\t") + "\n"
    };
    let text: String = std::iter::once(HEADING.into()).chain((0..ROWS as i32).map(line)).collect();
    if std::env::var_os("UPDATE_INTERIOR").is_some() {
        return std::fs::write("src/spec/interior/cells.tsv", text).unwrap();
    }
    let proved = parse(&text);
    for format in Format::all() {
        assert!(*Interior::of(format) == proved[table_for(format)], "the table for {format}");
    }
}

#[test]
fn a_table_that_is_one_cell_too_generous_fails_the_proof() {
    for format in FRACTIONS.map(|fraction| Format::fixed(fraction).unwrap()) {
        let (interior, rounding) = (Interior::of(format), rounding_for(table_for(format)));
        for row in 0..ROWS as i32 {
            for span in interior.spans(row).into_iter().filter(|span| !span.is_empty()) {
                assert!(!proves([span.start - 1, row], &rounding), "{format}: before {span:?} in row {row}");
                assert!(!proves([span.end, row], &rounding), "{format}: after {span:?} in row {row}");
            }
        }
        assert_eq!(unproved_cell(interior, format), None);
        let mut generous = Interior { rows: interior.rows.clone() };
        generous.rows[9][0].end += 1;
        assert_eq!(unproved_cell(&generous, format), Some([interior.rows[9][0].end, 9]));
    }
}

#[test]
fn a_finer_format_s_table_fails_the_proof_for_a_coarser() {
    for pair in FRACTIONS.map(|fraction| Format::fixed(fraction).unwrap()).windows(2) {
        assert!(unproved_cell(Interior::of(pair[1]), pair[0]).is_some(), "{pair:?}");
    }
}

/// Whether an orbit in `q4.<fraction>` keeps below the least limit until it repeats.
fn stays(c: [i64; 2], fraction: u32) -> bool {
    let (mut seen, [mut re, mut im]) = (HashSet::new(), c);
    while seen.insert([re, im]) {
        if re * re + im * im >= i64::from(Interior::LEAST_LIMIT) << (2 * fraction) {
            return false;
        }
        [re, im] = [((re * re - im * im) >> fraction) + c[0], ((2 * re * im) >> fraction) + c[1]];
    }
    true
}

#[test]
fn in_the_narrow_formats_every_point_of_every_proved_cell_stays() {
    for fraction in 8..=9 {
        let (interior, finer) =
            (Interior::of(Format::fixed(fraction).unwrap()), fraction - Interior::CELL_BITS);
        let side = -(2i64 << fraction)..2 << fraction;
        let points = side.clone().flat_map(|re| side.clone().map(move |im| [re, im]));
        let proved: Vec<_> =
            points.filter(|c| interior.contains(c.map(|part| (part >> finer) as i32))).collect();
        assert!(proved.len() > 15 << (2 * fraction - 4), "the proved area is nearly 1, of the set's 1.5");
        assert_eq!(proved.into_iter().find(|&c| !stays(c, fraction)), None);
    }
}

#[test]
fn no_cell_at_the_cusp_the_neck_or_the_tip_is_proved_even_without_rounding() {
    for column in [31, 32, -97, -96, -257, -256, -161, -160] {
        assert!(!proves([column, 0], &(0.0..=0.0)), "{column}");
    }
}
