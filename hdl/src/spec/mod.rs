//! What the machine is, as facts. There is no circuit here: the circuits, the simulator, the
//! resource model and the drivers are all built from these.

pub mod choice;
pub mod design;
pub mod format;
pub mod interior;
pub mod job;
pub mod latencies;
pub mod link;
pub mod memories;
pub mod name;
pub mod parameter;
pub mod records;
pub mod registers;
pub mod squarer;
pub mod timing;
pub mod tree;
pub mod video;
pub mod widths;
