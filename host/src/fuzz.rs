//! Fuzz tests, which throw random text at each of our parsers. It must come back as a value or as an error.

use std::fs;

use mandelpipe_constraints::{Family, Target};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use crate::command::SimulateRequest;
use crate::resources::model::Model;
use crate::schema::{Settings, Values};
use crate::{Error, Format, SceneBuilder, Schedule};

const PIECES: [&str; 32] = [
    "",
    "0",
    "1",
    "9",
    "-",
    "+",
    ".",
    ",",
    "e",
    "i",
    "x",
    "×",
    "é",
    "\u{feff}",
    " ",
    "\t",
    "\n",
    "\r",
    "=",
    "\"",
    "[",
    "]",
    "#",
    "_",
    "nan",
    "inf",
    "1e308",
    "4294967296",
    "0x",
    "q4.",
    "\0",
    "version",
];

/// Texts made from sound ones by a few cuts and insertions, which get further than random bytes.
fn mutants(sound: &[&str], count: usize) -> impl Iterator<Item = String> {
    let mut random = SmallRng::seed_from_u64(1);
    std::iter::repeat_with(move || {
        let mut text: Vec<_> = sound.choose(&mut random).unwrap().chars().collect();
        for _ in 0..random.gen_range(1..=3) {
            let start = random.gen_range(0..=text.len());
            let end = text.len().min(start + random.gen_range(0..3));
            text.splice(start..end, PIECES.choose(&mut random).unwrap().chars());
        }
        text.into_iter().collect()
    })
    .take(count)
}

/// Both kinds of result must turn up, or the fuzzing has tested little.
fn assert_mixed(accepted: impl Iterator<Item = bool>) {
    let accepted: Vec<_> = accepted.collect();
    assert!(accepted.contains(&true) && accepted.contains(&false));
}

#[test]
fn values_and_the_scenes_made_from_them() {
    let sound =
        ["1920x1080", "-0.4+0.6i", "-0.4,0.6", "-1.5,-1,0.5,1", "1,2,3,4", "0x10", "2.5", "q4.21", "ring"];
    let texts: Vec<_> = mutants(&sound, 50_000).collect();
    assert_mixed(texts.iter().map(|text| text.parse::<Format>().is_ok()));
    assert_mixed(texts.iter().map(|text| text.parse::<Schedule>().is_ok()));
    let specs = SceneBuilder::table().specs();
    for format in [Format::F32, Format::F64, "q4.8".parse().unwrap(), "q4.200".parse().unwrap()] {
        // A text is given to every setting that takes it.
        let scene = |text: &String| {
            let mut values = Values::default();
            let takers = specs.iter().filter(|spec| spec.check(text.as_ref()).is_ok());
            takers.for_each(|spec| values.push(spec, text, None));
            let scene = SceneBuilder::from_values(&values).unwrap().format(format);
            let numbers = scene.span.iter().chain(scene.center.iter().flatten());
            assert!(numbers.into_iter().all(|part| part.is_finite()), "{text}");
            scene.radius(None).build()
        };
        assert_mixed(texts.iter().map(|text| scene(text).is_ok()));
    }
}

#[test]
fn config_files() {
    let (specs, file) = (SimulateRequest::table().specs(), tempfile::NamedTempFile::new().unwrap());
    let sound = "version = 1\nresolution = \"9x9\"\njulia = [-0.4, 0.6]\ninclusive = true\noutput = [\"a.png\"]\ntarget = 'a'\n";
    assert_mixed(mutants(&[sound], 1500).map(|text| {
        fs::write(file.path(), &text).unwrap();
        let read = Values::read(file.path(), &specs, &[]);
        assert!(!matches!(read, Err(Error::Environment(_))), "{text}");
        read.is_ok()
    }));
}

#[test]
fn target_files() {
    let targets = Target::built_in();
    let sound: Vec<_> = targets.iter().map(Target::text).collect();
    assert_mixed(mutants(&sound, 10_000).map(|text| Target::parse("mine", &text).is_ok()));
}

#[test]
fn measurement_files() {
    let lines = include_str!("../data/resources.tsv").lines();
    let sound: String =
        lines.filter(|line| line.starts_with(['#', 'f', 'E'])).map(|line| format!("{line}\n")).collect();
    assert_mixed(mutants(&[&sound], 300).map(|text| Model::parse(&text, Family::Ecp5).is_ok()));
}
