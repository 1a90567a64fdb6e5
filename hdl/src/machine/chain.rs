//! The unrolled iterations, and the count of how far each pixel got.

use std::rc::Rc;

use super::settings::Settings;
use crate::arith;
use crate::netlist::{Builder, Instance, Module, Sig};
use crate::spec::choice::Schedule;
use crate::spec::design::Design;
use crate::spec::registers::LIMIT;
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
            _ => format!("{part}, {lag} clocks after z."),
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
    let limit = Settings { m: &m, design }.argument(&LIMIT);
    let arithmetic = arith::iteration(design.format(), design.tiling());
    let orbit = Orbit::operands(&m, design, ["c_re", "c_im"].map(|name| arithmetic.age_of(name)));
    let alive = m.operand("alive", 1, "The pixel has not escaped.");
    let reached = m.operand("reached", Widths::of(design).stage, "The last stage that it entered alive.");

    m.section("The arithmetic");
    let iteration = m.call("iteration", &arithmetic, &[&orbit.named()[..], &[("limit", limit)]].concat());
    m.output("next_z_re", iteration.get("next_z_re"), "The real part of z * z + c.");
    m.output("next_z_im", iteration.get("next_z_im"), "Its imaginary part.");

    m.section("Counting");
    let counted = (reached + alive.resize(reached.width())).cut("counted");
    let latency = m.results(&[
        ("next_alive", alive & iteration.get("is_inside"), "It was alive, and z was inside."),
        ("next_reached", counted, "reached, plus one if it was alive."),
    ]);

    m.section("c runs behind z as far as the iteration wants, so one unbroken shift register carries it");
    for (name, c) in [("c_re", orbit.c_re), ("c_im", orbit.c_im)] {
        m.output(&format!("next_{name}"), c.at(c.clocks() + latency), &format!("{name}, a stage later."));
    }
    m.finish(&format!(
        "One stage of the calculation. alive falls at a pixel's first escape and stays low.\n\
         Latency in clocks: {latency}."
    ))
}

pub(super) fn module(design: &Design) -> Rc<Module> {
    let m = Builder::new("chain");
    let limit = Settings { m: &m, design }.argument(&LIMIT);
    let mut orbit = Orbit::operands(&m, design, [0, 0]);
    let mut before_last = orbit;
    let mut alive = m.bit(true);
    let mut reached =
        m.code("BEFORE_STAGE_0", Widths::of(design).stage, (1u32 << Widths::of(design).stage) - 1);

    let kind = stage(design);
    for n in 0..design.unroll() {
        m.section(&format!("Stage {n}"));
        let others = [("alive", alive), ("reached", reached), ("limit", limit)];
        let stage = m.call(&format!("stage{n}"), &kind, &[&orbit.named()[..], &others].concat());
        before_last = std::mem::replace(&mut orbit, Orbit::of(stage, "next_"));
        (alive, reached) = (stage.get("next_alive"), stage.get("next_reached"));
    }

    m.section("The end of the chain");
    let latency = alive.clocks();
    m.output("last_alive", alive, "The pixel passed every stage.");
    m.output("last_reached", reached, "The last stage that it entered alive, from 0.");
    match design.schedule() {
        Schedule::Line => {
            m.ignore("In a line no pixel goes round again.", orbit.named().map(|(_, part)| part))
        }
        Schedule::Ring => {
            m.ignore(
                "This c would come too late for its z; the one before that stage is used.",
                [orbit.c_re, orbit.c_im],
            );
            let last =
                Orbit { c_re: before_last.c_re.at(latency), c_im: before_last.c_im.at(latency), ..orbit };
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
