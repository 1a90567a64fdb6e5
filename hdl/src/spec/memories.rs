//! Every RAM in a design. The circuits are built with these shapes, and the resource model maps them.

use super::choice::Schedule;
use super::design::Design;
use super::link::TILE_BYTES;
use super::registers;
use super::timing::{BURSTS_ON_CREDIT, SHALLOW_FIFO, Timing};
use super::tree::{Tier, Tree};
use super::widths::Widths;
use crate::netlist::{Ram, Record};

impl Ram {
    /// The core's RAMs, except any in its stages.
    pub fn of_core(design: &Design) -> Vec<Self> {
        let (timing, widths) = (Timing::of(design), Widths::of(design));
        let fifo = |record: Record, depth| Self::fifo(record.bits(), depth);
        let in_unit = [
            Some(Self::sideband(design)),
            design.skip().repeats().then(|| Self::saved(design)),
            Some(Self::reorder(design)),
            design.skip().interior().then(|| Self::marks(design)),
            fifo(Record::point(widths), timing.points.depth),
            fifo(Record::dwell(widths), timing.dwells.depth),
            fifo(Record::beat(widths), timing.beats.depth),
            fifo(Record::burst(widths), timing.bursts.depth),
        ];
        let in_arbiter = [
            fifo(Record::address(widths), timing.outstanding.depth).filter(|_| !design.is_stream()),
            fifo(Record::order(widths), timing.outstanding.depth),
            fifo(Record::bus_beat(widths), timing.bus.depth),
        ];
        let in_units = in_unit.into_iter().flatten().map(|ram| Self { copies: design.units(), ..ram });
        let offers = |tier: Tier| {
            let queue = fifo(Record::offer(widths, tier.path_bits()), BURSTS_ON_CREDIT)?;
            Some(Self { copies: tier.nodes(), ..queue })
        };
        let of_branches = Tree::of(design).tiers().skip(1).filter_map(offers);
        let lanes = Self::shadow(design).map(|lane| Self { copies: 4, ..lane });
        in_units.chain(in_arbiter.into_iter().flatten()).chain(of_branches).chain(lanes).collect()
    }

    /// The RAM that delays c by a stage, if that is cheaper than registers. AMD's tools make shift registers of LUTs
    /// by themselves, and a folded stage holds it in few registers.
    pub fn c_delay(design: &Design) -> Option<Self> {
        let shortest = design.tiling().technology().luts.shortest_delay_in_ram?;
        let (width, depth) = (2 * design.format().bits(), design.iteration_latency());
        (design.fold() == 1 && depth >= shortest).then_some(Self {
            width,
            depth,
            is_registered: false,
            copies: 1,
        })
    }

    /// A board's tile buffer.
    pub fn tile_buffer(design: &Design) -> Self {
        Self::registered(design.bus_bits(), TILE_BYTES / design.bus_bytes())
    }

    /// The RAM that delays a pixel's sideband data, which the arithmetic doesn't need, to the end of its lap.
    pub(crate) fn sideband(design: &Design) -> Self {
        let (lap, widths) = (Timing::of(design).lap, Widths::of(design));
        // Of a lap's clocks, the entry and exit registers take two, and reading the RAM one more than its depth.
        let depth = lap - 3;
        match design.schedule() {
            Schedule::Line => Self::registered(Record::line_sideband().bits(), depth),
            // A ring spends another on working out whether the lap is the pixel's last.
            Schedule::Ring => Self::registered(Record::ring_sideband(widths).bits(), depth - 1),
        }
    }

    /// An earlier z of each pixel in a ring.
    pub(crate) fn saved(design: &Design) -> Self {
        Self::registered(Record::saved(Widths::of(design)).bits(), Timing::of(design).lap)
    }

    pub(crate) fn reorder(design: &Design) -> Self {
        let widths = Widths::of(design);
        Self::registered(Record::slot_contents(widths).bits(), 1 << widths.slot)
    }

    /// For each slot of the reorder buffer, whether its pixel lies in the proved interior.
    pub(crate) fn marks(design: &Design) -> Self {
        Self { width: 1, ..Self::reorder(design) }
    }

    /// One byte lane of the RAM from which a wide format's numbers are read back. It spans the map up to their end.
    pub(crate) fn shadow(design: &Design) -> Option<Self> {
        let wide = registers::ALL.iter().filter(|register| register.is_wide() && register.bits(design) > 0);
        let words = wide.map(|register| register.address / 4 + register.words(design)).max()?;
        Some(Self::registered(8, words.next_power_of_two()))
    }

    /// A FIFO of one token has a register instead.
    pub(crate) fn fifo(width: u32, depth: u32) -> Option<Self> {
        (depth > 1).then_some(Self { width, depth, is_registered: depth > SHALLOW_FIFO, copies: 1 })
    }
}
