//! Filling in templates, and making a user's text safe to put in one.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

/// Fills in one of our own templates. Values are escaped if `name` ends in `.html` or `.xml`.
pub fn fill(name: &str, template: &str, values: &impl Serialize) -> String {
    let mut environment = Environment::new();
    let syntax =
        SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.render_named_str(name, template, Serde(values)).expect("the template and its values match")
}

/// A user's text, made unable to end its line.
pub fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || ['\u{2028}', '\u{2029}'].contains(&c), " ")
}

/// The same for a script's comment, which a backslash could carry on to the next line.
pub fn in_comment(text: &str) -> String {
    one_line(text).replace('\\', "/")
}
