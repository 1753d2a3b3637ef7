//! The reference tools that every law engine offers: their requests, their results and their views.

use answerd_plugin::view::{Block, Source, Step, View};
use answerd_plugin::{Refusal, Reply, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::{Language, Signature};

/// Lists a package's rules in words, with their provisions.
///
/// With a predicate, it lists the rules that conclude it. With contract: true as well, it gives the facts that a
/// question about that predicate can need, and a law_ask request to fill in.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RulesRequest {
    /// A name, an alias or name@version.
    pub package: String,
    pub predicate: Option<String>,
    #[serde(default)]
    pub contract: bool,
    /// Only the rules in force on this date, as YYYY-MM-DD.
    pub legal_time: Option<String>,
    #[serde(flatten)]
    pub page: Page,
    /// The language of the labels. The default is en.
    #[serde(default)]
    pub language: Language,
}

/// Gives the provisions that a package rests on: citation, text or summary, and a link to the official text.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct SourcesRequest {
    /// A name, an alias or name@version.
    pub package: String,
    /// Only this provision, as law_rules names it.
    pub anchor: Option<String>,
    #[serde(flatten)]
    pub page: Page,
    /// The language of the texts. The default is en.
    #[serde(default)]
    pub language: Language,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct Page {
    /// The default is 20.
    #[schemars(range(min = 1, max = 200))]
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listing<T> {
    pub rows: Vec<T>,
    pub total: usize,
    pub truncated: bool,
    /// The offset of the following page.
    pub next_offset: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RuleInWords {
    pub name: String,
    pub text: String,
    pub anchors: Vec<String>,
    pub citation: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Rules {
    #[serde(flatten)]
    pub rules: Listing<RuleInWords>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contract: Option<Contract>,
}

/// What a question about one predicate can need.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Contract {
    pub facts: Vec<Relation>,
    /// A law_ask request with sample values. Replace them, remove the facts that you do not know, and set legalTime.
    pub template: Json,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Relation {
    pub predicate: String,
    pub label: String,
    pub parameters: Vec<ParameterInWords>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ParameterInWords {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub expects: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Provision {
    pub anchor: String,
    #[serde(flatten)]
    pub source: Source,
}

impl RulesRequest {
    /// The relation whose contract is asked for, if any is.
    pub fn contract_for(&self, goal: Option<usize>) -> Result<Option<usize>> {
        let needed = || Refusal::new("contract needs a predicate; law_packages lists them").at("predicate");
        self.contract.then(|| goal.ok_or_else(needed)).transpose()
    }
}

impl Page {
    /// Only the rows of this page are built.
    pub fn of<T, R>(self, all: Vec<T>, row: impl FnMut(T) -> R) -> Listing<R> {
        let (total, offset) = (all.len(), self.offset.unwrap_or(0) as usize);
        let rows: Vec<_> = all.into_iter().skip(offset).take(self.limit.unwrap_or(20) as usize).map(row).collect();
        let next_offset = Some(offset + rows.len()).filter(|&next| next < total);
        Listing { rows, total, truncated: next_offset.is_some(), next_offset }
    }
}

impl<T> Listing<T> {
    /// A view that begins by saying how much of the whole this is.
    pub fn view(&self, noun: &str) -> View {
        let more = self.next_offset.map(|next| format!(" The next page starts at offset {next}.")).unwrap_or_default();
        View::new().verdict(format!("{noun}: {} of {} shown.{more}", self.rows.len(), self.total), None)
    }
}

impl Relation {
    pub fn new(signature: &Signature, label: String) -> Self {
        let parameters = signature.parameters.iter().map(|parameter| ParameterInWords {
            name: parameter.name.to_string(),
            kind: parameter.kind.to_string(),
            expects: parameter.kind.expected(),
        });
        Self { predicate: signature.name.to_string(), label, parameters: parameters.collect() }
    }

    /// As `law_packages` lists it.
    pub fn brief(signature: &Signature, label: String, derived: bool) -> Json {
        json!({"predicate": signature.name, "signature": signature.to_string(), "label": label, "derived": derived})
    }
}

impl Contract {
    /// `inputs` holds each relation that the goal can need, with its label. The date of law has no sample, since one
    /// that was left in would quietly answer for another day.
    pub fn new(package: &str, legal_time: Option<&str>, goal: &Signature, inputs: Vec<(&Signature, String)>) -> Self {
        let sample =
            |signature: &Signature| -> Vec<_> { signature.parameters.iter().map(|it| it.kind.example()).collect() };
        let facts: Vec<_> =
            inputs.iter().map(|(input, _)| json!({"predicate": input.name, "args": sample(input)})).collect();
        let template = json!({
            "kind": "truth", "package": package, "predicate": goal.name, "args": sample(goal), "facts": facts,
            "legalTime": legal_time.unwrap_or("YYYY-MM-DD"),
        });
        Self { facts: inputs.into_iter().map(|(input, label)| Relation::new(input, label)).collect(), template }
    }
}

impl Rules {
    pub fn reply(self) -> Reply<Self> {
        let steps =
            self.rules.rows.iter().map(|rule| Step::new(format!("{}: {}", rule.name, rule.text)).note(&rule.citation));
        let mut view = self.rules.view("Rules").steps("Rules", steps.collect());
        if let Some(contract) = &self.contract {
            let row = |fact: &Relation| {
                let parameters = fact.parameters.iter().map(|it| format!("{}: {}", it.name, it.expects));
                vec![fact.predicate.clone(), fact.label.clone(), parameters.collect::<Vec<_>>().join("; ")]
            };
            view = view
                .table(
                    "Facts that the question can need",
                    &["Predicate", "Says", "Arguments"],
                    contract.facts.iter().map(row).collect(),
                )
                .text(format!(
                    "A law_ask request with sample values. Replace them, remove what you do not know, and set legalTime: {}",
                    contract.template
                ));
        }
        Reply::new(self).view(view)
    }
}

impl Listing<Provision> {
    pub fn reply(self) -> Reply<Self> {
        let view =
            self.rows.iter().map(|row| Block::Source(row.source.clone())).fold(self.view("Provisions"), View::block);
        Reply::new(self).view(view)
    }
}
