//! Feed-forward pipelines whose delays the builder matches.
//!
//! A signal in a pipeline has a latency: the registers between it and the pipeline's inputs. Where signals of
//! different latencies meet, the earlier ones pass through registers named `<signal>_d<clocks>`. Constants, and
//! settings that hold for a whole frame, have no latency and are never delayed.
//!
//! With an initiation interval above 1, one register holds a signal for that many clocks, in place of a shift
//! register. Those registers are named `<signal>_held<n>`.

use std::rc::Rc;

use super::builder::{Builder, Sig};
use super::instance::Instance;
use super::ir::{Driver, Module, NetId, Op};

/// The port through which a pipeline is stalled.
const ENABLE: &str = "enable";

impl Builder {
    /// An input that starts a pipeline.
    pub fn operand(&self, name: &str, width: u32, doc: &str) -> Sig<'_> {
        self.operand_at(name, width, 0, doc)
    }

    /// An input that joins the pipeline `latency` clocks after its start.
    pub fn operand_at(&self, name: &str, width: u32, latency: u32, doc: &str) -> Sig<'_> {
        self.port(0, name, width, Some(latency), Driver::Input, doc)
    }

    /// Makes every pipeline register from here on wait for `enable`.
    pub fn stall_unless(&self, enable: Sig<'_>) {
        self.enable.set(Some(enable.id));
    }

    /// Says that operands come with `start`, and at least `period` clocks apart.
    pub fn set_initiation_interval(&self, start: Sig<'_>, period: u32) {
        self.initiation_interval.set(Some((start.id, period)));
    }

    /// Gives the module the input that stalls its pipeline.
    pub fn stallable(&self) {
        self.stall_unless(self.input(ENABLE, 1, "While it is low, every register holds."));
    }

    /// Adds a pipelined child. It starts as soon as every input can be there in time.
    pub fn call<'m>(&'m self, name: &str, module: &Rc<Module>, inputs: &[(&str, Sig<'m>)]) -> Instance<'m> {
        let start = inputs
            .iter()
            .filter_map(|(port, sig)| Some(sig.pipeline_latency()?.saturating_sub(module.latency_of(port))))
            .max();
        let child = self.instance_from(name, module, start);
        for &(port, sig) in inputs {
            child.set(port, sig.at(start.unwrap_or(0) + module.latency_of(port)));
        }
        if let Some(id) = self.enable.get() {
            child.set(ENABLE, Sig { m: self, id });
        }
        child
    }

    /// Declares outputs that leave together, at the latency of the slowest. Each is a name, a value and a comment.
    pub fn results<'m>(&'m self, outputs: &[(&str, Sig<'m>, &str)]) -> u32 {
        let latency = outputs.iter().map(|(_, sig, _)| sig.latency()).max();
        let latency = latency.expect("a pipeline has an output");
        for &(name, sig, doc) in outputs {
            self.output(name, sig.at(latency), doc);
        }
        latency
    }
}

impl<'m> Sig<'m> {
    /// The latency of a signal that is in a pipeline.
    pub fn latency(self) -> u32 {
        self.pipeline_latency().expect("the signal is in a pipeline")
    }

    /// Starts a pipeline at this signal. A constant needs none.
    pub fn start_pipeline(self, name: &str) -> Self {
        self.join_pipeline(name, 0)
    }

    /// Lets this signal join a pipeline `latency` clocks after its start.
    pub fn join_pipeline(self, name: &str, latency: u32) -> Self {
        match self.node().op {
            Op::Const(_) => self,
            _ => self.m.net(name, self.width(), Some(latency), Driver::Wire(self.id)),
        }
    }

    /// Ends a pipeline at this signal, so that it can meet control logic undelayed.
    pub fn end_pipeline(self, name: &str) -> Self {
        self.m.net(name, self.width(), None, Driver::Wire(self.id))
    }

    /// A pipeline register.
    pub fn register(self, name: &str) -> Self {
        self.clocked(name, None)
    }

    /// A pipeline register that takes zero when `zero` holds. Flip-flops do that without a LUT.
    pub fn register_or_zero(self, name: &str, zero: Self) -> Self {
        let latency = self.pipeline_latency().max(zero.pipeline_latency()).unwrap_or(0);
        let zero = zero.at(latency);
        let zero = self.enable().map_or(zero, |enable| enable & zero);
        self.at(latency).clocked(name, Some(zero))
    }

    /// A valid bit `clocks` later, through registers that reset clears. The result is outside
    /// the pipeline.
    pub fn valid_after(self, clocks: u32, name: &str) -> Self {
        let reset = self.m.reset();
        (1..=clocks)
            .fold(self, |valid, n| valid.clocked(&format!("{name}_d{n}"), Some(reset)))
            .end_pipeline(name)
    }

    /// The signal delayed to `latency`. An expression is computed again from its delayed nets.
    pub fn at(self, latency: u32) -> Self {
        let node = self.node();
        let Some(own) = node.latency.filter(|&own| own != latency) else {
            return self;
        };
        assert!(own < latency, "a signal of latency {own} can't be had at {latency}");
        match (node.op, self.m.initiation_interval.get()) {
            (Op::Net(net), Some((start, period))) if node.width > 1 => {
                let source = self.m.held.borrow().get(&net).map_or(self, |&id| self.with(id));
                let turns = 0..(latency - source.latency()).div_ceil(period);
                let last = turns.fold(source, |last, turn| last.held(source, self.with(start), turn, period));
                self.m.node(last.node().op, Vec::new(), node.width, Some(latency))
            }
            (Op::Net(net), _) => {
                (own + 1..=latency).fold(self, |last, latency| last.delay(net, latency, latency - own))
            }
            (op, _) => {
                let args: Vec<_> = node.args.iter().map(|&a| self.with(a).at(latency)).collect();
                Self::apply(op, &args, node.width)
            }
        }
    }

    fn enable(self) -> Option<Self> {
        self.m.enable.get().map(|id| self.with(id))
    }

    fn clocked(self, name: &str, clear: Option<Self>) -> Self {
        let reg =
            self.m.reg_in_pipeline(name, self.width(), self.pipeline_latency().map(|latency| latency + 1));
        if let Some(clear) = clear {
            reg.clear_on(clear);
        }
        match self.enable() {
            Some(enable) => reg.on(enable, self).q,
            None => reg.otherwise(self).q,
        }
    }

    /// The next register that holds `source`, after `turn` others of which this signal is the last.
    fn held(self, source: Self, start: Self, turn: u32, period: u32) -> Self {
        let taken = source.latency() + turn * period;
        if let Some(&id) = self.m.delays.borrow().get(&(source.net(), taken)) {
            return self.with(id);
        }
        let name = format!("{}_held{}", self.m.module.borrow().nets[source.net()].name, turn + 1);
        let note = self.m.note.take();
        let held = self.m.reg(&name, self.width()).on(start.at(taken), self).q;
        self.m.note.set(note);
        let (copy, original) = (held.net(), self.net());
        self.m.module.borrow_mut().nets[copy].delays = Some(original);
        self.m.delays.borrow_mut().insert((source.net(), taken), held.id);
        self.m.held.borrow_mut().insert(copy, source.id);
        held
    }

    /// The next register of `source`'s delay line, which ends at this signal so far.
    fn delay(self, source: NetId, latency: u32, clocks: u32) -> Self {
        if let Some(&id) = self.m.delays.borrow().get(&(source, latency)) {
            return self.with(id);
        }
        let name = format!("{}_d{clocks}", self.m.module.borrow().nets[source].name);
        // A pending comment is meant for the signal that needs this delay.
        let note = self.m.note.take();
        let delayed = self.register(&name);
        self.m.note.set(note);
        let (copy, original) = (delayed.net(), self.net());
        self.m.module.borrow_mut().nets[copy].delays = Some(original);
        self.m.delays.borrow_mut().insert((source, latency), delayed.id);
        delayed
    }
}
