//! What the program knows of each of its commands.

use super::console::{CommandOutput, Console};
use crate::Result;
use crate::schema::{Spec, Values};

pub(super) struct Command {
    pub name: &'static str,
    pub about: &'static str,
    /// What ends its help.
    pub examples: &'static str,
    /// Its request's settings, and any that only the program has.
    pub specs: Vec<Spec>,
    pub run: fn(&Values, &Console) -> Result<CommandOutput>,
}
