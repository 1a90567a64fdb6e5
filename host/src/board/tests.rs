//! The host against a stand-in that gives replies that no working shell would. The shell itself is in the `tests` crate.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Read, Write};
use std::thread;

use mandelpipe_hdl::link::{AHEAD, AWAIT_IDLE, CLEAR, END, FETCH, PACK, READ};
use mandelpipe_hdl::registers as reg;
use serialport::{SerialPort, TTYPort};

use super::SerialBoard;
use super::packet::{decode, encode};
use crate::{Backend, Design, Effort, Frame, Result, Scene};

/// A board of 8-bit dwells whose buffer always has 0, 128, 0, 128 and so on, which takes the code two bytes each.
fn usual_reply(registers: &mut BTreeMap<u32, u32>, operation: u8, address: u32, data: u32) -> Vec<u32> {
    match operation {
        READ => vec![registers.get(&address).copied().unwrap_or(0)],
        AWAIT_IDLE => vec![reg::IDLE.mask()],
        CLEAR => vec![32 << 24 | 4096],
        FETCH => vec![0x8000_8000; data as usize + 1],
        PACK => vec![0xE000_E080; 2 * (data as usize + 1)],
        _ => vec![*registers.entry(address).insert_entry(data).get()],
    }
}

/// Draws a frame on that board, but `instead` may give another reply to an operation and an address.
fn drawn(max_iter: u32, instead: fn(u8, u32) -> Option<Vec<u32>>) -> Result<(Frame, Effort)> {
    let (mut line, hosts_end) = TTYPort::pair().unwrap();
    let design = Design::builder().dwell_bits(8).units(1).build().unwrap();
    let mut registers =
        BTreeMap::from(reg::identity(&design).map(|(register, word)| (register.address, word)));
    thread::spawn(move || {
        let (mut packet, mut byte) = (Vec::new(), [0]);
        loop {
            match line.read_exact(&mut byte) {
                Err(cause) if cause.kind() == ErrorKind::TimedOut => {}
                Err(_) => return,
                Ok(()) if byte != [END] => packet.extend(byte),
                Ok(()) => {
                    let Some(&[header, data]) = decode(&std::mem::take(&mut packet)).as_deref() else {
                        continue;
                    };
                    let (operation, address) = ((header >> 24) as u8 & !AHEAD, header & 0xFFFF);
                    let words = instead(operation, address)
                        .unwrap_or_else(|| usual_reply(&mut registers, operation, address, data));
                    // The host may have had enough and gone.
                    let _ = line.write_all(&encode(&[&[header], &words[..]].concat())[1..]);
                }
            }
        }
    });
    let board = SerialBoard::open(&hosts_end.name().unwrap(), 1_000_000)?;
    let scene = Scene::builder().resolution((512, 512)).max_iter(max_iter).build()?;
    let mut frame = Frame::new(512, 512, max_iter).unwrap();
    let effort = board.compute(&scene, frame.band(), &|_| ())?;
    Ok((frame, effort))
}

#[test]
fn dwells_that_the_code_would_lengthen_come_as_they_are() {
    let (frame, effort) = drawn(255, |_, _| None).unwrap();
    assert!((0..512).all(|y| (0..512).all(|x| frame.dwell(x, y) == x % 2 * 128)));
    let bytes = effort.link.unwrap().bytes_received;
    assert!(bytes < 512 * 512 * 11 / 10, "{bytes}");
}

#[test]
fn a_bitstream_with_no_request_fifo_must_be_built_again() {
    let error =
        drawn(255, |operation, _| (operation == CLEAR).then(|| vec![32 << 10])).err().unwrap().to_string();
    assert!(error.contains("from an older mandelpipe") && error.contains("run `generate` again"), "{error}");
}

#[test]
fn a_board_that_talks_nonsense_is_an_error() {
    let refuses = |max_iter, instead, message: &str| {
        let error = drawn(max_iter, instead).expect_err(message).to_string();
        assert!(error.contains(message), "{error}");
    };
    refuses(100, |_, _| None, "a dwell of 128, above max_iter");
    refuses(255, |operation, _| (operation == CLEAR).then(|| vec![32 << 24]), "has no tile buffer");
    refuses(255, |operation, _| (operation == CLEAR).then(|| vec![100]), "only 100 bytes");
    refuses(255, |operation, _| (operation == PACK).then(|| vec![0xF7FF_F7FF; 500]), "is malformed");
    refuses(255, |operation, _| (operation == PACK).then(|| vec![0]), "is malformed");
    refuses(255, |_, address| (address == reg::STATUS.address).then(|| vec![2]), "STATUS shows ILLEGAL");
    refuses(255, |_, address| (address == reg::LIMIT.address).then(|| vec![0]), "was the board reset?");
    refuses(255, |operation, _| (operation == AWAIT_IDLE).then(|| vec![0]), "did not finish");
}
