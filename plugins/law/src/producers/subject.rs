//! One question put to many cases, or to two versions of the law.

use answerd_law_ask::{Argument, Ground, Truth, Vocabulary, find_relation};
use answerd_plugin::{Refusal, Result};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::named;
use crate::eval::{DutyStatus, Evaluation, Flow};
use crate::explain::{Grounds, Words, spaced};
use crate::model::{Law, Pattern, Subject};

/// Either a predicate or a duty, with its arguments.
#[derive(Deserialize, JsonSchema)]
pub struct Target {
    pub predicate: Option<String>,
    pub duty: Option<String>,
    #[serde(default)]
    pub args: Vec<Argument>,
}

#[derive(Clone, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Outcome {
    Truth(Truth),
    Duty(DutyStatus),
    Absent(Absent),
    Values(Vec<serde_json::Value>),
}

#[derive(Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Absent {
    NotRaised,
}

impl Target {
    /// `args` may stand in for its own.
    pub fn check(&self, law: &Law, args: &[Argument], date: Date) -> Result<Subject> {
        match (&self.predicate, &self.duty) {
            (None, Some(name)) => {
                let duty = named(&law.duties, |duty| &duty.about, "duty", name, date)?;
                Ok(Subject::Duty(duty.about.name.clone(), duty.signature().read(args)?))
            }
            (Some(name), None) => {
                let relation = find_relation(law, name)?;
                let args = law.signature(relation).read_pattern(args)?;
                match args.iter().filter(|value| value.is_none()).count() {
                    0 => Ok(Subject::Statement(Ground {
                        relation,
                        negated: false,
                        args: args.into_iter().flatten().collect(),
                    })),
                    1 => Ok(Subject::Values(Pattern { relation, args })),
                    _ => Err(Refusal::fact("at most one argument can be \"?name\"").at("args")),
                }
            }
            _ => Err(Refusal::new("give either predicate or duty").at("predicate")),
        }
    }
}

impl Subject {
    pub fn observe(&self, evaluation: &mut Evaluation) -> Flow<(Outcome, Grounds)> {
        let (outcome, atoms) = match self {
            Self::Statement(statement) => {
                evaluation.derive([statement.relation])?;
                let (truth, involved) = evaluation.truth(statement);
                (Outcome::Truth(if statement.negated { truth.negated() } else { truth }), involved)
            }
            Self::Values(Pattern { relation, args }) => {
                evaluation.derive([*relation])?;
                let (atoms, free) =
                    (evaluation.established(*relation, args), args.iter().position(Option::is_none).unwrap_or(0));
                let kind = evaluation.law.relations[*relation].kind(free);
                (
                    Outcome::Values(
                        atoms.iter().map(|&atom| kind.write(&evaluation.atoms[atom].statement.args[free])).collect(),
                    ),
                    atoms,
                )
            }
            Self::Duty(name, parties) => {
                let mut positions = evaluation.positions(|known| known == &**name)?;
                positions.retain(|position| position.parties == *parties);
                let worst = positions.iter().map(|position| position.status).min();
                (
                    worst.map_or(Outcome::Absent(Absent::NotRaised), Outcome::Duty),
                    positions.into_iter().flat_map(|it| it.grounds).collect(),
                )
            }
        };
        Ok((outcome, Grounds::of(atoms)))
    }

    pub fn words(&self, words: Words) -> String {
        match self {
            Self::Statement(statement) => words.pattern(&statement.into(), false),
            Self::Values(pattern) => words.pattern(pattern, false),
            Self::Duty(name, parties) => {
                let parties: Vec<_> = parties.iter().map(|party| words.language.value(party)).collect();
                format!("the duty “{}” for {}", spaced(name), parties.join(" and "))
            }
        }
    }
}

impl Outcome {
    pub fn is_undetermined(&self) -> bool {
        matches!(self, Self::Truth(Truth::Neither) | Self::Duty(DutyStatus::Undetermined))
            || *self == Self::Values(Vec::new())
    }

    pub fn words(&self) -> String {
        let word = match self {
            Self::Truth(Truth::TrueOnly) => "yes",
            Self::Truth(Truth::FalseOnly) => "no",
            Self::Truth(Truth::Both) => "conflict",
            Self::Truth(Truth::Neither) | Self::Duty(DutyStatus::Undetermined) => "undetermined",
            Self::Duty(DutyStatus::Met) => "met",
            Self::Duty(DutyStatus::Violated) => "violated",
            Self::Absent(_) => "not raised",
            Self::Values(values) if values.is_empty() => "no value",
            Self::Values(values) => {
                return values
                    .iter()
                    .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
                    .collect::<Vec<_>>()
                    .join(", ");
            }
        };
        word.to_owned()
    }
}
