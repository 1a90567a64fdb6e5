//! The values of a running circuit.

use num_bigint::BigInt;

/// Where a value is kept.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub index: usize,
    pub width: u32,
}

impl Slot {
    pub fn is_wide(self) -> bool {
        self.width >= 128
    }
}

/// Every value of the circuit: machine words, and big integers for the few wide ones.
#[derive(Default)]
pub(super) struct Values {
    pub narrow: Vec<u128>,
    wide: Vec<BigInt>,
}

impl Values {
    pub fn get(&self, slot: Slot) -> BigInt {
        if slot.is_wide() { self.wide[slot.index].clone() } else { self.narrow[slot.index].into() }
    }

    /// The low 128 bits.
    pub fn get_low(&self, slot: Slot) -> u128 {
        if slot.is_wide() {
            let digits = self.wide[slot.index].iter_u64_digits().take(2);
            digits.zip([0, 64]).map(|(digit, shift)| u128::from(digit) << shift).sum()
        } else {
            self.narrow[slot.index]
        }
    }

    pub fn set_low(&mut self, slot: Slot, value: u128) {
        if slot.is_wide() {
            self.wide[slot.index] = value.into();
        } else {
            self.narrow[slot.index] = value & ((1 << slot.width) - 1);
        }
    }

    pub fn set(&mut self, slot: Slot, value: BigInt) {
        let value = value & ((BigInt::from(1) << slot.width) - 1);
        if slot.is_wide() {
            self.wide[slot.index] = value;
        } else {
            self.narrow[slot.index] = value.try_into().expect("masked to under 128 bits");
        }
    }

    pub fn copy(&mut self, from: Slot, to: Slot) {
        if to.is_wide() {
            self.wide[to.index] = self.wide[from.index].clone();
        } else {
            self.narrow[to.index] = self.narrow[from.index];
        }
    }

    /// `count` zeroed slots in a row.
    pub fn allocate(&mut self, width: u32, count: usize) -> Slot {
        let mut slot = Slot { index: self.narrow.len(), width };
        if slot.is_wide() {
            slot.index = self.wide.len();
            self.wide.resize(slot.index + count, BigInt::ZERO);
        } else {
            self.narrow.resize(slot.index + count, 0);
        }
        slot
    }
}
