use super::*;
use crate::{Cpu, Format};

fn faults_at(rtl_cycles: Option<u64>, sim_cycles: Option<u64>) -> Vec<String> {
    let mut outcome = Outcome { rtl_cycles, sim_cycles, ..Outcome::new(1, 1) };
    outcome.check_cycles();
    assert_eq!(outcome.passed(), outcome.faults.is_empty());
    outcome.faults
}

#[test]
fn cycles_may_be_one_in_a_hundred_or_fifty_from_the_models() {
    for (rtl, room) in [(100, 50), (5_000, 50), (20_000, 200)] {
        for (near, far) in [(rtl + room, rtl + room + 1), (rtl - room, rtl - room - 1)] {
            assert_eq!(
                (faults_at(Some(rtl), Some(near)).len(), faults_at(Some(rtl), Some(far)).len()),
                (0, 1),
                "{rtl}"
            );
        }
    }
    assert_eq!(
        faults_at(Some(1_000), Some(2_000)),
        ["the design took 1,000 cycles and the model predicts 2,000: more than 1% apart"]
    );
    assert!(faults_at(None, Some(2_000)).is_empty() && faults_at(Some(2_000), None).is_empty());
}

#[test]
fn a_design_that_is_slower_than_its_model_fails_unless_the_bus_stalls() {
    let design = Design::builder().format(Format::fixed(8)).units(1).unroll(1).build().unwrap();
    let scene = Scene::builder().format(design.format()).resolution((4, 2)).max_iter(3).build().unwrap();
    let trial = Trial::new(&design, &scene, None, Memory::unlimited(0), &Cpu::SCALAR).unwrap();
    let verifier = Verifier::new(&design, Simulator::Builtin).unwrap();
    assert_eq!(verifier.to_string(), "the netlist, not the Verilog, in rust-hdl's simulator");
    let run = |latency, stall_seed| {
        let bench = Bench::new(Memory::unlimited(latency), stall_seed);
        verifier.run(bench, std::slice::from_ref(&trial), &|_| ()).unwrap()[0].to_string()
    };
    assert_eq!([run(0, None), run(60, Some(1))], ["0 of 8 pixels differ"; 2]);
    assert!(run(60, None).contains("more than 1% apart\n0 of 8 pixels differ"));
    assert!(run(9_000, None).starts_with("the design did not raise irq within"));
}

#[test]
fn a_trial_of_a_job_is_that_of_its_scene() {
    for format in [Format::F32, Format::F64, Format::fixed(14).unwrap(), Format::fixed(50).unwrap()] {
        let (design, memory) = (Design::builder().format(format).build().unwrap(), Memory::unlimited(3));
        let scene = Scene::builder().format(format).resolution((300, 230)).max_iter(3).build().unwrap();
        let of_scene = Trial::new(&design, &scene, None, memory, &Cpu::best()).unwrap();
        let of_job = Trial::of_job(&design, of_scene.job.clone(), memory).unwrap();
        assert!(of_job.reference == of_scene.reference && of_job.report == of_scene.report, "{format}");
        let mut illegal = of_scene.job;
        illegal.width = 0;
        assert!(Trial::of_job(&design, illegal, memory).is_none());
    }
}
