//! The server's shared state, and the handler for each of its paths.

use hyper::StatusCode;
use serde_json::json;

use super::backends::Backends;
use super::differences::Differences;
use super::forecast::Forecaster;
use super::frame_cache::FrameCache;
use super::initial_state::InitialState;
use super::pools::Pools;
use super::query::ViewQuery;
use super::reply::Reply;
use super::task::{Tasks, ViewTask};
use crate::output::picture::Picture;
use crate::setting::as_flags;
use crate::setup::backend::BackendKind;
use crate::{Format, Frame, Result, Scene};

pub(crate) struct App {
    initial_state: InitialState,
    backends: Backends,
    forecaster: Forecaster,
    frame_cache: FrameCache,
    pools: Pools,
    pub(super) tasks: Tasks,
}

impl App {
    pub fn new(initial_state: InitialState, backends: Backends, forecaster: Forecaster) -> Self {
        Self {
            initial_state,
            backends,
            forecaster,
            frame_cache: FrameCache::default(),
            pools: Pools::new(),
            tasks: Tasks::default(),
        }
    }

    pub(super) fn status(&self) -> Reply {
        Reply::json(&json!({ "run": self.initial_state.run, "progress": self.tasks.progress() }))
    }

    pub(super) fn answer(&self, path: &str, query: &str, task: &ViewTask) -> Result<Reply> {
        self.pools.run(|| self.route(path, query, task))
    }

    fn route(&self, path: &str, address: &str, task: &ViewTask) -> Result<Reply> {
        let query =
            ViewQuery::parse(address, self.initial_state.colour_map.as_ref(), |settings| match path {
                "/preview" => settings.build_quickly(),
                _ => settings.build_cancellable(&|| task.is_cancelled()),
            })?;
        match path {
            "/opening" => Ok(Reply::json(&self.initial_state)),
            "/scene" => self.describe(&query),
            "/pixels" | "/preview" => self.pixels(&query, task),
            "/picture.png" => self.picture(&query, task),
            "/forecast" => {
                let frame = || self.frame(&query.scene, query.backend, task);
                Ok(Reply::json(&self.forecaster.forecast(&query, &frame, task)?))
            }
            "/differences" => self.differences(&query, task),
            _ => Ok(Reply::refusal(StatusCode::NOT_FOUND, "there is no such page")),
        }
    }

    fn describe(&self, query: &ViewQuery) -> Result<Reply> {
        Ok(Reply::json(&json!({
            "command": query.render_command(),
            "chosen": query.chosen(),
            "draft_format": draft_format(query),
            "is_inside_set": query.scene.is_inside_set(),
            "warning": query.scene.warning().map(as_flags),
            "device": self.backends.for_page(query.backend)?.name(),
        })))
    }

    /// Red, green, blue and 255, as a canvas takes them. A PNG has no alpha either.
    fn pixels(&self, ViewQuery { scene, backend, rows, .. }: &ViewQuery, task: &ViewTask) -> Result<Reply> {
        let part = rows.as_ref().map_or(scene.clone(), |rows| scene.rows(rows.start, rows.end - rows.start));
        let frame = self.backends.compute(*backend, &part, task)?;
        if let Some(rows) = rows {
            self.frame_cache.keep(scene, *backend, rows.start, &frame);
        }
        let (colours, mut dwells) = (scene.colouring(), Vec::new());
        let mut pixels = Vec::with_capacity(part.pixels() as usize);
        for y in 0..frame.height() {
            frame.read_row(y, &mut dwells);
            pixels.extend(dwells.iter().map(|&dwell| {
                let [red, green, blue, _] = colours.rgba(dwell);
                [red, green, blue, 255]
            }));
        }
        Ok(Reply::new("application/octet-stream", pixels.into_flattened()))
    }

    fn picture(&self, query: &ViewQuery, task: &ViewTask) -> Result<Reply> {
        let frame = self.frame(&query.scene, query.backend, task)?;
        Ok(Reply::new("image/png", Picture::of(&query.scene, &frame).png()))
    }

    fn differences(&self, query: &ViewQuery, task: &ViewTask) -> Result<Reply> {
        let fine = query.scene.in_format(query.scene.baseline_format())?;
        let frame = self.frame(&query.scene, query.backend, task)?;
        // A board has only one format.
        let finer =
            self.frame(&fine, if query.backend.is_local() { query.backend } else { BackendKind::Cpu }, task)?;
        Ok(Reply::json(&Differences::between(&frame, &finer, &fine)))
    }

    fn frame(&self, scene: &Scene, backend: BackendKind, task: &ViewTask) -> Result<Frame> {
        self.frame_cache.whole(scene, backend).map_or_else(|| self.backends.compute(backend, scene, task), Ok)
    }
}

/// Long orbits can make `auto` take a wide format where `f64` resolves the view. A picture in `f64` looks much the
/// same and takes a fraction of the time, so the page shows that meanwhile.
fn draft_format(ViewQuery { scene, is_format_auto, .. }: &ViewQuery) -> Option<Format> {
    let is_slow = *is_format_auto && scene.format().is_wide();
    (is_slow && scene.in_format(Format::F64).is_ok_and(|in_f64| in_f64.warning().is_none()))
        .then_some(Format::F64)
}
