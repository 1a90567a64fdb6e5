//! Number formats.

use std::fmt;
use std::str::FromStr;

use super::choice::UnknownName;

/// The numbers that a scene is computed in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// IEEE 754 single precision.
    #[default]
    F32,
    /// IEEE 754 double precision.
    F64,
    /// Two's complement with 4 integer bits, the sign included.
    Fixed(Fraction),
}

/// The fraction bits of a fixed-point format: 8 to 508.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fraction(u32);

impl Fraction {
    /// The bits that a fixed-point anchor or step has below those of a pixel.
    pub const GUARD: u32 = 16;
    /// The most that a format has.
    #[doc(hidden)]
    pub const MOST: u32 = 508;

    /// The number of fraction bits.
    pub fn bits(self) -> u32 {
        self.0
    }
}

/// A [`Format`] for the workspace to match on. `Format` may grow, so other crates would need a default arm
/// for it, and the compiler could not name each place that a new format must reach.
#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    /// [`Format::F32`]
    Single,
    /// [`Format::F64`]
    Double,
    /// [`Format::Fixed`] of up to 64 bits, whose products fit a machine's words.
    Fixed(Fraction),
    /// A wider [`Format::Fixed`], which has registers, circuits and kernels of its own.
    Wide(Fraction),
}

impl Encoding {
    /// That of a format.
    pub fn of(format: Format) -> Self {
        match format {
            Format::F32 => Self::Single,
            Format::F64 => Self::Double,
            Format::Fixed(fraction) if format.bits() <= 64 => Self::Fixed(fraction),
            Format::Fixed(fraction) => Self::Wide(fraction),
        }
    }
}

impl Format {
    /// `q4.<fraction>`, if there is such a format.
    pub fn fixed(fraction: u32) -> Option<Self> {
        (8..=Fraction::MOST).contains(&fraction).then_some(Self::Fixed(Fraction(fraction)))
    }

    /// Every format.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        [Self::F32, Self::F64].into_iter().chain((0..=Fraction::MOST).filter_map(Self::fixed))
    }

    /// The width of one coordinate of a pixel.
    pub fn bits(self) -> u32 {
        match self {
            Self::F32 => 32,
            Self::F64 => 64,
            Self::Fixed(fraction) => 4 + fraction.0,
        }
    }

    /// Whether it is [`Encoding::Wide`]. This is for choosing among formats: what computes in one matches on its encoding.
    #[doc(hidden)]
    pub fn is_wide(self) -> bool {
        matches!(Encoding::of(self), Encoding::Wide(_))
    }

    /// The width of an anchor or a step.
    pub(crate) fn anchor_bits(self) -> u32 {
        match self {
            Self::Fixed(_) => self.bits() + Fraction::GUARD,
            Self::F32 | Self::F64 => self.bits(),
        }
    }

    /// The width of z between iterations. In fixed point a new z reaches ±24.
    pub(crate) fn z_bits(self) -> u32 {
        match self {
            Self::Fixed(_) => self.bits() + 2,
            Self::F32 | Self::F64 => self.bits(),
        }
    }

    /// The width of the escape limit. In fixed point it reaches 16 and has twice the fraction.
    pub(crate) fn limit_bits(self) -> u32 {
        match self {
            Self::Fixed(fraction) => 5 + 2 * fraction.0,
            Self::F32 | Self::F64 => self.bits(),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::F32 => f.pad("f32"),
            Self::F64 => f.pad("f64"),
            Self::Fixed(fraction) => f.pad(&format!("q4.{}", fraction.0)),
        }
    }
}

impl serde::Serialize for Format {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl FromStr for Format {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        let format = match text.trim().to_ascii_lowercase().as_str() {
            "f32" => Some(Self::F32),
            "f64" => Some(Self::F64),
            name => (name.strip_prefix("q4.").and_then(|bits| bits.parse().ok())).and_then(Self::fixed),
        };
        format.ok_or_else(|| UnknownName("f32, f64, or q4.F with F from 8 to 508".into()))
    }
}
