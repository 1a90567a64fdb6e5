//! DVI's transition-minimised coding, and the shifting out of its symbols.

use std::rc::Rc;

use crate::netlist::{Builder, Module, Sig, cat};

/// The symbols for blanking, by the two control bits.
const CONTROL: [u32; 4] = [0b11_0101_0100, 0b00_1010_1011, 0b01_0101_0100, 0b10_1010_1011];
/// The clock's lane: high for the first half of each symbol.
const CLOCK_SYMBOL: u32 = 0b00_0001_1111;
/// The width of a disparity, which is counted in pairs of bits and in two's complement.
const DISPARITY_BITS: u32 = 5;

pub(super) fn encoder() -> Rc<Module> {
    let m = Builder::new("tmds_encoder");
    let enable = m.operand("enable", 1, "The pixel is in the picture.");
    let data = m.operand("data", 8, "Then: its value.");
    let control = m.operand("control", 2, "Otherwise: {vsync, hsync} on the blue lane, and 0 on the others.");

    m.section("Few transitions: each bit is the XOR or the XNOR of the one before with the next data bit");
    let ones = count_ones(data).register("data_ones");
    m.note("XNOR is for more than four ones, or four with a 0 first.");
    let uses_xnor = ones.like(4u8).lt(ones) | (ones.is(4u8) & !data.bit(0));
    let uses_xnor = uses_xnor.named("uses_xnor");
    let chained = |n: u32| {
        let parity = (1..=n).fold(data.bit(0), |sum, bit| sum ^ data.bit(bit));
        if n % 2 == 1 { parity ^ uses_xnor } else { parity }
    };
    let (payload, uses_xor) =
        (cat((0..8).rev().map(chained)).register("payload"), (!uses_xnor).register("uses_xor"));

    m.section("Balance: the payload is inverted if it leans the way that the line already does");
    let lean = (count_ones(payload) - 4).register("lean");
    let line =
        m.reg("disparity", DISPARITY_BITS).means("Half of: the ones that have been sent, less the zeros.");
    let is_even = (!line.any() | !lean.any()).named("is_even");
    let inverts = is_even.mux(!uses_xor, !(line.msb() ^ lean.msb())).named("inverts");
    let marks = cat([(!inverts & !uses_xor).repeat(DISPARITY_BITS - 1), !(inverts ^ uses_xor)]);
    let next = inverts.mux(line.q - lean, line.q + lean) + marks;
    line.clear_on(!enable.at(lean.latency())).otherwise(next);

    let blanks = CONTROL.iter().zip(0..).map(|(&symbol, n)| m.code(&format!("CONTROL{n}"), 10, symbol));
    let coded = cat([inverts, uses_xor, payload ^ inverts.repeat(8)]);
    let symbol = enable.mux(coded, control.select(&blanks.collect::<Vec<_>>())).register("coded");
    let latency = m.results(&[("symbol", symbol, "Its bit 0 is sent first.")]);
    m.finish(&format!("One lane's TMDS encoder, as in DVI 1.0.\nLatency in clocks: {latency}."))
}

fn count_ones(byte: Sig<'_>) -> Sig<'_> {
    let bits = (0..byte.width()).map(|n| byte.bit(n).resize(DISPARITY_BITS));
    bits.reduce(|sum, bit| sum + bit).expect("a byte has bits")
}

pub(super) fn serialiser() -> Rc<Module> {
    let m = Builder::new("tmds_serialiser");
    m.section("Which fifth of the pixel's time it is");
    m.note("Only gates here: nextpnr scatters flip-flops whose reset pins differ from their neighbours'.");
    let phase = m.reg("phase", 4).means("One-hot, and 0 for the first fifth and in a reset.");
    phase.otherwise(cat([phase.low(3), !m.reset() & !phase.any()]));
    for lane in ["blue", "green", "red", "clock"] {
        m.section(&format!("The {lane} lane"));
        let symbol = match lane {
            "clock" => m.code("CLOCK_SYMBOL", 10, CLOCK_SYMBOL),
            _ => m.input(&format!("{lane}_symbol"), 10, "From a register on the pixel clock."),
        };
        let loads = m.kept_flop(&format!("{lane}_loads"), phase.msb());
        let shifter = m.reg(&format!("{lane}_shifter"), 10);
        shifter.otherwise(symbol.gated(loads) | shifter.above(2).resize(10).gated(!loads));
        m.output(&format!("{lane}_pair"), shifter.low(2), "The next two bits, the first in bit 0.");
    }
    m.finish(
        "Shifts out the four lanes, two bits a clock. Its clock must be five times the pixel clock, from the same \
         PLL. Its reset must come from a register on the pixel clock, through a synchroniser of two: it then takes \
         each symbol two to four of its five clocks after that has changed, whatever the skew between the clocks.",
    )
}
