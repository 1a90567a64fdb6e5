//! What a design would do: its time, its bottleneck, and the search for a better one.

pub(crate) mod clock;
pub(crate) mod depths;
pub(crate) mod dram;
pub(crate) mod explore;
pub(crate) mod latencies;
pub(crate) mod platform;
pub(crate) mod screen;
pub(crate) mod stages;
pub(crate) mod verdict;
pub(crate) mod workload;
