//! A rust-hdl design that holds the core. This program simulates it, and prints its Verilog.
//!
//! `cargo run --release --example rust_hdl -- DIR` leaves `frame.raw` and `top.v` in a folder.

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::sync::mpsc;

use mandelpipe::block::rust_hdl::prelude::*;
use mandelpipe::block::{AxiStreamMaster, StreamCore};
use mandelpipe::{Design, FramePort, Scene, registers};

/// Writes a scene into the core's registers after reset, and passes its pixels on.
#[derive(LogicBlock)]
struct Fractal {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub pixels: AxiStreamMaster<32, 4>,
    fractal: StreamCore<32, 4>,
    addresses: ROM<Bits<12>, 8>,
    words: ROM<Bits<32>, 8>,
    write_count: Constant<Bits<8>>,
    /// The writes that the core has answered.
    answered: DFF<Bits<8>>,
    address_sent: DFF<Bit>,
    word_sent: DFF<Bit>,
    is_writing: Signal<Local, Bit>,
}

impl Fractal {
    fn new(design: &Design, scene: &Scene) -> Result<Self, Box<dyn Error>> {
        let mut writes = scene.job(design, None)?.writes(design);
        writes.push((registers::CONTROL.address, registers::START.mask()));
        Ok(Self {
            clock: Signal::default(),
            reset: Signal::default(),
            pixels: AxiStreamMaster::default(),
            fractal: StreamCore::new(design)?,
            addresses: writes.iter().map(|(address, _)| address.to_bits()).into(),
            words: writes.iter().map(|(_, word)| word.to_bits()).into(),
            write_count: Constant::new(writes.len().to_bits()),
            answered: DFF::default(),
            address_sent: DFF::default(),
            word_sent: DFF::default(),
            is_writing: Signal::default(),
        })
    }
}

impl Logic for Fractal {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, answered, address_sent, word_sent);
        self.fractal.aclk.next = self.clock.val();
        self.fractal.aresetn.next = !self.reset.val();
        AxiStreamMaster::<32, 4>::link(&mut self.pixels, &mut self.fractal.m_axis);

        // One write at a time. Its address and its word are each offered until the core takes them.
        self.addresses.address.next = self.answered.q.val();
        self.words.address.next = self.answered.q.val();
        self.is_writing.next = !self.reset.val() & (self.answered.q.val() != self.write_count.val());
        self.fractal.s_axi.awaddr.next = self.addresses.data.val();
        self.fractal.s_axi.awprot.next = 0.into();
        self.fractal.s_axi.awvalid.next = self.is_writing.val() & !self.address_sent.q.val();
        self.fractal.s_axi.wdata.next = self.words.data.val();
        self.fractal.s_axi.wstrb.next = 0xF.into();
        self.fractal.s_axi.wvalid.next = self.is_writing.val() & !self.word_sent.q.val();
        self.fractal.s_axi.bready.next = true;
        if self.fractal.s_axi.awready.val() {
            self.address_sent.d.next = true;
        }
        if self.fractal.s_axi.wready.val() {
            self.word_sent.d.next = true;
        }
        if self.fractal.s_axi.bvalid.val() | self.reset.val() {
            self.answered.d.next = self.answered.q.val() + 1;
            self.address_sent.d.next = false;
            self.word_sent.d.next = false;
        }
        if self.reset.val() {
            self.answered.d.next = 0.into();
        }

        // This design never reads a register.
        self.fractal.s_axi.araddr.next = 0.into();
        self.fractal.s_axi.arprot.next = 0.into();
        self.fractal.s_axi.arvalid.next = false;
        self.fractal.s_axi.rready.next = false;
    }
}

/// Runs the design in rust-hdl's simulator until it has sent so many dwells. Each beat has one.
fn simulate_frame(top: Fractal, pixels: u64) -> Result<Vec<u32>, Box<dyn Error>> {
    let (sender, dwells) = mpsc::channel();
    let mut simulation = simple_sim!(Fractal, clock, 100_000_000, bench, {
        let mut top = bench.init()?;
        top.reset.next = true;
        wait_clock_cycles!(bench, clock, top, 2);
        top.reset.next = false;
        top.pixels.tready.next = true;
        for _ in 0..pixels {
            top = bench.watch(|top| !top.clock.val().clk && top.pixels.tvalid.val(), top)?;
            sender.send(top.pixels.tdata.val().to_u32()).expect("the receiver outlives the simulation");
            wait_clock_true!(bench, clock, top);
        }
        bench.done(top)
    });
    simulation.run(Box::new(top), sim_time::ONE_MILLISECOND).map_err(|error| format!("{error:?}"))?;
    Ok(dwells.try_iter().collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder =
        PathBuf::from(std::env::args_os().nth(1).ok_or("give a folder for the frame and the Verilog")?);
    let design =
        Design::builder().units(1).unroll(2).port(FramePort::Stream).bus_bits(32).dwell_bits(32).build()?;
    let scene = Scene::builder().resolution((64, 64)).view([-4.0, -4.0, 4.0, 4.0]).radius(4.0).max_iter(20);
    let scene = scene.format(design.format()).build()?;
    fs::create_dir_all(&folder)?;

    let dwells = simulate_frame(Fractal::new(&design, &scene)?, scene.pixels())?;
    fs::write(folder.join("frame.raw"), Vec::from_iter(dwells.iter().flat_map(|dwell| dwell.to_le_bytes())))?;
    println!("Simulated {} pixels, of {} iterations in all", dwells.len(), dwells.iter().sum::<u32>());

    let mut top = Fractal::new(&design, &scene)?;
    top.connect_all();
    fs::write(folder.join("top.v"), generate_verilog(&top))?;
    println!("Wrote frame.raw and top.v in {}", folder.display());
    Ok(())
}
