//! Running the binary and outside tools in a folder of the test's own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// The workspace's root.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The binary that `cargo test --workspace` built beside this one.
pub fn binary() -> PathBuf {
    let path = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("mandelpipe");
    assert!(path.exists(), "{} is missing; run the tests with tests/run", path.display());
    path
}

/// A JSON value that must be a number. Indexing gives null for a key that is missing, and a comparison of two nulls, or
/// of `None` with a number, would pass.
#[track_caller]
pub fn number(json: &Value) -> f64 {
    json.as_f64().unwrap_or_else(|| panic!("{json} is no number"))
}

/// Whether an object has the key, with null as its value.
pub fn has_null(json: &Value, key: &str) -> bool {
    json.get(key).is_some_and(Value::is_null)
}

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Run {
    pub command: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    /// Runs mandelpipe with arguments that spaces separate.
    pub fn run(&self, args: &str) -> Run {
        let run = Run::of(self.command(binary()).args(args.split_whitespace()));
        let has_mark = |text: &str| text.contains('‹');
        assert!(has_mark(args) || !has_mark(&run.stdout), "a setting is not spelt as a flag: {run:?}");
        run
    }

    /// Runs mandelpipe, which must succeed, and gives its JSON.
    pub fn json(&self, args: &str) -> Value {
        self.run(&format!("{args} --json")).ok().json()
    }

    /// Runs a shell command, in which `$mandelpipe` is the binary and `$tests` this crate's folder.
    pub fn shell(&self, script: &str) -> Run {
        let mut bash = self.command("bash");
        Run::of(bash.args(["-c", script]).env("mandelpipe", binary()).env("tests", root().join("tests")))
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Reads a report, without the markup that keeps each flag of its command on one line.
    pub fn read_page(&self, name: &str) -> String {
        self.read(name).replace("<span class=\"flag\">", "").replace("</span>", "")
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Replaces text that must be there.
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no `{old}`:\n{text}");
        self.write(name, text.replace(old, new));
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

impl Run {
    /// As many tests run at once as there are cores. So a command that starts a tool for each of its threads gets one
    /// thread, unless it has `--threads` or `--jobs`.
    pub fn of(command: &mut Command) -> Self {
        let starts_tools = |text: &str| ["verify", "calibrate"].iter().any(|name| text.contains(name));
        if command.get_args().any(|arg| starts_tools(&arg.to_string_lossy())) {
            command.env("RAYON_NUM_THREADS", "1");
        }
        let output = command.output().unwrap_or_else(|cause| panic!("can't run {command:?}: {cause}"));
        Self {
            command: format!("{:?}", command.get_args().collect::<Vec<_>>()),
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}{}", self.command, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Checks that either stream has this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(said.contains(text), "{} didn't say `{text}`:\n{said}", self.command);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }
}
