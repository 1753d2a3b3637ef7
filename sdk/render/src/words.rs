//! The words of each language, from the files in `sdk/web/locales`.

use std::collections::HashMap;
use std::sync::LazyLock;

use answerd_document::NoAddress;
use include_dir::{Dir, include_dir};

use crate::{Part, element, name_of};

static LOCALES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../web/locales");

/// In a text, `{name}` stands for a value. One whose name ends in `At` is an instant, and `reason` is a takedown's code.
pub struct Words {
    tag: &'static str,
    source: &'static str,
    texts: HashMap<String, String>,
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

    /// The same as parts, in which a value cannot reorder the words around it.
    pub fn phrase(&self, key: &str, values: &[(&str, &str)]) -> Vec<Part> {
        let part = |(index, piece): (usize, String)| match index % 2 {
            0 => Part::from(piece),
            _ => element("bdi").child(piece).into(),
        };
        self.pieces(key, values).enumerate().map(part).collect()
    }

    /// Our words and the values, by turns.
    fn pieces(&self, key: &str, values: &[(&str, &str)]) -> impl Iterator<Item = String> {
        self.text(key).split(['{', '}']).enumerate().map(move |(index, piece)| {
            if index % 2 == 0 {
                return piece.to_owned();
            }
            let given = values.iter().find(|(name, _)| *name == piece);
            let (name, value) = given.unwrap_or_else(|| panic!("{key} needs the value {piece}"));
            match *name {
                "reason" => self.find(&format!("reason.{value}")).unwrap_or(value).to_owned(),
                _ if name.ends_with("At") => format!("{} {} UTC", &value[..10], &value[11..16]),
                _ => (*value).to_owned(),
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
