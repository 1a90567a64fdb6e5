//! Several samples in a pixel, and colours from a file.

use crate::support::{Sandbox, number};

fn light(level: u8) -> f64 {
    let share = f64::from(level) / 255.0;
    if share <= 0.04045 { share / 12.92 } else { ((share + 0.055) / 1.055).powf(2.4) }
}

fn rgba(sandbox: &Sandbox, flags: &str) -> Vec<[u8; 4]> {
    sandbox.run(&format!("render {flags} -o frame.rgba")).ok();
    std::fs::read(sandbox.path("frame.rgba")).unwrap().as_chunks().0.into()
}

/// The larger one has two strips.
#[test]
fn a_pixel_is_the_mean_light_of_its_part_of_a_finer_frame() {
    let sandbox = Sandbox::new();
    for (side, [width, height], scene) in
        [(3, [41, 23], "--palette stripes"), (16, [300, 60], "--max-iter 12")]
    {
        let fine = rgba(&sandbox, &format!("{scene} --resolution {}x{}", side * width, side * height));
        let mean = rgba(&sandbox, &format!("{scene} --resolution {width}x{height} --supersample {side}"));
        assert_eq!(mean.len(), width * height);
        for (n, pixel) in mean.iter().enumerate() {
            let (x, y, count) = (side * (n % width), side * (n / width), side * side);
            let samples = || (0..count).map(|at| fine[(y + at / side) * side * width + x + at % side]);
            for channel in 0..3 {
                let wanted = samples().map(|sample| light(sample[channel])).sum::<f64>() / count as f64;
                let [below, above] =
                    [pixel[channel].saturating_sub(1), pixel[channel].saturating_add(1)].map(light);
                let off = (light(pixel[channel]) - wanted).abs();
                assert!(
                    [below, above].iter().all(|other| off <= 1.05 * (other - wanted).abs() + 1e-9),
                    "{x}, {y}"
                );
            }
            let alpha = samples().map(|sample| usize::from(sample[3])).sum::<usize>();
            assert_eq!(usize::from(pixel[3]), (alpha + count / 2) / count);
        }
    }
}

#[test]
fn samples_go_to_every_file_of_colours_and_to_no_file_of_dwells() {
    let sandbox = Sandbox::new();
    let whole = rgba(&sandbox, "--resolution 8x200 --supersample 2 -o frame.ppm -o frame.png");
    let ppm = std::fs::read(sandbox.path("frame.ppm")).unwrap();
    assert!(ppm.ends_with(&whole.iter().flat_map(|pixel| &pixel[..3]).copied().collect::<Vec<_>>()));
    assert_eq!(rgba(&sandbox, "--resolution 8x200 --supersample 2 --crop 0,99,8,3"), whole[8 * 99..8 * 102]);
    let [sampled, fine] =
        ["8x6 --supersample 2", "16x12"].map(|flags| sandbox.json(&format!("render --resolution {flags}")));
    assert_eq!([&sampled["pixels"], &sampled["iterations"]].map(number), [48.0, number(&fine["iterations"])]);
    for (flags, message) in [
        ("--supersample 2 -o frame.npy", "-o must be .png, .ppm or .rgba"),
        ("--supersample 16 --resolution 4097x1", "a side may have 65536 samples, and this has 65552"),
        ("--supersample 2 --subdivide --compare", "can't be given with --compare"),
    ] {
        sandbox.run(&format!("render {flags}")).exits(2).says(message);
    }
    assert_eq!(sandbox.list(""), ["frame.png", "frame.ppm", "frame.rgba"]);
}

#[test]
fn auto_chooses_for_the_samples() {
    let scene = "render --resolution 4x4 --center 0,1 --span 5e-24 --format auto --max-iter 5";
    let format = |flags: &str| Sandbox::new().json(&format!("{scene} {flags}"))["format"].clone();
    assert_eq!([format(""), format("--supersample 4")], ["q4.84", "q4.112"]);
}

#[test]
fn a_map_colours_each_dwell() {
    let sandbox = Sandbox::new();
    sandbox.write("two.map", "0 0 0\r\n255 0 0 red\r\n0 0 255 blue\r\n");
    let colours = rgba(&sandbox, "--resolution 30x20 --max-iter 9 --palette two.map -o frame.raw");
    for (dwell, colour) in
        std::fs::read(sandbox.path("frame.raw")).unwrap().into_iter().step_by(4).zip(colours)
    {
        let wanted = match dwell {
            9 => [0, 0, 0, 255],
            _ if dwell % 2 == 1 => [255, 0, 0, 255],
            _ => [0, 0, 255, 255],
        };
        assert_eq!(colour, wanted, "{dwell}");
    }
}
