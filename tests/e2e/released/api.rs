//! The types, fields and calls that the manual names. Most of this test is that it compiles.

use std::io::{ErrorKind, Write};
use std::num::NonZeroUsize;

use mandelpipe::command::{
    BenchRequest, BenchResult, CalibrateRequest, CalibrateResult, Event, ExploreRequest, ExploreResult,
    FinishedRequest, FinishedResult, GenerateRequest, GenerateResult, Observer, RenderRequest, RenderResult,
    ShowRequest, ShowResult, SimulateRequest, SimulateResult, SynthRequest, SynthResult, TargetsResult,
    VerifyRequest, VerifyResult, ViewRequest, Viewer, ZoomRequest, ZoomResult, targets,
};
use mandelpipe::{
    Backend, ColourMap, Cpu, Decimal, Design, Effort, Error, Format, Frame, Gpu, Hybrid, Location, Memory,
    Outcome, Partition, Report, Result, Scene, Schedule, Setting, Subdivided, Tiling, replay, simulate,
};

use super::with_stored_files;

/// Each of the types has these traits.
macro_rules! traits {
    ($([$($bound:tt)*]: $($type:ty),*;)*) => {$(
        const _: () = {
            const fn has<T: $($bound)*>() {}
            $(has::<$type>();)*
        };
    )*};
}

/// Each request runs to its result, which is serialisable and has these fields.
macro_rules! commands {
    ($($request:ty => $result:ty { $($field:ident: $type:ty),* })*) => {$(
        const _: fn(&$request, Observer<'_>) -> Result<$result> = <$request>::run;
        traits! { [serde::Serialize]: $result; }
        $(const _: fn(&$result) -> &$type = |result| &result.$field;)*
    )*};
}

commands! {
    SimulateRequest => SimulateResult {
        design: Design, frame: Frame, activity: Report, advised_design: Option<Design>,
        advised_memory_gbps: Option<f64>, failure: Option<String>, cycles: u64
    }
    GenerateRequest => GenerateResult { design: Design, removed: Vec<String> }
    VerifyRequest => VerifyResult { design: Design, outcomes: Vec<(Scene, Outcome)>, failure: Option<String> }
    RenderRequest => RenderResult { frame: Frame, effort: Effort }
    ShowRequest => ShowResult { scene: Scene }
    SynthRequest => SynthResult { design: Design, failure: Option<String> }
    FinishedRequest => FinishedResult { design: Design, failure: Option<String> }
    ExploreRequest => ExploreResult {}
    BenchRequest => BenchResult { failure: Option<String> }
    CalibrateRequest => CalibrateResult {}
}

const _: fn(&ZoomRequest, &mut dyn Write, Observer<'_>) -> Result<ZoomResult> =
    |request, stream, observer| request.run(Some(stream), observer);
const _: fn(&ViewRequest) -> Result<Viewer> = ViewRequest::start;
const _: fn() -> TargetsResult = targets;

traits! {
    [serde::Serialize]: ZoomResult, Viewer, TargetsResult;
    [Backend]: Cpu, Gpu, Hybrid<Cpu, Gpu>, Subdivided<Cpu>, Subdivided<Gpu>;
}

/// What each event holds.
const _: fn(Event<'_>) -> (&str, u64) = |event| match event {
    Event::Warning(text) | Event::Note(text) => (text, 0),
    Event::Started { task, total, .. } => (task, total),
    Event::Advanced(done) => ("", done),
    Event::Finished => ("", 0),
    _ => ("", 1),
};

#[test]
fn a_scene_takes_long_numbers_a_location_and_a_colour_map() {
    let (sandbox, number) = (with_stored_files(), |text: &str| text.parse::<Decimal>().unwrap());
    let location = Location::load(sandbox.path("pictures/julia.png"), None).unwrap();
    let scene = Scene::builder()
        .exact_center([number("0"), number("1.00000000000000000000000001")])
        .exact_span(number("1e-20"))
        .exact_julia([number("0"), number("1")])
        .exact_radius(number("2.5"))
        .colour_map(ColourMap::load(sandbox.path("fire.map")).unwrap())
        .located(&location);
    assert_eq!(scene.build().unwrap().max_iter(), 90);
    let corners = Scene::builder().exact_view(["-2", "1", "1", "-1"].map(number));
    assert!(corners.build().is_ok());
}

#[test]
fn the_default_design_is_the_same() {
    let design = Design::builder().build().unwrap();
    assert_eq!(
        [design.units(), design.unroll(), design.pipe_depth(), design.dwell_bits(), design.bus_bits()],
        [4, 4, 16, 16, 128]
    );
    assert_eq!([design.burst_beats(), design.addr_bits()], [16, 32]);
    assert_eq!(
        (design.format(), design.schedule(), design.partition(), design.tiling()),
        (Format::F32, Schedule::Ring, Partition::Interleaved, Tiling::Portable)
    );
}

#[test]
fn the_errors_keep_their_meanings() {
    let mut request = SimulateRequest::default();
    (request.scene, request.design.dwell_bits) = (Scene::builder().max_iter(300), Some(8));
    let error = request.run(&|_| ()).unwrap_err();
    assert!(matches!(error, Error::Input(_)) && error.to_string().starts_with("‹max-iter› 300"), "{error}");
    assert_eq!(error.setting(), Some(Setting::MaxIter));
    assert!(matches!(Location::load("missing.kfr", None), Err(Error::Environment(_))));

    let (design, memory) = (Design::builder().build().unwrap(), Memory::unlimited(32));
    let mut job = Scene::builder().resolution((4, 4)).build().unwrap().job(&design, None).unwrap();
    job.layout.stride = 1;
    let refusal = simulate(&design, &job, memory, NonZeroUsize::MIN, &|_| ()).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::InvalidInput);
    assert_eq!(replay(&design, &job, memory, &Frame::new(4, 4, 256).unwrap()).cycles, 0);
}
