//! The core as a block of a rust-hdl design, and `docs/guides/rust-hdl.md`.

use mandelpipe::block::rust_hdl::prelude::*;
use mandelpipe::block::{AxiLiteSlave, AxiMaster, MemoryCore, StreamCore};
use mandelpipe::{BigUint, Design, DesignBuilder, Format, FramePort, Layout, Name, Scene, registers};

use crate::docs::blocks;
use crate::golden::{is_golden, printed_dwells};
use crate::support::{Run, Sandbox, binary};

const PAGE: &str = "docs/guides/rust-hdl.md";

#[test]
fn the_example_gives_golden_pixels_in_rust_hdls_simulator_and_as_verilog() {
    let sandbox = Sandbox::new();
    let session = blocks(PAGE, "console").remove(0);
    let (command, output) = session.split_once('\n').unwrap();
    let folder = command.strip_prefix("$ cargo run --release --example rust_hdl -- ").unwrap();
    // `cargo test` builds the examples too.
    let example = binary().with_file_name("examples/rust_hdl");
    assert_eq!(Run::of(sandbox.command(example).arg(folder)).ok().stdout, output);
    let scene = "--resolution 64x64 --view -4,-4,4,4 --radius 4 --max-iter 20 --format f32";
    is_golden(&sandbox, &format!("{folder}/frame.raw"), scene);

    // rust-hdl prints each of the example's literals with 32 bits.
    sandbox.shell(&format!("verilator --lint-only -Wno-WIDTH --top-module top {folder}/top.v")).ok();
    let sources = format!("$tests/integration/rust_hdl_example.v {folder}/top.v");
    let run =
        sandbox.shell(&format!("iverilog -g2005 -DMANDELPIPE_ASSERTIONS -o run {sources} && vvp -n run"));
    sandbox.write("verilog.raw", printed_dwells(&run.ok()));
    is_golden(&sandbox, "verilog.raw", scene);
}

#[test]
fn the_guides_code_is_the_examples() {
    let example: Vec<_> = include_str!("../../host/examples/rust_hdl.rs").lines().map(str::trim).collect();
    let code = blocks(PAGE, "rust").concat();
    assert!(code.lines().count() > 10);
    for line in code.lines().map(str::trim).filter(|line| *line != "// ...") {
        assert!(example.contains(&line), "{line}");
    }
}

/// Passes the ports of a core with a wide bus up to the test.
#[derive(LogicBlock)]
struct Holder {
    pub clock: Signal<In, Clock>,
    pub resetn: Signal<In, Bit>,
    pub control: AxiLiteSlave,
    pub memory: AxiMaster<20, 256, 32>,
    fractal: MemoryCore<20, 256, 32>,
}

impl Logic for Holder {
    #[hdl_gen]
    fn update(&mut self) {
        self.fractal.aclk.next = self.clock.val();
        self.fractal.aresetn.next = self.resetn.val();
        AxiLiteSlave::link(&mut self.control, &mut self.fractal.s_axi);
        AxiMaster::<20, 256, 32>::link(&mut self.memory, &mut self.fractal.m_axi);
    }
}

impl Holder {
    fn new(design: &Design) -> Self {
        let (clock, resetn, control, memory) = Default::default();
        let mut holder = Self { clock, resetn, control, memory, fractal: MemoryCore::new(design).unwrap() };
        holder.connect_all();
        holder
    }

    fn settle(&mut self) {
        assert!(simulate(self, 10));
    }

    fn tick(&mut self) {
        for level in [false, true] {
            self.clock.next = level.into();
            self.settle();
        }
    }

    /// The core takes an address and a word at once when it has no other write.
    fn write(&mut self, address: u32, word: u32) {
        let port = &mut self.control;
        (port.awaddr.next, port.wdata.next, port.wstrb.next) = (address.to_bits(), word.to_bits(), 15.into());
        (port.awvalid.next, port.wvalid.next, port.bready.next) = (true, true, true);
        self.tick();
        (self.control.awvalid.next, self.control.wvalid.next) = (false, false);
        assert!((0..10).any(|_| {
            self.tick();
            self.control.bvalid.val()
        }));
    }

    /// Takes one burst into `bytes`, and answers it.
    fn take_burst(&mut self, bytes: &mut [u8]) {
        let start = self.memory.awaddr.val().index();
        self.memory.awready.next = true;
        self.tick();
        (self.memory.awready.next, self.memory.wready.next) = (false, true);
        let mut beats = bytes[start..].chunks_mut(32);
        let has_ended = (0..1000).any(|_| {
            self.settle();
            let (is_valid, is_last) = (self.memory.wvalid.val(), self.memory.wlast.val());
            if is_valid {
                let data = BigUint::from(self.memory.wdata.val()).to_bytes_le();
                beats.next().unwrap()[..data.len()].copy_from_slice(&data);
            }
            self.tick();
            is_valid && is_last
        });
        assert!(has_ended);
        (self.memory.wready.next, self.memory.bvalid.next) = (false, true);
        self.tick();
        self.memory.bvalid.next = false;
    }
}

fn held(name: &str, fraction: u32) -> DesignBuilder {
    let design =
        Design::builder().name(name.parse::<Name>().unwrap()).format(Format::fixed(fraction).unwrap());
    design.units(1).unroll(1).addr_bits(20).bus_bits(256).dwell_bits(32)
}

#[test]
fn a_wide_core_writes_golden_pixels_to_memory() {
    let design = held("deep", 100).build().unwrap();
    let scene =
        Scene::builder().resolution((31, 17)).format(design.format()).julia([-0.8, 0.156]).radius(2.1);
    let scene = scene.max_iter(256).center([0.0, 0.0]).span(3.2).build().unwrap();
    let job = scene.job(&design, Some(Layout { base: 0x8_0000, stride: 160 })).unwrap();
    let mut top = Holder::new(&design);
    top.tick();
    top.resetn.next = true;
    let start = [registers::GLOBAL_INTERRUPT, registers::INTERRUPT_ENABLE, registers::CONTROL];
    for (address, word) in job.writes(&design).into_iter().chain(start.map(|register| (register.address, 1)))
    {
        top.write(address, word);
    }
    let mut memory = vec![0; 1 << 20];
    let has_ended = (0..100_000).any(|_| {
        if top.memory.awvalid.val() {
            top.take_burst(&mut memory)
        } else {
            top.tick()
        }
        top.fractal.irq.val()
    });
    assert!(has_ended);

    let sandbox = Sandbox::new();
    let rows = memory[0x8_0000..].chunks(160).take(17);
    sandbox.write("frame.raw", Vec::from_iter(rows.flat_map(|row| row[..4 * 31].to_vec())));
    let flags = "--resolution 31x17 --format q4.100 --julia -0.8,0.156 --radius 2.1 --max-iter 256 --center 0,0 --span 3.2";
    is_golden(&sandbox, "frame.raw", flags);
}

#[test]
fn cores_share_their_modules_only_if_they_are_the_same() {
    let sandbox = Sandbox::new();
    let compile = |cores: [(&str, u32); 2]| {
        let holders = cores.map(|(name, fraction)| Holder::new(&held(name, fraction).build().unwrap()));
        sandbox.write("top.v", generate_verilog_unchecked(&TopWrap::new(holders)));
        sandbox.shell("iverilog -g2005 -o run top.v && verilator --lint-only --top-module top top.v")
    };
    compile([("twin", 8), ("twin", 8)]).ok();
    compile([("left", 8), ("right", 9)]).ok();
    assert_ne!(compile([("twin", 8), ("twin", 9)]).says("already been declared").code, Some(0));
}

#[test]
fn a_block_of_the_wrong_type_is_refused_and_the_right_one_is_named() {
    let memory = Design::builder().addr_bits(32).bus_bits(64).build().unwrap();
    let stream = Design::builder().port(FramePort::Stream).bus_bits(128).build().unwrap();
    let (for_memory, for_stream) = ("MemoryCore<32, 64, 8>", "StreamCore<128, 16>");
    for (error, problem, fitting) in [
        (MemoryCore::<31, 64, 8>::new(&memory).err(), "32 bits in m_axi_awaddr and not 31", for_memory),
        (MemoryCore::<32, 128, 16>::new(&memory).err(), "64 bits in m_axi_wdata and not 128", for_memory),
        (MemoryCore::<32, 64, 4>::new(&memory).err(), "8 bits in m_axi_wstrb and not 4", for_memory),
        (StreamCore::<64, 8>::new(&memory).err(), "the port m_axi_awid", for_memory),
        (StreamCore::<32, 4>::new(&stream).err(), "128 bits in m_axis_tdata and not 32", for_stream),
        (MemoryCore::<32, 128, 16>::new(&stream).err(), "the port m_axis_tdata", for_stream),
    ] {
        assert_eq!(
            error.unwrap().to_string(),
            format!("the design has {problem}, so its block is a `{fitting}`")
        );
    }
    let quoted = StreamCore::<32, 4>::new(&stream).err().unwrap();
    assert_eq!(blocks(PAGE, "text"), [format!("{quoted}\n")]);
}
