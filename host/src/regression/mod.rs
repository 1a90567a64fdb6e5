//! A regression: a [`Plan`] of scenes and cases, and the four ways to [`Run`] it.

mod board;
mod commands;
mod expected;
mod plan;
mod quick;
mod random;
pub(crate) mod results;
mod scene;
mod screen;
mod shrinking;
mod simulation;

pub(crate) use board::BoardRun;
pub(crate) use commands::RerunCommands;
pub(crate) use expected::ExpectedDwells;
pub(crate) use plan::{Plan, Scenes};
pub(crate) use quick::quick_side;
pub(crate) use random::RandomScenes;
pub use results::{Reduction, ScreenCheck};
use results::{Results, Status};
pub(crate) use scene::TestScene;
pub(crate) use screen::ScreenRun;
pub(crate) use simulation::CoreRun;

use crate::Result;
use crate::cluster::JobArray;
use crate::events::Reporter;
use crate::setting::{JUNIT, REPORT};

/// Where a plan is executed.
pub(crate) enum Run {
    /// The core's Verilog, in a simulator.
    Core(CoreRun),
    /// A whole board's Verilog, in a simulator, with its video pins decoded.
    Screen(ScreenRun),
    /// A board on a serial port.
    Board(Box<BoardRun>),
    /// The same request split into shards. Each is a `Core` run.
    Cluster(JobArray),
}

impl Run {
    pub fn execute(&mut self, plan: &Plan, reporter: &Reporter) -> Result<Results> {
        match self {
            Self::Core(run) => run.execute(plan, reporter),
            Self::Screen(run) => run.execute(plan, reporter),
            Self::Board(run) => run.execute(plan, reporter),
            Self::Cluster(array) => on_cluster(array, plan, reporter),
        }
    }
}

fn on_cluster(array: &JobArray, plan: &Plan, reporter: &Reporter) -> Result<Results> {
    // Unreadable Verilog would fail in every shard, so it is reported before they are submitted.
    plan.sources()?;
    let is_complete =
        |shard, results: &Results| results.entries.iter().map(|it| it.number).eq(plan.numbers(shard));
    let settings = plan.commands.request.clone().without(&[JUNIT, REPORT]);
    let mut all = Results::default();
    for (shard, results) in array.run("verify", settings, is_complete, reporter)? {
        all.merge(results.unwrap_or_else(|why| plan.left_out(plan.numbers(shard), &Status::NotRun(why))));
    }
    all.sort();
    Ok(all)
}
