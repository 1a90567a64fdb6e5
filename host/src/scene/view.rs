//! The ways to say which part of the plane a frame shows.

#[derive(Clone, Copy)]
pub(super) enum View {
    Corners([f64; 4]),
    Centred { center: Option<[f64; 2]>, span: Option<f64> },
    Stepped { center: [f64; 2], step: f64 },
}
