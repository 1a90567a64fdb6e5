//! The design parameters that are chosen by name.

use std::fmt;
use std::str::FromStr;

/// A name that is none of those allowed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct UnknownName(pub(crate) String);

macro_rules! choice {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $type {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $name,)*
                })
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.collect_str(self)
            }
        }

        impl FromStr for $type {
            type Err = UnknownName;

            fn from_str(text: &str) -> Result<Self, UnknownName> {
                match text.trim().to_ascii_lowercase().as_str() {
                    $($name => Ok(Self::$variant),)*
                    _ => Err(UnknownName(format!("one of: {}", [$($name),*].join(", ")))),
                }
            }
        }
    };
}

choice! {
    /// How often a pixel may pass through the unrolled iterations.
    Schedule {
        /// Once, so max_iter can't exceed the unroll.
        Line = "line",
        /// Until it is finished.
        #[default]
        Ring = "ring",
    }
}

choice! {
    /// How the rows of a frame are shared among the units.
    Partition {
        /// Row `y` goes to unit `y mod units`.
        #[default]
        Interleaved = "interleaved",
        /// Each unit takes `ceil(height / units)` neighbouring rows.
        Block = "block",
    }
}

choice! {
    /// Where a frame leaves the core.
    FramePort {
        /// Through an AXI4 master, into memory.
        #[default]
        Memory = "memory",
        /// In order, as AXI4-Stream video.
        Stream = "stream",
    }
}

choice! {
    /// The hard multiplier that products are cut up for. It never changes a pixel.
    Tiling {
        /// Whole products, left to the synthesis tool.
        #[default]
        Portable = "portable",
        /// 25 × 18, signed: the DSP48E1 of the 7 series.
        Xilinx7 = "xilinx7",
        /// 27 × 18, signed: the DSP48E2 of UltraScale and UltraScale+.
        UltraScale = "ultrascale",
        /// 27 × 27: Cyclone V, Stratix 10 and Agilex.
        Intel = "intel",
        /// 18 × 18: the ECP5.
        Ecp5 = "ecp5",
        /// As `Intel`, and with Stratix 10's floating-point DSPs for [`Operators::Hard`].
        Stratix10 = "stratix10",
        /// As `Intel`, and with Agilex 7's floating-point DSPs for [`Operators::Hard`].
        Agilex7 = "agilex7",
    }
}

choice! {
    /// What an iteration's floating-point operators are built from. It never changes a pixel.
    Operators {
        /// Logic and integer multipliers, which every part has.
        #[default]
        Portable = "portable",
        /// The floating-point DSPs of a Stratix 10 or an Agilex 7, in `f32`.
        Hard = "hard",
    }
}

choice! {
    /// The short cuts by which a ring stops early on a pixel that will never escape. They never change a dwell.
    Skip {
        /// Every pixel takes all its steps.
        #[default]
        None = "none",
        /// A pixel stops once its z repeats exactly.
        Repeats = "repeats",
        /// A pixel takes one lap if it lies in the part of the Mandelbrot set that is proved never to escape.
        Interior = "interior",
        /// Both.
        All = "all",
    }
}

impl Skip {
    /// The choice with just these short cuts.
    #[doc(hidden)]
    pub fn of(repeats: bool, interior: bool) -> Self {
        match (repeats, interior) {
            (false, false) => Self::None,
            (true, false) => Self::Repeats,
            (false, true) => Self::Interior,
            (true, true) => Self::All,
        }
    }

    /// Whether it has [`Skip::Repeats`].
    pub fn repeats(self) -> bool {
        matches!(self, Self::Repeats | Self::All)
    }

    /// Whether it has [`Skip::Interior`].
    pub fn interior(self) -> bool {
        matches!(self, Self::Interior | Self::All)
    }
}
