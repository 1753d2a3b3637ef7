//! The language reference, followed word for word: every rule is tried with every value of every variable.

use std::collections::BTreeSet;

use crate::program::{Comparison, LOCAL, Program, SINGLE_VALUED, STRATA, Statement, Term, VALUES};

/// A fact, or a rule with a value for each variable.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Instance {
    rule: Option<usize>,
    pub premises: Vec<Statement>,
    pub conclusion: Statement,
    /// Any one of them sets it aside.
    pub exceptions: BTreeSet<Statement>,
}

/// The statements that have an undefeated support.
#[derive(Default, PartialEq)]
pub struct Model(BTreeSet<Statement>);

impl Model {
    pub fn of(program: &Program, facts: &[Statement]) -> Self {
        let (instances, mut model) = (instances(program, facts), Self::default());
        for stratum in STRATA {
            loop {
                let applies = |instance: &&Instance| {
                    STRATA[instance.conclusion.relation] <= stratum
                        && instance.premises.iter().all(|&premise| model.establishes(premise))
                        && !instance.exceptions.iter().any(|&exception| model.establishes(exception))
                };
                let supports: Vec<_> = instances.iter().filter(applies).collect();
                let standing = supports.iter().filter(|support| !is_beaten(program, support, &supports));
                let next = Self(standing.map(|support| support.conclusion).collect());
                if next == model {
                    break;
                }
                model = next;
            }
        }
        model
    }

    /// The `truthStatus` of a positive statement.
    pub fn truth(&self, statement: Statement) -> &'static str {
        let denial = Statement { negated: true, ..statement };
        match (self.0.contains(&statement), self.is_disputed(statement)) {
            (true, false) => "TRUE_ONLY",
            (true, true) => "BOTH",
            _ if self.0.contains(&denial) => "FALSE_ONLY",
            _ if self.0.iter().any(|&other| contradict(other, statement) && !self.is_disputed(other)) => "FALSE_ONLY",
            _ => "NEITHER",
        }
    }

    fn establishes(&self, statement: Statement) -> bool {
        if statement.negated {
            self.truth(Statement { negated: false, ..statement }) == "FALSE_ONLY"
        } else {
            self.0.contains(&statement) && !self.is_disputed(statement)
        }
    }

    fn is_disputed(&self, statement: Statement) -> bool {
        self.0.iter().any(|&other| contradict(other, statement))
    }
}

pub fn instances(program: &Program, facts: &[Statement]) -> BTreeSet<Instance> {
    let stated = |&conclusion: &Statement| Instance {
        rule: None,
        premises: Vec::new(),
        conclusion,
        exceptions: BTreeSet::new(),
    };
    let mut instances: BTreeSet<_> = facts.iter().map(stated).collect();
    for (index, rule) in program.rules.iter().enumerate() {
        for number in 0..VALUES.pow(LOCAL as u32) {
            let value = |term: Term, local: usize| match term {
                Term::Constant(value) => value,
                Term::Variable(LOCAL) => local,
                Term::Variable(variable) => number / VALUES.pow(variable as u32) % VALUES,
            };
            let holds = |Comparison(left, operator, right): Comparison| match value(left, 0).cmp(&value(right, 0)) {
                std::cmp::Ordering::Less => ["<", "<=", "!="].contains(&operator),
                std::cmp::Ordering::Equal => ["<=", "=", ">="].contains(&operator),
                std::cmp::Ordering::Greater => [">", ">=", "!="].contains(&operator),
            };
            if rule.comparison.is_none_or(holds) {
                let mut conclusion = rule.conclusion.map(|term| value(term, 0));
                conclusion.negated ^= !rule.exactly_when.is_none_or(holds);
                let premises = rule.conditions.iter().map(|literal| literal.map(|term| value(term, 0))).collect();
                let exception = |local| rule.unless.map(|literal| literal.map(|term| value(term, local)));
                let exceptions = (0..VALUES).filter_map(exception).collect();
                instances.insert(Instance { rule: Some(index), premises, conclusion, exceptions });
            }
        }
    }
    instances
}

pub fn contradict(a: Statement, b: Statement) -> bool {
    let are_two_values = a.relation == SINGLE_VALUED && a.args[0] == b.args[0] && !a.negated && !b.negated;
    a.relation == b.relation && if a.args == b.args { a.negated != b.negated } else { are_two_values }
}

pub fn is_stronger(program: &Program, one: &Instance, other: &Instance) -> bool {
    let defeasible = |instance: &Instance| instance.rule.filter(|&rule| program.rules[rule].normally);
    let Some(other) = defeasible(other) else { return false };
    defeasible(one).is_none_or(|one| {
        let overridden = |&rule: &usize| program.rules[rule].overrides;
        std::iter::successors(overridden(&one), overridden).any(|rule| rule == other)
    })
}

fn is_beaten(program: &Program, support: &Instance, supports: &[&Instance]) -> bool {
    supports.iter().any(|other| {
        contradict(other.conclusion, support.conclusion)
            && is_stronger(program, other, support)
            && !is_beaten(program, other, supports)
    })
}
