//! From a data sheet's figures to a controller's clocks.

use mandelpipe_hdl::Design;

/// The fraction bits of the ratio of two clocks.
pub(super) const RATIO_BITS: u32 = 32;
/// The commands that a bank has waiting, beside the one that it works on.
const QUEUED_WORDS: u32 = 8;
/// Stands for the time between turns that never come.
const NEVER: u64 = 1 << 60;

/// A part and its controller, as a memory file has them. The manual says what each means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs)]
pub struct DramFigures {
    pub controller_mhz: f64,
    pub phases: f64,
    pub word_bits: f64,
    pub banks: f64,
    pub row_bytes: f64,
    pub trp_ns: f64,
    pub trcd_ns: f64,
    pub twr_ns: f64,
    pub tras_ns: f64,
    pub trfc_ns: f64,
    pub trefi_ns: f64,
    pub write_clocks: f64,
    pub resume_clocks: f64,
    pub split_clocks: f64,
    pub others_percent: f64,
    pub others_clocks: f64,
}

/// Declares each field once, for the model and for the testbench.
macro_rules! timing {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {
        /// A DRAM as one design's bus sees it. Times are in the controller's clocks.
        ///
        /// The controller takes a *batch* at a time: a beat, or those beats of a burst that share a word.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct DramTiming {
            $($(#[$doc])* pub(super) $name: $type,)*
        }

        impl DramTiming {
            /// The most batches that the controller's port holds.
            pub const BUFFERED: usize = 18;
            /// What the testbench calls each of the [`DramTiming::values`].
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// The numbers that the testbench needs.
            pub fn values(&self) -> Vec<u64> {
                vec![$(self.$name.into()),*]
            }
        }
    };
}

timing! {
    /// The controller's clocks in one of the core's, and the inverse, each with [`RATIO_BITS`].
    ratio: u64,
    inverse: u64,
    /// A beat ends its batch if its address has all these bits.
    lane_mask: u32,
    /// The batches that the port holds. The last is the word that a narrow bus is packed into.
    buffered: u32,
    /// The words of a batch.
    words: u32,
    /// Lost after each batch, where a beat is cut into several words.
    split: u32,
    /// How far the cutting may run ahead of the writes.
    lead: u32,
    /// Of an address, the bits within a row, and those above them that choose the bank.
    column_bits: u32,
    bank_bits: u32,
    /// From closing a row to opening the next, and from opening to the first write.
    closing: u32,
    opening: u32,
    /// Added to that in another bank. With several phases, row commands and writes are picked apart, a clock each.
    handover: u32,
    /// To the closing of a row: from its opening, and from its last write.
    least_open: u32,
    recovery: u32,
    /// From a write's command to its data.
    data_delay: u32,
    refresh_period: u64,
    refresh_length: u32,
    others_period: u64,
    others_length: u32,
}

impl DramFigures {
    /// The share of the time that refresh and the other masters take.
    pub fn share_taken(&self) -> f64 {
        f64::from(self.refresh_length()) / self.refresh_period() as f64 + self.others_share()
    }

    /// The share of the other masters alone, whose turns come a whole number of clocks apart.
    pub fn others_share(&self) -> f64 {
        self.others_clocks / self.others_period() as f64
    }

    /// With a word on every clock, in 10⁹ bytes a second.
    pub fn peak_gbps(&self) -> f64 {
        self.controller_mhz * self.word_bits / 8e3
    }

    /// A command may go out in any of a clock's phases, so a delay must hold from the last to the first.
    fn clocks(&self, ns: f64) -> u32 {
        (ns * self.controller_mhz / 1e3 + 1.0 - 1.0 / self.phases).ceil() as u32
    }

    fn refresh_period(&self) -> u64 {
        (self.trefi_ns * self.controller_mhz / 1e3).ceil() as u64
    }

    fn others_period(&self) -> u64 {
        let period = (100.0 * self.others_clocks / self.others_percent).round() as u64;
        if self.others_percent > 0.0 { period.min(NEVER) } else { NEVER }
    }

    fn refresh_length(&self) -> u32 {
        self.clocks(self.trp_ns) + self.clocks(self.trfc_ns) + self.resume_clocks as u32
    }
}

impl DramTiming {
    /// The figures must lie in the ranges that a memory file allows.
    pub(crate) fn new(figures: &DramFigures, design: &Design, clock_mhz: f64) -> Self {
        let (bus_bytes, word_bytes) = (design.bus_bytes(), figures.word_bits as u32 / 8);
        let words = bus_bytes.div_ceil(word_bytes);
        let split = if words > 1 { figures.split_clocks as u32 } else { 0 };
        let fixed = |ratio: f64| (ratio * (1u64 << RATIO_BITS) as f64).round() as u64;
        Self {
            ratio: fixed(figures.controller_mhz / clock_mhz),
            inverse: fixed(clock_mhz / figures.controller_mhz),
            lane_mask: (word_bytes - 1) & !(bus_bytes - 1),
            buffered: Self::BUFFERED as u32 - u32::from(bus_bytes >= word_bytes),
            words,
            split,
            lead: QUEUED_WORDS + (QUEUED_WORDS + 1) / words * split,
            column_bits: (figures.row_bytes as u32).ilog2(),
            bank_bits: (figures.banks as u32).ilog2(),
            closing: figures.clocks(figures.trp_ns),
            opening: figures.clocks(figures.trcd_ns),
            handover: (figures.phases > 1.0).into(),
            least_open: figures.clocks(figures.tras_ns),
            recovery: figures.clocks(figures.twr_ns) + figures.write_clocks as u32,
            data_delay: figures.write_clocks as u32,
            refresh_period: figures.refresh_period(),
            refresh_length: figures.refresh_length(),
            others_period: figures.others_period(),
            others_length: figures.others_clocks as u32,
        }
    }

    /// The core's clocks that a beat takes at best.
    pub(crate) fn least_clocks_per_beat(&self) -> f64 {
        let beats = 1 << self.lane_mask.count_ones();
        f64::from(self.words + self.split) / f64::from(beats) * self.inverse as f64
            / (1u64 << RATIO_BITS) as f64
    }

    /// The same with no refresh and no other masters, and the share of the time that they would leave.
    pub(crate) fn undisturbed(self) -> (Self, f64) {
        let taken = f64::from(self.refresh_length) / self.refresh_period as f64
            + f64::from(self.others_length) / self.others_period as f64;
        (Self { refresh_period: NEVER, others_period: NEVER, ..self }, 1.0 - taken)
    }
}
