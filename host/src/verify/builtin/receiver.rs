//! Models of what receives the frame from the netlist: an AXI4 memory, or a stream's sink.

use std::collections::VecDeque;

use mandelpipe_hdl::{Circuit, Pin};
use mandelpipe_sim::BeatPacer;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::verify::monitor::{Monitor, Sideband};
use crate::{Design, Memory};

pub(super) struct Receiver {
    back_pressure: BackPressure,
    port: ReceivingPort,
}

struct BackPressure {
    pacer: BeatPacer,
    latency: u64,
    stalls: Option<SmallRng>,
}

enum ReceivingPort {
    Memory(Slave),
    Stream([Pin; 6]),
}

/// The memory. It takes a beat only once it has the burst's address.
struct Slave {
    pins: [Pin; 9],
    bus_bytes: u64,
    /// The address of each beat still to come, and whether it ends its burst.
    awaited: VecDeque<(u64, bool)>,
    responses_due: VecDeque<u64>,
}

impl Receiver {
    pub fn new(design: &Design, circuit: &Circuit) -> Self {
        let port = match design.is_stream() {
            true => {
                let names = ["valid", "ready", "user", "last", "keep", "data"];
                ReceivingPort::Stream(names.map(|name| circuit.pin(&format!("m_axis_t{name}"))))
            }
            false => ReceivingPort::Memory(Slave::new(design, circuit)),
        };
        Self { back_pressure: BackPressure::of(Memory::unlimited(0), None), port }
    }

    pub fn behave_as(&mut self, memory: Memory, stall_seed: Option<u64>) {
        self.back_pressure = BackPressure::of(memory, stall_seed);
    }

    /// Whether no transaction is outstanding.
    pub fn is_idle(&self, circuit: &Circuit) -> bool {
        match &self.port {
            ReceivingPort::Memory(slave) => slave.awaited.is_empty() && slave.responses_due.is_empty(),
            ReceivingPort::Stream([valid, ..]) => circuit.get(*valid) == 0,
        }
    }

    pub fn clock(&mut self, circuit: &mut Circuit, now: u64, monitor: &mut Monitor) {
        match &mut self.port {
            ReceivingPort::Memory(slave) => slave.clock(&mut self.back_pressure, circuit, now, monitor),
            &mut ReceivingPort::Stream([valid, ready, user, last, keep, data]) => {
                let takes_beat = self.back_pressure.is_ready() && self.back_pressure.pacer.is_free(now);
                circuit.set(ready, takes_beat);
                circuit.tick();
                if takes_beat && circuit.get(valid) == 1 {
                    self.back_pressure.pacer.accept(now, 0, false);
                    let [user, last] = [user, last].map(|pin| circuit.get(pin) == 1);
                    monitor
                        .streamed(Sideband { user, last, keep: circuit.get(keep) }, &circuit.get_bytes(data));
                }
            }
        }
    }
}

impl BackPressure {
    fn of(memory: Memory, stall_seed: Option<u64>) -> Self {
        let stalls = stall_seed.map(SmallRng::seed_from_u64);
        Self { pacer: BeatPacer::new(memory), latency: memory.latency().into(), stalls }
    }

    fn is_ready(&mut self) -> bool {
        self.stalls.as_mut().is_none_or(|random| random.gen_bool(0.6))
    }
}

impl Slave {
    fn new(design: &Design, circuit: &Circuit) -> Self {
        let names = ["awvalid", "awready", "awaddr", "awlen", "wvalid", "wready", "wstrb", "wdata", "bvalid"];
        Self {
            pins: names.map(|name| circuit.pin(&format!("m_axi_{name}"))),
            bus_bytes: design.bus_bytes().into(),
            awaited: VecDeque::new(),
            responses_due: VecDeque::new(),
        }
    }

    fn clock(
        &mut self,
        back_pressure: &mut BackPressure,
        circuit: &mut Circuit,
        now: u64,
        monitor: &mut Monitor,
    ) {
        let [awvalid, awready, awaddr, awlen, wvalid, wready, wstrb, wdata, bvalid] = self.pins;
        let takes_address = back_pressure.is_ready();
        let takes_beat =
            back_pressure.is_ready() && !self.awaited.is_empty() && back_pressure.pacer.is_free(now);
        let answers =
            back_pressure.is_ready() && self.responses_due.pop_front_if(|due| *due <= now).is_some();
        circuit.set(awready, takes_address);
        circuit.set(wready, takes_beat);
        circuit.set(bvalid, answers);
        circuit.tick();

        if takes_address && circuit.get(awvalid) == 1 {
            let (address, last) = (circuit.get(awaddr) as u64, circuit.get(awlen) as u64);
            if address % 4096 + last * self.bus_bytes > 4095 {
                monitor.fault("a burst crosses a 4 KiB boundary");
            }
            self.awaited
                .extend((0..=last).map(|beat| (address.wrapping_add(beat * self.bus_bytes), beat == last)));
        }
        if let Some((address, is_last)) =
            self.awaited.pop_front_if(|_| takes_beat && circuit.get(wvalid) == 1)
        {
            back_pressure.pacer.accept(now, address, is_last);
            monitor.beat(address, circuit.get(wstrb), &circuit.get_bytes(wdata));
            self.responses_due
                .extend(is_last.then_some(back_pressure.pacer.written_at() + 1 + back_pressure.latency));
        }
    }
}
