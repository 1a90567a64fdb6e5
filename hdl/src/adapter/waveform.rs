//! VCD, written by rust-hdl.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use num_bigint::BigInt;
use rust_hdl::core::block::Block;
use rust_hdl::core::probe::Probe;
use rust_hdl::core::vcd_probe::{VCDProbe, write_vcd_change, write_vcd_header};

use super::atom::{Signal, Visitor};

/// An instance in a waveform. A `K` is how the caller finds a signal's value.
pub(crate) struct Scope<K> {
    pub name: String,
    /// Each signal's name, width and key.
    pub signals: Vec<(String, u32, K)>,
    pub children: Vec<Self>,
}

impl<K: Copy> Scope<K> {
    fn show(&self, value: &dyn Fn(K) -> BigInt, id: &mut usize, probe: &mut dyn Probe, block: &dyn Block) {
        probe.visit_start_scope(&self.name, block);
        for &(ref name, width, key) in &self.signals {
            *id += 1;
            probe.visit_atom(name, &Signal { id: *id, width, is_driven: true, value: value(key) });
        }
        self.children.iter().for_each(|child| child.show(value, id, probe, block));
        probe.visit_end_scope(&self.name, block);
    }

    fn walk(&self, value: impl Fn(K) -> BigInt) -> impl Block {
        Visitor(move |probe: &mut dyn Probe, block: &dyn Block| self.show(&value, &mut 0, probe, block))
    }
}

pub(crate) struct Waveform<K> {
    top: Scope<K>,
    /// rust-hdl takes its writer by value and gives it back, so this is empty only during a sample.
    writer: Option<VCDProbe<Spool>>,
    spool: Spool,
}

impl<K: Copy> Waveform<K> {
    pub fn new(top: Scope<K>) -> Self {
        let spool = Spool::default();
        let writer = write_vcd_header(spool.clone(), &top.walk(|_| BigInt::ZERO));
        Self { top, writer: Some(writer), spool }
    }

    /// Records the signals that have changed.
    pub fn sample(&mut self, picoseconds: u64, value: impl Fn(K) -> BigInt) {
        self.writer = self.writer.take().map(|mut writer| {
            writer.timestamp(picoseconds).expect("the spool takes every write");
            write_vcd_change(writer, &self.top.walk(value))
        });
    }

    /// The text since the last call.
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.spool.bytes())
    }
}

/// rust-hdl panics when a write fails, so it writes to memory and the caller writes the file.
/// It has a mutex because rust-hdl's simulator passes a circuit from thread to thread.
#[derive(Clone, Default)]
struct Spool(Arc<Mutex<Vec<u8>>>);

impl Spool {
    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
