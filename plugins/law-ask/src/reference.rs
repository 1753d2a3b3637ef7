//! The reference tools that every law engine offers: their requests, their results and their views.

use answerd_plugin::view::{Block, Source, Step, View};
use answerd_plugin::{Refusal, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::wording::capitalize;
use crate::{Language, Parameter, Signature, Type, say};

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
    pub title: String,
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
    /// A law_ask request that asserts nothing. Put values in place of each "?name", remove the facts that you do not know,
    /// add the yes-or-no facts that you do know, and set legalTime.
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
    /// The official wording, when `text` is a summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<Source>,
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
        let total = all.len();
        let offset = self.offset.unwrap_or(0) as usize;
        let rows: Vec<_> = all.into_iter().skip(offset).take(self.limit.unwrap_or(20) as usize).map(row).collect();
        let next_offset = Some(offset + rows.len()).filter(|&next| next < total);
        Listing { rows, total, truncated: next_offset.is_some(), next_offset }
    }
}

impl<T> Listing<T> {
    /// How much of the whole this is, without a full stop. `noun` is a plural, in `language`.
    pub fn extent(&self, noun: &str, language: Language) -> String {
        let shown = self.rows.len();
        let total = self.total;
        say!(
            language,
            "{noun}: {shown} of {total} shown",
            "{noun}: показано {shown} из {total}",
            "{noun}: {shown} von {total} angezeigt"
        )
    }

    /// How to get the following page, for a view's technical part.
    pub fn continuation(&self) -> Option<Step> {
        self.next_offset.map(|next| Step::new(format!("nextOffset: {next}")))
    }
}

impl Relation {
    pub fn new(signature: &Signature, label: String) -> Self {
        let parameters = signature.parameters.iter().map(|parameter| ParameterInWords {
            name: parameter.name.to_string(),
            kind: parameter.kind.to_string(),
            expects: parameter.expected(),
        });
        Self { predicate: signature.name.to_string(), label, parameters: parameters.collect() }
    }

    /// As `law_packages` lists it.
    pub fn brief(signature: &Signature, label: String, derived: bool) -> Json {
        json!({"predicate": signature.name, "signature": signature.to_string(), "label": label, "derived": derived})
    }
}

impl Contract {
    /// `inputs` holds each relation that the goal can need, with its label.
    ///
    /// A sample that was left in would quietly answer another question. So the template has a placeholder that is
    /// refused for the date of law and for each value, and no fact that is complete without one.
    pub fn new(package: &str, legal_time: Option<&str>, goal: &Signature, inputs: Vec<(&Signature, String)>) -> Self {
        let is_party = |parameter: &Parameter| matches!(parameter.kind, Type::Entity(_));
        let argument = |it: &Parameter| if is_party(it) { it.kind.example() } else { it.write(None) };
        let args = |signature: &Signature| -> Vec<_> { signature.parameters.iter().map(argument).collect() };

        let with_values = inputs.iter().filter(|(input, _)| !input.parameters.iter().all(is_party));
        let facts: Vec<_> =
            with_values.map(|(input, _)| json!({"predicate": input.name, "args": args(input)})).collect();
        let open = goal.parameters.iter().filter(|parameter| !is_party(parameter)).count();
        let template = json!({
            "kind": if open == 1 { "collect" } else { "truth" },
            "package": package,
            "predicate": goal.name,
            "args": args(goal),
            "facts": facts,
            "legalTime": legal_time.unwrap_or("YYYY-MM-DD"),
        });
        Self { facts: inputs.into_iter().map(|(input, label)| Relation::new(input, label)).collect(), template }
    }
}

impl Rules {
    pub fn claim(&self, language: Language) -> String {
        self.rules.extent(&Self::noun(language), language)
    }

    /// Adds the rules, and the facts of the contract.
    pub fn show(&self, view: View, language: Language) -> View {
        let rule = |it: &RuleInWords| Step::new(capitalize(&it.title)).note(&it.citation).detail(&it.text, None);
        let facts = self.contract.iter().flat_map(|contract| &contract.facts);
        let title = say!(
            language,
            "Facts that the question can need",
            "Факты, которые могут понадобиться",
            "Tatsachen, auf die es ankommen kann"
        );
        view.checklist(Self::noun(language), self.rules.rows.iter().map(rule).collect())
            .checklist(title, facts.map(|fact| Step::new(capitalize(&fact.label))).collect())
    }

    /// The names that a request needs.
    pub fn technical(&self) -> Vec<Step> {
        let mut items: Vec<_> = self.rules.rows.iter().map(|it| Step::new(&it.name).note(&it.title)).collect();
        items.extend(self.rules.continuation());
        if let Some(contract) = &self.contract {
            for fact in &contract.facts {
                let mut step = Step::new(&fact.predicate).note(&fact.label);
                for parameter in &fact.parameters {
                    step = step.detail(format!("{}: {}", parameter.name, parameter.expects), None);
                }
                items.push(step);
            }
            items.push(Step::new(format!("template: {}", contract.template)));
        }
        items
    }

    fn noun(language: Language) -> String {
        say!(language, "Rules", "Правила", "Regeln")
    }
}

impl Listing<Provision> {
    pub fn claim(&self, language: Language) -> String {
        self.extent(&say!(language, "Provisions", "Нормы", "Vorschriften"), language)
    }

    pub fn show(&self, view: View) -> View {
        let sources = self.rows.iter().flat_map(|row| [&row.source].into_iter().chain(&row.quote));
        sources.cloned().map(Block::Source).fold(view, View::block)
    }

    pub fn technical(&self) -> Vec<Step> {
        let anchors = self.rows.iter().map(|row| Step::new(&row.anchor).note(&row.source.citation));
        anchors.chain(self.continuation()).collect()
    }
}
