//! The registers, and the start and end of a frame.

use std::rc::Rc;

use super::lite::Lite;
use crate::Design;
use crate::netlist::{Builder, Module, Sig, cat};
use crate::registers::{self as reg, Access, Field, Register};

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("control");
    let [reset, illegal, finished, bad_response] =
        ["reset", "illegal", "finished", "bad_response"].map(|name| m.input(name, 1));
    let mut file = RegisterFile { design, bus: Lite::new(&m, reset), reset, words: Vec::new() };
    let data = file.bus.data;

    let [start, auto_restart, idle, aborting] =
        ["start", "auto_restart", "is_idle", "is_aborting"].map(|name| m.reg(name, 1));
    let launch = (start.q & idle.q).named("launch");
    let ending = (!idle.q & (finished | illegal)).named("ending");
    idle.set_on(reset | ending).clear_on(launch);
    m.output("idle", idle.q);

    let abort = (file.written(&reg::ABORT) & data.bit(0)).named("abort");
    let [had_bad_response, was_illegal] = [("had_bad_response", bad_response), ("was_illegal", illegal)]
        .map(|(name, event)| m.reg(name, 1).clear_on(reset | launch).set_on(event & !idle.q).q);
    aborting.clear_on(reset).set_on(abort & (launch | !idle.q)).clear_on(launch);
    m.output("aborting", aborting.q);
    let status =
        [(reg::BAD_RESPONSE, had_bad_response), (reg::ILLEGAL, was_illegal), (reg::ABORTED, aborting.q)];
    file.show_fields(&reg::STATUS, &status);

    m.note("After an error no frame starts by itself, so STATUS stays to be read.");
    let cancel = (reset | abort | (ending & (illegal | had_bad_response))).named("cancel");
    let command = file.written(&reg::CONTROL).named("command");
    start.clear_on(cancel).set_on(command & data.bit(reg::START.bit)).on(launch, auto_restart.q);
    auto_restart.clear_on(cancel).on(command, data.bit(reg::AUTO_RESTART.bit));
    let polled = file.bus.reads(reg::CONTROL.address).named("polled");
    let [done, ready] = [("done", ending), ("ready", launch)]
        .map(|(name, event)| m.reg(name, 1).clear_on(reset).set_on(event).clear_on(polled).q);
    let progress = [
        (reg::START, start.q),
        (reg::DONE, done),
        (reg::IDLE, idle.q & !start.q),
        (reg::READY, ready),
        (reg::AUTO_RESTART, auto_restart.q),
    ];
    file.show_fields(&reg::CONTROL, &progress);

    interrupts(&mut file, cat([launch, ending]));
    cycle_counter(&mut file, (reset | launch).named("restart"), !idle.q);
    for (register, value) in reg::identity(design) {
        file.show(&register, m.constant(32, value));
    }
    for register in reg::ALL.iter().filter(|r| r.access == Access::Argument && r.bits(design) > 0) {
        let (name, value) = (register.name.to_lowercase(), file.store(register));
        m.output(&name, m.reg(&format!("{name}_latched"), value.width()).on(idle.q, value).q);
    }
    file.bus.answer(file.words);

    m.finish(
        "The AXI4-Lite registers. Address and data are taken in either order, and a response holds \
         until it is taken. Unknown addresses read as 0 and ignore writes.\n\
         The argument outputs hold from the fall of idle to its rise, whatever is written meanwhile.",
    )
}

/// `events` is {a frame starts, a frame ends}.
fn interrupts<'m>(file: &mut RegisterFile<'_, 'm>, events: Sig<'m>) {
    let m = events.builder();
    let (global, enabled) = (file.store(&reg::GLOBAL_INTERRUPT), file.store(&reg::INTERRUPT_ENABLE));
    let toggled = file.bus.data.low(2).gated(file.written(&reg::INTERRUPT_STATUS));
    let pending = m.reg("pending", 2).clear_on(file.reset);
    file.show(&reg::INTERRUPT_STATUS, pending.otherwise((pending.q ^ toggled) | (events & enabled)).q);
    m.output("irq", m.reg("raised", 1).clear_on(file.reset).otherwise(global & pending.any()).q);
}

fn cycle_counter<'m>(file: &mut RegisterFile<'_, 'm>, restart: Sig<'m>, running: Sig<'m>) {
    let m = restart.builder();
    let cycles = m.reg("cycles", reg::CYCLES.bits(file.design));
    let [high, low] = cycles.clear_on(restart).on(running, cycles.q + 1).split([32, 32]);
    m.note("From a read of the low word to the next read, the high word shows that same moment.");
    let is_held = m.reg("cycles_high_is_held", 1).clear_on(restart);
    m.note("A low word that ends a pair holds nothing, or the next pair would start on an old high word.");
    let came_first = m.reg("cycles_high_came_first", 1).clear_on(restart);
    is_held.on(file.bus.reading, file.bus.reads(reg::CYCLES.address) & !came_first.q);
    came_first.on(file.bus.reading, file.bus.reads(reg::CYCLES.address + 4) & !is_held.q);
    let shown_high = m.reg("cycles_high", 32).on(!is_held.q | file.bus.reading, high);
    file.show(&reg::CYCLES, cat([shown_high.q, low]));
}

struct RegisterFile<'d, 'm> {
    design: &'d Design,
    bus: Lite<'m>,
    reset: Sig<'m>,
    /// What can be read: address, name and value.
    words: Vec<(u32, String, Sig<'m>)>,
}

impl<'m> RegisterFile<'_, 'm> {
    /// The address, the name and the first bit of each word of a register.
    fn words_of(&self, register: &Register) -> Vec<(u32, String, u32)> {
        let (name, words) = (register.name.to_lowercase(), register.bits(self.design).div_ceil(32));
        let name = |word| if words == 1 { name.clone() } else { format!("{name}_word{word}") };
        (0..words).map(|word| (register.address + 4 * word, name(word), 32 * word)).collect()
    }

    /// A pulse when the register's low byte is written.
    fn written(&self, register: &Register) -> Sig<'m> {
        let name = register.name.to_lowercase();
        self.bus.writes(register.address, &name).named(&format!("{name}_strobe")).bit(0)
    }

    /// A register that holds what is written to it.
    fn store(&mut self, register: &Register) -> Sig<'m> {
        let (m, bits) = (self.reset.builder(), register.bits(self.design));
        let name = register.name.to_lowercase();
        let mut bytes = Vec::new();
        for (address, word, first) in self.words_of(register) {
            let strobe = self.bus.writes(address, &word).named(&format!("{word}_strobe"));
            for lane in (0..4).take_while(|lane| first + 8 * lane < bits) {
                let data = self.bus.data.above(8 * lane).low((bits - first - 8 * lane).min(8));
                let byte = m.reg(&format!("{name}_byte{}", bytes.len()), data.width());
                bytes.push(byte.clear_on(self.reset).on(strobe.bit(lane), data).q);
            }
        }
        let value = cat(bytes.into_iter().rev()).named(&format!("{name}_value"));
        self.show(register, value);
        value
    }

    fn show(&mut self, register: &Register, value: Sig<'m>) {
        for (address, name, first) in self.words_of(register) {
            self.words.push((address, name, value.bits(first..value.width().min(first + 32))));
        }
    }

    fn show_fields(&mut self, register: &Register, fields: &[(Field, Sig<'m>)]) {
        let at = |bit: u32| fields.iter().find(|(field, _)| field.bit == bit).map(|&(_, sig)| sig);
        let zero = self.reset.like(false);
        let bits = (0..register.bits(self.design)).rev().map(|bit| at(bit).unwrap_or(zero));
        self.show(register, cat(bits.collect::<Vec<_>>()));
    }
}
