//! A DVI receiver, which finds the symbols in each lane's bits, decodes them, and checks the TMDS coding rules.
//!
//! It is written from the receiver's side of DVI 1.0, and shares nothing with the encoder.

use super::standard::PinLevels;

/// The blanking symbols for C1 C0 = 00, 01, 10 and 11, as the specification prints them: the first bit sent is on the left.
const BLANKING: [u32; 4] = [0b00_1010_1011, 0b11_0101_0100, 0b00_1010_1010, 0b11_0101_0101];
/// A lane locks to the symbol boundaries once it has seen this many blanking symbols in a row.
const LOCKING_RUN: u32 = 12;
const SYMBOL: u32 = 0x3ff;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Symbol {
    Blank { control: u8 },
    Pixel(u8),
}

#[derive(Default)]
struct TmdsLane {
    /// The last twenty bits, the earliest in bit 0.
    bits: u32,
    /// For each place where a symbol might start, the blanking symbols in a row.
    runs: [u32; 10],
    start: Option<u32>,
    /// The running disparity: the number of ones minus the number of zeros since the last blanking.
    disparity: i32,
}

#[derive(Default)]
pub(super) struct DviReceiver {
    /// Blue, green and red.
    lanes: [TmdsLane; 3],
    clock: Option<u32>,
}

impl DviReceiver {
    /// Takes ten bits of the lanes 0, 1 and 2 and of the clock, the earliest in bit 0. Gives nothing until it has locked.
    pub fn receive(&mut self, [blue, green, red, clock]: [u32; 4]) -> Result<Option<PinLevels>, String> {
        let [zero, one, two] = &mut self.lanes;
        let on = |name: &'static str| move |fault| format!("on the {name} lane, {fault}");
        let symbols = (
            zero.receive(blue).map_err(on("blue"))?,
            one.receive(green).map_err(on("green"))?,
            two.receive(red).map_err(on("red"))?,
        );
        let (Some(blue), Some(green), Some(red)) = symbols else {
            return Ok(None);
        };
        let edges = (clock ^ (clock >> 1 | clock << 9)) & SYMBOL;
        if edges.count_ones() != 2 || clock.count_ones() != 5 || *self.clock.get_or_insert(clock) != clock {
            return Err(format!(
                "the clock lane has {clock:010b}, which is not one even cycle for each symbol"
            ));
        }
        match (blue, green, red) {
            (Symbol::Pixel(blue), Symbol::Pixel(green), Symbol::Pixel(red)) => Ok(Some(PinLevels {
                syncs: None,
                enable: Some(true),
                colour: u32::from_be_bytes([0, red, green, blue]),
            })),
            (Symbol::Blank { control }, Symbol::Blank { control: 0 }, Symbol::Blank { control: 0 }) => {
                Ok(Some(PinLevels {
                    syncs: Some([control & 1 == 1, control & 2 == 2]),
                    enable: Some(false),
                    colour: 0,
                }))
            }
            _ => Err(format!(
                "the lanes disagree on whether this is blanking, or a spare control bit is set: {symbols:?}"
            )),
        }
    }
}

impl TmdsLane {
    fn receive(&mut self, ten: u32) -> Result<Option<Symbol>, String> {
        self.bits = self.bits >> 10 | ten << 10;
        let bits = self.bits;
        let Some(start) = self.start else {
            for (start, run) in (0..).zip(&mut self.runs) {
                *run = if blanking(bits >> start & SYMBOL).is_some() { *run + 1 } else { 0 };
                self.start = self.start.or((*run == LOCKING_RUN).then_some(start));
            }
            return Ok(None);
        };
        let symbol = bits >> start & SYMBOL;
        if let Some(control) = blanking(symbol) {
            self.disparity = 0;
            return Ok(Some(Symbol::Blank { control }));
        }
        self.decode(symbol).map(|byte| Some(Symbol::Pixel(byte)))
    }

    fn decode(&mut self, symbol: u32) -> Result<u8, String> {
        let (is_inverted, is_xor) = (symbol >> 9 == 1, symbol >> 8 & 1 == 1);
        let chained = if is_inverted { !symbol as u8 } else { symbol as u8 };
        let byte = chained ^ chained << 1 ^ if is_xor { 0 } else { 0xfe };
        if is_xor != (2 * byte.count_ones() + u32::from(byte & 1 == 0) <= 8) {
            return Err(format!("{symbol:010b} is not the code of {byte:#04x} with the fewest transitions"));
        }
        let excess = 2 * chained.count_ones() as i32 - 8;
        let must_invert =
            if excess == 0 || self.disparity == 0 { !is_xor } else { excess * self.disparity > 0 };
        if is_inverted != must_invert {
            return Err(format!(
                "{symbol:010b} doesn't balance a line that has {} more ones than zeros",
                self.disparity
            ));
        }
        self.disparity += 2 * symbol.count_ones() as i32 - 10;
        Ok(byte)
    }
}

/// The two control bits, if it is a blanking symbol.
fn blanking(symbol: u32) -> Option<u8> {
    let as_printed = symbol.reverse_bits() >> 22;
    BLANKING.into_iter().position(|known| known == as_printed).map(|control| control as u8)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// Locks a lane, and then decodes these symbols.
    fn received(symbols: &[u32]) -> Result<Vec<Symbol>, String> {
        let mut lane = TmdsLane::default();
        let blanks = std::iter::repeat_n(0b11_0101_0100, 20);
        let all: Vec<_> =
            blanks.chain(symbols.iter().copied()).chain([0]).map(|symbol| lane.receive(symbol)).collect();
        all.into_iter().skip(21).map(|symbol| Ok(symbol?.unwrap())).collect()
    }

    /// The specification's flowchart gives these, with bit 9 on the left.
    #[test]
    fn black_and_white_have_their_well_known_codes_and_no_others() {
        let (black, white) = (Symbol::Pixel(0), Symbol::Pixel(0xff));
        assert_eq!(received(&[0b01_0000_0000, 0b11_1111_1111, 0b01_0000_0000]), Ok(vec![black; 3]));
        assert_eq!(received(&[0b10_0000_0000, 0b00_1111_1111, 0b00_1111_1111]), Ok(vec![white; 3]));
        assert_eq!(
            received(&[0b01_1111_0000, 0b10_1010_1011]),
            Ok(vec![Symbol::Pixel(0x10), Symbol::Blank { control: 3 }])
        );
        assert!(received(&[0b01_0000_0000, 0b01_0000_0000]).unwrap_err().contains("doesn't balance"));
        assert!(received(&[0b01_0101_0101]).unwrap_err().contains("fewest transitions"));
    }

    /// TMDS is known to use 460 of the 1,024 symbols for pixels.
    #[test]
    fn whatever_the_lines_balance_each_byte_has_one_code_and_all_have_460() {
        let mut used = HashSet::new();
        for disparity in (-8..=8).step_by(2) {
            let decode =
                |symbol| Some((TmdsLane { disparity, ..TmdsLane::default() }.decode(symbol).ok()?, symbol));
            let mut codes: Vec<_> = (0..=SYMBOL).filter_map(decode).collect();
            codes.sort_unstable();
            assert!(codes.iter().map(|&(byte, _)| byte).eq(0..=255), "at {disparity}");
            used.extend(codes.into_iter().map(|(_, symbol)| symbol));
        }
        assert_eq!(used.len(), 460);
        assert!(used.into_iter().all(|symbol| blanking(symbol).is_none()));
    }
}
