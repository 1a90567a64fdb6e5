//! The Verilog that is to be checked.

use crate::system::files::{Scratch, sha256, with_lf};
use crate::{Design, Result};

#[derive(Clone, Debug)]
pub(crate) struct Sources {
    /// Names and contents, sorted.
    pub(super) files: Vec<(String, Vec<u8>)>,
    /// Whether they differ from what the design generates.
    pub edited: bool,
}

impl Sources {
    /// These files, or else the design's own.
    pub fn new(design: &Design, files: Option<Vec<(String, Vec<u8>)>>) -> Self {
        let own: Vec<_> =
            design.verilog().into_iter().map(|file| (file.name, file.text.into_bytes())).collect();
        match files {
            Some(files) => {
                let found = files.iter().map(|(name, text)| (name, with_lf(text)));
                Self { edited: found.ne(own.iter().map(|(name, text)| (name, with_lf(text)))), files }
            }
            None => Self { files: own, edited: false },
        }
    }

    /// Each file's name, and the digest of its contents.
    pub fn digests(&self) -> Vec<(&str, String)> {
        self.files.iter().map(|(name, text)| (name.as_str(), sha256(text))).collect()
    }

    /// Copies them, after a testbench, to where no path can trouble a tool. Gives the names to compile.
    pub(super) fn lay_out(&self, bench_file: String, bench: &str) -> Result<(Scratch, Vec<String>)> {
        let scratch = Scratch::new()?;
        scratch.write(&bench_file, bench)?;
        let mut names = vec![bench_file];
        for (name, text) in &self.files {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.".contains(c);
            let mut name = name.replace(|c| !is_plain(c), "_");
            while names.contains(&name) {
                name.insert(0, '_');
            }
            scratch.write(&name, text)?;
            names.push(name);
        }
        names.retain(|name| name.ends_with(".v"));
        Ok((scratch, names))
    }
}
