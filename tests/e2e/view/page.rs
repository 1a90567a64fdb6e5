//! The page, in Chromium. Each case is a function in `python/view_cases`.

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
    holds("moving.gestures");
}

#[test]
fn fingers_drag_and_pinch_on_a_phone() {
    holds("moving.touch");
}

#[test]
fn a_coarse_picture_comes_first_and_stale_strips_are_abandoned() {
    holds("waiting.passes");
}

#[test]
fn the_panel_agrees_with_simulate_and_the_png_with_the_copied_command() {
    holds("panel.panel");
}

#[test]
fn each_fault_is_shown_with_its_remedy() {
    holds("faults.faults");
}

#[test]
fn after_the_wheel_the_keys_move_the_picture_and_not_a_field() {
    holds("moving.focus");
}

#[test]
fn a_gesture_outlives_a_reload_or_back_that_follows_at_once() {
    holds("moving.history");
}

#[test]
fn an_address_is_read_as_it_was_meant() {
    holds("moving.address");
}

#[test]
fn the_julia_set_is_that_of_a_point_that_the_user_chose_or_can_see() {
    holds("julia.choosing");
}

#[test]
fn leaving_a_julia_set_returns_to_the_view_that_was_left() {
    holds("julia.leaving");
}

#[test]
fn forty_double_clicks_on_the_edge_show_detail_at_every_step() {
    holds("defaults.double_clicks");
}

#[test]
fn the_page_the_command_and_the_png_have_autos_choices() {
    holds("defaults.chosen_values");
}

#[test]
fn the_whole_set_is_shown_in_a_window_of_any_shape() {
    holds("defaults.whole_set");
}

#[test]
fn a_draft_in_f64_comes_before_a_picture_in_a_wide_format() {
    holds("waiting.draft");
}

#[test]
fn slow_work_shows_a_sign_and_can_be_cancelled() {
    holds("waiting.slow_view");
}

#[test]
fn a_slow_save_shows_progress_lets_the_page_draw_and_can_be_cancelled() {
    holds("waiting.slow_save");
}

#[test]
fn the_panel_models_a_default_design_that_fits_the_target() {
    holds("panel.default_design");
}

#[test]
fn a_small_screen_can_close_the_panel_and_no_field_is_clipped_or_moves() {
    holds("panel.small_screens");
}

#[test]
fn a_view_that_cannot_be_drawn_leaves_no_figures_and_nothing_to_save() {
    holds("faults.no_view");
}

#[test]
fn the_page_says_that_the_server_is_lost_and_recovers_by_itself() {
    holds("faults.lost_server");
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
    let mut page = case(&sandbox, "faults.board")
        .arg("port")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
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
