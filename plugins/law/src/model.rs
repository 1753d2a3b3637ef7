//! A package whose names and types have been checked.

use std::rc::Rc;

use answerd_law_ask::{Choice, Ground, Language, Parameter, Rounding, Signature, Type, Value, Vocabulary};
use jiff::civil::{Date, Weekday};
use rustc_hash::FxHashMap;

use crate::syntax::{At, Declaration, Name};
pub use crate::syntax::{Comparison, Expected, Label, Operator, Span};

#[derive(Default)]
pub struct Law {
    pub name: Rc<str>,
    pub version: Rc<str>,
    pub editions: Vec<(Rc<str>, Span)>,
    pub month_end: Option<MonthEnd>,
    pub sources: Vec<Source>,
    pub entities: Vec<Rc<str>>,
    pub choices: Vec<Rc<Choice>>,
    /// Relations, rules and duties are sorted by name, so that their order in the files changes nothing.
    pub relations: Vec<Relation>,
    pub relation_by_name: FxHashMap<Rc<str>, usize>,
    pub rules: Vec<Rule>,
    /// Each comes after those that it depends on.
    pub strata: Vec<Stratum>,
    pub duties: Vec<Duty>,
    pub procedures: Vec<Procedure>,
    pub calendar: Option<Calendar>,
    pub deadline_policies: Vec<DeadlinePolicy>,
    pub examples: Vec<Example>,
    /// What it was built from, for amendments.
    pub declarations: Vec<Declaration>,
}

/// What a month later is, when that month has no such day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MonthEnd {
    /// 31 January and a month is the last day of February.
    LastDay,
    /// It is 1 March.
    NextMonth,
}

pub struct Source {
    pub anchor: Rc<str>,
    pub citation: Label,
    pub text: Label,
    pub verbatim: bool,
    pub url: Option<Rc<str>>,
}

pub struct Relation {
    pub signature: Signature,
    /// The first `key` arguments determine the rest. It equals the arity when there is no `->`.
    pub key: usize,
    pub label: Label,
    pub denial: Label,
    /// A case is expected to state it, even if rules can also conclude it.
    pub stated: bool,
    /// The rules that conclude it or its negation, in any edition.
    pub rules: Vec<usize>,
    pub stratum: usize,
}

/// Relations that depend on each other, and so are evaluated together.
pub struct Stratum {
    pub relations: Vec<usize>,
    pub needs: Vec<usize>,
}

/// What rules, duties and procedures have in common.
#[derive(Clone)]
pub struct Provision {
    pub name: Rc<str>,
    pub at: At,
    pub label: Label,
    /// Indexes of sources.
    pub anchors: Vec<usize>,
    /// When it is in force.
    pub spans: Vec<Span>,
    pub month_end: Option<MonthEnd>,
    /// By slot.
    pub variables: Vec<Parameter>,
    pub written: Rc<str>,
}

pub struct Rule {
    pub about: Provision,
    pub conditions: Vec<Condition>,
    pub conclusion: Literal,
    /// When one of these fails, the rule concludes the opposite.
    pub deciders: Vec<Condition>,
    pub exceptions: Vec<Vec<Condition>>,
    pub defeasible: bool,
    /// The rules that it overrides directly.
    pub overrides: Vec<Name>,
    /// The positions of its conditions on relations of its own stratum.
    pub recursive: Vec<usize>,
}

pub struct Duty {
    pub about: Provision,
    /// The slots that tell one instance of it from another.
    pub parties: Vec<usize>,
    pub conditions: Vec<Condition>,
    pub requires: Literal,
    pub window: Option<Window>,
    pub breaches: Vec<Vec<Condition>>,
}

pub struct Window {
    /// The slot of the day of performance.
    pub day: usize,
    pub from: Option<Term>,
    pub until: Option<Term>,
}

/// Its slots are its parameters, then the date of each of `events`, then what conditions bind.
pub struct Procedure {
    pub about: Provision,
    pub signature: Signature,
    /// The first is the initial one.
    pub states: Vec<Rc<str>>,
    pub events: Vec<Rc<str>>,
    pub steps: Vec<Transition>,
    pub deadlines: Vec<StepDeadline>,
}

pub struct Transition {
    pub about: Provision,
    pub event: usize,
    pub from: Vec<usize>,
    pub to: usize,
    pub conditions: Vec<Condition>,
}

pub struct StepDeadline {
    pub about: Provision,
    pub event: usize,
    pub until: Term,
}

pub struct Calendar {
    pub about: Provision,
    pub weekend: Vec<Weekday>,
    /// Each is a date in terms of the year, which is slot 0.
    pub holidays: Vec<(Label, Term)>,
    pub workdays: Vec<Date>,
}

/// Its slots are `start` and `period`.
pub struct DeadlinePolicy {
    pub about: Provision,
    pub default: bool,
    pub ends: Term,
}

/// One `expect` of an example.
pub struct Example {
    pub name: Rc<str>,
    pub at: At,
    pub on: Date,
    pub facts: Rc<[Ground]>,
    pub expected: Expected,
    pub subject: Subject,
}

/// What a question is about.
pub enum Subject {
    Statement(Ground),
    /// The values at the one open position.
    Values(Pattern),
    Duty(Rc<str>, Vec<Value>),
}

/// A statement with some arguments open.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern {
    pub relation: usize,
    pub args: Vec<Option<Value>>,
}

impl From<&Ground> for Pattern {
    fn from(ground: &Ground) -> Self {
        Self { relation: ground.relation, args: ground.args.iter().cloned().map(Some).collect() }
    }
}

pub struct Literal {
    pub relation: usize,
    pub negated: bool,
    pub args: Vec<Term>,
}

pub enum Condition {
    Literal(Literal),
    /// With `=` and an unbound variable on the left, it binds that variable.
    Compare(Term, Comparison, Term),
    Aggregate(Aggregate),
}

pub struct Aggregate {
    pub target: usize,
    pub fold: Fold,
    pub value: Term,
    pub conditions: Vec<Condition>,
    /// The outer slots that it reads.
    pub inputs: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    Sum,
    Count,
    Min,
    Max,
}

pub enum Term {
    Constant(Value),
    Variable(usize),
    LegalTime,
    Binary(Box<Term>, Operator, Box<Term>),
    Call(Function, Vec<Term>),
    Round(Box<Term>, u32, Rounding),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Function {
    Min,
    Max,
    Abs,
    Number,
    Unit,
    Date,
    Year,
    Month,
    Day,
    Weekday,
    EndOfMonth,
    DaysBetween,
    Easter,
    IsBusinessDay,
    NextBusinessDay,
}

pub const FUNCTIONS: [(&str, Function); 15] = [
    ("min", Function::Min),
    ("max", Function::Max),
    ("abs", Function::Abs),
    ("number", Function::Number),
    ("unit", Function::Unit),
    ("date", Function::Date),
    ("year", Function::Year),
    ("month", Function::Month),
    ("day", Function::Day),
    ("weekday", Function::Weekday),
    ("end_of_month", Function::EndOfMonth),
    ("days_between", Function::DaysBetween),
    ("easter", Function::Easter),
    ("is_business_day", Function::IsBusinessDay),
    ("next_business_day", Function::NextBusinessDay),
];

pub const FOLDS: [(&str, Fold); 4] =
    [("sum", Fold::Sum), ("count", Fold::Count), ("min", Fold::Min), ("max", Fold::Max)];

pub const ROUNDINGS: [(&str, Rounding); 6] = [
    ("half_up", Rounding::HalfUp),
    ("half_even", Rounding::HalfEven),
    ("down", Rounding::Down),
    ("up", Rounding::Up),
    ("floor", Rounding::Floor),
    ("ceiling", Rounding::Ceiling),
];

/// The word for `value` in one of the tables above.
pub fn word_for<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|(_, known)| *known == value).map_or("", |(word, _)| word)
}

impl Law {
    /// A package without editions covers every date.
    pub fn covers(&self, date: Date) -> bool {
        self.editions.is_empty() || self.editions.iter().any(|(_, span)| span.contains(date))
    }

    /// The rules about a relation that are in force.
    pub fn rules_for(&self, relation: usize, date: Date) -> impl Iterator<Item = (usize, &Rule)> {
        let rules = self.relations[relation].rules.iter().map(|&index| (index, &self.rules[index]));
        rules.filter(move |(_, rule)| rule.about.is_in_force(date))
    }

    /// Whether one rule overrides another, directly or through rules that are in force.
    pub fn outranks(&self, stronger: &Rule, weaker: &Rule, date: Date) -> bool {
        let (mut open, mut seen): (Vec<_>, Vec<usize>) = (stronger.overrides.iter().collect(), Vec::new());
        while let Some(name) = open.pop() {
            if name.text == weaker.about.name {
                return true;
            }
            let between =
                self.rules_for(stronger.conclusion.relation, date).find(|(_, rule)| rule.about.name == name.text);
            if let Some((index, rule)) = between.filter(|(index, _)| !seen.contains(index)) {
                seen.push(index);
                open.extend(&rule.overrides);
            }
        }
        false
    }
}

impl Vocabulary for Law {
    fn find(&self, name: &str) -> Option<usize> {
        self.relation_by_name.get(name).copied()
    }

    fn signature(&self, relation: usize) -> &Signature {
        &self.relations[relation].signature
    }

    fn names(&self) -> Vec<&str> {
        self.relations.iter().map(|relation| &*relation.signature.name).collect()
    }
}

impl Relation {
    pub fn is_functional(&self) -> bool {
        self.key < self.signature.parameters.len()
    }

    pub fn is_input(&self) -> bool {
        self.stated || self.rules.is_empty()
    }

    pub fn kind(&self, position: usize) -> &Type {
        &self.signature.parameters[position].kind
    }
}

impl Provision {
    /// The setting of an expression that a request brings.
    pub fn ad_hoc(law: &Law, name: &str, at: At, variables: Vec<Parameter>) -> Self {
        Self {
            name: name.into(),
            at,
            label: Label::default(),
            anchors: Vec::new(),
            spans: Vec::new(),
            month_end: law.month_end,
            variables,
            written: "".into(),
        }
    }

    pub fn is_in_force(&self, date: Date) -> bool {
        self.spans.iter().any(|span| span.contains(date))
    }

    /// Whether the two are ever in force together.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.spans.iter().any(|a| other.spans.iter().any(|&b| !a.clip(b).is_empty()))
    }
}

impl Rule {
    /// Every literal that it reads.
    pub fn reads(&self) -> Vec<&Literal> {
        self.exceptions.iter().chain([&self.conditions]).flat_map(|conditions| literals(conditions)).collect()
    }
}

impl Duty {
    pub fn signature(&self) -> Signature {
        let parameters = self.parties.iter().map(|&slot| self.about.variables[slot].clone()).collect();
        Signature { name: self.about.name.clone(), parameters }
    }

    pub fn reads(&self) -> Vec<&Literal> {
        let conditions = self.breaches.iter().chain([&self.conditions]);
        conditions.flat_map(|conditions| literals(conditions)).chain([&self.requires]).collect()
    }
}

/// Those inside aggregates too.
pub fn literals(conditions: &[Condition]) -> Vec<&Literal> {
    let inside = conditions.iter().flat_map(|condition| match condition {
        Condition::Literal(literal) => vec![literal],
        Condition::Aggregate(aggregate) => literals(&aggregate.conditions),
        Condition::Compare(..) => Vec::new(),
    });
    inside.collect()
}

impl Label {
    /// In the language asked for, or else in the first one written.
    pub fn text(&self, language: Language) -> Option<&str> {
        self.0.iter().find(|(tag, _)| &**tag == language.tag()).or(self.0.first()).map(|(_, text)| &*text.text)
    }
}
