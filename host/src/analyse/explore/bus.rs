//! The memory-side parameters that a search considers: the bus width, the burst length and the order of the rows.

use mandelpipe_hdl::Timing;

use crate::analyse::platform::Platform;
use crate::{Design, Layout, Partition, Scene};

/// On a DRAM, longer bursts or blocks of rows must be this much faster to be worth a design of their own.
const WORTH_TRYING: f64 = 1.02;

pub(super) struct BusConfig {
    pub bus_bits: u32,
    /// The burst lengths to try. The first that fits is taken.
    pub bursts: Vec<u32>,
    pub partition: Partition,
    /// The clocks that a beat takes when the memory is the limit.
    pub clocks_per_beat: f64,
}

impl BusConfig {
    /// The configuration for a memory that has only a rate and a latency. It has the default burst, or a longer one if
    /// the bus would otherwise wait for write responses.
    pub fn for_rate(design: &Design, platform: Platform, keeps_burst: bool) -> Self {
        let (timing, memory, usual) = (Timing::of(design), platform.memory(design), design.burst_beats());
        let (round_trip, clocks_per_beat) =
            (memory.latency() + timing.grant_to_beat, memory.clocks_per_beat());
        let beats =
            (f64::from(round_trip) / (clocks_per_beat * f64::from(timing.outstanding.depth))).ceil() as u32;
        let ample = beats.next_power_of_two().clamp(usual, design.longest_burst());
        let bursts = if keeps_burst || ample == usual { vec![usual] } else { vec![ample, usual] };
        Self { bus_bits: design.bus_bits(), bursts, partition: design.partition(), clocks_per_beat }
    }

    /// The configurations for a DRAM: the design's own, and each that is faster by changing banks and rows less often.
    /// `keeps` says whether the user has fixed the burst length, and the partition.
    pub fn for_dram(design: &Design, platform: Platform, scene: &Scene, keeps: [bool; 2]) -> Vec<Self> {
        let ([keeps_burst, keeps_rows], usual) = (keeps, design.burst_beats());
        let longest = if keeps_burst { usual } else { design.longest_burst() };
        let bursts =
            std::iter::successors(Some(usual), |beats| Some(2 * beats).filter(|&beats| beats <= longest));
        let blocks = Some(Partition::Block).filter(|_| !keeps_rows && design.units() > 1);
        let mut configs: Vec<Self> = Vec::new();
        for (beats, partition) in bursts
            .flat_map(|beats| [design.partition()].into_iter().chain(blocks).map(move |rows| (beats, rows)))
        {
            let design = design
                .to_builder()
                .burst_beats(beats)
                .partition(partition)
                .build()
                .expect("the bus allows it");
            let (layout, size) = (Layout::packed(&design, scene.width()), [scene.width(), scene.height()]);
            let clocks_per_beat = platform.memory(&design).sustained(&design, layout, size);
            // Blocks leave units idle on most frames, so they never rule out a configuration with interleaved rows.
            let mut rivals = configs
                .iter()
                .filter(|config| partition == Partition::Block || config.partition == partition);
            if rivals.all(|config| config.clocks_per_beat > WORTH_TRYING * clocks_per_beat) {
                configs.push(Self {
                    bus_bits: design.bus_bits(),
                    bursts: vec![beats],
                    partition,
                    clocks_per_beat,
                });
            }
        }
        configs
    }
}
