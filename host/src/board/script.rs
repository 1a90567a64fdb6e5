//! The requests that draw some tiles, in their order.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use mandelpipe_hdl::registers as reg;

use super::request::Request;
use crate::verify::StallCounts;
use crate::{Crop, Design, Job, Layout, Result, Scene};

/// How a frame is to be drawn.
pub(super) struct FramePlan<'a> {
    pub scene: &'a Scene,
    pub design: &'a Design,
    pub tiles: Vec<Crop>,
    /// With double buffering, tiles alternate between address 0 and this one, and each is fetched while the next is computed.
    pub second_half: Option<u32>,
    /// In a check the buffer is cleared for each tile, and its cycles are read.
    pub is_check: bool,
    /// The request that waits for a tile to finish.
    pub wait: Request,
}

/// A request, and what it is for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub tile: usize,
    pub request: Request,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Purpose {
    SetUp,
    Wait,
    Status,
    /// The word of CYCLES that starts at this bit.
    Cycles(u32),
    /// The word of a stall counter that is at this address.
    Stalls(u32),
    Dwells,
    /// A register must still have this value, or the board has been reset.
    ReadBack(u32),
}

/// The steps are generated a tile at a time. They assume nothing about what the registers held before.
pub(super) struct TileScript<'a> {
    plan: &'a FramePlan<'a>,
    tiles_left: Range<usize>,
    steps: VecDeque<Step>,
    /// The fetch that waits for the next tile's start.
    deferred_fetch: Option<Step>,
    /// What the argument registers will hold. From tile to tile only a few change.
    written: BTreeMap<u32, u32>,
}

impl FramePlan<'_> {
    pub fn job(&self, tile: usize) -> Result<Job> {
        let crop = self.tiles[tile];
        let base = self.second_half.filter(|_| tile % 2 == 1).unwrap_or(0).into();
        self.scene
            .crop(crop)
            .job(self.design, Some(Layout { base, ..Layout::packed(self.design, crop.width) }))
    }
}

impl<'a> TileScript<'a> {
    pub fn new(plan: &'a FramePlan<'a>, tiles: Range<usize>) -> Self {
        Self {
            plan,
            tiles_left: tiles,
            steps: VecDeque::new(),
            deferred_fetch: None,
            written: BTreeMap::new(),
        }
    }

    pub fn take(&mut self) -> Result<Option<Step>> {
        if self.steps.is_empty()
            && let Some(tile) = self.tiles_left.next()
        {
            self.write(tile)?;
        }
        Ok(self.steps.pop_front())
    }

    /// Makes this step the next.
    pub fn put_back(&mut self, step: Step) {
        self.steps.push_front(step);
    }

    fn write(&mut self, tile: usize) -> Result<()> {
        let (plan, job) = (self.plan, self.plan.job(tile)?);
        let step = |request, purpose| Step { tile, request, purpose };
        self.steps.extend(plan.is_check.then(|| step(Request::Clear, Purpose::SetUp)));
        for (address, value) in job.writes(plan.design) {
            if self.written.insert(address, value) != Some(value) {
                self.steps.push_back(step(Request::Write(address, value), Purpose::SetUp));
            }
        }
        // If the reply is lost the tile may run twice, which is why the wait is for IDLE and not for DONE.
        self.steps.push_back(step(Request::Write(reg::CONTROL.address, reg::START.mask()), Purpose::SetUp));
        self.steps.extend(self.deferred_fetch.take());
        self.steps.extend([
            step(plan.wait, Purpose::Wait),
            step(Request::Read(reg::STATUS.address), Purpose::Status),
        ]);
        if plan.is_check {
            let word = |at: u32| step(Request::Read(reg::CYCLES.address + 4 * at), Purpose::Cycles(32 * at));
            self.steps.extend([word(1), word(0)]);
            let stalls = StallCounts::addresses().filter(|_| plan.design.counters());
            self.steps.extend(stalls.map(|address| step(Request::Read(address), Purpose::Stalls(address))));
        }
        let is_last = self.tiles_left.is_empty();
        if is_last {
            // LIMIT is never 0, and is written only for the first tile.
            let limit = self.written.range(reg::LIMIT.address..).find(|&(_, &value)| value != 0);
            self.steps.extend(
                limit.map(|(&address, &value)| step(Request::Read(address), Purpose::ReadBack(value))),
            );
        }
        let (first, words) = (job.layout.base as u32 / 4, job.height * job.layout.stride / 4);
        let fetch = step(Request::Fetch { first, words, is_compressed: false }, Purpose::Dwells);
        match plan.second_half {
            Some(_) if !is_last => self.deferred_fetch = Some(fetch),
            _ => self.steps.push_back(fetch),
        }
        Ok(())
    }
}
