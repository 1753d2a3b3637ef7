//! How close a rule comes to applying, condition by condition.

use answerd_law_ask::{Ground, Truth};
use answerd_plugin::view::Mark;
use schemars::JsonSchema;
use serde::Serialize;

use crate::eval::{Basis, Evaluation, Flow, Frame};
use crate::model::{Condition, Literal, Pattern, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Satisfied,
    Undetermined,
    Unsatisfied,
}

#[derive(Clone)]
pub struct Check {
    pub standing: Standing,
    /// What satisfies it, refutes it, or disputes it.
    pub evidence: Basis,
}

/// The assignment that leaves the fewest conditions unsatisfied, and then the fewest undetermined.
#[derive(Clone)]
pub struct Analysis<'a> {
    pub frame: Frame<'a>,
    pub checks: Vec<Check>,
}

impl<'a> Analysis<'a> {
    /// `None` when the rule is about other subjects than the goal.
    pub fn of_rule(evaluation: &Evaluation, rule: &'a Rule, goal: &Pattern) -> Flow<Option<Self>> {
        let frame = Frame::for_goal(rule, goal, evaluation.law.relations[goal.relation].key);
        frame.map(|frame| Self::of(evaluation, &rule.conditions, frame)).transpose()
    }

    pub fn of(evaluation: &Evaluation, conditions: &[Condition], mut frame: Frame<'a>) -> Flow<Self> {
        let mut search = Search { evaluation, checks: Vec::new(), best: None };
        search.descend(conditions, &mut frame)?;
        Ok(search.best.expect("every search reaches the last condition once"))
    }

    /// That of its worst condition.
    pub fn standing(&self) -> Standing {
        self.checks.iter().map(|check| check.standing).max().unwrap_or(Standing::Satisfied)
    }

    pub fn evidence(&self) -> Basis {
        let mut all = Basis::default();
        for check in &self.checks {
            all.add(&check.evidence);
        }

        // What fails on the facts as stated takes nothing for granted.
        if self.checks.iter().any(|it| it.standing == Standing::Unsatisfied && it.evidence.assumed.is_empty()) {
            all.assumed.clear();
        }
        all
    }
}

struct Search<'e, 'a> {
    evaluation: &'e Evaluation<'e>,
    checks: Vec<Check>,
    best: Option<Analysis<'a>>,
}

impl<'a> Search<'_, 'a> {
    /// Gives whether nothing better can be found.
    fn descend(&mut self, conditions: &[Condition], frame: &mut Frame<'a>) -> Flow<bool> {
        if self.best.as_ref().is_some_and(|best| cost(&best.checks) <= cost(&self.checks)) {
            return Ok(false);
        }
        let Some((first, rest)) = conditions.split_first() else {
            self.best = Some(Analysis { frame: frame.clone(), checks: self.checks.clone() });
            return Ok(cost(&self.checks) == (0, 0));
        };

        let evaluation = self.evaluation;
        let own = frame.premises.len();
        let mut satisfied = false;
        let solved = evaluation.solve(&conditions[..1], frame, &mut |frame| {
            satisfied = true;
            let evidence = Basis::of(&frame.premises[own..]);
            self.with(Check { standing: Standing::Satisfied, evidence }, rest, frame)
        });
        // Past a failed guard a calculation may be impossible. That leaves it open; it is no fault of the rule.
        let check = match solved {
            Ok(done) if satisfied => return Ok(done),
            Ok(_) => failure(evaluation, first, frame)?,
            Err(halt) if halt.is_limit() => return Err(halt),
            Err(_) => Check { standing: Standing::Undetermined, evidence: Basis::default() },
        };
        self.with(check, rest, frame)
    }

    fn with(&mut self, check: Check, rest: &[Condition], frame: &mut Frame<'a>) -> Flow<bool> {
        self.checks.push(check);
        let done = self.descend(rest, frame);
        self.checks.pop();
        done
    }
}

fn cost(checks: &[Check]) -> (usize, usize) {
    let count = |standing| checks.iter().filter(|check| check.standing == standing).count();
    (count(Standing::Unsatisfied), count(Standing::Undetermined))
}

/// Whether a condition that does not hold is refuted, or only not known.
fn failure(evaluation: &Evaluation, condition: &Condition, frame: &Frame) -> Flow<Check> {
    let mut evidence = Basis::default();
    let is_refuted = match condition {
        Condition::Literal(literal) => is_refuted(evaluation, literal, frame, &mut evidence)?,
        Condition::Compare(..) => evaluation.test(std::slice::from_ref(condition), frame)?.is_some(),
        Condition::Aggregate(aggregate) => evaluation.tally(aggregate, frame)?.is_some(),
        Condition::AsOf(..) => !evaluation.could_hold_anew(std::slice::from_ref(condition), frame, &mut evidence)?,
        Condition::Any(alternatives) => {
            let mut are_all_refuted = true;
            for alternative in alternatives {
                let analysis = Analysis::of(evaluation, alternative, frame.clone())?;
                are_all_refuted &= analysis.standing() == Standing::Unsatisfied;
                evidence.add(&analysis.evidence());
            }
            are_all_refuted
        }
    };
    Ok(Check { standing: if is_refuted { Standing::Unsatisfied } else { Standing::Undetermined }, evidence })
}

fn is_refuted(evaluation: &Evaluation, literal: &Literal, frame: &Frame, evidence: &mut Basis) -> Flow<bool> {
    let relation = literal.relation;
    let known = evaluation.known_arguments(literal, frame)?;
    if let Some(args) = known.iter().cloned().collect() {
        let (truth, involved) = evaluation.truth(&Ground { relation, negated: literal.negated, args })?;
        *evidence = involved;
        return Ok(truth == Truth::FalseOnly);
    }

    if evaluation.law.relations[relation].closed {
        let mut reasons = Basis::default();
        let is_refuted = if literal.negated {
            reasons.atoms = evaluation.established(relation, &known);
            frame.knows_all(literal, &known) && !reasons.atoms.is_empty()
        } else {
            !evaluation.is_open(&Pattern { relation, args: known.clone() }, &mut reasons)?
        };
        if is_refuted {
            *evidence = reasons;
            return Ok(true);
        }
    }
    evidence.atoms = evaluation.disputed(relation, &known);
    Ok(false)
}

impl From<Standing> for Mark {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::Satisfied => Self::Yes,
            Standing::Unsatisfied => Self::No,
            Standing::Undetermined => Self::Unknown,
        }
    }
}
