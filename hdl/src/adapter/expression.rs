//! Verilog expressions, printed by rust-hdl.

use std::fmt;

use rust_hdl::core::ast::{VerilogExpression as Ast, VerilogStatement};
pub(crate) use rust_hdl::core::ast::{VerilogOp as Infix, VerilogOpUnary as Prefix};
use rust_hdl::core::verilog_gen::verilog_combinatorial;

/// Stands for `[` inside verbatim text: rust-hdl would rewrite `a[3]` in a name to `a$3`.
const BRACKET: &str = "\u{1}";

/// It prints with no parentheses but those that it is given.
pub(crate) struct Expression(Box<Ast>);

impl Expression {
    /// A name, or text for what rust-hdl's expressions lack: `{}`, `?:` and sized decimal numbers.
    pub fn verbatim(text: &str) -> Self {
        Self(Box::new(Ast::Signal(text.replace('[', BRACKET))))
    }

    pub fn parenthesised(self) -> Self {
        Self(Box::new(Ast::Paren(self.0)))
    }

    pub fn signed(self) -> Self {
        Self(Box::new(Ast::Signed(self.0)))
    }

    pub fn index(self, index: Self) -> Self {
        Self(Box::new(Ast::Index(self.0, index.0)))
    }

    pub fn after(self, operator: Prefix) -> Self {
        Self(Box::new(Ast::Unary(operator, self.0)))
    }

    pub fn infix(self, operator: Infix, right: Self) -> Self {
        Self(Box::new(Ast::Binary(self.0, operator, right.0)))
    }
}

/// rust-hdl prints only whole blocks, so this cuts the expression out of `_ = expression;`.
impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // rust-hdl compiles a regular expression for every name that it prints.
        if let Ast::Signal(text) = &*self.0 {
            return f.write_str(&text.replace(BRACKET, "["));
        }
        let statement = VerilogStatement::Assignment(Ast::Signal("_".into()), (*self.0).clone());
        let block = verilog_combinatorial(&vec![statement]);
        let text = block.split_once("_ = ").and_then(|(_, after)| after.split_once(';')).ok_or(fmt::Error)?.0;
        f.write_str(&text.replace(BRACKET, "["))
    }
}
