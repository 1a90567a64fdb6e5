//! The FIFO on its own. The whole machine is tested through its ports, in the `tests` crate.

use std::collections::VecDeque;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::fifo;
use crate::FifoTiming;
use crate::eval::Circuit;

/// Sends 0, 1, 2 … through a FIFO. `wants` gives each clock's in_valid and out_ready. Checks the
/// order, and that both flags are just what the FIFO's timing promises. Returns the peak fill and
/// the tokens received.
fn drive(depth: u32, clocks: u32, mut wants: impl FnMut(u32) -> (bool, bool)) -> (u32, u32) {
    let timing = FifoTiming::of(depth);
    let mut fifo = Circuit::new(&fifo::module(16, depth), "test");
    let [reset, in_valid, in_data, in_ready, out_valid, out_data, out_ready] =
        ["reset", "in_valid", "in_data", "in_ready", "out_valid", "out_data", "out_ready"]
            .map(|name| fifo.pin(name));
    fifo.set(reset, true);
    fifo.tick();
    fifo.set(reset, false);
    let (mut pushed_at, mut received, mut peak) = (VecDeque::new(), 0, 0);
    for clock in 0..clocks {
        let (offer, accept) = wants(clock);
        fifo.set(in_valid, offer);
        fifo.set(in_data, received + pushed_at.len() as u32);
        fifo.set(out_ready, accept);
        fifo.tick();

        let has_arrived = pushed_at.front().is_some_and(|at| clock >= at + timing.latency);
        let not_full = pushed_at.len() < depth as usize || (timing.reuse == 0 && accept);
        assert_eq!(fifo.get(out_valid) == 1, has_arrived, "depth {depth}, clock {clock}");
        assert_eq!(fifo.get(in_ready) == 1, not_full, "depth {depth}, clock {clock}");
        if has_arrived && accept {
            assert_eq!(fifo.get(out_data), received.into(), "depth {depth}, clock {clock}");
            pushed_at.pop_front();
            received += 1;
        }
        if not_full && offer {
            pushed_at.push_back(clock);
        }
        peak = peak.max(pushed_at.len() as u32);
    }
    (peak, received)
}

const DEPTHS: [u32; 8] = [1, 2, 3, 5, 16, 32, 33, 100];

#[test]
fn fifos_of_any_depth_fill_and_drain_again_and_again() {
    for depth in DEPTHS {
        let filling = |clock| clock / (depth + 5) % 2 == 0;
        let (peak, received) = drive(depth, 6 * (depth + 5), |clock| (filling(clock), !filling(clock)));
        assert_eq!((peak, received), (depth, 3 * depth));
    }
}

#[test]
fn fifos_pass_a_token_every_clock() {
    for depth in DEPTHS {
        let (_, received) = drive(depth, 500, |_| (true, true));
        assert_eq!(received, 500 - FifoTiming::of(depth).latency);
    }
}

#[test]
fn fifos_keep_their_order_under_gaps_and_back_pressure() {
    let mut random = SmallRng::seed_from_u64(1);
    for depth in DEPTHS {
        for (offer, accept) in [(0.9, 0.3), (0.3, 0.9), (0.6, 0.6)] {
            let (_, received) = drive(depth, 3000, |_| (random.gen_bool(offer), random.gen_bool(accept)));
            assert!(received > 500);
        }
    }
}
