//! Faults that are planted in a board's Verilog, each of which `verify --video` must find.

use crate::support::Sandbox;

/// A fault is its module, the text that it replaces, its own, and what `verify` must say.
fn finds(board: &str, flags: &str, [module, right, wrong, said]: [&str; 4]) {
    let (sandbox, scene) = (Sandbox::new(), "--max-iter 4");
    sandbox.run(&format!("generate --target {board} --video 640x480 --video-rows 4 --format q4.14 --units 1 --clock-mhz 25 {scene} --out .")).ok();
    sandbox.edit(&format!("board/mandelpipe_{module}.v"), right, wrong);
    sandbox.run(&format!("verify --rtl . {scene} {flags}")).exits(1).says(said);
}

#[test]
fn a_sync_pulse_that_is_a_clock_too_long_is_found() {
    finds(
        "basys3",
        "",
        [
            "scanout",
            "X_ENDS_SYNC = 10'd94",
            "X_ENDS_SYNC = 10'd95",
            "the horizontal sync is not off at clock 752",
        ],
    );
}

#[test]
#[ignore = "slow: a simulated board for each"]
fn each_fault_between_the_buttons_and_the_pins_is_found() {
    for fault in [
        ["scanout", "LAST_LINE = 10'd524", "LAST_LINE = 10'd523", "the blanking is not black"],
        ["scanout", "LAST_OF_SYNC = 10'd491", "LAST_OF_SYNC = 10'd492", "the vertical sync is not off"],
        [
            "board",
            "assign video_hsync = hsync;",
            "assign video_hsync = ~hsync;",
            "the horizontal sync is not on",
        ],
        ["board", ".CLKOUT0_DIVIDE_F(45.0)", ".CLKOUT0_DIVIDE_F(44.0)", "the pixel clock is 25.7"],
        ["board", ".race_echo(echo_seen)", ".race_echo(1'b0)", "row 0 was late"],
        ["shade_writer", "LAST_FREE_ROW = 10'd3", "LAST_FREE_ROW = 10'd4", "pixels differ on the screen"],
    ] {
        finds("basys3", "", fault);
    }
    finds(
        "basys3",
        "--press left",
        [
            "buttons",
            "SETTLING_CLOCKS = 17'd125000",
            "SETTLING_CLOCKS = 17'd20",
            "pixels differ on the screen",
        ],
    );
    for fault in [
        ["tmds_encoder", "disparity <= 5'd0;", "disparity <= 5'd1;", "doesn't balance"],
        ["tmds_encoder", "5'd4 < data_ones", "5'd3 < data_ones", "fewest transitions"],
        ["tmds_serialiser", "CLOCK_SYMBOL = 10'h01f", "CLOCK_SYMBOL = 10'h017", "the clock lane has"],
        ["board", "{vsync, hsync}", "{hsync, vsync}", "sync is not"],
    ] {
        finds("ulx3s-85f", "", fault);
    }
    for fault in [
        ["transmitter_setup", "SET_41 = 16'h4110", "SET_41 = 16'h4150", "register 0x41 was not set"],
        ["transmitter_setup", "ADDRESS = 8'h72", "ADDRESS = 8'h7a", "is not a write of one register at 0x72"],
        ["transmitter_setup", "LAST_CLOCK = 6'd62", "LAST_CLOCK = 6'd30", "after less than"],
    ] {
        finds("de10-nano", "", fault);
    }
}
