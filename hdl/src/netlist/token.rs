//! The value of a record: a signal for each of its fields.

use std::ops::Index;

use super::builder::Sig;
use super::record::Record;
use super::signal::cat;

/// Index it by a field's name.
#[derive(Clone)]
pub(crate) struct Token<'m> {
    pub record: Record,
    /// In the record's order.
    fields: Vec<Sig<'m>>,
}

impl<'m> Token<'m> {
    /// # Panics
    /// Unless every field is given once, with its width.
    pub fn new(record: Record, given: &[(&str, Sig<'m>)]) -> Self {
        let names = || given.iter().map(|(name, _)| name).collect::<Vec<_>>();
        assert_eq!(given.len(), record.fields().len(), "{:?} are not the record's fields", names());
        Self::from_fn(record, |name| {
            let field = given.iter().find(|(known, _)| *known == name);
            field.unwrap_or_else(|| panic!("the field `{name}` is not among {:?}", names())).1
        })
    }

    /// Asks for each field by its name.
    pub fn from_fn(record: Record, mut value_of: impl FnMut(&'static str) -> Sig<'m>) -> Self {
        let checked = record.fields().iter().map(|field| {
            let value = value_of(field.name);
            assert_eq!(value.width(), field.bits, "the width of the field `{}`", field.name);
            value
        });
        Self { record, fields: checked.collect() }
    }

    /// Undoes [`Token::packed`], onto wires named `<name>_<field>`. A lone field needs no wire.
    pub fn unpack(record: Record, word: Sig<'m>, name: &str) -> Self {
        assert_eq!(word.width(), record.bits(), "the width of the word that `{name}` comes from");
        let mut top = word.width();
        let fields = record.fields().iter().map(|field| {
            top -= field.bits;
            let bits = word.bits(top..top + field.bits);
            if record.fields().len() == 1 { bits } else { bits.named(&format!("{name}_{}", field.name)) }
        });
        Self { record, fields: fields.collect() }
    }

    /// One word, with the first field at the top.
    pub fn packed(&self) -> Sig<'m> {
        cat(self.fields.iter().copied())
    }

    pub fn fields(&self) -> impl Iterator<Item = (&'static str, Sig<'m>)> {
        self.record.fields().iter().map(|field| field.name).zip(self.fields.iter().copied())
    }
}

impl<'m> Index<&str> for Token<'m> {
    type Output = Sig<'m>;

    fn index(&self, name: &str) -> &Sig<'m> {
        let place = self.record.fields().iter().position(|field| field.name == name);
        &self.fields[place.unwrap_or_else(|| panic!("there is no field `{name}`"))]
    }
}
