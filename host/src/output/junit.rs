//! Results as JUnit XML, for a CI server.

use mandelpipe_constraints::text::{fill, one_line};
use serde::{Serialize, Serializer};

#[derive(Serialize)]
pub(crate) struct TestCase {
    pub name: String,
    #[serde(serialize_with = "to_the_millisecond")]
    pub seconds: f64,
    /// How it failed or was skipped, and why. It is `None` if it passed.
    pub mark: Option<(Mark, String)>,
    /// The command that runs only this case.
    pub command: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mark {
    Failure,
    /// It should have run, and didn't.
    Error,
    Skipped,
}

#[derive(Serialize)]
struct TestSuite<'a> {
    design: &'a str,
    checked: String,
    failures: usize,
    errors: usize,
    skipped: usize,
    #[serde(serialize_with = "to_the_millisecond")]
    seconds: f64,
    cases: &'a [TestCase],
}

fn to_the_millisecond<S: Serializer>(seconds: &f64, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&format!("{seconds:.3}"))
}

/// `checked` says what of the design was checked, and by what.
pub(crate) fn junit(design: &str, checked: &str, cases: &[TestCase]) -> String {
    let count = |wanted| {
        cases.iter().filter(|case| case.mark.as_ref().is_some_and(|(mark, _)| *mark == wanted)).count()
    };
    let suite = TestSuite {
        design,
        checked: one_line(checked),
        failures: count(Mark::Failure),
        errors: count(Mark::Error),
        skipped: count(Mark::Skipped),
        seconds: cases.iter().map(|case| case.seconds).sum(),
        cases,
    };
    // XML has no way to write most control characters.
    let is_illegal = |c: char| (c.is_control() && c != '\n') || ['\u{fffe}', '\u{ffff}'].contains(&c);
    fill("junit.xml", include_str!("../../templates/junit.xml"), &suite).replace(is_illegal, " ")
}
