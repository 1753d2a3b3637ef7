//! Finds the ways in which a list of conditions holds.

use std::rc::Rc;

use answerd_law_ask::{Ground, Value};
use rustc_hash::FxHashMap;

use super::{AtomId, Evaluation, Flow, Halt};
use crate::model::{Aggregate, Comparison, Condition, Fold, Literal, Operator, Provision, Term, literals};

/// The value of each slot.
pub type Bindings = Vec<Option<Value>>;

/// Each aggregate's value and what went into it, by the aggregate's address and its inputs.
pub type Aggregates = FxHashMap<(*const Aggregate, Bindings), Option<(Value, Rc<[AtomId]>)>>;

#[derive(Clone)]
pub enum Premise {
    Atom(AtomId),
    /// All that went into an aggregate, shared by the supports that use it.
    Aggregated(Rc<[AtomId]>),
}

/// One provision, part of the way through its conditions.
#[derive(Clone)]
pub struct Frame<'a> {
    pub about: &'a Provision,
    pub bindings: Bindings,
    pub premises: Vec<Premise>,
    /// The one atom that this condition may match.
    pinned: Option<(&'a Literal, AtomId)>,
}

/// Called for each solution; `true` stops the search.
pub type Found<'f, 'p> = &'f mut dyn FnMut(&mut Frame<'p>) -> Flow<bool>;

impl Evaluation<'_> {
    /// Gives whether `found` stopped it. The frame is left as it was.
    pub fn solve<'p>(&self, conditions: &[Condition], frame: &mut Frame<'p>, found: Found<'_, 'p>) -> Flow<bool> {
        let Some((first, rest)) = conditions.split_first() else { return found(frame) };
        self.budget.spend(1)?;
        let next = &mut |frame: &mut Frame<'p>| self.solve(rest, frame, found);
        match first {
            Condition::Literal(literal) => self.solve_literal(literal, frame, next),
            Condition::Compare(left, comparison, right) => {
                match (self.value(left, frame)?, self.value(right, frame)?, left) {
                    (Some(left), Some(right), _) if comparison.holds(&left, &right) => next(frame),
                    (None, Some(value), Term::Variable(slot)) if *comparison == Comparison::Equal => {
                        frame.with(*slot, value, next)
                    }
                    _ => Ok(false),
                }
            }
            Condition::Aggregate(aggregate) => {
                let Some((value, atoms)) = self.ordinary.unwrap_or(self).aggregate(aggregate, frame)? else {
                    return Ok(false);
                };
                let premise = Premise::Aggregated(if self.ordinary.is_some() { Rc::default() } else { atoms });
                frame.resting_on(premise, &mut |frame| frame.with(aggregate.target, value.clone(), next))
            }
        }
    }

    pub fn solve_literal<'p>(&self, literal: &Literal, frame: &mut Frame<'p>, found: Found<'_, 'p>) -> Flow<bool> {
        let known = self.known_arguments(literal, frame)?;
        if literal.negated && self.law.relations[literal.relation].is_functional() {
            let Some(args) = known.into_iter().collect::<Option<Vec<_>>>() else { return Ok(false) };
            for &atom in self.rivals(literal.relation, &args) {
                let other = &self.atoms[atom].statement;
                if self.is_usable(atom)
                    && (*other.args == args) == other.negated
                    && frame.resting_on(Premise::Atom(atom), found)?
                {
                    return Ok(true);
                }
            }
            return Ok(false);
        }
        let candidates = match frame.pinned {
            Some((pinned, atom)) if std::ptr::eq(pinned, literal) => Rc::new(vec![atom]),
            _ => self.candidates(literal.relation, literal.negated, &known),
        };
        for &atom in candidates.iter() {
            self.budget.spend(1)?;
            let values = &self.atoms[atom].statement.args;
            if self.unify(&literal.args, &known, values, frame, &mut |frame| {
                frame.resting_on(Premise::Atom(atom), found)
            })? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn known_arguments(&self, literal: &Literal, frame: &Frame) -> Flow<Vec<Option<Value>>> {
        literal.args.iter().map(|term| self.value(term, frame)).collect()
    }

    fn unify<'p>(
        &self,
        terms: &[Term],
        known: &[Option<Value>],
        values: &[Value],
        frame: &mut Frame<'p>,
        found: Found<'_, 'p>,
    ) -> Flow<bool> {
        for (position, (term, value)) in terms.iter().zip(values).enumerate() {
            let agrees = match (&known[position], term) {
                (Some(known), _) => known == value,
                (None, Term::Variable(slot)) => {
                    let rest = position + 1..;
                    let (terms, known, values) = (&terms[rest.clone()], &known[rest.clone()], &values[rest]);
                    return frame
                        .with(*slot, value.clone(), &mut |frame| self.unify(terms, known, values, frame, found));
                }
                // It reads a variable that an earlier argument has just bound.
                (None, _) => self.value(term, frame)?.as_ref() == Some(value),
            };
            if !agrees {
                return Ok(false);
            }
        }
        found(frame)
    }

    /// `None` when there is nothing to aggregate or some of it is disputed: a missing fact is never zero.
    pub fn aggregate(&self, aggregate: &Aggregate, frame: &Frame) -> Flow<Option<(Value, Rc<[AtomId]>)>> {
        let key = (
            std::ptr::from_ref(aggregate),
            aggregate.inputs.iter().map(|&slot| frame.bindings[slot].clone()).collect::<Bindings>(),
        );
        if key.1.contains(&None) {
            return Ok(None);
        } else if let Some(known) = self.aggregates.borrow().get(&key) {
            return Ok(known.clone());
        }
        let mut inner = Frame { premises: Vec::new(), pinned: None, ..frame.clone() };
        let (mut total, mut atoms): (Option<Value>, Vec<AtomId>) = (None, Vec::new());
        self.solve(&aggregate.conditions, &mut inner, &mut |frame| {
            let value = self.value(&aggregate.value, frame)?.expect("the checker binds an aggregate's value");
            total = Some(match (total.take(), aggregate.fold) {
                (None, _) => value,
                (Some(sum), Fold::Sum | Fold::Count) => self.combine(sum, Operator::Plus, value, frame)?,
                (Some(least), Fold::Min) => least.min(value),
                (Some(most), Fold::Max) => most.max(value),
            });
            atoms.extend(frame.premises.iter().flat_map(Premise::atoms));
            Ok(false)
        })?;
        for literal in literals(&aggregate.conditions) {
            if !self.disputed(literal.relation, &self.known_arguments(literal, frame)?).is_empty() {
                total = None;
            }
        }
        atoms.sort_unstable();
        atoms.dedup();
        let outcome = total.map(|total| (total, atoms.into()));
        self.aggregates.borrow_mut().insert(key, outcome.clone());
        Ok(outcome)
    }
}

impl<'a> Frame<'a> {
    pub fn new(about: &'a Provision) -> Self {
        Self { about, bindings: vec![None; about.variables.len()], premises: Vec::new(), pinned: None }
    }

    /// Starts with the first slots bound.
    pub fn given(about: &'a Provision, values: impl IntoIterator<Item = Option<Value>>) -> Self {
        let mut frame = Self::new(about);
        frame.bindings.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
        frame
    }

    pub fn error(&self, problem: impl std::fmt::Display) -> Halt {
        Halt::error(format!("{}: {problem}", self.about.name))
    }

    /// Binds a condition's variables to an atom up front, so that the conditions before it join on them.
    /// Gives whether the atom is of that condition's relation.
    pub(super) fn pin(&mut self, condition: &'a Condition, statement: &Ground, atom: AtomId) -> bool {
        let Condition::Literal(literal) = condition else { return false };
        for (term, value) in literal.args.iter().zip(statement.args.iter()) {
            if let Term::Variable(slot) = term {
                self.bindings[*slot] = Some(value.clone());
            }
        }
        self.pinned = Some((literal, atom));
        literal.relation == statement.relation
    }

    /// Goes on with a slot at this value, if it is free or already has it.
    fn with(&mut self, slot: usize, value: Value, next: Found<'_, 'a>) -> Flow<bool> {
        match &self.bindings[slot] {
            Some(bound) if *bound == value => next(self),
            Some(_) => Ok(false),
            None => {
                self.bindings[slot] = Some(value);
                let stopped = next(self);
                self.bindings[slot] = None;
                stopped
            }
        }
    }

    fn resting_on(&mut self, premise: Premise, next: Found<'_, 'a>) -> Flow<bool> {
        self.premises.push(premise);
        let stopped = next(self);
        self.premises.pop();
        stopped
    }
}

impl Premise {
    pub fn atoms(&self) -> &[AtomId] {
        match self {
            Self::Atom(atom) => std::slice::from_ref(atom),
            Self::Aggregated(atoms) => atoms,
        }
    }
}

impl Comparison {
    pub fn holds(self, left: &Value, right: &Value) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }
}
