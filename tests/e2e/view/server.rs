//! The command and its server, with no browser.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use mandelpipe::command::ViewRequest;
use serde_json::{Value, json};

use crate::support::{Sandbox, binary};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// Days of work: every pixel of this Julia set reaches max_iter, and no short cut knows it.
const ENDLESS: &str = "julia=-0.1,0.1&span=0.1&format=q4.60&max-iter=1000000&resolution=4000x4000";
/// Seconds of work for each pixel: beside the cusp, an orbit neither escapes nor repeats.
const LONG_ORBITS: &str = "center=0.25,0&span=1e-100&max-iter=16777216&resolution=4000x4000";

/// A running `view`. It stops when it is dropped.
struct Served {
    process: Child,
    /// As in a Host header.
    host: String,
}

impl Served {
    fn start(sandbox: &Sandbox, flags: &str) -> Self {
        Self::of(sandbox.command(binary()), &format!("--no-open --http-port 0 {flags}"))
    }

    fn of(mut command: Command, flags: &str) -> Self {
        let command = command.arg("view").arg("--quiet").args(flags.split_whitespace());
        let mut served =
            Self { process: command.stdout(Stdio::piped()).spawn().unwrap(), host: String::new() };
        let line = BufReader::new(served.process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let port = line.strip_prefix("http://127.0.0.1:").and_then(|rest| rest.strip_suffix('/'));
        served.host = format!("127.0.0.1:{}", port.expect("the first line is the address"));
        served
    }

    fn send(&self, line: &str, headers: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        write!(stream, "{line} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n").unwrap();
        stream
    }

    fn ask(&self, target: &str) -> TcpStream {
        self.send(&format!("GET {target}"), &format!("Host: {}\r\n", self.host))
    }

    #[track_caller]
    fn get(&self, target: &str) -> Vec<u8> {
        let (status, body) = reply(self.ask(target));
        assert_eq!(status, 200, "{target}: {}", String::from_utf8_lossy(&body));
        body
    }

    fn json(&self, target: &str) -> Value {
        serde_json::from_slice(&self.get(target)).unwrap()
    }

    /// Its time on the processor so far, in the kernel's ticks.
    fn ticks(&self) -> u64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.process.id())).unwrap();
        stat.split(' ').nth(13).unwrap().parse().unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// The status and the body.
fn reply(mut stream: TcpStream) -> (u16, Vec<u8>) {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).unwrap();
    let head = bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap();
    (String::from_utf8_lossy(&bytes[9..12]).parse().unwrap(), bytes.split_off(head + 4))
}

#[track_caller]
fn assert_refused(stream: TcpStream, expected: u16, words: &str) {
    let (status, body) = reply(stream);
    let message = String::from_utf8_lossy(&body);
    assert!(status == expected && message.contains(words), "expected `{words}`: {status} {message:.200}");
}

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never came about");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_bad_start_is_refused_before_anything_is_served() {
    let sandbox = Sandbox::new();
    let view = |flags: &str| {
        sandbox.shell(&format!(
            "CUDA_VISIBLE_DEVICES= timeout 60 $mandelpipe view --no-open --http-port 0 {flags}"
        ))
    };
    view("--resolution 8193x10").exits(2).says("--resolution 8193x10: the page draws at most 8192");
    view("--http-port 65536").exits(2).says("from 0 to 65535");
    view("--radius 1").exits(2).says("--radius 1.0: must be 2 to");
    view("--target nowhere").exits(2).says("--target nowhere: expected");
    view("--backend hybrid").exits(2).says("possible values: cpu, gpu, board");
    view("--backend board").exits(2).says("--backend board needs --serial");
    view("--backend gpu").exits(3).says("can't use a GPU");
    view("--serial no-such-port").exits(3).says("can't open the serial port no-such-port");
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    view(&format!("--http-port {}", address.port())).exits(3).says(&format!("can't listen on {address}"));
}

#[test]
fn a_browser_is_started_unless_the_flag_says_no() {
    let sandbox = Sandbox::new();
    sandbox.write("xdg-open", "#!/bin/sh\necho \"$1\" >> opened\n");
    sandbox.write("opened", "");
    sandbox.shell("chmod +x xdg-open").ok();
    let start = |flags| {
        let mut command = sandbox.command(binary());
        command.env("PATH", sandbox.path(""));
        Served::of(command, flags)
    };
    // Neither names a port, so at least one of them finds the usual one taken.
    let [silent, opening] = ["--no-open", ""].map(start);
    wait_until(|| sandbox.read("opened").contains(&opening.host));
    silent.get("/");
    assert_eq!(sandbox.read("opened"), format!("http://{}/\n", opening.host));
}

#[test]
fn only_our_own_page_is_served() {
    let served = Served::start(&Sandbox::new(), "");
    let (ours, port) = (format!("Host: {}\r\n", served.host), served.host.split_once(':').unwrap().1);
    let get = |headers: &str| served.send("GET /pixels?resolution=2x2", headers);
    for host in
        [&format!("example.org:{port}"), &format!("localhost.example.org:{port}"), "127.0.0.1:1", "localhost"]
    {
        assert_refused(get(&format!("Host: {host}\r\n")), 403, "the Host must be 127.0.0.1:");
        assert_refused(get(&format!("{ours}Origin: http://{host}\r\n")), 403, "the Origin must be");
    }
    assert_refused(get(""), 403, "the Host must be");
    assert_refused(get(&format!("{ours}Host: example.org\r\n")), 403, "the Host must be");
    assert_refused(get(&format!("{ours}Origin: null\r\n")), 403, "the Origin must be");
    for site in ["cross-site", "same-site"] {
        let headers = format!("{ours}Sec-Fetch-Site: {site}\r\n");
        assert_refused(get(&headers), 403, "another site's page");
        assert_eq!(reply(served.send("GET /", &headers)).0, 200, "a link to the page works");
    }
    assert_refused(served.send("POST /pixels", &ours), 405, "only GET");
    assert_eq!(reply(get(&format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}\r\n"))).0, 200);

    let mut page = String::new();
    served.ask("/").read_to_string(&mut page).unwrap();
    assert!(page.contains("content-security-policy: default-src 'self';"), "{page}");
}

#[test]
fn a_bad_value_or_an_oversized_frame_is_refused_with_its_reason() {
    let served = Served::start(&Sandbox::new(), "");
    for (query, words) in [
        ("resolution=8193x1", "--resolution 8193x1: the page draws at most 8192 pixels a side"),
        ("resolution=4097x4096", "and 16777216 in all"),
        ("resolution=0x4", "each side must be 1 to"),
        ("resolution=64", "expected WIDTHxHEIGHT"),
        ("center=nan,0", "--center nan,0: expected two finite numbers"),
        ("span=-1", "--span -1.0: must be above 0"),
        ("span=30&format=q4.8", "every pixel must lie in [-8, 8)"),
        ("max-iter=16777217", "from 0 to 16777216"),
        ("max-iter=-1", "--max-iter -1: expected a whole number"),
        ("format=f16", "--format f16: "),
        ("backend=hybrid", "expected one of: cpu, gpu, board"),
        ("resolution=4x4&rows=3,2", "within the frame's 4"),
        ("rows=0,0", "a count of rows"),
        ("rows=4294967295,1", "a count of rows"),
        ("span=1&span=2", "duplicate field `span`"),
    ] {
        for path in ["scene", "preview", "pixels", "picture.png", "forecast", "differences"] {
            assert_refused(served.ask(&format!("/{path}?{query}")), 400, words);
        }
    }
    assert_refused(served.ask(&format!("/forecast?{ENDLESS}&units=257")), 400, "--units 257");
    assert_refused(served.ask(&format!("/pixels?span=1.{}", "0".repeat(4096))), 414, "at most 4096 bytes");
    assert_eq!(served.get("/pixels?resolution=8192x1").len(), 4 * 8192);
}

#[test]
fn no_request_reads_or_writes_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.toml", mandelpipe::Target::named("arty-a7-35").unwrap().text());
    sandbox.write("notes.js", "");
    let served = Served::start(&sandbox, "--target mine.toml");
    fs::remove_file(sandbox.path("mine.toml")).unwrap();
    assert!(served.json("/forecast?resolution=8x8")["target"].as_str().unwrap().contains("xc7a35t"));
    served.get("/picture.png?resolution=8x8");
    for path in ["/notes.js", "/../notes.js"] {
        assert_refused(served.ask(path), 404, "no such page");
    }
    for key in ["output", "config", "target", "serial", "baud"] {
        assert_refused(
            served.ask(&format!("/picture.png?{key}=notes.js")),
            400,
            &format!("unknown field `{key}`"),
        );
    }
    assert_eq!(sandbox.list(""), ["notes.js"]);
}

#[test]
fn work_ends_when_its_client_hangs_up() {
    let served = Served::start(&Sandbox::new(), "--threads 1");
    let targets = ["preview", "pixels", "picture.png", "forecast", "differences"]
        .map(|path| format!("/{path}?{ENDLESS}"));
    let long_orbits =
        [format!("/pixels?{LONG_ORBITS}&format=q4.508"), format!("/scene?{LONG_ORBITS}&format=auto")];
    for target in targets.iter().chain(&long_orbits) {
        let (before, stream) = (served.ticks(), served.ask(target));
        wait_until(|| served.ticks() > before + 10);
        drop(stream);
        let cancelled = served.ticks();
        wait_until(|| {
            let before = served.ticks();
            std::thread::sleep(Duration::from_millis(200));
            served.ticks() == before
        });
        // A tick is 10 ms of the processor's time, which other programs' load doesn't stretch.
        assert!(served.ticks() - cancelled <= 20, "{target}");
    }
}

#[test]
fn a_slow_request_holds_up_no_other() {
    let served = Served::start(&Sandbox::new(), "--threads 1");
    let (before, _slow) = (served.ticks(), served.ask(&format!("/picture.png?{LONG_ORBITS}&format=q4.508")));
    wait_until(|| served.ticks() > before + 10);
    assert_eq!(served.get("/pixels?resolution=8x8").len(), 4 * 64);
}

#[test]
fn the_format_and_max_iter_are_auto_unless_something_gives_them() {
    let sandbox = Sandbox::new();
    let opening = |flags: &str| {
        let view = Served::start(&sandbox, flags).json("/opening")["view"].take();
        format!("{} {}", view["format"].as_str().unwrap(), view["max-iter"].as_str().unwrap())
    };
    assert_eq!(opening(""), "auto auto");
    assert_eq!(opening("--format f32 --max-iter 70"), "f32 70");
    assert_eq!(opening("--schedule line --unroll 40"), "auto 40");
    assert!(!opening("--preset altis-5").contains("auto"));
    for (flags, format) in [
        ("--format auto", "auto"),
        ("--format auto --span 1e-9", "auto"),
        ("--format auto --span 1e-30", "auto"),
        // `auto` chose this when it took 12 bits below a pixel.
        ("--format q4.116 --span 1e-30", "auto"),
        ("--format q4.14", "q4.14"),
        ("--format f64", "f64"),
        ("--format f32 --span 1e-9", "f32"),
    ] {
        sandbox
            .shell(&format!(
                "$mandelpipe render --center 0,1 --resolution 16x16 --max-iter 300 {flags} -o p.png"
            ))
            .ok();
        assert_eq!(opening("--location p.png"), format!("{format} 300"), "{flags}");
    }
    assert_eq!(opening("--location p.png --format f64 --max-iter auto"), "f64 auto");
}

#[test]
fn a_png_is_renders_whatever_was_drawn_before_it() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    // This max_iter cuts each row into runs.
    let view = |center: &str| format!("resolution=150x40&max-iter=60000&span=0.5&center={center}");
    let is_renders = |center: &str| {
        let command = served.json(&format!("/scene?{}", view(center)))["command"].take();
        sandbox.shell(&format!("${}", command.as_str().unwrap())).ok();
        served.get(&format!("/picture.png?{}", view(center)))
            == fs::read(sandbox.path("mandelpipe.png")).unwrap()
    };
    for rows in ["10,30", "0,15"] {
        served.get(&format!("/pixels?{}&rows={rows}", view("-0.5,0.6")));
        assert!(is_renders("-0.5,0.6") && is_renders("0.3,0.5"), "after rows {rows}");
    }
}

#[test]
fn the_first_view_is_the_part_of_the_plane_that_the_flags_choose() {
    let opening = |flags: &str| {
        let opening = Served::start(&Sandbox::new(), flags).json("/opening");
        let view = &opening["view"];
        json!([view["center"], view["span"], opening["least_height"], view["resolution"], view["radius"]])
    };
    assert_eq!(opening(""), json!(["-0.75,0.0", null, null, null, null]));
    assert_eq!(opening("--resolution 64x16"), json!(["-0.75,0.0", null, null, "64x16", null]));
    assert_eq!(opening("--preset altis-5"), json!(["-0.5,0.0", "2.0", 2.0, null, "4"]));
    assert_eq!(opening("--center 0.1,0.7 --span 1e-9"), json!(["0.1,0.7", "1e-9", null, null, null]));
    let crop = "--resolution 64x64 --center 0,0 --span 4 --crop 32,0,32,16";
    assert_eq!(opening(crop), json!(["1.0,1.5", "2.0", null, "32x16", null]));
}

/// The stand-in's dwells are all 0, which shows that the pixels are the card's.
#[test]
fn a_gpu_draws_when_a_request_chooses_it() {
    let sandbox = Sandbox::new();
    sandbox
        .shell(
            "cc -std=gnu2x -shared -fPIC -o libcuda.so $tests/vendor/cuda.c && ln -s libcuda.so libnvrtc.so",
        )
        .ok();
    let mut command = sandbox.command(binary());
    command.envs([("CAPABILITY", "86"), ("OLDEST", "75"), ("PACE", "1e10"), ("WATCHDOG", "1")]);
    command.env("LD_LIBRARY_PATH", sandbox.path("")).stderr(Stdio::null());
    let served = Served::of(command, "--no-open --http-port 0");
    let scene = served.json("/scene?backend=gpu");
    assert!(
        scene["device"] == "Stand-in" && scene["command"].as_str().unwrap().contains("--backend gpu"),
        "{scene}"
    );
    let is_flat = |backend: &str| {
        served.get(&format!("/pixels?resolution=100x200&palette=gray&backend={backend}"))
            == [1, 1, 1, 255].repeat(20_000)
    };
    assert!(is_flat("gpu") && !is_flat("cpu"));
}

#[test]
fn a_program_serves_until_it_drops_the_viewer() {
    let mut request = ViewRequest::default();
    request.http_port = Some(0);
    let viewer = request.start().unwrap();
    assert_eq!(serde_json::to_value(&viewer).unwrap(), json!({ "address": viewer.address() }));
    let host = viewer.address().trim_start_matches("http://").trim_end_matches('/').to_string();
    let mut stream = TcpStream::connect(&host).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    write!(
        stream,
        "GET /scene HTTP/1.1\r\nHost: {host}\r\n\r\nGET /pixels?{ENDLESS} HTTP/1.1\r\nHost: {host}\r\n\r\n"
    )
    .unwrap();
    let mut status = [0; 12];
    stream.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
    drop(viewer);
    stream.read_to_end(&mut Vec::new()).expect("the server closes its connections");
}
