//! Verilog that a user has edited: checking it against their own dwells, and measuring it.

use mandelpipe::command::VerifyRequest;
use mandelpipe::{Backend, Band, Cpu, Effort, Format, Progress, Result, Scene, Simulator, render};
use serde_json::json;

use crate::suite::{TINY, cases};
use crate::support::{Run, Sandbox, has_null, number};

const SCENE: &str = "--max-iter 9";
const BUILTIN: &str = "verify --format q4.8 --units 1 --unroll 1 --max-iter 9 --simulator builtin";

/// Runs Python with NumPy as `np`.
fn python(sandbox: &Sandbox, code: &str) -> Run {
    Run::of(sandbox.command("python3").args(["-c", &format!("import numpy as np\n{code}")])).ok()
}

/// A sandbox with `right.npy`, the dwells of a frame of 7 by 5 pixels.
fn with_right_dwells() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!("render --format q4.8 --resolution 7x5 --center -0.5,0.3 {SCENE} -o right.npy"))
        .ok();
    sandbox
}

#[test]
fn any_array_of_whole_numbers_from_numpy_is_read_rightly() {
    let sandbox = with_right_dwells();
    let forms = "
a = np.load('right.npy')
for kind in 'u1 <u2 >u2 >u4 <u8 i1 <i2 >i4 <i8 <f4 >f8'.split():
    np.save(f'form-{kind}.npy', a.astype(kind))
np.save('form-columns.npy', np.asfortranarray(a))
np.save('form-view.npy', a.T.copy().T[::-1][::-1])
for version in [2, 3]:
    np.lib.format.write_array(open(f'form-{version}.npy', 'wb'), a, (version, 0))";
    python(&sandbox, forms);
    let files: Vec<_> = sandbox.list("").into_iter().filter(|name| name.starts_with("form-")).collect();
    assert_eq!(files.len(), 15);
    for file in files {
        let json = sandbox.json(&format!("{BUILTIN} --center -0.5,0.3 --expected {file}"));
        assert_eq!((&json["pixels"], &json["mismatches"]), (&json!(35), &json!(0)), "{file}");
    }
}

#[test]
fn an_array_that_is_no_frame_of_the_scene_is_refused_with_the_cause() {
    let sandbox = with_right_dwells();
    for (make, message) in [
        ("np.save(f, a.T)", "its shape is (7, 5), and a frame of 7x5 has (5, 7); the rows must come first"),
        ("np.save(f, a[1:])", "is it a frame of --resolution 7x4?"),
        ("np.save(f, a.ravel())", "its shape is (35,), and a frame's is (height, width)"),
        ("np.save(f, np.dstack([a] * 3))", "its shape is (5, 7, 3)"),
        ("np.save(f, a[:0])", "its shape is (0, 7)"),
        ("np.save(f, 3)", "its shape is ()"),
        ("b = a.astype(float); b[3, 2] = 0.5; np.save(f, np.asfortranarray(b))", "it has 0.5 at x=2, y=3"),
        ("b = a.astype(float); b[0, 1] = np.nan; np.save(f, b)", "it has NaN at x=1, y=0"),
        ("b = a.astype(int); b[4, 6] = -1; np.save(f, b)", "it has -1 at x=6, y=4"),
        ("b = a.astype(int); b[1, 1] = 2**32; np.save(f, b)", "it has 4294967296 at x=1, y=1"),
        (
            "b = a.copy(); b[1, 1] = 2**16; np.save(f, b)",
            "it has 65536, and the design's dwells have 16 bits",
        ),
        ("np.save(f, a > 3)", "its dtype is '|b1'"),
        ("np.save(f, a.astype(complex))", "its dtype is '<c16'"),
        ("np.save(f, a.astype(str))", "its dtype is '<U"),
        ("np.save(f, a.astype(object))", "|O"),
        ("np.save(f, a.view([('dwell', 'u4')]))", "its dtype is [('dwell'"),
        ("np.savez(f, a)", "not an array from numpy.save"),
        ("np.savetxt(f, a)", "not an array from numpy.save"),
        ("pass", "not an array from numpy.save"),
        ("np.save(f, a); f.flush(); f.truncate(140)", "the file ends before its array does"),
    ] {
        python(&sandbox, &format!("a = np.load('right.npy'); f = open('bad.npy', 'wb'); {make}; f.close()"));
        let run = sandbox.run(&format!("{BUILTIN} --resolution 7x5 --expected bad.npy")).exits(2);
        run.says("error: --expected bad.npy: ").says(message);
    }
    let right = format!("{BUILTIN} --expected right.npy");
    let run = sandbox.run(&format!("{} --skip all", right.replace(SCENE, ""))).exits(1);
    run.says("5 rows of 7 dwells")
        .says("is 9, and the scene's max_iter is 256")
        .says("whatever its arithmetic");
    sandbox.run(&format!("{right} --random 2")).exits(2).says("can't be given with --expected");
    sandbox
        .run(&format!("{right} --save-failed ./right.npy"))
        .exits(2)
        .says("would replace the file of --expected");
    sandbox
        .run(&format!("{right} --save-failed a.v"))
        .exits(2)
        .says("--save-failed a.v: the name must end in");
}

/// A folder whose core adds 100 to each dwell.
fn with_offset_dwells(sandbox: &Sandbox) {
    sandbox.run(&format!("generate {TINY} --out edited")).ok();
    sandbox.edit(
        "edited/rtl/mandelpipe_unit.v",
        ".in_dwell(dwells_out_data)",
        ".in_dwell(dwells_out_data + 8'd100)",
    );
}

#[test]
fn a_failed_frame_is_saved_as_the_design_wrote_it() {
    let sandbox = with_right_dwells();
    with_offset_dwells(&sandbox);
    let verify = format!("verify --rtl edited --simulator icarus --center -0.5,0.3 {SCENE} --suite=false");
    let failing = format!("{verify} --resolution 7x5 --fail-fast -o unsaved.npy --save-failed");
    sandbox
        .run(&format!("{failing} wrote.npy"))
        .exits(1)
        .says("the frame that failed in scene 1, as wrote.npy");
    python(&sandbox, "assert (np.load('wrote.npy') == np.load('right.npy') + 100).all()");
    let run = sandbox.run(&format!("{failing} wrote.png --json")).exits(1);
    assert_eq!(run.json()["saved_failed"], "wrote.png");

    let json = sandbox
        .json(&format!("{verify} --expected wrote.npy --save-failed none.npy -o same.npy --report a.html"));
    assert!(has_null(&json, "saved_failed") && json["pixels"] == 35);
    sandbox.shell("cmp same.npy wrote.npy").ok();
    python(&sandbox, "a = np.load('wrote.npy'); a[3, 2] = 7; np.save('one.npy', a)");
    let run = sandbox.run(&format!("{verify} --expected one.npy --report b.html")).exits(1);
    run.says("1 of 35 pixels differ").says("at x=2, y=3: expected 7, actual 109");

    let case = "verify --rtl edited --simulator icarus --case corners:1 --fail-fast --save-failed case.pgm";
    sandbox.run(case).exits(1).says("the frame that failed in case corners:1");
    let files = [
        "a.html",
        "b.html",
        "case.pgm",
        "edited",
        "one.npy",
        "right.npy",
        "same.npy",
        "wrote.npy",
        "wrote.png",
    ];
    assert_eq!(sandbox.list(""), files);
}

#[test]
fn with_own_dwells_the_suite_passes_other_arithmetic_and_still_finds_faults() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate {TINY} --skip all --counters --out edited")).ok();
    // No pixel escapes, so the frames take much longer than the model says.
    sandbox.edit("edited/rtl/mandelpipe_iteration.v", "is_inside = within_limit", "is_inside = 1'b1");
    let verify = format!("verify --rtl edited --coverage=false {SCENE}");
    sandbox
        .run(&format!("{verify} --simulator icarus --resolution 7x5 --fail-fast --save-failed own.npy"))
        .exits(1);
    let json = sandbox.json(&format!("{verify} --expected own.npy"));
    let passed = [
        "corners",
        "registers",
        "control",
        "counters",
        "stopping",
        "errors",
        "addresses",
        "bus",
        "high",
        "wide",
    ];
    assert_eq!(cases(&json, "passed"), passed);
    assert_eq!(cases(&json, "skipped"), ["edges", "skipping", "iteration", "deep", "orbits"]);

    // This spoils a dwell only while writeback is blocked, which breaks no protocol.
    let in_icarus = "verify --rtl edited --simulator icarus --expected own.npy";
    let unit = "edited/rtl/mandelpipe_unit.v";
    sandbox.edit(unit, ".in_dwell(dwells_out_data)", ".in_dwell(dwells_out_data ^ {7'd0, was_blocked})");
    let blocked = "wire writeback_in_ready; reg was_blocked; always @(posedge clk) was_blocked <= dwells_out_valid & ~writeback_in_ready;";
    sandbox.edit(unit, "wire writeback_in_ready;", blocked);
    sandbox.run(&format!("{in_icarus} {SCENE} --suite=false")).ok();
    let run = sandbox.run(&format!("{in_icarus} --case bus --json")).exits(1).says("is not compared");
    let again = run.json()["shrunk"]["command"].as_str().unwrap().replacen("mandelpipe", "", 1);
    assert!(again.contains("--expected own.npy"), "{again}");
    sandbox.run(&format!("{again} --fail-fast")).exits(1).says("pixels differ");
}

/// The Burning Ship fractal in `f32`, for a radius of 2.
struct BurningShip;

impl Backend for BurningShip {
    fn compute(&self, scene: &Scene, mut out: Band<'_>, _: Progress<'_>) -> Result<Effort> {
        for (x, y) in (0..scene.height()).flat_map(|y| (0..scene.width()).map(move |x| (x, y))) {
            let c = scene.point(x, y).map(|part| part as f32);
            let next = |&[re, im]: &[f32; 2]| Some([re * re - im * im + c[0], (2.0 * re * im).abs() + c[1]]);
            let orbit = std::iter::successors(Some(c), next).take(scene.max_iter() as usize);
            out.write(x, y, &[orbit.take_while(|[re, im]| re * re + im * im < 4.0).count() as u32]);
        }
        Ok(Effort::default())
    }
}

#[test]
fn the_library_checks_edited_verilog_against_a_users_back_end() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --units 1 --unroll 1 --out ship").ok();
    let mut request = VerifyRequest::default();
    request.scene = Scene::builder().resolution((6, 4)).center([-0.6, -0.5]).span(2.3).max_iter(7);
    (request.rtl, request.simulator) = (Some(sandbox.path("ship")), Some(Simulator::Icarus));
    (request.suite, request.expected_backend) = (Some(false), Some(BurningShip.into()));
    assert!(request.run(&|_| ()).unwrap().mismatches > 0);
    sandbox.edit(
        "ship/rtl/mandelpipe_iteration.v",
        ".a(twice_ri_result)",
        ".a({1'b0, twice_ri_result[30:0]})",
    );
    let result = request.run(&|_| ()).unwrap();
    assert_eq!((result.failure, result.pixels), (None, 24));
}

#[test]
fn a_scene_gives_its_points_and_its_colours() {
    let scene = Scene::builder().resolution((8, 4)).view([-2.0, -1.0, 1.0, 1.1]).max_iter(20);
    let point =
        |format: &str| scene.clone().format(format.parse::<Format>().unwrap()).build().unwrap().point(3, 1);
    assert_eq!(point("q4.8"), [-0.875, -122.0 / 256.0]);
    assert_eq!(point("f32"), [-0.875, f64::from(-1.0 + 0.525f32)]);
    assert!((point("q4.508")[1] + 0.475).abs() < 1e-16);

    let (sandbox, scene) = (Sandbox::new(), scene.build().unwrap());
    sandbox.run("render --resolution 8x4 --view -2,-1,1,1.1 --max-iter 20 --format f32 -o a.rgba").ok();
    let colours = scene.colours(&render(&Cpu::best(), &scene, &|_| ()).unwrap());
    assert_eq!(colours.as_flattened(), std::fs::read(sandbox.path("a.rgba")).unwrap());
}

/// Makes a folder's core multiply each dwell by max_iter, in a module and a header of the user's own.
fn add_a_multiplier(sandbox: &Sandbox) {
    sandbox.write("edited/rtl/my-width.vh", "`define WIDTH 8\n");
    let module = "`include \"my-width.vh\"\nmodule scale (input [`WIDTH-1:0] a, b, output [7:0] y);\n\
                  wire [15:0] product = a * b;\nassign y = product[15:8] ^ product[7:0];\nendmodule\n";
    sandbox.write("edited/rtl/my scale; !touch oops.v", module);
    let unit = "edited/rtl/mandelpipe_unit.v";
    sandbox.edit(unit, ".in_dwell(dwells_out_data)", ".in_dwell(scaled)");
    sandbox.edit(
        unit,
        "wire writeback_in_ready;",
        "wire writeback_in_ready; wire [7:0] scaled; scale mine (dwells_out_data, max_dwell, scaled);",
    );
}

#[test]
fn synth_measures_a_folder_as_it_stands() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate {TINY} --target ecp5-85f --out edited")).ok();
    sandbox.run("synth --rtl edited --units 2").exits(2).says("was generated with 1");
    sandbox.run("synth --rtl edited --from edited").exits(2).says("can't be given with --rtl");
    sandbox.run("synth --rtl edited/rtl").exits(2).says("it has no design.toml");
    add_a_multiplier(&sandbox);
    sandbox.shell("sed -i s/mandelpipe_relay/my_relay/ edited/rtl/*.v").ok();
    sandbox.write("edited/rtl/table.hex", "00");
    let json = sandbox.run("synth --rtl edited --json").ok().says("are used, and not table.hex").json();
    assert_eq!(
        (&json["edited"], &json["target"], &json["dsps"]),
        (&json!(true), &json!("ecp5-85f"), &json!(3))
    );
    assert!(json["blocks"]["pipes"]["each"]["dsps"] == 1 && json["blocks"].get("relay").is_none(), "{json}");
}

#[test]
#[ignore = "slow: places and routes three designs"]
fn synth_routes_a_folder_as_it_stands() {
    let sandbox = Sandbox::new();
    let design = format!("{TINY} --target ulx3s-85f --clock-mhz 50");
    sandbox.run(&format!("generate {design} --out edited")).ok();
    let generated = sandbox.json(&format!("synth {design} --route --out generated"));
    let unedited = sandbox.json("synth --rtl edited --route --out unedited");
    for key in ["luts", "ffs", "edited", "fmax_mhz", "blocks"] {
        assert!(!generated[key].is_null() && generated[key] == unedited[key], "{key}");
    }
    sandbox.shell("cmp generated/mandelpipe.bit unedited/mandelpipe.bit").ok();

    add_a_multiplier(&sandbox);
    let edited = sandbox.json("synth --rtl edited --route --out edited");
    assert!(
        number(&edited["dsps"]) > number(&unedited["dsps"]) && edited["fmax_mhz"] != unedited["fmax_mhz"]
    );
    sandbox.shell("cmp edited/mandelpipe.bit unedited/mandelpipe.bit").exits(1);

    // The folder's constraints are used, and its scripts are not.
    sandbox.shell("sed -i 's/SITE \"G2\"/SITE \"ZZ99\"/' edited/ecp5/*.lpf; echo '!touch $OLDPWD/ran' >> edited/ecp5/synth.ys").ok();
    sandbox
        .run("synth --rtl edited --route")
        .exits(3)
        .says("ZZ99")
        .says("synth.ys is not today's generated script");
}
