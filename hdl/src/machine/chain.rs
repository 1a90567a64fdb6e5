//! The unrolled iterations, and the count of how far each pixel got.

use std::rc::Rc;

use super::settings::Settings;
use crate::arith::wide::{START, start_input};
use crate::arith::{self, Complex};
use crate::cells::delay;
use crate::cells::level::modulo_counter;
use crate::netlist::{Builder, Instance, Module, Ram, Sig, bits_for, cat};
use crate::spec::choice::Schedule;
use crate::spec::design::Design;
use crate::spec::job::JobNumber;
use crate::spec::timing::{STAGES_ON_LIMIT, Timing};
use crate::spec::widths::Widths;

/// What the arithmetic needs of a pixel.
#[derive(Clone, Copy)]
pub(super) struct Orbit<'m> {
    pub z_re: Sig<'m>,
    pub z_im: Sig<'m>,
    pub c_re: Sig<'m>,
    pub c_im: Sig<'m>,
}

impl<'m> Orbit<'m> {
    /// A child's outputs with this prefix.
    pub fn of(child: Instance<'m>, prefix: &str) -> Self {
        let get = |name: &str| child.get(&format!("{prefix}{name}"));
        Self { z_re: get("z_re"), z_im: get("z_im"), c_re: get("c_re"), c_im: get("c_im") }
    }

    /// Each part, with its port's name.
    pub fn named(self) -> [(&'static str, Sig<'m>); 4] {
        [("z_re", self.z_re), ("z_im", self.z_im), ("c_re", self.c_re), ("c_im", self.c_im)]
    }

    /// The part with this name.
    pub fn part(self, name: &str) -> Sig<'m> {
        self.named().into_iter().find(|(own, _)| *own == name).expect("an orbit has such a part").1
    }

    /// What `make` gives for each part and its name.
    pub fn map(self, make: impl Fn(&str, Sig<'m>) -> Sig<'m>) -> Self {
        let [z_re, z_im, c_re, c_im] = self.named().map(|(name, part)| make(name, part));
        Self { z_re, z_im, c_re, c_im }
    }

    /// Declares the inputs. Each part of c comes `c_lag` clocks after z.
    fn operands(m: &'m Builder, design: &Design, c_lag: [u32; 2]) -> Self {
        let (z_bits, c_bits) = (design.format().z_bits(), design.format().bits());
        let c_doc = |part: &str, lag: u32| match lag {
            0 => format!("{part}."),
            _ => format!("{part}, {}.", arith::lag(lag)),
        };
        Self {
            z_re: m.operand("z_re", z_bits, "The real part of z."),
            z_im: m.operand("z_im", z_bits, "Its imaginary part."),
            c_re: m.operand_at("c_re", c_bits, c_lag[0], &c_doc("The real part of c", c_lag[0])),
            c_im: m.operand_at("c_im", c_bits, c_lag[1], &c_doc("Its imaginary part", c_lag[1])),
        }
    }
}

fn stage(design: &Design) -> Rc<Module> {
    let m = Builder::new("stage");
    let limit = Settings { m: &m, design }.number(JobNumber::Limit);
    let arithmetic = design.arithmetic().iteration().module();
    let orbit = Orbit::operands(&m, design, ["c_re", "c_im"].map(|name| arithmetic.latency_of(name)));
    let alive = m.operand("alive", 1, "The pixel has not escaped.");
    let reached = m.operand("reached", Widths::of(design).stage, "The last stage that it entered alive.");
    let start = start_input(&m, design.fold()).map(|start| (START, start));

    m.section("The arithmetic");
    let inputs = [&orbit.named()[..], &[("limit", limit)], start.as_slice()].concat();
    let iteration = m.call("iteration", &arithmetic, &inputs);
    m.output("next_z_re", iteration.get("next_z_re"), "The real part of z * z + c.");
    m.output("next_z_im", iteration.get("next_z_im"), "Its imaginary part.");

    m.section("Counting");
    let counted = (reached + alive.resize(reached.width())).register("counted");
    let latency = m.results(&[
        ("next_alive", alive & iteration.get("is_inside"), "It was alive, and z was inside."),
        ("next_reached", counted, "reached, plus one if it was alive."),
    ]);

    let (c, tiling) = ([orbit.c_re, orbit.c_im], design.tiling());
    let next_c = match Ram::c_delay(design) {
        Some(ram) => in_ram(c, ram),
        None if tiling.has_two_products(design.format())
            && tiling.technology().luts.infers_shift_registers =>
        {
            in_flip_flops(c, latency)
        }
        None => in_registers(c, latency),
    };
    for (name, c) in ["c_re", "c_im"].into_iter().zip(next_c) {
        m.output(&format!("next_{name}"), c, &format!("{name}, a stage later."));
    }
    m.finish(&format!(
        "One stage of the calculation. alive falls at a pixel's first escape and stays low.\n\
         Latency in clocks: {latency}."
    ))
}

fn in_registers(c: Complex<'_>, clocks: u32) -> Complex<'_> {
    let m = c[0].builder();
    m.section("c runs behind z as far as the iteration wants, so one unbroken shift register carries it");
    c.map(|part| part.at(part.latency() + clocks))
}

/// A stage with two products is short of LUTs, and has flip-flops to spare.
fn in_flip_flops(c: Complex<'_>, clocks: u32) -> Complex<'_> {
    let m = c[0].builder();
    m.section(
        "c runs behind z as far as the iteration wants. Its registers are marked, or they would become LUTs",
    );
    [(c[0], "c_re"), (c[1], "c_im")].map(|(part, name)| {
        let delayed = (1..=clocks).fold(part, |last, n| m.kept_flop(&format!("{name}_d{n}"), last));
        delayed.join_pipeline(&format!("carried_{name}"), part.latency() + clocks)
    })
}

/// Each stage hands the RAM's address on to the next, which spares it a counter and a reset.
fn in_ram<'m>([re, im]: Complex<'m>, ram: Ram) -> Complex<'m> {
    let m = re.builder();
    m.section("c runs behind z as far as the iteration wants, and waits in a RAM for the next stage");
    let read_addr = m.input("c_addr", bits_for(ram.depth - 1), "Counts round the addresses of c's RAM.");
    let write_addr = m.flop("c_write_addr", read_addr);
    m.output("next_c_addr", write_addr, "The same, a clock later.");
    let word = cat([im.end_pipeline("written_im"), re.end_pipeline("written_re")]);
    let [next_im, next_re] = delay::behind("c", ram, word, [write_addr, read_addr]).split([re.width(); 2]);
    [
        next_re.join_pipeline("carried_re", re.latency() + ram.depth),
        next_im.join_pipeline("carried_im", im.latency() + ram.depth),
    ]
}

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("chain");
    let mut limit = Settings { m: &m, design }.number(JobNumber::Limit);
    let mut c_addr = Ram::c_delay(design).map(|ram| modulo_counter("c_addr", ram.depth, m.bit(true)));
    let mut orbit = Orbit::operands(&m, design, [0, 0]);
    let (start, mut before_last) = (start_input(&m, design.fold()), orbit);
    let mut alive = m.bit(true);
    let mut reached =
        m.code("BEFORE_STAGE_0", Widths::of(design).stage, (1u32 << Widths::of(design).stage) - 1);

    let kind = stage(design);
    for n in 0..design.unroll() {
        m.section(&format!("Stage {n}"));
        if n > 0 && n % STAGES_ON_LIMIT == 0 {
            m.note("The limit runs ahead of the frame's first pixel, and no net spans the chain.");
            limit = m.flop(&format!("limit_from{n}"), limit);
        }
        let mut inputs =
            [&orbit.named()[..], &[("alive", alive), ("reached", reached), ("limit", limit)]].concat();
        inputs.extend(start.map(|start| (START, start)));
        inputs.extend(c_addr.map(|c_addr| ("c_addr", c_addr)));
        let stage = m.call(&format!("stage{n}"), &kind, &inputs);
        c_addr = c_addr.map(|_| stage.get("next_c_addr"));
        before_last = std::mem::replace(&mut orbit, Orbit::of(stage, "next_"));
        (alive, reached) = (stage.get("next_alive"), stage.get("next_reached"));
    }

    m.section("The end of the chain");
    m.ignore("No stage follows.", c_addr);
    // The entry and the exit have the lap's other two clocks.
    let latency = Timing::of(design).lap - 2;
    m.output("last_alive", alive.at(latency), "The pixel passed every stage.");
    m.output("last_reached", reached.at(latency), "The last stage that it entered alive, from 0.");
    match design.schedule() {
        Schedule::Line => {
            m.ignore("In a line no pixel goes round again.", orbit.named().map(|(_, part)| part))
        }
        Schedule::Ring => {
            m.ignore(
                "This c would come too late for its z; the one before that stage is used.",
                [orbit.c_re, orbit.c_im],
            );
            let last = Orbit { c_re: before_last.c_re, c_im: before_last.c_im, ..orbit }
                .map(|_, part| part.at(latency));
            for (name, part) in last.named() {
                m.output(&format!("last_{name}"), part, &format!("{name} for the next lap."));
            }
        }
    }
    m.finish(&format!(
        "{} iterations in a row, with no clock enable. The steps that a pixel took here are \
         last_reached + last_alive.\nLatency in clocks: {latency}.",
        design.unroll(),
    ))
}
