use mandelpipe_hdl::Format;

use super::*;
use crate::flow::nextpnr::{
    ConstraintFormat, Nextpnr, PackStep, Placement, Program, RouteStep, SynthesisStep,
};

fn project(target: &Target, name: &str) -> Project {
    // Enough units to give an ECP5 a floorplan.
    let design = Design::builder().format(Format::fixed(14)).tiling(target.family.tiling()).units(7);
    // Wide enough addresses to give a card its kernel.
    let design = design.addr_bits(64).name(name.parse::<Name>().unwrap()).build().unwrap();
    Project::new(&design, target, 100.0, Project::SURE_BAUD).unwrap()
}

/// Every path, file and command of a project.
fn all_text(project: &Project) -> String {
    let files = project.files().into_iter().flat_map(<[String; 2]>::from);
    let commands = [project.load_command(), project.build_steps().map(|it| it.route_arguments.clone())]
        .into_iter()
        .flatten();
    let text: Vec<_> = files.chain(commands).chain([project.bitstream(), project.folder().1]).collect();
    text.join("\n")
}

#[test]
fn a_name_takes_the_place_of_the_default_wherever_that_is_not_the_maker() {
    for target in Target::built_in() {
        let (usual, named) = (project(&target, "mandelpipe"), project(&target, "julia_core"));
        let text = all_text(&named);
        assert_eq!(text.replace("julia_core", "mandelpipe"), all_text(&usual), "{}", target.name);
        let text = text.replace("by mandelpipe", "").replace("-vendor mandelpipe", "");
        let text = text.replace("vlnv=\"mandelpipe:", "");
        assert_eq!(text.lines().find(|line| line.contains("mandelpipe")), None, "{}", target.name);
        assert!(Project::bitstreams(named.design.name()).contains(&named.bitstream()));
    }
}

const OTHER_ROUTER: Program =
    Program { names: &["nextpnr-other"], version_flag: "-V", oldest: "1.0", install: "a shop" };

/// It has nothing in common with the ECP5's.
const OTHER: Nextpnr = Nextpnr {
    folder: "other",
    synthesise: SynthesisStep {
        command: "synth_other",
        afterwards: "",
        multiplier_cell: "MAC16",
        cell_suffixes: &["_SB_"],
    },
    constraints: ConstraintFormat {
        extension: "pcf",
        template: "{{ board.pins[0].pin }}",
        option: "--pcf",
        unconstrained_option: "--pcf-allow-unconstrained",
    },
    route: RouteStep {
        program: OTHER_ROUTER,
        place: |_, _, _| Placement { options: "--up5k".into(), floorplan: vec![("rr".into(), "X0".into())] },
        output: ("--asc", "routed.asc"),
    },
    pack: PackStep {
        program: Program { names: &["otherpack"], ..OTHER_ROUTER },
        arguments: |_, routed, bitstream| format!("-o {bitstream} {routed}"),
        bitstream_extension: "bin",
    },
};

#[test]
fn a_second_flow_is_only_a_record_and_shares_the_board() {
    let mut project = project(&Target::named("basys3").unwrap(), "julia_core");
    let (alone, flow) = (project.files(), Flow::Nextpnr(&OTHER));
    assert!(project.build_steps().is_none());
    let tools = flow.set_up("part", &project.design, &Hierarchy::core(&project.design), true);
    project.flows.push((flow.scripts(), tools));

    let files = project.files();
    let (first, added) = files.split_at(alone.len());
    assert_eq!(first, alone);
    let (paths, texts): (Vec<_>, Vec<_>) = added.iter().cloned().unzip();
    assert_eq!(paths, ["other/julia_core.pcf", "other/synth.ys", "other/build.sh"]);
    let text = texts.concat();
    for expected in [
        "synth_other -top julia_core_board",
        "t:MAC16",
        "$(tool nextpnr-other)",
        "--up5k --json other/out/netlist.json --pcf other/julia_core.pcf --asc other/out/routed.asc",
        "$(tool otherpack)",
        "-o other/out/julia_core.bin other/out/routed.asc",
        "mv other/out/julia_core.bin julia_core.bin",
    ] {
        assert!(text.contains(expected), "{expected} is not in {text}");
    }
    assert!(!["ecp", "lpf", ".bit"].iter().any(|word| text.contains(word)), "{text}");
    assert!(project.command().starts_with("vivado"));
    assert_eq!(project.build_steps().unwrap().net_of("sum_SB_LUT4_O"), "sum");
}

#[test]
fn an_error_starts_with_its_setting() {
    let (design, board) = (Design::builder().build().unwrap(), Target::named("ulx3s-85f").unwrap());
    let mut vague = board.clone();
    vague.part = "LFE5U-85F".into();
    for (error, start) in [
        (Project::new(&design, &board, 5000.0, 9600).err(), "clock-mhz 5000: the board's PLL makes"),
        (Project::new(&design, &board, 25.0, 12_000_000).err(), "baud 12000000: a bit would be"),
        (Project::new(&design, &vague, 25.0, 9600).err(), "target ulx3s-85f: part = \"LFE5U-85F\": expected"),
        (Project::check_rates(None, 1101.0, 9600).err(), "clock-mhz 1101: no FPGA that we know runs so fast"),
    ] {
        let error = error.unwrap();
        assert!(error.to_string().starts_with(start), "{error}");
        assert_eq!(start.split(' ').next(), Some(error.setting()));
    }
}
