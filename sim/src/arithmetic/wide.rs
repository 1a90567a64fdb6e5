//! The simulator's arithmetic in fixed point of more than 64 bits: long multiplication, in words of 64 bits.

use mandelpipe_hdl::{Fraction, Interior, Job};
use num_bigint::BigUint;

use super::Datapath;

/// Eight for the widest fraction, and one for the whole part.
const MOST_WORDS: usize = 9;

/// Two's complement, the low word first. The last word in use is the whole part, and those above it are 0.
type WideWords = [u64; MOST_WORDS];
/// The same for a product.
type Product = [u64; 2 * MOST_WORDS];

#[derive(Clone, Copy)]
pub(crate) struct WideFixed {
    fraction: u32,
    /// The words of the fraction, which has zeros below its last bit.
    below: usize,
    limit: Product,
}

impl WideFixed {
    pub fn new(job: &Job, fraction: Fraction) -> Self {
        let (fraction, below) = (fraction.bits(), fraction.bits().div_ceil(64));
        let limit = words(&job.limit << (2 * (64 * below - fraction)));
        Self { fraction, below: below as usize, limit }
    }

    /// From a register's bits. Any above a coordinate's are dropped.
    fn number(self, bits: BigUint) -> WideWords {
        let mut number: WideWords = words(bits << (64 * self.below as u32 - self.fraction));
        number[self.below] = ((number[self.below] << 60).cast_signed() >> 60).cast_unsigned();
        number[self.below + 1..].fill(0);
        number
    }

    /// Of two numbers whose product is below 2⁶³ in size.
    #[inline(always)]
    fn product<const N: usize>(a: &WideWords, b: &WideWords) -> Product {
        let mut product: Product = [0; _];
        for i in 0..N {
            let mut carry = 0;
            for j in 0..N {
                (product[i + j], carry) = a[i].carrying_mul_add(b[j], product[i + j], carry);
            }
            product[i + N] = carry;
        }
        // Read without its sign, a negative factor was too large by one above its top word.
        for (factor, other) in [(a, b), (b, a)] {
            let is_negative = (factor[N - 1].cast_signed() >> 63).cast_unsigned();
            let mut borrow = false;
            for n in 0..N - 1 {
                (product[N + n], borrow) = product[N + n].borrowing_sub(other[n] & is_negative, borrow);
            }
        }
        product
    }

    /// With `N` words in use.
    #[inline(never)]
    fn stage_of<const N: usize>(
        &self,
        [x, y]: &[WideWords; 2],
        c: &[WideWords; 2],
    ) -> ([WideWords; 2], bool) {
        if [x, y].iter().any(|part| !(-8..8).contains(&part[N - 1].cast_signed())) {
            return ([*x, *y], false);
        }
        let (xx, yy, xy) = (Self::product::<N>(x, x), Self::product::<N>(y, y), Self::product::<N>(x, y));
        let [mut difference, mut twice]: [Product; 2] = [[0; _]; 2];
        let [mut borrow, mut doubling, mut carry, mut is_over] = [false; 4];
        for n in 0..2 * N - 1 {
            let magnitude;
            (difference[n], borrow) = xx[n].borrowing_sub(yy[n], borrow);
            (twice[n], doubling) = xy[n].carrying_add(xy[n], doubling);
            (magnitude, carry) = xx[n].carrying_add(yy[n], carry);
            (_, is_over) = self.limit[n].borrowing_sub(magnitude, is_over);
        }
        let plus_c = |exact: &Product, c: &WideWords| {
            let (mut sum, mut carry): (WideWords, _) = ([0; _], false);
            for n in 0..N {
                (sum[n], carry) = exact[N - 1 + n].carrying_add(c[n], carry);
            }
            sum[0] &= u64::MAX << (64 * self.below as u32 - self.fraction);
            sum
        };
        ([plus_c(&difference, &c[0]), plus_c(&twice, &c[1])], !is_over)
    }
}

/// The low words of a number.
fn words<const N: usize>(number: BigUint) -> [u64; N] {
    let mut digits = number.iter_u64_digits();
    std::array::from_fn(|_| digits.next().unwrap_or(0))
}

impl Datapath for WideFixed {
    type Number = WideWords;

    fn constant(self, job: &Job) -> Option<[WideWords; 2]> {
        job.julia.clone().map(|constant| constant.map(|bits| self.number(bits)))
    }

    fn coordinate(self, job: &Job, axis: usize, index: u32) -> WideWords {
        self.number((&job.anchor[axis] + index * &job.step[axis]) >> Fraction::GUARD)
    }

    fn cell(self, coordinate: WideWords) -> i32 {
        let top = u128::from(coordinate[self.below]) << 64 | u128::from(coordinate[self.below - 1]);
        (top >> (64 - Interior::CELL_BITS)) as i32
    }

    fn has_limit_from(self, least: u32) -> bool {
        self.limit[2 * self.below] >= u64::from(least)
    }

    #[inline(always)]
    fn stage(self, z: [WideWords; 2], c: [WideWords; 2]) -> ([WideWords; 2], bool) {
        match self.below {
            1 => self.stage_of::<2>(&z, &c),
            2 => self.stage_of::<3>(&z, &c),
            3 => self.stage_of::<4>(&z, &c),
            4 => self.stage_of::<5>(&z, &c),
            5 => self.stage_of::<6>(&z, &c),
            6 => self.stage_of::<7>(&z, &c),
            7 => self.stage_of::<8>(&z, &c),
            _ => self.stage_of::<MOST_WORDS>(&z, &c),
        }
    }
}
