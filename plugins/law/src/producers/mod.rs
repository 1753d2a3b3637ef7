//! One file for each question that the plugin answers. None writes anything.

mod amend;
mod argue;
mod ask;
mod candidates;
mod duties;
mod editions;
mod finit;
mod impact;
mod loophole;
mod process;
mod query;
mod reference;
mod search;
mod semantics;
mod subject;

pub use amend::law_amend;
use answerd_law_ask::{Language, say};
use answerd_plugin::abi::COMPUTED;
use answerd_plugin::view::{Mark, View};
use answerd_plugin::{Refusal, Reply, Result};
pub use argue::law_argue;
pub use ask::{law_ask, law_case_ask, law_explain};
pub use candidates::rule_application;
pub use duties::compliance;
pub use editions::law_editions;
pub use finit::law_finit;
pub use impact::law_draft_impact;
use jiff::civil::Date;
pub use loophole::law_loophole;
pub use process::law_process_run;
pub use query::law_query;
pub use reference::{law_rules, law_sources};
use schemars::JsonSchema;
pub use search::law_search;
use serde::Serialize;

use crate::eval::{Budget, Halt};
use crate::model::{Law, Provision};

#[derive(Serialize, JsonSchema)]
pub struct Computed<T> {
    /// As name@version.
    package: String,
    /// Why the evaluation stopped. Without it, the other fields are there.
    #[serde(skip_serializing_if = "Option::is_none")]
    issue: Option<String>,
    #[serde(flatten)]
    outcome: Option<T>,
}

pub type Answered<T> = Result<Reply<Computed<T>>>;

/// A request can be wrong, or right and still have no answer.
enum Trouble {
    Refused(Refusal),
    Halted(Halt),
}

type Attempt<T> = Result<Reply<T>, Trouble>;

/// Gives the work its budget of steps, and turns a halt into an answer that says so.
fn compute<T: Serialize>(law: &Law, language: Language, work: impl FnOnce(&Budget) -> Attempt<T>) -> Answered<T> {
    let package = format!("{}@{}", law.name, law.version);
    match work(&Budget::default()) {
        Ok(reply) => Ok(reply.map(|outcome| Computed { package, issue: None, outcome: Some(outcome) })),
        Err(Trouble::Refused(refusal)) => Err(refusal),
        Err(Trouble::Halted(Halt { status, message })) => {
            let verdict = say!(
                language,
                "No answer was computed ({status}).",
                "Ответ не вычислен ({status}).",
                "Es wurde keine Antwort berechnet ({status})."
            );
            let view = language.view().verdict(verdict, Mark::Unknown).notice(status, &message);
            let reply = Reply::new(Computed { package, issue: Some(message.clone()), outcome: None });
            Ok(reply.status(status).answer("issue", message).view(view))
        }
    }
}

/// The status of a search, which has not computed its answer if it was cut short without finding one.
fn search_status(is_settled: bool) -> &'static str {
    if is_settled { COMPUTED } else { answerd_plugin::abi::RESOURCE_LIMIT }
}

/// An English view that starts with its verdict.
fn verdict(text: impl Into<String>, mark: impl Into<Option<Mark>>) -> View {
    Language::En.view().verdict(text, mark)
}

/// Adds the notice that is due when the package does not cover the date.
fn dated(view: View, law: &Law, date: Date) -> View {
    if law.covers(date) { view } else { Language::En.outside_editions(view, date) }
}

/// The version of a rule, duty or procedure that is in force, or else any. `field` is both its kind and its path.
fn named<'a, T>(all: &'a [T], about: fn(&T) -> &Provision, field: &str, name: &str, date: Date) -> Result<&'a T> {
    let name = answerd_law_ask::normalize(name);
    all.iter().filter(|it| about(it).name == name).max_by_key(|it| about(it).is_in_force(date)).ok_or_else(|| {
        let refusal = Refusal::fact(format!("the package has no {field} {name:?}; law_query lists those that it has"));
        refusal.at(field).suggest(&name, all.iter().map(|it| &*about(it).name))
    })
}

/// `1 rule`, `2 rules`.
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl From<Refusal> for Trouble {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Halt> for Trouble {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}
