//! `law_amend`, and applying an amendment in memory.

use std::rc::Rc;

use answerd_law_ask::{Language, read_date};
use answerd_plugin::{Refusal, Reply, Result};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::editions::{self, Change};
use super::reference::entries;
use super::subject::Outcome;
use super::{Answered, compute, count, dated, verdict};
use crate::eval::{Budget, Evaluation, Flow};
use crate::explain::Words;
use crate::model::{Example, Law, Span};
use crate::syntax::{About, Declaration};
use crate::{check, syntax};

/// Applies an amendment in memory, and gives the amended rules, the diff, and the package's examples that would come out
/// differently. The package itself is not changed, nor is the law of any earlier date.
#[derive(Deserialize, JsonSchema)]
pub struct Request {
    amendment: Amendment,
}

/// Texts are in the package's rule language. law_query gives the present text of each rule.
#[derive(Deserialize, JsonSchema)]
pub struct Amendment {
    /// The day on which it takes effect, as YYYY-MM-DD.
    from: String,
    /// New rules and duties, with any relations, types and sources that they need.
    #[serde(default)]
    add: Vec<String>,
    /// Rules or duties that take the place of those with the same name.
    #[serde(default)]
    replace: Vec<String>,
    /// The names of rules or duties that end.
    #[serde(default)]
    repeal: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Amended {
    from: String,
    changes: Vec<Change>,
    /// Every provision in force on that day, in words.
    amended_rules: Vec<(Rc<str>, String)>,
    examples_checked: usize,
    changed_examples: Vec<ChangedExample>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ChangedExample {
    name: Rc<str>,
    question: String,
    /// The example's own date, or the day of the amendment if that is later.
    legal_time: String,
    before: Outcome,
    after: Outcome,
}

pub fn law_amend(law: &Law, request: Request) -> Answered<Amended> {
    let (amended, from) = request.amendment.apply(law).map_err(|refusal| refusal.within("amendment"))?;
    compute(law, Language::En, |budget| {
        let (changes, words) = (editions::compare((law, from), (&amended, from)), Words::english(&amended));
        let mut changed = Vec::new();
        for (old, new) in law.examples.iter().zip(&amended.examples) {
            let date = old.on.max(from);
            let (before, after) = (outcome(law, old, date, budget)?, outcome(&amended, new, date, budget)?);
            if before != after {
                changed.push(ChangedExample {
                    name: old.name.clone(),
                    question: new.subject.words(words),
                    legal_time: date.to_string(),
                    before,
                    after,
                });
            }
        }
        let (summary, examples) = (editions::summary(&changes), count(law.examples.len(), "example answer"));
        let view = verdict(
            format!(
                "With the amendment, from {from}: {summary}. Of the package's {examples}, {} would change.",
                changed.len()
            ),
            None,
        )
        .notice("DRAFT", "The amendment is the asker's own text. It is not the law in force.");
        let row =
            |it: &ChangedExample| vec![it.name.to_string(), it.question.clone(), it.before.words(), it.after.words()];
        let columns = ["Example", "Question", "Without", "With the amendment"];
        let view = editions::show(dated(view, law, from), &changes).table(
            "Examples that change",
            &columns,
            changed.iter().map(row).collect(),
        );
        let in_force = entries(&amended).into_iter().filter(|entry| entry.about.is_in_force(from));
        let amended_rules = in_force.map(|entry| (entry.about.name.clone(), entry.words(words))).collect();
        let value = serde_json::json!({"changes": changes, "changedExamples": changed});
        let result = Amended {
            from: from.to_string(),
            changes,
            amended_rules,
            examples_checked: law.examples.len(),
            changed_examples: changed,
        };
        Ok(Reply::new(result).answer("value", value).view(view))
    })
}

fn outcome(law: &Law, example: &Example, date: Date, budget: &Budget) -> Flow<Outcome> {
    Ok(example.subject.observe(&mut Evaluation::new(law, date, &example.facts, budget))?.0)
}

impl Amendment {
    /// The amended law, checked like any package, and the day from which it differs.
    pub fn apply(&self, law: &Law) -> Result<(Law, Date)> {
        let from = read_date(&self.from, "from")?;
        if self.add.is_empty() && self.replace.is_empty() && self.repeal.is_empty() {
            return Err(Refusal::new("an amendment needs at least one of add, replace and repeal").at("add"));
        }
        let mut declarations = law.declarations.clone();
        for (index, name) in self.repeal.iter().enumerate() {
            end(law, &mut declarations, name.trim(), from).map_err(|refusal| refusal.at(format!("repeal[{index}]")))?;
        }
        let mut added = Vec::new();
        for (field, texts) in [("replace", &self.replace), ("add", &self.add)] {
            for (index, text) in texts.iter().enumerate() {
                let path = format!("{field}[{index}]");
                for mut declaration in syntax::parse(&path, text)? {
                    let is_vocabulary = matches!(
                        declaration,
                        Declaration::Relation(_)
                            | Declaration::Entity(_)
                            | Declaration::Choice(..)
                            | Declaration::Source(_)
                    );
                    match declaration.about() {
                        Some(about) => {
                            about.span = about.span.clip(Span { from: Some(from), until: None });
                            if about.span.is_empty() {
                                return Err(about
                                    .name
                                    .at
                                    .error(format!("its dates end before the amendment begins on {from}")));
                            }
                            if field == "replace" {
                                let old = end(law, &mut declarations, &about.name.text, from)
                                    .map_err(|refusal| refusal.at(&path))?;
                                about.anchors =
                                    if about.anchors.is_empty() { old.anchors } else { about.anchors.clone() };
                            }
                        }
                        None if is_vocabulary && field == "add" => {}
                        None => return Err(Refusal::new(
                            "replace takes rules, duties and procedures; add also takes relations, types and sources",
                        )
                        .at(path)),
                    }
                    added.push(declaration);
                }
            }
        }
        declarations.extend(added);
        Ok((check::check(declarations)?, from))
    }
}

/// Ends every version of a provision on the eve of `from`, and gives the last of them.
fn end(law: &Law, declarations: &mut [Declaration], name: &str, from: Date) -> Result<About> {
    let all = entries(law);
    let lasts =
        |about: &crate::model::Provision| about.spans.iter().any(|span| span.until.is_none_or(|until| until >= from));
    let eve = Span { from: None, until: from.yesterday().ok() };
    let ended =
        declarations.iter_mut().filter_map(Declaration::about).filter(|about| *about.name.text == *name).map(|about| {
            about.span = about.span.clip(eve);
            about.clone()
        });
    ended
        .fold(None, |_, about| Some(about))
        .filter(|_| all.iter().any(|entry| *entry.about.name == *name && lasts(entry.about)))
        .ok_or_else(|| {
            let known = all.iter().filter(|entry| lasts(entry.about)).map(|entry| &*entry.about.name);
            Refusal::new(format!("no rule, duty or procedure {name:?} is in force on or after {from}"))
                .suggest(name, known)
        })
}
