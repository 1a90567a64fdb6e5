//! Running frames on a board, through its UART bridge, a tile at a time.

mod backend;
mod check;
mod driver;
mod link;
mod packet;
mod request;
mod runs;
mod screen;
mod script;
mod tiles;

pub(crate) use backend::SerialBoard;
pub(crate) use driver::SerialDriver;
pub(crate) use screen::{RemoteScreen, packets_for};

#[cfg(test)]
#[cfg(unix)]
mod tests;
