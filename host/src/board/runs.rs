//! Unpacking a reply's dwells, which are either run-length coded or raw.

use mandelpipe_hdl::link::code::{FEW_MORE, Form, MANY_MORE, NEAR, SMALL, STEP_DOWN, STEP_UP, WHOLE};

pub(super) fn plain(words: &[u32], dwell_bits: u32) -> Vec<u32> {
    let ones = u32::MAX >> (32 - dwell_bits);
    let of_word = |&word: &u32| (0..32 / dwell_bits).map(move |at| word >> (at * dwell_bits) & ones);
    words.iter().flat_map(of_word).collect()
}

/// `None` unless the words code exactly `count` dwells.
pub(super) fn decoded(words: &[u32], dwell_bits: u32, count: usize) -> Option<Vec<u32>> {
    let mut bytes = words.iter().flat_map(|word| word.to_be_bytes());
    let (ones, mut dwells) = (u32::MAX >> (32 - dwell_bits), Vec::with_capacity(count));
    while dwells.len() < count {
        let (dwell, length) = next_run(&mut bytes, dwell_bits, dwells.last().copied().unwrap_or(0))?;
        let end = Some(dwells.len() + length as usize).filter(|&end| end <= count)?;
        dwells.resize(end, dwell & ones);
    }
    let filling: Vec<_> = bytes.take(4).collect();
    (filling.len() < 4 && filling.iter().all(|&byte| byte == 0)).then_some(dwells)
}

/// The next code's dwell, and how often it comes.
fn next_run(bytes: &mut impl Iterator<Item = u8>, dwell_bits: u32, last: u32) -> Option<(u32, u32)> {
    let first = bytes.next()?;
    let mut followed_by =
        |count: u32, top: u32| (0..count).try_fold(top, |top, _| Some(top << 8 | u32::from(bytes.next()?)));
    if first == WHOLE {
        return Some((followed_by(dwell_bits / 8, 0)?, 1));
    }
    let is_its_form = |form: &Form| (first ^ form.prefix) >> form.first_bits() == 0;
    let form = [NEAR, STEP_UP, STEP_DOWN, FEW_MORE, SMALL, MANY_MORE].into_iter().find(is_its_form)?;
    let number = followed_by(form.bits / 8, (first ^ form.prefix).into())?;
    let sign = 1 << (NEAR.bits - 1);
    Some(match form {
        NEAR => (last.wrapping_add((number ^ sign).wrapping_sub(sign)), 1),
        STEP_UP => (last.wrapping_add(1), number + 1),
        STEP_DOWN => (last.wrapping_sub(1), number + 1),
        SMALL => (number, 1),
        _ => (last, number),
    })
}

#[cfg(test)]
mod tests {
    use mandelpipe_hdl::link::code::size;
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn each_form_means_what_the_manual_says() {
        let words = [0x7F81_A005, 0xC2E1_23F8, 0xABCD_F100, 0x4000_0000];
        let dwells = [&[0xFFFF, 0, 0, 0xFFFF, 4, 4, 4, 0x123][..], &[0xABCD; 257], &[0xAB8D]].concat();
        assert_eq!(decoded(&words, 16, dwells.len()), Some(dwells.clone()));
        assert_eq!(size(&dwells, 16), 13);
        for count in [dwells.len() - 2, dwells.len() - 1, dwells.len() + 4] {
            assert_eq!(decoded(&words, 16, count), None, "{count}");
        }
        assert_eq!(decoded(&[0x0100_0000, 0], 8, 4), None, "a whole word of filling");
        assert_eq!(decoded(&[0xF900_0000], 8, 1), None, "no such form");
    }

    #[test]
    fn any_reply_gives_just_the_dwells_that_were_asked_for_or_none() {
        let (mut random, mut accepted) = (SmallRng::seed_from_u64(1), 0);
        for dwell_bits in [8, 16, 32].into_iter().cycle().take(30_000) {
            let words: Vec<u32> = (0..random.gen_range(0..4)).map(|_| random.r#gen()).collect();
            let count = random.gen_range(1..60);
            if let Some(dwells) = decoded(&words, dwell_bits, count) {
                assert_eq!(dwells.len(), count);
                assert!(dwells.iter().all(|&dwell| u64::from(dwell) >> dwell_bits == 0), "{words:08x?}");
                accepted += 1;
            }
        }
        assert!(accepted > 50, "{accepted}");
    }
}
