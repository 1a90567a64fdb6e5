use crate::netlist::{Builder, Bundle, Record, Token};

#[test]
fn a_module_is_printed_by_channel_and_by_concern() {
    let m = Builder::new("counter");
    let record = Record::EMPTY.with("is_down", 1, "Which way.").with("size", 3, "How far.");
    let steps = m.receives("in_", &Bundle::stream(record), "Steps");
    m.section("Taking a step");
    let is_free = m.flag("is_free").otherwise(!steps.get("valid"));
    let take = steps.set("ready", is_free.q).fires().named("take");
    let step = Token::unpack(record, m.flop("step", steps.token(record).packed()), "step");
    m.ignore("Nothing needs it yet.", [m.input("spare", 2, "For later.")]);
    m.section("Counting");
    m.note("It wraps.");
    let count = m.reg("count", 12).means("The sum so far.").on(m.reset(), m.code("START", 12, 0xabu8));
    let size = step["size"].resize(12);
    count.on(take, step["is_down"].mux(count.q - size, count.q + size));
    m.output("total", count.q, "The sum of the steps.");
    m.never_after(steps.get("valid") & !is_free.q, !steps.get("valid"), "a step was withdrawn");

    let [file] = super::files(&m.finish("Counts steps."), "mine").try_into().unwrap();
    assert_eq!(file.name, "mine_counter.v");
    assert!(file.text == include_str!("expected.v"), "{}", file.text);
}
