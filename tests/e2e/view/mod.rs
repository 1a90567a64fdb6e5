//! `view`: its server, and its page in Chromium.

mod page;
mod server;
