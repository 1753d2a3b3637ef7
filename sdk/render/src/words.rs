//! The words of each language, from the files in `sdk/web/locales`.

use std::borrow::Cow;
use std::sync::LazyLock;

use answerd_document::NoAddress;
use include_dir::{Dir, include_dir};
use rustc_hash::FxHashMap;

use crate::{Element, name_of};

static LOCALES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../web/locales");

/// In a text, `{name}` stands for a value. One whose name ends in `At` is an instant, and `reason` is a takedown's code.
pub struct Words {
    tag: &'static str,
    source: &'static str,
    texts: FxHashMap<String, String>,
}

impl Words {
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Words>> = LazyLock::new(|| LOCALES.files().filter_map(Words::read).collect());
        &ALL
    }

    pub fn english() -> &'static Self {
        Self::of("en").expect("English is among the locales")
    }

    /// The first that we speak of a document's tag or an `Accept-Language` list, or else English.
    pub fn among(tags: &str) -> &'static Self {
        let spoken = tags.split(',').find_map(|tag| Self::of(tag.trim().split(['-', ';']).next()?));
        spoken.unwrap_or_else(Self::english)
    }

    pub fn tag(&self) -> &'static str {
        self.tag
    }

    /// The locale's file, which is JSON.
    pub fn source(&self) -> &'static str {
        self.source
    }

    /// The text of a key that may not exist.
    pub fn find(&self, key: &str) -> Option<&str> {
        self.texts.get(key).map(String::as_str)
    }

    /// The text of a key that has no values.
    pub fn text(&self, key: &str) -> &str {
        self.find(key).unwrap_or_else(|| panic!("the locales have no {key}"))
    }

    /// Why a text is not a page's address.
    pub fn no_address(&self, problem: NoAddress) -> &str {
        self.text(&format!("address.{}", name_of(&problem)))
    }

    pub fn say(&self, key: &str, values: &[(&str, &str)]) -> String {
        self.pieces(key, values).collect()
    }

    /// The same as the content of an element, in which a value cannot reorder the words around it.
    pub fn phrase(&self, parent: &mut Element, key: &str, values: &[(&str, &str)]) {
        for (index, piece) in self.pieces(key, values).enumerate() {
            if index % 2 == 0 {
                parent.text(&piece);
            } else {
                parent.child("bdi").text(&piece);
            }
        }
    }

    /// Our words and the values, by turns.
    fn pieces<'a>(&'a self, key: &str, values: &[(&str, &'a str)]) -> impl Iterator<Item = Cow<'a, str>> {
        self.text(key).split(['{', '}']).enumerate().map(move |(index, piece)| {
            if index % 2 == 0 {
                return piece.into();
            }
            let given = values.iter().find(|(name, _)| *name == piece);
            let &(name, value) = given.unwrap_or_else(|| panic!("{key} needs the value {piece}"));
            match name {
                "reason" => self.find(&format!("reason.{value}")).unwrap_or(value).into(),
                _ if name.ends_with("At") => format!("{} {} UTC", &value[..10], &value[11..16]).into(),
                _ => value.into(),
            }
        })
    }

    fn of(tag: &str) -> Option<&'static Self> {
        Self::all().iter().find(|words| words.tag == tag)
    }

    fn read(file: &'static include_dir::File) -> Option<Self> {
        let tag = file.path().to_str()?.strip_suffix(".json")?;
        let source = file.contents_utf8()?;
        Some(Self { tag, source, texts: serde_json::from_str(source).expect("a locale maps keys to texts") })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    fn values_by_key(words: &Words) -> BTreeMap<&str, BTreeSet<&str>> {
        let values = |text| str::split(text, ['{', '}']).skip(1).step_by(2).collect();
        words.texts.iter().map(|(key, text)| (key.as_str(), values(text))).collect()
    }

    #[test]
    fn every_language_has_the_keys_and_values_of_english() {
        assert!(Words::all().len() >= 3);
        for words in Words::all() {
            assert_eq!(values_by_key(words), values_by_key(Words::english()), "{}", words.tag);
        }
    }

    #[test]
    fn the_first_spoken_language_of_a_list_is_chosen() {
        assert_eq!(Words::among("fr-CH, de-AT;q=0.9, ru;q=0.8").tag(), "de");
        assert_eq!(Words::among("he").tag(), "en");
    }

    #[test]
    fn a_value_is_never_read_as_a_placeholder() {
        let said = Words::english().say("finding.signed", &[("origin", "{key}"), ("key", "00")]);
        assert_eq!(said, "{key}, with key 00.");
    }
}
