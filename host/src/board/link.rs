//! The host's end of the serial protocol: requests, replies, and trying again.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use mandelpipe_hdl::link::{AHEAD, END};
use mandelpipe_hdl::registers as reg;
use serialport::SerialPort;

use super::demand::Demand;
use super::packet::{decode, encode};
use crate::compute::backend::LinkTraffic;
use crate::setting::BAUD;
use crate::{Design, Error, Result};

const ATTEMPTS: u32 = 12;
/// How long the line may be quiet before a request is sent again. USB adapters add up to 16 ms.
const PATIENCE: Duration = Duration::from_millis(250);
const PATIENCE_AFTER_DAMAGE: Duration = Duration::from_millis(40);
/// Of requests that were sent ahead, a lost one shows by the next one's reply. So this is seldom waited for.
const PATIENCE_AHEAD: Duration = Duration::from_secs(1);
/// Ends an attempt on a line that is never quiet.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(2);
/// The same for a fetch. The longest reply takes a tenth of this.
const LONGEST_FETCH: Duration = Duration::from_secs(10);
const MOST_WORDS: u32 = 4096;
/// More bytes than any reply has: a code takes at most twice its dwells' bytes, and escapes double that.
const LONGEST_PACKET: usize = 20 * MOST_WORDS as usize;

pub(super) struct Link {
    port: Box<dyn SerialPort>,
    name: String,
    baud: u32,
    /// New for each attempt, so that a late reply is never taken for a later request's.
    tag: u8,
    /// The words to fetch at a time. It shrinks on a noisy line, until replies get through.
    piece: u32,
    /// Bytes that have been read but not looked at, and those of the packet so far.
    unread: VecDeque<u8>,
    packet: Vec<u8>,
    /// The requests that were sent ahead and await their replies, with their headers.
    ahead: VecDeque<(u32, Demand)>,
    has_answered: bool,
    pub traffic: LinkTraffic,
}

/// What came next on the line.
enum Heard {
    Packet(Vec<u32>),
    Damage,
    Nothing,
}

impl Heard {
    /// The words after the header, if this is that request's reply.
    fn answering(&self, header: u32, demand: Demand) -> Option<Vec<u32>> {
        let Self::Packet(packet) = self else { return None };
        let (&first, words) = packet.split_first()?;
        (first == header && demand.allows(words.len())).then(|| words.into())
    }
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
        Ok(Self {
            port,
            name: name.into(),
            baud,
            tag: 0,
            piece: longest_piece(baud),
            unread: VecDeque::new(),
            packet: Vec::new(),
            ahead: VecDeque::new(),
            has_answered: false,
            traffic: LinkTraffic::default(),
        })
    }

    /// A wait that the board ends after 31 ms, well within the host's patience.
    pub fn await_idle(&self) -> Demand {
        Demand::AwaitIdle { bit_times: (self.baud / 32).min(u16::MAX.into()) }
    }

    /// The board's design, as far as its identity registers tell it.
    pub fn identify(&mut self) -> Result<Design> {
        let mut words = [0; 4];
        for (word, register) in words.iter_mut().zip([reg::MAGIC, reg::SHAPE, reg::NUMBERS, reg::BUS]) {
            *word = self.read(register.address)?;
        }
        reg::identified(words).ok_or_else(|| {
            Error::Environment(format!("the board on {} has an unknown identity: {words:08x?}", self.name))
        })
    }

    pub fn read(&mut self, address: u32) -> Result<u32> {
        self.word(Demand::Read(address))
    }

    pub fn write(&mut self, address: u32, value: u32) -> Result<()> {
        self.word(Demand::Write(address, value)).map(drop)
    }

    /// The reply to a request that is not a fetch.
    pub fn word(&mut self, demand: Demand) -> Result<u32> {
        Ok(self.ask(demand)?.1[0])
    }

    /// Sends a request until it is answered, and gives up any that were sent ahead. Gives what was asked in the
    /// end, since a fetch may be cut short, and the reply's words.
    pub fn ask(&mut self, mut demand: Demand) -> Result<(Demand, Vec<u32>)> {
        self.ahead.clear();
        let before = self.traffic.bytes_received;
        for _ in 0..ATTEMPTS {
            demand = demand.cut_to(self.piece);
            if let Some(words) = self.attempt(demand).map_err(|cause| self.broken(&cause))? {
                self.note_reply(demand);
                return Ok((demand, words));
            }
            self.note_loss();
            if let Demand::AwaitIdle { bit_times } = &mut demand {
                *bit_times = 0;
            }
        }
        Err(self.unanswered(self.traffic.bytes_received - before))
    }

    /// Whether another request can be sent ahead to a board with such a queue. Two places stay free for the
    /// requests that follow a loss, and the replies that are due take a few seconds at most.
    pub fn has_room_ahead(&self, queue_depth: u32) -> bool {
        let words: u32 = self.ahead.iter().map(|(_, demand)| demand.fetched_words()).sum();
        self.ahead.is_empty() || (self.ahead.len() + 2 < queue_depth as usize && words < 4 * self.piece)
    }

    /// Sends a request without waiting for its reply. Gives what was asked, since a fetch may be cut short.
    pub fn send_ahead(&mut self, demand: Demand) -> Result<Demand> {
        let demand = demand.cut_to(self.piece);
        let header = self.send(demand, AHEAD).map_err(|cause| self.broken(&cause))?;
        self.ahead.push_back((header, demand));
        Ok(demand)
    }

    /// The reply to the oldest request that was sent ahead, unless one or the other was lost.
    pub fn next_reply(&mut self) -> Result<Option<Vec<u32>>> {
        let (header, demand) = self.ahead.pop_front().expect("a request was sent ahead");
        let heard = self.listen(PATIENCE_AHEAD, Instant::now() + LONGEST_FETCH);
        let words = heard.map_err(|cause| self.broken(&cause))?.answering(header, demand);
        match words {
            Some(_) => self.note_reply(demand),
            None => self.note_loss(),
        }
        Ok(words)
    }

    fn attempt(&mut self, demand: Demand) -> io::Result<Option<Vec<u32>>> {
        let header = self.send(demand, 0)?;
        let end = Instant::now() + if demand.fetched_words() > 0 { LONGEST_FETCH } else { LONGEST_ATTEMPT };
        let mut patience = PATIENCE;
        loop {
            match self.listen(patience, end)? {
                Heard::Nothing => return Ok(None),
                Heard::Damage => patience = PATIENCE_AFTER_DAMAGE,
                packet => match packet.answering(header, demand) {
                    Some(words) => return Ok(Some(words)),
                    None => patience = PATIENCE,
                },
            }
        }
    }

    /// Gives the request's header.
    fn send(&mut self, demand: Demand, case: u8) -> io::Result<u32> {
        let (operation, address, data) = demand.fields();
        self.tag = self.tag.wrapping_add(1);
        let header = u32::from(operation | case) << 24 | u32::from(self.tag) << 16 | address;
        let bytes = encode(&[header, data]);
        self.port.set_timeout(LONGEST_ATTEMPT)?;
        self.port.write_all(&bytes)?;
        self.traffic.bytes_sent += bytes.len() as u64;
        self.traffic.round_trips += u64::from(self.ahead.is_empty());
        Ok(header)
    }

    /// Reads to a packet's end, unless the line is quiet for `patience` or the `end` comes first.
    fn listen(&mut self, patience: Duration, end: Instant) -> io::Result<Heard> {
        let mut buffer = [0; 4096];
        loop {
            while let Some(byte) = self.unread.pop_front() {
                if byte == END || self.packet.len() == LONGEST_PACKET {
                    return Ok(decode(&std::mem::take(&mut self.packet)).map_or(Heard::Damage, Heard::Packet));
                }
                self.packet.push(byte);
            }
            if Instant::now() > end {
                return Ok(Heard::Nothing);
            }
            self.port.set_timeout(patience)?;
            let count = match self.port.read(&mut buffer) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                Err(cause) if cause.kind() == ErrorKind::TimedOut => {
                    self.packet.clear();
                    return Ok(Heard::Nothing);
                }
                result => result?,
            };
            self.traffic.bytes_received += count as u64;
            self.unread.extend(&buffer[..count]);
        }
    }

    fn note_reply(&mut self, demand: Demand) {
        self.has_answered = true;
        if demand.fetched_words() > 0 {
            self.piece = longest_piece(self.baud).min(self.piece + self.piece / 4 + 1);
        }
    }

    fn note_loss(&mut self) {
        self.piece = self.piece.div_ceil(3);
        self.traffic.retries += 1;
    }

    fn broken(&self, cause: &io::Error) -> Error {
        Error::Environment(match self.has_answered {
            true => format!("lost the board on {}: {cause}. Was it unplugged?", self.name),
            false => format!("can't use {}: {cause}", self.name),
        })
    }

    fn unanswered(&self, bytes_heard: u64) -> Error {
        let (name, baud) = (&self.name, self.baud);
        Error::Environment(match bytes_heard {
            _ if self.has_answered => format!(
                "lost the board on {name}: {ATTEMPTS} requests in a row got no sound reply. Has it lost its \
                 power or its bitstream, or is the line too noisy?"
            ),
            0 => format!(
                "the board on {name} is silent: {ATTEMPTS} requests at {baud} baud got no answer. Is the \
                 bitstream loaded (its LED blinks), and was it generated with this {BAUD}? If the board's \
                 USB chip makes two ports, as the Arty's does, try the second, such as /dev/ttyUSB1."
            ),
            _ => format!(
                "{name} sent {bytes_heard} bytes but no sound reply to {ATTEMPTS} requests. Is it a mandelpipe \
                 board, and was it generated with {BAUD} {baud}?"
            ),
        })
    }
}

/// The words that take half a second at most, with every byte escaped.
fn longest_piece(baud: u32) -> u32 {
    (baud / 160).clamp(1, MOST_WORDS)
}
