//! The back ends that compute a frame, and the check of one frame against another.

pub(crate) mod backend;
pub(crate) mod check;
pub(crate) mod frames;
pub(crate) mod gpu;
pub(crate) mod hybrid;
pub(crate) mod limbs;
pub(crate) mod reference;
pub(crate) mod slices;
pub(crate) mod subdivide;
pub(crate) mod supersample;
