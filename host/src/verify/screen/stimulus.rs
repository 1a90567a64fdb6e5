//! The stimulus for a simulated board, as a script for its testbench.

use std::fmt::Write;

use mandelpipe_hdl::screen::SETTLING_SECONDS;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// A button's contact bounces this many times as it closes or opens, at most `LONGEST_BOUNCE` nanoseconds apart.
const BOUNCES: u32 = 9;
const LONGEST_BOUNCE: u64 = 400_000;
/// A button is left alone for this many of the board's settling times.
const REST: f64 = 1.1;
/// The approximate length of a request, its reply and the pause after it, in bytes.
const EXCHANGE_BYTES: f64 = 30.0;

pub(crate) struct BoardScript {
    pub(super) text: String,
    /// The script's approximate length in simulated time.
    pub nanoseconds: u64,
    random: SmallRng,
}

impl BoardScript {
    /// It starts with a wait for the PLLs and the reset.
    pub fn new() -> Self {
        let mut script = Self { text: String::new(), nanoseconds: 0, random: SmallRng::seed_from_u64(1) };
        script.line('r', 0, 0.0);
        script
    }

    /// Sends a packet on the serial line, and waits for its reply.
    pub fn send(&mut self, packet: &[u8], baud: u32) {
        packet.iter().for_each(|&byte| self.line('u', byte.into(), 0.0));
        self.line('q', 0, EXCHANGE_BYTES * 10.0 / f64::from(baud));
    }

    /// Presses and releases the buttons that have a bit set in `chord`. Each bounces independently, both times.
    pub fn press(&mut self, chord: u32) {
        for last in [chord, 0] {
            for _ in 0..BOUNCES {
                let (touching, pause) =
                    (self.random.r#gen::<u32>() & chord, self.random.gen_range(1000..LONGEST_BOUNCE));
                self.line('b', touching.into(), 0.0);
                self.wait(pause as f64 * 1e-9);
            }
            self.line('b', last.into(), 0.0);
            self.wait(REST * SETTLING_SECONDS);
        }
    }

    pub fn wait(&mut self, seconds: f64) {
        self.line('d', (seconds * 1e9) as u64, seconds);
    }

    /// Waits for the next frame to start, and to end.
    pub fn watch(&mut self, refresh_hz: f64) {
        let period = 1e9 / refresh_hz;
        let end = ((self.nanoseconds as f64 / period - 0.01).ceil() + 1.0) * period;
        self.line('f', 0, (end - self.nanoseconds as f64) * 1e-9);
    }

    fn line(&mut self, letter: char, number: u64, seconds: f64) {
        writeln!(self.text, "{letter} {number:x}").expect("a string takes every write");
        self.nanoseconds += (seconds * 1e9) as u64;
    }
}
