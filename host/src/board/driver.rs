//! Drawing a frame on a board: sending a script's requests, and gathering the tiles from the replies.

use std::collections::VecDeque;
use std::time::Duration;

use mandelpipe_hdl::link::code;
use mandelpipe_hdl::registers as reg;

use super::demand::Demand;
use super::link::Link;
use super::runs;
use super::script::{Aim, Drawing, Errand, TileScript};
use super::tiles::{TILE_COLUMNS, tiles};
use crate::compute::backend::LinkTraffic;
use crate::verify::StallCounts;
use crate::{Crop, Design, Error, Job, Layout, Result, Scene};

/// More clocks than any format's iteration takes.
const SLOWEST_ITERATION: u64 = 128;
/// A request has 16 bits for the number of a word.
const LARGEST_BUFFER: u32 = 4 << 16;
/// The looks at CONTROL for each at CYCLES, which takes two requests.
const POLLS: u32 = 8;

/// The host's side of a board on a serial port.
pub(crate) struct SerialDriver {
    link: Link,
    design: Design,
    buffer_bytes: u32,
    /// 0 if the board takes one request at a time, and can't code runs or wait.
    queue_depth: u32,
    /// The last dwells were shorter in code than as they are, so the next will be asked for in code.
    code_pays: bool,
}

/// Takes a part of a row: its place, and its dwells as the board gave them.
pub(super) type RowSink<'a> = &'a mut dyn FnMut(u32, u32, &[u32]);

/// How far a frame has come.
pub(super) struct Gathered<'a> {
    sink: RowSink<'a>,
    /// The tiles that the sink has had.
    done: usize,
    /// What has come of the next.
    dwells: Vec<u32>,
    tile_cycles: u64,
    tile_stalls: StallCounts,
    /// The sums over the tiles, in a check.
    pub cycles: u64,
    pub stalls: StallCounts,
    /// Why a tile could not be had. It and the later ones are `missing`.
    pub fault: Option<String>,
    pub missing: Vec<Crop>,
}

impl SerialDriver {
    /// Finds out which design the board holds, and what its shell can do.
    pub fn open(port: &str, baud: u32) -> Result<Self> {
        let mut link = Link::open(port, baud)?;
        let design = link.identify()?;
        let refused = |why: String| Error::Environment(format!("the board on {port} has {why}"));
        let shell = link.word(Demand::Clear)?;
        let (queue_depth, buffer_bytes) = (shell >> 24, LARGEST_BUFFER.min(shell & 0xFF_FFFF));
        match buffer_bytes {
            0 => Err(refused(
                "no tile buffer, so it can't send frames; if it has a screen, `show` puts a scene on that"
                    .into(),
            )),
            bytes if bytes < 2 * 4 * TILE_COLUMNS => {
                Err(refused(format!("a tile buffer of only {bytes} bytes")))
            }
            bytes => Ok(Self {
                link,
                design,
                buffer_bytes: 1 << bytes.ilog2(),
                // A tag has 8 bits, and must not come round while its request is under way.
                queue_depth: queue_depth.min(64),
                code_pays: true,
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
        is_a_check: bool,
        sink: RowSink<'a>,
    ) -> Result<Gathered<'a>> {
        let (design, has_queue) = (self.design.clone(), self.queue_depth > 0);
        // A clear takes the whole buffer, and without a queue twice the tiles would be twice the round trips.
        let second_half = (has_queue && !is_a_check).then_some(self.buffer_bytes / 2);
        let tiles = tiles(scene, &design, second_half.unwrap_or(self.buffer_bytes));
        let drawing = Drawing { scene, design: &design, tiles, second_half, is_a_check, wait: self.wait() };
        let (dwells, missing, count) = (Vec::new(), Vec::new(), drawing.tiles.len());
        let [tile_stalls, stalls] = Default::default();
        let mut so_far = Gathered {
            sink,
            done: 0,
            dwells,
            tile_cycles: 0,
            tile_stalls,
            cycles: 0,
            stalls,
            fault: None,
            missing,
        };

        // Where requests that are sent ahead bring no tile, ever more tiles are drawn with one request at a time.
        let mut one_by_one = if has_queue { 0 } else { count };
        let mut next_time = 1;
        while so_far.done < count && so_far.fault.is_none() {
            // An interrupted run, or requests that went on after a lost one, may have left a tile going.
            self.link.write(reg::ABORT.address, 1)?;
            (so_far.fault, so_far.tile_cycles) = (self.wait_until_idle(None)?, 0);
            so_far.dwells.clear();
            let first = so_far.done;
            if one_by_one > 0 {
                let script = TileScript::new(&drawing, first..count.min(first + one_by_one));
                self.ask_in_turn(&drawing, script, &mut so_far)?;
                one_by_one = 0;
            } else {
                self.send_ahead(&drawing, TileScript::new(&drawing, first..count), &mut so_far)?;
                (one_by_one, next_time) =
                    if so_far.done > first { (0, 1) } else { (next_time, 2 * next_time) };
            }
        }
        so_far.missing = drawing.tiles[so_far.done..].into();
        Ok(so_far)
    }

    /// Repeats each request until it is answered.
    fn ask_in_turn(
        &mut self,
        drawing: &Drawing,
        mut script: TileScript,
        so_far: &mut Gathered,
    ) -> Result<()> {
        while so_far.fault.is_none()
            && let Some(errand) = script.take()?
        {
            let (asked, words) = self.link.ask(self.coded_if_it_pays(errand.demand))?;
            self.take_reply(drawing, sent(errand, asked, &mut script), &words, so_far)?;
        }
        Ok(())
    }

    /// Keeps the board's queue full, until the script ends or something is lost.
    fn send_ahead(&mut self, drawing: &Drawing, mut script: TileScript, so_far: &mut Gathered) -> Result<()> {
        let mut under_way = VecDeque::new();
        while so_far.fault.is_none() {
            while self.link.has_room_ahead(self.queue_depth)
                && let Some(errand) = script.take()?
            {
                let asked = self.link.send_ahead(self.coded_if_it_pays(errand.demand))?;
                under_way.push_back(sent(errand, asked, &mut script));
            }
            let Some(errand) = under_way.pop_front() else { break };
            let Some(words) = self.link.next_reply()? else { break };
            if matches!(errand.aim, Aim::Wait) && reg::IDLE.of(words[0]) == 0 {
                // The board has given up waiting, and drops what was sent after.
                under_way.drain(..).rev().for_each(|dropped| script.put_back(dropped));
            }
            self.take_reply(drawing, errand, &words, so_far)?;
        }
        Ok(())
    }

    fn coded_if_it_pays(&self, demand: Demand) -> Demand {
        let Demand::Fetch { first, words, .. } = demand else { return demand };
        Demand::Fetch { first, words, in_runs: self.queue_depth > 0 && self.code_pays }
    }

    fn take_reply(
        &mut self,
        drawing: &Drawing,
        errand: Errand,
        words: &[u32],
        so_far: &mut Gathered,
    ) -> Result<()> {
        let fault = match (errand.aim, words[0]) {
            (Aim::Wait, control) if reg::IDLE.of(control) == 0 => {
                self.wait_until_idle(Some(&drawing.job(errand.tile)?))?
            }
            (Aim::Status, status @ 1..) => {
                let raised = reg::STATUS.fields.iter().filter(|field| field.of(status) == 1);
                let names: Vec<_> = raised.map(|field| field.name).collect();
                Some(format!("STATUS shows {}; was the board reset?", names.join(" and ")))
            }
            (Aim::Witness(written), read) if read != written => {
                Some("LIMIT has lost its value; was the board reset?".into())
            }
            (Aim::Cycles(shift), word) => {
                so_far.tile_cycles |= u64::from(word) << shift;
                None
            }
            (Aim::Stalls(address), word) => {
                so_far.tile_stalls.set(address, word);
                None
            }
            (Aim::Dwells, _) => match self.dwells(errand.demand, words) {
                Some(dwells) => {
                    so_far.add(drawing, &dwells);
                    None
                }
                None => Some("the board's code for the dwells is not sound".into()),
            },
            _ => None,
        };
        let Crop { x, y, .. } = drawing.tiles[errand.tile];
        so_far.fault = fault.map(|what| format!("in the tile at x={x}, y={y}: {what}"));
        Ok(())
    }

    /// Those of a reply to a fetch.
    fn dwells(&mut self, fetch: Demand, words: &[u32]) -> Option<Vec<u32>> {
        let (dwell_bits, plain_words) = (self.design.dwell_bits(), fetch.fetched_words());
        let dwells = match fetch {
            Demand::Fetch { in_runs: true, .. } => {
                runs::decoded(words, dwell_bits, (plain_words * 32 / dwell_bits) as usize)?
            }
            _ => runs::plain(words, dwell_bits),
        };
        self.code_pays = code::size(&dwells, dwell_bits) <= u64::from(4 * plain_words);
        Some(dwells)
    }

    fn wait(&self) -> Demand {
        if self.queue_depth > 0 { self.link.await_idle() } else { Demand::Read(reg::CONTROL.address) }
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
                if reg::IDLE.of(self.link.word(self.wait())?) == 1 {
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

/// The errand as it was asked. What that left out of a fetch goes back into the script.
fn sent(errand: Errand, asked: Demand, script: &mut TileScript) -> Errand {
    if let Some(demand) = errand.demand.after(asked) {
        script.put_back(Errand { demand, ..errand });
    }
    Errand { demand: asked, ..errand }
}

impl Gathered<'_> {
    /// Adds to the next tile, and hands it on if it is whole.
    fn add(&mut self, drawing: &Drawing, dwells: &[u32]) {
        let (crop, design) = (drawing.tiles[self.done], drawing.design);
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
