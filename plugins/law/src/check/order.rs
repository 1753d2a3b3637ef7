//! The two orders among rules: which overrides which, and which must be evaluated first.

use std::collections::BTreeSet;

use answerd_plugin::Result;
use jiff::civil::Date;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Mistakes;
use super::terms::is_numeric;
use crate::model::{Condition, Fold, Law, Relation, Rule, Stratum, literals, nested, plain_literals};

pub fn check_overrides(law: &Law, rule: &Rule) -> Result<()> {
    for name in &rule.overrides {
        let versions = || law.rules.iter().filter(|other| other.about.name == name.text);
        if versions().next().is_none() {
            return Err(name.unknown("rule", law.rules.iter().map(|other| &*other.about.name)));
        }
        for weaker in versions().filter(|other| other.about.overlaps(&rule.about)) {
            if !weaker.defeasible {
                return Err(name
                    .at
                    .error(format!("`{}` is strict; only a rule with `then normally` can be overridden", name.text)));
            } else if weaker.conclusion.relation != rule.conclusion.relation {
                return Err(name
                    .at
                    .error(format!("`{}` concludes another relation, so the two rules never conflict", name.text)));
            }
        }
    }

    // A circle closes on the day when its last rule comes into force.
    let mut starts = rule.about.spans.iter().map(|span| span.from.unwrap_or(Date::MIN));
    if starts.any(|date| law.outranks(rule, rule, date)) {
        return Err(rule.about.at.error(format!("`{}` overrides itself, through a circle of rules", rule.about.name)));
    }
    Ok(())
}

/// Groups relations into strata, and refuses recursion that could withdraw what it has already used.
pub fn stratify(law: &mut Law, mistakes: &mut Mistakes) {
    let mut graph = DiGraph::<(), ()>::new();
    for _ in &law.relations {
        graph.add_node(());
    }
    for (index, rule) in law.rules.iter().enumerate() {
        law.relations[rule.conclusion.relation].rules.push(index);
        for read in rule.reads() {
            graph.add_edge(NodeIndex::new(rule.conclusion.relation), NodeIndex::new(read.relation), ());
        }
    }

    for (stratum, mut nodes) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
        nodes.sort_unstable();
        for node in &nodes {
            law.relations[node.index()].stratum = stratum;
        }
        let needs: BTreeSet<_> =
            nodes.iter().flat_map(|&node| graph.neighbors(node)).map(|it| law.relations[it.index()].stratum).collect();
        law.strata.push(Stratum {
            relations: nodes.iter().map(|node| node.index()).collect(),
            needs: needs.into_iter().collect(),
        });
    }

    for index in 0..law.rules.len() {
        let is_recursive = mistakes.keep(check_recursion(law, &law.rules[index]));
        law.rules[index].is_recursive = is_recursive.unwrap_or_default();
    }
    weigh(law);
}

/// Gives each relation its weight. It goes from conclusions down to facts, so that a weight is complete before it is
/// passed on.
fn weigh(law: &mut Law) {
    for reader in law.strata.iter().rev().flat_map(|stratum| &stratum.relations) {
        let Relation { rules, weight, stratum, .. } = &law.relations[*reader];
        let reads = rules.iter().flat_map(|&rule| law.rules[rule].reads()).map(|literal| literal.relation);
        let reads: Vec<_> = reads.filter(|&read| law.relations[read].stratum != *stratum).collect();
        let passed = weight.saturating_add(1);
        for read in reads {
            law.relations[read].weight = law.relations[read].weight.saturating_add(passed);
        }
    }
}

/// Marks the relations of which two equal facts could be meant as two terms of a sum or a count.
pub fn mark_added_up(law: &mut Law) {
    let of_rules = law.rules.iter().flat_map(|rule| rule.exceptions.iter().chain([&rule.conditions]));
    let of_duties = law.duties.iter().flat_map(|duty| duty.breaches.iter().chain([&duty.conditions]));
    let mut counted = BTreeSet::new();
    let mut added = BTreeSet::new();
    for condition in of_rules.chain(of_duties).flat_map(|conditions| nested(conditions)) {
        let Condition::Aggregate(aggregate) = condition else { continue };
        let read = literals(&aggregate.conditions).into_iter().map(|literal| literal.relation);
        match aggregate.fold {
            Fold::Count => counted.extend(read),
            Fold::Sum => added.extend(read),
            Fold::Min | Fold::Max => {}
        }
    }

    for index in law.cone(&counted | &added) {
        let relation = &mut law.relations[index];
        let has_number = relation.signature.parameters.iter().any(|parameter| is_numeric(&parameter.kind));
        relation.is_added_up = !relation.is_functional() && (has_number || counted.contains(&index));
    }
}

/// Gives whether the rule is recursive.
fn check_recursion(law: &Law, rule: &Rule) -> Result<bool> {
    let concluded = &law.relations[rule.conclusion.relation];
    let is_own = |relation: usize| law.relations[relation].stratum == concluded.stratum;
    let plain = plain_literals(&rule.conditions).into_iter().filter(|read| is_own(read.relation)).count();
    let refuse = |problem: &str| {
        let circle: Vec<_> =
            law.strata[concluded.stratum].relations.iter().map(|&it| &*law.relations[it].signature.name).collect();
        Err(rule.about.at.error(format!("{problem}. The relations in the cycle: {}", circle.join(", "))))
    };

    if rule.reads().into_iter().filter(|read| is_own(read.relation)).count() > plain {
        return refuse("a cycle through negation: this rule's conclusion feeds its own `not`, `unless` or aggregate");
    }
    if plain > 0 && concluded.closed {
        return refuse("a closed relation cannot depend on itself");
    }
    if plain > 0
        && (rule.defeasible || rule.conclusion.negated || !rule.deciders.is_empty() || concluded.is_functional())
    {
        return refuse(
            "a cycle through negation: a recursive rule could contradict what it rests on, so it must be strict, without `not` or \
             `exactly when` in its conclusion, and about a relation without `->`",
        );
    }
    Ok(plain > 0)
}
