//! Changing the facts in the text of a saved case. All else stays as its author wrote it.

use std::fmt;

use answerd_document::json;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

pub struct CaseText {
    /// Up to the first fact.
    head: String,
    /// Each as it is written, and as it reads.
    facts: Vec<(String, Value)>,
    separator: String,
    tail: String,
}

#[derive(Deserialize)]
struct Outline<'a> {
    #[serde(borrow)]
    facts: Option<&'a RawValue>,
}

impl CaseText {
    pub fn blank(package: &str, legal_time: &str) -> String {
        format!("{{\n  \"package\": {},\n  \"legalTime\": {}\n}}\n", json!(package), json!(legal_time))
    }

    pub fn read(text: &str) -> Result<Self, String> {
        let case = json::parse(text.as_bytes(), json::MAX_DEPTH).map_err(|error| error.to_string())?;
        let not_a_case = || "it is no saved case, which has a package, a legalTime and a list of facts".to_owned();
        if !case["package"].is_string()
            || !case["legalTime"].is_string()
            || case.get("facts").is_some_and(|it| !it.is_array())
        {
            return Err(not_a_case());
        }

        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let Some(list) = serde_json::from_str::<Outline>(text).map_err(|_| not_a_case())?.facts else {
            let end = text.trim_end().strip_suffix('}').ok_or_else(not_a_case)?.trim_end().len();
            return Self::read(&format!("{},{line_end}  \"facts\": []{}", &text[..end], &text[end..]));
        };
        let written: Vec<&RawValue> = serde_json::from_str(list.get()).map_err(|_| not_a_case())?;
        let start = |part: &RawValue| part.get().as_ptr() as usize - text.as_ptr() as usize;
        let end = |part: &RawValue| start(part) + part.get().len();

        let (head, tail) = match written.first().zip(written.last()) {
            Some((first, last)) => (text[..start(first)].to_owned(), text[end(last)..].to_owned()),
            None => {
                (format!("{}[{line_end}    ", &text[..start(list)]), format!("{line_end}  ]{}", &text[end(list)..]))
            }
        };
        let separator = match written[..] {
            [first, second, ..] => text[end(first)..start(second)].to_owned(),
            _ => format!(",{line_end}{}", " ".repeat(head.lines().last().unwrap_or_default().chars().count())),
        };
        let values = case["facts"].as_array().into_iter().flatten().cloned();
        Ok(Self {
            head,
            facts: written.iter().map(|fact| fact.get().to_owned()).zip(values).collect(),
            separator,
            tail,
        })
    }

    /// Takes out the facts that have every field of the pattern, and gives whether there was any.
    pub fn retract(&mut self, pattern: &Map<String, Value>) -> bool {
        if stated(pattern.clone()).is_empty() {
            return false;
        }

        let has = |fact: &Value, name: &str, wanted: &Value| match wanted {
            Value::Null => true,
            Value::Bool(false) => fact[name].is_null() || fact[name] == false,
            _ => fact[name] == *wanted,
        };
        let matches = |fact: &Value| pattern.iter().all(|(name, wanted)| has(fact, name, wanted));
        let before = self.facts.len();
        self.facts.retain(|(_, fact)| !matches(fact));
        self.facts.len() < before
    }

    /// Adds a fact, unless the case has it already.
    pub fn add(&mut self, fact: Map<String, Value>) {
        let fact = stated(fact);
        if self.facts.iter().any(|(_, known)| known.as_object() == Some(&fact)) {
            return;
        }
        let mut fields: Vec<_> = fact.iter().collect();
        fields.sort_by_key(|(name, _)| *name != "predicate");
        let fields: Vec<_> = fields.iter().map(|(name, value)| format!("{}: {value}", json!(name))).collect();
        self.facts.push((format!("{{{}}}", fields.join(", ")), fact.into()));
    }
}

impl fmt::Display for CaseText {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.facts.is_empty() {
            return write!(out, "{}{}", self.head.trim_end(), self.tail.trim_start());
        }
        let facts: Vec<_> = self.facts.iter().map(|(text, _)| &**text).collect();
        write!(out, "{}{}{}", self.head, facts.join(&self.separator), self.tail)
    }
}

/// A fact without its null and false fields, which mean the same as absent ones.
fn stated(mut fact: Map<String, Value>) -> Map<String, Value> {
    fact.retain(|_, value| !matches!(value, Value::Null | Value::Bool(false)));
    fact
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn fact(number: u8) -> Map<String, Value> {
        json!({"predicate": "owes", "args": ["Jürgen \"]\"", number]}).as_object().unwrap().clone()
    }

    proptest! {
        #[test]
        fn an_edit_changes_only_the_facts_that_it_names(
            numbers in prop::collection::btree_set(0..6u8, 0..4),
            retracted in 0..6u8,
            added in 0..6u8,
            layout in 0..3,
        ) {
            let case = |facts: &[u8]| {
                json!({"evidence": [], "facts": Vec::from_iter(facts.iter().copied().map(fact)), "legalTime": "2026-01-01", "package": "p@1"})
            };
            let mut numbers = Vec::from_iter(numbers);
            let pretty = format!("{:#}\n", case(&numbers));
            let text = [case(&numbers).to_string(), pretty.replace('\n', "\r\n"), pretty][layout as usize].clone();
            let mut edited = CaseText::read(&text).unwrap();
            prop_assert_eq!(edited.to_string(), text);

            prop_assert_eq!(edited.retract(&fact(retracted)), numbers.contains(&retracted));
            edited.add(fact(added));
            numbers.retain(|number| *number != retracted);
            if !numbers.contains(&added) {
                numbers.push(added);
            }
            prop_assert_eq!(serde_json::from_str::<Value>(&edited.to_string()).unwrap(), case(&numbers));
        }
    }
}
