//! A Verilog module with a model of its own, behind the signals of a rust-hdl block.

use num_bigint::BigUint;
use rust_hdl::prelude::*;

/// What runs a module in rust-hdl's simulator. A port is given by its place in the order of [`Pins::visit`].
pub(crate) trait Behaviour: Send {
    fn set(&mut self, port: usize, value: BigUint);
    fn get(&self, port: usize) -> BigUint;
    /// Recomputes the outputs from the inputs.
    fn settle(&mut self);
    /// A rising edge of the clock.
    fn tick(&mut self);
}

/// A signal of a block, whatever its type.
pub(crate) enum Terminal<'a> {
    Input(&'a dyn Input),
    Output(&'a mut dyn Output),
}

pub(crate) trait Input: Atom {
    fn value(&self) -> BigUint;
}

pub(crate) trait Output: Atom + Logic {
    fn drive(&mut self, value: BigUint);
}

impl Input for Signal<In, Bit> {
    fn value(&self) -> BigUint {
        self.val().into()
    }
}

impl<const N: usize> Input for Signal<In, Bits<N>> {
    fn value(&self) -> BigUint {
        self.val().into()
    }
}

impl Output for Signal<Out, Bit> {
    fn drive(&mut self, value: BigUint) {
        self.next = value.bit(0);
    }
}

impl<const N: usize> Output for Signal<Out, Bits<N>> {
    fn drive(&mut self, value: BigUint) {
        self.next = value.into();
    }
}

/// Takes a signal, with the names of the fields that lead to it.
pub(crate) type Visit<'a> = &'a mut dyn FnMut(&[&'static str], Terminal);

/// A signal, or a group of them.
pub(crate) trait Pins {
    /// Visits each signal but the clock, always in the same order. `path` leads to the group.
    fn visit(&mut self, path: &[&'static str], visit: Visit);
}

impl<T: Synth> Pins for Signal<In, T>
where
    Self: Input,
{
    fn visit(&mut self, path: &[&'static str], visit: Visit) {
        visit(path, Terminal::Input(self));
    }
}

impl<T: Synth> Pins for Signal<Out, T>
where
    Self: Output,
{
    fn visit(&mut self, path: &[&'static str], visit: Visit) {
        visit(path, Terminal::Output(self));
    }
}

/// A signal of a block, and the module's port that it stands for.
pub(crate) struct Connection {
    /// The port's name, such as `s_axi_wdata` for the field `s_axi.wdata`.
    pub port: String,
    pub bits: u32,
    pub is_input: bool,
    /// The name that rust-hdl prints for the field.
    net: String,
}

pub(crate) fn connections(pins: &mut impl Pins) -> Vec<Connection> {
    let mut all = Vec::new();
    pins.visit(&[], &mut |path, terminal| {
        let (bits, is_input) = match terminal {
            Terminal::Input(input) => (input.bits(), true),
            Terminal::Output(output) => (output.bits(), false),
        };
        all.push(Connection { port: path.join("_"), bits: bits as u32, is_input, net: path.join("$") });
    });
    all
}

/// A module whose clock is `aclk`.
pub(crate) struct Wrapped {
    pub name: String,
    /// The Verilog of the module, and of all that it instantiates.
    pub definitions: String,
    pub connections: Vec<Connection>,
    pub behaviour: Box<dyn Behaviour>,
}

impl Wrapped {
    /// Like rust-hdl's own flip-flop, it samples the values that its inputs have when it sees the clock rise.
    pub(super) fn update(&mut self, clock: &Signal<In, Clock>, pins: &mut impl Pins) {
        let (mut port, mut has_changed) = (0, false);
        pins.visit(&[], &mut |_, terminal| {
            if let Terminal::Input(input) = terminal
                && input.changed()
            {
                self.behaviour.set(port, input.value());
                has_changed = true;
            }
            port += 1;
        });
        if has_changed {
            self.behaviour.settle();
        }
        if clock.pos_edge() {
            self.behaviour.tick();
        }
        if has_changed || clock.pos_edge() {
            self.drive_outputs(pins);
        }
    }

    pub(super) fn drive_outputs(&self, pins: &mut impl Pins) {
        let mut port = 0;
        pins.visit(&[], &mut |_, terminal| {
            if let Terminal::Output(output) = terminal {
                output.drive(self.behaviour.get(port));
                output.connect();
            }
            port += 1;
        });
    }

    pub(super) fn hdl(&self) -> Verilog {
        let ports: String =
            self.connections.iter().map(|it| format!(",\n    .{}({})", it.port, it.net)).collect();
        let code = format!("{} core (\n    .aclk(aclk){ports}\n);", self.name);
        Verilog::Wrapper(Wrapper { code, cores: self.definitions.clone() })
    }
}
