//! The parts of the manual that are made from the code. `UPDATE_DOCS=1 tests/run ci current` rewrites them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::support::{Run, Sandbox, binary, root};

/// Checks the text between `<!-- name -->` and `<!-- end -->` in a page.
pub fn is_current(page: &str, name: &str, expected: &str) {
    // Several tests have a table in one page, and an update rewrites the whole page.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);

    let (path, start) = (root().join(page), format!("<!-- {name} -->\n"));
    let text = fs::read_to_string(&path).unwrap();
    let (before, rest) = text.split_once(&start).unwrap();
    let (found, after) = rest.split_once("<!-- end -->").unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, format!("{before}{start}{expected}<!-- end -->{after}")).unwrap();
    } else {
        assert_eq!(found, expected, "{page} is out of date; run this test again with UPDATE_DOCS=1");
    }
}

#[test]
fn the_register_table_is_current() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out .").ok();
    let table = sandbox.shell("sed -n '/^| Offset/,/^$/p' README.md | grep .").ok().stdout;
    is_current("docs/reference/core.md", "registers", &table);

    sandbox.run("generate --out . --counters").ok();
    let table = sandbox.shell("grep -A1 '^| Offset' README.md && grep '^| 0x1.. ' README.md").ok().stdout;
    is_current("docs/reference/core.md", "counters", &table);

    sandbox.run("generate --out . --format q4.508 --units 1 --unroll 1").ok();
    let table = sandbox.shell("grep -A1 '^| Offset' README.md && grep '^| 0x... ' README.md").ok().stdout;
    is_current("docs/reference/core.md", "wide registers", &table);
}

#[test]
fn the_calibration_table_is_current() {
    is_current(
        "docs/measurements.md",
        "calibration",
        &format!("```\n{}```\n", Sandbox::new().run("calibrate").ok().stdout),
    );
}

/// The measured stages of these formats and folds.
fn table_of_stages(stages: &[(&str, &str)]) -> String {
    let rows = include_str!("../../host/data/resources.tsv")
        .lines()
        .map(|line| line.split('\t').collect::<Vec<_>>());
    let folds = rows.clone().find_map(|row| row.iter().position(|&name| name == "fold")).unwrap();
    let families = ["7 series", "UltraScale+", "Cyclone V", "ECP5"];
    let mut table = format!("| Format | {} |\n{}|\n", families.join(" | "), "| --- ".repeat(5));
    for &(format, fold) in stages {
        let cell = |family| {
            let is_it = |row: &Vec<_>| row.starts_with(&[family, "stage", format]) && row[folds] == fold;
            let row = rows.clone().find(is_it).unwrap();
            let [luts, ffs, dsps, _] = row.last_chunk().unwrap();
            format!("{dsps} / {luts} / {ffs}")
        };
        let folded = if fold == "1" { String::new() } else { format!(", fold {fold}") };
        table += &format!("| `{format}`{folded} | {} |\n", families.map(cell).join(" | "));
    }
    table
}

#[test]
fn the_tables_of_stages_are_current() {
    let narrow = ["q4.8", "q4.14", "q4.21", "q4.28", "q4.44", "q4.60", "f32", "f64"];
    is_current("docs/measurements.md", "stages", &table_of_stages(&narrow.map(|format| (format, "1"))));
    let wide = [
        ("q4.68", "1"),
        ("q4.124", "1"),
        ("q4.124", "3"),
        ("q4.252", "9"),
        ("q4.252", "27"),
        ("q4.508", "27"),
    ];
    is_current("docs/measurements.md", "wide stages", &table_of_stages(&wide));
}

/// The blocks of a page that are in this language.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(root().join(page)).unwrap();
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().into())
        .collect()
}

/// Runs the tutorial's steps for as long as they are `wanted`.
fn walk_through(sandbox: &Sandbox, wanted: impl Fn(&String) -> bool) -> Run {
    let commands: String = blocks("docs/tutorial.md", "sh").into_iter().take_while(wanted).collect();
    let script = format!("set -e; PATH='{}':$PATH\n{commands}", binary().parent().unwrap().display());
    sandbox.shell(&script).ok().says("Winner    3 x 1 ring, q4.14").says("0 of 76,800 pixels differ")
}

#[test]
fn the_tutorial_gives_verified_verilog() {
    walk_through(&Sandbox::new(), |step| !step.contains("--route")).says("0 of 20 scenes failed");
}

#[test]
fn the_tutorial_ends_in_a_bitstream_that_meets_timing() {
    let sandbox = Sandbox::new();
    walk_through(&sandbox, |_| true).says("MHz with seed 1");
    let bitstream = fs::read(sandbox.path("build/mandelpipe.bit")).unwrap();
    assert!(
        bitstream.len() > 100_000
            && String::from_utf8_lossy(&bitstream[..64]).contains("LFE5U-85F-6CABGA381")
    );
}

/// Runs a guide's commands and scripts in order. What a `console` block shows after a command, and a `text` block after a
/// script, must be lines of its output.
fn follow(page: &str) {
    let (sandbox, text) = (Sandbox::new(), fs::read_to_string(root().join(page)).unwrap());
    let run = |script: &str| {
        let path = binary().parent().unwrap().display().to_string();
        sandbox.shell(&format!("set -e; PATH='{path}':$PATH\n{script}")).ok().stdout
    };
    let (mut output, mut compared) = (String::new(), 0);
    for (language, block) in text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
    {
        match language {
            "sh" => output = run(block),
            "python" => output = run(&format!("python3 - <<'END'\n{block}END")),
            _ => {
                for line in block.lines().filter(|line| *line != "...") {
                    match line.strip_prefix("$ ") {
                        Some(command) => output = run(command),
                        None => {
                            assert!(
                                output.lines().any(|it| it == line),
                                "{page} shows\n{line}\nfor\n{output}"
                            );
                            compared += 1;
                        }
                    }
                }
            }
        }
    }
    assert!(compared > 0, "{page} shows no output");
}

#[test]
fn the_guides_to_sweeps_to_profiling_and_to_python_work() {
    ["sweeps", "profiling", "python"].iter().for_each(|guide| follow(&format!("docs/guides/{guide}.md")));
}

#[test]
fn the_guide_to_altis_gives_the_published_times_and_better_ones() {
    follow("docs/guides/altis.md");
}

#[test]
#[ignore = "slow: runs the suite and Yosys on a core in f32"]
fn the_guide_to_editing_checks_and_measures_an_edit() {
    follow("docs/guides/editing.md");
}

#[test]
fn the_sample_files_work() {
    let sandbox = Sandbox::new();
    sandbox.write("config.toml", &blocks("docs/reference/cli.md", "toml")[0]);
    sandbox.write("target.toml", &blocks("docs/reference/targets.md", "toml")[0]);
    sandbox.run("generate --config config.toml --target target.toml --out design").ok().says("at 150 MHz");
    assert!(sandbox.read("design/vivado/mandelpipe.xdc").contains("PACKAGE_PIN W5"));

    sandbox.write("memory.toml", &blocks("docs/reference/memory.md", "toml")[0]);
    sandbox.run("simulate --memory memory.toml --resolution 8x8").ok().says("other masters take 34.0%");

    sandbox.write("target.toml", sandbox.read("target.toml") + &blocks("docs/guides/screen.md", "toml")[0]);
    sandbox
        .run("generate --target target.toml --video 640x480 --format q4.14 --max-iter 8 --out screen")
        .ok();
    assert!(sandbox.read("screen/vivado/mandelpipe.xdc").contains("PACKAGE_PIN N19 [get_ports video_red3]"));
}

/// The Markdown files in a folder and in all the folders below it.
fn pages_under(folder: &Path) -> Vec<PathBuf> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            pages.extend(pages_under(&path));
        } else if path.extension().is_some_and(|ending| ending == "md") {
            pages.push(path);
        }
    }
    pages
}

/// A page without its code blocks, in which `#` starts a comment and not a heading.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The anchor that GitHub gives to a heading.
fn anchor_of(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    title.chars().filter(|&letter| letter.is_alphanumeric() || letter == '-' || letter == '_').collect()
}

fn has_anchor(page: &Path, anchor: &str) -> bool {
    prose(page).lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor)
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let mut pages = pages_under(&root().join("docs"));
    pages.extend(["README.md", "CHANGELOG.md"].map(|name| root().join(name)));
    let mut links = 0;
    for page in pages {
        let text = prose(&page);
        let markdown = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        let images = text.split("src=\"").skip(1).filter_map(|rest| rest.split('"').next());
        for link in markdown.chain(images).filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = target.exists() && (anchor.is_empty() || has_anchor(&target, anchor));
            assert!(is_there, "{} links to {link}", page.display());
            links += 1;
        }
    }
    assert!(links > 50);
}
