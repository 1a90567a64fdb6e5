//! The examples of `docs/guides/drivers.md`.

use super::{PYTHON, WARNINGS, generated};

const PAGE: &str = include_str!("../../../docs/guides/drivers.md");

fn example(language: &str) -> &'static str {
    PAGE.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn the_c_example_starts_a_frame_and_aborts_it_if_it_never_ends() {
    let sandbox = generated("");
    let main = r#"
        int main(void) {
            static uint32_t words[1024];
            static mandelpipe_dwell_t frame[HEIGHT][WIDTH];
            frame[3][5] = 7;
            if (dwell((const char *)frame, 5, 3) != 7) return 1;
            words[MANDELPIPE_MAGIC / 4] = MANDELPIPE_MAGIC_VALUE, words[MANDELPIPE_SHAPE / 4] = MANDELPIPE_SHAPE_VALUE;
            words[MANDELPIPE_NUMBERS / 4] = MANDELPIPE_NUMBERS_VALUE, words[MANDELPIPE_BUS / 4] = MANDELPIPE_BUS_VALUE;
            words[MANDELPIPE_CONTROL / 4] = MANDELPIPE_CONTROL_IDLE_MASK;
            return draw(words, 64) != MANDELPIPE_ERROR_TIMEOUT || words[MANDELPIPE_ABORT / 4] != 1;
        }"#;
    sandbox.write("main.c", format!("{}{main}\n", example("c")));
    sandbox.shell(&format!("cc -std=c99 {WARNINGS} main.c firmware/*.c && ./a.out")).ok();
}

#[test]
fn the_python_example_prints_what_it_says() {
    let sandbox = generated("");
    let pynq = "
import numpy
from mandelpipe_driver import IDENTITY, IDLE, Register

WORDS = {name.offsets[0]: word for name, word in (IDENTITY | {Register.CONTROL: IDLE, Register.CYCLES: 1}).items()}

class Overlay:
    def __init__(self, path): self.mandelpipe_0 = self
    def read(self, offset): return WORDS.get(offset, 0)
    def write(self, offset, value): pass

class Buffer(numpy.ndarray):
    device_address = 0
    flush = invalidate = lambda self: None

allocate = Buffer
";
    sandbox.write("pynq.py", pynq);
    sandbox.write("main.py", example("python"));
    let printed = sandbox.shell(&format!("{PYTHON} main.py")).ok().stdout;
    assert_eq!(printed, example("python").rsplit("# ").next().unwrap());
}

#[test]
fn it_names_every_error() {
    let header = generated("").read("firmware/mandelpipe_driver.h");
    let names: Vec<_> =
        header.lines().filter_map(|line| line.strip_prefix("    MANDELPIPE_ERROR_")).collect();
    assert!(names.len() > 20);
    for name in names {
        assert!(PAGE.contains(&format!("`{}`", name.trim_end_matches(','))), "{name}");
    }
}
