//! Filling in templates.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::Value;

/// Fills in one of our own templates. Values are escaped if `name` ends in `.html` or `.xml`.
pub fn fill(name: &str, template: &str, values: &Value) -> String {
    let mut environment = Environment::new();
    let syntax =
        SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.render_named_str(name, template, Serde(values)).expect("the template and its values match")
}
