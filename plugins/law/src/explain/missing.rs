//! The facts that would decide what is open, or could still defeat what holds normally.

use std::collections::BTreeMap;

use answerd_law_ask::Value;

use super::{Analysis, Grounds, Standing};
use crate::eval::{Basis, Bindings, Evaluation, Flow, Frame, SupportId};
use crate::model::{Aggregate, Condition, Literal, Pattern, Rule};

/// How many rules deep the search goes.
const DEEPEST: usize = 24;

/// The first condition of a rule that fails, when it is a comparison or a look-up and so no missing fact.
pub struct Obstacle {
    pub rule: usize,
    pub condition: usize,
    pub bindings: Bindings,
}

impl Obstacle {
    fn of(index: usize, rule: &Rule, analysis: &Analysis) -> Option<Self> {
        let condition = analysis.checks.iter().position(|check| check.standing != Standing::Satisfied)?;
        let is_calculation = matches!(rule.conditions[condition], Condition::Compare(..) | Condition::AsOf(..));
        is_calculation.then(|| Self { rule: index, condition, bindings: analysis.frame.bindings.clone() })
    }
}

impl Grounds {
    /// Adds the facts that would let some rule decide `goal`, and what is already known towards that.
    pub fn add_missing(&mut self, evaluation: &Evaluation, goal: &Pattern) -> Flow<()> {
        Missing { evaluation, grounds: self, visited: BTreeMap::new() }.goal(goal.clone(), 0).map(drop)
    }

    /// Adds the facts that would decide whether `conditions` hold. Gives whether any could make them.
    pub fn add_missing_for(
        &mut self,
        evaluation: &Evaluation,
        conditions: &[Condition],
        analysis: &Analysis,
    ) -> Flow<bool> {
        self.basis.add(&analysis.evidence());
        Missing { evaluation, grounds: self, visited: BTreeMap::new() }.conditions(conditions, analysis, 0)
    }

    /// The facts that could still defeat a step which holds normally, and what is known for or against that.
    pub(super) fn against(evaluation: &Evaluation, rule: &Rule, step: SupportId) -> Flow<Self> {
        let law = evaluation.law;
        let date = evaluation.legal_time;
        let frame = Frame::given(&rule.about, evaluation.support(step).bindings.iter().cloned());
        let mut against = Self::of_exceptions(evaluation, &rule.exceptions, &frame)?;

        let statement = &evaluation.atoms[step.0].statement;
        let relation = &law.relations[statement.relation];
        let mut goal = Pattern::from(statement);
        goal.args[relation.key..].fill(None);
        let could_differ = |rival: &Rule| {
            let gives_another_value = relation.is_functional() && !statement.negated;
            rival.conclusion.negated != statement.negated || !rival.deciders.is_empty() || gives_another_value
        };
        let is_stronger = |rival: &Rule| !rival.defeasible || law.outranks(rival, rule, date);
        for (_, rival) in law.rules_for(goal.relation, date).filter(|(_, it)| is_stronger(it) && could_differ(it)) {
            if let Some(analysis) = Analysis::of_rule(evaluation, rival, &goal)? {
                against.add_missing_for(evaluation, &rival.conditions, &analysis)?;
            }
        }
        Ok(against)
    }

    /// The facts that could bring in one of these exceptions, and what is known for or against that.
    pub fn of_exceptions(evaluation: &Evaluation, exceptions: &[Vec<Condition>], frame: &Frame) -> Flow<Self> {
        let mut against = Self::default();
        for exception in exceptions {
            against.add_missing_for(evaluation, exception, &Analysis::of(evaluation, exception, frame.clone())?)?;
        }
        Ok(against)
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
        let evaluation = self.evaluation;
        let relation = &evaluation.law.relations[goal.relation];
        goal.args[relation.key..].fill(None);
        if let Some(&open) = self.visited.get(&goal) {
            return Ok(open);
        }
        // Leaving out a fact of a closed relation is an answer already, so only its rules can lack something.
        if (relation.is_input() && !relation.closed) || depth == DEEPEST {
            self.grounds.missing.insert(goal);
            return Ok(true);
        }

        self.visited.insert(goal.clone(), false);
        let mut open = false;
        for (index, rule) in evaluation.law.rules_for(goal.relation, evaluation.legal_time) {
            let Some(analysis) = Analysis::of_rule(evaluation, rule, &goal)? else { continue };
            self.grounds.obstacles.extend(Obstacle::of(index, rule, &analysis));
            // What rules a rule out explains the outcome as much as what is missing.
            self.grounds.basis.add(&analysis.evidence());
            if self.conditions(&rule.conditions, &analysis, depth + 1)? {
                self.grounds.cite(&rule.about);
                open = true;
            }
        }
        self.visited.insert(goal, open);
        Ok(open)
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
            let open = match condition {
                Condition::Literal(_)
                    if check.evidence.atoms.iter().any(|&it| self.evaluation.atoms[it].is_disputed()) =>
                {
                    true
                }
                Condition::Literal(literal) => self.goal(self.pattern(literal, &analysis.frame), depth)?,
                Condition::Aggregate(aggregate) => self.aggregate(aggregate, &analysis.frame, depth)?,
                Condition::Any(alternatives) => self.alternatives(alternatives, &analysis.frame, depth)?,
                Condition::Compare(..) | Condition::AsOf(..) => true,
            };
            if !open {
                (self.grounds.missing, self.visited) = before;
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn alternatives(&mut self, alternatives: &[Vec<Condition>], frame: &Frame, depth: usize) -> Flow<bool> {
        let mut open = false;
        for alternative in alternatives {
            let analysis = Analysis::of(self.evaluation, alternative, frame.clone())?;
            open |= self.conditions(alternative, &analysis, depth)?;
        }
        Ok(open)
    }

    fn aggregate(&mut self, aggregate: &Aggregate, frame: &Frame, depth: usize) -> Flow<bool> {
        if aggregate.is_closed {
            self.each_term(&aggregate.conditions, &mut frame.clone(), depth)?;
            return Ok(true);
        }
        let inner = Analysis::of(self.evaluation, &aggregate.conditions, frame.clone())?;
        self.grounds.basis.add(&inner.evidence());
        Ok(self.conditions(&aggregate.conditions, &inner, depth)? || inner.standing() == Standing::Satisfied)
    }

    /// A closed total needs every one of its terms, and so what each lacks.
    fn each_term(&mut self, conditions: &[Condition], frame: &mut Frame, depth: usize) -> Flow<()> {
        let evaluation = self.evaluation;
        let Some(first) = conditions.first() else { return Ok(()) };
        let own = frame.premises.len();
        let mut holds = false;
        evaluation.solve(&conditions[..1], frame, &mut |frame| {
            holds = true;
            self.grounds.basis.add_premises(&frame.premises[own..]);
            self.each_term(&conditions[1..], frame, depth).map(|()| false)
        })?;

        if !holds {
            let analysis = Analysis::of(evaluation, conditions, frame.clone())?;
            self.grounds.basis.add(&analysis.evidence());
            self.conditions(conditions, &analysis, depth)?;
        } else if let Condition::Literal(literal) = first {
            let pattern = self.pattern(literal, frame);
            if evaluation.is_open(&pattern, &mut Basis::default())? {
                self.goal(pattern, depth)?;
            }
        }
        Ok(())
    }

    fn pattern(&self, literal: &Literal, frame: &Frame) -> Pattern {
        let known = |term| -> Option<Value> { self.evaluation.value(term, frame).ok()? };
        Pattern { relation: literal.relation, args: literal.args.iter().map(known).collect() }
    }
}
