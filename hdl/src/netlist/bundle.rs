//! Bundles: ports that are declared together and connected together.

use super::builder::{Builder, Sig};
use super::instance::Instance;
use super::ir::{Driver, NetId};
use super::record::Record;
use super::signal::cat;
use super::token::Token;

/// The signals between a sender and a receiver.
#[derive(Clone, Default)]
pub(crate) struct Bundle {
    members: Vec<Member>,
}

#[derive(Clone, Copy)]
struct Member {
    name: &'static str,
    bits: u32,
    doc: &'static str,
    is_from_sender: bool,
}

impl Bundle {
    /// Tokens with a handshake: one moves on a clock when valid and ready are both high.
    pub fn stream(record: Record) -> Self {
        Self::default().carrying(record).with_handshake()
    }

    /// The same, from a sender that may withdraw an offer.
    pub fn withdrawable_stream(record: Record) -> Self {
        Self::default().carrying(record).with_valid("A transfer is offered. It may be withdrawn.")
    }

    /// Tokens that the receiver can't refuse.
    pub fn pulses(record: Record) -> Self {
        Self::default().carrying(record).forward("valid", 1, "High for one clock with each token.")
    }

    /// Adds a signal from the sender.
    pub fn forward(mut self, name: &'static str, bits: u32, doc: &'static str) -> Self {
        self.members.push(Member { name, bits, doc, is_from_sender: true });
        self
    }

    /// Adds a signal from the receiver.
    pub fn backward(mut self, name: &'static str, bits: u32, doc: &'static str) -> Self {
        self.members.push(Member { name, bits, doc, is_from_sender: false });
        self
    }

    /// Adds a signal from the sender for each field.
    pub fn carrying(self, record: Record) -> Self {
        record.fields().iter().fold(self, |bundle, field| bundle.forward(field.name, field.bits, field.doc))
    }

    /// Adds a valid that stays, with its token, until it is taken.
    pub fn with_handshake(self) -> Self {
        self.with_valid("A transfer is offered, and holds until it is taken.")
    }

    /// Adds a valid that promises what `doc` says, and a ready.
    fn with_valid(self, doc: &'static str) -> Self {
        self.forward("valid", 1, doc).backward("ready", 1, "The receiver takes the transfer.")
    }
}

/// One end of a bundle, as a circuit sees it: each member is either there to be read or must be driven.
pub(crate) struct Endpoint<'m> {
    m: &'m Builder,
    /// For messages.
    name: String,
    members: Vec<(String, u32, Terminal<'m>)>,
}

#[derive(Clone, Copy)]
enum Terminal<'m> {
    Source(Sig<'m>),
    OwnOutput(NetId),
    /// With its place among the child's ports.
    ChildInput(Instance<'m>, usize),
}

impl Builder {
    /// Declares the sender's ports, each named `<prefix><member>`.
    pub fn sends(&self, prefix: &str, bundle: &Bundle, title: &str) -> Endpoint<'_> {
        self.declare(prefix, bundle, title, true)
    }

    /// Declares the receiver's ports.
    pub fn receives(&self, prefix: &str, bundle: &Bundle, title: &str) -> Endpoint<'_> {
        self.declare(prefix, bundle, title, false)
    }

    fn declare(&self, prefix: &str, bundle: &Bundle, title: &str, is_sender: bool) -> Endpoint<'_> {
        let group = self.add_group(title, Some(prefix)).group;
        let members = bundle.members.iter().map(|&Member { name, bits, doc, is_from_sender }| {
            let port = |driver| self.port(group, &format!("{prefix}{name}"), bits, None, driver, doc);
            let terminal = match is_from_sender == is_sender {
                true => Terminal::OwnOutput(port(Driver::Output(None)).net()),
                false => Terminal::Source(port(Driver::Input)),
            };
            (name.into(), bits, terminal)
        });
        Endpoint { m: self, name: prefix.into(), members: members.collect() }
    }
}

impl<'m> Instance<'m> {
    /// The child's bundle with this prefix, from outside.
    pub fn endpoint(self, prefix: &str) -> Endpoint<'m> {
        let (module, name) = (self.module(), format!("{}.{prefix}", self.name()));
        let group = module.groups.iter().position(|group| group.prefix.as_deref() == Some(prefix));
        let group = group.unwrap_or_else(|| panic!("there is no bundle `{name}`"));
        let first: usize = module.groups[..group].iter().map(|group| group.ports.len()).sum();
        let members = module.groups[group].ports.iter().zip(first..).map(|(&(net, _), slot)| {
            let terminal = self.output_at(slot).map_or(Terminal::ChildInput(self, slot), Terminal::Source);
            (module.nets[net].name[prefix.len()..].into(), module.node_of(net).width, terminal)
        });
        Endpoint { m: self.m, members: members.collect(), name }
    }
}

impl<'m> Endpoint<'m> {
    pub fn builder(&self) -> &'m Builder {
        self.m
    }

    pub fn get(&self, member: &str) -> Sig<'m> {
        match self.terminal(member) {
            Terminal::Source(sig) => sig,
            _ => panic!("`{}{member}` is to be driven, not read", self.name),
        }
    }

    pub fn set(&self, member: &str, value: Sig<'m>) -> &Self {
        match self.terminal(member) {
            Terminal::Source(_) => panic!("`{}{member}` is to be read, not driven", self.name),
            Terminal::OwnOutput(net) => self.m.drive(net, value),
            Terminal::ChildInput(child, slot) => child.drive(slot, value),
        }
        self
    }

    /// Whether a token moves on this clock. Valid and ready must each be an input, or already driven.
    pub fn fires(&self) -> Sig<'m> {
        let value = |member: &str| match self.terminal(member) {
            Terminal::Source(sig) => Some(sig),
            Terminal::OwnOutput(net) => self.m.driver_of(net),
            Terminal::ChildInput(child, slot) => child.wire_at(slot),
        };
        let [valid, ready] = ["valid", "ready"].map(|member| {
            value(member).unwrap_or_else(|| panic!("`{}` is not driven yet", self.name_of(member)))
        });
        valid & ready
    }

    /// Every member that comes in, as one word.
    pub fn incoming(&self) -> Sig<'m> {
        cat(self.members.iter().filter_map(|(_, _, terminal)| match terminal {
            Terminal::Source(sig) => Some(*sig),
            Terminal::OwnOutput(_) | Terminal::ChildInput(..) => None,
        }))
    }

    pub fn name_of(&self, member: &str) -> String {
        format!("{}{member}", self.name)
    }

    /// The token that comes in.
    pub fn token(&self, record: Record) -> Token<'m> {
        Token::from_fn(record, |field| self.get(field))
    }

    /// Drives valid and the token's fields.
    pub fn offer(&self, valid: Sig<'m>, token: &Token<'m>) {
        token.fields().fold(self, |end, (field, value)| end.set(field, value)).set("valid", valid);
    }

    /// Joins two ends.
    ///
    /// # Panics
    /// Unless they have the same members, each with one width and read at just one end.
    pub fn connect(&self, other: &Self) {
        self.connect_through(other, |_, sig| sig);
    }

    /// The same, with what `between` makes of each member and its name.
    pub fn connect_through(&self, other: &Self, between: impl Fn(&str, Sig<'m>) -> Sig<'m>) {
        let refuse = |why: String| -> ! { panic!("`{}*` can't meet `{}*`: {why}", self.name, other.name) };
        let [ours, theirs] = [self, other].map(|end| end.members.iter().map(|m| &m.0).collect::<Vec<_>>());
        if ours != theirs {
            refuse(format!("one has {ours:?} and the other {theirs:?}"));
        }
        for ((name, our_bits, ours), (_, their_bits, theirs)) in self.members.iter().zip(&other.members) {
            match (*ours, *theirs) {
                _ if our_bits != their_bits => {
                    refuse(format!("`{name}` has {our_bits} bits and {their_bits}"))
                }
                (Terminal::Source(_), Terminal::Source(_)) => refuse(format!("both drive `{name}`")),
                (Terminal::Source(sig), _) => other.set(name, between(name, sig)),
                (_, Terminal::Source(sig)) => self.set(name, between(name, sig)),
                _ => refuse(format!("neither drives `{name}`")),
            };
        }
    }

    /// Leaves these of the module's own ports out of the circuit: outputs are held low, and inputs ignored.
    pub fn tie_off(&self, members: &[&str], reason: &str) {
        let (mut inputs, mut note) = (Vec::new(), Some(reason));
        for &name in members {
            match *self.member(name) {
                (_, _, Terminal::Source(sig)) => inputs.push(sig),
                (_, bits, Terminal::OwnOutput(net)) => {
                    note.take().inspect(|reason| self.m.note(reason));
                    self.m.drive(net, self.m.zeros(bits));
                }
                (_, _, Terminal::ChildInput(..)) => {
                    panic!("`{}` is a child's, so set it", self.name_of(name))
                }
            }
        }
        self.m.ignore(reason, inputs);
    }

    /// The same for every member.
    pub fn tie_off_all(&self, reason: &str) {
        self.tie_off(&self.members.iter().map(|(name, ..)| name.as_str()).collect::<Vec<_>>(), reason);
    }

    fn terminal(&self, member: &str) -> Terminal<'m> {
        self.member(member).2
    }

    fn member(&self, name: &str) -> &(String, u32, Terminal<'m>) {
        let member = self.members.iter().find(|(known, ..)| known == name);
        member.unwrap_or_else(|| panic!("there is no `{}{name}`", self.name))
    }
}
