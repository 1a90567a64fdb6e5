//! Both drivers write the registers that `generate` gives, and refuse the views that it refuses.

use mandelpipe::{Design, Format};

use super::views::{REFUSALS, View, Views};
use super::{PYTHON, WARNINGS, generated};
use crate::support::Sandbox;

const SOURCES: &str = "-Ifirmware firmware/*.c $tests/firmware/views.c";

/// A folder with random views in `views.bin`.
struct Comparison {
    sandbox: Sandbox,
    design: Design,
    cases: Vec<(View, String)>,
}

impl Comparison {
    fn new(flags: &str, count: usize) -> Self {
        let words: Vec<_> = flags.split_whitespace().collect();
        let set =
            |builder: mandelpipe::DesignBuilder, flag: &[&str]| builder.parameter(&flag[0][2..], flag[1]);
        let design = words.chunks(2).try_fold(Design::builder(), set).unwrap().build().unwrap();
        let mut views = Views::new(&design, design.format().bits().into());
        let with_answer = |view: View| {
            let expected = view.expected(&design);
            (view, expected)
        };
        let cases: Vec<_> = (0..count).map(|_| with_answer(views.next())).collect();

        let taken = cases.iter().filter(|(_, expected)| expected.contains(' ')).count();
        assert!(taken > count / 5, "{design} takes only {taken} of {count} views");
        let applies = |name: &&str| !design.is_stream() || !["BASE", "STRIDE", "ADDRESS"].contains(name);
        for name in REFUSALS.map(|(_, name)| name).into_iter().filter(applies) {
            assert!(cases.iter().any(|(_, expected)| expected == name), "{design} never gives {name}");
        }
        let sandbox = generated(flags);
        sandbox.write("views.bin", cases.iter().flat_map(|(view, _)| view.record()).collect::<Vec<_>>());
        Self { sandbox, design, cases }
    }

    /// The command prints a line for each view: its writes, and then any error's name or C's number for it.
    fn holds_for(&self, command: &str) {
        let header = self.sandbox.read("firmware/mandelpipe_driver.h");
        let names = header.lines().filter_map(|line| line.strip_prefix("    MANDELPIPE_ERROR_"));
        let names: Vec<_> = names.map(|name| name.trim_end_matches(',')).collect();
        let printed = self.sandbox.shell(&format!("{command} <views.bin")).ok().stdout;
        assert_eq!(printed.lines().count(), self.cases.len());
        for (line, (view, expected)) in printed.lines().zip(&self.cases) {
            let found = usize::from_str_radix(line.trim(), 16).map_or(line, |error| names[error - 1]);
            assert_eq!(found, expected, "{command}\n{}\n{view:?}", self.design);
        }
    }

    fn holds_for_c(&self, compiler: &str) {
        self.holds_for(&format!("{compiler} {WARNINGS} {SOURCES} && ./a.out"));
    }

    fn holds_for_both_drivers(&self) {
        self.holds_for_c(
            "cc -std=c99 -O1 -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all",
        );
        self.holds_for(&format!("{PYTHON} $tests/python/driver_views.py"));
    }
}

#[test]
fn in_floating_point() {
    for flags in [
        "--format f32",
        "--format f64 --addr-bits 64 --bus-bits 512 --dwell-bits 32",
        "--format f32 --port stream",
    ] {
        Comparison::new(flags, 8000).holds_for_both_drivers();
    }
}

/// An anchor ends with a word in q4.12, and a constant in q4.28. The limbs have no bit to spare in q4.26.
#[test]
fn in_fixed_point() {
    for flags in [
        "--format q4.8 --schedule line --dwell-bits 8 --addr-bits 24 --bus-bits 32",
        "--format q4.12 --addr-bits 33",
        "--format q4.28 --port stream",
        "--format q4.26 --addr-bits 63",
        "--format q4.60 --bus-bits 1024",
        "--format q4.61",
        "--format q4.508 --port stream",
    ] {
        Comparison::new(flags, 4000).holds_for_both_drivers();
    }
}

#[test]
fn with_fused_multiply_add_and_fast_math() {
    for format in ["f32", "f64", "q4.60"] {
        // Linked apart, since -ffast-math would also make the processor flush subnormals.
        let compile =
            format!("c++ -x c++ -O3 -march=native -ffast-math -ffp-contract=fast {WARNINGS} -c {SOURCES}");
        Comparison::new(&format!("--format {format}"), 8000)
            .holds_for(&format!("{compile} && c++ *.o && ./a.out"));
    }
}

#[test]
#[ignore = "slow: 450,000 views"]
fn in_every_narrow_format_and_some_wide_ones() {
    for format in Format::all().filter(|format| format.bits() <= 66 || format.bits() % 29 == 0) {
        let count = if matches!(format, Format::Fixed(_)) { 5000 } else { 50_000 };
        Comparison::new(&format!("--format {format}"), count).holds_for_both_drivers();
    }
}

#[test]
#[ignore = "slow: needs QEMU"]
fn on_emulated_32_bit_processors() {
    for format in ["f32", "f64", "q4.14", "q4.60", "q4.200"] {
        let comparison = Comparison::new(&format!("--format {format} --addr-bits 40"), 20_000);
        for (compiler, emulator) in [
            ("arm-none-eabi-gcc -march=armv7-a -mfloat-abi=soft", "qemu-arm"),
            ("arm-none-eabi-gcc -march=armv7-a -mfloat-abi=hard -mfpu=vfpv4", "qemu-arm"),
            ("riscv64-unknown-elf-gcc -march=rv32i -mabi=ilp32", "qemu-riscv32"),
            ("riscv64-unknown-elf-gcc -march=rv32imafdc -mabi=ilp32d", "qemu-riscv32"),
        ] {
            let flags = "-O2 -ffreestanding -nostdlib -Wl,--no-relax $tests/firmware/bare_linux.c";
            comparison.holds_for(&format!("{compiler} {flags} {SOURCES} -lgcc && {emulator} a.out"));
        }
    }
}

#[test]
fn a_view_has_the_documented_defaults() {
    let main = r#"
        #include <stdio.h>
        #include "mandelpipe_driver.h"
        static void show(void *context, uint32_t at, uint32_t word) { printf("[%u,%u]", at, word); }
        int main(void) {
            mandelpipe_device_t device = {.write = show};
            mandelpipe_view_t view;
            for (size_t n = 0; n < sizeof view; n++) ((char *)&view)[n] = 1;
            mandelpipe_default_view(&view, 97, 61);
            return mandelpipe_set_view(&device, &view);
        }"#;
    for design in ["--format f64", "--format q4.21 --dwell-bits 8"] {
        let sandbox = generated(design);
        let writes = |scene: &str| {
            let json = sandbox.json(&format!("generate --config design.toml --out . {scene}"));
            json["writes"].as_array().unwrap().iter().map(ToString::to_string).collect::<String>()
        };
        sandbox.write("main.c", main);
        let in_c = sandbox.shell("cc -Ifirmware main.c firmware/*.c && ./a.out").ok();
        assert_eq!(in_c.stdout, writes("--resolution 97x61 --span 3"));
        for (fields, scene) in
            [("", "--base 0"), ("julia=(0.3, 0.1)", "--julia 0.3,0.1"), ("span=1", "--span 1")]
        {
            let program = format!(
                "from mandelpipe_driver import *; from driver_views import Recorder; port = Recorder(); \
                 Core(port).set_view(View({fields})); print(*(f'[{{a}},{{w}}]' for a, w in port.writes), sep='')"
            );
            let in_python =
                sandbox.shell(&format!("cp $tests/python/driver_views.py .; {PYTHON} -c \"{program}\""));
            assert_eq!(in_python.ok().stdout.trim(), writes(scene), "{scene}");
        }
    }
}

#[test]
fn a_single_pixel_whose_step_is_too_small_for_every_format_is_refused() {
    let generate = "generate --out . --format q4.8 --resolution 1x1 --span 1e-200";
    Sandbox::new().run(generate).exits(2).says("rounds to 0 in q4.8; the view is too deep for any format");
}
