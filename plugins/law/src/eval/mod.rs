//! The one evaluator: bottom-up and semi-naive, over only the relations that a question needs.

mod calendar;
mod defeat;
mod duty;
mod solve;
mod table;
mod term;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use answerd_law_ask::{Ground, Truth, Type, Value};
use answerd_plugin::abi::{RESOURCE_LIMIT, RUNTIME_ERROR};
pub use duty::{DutyStatus, Position};
use jiff::civil::Date;
use rustc_hash::{FxHashMap, FxHashSet};
pub use solve::{Bindings, Frame, Premise};

use self::table::Table;
use crate::model::{Law, Literal, Rule};

const MOST_STEPS: u64 = 5_000_000;
const MOST_SUPPORTS: usize = 100_000;

pub type AtomId = usize;
pub type Flow<T> = Result<T, Halt>;

/// Why an evaluation has no answer.
#[derive(Clone, Debug)]
pub struct Halt {
    /// The `evaluationStatus`.
    pub status: &'static str,
    pub message: String,
}

/// The steps left to one run, across all its evaluations.
pub struct Budget(Cell<u64>);

/// A statement with something speaking for it.
pub struct Atom {
    pub statement: Ground,
    pub supports: Vec<Support>,
    /// Some support is undefeated.
    pub stands: bool,
    /// It stands, and nothing that contradicts it does. Only then can a rule rest on it.
    pub established: bool,
}

pub struct Support {
    pub origin: Origin,
    pub bindings: Bindings,
    pub premises: Vec<Premise>,
    /// The premises of each exception that applies.
    pub exceptions: Vec<Vec<Premise>>,
    /// The stronger support that contradicts it.
    pub beaten_by: Option<SupportId>,
    /// Supports are numbered as they are found, so each comes after those of its premises.
    pub sequence: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// The index of a fact, as asked.
    Fact(usize),
    Rule(usize),
}

pub type SupportId = (AtomId, usize);

pub struct Evaluation<'a> {
    pub law: &'a Law,
    pub legal_time: Date,
    pub budget: &'a Budget,
    pub atoms: Vec<Atom>,
    /// Sorted, so that the order in which they were asked changes nothing.
    facts: Vec<(&'a Ground, usize)>,
    tables: FxHashMap<usize, Table>,
    evaluated: Vec<bool>,
    supports: usize,
    aggregates: RefCell<solve::Aggregates>,
    holidays: RefCell<FxHashMap<i16, Rc<[Date]>>>,
    /// When arguing, rules may rest on anything that has a support. Aggregates still come from this evaluation.
    ordinary: Option<&'a Evaluation<'a>>,
}

impl<'a> Evaluation<'a> {
    pub fn new(law: &'a Law, legal_time: Date, facts: &'a [Ground], budget: &'a Budget) -> Self {
        let mut facts: Vec<_> = facts.iter().zip(0..).collect();
        facts.sort_unstable();
        let (atoms, tables, aggregates, evaluated) =
            (Vec::new(), FxHashMap::default(), RefCell::default(), vec![false; law.strata.len()]);
        Self {
            law,
            legal_time,
            budget,
            atoms,
            facts,
            tables,
            evaluated,
            supports: 0,
            aggregates,
            holidays: RefCell::default(),
            ordinary: None,
        }
    }

    /// A second evaluation that finds every support, whatever speaks against its premises.
    pub fn for_arguing(&'a self) -> Self {
        Self {
            facts: self.facts.clone(),
            ordinary: Some(self),
            ..Self::new(self.law, self.legal_time, &[], self.budget)
        }
    }

    /// Derives all that follows about these relations. Call it before reading them.
    pub fn derive(&mut self, relations: impl IntoIterator<Item = usize>) -> Flow<()> {
        let law = self.law;
        let (mut needed, mut open): (_, Vec<_>) =
            (Vec::new(), relations.into_iter().map(|it| law.relations[it].stratum).collect());
        while let Some(stratum) = open.pop() {
            if !std::mem::replace(&mut self.evaluated[stratum], true) {
                needed.push(stratum);
                open.extend(&law.strata[stratum].needs);
            }
        }
        needed.sort_unstable();
        needed.into_iter().try_for_each(|stratum| self.derive_stratum(&law.strata[stratum].relations))
    }

    /// The truth of a statement, and the atoms that speak for or against it, defeated ones included.
    pub fn truth(&self, statement: &Ground) -> (Truth, Vec<AtomId>) {
        let (mut supported, mut refuted, mut involved) = (false, false, Vec::new());
        for &id in self.rivals(statement.relation, &statement.args) {
            let Atom { statement: other, stands, .. } = &self.atoms[id];
            if other.args == statement.args {
                *(if other.negated { &mut refuted } else { &mut supported }) |= stands;
                involved.push(id);
            }
        }
        // Another value of a single-valued relation refutes this one, or disputes it if this one stands too.
        for &id in self.rivals(statement.relation, &statement.args) {
            let other = &self.atoms[id];
            if other.statement.args != statement.args && !other.statement.negated {
                refuted |= other.established || (other.stands && supported);
                involved.push(id);
            }
        }
        let truth = Truth::of(supported, refuted);
        (if statement.negated { truth.negated() } else { truth }, involved)
    }

    pub fn support(&self, (atom, index): SupportId) -> &Support {
        &self.atoms[atom].supports[index]
    }

    pub fn rule_of(&self, support: &Support) -> Option<&'a Rule> {
        if let Origin::Rule(index) = support.origin { Some(&self.law.rules[index]) } else { None }
    }

    fn derive_stratum(&mut self, relations: &[usize]) -> Flow<()> {
        let (law, date) = (self.law, self.legal_time);
        let rules: Vec<_> = relations.iter().flat_map(|&relation| law.rules_for(relation, date)).collect();
        let mut found = Vec::new();
        for &relation in relations {
            let first = self.facts.partition_point(|(fact, _)| fact.relation < relation);
            let facts = self.facts[first..].iter().take_while(|(fact, _)| fact.relation == relation);
            found.extend(facts.map(|&(fact, index)| (fact.clone(), Support::new(Origin::Fact(index)))));
        }
        for &(index, _) in rules.iter().filter(|(_, rule)| rule.recursive.is_empty()) {
            self.fire(index, None, &mut found, &mut FxHashSet::default())?;
        }
        let first = self.atoms.len();
        while !found.is_empty() {
            // Semi-naive: each round joins only what the last one established.
            let fresh = self.absorb(std::mem::take(&mut found))?;
            for &(index, rule) in &rules {
                let mut seen = FxHashSet::default();
                for &position in &rule.recursive {
                    fresh
                        .iter()
                        .try_for_each(|&atom| self.fire(index, Some((position, atom)), &mut found, &mut seen))?;
                }
            }
        }
        self.close_stratum(first);
        Ok(())
    }

    /// Applies a rule in every way, or in every way that matches one condition to one atom.
    fn fire(
        &self,
        index: usize,
        pinned: Option<(usize, AtomId)>,
        found: &mut Vec<(Ground, Support)>,
        seen: &mut Seen,
    ) -> Flow<()> {
        let rule = &self.law.rules[index];
        let mut frame = Frame::new(&rule.about);
        if pinned
            .is_some_and(|(position, atom)| !frame.pin(&rule.conditions[position], &self.atoms[atom].statement, atom))
        {
            return Ok(());
        }
        let arguing = self.ordinary.is_some();
        let mut conclude = |frame: &mut Frame| {
            let holds = self.solve(&rule.deciders, frame, &mut |_| Ok(true))?;
            let statement = self.conclusion(&rule.conclusion, holds, frame)?;
            let mut exceptions = Vec::new();
            for exception in &rule.exceptions {
                let own = frame.premises.len();
                let applies = self.solve(exception, frame, &mut |frame| {
                    exceptions.push(frame.premises[own..].to_vec());
                    Ok(!arguing)
                })?;
                if applies {
                    break;
                }
            }
            // One support of each rule explains a statement; only arguing needs them all.
            let distinct =
                if arguing { frame.premises.iter().flat_map(Premise::atoms).copied().collect() } else { Vec::new() };
            let blocked = !exceptions.is_empty();
            let known = !arguing && self.has_support(&statement, Origin::Rule(index), blocked);
            if !known && seen.insert((statement.clone(), blocked, distinct)) {
                let (bindings, premises) = (frame.bindings.clone(), frame.premises.clone());
                found
                    .push((statement, Support { bindings, premises, exceptions, ..Support::new(Origin::Rule(index)) }));
                if self.supports + found.len() > MOST_SUPPORTS {
                    return Err(Halt::limit(format!("the rules derive more than {MOST_SUPPORTS} conclusions")));
                }
            }
            Ok(false)
        };
        self.solve(&rule.conditions, &mut frame, &mut conclude).map(drop)
    }

    fn conclusion(&self, literal: &Literal, holds: bool, frame: &Frame) -> Flow<Ground> {
        let parameters = &self.law.relations[literal.relation].signature.parameters;
        let args = literal.args.iter().zip(parameters).map(|(term, parameter)| {
            let value = self.value(term, frame)?.expect("the checker binds every variable of a conclusion");
            let problem = match (&value, &parameter.kind) {
                (Value::Number(number), Type::Natural) if *number < 0.into() => "is below zero",
                (Value::Number(size) | Value::Amount(size, _), _)
                    if size.integer().is_none() && size.decimal(0).is_none() =>
                {
                    "has no exact decimal form; say how to round it"
                }
                _ => return Ok(value),
            };
            Err(frame.error(format!("its {}, {value}, {problem}", parameter.name)))
        });
        Ok(Ground {
            relation: literal.relation,
            negated: literal.negated == holds,
            args: args.collect::<Flow<Rc<_>>>()?,
        })
    }
}

type Seen = FxHashSet<(Ground, bool, Vec<AtomId>)>;

impl Support {
    fn new(origin: Origin) -> Self {
        Self {
            origin,
            bindings: Vec::new(),
            premises: Vec::new(),
            exceptions: Vec::new(),
            beaten_by: None,
            sequence: 0,
        }
    }

    pub fn is_defeated(&self) -> bool {
        self.beaten_by.is_some() || !self.exceptions.is_empty()
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self(Cell::new(MOST_STEPS))
    }
}

impl Budget {
    pub fn spend(&self, steps: usize) -> Flow<()> {
        let left = self.0.get().checked_sub(steps as u64);
        self.0.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| Halt::limit(format!("the evaluation needs more than {MOST_STEPS} steps")))
    }
}

impl Halt {
    pub fn limit(message: String) -> Self {
        Self { status: RESOURCE_LIMIT, message }
    }

    pub fn error(message: String) -> Self {
        Self { status: RUNTIME_ERROR, message }
    }

    pub fn is_limit(&self) -> bool {
        self.status == RESOURCE_LIMIT
    }
}
