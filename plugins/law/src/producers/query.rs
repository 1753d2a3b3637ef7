//! `law_query`: questions about the model itself.

use std::rc::Rc;

use answerd_law_ask::reference::{Listing, Page};
use answerd_law_ask::{find_relation, read_date};
use answerd_plugin::{Refusal, Reply, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reference::{Body, Entry, entries, find_source};
use crate::explain::Words;
use crate::model::Law;

/// Answers structural questions about a package, such as which rules conclude a predicate or rest on an article.
///
/// Each row has its anchors, and answer.filters gives the count of rows left after each filter.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// What to list. The default is rules.
    #[serde(default)]
    select: Select,
    /// Every filter that is given must hold. A relation passes when a rule that concludes it does.
    #[serde(default, rename = "where")]
    filters: Filters,
    /// The default is 20.
    #[schemars(range(min = 1, max = 200))]
    row_limit: Option<u32>,
    row_offset: Option<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Select {
    #[default]
    Rules,
    Duties,
    Procedures,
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
}

#[derive(Serialize, JsonSchema)]
pub struct Rows {
    #[serde(flatten)]
    page: Listing<Row>,
    filters: Vec<Stage>,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    name: Rc<str>,
    text: String,
    anchors: Vec<Rc<str>>,
    /// Its declaration in the rule language, or a relation's signature.
    source: Rc<str>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Stage {
    filter: String,
    rows: usize,
}

type Test<'a> = Box<dyn Fn(&Entry) -> bool + 'a>;

pub fn law_query(law: &Law, request: Request) -> Result<Reply<Rows>> {
    let (words, all) = (Words::english(law), entries(law));
    // A row is a relation with its rules, or one provision.
    let (noun, kind) = match request.select {
        Select::Rules => ("Rules", "rule"),
        Select::Duties => ("Duties", "duty"),
        Select::Procedures => ("Procedures", "procedure"),
        Select::Relations => ("Relations", ""),
    };
    let mut rows: Vec<(Option<usize>, Vec<Entry>)> = match request.select {
        Select::Relations => (0..law.relations.len())
            .map(|it| (Some(it), all.iter().copied().filter(|entry| entry.concludes() == Some(it)).collect()))
            .collect(),
        _ => all.iter().filter(|entry| entry.kind() == kind).map(|&entry| (None, vec![entry])).collect(),
    };
    let mut filters = vec![Stage { filter: "all".to_owned(), rows: rows.len() }];
    for (filter, test) in request.filters.tests(law).map_err(|refusal| refusal.within("where"))? {
        rows.iter_mut().for_each(|(_, entries)| entries.retain(&test));
        rows.retain(|(_, entries)| !entries.is_empty());
        filters.push(Stage { filter, rows: rows.len() });
    }
    let page = Page { limit: request.row_limit, offset: request.row_offset }.of(rows, |(relation, entries)| {
        let mut anchors: Vec<_> = entries.iter().flat_map(|entry| words.anchors(entry.about)).collect();
        anchors.sort();
        anchors.dedup();
        match relation.map(|index| (index, &law.relations[index].signature)) {
            Some((index, signature)) => Row {
                name: signature.name.clone(),
                text: words.relation(index),
                anchors,
                source: signature.to_string().into(),
            },
            None => Row {
                name: entries[0].about.name.clone(),
                text: entries[0].words(words),
                anchors,
                source: entries[0].about.written.clone(),
            },
        }
    });
    let view = page
        .view(noun)
        .table(
            noun,
            &["Name", "In words", "Provisions"],
            page.rows.iter().map(|row| vec![row.name.to_string(), row.text.clone(), row.anchors.join(", ")]).collect(),
        )
        .table(
            "Rows after each filter",
            &["Filter", "Rows"],
            filters.iter().map(|stage| vec![stage.filter.clone(), stage.rows.to_string()]).collect(),
        );
    let value = serde_json::to_value(&page)?;
    Ok(Reply::new(Rows { page, filters: filters.clone() }).answer("value", value).answer("filters", filters).view(view))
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
        Ok(tests)
    }
}
