//! What people and other programs read: pictures and reports.

pub(crate) mod picture;
pub(crate) mod report;
