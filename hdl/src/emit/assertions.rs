//! Assertions. Verilog-2001 has none, so each is a test that prints and stops.

use super::expression::Printer;
use super::lines::{code, comment};

pub(super) fn block(printer: &Printer) -> String {
    let module = printer.module;
    let Some(reset) = module.reset.filter(|_| !module.assertions.is_empty()).map(|net| printer.name(net))
    else {
        return String::new();
    };
    let [mut declarations, mut updates, mut tests] = [const { String::new() }; 3];
    for (n, assertion) in module.assertions.iter().enumerate() {
        let mut fault = printer.text(assertion.fault);
        if let Some(earlier) = assertion.after {
            declarations += &code(1, &format!("reg check{n}_applies;"));
            updates +=
                &code(2, &format!("check{n}_applies <= ~{reset} & {};", printer.operand_text(earlier)));
            fault = format!("check{n}_applies & {}", printer.operand_text(assertion.fault));
        }
        tests += &code(3, &format!("if ({fault}) begin"));
        // A string can't be broken across lines.
        tests += &format!("                $display(\"%m at %0t: {}\", $time);\n", assertion.message);
        tests += "                $stop;\n            end\n";
    }
    format!(
        "`ifdef MANDELPIPE_ASSERTIONS\n{}    reg was_reset;\n{declarations}    initial was_reset = 1'b0;\n\n    \
         always @(posedge {}) begin\n        if ({reset}) was_reset <= 1'b1;\n{updates}        \
         if (was_reset & ~{reset}) begin\n{tests}        end\n    end\n`endif\n",
        comment(1, "For simulation only. Nothing is checked before the first reset."),
        module.clock,
    )
}
