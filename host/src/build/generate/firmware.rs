//! C headers: the register map, and the values that set up one scene.

use mandelpipe_hdl::registers::{self as reg, Field, Register};
use serde::Serialize;

use super::templates::{filled, templates};
use crate::{Design, Job, Scene};

/// What every C name starts with.
#[derive(Serialize)]
struct Prefixes {
    /// For files, types and functions.
    core: String,
    #[serde(rename = "CORE")]
    for_macros: String,
}

/// What software must know of a design.
#[derive(Serialize)]
pub(super) struct HeaderValues {
    #[serde(flatten)]
    prefixes: Prefixes,
    design: String,
    registers: Vec<RegisterValues>,
    identity: [(&'static str, String); 4],
    status_flags: Vec<&'static str>,
    is_stream: bool,
    dwell_bits: u32,
    bus_bytes: u32,
    max_iter_limit: u32,
}

#[derive(Serialize)]
struct RegisterValues {
    name: &'static str,
    doc: String,
    address: String,
    bits: u32,
    fields: Vec<FieldValues>,
}

#[derive(Serialize)]
struct FieldValues {
    name: &'static str,
    doc: String,
    bit: u32,
    mask: String,
}

#[derive(Serialize)]
struct SceneHeaderValues {
    #[serde(flatten)]
    prefixes: Prefixes,
    scene: String,
    width: u32,
    height: u32,
    max_iter: u32,
    /// A stream has none.
    stride: Option<u32>,
    writes: Vec<WriteValues>,
}

#[derive(Serialize)]
pub(super) struct WriteValues {
    pub register: &'static str,
    /// The bytes past the register's first word.
    more: u32,
    offset: String,
    value: String,
}

impl Prefixes {
    fn of(design: &Design) -> Self {
        Self { core: design.name().to_string(), for_macros: design.name().as_str().to_ascii_uppercase() }
    }
}

impl HeaderValues {
    pub(super) fn of(design: &Design) -> Self {
        let field = |field: &Field| FieldValues {
            name: field.name,
            doc: ascii(field.doc),
            bit: field.bit,
            mask: hex(field.mask()),
        };
        let register = |register: &Register| RegisterValues {
            name: register.name,
            doc: ascii(register.doc),
            address: format!("0x{:02X}", register.address),
            bits: register.bits(design),
            fields: register.fields.iter().map(field).collect(),
        };
        Self {
            prefixes: Prefixes::of(design),
            design: design.to_string(),
            registers: reg::ALL.iter().filter(|register| register.bits(design) > 0).map(register).collect(),
            identity: reg::identity(design).map(|(register, value)| (register.name, hex(value))),
            status_flags: reg::STATUS.fields.iter().map(|field| field.name).collect(),
            is_stream: design.is_stream(),
            dwell_bits: design.dwell_bits(),
            bus_bytes: design.bus_bytes(),
            max_iter_limit: design.max_iter_limit(),
        }
    }
}

impl WriteValues {
    /// The writes that set a job up.
    pub(super) fn of(design: &Design, job: &Job) -> Vec<Self> {
        let write = |(address, value): (u32, u32)| {
            let (register, word) = reg::word_at(address);
            Self {
                register: register.name,
                more: 4 * word,
                offset: format!("0x{address:02X}"),
                value: hex(value),
            }
        };
        job.writes(design).into_iter().map(write).collect()
    }
}

pub(super) fn scene_header(design: &Design, scene: &Scene, job: &Job) -> Vec<(String, String)> {
    let values = SceneHeaderValues {
        prefixes: Prefixes::of(design),
        scene: scene.to_string(),
        width: job.width,
        height: job.height,
        max_iter: job.max_iter,
        stride: (!design.is_stream()).then_some(job.layout.stride),
        writes: WriteValues::of(design, job),
    };
    filled(templates! { "firmware/NAME_scene.h" from "firmware/scene.h", }, design, &values)
}

fn hex(value: u32) -> String {
    format!("0x{value:08X}")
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
