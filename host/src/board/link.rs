//! The host's end of the serial protocol: requests, replies, and trying again.

use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use crc::{CRC_32_MPEG_2, Crc};
use mandelpipe_hdl::link::{CLEAR, END, ESCAPE, ESCAPED_END, ESCAPED_ESCAPE, FETCH, READ, WRITE};
use serialport::SerialPort;

use crate::setting::BAUD;
use crate::{Error, Result};

const CHECKSUM: Crc<u32> = Crc::<u32>::new(&CRC_32_MPEG_2);
const ATTEMPTS: u32 = 12;
/// How long the line may be quiet before a request is sent again. USB adapters add up to 16 ms.
const PATIENCE: Duration = Duration::from_millis(250);
const PATIENCE_AFTER_DAMAGE: Duration = Duration::from_millis(40);
/// Ends an attempt on a line that is never quiet. The longest reply takes a quarter of this.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(2);

pub(super) struct Link {
    port: Box<dyn SerialPort>,
    name: String,
    baud: u32,
    /// New for each attempt, so that a late reply is never taken for a later request's.
    tag: u8,
    /// The words to fetch at a time. It shrinks on a noisy line, until replies get through.
    run: u32,
    pub retries: u64,
}

impl Link {
    pub fn open(name: &str, baud: u32) -> Result<Self> {
        let port = serialport::new(name, baud).timeout(PATIENCE).open().map_err(|cause| {
            let denied = cause.kind() == serialport::ErrorKind::Io(ErrorKind::PermissionDenied);
            let hint = match Path::new(name) {
                path if path.is_file() || path.is_dir() => "; it is not a device, such as /dev/ttyUSB0",
                _ if denied => "; on Linux, join the `dialout` group",
                _ => "",
            };
            Error::Environment(format!("can't open the serial port {name}: {cause}{hint}"))
        })?;
        Ok(Self { port, name: name.into(), baud, tag: 0, run: longest_run(baud), retries: 0 })
    }

    pub fn read(&mut self, address: u32) -> Result<u32> {
        Ok(self.request(READ, address, |_| (0, 1))?[0])
    }

    pub fn write(&mut self, address: u32, value: u32) -> Result<()> {
        self.request(WRITE, address, |_| (value, 1)).map(drop)
    }

    /// Fills the tile buffer with ones, and gives its size in bytes.
    pub fn clear(&mut self) -> Result<u32> {
        Ok(self.request(CLEAR, 0, |_| (0, 1))?[0])
    }

    /// The first `count` words of the tile buffer.
    pub fn fetch(&mut self, count: u32) -> Result<Vec<u32>> {
        let mut words = Vec::new();
        while let left @ 1.. = count - words.len() as u32 {
            words.extend(self.request(FETCH, words.len() as u32, |run| (run.min(left) - 1, run.min(left)))?);
            self.run = longest_run(self.baud).min(self.run + self.run / 4 + 1);
        }
        Ok(words)
    }

    /// `shape` gives, for a run of words, the request's data and the words in its reply. Every
    /// operation is safe to repeat.
    fn request(
        &mut self,
        operation: u8,
        address: u32,
        shape: impl Fn(u32) -> (u32, u32),
    ) -> Result<Vec<u32>> {
        let mut heard = 0;
        for _ in 0..ATTEMPTS {
            self.tag = self.tag.wrapping_add(1);
            let header = u32::from(operation) << 24 | u32::from(self.tag) << 16 | address;
            let (data, words) = shape(self.run);
            let reply = self.attempt(header, data, words as usize, &mut heard);
            match reply.map_err(|cause| Error::Environment(format!("can't use {}: {cause}", self.name)))? {
                Some(reply) => return Ok(reply),
                None => (self.run, self.retries) = (self.run.div_ceil(3), self.retries + 1),
            }
        }
        let (name, baud) = (&self.name, self.baud);
        Err(Error::Environment(match heard {
            0 => format!(
                "the board on {name} is silent: {ATTEMPTS} requests at {baud} baud got no answer. Is the \
                 bitstream loaded (its LED blinks), and was it generated with this {BAUD}? If the board's \
                 USB chip makes two ports, as the Arty's does, try the second, such as /dev/ttyUSB1."
            ),
            _ => format!(
                "{name} sent {heard} bytes but no sound reply to {ATTEMPTS} requests. Is it a mandelpipe \
                 board, and was it generated with {BAUD} {baud}?"
            ),
        }))
    }

    fn attempt(
        &mut self,
        header: u32,
        data: u32,
        words: usize,
        heard: &mut usize,
    ) -> io::Result<Option<Vec<u32>>> {
        self.port.set_timeout(LONGEST_ATTEMPT)?;
        self.port.write_all(&encode(&[header, data]))?;
        self.port.set_timeout(PATIENCE)?;
        let (start, mut packet, mut buffer) = (Instant::now(), Vec::new(), [0; 4096]);
        while start.elapsed() < LONGEST_ATTEMPT {
            let count = match self.port.read(&mut buffer) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Err(cause) if cause.kind() == ErrorKind::TimedOut => break,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                result => result?,
            };
            *heard += count;
            for &byte in &buffer[..count] {
                if byte != END {
                    packet.push(byte);
                    continue;
                }
                match decode(&std::mem::take(&mut packet)) {
                    Some(reply) if reply.len() == 1 + words && reply[0] == header => {
                        return Ok(Some(reply[1..].into()));
                    }
                    Some(_) => {}
                    None => self.port.set_timeout(PATIENCE_AFTER_DAMAGE)?,
                }
            }
        }
        Ok(None)
    }
}

/// The words that take half a second at most, with every byte escaped.
fn longest_run(baud: u32) -> u32 {
    (baud / 160).clamp(1, 1024)
}

/// The first [`END`] cuts off any noise that the board has picked up.
fn encode(words: &[u32]) -> Vec<u8> {
    let mut bytes: Vec<_> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    bytes.extend(CHECKSUM.checksum(&bytes).to_be_bytes());
    let escaped = bytes.into_iter().flat_map(|byte| match byte {
        END => vec![ESCAPE, ESCAPED_END],
        ESCAPE => vec![ESCAPE, ESCAPED_ESCAPE],
        _ => vec![byte],
    });
    [END].into_iter().chain(escaped).chain([END]).collect()
}

/// The words of what lay between two [`END`]s, if it is whole.
fn decode(packet: &[u8]) -> Option<Vec<u32>> {
    let (mut rest, mut bytes) = (packet.iter(), Vec::new());
    while let Some(&byte) = rest.next() {
        bytes.push(match byte {
            ESCAPE => match *rest.next()? {
                ESCAPED_END => END,
                ESCAPED_ESCAPE => ESCAPE,
                _ => return None,
            },
            _ => byte,
        });
    }
    let (words, odd_bytes) = bytes.as_chunks();
    let (_, words) = words.split_last().filter(|_| odd_bytes.is_empty() && CHECKSUM.checksum(&bytes) == 0)?;
    Some(words.iter().map(|&word| u32::from_be_bytes(word)).collect())
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_packet_survives_whole_or_not_at_all() {
        let words = [0xC0DB_DCDD, 0, 0xDBC0_C0DB, u32::MAX];
        let framed = encode(&words);
        let packet = &framed[1..framed.len() - 1];
        assert!(!packet.contains(&END));
        assert_eq!(decode(packet), Some(words.into()));
        for at in 0..packet.len() {
            assert_eq!(decode(&[&packet[..at], &packet[at + 1..]].concat()), None, "byte {at} lost");
            for bit in 0..8 {
                let mut damaged = packet.to_vec();
                damaged[at] ^= 1 << bit;
                assert_eq!(decode(&damaged), None, "bit {bit} of byte {at}");
            }
        }
    }

    #[test]
    fn noise_is_never_a_packet() {
        let mut random = SmallRng::seed_from_u64(1);
        for length in (0..40).cycle().take(20_000) {
            let noise: Vec<u8> =
                (0..length).map(|_| [ESCAPE, 0, random.r#gen()][random.gen_range(0..3)]).collect();
            assert_eq!(decode(&noise), None, "{noise:?}");
        }
    }
}
