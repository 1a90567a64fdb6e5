//! The drivers' names, as the manual gives them.

use crate::support::Sandbox;

/// Between them, these two have every function of the drivers.
fn generated() -> Sandbox {
    let sandbox = Sandbox::new();
    for (folder, port) in [("memory", "--counters"), ("stream", "--port stream")] {
        sandbox.run(&format!("generate --out {folder} --format q4.21 --units 1 --unroll 1 {port}")).ok();
    }
    sandbox
}

#[test]
fn the_c_driver_keeps_its_names_and_types() {
    let sources = "$tests/released/driver.c firmware/mandelpipe_driver.c firmware/mandelpipe_view.c";
    let compile = "cc -std=c99 -Wall -Wextra -pedantic -Werror -Ifirmware";
    generated().shell(&format!("cd memory && {compile} {sources} && ./a.out")).ok();
}

#[test]
fn the_python_driver_and_the_litex_module_keep_their_names() {
    generated().shell("PYTHONDONTWRITEBYTECODE=1 python3 $tests/released/drivers.py").ok();
}
