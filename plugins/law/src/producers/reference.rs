//! `law_rules` and `law_sources`, and the list of provisions that the structural producers share.

use std::collections::BTreeSet;

use answerd_law_ask::reference::{
    Contract, Listing, Provision as Cited, RuleInWords, Rules, RulesRequest, SourcesRequest,
};
use answerd_law_ask::{find_relation, read_date};
use answerd_plugin::{Refusal, Reply, Result};
use jiff::civil::Date;

use crate::explain::Words;
use crate::model::{DeadlinePolicy, Duty, Law, Literal, Procedure, Provision, Rule, literals};

/// A provision of any kind.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub about: &'a Provision,
    pub body: Body<'a>,
}

#[derive(Clone, Copy)]
pub enum Body<'a> {
    Rule(&'a Rule),
    Duty(&'a Duty),
    Procedure(&'a Procedure),
    DeadlinePolicy(&'a DeadlinePolicy),
}

pub fn law_rules(law: &Law, request: RulesRequest) -> Result<Reply<Rules>> {
    let words = Words { law, language: request.language };
    let date = request.legal_time.as_deref().map(|text| read_date(text, "legalTime")).transpose()?;
    let goal = request.predicate.as_deref().map(|name| find_relation(law, name)).transpose()?;
    let contract = request.contract_for(goal)?.map(|goal| contract(words, goal, date));
    let mut listed = entries(law);
    listed.retain(|entry| {
        date.is_none_or(|date| entry.about.is_in_force(date)) && goal.is_none_or(|goal| entry.concludes() == Some(goal))
    });
    let row = |entry: Entry| RuleInWords {
        name: entry.about.name.to_string(),
        text: entry.words(words) + &entry.dates(law).map(|dates| format!(" ({dates})")).unwrap_or_default(),
        anchors: words.anchors(entry.about).iter().map(ToString::to_string).collect(),
        citation: words.citation(entry.about),
    };
    Ok(Rules { rules: request.page.of(listed, row), contract }.reply())
}

pub fn law_sources(law: &Law, request: SourcesRequest) -> Result<Reply<Listing<Cited>>> {
    let words = Words { law, language: request.language };
    let chosen = match &request.anchor {
        Some(anchor) => vec![find_source(law, anchor).map_err(|refusal| refusal.at("anchor"))?],
        None => (0..law.sources.len()).collect(),
    };
    Ok(request
        .page
        .of(chosen, |index| Cited { anchor: law.sources[index].anchor.to_string(), source: words.source(index) })
        .reply())
}

pub fn find_source(law: &Law, anchor: &str) -> Result<usize> {
    let anchors = law.sources.iter().map(|source| &*source.anchor);
    let found = anchors.clone().position(|known| known == anchor);
    found.ok_or_else(|| Refusal::fact(format!("the package has no source {anchor:?}")).suggest(anchor, anchors))
}

/// The relations that a case is expected to state, among those on which `goal` depends.
fn contract(words: Words, goal: usize, date: Option<Date>) -> Contract {
    let law = words.law;
    let (mut reached, mut open) = (BTreeSet::from([goal]), vec![goal]);
    while let Some(relation) = open.pop() {
        let rules = law.relations[relation].rules.iter().map(|&rule| &law.rules[rule]);
        let reads = rules.filter(|rule| date.is_none_or(|date| rule.about.is_in_force(date))).flat_map(Rule::reads);
        let fresh: Vec<_> = reads.map(|literal| literal.relation).filter(|&read| reached.insert(read)).collect();
        open.extend(fresh.into_iter().filter(|&read| !law.relations[read].is_input()));
    }
    let inputs = reached
        .into_iter()
        .filter(|&it| law.relations[it].is_input() && (it != goal || law.relations[it].rules.is_empty()));
    let date = date.map(|day| day.to_string());
    Contract::new(
        &law.name,
        date.as_deref(),
        &law.relations[goal].signature,
        inputs.map(|it| (&law.relations[it].signature, words.relation(it))).collect(),
    )
}

pub fn entries(law: &Law) -> Vec<Entry<'_>> {
    let rules = law.rules.iter().map(|it| Entry { about: &it.about, body: Body::Rule(it) });
    let duties = law.duties.iter().map(|it| Entry { about: &it.about, body: Body::Duty(it) });
    let procedures = law.procedures.iter().map(|it| Entry { about: &it.about, body: Body::Procedure(it) });
    let policies = law.deadline_policies.iter().map(|it| Entry { about: &it.about, body: Body::DeadlinePolicy(it) });
    rules.chain(duties).chain(procedures).chain(policies).collect()
}

impl<'a> Entry<'a> {
    pub fn kind(self) -> &'static str {
        match self.body {
            Body::Rule(_) => "rule",
            Body::Duty(_) => "duty",
            Body::Procedure(_) => "procedure",
            Body::DeadlinePolicy(_) => "deadline_policy",
        }
    }

    pub fn words(self, words: Words) -> String {
        match self.body {
            Body::Rule(rule) => words.rule(rule),
            Body::Duty(duty) => words.duty(duty),
            Body::Procedure(procedure) => words.procedure(procedure),
            Body::DeadlinePolicy(policy) => words.deadline_policy(policy),
        }
    }

    pub fn concludes(self) -> Option<usize> {
        if let Body::Rule(rule) = self.body { Some(rule.conclusion.relation) } else { None }
    }

    pub fn reads(self) -> Vec<&'a Literal> {
        match self.body {
            Body::Rule(rule) => rule.reads(),
            Body::Duty(duty) => duty.reads(),
            Body::Procedure(procedure) => procedure.steps.iter().flat_map(|step| literals(&step.conditions)).collect(),
            Body::DeadlinePolicy(_) => Vec::new(),
        }
    }

    /// When it is in force, unless that is whenever the package is.
    pub fn dates(self, law: &Law) -> Option<String> {
        let end = |end: Option<Date>| end.map(|day| day.to_string()).unwrap_or_default();
        let is_always = self.about.spans.iter().eq(law.editions.iter().map(|(_, span)| span))
            || self.about.spans == [Default::default()];
        (!is_always).then(|| {
            self.about
                .spans
                .iter()
                .map(|span| format!("{}…{}", end(span.from), end(span.until)))
                .collect::<Vec<_>>()
                .join(", ")
        })
    }
}
