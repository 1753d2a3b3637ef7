//! The changes that `law_loophole` tries when it is given none: those to the facts that an actor controls.

use std::collections::BTreeSet;

use answerd_law_ask::{Ground, Number, Parameter, Type, Value};

use super::edits::Edit;
use super::loophole::Scene;
use super::parties::Parties;
use crate::eval::{Evaluation, Flow, Frame};
use crate::model::{Condition, Term, nested};

/// How many of the thresholds nearest to a stated value are tried.
const MOST_VALUES: usize = 60;

/// One change for each fact that bears on the target: a yes-or-no fact turned round, or a value moved.
///
/// Without an `actor`, every fact that anybody controls may change.
pub fn find(scene: &Scene, actor: Option<&Value>) -> Flow<Vec<Edit>> {
    let law = scene.law;
    let cone = law.cone(scene.target.relations(law));
    let is_lever = |fact: &Ground| {
        let controller = law.relations[fact.relation].controller.filter(|_| cone.contains(&fact.relation));
        controller.is_some_and(|position| actor.is_none_or(|actor| fact.args[position] == *actor))
    };

    let thresholds = thresholds(scene, &cone)?;
    let stated: BTreeSet<_> = scene.facts.iter().filter(|fact| is_lever(fact)).collect();
    let mut changed = Vec::new();
    for fact in stated {
        if !has_value(&law.relations[fact.relation].signature.parameters) {
            changed.push((Ground { negated: !fact.negated, ..fact.clone() }, None));
        } else if !fact.negated {
            let is_replaced = law.relations[fact.relation].is_functional();
            changed.extend(moved(scene, fact, &thresholds)?.map(|new| (new, (!is_replaced).then(|| fact.clone()))));
        }
    }
    changed.extend(unstated(scene, &cone).into_iter().filter(is_lever).map(|fact| (fact, None)));

    let edit = |(number, (new, old)): (usize, (Ground, Option<Ground>))| Edit {
        id: format!("{}#{}", law.relations[new.relation].signature.name, number + 1),
        add: vec![new],
        remove: Vec::from_iter(old),
    };
    Ok(changed.into_iter().enumerate().map(edit).collect())
}

fn has_value(parameters: &[Parameter]) -> bool {
    parameters.last().is_some_and(|last| !matches!(last.kind, Type::Entity(_) | Type::Text))
}

/// The yes-or-no facts about the case's parties that it leaves open, each both ways.
fn unstated(scene: &Scene, cone: &BTreeSet<usize>) -> BTreeSet<Ground> {
    let parties = Parties::of(scene.law, scene.facts);
    let mut open = BTreeSet::new();
    for &index in cone.iter().filter(|&&index| scene.law.relations[index].controller.is_some()) {
        let relation = &scene.law.relations[index];
        for fact in scene.facts {
            let Some(args) = parties.fill(&relation.signature.parameters, fact).into_iter().collect() else { continue };
            let new = Ground { relation: index, negated: false, args };
            if !relation.closed {
                open.insert(Ground { negated: true, ..new.clone() });
            }
            open.insert(new);
        }
    }
    open.retain(|new| scene.facts.iter().all(|fact| fact.relation != new.relation || fact.args != new.args));
    open
}

/// The fact with the nearest value that escapes by itself, or else the nearest that changes any conclusion.
fn moved(scene: &Scene, fact: &Ground, thresholds: &BTreeSet<Value>) -> Flow<Option<Ground>> {
    let (before, concluded_before) = scene.conclusions(scene.facts)?;
    let mut nearest_with_effect = None;
    for value in other_values(scene, fact, thresholds) {
        let mut args = fact.args.to_vec();
        *args.last_mut().expect("it has a value") = value;
        let new = Ground { args: args.into(), ..fact.clone() };
        let facts: Vec<_> = scene.facts.iter().map(|old| if old == fact { &new } else { old }).cloned().collect();

        match scene.conclusions(&facts) {
            Ok((after, _)) if after.surely_escapes(&before) => return Ok(Some(new)),
            Ok((_, concluded)) if concluded != concluded_before => _ = nearest_with_effect.get_or_insert(new),
            Err(halt) if halt.is_limit() => return Err(halt),
            _ => {}
        }
    }
    Ok(nearest_with_effect)
}

/// Each threshold of the value's kind and its two neighbours, nearest first.
fn other_values(scene: &Scene, fact: &Ground, thresholds: &BTreeSet<Value>) -> Vec<Value> {
    let parameter = scene.law.relations[fact.relation].signature.parameters.last().expect("it has a value");
    let stated = fact.args.last().expect("it has a value");
    let mut values: Vec<_> = match &parameter.kind {
        Type::Boolean => vec![Value::Boolean(true), Value::Boolean(false)],
        Type::Choice(choice) => choice.options.iter().cloned().map(Value::Text).collect(),
        kind => thresholds.iter().filter(|it| distance(it, stated).is_some()).flat_map(|it| around(it, kind)).collect(),
    };

    let fits = |value: &Value| {
        parameter.kind.read(&parameter.kind.write(value)).is_ok() && parameter.check_range(value).is_ok()
    };
    values.retain(|value| value != stated && fits(value));
    values.sort_by_cached_key(|value| (distance(value, stated), value.clone()));
    values.dedup();
    values.truncate(MOST_VALUES);
    values
}

/// Every value that the rules name, or reach on the facts as they are.
fn thresholds(scene: &Scene, cone: &BTreeSet<usize>) -> Flow<BTreeSet<Value>> {
    let mut evaluation = Evaluation::new(scene.law, scene.date, scene.facts, scene.setting);
    scene.target.observe(&mut evaluation)?;
    let mut values: BTreeSet<_> =
        evaluation.atoms.iter().flat_map(|atom| atom.statement.args.iter().cloned()).collect();

    let rules = cone.iter().flat_map(|&relation| scene.law.rules_for(relation, scene.date));
    let mut frames: Vec<_> = rules.map(|(_, rule)| (rule, Frame::new(&rule.about))).collect();
    for support in evaluation.atoms.iter().flat_map(|atom| &atom.supports) {
        if let Some(rule) = evaluation.rule_of(support) {
            frames.push((rule, Frame::given(&rule.about, support.bindings.clone())));
        }
    }

    for (rule, frame) in &frames {
        let all = rule.exceptions.iter().chain([&rule.conditions, &rule.deciders]).flat_map(|it| nested(it));
        let sides = all.flat_map(|it| {
            if let Condition::Compare(left, _, right) = it { vec![left, right] } else { Vec::<&Term>::new() }
        });
        values.extend(sides.filter_map(|side| evaluation.value(side, frame).ok()?));
    }

    for position in evaluation.positions(|_| true).unwrap_or_default() {
        values.extend(position.window.iter().flat_map(|span| [span.from, span.until]).flatten().map(Value::Date));
    }
    Ok(values)
}

/// A threshold, and one smallest step to either side of it.
fn around(threshold: &Value, kind: &Type) -> Vec<Value> {
    let (places, step) = match kind {
        Type::Money(_) => (2, Number::parse("0.01").expect("it is a number")),
        _ => (0, 1.into()),
    };
    let sizes = |size: Number| {
        let rounded = size.round(places, answerd_law_ask::Rounding::Ceiling);
        [Some(size), rounded, size.minus(step), size.plus(step)].into_iter().flatten()
    };
    match threshold {
        Value::Number(size) => sizes(*size).map(Value::Number).collect(),
        Value::Amount(size, unit) => sizes(*size).map(|size| Value::Amount(size, unit.clone())).collect(),
        Value::Date(day) => {
            [Ok(*day), day.yesterday(), day.tomorrow()].into_iter().flatten().map(Value::Date).collect()
        }
        Value::Boolean(_) | Value::Text(_) => Vec::new(),
    }
}

/// `None` between values of different kinds.
fn distance(a: &Value, b: &Value) -> Option<Number> {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.minus(*b).map(Number::abs),
        (Value::Amount(a, unit), Value::Amount(b, other)) if unit == other => a.minus(*b).map(Number::abs),
        (Value::Date(a), Value::Date(b)) => Some(a.duration_since(*b).as_hours().abs().into()),
        _ => None,
    }
}
