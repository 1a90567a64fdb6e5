//! FramePlan a frame on a board: sending a script's requests, and gathering the tiles from the replies.

use std::collections::VecDeque;
use std::time::Duration;

use mandelpipe_hdl::link::code;
use mandelpipe_hdl::registers as reg;

use super::link::Link;
use super::request::Request;
use super::runs;
use super::script::{FramePlan, Purpose, Step, TileScript};
use super::tiles::{TILE_COLUMNS, tiles};
use crate::compute::backend::LinkTraffic;
use crate::verify::StallCounts;
use crate::{Crop, Design, Error, Job, Layout, Result, Scene};

/// More clocks than any format's iteration takes.
const SLOWEST_ITERATION: u64 = 128;
/// A request has 16 bits for the number of a word.
const LARGEST_BUFFER: u32 = 4 << 16;
/// How often CONTROL is polled between two reads of CYCLES, each of which takes two requests.
const POLLS: u32 = 8;

/// The host's side of a board on a serial port.
pub(crate) struct SerialDriver {
    link: Link,
    design: Design,
    buffer_bytes: u32,
    /// The requests that the board's FIFO holds.
    queue_depth: u32,
    /// Run-length coding made the last reply shorter, so the next fetch asks for it too.
    compresses: bool,
}

/// Takes a part of a row: its place, and its dwells as the board gave them.
pub(super) type RowSink<'a> = &'a mut dyn FnMut(u32, u32, &[u32]);

/// What has been received of a frame.
pub(super) struct ReceivedFrame<'a> {
    sink: RowSink<'a>,
    /// The tiles that have been passed to the sink.
    done: usize,
    /// The dwells of the next tile so far.
    dwells: Vec<u32>,
    tile_cycles: u64,
    tile_stalls: StallCounts,
    /// The sums over the tiles, in a check.
    pub cycles: u64,
    pub stalls: StallCounts,
    /// Why a tile failed. It and the later ones are `missing`.
    pub fault: Option<String>,
    pub missing: Vec<Crop>,
}

impl SerialDriver {
    /// Finds out which design the board holds, and what its shell can do.
    pub fn open(port: &str, baud: u32) -> Result<Self> {
        let mut link = Link::open(port, baud)?;
        let design = link.identify()?;
        let refused = |why: String| Error::Environment(format!("the board on {port} has {why}"));
        let shell = link.word(Request::Clear)?;
        let (queue_depth, buffer_bytes) = (shell >> 24, LARGEST_BUFFER.min(shell & 0xFF_FFFF));
        match buffer_bytes {
            0 => Err(refused(
                "no tile buffer, so it can't send frames; if it has a screen, `show` puts a scene on that"
                    .into(),
            )),
            bytes if bytes < 2 * 4 * TILE_COLUMNS => {
                Err(refused(format!("a tile buffer of only {bytes} bytes")))
            }
            _ if queue_depth == 0 => Err(refused(
                "a bitstream from an older mandelpipe, whose serial protocol is no longer supported; run `generate` \
                 again, then build and load the new bitstream"
                    .into(),
            )),
            bytes => Ok(Self {
                link,
                design,
                buffer_bytes: 1 << bytes.ilog2(),
                // A tag has 8 bits, and must not wrap around while its request is in flight.
                queue_depth: queue_depth.min(64),
                compresses: true,
            }),
        }
    }

    /// The design, as far as its identity registers tell it.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// Since the port was opened.
    pub fn traffic(&self) -> LinkTraffic {
        self.link.traffic
    }

    /// Hands the scene's rows to `sink`, tile by tile. In a check, a pixel that was never written is all ones.
    pub(super) fn draw<'a>(
        &mut self,
        scene: &Scene,
        is_check: bool,
        sink: RowSink<'a>,
    ) -> Result<ReceivedFrame<'a>> {
        let design = self.design.clone();
        // A check clears the whole buffer for each tile, so it can't use one half while the other is fetched.
        let second_half = (!is_check).then_some(self.buffer_bytes / 2);
        let tiles = tiles(scene, &design, second_half.unwrap_or(self.buffer_bytes));
        let plan =
            FramePlan { scene, design: &design, tiles, second_half, is_check, wait: self.link.await_idle() };
        let (count, mut received) = (plan.tiles.len(), ReceivedFrame::new(sink));

        // If pipelined requests bring no tile, the next tiles are drawn one request at a time: twice as many each time.
        let (mut one_by_one, mut next_time) = (0, 1);
        while received.done < count && received.fault.is_none() {
            // An interrupted run, or requests that went on after a lost one, may have left a tile going.
            self.link.write(reg::ABORT.address, 1)?;
            (received.fault, received.tile_cycles) = (self.wait_until_idle(None)?, 0);
            received.dwells.clear();
            let first = received.done;
            if one_by_one > 0 {
                let script = TileScript::new(&plan, first..count.min(first + one_by_one));
                self.run_one_by_one(&plan, script, &mut received)?;
                one_by_one = 0;
            } else {
                self.run_pipelined(&plan, TileScript::new(&plan, first..count), &mut received)?;
                (one_by_one, next_time) =
                    if received.done > first { (0, 1) } else { (next_time, 2 * next_time) };
            }
        }
        received.missing = plan.tiles[received.done..].into();
        Ok(received)
    }

    /// Sends one request at a time, and repeats each until it is answered.
    fn run_one_by_one(
        &mut self,
        plan: &FramePlan,
        mut script: TileScript,
        received: &mut ReceivedFrame,
    ) -> Result<()> {
        while received.fault.is_none()
            && let Some(step) = script.take()?
        {
            let (asked, words) = self.link.transact(self.compressed_if_shorter(step.request))?;
            self.take_reply(plan, sent(step, asked, &mut script), &words, received)?;
        }
        Ok(())
    }

    /// Keeps the board's queue full, until the script ends or something is lost.
    fn run_pipelined(
        &mut self,
        plan: &FramePlan,
        mut script: TileScript,
        received: &mut ReceivedFrame,
    ) -> Result<()> {
        let mut in_flight = VecDeque::new();
        while received.fault.is_none() {
            while self.link.can_pipeline(self.queue_depth)
                && let Some(step) = script.take()?
            {
                let asked = self.link.send_pipelined(self.compressed_if_shorter(step.request))?;
                in_flight.push_back(sent(step, asked, &mut script));
            }
            let Some(step) = in_flight.pop_front() else { break };
            let Some(words) = self.link.next_reply()? else { break };
            if matches!(step.purpose, Purpose::Wait) && reg::IDLE.of(words[0]) == 0 {
                // The board has given up waiting, and drops what was sent after.
                in_flight.drain(..).rev().for_each(|dropped| script.put_back(dropped));
            }
            self.take_reply(plan, step, &words, received)?;
        }
        Ok(())
    }

    fn compressed_if_shorter(&self, request: Request) -> Request {
        let Request::Fetch { first, words, .. } = request else { return request };
        Request::Fetch { first, words, is_compressed: self.compresses }
    }

    fn take_reply(
        &mut self,
        plan: &FramePlan,
        step: Step,
        words: &[u32],
        received: &mut ReceivedFrame,
    ) -> Result<()> {
        let fault = match (step.purpose, words[0]) {
            (Purpose::Wait, control) if reg::IDLE.of(control) == 0 => {
                self.wait_until_idle(Some(&plan.job(step.tile)?))?
            }
            (Purpose::Status, status @ 1..) => {
                let raised = reg::STATUS.fields.iter().filter(|field| field.of(status) == 1);
                let names: Vec<_> = raised.map(|field| field.name).collect();
                Some(format!("STATUS shows {}; was the board reset?", names.join(" and ")))
            }
            (Purpose::ReadBack(written), read) if read != written => {
                Some("LIMIT has lost its value; was the board reset?".into())
            }
            (Purpose::Cycles(shift), word) => {
                received.tile_cycles |= u64::from(word) << shift;
                None
            }
            (Purpose::Stalls(address), word) => {
                received.tile_stalls.set(address, word);
                None
            }
            (Purpose::Dwells, _) => match self.dwells(step.request, words) {
                Some(dwells) => {
                    received.add(plan, &dwells);
                    None
                }
                None => Some("the board's run-length code is malformed".into()),
            },
            _ => None,
        };
        let Crop { x, y, .. } = plan.tiles[step.tile];
        received.fault = fault.map(|what| format!("in the tile at x={x}, y={y}: {what}"));
        Ok(())
    }

    /// The dwells in the reply to a fetch, or `None` if its run-length code is malformed.
    fn dwells(&mut self, fetch: Request, words: &[u32]) -> Option<Vec<u32>> {
        let (dwell_bits, plain_words) = (self.design.dwell_bits(), fetch.fetched_words());
        let dwells = match fetch {
            Request::Fetch { is_compressed: true, .. } => {
                runs::decoded(words, dwell_bits, (plain_words * 32 / dwell_bits) as usize)?
            }
            _ => runs::plain(words, dwell_bits),
        };
        self.compresses = code::size(&dwells, dwell_bits) <= u64::from(4 * plain_words);
        Some(dwells)
    }

    /// Gives up when the cycle counter stands still or passes what the job can take, or with no job, after far
    /// longer than an abort takes. It then aborts the frame, and says why.
    fn wait_until_idle(&mut self, job: Option<&Job>) -> Result<Option<String>> {
        // The reorder depth isn't known, so this allows for one pixel in flight.
        let steps = |job: &Job| u64::from(job.max_iter + self.design.unroll()) + 1;
        let most_cycles =
            job.map(|job| u64::from(job.width * job.height + 1) * steps(job) * SLOWEST_ITERATION);
        let (mut last, mut stalls) = (None, 0);
        loop {
            for _ in 0..POLLS {
                if reg::IDLE.of(self.link.word(self.link.await_idle())?) == 1 {
                    return Ok(None);
                }
                std::thread::sleep(Duration::from_millis(2));
            }
            let now = self.cycles()?;
            stalls += u32::from(last.replace(now) == Some(now) || job.is_none());
            if most_cycles.is_some_and(|most| now > most) || stalls > 3 {
                self.link.write(reg::ABORT.address, 1)?;
                return Ok(Some(format!("the design did not finish within {now} clocks")));
            }
        }
    }

    /// The high word is read first, so a carry between the two reads can only make the count low.
    /// The core holds that word for only one read, and here a request may be repeated.
    fn cycles(&mut self) -> Result<u64> {
        let high = self.link.read(reg::CYCLES.address + 4)?;
        Ok(u64::from(high) << 32 | u64::from(self.link.read(reg::CYCLES.address)?))
    }
}

/// The step as it was sent. If a fetch was cut short, the rest goes back into the script.
fn sent(step: Step, asked: Request, script: &mut TileScript) -> Step {
    if let Some(request) = step.request.after(asked) {
        script.put_back(Step { request, ..step });
    }
    Step { request: asked, ..step }
}

impl<'a> ReceivedFrame<'a> {
    fn new(sink: RowSink<'a>) -> Self {
        let (dwells, tile_stalls, stalls, missing) = Default::default();
        Self { sink, done: 0, dwells, tile_cycles: 0, tile_stalls, cycles: 0, stalls, fault: None, missing }
    }

    /// Adds to the next tile, and hands it on if it is whole.
    fn add(&mut self, plan: &FramePlan, dwells: &[u32]) {
        let (crop, design) = (plan.tiles[self.done], plan.design);
        let stride = (Layout::packed(design, crop.width).stride * 8 / design.dwell_bits()) as usize;
        self.dwells.extend(dwells);
        if self.dwells.len() == stride * crop.height as usize {
            for (y, row) in (crop.y..).zip(self.dwells.chunks(stride)) {
                (self.sink)(crop.x, y, &row[..crop.width as usize]);
            }
            self.dwells.clear();
            self.cycles = self.cycles.saturating_add(std::mem::take(&mut self.tile_cycles));
            self.stalls = self.stalls.plus(self.tile_stalls);
            self.done += 1;
        }
    }
}
