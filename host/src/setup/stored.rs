//! The design that a generated folder holds, which a request may repeat and must not contradict.

use std::path::Path;

use super::design::DesignSettings;
use super::video::VideoSettings;
use crate::setting::{
    AWCACHE, AWPROT, BAUD, CLOCK_MHZ, COUNTERS, DIES, FOLD, FORMAT, NAME, OPERATORS, PORT, Setting, TARGET,
    VIDEO, VIDEO_ROWS,
};
use crate::system::files::{Assignment, Given};
use crate::{Format, Result};

/// What a file means by leaving out a key: the usual name, and what there was before the others.
pub(crate) const IMPLIED: [(Setting, &str); 8] = [
    (NAME, "mandelpipe"),
    (OPERATORS, "portable"),
    (DIES, "1"),
    (PORT, "memory"),
    (COUNTERS, "false"),
    (FOLD, "1"),
    (AWCACHE, "3"),
    (AWPROT, "0"),
];

/// The settings of a request that a `design.toml` has too.
pub(crate) struct Storable<'a> {
    pub design: &'a mut DesignSettings,
    pub format: &'a mut Option<Format>,
    pub clock_mhz: &'a mut Option<f64>,
    pub baud: &'a mut Option<u32>,
    pub video: &'a mut VideoSettings,
}

/// A setting that is fixed in the Verilog, with its value if it was given.
pub(crate) type FixedSetting = (Setting, Option<String>);

pub(crate) fn fixed(
    design: &DesignSettings,
    format: Option<Format>,
) -> impl Iterator<Item = FixedSetting> + use<> {
    design.given().into_iter().chain([(FORMAT, format.map(|format| format.to_string()))])
}

/// The first setting that was asked for with one value and built with another, with those two.
pub(crate) fn contradiction(
    asked: impl Iterator<Item = FixedSetting>,
    built: impl Iterator<Item = FixedSetting>,
) -> Option<(Setting, String, String)> {
    let both = asked.zip(built).filter_map(|((setting, asked), (_, built))| Some((setting, asked?, built?)));
    both.into_iter().find(|(_, asked, built)| asked != built)
}

impl Storable<'_> {
    /// The file's design wins. Its target, its rates and its screen only fill gaps.
    pub fn take_from(mut self, file: &Path) -> Result<()> {
        for (setting, value) in IMPLIED {
            self.design.set(setting, value);
        }
        for assignment in Assignment::read_all(file)? {
            if !self.take(&assignment) {
                return Err(assignment.refused("this is not a key with a value as `generate` writes them"));
            }
        }
        Ok(())
    }

    /// Takes in one key of the file, and says whether it could.
    fn take(&mut self, assignment: &Assignment) -> bool {
        fn fill<T>(gap: &mut Option<T>, value: Option<T>) -> bool {
            value.map(|value| gap.get_or_insert(value)).is_some()
        }
        let (key, value) = match &assignment.value {
            Given::One(value) => (assignment.plain_key(), value),
            Given::Switch(is_on) => (assignment.plain_key(), &is_on.to_string()),
            Given::List(_) => return false,
        };
        let mut known = fixed(self.design, None)
            .map(|(setting, _)| setting)
            .chain([TARGET, CLOCK_MHZ, BAUD, VIDEO, VIDEO_ROWS]);
        match known.find(|setting| setting.key() == key) {
            Some(FORMAT) => value.parse().map(|format| *self.format = Some(format)).is_ok(),
            Some(TARGET) => fill(&mut self.design.target, Some(assignment.beside(value).as_str().into())),
            Some(CLOCK_MHZ) => fill(self.clock_mhz, value.parse().ok()),
            Some(BAUD) => fill(self.baud, value.parse().ok()),
            Some(VIDEO) => {
                let sides = value
                    .split_once('x')
                    .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
                fill(&mut self.video.mode, sides)
            }
            Some(VIDEO_ROWS) => fill(&mut self.video.rows, value.parse().ok()),
            Some(setting) => self.design.set(setting, value),
            None => false,
        }
    }
}
