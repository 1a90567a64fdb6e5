//! The server behind `view`'s page, whose files are in `templates/view`.
//!
//! A request holds its whole view, so any number of pages can share a server. None reads or writes a file.

mod app;
mod assets;
mod backends;
mod device;
mod differences;
mod forecast;
mod frame_cache;
mod guard;
mod initial_state;
mod pools;
mod query;
mod reply;
mod server;
mod task;

pub(crate) use app::App;
pub(crate) use backends::{Backends, is_offered};
pub(crate) use forecast::Forecaster;
pub(crate) use initial_state::InitialState;
pub(crate) use server::Server;
