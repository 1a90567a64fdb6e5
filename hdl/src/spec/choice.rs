//! The design parameters that are chosen by name.

/// A name that is none of those allowed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct UnknownName(pub(crate) String);

/// An enum that users choose from by name.
pub trait Choice: Copy + 'static {
    /// Every choice.
    const CHOICES: &[Self];

    /// Its name, and then any other spellings.
    fn names(self) -> &'static [&'static str];

    /// Its doc comment.
    fn help(self) -> &'static str;

    /// The choice with this name, in any letter case.
    fn named(text: &str) -> Result<Self, UnknownName> {
        let all = || Self::CHOICES.iter().copied();
        let is_it = |choice: &Self| choice.names().iter().any(|name| name.eq_ignore_ascii_case(text.trim()));
        let names = || all().map(|choice| choice.names()[0]).collect::<Vec<_>>().join(", ");
        all().find(is_it).ok_or_else(|| UnknownName(format!("one of: {}", names())))
    }
}

/// Declares an enum that is a [`Choice`], with its default after `=` if it has one.
#[doc(hidden)]
#[macro_export]
macro_rules! choice {
    (
        $(#[$doc:meta])*
        $type:ident $(= $default:ident)? { $($(#[doc = $help:literal])* $variant:ident = $($name:literal)|+,)* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[doc = $help])* $variant,)*
        }

        impl $type {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        $(impl Default for $type {
            fn default() -> Self {
                Self::$default
            }
        })?

        impl $crate::Choice for $type {
            const CHOICES: &[Self] = Self::ALL;

            fn names(self) -> &'static [&'static str] {
                match self {
                    $(Self::$variant => &[$($name),+],)*
                }
            }

            fn help(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!($($help),*).trim(),)*
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($crate::Choice::names(*self)[0])
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
                to.collect_str(self)
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::UnknownName;

            fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
                $crate::Choice::named(text)
            }
        }
    };
}

choice! {
    /// How often a pixel may pass through the unrolled iterations.
    Schedule = Ring {
        /// Once, so max_iter can't exceed the unroll.
        Line = "line",
        /// Until it is finished.
        Ring = "ring",
    }
}

choice! {
    /// How the rows of a frame are shared among the units.
    Partition = Interleaved {
        /// Row `y` goes to unit `y mod units`.
        Interleaved = "interleaved",
        /// Each unit takes `ceil(height / units)` neighbouring rows.
        Block = "block",
    }
}

choice! {
    /// Where a frame leaves the core.
    FramePort = Memory {
        /// Through an AXI4 master, into memory.
        Memory = "memory",
        /// In order, as AXI4-Stream video.
        Stream = "stream",
    }
}

choice! {
    /// The hard multiplier that products are cut up for. It never changes a pixel.
    Tiling = Portable {
        /// Whole products, left to the synthesis tool.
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
    Operators = Portable {
        /// Logic and integer multipliers, which every part has.
        Portable = "portable",
        /// The floating-point DSPs of a Stratix 10 or an Agilex 7, in `f32`.
        Hard = "hard",
    }
}

choice! {
    /// The short cuts by which a ring stops early on a pixel that will never escape. They never change a dwell.
    Skip = None {
        /// Every pixel takes all its steps.
        None = "none",
        /// A pixel stops once its z repeats exactly.
        Repeats = "repeats",
        /// A pixel takes no lap if it lies in the part of the Mandelbrot set that is proved never to escape.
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
