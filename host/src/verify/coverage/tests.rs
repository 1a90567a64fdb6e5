use mandelpipe_hdl::registers as reg;

use super::*;
use crate::{Format, Frame, Job, Layout, Schedule, Skip};

/// A line of a `coverage.dat`.
fn counted(page: &str, line: u32, what: &str, count: u32) -> String {
    format!(
        "C '\u{1}f\u{2}a.v\u{1}l\u{2}{line}\u{1}n\u{2}5\u{1}page\u{2}v_{page}/a\u{1}o\u{2}{what}\u{1}h\u{2}top' {count}\n"
    )
}

fn design() -> Design {
    Design::builder()
        .format(Format::fixed(8))
        .units(1)
        .unroll(5)
        .schedule(Schedule::Line)
        .bus_bits(32)
        .addr_bits(16)
        .build()
        .unwrap()
}

#[test]
fn counts_of_lines_and_toggles_add_up_over_instances_and_runs() {
    let toggles = |changes: &[(&str, u32)]| {
        changes.iter().map(|&(what, count)| counted("toggle", 1, what, count)).collect::<String>()
    };
    let first = counted("line", 100, "block", 0)
        + &counted("branch", 20, "if", 0)
        + &counted("branch", 20, "else", 3)
        + &counted("branch", 20, "else", 0);
    let first = first
        + &toggles(&[
            ("x[9]:0->1", 0),
            ("x[10]:0->1", 1),
            ("x[10]:1->0", 0),
            ("x[12]", 0),
            ("y:0->1", 1),
            ("y:1->0", 0),
            ("m[3][0]", 0),
            ("z", 0),
        ]);
    let second = counted("line", 7, "block", 1)
        + &counted("branch", 20, "else", 0)
        + &toggles(&[("y:0->1", 0), ("y:1->0", 20)]);
    let (mut data, mut other) = (CoverageData::default(), CoverageData::default());
    assert_eq!((data.report(&design()).lines, data.report(&design()).toggles), (None, None));
    data.add_code(CodeCoverage::read(&format!("# SystemC::Coverage-3\n{first}")));
    other.add_code(CodeCoverage::read(&second));
    other.hit([Behaviour::Abort.into()]);
    data.merge(other);

    let Coverage { lines, toggles, points, .. } = data.report(&design());
    let figures = |score: Score| (score.hit, score.total, score.missed.join(", "));
    assert_eq!(figures(lines.unwrap()), (2, 4, "a.v:20 (if), a.v:100 (block)".into()));
    assert_eq!(figures(toggles.unwrap()), (1, 6, "a.v: m[3][0], a.v: x[10:9], a.v: x[12], a.v: z".into()));
    assert_eq!((points.hit, points.total), (1, CoverPoint::all(&design()).len()));
}

#[test]
fn a_design_has_only_the_points_that_it_can_reach() {
    let kinds = CoverageData::default().report(&design()).kinds;
    let missed: Vec<_> =
        kinds.iter().map(|kind| format!("{}: {}", kind.name, kind.missed.join(" "))).collect();
    let numbers = "ANCHOR_RE[27:0] ANCHOR_IM[27:0] STEP_RE[27:0] STEP_IM[27:0] JULIA_RE[11:0] JULIA_IM[11:0] LIMIT[20:0]";
    let expected = [
        format!(
            "register bits: CONTROL[3:0] CONTROL[7] GLOBAL_INTERRUPT[0] INTERRUPT_ENABLE[1:0] INTERRUPT_STATUS[1:0] BASE[63:0] \
             STRIDE[31:0] WIDTH[31:0] HEIGHT[31:0] MAX_ITER[31:0] JULIA[0] {numbers} STATUS[2:0] CYCLES[63:0]"
        ),
        format!("argument bits: BASE[15:2] STRIDE[15:2] WIDTH[15:0] HEIGHT[14:0] MAX_ITER[2:0] {numbers}"),
        "address bits: AWADDR[15:2]".into(),
        "data bits: lane0[2:0] lane1[2:0]".into(),
    ];
    assert_eq!(missed[..4], expected);
    assert_eq!(kinds[4..].iter().map(|kind| kind.total).collect::<Vec<_>>(), [12, 22, 15, 5]);
    let skipping = design().to_builder().schedule(Schedule::Ring).skip(Skip::All).build().unwrap();
    assert_eq!(CoverageData::default().report(&skipping).kinds[5].total, Behaviour::ALL.len());
    assert_eq!(CoverageData::default().report(&Design::builder().build().unwrap()).kinds[7].total, 48);
}

fn names(points: Vec<CoverPoint>) -> String {
    let name =
        |point: CoverPoint| point.bit.map_or(point.name.clone(), |bit| format!("{}[{bit}]", point.name));
    points.into_iter().map(name).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_read_hits_the_bits_of_its_own_register() {
    let read = |address, value| names(CoverPoint::of_read(&design(), address, value));
    assert_eq!(read(reg::BASE.address + 4, 5), "BASE[32], BASE[34]");
    assert_eq!(read(reg::BASE.address + 8, 2), "STRIDE[1]");
    assert_eq!(read(reg::LIMIT.address + 4, 1), "");
}

#[test]
fn a_frame_hits_its_own_corners_and_bits() {
    let hit = |[width, height]: [u32; 2], max_iter: u32, base: u64, stride: u32, last_row: &[u32]| {
        let (mut job, mut frame) = (Job::default(), Frame::new(width, height, max_iter).unwrap());
        (job.width, job.height, job.max_iter, job.layout) =
            (width, height, max_iter, Layout { base, stride });
        job.julia = (max_iter == 4).then(Default::default);
        frame.band().write(0, height - 1, last_row);
        names(CoverPoint::of_frame(&design(), &job, &frame))
    };
    assert_eq!(hit([1, 1], 0, 0, 4, &[]), "one pixel, max_iter 0, the lowest address, WIDTH[0], HEIGHT[0]");
    assert_eq!(
        hit([3, 2], 5, 0xfe8, 0x14, &[1, 2, 5]),
        "the largest max_iter, a pixel that reaches max_iter, rows with a gap, a row across 4 KiB, BASE[3], BASE[5], BASE[6], \
         BASE[7], BASE[8], BASE[9], BASE[10], BASE[11], STRIDE[2], STRIDE[4], WIDTH[0], WIDTH[1], HEIGHT[1], MAX_ITER[0], MAX_ITER[2], \
         AWADDR[2], AWADDR[3], AWADDR[4], AWADDR[5], AWADDR[6], AWADDR[7], AWADDR[8], AWADDR[9], AWADDR[10], AWADDR[11], AWADDR[12], \
         lane0[0], lane0[2], lane1[1]"
    );
    assert!(hit([1, 1 << 14], 4, 0, 4, &[3]).starts_with("the highest frame, a Julia set, rows with no gap, the lowest address, the highest address, STRIDE[2], W"));
    assert!(hit([1 << 15, 1], 1, 0, 1 << 17, &[]).starts_with(
        "the widest frame, a row across 4 KiB, the lowest address, the highest address, WIDTH[15]"
    ));
}
