//! The control block as firmware sees it: scripts for the generated testbench, run in Icarus.

use std::io::ErrorKind;
use std::num::NonZeroUsize;

use mandelpipe::{Design, Format, Job, Layout, Memory, Scene, simulate};
use mandelpipe_hdl::registers::{self as reg, Register};

use crate::support::Sandbox;

const FLAGS: &str = "--units 2 --unroll 2 --bus-bits 64 --burst-beats 4 --addr-bits 20";

struct Firmware {
    design: Design,
    script: String,
}

impl Firmware {
    fn new(format: &str) -> Self {
        let builder = Design::builder().format(format.parse::<Format>().unwrap()).units(2).unroll(2);
        let design = builder.bus_bits(64).burst_beats(4).addr_bits(20).build().unwrap();
        let mut firmware = Self { design, script: "z 1 0 0\nm 10000 14 3\n".into() };
        firmware.write(&reg::GLOBAL_INTERRUPT, 1).write(&reg::INTERRUPT_ENABLE, reg::ON_DONE.mask());
        firmware
    }

    fn line(&mut self, line: &str) -> &mut Self {
        self.script += &format!("{line}\n");
        self
    }

    fn write(&mut self, register: &Register, value: u32) -> &mut Self {
        self.line(&format!("w {:x} {value:x} 0", register.address))
    }

    fn expect(&mut self, register: &Register, value: u32) -> &mut Self {
        self.line(&format!("r {:x} ffffffff {value:x}", register.address))
    }

    fn job(&self, size: (u32, u32)) -> Job {
        let scene =
            Scene::builder().format(self.design.format()).resolution(size).max_iter(5).build().unwrap();
        scene.job(&self.design, None).unwrap()
    }

    fn load(&mut self, job: &Job) -> &mut Self {
        job.writes(&self.design)
            .into_iter()
            .fold(self, |this, (address, value)| this.line(&format!("w {address:x} {value:x} 0")))
    }

    fn start(&mut self, size: (u32, u32)) -> &mut Self {
        self.load(&self.job(size)).write(&reg::CONTROL, reg::START.mask())
    }

    /// Waits for the interrupt, clears it, and checks how the frame ended.
    fn finish(&mut self, status: u32) -> &mut Self {
        self.line("i 1000 0 0").write(&reg::INTERRUPT_STATUS, 1).expect(&reg::STATUS, status)
    }

    /// Runs the script, then the generated one with its pixel checks, with no reset between.
    /// Gives the beats that the first part wrote.
    fn then_a_good_frame(&mut self) -> usize {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("generate --out . --format {} {FLAGS}", self.design.format())).ok();
        let good = sandbox.read("sim/script.txt");
        let first_frame =
            good.split_inclusive("c 0 0 0\n").next().unwrap().strip_prefix("z 1 0 0\n").unwrap();
        sandbox.write("sim/script.txt", format!("{}r fc 0 0\n{first_frame}", self.script));
        let run = sandbox.shell("cd sim && iverilog -g2005 -o run *.v ../rtl/*.v && vvp -n run +trace").ok();
        assert!(
            run.stdout.contains("PASS"),
            "{}",
            run.stdout.lines().filter(|l| !l.starts_with("beat")).collect::<Vec<_>>().join("\n")
        );
        run.stdout.split("read 0fc").next().unwrap().matches("beat ").count()
    }
}

const DONE_IDLE_READY: u32 = reg::DONE.mask() | reg::IDLE.mask() | reg::READY.mask();

#[test]
fn the_control_bits_follow_the_hls_protocol() {
    let mut firmware = Firmware::new("q4.8");
    firmware.expect(&reg::CONTROL, reg::IDLE.mask()).start((40, 8));
    firmware
        .expect(&reg::CONTROL, reg::READY.mask())
        .expect(&reg::CONTROL, 0)
        .expect(&reg::INTERRUPT_STATUS, 0);
    firmware.line("i 1000 0 0").expect(&reg::INTERRUPT_STATUS, 1).finish(0).expect(&reg::INTERRUPT_STATUS, 0);
    firmware
        .expect(&reg::CONTROL, reg::DONE.mask() | reg::IDLE.mask())
        .expect(&reg::CONTROL, reg::IDLE.mask());
    firmware.line("w 800 ffffffff 0\nr 800 ffffffff 0");
    assert_eq!(firmware.then_a_good_frame(), 8 * 10);
}

#[test]
fn arguments_latch_at_the_start() {
    let mut firmware = Firmware::new("q4.8");
    firmware.start((40, 8)).write(&reg::WIDTH, 0).write(&reg::HEIGHT, 1).finish(0);
    assert_eq!(firmware.then_a_good_frame(), 8 * 10);
}

#[test]
fn auto_restart_repeats_the_frame_until_it_is_cleared() {
    let mut firmware = Firmware::new("q4.8");
    firmware.load(&firmware.job((40, 8))).write(&reg::CONTROL, reg::START.mask() | reg::AUTO_RESTART.mask());
    // Clearing the bit during the second frame leaves one more start waiting.
    firmware.finish(0).write(&reg::CONTROL, 0).finish(0).finish(0).expect(&reg::CONTROL, DONE_IDLE_READY);
    assert_eq!(firmware.then_a_good_frame(), 3 * 8 * 10);
}

#[test]
fn an_abort_at_any_time_drains_the_bus_and_leaves_the_machine_usable() {
    let mut firmware = Firmware::new("q4.8");
    for delay in (0..200).step_by(23) {
        firmware.start((400, 50)).line(&format!("d {delay:x} 0 0")).write(&reg::ABORT, 1);
        firmware.finish(reg::ABORTED.mask()).expect(&reg::CONTROL, DONE_IDLE_READY);
    }
    firmware.write(&reg::ABORT, 1).expect(&reg::CONTROL, reg::IDLE.mask());
    assert!((1..50 * 100).contains(&firmware.then_a_good_frame()));
}

#[test]
fn a_reset_in_mid_frame_leaves_nothing_behind() {
    for format in ["q4.8", "f32"] {
        let mut firmware = Firmware::new(format);
        for delay in [3, 70, 300] {
            firmware.start((400, 50)).line(&format!("d {delay:x} 0 0\nz 1 0 0"));
            firmware.expect(&reg::CONTROL, reg::IDLE.mask()).expect(&reg::WIDTH, 0);
        }
        assert!(firmware.then_a_good_frame() > 0);
    }
}

#[test]
fn a_bad_response_is_reported_and_stops_auto_restart() {
    let mut firmware = Firmware::new("q4.8");
    for response in [2, 3] {
        firmware.line(&format!("b 3 {response} 0"));
        firmware.load(&firmware.job((16, 4)));
        firmware.write(&reg::CONTROL, reg::START.mask() | reg::AUTO_RESTART.mask());
        firmware.finish(reg::BAD_RESPONSE.mask()).expect(&reg::CONTROL, DONE_IDLE_READY);
    }
    assert_eq!(firmware.then_a_good_frame(), 2 * 16);
}

#[test]
fn illegal_arguments_write_nothing() {
    let spoilers: [fn(&mut Job); 16] = [
        |job| job.width = 0,
        |job| job.height = 0,
        |job| (job.width, job.height, job.layout.stride) = (65_537, 1, 1 << 18),
        |job| job.height = 65_537,
        |job| job.height = 1 << 31 | 1,
        |job| job.max_iter = 65_536,
        |job| job.layout.base = 4,
        |job| job.layout.base = 1 << 40,
        |job| job.layout.stride = 20,
        |job| job.layout.stride = 8,
        |job| job.layout = Layout { base: (1 << 20) - 3 * 16 + 8, stride: 16 },
        |job| job.layout.stride = 1 << 31,
        |job| job.offset[1] = 65_536,
        |job| job.anchor[0] = f32::NAN.to_bits().into(),
        |job| job.julia = Some([0u8.into(), f32::NEG_INFINITY.to_bits().into()]),
        |job| job.limit = 0u8.into(),
    ];
    let mut firmware = Firmware::new("f32");
    firmware.line("m 10000 0 0");
    for spoil in spoilers {
        let mut job = firmware.job((8, 3));
        spoil(&mut job);
        let modelled = simulate(&firmware.design, &job, Memory::unlimited(0), NonZeroUsize::MIN, &|_| ());
        assert_eq!(modelled.unwrap_err().kind(), ErrorKind::InvalidInput, "{job:?}");
        firmware.load(&job).write(&reg::CONTROL, reg::START.mask()).finish(reg::ILLEGAL.mask());
    }
    assert_eq!(firmware.then_a_good_frame(), 0);
}

#[test]
fn a_write_changes_only_the_strobed_bytes() {
    let mut circuit =
        mandelpipe_hdl::Hierarchy::core(&Design::builder().units(1).unroll(1).build().unwrap()).circuit();
    let mut clock = |inputs: &[(&str, u32)]| {
        inputs.iter().for_each(|&(name, value)| circuit.set(circuit.pin(name), value));
        circuit.tick();
        circuit.get(circuit.pin("s_axi_rdata"))
    };
    clock(&[
        ("s_axi_bready", 1),
        ("s_axi_awaddr", reg::STRIDE.address),
        ("s_axi_araddr", reg::STRIDE.address),
    ]);
    for (data, strobe) in [(0x1122_3344, 0b1111), (0xaabb_ccdd, 0b0101)] {
        clock(&[
            ("aresetn", 1),
            ("s_axi_awvalid", 1),
            ("s_axi_wvalid", 1),
            ("s_axi_wdata", data),
            ("s_axi_wstrb", strobe),
        ]);
        (0..4).for_each(|_| _ = clock(&[("s_axi_awvalid", 0), ("s_axi_wvalid", 0)]));
    }
    assert_eq!((0..4).map(|_| clock(&[("s_axi_arvalid", 1)])).last(), Some(0x11bb_33dd));
}

/// The script lines that read the low and the high word of CYCLES.
fn cycles_reads() -> [String; 2] {
    [0, 4].map(|word| format!("r {:x} 0 0", reg::CYCLES.address + word))
}

/// The words of CYCLES that the firmware reads from a counter that starts 32 short of 2³².
fn words_near_a_carry(firmware: &Firmware) -> Vec<u64> {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --out . --format q4.8 {FLAGS}")).ok();
    sandbox.edit("rtl/mandelpipe_control.v", "cycles <= 64'd0", "cycles <= 64'hffffffe0");
    sandbox.write("sim/script.txt", &firmware.script);
    let run = "cd sim && iverilog -g2005 -o run *.v ../rtl/*.v && vvp -n run +trace | grep 'read 0c[8c]'";
    let words = sandbox.shell(run).ok().stdout;
    words.lines().map(|line| u64::from_str_radix(&line[9..], 16).unwrap()).collect()
}

#[test]
fn the_two_words_of_cycles_are_of_one_moment() {
    let ([low, high], mut firmware) = (cycles_reads(), Firmware::new("q4.8"));
    firmware.line("m 10000 0 0");
    for delay in 0..30 {
        firmware.start((400, 50)).line(&format!("{low}\n{high}\nd {delay:x} 0 0\n{low}\nd 8 0 0\n{high}"));
        firmware.write(&reg::ABORT, 1).line("i 1000 0 0").write(&reg::INTERRUPT_STATUS, 1);
    }
    // Software that has only glanced at the low word may still ask for the high one first, later.
    firmware.start((40, 2)).line(&low).finish(0).line(&high);

    let words = words_near_a_carry(&firmware);
    let (pairs, glance) = words.split_at(120);
    let counts: Vec<_> = pairs.chunks(4).map(|two| two[3] << 32 | two[2]).collect();
    assert!(counts[0] < 1 << 32 && counts[29] > 1 << 32, "{counts:x?}");
    assert!(counts.windows(2).all(|pair| pair[1] == pair[0] + 1), "{counts:x?}");
    assert!(glance[0] > 1 << 31 && glance[1] == 1, "{glance:x?}");
}

#[test]
fn polling_cycles_high_word_first_never_gets_an_old_word() {
    let ([low, high], mut firmware) = (cycles_reads(), Firmware::new("q4.8"));
    firmware.line("m 10000 0 0").start((400, 50)).line(&format!("{high}\n{low}\nd 80 0 0\n{high}\n{low}"));
    firmware.write(&reg::ABORT, 1).line("i 1000 0 0");
    let words = words_near_a_carry(&firmware);
    assert!(matches!(words[..], [0, 0xffff_ffe0..=0xffff_ffff, 1, 0..0x100]), "{words:x?}");
}
