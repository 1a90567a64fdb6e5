//! When a controller that keeps rows open and writes in order is done with each batch.
//!
//! Like the rest of the timing model it steps through no clocks: each event is the latest of a few earlier ones.

use super::DramUse;
use super::timing::{DramTiming, RATIO_BITS};

const BUFFERED: usize = DramTiming::BUFFERED;
/// From a batch's arrival to its first command, and from a command to its bank's seeing it.
const TO_COMMAND: u64 = 1;
const TO_BANK: u64 = 2;
/// What a bank has open, besides a row of ours.
const CLOSED: u64 = u64::MAX;
const FOREIGN: u64 = u64::MAX - 1;

#[derive(Clone, Debug)]
pub(crate) struct Controller {
    timing: DramTiming,
    /// In the core's clocks: the first batch's arrival, and when each of the last few left the port.
    origin: Option<u64>,
    left_at: [u64; BUFFERED],
    oldest: usize,
    /// From here on, in the controller's clocks since the origin. The earliest of the next command, and of the next write.
    command_at: u64,
    write_at: u64,
    bank: usize,
    banks: Box<[BankState]>,
    refresh: Turns,
    others: Turns,
    pub used: DramUse,
}

#[derive(Clone, Copy, Debug)]
struct BankState {
    row: u64,
    closable_at: u64,
}

/// Something that takes the DRAM for a while, again and again.
#[derive(Clone, Copy, Debug)]
struct Turns {
    due: u64,
    period: u64,
    length: u64,
}

impl Turns {
    /// A frame may start at any time, so on average the first is half a period away.
    fn new(period: u64, length: u32) -> Self {
        Self { due: period / 2, period, length: length.into() }
    }

    /// Takes those that come before a write that is `wanted`, and returns when the DRAM is `free` again.
    fn take(&mut self, mut free: u64, wanted: u64) -> u64 {
        while self.due <= wanted.max(free) {
            if self.due >= free {
                // All but the last of those in idle time delay nothing.
                self.due += wanted.saturating_sub(self.due) / self.period * self.period;
            }
            free = free.max(self.due) + self.length;
            self.due += self.period;
        }
        free
    }
}

fn scaled(clocks: u64, ratio: u64) -> u64 {
    (u128::from(clocks) * u128::from(ratio)).div_ceil(1 << RATIO_BITS) as u64
}

impl Controller {
    pub fn new(timing: DramTiming) -> Self {
        Self {
            timing,
            origin: None,
            left_at: [0; BUFFERED],
            oldest: 0,
            command_at: 0,
            write_at: 0,
            bank: 0,
            banks: vec![BankState { row: CLOSED, closable_at: 0 }; 1 << timing.bank_bits].into(),
            refresh: Turns::new(timing.refresh_period, timing.refresh_length),
            others: Turns::new(timing.others_period, timing.others_length),
            used: DramUse::default(),
        }
    }

    /// The first of the core's clocks on which the port has room for a beat.
    #[inline(always)]
    pub fn room_at(&self) -> u64 {
        self.left_at[self.oldest]
    }

    /// Takes a beat on one of the core's clocks. If that ends a batch, it gives the clock on which the batch is written.
    #[inline(always)]
    pub fn take(&mut self, now: u64, address: u64, ends_burst: bool) -> u64 {
        let lanes = u64::from(self.timing.lane_mask);
        if !ends_burst && address & lanes != lanes {
            return now;
        }
        let arrival = scaled(now - *self.origin.get_or_insert(now), self.timing.ratio);
        let written = now + scaled(self.write(arrival, address) - arrival, self.timing.inverse);
        self.left_at[self.oldest] = written;
        self.oldest = if self.oldest + 1 == self.timing.buffered as usize { 0 } else { self.oldest + 1 };
        written
    }

    #[inline(always)]
    fn write(&mut self, arrival: u64, address: u64) -> u64 {
        let (timing, place) = (&self.timing, address >> self.timing.column_bits);
        let (bank, row) = (place as usize & (self.banks.len() - 1), place >> timing.bank_bits);
        let (words, lead, split) = (u64::from(timing.words), u64::from(timing.lead), u64::from(timing.split));

        // A port's commands wait at one bank at a time, which keeps its writes in order.
        let moves = bank != self.bank;
        let command = self.command_at.max(arrival + TO_COMMAND).max(if moves { self.write_at } else { 0 });
        let mut first = self.write_at.max(command + TO_BANK) + u64::from(moves);
        if self.refresh.due.min(self.others.due) <= first {
            first = self.give_way(first);
        }
        if self.banks[bank].row != row {
            first = self.open(bank, row, first) + u64::from(moves) * u64::from(self.timing.handover);
        }

        self.command_at = command.max(first.saturating_sub(lead)) + words + split;
        (self.bank, self.write_at) = (bank, first + words);
        let closable_at = &mut self.banks[bank].closable_at;
        *closable_at = (*closable_at).max(self.write_at + u64::from(self.timing.recovery));
        self.used.words += words;
        self.used.bank_changes += u64::from(moves);
        self.write_at + u64::from(self.timing.data_delay)
    }

    /// A refresh closes every row. Another master leaves a row of its own open, in each bank in turn.
    #[cold]
    fn give_way(&mut self, wanted: u64) -> u64 {
        // Only what is left of each at `wanted` delays the write, and then the turns that come due meanwhile.
        let others_due = self.others.due;
        let mut free = self.others.take(self.write_at, wanted).max(wanted);
        if self.refresh.due <= wanted {
            free += self.refresh.take(self.banks[self.bank].closable_at, wanted).saturating_sub(wanted);
            free = self.others.take(free, free);
            self.banks.iter_mut().for_each(|bank| bank.row = CLOSED);
        }
        if self.others.due != others_due {
            let bank = (self.others.due / self.others.period) as usize & (self.banks.len() - 1);
            self.banks[bank].row = FOREIGN;
        }
        free
    }

    /// Returns the clock of the first write to the row.
    fn open(&mut self, bank: usize, row: u64, wanted: u64) -> u64 {
        let (timing, bank) = (&self.timing, &mut self.banks[bank]);
        let opened = match bank.row {
            CLOSED => wanted + 1,
            _ => bank.closable_at.max(wanted + 1) + u64::from(timing.closing),
        };
        *bank = BankState { row, closable_at: opened + u64::from(timing.least_open) };
        self.used.rows_opened += 1;
        opened + u64::from(timing.opening)
    }
}
