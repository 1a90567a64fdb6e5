//! The register file and its port.

use std::collections::BTreeMap;

use mandelpipe_hdl::JobNumber;
use mandelpipe_hdl::registers::{self as reg, Access};
use rand::Rng;

use super::edges::deciding_bytes;
use super::jobs::JobGenerator;
use crate::verify::coverage::Behaviour;
use crate::verify::script::ScriptLine;
use crate::verify::sequence::{Sequence, SequenceBuilder};
use crate::{Bench, Design, Job, Memory};

/// One past the last register that is not a wide number.
pub(super) const MAP_END: u32 = 0x130;

/// A model of the argument registers, by word address.
struct Arguments {
    words: BTreeMap<u32, HeldWord>,
}

struct HeldWord {
    /// The bits that are implemented.
    mask: u32,
    value: u32,
}

impl Arguments {
    fn new(design: &Design) -> Self {
        let words = |register: &'static reg::Register| {
            let bits = register.bits(design);
            let word =
                move |n: u32| HeldWord { mask: u32::MAX >> (32 * (n + 1)).saturating_sub(bits), value: 0 };
            (0..register.words(design)).map(move |n| (register.address + 4 * n, word(n)))
        };
        Self {
            words: reg::ALL
                .iter()
                .filter(|register| register.access == Access::Argument)
                .flat_map(words)
                .collect(),
        }
    }

    fn addresses(&self) -> Vec<u32> {
        self.words.keys().copied().collect()
    }

    /// Updates the model for a write to any address, and returns the script line for it.
    fn write(&mut self, address: u32, value: u32, disabled_bytes: u8, is_posted: bool) -> ScriptLine {
        if let Some(word) = self.words.get_mut(&(address & !3)) {
            let kept = u32::from_le_bytes([0, 1, 2, 3].map(|lane| 0xff * (disabled_bytes >> lane & 1)));
            word.value = (word.value & kept | value & !kept) & word.mask;
        }
        ScriptLine::Write { address, value, disabled_bytes, is_posted }
    }

    fn read(&self, address: u32, is_posted: bool) -> ScriptLine {
        let value = self.words.get(&address).map_or(0, |word| word.value);
        ScriptLine::Read { address, mask: !0, value, is_posted }
    }

    fn fill(&mut self, builder: &mut SequenceBuilder, mut value: impl FnMut() -> u32) {
        self.addresses()
            .into_iter()
            .for_each(|address| _ = builder.line(self.write(address, value(), 0, false)));
    }

    fn check(&self, builder: &mut SequenceBuilder) {
        self.words.keys().for_each(|&address| _ = builder.line(self.read(address, false)));
    }
}

/// Checks that every register has its reset value, and then enables the interrupt again.
pub(super) fn expect_reset_values(builder: &mut SequenceBuilder) {
    let mut values =
        BTreeMap::from(reg::identity(builder.design).map(|(register, value)| (register.address, value)));
    values.insert(reg::CONTROL.address, reg::IDLE.mask());
    builder.await_irq(false);
    // The addresses are read downwards, so that the high word of CYCLES is not latched by a read of the low word.
    let wide = Arguments::new(builder.design).addresses().into_iter().filter(|&address| address > MAP_END);
    for address in (0..MAP_END).step_by(4).chain(wide).rev() {
        builder.expect_word(address, values.get(&address).copied().unwrap_or(0));
    }
    builder.enable_interrupt();
}

pub(super) fn sequences(jobs: &mut JobGenerator) -> Vec<Sequence> {
    let mut sequences = vec![after_reset(jobs.design)];
    for _ in 0..4 {
        sequences.extend(patterns(jobs));
    }
    sequences.extend((2..reg::ADDRESS_BITS).map(|bit| unused_addresses(jobs, bit)));
    sequences.extend(
        [0b1110, 0b1101, 0b1011, 0b0111, 0b1111, 0b1010, 0b0101]
            .map(|disabled_bytes| strobes(jobs, disabled_bytes)),
    );
    sequences.push(command_strobes(jobs.design));
    let paces = [(0, 0, 0), (0, 5, 0), (5, 0, 0), (0, 1, 1), (1, 0, 2), (0, 0, 12), (0, 9, 20), (9, 0, 20)];
    for (address, data, answer) in paces {
        let mut builder = SequenceBuilder::new(jobs.design);
        builder.line(ScriptLine::AccessDelays { address, data, answer });
        let title = format!(
            "accesses at once, with waits of {address}, {data} and {answer} for address, data and answer"
        );
        sequences.push(overlapping(jobs, builder).build(title));
    }
    for seed in 1..=4 {
        let builder = SequenceBuilder::on(jobs.design, Bench::new(Memory::unlimited(0), Some(seed)));
        sequences.push(overlapping(jobs, builder).build("accesses at once, with random waits"));
    }
    sequences.extend([strobes_after_reset(jobs), read_while_written(jobs)]);
    if jobs.design.format().is_wide() {
        sequences.extend(JobNumber::ALL.into_iter().flat_map(|which| bytes_in_frames(jobs, which)));
    }
    sequences
}

fn after_reset(design: &Design) -> Sequence {
    let mut builder = SequenceBuilder::new(design);
    Arguments::new(design).fill(&mut builder, || !0);
    let all = reg::ON_DONE.mask() | reg::ON_READY.mask();
    builder.write(&reg::INTERRUPT_ENABLE, !0).expect(&reg::INTERRUPT_ENABLE, all);
    builder.write(&reg::GLOBAL_INTERRUPT, !0).expect(&reg::GLOBAL_INTERRUPT, 1);
    builder.write(&reg::INTERRUPT_STATUS, !0).expect(&reg::INTERRUPT_STATUS, all).await_irq(true);
    builder.write(&reg::CONTROL, !reg::START.mask());
    expect_reset_values(builder.line(ScriptLine::Reset));
    builder.cover(Behaviour::ResetValues).build("every register after a reset")
}

/// Random words, and then their inverses.
fn patterns(jobs: &mut JobGenerator) -> [Sequence; 2] {
    let mut arguments = Arguments::new(jobs.design);
    let values: Vec<u32> = arguments.words.keys().map(|_| jobs.random.r#gen()).collect();
    [0, !0].map(|inversion| {
        let (mut builder, mut values) = (SequenceBuilder::new(jobs.design), values.iter());
        arguments.fill(&mut builder, || values.next().expect("there is one for each") ^ inversion);
        arguments.check(&mut builder);
        builder.build("every bit of every argument")
    })
}

/// Writes to the unused addresses that differ from a register's in one bit, and to the read-only registers.
fn unused_addresses(jobs: &mut JobGenerator, bit: u32) -> Sequence {
    let (design, mut builder, mut arguments) =
        (jobs.design, SequenceBuilder::new(jobs.design), Arguments::new(jobs.design));
    let words =
        |register: &'static reg::Register| (0..register.words(design)).map(|n| register.address + 4 * n);
    let used: Vec<_> = reg::ALL.iter().flat_map(words).collect();
    let unused: Vec<_> =
        used.iter().map(|address| address ^ 1 << bit).filter(|address| !used.contains(address)).collect();
    builder.line(ScriptLine::Reset).enable_interrupt();
    arguments.fill(&mut builder, || jobs.random.r#gen::<u32>() | 1);
    let read_only = reg::ALL.iter().filter(|register| register.access == Access::Status).flat_map(words);
    for address in unused.iter().copied().chain(read_only) {
        builder.write_word(address, !0).write_word(address, 0);
    }
    unused.iter().for_each(|&address| _ = builder.expect_word(address, 0));
    arguments.check(&mut builder);
    builder.expect_identity();
    builder.expect(&reg::CONTROL, reg::IDLE.mask()).expect(&reg::STATUS, 0).expect(&reg::CYCLES, 0);
    builder.expect(&reg::GLOBAL_INTERRUPT, 1).expect(&reg::INTERRUPT_ENABLE, reg::ON_DONE.mask());
    builder.expect(&reg::INTERRUPT_STATUS, 0).cover(Behaviour::UnusedAddresses);
    builder.build(format!("unused addresses that differ from a register's in bit {bit}"))
}

fn strobes(jobs: &mut JobGenerator, disabled_bytes: u8) -> Sequence {
    let (mut builder, mut arguments) = (SequenceBuilder::new(jobs.design), Arguments::new(jobs.design));
    arguments.fill(&mut builder, || jobs.random.r#gen());
    for address in arguments.addresses() {
        // A master may give the address of the first byte that it writes.
        let first_byte = disabled_bytes.trailing_ones() % 4 * jobs.random.gen_range(0..2);
        builder.line(arguments.write(
            address + first_byte,
            !arguments.words[&address].value,
            disabled_bytes,
            false,
        ));
    }
    arguments.check(&mut builder);
    builder.build(format!("writes with WSTRB {:04b}", !disabled_bytes & 0xf))
}

/// Starts a sequence with a reset that has every bit of every argument to clear.
fn reset_from_ones(design: &Design) -> SequenceBuilder<'_> {
    let mut builder = SequenceBuilder::new(design);
    Arguments::new(design).fill(&mut builder, || !0);
    builder.line(ScriptLine::Reset).enable_interrupt();
    builder
}

/// The bytes that a word's first write leaves out must be 0, and its second write must keep the first's.
fn strobes_after_reset(jobs: &mut JobGenerator) -> Sequence {
    let (mut builder, mut arguments) = (reset_from_ones(jobs.design), Arguments::new(jobs.design));
    for first_lane in [0, 1] {
        for (address, lane) in arguments.addresses().into_iter().zip(first_lane..) {
            let value = jobs.random.r#gen::<u32>() | 0x0101_0101;
            builder.line(arguments.write(address, value, 0b1111 ^ 1 << (lane % 4), false));
        }
        arguments.check(&mut builder);
    }
    builder.build("single bytes after a reset")
}

/// Reads each word while the value that it has is written again, with the write earlier or later by a few clocks.
/// The first round's writes are the first since a reset.
fn read_while_written(jobs: &mut JobGenerator) -> Sequence {
    let (mut builder, mut arguments) = (reset_from_ones(jobs.design), Arguments::new(jobs.design));
    for _ in 0..2 {
        for (address, clocks) in arguments.addresses().into_iter().zip((0..6).cycle()) {
            let write = arguments.write(address, arguments.words[&address].value, 0, true);
            builder.delay_writes(clocks).line(write).idle(1).line(arguments.read(address, false));
        }
        arguments.fill(&mut builder, || jobs.random.r#gen());
    }
    builder.build("reads of a word that is being written")
}

/// A wide format's numbers are read back from a shadow RAM, so only a frame shows what their registers hold. Each
/// frame needs one byte to be cleared by a reset, and then kept by its strobe.
fn bytes_in_frames(jobs: &mut JobGenerator, which: JobNumber) -> Vec<Sequence> {
    let (design, register) = (jobs.design, which.register(jobs.design.format()));
    let deciding = deciding_bytes(jobs, which);
    let sequence = |(byte, job): (u32, Job)| {
        let (own_word, lane, trial) = (register.address + 4 * (byte / 4), byte % 4, jobs.trial(job));
        let mut builder = SequenceBuilder::new(design);
        builder.write_word(own_word, !0).line(ScriptLine::Reset).enable_interrupt();
        for (address, value) in trial.job.writes(design) {
            let (ones, disabled_bytes) =
                if address == own_word { (0xff << (8 * lane), 1 << lane) } else { (0, 0) };
            builder.line(ScriptLine::Write {
                address,
                value: value | ones,
                disabled_bytes,
                is_posted: false,
            });
        }
        let title = format!("a frame that leaves byte {byte} of {} as a reset left it", register.name);
        builder.start_frame(&trial).finish(0).build(title)
    };
    deciding.into_iter().map(sequence).collect()
}

/// The control registers have all their bits in the first byte.
fn command_strobes(design: &Design) -> Sequence {
    let mut builder = SequenceBuilder::new(design);
    let controls = [
        (reg::CONTROL, reg::IDLE.mask(), reg::AUTO_RESTART.mask()),
        (reg::GLOBAL_INTERRUPT, 1, 1),
        (reg::INTERRUPT_ENABLE, reg::ON_DONE.mask(), reg::ON_READY.mask()),
        (reg::INTERRUPT_STATUS, 0, reg::ON_READY.mask()),
    ];
    builder.clear_flags();
    for (register, idle_value, flipped) in controls {
        builder.write_bytes(&register, !idle_value, 0b0001).expect(&register, idle_value);
        builder.write_bytes(&register, idle_value ^ flipped, 0b1110).expect(&register, idle_value ^ flipped);
        let undoing = if register.name == reg::INTERRUPT_STATUS.name { flipped } else { idle_value };
        builder.write(&register, undoing).expect(&register, idle_value);
    }
    builder.await_irq(false).cover(Behaviour::ByteStrobes).build("byte strobes on the control registers")
}

/// Writes half of the arguments while it reads the others, and offers each access before the last is answered.
fn overlapping<'a>(jobs: &mut JobGenerator, mut builder: SequenceBuilder<'a>) -> SequenceBuilder<'a> {
    let mut arguments = Arguments::new(jobs.design);
    arguments.fill(&mut builder, || jobs.random.r#gen());
    for group in arguments.addresses().chunks(8) {
        let (first, second) = group.split_at(group.len() / 2);
        for (written, read) in [(first, second), (second, first)] {
            for &address in written {
                builder.line(arguments.write(
                    address,
                    jobs.random.r#gen(),
                    jobs.random.gen_range(0..16) & 0b0110,
                    true,
                ));
            }
            read.iter().for_each(|&address| _ = builder.line(arguments.read(address, true)));
            builder.line(arguments.read(MAP_END, false));
        }
    }
    arguments.check(&mut builder);
    builder
}
