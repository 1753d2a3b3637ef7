//! One provision, part of the way through its conditions.

use answerd_law_ask::{Ground, Value};

use super::{AtomId, Flow, Halt, Premise};
use crate::model::{Duty, Literal, Pattern, Provision, Rule, Term};

/// The value of each slot.
pub type Bindings = Vec<Option<Value>>;

/// Called for each solution; `true` stops the search.
pub type Found<'f, 'p> = &'f mut dyn FnMut(&mut Frame<'p>) -> Flow<bool>;

#[derive(Clone)]
pub struct Frame<'a> {
    pub about: &'a Provision,
    pub bindings: Bindings,
    pub premises: Vec<Premise>,
    /// The one atom that this condition may match.
    pub(super) pinned: Option<(&'a Literal, AtomId)>,
    /// Whether conditions may rest on disputed atoms too.
    pub(super) accepts_doubt: bool,
}

impl<'a> Frame<'a> {
    pub fn new(about: &'a Provision) -> Self {
        let bindings = vec![None; about.variables.len()];
        Self { about, bindings, premises: Vec::new(), pinned: None, accepts_doubt: false }
    }

    /// Starts with the first slots bound.
    pub fn given(about: &'a Provision, values: impl IntoIterator<Item = Option<Value>>) -> Self {
        let mut frame = Self::new(about);
        for (slot, value) in frame.bindings.iter_mut().zip(values) {
            *slot = value;
        }
        frame
    }

    /// Starts a rule on the subjects of `goal`, which are its first `key` arguments. `None` when it is about others.
    pub fn for_goal(rule: &'a Rule, goal: &Pattern, key: usize) -> Option<Self> {
        let mut frame = Self::new(&rule.about);
        for (term, wanted) in rule.conclusion.args.iter().zip(&goal.args).take(key) {
            let Some(wanted) = wanted else { continue };
            let fits = match term {
                Term::Variable(slot) => frame.bindings[*slot].get_or_insert_with(|| wanted.clone()) == wanted,
                Term::Constant(value) => value == wanted,
                _ => true,
            };
            if !fits {
                return None;
            }
        }
        Some(frame)
    }

    /// Starts a duty on those of its parties that are known.
    pub fn for_parties(duty: &'a Duty, parties: &[Option<Value>]) -> Self {
        let mut frame = Self::new(&duty.about);
        for (&slot, party) in duty.parties.iter().zip(parties) {
            frame.bindings[slot].clone_from(party);
        }
        frame
    }

    pub fn error(&self, problem: impl std::fmt::Display) -> Halt {
        Halt::error(format!("{}: {problem}", self.about.name))
    }

    /// Whether each argument is known, or is written `_name` to stand for any value.
    pub fn knows_all(&self, literal: &Literal, known: &[Option<Value>]) -> bool {
        let is_any =
            |term: &Term| matches!(term, Term::Variable(slot) if self.about.variables[*slot].name.starts_with('_'));
        literal.args.iter().zip(known).all(|(term, value)| value.is_some() || is_any(term))
    }

    /// Binds a condition's variables to an atom up front, so that the conditions before it join on them.
    pub(super) fn pin(&mut self, literal: &'a Literal, statement: &Ground, atom: AtomId) {
        for (term, value) in literal.args.iter().zip(statement.args.iter()) {
            if let Term::Variable(slot) = term {
                self.bindings[*slot] = Some(value.clone());
            }
        }
        self.pinned = Some((literal, atom));
    }

    /// Goes on with a slot at this value, if it is free or already has it.
    pub(super) fn with(&mut self, slot: usize, value: Value, next: Found<'_, 'a>) -> Flow<bool> {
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

    pub(super) fn resting_on(&mut self, premise: Premise, next: Found<'_, 'a>) -> Flow<bool> {
        self.premises.push(premise);
        let stopped = next(self);
        self.premises.pop();
        stopped
    }
}
