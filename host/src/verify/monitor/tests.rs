//! Tests of the monitor, with lines that a testbench might print.

use super::*;
use crate::verify::sequence::{SequenceBuilder, assemble};
use crate::{Bench, Cpu, Layout, Memory, Scene, Trial};

/// Two dwells of 16 bits in a beat.
fn design() -> Design {
    Design::builder().units(1).bus_bits(32).build().unwrap()
}

/// Three pixels by two, at 0x100 and 0x110.
fn trial() -> Trial {
    let scene = Scene::builder().resolution((3, 2)).view([-2.5, 0.0, 1.4, 2.0]).max_iter(9).build().unwrap();
    let layout = Layout { base: 0x100, stride: 0x10 };
    let trial = Trial::new(&design(), &scene, Some(layout), Memory::unlimited(0), &Cpu::SCALAR).unwrap();
    assert_eq!([0, 1].map(|y| [0, 1, 2].map(|x| trial.reference.dwell(x, y))), [[0, 9, 9], [0, 2, 3]]);
    trial
}

const FRAME: &str =
    "beat 100 f 00090000 10; beat 104 3 ffff0009 11; beat 110 f 00020000 12; beat 114 3 00000003 13";

fn scene() -> Sequence {
    Sequence::of_scene(&design(), trial(), Bench::new(Memory::unlimited(0), None))
}

fn scenario(write: impl FnOnce(&mut SequenceBuilder)) -> Sequence {
    let design = design();
    let mut builder = SequenceBuilder::new(&design);
    write(&mut builder);
    builder.build("")
}

/// `;` separates the lines, and `*` stands for the next mark.
fn watch(sequences: &[Sequence], lines: &str) -> Observed {
    let (design, pixels) = (design(), std::sync::atomic::AtomicU64::new(0));
    let progress = |more| _ = pixels.fetch_add(more, std::sync::atomic::Ordering::Relaxed);
    let (mut monitor, mut marks) =
        (Monitor::new(&design, sequences, assemble(&design, sequences).1, &progress), 0..);
    for line in lines.split(';').map(str::trim) {
        line.matches('*').for_each(|_| monitor.line(&format!("mark {:x}", marks.next().unwrap())));
        monitor.line(line);
    }
    let observed = monitor.finish();
    let is_right = observed.outcomes.iter().all(Outcome::passed) && lines.contains(FRAME);
    assert!(!is_right || pixels.into_inner() == 6 * lines.matches(FRAME).count() as u64);
    observed
}

fn messages(observed: &Observed) -> Vec<String> {
    observed.outcomes.iter().map(Outcome::to_string).collect()
}

fn of_scene(beats: &str) -> (String, Option<u64>) {
    let observed = watch(&[scene()], &format!("*; {beats}; clock 20; ***"));
    (messages(&observed).concat(), observed.first_error_at)
}

fn hits(observed: &Observed) -> usize {
    observed.coverage.report(&design()).points.hit
}

#[test]
fn a_right_frame_passes_with_its_cycles_its_pixels_and_its_points() {
    let observed = watch(
        &[scene()],
        &format!("*; seen SLVERR; {FRAME}; **; clock 30; read 0c8 00000007; read 0cc 00000002; *; PASS"),
    );
    assert_eq!(
        (messages(&observed), observed.first_error_at, observed.ended_at),
        (vec!["0 of 6 pixels differ".into()], None, 30)
    );
    assert_eq!(
        (observed.outcomes[0].rtl_cycles, observed.outcomes[0].sim_cycles),
        (Some(2 << 32 | 7), Some(trial().report.cycles))
    );
    let kinds = observed.coverage.report(&design()).kinds;
    assert_eq!(kinds.iter().map(|kind| kind.hit).collect::<Vec<_>>(), [4, 7, 3, 6, 2, 0, 1, 0]);
    assert_eq!(observed.captured.unwrap().actual, *trial().reference);
}

#[test]
fn a_wrong_dwell_is_located_timed_and_captured() {
    let observed = watch(
        &[scene(), scene()],
        &format!("*; {}; ****; {FRAME}; ***", FRAME.replace("00020000", "01020005")),
    );
    let wrong =
        "2 of 6 pixels differ\n  at x=0, y=1: expected 0, actual 5\n  at x=1, y=1: expected 2, actual 258";
    assert_eq!(
        (messages(&observed), observed.first_error_at),
        (vec![wrong.into(), "0 of 6 pixels differ".into()], Some(12))
    );
    assert_eq!([0, 1, 2].map(|x| observed.captured.as_ref().unwrap().actual.dwell(x, 1)), [5, 258, 3]);
    assert_eq!(hits(&watch(&[scene()], "*; seen SLVERR; ***")), 0);
}

#[test]
fn each_sequence_is_checked_against_its_own_prediction() {
    let observed = watch(&[scenario(|_| ()), scene()], &format!("**; {FRAME}; ***"));
    assert_eq!([0, 1].map(|n| observed.outcomes[n].sim_cycles), [None, Some(trial().report.cycles)]);
}

#[test]
fn every_kind_of_stray_write_is_named() {
    let strays = [
        ("beat 104 3 00000009 14", "the pixel at x=2, y=0 was written twice"),
        ("beat 114 2 00000000 14", "only part of the dwell at x=2, y=1 was written"),
        ("beat 110 4 00000000 14", "only part of the dwell at x=1, y=1 was written"),
        ("beat 104 c 00000000 14", "the design wrote outside the frame, at address 0x106"),
        ("beat 0fc c 00000000 14", "the design wrote outside the frame, at address 0xfe"),
        ("beat 120 3 00000000 14", "the design wrote outside the frame, at address 0x120"),
        (
            "beat 120 3 0000000x 14",
            "the testbench printed a line with unknown (X) bits: beat 120 3 0000000x 14",
        ),
    ];
    for (beat, fault) in strays {
        assert_eq!(
            of_scene(&format!("{FRAME}; {beat}")),
            (format!("{fault}\n0 of 6 pixels differ"), Some(14))
        );
    }
    assert_eq!(of_scene(&format!("{FRAME}; beat 200 0 ffffffff 14")), ("0 of 6 pixels differ".into(), None));
    assert_eq!(of_scene(&[FRAME; 3].join(";")).0.lines().count(), MOST_FAULTS + 1);
    let late = watch(&[scene()], &format!("*; {FRAME}; ***; beat 100 0 00000000 40"));
    assert_eq!(messages(&late), ["the design wrote when no frame was running\n0 of 6 pixels differ"]);
}

#[test]
fn a_missing_pixel_is_found_at_the_end() {
    let expected = "1 of 6 pixels differ\n  at x=2, y=0: expected 9, never written";
    assert_eq!(of_scene(&FRAME.replace("104 3", "104 0")), (expected.into(), Some(20)));
}

#[test]
fn a_run_that_stops_short_has_failed() {
    let cut = watch(&[scene(), scene(), scene()], &format!("*; {FRAME}; ****; beat 100 f 00090000 50"));
    assert!(
        cut.outcomes.len() == 2
            && messages(&cut)[1].starts_with("the simulation ended before the frame did\n4 of 6")
    );

    // A hang is timed at the last activity, and any other fault at its own clock.
    for (fault, clock) in
        [("the design did not finish within 99 clocks", 13), ("WLAST disagrees with AWLEN", 120)]
    {
        let observed = watch(&[scene()], &format!("*; {FRAME}; clock 60; fault {fault}; clock 120; FAIL"));
        assert_eq!(
            (messages(&observed), observed.first_error_at),
            (vec![format!("{fault}\n0 of 6 pixels differ")], Some(clock))
        );
    }
    let after_an_error = watch(&[scene()], "*; beat 100 f 00000000 5; fault W changed; clock 9");
    assert_eq!(after_an_error.first_error_at, Some(5));
    let in_a_scenario = watch(&[scenario(|builder| _ = builder.run(&trial()))], "*; fault irq is low");
    assert_eq!(
        (&in_a_scenario.outcomes[0].faults, in_a_scenario.outcomes[0].mismatches.count()),
        (&vec!["irq is low".into()], 0)
    );
}

#[test]
fn a_frame_may_have_to_be_whole_or_not_to_be() {
    let faults = |completeness, has_dwells, beats: &str| {
        let sequence = scenario(|builder| {
            if has_dwells {
                builder.expect_frame(&trial(), completeness)
            } else {
                builder.expect_job(&trial().job, completeness)
            }
            .close();
        });
        let observed = watch(&[sequence], &format!("*; {beats}; **"));
        (observed.outcomes[0].faults.concat(), observed.outcomes[0].mismatches.count(), hits(&observed) > 0)
    };
    let (start, wrong) = ("beat 100 f 00090000 1", FRAME.replace("0009", "0001"));
    assert_eq!(faults(Completeness::Partial, true, start), (String::new(), 0, false));
    assert_eq!(
        faults(Completeness::Partial, true, FRAME).0,
        "the design wrote the whole frame, which it should have cut short"
    );
    assert_eq!([faults(Completeness::Any, true, FRAME).1, faults(Completeness::Any, true, &wrong).1], [0, 2]);
    assert_eq!(faults(Completeness::Whole, false, &wrong), (String::new(), 0, false));
    assert_eq!(faults(Completeness::Whole, false, start).0, "the design left some pixels unwritten");
}

#[test]
fn frames_back_to_back_are_told_apart() {
    let twice = [scenario(|builder| {
        _ = builder
            .expect_frame(&trial(), Completeness::Whole)
            .expect_frame(&trial(), Completeness::Whole)
            .close()
    })];
    assert!(watch(&twice, &format!("**; {FRAME}; {FRAME}; **")).outcomes[0].passed());
    assert_eq!(watch(&twice, &format!("**; {FRAME}; **")).outcomes[0].mismatches.count(), 6);
    assert_eq!(
        watch(&twice, &format!("**; {}; {FRAME}; **", FRAME.replace("0002", "0001"))).outcomes[0]
            .mismatches
            .count(),
        1
    );
}

#[test]
fn cycles_must_keep_time_with_the_testbench() {
    let sequence = [scenario(|builder| {
        _ = builder
            .marker(Marker::Started)
            .marker(Marker::CheckCycles)
            .marker(Marker::CheckCycles)
            .marker(Marker::Ended)
            .marker(Marker::CheckCycles)
    })];
    let faults = |[early, late, last]: [u64; 3]| {
        let read = |clock: u64, count: u64| {
            format!("clock {clock}; read 0c8 {count:x}; clock {}; read 0cc 0; *", clock + 5)
        };
        let lines = format!(
            "clock 100; *; {}; {}; clock 900; *; {}; *",
            read(300, early),
            read(400, late),
            read(2000, last)
        );
        watch(&sequence, &lines).outcomes[0].faults.concat()
    };
    assert_eq!([faults([195, 295, 800 - SLACK]), faults([200 + SLACK, 300 + SLACK, 800])], ["", ""]);
    assert_eq!(faults([195, 296, 800]), "CYCLES reads 296, and by its last reading should be 295");
    assert_eq!(faults([195, 295, 799 - SLACK]), "CYCLES reads 735 after 800 clocks");
    assert_eq!(faults([195, 295, 801 + SLACK]), "CYCLES reads 865 after 800 clocks");
}

#[test]
fn another_design_is_named_as_such() {
    let faults = |lines| watch(&[scenario(|_| ())], lines).outcomes[0].faults.concat();
    assert_eq!(faults("read 0e0 4d4e4450; mark ffff; hello; *"), "");
    assert!(
        faults("read 0e4 00010001; *").starts_with("by its SHAPE register, the Verilog is not the design")
    );
}
