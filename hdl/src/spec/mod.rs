//! What the machine is, as facts. The machine's blocks, the simulator, the resource model and the
//! drivers are all built from these. An iteration's latency is measured on its circuit, in `arith`.

pub mod arithmetic;
pub mod choice;
pub mod design;
pub mod format;
pub mod interior;
pub mod job;
pub mod layout;
pub mod link;
pub mod memories;
pub mod name;
pub mod parameter;
pub mod records;
pub mod registers;
pub mod tiling;
pub mod timing;
pub mod tree;
pub mod video;
pub mod widths;
