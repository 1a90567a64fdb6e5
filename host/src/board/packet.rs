//! Packets from words and words from packets: the framing and the checksum.

use crc::{CRC_32_MPEG_2, Crc};
use mandelpipe_hdl::link::{END, ESCAPE, ESCAPED_END, ESCAPED_ESCAPE};

const CHECKSUM: Crc<u32> = Crc::<u32>::new(&CRC_32_MPEG_2);

/// The first [`END`] cuts off any noise that the board has picked up.
pub(super) fn encode(words: &[u32]) -> Vec<u8> {
    let mut bytes: Vec<_> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    bytes.extend(CHECKSUM.checksum(&bytes).to_be_bytes());
    let escaped = bytes.into_iter().flat_map(|byte| match byte {
        END => vec![ESCAPE, ESCAPED_END],
        ESCAPE => vec![ESCAPE, ESCAPED_ESCAPE],
        _ => vec![byte],
    });
    [END].into_iter().chain(escaped).chain([END]).collect()
}

/// The words of what lay between two [`END`]s, if it is whole.
pub(super) fn decode(packet: &[u8]) -> Option<Vec<u32>> {
    let (mut rest, mut bytes) = (packet.iter(), Vec::new());
    while let Some(&byte) = rest.next() {
        bytes.push(match byte {
            ESCAPE => match *rest.next()? {
                ESCAPED_END => END,
                ESCAPED_ESCAPE => ESCAPE,
                _ => return None,
            },
            _ => byte,
        });
    }
    let (words, odd_bytes) = bytes.as_chunks();
    let (_, words) = words.split_last().filter(|_| odd_bytes.is_empty() && CHECKSUM.checksum(&bytes) == 0)?;
    Some(words.iter().map(|&word| u32::from_be_bytes(word)).collect())
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_packet_survives_whole_or_not_at_all() {
        let words = [0xC0DB_DCDD, 0, 0xDBC0_C0DB, u32::MAX];
        let framed = encode(&words);
        let packet = &framed[1..framed.len() - 1];
        assert!(!packet.contains(&END));
        assert_eq!(decode(packet), Some(words.into()));
        for at in 0..packet.len() {
            assert_eq!(decode(&[&packet[..at], &packet[at + 1..]].concat()), None, "byte {at} lost");
            for bit in 0..8 {
                let mut damaged = packet.to_vec();
                damaged[at] ^= 1 << bit;
                assert_eq!(decode(&damaged), None, "bit {bit} of byte {at}");
            }
        }
    }

    #[test]
    fn noise_is_never_a_packet() {
        let mut random = SmallRng::seed_from_u64(1);
        for length in (0..40).cycle().take(20_000) {
            let noise: Vec<u8> =
                (0..length).map(|_| [ESCAPE, 0, random.r#gen()][random.gen_range(0..3)]).collect();
            assert_eq!(decode(&noise), None, "{noise:?}");
        }
    }
}
