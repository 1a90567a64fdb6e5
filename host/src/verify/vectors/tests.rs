use super::table::ExpectedOutput;
use super::*;
use crate::Format;

fn vectors(format: Format, kind: &str) -> (Operator, Vectors) {
    let design = Design::builder().format(format).units(1).unroll(1).build().unwrap();
    let operator =
        Hierarchy::core(&design).operators().into_iter().find(|operator| operator.kind == kind).unwrap();
    (operator, Vectors::new(&design, kind, 1))
}

type Operation = fn(&[f64]) -> f64;

/// For each vector of a class, the bits that are dropped when the exact result is rounded to `f32`, with the half bit
/// at the top.
fn dropped(kind: &str, class: VectorClass, exact: Operation) -> Vec<u64> {
    let (_, vectors) = vectors(Format::F32, kind);
    let of_class = vectors.table.vectors.iter().filter(|(its, _)| *its == class);
    let value = |bits| f64::from(f32::from_bits(u32::try_from(bits).unwrap()));
    of_class
        .map(|(_, vector)| exact(&vector.inputs.iter().map(value).collect::<Vec<_>>()).to_bits() << 35)
        .collect()
}

#[test]
fn ties_are_ties_and_each_sticky_bit_comes_alone() {
    let operations: [(&str, Operation); 3] = [
        ("f32_add", |x| x[0] + x[1]),
        ("f32_multiply_twice", |x| x[0] * x[1]),
        ("f32_square", |x| x[0] * x[0]),
    ];
    for (kind, exact) in operations {
        let ties =
            dropped(kind, VectorClass::Ties, exact).into_iter().filter(|&bits| bits == 1 << 63).count();
        assert!(ties > 1_000, "{kind}: {ties}");
        let sticky = dropped(kind, VectorClass::Sticky, exact);
        // The low bits of a square are an even power of two, times one more than a multiple of 8.
        let places = (1..=22).filter(|&place| kind != "f32_square" || place > 2);
        for place in places {
            assert!(sticky.contains(&(1 << 63 | 1 << (63 - place))), "{kind}: {place}");
        }
    }
}

#[test]
fn a_result_may_differ_only_where_it_is_free() {
    let (sign, one) = (1 << 31, 0x3f80_0000);
    let accepted = |expected: ExpectedOutput| {
        [Some(0), Some(sign), Some(one), Some(one | sign), None]
            .map(|found| expected.accepts(found.map(Into::into)))
    };
    assert_eq!(accepted(ExpectedOutput::float(Some(sign), sign)), [true, true, false, false, false]);
    assert_eq!(accepted(ExpectedOutput::float(Some(one), sign)), [false, false, true, false, false]);
    assert_eq!(accepted(ExpectedOutput::exactly(false)), [true, false, false, false, false]);
    assert_eq!(accepted(ExpectedOutput::float(None, sign)), [true; 5]);
}

/// The indices of the vectors that are checked on each clock.
fn checked(stimulus: &Stimulus) -> Vec<(usize, usize)> {
    (0..stimulus.clocks() + 1)
        .filter_map(|clock| stimulus.check(clock, "x x x").map(|error| (clock, error.index)))
        .collect()
}

#[test]
fn each_vector_is_checked_when_its_results_come() {
    let (operator, vectors) = vectors(Format::fixed(8).unwrap(), "iteration");
    let limit_of = |n: usize| &vectors.table.vectors[n].1.inputs[0];
    let last = (0..vectors.count()).rfind(|&n| limit_of(n) != limit_of(2)).unwrap();
    let stimulus = Stimulus::new(&operator, &vectors.table, &[0, 1, 2, last], 1, false);
    // The last has a limit of its own, and waits for the pipeline to empty.
    assert_eq!(checked(&stimulus), [(4, 0), (5, 1), (6, 2), (11, last)]);
    assert_eq!(checked(&Stimulus::new(&operator, &vectors.table, &[0, 1], 1, true)), [(127, 0), (255, 1)]);

    let [limit, z_re, z_im, c_re] =
        [0, 1, 2, 3].map(|n| i64::try_from(&vectors.table.vectors[1].1.inputs[n]).unwrap());
    let lines: Vec<Vec<_>> = stimulus.script.lines().map(|line| line.split(' ').collect()).collect();
    let c_lag = operator.ports.iter().find(|(port, _)| port.name == "c_re").unwrap().1 as usize;
    assert_eq!(lines[1][..3], [limit, z_re & 0x3fff, z_im & 0x3fff].map(|value| format!("{value:x}")));
    assert!(c_lag > 0 && lines[1 + c_lag][3] == format!("{:x}", c_re & 0xfff));
    let text = stimulus.check(5, "x x x").unwrap().text;
    assert!(
        text.starts_with(&format!("with limit = {limit:#x}, z_re = {:#x}, ", z_re & 0x3fff))
            && text.contains(" is 0xx, not 0x"),
        "{text}"
    );
}

#[test]
fn a_folded_module_is_left_quiet_first_and_a_steady_operand_outlasts_its_pulse() {
    let design = Design::builder().format(Format::fixed(61)).fold(9).units(1).unroll(1).build().unwrap();
    let operator = Hierarchy::core(&design).operators().remove(0);
    let vectors = Vectors::new(&design, &operator.kind, 1);
    let clocks_with = |name: &str, value: &str, is_steady| -> Vec<usize> {
        let mut inputs = operator.ports.iter().filter(|(port, _)| port.is_input);
        let column = inputs.position(|(port, _)| port.name == name).unwrap();
        let stimulus = Stimulus::new(&operator, &vectors.table, &[0, 1], 9, is_steady);
        let lines =
            stimulus.script.lines().zip(0..).filter(|(line, _)| line.split(' ').nth(column) == Some(value));
        lines.map(|(_, clock)| clock).collect()
    };
    assert_eq!([false, true].map(|is_steady| clocks_with("start", "1", is_steady)), [[8, 17], [8, 136]]);
    let c_re = format!("{:x}", crate::scene::wrapped(&vectors.table.vectors[0].1.inputs[3], 65));
    assert_eq!([false, true].map(|is_steady| clocks_with("c_re", &c_re, is_steady).len()), [1, 136]);
}

#[test]
fn a_result_must_hold_through_a_stall() {
    let (operator, vectors) = vectors(Format::F32, "f32_add_stallable");
    let stimulus = Stimulus::new(&operator, &vectors.table, &Vec::from_iter(0..40), 1, false);
    let lines: Vec<_> = stimulus.script.lines().collect();
    let stalls = lines.iter().filter(|line| line.starts_with("0 ")).count();
    assert!((10..40).contains(&stalls) && lines[0] != lines[1].replacen('1', "0", 1));
    for (clock, index) in checked(&stimulus) {
        assert_eq!(lines[..clock].iter().filter(|line| line.starts_with("1 ")).count(), index + 9);
    }
    assert!(checked(&stimulus).len() > 40 + stalls / 2);
}
