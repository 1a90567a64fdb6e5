//! How a design's parameters are declared. The table itself is in [`super::design`].

use std::ops::RangeInclusive;

/// A row of the table of parameters. Flags, settings files and the resource model's columns are made from these.
#[derive(Debug)]
pub struct Parameter {
    /// Its name in [`Design`](super::design::Design).
    pub field: &'static str,
    /// Its doc comment.
    pub help: &'static str,
    /// What a user may type for it.
    pub domain: Domain,
    /// What a `design.toml` without its key means. Only a parameter of the first release's files may have `None`.
    pub if_absent: Option<&'static str>,
    /// Whether the identity registers give it, so that a board can be asked.
    pub is_in_id_registers: bool,
    /// Whether it can change the design's size or its timing.
    pub is_modelled: bool,
}

/// The values of a parameter. Each name is what help shows in a value's place.
#[derive(Debug)]
pub enum Domain {
    /// A number in a range.
    Whole(&'static str, RangeInclusive<u32>),
    /// A signal's value, which may be given in binary.
    Bits(RangeInclusive<u32>),
    /// True or false.
    Switch,
    /// A word that its type can parse.
    Word(&'static str),
}

impl Parameter {
    /// Its key in a settings file, which is its flag too.
    pub fn key(&self) -> String {
        self.field.replace('_', "-")
    }
}

macro_rules! getter {
    ($(#[$doc:meta])* $field:ident: Name) => {
        $(#[$doc])*
        pub fn $field(&self) -> &Name {
            &self.$field
        }
    };
    ($(#[$doc:meta])* $field:ident: $type:ident) => {
        $(#[$doc])*
        pub fn $field(&self) -> $type {
            self.$field
        }
    };
}

/// Makes `Design` and `DesignBuilder` from a table. A row has a field, its type, and the rest of a [`Parameter`].
macro_rules! parameters {
    ($($(#[doc = $doc:literal])* $field:ident: $type:ident { $($attribute:tt)* })*) => {
        /// A machine that can be built. Make one with [`Design::builder`].
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct Design {
            $($field: $type,)*
        }

        /// The parameters of a [`Design`]. Each has a default, which `None` selects too. A builder knows no scene and
        /// no target: where a default follows those, it is a command that fills it in.
        #[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
        #[non_exhaustive]
        pub struct DesignBuilder {
            $($(#[doc = $doc])* pub $field: Option<$type>,)*
        }

        impl Design {
            /// The table of parameters, in the order of [`Design::parameters`].
            #[doc(hidden)]
            pub const TABLE: &[Parameter] =
                &[$(Parameter { field: stringify!($field), help: concat!($($doc),*), $($attribute)* }),*];

            $($crate::spec::parameter::getter! { $(#[doc = $doc])* $field: $type })*

            /// A builder with every parameter set as it is here.
            pub fn to_builder(&self) -> DesignBuilder {
                DesignBuilder { $($field: Some(self.$field.to_owned()),)* }
            }

            /// Every parameter, as its key in a settings file and its value.
            pub fn parameters(&self) -> Vec<(String, String)> {
                Self::TABLE.iter().map(Parameter::key).zip([$(self.$field.to_string()),*]).collect()
            }
        }

        /// A map of [`Design::parameters`], with numbers as numbers.
        impl serde::Serialize for Design {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap;
                let mut map = to.serialize_map(None)?;
                $(map.serialize_entry(&stringify!($field).replace('_', "-"), &self.$field)?;)*
                map.end()
            }
        }

        impl DesignBuilder {
            $($(#[doc = $doc])* pub fn $field(mut self, value: impl Into<Option<$type>>) -> Self {
                self.$field = value.into();
                self
            })*

            /// Sets a parameter from its key and its value, as [`Design::parameters`] gives them. It is `None`
            /// if there is no such key, or if the text is no value of the parameter's type.
            pub fn parameter(mut self, key: &str, value: &str) -> Option<Self> {
                self.set(&key.replace('-', "_"), value).ok().map(|()| self)
            }

            /// Sets a field from its text, or says what was expected.
            #[doc(hidden)]
            pub fn set(&mut self, field: &str, text: &str) -> Result<(), String> {
                match field {
                    $(stringify!($field) => self.$field = Some(text.parse::<$type>().map_err(|cause| cause.to_string())?),)*
                    _ => return Err(format!("there is no parameter `{field}`")),
                }
                Ok(())
            }

            /// A field's text, if it is set.
            #[doc(hidden)]
            pub fn get(&self, field: &str) -> Option<String> {
                match field {
                    $(stringify!($field) => self.$field.as_ref().map(ToString::to_string),)*
                    _ => None,
                }
            }
        }
    };
}

pub(super) use {getter, parameters};
