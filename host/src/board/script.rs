//! The requests that draw some tiles, in their order.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use mandelpipe_hdl::registers as reg;

use super::demand::Demand;
use crate::verify::StallCounts;
use crate::{Crop, Design, Job, Layout, Result, Scene};

/// How a frame is to be drawn.
pub(super) struct Drawing<'a> {
    pub scene: &'a Scene,
    pub design: &'a Design,
    pub tiles: Vec<Crop>,
    /// If so, tiles take turns at address 0 and here, and each is fetched while the next is computed.
    pub second_half: Option<u32>,
    /// If so, the buffer is cleared for each tile, and its cycles are read.
    pub is_a_check: bool,
    /// What reads CONTROL after a start.
    pub wait: Demand,
}

/// A request, and what it is for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Errand {
    pub tile: usize,
    pub demand: Demand,
    pub aim: Aim,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Aim {
    SetUp,
    Wait,
    Status,
    /// The word of CYCLES that starts at this bit.
    Cycles(u32),
    /// The word of a stall counter that is at this address.
    Stalls(u32),
    Dwells,
    /// To see that a register still has this value, and so that the board has not been reset.
    Witness(u32),
}

/// It is written a tile at a time as it is read, and takes nothing about the registers for granted.
pub(super) struct TileScript<'a> {
    drawing: &'a Drawing<'a>,
    unwritten: Range<usize>,
    errands: VecDeque<Errand>,
    /// The fetch that waits for the next tile's start.
    held_back: Option<Errand>,
    /// What the argument registers will hold. From tile to tile only a few change.
    written: BTreeMap<u32, u32>,
}

impl Drawing<'_> {
    pub fn job(&self, tile: usize) -> Result<Job> {
        let crop = self.tiles[tile];
        let base = self.second_half.filter(|_| tile % 2 == 1).unwrap_or(0).into();
        self.scene
            .crop(crop)
            .job(self.design, Some(Layout { base, ..Layout::packed(self.design, crop.width) }))
    }
}

impl<'a> TileScript<'a> {
    pub fn new(drawing: &'a Drawing<'a>, tiles: Range<usize>) -> Self {
        Self {
            drawing,
            unwritten: tiles,
            errands: VecDeque::new(),
            held_back: None,
            written: BTreeMap::new(),
        }
    }

    pub fn take(&mut self) -> Result<Option<Errand>> {
        if self.errands.is_empty()
            && let Some(tile) = self.unwritten.next()
        {
            self.write(tile)?;
        }
        Ok(self.errands.pop_front())
    }

    /// Makes this errand the next.
    pub fn put_back(&mut self, errand: Errand) {
        self.errands.push_front(errand);
    }

    fn write(&mut self, tile: usize) -> Result<()> {
        let (drawing, job) = (self.drawing, self.drawing.job(tile)?);
        let errand = |demand, aim| Errand { tile, demand, aim };
        self.errands.extend(drawing.is_a_check.then(|| errand(Demand::Clear, Aim::SetUp)));
        for (address, value) in job.writes(drawing.design) {
            if self.written.insert(address, value) != Some(value) {
                self.errands.push_back(errand(Demand::Write(address, value), Aim::SetUp));
            }
        }
        // If the reply is lost the tile may run twice, which is why the wait is for IDLE and not for DONE.
        self.errands.push_back(errand(Demand::Write(reg::CONTROL.address, reg::START.mask()), Aim::SetUp));
        self.errands.extend(self.held_back.take());
        self.errands.extend([
            errand(drawing.wait, Aim::Wait),
            errand(Demand::Read(reg::STATUS.address), Aim::Status),
        ]);
        if drawing.is_a_check {
            let word = |at: u32| errand(Demand::Read(reg::CYCLES.address + 4 * at), Aim::Cycles(32 * at));
            self.errands.extend([word(1), word(0)]);
            let stalls = StallCounts::addresses().filter(|_| drawing.design.counters());
            self.errands.extend(stalls.map(|address| errand(Demand::Read(address), Aim::Stalls(address))));
        }
        let is_last = self.unwritten.is_empty();
        if is_last {
            // LIMIT is never 0, and is written only for the first tile.
            let limit = self.written.range(reg::LIMIT.address..).find(|&(_, &value)| value != 0);
            self.errands
                .extend(limit.map(|(&address, &value)| errand(Demand::Read(address), Aim::Witness(value))));
        }
        let (first, words) = (job.layout.base as u32 / 4, job.height * job.layout.stride / 4);
        let fetch = errand(Demand::Fetch { first, words, in_runs: false }, Aim::Dwells);
        match drawing.second_half {
            Some(_) if !is_last => self.held_back = Some(fetch),
            _ => self.errands.push_back(fetch),
        }
        Ok(())
    }
}
