//! How close a rule comes to applying, condition by condition, and which facts are missing.

use std::collections::BTreeMap;

use answerd_law_ask::{Ground, Truth, Value};
use answerd_plugin::view::Mark;
use schemars::JsonSchema;
use serde::Serialize;

use super::Grounds;
use crate::eval::{AtomId, Evaluation, Flow, Frame, Premise, SupportId};
use crate::model::{Condition, Literal, Pattern, Rule, Term};

/// How many rules deep the search for missing facts goes.
const DEEPEST: usize = 24;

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
    pub evidence: Vec<AtomId>,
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
        let (mut frame, key) = (Frame::new(&rule.about), evaluation.law.relations[goal.relation].key);
        for (term, wanted) in rule.conclusion.args.iter().zip(&goal.args).take(key) {
            match (term, wanted) {
                (Term::Variable(slot), Some(_)) if frame.bindings[*slot].is_none() => {
                    frame.bindings[*slot].clone_from(wanted)
                }
                (Term::Variable(_) | Term::Constant(_), Some(_)) if evaluation.value(term, &frame)? != *wanted => {
                    return Ok(None);
                }
                _ => {}
            }
        }
        Self::of(evaluation, &rule.conditions, frame).map(Some)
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

    pub fn evidence(&self) -> impl Iterator<Item = AtomId> {
        self.checks.iter().flat_map(|check| &check.evidence).copied()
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
        let (evaluation, own, mut satisfied) = (self.evaluation, frame.premises.len(), false);
        let solved = evaluation.solve(&conditions[..1], frame, &mut |frame| {
            satisfied = true;
            let evidence = frame.premises[own..].iter().flat_map(Premise::atoms).copied().collect();
            self.with(Check { standing: Standing::Satisfied, evidence }, rest, frame)
        });
        // Past a failed guard a calculation may be impossible. That leaves it open; it is no fault of the rule.
        let check = match solved {
            Ok(done) if satisfied => return Ok(done),
            Ok(_) => failure(evaluation, first, frame)?,
            Err(halt) if halt.is_limit() => return Err(halt),
            Err(_) => Check { standing: Standing::Undetermined, evidence: Vec::new() },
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
    let check = |refuted, evidence| Check {
        standing: if refuted { Standing::Unsatisfied } else { Standing::Undetermined },
        evidence,
    };
    Ok(match condition {
        Condition::Compare(left, _, right) => {
            check(evaluation.value(left, frame)?.and(evaluation.value(right, frame)?).is_some(), Vec::new())
        }
        Condition::Aggregate(aggregate) => check(evaluation.aggregate(aggregate, frame)?.is_some(), Vec::new()),
        Condition::Literal(literal) => {
            let known = evaluation.known_arguments(literal, frame)?;
            match known.iter().cloned().collect::<Option<_>>() {
                Some(args) => {
                    let (truth, involved) =
                        evaluation.truth(&Ground { relation: literal.relation, negated: literal.negated, args });
                    check(truth == Truth::FalseOnly, involved)
                }
                None => check(false, evaluation.disputed(literal.relation, &known)),
            }
        }
    })
}

impl Grounds {
    /// Adds the facts that would let some rule decide `goal`, and what is already known towards that.
    pub fn add_missing(&mut self, evaluation: &Evaluation, goal: &Pattern) -> Flow<()> {
        Missing { evaluation, grounds: self, visited: BTreeMap::new() }.goal(goal.clone(), 0).map(drop)
    }

    /// Adds the facts that could still defeat a step which holds normally, and what is known for or against that.
    pub(super) fn add_open_exceptions(&mut self, evaluation: &Evaluation, rule: &Rule, step: SupportId) -> Flow<()> {
        let (law, date, support) = (evaluation.law, evaluation.legal_time, evaluation.support(step));
        if !rule.defeasible || support.is_defeated() {
            return Ok(());
        }
        let mut missing = Missing { evaluation, grounds: self, visited: BTreeMap::new() };
        for exception in &rule.exceptions {
            let frame = Frame::given(&rule.about, support.bindings.iter().cloned());
            missing.exception(exception, &Analysis::of(evaluation, exception, frame)?)?;
        }
        let goal = super::by_key(evaluation, &evaluation.atoms[step.0].statement);
        let (negated, is_single) =
            (evaluation.atoms[step.0].statement.negated, law.relations[goal.relation].is_functional());
        let could_differ =
            |rival: &Rule| rival.conclusion.negated != negated || !rival.deciders.is_empty() || (is_single && !negated);
        let is_stronger = |rival: &Rule| !rival.defeasible || law.outranks(rival, rule, date);
        for (_, rival) in
            law.rules_for(goal.relation, date).filter(|(_, rival)| is_stronger(rival) && could_differ(rival))
        {
            if let Some(analysis) = Analysis::of_rule(evaluation, rival, &goal)? {
                missing.exception(&rival.conditions, &analysis)?;
            }
        }
        Ok(())
    }
}

struct Missing<'e> {
    evaluation: &'e Evaluation<'e>,
    grounds: &'e mut Grounds,
    /// Whether further facts could decide each goal.
    visited: BTreeMap<Pattern, bool>,
}

impl Missing<'_> {
    /// Gives whether further facts could decide it.
    fn goal(&mut self, mut goal: Pattern, depth: usize) -> Flow<bool> {
        let (evaluation, relation) = (self.evaluation, &self.evaluation.law.relations[goal.relation]);
        goal.args[relation.key..].fill(None);
        if let Some(&open) = self.visited.get(&goal) {
            return Ok(open);
        } else if relation.is_input() || depth == DEEPEST {
            self.grounds.missing.insert(goal);
            return Ok(true);
        }
        self.visited.insert(goal.clone(), false);
        let mut open = false;
        for (_, rule) in evaluation.law.rules_for(goal.relation, evaluation.legal_time) {
            let Some(analysis) = Analysis::of_rule(evaluation, rule, &goal)? else { continue };
            // What rules a rule out explains the outcome as much as what is missing.
            self.grounds.atoms.extend(analysis.evidence());
            if self.conditions(&rule.conditions, &analysis, depth + 1)? {
                self.grounds.cite(&rule.about);
                open = true;
            }
        }
        self.visited.insert(goal, open);
        Ok(open)
    }

    fn exception(&mut self, conditions: &[Condition], analysis: &Analysis) -> Flow<()> {
        self.grounds.atoms.extend(analysis.evidence());
        self.conditions(conditions, analysis, 0).map(drop)
    }

    /// Gives whether further facts could satisfy them all. If not, none of them counts as missing.
    fn conditions(&mut self, conditions: &[Condition], analysis: &Analysis, depth: usize) -> Flow<bool> {
        if analysis.standing() != Standing::Undetermined {
            return Ok(false);
        }
        let before = (self.grounds.missing.clone(), self.visited.clone());
        self.evaluation.budget.spend(before.0.len() + before.1.len())?;
        for (condition, check) in
            conditions.iter().zip(&analysis.checks).filter(|(_, check)| check.standing == Standing::Undetermined)
        {
            let is_disputed = check.evidence.iter().any(|&atom| self.evaluation.atoms[atom].stands);
            let open = match condition {
                Condition::Literal(literal) if !is_disputed => {
                    self.goal(self.pattern(literal, &analysis.frame), depth)?
                }
                Condition::Aggregate(aggregate) => {
                    let inner = Analysis::of(self.evaluation, &aggregate.conditions, analysis.frame.clone())?;
                    self.conditions(&aggregate.conditions, &inner, depth)? || inner.standing() == Standing::Satisfied
                }
                _ => true,
            };
            if !open {
                (self.grounds.missing, self.visited) = before;
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn pattern(&self, literal: &Literal, frame: &Frame) -> Pattern {
        let known = |term| -> Option<Value> { self.evaluation.value(term, frame).ok()? };
        Pattern { relation: literal.relation, args: literal.args.iter().map(known).collect() }
    }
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
