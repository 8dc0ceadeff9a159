//! TOML whose every key and value remembers where it was written, so that layers from a spec, its
//! descriptors and `--set` can be combined and an error still points at the right line.

use std::{ops::RangeInclusive, path::Path, sync::Arc};

use serde::Deserialize;
use toml::{
    Spanned,
    de::{DeTable, DeValue, ValueDeserializer},
};

use crate::{
    data::File,
    problem::{Place, Problem, Result, Source, suggest},
};

#[derive(Clone, Debug)]
pub struct Item {
    /// The key that it, or the list that it is in, stands under.
    pub key: String,
    pub key_place: Place,
    pub place: Place,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    Scalar(toml::Value),
    List(Vec<Item>),
    Table(Table),
}

#[derive(Clone, Debug, Default)]
pub struct Table(pub Vec<Item>);

impl Item {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(File::read(path)?.source()?)
    }

    /// The document's root table.
    pub fn parse(source: Source) -> Result<Self> {
        let source = Arc::new(source);
        let start = Place { source: source.clone(), span: 0..0 };
        let syntax = |error: toml::de::Error| {
            let place = Place { span: error.span().unwrap_or(0..0), ..start.clone() };
            place.problem("this is not valid TOML", error.message())
        };
        let root = DeTable::parse(&source.text).map_err(syntax)?.into_inner();
        Self::convert("", &start, Spanned::new(0..0, DeValue::Table(root))).map_err(syntax)
    }

    fn convert(
        key: &str,
        key_place: &Place,
        value: Spanned<DeValue>,
    ) -> Result<Self, toml::de::Error> {
        let at = |span| Place { span, ..key_place.clone() };
        let span = value.span();
        let content = match value.into_inner() {
            DeValue::Table(table) => {
                let items =
                    table.into_iter().map(|(k, v)| Self::convert(k.as_ref(), &at(k.span()), v));
                Content::Table(Table(items.collect::<Result<_, _>>()?))
            }
            DeValue::Array(list) => {
                let items = list.into_iter().map(|value| Self::convert(key, key_place, value));
                Content::List(items.collect::<Result<_, _>>()?)
            }
            scalar => {
                let scalar = ValueDeserializer::from(Spanned::new(span.clone(), scalar));
                Content::Scalar(toml::Value::deserialize(scalar)?)
            }
        };
        Ok(Self { key: key.into(), key_place: key_place.clone(), place: at(span), content })
    }

    /// "This value is wrong", with what to write instead.
    pub fn invalid(&self, remedy: impl Into<String>) -> Problem {
        let value = match self.content {
            Content::Scalar(_) => self.place.text(),
            Content::List(ref items) if items.is_empty() => "an empty list",
            Content::List(_) => "a list",
            Content::Table(_) => "a table",
        };
        self.place.problem(format!("`{}` can't be {value}", self.key), remedy)
    }

    pub fn scalar(&self) -> Option<&toml::Value> {
        if let Content::Scalar(value) = &self.content { Some(value) } else { None }
    }

    pub fn text(&self) -> Result<&str> {
        self.scalar()
            .and_then(toml::Value::as_str)
            .ok_or_else(|| self.invalid("write text in quotes"))
    }

    /// Text that fits on one line of a table.
    pub fn name(&self) -> Result<&str> {
        let name = self.text()?;
        if name.trim().is_empty() || name.contains(char::is_control) {
            return Err(self.invalid("write one line of text"));
        }
        Ok(name)
    }

    /// A class's label. Those such as 1 are text too, but nobody would quote them.
    pub fn label(&self) -> Result<&str> {
        let bare = self.scalar().filter(|value| !value.is_str()).map(|_| self.place.text());
        bare.map_or_else(|| self.name(), Ok)
    }

    pub fn flag(&self) -> Result<bool> {
        let flag = self.scalar().and_then(toml::Value::as_bool);
        flag.ok_or_else(|| self.invalid("write `true` or `false`"))
    }

    pub fn count(&self, range: RangeInclusive<usize>) -> Result<usize> {
        let count = self.scalar().and_then(|value| usize::try_from(value.as_integer()?).ok());
        count.filter(|count| range.contains(count)).ok_or_else(|| {
            self.invalid(format!("write a whole number from {} to {}", range.start(), range.end()))
        })
    }

    /// A finite number that passes `test`, which `wanted` puts into words.
    pub fn number(&self, wanted: &str, test: impl Fn(f64) -> bool) -> Result<f64> {
        let number = self.scalar().and_then(|v| v.as_float().or(v.as_integer().map(|i| i as f64)));
        let number = number.filter(|&number| number.is_finite() && test(number));
        number.ok_or_else(|| self.invalid(format!("write {wanted}")))
    }

    /// The option whose name this is, in any letter case and with `_` for `-`.
    pub fn choice<'a, T: Clone>(&self, named: &[(&'a str, T)]) -> Result<(&'a str, T)> {
        let word = self.text().unwrap_or_default();
        let plain = |word: &str| word.to_lowercase().replace('_', "-");
        let alike = named.iter().filter(|(name, _)| plain(name) == plain(word));
        let chosen = alike.min_by_key(|(name, _)| *name != word);
        chosen
            .cloned()
            .ok_or_else(|| self.invalid(suggest(word, named.iter().map(|(name, _)| name))))
    }

    /// A list's items; anything else is a list of one.
    pub fn items(&self) -> &[Self] {
        if let Content::List(items) = &self.content { items } else { std::slice::from_ref(self) }
    }

    /// The items, of which there must be one at least.
    pub fn some_items(&self) -> Result<&[Self]> {
        match self.items() {
            [] => Err(self.invalid("name one or more")),
            items => Ok(items),
        }
    }

    pub fn table(&self) -> Result<&Table> {
        match &self.content {
            Content::Table(table) => Ok(table),
            _ => Err(self.invalid(format!("write a table, as in `{}.KEY = VALUE`", self.key))),
        }
    }

    /// The value under `key` in this table, or an error that shows an `example` of one.
    pub fn required(&self, key: &str, example: &str) -> Result<&Self> {
        self.table()?.get(key).ok_or_else(|| {
            self.place.problem(
                format!("`{key}` is missing"),
                format!("add a line like `{key} = {example}`"),
            )
        })
    }
}

impl Table {
    pub fn get(&self, key: &str) -> Option<&Item> {
        self.0.iter().find(|item| item.key == key)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Item> {
        self.0.iter_mut().find(|item| item.key == key)
    }

    /// The value under `key` as `read` understands it, if there is one.
    pub fn read<'a, T>(
        &'a self,
        key: &str,
        read: impl Fn(&'a Item) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn owned_text(&self, key: &str) -> Result<Option<String>> {
        self.read(key, |item| item.text().map(str::to_owned))
    }

    /// The one of `keys` that the table has, if it has any.
    pub fn one_of(&self, keys: &[&str]) -> Result<Option<&Item>> {
        let mut present = self.0.iter().filter(|item| keys.contains(&item.key.as_str()));
        match (present.next(), present.next()) {
            (Some(one), Some(rival)) => {
                let cause = format!("`{}` and `{}` exclude each other", one.key, rival.key);
                Err(rival.key_place.problem(cause, "keep one of them"))
            }
            (one, _) => Ok(one),
        }
    }

    /// Refuses any key but the `known` ones; `owner` says whose keys they are.
    pub fn allow_only(&self, known: &[&str], owner: &str) -> Result<()> {
        match self.0.iter().find(|item| !known.contains(&item.key.as_str())) {
            Some(Item { key, key_place, .. }) => {
                Err(key_place
                    .problem(format!("unknown key `{key}` in {owner}"), suggest(key, known)))
            }
            None => Ok(()),
        }
    }
}
