//! The binary built for 64-bit Arm, and run under qemu-user.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Run, Sandbox, root};

const TRIPLE: &str = "aarch64-unknown-linux-gnu";
/// Where Debian's cross compiler keeps Arm's C library.
const SYSTEM: &str = "/usr/aarch64-linux-gnu";

pub struct ArmBuild(PathBuf);

impl ArmBuild {
    /// Builds in the tests' profile, with the compiler that `tests/tools.sh` installed if it had to.
    pub fn new() -> Self {
        let (folder, rustc) = (root().join("target/aarch64"), root().join("target/tools/aarch64/bin/rustc"));
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--locked", "--profile", "test", "--package", "mandelpipe", "--target", TRIPLE]);
        cargo.arg("--target-dir").arg(&folder).current_dir(root());
        // The checks would keep the compiler from making the vector code that a release has.
        cargo.env("CARGO_PROFILE_TEST_OVERFLOW_CHECKS", "false");
        cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
        Run::of(cargo.envs(rustc.exists().then_some(("RUSTC", &rustc)))).ok();
        Self(folder.join(TRIPLE).join("debug/mandelpipe"))
    }

    /// The words that start it.
    pub fn program(&self) -> [&Path; 4] {
        ["qemu-aarch64".as_ref(), "-L".as_ref(), SYSTEM.as_ref(), &self.0]
    }

    /// The functions in which this run multiplies whole NEON vectors, by their symbols. qemu lists each
    /// instruction as it first comes to it, so this doesn't rest on the program's own word.
    pub fn vector_multipliers(&self, args: &str) -> BTreeSet<String> {
        let (sandbox, [qemu, rest @ ..]) = (Sandbox::new(), self.program());
        Run::of(sandbox.command(qemu).args(["-d", "in_asm", "-D", "log"]).args(rest).args(args.split(' ')))
            .ok();
        let is_product = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_address, _bits, "fmul" | "smull", to, ..] => to.ends_with(".4s,") || to.ends_with(".2d,"),
            _ => false,
        };
        let log = sandbox.read("log");
        let blocks = log.split("IN: ").filter(|block| block.lines().any(is_product));
        blocks.filter_map(|block| block.lines().next()).map(String::from).collect()
    }
}
