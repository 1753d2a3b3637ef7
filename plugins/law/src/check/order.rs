//! The two orders among rules: which overrides which, and which must be evaluated first.

use std::collections::BTreeSet;

use answerd_plugin::Result;
use jiff::civil::Date;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::model::{Condition, Law, Rule, Stratum};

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
pub fn stratify(law: &mut Law) -> Result<()> {
    let mut graph = DiGraph::<(), ()>::new();
    law.relations.iter().for_each(|_| _ = graph.add_node(()));
    for (index, rule) in law.rules.iter().enumerate() {
        law.relations[rule.conclusion.relation].rules.push(index);
        for read in rule.reads() {
            graph.add_edge(NodeIndex::new(rule.conclusion.relation), NodeIndex::new(read.relation), ());
        }
    }
    for (stratum, mut nodes) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
        nodes.sort_unstable();
        nodes.iter().for_each(|node| law.relations[node.index()].stratum = stratum);
        let needs: BTreeSet<_> =
            nodes.iter().flat_map(|&node| graph.neighbors(node)).map(|it| law.relations[it.index()].stratum).collect();
        law.strata.push(Stratum {
            relations: nodes.iter().map(|node| node.index()).collect(),
            needs: needs.into_iter().collect(),
        });
    }
    for index in 0..law.rules.len() {
        law.rules[index].recursive = recursive_conditions(law, &law.rules[index])?;
    }
    Ok(())
}

fn recursive_conditions(law: &Law, rule: &Rule) -> Result<Vec<usize>> {
    let concluded = &law.relations[rule.conclusion.relation];
    let is_own = |relation: usize| law.relations[relation].stratum == concluded.stratum;
    let is_plain =
        |condition: &Condition| matches!(condition, Condition::Literal(it) if is_own(it.relation) && !it.negated);
    let plain: Vec<_> = (0..rule.conditions.len()).filter(|&position| is_plain(&rule.conditions[position])).collect();
    let refuse = |problem: &str| {
        let circle: Vec<_> =
            law.strata[concluded.stratum].relations.iter().map(|&it| &*law.relations[it].signature.name).collect();
        Err(rule.about.at.error(format!("{problem}. The relations in the cycle: {}", circle.join(", "))))
    };
    if rule.reads().into_iter().filter(|read| is_own(read.relation)).count() > plain.len() {
        return refuse("a cycle through negation: this rule's conclusion feeds its own `not`, `unless` or aggregate");
    }
    if !plain.is_empty()
        && (rule.defeasible || rule.conclusion.negated || !rule.deciders.is_empty() || concluded.is_functional())
    {
        return refuse(
            "a cycle through negation: a recursive rule could contradict what it rests on, so it must be strict, without `not` or \
             `exactly when` in its conclusion, and about a relation without `->`",
        );
    }
    Ok(plain)
}
