//! What people and other programs read: pictures, reports, and the commands that they quote.

pub(crate) mod csv;
pub(crate) mod junit;
pub(crate) mod perfetto;
pub(crate) mod picture;
pub(crate) mod report;
