//! What a design takes of a part, as Yosys measures it or as the model estimates it.

pub(crate) mod model;
pub(crate) mod yosys;

#[cfg(test)]
mod tests;
