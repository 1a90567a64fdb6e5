//! A snapshot of the latencies that the circuits have. Users' designs rest on them: they set the default reorder
//! depth, and a replacement for the iteration must keep them. So one may change only on purpose.

use std::fmt::Write;
use std::fs;

use mandelpipe_hdl::{Design, DesignBuilder, Format, Operators, Skip, Tiling};

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/latencies.tsv");

/// Every width of tiled squarer, and halves that are equal and unequal at each depth.
fn wide_formats() -> impl Iterator<Item = Format> {
    (61..=126).chain([188, 251, 252, 253, 254, 381, 507, 508]).filter_map(Format::fixed)
}

/// The iteration's latency, and the clock of the first point without and with the proved interior.
fn latencies(design: DesignBuilder) -> Option<[u32; 3]> {
    let (plain, marked) = (design.build().ok()?, design.skip(Skip::Interior).build().ok()?);
    Some([plain.iteration_latency(), plain.first_point(), marked.first_point()])
}

/// Neighbours among the formats that are tried share a line if they have the same latencies.
fn table() -> String {
    let mut table =
        "tiling\toperators\tfold\tformats\titeration\tfirst point\twith the interior\n".to_string();
    let formats: Vec<_> =
        Format::all().take_while(|format| format.bits() <= 64).chain(wide_formats()).collect();
    for &tiling in Tiling::ALL {
        let portable = Design::FOLDS.iter().map(|&fold| (Operators::Portable, fold));
        for (operators, fold) in portable.chain([(Operators::Hard, 1)]) {
            let design = Design::builder().tiling(tiling).operators(operators).fold(fold);
            let row = |&format: &Format| Some((format, latencies(design.clone().format(format))?));
            let rows: Vec<_> = formats.iter().filter_map(row).collect();
            for run in rows.chunk_by(|a, b| a.1 == b.1) {
                let ((first, [iteration, plain, marked]), (last, _)) = (run[0], run[run.len() - 1]);
                let formats = if first == last { first.to_string() } else { format!("{first} to {last}") };
                writeln!(table, "{tiling}\t{operators}\t{fold}\t{formats}\t{iteration}\t{plain}\t{marked}")
                    .unwrap();
            }
        }
    }
    table
}

#[test]
fn the_latencies_are_those_of_the_snapshot() {
    let table = table();
    if std::env::var_os("UPDATE_LATENCIES").is_some() {
        fs::write(SNAPSHOT, &table).unwrap();
    }
    let snapshot = fs::read_to_string(SNAPSHOT).unwrap();
    let only_in = |text: &str, other: &str| {
        let lines = text.lines().filter(|&line| other.lines().all(|known| known != line));
        lines.collect::<Vec<_>>().join("\n")
    };
    assert!(
        table.lines().eq(snapshot.lines()),
        "A latency has changed. If that is meant, run this with UPDATE_LATENCIES=1 and add it to the changelog.\n\
         Was:\n{}\nIs:\n{}",
        only_in(&snapshot, &table),
        only_in(&table, &snapshot)
    );
}
