//! What each of the server's paths gives.

use hyper::StatusCode;
use serde_json::json;

use super::differences::Differences;
use super::engines::{Engine, Engines};
use super::forecast::Modeller;
use super::opening::Opening;
use super::pools::Pools;
use super::query::{AUTO, Query};
use super::recent::Recent;
use super::reply::Reply;
use super::sight::Sight;
use super::task::{Tasks, ViewTask};
use crate::output::picture::Picture;
use crate::setting::as_flags;
use crate::{Format, Frame, Result, Scene};

pub(crate) struct Site {
    opening: Opening,
    engines: Engines,
    modeller: Box<dyn Modeller>,
    recent: Recent,
    pools: Pools,
    pub(super) tasks: Tasks,
}

impl Site {
    pub fn new(opening: Opening, engines: Engines, modeller: Box<dyn Modeller>) -> Self {
        Self {
            opening,
            engines,
            modeller,
            recent: Recent::default(),
            pools: Pools::new(),
            tasks: Tasks::default(),
        }
    }

    pub(super) fn status(&self) -> Reply {
        Reply::json(&json!({ "run": self.opening.run, "progress": self.tasks.progress() }))
    }

    pub(super) fn answer(&self, path: &str, query: &str, task: &ViewTask) -> Result<Reply> {
        self.pools.run(|| self.route(path, &Query::parse(query)?, task))
    }

    fn route(&self, path: &str, query: &Query, task: &ViewTask) -> Result<Reply> {
        let sight = Sight::of(query, self.opening.colour_map.as_ref(), |settings| match path {
            "/preview" => settings.build_quickly(),
            _ => settings.build_unless(&|| task.is_cancelled()),
        })?;
        match path {
            "/opening" => Ok(Reply::json(&self.opening)),
            "/scene" => self.describe(query, &sight),
            "/pixels" | "/preview" => self.pixels(&sight, task),
            "/picture.png" => self.picture(&sight, task),
            "/forecast" => {
                let frame = || self.frame(&sight.scene, sight.engine, task);
                Ok(Reply::json(&self.modeller.forecast(&sight, &frame, task)?))
            }
            "/differences" => self.differences(&sight, task),
            _ => Ok(Reply::refusal(StatusCode::NOT_FOUND, "there is no such page")),
        }
    }

    fn describe(&self, query: &Query, sight: &Sight) -> Result<Reply> {
        let chosen = query.as_chosen_for(&sight.scene);
        Ok(Reply::json(&json!({
            "command": chosen.render_command(),
            "chosen": chosen,
            "draft_format": draft_format(query, &sight.scene),
            "is_inside_set": sight.scene.is_inside_set(),
            "warning": sight.scene.warning().map(as_flags),
            "device": self.engines.name(sight.engine)?,
        })))
    }

    /// Red, green, blue and 255, as a canvas takes them. A PNG has no alpha either.
    fn pixels(&self, Sight { scene, engine, rows, .. }: &Sight, task: &ViewTask) -> Result<Reply> {
        let part = rows.as_ref().map_or(scene.clone(), |rows| scene.rows(rows.start, rows.end - rows.start));
        let frame = self.engines.compute(*engine, &part, task)?;
        if let Some(rows) = rows {
            self.recent.keep(scene, *engine, rows.start, &frame);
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

    fn picture(&self, sight: &Sight, task: &ViewTask) -> Result<Reply> {
        let frame = self.frame(&sight.scene, sight.engine, task)?;
        Ok(Reply::new("image/png", Picture::of(&sight.scene, &frame).png()))
    }

    fn differences(&self, sight: &Sight, task: &ViewTask) -> Result<Reply> {
        let fine = sight.scene.in_format(sight.scene.yardstick())?;
        let frame = self.frame(&sight.scene, sight.engine, task)?;
        let finer = self.frame(&fine, sight.engine.for_any_format(), task)?;
        Ok(Reply::json(&Differences::between(&frame, &finer, &fine)))
    }

    fn frame(&self, scene: &Scene, engine: Engine, task: &ViewTask) -> Result<Frame> {
        self.recent.whole(scene, engine).map_or_else(|| self.engines.compute(engine, scene, task), Ok)
    }
}

/// Long orbits can make `auto` take a wide format where `f64` resolves the view. A picture in `f64` looks much the
/// same and takes a fraction of the time, so the page shows that meanwhile.
fn draft_format(query: &Query, scene: &Scene) -> Option<Format> {
    let is_slow = query.format.as_deref() == Some(AUTO) && scene.format().is_wide();
    (is_slow && scene.in_format(Format::F64).is_ok_and(|draft| draft.warning().is_none()))
        .then_some(Format::F64)
}
