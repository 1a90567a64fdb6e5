//! Tests of how a regression's results are summarised.

use super::*;
use crate::regression::Reduction;
use crate::regression::results::{Results, Status, Subject, TestResult};
use crate::{Mismatch, Outcome, Scene};

fn request(change: impl FnOnce(&mut VerifyRequest)) -> VerifyRequest {
    let scene = Scene::builder().resolution((4, 2)).max_iter(3);
    let mut request = VerifyRequest { scene, simulator: Some(Simulator::Icarus), ..VerifyRequest::default() };
    change(&mut request);
    request
}

fn plan(request: &VerifyRequest) -> Plan {
    request.plan(&request.parse_run().unwrap(), None, request.values(), &Reporter::silent()).unwrap()
}

/// The result of a scene with 8 pixels and 100 cycles.
fn scene(number: usize, is_wrong: bool) -> TestResult {
    let mut outcome = Outcome { rtl_cycles: Some(100), sim_cycles: Some(101), ..Outcome::new(4, 2) };
    if is_wrong {
        outcome.mismatches.add(Mismatch { x: 1, y: 0, expected: 2, actual: Some(3) });
    }
    let scene = Scene::builder().resolution((4, 2)).build().unwrap();
    TestResult { command: Some(format!("run {number}")), ..TestResult::of_scene(number, &scene, 5, &outcome) }
}

fn case(number: usize, name: &str, steps: usize, status: Status) -> TestResult {
    let subject = Subject::Case { name: name.into(), steps, all_steps: 10, failed_step: None };
    TestResult { subject, ..TestResult::left_out(number, None, status) }
}

/// Merges the entries one at a time in reverse order, and returns the result and its JUnit XML.
fn result(request: &VerifyRequest, entries: Vec<TestResult>) -> (VerifyResult, String) {
    let (plan, mut results) = (plan(request), Results::default());
    entries
        .into_iter()
        .rev()
        .for_each(|entry| results.merge(Results { entries: vec![entry], ..Results::default() }));
    results.sort();
    let summary = Summary::new(&results, &plan);
    let junit = summary.junit();
    (summary.result(), junit)
}

fn fact<'a>(result: &'a VerifyResult, label: &str) -> Option<&'a str> {
    result.summary.iter().find(|fact| fact.0 == label).map(|fact| fact.1.as_str())
}

#[test]
fn one_scene_is_reported_in_pixels() {
    let (passed, _) = result(&request(|_| ()), vec![scene(1, false)]);
    assert_eq!((passed.failure.as_deref(), fact(&passed, "Check")), (None, Some("0 of 8 pixels differ")));
    assert_eq!(
        [fact(&passed, "Cycles"), fact(&passed, "Missed")],
        [Some("100 measured, 101 predicted"), None]
    );
    assert!(
        fact(&passed, "Scene").unwrap().contains("4x2")
            && fact(&passed, "Covered") == Some("0 of 1,205 coverage points")
    );

    let (failed, _) = result(&request(|_| ()), vec![scene(1, true)]);
    assert_eq!(fact(&failed, "Check"), Some("FAILED: 1 of 8 pixels differ"));
    assert_eq!(
        (failed.failure.unwrap(), failed.mismatches),
        ("1 of 8 pixels differ\n  at x=1, y=0: expected 2, actual 3".into(), 1)
    );
}

#[test]
fn a_case_that_fails_fails_the_run() {
    let entries = vec![
        scene(1, false),
        case(2, "corners", 10, Status::Passed),
        case(3, "bus", 4, Status::Failed("step 2".into())),
        case(4, "deep", 0, Status::Skipped("why".into())),
        case(5, "wide", 0, Status::Skipped("why".into())),
    ];
    let (result, junit) = result(&request(|request| request.suite = Some(true)), entries);
    assert!(
        result.has_failed_check() && junit.contains(r#"tests="5" failures="1" errors="0" skipped="2""#),
        "{junit}"
    );
    assert_eq!(
        result.failure.as_deref(),
        Some("1 of 2 cases failed; 0 of 8 pixels differ\n\ncase bus: step 2")
    );
    let suite = "2 of 4 cases ran, with 14 of their 20 steps: the others would take too long here\nskipped deep, wide: why";
    assert_eq!(
        (fact(&result, "Suite"), &result.faults[..], result.scenes),
        (Some(suite), &["case bus: step 2".into()][..], 1)
    );
    let missed = fact(&result, "Missed").unwrap();
    assert!(missed.starts_with("register bits: CONTROL[3:0]; CONTROL[7]; GLOBAL_INTERRUPT[0]; INTERRUPT_ENABLE[1:0]; and 18 more\n"), "{missed}");
    assert!(missed.contains("\naddress bits: AWADDR[31:4]\n"), "{missed}");
}

#[test]
fn what_did_not_run_is_no_pass() {
    let dead = Status::NotRun("it died".into());
    let (alone, _) = result(&request(|_| ()), vec![TestResult::left_out(1, None, dead.clone())]);
    assert_eq!((alone.failure.as_deref(), alone.rtl_cycles), (Some("1 NOT RUN\n\nnot run: it died"), None));

    let entries = vec![
        scene(1, false),
        TestResult::left_out(2, None, dead.clone()),
        case(3, "bus", 0, dead),
        case(4, "wide", 10, Status::Passed),
    ];
    let (result, junit) =
        result(&request(|request| (request.random, request.suite) = (Some(2), Some(true))), entries);
    assert_eq!(
        result.failure.as_deref(),
        Some("0 of 1 scenes failed; 0 of 1 cases failed; 2 NOT RUN\n\nnot run: it died")
    );
    assert_eq!(fact(&result, "Suite"), Some("1 of 2 cases ran, with 10 steps\nnot run bus: it died"));
    assert!(!result.has_failed_check() && (result.not_run, result.scenes) == (2, 1));
    assert!(
        junit.contains(r#"failures="0" errors="2""#)
            && junit.contains(r#"<error message="not run: it died">"#),
        "{junit}"
    );
}

#[test]
fn many_failures_are_counted_and_the_first_few_spelt_out() {
    let random = request(|request| request.random = Some(9));
    let (result, _) = result(&random, (1..=9).map(|number| scene(number, number > 2)).collect());
    assert_eq!(
        (result.pixels, result.iterations, result.mismatches, result.rtl_cycles),
        (72, 45, 7, Some(900))
    );
    assert_eq!((fact(&result, "Scene"), result.failures.len()), (Some("9 random scenes from --seed 1"), 7));
    let failure = result.failure.unwrap();
    assert!(
        failure.starts_with("7 of 9 scenes failed\n\nscene 3: 1 of 8")
            && failure.contains("to run it alone: run 7\n\nalso failed: scene 8; scene 9\n")
    );
    assert!(failure.ends_with("‹random› 3 stops at the first failure."), "{failure}");

    let (first, _) = self::result(&random, vec![scene(1, true)]);
    assert!(first.failure.unwrap().ends_with("to run it alone: run 1"));
    let (none, _) = self::result(&random, Vec::new());
    assert_eq!([fact(&none, "Check"), fact(&none, "Scene")], [Some("there was nothing to check"), None]);
}

#[test]
fn of_shards_the_first_failure_is_the_one_that_is_shrunk() {
    let plan = plan(&request(|request| request.random = Some(2)));
    let mut results = Results::default();
    for number in [3, 1, 2] {
        let (command, message) = (format!("small {number}"), "a pixel".into());
        let shrunk = Reduction { command, message, waveform: "w.vcd".into(), wrong_at_ns: 5 };
        let (entries, checked) = (vec![case(number, "bus", 1, Status::Failed("no".into()))], "it".into());
        results.merge(Results { entries, checked, reduction: Some((number, shrunk)), ..Results::default() });
    }
    let result = Summary::new(&results, &plan).result();
    assert_eq!(fact(&result, "Checked"), Some("it"));
    let ending = "shrunk: a pixel\nto repeat it: small 1\nits waveform: w.vcd (first error at 5 ns)";
    assert!(result.failure.as_ref().unwrap().ends_with(ending), "{:?}", result.failure);

    let suite = request(|request| request.suite = Some(true));
    let subject = Subject::Case { name: "bus".into(), steps: 1, all_steps: 1, failed_step: None };
    let (one, _) = self::result(&suite, vec![TestResult { subject, ..case(1, "bus", 1, Status::Passed) }]);
    assert_eq!(fact(&one, "Suite"), Some("1 of 1 cases ran, with 1 step"));
}
