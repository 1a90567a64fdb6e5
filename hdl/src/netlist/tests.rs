use super::*;

#[test]
fn younger_operands_are_delayed_to_meet_older_ones() {
    let m = Builder::new("test");
    let (a, offset) = (m.operand("a", 8), m.input("offset", 8));
    let doubled = (a + a).cut("doubled").cut("later");
    assert_eq!(m.results(&[("sum", doubled + a + offset)]), 2);
    let module = m.finish("");
    let text = &print_hierarchy(&module, "a")[0].text;
    assert!(text.contains("assign sum = (later + a_d2) + offset;"), "{text}");

    let mut circuit = Circuit::new(&module);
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
fn values_wider_than_a_machine_word_keep_every_bit() {
    let m = Builder::new("test");
    let a = m.input("a", 100);
    m.output("square", m.hold("held", a.times(a, true, "product")));
    m.output("negated", !a.resize(200));
    let mut circuit = Circuit::new(&m.finish(""));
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

#[test]
fn unread_bits_are_named() {
    let m = Builder::new("test");
    m.output("middle", m.hold("held", m.input("a", 8).bits(1..6)));
    let text = &print_hierarchy(&m.finish(""), "a")[0].text;
    assert!(text.contains("wire unused = &{1'b0, a[0], a[7:6]};"), "{text}");
}

#[test]
#[should_panic(expected = "the widths of Add's operands")]
fn unequal_widths_are_refused() {
    let m = Builder::new("test");
    let _ = m.input("a", 8) + m.input("b", 9);
}

#[test]
#[should_panic(expected = "forgotten")]
fn a_register_that_nothing_drives_is_refused() {
    let m = Builder::new("test");
    m.reg("forgotten", 1);
    m.finish("");
}

fn inverter() -> std::rc::Rc<Module> {
    let m = Builder::new("inverter");
    m.output("y", !m.input("a", 1));
    m.finish("")
}

#[test]
#[should_panic(expected = "child.a")]
fn an_open_input_is_refused() {
    let m = Builder::new("test");
    m.instance("child", &inverter());
    m.finish("");
}

#[test]
#[should_panic(expected = "combinational loop")]
fn a_loop_across_modules_is_refused() {
    let m = Builder::new("test");
    let child = m.instance("child", &inverter());
    child.set("a", child.get("y"));
    Circuit::new(&m.finish(""));
}
