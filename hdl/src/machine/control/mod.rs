//! The registers, and the start and end of a frame.

mod file;
mod shadow;

use std::rc::Rc;

use super::interfaces::{CONTROL_PORT, control_port};
use super::settings::{FrameSetting, Settings, arguments};
use crate::cells::axi::Axi;
use crate::netlist::{Builder, Module, Reg, Sig, cat};
use crate::spec::design::Design;
use crate::spec::registers as reg;
use crate::spec::widths::{ROW_BITS, Widths};
use file::RegisterFile;

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("control");
    let mut file = RegisterFile::new(design, Axi::slave(&m, CONTROL_PORT, &control_port()));
    let frame = FrameState::new(&m);
    let cancel = status(&mut file, &frame);
    commands(&mut file, &frame, cancel);
    interrupts(&mut file, &frame);
    cycle_counter(&mut file, &frame);
    for register in reg::STALL_COUNTERS.iter().filter(|_| design.counters()) {
        let name = register.name.to_lowercase();
        file.show(register, m.input(&name, register.bits(design), "A stall counter."));
    }
    for (register, value) in reg::identity(design) {
        file.show(&register, m.code(register.name, 32, value));
    }
    for register in arguments(design) {
        m.section(&format!("{}, and its copy for the running frame", register.name));
        let value = needed_of(design, register, file.store(register));
        let latched = m.reg(&format!("{}_latched", register.name.to_lowercase()), value.width());
        let latched = latched.on(frame.idle, value).resize(register.bits(design));
        Settings { m: &m, design }.provide(FrameSetting::Argument(register), latched);
    }
    file.answer_reads();

    m.finish(
        "The AXI4-Lite registers. Address and data are taken in either order, and a response holds \
         until it is taken. Unknown addresses read as 0 and ignore writes.\n\
         The settings hold from the fall of idle to its rise, whatever is written meanwhile.",
    )
}

/// What a frame needs of an argument. One bit stands for all those that are 0 in any legal value.
fn needed_of<'m>(design: &Design, register: &reg::Register, value: Sig<'m>) -> Sig<'m> {
    let legal_bits = [
        (&reg::BASE, design.addr_bits()),
        (&reg::WIDTH, ROW_BITS),
        (&reg::HEIGHT, ROW_BITS),
        (&reg::MAX_ITER, Widths::of(design).count),
    ];
    let found = legal_bits
        .into_iter()
        .find(|&(known, bits)| known.address == register.address && bits < value.width());
    found.map_or(value, |(_, bits)| cat([value.above(bits).any(), value.low(bits)]))
}

/// Whether a frame is running, and the clocks on which that changes.
struct FrameState<'m> {
    /// A start is waiting. CONTROL drives it.
    start: Reg<'m>,
    idle: Sig<'m>,
    launch: Sig<'m>,
    ending: Sig<'m>,
    illegal: Sig<'m>,
}

impl<'m> FrameState<'m> {
    fn new(m: &'m Builder) -> Self {
        m.section("The start and the end of a frame");
        let illegal = m.input("illegal", 1, "A pulse if the planner refuses the arguments.");
        let finished = m.input("finished", 1, "The frame's last write has been answered.");
        let start = m.reg("start", 1);
        let idle = m.reg("is_idle", 1);
        let launch = (start.q & idle.q).named("launch");
        let ending = (!idle.q & (finished | illegal)).named("ending");
        idle.set_on(m.reset() | ending).clear_on(launch);
        m.output("idle", idle.q, "No frame is running.");
        Self { start, idle: idle.q, launch, ending, illegal }
    }
}

/// ABORT and STATUS. Returns the signal that cancels any further frame.
fn status<'m>(file: &mut RegisterFile<'m>, frame: &FrameState<'m>) -> Sig<'m> {
    let m = frame.idle.builder();
    m.section("ABORT and STATUS");
    let bad_response = m.input("bad_response", 1, "A pulse for each write that the memory refuses.");
    let since_launch = |name: &str, event: Sig<'m>| {
        m.reg(name, 1).clear_on(m.reset() | frame.launch).set_on(event & !frame.idle).q
    };
    let had_bad_response = since_launch("had_bad_response", bad_response);
    let was_illegal = since_launch("was_illegal", frame.illegal);
    let abort = (file.command(&reg::ABORT) & file.bus.data.bit(0)).named("abort");
    let aborting =
        m.flag("is_aborting").set_on(abort & (frame.launch | !frame.idle)).clear_on(frame.launch).q;
    m.output("aborting", aborting, "The running frame is to end early.");
    let fields =
        [(reg::BAD_RESPONSE, had_bad_response), (reg::ILLEGAL, was_illegal), (reg::ABORTED, aborting)];
    file.show_fields(&reg::STATUS, &fields);

    m.note("After an error no frame starts by itself, so STATUS stays to be read.");
    (m.reset() | abort | (frame.ending & (frame.illegal | had_bad_response))).named("cancel")
}

fn commands<'m>(file: &mut RegisterFile<'m>, frame: &FrameState<'m>, cancel: Sig<'m>) {
    let m = frame.idle.builder();
    m.section("CONTROL");
    let command = file.command(&reg::CONTROL).named("command");
    let auto_restart =
        m.reg("auto_restart", 1).clear_on(cancel).on(command, file.written(&reg::AUTO_RESTART)).q;
    frame.start.clear_on(cancel).set_on(command & file.written(&reg::START)).on(frame.launch, auto_restart);
    let control_read = file.bus.reads(file.address(&reg::CONTROL, 0)).named("control_read");
    let fields = [
        (reg::START, frame.start.q),
        (reg::DONE, m.flag("done").set_on(frame.ending).clear_on(control_read).q),
        (reg::IDLE, frame.idle & !frame.start.q),
        (reg::READY, m.flag("ready").set_on(frame.launch).clear_on(control_read).q),
        (reg::AUTO_RESTART, auto_restart),
    ];
    file.show_fields(&reg::CONTROL, &fields);
}

fn interrupts<'m>(file: &mut RegisterFile<'m>, frame: &FrameState<'m>) {
    let m = frame.idle.builder();
    m.section("The interrupt");
    let is_allowed = file.store(&reg::GLOBAL_INTERRUPT);
    let enabled = file.store(&reg::INTERRUPT_ENABLE);
    let events = [(reg::ON_DONE, frame.ending), (reg::ON_READY, frame.launch)];
    let events = file.word_of(&reg::INTERRUPT_ENABLE, &events).named("events");
    let toggled =
        file.bus.data.low(events.width()).gated(file.command(&reg::INTERRUPT_STATUS)).named("toggled");
    let pending = m.reg("pending", events.width()).clear_on(m.reset());
    pending.otherwise((pending.q ^ toggled) | (events & enabled));
    file.show(&reg::INTERRUPT_STATUS, pending.q);
    m.output("irq", m.flag("irq_q").otherwise(is_allowed & pending.any()).q, "Active high, level sensitive.");
}

fn cycle_counter<'m>(file: &mut RegisterFile<'m>, frame: &FrameState<'m>) {
    let m = frame.idle.builder();
    m.section("CYCLES");
    let restart = (m.reset() | frame.launch).named("restart");
    let cycles = m.reg("cycles", reg::CYCLES.bits(file.design)).clear_on(restart);
    let [high, low] = cycles.on(!frame.idle, cycles.q + 1).split([32, 32]);

    let [reads_low, reads_high] = [0, 1].map(|word| file.bus.reads(file.address(&reg::CYCLES, word)));
    m.note("From a read of the low word to the next read, the high word shows that same moment.");
    let is_held = m.reg("cycles_high_is_held", 1).clear_on(restart);
    m.note("A low word that ends a pair holds nothing, or the next pair would start on an old high word.");
    let came_first = m.reg("cycles_high_came_first", 1).clear_on(restart);
    is_held.on(file.bus.reading, reads_low & !came_first.q);
    came_first.on(file.bus.reading, reads_high & !is_held.q);
    let shown_high = m.reg("cycles_high", 32).on(!is_held.q | file.bus.reading, high);
    file.show(&reg::CYCLES, cat([shown_high.q, low]));
}
