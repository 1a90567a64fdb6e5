//! The page, in Chromium. Each case is a function of `python/view_page.py`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::board::{Board, built};
use crate::support::{Run, Sandbox, binary, root};

fn case(sandbox: &Sandbox, name: &str) -> Command {
    let mut python = sandbox.command("python3");
    python.arg(root().join("tests/python/view_page.py")).arg(binary()).arg(name);
    python
}

fn holds(name: &str) {
    Run::of(&mut case(&Sandbox::new(), name)).ok();
}

#[test]
fn the_mouse_and_the_keys_move_the_view_and_the_address_follows() {
    holds("gestures");
}

#[test]
fn fingers_drag_and_pinch_on_a_phone() {
    holds("touch");
}

#[test]
fn a_coarse_picture_comes_first_and_stale_strips_are_abandoned() {
    holds("passes");
}

#[test]
fn the_panel_agrees_with_simulate_and_the_png_with_the_copied_command() {
    holds("panel");
}

#[test]
fn each_fault_is_shown_with_its_remedy() {
    holds("faults");
}

#[test]
fn a_board_draws_is_lost_and_is_found_again() {
    let design = "--format q4.8 --units 2 --unroll 1 --bus-bits 32";
    let sandbox = built(&format!("{design} --target ulx3s-85f --clock-mhz 80 --baud 10000000"), |_| ());
    // A pseudo-terminal's name can't be chosen, so the port is a link to it.
    let plug_in = || {
        let board = Board::start(&sandbox, "8 0 0");
        sandbox.shell(&format!("ln -s {} port", board.port)).ok();
        board
    };
    let first = plug_in();
    let mut page =
        case(&sandbox, "board").arg("port").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut asked, mut answer) =
        (BufReader::new(page.stdout.take().unwrap()).lines(), page.stdin.take().unwrap());

    asked.next().expect("the page should draw with the board").unwrap();
    sandbox.shell("rm port").ok();
    first.unplug();
    writeln!(answer).unwrap();
    asked.next().expect("the page should show that the board is lost").unwrap();
    let _second = plug_in();
    writeln!(answer).unwrap();
    assert!(page.wait().unwrap().success());
}
