//! The settings that messages name. The library marks them, and a front end spells them its own way.

use std::fmt;

const OPENING: char = '‹';
const CLOSING: char = '›';

/// Declares each setting once: its variant, a constant for use in a message's text, and its key.
macro_rules! settings {
    ($($variant:ident $constant:ident $key:literal,)*) => {
        /// A field of a request, or a parameter of a scene or a design, that a message can name.
        ///
        /// Errors, warnings and advice name one by its key between single angle quotes, as in
        /// `‹max-iter›`, which is also how it is displayed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = concat!("`", $key, "`")] $variant,)*
        }

        $(pub(crate) const $constant: Setting = Setting::$variant;)*

        impl Setting {
            const ALL: &[Self] = &[$($constant),*];

            /// Its key in a settings file. The field that holds it has `_` for each `-`.
            pub fn key(self) -> &'static str {
                match self {
                    $(Self::$variant => $key,)*
                }
            }
        }
    };
}

settings! {
    Preset PRESET "preset",
    Resolution RESOLUTION "resolution",
    View VIEW "view",
    Center CENTER "center",
    Span SPAN "span",
    Flip FLIP "flip",
    Location LOCATION "location",
    Entry ENTRY "entry",
    Palette PALETTE "palette",
    Supersample SUPERSAMPLE "supersample",
    Crop CROP "crop",
    Julia JULIA "julia",
    MaxIter MAX_ITER "max-iter",
    Radius RADIUS "radius",
    Format FORMAT "format",
    Units UNITS "units",
    Unroll UNROLL "unroll",
    Schedule SCHEDULE "schedule",
    PipeDepth PIPE_DEPTH "pipe-depth",
    ReorderDepth REORDER_DEPTH "reorder-depth",
    Partition PARTITION "partition",
    DwellBits DWELL_BITS "dwell-bits",
    BusBits BUS_BITS "bus-bits",
    BurstBeats BURST_BEATS "burst-beats",
    AddrBits ADDR_BITS "addr-bits",
    Tiling TILING "tiling",
    Skip SKIP "skip",
    Operators OPERATORS "operators",
    Dies DIES "dies",
    Port PORT "port",
    RowBuffer ROW_BUFFER "row-buffer",
    Counters COUNTERS "counters",
    Fold FOLD "fold",
    Awcache AWCACHE "awcache",
    Awprot AWPROT "awprot",
    Name NAME "name",
    Target TARGET "target",
    Base BASE "base",
    Stride STRIDE "stride",
    ClockMhz CLOCK_MHZ "clock-mhz",
    Memory MEMORY "memory",
    MemoryGbps MEMORY_GBPS "memory-gbps",
    MemoryLatency MEMORY_LATENCY "memory-latency",
    Baud BAUD "baud",
    Video VIDEO "video",
    VideoRows VIDEO_ROWS "video-rows",
    Press PRESS "press",
    Backend BACKEND "backend",
    Subdivide SUBDIVIDE "subdivide",
    Slices SLICES "slices",
    Simd SIMD "simd",
    Compare COMPARE "compare",
    Frames FRAMES "frames",
    FromSpan FROM_SPAN "from-span",
    FirstFrame FIRST_FRAME "first-frame",
    Output OUTPUT "output",
    Report REPORT "report",
    Trace TRACE "trace",
    Out OUT "out",
    Force FORCE "force",
    Rtl RTL "rtl",
    Simulator SIMULATOR "simulator",
    StallSeed STALL_SEED "stall-seed",
    Vcd VCD "vcd",
    Junit JUNIT "junit",
    Random RANDOM "random",
    Seed SEED "seed",
    Suite SUITE "suite",
    Case CASE "case",
    Jobs JOBS "jobs",
    Shard SHARD "shard",
    Slurm SLURM "slurm",
    Serial SERIAL "serial",
    Route ROUTE "route",
    From FROM "from",
    Model MODEL "model",
    Designs DESIGNS "designs",
    Margin MARGIN "margin",
    MaxChanged MAX_CHANGED "max-changed",
    Passes PASSES "passes",
    Sweep SWEEP "sweep",
    LinkGbps LINK_GBPS "link-gbps",
    Power POWER "power",
    PowerCommand POWER_COMMAND "power-command",
}

impl Setting {
    pub(crate) fn with_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|setting| setting.key() == key)
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&marked(self.key()))
    }
}

/// A key, as messages name it.
pub(crate) fn marked(key: &str) -> String {
    format!("{OPENING}{key}{CLOSING}")
}

/// The text with each setting spelt as its flag, for the console and for files that quote commands.
pub(crate) fn as_flags(text: &str) -> String {
    let flag =
        |setting: Setting| if setting == OUTPUT { "-o".into() } else { format!("--{}", setting.key()) };
    Setting::ALL
        .iter()
        .fold(text.into(), |text: String, &setting| text.replace(&setting.to_string(), &flag(setting)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_design_parameter_is_a_setting() {
        for (key, _) in mandelpipe_hdl::Design::builder().build().unwrap().parameters() {
            assert_eq!(Setting::with_key(&key).map(Setting::key), Some(&*key));
        }
    }

    #[test]
    fn only_marked_settings_become_flags() {
        let text = format!("{OUTPUT} ‹a›.png: `units` {OUT} and {MAX_ITER}");
        assert_eq!(as_flags(&text), "-o ‹a›.png: `units` --out and --max-iter");
    }
}
