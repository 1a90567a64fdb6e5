//! `render --backend board`: its pixels, what it puts on the line, and a board that goes away.

use std::thread;
use std::time::Duration;

use super::{Board, built};
use crate::support::{Run, Sandbox, number};

/// Does something to the board once it is well into a long frame.
fn interrupted(sandbox: &Sandbox, mut board: Board, flags: &str, what: fn(Board) -> Option<Board>) -> Run {
    let command = board.render(flags);
    board.count();
    thread::scope(|scope| {
        let render = scope.spawn(|| sandbox.run(&command));
        let mut received = 0;
        while received < 2000 && !render.is_finished() {
            thread::sleep(Duration::from_millis(5));
            received += board.count().bytes_out;
        }
        let _still_there = what(board);
        render.join().unwrap()
    })
}

#[test]
fn a_board_draws_the_cpu_s_pixels_in_few_bytes_whatever_befalls_its_line() {
    let design = "--target ulx3s-85f --format q4.14 --units 2 --unroll 1 --dwell-bits 8 --bus-bits 128";
    let sandbox = built(&format!("{design} --skip interior --clock-mhz 80 --baud 10000000"), |_| ());
    // Six tiles, whose rows end within a beat.
    let scene = "--resolution 410x200 --max-iter 8";
    let mut board = Board::start(&sandbox, "8 0 0");
    let link = board.draws_as_the_cpu(&sandbox, "q4.14", scene, "");
    let counted = board.count();
    assert!(link["bytes_sent"] == counted.bytes_in && link["bytes_received"] == counted.bytes_out, "{link}");
    // At 10,000 baud a byte takes a millisecond. The line adds the replies to the other requests, and padding.
    let modelled = sandbox.json(&format!("simulate {design} {scene} --baud 10000"));
    let dwell_bytes = (modelled["wait_seconds"].as_f64().unwrap() * 1000.0) as u64;
    let expected = dwell_bytes..dwell_bytes + 2000;
    assert!(dwell_bytes < 410 * 200 / 8 && expected.contains(&counted.bytes_out), "{link}, {dwell_bytes}");
    assert!(number(&link["round_trips"]) < 20.0, "{link}");
    sandbox.run(&board.verify(scene)).ok().says("0 of 82,000 pixels differ");
    assert!(expected.contains(&board.count().bytes_out));
    // Tiles side by side. At this rate the host asks for short pieces, and for waits that give up.
    let slow = board.draws_as_the_cpu(&sandbox, "q4.14", "--resolution 9000x3 --max-iter 9", "--baud 9600");
    assert!(number(&slow["round_trips"]) > number(&link["round_trips"]), "{slow}");

    sandbox.run(&board.render("--resolution 4x4")).ok().says("q4.14, max_iter 255").says("round trips");
    sandbox.run(&board.render("--max-iter 256")).exits(2).says("--max-iter 256").says("does at most 255");

    let noisy = Board::start(&sandbox, "8 0 1000");
    let link = noisy.draws_as_the_cpu(&sandbox, "q4.14", "--resolution 410x90 --max-iter 8", "");
    assert!(number(&link["retries"]) > 0.0, "{link}");
    drop(noisy);

    let long = "--resolution 4000x4000 -o lost.png";
    interrupted(&sandbox, board, long, |_| None).exits(3).says("lost the board").says("unplugged");
    let held = |mut board: Board| {
        board.tell('h');
        Some(board)
    };
    interrupted(&sandbox, Board::start(&sandbox, "8 0 0"), long, held).exits(3).says("lost the board");
    assert!(!sandbox.path("lost.png").exists());
}

#[test]
fn a_board_needs_a_port_and_only_renders() {
    let sandbox = Sandbox::new();
    sandbox.run("render --backend board").exits(2).says("--backend board needs --serial");
    sandbox.run("render --backend board --serial none").exits(3).says("can't open the serial port none");
    sandbox.run("render --backend board --serial none --subdivide").exits(2).says("--backend cpu or gpu");
    sandbox.run("render --serial none --resolution 2x2").ok().says("--serial has no effect");
    for command in ["bench --backend board", "simulate --reference board"] {
        sandbox.run(command).exits(2).says("cpu, gpu, hybrid");
    }
}

#[test]
#[ignore = "slow: a 1080p frame, bit by bit"]
fn a_frame_at_1080p_takes_under_four_seconds_of_the_link() {
    let design = "--target ulx3s-85f --format q4.21 --units 2 --unroll 2 --skip all --bus-bits 64";
    let sandbox = built(&format!("{design} --clock-mhz 25"), |_| ());
    let mut board = Board::start(&sandbox, "25 0 0");
    let link = board.draws_as_the_cpu(&sandbox, "q4.21", "--resolution 1920x1080 --span 3", "");
    let counted = board.count();
    println!("{link}, in {} clocks", counted.clocks);
    // A byte takes 10 µs, and a USB adapter up to 16 ms for a turn.
    let seconds =
        (counted.bytes_in + counted.bytes_out) as f64 * 1e-5 + link["round_trips"].as_f64().unwrap() * 0.016;
    assert!(seconds < 4.0, "{seconds}");
}
