//! The server behind `view`'s page, whose files are in `templates/view`.
//!
//! A request holds its whole view, so any number of pages can share a server. None reads or writes a file.

mod assets;
mod differences;
mod engines;
mod forecast;
mod guard;
mod opening;
mod pools;
mod query;
mod recent;
mod reply;
mod server;
mod sight;
mod site;
mod task;
mod tether;

pub(crate) use engines::{Engine, Engines};
pub(crate) use forecast::{Forecast, Modeller};
pub(crate) use opening::Opening;
pub(crate) use server::Server;
pub(crate) use sight::Sight;
pub(crate) use site::Site;
pub(crate) use task::ViewTask;
pub(crate) use tether::Tether;
