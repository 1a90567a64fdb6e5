//! A master for the core's registers that draws one scene, for a design with no processor.

use std::rc::Rc;

use super::interfaces::control_port;
use crate::cells::axi::Axi;
use crate::cells::writes::WriteList;
use crate::netlist::{Builder, Module, Sig};
use crate::spec::design::Design;
use crate::spec::job::Job;
use crate::spec::registers::{self as reg, ADDRESS_BITS};

/// `scene` describes the job, for the module's comment.
pub(crate) fn module(design: &Design, job: &Job, scene: &str) -> Rc<Module> {
    let m = Builder::with_axi_clock_and_reset("starter");
    let restart = m.input("restart", 1, "Starts another frame if it is high while done is.");
    let port = Axi::master(&m, "m_axi", &control_port());

    m.section("A frame starts after reset, and on request");
    let is_done = m.flag("is_done");
    let starts = (m.flop("was_reset", m.reset()) | (is_done.q & restart)).named("starts");

    let writes = writes(&m, design, job);
    let list = WriteList::new(&port, starts, writes.len() as u32);
    list.drive(writes);

    m.section("Reading CONTROL until the core is idle, and then STATUS");
    let (is_answered, word) = (port.r.get("valid"), port.r.get("data"));
    let is_idle = word.index(m.parameter("BIT_IDLE", 5, reg::IDLE.bit));
    let reads_status = m.flag("reads_status").clear_on(starts).set_on(is_answered & is_idle).q;
    let asks = list.ends | (is_answered & !reads_status);
    let [status, control] = [reg::STATUS, reg::CONTROL].map(|it| address(&m, it.name, it.address));
    port.ar.set("addr", reads_status.mux(status, control)).set("prot", m.zeros(3));
    port.ar.set("valid", m.flag("arvalid").set_on(asks).clear_on(port.ar.get("ready")).q);
    port.r.set("ready", m.bit(true)).tie_off(&["resp"], "The core always answers OKAY.");

    m.section("The result");
    let has_status = (is_answered & reads_status).named("has_status");
    is_done.clear_on(starts).set_on(has_status);
    m.output("done", is_done.q, "High from the end of a frame until the next one starts.");
    let has_failed = m.flag("has_failed").on(has_status, word.any());
    m.output("error", has_failed.q, "The last frame to end had a STATUS other than 0.");
    m.finish(&format!(
        "Starter: after reset it writes one scene into the core's registers, starts a frame and waits for its end.\n\
         The scene is {scene}.\n\
         Connect m_axi straight to the core's s_axi, and give both modules the same clock and reset."
    ))
}

/// The address and the word of each write, as `localparam`s that are named after its register.
fn writes<'m>(m: &'m Builder, design: &Design, job: &Job) -> Vec<(Sig<'m>, Sig<'m>)> {
    let write = |(offset, value): (u32, u32)| {
        let name = match reg::word_at(offset) {
            (register, 0) => register.name.into(),
            (register, word) => format!("{}_WORD{word}", register.name),
        };
        (address(m, &name, offset), m.code(&name, 32, value))
    };
    job.writes(design).into_iter().chain([(reg::CONTROL.address, reg::START.mask())]).map(write).collect()
}

fn address<'m>(m: &'m Builder, name: &str, offset: u32) -> Sig<'m> {
    m.code(&format!("ADDR_{name}"), ADDRESS_BITS, offset)
}
