//! Each command in each kind of format, on small and large frames with short and long orbits, through the library and
//! through the program. Each time is a median.
//!
//! Arguments pick the rows that have all of those words. If `BASELINE` is the full path of another build of the program,
//! that is timed in the same run.

mod cases;
#[path = "../timing/mod.rs"]
mod timing;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use cases::Case;
use timing::{Result, medians};

/// The time after which a subject gets no more passes.
const SECONDS: f64 = 0.3;

/// Cargo doesn't build another package's program for a benchmark.
fn build_program() -> Result<PathBuf> {
    let build =
        Command::new(env!("CARGO")).args(["build", "--release", "--package", "mandelpipe"]).status()?;
    if !build.success() {
        return Err("the program didn't build".into());
    }
    Ok(Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("release").join("mandelpipe"))
}

/// The seconds that a program takes, or else the library.
fn time(case: &Case, program: Option<&Path>) -> Result<f64> {
    let (folder, start) = (tempfile::tempdir()?, Instant::now());
    if let Some(program) = program {
        let output = Command::new(program).args(case.arguments().split(' ')).current_dir(&folder).output()?;
        if !output.status.success() {
            return Err(format!("{}: {}", case.arguments(), String::from_utf8_lossy(&output.stderr)).into());
        }
    } else {
        case.run(folder.path())?;
    }
    Ok(start.elapsed().as_secs_f64())
}

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let (program, baseline) = (build_program()?, std::env::var_os("BASELINE").map(PathBuf::from));
    let subjects = [None, Some(&*program), baseline.as_deref()];
    print!("Command   Orbits Frame  Format   Library, ms  Program, ms");
    println!("{}", if baseline.is_some() { " Baseline, ms   Ratio" } else { "" });
    for case in cases::all()?.iter().filter(|case| wanted.iter().all(|word| case.words().contains(word))) {
        let [ours @ .., theirs] = medians::<3>(SECONDS, |subject| match subjects[subject] {
            None if subject > 0 => Ok(f64::INFINITY),
            program => time(case, program),
        })?;
        let ([command, orbits, size, format], [library, program]) =
            (case.words(), ours.map(|time| 1e3 * time));
        print!("{command:9} {orbits:6} {size:6} {format:7} {library:12.1} {program:12.1}");
        if baseline.is_some() {
            print!(" {:12.1} {:7.2}", 1e3 * theirs, 1e3 * theirs / program);
        }
        println!();
    }
    Ok(())
}
