//! `bench --power`, on a made-up powercap folder, a stand-in for NVML, and scripts for meters.
//!
//! A measurement takes three seconds, so each test runs its cases side by side.

use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::gpu::card;
use crate::support::{Run, Sandbox, has_null, number};

const SMALL: &str = "--imageSize 64 --threads 1";

/// Runs `bench` where the only sensors are those in the sandbox.
fn bench(sandbox: &Sandbox, settings: &str, flags: &str) -> Run {
    let sensors =
        "MANDELPIPE_POWERCAP=powercap LD_LIBRARY_PATH=$PWD CAPABILITY=86 OLDEST=75 PACE=1e10 WATCHDOG=0";
    let run = sandbox.shell(&format!("{sensors} {settings} $mandelpipe bench {flags}"));
    // The stand-in for CUDA tells of every launch.
    let stderr = run.stderr.split_inclusive('\n').filter(|line| !line.starts_with("render ")).collect();
    Run { stderr, ..run }
}

fn side_by_side<const N: usize>(sandbox: &Sandbox, runs: [(&str, &str); N]) -> [Run; N] {
    thread::scope(|scope| {
        runs.map(|(settings, flags)| scope.spawn(move || bench(sandbox, settings, flags)))
            .map(|run| run.join().unwrap())
    })
}

/// Does `work` while the sandbox has two packages, of 40 and 60 W, whose counters wrap in under two seconds.
fn with_packages<T: Send>(sandbox: &Sandbox, work: impl FnOnce() -> T + Send) -> T {
    let start = Instant::now();
    let count = || {
        for (package, watts) in [(0, 40), (1, 60)] {
            let (zone, range) = (format!("powercap/intel-rapl:{package}"), watts * 1_900_000);
            let microjoules = start.elapsed().as_micros() * watts % range;
            let files = [
                ("name", format!("package-{package}")),
                ("max_energy_range_uj", range.to_string()),
                ("energy_uj", microjoules.to_string()),
            ];
            for (file, text) in files {
                // By renaming, so that none is read half written.
                sandbox.write(&format!("{zone}/next"), text + "\n");
                fs::rename(sandbox.path(&format!("{zone}/next")), sandbox.path(&format!("{zone}/{file}")))
                    .unwrap();
            }
        }
    };
    count();
    thread::scope(|scope| {
        let work = scope.spawn(work);
        while !work.is_finished() {
            thread::sleep(Duration::from_millis(10));
            count();
        }
        work.join().unwrap()
    })
}

/// A counter's watts rest on when it was read, which a busy machine blurs.
#[track_caller]
fn assert_near(watts: &Value, expected: f64) {
    assert!((0.75..1.3).contains(&(number(watts) / expected)), "{watts} W, and not {expected}");
}

/// The joules are those of the frames that were computed while the sensors were read.
#[track_caller]
fn assert_adds_up(power: &Value) {
    let [watts, seconds, frames] = ["watts", "seconds", "frames"].map(|key| number(&power[key]));
    assert!(seconds >= 2.0 && frames >= 10.0, "{power}");
    assert_eq!(power["joules_per_frame"], watts * (seconds / frames));
}

#[track_caller]
fn assert_lacks(power: &Value, part: usize, cause: &str) {
    for figures in [power, &power["parts"][part]] {
        assert_eq!(["watts", "joules_per_frame"].map(|key| figures.get(key)), [Some(&Value::Null); 2]);
    }
    assert!(power["parts"][part]["missing"].as_str().unwrap().contains(cause), "{power}");
}

#[test]
fn with_no_sensor_the_times_still_come_and_no_watts_are_made_up() {
    let sandbox = Sandbox::new();
    let cpu = |flags: &str| bench(&sandbox, "", &format!("--backend cpu --power {flags}")).ok();
    let json = cpu(&format!("{SMALL} --json")).says("no watts for the CPU: there are no RAPL").json();
    assert_lacks(&json["power"], 0, "no RAPL counters in powercap");
    assert!(number(&json["results"][0]["min"]) > 0.0 && has_null(&json["power"], "seconds"));
    cpu(SMALL).says("Power     not measured\n").says("--power-command can read a meter");
    cpu(&format!("{SMALL} --csv")).says("mandelbrot_power,\"img:64,iter:32\",W,,,,,,\n");

    let modelled = bench(&sandbox, "", "--power --sweep 32:32:64").ok().says("no watts for the FPGA");
    assert!(!modelled.stderr.contains("--power-command"), "it would be refused: {}", modelled.stderr);

    let sweep = cpu("--sweep 32:32:64");
    assert_eq!((sweep.stdout.matches(" NaN NaN\n").count(), sweep.stderr.lines().count()), (2, 1));
    assert_eq!(cpu("--sweep 32:32:64 --csv").stdout.matches(",measured,,\n").count(), 2);
    assert_eq!(sandbox.json(&format!("bench --backend cpu {SMALL}")).get("power"), None);
}

#[test]
fn a_model_never_gets_the_hosts_watts() {
    let sandbox = Sandbox::new();
    let run = with_packages(&sandbox, || bench(&sandbox, "", &format!("{SMALL} --power --json")));
    assert_lacks(&run.ok().says("no watts for the FPGA").json()["power"], 0, "only modelled");
}

#[test]
fn each_back_end_reads_its_own_sensors_and_names_one_that_is_lacking() {
    let sandbox = Sandbox::new();
    let cc = "cc -std=gnu2x -shared -fPIC -o";
    let build =
        format!("{cc} libcuda.so $tests/vendor/cuda.c && {cc} libnvidia-ml.so.1 $tests/vendor/nvml.c");
    sandbox.shell(&format!("{build} && ln -s libcuda.so libnvrtc.so")).ok();
    sandbox.write("stuck/intel-rapl:0/name", "package-0\n");
    for file in ["energy_uj", "max_energy_range_uj"] {
        sandbox.write(&format!("stuck/intel-rapl:0/{file}"), "262143328850\n");
    }
    let [cpu, gpu, hybrid] =
        ["cpu", "gpu", "hybrid"].map(|kind| format!("--backend {kind} {SMALL} --power --json"));
    let runs = [
        ("", &*cpu),
        ("SENSOR=counter", &gpu),
        ("SENSOR=gauge", &hybrid),
        ("SENSOR=gauge MANDELPIPE_POWERCAP=stuck", &hybrid),
        ("SENSOR=none", &hybrid.replace("--json", "")),
        ("SENSOR=lost", &gpu),
        ("SENSOR=hidden", &gpu),
    ];
    let [cpu, gpu, both, stuck, none, lost, hidden] =
        with_packages(&sandbox, || side_by_side(&sandbox, runs)).map(Run::ok);
    let power = |run: Run| run.json()["power"].take();

    let [cpu, gpu, both] = [cpu, gpu, both].map(power);
    [&cpu, &gpu, &both].into_iter().for_each(assert_adds_up);
    assert_near(&cpu["watts"], 100.0);
    assert_near(&gpu["watts"], 250.0);
    assert_near(&both["parts"][0]["watts"], 100.0);
    assert_eq!(both["watts"], number(&both["parts"][0]["watts"]) + 120.0);
    assert_eq!(
        [&cpu["parts"][0]["sensor"], &gpu["parts"][0]["sensor"], &both["parts"][1]["sensor"]],
        ["RAPL, 2 packages", "NVML's energy counter", "NVML's power readings"]
    );

    let stuck = power(stuck.says("no watts for the CPU: the energy counter stood still"));
    assert_lacks(&stuck, 0, "stood still");
    assert_eq!(stuck["parts"][1]["watts"], 120.0);
    none.says("no watts for the GPU: NVML can't read")
        .says("measured only in part")
        .says("gpu: not measured");
    assert_lacks(&power(lost), 0, "fell off the bus");
    assert_lacks(&power(hidden), 0, "can't find GPU-00112233-");
}

#[test]
fn a_meter_is_read_through_the_shell_in_every_mode() {
    let sandbox = Sandbox::new();
    // The first reading, which only tries the command, is far off. What it leaves running must not last.
    let script = "echo warming up >&2; sleep 99 >&2 & echo $! >> started; echo . >> \"$1\"\n\
                  [ $(wc -l < \"$1\") = 1 ] && echo 9000 || echo '42.5 W'";
    sandbox.write("my meter", script);
    let modes = [
        format!("--backend cpu {SMALL} --verify --json"),
        format!("--backend cpu {SMALL} --subdivide --csv"),
        format!("{SMALL} --json"),
        SMALL.into(),
        "--backend cpu --threads 1 --sweep 64:1:64 --csv".into(),
    ];
    let flags: [_; 5] =
        std::array::from_fn(|n| format!("{} --power-command 'sh \"my meter\" {n} | cat'", modes[n]));
    let [cpu, csv, model, text, sweep] =
        side_by_side(&sandbox, flags.each_ref().map(|flags| ("", &**flags))).map(Run::ok);

    assert_eq!(cpu.stderr, "");
    let power = &cpu.json()["power"];
    assert_adds_up(power);
    assert_eq!(
        [&power["watts"], &power["parts"][0]["sensor"]],
        [&json!(42.5), &json!("sh \"my meter\" 0 | cat")]
    );
    assert_eq!(power["parts"][0]["readings"], sandbox.read("0").lines().count() - 1);
    csv.says("mandelbrot_power,\"img:64,iter:32\",W,,42.5,,,,measured\nmandelbrot_frame_energy,");
    let sweep = sweep.says("size,ns_per_pixel,basis,watts,joules_per_frame\n64,").stdout;
    assert!(sweep.split_once(",measured,42.5,").unwrap().1.trim().parse::<f64>().unwrap() > 0.0);

    let model = model.says("only if a card is running it now").json();
    assert_eq!(model["power"]["joules_per_frame"], 42.5 * number(&model["results"][0]["median"]));
    assert!(has_null(&model["power"], "frames") && model["basis"] == "modelled");
    text.says("Power     42.5 W and 0.0").says("times the modelled").says("no frame was run");
    assert_all_ended(&sandbox);
}

/// Those whose ids are in the file `started`. One that is dead, but not yet reaped, has no command line.
#[track_caller]
fn assert_all_ended(sandbox: &Sandbox) {
    let (started, start) = (sandbox.read("started"), Instant::now());
    let is_running =
        |id| fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|line| line.starts_with(b"sleep"));
    while started.lines().any(is_running) {
        assert!(start.elapsed().as_secs() < 10, "one of these is still running: {started}");
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_meter_that_gives_no_watts_is_an_error_before_any_work() {
    let sandbox = Sandbox::new();
    let endless = "--backend cpu --size 5 --imageSize 4096 --simd scalar";
    for (command, message) in [
        ("echo 5; echo no card >&2; exit 7", "failed (exit status: 7)\n  no card"),
        ("no-such-meter", "failed (exit status: 127)"),
        ("true", "printed nothing"),
        ("echo 5 >&2", "printed nothing"),
        ("cat", "printed nothing"),
        ("echo 70.1; echo 83.5", "printed `70.1 83.5`; expected one number"),
        ("echo 83,5", "printed `83,5`; expected a decimal point"),
        ("echo 83500 mW", "the unit must be watts"),
        ("echo -3", "above 0"),
        ("echo NaN", "expected only the watts"),
        ("yes 5", "far more than one number"),
    ] {
        let script = format!("timeout 30 $mandelpipe bench {endless} --power-command '{command}'");
        let run =
            sandbox.shell(&script).exits(3).says(&format!("--power-command `{command}` ")).says(message);
        assert_eq!(run.stdout, "");
    }
    bench(&sandbox, "", "--power-command ' '").exits(2).says("--power-command is empty");
    bench(&sandbox, "", "--sweep 8:8:16 --power-command 'echo 5'").exits(2).says("needs --backend cpu");
}

#[test]
fn a_meter_that_fails_later_is_an_error_that_keeps_the_times() {
    let flags = "--backend cpu --threads 1 --sweep 8:8:16 --json --power-command 'mkdir once && echo 5'";
    let run = bench(&Sandbox::new(), "", flags).exits(3).says("error: --power-command `mkdir once");
    let json = run.json();
    let [point] = &json["sweep"].as_array().unwrap()[..] else { panic!("the sweep went on: {json}") };
    assert!(number(&point["ns_per_pixel"]) > 0.0);
    assert_lacks(&point["power"], 0, "failed (exit status: 1)");
}

#[test]
fn a_config_file_can_ask_for_power_but_cannot_run_a_command() {
    let sandbox = Sandbox::new();
    sandbox.write("power.toml", "power = true\n");
    bench(&sandbox, "", &format!("{SMALL} --config power.toml")).ok().says("Power     not measured");
    sandbox.write("meter.toml", "power = true\npower_command = 'touch ran; echo 5'\n");
    bench(&sandbox, "", "--config meter.toml")
        .exits(2)
        .says("a config file can't set it")
        .says("meter.toml:2");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn an_interrupt_ends_the_meter_and_all_that_it_started() {
    let sandbox = Sandbox::new();
    let meter = "sleep 99 & echo $! > id; mv id started; wait";
    let script = format!(
        "set -m; env --default-signal $mandelpipe bench {SMALL} --power-command '{meter}' & \
         until [ -e started ]; do kill -0 $! || exit 9; sleep 0.05; done; kill -INT $!; wait $!"
    );
    sandbox.shell(&script).exits(130);
    assert_all_ended(&sandbox);
}

#[test]
fn a_real_gpu_draws_what_nvidias_own_tool_says() {
    let Some(_) = card() else { return };
    let sandbox = Sandbox::new();
    // At the same time, so that both see whatever else the card is doing.
    let script = "export CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=0
        bench() { $mandelpipe bench --backend gpu --size 3 --json \"$@\"; }
        bench --power > own &
        bench --power-command 'nvidia-smi -i 0 --query-gpu=power.draw --format=csv,noheader' > tool && wait $!";
    sandbox.shell(script).ok();
    let [own, tool] =
        ["own", "tool"].map(|file| sandbox.read(file).parse::<Value>().unwrap()["power"].take());
    assert_adds_up(&own);
    assert_near(&own["watts"], number(&tool["watts"]));
}
