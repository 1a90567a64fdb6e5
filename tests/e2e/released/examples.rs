//! The examples of the released `docs/library.md` and API documentation, as users may have copied them.

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
fn the_manual() -> Outcome {
    use mandelpipe::Scene;
    use mandelpipe::command::{Event, ExploreRequest, GenerateRequest};

    let scene = Scene::builder().resolution((64, 48)).max_iter(30);
    let observer = |event: Event| {
        if let Event::Warning(text) = event {
            eprintln!("warning: {text}");
        }
    };

    let mut explore = ExploreRequest::default();
    explore.scene = scene.clone();
    explore.formats = vec!["q4.14".parse()?, "q4.21".parse()?];
    explore.design.target = Some("ulx3s-85f".into());
    let winner = explore.run(&observer)?.designs.remove(0);

    let folder = tempfile::tempdir()?;
    let mut generate = GenerateRequest::new(folder.path());
    generate.scene = scene.format(winner.design.format());
    generate.design = (&winner.design).into();
    generate.design.target = explore.design.target;
    assert_eq!(generate.run(&observer)?.design, winner.design);
    Ok(())
}

#[test]
fn dram() -> Outcome {
    use mandelpipe::{Design, Dram, Frame, Memory, Scene, replay};

    let (design, scene) = (Design::builder().build()?, Scene::builder().resolution((256, 64)).build()?);
    let (job, frame) = (scene.job(&design, None)?, Frame::new(256, 64, 256)?);
    let cycles = |memory| replay(&design, &job, memory, &frame).cycles;
    assert!(cycles(Dram::load("sdram-100")?.memory(&design, 100.0)) > 3 * cycles(Memory::unlimited(0)));
    Ok(())
}

#[test]
fn bench() -> Outcome {
    use mandelpipe::Scene;
    use mandelpipe::command::{BackendKind, Basis, BenchRequest};

    let mut request = BenchRequest::default();
    request.scene = Scene::builder().resolution((64, 64));
    (request.backend, request.verify) = (Some(BackendKind::Cpu), true);
    let result = request.run(&|_| ())?;
    assert_eq!(result.mismatches, Some(0));
    assert!(result.times.is_some_and(|times| times.basis == Basis::Measured && times.results[0].min > 0.0));
    Ok(())
}

#[test]
fn calibrate() -> Outcome {
    use mandelpipe::Family;
    use mandelpipe::command::CalibrateRequest;

    let mut request = CalibrateRequest::default();
    request.target = Some("ecp5-85f".into());
    let accuracy = &request.run(&|_| ())?.families[0];
    assert!(accuracy.family == Family::Ecp5 && accuracy.luts.mean_error < 0.1);
    Ok(())
}

#[test]
fn explore() -> Outcome {
    use mandelpipe::command::ExploreRequest;
    use mandelpipe::{Format, Scene};

    let mut request = ExploreRequest::default();
    request.scene = Scene::builder().resolution((32, 24)).max_iter(20).format(Format::fixed(14));
    request.design.target = Some("arty-a7-35".into());
    request.max_dsps = Some(12);
    let winner = &request.run(&|_| ())?.designs[0];
    assert!(winner.is_simulated && winner.resources.dsps <= 12);
    assert!(winner.design.units() * winner.design.unroll() > 1);
    Ok(())
}

#[test]
fn synth_from() -> Outcome {
    use mandelpipe::command::FinishedRequest;
    use mandelpipe::{Format, Scene};

    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/vendor/reports/de10-nano");
    // A generated folder would need none of these settings.
    let mut request = FinishedRequest::new(folder);
    request.scene = Scene::builder().format(Format::fixed(21));
    request.design.target = Some("de10-nano".into());
    request.design.units = Some(2);
    let result = request.run(&|_| ())?;
    assert_eq!(result.used.dsps, result.estimated.dsps);
    assert!(result.timing.is_some_and(|timing| timing.met));
    Ok(())
}

#[test]
fn generate() -> Outcome {
    use mandelpipe::command::GenerateRequest;

    let folder = tempfile::tempdir()?;
    let mut request = GenerateRequest::new(folder.path());
    request.design.name = Some("fractal".parse()?);
    request.design.target = Some("arty-a7-35".into());
    assert!(request.run(&|_| ())?.files.contains(&"firmware/fractal.h".into()));
    assert!(folder.path().join("rtl/fractal.v").is_file());
    Ok(())
}

#[test]
fn the_command_module() -> Outcome {
    use mandelpipe::Scene;
    use mandelpipe::command::{Event, SimulateRequest};

    let mut request = SimulateRequest::default();
    request.scene = Scene::builder().resolution((64, 48));
    request.design.units = Some(2);
    let result = request.run(&|event| {
        if let Event::Warning(text) = event {
            eprintln!("{text}");
        }
    })?;
    assert_eq!(serde_json::to_value(&result)?["cycles"], result.cycles);
    Ok(())
}

#[test]
fn render() -> Outcome {
    use mandelpipe::Scene;
    use mandelpipe::command::RenderRequest;

    let folder = tempfile::tempdir()?;
    let mut request = RenderRequest::default();
    request.scene = Scene::builder().resolution((32, 24)).julia([-0.4, 0.6]);
    request.output.files.push(folder.path().join("julia.png"));
    assert_eq!(request.run(&|_| ())?.pixels, 32 * 24);
    assert!(std::fs::read(folder.path().join("julia.png"))?.starts_with(b"\x89PNG"));
    Ok(())
}

#[test]
fn show() {
    use mandelpipe::command::ShowRequest;
    use mandelpipe::{Error, Scene};

    let mut request = ShowRequest::new("/no/such/port");
    request.scene = Scene::builder().julia([-0.4, 0.6]);
    assert!(matches!(request.run(&|_| ()), Err(Error::Environment(_))));
}

#[test]
fn simulate() -> Outcome {
    use mandelpipe::Scene;
    use mandelpipe::command::{Bottleneck, SimulateRequest};

    let mut request = SimulateRequest::default();
    request.scene = Scene::builder().resolution((64, 48));
    request.design.reorder_depth = Some(4);
    let result = request.run(&|_| ())?;
    assert_eq!((result.failure, result.bottleneck), (None, Bottleneck::ReorderDepth));
    assert!(result.advised_design.is_some_and(|design| design.reorder_depth() > 4));
    Ok(())
}

#[test]
fn synth() -> Outcome {
    use mandelpipe::command::SynthRequest;
    use mandelpipe::{Format, Scene};

    let mut request = SynthRequest::default();
    request.scene = Scene::builder().format(Format::fixed(8));
    request.design.target = Some("ecp5-85f".into());
    (request.design.units, request.design.unroll) = (Some(1), Some(1));
    let result = request.run(&|_| ())?;
    assert!(result.fits && result.resources.dsps == 2);
    Ok(())
}

#[test]
fn targets() {
    let listed = mandelpipe::command::targets();
    assert!(listed.targets.iter().any(|target| target.name == "arty-a7-35" && target.capacity.dsps == 90));
}

#[test]
fn verify() -> Outcome {
    use mandelpipe::command::VerifyRequest;
    use mandelpipe::{Scene, Simulator};

    let mut request = VerifyRequest::default();
    request.scene = Scene::builder().resolution((6, 4)).max_iter(10);
    (request.design.units, request.simulator) = (Some(1), Some(Simulator::Builtin));
    let result = request.run(&|_| ())?;
    assert_eq!((result.failure, result.rtl_cycles), (None, result.sim_cycles));
    Ok(())
}

#[test]
fn view() -> Outcome {
    use mandelpipe::Scene;
    use mandelpipe::command::ViewRequest;

    let mut request = ViewRequest::default();
    request.scene = Scene::builder().julia([-0.4, 0.6]);
    request.http_port = Some(0);
    let viewer = request.start()?;
    assert!(viewer.address().starts_with("http://127.0.0.1:"));
    Ok(())
}

#[test]
fn zoom() -> Outcome {
    use mandelpipe::Scene;
    use mandelpipe::command::ZoomRequest;

    let folder = tempfile::tempdir()?;
    let mut request = ZoomRequest::default();
    request.scene = Scene::builder().resolution((16, 9)).center([0.0, 1.0]).span(1e-30);
    (request.frames, request.out) = (Some(4), Some(folder.path().into()));
    assert_eq!(request.run(None, &|_| ())?.drawn, 4);
    assert_eq!(request.run(None, &|_| ())?.kept, 4);
    assert!(folder.path().join("00003.png").is_file());
    Ok(())
}

#[test]
fn the_render_function() -> Outcome {
    use mandelpipe::{Cpu, Scene, render};

    let scene = Scene::builder().resolution((3, 1)).center([0.0, 0.0]).span(9.0).max_iter(50).build()?;
    let frame = render(&Cpu::best(), &scene, &|_| ())?;
    assert_eq!([0, 1, 2].map(|x| frame.dwell(x, 0)), [0, 50, 0]);
    Ok(())
}

#[test]
fn error() {
    use mandelpipe::{Error, Scene, Setting};

    let error = Scene::builder().radius(1.0).build().unwrap_err();
    assert!(matches!(error, Error::Input(_)));
    assert_eq!(error.setting(), Some(Setting::Radius));
    assert_eq!(error.to_string(), "‹radius› 1.0: must be 2 to 65536");
}

#[test]
fn the_crate() -> Outcome {
    use mandelpipe::{Cpu, Design, Memory, Scene, check, simulate};

    let scene = Scene::builder().resolution((64, 48)).build()?;
    let design = Design::builder().units(2).unroll(8).build()?;
    let job = scene.job(&design, None)?;
    let threads = std::thread::available_parallelism()?;
    let (frame, report) = simulate(&design, &job, Memory::unlimited(32), threads, &|_| ())?;
    assert_eq!(check(&Cpu::best(), &scene, &frame, &|_| ())?.count(), 0);
    assert!(report.cycles > 64 * 48 / 2);
    Ok(())
}

#[test]
fn decimal() -> Outcome {
    use mandelpipe::Decimal;

    let long: Decimal = "0.100000000000000000000000000010".parse()?;
    assert_eq!(long.to_string(), "0.10000000000000000000000000001");
    assert_eq!("1.00e050".parse::<Decimal>()?.to_string(), "1e50");
    assert!("1e999999999".parse::<Decimal>().is_err());
    Ok(())
}

#[test]
fn location() -> Outcome {
    use mandelpipe::{Location, Scene};

    let file = tempfile::Builder::new().suffix(".kfr").tempfile()?;
    std::fs::write(&file, "Re: 0\r\nIm: 1\r\nZoom: 1.00e030\r\nIterations: 500\r\n")?;
    let scene = Scene::builder().resolution((64, 64)).located(&Location::load(&file, None)?).build()?;
    assert!(scene.format().to_string().starts_with("q4.") && scene.max_iter() == 500);
    Ok(())
}

#[test]
fn verifier() -> Outcome {
    use mandelpipe::{Bench, Cpu, Design, Memory, Scene, Simulator, Trial, Verifier};

    let design = Design::builder().units(1).unroll(2).build()?;
    let scene = Scene::builder().resolution((6, 4)).max_iter(10).build()?;
    let bench = Bench::new(Memory::unlimited(32), None);
    let trial = Trial::new(&design, &scene, None, bench.memory, &Cpu::best())?;
    let outcomes = Verifier::new(&design, Simulator::Builtin)?.run(bench, &[trial], &|_| ())?;
    assert!(outcomes[0].passed());
    Ok(())
}
