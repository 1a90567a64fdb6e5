//! What the search found, format by format.

use super::ExploreRequest;
use crate::analyse::clock::Clock;
use crate::analyse::explore::{Candidate, Ranking};
use crate::analyse::platform::{Platform, UartLoad, UartTime};
use crate::analyse::screen::{BoardScreen, ScreenPace};
use crate::output::report::Page;
use crate::resources::model::Model;
use crate::{Design, Format, Scene, Target};

/// What was found for one format.
pub(super) struct FormatSearch {
    pub scene: Scene,
    /// The share of the pixels that differ from those in the baseline format, if formats are compared.
    pub changed: Option<f64>,
    /// The ranking, or why there is none.
    pub ranking: std::result::Result<Ranking, String>,
    /// What a board's UART has to carry.
    pub uart_load: Option<UartLoad>,
    /// How the fastest design does on the screen, if there is one.
    pub pace: Option<ScreenPace>,
    /// A page that has the format's picture.
    pub page: Page,
}

pub(super) struct Searches<'a> {
    pub request: &'a ExploreRequest,
    pub target: &'a Target,
    pub model: &'a Model,
    pub all: &'a [FormatSearch],
    /// The search that found the fastest design, and its ranking.
    pub best: (&'a FormatSearch, &'a Ranking),
    /// The format that the others are compared with.
    pub baseline: Format,
    pub seconds: f64,
}

impl Searches<'_> {
    fn platform(&self) -> Platform {
        self.request.platform.for_target(Some(self.target)).with_screen(self.screen())
    }

    pub fn clock(&self) -> Clock {
        self.platform().clock
    }

    pub fn screen(&self) -> Option<BoardScreen> {
        self.best.0.pace.as_ref().map(|pace| pace.screen)
    }

    pub fn wait(&self, candidate: &Candidate) -> Option<UartTime> {
        let search = self.all.iter().find(|search| search.scene.format() == candidate.design.format())?;
        search.uart_load?.wait(&self.platform(), &candidate.design, candidate.cycles)
    }

    pub fn winner(&self) -> &Design {
        &self.best.1.front[0].design
    }

    pub fn rankings(&self) -> impl Iterator<Item = &Ranking> {
        self.all.iter().filter_map(|search| search.ranking.as_ref().ok())
    }

    /// The designs on every format's front, the fastest first.
    pub fn fronts(&self) -> Vec<&Candidate> {
        let mut designs: Vec<_> = self.rankings().flat_map(|ranking| &ranking.front).collect();
        designs.sort_by_key(|candidate| candidate.cycles);
        designs
    }

    /// The designs of every format that were simulated on the whole frame, the fastest first.
    pub fn simulated(&self) -> Vec<&Candidate> {
        let all = self.rankings().flat_map(|ranking| &ranking.all);
        let mut designs: Vec<_> = all.filter(|candidate| candidate.is_simulated).collect();
        designs.sort_by_key(|candidate| candidate.cycles);
        designs
    }

    /// The designs that fit, and those of them that were simulated.
    pub fn counts(&self) -> [u64; 2] {
        let fitting = self.rankings().map(|ranking| ranking.all.len()).sum();
        [fitting, self.simulated().len()].map(|count| count as u64)
    }
}
