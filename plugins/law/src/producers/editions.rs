//! `law_editions`, and the comparison of two states of the law that amendments also use.

use std::collections::BTreeMap;
use std::rc::Rc;

use answerd_law_ask::{Language, read_date};
use answerd_plugin::Reply;
use answerd_plugin::view::{self, Mark, View};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reference::{Entry, entries};
use super::{Answered, compute, dated, verdict};
use crate::explain::Words;
use crate::model::{Law, Span};

/// Lists the rules and duties that were added, removed or changed between two dates of law.
///
/// answer.value is CHANGED, UNCHANGED, or NOT_DATED when the package carries no dates and so cannot tell.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// As YYYY-MM-DD.
    date_a: String,
    /// As YYYY-MM-DD.
    date_b: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Editions {
    status: Status,
    changes: Vec<Change>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Status {
    Changed,
    Unchanged,
    NotDated,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Change {
    pub name: Rc<str>,
    /// rule, duty, procedure or deadline_policy.
    kind: &'static str,
    /// added, removed or changed.
    change: &'static str,
    before: Option<String>,
    after: Option<String>,
    citation: String,
}

pub fn law_editions(law: &Law, request: Request) -> Answered<Editions> {
    let (a, b) = (read_date(&request.date_a, "dateA")?, read_date(&request.date_b, "dateB")?);
    compute(law, Language::En, |_| {
        let changes = compare((law, a), (law, b));
        let is_dated = entries(law).iter().any(|entry| entry.about.spans != [Span::default()]);
        let (status, view) = match (is_dated, changes.is_empty()) {
            (false, _) => (
                Status::NotDated,
                verdict("The package carries no dates, so it cannot tell whether the law changed.", Mark::Unknown),
            ),
            (true, true) => {
                (Status::Unchanged, verdict(format!("The package's rules are the same on {a} and on {b}."), None))
            }
            (true, false) => (Status::Changed, verdict(format!("From {a} to {b}: {}.", summary(&changes)), None)),
        };
        let view = show(dated(dated(view, law, a), law, b), &changes);
        Ok(Reply::new(Editions { status, changes: changes.clone() })
            .answer("value", status)
            .answer("changes", changes)
            .view(view))
    })
}

/// Provisions are matched by name, and compared by their words.
pub fn compare(before: (&Law, Date), after: (&Law, Date)) -> Vec<Change> {
    let in_force = |(law, date): (&Law, Date)| -> BTreeMap<_, _> {
        let words = Words::english(law);
        let entries = entries(law).into_iter().filter(|entry| entry.about.is_in_force(date));
        entries
            .map(|entry: Entry| {
                ((entry.about.name.clone(), entry.kind()), (entry.words(words), words.citation(entry.about)))
            })
            .collect()
    };
    let (before, after) = (in_force(before), in_force(after));
    let mut both = before.clone();
    both.extend(after.clone());
    let changes = both.into_iter().filter_map(|(key, (_, citation))| {
        let text = |side: &BTreeMap<_, (String, String)>| side.get(&key).map(|(text, _)| text.clone());
        let (before, after) = (text(&before), text(&after));
        let change = if before.is_none() {
            "added"
        } else if after.is_none() {
            "removed"
        } else {
            "changed"
        };
        (before != after).then_some(Change { name: key.0, kind: key.1, change, before, after, citation })
    });
    changes.collect()
}

/// `1 changed, 2 added`.
pub fn summary(changes: &[Change]) -> String {
    let count = |word| (changes.iter().filter(|it| it.change == word).count(), word);
    let counts = ["changed", "added", "removed"].map(count).into_iter().filter(|(count, _)| *count > 0);
    let parts: Vec<_> = counts.map(|(number, word)| format!("{} {word}", super::count(number, "provision"))).collect();
    if parts.is_empty() { "no provision changed".to_owned() } else { parts.join(", ") }
}

pub fn show(view: View, changes: &[Change]) -> View {
    let change = |it: &Change| {
        let label =
            if it.citation.is_empty() { it.name.to_string() } else { format!("{} · {}", it.name, it.citation) };
        view::Change { label, before: it.before.clone(), after: it.after.clone() }
    };
    view.diff("Changes", changes.iter().map(change).collect())
}
