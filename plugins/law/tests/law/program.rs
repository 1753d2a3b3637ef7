//! Small random programs, and how they are written as a package and as a request.

use std::fmt;

use fastrand::Rng;
use serde_json::Value;

use crate::support::{case, fact};

/// Every argument is one of `0..VALUES`.
pub const VALUES: usize = 3;
/// The stratum of each relation. All take two arguments, and the two of stratum 1 may be recursive.
pub const STRATA: [usize; 6] = [0, 0, 1, 1, 2, 3];
pub const SINGLE_VALUED: usize = 4;
/// The variables of a rule's conditions come before this one, which is local to its exception.
pub const LOCAL: usize = 3;
const OPERATORS: [&str; 6] = ["=", "!=", "<", "<=", ">", ">="];

pub struct Program {
    pub rules: Vec<Rule>,
    pub facts: Vec<Statement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal<T> {
    pub relation: usize,
    pub negated: bool,
    pub args: [T; 2],
}

pub type Statement = Literal<usize>;

pub struct Rule {
    pub conditions: Vec<Literal<Term>>,
    pub comparison: Option<Comparison>,
    pub conclusion: Literal<Term>,
    pub normally: bool,
    pub exactly_when: Option<Comparison>,
    pub unless: Option<Literal<Term>>,
    /// The index of an earlier rule.
    pub overrides: Option<usize>,
}

#[derive(Clone, Copy)]
pub enum Term {
    Variable(usize),
    Constant(usize),
}

#[derive(Clone, Copy)]
pub struct Comparison(pub Term, pub &'static str, pub Term);

impl Program {
    /// With joins, recursion, comparisons, explicit negation, exceptions and priorities.
    pub fn random(random: &mut Rng) -> Self {
        let mut facts: Vec<_> = (0..12).map(|_| Statement::random(random, 2)).collect();
        facts.extend((0..3).map(|_| Statement::random(random, STRATA.len())));
        let rules = (0..random.usize(6..14)).map(|_| Rule::random(random)).collect();
        Self { rules, facts }.ranked(random)
    }

    /// Without variables or recursion, so that it has few arguments and many of them clash.
    pub fn propositional(random: &mut Rng) -> Self {
        let literal = |random: &mut Rng, relation| Literal { relation, negated: random.u8(..3) == 0, args: [0, 0] };
        let below = |random: &mut Rng, top: usize| {
            let relation = random.usize(..top);
            literal(random, relation).map(Term::Constant)
        };
        let facts = [0, 0, 1].map(|relation| literal(random, relation)).to_vec();
        let rule = |_: usize| {
            let (relation, normally) = (random.usize(1..4), random.u8(..5) > 0);
            Rule {
                conditions: (0..random.usize(..2)).map(|_| below(random, relation)).collect(),
                comparison: None,
                conclusion: literal(random, relation).map(Term::Constant),
                normally,
                exactly_when: None,
                unless: (normally && random.bool()).then(|| below(random, relation)),
                overrides: None,
            }
        };
        let rules = (0..6).map(rule).collect();
        Self { rules, facts }.ranked(random)
    }

    fn ranked(mut self, random: &mut Rng) -> Self {
        for index in 0..self.rules.len() {
            let relation = self.rules[index].conclusion.relation;
            let is_rival = |rule: &Rule| rule.normally && rule.conclusion.relation == relation;
            let rivals: Vec<_> = (0..index).filter(|&earlier| is_rival(&self.rules[earlier])).collect();
            self.rules[index].overrides = random.choice(rivals).filter(|_| random.bool());
        }
        self
    }

    /// One declaration on each line.
    pub fn text(&self) -> String {
        let relations = (0..STRATA.len()).map(|index| {
            format!("relation r{index}(a: Integer{} b: Integer)", if index == SINGLE_VALUED { " ->" } else { "," })
        });
        let rules = self.rules.iter().enumerate().map(|(index, rule)| format!("rule rule{index}{}", rule.text()));
        let header = "package generated version 1.0.0".to_owned();
        std::iter::once(header).chain(relations).chain(rules).collect::<Vec<_>>().join("\n")
    }

    pub fn request(&self, fields: Value) -> Value {
        let mut request = case("", fields);
        request["facts"] = self.facts.iter().map(Statement::json).collect();
        request
    }
}

impl Rule {
    fn random(random: &mut Rng) -> Self {
        let relation = random.usize(2..STRATA.len());
        let lower = STRATA.iter().filter(|&&stratum| stratum < STRATA[relation]).count();
        let recursive = STRATA[relation] == 1 && random.bool();
        let (mut bound, mut conditions) = (Vec::new(), Vec::new());
        for _ in 0..random.usize(1..3) {
            let own = recursive && random.u8(..3) > 0;
            let read = if own { random.usize(2..4) } else { random.usize(..lower) };
            let negated = !own && random.u8(..5) == 0;
            let binds = !(negated && read == SINGLE_VALUED);
            let args = [(); 2].map(|()| {
                if binds && random.u8(..8) > 0 {
                    bound.push(random.usize(..LOCAL));
                    Term::Variable(bound[bound.len() - 1])
                } else {
                    Term::known(random, &bound)
                }
            });
            conditions.push(Literal { relation: read, negated, args });
        }
        let pair = |random: &mut Rng| [(); 2].map(|()| Term::known(random, &bound));
        let compare = |random: &mut Rng| {
            let [left, right] = pair(random);
            Comparison(left, OPERATORS[random.usize(..OPERATORS.len())], right)
        };
        let normally = !recursive && random.u8(..3) > 0;
        let unless = (normally && random.bool()).then(|| {
            let (relation, negated, mut args) = (random.usize(..lower), random.u8(..5) == 0, pair(random));
            if !negated && random.bool() {
                args[1] = Term::Variable(LOCAL);
            }
            Literal { relation, negated, args }
        });
        Self {
            conditions,
            comparison: (random.u8(..4) == 0).then(|| compare(random)),
            conclusion: Literal { relation, negated: !recursive && random.u8(..3) == 0, args: pair(random) },
            normally,
            exactly_when: (!recursive && random.u8(..4) == 0).then(|| compare(random)),
            unless,
            overrides: None,
        }
    }

    /// What follows its name.
    fn text(&self) -> String {
        let conditions = self.conditions.iter().map(ToString::to_string);
        let conditions: Vec<_> = conditions.chain(self.comparison.map(|it| it.to_string())).collect();
        let clauses = [
            self.overrides.map(|weaker| format!(" overrides rule{weaker}")),
            (!conditions.is_empty()).then(|| format!(" if {}", conditions.join(" and "))),
            Some(format!(" then {}{}", if self.normally { "normally " } else { "" }, self.conclusion)),
            self.exactly_when.map(|comparison| format!(" exactly when {comparison}")),
            self.unless.map(|exception| format!(" unless {exception}")),
        ];
        // A variable that is used only once must say so.
        (0..=LOCAL).fold(clauses.into_iter().flatten().collect(), |text: String, variable| {
            let name = Term::Variable(variable).to_string();
            if text.matches(&name).count() == 1 { text.replace(&name, "_any") } else { text }
        })
    }
}

impl<T> Literal<T> {
    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Literal<U> {
        Literal { relation: self.relation, negated: self.negated, args: self.args.map(change) }
    }
}

impl Statement {
    /// About one of the first `relations`.
    pub fn random(random: &mut Rng, relations: usize) -> Self {
        let args = [(); 2].map(|()| random.usize(..VALUES));
        Self { relation: random.usize(..relations), negated: random.u8(..5) == 0, args }
    }

    /// Every positive statement about a relation that rules may conclude.
    pub fn derivable() -> impl Iterator<Item = Self> {
        (2..STRATA.len()).flat_map(|relation| {
            (0..VALUES * VALUES).map(move |it| Self { relation, negated: false, args: [it / VALUES, it % VALUES] })
        })
    }

    pub fn json(&self) -> Value {
        fact(&self.map(Term::Constant).to_string())
    }
}

impl Term {
    /// Mostly a variable that is already bound.
    fn known(random: &mut Rng, bound: &[usize]) -> Self {
        match random.choice(bound) {
            Some(&variable) if random.u8(..5) > 0 => Self::Variable(variable),
            _ => Self::Constant(random.usize(..VALUES)),
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Variable(index) => write!(formatter, "v{index}"),
            Self::Constant(value) => write!(formatter, "{value}"),
        }
    }
}

impl fmt::Display for Literal<Term> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (sign, [a, b]) = (if self.negated { "not " } else { "" }, self.args);
        write!(formatter, "{sign}r{}({a}, {b})", self.relation)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {} {}", self.0, self.1, self.2)
    }
}
