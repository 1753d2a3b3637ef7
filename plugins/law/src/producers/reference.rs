//! `law_rules` and `law_sources`.

use std::collections::BTreeSet;

use answerd_law_ask::reference::{Contract, Listing, Provision, RuleInWords, Rules, RulesRequest, SourcesRequest};
use answerd_law_ask::{Language, find_relation, read_date};
use answerd_plugin::{Refusal, Reply, Result};
use jiff::civil::Date;

use super::Inquiry;
use crate::model::{Entry, Law, Rule};
use crate::views;
use crate::words::Words;

pub fn law_rules(law: &Law, request: RulesRequest) -> Result<Reply<Rules>> {
    let mut inquiry = about_package(law, request.language, None);
    let words = inquiry.words;
    let date = request.legal_time.as_deref().map(|text| read_date(text, "legalTime")).transpose()?;
    let goal = request.predicate.as_deref().map(|name| find_relation(law, name)).transpose()?;
    let contract = request.contract_for(goal)?.map(|goal| contract(words, goal, date));
    inquiry.dates.extend(date);

    let mut listed = law.entries();
    listed.retain(|entry| date.is_none_or(|date| entry.about.is_in_force(date)));
    listed.retain(|entry| goal.is_none() || entry.concludes() == goal);
    let row = |entry: Entry| RuleInWords {
        name: entry.about.name.to_string(),
        title: words.title_of(entry.about),
        text: words.provision(entry) + &words.dates(entry.about).map(|dates| format!(" ({dates})")).unwrap_or_default(),
        anchors: words.anchors(entry.about).iter().map(ToString::to_string).collect(),
        citation: words.citation(entry.about),
    };
    let rules = Rules { rules: request.page.of(listed, row), contract };

    let mut draft = views::reference::rules(&rules, words);
    draft.cited.topics.extend(goal.map(|goal| law.relations[goal].signature.name.clone()));
    Ok(inquiry.reply(rules, draft))
}

pub fn law_sources(law: &Law, request: SourcesRequest) -> Result<Reply<Listing<Provision>>> {
    let inquiry = about_package(law, request.language, None);
    let chosen = match &request.anchor {
        Some(anchor) => vec![find_source(law, anchor).map_err(|refusal| refusal.at("anchor"))?],
        None => (0..law.sources.len()).collect(),
    };
    let listing = request.page.of(chosen, |index| {
        let (source, quote) = inquiry.words.source(index);
        Provision { anchor: law.sources[index].anchor.to_string(), source, quote }
    });

    let draft = views::reference::sources(&listing, inquiry.words);
    Ok(inquiry.reply(listing, draft))
}

/// A question about the package itself, perhaps a search for `query`.
pub fn about_package<'a>(law: &'a Law, language: Language, query: Option<&str>) -> Inquiry<'a> {
    let mut inquiry = Inquiry::new(law, language);
    inquiry.stated.push(views::reference::stated(query, inquiry.words));
    inquiry
}

pub fn find_source(law: &Law, anchor: &str) -> Result<usize> {
    let anchors = law.sources.iter().map(|source| &*source.anchor);
    let found = anchors.clone().position(|known| known == anchor);
    found.ok_or_else(|| Refusal::fact(format!("the package has no source {anchor:?}")).suggest(anchor, anchors))
}

/// The relations that a case is expected to state, among those on which `goal` depends.
fn contract(words: Words, goal: usize, date: Option<Date>) -> Contract {
    let law = words.law;
    let mut reached = BTreeSet::from([goal]);
    let mut open = vec![goal];
    while let Some(relation) = open.pop() {
        let rules = law.relations[relation].rules.iter().map(|&rule| &law.rules[rule]);
        let reads = rules.filter(|rule| date.is_none_or(|date| rule.about.is_in_force(date))).flat_map(Rule::reads);
        open.extend(reads.map(|literal| literal.relation).filter(|&read| reached.insert(read)));
    }

    let inputs = reached
        .into_iter()
        .filter(|&it| law.relations[it].is_input() && (it != goal || law.relations[it].rules.is_empty()));
    let date = date.map(|day| day.to_string());
    Contract::new(
        &law.own().name,
        date.as_deref(),
        &law.relations[goal].signature,
        inputs.map(|it| (&law.relations[it].signature, words.relation(it))).collect(),
    )
}
