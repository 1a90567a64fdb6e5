//! Running a regression's scene on a simulated board with a screen.

use mandelpipe_constraints::{Connector, Project};
use mandelpipe_hdl::screen::LATE_COLOUR;

use super::plan::Plan;
use super::results::{Results, ScreenCheck, Status, Subject, TestResult};
use crate::analyse::screen::ScreenPace;
use crate::board::packets_for;
use crate::build::generate::{BOARD_FOLDER, read_board};
use crate::compute::frames::iterations;
use crate::error::require;
use crate::events::Reporter;
use crate::scene::ScreenView;
use crate::schema::Values;
use crate::setting::{FORMAT, PRESS, RESOLUTION, RTL};
use crate::setup::target;
use crate::setup::video::{self, VideoSettings};
use crate::text::grouped;
use crate::verify::{BoardScript, BoardTestbench, DecodedVideo, Sources};
use crate::{Error, Frame, Job, Memory, Move, Outcome, Result, replay};

/// A row may be either late or on time if the model puts it within this many clocks of its deadline.
const MARGINAL_CLOCKS: f64 = 32.0;
/// The time that the board needs to apply a change before it starts to draw.
const RESTART_SECONDS: f64 = 0.001;
/// The kinds of module that hold a board's first scene.
const SCENE_MODULES: [&str; 2] = ["view", "palette_ram"];

pub(crate) struct ScreenRun {
    /// The moves to make with the board's buttons, before its picture is checked.
    pub presses: Vec<Move>,
    pub video: VideoSettings,
}

impl ScreenRun {
    pub(super) fn execute(&self, plan: &Plan, reporter: &Reporter) -> Result<Results> {
        let (screen, asked) =
            (plan.setup.screen.expect("a plan for a screen has one"), &plan.commands.platform);
        let (design, test) = (&plan.setup.design, plan.scene(1)?);
        let (start, target) =
            (ScreenView::new(&test.scene)?, plan.setup.target().expect("a screen is on a board"));
        let setup = Some(video::setup(screen, design, &start)?);
        let project = target::project(design, target, asked.clock_mhz, asked.baud, setup, reporter)?;
        let connector = target.connector().expect("it has a screen");
        let (sources, starts_elsewhere) = Self::board_sources(plan, &project, reporter)?;

        let mut script = BoardScript::new();
        if starts_elsewhere {
            require!(
                !self.presses.contains(&Move::Home),
                PRESS,
                "home: the folder in {RTL} starts on another scene than this; give the flags that its README has"
            );
            let baud = project.baud().expect("it has a board top");
            packets_for(design, &start)?.iter().for_each(|packet| script.send(packet, baud));
        }
        let view = self.press(connector, &mut script, &start)?;
        let (scene, job) = (&view.scene, view.scene.job(design, None)?);
        let reference = reporter.task("computing", scene.pixels(), |done| plan.expected.of(scene, done))?;
        let cycles = replay(design, &job, Memory::unlimited(0), &reference).cycles;
        let pace = screen.pace(design, &job, &*reference, cycles);
        if !pace.races {
            // An edited core may be slower.
            script.wait(
                RESTART_SECONDS + screen.clock.seconds(cycles) * if sources.edited { 2.0 } else { 1.0 },
            );
        } else if starts_elsewhere {
            script.wait(RESTART_SECONDS);
        }
        script.watch(pace.refresh_hz);

        let (bench, build_seconds) = reporter
            .timed("building", 0, |_| BoardTestbench::new(design, &project, &sources, plan.simulator))?;
        reporter.warn(bench.warning());
        let (decoded, seconds) =
            reporter.timed("running", script.nanoseconds, |done| bench.run(&script, done))?;
        let check = PictureChecker {
            view: &view,
            reference: &reference,
            pace: &pace,
            mask: mask(connector),
            may_be_faster: sources.edited,
        };
        let findings = check.check(&decoded);
        let late = format!(
            "{} rows were late, as the model says; `simulate` has advice",
            grouped(findings.late_rows.len() as u64)
        );
        reporter.warn(
            (!findings.late_rows.is_empty() && findings.faults.is_empty())
                .then_some(&late)
                .map(String::as_str),
        );

        let mut outcome = Outcome { faults: findings.faults, ..Outcome::new(job.width, job.height) };
        outcome.faults.splice(..0, decoded.fault.clone());
        let mut entry =
            TestResult { seconds, ..TestResult::of_scene(1, scene, iterations(&reference), &outcome) };
        if let Subject::Scene(Some(figures)) = &mut entry.subject {
            figures.mismatches = findings.wrong_pixels;
        }
        if !outcome.passed() {
            entry.status = Status::Failed(outcome.faults.join("\n"));
        }
        let rendering = view.settings(&test.settings).filter(|_| !self.presses.is_empty()).map(|settings| {
            let screen = Values::default()
                .with(FORMAT, Some(design.format()))
                .with(RESOLUTION, Some(screen.raster.mode));
            screen.overlaid(self.video.scene_values(&settings)).command("render")
        });
        Ok(Results {
            entries: vec![entry],
            outcomes: vec![(1, scene.clone(), outcome)],
            checked: bench.checked,
            seconds,
            build_seconds,
            screen: Some(ScreenCheck {
                standard: decoded.standard.into(),
                pixel_mhz: decoded.pixel_mhz,
                frames: decoded.frames,
                late_rows: findings.late_rows,
                render: rendering,
            }),
            shown: picture(&job, &decoded.picture, connector),
            ..Results::default()
        })
    }

    /// Returns the board's Verilog, and whether it comes from a folder that was generated with another first scene.
    fn board_sources(plan: &Plan, project: &Project, reporter: &Reporter) -> Result<(Sources, bool)> {
        let (design, core) = (&plan.setup.design, plan.sources()?);
        let own = |(path, text): (String, String)| {
            Some((path.strip_prefix(BOARD_FOLDER)?[1..].to_string(), text.into_bytes()))
        };
        let found = plan.rtl.as_deref().map(read_board).transpose()?;
        let (mut sources, others) =
            core.with_board(project.files().into_iter().filter_map(own).collect(), found);
        let holds_scene =
            |name: &String| SCENE_MODULES.iter().any(|kind| *name == format!("{}_{kind}.v", design.name()));
        sources.edited |= !others.iter().all(holds_scene);
        let starts_elsewhere = others.iter().any(holds_scene);
        if starts_elsewhere {
            reporter.note(
                "the folder starts on another scene, so this one is sent over the simulated serial line",
            );
        }
        Ok((sources, starts_elsewhere))
    }

    /// Adds the presses to the script. Gives the view that they must lead to.
    fn press(
        &self,
        connector: &Connector,
        script: &mut BoardScript,
        start: &ScreenView,
    ) -> Result<ScreenView> {
        self.presses.iter().try_fold(start.clone(), |view, &one| {
            let chord = connector.chords().into_iter().find(|&(known, _)| known == one);
            script.press(
                chord
                    .ok_or_else(|| Error::about(PRESS, format!("{one}: the board has no buttons for that")))?
                    .1,
            );
            Ok(view.after(one, start))
        })
    }
}

/// Checks a picture's colours against the reference, and its late rows against the timing model.
struct PictureChecker<'a> {
    view: &'a ScreenView,
    reference: &'a Frame,
    pace: &'a ScreenPace,
    /// The bits of a colour that the connector has.
    mask: u32,
    may_be_faster: bool,
}

#[derive(Default)]
struct PictureFindings {
    /// The first fault of each kind.
    faults: Vec<String>,
    wrong_pixels: u64,
    late_rows: Vec<u32>,
}

impl PictureChecker<'_> {
    fn check(&self, decoded: &DecodedVideo) -> PictureFindings {
        let (palette, shades, width) = (self.view.palette(), self.view.shades(), self.reference.width());
        let (mut findings, mut first_wrong, mut mistimed) = (PictureFindings::default(), None, None);
        for (y, row) in (0..).zip(decoded.picture.chunks(width as usize)).filter(|_| decoded.fault.is_none())
        {
            let slack = self.pace.slacks.get(y as usize).copied().unwrap_or(f64::INFINITY);
            let is_late = row.iter().all(|&colour| colour == LATE_COLOUR & self.mask);
            if is_late != (slack < 0.0) && slack.abs() > MARGINAL_CLOCKS && (is_late || !self.may_be_faster) {
                let (shown, modelled) = if is_late { ("late", "to spare") } else { ("in time", "too few") };
                mistimed.get_or_insert(format!(
                    "row {y} was {shown}, and the model gives it {:.0} clocks {modelled}",
                    slack.abs()
                ));
            }
            if is_late {
                findings.late_rows.push(y);
                continue;
            }
            for (x, &found) in (0..).zip(row) {
                let wanted = palette[shades.of(self.reference.dwell(x, y)) as usize]
                    .expect("a dwell has this shade")
                    & self.mask;
                if found != wanted {
                    findings.wrong_pixels += 1;
                    first_wrong.get_or_insert(format!(
                        "the first, at x={x}, y={y}, is #{found:06x} and should be #{wanted:06x}"
                    ));
                }
            }
        }
        let counts = [findings.wrong_pixels, decoded.picture.len() as u64].map(grouped);
        findings.faults.extend(
            first_wrong
                .map(|first| format!("{} of {} pixels differ on the screen; {first}", counts[0], counts[1])),
        );
        findings.faults.extend(mistimed);
        findings
    }
}

fn mask(connector: &Connector) -> u32 {
    connector.depths().into_iter().fold(0, |mask, bits| mask << 8 | (0xff00 >> bits & 0xff))
}

/// Makes a frame of the decoded colours. They are scaled, since a resistor ladder with fewer than 8 bits still
/// reaches full brightness.
fn picture(job: &Job, colours: &[u32], connector: &Connector) -> Option<Frame> {
    let mut frame = Frame::new(job.width, job.height, Job::MAX_ITER).ok().filter(|_| !colours.is_empty())?;
    let depths = connector.depths();
    let brightened = |colour: &u32| {
        let levels = colour.to_be_bytes().into_iter().skip(1).zip(depths);
        levels.fold(0, |all, (level, bits)| {
            all << 8 | ((u32::from(level) >> (8 - bits)) * 255 / ((1 << bits) - 1))
        })
    };
    for (y, row) in (0..).zip(colours.chunks(job.width as usize)) {
        frame.band().write(0, y, &row.iter().map(brightened).collect::<Vec<_>>());
    }
    Some(frame)
}
