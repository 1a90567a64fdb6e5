//! The warnings for flags that have no effect beside the others.
//!
//! Only a flag that was typed is warned of. A config file may serve several commands, and a `design.toml` has every
//! parameter of its design, so their keys are passed over in silence.

use std::path::Path;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};

use crate::command::TargetChoice;
use crate::command::verify::UNTOLD;

/// Which points a scene draws. Unlike its size and its max_iter, these set no parameter of a design but the format.
const VIEW: &str = "view center span flip julia radius inclusive";
const MEMORY: &str = "memory memory-gbps memory-latency";

/// The flags of one command.
pub(super) struct GivenFlags<'a> {
    pub command: &'a Command,
    /// What the command line gave.
    pub typed: &'a ArgMatches,
    /// The same with the keys of its settings files.
    pub all: &'a ArgMatches,
}

/// Whether a rule applies, the flags that then have no effect, with spaces between them, and why they have none.
type IgnoredFlags = (bool, String, &'static str);

fn ignored(applies: bool, flags: &str, why: &'static str) -> IgnoredFlags {
    (applies, flags.into(), why)
}

impl GivenFlags<'_> {
    /// One for each reason. A flag is named only with the first reason that applies to it.
    pub fn warnings(&self) -> Vec<String> {
        let own = match self.command.get_name() {
            "generate" => {
                vec![ignored(!self.has("target"), "clock-mhz", "there is no --target to constrain")]
            }
            "verify" => self.in_verify(),
            "synth" => self.in_synth(),
            "bench" => self.in_bench(),
            "render" => {
                vec![ignored(!self.is("backend", "board"), "serial baud", "the --backend is not board")]
            }
            "zoom" => vec![ignored(!self.has("out"), "force", "there is no --out folder")],
            "view" => vec![ignored(true, "flip", "the page always has +i upwards")],
            "calibrate" => {
                vec![ignored(!self.has("model"), "formats designs", "nothing is measured without --model")]
            }
            "targets" | "completions" | "show" => vec![ignored(true, "threads", "no frame is computed here")],
            _ => Vec::new(),
        };
        let mut left: Vec<_> = self.flags().filter(|flag| self.is_in(self.typed, flag)).collect();
        let rules = own.into_iter().chain(self.in_any_command()).filter(|&(applies, ..)| applies);
        let warning = |(_, flags, why): IgnoredFlags| {
            let named = left.extract_if(.., |flag| flags.split(' ').any(|name| name == *flag));
            let named: Vec<_> = named.map(|flag| format!("--{flag}")).collect();
            Some(match named.split_last()? {
                (only, []) => format!("{only} has no effect, since {why}"),
                (last, others) => format!("{} and {last} have no effect, since {why}", others.join(", ")),
            })
        };
        rules.filter_map(warning).collect()
    }

    fn in_any_command(&self) -> Vec<IgnoredFlags> {
        let name = self.command.get_name();
        let only_models = ["simulate", "bench", "view"].contains(&name);
        let shows_colours = match name {
            "zoom" | "view" | "show" => true,
            "generate" | "synth" | "explore" | "verify" if self.has_screen() => true,
            _ => self.has("report") || self.saves(&["png", "ppm", "rgba"]),
        };
        let (is_stream, has_no_port) = (self.is("port", "stream"), !self.has("serial") && name != "show");
        let has_no_line = has_no_port && !self.has_screen();
        vec![
            ignored(!self.saves(&["ppm", "pgm"]), "plain", "no .ppm or .pgm file is saved"),
            ignored(!shows_colours, "palette", "nothing is saved or shown in colour"),
            ignored(
                is_stream || self.has("video"),
                "memory-latency addr-bits",
                "a stream writes to no memory",
            ),
            ignored(self.has_screen(), "memory-gbps", "a screen takes a pixel on every clock"),
            ignored(
                has_no_line && !self.may_have_board(),
                "baud",
                "there is no board, and so no serial line",
            ),
            ignored(has_no_line && is_stream, "baud", "a stream doesn't go over the serial line"),
            ignored(name == "simulate" && self.has_screen(), "baud", "the picture goes to the screen"),
            ignored(only_models, "name awcache awprot", "the timing model is the same with any"),
        ]
    }

    fn in_verify(&self) -> Vec<IgnoredFlags> {
        let (on_board, in_cases) = (self.has("serial"), self.has("case"));
        let untold = UNTOLD.map(|setting| setting.key()).join(" ");
        let scene = self.under("Scene", &["format", "palette"]);
        let has_other_simulator = self.has("simulator") && !self.is("simulator", "verilator");
        let counts_no_lines = on_board || has_other_simulator || self.has_screen() || self.has("vcd");
        let has_scene = scene.split(' ').any(|flag| self.has(flag));
        let has_suite = if self.has("suite") { !self.is("suite", "false") } else { !has_scene };
        let needs_clock =
            ["memory", "memory-gbps", "report", "random", "target"].iter().any(|flag| self.has(flag));
        vec![
            ignored(!self.has("random"), "seed", "there are no --random scenes"),
            ignored(on_board, &format!("target clock-mhz video-rows {MEMORY}"), "the board has its own"),
            ignored(on_board, &untold, "a board's registers don't tell that part of its design"),
            ignored(on_board || self.has_screen(), "jobs", "there is only one board"),
            ignored(
                counts_no_lines,
                "coverage",
                "only a core in Verilator, with no --vcd, has its lines counted",
            ),
            ignored(
                !has_suite && !in_cases && !self.has("random"),
                "coverage",
                "lines are counted only for the suite and for --random scenes",
            ),
            ignored(in_cases && self.has("rtl"), &scene, "a --case has scenes of its own"),
            ignored(in_cases && self.is_design_settled(), VIEW, "a --case has scenes of its own"),
            ignored(
                in_cases,
                &format!("base stride stall-seed reference clock-mhz {MEMORY}"),
                "a --case has its own frames and memory",
            ),
            ignored(self.has("video") && !self.has_screen(), "video-rows", "only the core is checked"),
            ignored(!on_board && !self.has_screen(), "baud", "there is no --serial board, and no screen"),
            ignored(
                !needs_clock && !self.has_screen(),
                "clock-mhz",
                "only cycles are counted, and the memory has no rate",
            ),
        ]
    }

    fn in_synth(&self) -> Vec<IgnoredFlags> {
        let (reads, routes) = (self.has("from"), self.has("route"));
        vec![
            ignored(!routes, "seed out", "nothing is placed and routed without --route"),
            ignored(!reads, "model", "there is no build to read without --from"),
            ignored(reads, "baud video video-rows", "--from reads a build that is finished"),
            ignored(
                !reads && !routes && !self.has_screen(),
                "clock-mhz baud",
                "the counts are the same at any rate, and there is no --route",
            ),
            ignored(
                self.is_design_settled() && !self.has_screen(),
                VIEW,
                "the circuit is the same for any view",
            ),
        ]
    }

    fn in_bench(&self) -> Vec<IgnoredFlags> {
        let is_on_host = ["cpu", "gpu", "hybrid"].iter().any(|backend| self.is("backend", backend));
        let of_model = [self.under("Design", &[]), self.under("Platform", &[])].join(" ");
        vec![
            ignored(is_on_host, &of_model, "only --backend sim has a design"),
            ignored(!self.has("verify"), "reference", "nothing is checked without --verify"),
        ]
    }

    /// Whether the run has a board's screen in it. With some flags, `verify` takes only the core from behind one.
    fn has_screen(&self) -> bool {
        let is_core_alone =
            ["case", "random", "shard", "slurm", "serial", "from"].iter().any(|flag| self.has(flag))
                || (self.has("suite") && !self.is("suite", "false"));
        self.has("video") && !is_core_alone
    }

    /// A target that can't be read is an error later, and needs no warning too. A named pipe can be read only once, so
    /// it is left to the command.
    fn may_have_board(&self) -> bool {
        self.values("target").last().is_some_and(|&name| {
            let is_pipe = name.exists() && !name.is_file() && !name.is_dir();
            is_pipe || TargetChoice::from(name.to_path_buf()).load().map_or(true, |it| it.has_board_top())
        })
    }

    /// Whether the format and max_iter are settled without a look at the view.
    fn is_design_settled(&self) -> bool {
        self.has("format") && !self.is("format", "auto") && !self.is("max-iter", "auto")
    }

    /// Whether any file of `-o` has one of these endings.
    fn saves(&self, endings: &[&str]) -> bool {
        let mut found = self.values("output").into_iter().filter_map(Path::extension);
        found.any(|found| endings.iter().any(|ending| found.eq_ignore_ascii_case(ending)))
    }

    fn flags(&self) -> impl Iterator<Item = &str> {
        self.command.get_arguments().filter_map(Arg::get_long)
    }

    /// The flags under a heading of the help, but for some.
    fn under(&self, heading: &str, but: &[&str]) -> String {
        let found = self.command.get_arguments().filter(|arg| arg.get_help_heading() == Some(heading));
        found.filter_map(Arg::get_long).filter(|flag| !but.contains(flag)).collect::<Vec<_>>().join(" ")
    }

    /// `None` for a flag that the command doesn't take.
    fn id(&self, flag: &str) -> Option<&str> {
        self.command.get_arguments().find(|arg| arg.get_long() == Some(flag)).map(|arg| arg.get_id().as_str())
    }

    fn is_in(&self, matches: &ArgMatches, flag: &str) -> bool {
        self.id(flag).and_then(|id| matches.value_source(id)) == Some(ValueSource::CommandLine)
    }

    fn has(&self, flag: &str) -> bool {
        self.is_in(self.all, flag)
    }

    fn values(&self, flag: &str) -> Vec<&Path> {
        self.id(flag).and_then(|id| self.all.get_raw(id)).into_iter().flatten().map(Path::new).collect()
    }

    fn is(&self, flag: &str, value: &str) -> bool {
        self.values(flag)
            .last()
            .is_some_and(|given| given.to_string_lossy().trim().eq_ignore_ascii_case(value))
    }
}
