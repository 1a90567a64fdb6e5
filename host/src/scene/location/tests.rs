//! Each kind of file against the flags that it stands for, as it is kept, mistyped and damaged.

use rand::prelude::*;

use super::*;
use crate::{Format, Palette, Scene};

const KFR: &str = "Re: -0.75\nIm: 0.125\nZoom: 1.00e003\nIterations: 900\nIterDiv: 2.000000\nColorOffset: 256\n\
                   Rotate: 0.000000\nRatio: 360.000000\nColors: 0,0,0,30,20,10,\nMultiColors: \nPower: 2\nFractalType: 0\n";
const HYBRID: &str =
    "Re: 0\nIm: 0\nZoom: 2\nUseHybridFormula: 1\nHybridFormula: 0/1|0,0,0,0,2,1,0;0,0,0,0,0,0,0;0\n";
const FRAKTALER: &str = "program = \"fraktaler-3\"\nlocation.real = \"\"\"\n-0.\\\n75\\\n\"\"\"\nlocation.imag = \"0.125\"\n\
                         location.zoom = \"1e3\"\nimage.width = 9\n[[formula]]\nopcodes = \"sqr add\"\n";
const RUST_FRACTAL: &str =
    "real = \"-7.5e-1\"\nimag = \"0.125\"\nzoom = \"1.00E3\"\niterations = 900\nrotate = 0.0\n";
const XAOS: &str = ";a position (with brackets)\n(view 9 9 9 9)(julia #t)\n(initstate)\n(text \"a ; \\\" ( b\")\n\
                    (formula 'mandel)\n(maxiter 900)\n(view -0.75 0.125 ; the middle\n  4E-03 0.004)\n";
const FRACTINT: &str = "comment { type=lambda }\nValley { ; by nobody }\n  reset=2004 type=mandel float=y\n  \
                        center-mag=-0.7\\\n  5/+0.125/500/1/3.9e-016/0 params=0/0 maxiter=900\n  }\nfrm:Other { z=0: z=z }\n";
const SOUND: [(&str, &str); 5] =
    [("kfr", KFR), ("toml", FRAKTALER), ("toml", RUST_FRACTAL), ("xpf", XAOS), ("par", FRACTINT)];

fn wide_frame() -> SceneBuilder {
    Scene::builder().resolution((40, 20))
}

fn scene(ending: &str, text: &str) -> Result<Scene> {
    wide_frame().located(&Location::parse("f", ending, text, None)?).build()
}

fn flags(scene: &Scene) -> String {
    let values =
        scene.settings().drawing_values().difference(&wide_frame().inclusive(false).drawing_values());
    values.iter().map(|(setting, text)| format!("{}={text}", setting.flag())).collect::<Vec<_>>().join(" ")
}

fn refusal(ending: &str, text: &str) -> String {
    scene(ending, text).unwrap_err().to_string()
}

#[test]
fn each_kind_gives_its_programs_view() {
    let (view, down) = ("--center=-0.75,0.125 --span=0.008", "--flip=true --max-iter=900 --radius=2");
    let wanted = [down, "--max-iter=1024 --radius=625", down, down, "--max-iter=900 --radius=2"];
    for ((ending, text), rest) in SOUND.into_iter().zip(wanted) {
        assert_eq!(flags(&scene(ending, text).unwrap()), format!("{view} {rest}"), "{text}");
    }
    for (ending, text, wanted) in [
        (
            "kfr",
            "Re: 0\nIm: 0\nZoom: 2\nImagPointsUp: 1\nBailoutRadiusPreset: 3\nBailoutRadiusCustom: 7",
            "--center=0,0 --span=4 --max-iter=200 --radius=7",
        ),
        (
            "toml",
            "[location]\nzoom = 2\n[transform]\nreflect = true",
            "--center=0,0 --span=4 --flip=true --max-iter=1024 --radius=625",
        ),
        (
            "xpf",
            "(julia #t)(juliaseed -0.5 0.25)(bailout 9)(view 0 0 3 1)",
            "--center=0,0 --span=3 --flip=true --julia=-0.5,0.25 --max-iter=170 --radius=3",
        ),
        (
            "par",
            "a { type=julia params=-0.5/0.25 corners=-1/2/0/1/-1/0 bailout=16 }",
            "--center=0.5,0.5 --span=3 --julia=-0.5,0.25 --max-iter=150 --radius=4",
        ),
        ("par", "a { corners=-1/0/1/0 }", "--center=-0.5,0.5 --span=2 --flip=true --max-iter=150 --radius=2"),
        ("kfr", HYBRID, "--center=0,0 --span=4 --flip=true --max-iter=200 --radius=2"),
        ("par", "a{reset}", "--center=-0.5,0 --span=6 --max-iter=150 --radius=2"),
    ] {
        assert_eq!(flags(&scene(ending, text).unwrap()), wanted, "{text}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    for (ending, text) in SOUND {
        let long = format!("0.125{}1", "0".repeat(5000));
        let unknown = if ending == "toml" { "Colour_Wheel = [1, 2]\n" } else { "; Unknown: \u{e9} = 1\n" };
        let texts = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.to_uppercase(),
            text.to_lowercase(),
            format!("\u{feff}{unknown}{text}\x1a"),
            text.replace("0.125", &long),
        ];
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            let path = folder.path().join(format!("place.{}", ending.to_uppercase()));
            std::fs::write(&path, &bytes).unwrap();
            let read = wide_frame().located(&Location::load(&path, None).unwrap()).build();
            assert_eq!(read, scene(ending, text), "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn another_formula_power_or_rotation_is_refused_by_name() {
    for (ending, text, old, new, named) in [
        ("kfr", KFR, "Power: 2", "Power: 3", "f:11: Power 3: this is another formula"),
        (
            "kfr",
            KFR,
            "FractalType: 0",
            "FractalType: 1",
            "f:12: FractalType 1: this is another formula, the Burning Ship",
        ),
        ("kfr", KFR, "FractalType: 0", "FractalType: 9", "f:12: FractalType 9: this is another formula"),
        ("kfr", HYBRID, "|0,0,", "|1,0,", "f:5: HybridFormula 0/1|1,0,0,0,2,1,0;"),
        ("kfr", HYBRID, ";0\n", ";0|0,0,0,0,2,1,0;0,0,0,0,0,0,0;0", "f:5: HybridFormula 0/1|0,0,0,0,2,1,0;"),
        ("toml", "[[formula]]\nabs_x = false", "false", "true", "f:2: formula.abs_x true: this is another"),
        (
            "par",
            FRACTINT,
            "type=mandel",
            "type=formula formulaname=Moss",
            "f:3: formulaname Moss: this is another",
        ),
        ("kfr", KFR, "Rotate: 0.000000", "RotateAngle: 30", "f:7: RotateAngle 30: the view is rotated"),
        ("kfr", KFR, "Power: 2", "Re: 1", "f:11: Re 1: line 1 gives it another value"),
        ("kfr", KFR, "1.00e003", "1e999999999", "f:3: Zoom 1e999999999: an exponent must be"),
        ("kfr", KFR, "1.00e003", "0", "f:3: Zoom 0: must be above 0"),
        ("kfr", KFR, "0.125", "0,125", "f:2: Im 0,125: expected a finite number"),
        ("kfr", KFR, "Im: 0.125", "", "f: there is no `Im`"),
        ("toml", FRAKTALER, "sqr add", "sqr absx add", "f:10: formula.opcodes sqr absx add: this is another"),
        (
            "toml",
            FRAKTALER,
            "opcodes = \"sqr add\"",
            "[[formula]]\npower = 3",
            "f:11: formula.power 3: this is another",
        ),
        (
            "toml",
            FRAKTALER,
            "image.width",
            "transform.rotate",
            "f:8: transform.rotate 9: the view is rotated",
        ),
        ("toml", RUST_FRACTAL, "rotate = 0.0", "rotate = 90", "f:5: rotate 90: the view is rotated"),
        ("toml", RUST_FRACTAL, "rotate = 0.0", "fractal_power = 3", "f:5: fractal_power 3: this is another"),
        ("toml", "units = 4", "4", "5", "f: there is no `real`"),
        ("xpf", XAOS, "'mandel", "'newton", "f:5: formula 'newton: this is another formula"),
        ("xpf", XAOS, "(maxiter 900)", "(angle 7.5)", "f:6: angle 7.5: the view is rotated"),
        ("xpf", XAOS, "(maxiter 900)", "(plane 1)", "f:6: plane 1: this is another plane"),
        (
            "xpf",
            XAOS,
            "(maxiter 900)",
            "(perturbation 0 0.5)",
            "f:6: perturbation 0 0.5: this moves the first z",
        ),
        ("xpf", XAOS, "0.004)", "0.004", "f:7: this command has no `)`"),
        ("par", FRACTINT, "type=mandel", "type=manowar", "f:3: type manowar: this is another formula"),
        ("par", FRACTINT, "3.9e-016", "45", "f:4: center-mag -0.75/+0.125/500/1/45/0: the view is rotated"),
        ("par", FRACTINT, "params=0/0", "params=0/1", "f:4: params 0/1: this moves the first z"),
        (
            "par",
            "a { corners=0/1/0/1 }",
            "/1 ",
            "/1/0.5/0 ",
            "f:1: corners 0/1/0/1/0.5/0: the view is rotated",
        ),
        ("par", FRACTINT, "\n  }", "", "f:2: this entry has no `}`"),
    ] {
        let message = refusal(ending, &text.replace(old, new));
        assert!(message.starts_with(named), "{message}");
    }
}

#[test]
fn whatever_is_replaced_gets_a_note() {
    let deep =
        FRAKTALER.replace("1e3", "1e40").replace("image.width = 9", "bailout.iterations = 1_000_000_000");
    let read = scene("toml", &deep).unwrap();
    assert_eq!(
        read.notes(),
        [
            "the location has 1000000000 iterations, so this takes the most: ‹max-iter› 16777216",
            "‹format› q4.140 is the fastest that gets at most 2% of the pixels wrong",
            "the location's radius of 625 is out of range in q4.140, so this takes ‹radius› 4",
        ]
    );
    let stretched = scene("kfr", &KFR.replace("360.000000", "200")).unwrap();
    assert_eq!(stretched.notes()[0], "f:8: Ratio 200: pixels are square here, so the view is not stretched");
    let square = scene("kfr", &KFR.replace("Power", "BailoutNormPreset")).unwrap();
    assert_eq!(square.notes()[0], "f:11: BailoutNormPreset 2: the escape test here is always on re² + im²");
    let too_deep = refusal("kfr", &KFR.replace("e003", "e2000"));
    assert!(
        too_deep
            .starts_with("‹location› f: the view is too deep for any format: it needs 6647 fraction bits")
    );
}

#[test]
fn settings_override_a_file_one_by_one() {
    let location = Location::parse("f", "kfr", KFR, None).unwrap();
    for (settings, wanted) in [
        (
            wide_frame().span(1.0).max_iter(5),
            "--center=-0.75,0.125 --span=1 --flip=true --max-iter=5 --radius=2",
        ),
        (
            wide_frame().center([0.0; 2]).flip(false).radius(3.0),
            "--center=0,0 --span=0.008 --max-iter=900 --radius=3",
        ),
        (wide_frame().view([0.0, 0.0, 1.0, 1.0]), "--view=0,0,1,1 --max-iter=900 --radius=2"),
    ] {
        assert_eq!(flags(&settings.located(&location).build().unwrap()), wanted);
    }
    assert_eq!(wide_frame().format(Format::F32).located(&location).build().unwrap().notes(), [""; 0]);
}

#[test]
fn several_entries_are_listed_and_one_is_chosen_by_name_or_number() {
    let text = format!(
        "{FRACTINT}Second {{ type=newton }}\n1 {{ maxiter=3 }}\nTwin {{ center-mag=0/0/1/1/9 }} \ntwin {{ maxiter=5 }}"
    );
    let chosen = |entry| wide_frame().located(&Location::parse("f", "par", &text, Some(entry))?).build();
    assert_eq!(["VALLEY", "1", "5"].map(|entry| chosen(entry).unwrap().max_iter()), [900, 3, 5]);
    let listing = refusal("par", &text);
    assert!(listing.starts_with("f has 5 entries; choose one with ‹entry›"), "{listing}");
    assert!(listing.contains(
        "\n    1  Valley              mandel\n    2  Second              newton (this is another formula)\n"
    ));
    assert!(listing.contains("mandel (the view is rotated or skewed)\n"), "{listing}");
    for (entry, why) in [("twin", "several of that name"), ("6", "no such entry"), ("0", "no such entry")] {
        assert!(chosen(entry).unwrap_err().to_string().contains(why), "{entry}");
    }
}

#[test]
fn palettes_colour_dwells_as_their_programs_do() {
    let colours = |map, dwells: [u32; 5]| {
        let colouring = Scene::builder().max_iter(9999).colour_map(map).build().unwrap().colouring();
        dwells.map(|dwell| <[u8; 3]>::try_from(&colouring.rgba(dwell)[..3]).unwrap())
    };
    let map = colours::from_map("m", "  9 9 9 the set\n1\u{a0}2 3\n\n4\t5\t6 ; two\n7,8,9\n").unwrap();
    assert_eq!(colours(map, [1, 2, 3, 4, 9999]), [[1, 2, 3], [4, 5, 6], [7, 8, 9], [1, 2, 3], [0; 3]]);
    // Two colours over 1,024 entries of two dwells each, from entry 256 on.
    let map = colours::from_kfr(&kfr::keys("k", KFR)).unwrap();
    assert_eq!(
        colours(map, [0, 512, 1536, 2560, 9999]),
        [[5, 10, 15], [10, 20, 30], [0; 3], [10, 20, 30], [0; 3]]
    );
    for (text, why) in
        [("1 2 3\n1 2 256", "m:2: expected red"), ("1 2", "m:1: expected red"), ("\n", "m: there are no")]
    {
        assert!(colours::from_map("m", text).unwrap_err().to_string().starts_with(why), "{text}");
    }
}

#[test]
fn a_saved_scene_is_that_scene() {
    let map = colours::from_kfr(&kfr::keys("k", KFR)).unwrap();
    let crop = crate::Crop { x: 1, y: 2, width: 3, height: 4 };
    for settings in [
        Scene::builder().preset(crate::Preset::Starpu),
        Scene::builder().preset(crate::Preset::Julia).crop(crop).inclusive(true).radius(2.5),
        wide_frame().span(1e-90).center([0.0, 1.0]).flip(true).auto_format(true).colour_map(map),
        wide_frame().format(Format::fixed(8)).palette(Palette::Stripes).max_iter(0),
    ] {
        let scene = settings.build().unwrap();
        let location = Location::parse("f", "png", &saved_text(&scene, 1), None).unwrap();
        assert_eq!(Scene::builder().located(&location).build().unwrap(), scene);
    }
    assert!(refusal("png", "version = 2").ends_with("this mandelpipe reads version 1"));
}

#[test]
fn damaged_files_give_a_scene_or_an_error() {
    let pieces = [
        "", "0", "9", "-", ".", "e", "e400", "e-400", "/", ",", "\n", "\\\n", " ", ";", ":", "=", "\"", "(",
        ")", "{", "}", "[", "é", "#t",
    ];
    let saved =
        saved_text(&wide_frame().colour_map(colours::from_map("m", "1 2 3").unwrap()).build().unwrap(), 2);
    let more = [
        ("png", &*saved),
        ("kfr", HYBRID),
        ("par", "a { type=julia params=1/0 corners=0/1/0/1/0/0 bailout=9 }"),
        ("map", "1 2 3\n4 5 6 x\n"),
    ];
    let mut random = SmallRng::seed_from_u64(1);
    for (ending, sound) in SOUND.into_iter().chain(more) {
        let is_taken = |_| {
            let mut letters: Vec<_> = sound.chars().collect();
            for _ in 0..random.gen_range(1..=3) {
                let start = random.gen_range(0..=letters.len());
                let end = letters.len().min(start + random.gen_range(0..3));
                letters.splice(start..end, pieces.choose(&mut random).unwrap().chars());
            }
            let text = String::from_iter(letters);
            let map = colours::from_map("m", &text).or_else(|_| colours::from_kfr(&kfr::keys("k", &text)));
            let coloured =
                map.map(|map| wide_frame().max_iter(3).colour_map(map).build().unwrap().colouring());
            if ending == "map" { coloured.is_ok() } else { scene(ending, &text).is_ok() }
        };
        let taken = (0..2500).map(is_taken).filter(|&is_taken| is_taken).count();
        assert!((50..2450).contains(&taken), "{ending}: {taken}");
    }
}
