//! A model of the ADV7513's I²C slave. It records register writes, and checks that they would give a picture.

use std::collections::BTreeMap;

const ADDRESS: u8 = 0x72;
/// I²C's standard mode, in nanoseconds: the least time that SCL is high, and that it is low.
const SHORTEST_HIGH: u64 = 4000;
const SHORTEST_LOW: u64 = 4700;
/// Each is a register, the bits that matter, their value, and what that does.
const NEEDED: [(u8, u8, u8, &str); 13] = [
    (0x41, 0x40, 0x00, "power up"),
    (0xD6, 0xC0, 0xC0, "stay up with no screen plugged in"),
    (0x98, 0xFF, 0x03, "fixed"),
    (0x9A, 0xFE, 0xE0, "fixed"),
    (0x9C, 0xFF, 0x30, "fixed"),
    (0x9D, 0x03, 0x01, "fixed"),
    (0xA2, 0xFF, 0xA4, "fixed"),
    (0xA3, 0xFF, 0xA4, "fixed"),
    (0xE0, 0xFF, 0xD0, "fixed"),
    (0xF9, 0xFF, 0x00, "fixed"),
    (0x15, 0x0F, 0x00, "4:4:4 with separate syncs"),
    (0x16, 0xB1, 0x30, "8 bits a colour, and RGB out"),
    (0x18, 0x80, 0x00, "no change of colour space"),
];

#[derive(Default)]
pub(super) struct Transmitter {
    /// Whether SCL and SDA are low, and the time of SCL's last change.
    are_low: [bool; 2],
    since: u64,
    /// The bits that have been received since a start condition.
    bits: Option<Vec<bool>>,
    registers: BTreeMap<u8, u8>,
}

impl Transmitter {
    /// Handles a change of SCL or SDA at this time, in nanoseconds.
    pub fn change(&mut self, now: u64, [scl, sda]: [bool; 2]) -> Result<(), String> {
        let [was_scl, was_sda] = std::mem::replace(&mut self.are_low, [!scl, !sda]).map(|is_low| !is_low);
        if scl != was_scl {
            let (lasted, least) = (
                now - std::mem::replace(&mut self.since, now),
                if scl { SHORTEST_LOW } else { SHORTEST_HIGH },
            );
            if self.bits.is_some() && (lasted < least || sda != was_sda) {
                return Err(format!(
                    "on I²C at {now} ns, SCL changes together with SDA, or after less than {least} ns"
                ));
            }
            self.bits.iter_mut().filter(|_| scl).for_each(|bits| bits.push(sda));
        } else if scl && was_sda && !sda {
            self.bits = Some(Vec::new());
        } else if let Some(bits) = self.bits.take_if(|_| scl && sda && !was_sda) {
            return self.write(&bits);
        }
        Ok(())
    }

    /// Handles a complete transfer. SCL rises once more for the stop condition, so three bytes give 28 bits.
    fn write(&mut self, bits: &[bool]) -> Result<(), String> {
        let byte =
            |nine: &[bool]| nine[8].then(|| nine[..8].iter().fold(0, |byte, &bit| byte << 1 | u8::from(bit)));
        match bits.chunks_exact(9).map(byte).collect::<Vec<_>>()[..] {
            [Some(ADDRESS), Some(register), Some(value)] if bits.len() == 28 => {
                self.registers.insert(register, value);
                Ok(())
            }
            _ => Err(format!(
                "an I²C transfer is not a write of one register at {ADDRESS:#04x}, with room for each acknowledgement"
            )),
        }
    }

    /// Describes the first required setting that has not been written.
    pub fn fault(&self) -> Option<String> {
        let is_set = |register, mask: u8, value| {
            self.registers.get(&register).is_some_and(|held| held & mask == value)
        };
        let &(register, _, value, meaning) =
            NEEDED.iter().find(|&&(register, mask, value, _)| !is_set(register, mask, value))?;
        Some(format!("the transmitter's register {register:#04x} was not set to {value:#04x} ({meaning})"))
    }
}
