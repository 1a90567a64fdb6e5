//! C headers: the register map, and the values that set up one scene.

use mandelpipe_constraints::text::fill;
use mandelpipe_hdl::registers::{self as reg, Register};
use serde_json::json;

use crate::{Design, Job, Scene};

pub(super) fn header(design: &Design) -> String {
    let register = |register: &Register| {
        let fields = register.fields.iter().map(|field| {
            json!({ "name": field.name, "doc": ascii(field.doc), "bit": field.bit, "mask": hex(field.mask()) })
        });
        json!({
            "name": register.name,
            "doc": ascii(register.doc),
            "address": format!("0x{:02X}u", register.address),
            "bits": register.bits(design),
            "fields": fields.collect::<Vec<_>>(),
        })
    };
    let present = reg::ALL.iter().filter(|register| register.bits(design) > 0);
    let values = json!({
        "design": design.to_string(),
        "registers": present.map(register).collect::<Vec<_>>(),
        "identity": reg::identity(design).map(|(register, value)| (register.name, hex(value))),
        "dwell_bits": design.dwell_bits(),
        "bus_bytes": design.bus_bytes(),
        "max_iter_limit": design.max_iter_limit(),
    });
    fill("mandelpipe.h", include_str!("../../../templates/handoff/mandelpipe.h"), &values)
}

pub(super) fn scene_header(design: &Design, scene: &Scene, job: &Job) -> String {
    let write = |(address, value): (u32, u32)| {
        let register = reg::ALL.iter().rfind(|register| register.address <= address);
        let register = register.expect("a job writes to registers");
        json!({ "register": register.name, "more": address - register.address, "value": hex(value) })
    };
    let values = json!({
        "scene": scene.to_string(),
        "width": job.width,
        "height": job.height,
        "max_iter": job.max_iter,
        "stride": job.layout.stride,
        "writes": job.writes(design).into_iter().map(write).collect::<Vec<_>>(),
    });
    fill("mandelpipe_scene.h", include_str!("../../../templates/handoff/mandelpipe_scene.h"), &values)
}

fn hex(value: u32) -> String {
    format!("0x{value:08X}u")
}

/// Some embedded compilers take nothing else, even in a comment.
fn ascii(text: &str) -> String {
    text.replace('²', "^2").replace('−', "-")
}

/// The design's registers as a Markdown table.
pub(super) fn register_table(design: &Design) -> String {
    let mut table =
        String::from("| Offset | Name | Bits | Access | Meaning |\n| --- | --- | --- | --- | --- |\n");
    let span = |low: u32, count: u32| {
        if count == 1 { low.to_string() } else { format!("{}:{low}", low + count - 1) }
    };
    for register in reg::ALL.iter().filter(|register| register.bits(design) > 0) {
        let access = if register.access == reg::Access::Status { "read" } else { "read, write" };
        let (address, name, bits) = (register.address, register.name, span(0, register.bits(design)));
        table += &format!("| 0x{address:02X} | **{name}** | {bits} | {access} | {} |\n", register.doc);
        for field in register.fields {
            table += &format!("| | {} | {} | | {} |\n", field.name, span(field.bit, field.bits), field.doc);
        }
    }
    table
}
