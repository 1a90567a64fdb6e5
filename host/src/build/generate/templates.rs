//! The templates in `templates/handoff`, and filling them in.

use mandelpipe_constraints::text::fill;
use serde::Serialize;

use crate::Design;

/// Each file's path, in which `NAME` stands for the core's name, and its template.
pub(super) type Templates = &'static [(&'static str, &'static str)];

macro_rules! templates {
    ($($path:literal from $template:literal,)*) => {
        &[$(($path, include_str!(concat!("../../../templates/handoff/", $template)))),*]
    };
}

pub(super) use templates;

/// Each file's path and text.
pub(super) fn filled(
    templates: &[(&str, &str)],
    design: &Design,
    values: &impl Serialize,
) -> Vec<(String, String)> {
    let file = |&(path, template): &(&str, &str)| {
        (path.replace("NAME", design.name().as_str()), fill(path, template, values))
    };
    templates.iter().map(file).collect()
}
