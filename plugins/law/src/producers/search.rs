//! `law_search`: from a question in plain words to the names that a request needs.

use std::collections::BTreeSet;
use std::rc::Rc;

use answerd_law_ask::reference::{Listing, Page};
use answerd_law_ask::{Language, normalize};
use answerd_plugin::{Refusal, Reply, Result};
use rust_stemmers::{Algorithm, Stemmer};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reference::about_package;
use crate::model::{Body, Label, Law};
use crate::views;
use crate::words::Words;

/// The languages whose endings the search knows.
const LANGUAGES: [&str; 3] = ["en", "de", "ru"];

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
    pub kind: &'static str,
    pub name: Rc<str>,
    pub text: String,
    pub anchors: BTreeSet<Rc<str>>,
}

/// A hit with the stems of its own name and labels, and those of its rules and sources.
struct Indexed {
    hit: Hit,
    own: BTreeSet<String>,
    around: BTreeSet<String>,
    /// It is one of the questions that the package is for.
    leads: bool,
}

pub fn law_search(law: &Law, request: Request) -> Result<Reply<Listing<Hit>>> {
    let query = normalize(&request.query);
    let wanted: BTreeSet<_> = words(&query).map(|word| possible_stems(&word)).collect();
    if wanted.is_empty() {
        return Err(Refusal::new("the query has no word of three letters or more, and no number").at("query"));
    }

    let inquiry = about_package(law, request.language, Some(&query));
    let all = index(inquiry.words);
    let mut scores = vec![0; all.len()];
    for word in &wanted {
        let strengths: Vec<_> = all.iter().map(|entry| entry.strength(word)).collect();
        // A rare word says more than a common one.
        let weight = (1000 / (1 + strengths.iter().filter(|&&strength| strength > 0).count())).max(1);
        for (score, strength) in scores.iter_mut().zip(strengths) {
            *score += weight * strength;
        }
    }

    let hits = all.into_iter().map(|entry| entry.hit);
    let mut scored: Vec<_> = scores.into_iter().zip(hits).filter(|(score, _)| *score > 0).collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));

    let page = Page { limit: request.page.limit.or(Some(8)), ..request.page }.of(scored, |(_, hit)| hit);
    let draft = views::reference::hits(&page, inquiry.words);
    Ok(inquiry.reply(page, draft))
}

impl Indexed {
    /// How much a word with these stems speaks for this hit. Its own words count most, and a question leads.
    fn strength(&self, stems: &[String]) -> usize {
        let is_in = |known: &BTreeSet<String>| usize::from(stems.iter().any(|stem| known.contains(stem)));
        (2 * is_in(&self.own) + is_in(&self.around)) * if self.leads { 3 } else { 2 }
    }
}

fn index(words: Words) -> Vec<Indexed> {
    let law = words.law;
    let sources = |anchors: &[usize]| {
        stems(
            anchors
                .iter()
                .map(|&it| &law.sources[it])
                .flat_map(|it| texts(&it.summary).chain(texts(&it.quote)).chain([("en", &*it.anchor)])),
        )
    };

    let mut all = Vec::new();
    for (index, relation) in law.relations.iter().enumerate() {
        let kind = if relation.is_input() { "fact" } else { "question" };
        let hit =
            Hit { kind, name: relation.signature.name.clone(), text: words.relation(index), anchors: BTreeSet::new() };
        let own =
            stems(texts(&relation.label).chain(texts(&relation.denial)).chain([("en", &*relation.signature.name)]));
        let mut indexed = Indexed { hit, own, around: BTreeSet::new(), leads: law.is_question(index) };
        for about in relation.rules.iter().map(|&rule| &law.rules[rule].about) {
            indexed.hit.anchors.extend(words.anchors(about));
            indexed.around.extend(stems(texts(&about.label)).into_iter().chain(sources(&about.anchors)));
        }
        all.push(indexed);
    }

    for entry in law.entries().iter().filter(|entry| !matches!(entry.body, Body::Rule(_))) {
        let about = entry.about;
        let hit = Hit {
            kind: entry.kind(),
            name: about.name.clone(),
            text: words.title_of(about),
            anchors: words.anchors(about).into_iter().collect(),
        };
        all.push(Indexed {
            hit,
            own: stems(texts(&about.label).chain([("en", &*about.name)])),
            around: sources(&about.anchors),
            leads: false,
        });
    }
    all
}

/// Each with the code of its language.
fn texts(label: &Label) -> impl Iterator<Item = (&str, &str)> {
    label.0.iter().map(|(language, text)| (&**language, &*text.text))
}

fn stems<'a>(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> BTreeSet<String> {
    texts.into_iter().flat_map(|(language, text)| words(text).map(move |word| stem(&word, language))).collect()
}

/// The numbers, and the words of three letters or more, in lower case.
fn words(text: &str) -> impl Iterator<Item = String> {
    let counts = |word: &&str| word.chars().count() > 2 || word.starts_with(|letter: char| letter.is_ascii_digit());
    text.split(|letter: char| !letter.is_alphanumeric()).filter(counts).map(str::to_lowercase)
}

/// The stems that a word of the query can have. Its language is not known, and it may be a compound such as
/// "Fristbeginn", which begins with a stem.
fn possible_stems(word: &str) -> Vec<String> {
    let first_parts = word.char_indices().take(20).skip(5).map(|(end, _)| word[..end].to_owned());
    LANGUAGES.iter().map(|language| stem(word, language)).chain(first_parts).collect()
}

fn stem(word: &str, language: &str) -> String {
    let stemmer = match language {
        "de" => Stemmer::create(Algorithm::German),
        "ru" => Stemmer::create(Algorithm::Russian),
        _ => Stemmer::create(Algorithm::English),
    };
    stemmer.stem(word).into_owned()
}
