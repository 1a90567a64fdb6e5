//! What a request says of a board's screen, and what follows from that.

use mandelpipe_constraints::fabric::Fabric;
use mandelpipe_constraints::{Project, ScreenSetup, VideoClock};
use mandelpipe_hdl::screen::{Raster, VideoMode};

use super::design::DesignSettings;
use super::target;
use crate::analyse::clock::Clock;
use crate::analyse::screen::{BoardScreen, ScreenPace};
use crate::error::{require, require_within};
use crate::events::Reporter;
use crate::resources::model::{Model, ResourceBudget};
use crate::scene::{ScreenView, scene_with_files};
use crate::schema::syntax::{size, whole_in};
use crate::schema::{Values, field, settings};
use crate::setting::{BUS_BITS, CLOCK_MHZ, FORMAT, PORT, RESOLUTION, TARGET, UNITS, VIDEO, VIDEO_ROWS};
use crate::{
    Cpu, Design, Error, FramePort, Job, Memory, Result, Scene, SceneBuilder, Target, render, replay,
};

/// The board of a request that names none.
const DEFAULT_BOARD: &str = "ulx3s-85f";
/// The default rows of RAM for racing the beam. More rows seldom help the core to keep up, and they are harder to route.
const DEFAULT_RACING_ROWS: u32 = 128;
/// A default clock is a multiple of this, and at least twice it.
const CLOCK_STEP_MHZ: f64 = 25.0;

settings! {
    /// A board's own screen.
    #[derive(Clone, Copy, Debug)]
    #[non_exhaustive]
    pub struct VideoSettings {
        /// Show the scene on the board's own screen: 640x480, 800x600, 1024x768, 1280x720 or 1920x1080; implies
        /// ‹port› stream.
        ///
        /// That is the scene's size too.
        #[setting(field(VIDEO, size()))]
        pub mode: Option<(u32, u32)>,
        /// The rows that the frame buffer holds, from 2; with less than a frame, the core must compute each row just
        /// before it is shown. Default: a frame if it fits, or up to 128.
        #[setting(field(VIDEO_ROWS, whole_in("N", Raster::FEWEST_ROWS..=1080)).overridden_by(&[VIDEO, TARGET]))]
        pub rows: Option<u32>,
    }
    under "Screen"
}

impl VideoSettings {
    fn checked(&self) -> Result<Option<VideoMode>> {
        let Some((width, height)) = self.mode else {
            require!(self.rows.is_none(), VIDEO_ROWS, "needs {VIDEO}");
            return Ok(None);
        };
        let known = || VideoMode::ALL.map(|mode| mode.to_string()).join(", ");
        let mode = VideoMode::of((width, height));
        let mode = mode
            .ok_or_else(|| Error::about(VIDEO, format!("{width}x{height}: expected one of: {}", known())))?;
        require_within(VIDEO_ROWS, self.rows, Raster::FEWEST_ROWS..=height)?;
        Ok(Some(mode))
    }

    /// The screen with the least RAM that it can have, if there is one.
    pub(crate) fn least_raster(&self) -> Result<Option<Raster>> {
        Ok(self.checked()?.map(|mode| Raster { mode, rows: self.rows.unwrap_or(Raster::FEWEST_ROWS) }))
    }

    /// Sets the core's parameters that a screen needs: a stream port, and a row buffer.
    pub(crate) fn apply_core_defaults(&self, design: &mut DesignSettings) -> Result<()> {
        if let Some(mode) = self.checked()? {
            let port = *design.port.get_or_insert(FramePort::Stream);
            require!(port == FramePort::Stream, PORT, "{port}: {VIDEO} needs a stream");
            design.row_buffer =
                design.row_buffer.filter(|&dwells| dwells > 0).or(Some(mode.width.next_power_of_two()));
        }
        Ok(())
    }

    /// Calls [`Self::apply_core_defaults`], and fills in the board, the resolution and the clock if the request leaves them
    /// open.
    pub(crate) fn apply_defaults(
        &self,
        design: &mut DesignSettings,
        scene: &mut SceneBuilder,
        clock_mhz: &mut Option<f64>,
        reporter: &Reporter,
    ) -> Result<()> {
        let Some(mode) = self.checked()? else {
            return Ok(());
        };
        self.apply_core_defaults(design)?;
        let target = design.target.get_or_insert_with(|| {
            reporter.note(&format!("no {TARGET}, so the board is {DEFAULT_BOARD}"));
            DEFAULT_BOARD.into()
        });
        let target = target.load_once()?;
        VideoClock::of(&target, mode)?;
        let enough = ((mode.pixel_mhz / CLOCK_STEP_MHZ).ceil() * CLOCK_STEP_MHZ).max(2.0 * CLOCK_STEP_MHZ);
        clock_mhz.get_or_insert(enough.max(target.clock_mhz.unwrap_or(enough)));

        scene.resolution.get_or_insert((mode.width, mode.height));
        let (width, height) = scene.exact()?.size();
        require!(
            (width, height) == (mode.width, mode.height),
            VIDEO,
            "{mode}: the scene has {width}x{height} pixels, and must fill the screen; leave out {RESOLUTION}"
        );
        Ok(())
    }

    /// The screen of a request that has been through [`VideoSettings::apply_defaults`].
    pub(crate) fn screen(
        &self,
        design: &Design,
        target: Option<&Target>,
        clock_mhz: Option<f64>,
    ) -> Result<Option<BoardScreen>> {
        let Some((mode, target)) = self.checked()?.zip(target) else {
            return Ok(None);
        };
        let dwell_bits = design.dwell_bits();
        require!(
            design.dwells_per_beat() == 1,
            BUS_BITS,
            "{}: a screen takes one dwell in a beat, so {dwell_bits}",
            design.bus_bits()
        );
        let wanted = target::clock(clock_mhz, Some(target));
        let clock = Clock { mhz: Project::board_clock_mhz(target, wanted.mhz)? };
        let (raster, pixel_mhz) =
            (self.raster(mode, design, target)?, VideoClock::of(target, mode)?.pixel_mhz);
        let needed_mhz = pixel_mhz * f64::from(mode.width) / f64::from(mode.line_clocks());
        require!(
            !raster.races() || clock.mhz > needed_mhz,
            CLOCK_MHZ,
            "{}: at a pixel a clock, racing the beam of {mode} takes at least {} MHz",
            wanted.mhz,
            needed_mhz.ceil()
        );
        Ok(Some(BoardScreen { raster, pixel_mhz, clock }))
    }

    /// The settings of the scene that a board starts on, with its palette. The video mode gives its size.
    pub(crate) fn scene_values(&self, scene: &SceneBuilder) -> Values {
        let scene = scene.clone().resolution(scene.resolution.filter(|&size| Some(size) != self.mode));
        match self.mode {
            Some(_) => scene_with_files().values(&scene).without(&[FORMAT]),
            None => scene.drawing_values(),
        }
    }

    /// Chooses how many rows the screen's RAM holds. The default stays within the family's guideline if it can.
    fn raster(&self, mode: VideoMode, design: &Design, target: &Target) -> Result<Raster> {
        let model = Model::built_in(target.family);
        let (taken, all) = (model.estimate(design).rams, target.capacity.rams);
        let rams = |rows| model.screen_rams(Raster { mode, rows });
        let fits_in = |most: u64| move |&rows: &u32| taken + rams(rows) <= most;
        let is_too_fast = Fabric::of(target.family).large_ram_mhz.is_some_and(|most| mode.pixel_mhz > most);
        let halves = || {
            std::iter::successors(Some(DEFAULT_RACING_ROWS / if is_too_fast { 4 } else { 1 }), |rows| {
                Some(rows / 2).filter(|&rows| rows >= Raster::FEWEST_ROWS)
            })
        };
        let usual = [mode.height]
            .into_iter()
            .chain(halves())
            .find(fits_in(ResourceBudget::new(target, &model, design.format(), None).budget.rams));
        let rows = match self.rows {
            Some(rows) => Some(rows).filter(fits_in(all)),
            None => usual.or_else(|| halves().filter(fits_in(all)).last()),
        };
        rows.map(|rows| Raster { mode, rows }).ok_or_else(|| {
            let (name, wanted) = (&target.name, self.rows.unwrap_or(Raster::FEWEST_ROWS));
            let remedy = match (Raster::FEWEST_ROWS..wanted).rev().find(fits_in(all)) {
                Some(rows) => format!("{VIDEO_ROWS} {rows} would fit"),
                None => format!("take fewer {UNITS}, or let `explore` with {VIDEO} {mode} find designs that fit"),
            };
            Error::about(VIDEO, format!(
                "{mode}: {wanted} rows take {} RAMs, and the design an estimated {taken} of the {all} on {name}; {remedy}",
                rams(wanted)
            ))
        })
    }
}

/// What a board is to show when it starts. The palette's unused shades are black.
pub(crate) fn setup(screen: BoardScreen, design: &Design, view: &ScreenView) -> Result<ScreenSetup> {
    let palette = view.palette().into_iter().map(Option::unwrap_or_default).collect();
    Ok(ScreenSetup { raster: screen.raster, start: view.writes(design)?, palette })
}

/// Computes the scene, and finds whether the design keeps up with the screen. Warns if it doesn't.
pub(crate) fn pace(
    screen: BoardScreen,
    design: &Design,
    scene: &Scene,
    job: &Job,
    reporter: &Reporter,
) -> Result<ScreenPace> {
    let frame = reporter.task("computing", scene.pixels(), |done| render(&Cpu::best(), scene, done))?;
    let pace = screen.pace(design, job, &frame, replay(design, job, Memory::unlimited(0), &frame).cycles);
    let advice = format!(
        "the design is too slow for this scene, so rows will be late; `simulate` with {VIDEO} has advice"
    );
    reporter.warn((!pace.keeps_up).then_some(&advice).map(String::as_str));
    Ok(pace)
}
