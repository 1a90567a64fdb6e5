//! The settings that messages name. The library marks them, and a front end spells them its own way.

use std::fmt;

use mandelpipe_hdl::Parameter;

const OPENING: char = '‹';
const CLOSING: char = '›';

/// Declares each setting once: its variant, a constant for use in a message's text, and its key.
macro_rules! keys {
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
            pub(crate) const ALL: &[Self] = &[$($constant),*];

            /// Its key in a settings file. The field that holds it has `_` for each `-`.
            pub fn key(self) -> &'static str {
                match self {
                    $(Self::$variant => $key,)*
                }
            }
        }
    };
}

keys! {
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
    Inclusive INCLUSIVE "inclusive",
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
    Reference REFERENCE "reference",
    Film FILM "film",
    Stream STREAM "stream",
    Frames FRAMES "frames",
    FromSpan FROM_SPAN "from-span",
    FirstFrame FIRST_FRAME "first-frame",
    Output OUTPUT "output",
    Plain PLAIN "plain",
    Report REPORT "report",
    Trace TRACE "trace",
    LeastDepths LEAST_DEPTHS "least-depths",
    Out OUT "out",
    Force FORCE "force",
    Rtl RTL "rtl",
    Expected EXPECTED "expected",
    SaveFailed SAVE_FAILED "save-failed",
    Simulator SIMULATOR "simulator",
    StallSeed STALL_SEED "stall-seed",
    Vcd VCD "vcd",
    Junit JUNIT "junit",
    Random RANDOM "random",
    Seed SEED "seed",
    Suite SUITE "suite",
    Case CASE "case",
    Coverage COVERAGE "coverage",
    FailFast FAIL_FAST "fail-fast",
    Jobs JOBS "jobs",
    Shard SHARD "shard",
    Slurm SLURM "slurm",
    ShardResults SHARD_RESULTS "shard-results",
    Serial SERIAL "serial",
    Route ROUTE "route",
    From FROM "from",
    Model MODEL "model",
    Designs DESIGNS "designs",
    Formats FORMATS "formats",
    Margin MARGIN "margin",
    MaxDsps MAX_DSPS "max-dsps",
    MaxLuts MAX_LUTS "max-luts",
    MaxChanged MAX_CHANGED "max-changed",
    Size SIZE "size",
    ImageSize IMAGE_SIZE "imageSize",
    Iterations ITERATIONS "iterations",
    Verify VERIFY "verify",
    Csv CSV "csv",
    AllRows ALL_ROWS "all-rows",
    Passes PASSES "passes",
    Sweep SWEEP "sweep",
    LinkGbps LINK_GBPS "link-gbps",
    Power POWER "power",
    PowerCommand POWER_COMMAND "power-command",
    HttpPort HTTP_PORT "http-port",
    NoOpen NO_OPEN "no-open",
    Threads THREADS "threads",
    Quiet QUIET "quiet",
    Json JSON "json",
}

impl Setting {
    pub(crate) fn with_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|setting| setting.key() == key)
    }

    pub(crate) fn of_parameter(parameter: &Parameter) -> Self {
        Self::with_key(&parameter.key()).expect("each of a design's parameters is in the list of settings")
    }

    /// As a printed command spells it.
    pub(crate) fn flag(self) -> String {
        if self == OUTPUT { "-o".into() } else { format!("--{}", self.key()) }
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
    let spelt = |piece: &str| {
        let marked =
            piece.split_once(CLOSING).and_then(|(key, rest)| Some(Setting::with_key(key)?.flag() + rest));
        marked.unwrap_or_else(|| format!("{OPENING}{piece}"))
    };
    let mut pieces = text.split(OPENING);
    pieces.next().map(String::from).into_iter().chain(pieces.map(spelt)).collect()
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
