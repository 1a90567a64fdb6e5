//! The Verilog that is to be checked.

use crate::system::files::{Scratch, plain_name, sha256, with_lf};
use crate::verify::Simulator;
use crate::{Design, Result, VerilogFile};

#[derive(Clone, Debug)]
pub(crate) struct Sources {
    /// Names and contents, sorted.
    pub(super) files: Vec<(String, Vec<u8>)>,
    /// Whether they differ from what the design generates.
    pub edited: bool,
    /// Whether they compute something else than the design does, so that the model knows neither their dwells nor their
    /// cycles.
    pub has_own_arithmetic: bool,
    /// Our model of the design's primitive, unless it has none or the files bring their own.
    model: Option<VerilogFile>,
}

impl Sources {
    /// Uses these files, or generates the design's own if there are none.
    pub fn new(design: &Design, files: Option<Vec<(String, Vec<u8>)>>) -> Self {
        let own: Vec<_> =
            design.verilog().into_iter().map(|file| (file.name, file.text.into_bytes())).collect();
        let edited = files.as_ref().is_some_and(|files| {
            let found = files.iter().map(|(name, text)| (name, with_lf(text)));
            found.ne(own.iter().map(|(name, text)| (name, with_lf(text))))
        });
        let files = files.unwrap_or(own);
        let model =
            design.primitive_model().filter(|model| files.iter().all(|(name, _)| *name != model.name));
        Self { files, edited, has_own_arithmetic: false, model }
    }

    /// Adds a board's files: those `found` in a folder, or else the generated ones in `own`. Also returns the names
    /// of the folder's files that differ from the generated ones.
    pub fn with_board(
        mut self,
        own: Vec<(String, Vec<u8>)>,
        found: Option<Vec<(String, Vec<u8>)>>,
    ) -> (Self, Vec<String>) {
        let is_own = |(name, text): &(String, Vec<u8>)| {
            own.iter().any(|it| it.0 == *name && with_lf(&it.1) == with_lf(text))
        };
        let others =
            found.iter().flatten().filter(|file| !is_own(file)).map(|(name, _)| name.clone()).collect();
        self.files.extend(found.unwrap_or(own));
        (self, others)
    }

    /// The model that a simulator is given. Questa has Intel's library instead.
    pub fn model(&self, simulator: Simulator) -> Option<&VerilogFile> {
        self.model.as_ref().filter(|_| simulator != Simulator::Questa)
    }

    /// Each file's name, and the digest of its contents.
    pub fn digests(&self) -> Vec<(&str, String)> {
        let model = self.model.iter().map(|model| (model.name.as_str(), sha256(&model.text)));
        self.files.iter().map(|(name, text)| (name.as_str(), sha256(text))).chain(model).collect()
    }

    /// Writes the testbench and the sources to a scratch folder, under names that every tool accepts. Returns the
    /// names to compile, with the testbench first.
    pub(super) fn write_files(
        &self,
        bench_file: String,
        bench: &str,
        simulator: Simulator,
    ) -> Result<(Scratch, Vec<String>)> {
        let scratch = Scratch::new()?;
        scratch.write(&bench_file, bench)?;
        let mut names = vec![bench_file];
        let model = self.model(simulator).map(|model| (&model.name, model.text.as_bytes()));
        for (name, text) in self.files.iter().map(|(name, text)| (name, &text[..])).chain(model) {
            let name = plain_name(name, &names);
            scratch.write(&name, text)?;
            names.push(name);
        }
        names.retain(|name| name.ends_with(".v"));
        Ok((scratch, names))
    }
}
