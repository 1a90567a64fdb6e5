//! The host's end of the serial protocol: requests, replies, and trying again.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use mandelpipe_hdl::link::{AHEAD, END};
use mandelpipe_hdl::registers as reg;
use serialport::SerialPort;

use super::packet::{decode, encode};
use super::request::Request;
use crate::compute::backend::LinkTraffic;
use crate::setting::BAUD;
use crate::{Design, Error, Result};

const ATTEMPTS: u32 = 12;
/// How long the line may be quiet before a request is sent again. USB adapters add up to 16 ms.
const TIMEOUT: Duration = Duration::from_millis(250);
const TIMEOUT_AFTER_ERROR: Duration = Duration::from_millis(40);
/// The loss of a pipelined request shows in the next one's reply, so this timeout seldom expires.
const PIPELINED_TIMEOUT: Duration = Duration::from_secs(1);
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
    fetch_words: u32,
    /// Bytes that have been read but not looked at, and those of the packet so far.
    unread: VecDeque<u8>,
    packet: Vec<u8>,
    /// The pipelined requests that await their replies, with their headers.
    in_flight: VecDeque<(u32, Request)>,
    has_answered: bool,
    pub traffic: LinkTraffic,
}

/// What came next on the line.
enum Incoming {
    Packet(Vec<u32>),
    Corrupt,
    Nothing,
}

impl Incoming {
    /// The words after the header, if this is that request's reply.
    fn reply_to(&self, header: u32, request: Request) -> Option<Vec<u32>> {
        let Self::Packet(packet) = self else { return None };
        let (&first, words) = packet.split_first()?;
        (first == header && request.allows(words.len())).then(|| words.into())
    }
}

impl Link {
    pub fn open(name: &str, baud: u32) -> Result<Self> {
        let port = serialport::new(name, baud).timeout(TIMEOUT).open().map_err(|cause| {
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
            fetch_words: longest_fetch(baud),
            unread: VecDeque::new(),
            packet: Vec::new(),
            in_flight: VecDeque::new(),
            has_answered: false,
            traffic: LinkTraffic::default(),
        })
    }

    /// A wait that the board ends after 31 ms, well within the host's timeout.
    pub fn await_idle(&self) -> Request {
        Request::AwaitIdle { bit_times: (self.baud / 32).min(u16::MAX.into()) }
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
        self.word(Request::Read(address))
    }

    pub fn write(&mut self, address: u32, value: u32) -> Result<()> {
        self.word(Request::Write(address, value)).map(drop)
    }

    /// The reply to a request that is not a fetch.
    pub fn word(&mut self, request: Request) -> Result<u32> {
        Ok(self.transact(request)?.1[0])
    }

    /// Sends a request until it is answered, and abandons any that are in flight. Returns the request as it was
    /// last sent, since a fetch may be cut short, and the reply's words.
    pub fn transact(&mut self, mut request: Request) -> Result<(Request, Vec<u32>)> {
        self.in_flight.clear();
        let before = self.traffic.bytes_received;
        for _ in 0..ATTEMPTS {
            request = request.cut_to(self.fetch_words);
            if let Some(words) = self.attempt(request).map_err(|cause| self.broken(&cause))? {
                self.note_reply(request);
                return Ok((request, words));
            }
            self.note_loss();
            if let Request::AwaitIdle { bit_times } = &mut request {
                *bit_times = 0;
            }
        }
        Err(self.unanswered(self.traffic.bytes_received - before))
    }

    /// Whether another request can be pipelined to a board with a FIFO of this depth. Two slots stay free for the
    /// requests that follow a loss, and the replies that are due take a few seconds at most.
    pub fn can_pipeline(&self, queue_depth: u32) -> bool {
        let words: u32 = self.in_flight.iter().map(|(_, request)| request.fetched_words()).sum();
        self.in_flight.is_empty()
            || (self.in_flight.len() + 2 < queue_depth as usize && words < 4 * self.fetch_words)
    }

    /// Sends a request without waiting for its reply. Returns it as it was sent, since a fetch may be cut short.
    pub fn send_pipelined(&mut self, request: Request) -> Result<Request> {
        let request = request.cut_to(self.fetch_words);
        let header = self.send(request, AHEAD).map_err(|cause| self.broken(&cause))?;
        self.in_flight.push_back((header, request));
        Ok(request)
    }

    /// The reply to the oldest request in flight, or `None` if the request or its reply was lost.
    pub fn next_reply(&mut self) -> Result<Option<Vec<u32>>> {
        let (header, request) = self.in_flight.pop_front().expect("a request is in flight");
        let incoming = self.receive(PIPELINED_TIMEOUT, Instant::now() + LONGEST_FETCH);
        let words = incoming.map_err(|cause| self.broken(&cause))?.reply_to(header, request);
        match words {
            Some(_) => self.note_reply(request),
            None => self.note_loss(),
        }
        Ok(words)
    }

    fn attempt(&mut self, request: Request) -> io::Result<Option<Vec<u32>>> {
        let header = self.send(request, 0)?;
        let end = Instant::now() + if request.fetched_words() > 0 { LONGEST_FETCH } else { LONGEST_ATTEMPT };
        let mut timeout = TIMEOUT;
        loop {
            match self.receive(timeout, end)? {
                Incoming::Nothing => return Ok(None),
                Incoming::Corrupt => timeout = TIMEOUT_AFTER_ERROR,
                packet => match packet.reply_to(header, request) {
                    Some(words) => return Ok(Some(words)),
                    None => timeout = TIMEOUT,
                },
            }
        }
    }

    /// Returns the request's header.
    fn send(&mut self, request: Request, flags: u8) -> io::Result<u32> {
        let (operation, address, data) = request.fields();
        self.tag = self.tag.wrapping_add(1);
        let header = u32::from(operation | flags) << 24 | u32::from(self.tag) << 16 | address;
        let bytes = encode(&[header, data]);
        self.port.set_timeout(LONGEST_ATTEMPT)?;
        self.port.write_all(&bytes)?;
        self.traffic.bytes_sent += bytes.len() as u64;
        self.traffic.round_trips += u64::from(self.in_flight.is_empty());
        Ok(header)
    }

    /// Reads to a packet's end, unless the line is quiet for `timeout` or the `end` comes first.
    fn receive(&mut self, timeout: Duration, end: Instant) -> io::Result<Incoming> {
        let mut buffer = [0; 4096];
        loop {
            while let Some(byte) = self.unread.pop_front() {
                if byte == END || self.packet.len() == LONGEST_PACKET {
                    return Ok(
                        decode(&std::mem::take(&mut self.packet)).map_or(Incoming::Corrupt, Incoming::Packet)
                    );
                }
                self.packet.push(byte);
            }
            if Instant::now() > end {
                return Ok(Incoming::Nothing);
            }
            self.port.set_timeout(timeout)?;
            let count = match self.port.read(&mut buffer) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                Err(cause) if cause.kind() == ErrorKind::TimedOut => {
                    self.packet.clear();
                    return Ok(Incoming::Nothing);
                }
                result => result?,
            };
            self.traffic.bytes_received += count as u64;
            self.unread.extend(&buffer[..count]);
        }
    }

    fn note_reply(&mut self, request: Request) {
        self.has_answered = true;
        if request.fetched_words() > 0 {
            self.fetch_words = longest_fetch(self.baud).min(self.fetch_words + self.fetch_words / 4 + 1);
        }
    }

    fn note_loss(&mut self) {
        self.fetch_words = self.fetch_words.div_ceil(3);
        self.traffic.retries += 1;
    }

    fn broken(&self, cause: &io::Error) -> Error {
        Error::Environment(match self.has_answered {
            true => format!("lost the board on {}: {cause}. Was it unplugged?", self.name),
            false => format!("can't use {}: {cause}", self.name),
        })
    }

    fn unanswered(&self, bytes_received: u64) -> Error {
        let (name, baud) = (&self.name, self.baud);
        Error::Environment(match bytes_received {
            _ if self.has_answered => format!(
                "lost the board on {name}: {ATTEMPTS} requests in a row got no valid reply. Has it lost its \
                 power or its bitstream, or is the line too noisy?"
            ),
            0 => format!(
                "the board on {name} is silent: {ATTEMPTS} requests at {baud} baud got no answer. Is the \
                 bitstream loaded (its LED blinks), and was it generated with this {BAUD}? If the board's \
                 USB chip makes two ports, as the Arty's does, try the second, such as /dev/ttyUSB1."
            ),
            _ => format!(
                "{name} sent {bytes_received} bytes but no valid reply to {ATTEMPTS} requests. Is it a mandelpipe \
                 board, and was it generated with {BAUD} {baud}?"
            ),
        })
    }
}

/// The most words to fetch at once: as many as take half a second with every byte escaped.
fn longest_fetch(baud: u32) -> u32 {
    (baud / 160).clamp(1, MOST_WORDS)
}
