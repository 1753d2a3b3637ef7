//! Whether a document's content is what a filter asks for.

use std::borrow::Cow;

use answerd_api::text::shortened;
use answerd_api::tools::Filter;
use answerd_api::{Error, Result};
use answerd_document::Assistant;
use caseless::Caseless;
use serde::Deserialize;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

/// The parts of a filter that only a body can answer.
pub struct Matcher {
    /// This and the reference are folded.
    text: Option<String>,
    reference: Option<String>,
    package: Option<String>,
    plugin: Option<String>,
}

/// The case: what the publisher gave. Results and views are left out, since they quote the law.
#[derive(Deserialize)]
struct Given {
    question: String,
    assistant: Assistant,
    calculations: Vec<GivenCalculation>,
}

#[derive(Deserialize)]
struct GivenCalculation {
    id: String,
    label: String,
    request: Value,
    plugin: Pinned,
    packages: Vec<Pinned>,
}

#[derive(Deserialize)]
struct Pinned {
    name: String,
    version: String,
}

impl Matcher {
    /// `None` if the filter needs no body. An empty text is refused, since it would match everything.
    pub fn of(filter: &Filter) -> Result<Option<Self>> {
        let given = |name: &str, text: Option<Cow<str>>| match text.as_deref().map(str::trim) {
            Some("") => Err(Error::invalid("it is empty; give a text, or leave it out").at(name)),
            text => Ok(text.map(str::to_owned)),
        };
        let matcher = Self {
            text: given("text", filter.text.as_deref().map(folded))?,
            reference: given("reference", filter.reference.as_deref().map(folded))?,
            package: given("package", filter.package.as_deref().map(Cow::from))?,
            plugin: given("plugin", filter.plugin.as_deref().map(Cow::from))?,
        };
        Ok((matcher.reference.is_some() || matcher.reads_document()).then_some(matcher))
    }

    /// `None` if the document cannot be read.
    pub fn matches(&self, document: &[u8], reference: Option<&str>) -> Option<bool> {
        if self.reference.is_some() && self.reference.as_deref() != reference.map(folded).as_deref() {
            return Some(false);
        }
        if !self.reads_document() {
            return Some(true);
        }

        let given: Given = serde_json::from_slice(document).ok()?;
        let is_named = |wanted: &String, pinned: &Pinned| match wanted.strip_prefix(&pinned.name) {
            Some(rest) => rest.is_empty() || rest.strip_prefix('@') == Some(&pinned.version),
            None => false,
        };
        let uses_the_code = |it: &GivenCalculation| {
            self.plugin.as_ref().is_none_or(|wanted| is_named(wanted, &it.plugin))
                && self.package.as_ref().is_none_or(|wanted| it.packages.iter().any(|pinned| is_named(wanted, pinned)))
        };
        let has_the_text = |wanted: &String| given.text_with(wanted, reference).is_some();
        Some(given.calculations.iter().any(uses_the_code) && self.text.as_ref().is_none_or(has_the_text))
    }

    /// The first text of the case that holds the filter's, by which a person tells Ann from Hannah.
    pub fn matched(&self, document: &[u8], reference: Option<&str>) -> Option<String> {
        let wanted = self.text.as_ref()?;
        let text = serde_json::from_slice::<Given>(document).ok()?.text_with(wanted, reference)?;
        Some(shortened(text, 200))
    }

    fn reads_document(&self) -> bool {
        self.text.is_some() || self.package.is_some() || self.plugin.is_some()
    }
}

impl Given {
    /// The first text that holds `wanted`. Facts come first, since a list shows the question and the reference anyway.
    fn text_with(&self, wanted: &str, reference: Option<&str>) -> Option<String> {
        let holding = |text: &str| folded(text).contains(wanted).then(|| text.to_owned());
        let Assistant { summary, explanations } = &self.assistant;
        let own_words = [Some(&*self.question), summary.as_deref(), reference].into_iter().flatten();
        let headings = self.calculations.iter().flat_map(|it| [&*it.label, &it.id]);
        let mut texts = own_words.chain(explanations.iter().map(|it| &*it.text)).chain(headings);
        self.calculations.iter().find_map(|it| find_text(&it.request, &holding)).or_else(|| texts.find_map(holding))
    }
}

fn find_text(value: &Value, holding: &impl Fn(&str) -> Option<String>) -> Option<String> {
    match value {
        Value::String(text) => holding(text),
        Value::Number(number) => holding(&number.to_string()),
        Value::Array(items) => items.iter().find_map(|item| find_text(item, holding)),
        Value::Object(members) => members.iter().find_map(|(key, member)| {
            let in_key = if is_field_name(key) { None } else { holding(key) };
            in_key.or_else(|| find_text(member, holding))
        }),
        Value::Null | Value::Bool(_) => None,
    }
}

/// Whether a key looks like a schema's field, which stands in every request. Any other may be a person's name.
fn is_field_name(key: &str) -> bool {
    key.starts_with(|first: char| first.is_ascii_lowercase())
        && key.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'_')
}

/// One spelling for all that differ only in letter case, composition, spacing or unseen characters.
fn folded(text: &str) -> Cow<'_, str> {
    let is_plain = text.bytes().all(|letter| matches!(letter, b' '..=b'~')) && !text.contains("  ");
    if is_plain {
        let has_capitals = text.bytes().any(|letter| letter.is_ascii_uppercase());
        return if has_capitals { text.to_ascii_lowercase().into() } else { text.into() };
    }

    let mut folded = String::with_capacity(text.len());
    for letter in text.nfkd().default_case_fold().nfkc() {
        match letter {
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' => {}
            // Turkish pairs İ with i, and I with ı.
            '\u{307}' if folded.ends_with('i') => {}
            'ı' => folded.push('i'),
            '’' | 'ʼ' => folded.push('\''),
            _ if !letter.is_whitespace() => folded.push(letter),
            _ if !folded.ends_with(' ') => folded.push(' '),
            _ => {}
        }
    }
    folded.into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn spellings_of_one_name_fold_alike() {
        let pairs = [
            ("Jürgen Weiß", "JU\u{308}RGEN WEISS"),
            ("Әлия Нұрланқызы", "ӘЛИЯ\u{a0}НҰРЛАНҚЫЗЫ"),
            ("Οδυσσέας", "ΟΔΥΣΣΈΑΣ"),
            ("İpek Işık", "ipek IŞIK"),
            ("O’Neil\u{200e}", "o'neil"),
            ("Ann \n Lee", "ann lee"),
        ];
        for (one, other) in pairs {
            assert_eq!(folded(one), folded(other));
        }
        assert_ne!(folded("Müller"), folded("Muller"));
    }

    proptest! {
        #[test]
        fn a_word_is_found_in_any_case_and_among_any_others(before in "\\PC{0,8}", word in "[a-zäöüßа-яσ]{1,8}") {
            let text = format!("{before} {} {before}", word.to_uppercase());
            prop_assert!(folded(&text).contains(&*folded(&word)));
        }
    }
}
