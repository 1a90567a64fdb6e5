//! Tables of settings.
//!
//! Each group of settings is declared once, with [`settings!`]: a field, its key, its syntax, its help and its
//! default. Flags, settings files, a PNG's text, the viewer's addresses and printed commands all go through the
//! group's [`Table`], which converts between the group and its [`Values`] as text.

mod field;
mod file;
mod list;
pub(crate) mod parse;
pub(crate) mod syntax;
mod values;

pub(crate) use field::{Field, Spec, field};
pub(crate) use list::Lists;
pub(crate) use syntax::{Kind, Syntax};
pub(crate) use values::Values;

use crate::{Result, Setting};

/// A group of settings, or a whole request.
pub(crate) trait Settings: Default + 'static {
    fn table() -> Table<Self>;

    /// Those that are not at their defaults, as text.
    fn values(&self) -> Values {
        Self::table().values(self)
    }

    /// Refuses a number that is out of its range, and settings that exclude each other.
    fn validate(&self) -> Result<()> {
        self.values().validate(&Self::table().specs())
    }

    /// Values of other groups are passed over.
    fn from_values(values: &Values) -> Result<Self> {
        let mut group = Self::default();
        Self::table().apply(&mut group, values).map(|()| group)
    }
}

/// The row for a field that is a group itself.
pub(crate) fn group<G: Settings>() -> Table<G> {
    G::table()
}

type LastStep<G> = Box<dyn Fn(&mut G, &Values) -> Result<()>>;

/// The settings of a group `G`, in the order of its help and of its text.
pub(crate) struct Table<G> {
    fields: Vec<Field<G>>,
    last_steps: Vec<LastStep<G>>,
}

impl<G> From<Field<G>> for Table<G> {
    fn from(field: Field<G>) -> Self {
        Self::from_iter([field])
    }
}

impl<G> FromIterator<Field<G>> for Table<G> {
    fn from_iter<I: IntoIterator<Item = Field<G>>>(fields: I) -> Self {
        Self { fields: fields.into_iter().collect(), last_steps: Vec::new() }
    }
}

impl<G: 'static> Table<G> {
    /// Adds more rows. One for a setting that the table has already takes that one's place.
    pub fn with(mut self, more: impl Into<Self>) -> Self {
        let Self { fields, last_steps } = more.into();
        for field in fields {
            match self.fields.iter_mut().find(|known| known.spec.setting == field.spec.setting) {
                Some(known) => *known = field,
                None => self.fields.push(field),
            }
        }
        self.last_steps.extend(last_steps);
        self
    }

    pub fn without(mut self, settings: &[Setting]) -> Self {
        self.fields.retain(|field| !settings.contains(&field.spec.setting));
        self
    }

    pub fn only(mut self, settings: &[Setting]) -> Self {
        self.fields.retain(|field| settings.contains(&field.spec.setting));
        self
    }

    /// Lets these settings have several values. Their lists go where `get` and `get_mut` lead.
    pub fn with_lists(
        mut self,
        settings: &[Setting],
        get: fn(&G) -> &Lists,
        get_mut: fn(&mut G) -> &mut Lists,
    ) -> Self {
        let listed = |field: Field<G>| match settings.contains(&field.spec.setting) {
            true => field.or_list(get, get_mut),
            false => field,
        };
        self.fields = self.fields.into_iter().map(listed).collect();
        self
    }

    /// Adds a step that runs once all the values are set, for a setting that depends on the others.
    pub fn finally(mut self, step: impl Fn(&mut G, &Values) -> Result<()> + 'static) -> Self {
        self.last_steps.push(Box::new(step));
        self
    }

    /// The same rows, in a group that has this one as a field.
    pub fn inside<O: 'static>(self, get: fn(&O) -> &G, get_mut: fn(&mut O) -> &mut G) -> Table<O> {
        let lift =
            |step: LastStep<G>| -> LastStep<O> { Box::new(move |outer, all| step(get_mut(outer), all)) };
        Table {
            fields: self.fields.into_iter().map(|field| field.inside(get, get_mut)).collect(),
            last_steps: self.last_steps.into_iter().map(lift).collect(),
        }
    }

    /// Gives this help to the rows that have none.
    pub fn documented(mut self, help: &'static str) -> Self {
        self.specs_mut().filter(|spec| spec.help.is_empty()).for_each(|spec| spec.help = help);
        self
    }

    /// Puts the rows under a heading of the help.
    pub fn under(mut self, heading: &'static str) -> Self {
        self.specs_mut().for_each(|spec| spec.heading = Some(heading));
        self
    }

    /// Replaces one row's help.
    pub fn with_help(mut self, setting: Setting, help: &'static str) -> Self {
        self.specs_mut().filter(|spec| spec.setting == setting).for_each(|spec| spec.help = help);
        self
    }

    fn specs_mut(&mut self) -> impl Iterator<Item = &mut Spec> {
        self.fields.iter_mut().map(|field| &mut field.spec)
    }

    pub fn specs(&self) -> Vec<Spec> {
        self.fields.iter().map(|field| field.spec.clone()).collect()
    }

    /// Sets those of the values that it has rows for, and reads the files that they name.
    pub fn apply(&self, group: &mut G, values: &Values) -> Result<()> {
        for field in &self.fields {
            values.texts(field.spec.setting).try_for_each(|text| field.set(group, text))?;
        }
        self.last_steps.iter().try_for_each(|step| step(group, values))
    }

    /// The group's settings that are not at their defaults.
    pub fn values(&self, group: &G) -> Values
    where
        G: Default,
    {
        let (default, mut values) = (G::default(), Values::default());
        for field in &self.fields {
            let texts = Some(field.get(group)).filter(|texts| *texts != field.get(&default));
            texts.into_iter().flatten().for_each(|text| values.push(&field.spec, text, None));
        }
        values
    }
}

/// Declares a struct of settings, with its [`Default`] and its [`Settings::table`]. A field's doc comment is its help.
///
/// - `#[setting(ROW)]` gives a field its row: a [`field()`], or the table of a [`group()`].
/// - `#[custom(ROW)]` gives it rows that see the whole struct.
/// - `#[default(LITERAL)]` gives it a default, which its doc comment then states.
/// - `under "HEADING"` after the struct puts all its rows under that heading of the help.
/// - `then METHOD(ARGUMENTS)` after the struct calls that method of the finished table.
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {$(
            $(#[doc = $doc:literal])*
            $(#[default($default:literal)])?
            $(#[setting($row:expr)])?
            $(#[custom($custom:expr)])?
            $field_visibility:vis $field:ident: $type:ty,
        )*}
        $(under $heading:literal)?
        $(then $change:ident($($argument:expr),*))?
    ) => {
        $(#[$attribute])*
        $visibility struct $name {$(
            $(#[doc = $doc])*
            $(#[doc = concat!(" Default: ", stringify!($default), ".")])?
            $field_visibility $field: $type,
        )*}

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $crate::schema::settings!(@default $($default)?),)* }
            }
        }

        impl $crate::schema::Settings for $name {
            fn table() -> $crate::schema::Table<Self> {
                use $crate::schema::Table;
                let mut table = Table::from_iter([]);
                $(
                    let help = concat!($($doc, "\n",)* $(" Default: ", stringify!($default), ".")?);
                    let rows: [Table<Self>; _] = [
                        $(Table::<$type>::from($row).inside(|it: &Self| &it.$field, |it| &mut it.$field),)?
                        $($custom.into(),)?
                    ];
                    table = rows.into_iter().fold(table, |table, rows| table.with(rows.documented(help)));
                )*
                table$(.under($heading))?$(.$change($($argument),*))?
            }
        }
    };
    (@default) => { Default::default() };
    (@default $default:literal) => { $default };
}

pub(crate) use settings;
