//! The fetcher and the bridge on their own. Whole shells are tested over their serial lines, in the `tests` crate.

use std::collections::VecDeque;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::{bridge, fetcher};
use crate::eval::Circuit;
use crate::spec::link::{TILE_BYTES, code};

fn set(circuit: &mut Circuit, inputs: &[(&str, u32)]) {
    inputs.iter().for_each(|&(name, value)| circuit.set(circuit.pin(name), value));
}

fn get(circuit: &Circuit, name: &str) -> u32 {
    circuit.get(circuit.pin(name)) as u32
}

fn after_reset(mut circuit: Circuit) -> Circuit {
    for reset in [1, 1, 0] {
        set(&mut circuit, &[("reset", reset)]);
        circuit.tick();
    }
    circuit
}

/// The code, straight from the manual's table.
fn coded(dwells: &[u32], bits: u32) -> Vec<u8> {
    let (mut bytes, mut last) = (Vec::new(), 0);
    for run in dwells.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(2048)) {
        let (dwell, more) = (run[0], run.len() as u32 - 1);
        let rise = (dwell.wrapping_sub(last) << (32 - bits)).cast_signed() >> (32 - bits);
        last = dwell;
        match rise {
            1 | -1 if more < 32 => {
                bytes.push(if rise == 1 { 0x80 } else { 0xA0 } | more as u8);
                continue;
            }
            -64..64 => bytes.push(rise as u8 & 0x7F),
            _ if dwell < 4096 => bytes.extend((0xE000 | dwell as u16).to_be_bytes()),
            _ => bytes.extend([&[0xF8], &dwell.to_be_bytes()[4 - bits as usize / 8..]].concat()),
        }
        match more {
            0 => {}
            1..32 => bytes.push(0xC0 | more as u8),
            _ => bytes.extend((0xF000 | more as u16).to_be_bytes()),
        }
    }
    bytes
}

/// Runs whose lengths and differences lie at the edges of the code's forms.
fn awkward_dwells(random: &mut SmallRng, bits: u32, count: usize) -> Vec<u32> {
    let (mut dwells, mut dwell) = (Vec::new(), 0u32);
    while dwells.len() < count {
        let near = [1, -1, 2, -2, 63, 64, -64, -65].map(|rise| dwell.wrapping_add_signed(rise));
        let choices = [&near[..], &[0, 4095, 4096, u32::MAX, random.r#gen()]].concat();
        dwell = choices[random.gen_range(0..choices.len())] & (u32::MAX >> (32 - bits));
        let lengths =
            if random.gen_ratio(1, 150) { [257, 2047, 2048, 2049, 2050] } else { [1, 1, 2, 32, 33] };
        dwells.extend(vec![dwell; lengths[random.gen_range(0..5)]]);
    }
    dwells.truncate(count);
    dwells
}

/// Plays a tile buffer that gives nonsense until an address has stood, and a reader that stalls.
fn fetch(circuit: &mut Circuit, random: &mut SmallRng, words: &[u32], compress: bool) -> Vec<u32> {
    let first = random.gen_range(0..=TILE_BYTES / 4 - words.len() as u32);
    let more = words.len() as u32 - 1;
    set(
        circuit,
        &[("in_valid", 1), ("in_first", first), ("in_more", more), ("in_compress", compress.into())],
    );
    let (mut reply, mut addresses) = (Vec::new(), VecDeque::from([u32::MAX; 3]));
    for _ in 0..100 * (words.len() + 1) {
        let has_stood = addresses.iter().all(|&address| address == addresses[0]);
        let word = words.get(addresses[0].wrapping_sub(first) as usize).filter(|_| has_stood);
        let is_ready = random.gen_ratio(1, 3);
        set(
            circuit,
            &[("tile_word", word.copied().unwrap_or(random.r#gen())), ("out_ready", is_ready.into())],
        );
        circuit.tick();
        set(circuit, &[("in_valid", 0)]);
        addresses.pop_front();
        addresses.push_back(get(circuit, "tile_address"));
        if is_ready && get(circuit, "out_valid") == 1 {
            reply.push(get(circuit, "out_data"));
            if get(circuit, "out_last") == 1 {
                return reply;
            }
        }
    }
    panic!("the reply has no end");
}

#[test]
fn a_fetch_gives_the_words_or_their_code_at_every_dwell_width() {
    let mut random = SmallRng::seed_from_u64(1);
    for bits in [8, 16, 32] {
        let mut circuit = after_reset(Circuit::new(&fetcher::module(bits), "test"));
        for count in [1, 2, 3, 5, 9, 40, 300, 3000].repeat(4) {
            let dwells = awkward_dwells(&mut random, bits, count * 32 / bits as usize);
            let word = |dwells: &[u32]| (0..).zip(dwells).map(|(at, dwell)| dwell << (at * bits)).sum();
            let words: Vec<u32> = dwells.chunks(32 / bits as usize).map(word).collect();
            if count < 10 {
                assert_eq!(fetch(&mut circuit, &mut random, &words, false), words);
            }
            let mut expected = coded(&dwells, bits);
            assert_eq!(code::size(&dwells, bits), expected.len() as u64);
            expected.resize(expected.len().next_multiple_of(4), 0);
            let reply = fetch(&mut circuit, &mut random, &words, true);
            assert_eq!(Vec::from_iter(reply.into_iter().flat_map(u32::to_be_bytes)), expected, "{bits} bits");
        }
    }
}

/// Gives a bridge with no tile buffer these requests on successive clocks. Every register reads as IDLE from
/// clock `idle_from` on, and as 0 before. Returns each reply's operation and data.
fn replies(requests: &[(u8, u32, u32)], idle_from: usize) -> Vec<(u8, u32)> {
    let mut circuit = after_reset(Circuit::new(&bridge::module(8, false), "test"));
    set(&mut circuit, &[("out_ready", 1), ("m_axi_arready", 1)]);
    let mut words = Vec::new();
    for clock in 0..2000 {
        set(&mut circuit, &[("in_valid", (clock < requests.len()).into())]);
        if let Some(&(operation, address, data)) = requests.get(clock) {
            set(
                &mut circuit,
                &[("in_operation", operation.into()), ("in_address", address), ("in_data", data)],
            );
        }
        circuit.tick();
        words.extend((get(&circuit, "out_valid") == 1).then(|| get(&circuit, "out_data")));
        let is_asked = get(&circuit, "m_axi_arvalid");
        set(&mut circuit, &[("m_axi_rvalid", is_asked), ("m_axi_rdata", 4 * u32::from(clock >= idle_from))]);
    }
    words.chunks(2).map(|reply| ((reply[0] >> 24) as u8, reply[1])).collect()
}

#[test]
fn a_bridge_with_no_tile_buffer_says_so_and_drops_fetches() {
    let requests = [(b'C', 0, 0), (b'F', 0, 0), (b'P', 0, 0), (b'?', 0, 0), (b'C', 1, 0), (b'R', 0, 0)];
    assert_eq!(replies(&requests, 0), [(b'C', 0), (b'C', 32 << 24), (b'R', 4)]);
}

#[test]
fn a_wait_that_gives_up_drops_what_was_sent_ahead() {
    // 100 bit times are 800 clocks.
    let requests = [(b'i', 0, 100), (b'r', 0, 0), (b'r', 0, 0), (b'C', 0, 0), (b'c', 0, 0)];
    assert_eq!(replies(&requests, 790), [(b'i', 4), (b'r', 4), (b'r', 4), (b'C', 0), (b'c', 0)]);
    assert_eq!(replies(&requests, 830), [(b'i', 0), (b'C', 0), (b'c', 0)]);
}

#[test]
fn the_queue_holds_what_the_bridge_says_that_it_does() {
    let requests = [&[(b'I', 0, 100)][..], &[(b'R', 0, 0); 40]].concat();
    assert_eq!(replies(&requests, 100).len(), 1 + 32);
}
