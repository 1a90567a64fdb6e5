//! The server behind `view`'s page, whose files are in `templates/view`.
//!
//! A request holds its whole view, so any number of pages can share a server. None reads or writes a file.

mod assets;
mod backends;
mod device;
mod differences;
mod forecast;
mod guard;
mod opening;
mod pools;
mod query;
mod recent;
mod reply;
mod server;
mod site;
mod task;

pub(crate) use backends::{Backends, is_offered};
pub(crate) use forecast::{Forecast, Modeller};
pub(crate) use opening::Opening;
pub(crate) use query::ViewQuery;
pub(crate) use server::Server;
pub(crate) use site::Site;
pub(crate) use task::ViewTask;
