//! `law_query`: questions about the model itself.

use std::collections::BTreeSet;
use std::rc::Rc;

use answerd_law_ask::reference::{Listing, Page};
use answerd_law_ask::{Language, find_relation, read_date};
use answerd_plugin::{Refusal, Reply, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::coverage;
use super::reference::{about_package, find_source};
use crate::model::{Body, Entry, Law};
use crate::views;
use crate::words::Words;

/// Answers structural questions about a package, such as which rules conclude a predicate or rest on an article.
///
/// Each row has its anchors, and answer.filters gives the count of rows left after each filter.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// What to list. The default is rules. provisions are rules, duties, procedures and deadline policies.
    #[serde(default)]
    select: Select,
    /// Every filter that is given must hold. A relation passes when a rule that concludes it does.
    #[serde(default, rename = "where")]
    filters: Filters,
    /// The default is 20.
    #[schemars(range(min = 1, max = 200))]
    row_limit: Option<u32>,
    row_offset: Option<u32>,
    /// The language of the view. The default is en.
    #[serde(default)]
    language: Language,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Select {
    #[default]
    Rules,
    Duties,
    Procedures,
    Provisions,
    Relations,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Filters {
    /// It concludes this predicate or its negation.
    concludes: Option<String>,
    /// It reads this predicate.
    uses: Option<String>,
    /// It rests on this source, such as article/82.
    anchor: Option<String>,
    /// It is in force on this date, as YYYY-MM-DD.
    in_force_on: Option<String>,
    /// It holds only normally (true) or strictly (false).
    defeasible: Option<bool>,
    /// One of the package's examples rests on it (true), or none does (false). What the package imports is left out.
    reached_by_examples: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Rows {
    #[serde(flatten)]
    pub page: Listing<Row>,
    pub filters: Vec<Stage>,
}

#[derive(Serialize, JsonSchema)]
pub struct Row {
    pub name: Rc<str>,
    pub text: String,
    anchors: Vec<Rc<str>>,
    /// Its declaration in the rule language, or a relation's signature.
    pub source: Rc<str>,
    /// Where a provision is declared, as file:line:column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    #[serde(skip)]
    pub citation: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Stage {
    pub filter: String,
    pub rows: usize,
}

type Test<'a> = Box<dyn Fn(&Entry) -> bool + 'a>;

/// A relation with its rules, or one provision.
type Selected<'a> = (Option<usize>, Vec<Entry<'a>>);

pub fn law_query(law: &Law, request: Request) -> Result<Reply<Rows>> {
    let inquiry = about_package(law, request.language, None);
    let mut rows = request.select.among(law);
    let mut filters = vec![Stage { filter: "all".to_owned(), rows: rows.len() }];
    for (filter, test) in request.filters.tests(law).map_err(|refusal| refusal.within("where"))? {
        for (_, entries) in &mut rows {
            entries.retain(&test);
        }
        rows.retain(|(_, entries)| !entries.is_empty());
        filters.push(Stage { filter, rows: rows.len() });
    }

    let page = Page { limit: request.row_limit, offset: request.row_offset }.of(rows, |it| Row::new(it, inquiry.words));
    let value = serde_json::to_value(&page)?;
    let rows = Rows { page, filters: filters.clone() };
    let is_unreached = request.filters.reached_by_examples == Some(false);
    let draft = views::reference::rows(&rows, request.select, is_unreached, inquiry.words);
    Ok(inquiry.reply(rows, draft).answer("value", value).answer("filters", filters))
}

impl Select {
    fn among(self, law: &Law) -> Vec<Selected<'_>> {
        let all = law.entries();
        if self == Self::Relations {
            let rules_of = |relation| all.iter().copied().filter(|entry| entry.concludes() == Some(relation)).collect();
            return (0..law.relations.len()).map(|relation| (Some(relation), rules_of(relation))).collect();
        }

        let is_selected = |entry: &Entry| {
            matches!(
                (self, entry.body),
                (Self::Provisions, _)
                    | (Self::Rules, Body::Rule(_))
                    | (Self::Duties, Body::Duty(_))
                    | (Self::Procedures, Body::Procedure(_))
            )
        };
        all.into_iter().filter(is_selected).map(|entry| (None, vec![entry])).collect()
    }
}

impl Row {
    fn new((relation, entries): Selected, words: Words) -> Self {
        let anchors: BTreeSet<_> = entries.iter().flat_map(|entry| words.anchors(entry.about)).collect();
        let anchors = Vec::from_iter(anchors);
        if let Some(relation) = relation {
            let signature = &words.law.relations[relation].signature;
            let text = words.relation(relation);
            return Self {
                name: signature.name.clone(),
                text,
                anchors,
                source: signature.to_string().into(),
                at: None,
                citation: String::new(),
            };
        }

        let about = entries[0].about;
        Self {
            name: about.name.clone(),
            text: words.provision(entries[0]),
            anchors,
            source: about.written.clone(),
            at: Some(about.at.to_string()),
            citation: words.citation(about),
        }
    }
}

impl Filters {
    fn tests<'a>(&self, law: &'a Law) -> Result<Vec<(String, Test<'a>)>> {
        let relation = |name: &str, field: &str| find_relation(law, name).map_err(|refusal: Refusal| refusal.at(field));
        let mut tests: Vec<(String, Test)> = Vec::new();
        if let Some(name) = &self.concludes {
            let relation = relation(name, "concludes")?;
            tests.push((format!("concludes {name}"), Box::new(move |entry| entry.concludes() == Some(relation))));
        }
        if let Some(name) = &self.uses {
            let relation = relation(name, "uses")?;
            tests.push((
                format!("uses {name}"),
                Box::new(move |entry| entry.reads().iter().any(|read| read.relation == relation)),
            ));
        }
        if let Some(name) = &self.anchor {
            let source = find_source(law, name).map_err(|refusal| refusal.at("anchor"))?;
            tests.push((format!("anchor {name}"), Box::new(move |entry| entry.about.anchors.contains(&source))));
        }
        if let Some(text) = &self.in_force_on {
            let date = read_date(text, "inForceOn")?;
            tests.push((format!("in force on {date}"), Box::new(move |entry| entry.about.is_in_force(date))));
        }
        if let Some(wanted) = self.defeasible {
            let test = move |entry: &Entry| matches!(entry.body, Body::Rule(rule) if rule.defeasible) == wanted;
            tests.push((if wanted { "defeasible" } else { "strict" }.to_owned(), Box::new(test)));
        }
        if let Some(wanted) = self.reached_by_examples {
            let reached = coverage::reached(law);
            let is_reached = move |entry: &Entry| reached.iter().any(|&about| std::ptr::eq(about, entry.about));
            let test = move |entry: &Entry| entry.about.at.part() == 0 && is_reached(entry) == wanted;
            tests.push((
                if wanted { "reached by examples" } else { "reached by no example" }.to_owned(),
                Box::new(test),
            ));
        }
        Ok(tests)
    }
}
