//! The workloads of public programs.

use mandelpipe_hdl::choice;

use super::Decimal;
use super::view::View;
use crate::{Format, Palette};

choice! {
    /// A named scene.
    Preset {
        /// Altis-SYCL, size 1: 4096², 32 iterations
        Altis1 = "altis-1",
        /// Size 2: 8192², 128 iterations
        Altis2 = "altis-2",
        /// Size 3: 16384², 512 iterations
        Altis3 = "altis-3",
        /// Size 4: 32768², 1,024 iterations
        Altis4 = "altis-4",
        /// Size 5: 32768², 131,072 iterations
        Altis5 = "altis-5",
        /// A CUDA dynamic-parallelism example: 16384², 256 iterations
        MandelbrotDyn = "mandelbrot-dyn",
        /// c = -0.4 + 0.6i in f64: 1024², 256 iterations
        Julia = "julia",
        /// 8192x4608, 256 iterations
        Frame8k = "frame-8k",
        /// StarPU's example in f64, whose zoom and iterations follow the width
        Starpu = "starpu",
    }
}

/// A preset's values, which other settings override.
pub(super) struct Defaults {
    pub resolution: (u32, u32),
    /// Not a whole number in `starpu`, whose palette uses the fraction.
    pub max_iter: f32,
    pub view: Option<View>,
    pub julia: Option<[f64; 2]>,
    pub radius: f64,
    pub inclusive: bool,
    pub format: Format,
    pub palette: Palette,
}

impl Defaults {
    /// `width` is the one that was asked for.
    pub fn of(preset: Option<Preset>, width: Option<u32>) -> Self {
        let plain = Self {
            resolution: (1024, 1024),
            max_iter: 256.0,
            view: None,
            julia: None,
            radius: 2.0,
            inclusive: false,
            format: Format::F32,
            palette: Palette::Default,
        };
        let corners = |corners: [f64; 4]| Some(View::Corners(corners.map(Decimal::shortest)));
        let whole_set = || corners([-1.5, -1.0, 0.5, 1.0]);
        let altis = |side, max_iter| Self {
            resolution: (side, side),
            max_iter,
            view: whole_set(),
            radius: 4.0,
            ..plain
        };
        match preset {
            None => plain,
            Some(Preset::Altis1) => altis(4096, 32.0),
            Some(Preset::Altis2) => altis(8192, 128.0),
            Some(Preset::Altis3) => altis(16384, 512.0),
            Some(Preset::Altis4) => altis(32768, 1024.0),
            Some(Preset::Altis5) => altis(32768, 131_072.0),
            Some(Preset::MandelbrotDyn) => {
                Self { resolution: (16384, 16384), view: whole_set(), palette: Palette::Blue, ..plain }
            }
            Some(Preset::Julia) => Self {
                view: corners([-1.6, -1.6, 1.6, 1.6]),
                julia: Some([-0.4, 0.6]),
                format: Format::F64,
                palette: Palette::Gray,
                ..plain
            },
            Some(Preset::Frame8k) => Self {
                resolution: (8192, 4608),
                view: corners([-2.5, -1.125, 1.5, 1.125]),
                inclusive: true,
                palette: Palette::Stripes,
                ..plain
            },
            Some(Preset::Starpu) => {
                let width = f64::from(width.unwrap_or(plain.resolution.0));
                let zoom = 0.252_968_75 * width;
                Self {
                    max_iter: ((width / 2.0 * 0.049_715_909 * zoom.log10()) as f32).max(0.0),
                    view: Some(View::Stepped {
                        center: [-0.800_671, -0.158_392].map(Decimal::shortest),
                        step: 1.0 / zoom,
                    }),
                    inclusive: true,
                    format: Format::F64,
                    palette: Palette::Ultra,
                    ..plain
                }
            }
        }
    }
}
