//! What the page says of a design on a view.

use serde::Serialize;

use super::query::ViewQuery;
use super::task::ViewTask;
use crate::analyse::verdict::Bottleneck;
use crate::{Frame, Result};

/// Knows the design that the command chose.
pub(crate) trait Modeller: Send + Sync {
    /// `frame` gives the view's dwells. That may take long, so a design that can't draw the view is refused first.
    fn forecast(
        &self,
        query: &ViewQuery,
        frame: &dyn Fn() -> Result<Frame>,
        task: &ViewTask,
    ) -> Result<Forecast>;
}

/// The figures and the words are `simulate`'s.
#[derive(Serialize)]
pub(crate) struct Forecast {
    pub design: String,
    pub units: u32,
    pub unroll: u32,
    pub target: Option<String>,
    /// What the design takes of the target.
    pub size: Option<String>,
    pub clock: String,
    pub cycles: u64,
    pub seconds: f64,
    /// The seconds, in a unit that suits them.
    pub time: String,
    pub bottleneck: Bottleneck,
    pub verdict: String,
    /// On a board: how long its serial line takes.
    pub wait: Option<String>,
    pub warnings: Vec<String>,
}
