//! Text that the workspace's crates must treat alike: templates, and the mistakes in a TOML file.

mod mistakes;
mod template;

pub use mistakes::{hidden_cause, line_at, line_of, unknown_key};
pub use template::{fill, in_comment, one_line};
