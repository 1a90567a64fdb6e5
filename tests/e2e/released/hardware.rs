//! The Verilog's ports, the register map, the C headers and the serial protocol.

use mandelpipe::Design;
use mandelpipe_hdl::registers::{ALL, Access};

use super::{record, rows};
use crate::board::{Board, built};
use crate::support::Sandbox;

/// The folder that the records of ports and C names were taken from.
fn generated() -> Sandbox {
    let sandbox = Sandbox::new();
    let design = "--target arty-a7-35 --format f32 --units 1 --unroll 4 --bus-bits 128 --addr-bits 40";
    sandbox.run(&format!("generate --out . --resolution 5x4 {design}")).ok();
    sandbox.run("generate --out stream --name stream --port stream --units 1 --bus-bits 64").ok();
    sandbox
}

#[test]
fn the_core_and_the_board_top_keep_their_ports() {
    let sandbox = generated();
    for released in record("ports.txt").split("module ").skip(1) {
        let (module, ports) = released.split_once('\n').unwrap();
        let file = format!("$(find . -name {module}.v)");
        let list = format!("yosys -q -p \"read_verilog {file}; tee -q -o now.txt portlist {module}\"");
        sandbox.shell(&list).ok();
        let now = sandbox.read("now.txt");
        for port in ports.trim().lines() {
            assert!(now.lines().any(|line| line == port), "{module} has lost {port}");
        }
    }
}

#[test]
fn the_registers_keep_their_places_and_fields() {
    for [name, offset, access, widths @ .., fields] in rows::<8>("registers.tsv") {
        let register = ALL.iter().find(|register| register.name == name).expect(&name);
        let place = [format!("0x{:02X}", register.address), format!("{:?}", register.access)];
        assert_eq!(place, [offset, access], "{name}");
        for (format, width) in ["f32", "f64", "q4.8", "q4.60"].into_iter().zip(widths) {
            let design = Design::builder().format(format.parse().ok()).build().unwrap();
            let (released, now) = (width.parse().unwrap(), register.bits(&design));
            // A register of flags may gain some.
            assert!(now == released || (now > released && register.access != Access::Argument), "{name}");
        }
        let now = register.fields.iter().map(|field| match field.bits {
            1 => format!("{}={}", field.name, field.bit),
            bits => format!("{}={}:{}", field.name, field.bit + bits - 1, field.bit),
        });
        let now: Vec<_> = now.chain(["-".into()]).collect();
        assert!(fields.split(' ').all(|field| now.iter().any(|now| now == field)), "{name}: {now:?}");
    }
}

/// The widths are those of `q4.508`.
#[test]
fn the_counters_and_the_wide_numbers_keep_their_places() {
    let design = Design::builder().format("q4.508".parse().ok()).counters(true).build().unwrap();
    for [name, offset, bits] in rows("optional-registers.tsv") {
        let register = ALL.iter().find(|register| register.name == name).expect(&name);
        assert_eq!([format!("0x{:X}", register.address), register.bits(&design).to_string()], [offset, bits]);
    }
}

/// Uses each function, type and object of the headers by its type.
const FIRMWARE: &str = r#"
#include "mandelpipe_scene.h"
int (*const is_this_design)(const volatile uint32_t *) = mandelpipe_is_this_design;
void (*const load)(volatile uint32_t *, const mandelpipe_write_t *, size_t) = mandelpipe_load;
void (*const start)(volatile uint32_t *, uint64_t) = mandelpipe_start;
uint32_t (*const wait)(const volatile uint32_t *) = mandelpipe_wait;
const mandelpipe_write_t own = {MANDELPIPE_WIDTH, 5}, (*const scene)[MANDELPIPE_SCENE_WRITES] = &mandelpipe_scene;
const uint32_t *const members[] = {&own.offset, &own.value};
mandelpipe_dwell_t frame[4];
uint16_t *const dwells = frame;
_Static_assert(offsetof(mandelpipe_write_t, value) == 4, "");
"#;

#[test]
fn the_headers_keep_their_names_and_values() {
    let sandbox = generated();
    let macros = record("header.txt");
    let macros: String = macros.lines().map(|holds| format!("_Static_assert({holds}, \"\");\n")).collect();
    sandbox.write("main.c", format!("{FIRMWARE}{macros}"));
    sandbox.shell("cc -std=c11 -Wall -Wextra -pedantic -Werror -Ifirmware -c main.c").ok();
}

#[test]
fn a_board_answers_the_same_bytes() {
    let sandbox = Sandbox::new();
    let design = "--format q4.8 --units 1 --unroll 1 --bus-bits 256 --clock-mhz 80 --baud 10000000";
    sandbox.run(&format!("generate --out . --target ulx3s-85f {design}")).ok();
    let exchanges = rows("serial.tsv");
    let requests = exchanges.iter().flat_map(|[_, request, _]| hex::decode(request).unwrap());
    sandbox.write("requests.hex", requests.map(|byte| format!("{byte:02x}\n")).collect::<String>());
    let sources = "$tests/released/serial.v $tests/board/primitives.v board/*.v rtl/*.v";
    let run = sandbox
        .shell(&format!("iverilog -g2005 -s serial -o run {sources} && vvp -n run | grep -v ' '"))
        .ok();
    let replies: Vec<_> = exchanges.iter().map(|[_, _, reply]| reply.trim_matches('-')).collect();
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), replies);
}

#[test]
fn a_board_draws_and_counts_its_traffic() {
    let design = "--format q4.8 --units 1 --unroll 1 --bus-bits 32 --clock-mhz 80 --baud 10000000";
    let sandbox = built(&format!("--target ulx3s-85f {design}"), |_| ());
    let board = Board::start(&sandbox, "8 0 0");
    let link = board.draws_as_the_cpu(&sandbox, "q4.8", "--resolution 130x130 --max-iter 4", "");
    let [sent, received, round_trips, retries] =
        ["bytes_sent", "bytes_received", "round_trips", "retries"].map(|key| link[key].as_u64().expect(key));
    // Each round trip has a request and a reply, and the dwells come compressed.
    assert!(round_trips > 0 && sent > round_trips && retries == 0, "{link}");
    assert!((round_trips..2 * 130 * 130).contains(&received), "{link}");
    sandbox.run(&board.verify("--resolution 9x7")).ok().says("0 of 63 pixels differ");
}
