//! `generate` and the folder that it keeps.

use crate::support::{Run, Sandbox, binary};

#[test]
fn a_new_design_replaces_the_old_one_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out design --format f32").ok();
    sandbox.write("design/rtl/notes.txt", "mine");
    sandbox.run("generate --out design --format q4.14").ok();
    sandbox.run("generate --out fresh --format q4.14").ok();
    assert_eq!(sandbox.shell("diff -r design fresh").stdout, "Only in design/rtl: notes.txt\n");
}

#[test]
fn edited_and_foreign_files_are_kept_unless_forced() {
    // The first stays in the new design, and the second would be deleted.
    for name in ["rtl/mandelpipe.v", "rtl/mandelpipe_f32_add.v", "design.toml"] {
        let sandbox = Sandbox::new();
        sandbox.run("generate --out design").ok();
        sandbox.shell(&format!("echo >>design/{name}; cp -r design before")).ok();
        sandbox
            .run("generate --out design --format q4.14")
            .exits(2)
            .says(&format!("{name} was edited"))
            .says("--force");
        sandbox.shell("diff -r design before").ok();
        sandbox.run("generate --out design --format q4.14 --force").ok();
        sandbox.shell("$mandelpipe generate --out fresh --format q4.14 && diff -r design fresh").ok();
    }
    let sandbox = Sandbox::new();
    sandbox.write("design/design.toml", "mine");
    sandbox.run("generate --out design").exits(2).says("design.toml was not written by mandelpipe");
    assert_eq!(sandbox.list("design"), ["design.toml"]);
}

#[test]
fn a_manifest_cannot_reach_outside_its_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("precious", "mine");
    sandbox.shell("mkdir design; cd design; sha256sum ../precious $OLDPWD/precious >.mandelpipe.sha256").ok();
    sandbox.run("generate --out design --force").ok();
    assert_eq!(sandbox.read("precious"), "mine");
}

#[test]
fn design_toml_makes_the_same_design_again() {
    let sandbox = Sandbox::new();
    let flags =
        "--format q4.21 --units 3 --unroll 7 --schedule line --partition block --dwell-bits 8 --tiling ecp5";
    sandbox.run(&format!("generate --out first {flags}")).ok();
    sandbox.run("generate --out second --config first/design.toml").ok();
    sandbox.shell("diff -r first second").ok();
    insta::assert_snapshot!(sandbox.read("first/design.toml"));
}

#[test]
fn verify_takes_the_design_from_a_folder_with_any_name() {
    let sandbox = Sandbox::new();
    let run = |args: &str| Run::of(sandbox.command(binary()).args(args.split(' ')).arg("my désign $x"));
    run("generate --format q4.8 --units 1 --unroll 1 --schedule line --out")
        .ok()
        .says("--rtl 'my désign $x'");
    run("verify --resolution 9x5 --units 1 --rtl")
        .ok()
        .says("1 x 1 line, q4.8")
        .says("max_iter 1")
        .says("the Verilog, in Verilator");
    run("verify --units 2 --rtl")
        .exits(2)
        .says("--units 2: my désign $x/design.toml says that the Verilog was generated with 1");
    run("verify --max-iter 2 --rtl").exits(2).says("does at most 1 iterations");
    sandbox.edit("my désign $x/design.toml", "units = 1", "units = 2");
    run("verify --resolution 9x5 --simulator icarus --rtl")
        .exits(1)
        .says("by its SHAPE register, the Verilog is not");
    sandbox.run("verify --rtl nowhere").exits(2).says("no design.toml");
}

#[test]
fn the_largest_design_generates() {
    let sandbox = Sandbox::new();
    let flags = "--format f64 --pipe-depth 65536 --bus-bits 1024 --dwell-bits 8";
    sandbox.run(&format!("generate --out . --units 256 --unroll 1024 {flags}")).ok();
    assert!(sandbox.read("rtl/mandelpipe.v").contains("mandelpipe_unit unit255 ("));
    // A small design with a tree of arbiters has every kind of module that this has.
    sandbox.run(&format!("generate --out small --units 32 --unroll 1 {flags}")).ok();
    assert_eq!(sandbox.list("rtl").len(), sandbox.list("small/rtl").len());
}

#[test]
fn the_readme_says_how_to_make_the_whole_folder_again() {
    for scene in
        ["--preset julia --crop 1,2,3,4 --inclusive", "--view -1,-1,0.1,1 --radius 3 --base 64 --stride 4096"]
    {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("generate --out first --target de10-nano --units 1 {scene}")).ok();
        let again = "mkdir second; cd second; cp ../first/design.toml .; \
                     eval \"\\$$(grep '^mandelpipe generate' ../first/README.md)\"; diff -r . ../first";
        sandbox.shell(again).ok();
    }
}

#[test]
fn a_cut_scene_a_removed_file_and_an_outdated_bitstream_are_told_of() {
    let sandbox = Sandbox::new();
    let generate =
        |flags: &str| sandbox.run(&format!("generate --out . --target ulx3s-85f --format q4.8 {flags}")).ok();
    generate("--schedule line --resolution 8x8").says("Scene     Mandelbrot, 8x8, q4.8, max_iter 4");
    sandbox.write("mandelpipe.bit", "built");
    assert_eq!(generate("--schedule line").says("Removed   firmware/mandelpipe_scene.h").stderr, "");
    generate("--schedule ring").says("warning: ./mandelpipe.bit is older than this design");
    assert_eq!(sandbox.read("mandelpipe.bit"), "built");
}

#[test]
fn a_folder_that_was_checked_out_with_crlf_works_as_with_lf() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --out . --target ulx3s-85f --format q4.8 --units 1 --unroll 1").ok();
    sandbox.shell(r"find . -type f | xargs sed -i 's/$/\r/'").ok();

    sandbox.shell("cd sim && iverilog -g2005 -o ../run *.v ../rtl/*.v && vvp -n ../run").ok().says("PASS");
    sandbox.run("verify --rtl . --simulator icarus --resolution 4x4").ok().says("the Verilog, in Icarus");
    // The tools only say that they were reached, and with what.
    for tool in ["yosys", "nextpnr-ecp5", "ecppack"] {
        sandbox.write(
            &format!("bin/{tool}"),
            "#!/bin/sh\necho \"$*\"; touch ecp5/out/nextpnr.log ecp5/out/mandelpipe.bit\n",
        );
    }
    let built =
        sandbox.shell("chmod +x bin/*; PATH=$PWD/bin:$PATH sh ecp5/build.sh --seed 7").ok().says("--seed 7");
    assert!(built.stderr.is_empty() && !built.stdout.contains('\r'), "{built:?}");

    assert_eq!(sandbox.run("generate --config design.toml --out .").ok().stderr, "");
    sandbox.shell(r"sed -i 's/$/\r/' rtl/*; echo >>rtl/mandelpipe.v").ok();
    let refused = sandbox.run("generate --config design.toml --out . --units 2").exits(2);
    assert_eq!(refused.says("rtl/mandelpipe.v was edited").stderr.matches("was edited").count(), 1);
    sandbox.shell("rm rtl/mandelpipe.v; $mandelpipe generate --config design.toml --out . --units 2").ok();
}

#[test]
fn the_next_commands_work_whatever_the_names() {
    let sandbox = Sandbox::new();
    let target = "$tests/../constraints/targets/zcu104.toml";
    for name in ["-dash", "-", "two\nlines", "it's"] {
        let generate =
            ["generate", "--format=q4.8", "--units=1", "--target=zcu104", &format!("--out={name}")];
        let told = Run::of(sandbox.command(binary()).args(generate)).ok().stdout;
        let (verify, build) = told.split_once("Next").unwrap().1.trim().split_once('\n').unwrap();
        let verify = format!("${verify} --simulator icarus --resolution 2x2 --max-iter 2");
        sandbox.shell(&format!("vivado() {{ test -f $4; }}; {verify} && {build}")).ok();
    }
    sandbox.shell(&format!("cp {target} ./-part.toml")).ok();
    let json = sandbox
        .json("explore --target=-part.toml --resolution 8x8 --format q4.8 --max-dsps 6 --clock-mhz 5000");
    sandbox.shell(&format!("${}", json["generate"].as_str().unwrap())).ok();
}
