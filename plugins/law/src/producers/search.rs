//! `law_search`: from a question in plain words to the names that a request needs.

use std::collections::BTreeSet;
use std::rc::Rc;

use answerd_law_ask::reference::{Listing, Page};
use answerd_law_ask::{Language, normalize};
use answerd_plugin::{Refusal, Reply, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reference::{Body, entries};
use crate::eval::Frame;
use crate::explain::Words;
use crate::model::{Label, Law};

/// Words match by their first letters, which serves as a stem in all three languages.
const STEM: usize = 5;

/// Finds a package's predicates, duties and procedures by the words of a question. The search is lexical, over names,
/// labels and provisions in every language of the package.
///
/// Take a hit of the kind question to law_rules with contract: true, which gives a request to fill in.
#[derive(Deserialize, JsonSchema)]
pub struct Request {
    #[schemars(length(max = 1000))]
    query: String,
    #[serde(flatten)]
    page: Page,
    /// The language of the hits. The default is en.
    #[serde(default)]
    language: Language,
}

#[derive(Serialize, JsonSchema)]
pub struct Hit {
    /// question (a predicate that rules conclude), fact (one that a case states), duty, procedure or deadline_policy.
    kind: &'static str,
    name: Rc<str>,
    text: String,
    anchors: BTreeSet<Rc<str>>,
}

/// A hit with the stems of its own name and labels, and those of its rules and sources.
struct Indexed {
    hit: Hit,
    own: BTreeSet<String>,
    around: BTreeSet<String>,
}

pub fn law_search(law: &Law, request: Request) -> Result<Reply<Listing<Hit>>> {
    let wanted = stems([&*normalize(&request.query)]);
    if wanted.is_empty() {
        return Err(Refusal::new("the query has no word of three letters or more, and no number").at("query"));
    }
    let all = index(Words { law, language: request.language });
    // A rare word says more than a common one.
    let weight =
        |stem: &String| 1000 / (1 + all.iter().filter(|it| it.own.contains(stem) || it.around.contains(stem)).count());
    let weights: Vec<_> = wanted.iter().map(|stem| (stem, weight(stem).max(1))).collect();
    let score = |it: &Indexed| -> usize {
        let matched = weights.iter().map(|(stem, weight)| {
            weight * (2 * usize::from(it.own.contains(*stem)) + usize::from(it.around.contains(*stem)))
        });
        matched.sum::<usize>() * if it.hit.kind == "question" { 3 } else { 2 }
    };
    let mut scored: Vec<_> = all.into_iter().map(|it| (score(&it), it.hit)).filter(|(score, _)| *score > 0).collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    let page = Page { limit: request.page.limit.or(Some(8)), ..request.page }.of(scored, |(_, hit)| hit);
    let row = |hit: &Hit| {
        vec![
            hit.kind.to_owned(),
            hit.name.to_string(),
            hit.text.clone(),
            Vec::from_iter(hit.anchors.iter().cloned()).join(", "),
        ]
    };
    let view =
        page.view("Hits").table("Hits", &["Kind", "Name", "Says", "Provisions"], page.rows.iter().map(row).collect());
    Ok(Reply::new(page).view(view))
}

fn index(words: Words) -> Vec<Indexed> {
    let (law, provisions) = (words.law, entries(words.law));
    let sources = |anchors: &[usize]| {
        stems(anchors.iter().map(|&it| &law.sources[it]).flat_map(|it| texts(&it.text).chain([&*it.anchor])))
    };
    let mut all = Vec::new();
    for (index, relation) in law.relations.iter().enumerate() {
        let kind = if relation.is_input() { "fact" } else { "question" };
        let hit =
            Hit { kind, name: relation.signature.name.clone(), text: words.relation(index), anchors: BTreeSet::new() };
        let own = stems(texts(&relation.label).chain(texts(&relation.denial)).chain([&*relation.signature.name]));
        let mut indexed = Indexed { hit, own, around: BTreeSet::new() };
        for about in relation.rules.iter().map(|&rule| &law.rules[rule].about) {
            indexed.hit.anchors.extend(words.anchors(about));
            indexed.around.extend(stems(texts(&about.label)).into_iter().chain(sources(&about.anchors)));
        }
        all.push(indexed);
    }
    for entry in provisions.iter().filter(|entry| !matches!(entry.body, Body::Rule(_))) {
        let about = entry.about;
        let hit = Hit {
            kind: entry.kind(),
            name: about.name.clone(),
            text: words.title(&Frame::new(about)),
            anchors: words.anchors(about).into_iter().collect(),
        };
        all.push(Indexed {
            hit,
            own: stems(texts(&about.label).chain([&*about.name])),
            around: sources(&about.anchors),
        });
    }
    all
}

fn texts(label: &Label) -> impl Iterator<Item = &str> {
    label.0.iter().map(|(_, text)| &*text.text)
}

fn stems<'a>(texts: impl IntoIterator<Item = &'a str>) -> BTreeSet<String> {
    let words = texts.into_iter().flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric()));
    let words =
        words.filter(|word| word.chars().count() > 2 || word.starts_with(|letter: char| letter.is_ascii_digit()));
    words.map(|word| word.to_lowercase().trim_end_matches('s').chars().take(STEM).collect()).collect()
}
