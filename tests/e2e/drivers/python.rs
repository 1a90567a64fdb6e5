//! The generated Python in linters and on fake cores, and both drivers on the Verilog in cocotb.

use super::{PYTHON, VARIETY, generated, is_golden};
use crate::support::Sandbox;

#[test]
fn it_passes_ruff_and_mypy_under_any_name() {
    let sandbox = Sandbox::new();
    let longest = "n".repeat(64);
    let names: [_; VARIETY.len()] = ["mandelpipe", "lambda", "numpy", "None", "decimal", &longest];
    for (flags, name) in VARIETY.into_iter().zip(names) {
        sandbox.run(&format!("generate --out {name}_core {flags} --name {name}")).ok();
        let ruff = "ruff check --no-cache . && ruff format --no-cache --check .";
        sandbox.shell(&format!("cd {name}_core && {ruff} && {PYTHON} -c 'import {name}_driver'")).ok();
    }
    // LiteX and cocotbext-axi have no types.
    sandbox.write(
        "mypy.ini",
        "[mypy]\n[mypy-litex.*,litedram.*,migen.*,cocotbext.*]\nignore_missing_imports = True\n",
    );
    sandbox.shell("mypy --strict --cache-dir /dev/null */python/*.py */litex/*.py */sim/*.py").ok();
}

#[test]
fn a_missing_or_wrong_core_and_bad_input_give_clear_errors() {
    let sandbox = generated("");
    let program = r#"
import numpy as np
from driver_views import Recorder
from mandelpipe_driver import *

def tell(action):
    try:
        action()
    except (DriverError, TypeError) as error:
        print(error)

port = Recorder()
core, good = Core(port), port.words
for word in [0, 0xFFFFFFFF]:
    port.words = dict.fromkeys(range(0, 4096, 4), word)
    tell(lambda: Core(port))
    tell(lambda: core.wait(0.01))
    tell(lambda: core.abort(0.01))
for offset in list(good)[1:]:
    port.words = good | {offset: good[offset] ^ 1}
    tell(lambda: Core(port))

port.writes = []
tell(lambda: core.set_view(View(corners=(0, 0, 1, 1), span=1)))
tell(lambda: core.set_view(View(crop=(-1, 0, 2, 2))))
tell(lambda: core.set_view(View(max_iter=-1)))
tell(lambda: core.set_view(View(max_iter=2.5)))
tell(lambda: core.set_view(View(), base=-16))
tell(lambda: core.set_view(View(height=1), stride=1 << 32))
tell(lambda: core.render(View(), base=64))
tell(lambda: core.render(View(), port))
assert port.writes == []

# PYNQ takes no other type than int, and NumPy's numbers must not be computed with.
core.set_view(View(width=np.uint8(201), span=np.float32(0.75), max_iter=np.int8(9)), np.uint64(64))
from_numpy, port.writes = port.writes, []
core.set_view(View(width=201, span=0.75, max_iter=9), 64)
assert from_numpy == port.writes and {type(n) for write in from_numpy for n in write} == {int}
"#;
    sandbox.write("main.py", program);
    let said = sandbox.shell(&format!("cp $tests/python/driver_views.py . && {PYTHON} main.py")).ok().stdout;
    let (nothing, late, other) = ("no core answers", "within the time limit", "another design");
    let expected = [
        &[nothing, late, late, nothing, nothing, nothing, other, other, other][..],
        &[
            "corners can't",
            "the crop must",
            "0 to 65535",
            "as an integer",
            "32 address bits",
            "the stride must",
            "both memory and base",
            "both memory and base",
        ],
    ];
    assert_eq!(said.lines().count(), expected.concat().len(), "{said}");
    assert!(said.lines().zip(expected.concat()).all(|(line, words)| line.contains(words)), "{said}");
}

#[test]
fn neither_driver_gives_counters_for_a_frame_that_it_did_not_start() {
    let sandbox = generated("--counters");
    let python = "from mandelpipe_driver import *; from driver_views import Recorder; port = Recorder(); \
                  port.words |= {0: IDLE, Register.CYCLES.offsets[0]: 9}; port.read = lambda at: port.words.get(at, 0); \
                  core = Core(port); core.wait(); print('ended'); core.counters()";
    let run = sandbox.shell(&format!("cp $tests/python/driver_views.py . && {PYTHON} -c \"{python}\""));
    run.exits(1).says("ended\n").says("did not start it");
    let c = r#"
        #include "mandelpipe_driver.h"
        int main(void) {
            static uint32_t words[1024] = {MANDELPIPE_CONTROL_IDLE_MASK, [MANDELPIPE_CYCLES / 4] = 9};
            mandelpipe_device_t device = {.registers = words};
            mandelpipe_counters_t counters;
            return mandelpipe_finish(&device, 0) || mandelpipe_read_counters(&device, &counters) != MANDELPIPE_ERROR_NO_FRAME;
        }"#;
    sandbox.write("main.c", c);
    sandbox.shell("cc -Ifirmware main.c firmware/*.c && ./a.out").ok();
}

/// Runs `driver_bench.py`, which says what it needs.
fn in_cocotb(design: &str) -> Sandbox {
    let cramped = "--units 2 --unroll 1 --bus-bits 32 --pipe-depth 2 --reorder-depth 16";
    let sandbox = generated(&format!("--counters {cramped} {design}"));
    // Four bytes in ten clocks.
    let memory = "--clock-mhz 200 --memory-gbps 0.08 --memory-latency 20";
    let simulated = sandbox
        .json(&format!("simulate --config design.toml --resolution 37x9 --span 3 --max-iter 6 {memory}"));
    // The driver could mix up two counts that were equal.
    let stages = simulated["stages"].as_object().unwrap().values();
    let mut counts: Vec<_> = stages
        .flat_map(|stage| [&stage["starved"], &stage["blocked"]])
        .map(|n| n.as_u64().unwrap())
        .collect();
    counts.sort();
    assert!(counts[0] > 0 && counts.windows(2).all(|pair| pair[0] != pair[1]), "{simulated}");
    sandbox.write("simulated.json", simulated.to_string());
    sandbox.shell("cc -O2 -shared -fPIC -Ifirmware firmware/*.c $tests/firmware/bench.c -o driver.so").ok();
    sandbox.shell(&format!("{PYTHON} $tests/python/driver_bench.py")).ok();
    sandbox
}

#[test]
fn both_drivers_run_the_verilog_and_python_gets_golden_pixels() {
    let sandbox = in_cocotb("--burst-beats 2");
    is_golden(
        &sandbox,
        "memory.raw",
        "--resolution 64x64 --view -4,-4,4,4 --radius 4 --max-iter 20 --format f32",
    );
    is_golden(&sandbox, "pynq.raw", "--resolution 37x5 --max-iter 1 --format f32 --center -0.75,0 --span 3");
}

#[test]
fn both_drivers_run_a_stream() {
    in_cocotb("--port stream --format q4.14 --row-buffer 16");
}
