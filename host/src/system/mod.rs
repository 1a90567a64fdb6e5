//! Files, outside tools, and cleaning up after them.

pub(crate) mod cleanup;
pub(crate) mod files;
pub(crate) mod tools;
