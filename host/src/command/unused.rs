//! The warnings for settings that have no effect beside the others.
//!
//! Only a setting that was typed is warned of. A config file may serve several commands, and a `design.toml` has every
//! parameter of its design, so their unused keys are ignored.

use std::path::Path;

use crate::schema::{Spec, Values};
use crate::setting::*;
use crate::setup::design::parameters_that;
use crate::setup::target::TargetChoice;

/// The settings that choose a scene's points. Unlike its size and its max_iter, they affect only a design's format.
const POINTS: &[Setting] = &[VIEW, CENTER, SPAN, FLIP, JULIA, RADIUS, INCLUSIVE];

/// What one command was given.
pub(crate) struct GivenSettings<'a> {
    pub command: &'a str,
    /// The command's table.
    pub specs: &'a [Spec],
    /// What the user typed.
    pub typed: &'a Values,
    /// What the user typed, together with the keys of the settings files.
    pub all: &'a Values,
}

/// If it applies: the settings that have no effect, and why they have none.
type Rule = Option<(Vec<Setting>, &'static str)>;

fn rule(applies: bool, settings: &[Setting], why: &'static str) -> Rule {
    applies.then(|| (settings.into(), why))
}

impl GivenSettings<'_> {
    /// Returns a warning for each reason. A setting is named only with the first reason that applies to it.
    pub fn warnings(&self) -> Vec<String> {
        let own = match self.command {
            "generate" => {
                vec![rule(!self.has(TARGET), &[CLOCK_MHZ], "there is no ‹target› to constrain")]
            }
            "verify" => self.in_verify(),
            "synth" => self.in_synth(),
            "bench" => self.in_bench(),
            "render" => {
                vec![rule(!self.is(BACKEND, "board"), &[SERIAL, BAUD], "the ‹backend› is not board")]
            }
            "zoom" => vec![rule(!self.has(OUT), &[FORCE], "there is no ‹out› folder")],
            "view" => vec![rule(true, &[FLIP], "the page always has +i upwards")],
            "calibrate" => {
                vec![rule(!self.has(MODEL), &[FORMATS, DESIGNS], "nothing is measured without ‹model›")]
            }
            "targets" | "completions" | "show" => vec![rule(true, &[THREADS], "no frame is computed here")],
            _ => Vec::new(),
        };
        let all = self.specs.iter().map(|spec| spec.setting);
        let mut left: Vec<_> = all.filter(|&setting| self.typed.has(setting)).collect();
        let rules = own.into_iter().chain(self.in_any_command()).flatten();
        let warning = |(settings, why): (Vec<Setting>, &str)| {
            let named = left.extract_if(.., |setting| settings.contains(setting));
            let named: Vec<_> = named.map(|setting| setting.to_string()).collect();
            Some(match named.split_last()? {
                (only, []) => format!("{only} has no effect, since {why}"),
                (last, others) => format!("{} and {last} have no effect, since {why}", others.join(", ")),
            })
        };
        rules.filter_map(warning).collect()
    }

    fn in_any_command(&self) -> Vec<Rule> {
        let name = self.command;
        let only_models = ["simulate", "sweep", "bench", "view"].contains(&name);
        let shows_colours = match name {
            "zoom" | "view" | "show" => true,
            "generate" | "synth" | "explore" | "verify" if self.has_screen() => true,
            "sweep" => false,
            _ => self.has(REPORT) || self.saves(&["png", "ppm", "rgba"]),
        };
        let (is_stream, has_no_port) = (self.is(PORT, "stream"), !self.has(SERIAL) && name != "show");
        let has_no_line = has_no_port && !self.has_screen();
        vec![
            rule(!self.saves(&["ppm", "pgm"]), &[PLAIN], "no .ppm or .pgm file is saved"),
            rule(!shows_colours, &[PALETTE], "nothing is saved or shown in colour"),
            rule(is_stream || self.has(VIDEO), &[MEMORY_LATENCY, ADDR_BITS], "a stream writes to no memory"),
            rule(self.has_screen(), &[MEMORY_GBPS], "a screen takes a pixel on every clock"),
            rule(has_no_line && !self.may_have_board(), &[BAUD], "there is no board, and so no serial line"),
            rule(has_no_line && is_stream, &[BAUD], "a stream doesn't go over the serial line"),
            rule(
                ["simulate", "sweep"].contains(&name) && self.has_screen(),
                &[BAUD],
                "the picture goes to the screen",
            ),
            rule(
                only_models,
                &parameters_that(|parameter| !parameter.is_modelled),
                "the timing model is the same with any",
            ),
        ]
    }

    fn in_verify(&self) -> Vec<Rule> {
        let (on_board, in_cases) = (self.has(SERIAL), self.has(CASE));
        let unreported = parameters_that(|parameter| !parameter.is_in_id_registers);
        let mut scene = self.under(&["Scene"]);
        scene.retain(|setting| ![FORMAT, PALETTE].contains(setting));
        let has_other_simulator = self.has(SIMULATOR) && !self.is(SIMULATOR, "verilator");
        let counts_no_lines = on_board || has_other_simulator || self.has_screen() || self.has(VCD);
        let has_scene = scene.iter().any(|&setting| self.has(setting));
        let has_suite =
            if self.has(SUITE) { !self.is(SUITE, "false") } else { !has_scene || self.has(EXPECTED) };
        let needs_clock =
            [MEMORY, MEMORY_GBPS, REPORT, RANDOM, TARGET].iter().any(|&setting| self.has(setting));
        vec![
            rule(!self.has(RANDOM), &[SEED], "there are no ‹random› scenes"),
            rule(
                on_board,
                &[TARGET, CLOCK_MHZ, VIDEO_ROWS, MEMORY, MEMORY_GBPS, MEMORY_LATENCY],
                "the board has its own",
            ),
            rule(on_board, &unreported, "a board's registers don't tell that part of its design"),
            rule(on_board || self.has_screen(), &[JOBS], "there is only one board"),
            rule(
                counts_no_lines,
                &[COVERAGE],
                "only a core in Verilator, with no ‹vcd›, has its lines counted",
            ),
            rule(
                !has_suite && !in_cases && !self.has(RANDOM),
                &[COVERAGE],
                "lines are counted only for the suite and for ‹random› scenes",
            ),
            rule(in_cases && self.has(RTL), &scene, "a ‹case› has scenes of its own"),
            rule(in_cases && self.is_design_fixed(), POINTS, "a ‹case› has scenes of its own"),
            rule(
                in_cases,
                &[BASE, STRIDE, STALL_SEED, REFERENCE, CLOCK_MHZ, MEMORY, MEMORY_GBPS, MEMORY_LATENCY],
                "a ‹case› has its own frames and memory",
            ),
            rule(self.has(VIDEO) && !self.has_screen(), &[VIDEO_ROWS], "only the core is checked"),
            rule(!on_board && !self.has_screen(), &[BAUD], "there is no ‹serial› board, and no screen"),
            rule(
                !needs_clock && !self.has_screen(),
                &[CLOCK_MHZ],
                "only cycles are counted, and the memory has no rate",
            ),
        ]
    }

    fn in_synth(&self) -> Vec<Rule> {
        let (reads, routes) = (self.has(FROM), self.has(ROUTE));
        vec![
            rule(!routes, &[SEED, OUT], "nothing is placed and routed without ‹route›"),
            rule(!reads, &[MODEL], "there is no build to read without ‹from›"),
            rule(reads, &[BAUD, VIDEO, VIDEO_ROWS], "‹from› reads a build that is finished"),
            rule(
                !reads && !routes && !self.has_screen(),
                &[CLOCK_MHZ, BAUD],
                "the counts are the same at any rate, and there is no ‹route›",
            ),
            rule(
                self.is_design_fixed() && !self.has_screen(),
                POINTS,
                "the circuit is the same for any view",
            ),
        ]
    }

    fn in_bench(&self) -> Vec<Rule> {
        let is_on_host = ["cpu", "gpu", "hybrid"].iter().any(|backend| self.is(BACKEND, backend));
        let of_model = self.under(&["Design", "Platform"]);
        vec![
            rule(is_on_host, &of_model, "only ‹backend› sim has a design"),
            rule(!self.has(VERIFY), &[REFERENCE], "nothing is checked without ‹verify›"),
        ]
    }

    /// Whether the run has a board's screen in it. With some settings, `verify` takes only the core from behind one.
    fn has_screen(&self) -> bool {
        let is_core_alone =
            [CASE, RANDOM, SHARD, SLURM, SERIAL, FROM].iter().any(|&setting| self.has(setting))
                || (self.has(SUITE) && !self.is(SUITE, "false"));
        self.has(VIDEO) && !is_core_alone
    }

    /// A target that can't be read is an error later, and needs no warning too. A named pipe can be read only once, so
    /// it is left to the command.
    fn may_have_board(&self) -> bool {
        self.all.texts(TARGET).last().map(Path::new).is_some_and(|name| {
            let is_pipe = name.exists() && !name.is_file() && !name.is_dir();
            is_pipe || TargetChoice::from(name.to_path_buf()).load().map_or(true, |it| it.has_board_top())
        })
    }

    /// Whether the format and max_iter are fixed, and so don't depend on the view.
    fn is_design_fixed(&self) -> bool {
        self.has(FORMAT) && !self.is(FORMAT, "auto") && !self.is(MAX_ITER, "auto")
    }

    /// Whether any file to save the frame in has one of these endings.
    fn saves(&self, endings: &[&str]) -> bool {
        let mut found = self
            .all
            .texts(OUTPUT)
            .chain(self.all.texts(SAVE_FAILED))
            .filter_map(|file| Path::new(file).extension());
        found.any(|found| endings.iter().any(|ending| found.eq_ignore_ascii_case(ending)))
    }

    /// The settings under some headings of the help.
    fn under(&self, headings: &[&str]) -> Vec<Setting> {
        let found = self.specs.iter().filter(|spec| spec.heading.is_some_and(|it| headings.contains(&it)));
        found.map(|spec| spec.setting).collect()
    }

    fn has(&self, setting: Setting) -> bool {
        self.all.has(setting)
    }

    fn is(&self, setting: Setting, value: &str) -> bool {
        self.all
            .texts(setting)
            .last()
            .is_some_and(|given| given.to_string_lossy().trim().eq_ignore_ascii_case(value))
    }
}
