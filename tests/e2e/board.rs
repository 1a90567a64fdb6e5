//! `verify --serial` and `render --backend board` against the Verilated board tops, each on a pseudo-terminal.

mod rendering;

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::Value;

use crate::support::{Sandbox, number};

/// Generates a board's folder, lets `edit` change it, and builds its top.
pub fn built(flags: &str, edit: impl Fn(&Sandbox)) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out design {flags}")).ok();
    edit(&sandbox);
    build_terminal(&sandbox, "$tests/board/primitives.v design/board/*.v design/rtl/*.v");
    sandbox
}

/// Builds the board top among these Verilog files, for [`Board::start`].
pub fn build_terminal(sandbox: &Sandbox, files: &str) {
    // The stand-ins for PLLs and for a screen aren't lint-clean. The shells under them are, as other tests hold.
    let build = "verilator --cc --exe --build -Wno-fatal --x-initial unique --top-module mandelpipe_board -o terminal \
                 -MAKEFLAGS OPT_GLOBAL=-O0 -MAKEFLAGS VM_PARALLEL_BUILDS=0";
    sandbox.shell(&format!("{build} {files} $tests/board/terminal.cpp")).ok();
}

/// A running board. It stops when it is dropped, since that closes its input.
pub struct Board {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
    pll_mhz: f64,
    pub port: String,
}

/// What went over a board's pins.
#[derive(Debug)]
struct Counted {
    bytes_in: u64,
    bytes_out: u64,
    /// From the first byte to the last.
    clocks: u64,
}

impl Board {
    /// The arguments are those of `terminal.cpp`.
    pub fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut command = sandbox.command(sandbox.path("obj_dir/terminal"));
        command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let words: Vec<_> = lines
            .by_ref()
            .take(2)
            .map(|line| line.unwrap().split_whitespace().nth(1).unwrap().to_string())
            .collect();
        Self { process, lines, pll_mhz: words[0].parse().unwrap(), port: words[1].clone() }
    }

    /// Ends it, and its port with it, as pulling the cable would.
    pub fn unplug(self) {}

    /// Gives `terminal.cpp` one of its commands.
    fn tell(&mut self, command: char) {
        write!(self.process.stdin.as_ref().unwrap(), "{command}").unwrap();
    }

    /// Since the last count.
    fn count(&mut self) -> Counted {
        self.tell('c');
        let line = self.lines.next().unwrap().unwrap();
        let numbers: Vec<_> = line.split(' ').map(|number| number.parse().unwrap()).collect();
        Counted { bytes_in: numbers[0], bytes_out: numbers[1], clocks: numbers[2] }
    }

    /// Renders a scene, which is not told the board's format, and gives the link's figures.
    pub fn draws_as_the_cpu(&self, sandbox: &Sandbox, format: &str, scene: &str, flags: &str) -> Value {
        let json = sandbox.json(&self.render(&format!("{scene} {flags} -o drawn.raw")));
        sandbox
            .shell(&format!(
                "$mandelpipe render --format {format} {scene} -o cpu.raw && cmp cpu.raw drawn.raw"
            ))
            .ok();
        json["link"].clone()
    }

    fn render(&self, flags: &str) -> String {
        format!("render --backend board --serial {} {flags}", self.port)
    }

    pub fn verify(&self, flags: &str) -> String {
        format!("verify --serial {} {flags}", self.port)
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.process.wait().unwrap();
    }
}

#[test]
fn the_ulx3s_draws_a_frame_larger_than_its_buffer_and_survives_a_bad_line() {
    let design =
        "--target ulx3s-85f --format q4.14 --units 3 --unroll 2 --dwell-bits 32 --bus-bits 64 --counters";
    let sandbox = built(&format!("{design} --clock-mhz 80 --baud 10000000"), |sandbox| {
        // As a block RAM may, the tile buffer gives nonsense when it is read as it is written.
        let read = "fetched <= beats[host_address[12:1]]";
        let collides = "writing && write_addr == host_address[12:1]";
        sandbox.edit("design/board/mandelpipe_tile.v", read, &format!("{read} ^ {{64{{{collides}}}}}"));
    });

    let board = Board::start(&sandbox, "8 0 0");
    assert_eq!(board.pll_mhz, 80.0);
    // 35 KB, in two tiles.
    let scene = "--resolution 131x67 --max-iter 40";
    sandbox
        .run(&board.verify(&format!("--rtl design {scene} -o board.raw")))
        .ok()
        .says("0 of 8,777 pixels differ");
    sandbox
        .shell(&format!("$mandelpipe render --format q4.14 {scene} -o cpu.raw && cmp cpu.raw board.raw"))
        .ok();
    // The counters are summed over the tiles, whose laps are the whole frame's.
    let [counted, simulated] = [board.verify(scene), format!("simulate {design} {scene}")]
        .map(|command| sandbox.json(&command)["stages"]["calculate"].clone());
    assert!(
        number(&counted["busy"]) == number(&simulated["busy"]) && counted["blocked"].is_u64(),
        "{counted}, {simulated}"
    );
    sandbox.run(&board.verify("--random 3")).ok().says("3 x 2 ring, q4.14").says("0 of 3 scenes failed");
    sandbox.write("place.kfr", "Re: 0\nIm: 1\nZoom: 8\nIterations: 9\n");
    sandbox.run(&board.verify("--location place.kfr --resolution 4x4 --report place.html")).ok();
    assert!(
        sandbox.read_page("place.html").contains("--center 0,1 --span 0.5 "),
        "the command has the location's view"
    );
    // A board can't tell its core's name, so none is held against it.
    sandbox.run(&board.verify("--name other --resolution 4x4")).ok();
    sandbox.run(&board.verify("--format f32")).exits(2).says("--format f32: the board holds another design");
    board.draws_as_the_cpu(&sandbox, "q4.14", scene, "");
    sandbox.run(&board.render("--format f32")).exits(2).says("--format f32").says("computes in q4.14");
    board.unplug();

    let noisy = Board::start(&sandbox, "8 0 150");
    let json = sandbox.json(&noisy.verify("--resolution 30x20 --julia -0.4,0.6"));
    assert!(json["mismatches"] == 0 && number(&json["retries"]) > 5.0, "{json}");
    drop(noisy);

    let held_in_reset = Board::start(&sandbox, "8 1 0");
    sandbox.run(&held_in_reset.verify("")).exits(3).says("is silent").says("--baud").says("try the second");
    sandbox.write("notes.txt", "");
    sandbox.run("verify --serial notes.txt").exits(3).says("it is not a device");
    sandbox.run("verify --serial no-such-port").exits(3).says("can't open the serial port no-such-port");
}

#[test]
#[ignore = "slow: floating point behind a slow serial line"]
fn the_arty_copes_with_a_host_whose_rate_is_off() {
    let design = "--target arty-a7-35 --format f32 --units 1 --unroll 1 --dwell-bits 8 --bus-bits 1024";
    let sandbox = built(&format!("{design} --clock-mhz 133.33 --baud 6666000"), |_| ());
    for clocks_per_bit in [19.6, 20.4] {
        let board = Board::start(&sandbox, &format!("{clocks_per_bit} 1 0"));
        assert!((board.pll_mhz - 400.0 / 3.0).abs() < 1e-3);
        // Dwells of 192 and 219 are the framing's own bytes.
        for max_iter in [192, 219] {
            let json = sandbox.json(&board.verify(&format!("--resolution 9x4 --max-iter {max_iter}")));
            assert!(
                json["mismatches"] == 0 && json["rtl_cycles"].as_u64().unwrap() > max_iter * 20,
                "{json}"
            );
        }
    }
}

#[test]
fn faults_on_a_de10_are_found() {
    let design =
        "--target de10-nano --format q4.8 --units 1 --unroll 1 --bus-bits 32 --clock-mhz 60 --baud 7500000";
    let sandbox = built(design, |sandbox| {
        // The last row is dropped, so a frame of one row never ends.
        let rows = "assign frame_rows = height[16:0]";
        sandbox.edit("design/rtl/mandelpipe_planner.v", rows, &format!("{rows} - 17'd1"));
    });
    let board = Board::start(&sandbox, "8 1 0");
    assert_eq!(board.pll_mhz, 60.0);
    sandbox
        .run(&board.verify("--resolution 4x1 --max-iter 3"))
        .exits(1)
        .says("the design did not finish within");
    let run = sandbox.run(&board.verify("--resolution 7x6 -o board.png")).exits(1);
    run.says("7 of 42 pixels differ").says("at x=0, y=5: expected 0, never written");
    assert!(!sandbox.path("board.png").exists());
}

#[test]
fn the_shell_is_clean_verilog() {
    for bus in ["--bus-bits 32 --addr-bits 16", "--bus-bits 1024 --addr-bits 64"] {
        let sandbox = Sandbox::new();
        sandbox
            .run(&format!("generate --out . --target ulx3s-85f --format q4.8 --units 1 --unroll 1 {bus}"))
            .ok();
        sandbox.shell("rm board/*_board.v; verilator --lint-only -Wall --top-module mandelpipe_shell board/*.v rtl/*.v").ok();
    }
}
