//! Altis's table and a sweep's lines, for people and as CSV.

use crate::analyse::clock::Clock;
use crate::cli::backend::division_facts;
use crate::command::bench::Modelled;
use crate::command::{Basis, BenchRow, BenchTimes, SweepPoint};
use crate::text::{self, Fact, grouped};

const COLUMNS: [&str; 8] = ["test", "atts", "units", "median", "mean", "stddev", "min", "max"];

fn numbers(row: &BenchRow) -> [f64; 5] {
    [row.median, row.mean, row.stddev, row.min, row.max]
}

pub(super) fn table(times: &BenchTimes) -> String {
    let cells = |row: &BenchRow| {
        let [median, mean, stddev, min, max] = numbers(row).map(six_figures);
        [row.test.into(), row.atts.clone(), row.units.into(), median, mean, stddev, min, max]
    };
    text::table(3, COLUMNS, &times.results.iter().map(cells).collect::<Vec<_>>())
}

pub(super) fn csv(times: &BenchTimes) -> String {
    let line = |row @ BenchRow { test, atts, units, .. }: &BenchRow| {
        format!(
            "{test},\"{atts}\",{units},{},{}\n",
            numbers(row).map(|n| n.to_string()).join(","),
            times.basis
        )
    };
    format!("{},basis\n{}", COLUMNS.join(","), times.results.iter().map(line).collect::<String>())
}

/// What the table's times rest on, and how the check went.
pub(super) fn remarks(times: &BenchTimes) -> Vec<Fact> {
    let mut lines = division_facts(&times.division, times.pixels);
    if let Some(Modelled { cycles, clock_mhz, link_gbps, modelled_rows, wait, .. }) = times.modelled {
        let source = match times.basis {
            Basis::Estimated => {
                format!(
                    ", and estimated from {} of {} rows",
                    grouped(modelled_rows),
                    grouped(times.scene.height())
                )
            }
            Basis::Measured | Basis::Modelled => String::new(),
        };
        let (cycles, clock) = (grouped(cycles), Clock { mhz: clock_mhz });
        lines.push((
            "Times",
            format!("modelled{source}: {cycles} cycles at {clock}, a link of {link_gbps} GB/s"),
        ));
        lines.extend(wait.map(|wait| ("Wait", wait.to_string())));
    }
    lines.extend(times.mismatches.iter().map(|found| ("Check", found.to_string())));
    lines
}

/// The last of a sweep's points so far, under a heading if it needs one, for a plotting program.
pub(super) fn sweep_line(points: &[SweepPoint], as_csv: bool) -> String {
    let Some((&SweepPoint { size, ns_per_pixel, basis, .. }, earlier)) = points.split_last() else {
        return String::new();
    };
    let heading = match earlier.last() {
        None if as_csv => "size,ns_per_pixel,basis\n".into(),
        Some(last) if as_csv || last.basis == basis => String::new(),
        _ => format!("# size ns_per_pixel ({basis})\n"),
    };
    match as_csv {
        true => format!("{heading}{size},{ns_per_pixel},{basis}\n"),
        false => format!("{heading}{size} {}\n", six_figures(ns_per_pixel)),
    }
}

fn six_figures(number: f64) -> String {
    let decimals = if number == 0.0 { 0.0 } else { 5.0 - number.log10().floor() };
    format!("{number:.*}", decimals as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_large_numbers_keep_their_figures() {
        let numbers = [0.0, 0.000_031_415_926, 2.5, 12_345_678.9];
        assert_eq!(numbers.map(six_figures), ["0", "0.0000314159", "2.50000", "12345679"]);
    }
}
