//! One question put to many cases, or to two versions of the law.

use answerd_law_ask::{Argument, Ground, Truth, Type, Value, Vocabulary, find_relation};
use answerd_plugin::{Refusal, Result};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::named;
use crate::eval::{Basis, DutyStatus, Evaluation, Flow};
use crate::explain::Grounds;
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
    Values(#[schemars(with = "Vec<serde_json::Value>")] Vec<Typed>),
}

/// It is written as a request would write it.
#[derive(Clone)]
pub struct Typed {
    pub value: Value,
    pub kind: Type,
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
                let duty = &law.duties[named(&law.duties, |duty| &duty.about, "duty", name, date)?];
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
        let (outcome, basis) = match self {
            Self::Statement(statement) => {
                evaluation.derive([statement.relation])?;
                let (truth, basis) = evaluation.truth(statement)?;
                (Outcome::Truth(if statement.negated { truth.negated() } else { truth }), basis)
            }
            Self::Values(Pattern { relation, args }) => {
                evaluation.derive([*relation])?;
                let atoms = evaluation.established(*relation, args);
                let free = args.iter().position(Option::is_none).unwrap_or(0);
                let kind = evaluation.law.relations[*relation].kind(free);
                let typed = |&atom: &usize| Typed {
                    value: evaluation.atoms[atom].statement.args[free].clone(),
                    kind: kind.clone(),
                };
                (Outcome::Values(atoms.iter().map(typed).collect()), Basis::of_atoms(atoms))
            }
            Self::Duty(name, parties) => {
                let mut positions = evaluation.positions(|known| known == &**name)?;
                positions.retain(|position| position.parties == *parties);
                let mut basis = Basis::default();
                for position in &positions {
                    basis.add(&position.grounds);
                }
                let worst = positions.iter().map(|position| position.status).min();
                (worst.map_or(Outcome::Absent(Absent::NotRaised), Outcome::Duty), basis)
            }
        };
        Ok((outcome, Grounds::of(basis)))
    }

    /// The relations that it reads directly.
    pub fn relations(&self, law: &Law) -> Vec<usize> {
        match self {
            Self::Statement(Ground { relation, .. }) | Self::Values(Pattern { relation, .. }) => vec![*relation],
            Self::Duty(name, _) => {
                let versions = law.duties.iter().filter(|duty| duty.about.name == *name);
                versions.flat_map(|duty| duty.reads()).map(|literal| literal.relation).collect()
            }
        }
    }
}

impl Outcome {
    pub fn is_undetermined(&self) -> bool {
        matches!(self, Self::Truth(Truth::Neither) | Self::Duty(DutyStatus::Undetermined))
            || *self == Self::Values(Vec::new())
    }
}

impl PartialEq for Typed {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Serialize for Typed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.kind.write(&self.value).serialize(serializer)
    }
}
