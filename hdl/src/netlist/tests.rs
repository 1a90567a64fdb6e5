use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use super::ram::Ram;
use super::record::Record;
use super::*;
use crate::eval::Circuit;

#[test]
fn early_operands_are_delayed_to_meet_late_ones() {
    let m = Builder::new("test");
    let (a, offset) = (m.operand("a", 8, "a"), m.input("offset", 8, "offset"));
    let doubled = (a + a).register("doubled").register("later");
    assert_eq!(m.results(&[("sum", doubled + a + offset, "sum")]), 2);

    let mut circuit = Circuit::new(&m.finish(""), "test");
    let [a, offset, sum] = ["a", "offset", "sum"].map(|name| circuit.pin(name));
    circuit.set(offset, 1u8);
    let sums = [10u8, 20, 100, 0, 0].map(|value| {
        circuit.set(a, value);
        circuit.tick();
        circuit.get(sum)
    });
    assert_eq!(sums[2..], [31, 61, 301 % 256]);
}

#[test]
fn a_delay_holds_only_the_bits_that_are_read() {
    let m = Builder::new("test");
    let a = m.operand("a", 16, "a");
    m.output("now", a, "now");
    m.output("next", cat([a.msb(), a.bits(4..12)]).at(1), "next");
    m.output("later", a.bits(8..12).at(2), "later");
    let module = m.finish("");
    let delays = module.nets.iter().filter(|net| net.name.starts_with("a_d"));
    let delays: Vec<_> = delays.map(|net| (&*net.name, net.lowest, module.nodes[net.node].width)).collect();
    assert_eq!(delays, [("a_d1", 4, 8), ("a_d2", 8, 4), ("a_d1_from15", 15, 1)]);

    let mut circuit = Circuit::new(&module, "test");
    for value in [0x1234u16, 0xd678, 0] {
        circuit.set(circuit.pin("a"), value);
        circuit.tick();
    }
    assert_eq!(["next", "later"].map(|name| circuit.get(circuit.pin(name))), [0x167, 0x2]);
}

#[test]
fn values_wider_than_a_machine_word_keep_every_bit() {
    let m = Builder::new("test");
    let a = m.input("a", 100, "a");
    m.output("square", m.flop("held", a.times(a, true, 200, "product")), "square");
    m.output("negated", !a.resize(200), "negated");
    let mut circuit = Circuit::new(&m.finish(""), "test");
    circuit.set(circuit.pin("a"), 1u128 << 99);
    circuit.tick();
    circuit.tick();
    let mut square = [0; 25];
    square[24] = 0x40;
    assert_eq!(circuit.get_bytes(circuit.pin("square")), square);
    let mut negated = [0xff; 25];
    negated[12] = 0xf7;
    assert_eq!(circuit.get_bytes(circuit.pin("negated")), negated);
}

const RAM: Ram = Ram { width: 4, depth: 2, is_registered: true, copies: 1 };
const PAIR: Record = Record::EMPTY.with("high", 3, "high").with("low", 5, "low");

/// A module that hands a stream straight on.
fn relay(record: Record) -> Rc<Module> {
    let (m, stream) = (Builder::new("relay"), Bundle::stream(record));
    m.receives("in_", &stream, "in").connect(&m.sends("out_", &stream, "out"));
    m.finish("")
}

#[test]
fn connected_bundles_carry_each_signal_its_own_way() {
    let (m, stream) = (Builder::new("test"), Bundle::stream(PAIR));
    let child = m.instance("child", &relay(PAIR));
    let token = m.receives("in_", &Bundle::pulses(PAIR), "in");
    let swapped = Token::unpack(PAIR, cat([token.get("low"), token.get("high")]).named("word"), "swapped");
    child.endpoint("in_").offer(token.get("valid"), &swapped);
    m.output("is_ready", child.get("in_ready"), "is_ready");
    m.sends("out_", &stream, "out").connect(&child.endpoint("out_"));

    let mut circuit = Circuit::new(&m.finish(""), "test");
    for (name, value) in [("in_high", 0b101u8), ("in_low", 0b11000), ("in_valid", 0), ("out_ready", 1)] {
        circuit.set(circuit.pin(name), value);
    }
    circuit.tick();
    let outputs = ["out_high", "out_low", "out_valid", "is_ready"].map(|name| circuit.get(circuit.pin(name)));
    assert_eq!(outputs, [0b110, 0b00101, 0, 1]);
}

/// What building this circuit panics with.
fn refusal(build: fn(&Builder)) -> String {
    let built = catch_unwind(AssertUnwindSafe(|| {
        let m = Builder::new("test");
        build(&m);
        Circuit::new(&m.finish(""), "test");
    }));
    let panic = built.expect_err("the circuit is refused");
    panic
        .downcast_ref::<String>()
        .cloned()
        .unwrap_or_else(|| panic.downcast_ref::<&str>().unwrap().to_string())
}

type Mistake = (fn(&Builder), &'static str);

fn all_are_refused(mistakes: &[Mistake]) {
    for &(build, message) in mistakes {
        let refusal = refusal(build);
        assert!(refusal.contains(message), "{message:?} is not in {refusal:?}");
    }
}

fn inverter() -> Rc<Module> {
    let m = Builder::new("inverter");
    m.output("y", !m.input("a", 1, "a"), "y");
    m.finish("")
}

#[test]
fn what_nothing_drives_is_refused() {
    all_are_refused(&[
        (|m| m.output("y", m.reg("forgotten", 1).q, "y"), "nothing drives `forgotten`"),
        (|m| m.output("y", m.flag("only_reset").q, "y"), "nothing drives `only_reset`"),
        (|m| m.output("y", m.instance("child", &inverter()).get("y"), "y"), "nothing drives `child.a`"),
        (|m| drop(m.sends("out_", &Bundle::pulses(PAIR), "out")), "nothing drives `out_high`"),
    ]);
}

#[test]
fn what_nothing_reads_is_refused() {
    all_are_refused(&[
        (|m| m.output("y", m.input("a", 8, "a").bits(1..6), "y"), "`a[0]` is never read"),
        (|m| m.output("y", m.input("a", 8, "a").low(6), "y"), "`a[7:6]` is never read"),
        (|m| _ = m.flop("spare", m.bit(true)), "`spare` is never read"),
        (|m| _ = m.ram("store", RAM, m.bit(true), m.zeros(1), m.zeros(4)), "`store` is never read"),
        (|m| _ = m.parameter("SPARE", 4, 1u8), "`SPARE` is never read"),
        (|m| _ = m.instance("child", &inverter()).set("a", m.bit(true)), "`child_y` is never read"),
        (
            |m| {
                let counter = m.reg("counter", 4);
                counter.otherwise(counter.q + 1);
            },
            "`counter` is never read",
        ),
        (|m| m.never(m.flag("watched").q, "only an assertion reads it"), "`watched` is never read"),
    ]);
}

#[test]
fn ignoring_hides_neither_a_dead_register_nor_a_signal_in_use() {
    all_are_refused(&[
        (|m| m.ignore("No reason.", [m.flop("spare", m.bit(true))]), "`spare` is a dead register"),
        (|m| m.ignore("", [m.input("a", 1, "a")]), "ignored without a reason"),
        (
            |m| {
                let both = cat([m.input("a", 1, "a"), m.flop("spare", m.bit(true))]).named("both");
                m.output("y", both.bit(1), "y");
                m.ignore("No reason.", [both.bit(0)]);
            },
            "`spare` is never read",
        ),
        (
            |m| {
                let a = m.input("a", 8, "a");
                m.output("y", a.low(6), "y");
                m.ignore("No reason.", [a.above(4)]);
            },
            "`a[5:4]` is ignored, and yet it is read",
        ),
    ]);
}

#[test]
fn bundles_that_do_not_match_are_refused() {
    all_are_refused(&[
        (
            |m| {
                m.instance("a", &relay(PAIR))
                    .endpoint("out_")
                    .connect(&m.instance("b", &relay(PAIR)).endpoint("out_"))
            },
            "`a.out_*` can't meet `b.out_*`: both drive `high`",
        ),
        (
            |m| {
                m.instance("a", &relay(PAIR)).endpoint("in_").connect(&m.sends(
                    "out_",
                    &Bundle::stream(PAIR),
                    "out",
                ))
            },
            "neither drives `high`",
        ),
        (
            |m| {
                let [a, b] =
                    [("a", 8), ("b", 9)].map(|(name, bits)| m.instance(name, &relay(Record::opaque(bits))));
                a.endpoint("out_").connect(&b.endpoint("in_"));
            },
            "`data` has 8 bits and 9",
        ),
        (
            |m| {
                m.receives("in_", &Bundle::pulses(PAIR), "in")
                    .connect(&m.instance("a", &relay(PAIR)).endpoint("in_"))
            },
            r#"one has ["high", "low", "valid"] and the other ["high", "low", "valid", "ready"]"#,
        ),
        (
            |m| _ = m.sends("out_", &Bundle::pulses(PAIR), "out").get("low"),
            "`out_low` is to be driven, not read",
        ),
    ]);
}

#[test]
fn tokens_must_have_their_record_s_fields() {
    all_are_refused(&[
        (|m| drop(Token::new(PAIR, &[("high", m.zeros(3))])), r#"["high"] are not the record's fields"#),
        (
            |m| drop(Token::new(PAIR, &[("high", m.zeros(3)), ("lo", m.zeros(5))])),
            "the field `low` is not among",
        ),
        (
            |m| drop(Token::new(PAIR, &[("high", m.zeros(5)), ("low", m.zeros(3))])),
            "the width of the field `high`",
        ),
    ]);
}

#[test]
fn other_slips_are_refused() {
    all_are_refused(&[
        (|m| _ = m.input("a", 8, "a") + m.input("b", 9, "b"), "the widths of Add's operands"),
        (|m| _ = m.input("a", 1, ""), "the port `a` has no comment"),
        (|m| m.note("Of nothing."), "a note has no signal"),
        (|m| m.output("y", Builder::new("other").bit(true), "y"), "strayed into another module"),
        (
            |m| _ = m.reg("r", 1).otherwise(m.bit(true)).clear_on(m.reset()),
            "`r` has an update after one that always",
        ),
        (|m| _ = [1u8, 2].map(|value| m.parameter("TWICE", 4, value)), "`TWICE` is declared in two ways"),
        (|m| _ = m.instance("child", &inverter()).set("a", m.zeros(2)), "the width on `child.a`"),
        (
            |m| {
                let child = m.instance("child", &inverter());
                child.set("a", child.get("y"));
            },
            "combinational loop",
        ),
    ]);
}
