//! Rules, duties, procedures and deadline policies.

use std::rc::Rc;

use answerd_law_ask::{Parameter, Type};
use answerd_plugin::Result;

use super::vocabulary::{anchor_in, placeholders, signature};
use super::{Scope, distinct, month_end, position};
use crate::model::{
    Condition, DeadlinePolicy, Duty, Law, Procedure, Provision, Rule, Span, StepDeadline, Term, Transition, Window,
};
use crate::syntax::{self, About, Name};

pub fn rule(law: &Law, rule: &syntax::Rule) -> Result<Rule> {
    let name = &rule.about.name;
    if !rule.defeasible && !rule.exceptions.is_empty() {
        return Err(name.at.error("a rule with `unless` is not strict; write `then normally …`"));
    }
    let mut scope = Scope::new(law, Vec::new());
    let conditions = scope.conditions(&rule.conditions)?;
    let conclusion = scope.literal(&rule.conclusion, false)?;
    let deciders = scope.tests(&rule.deciders)?;
    let exceptions = exceptions(&mut scope, &rule.exceptions)?;
    Ok(Rule {
        about: finish(scope, &rule.about)?,
        conditions,
        conclusion,
        deciders,
        exceptions,
        defeasible: rule.defeasible,
        overrides: rule.overrides.clone(),
        is_recursive: false,
    })
}

pub fn duty(law: &Law, duty: &syntax::Duty) -> Result<Duty> {
    distinct("party", &duty.parties)?;
    let mut scope = Scope::new(law, Vec::new());
    let conditions = scope.conditions(&duty.conditions)?;
    let parties = duty.parties.iter().map(|party| Ok(scope.read(party)?.0)).collect::<Result<_>>()?;
    let breaches = exceptions(&mut scope, &duty.breaches)?;

    let mut window = None;
    if let Some(written) = &duty.window {
        let mut end =
            |end: &Option<syntax::Expression>| end.as_ref().map(|end| scope.term_of(end, &Type::Date)).transpose();
        let from = end(&written.from)?;
        let until = end(&written.until)?;
        if duty.requires.negated || scope.read(&written.day).is_ok() {
            let message = "`on` takes a new name for the day of an act that `requires` states without `not`";
            return Err(written.day.at.error(message));
        }
        window = Some(Window { day: scope.bind(&written.day, Type::Date), from, until });
    }

    let requires = scope.literal(&duty.requires, false)?;
    if let Some((window, written)) = window.as_ref().zip(duty.window.as_ref())
        && !requires.args.iter().any(|argument| matches!(argument, Term::Variable(slot) if *slot == window.day))
    {
        let message = format!("`{}` must be an argument of what the duty requires", written.day.text);
        return Err(written.day.at.error(message));
    }
    Ok(Duty { about: finish(scope, &duty.about)?, parties, conditions, requires, window, breaches })
}

pub fn procedure(law: &Law, procedure: &syntax::Procedure) -> Result<Procedure> {
    distinct("state", &procedure.states)?;
    let signature = signature(law, &procedure.about.name, &procedure.parameters)?;
    let states: Vec<_> = procedure.states.iter().map(|state| state.text.clone()).collect();
    let mut events: Vec<Rc<str>> = Vec::new();
    for name in procedure.steps.iter().map(|step| &step.about.name) {
        if signature.parameters.iter().any(|parameter| parameter.name == name.text) {
            return Err(name.at.error("a step cannot have the name of a parameter"));
        } else if !events.contains(&name.text) {
            events.push(name.text.clone());
        }
    }

    let dates = events.iter().map(|event| Parameter::new(event.clone(), Type::Date));
    let given: Vec<_> = signature.parameters.iter().cloned().chain(dates).collect();
    let whole = finish(Scope::new(law, given.clone()), &procedure.about)?;

    let step = |step: &syntax::Transition| {
        let mut scope = Scope::new(law, given.clone());
        let conditions = scope.conditions(&step.conditions)?;
        let from = step.from.iter().map(|name| position("state", name, states.iter())).collect::<Result<_>>()?;
        let event = position("step", &step.about.name, events.iter())?;
        let to = position("state", &step.to, states.iter())?;
        let mut about = finish(scope, &step.about)?;
        if step.about.calendar.is_none() {
            about.calendar = whole.calendar;
        }
        Ok(Transition { about, event, from, to, conditions })
    };

    let deadline = |deadline: &syntax::StepDeadline| {
        let mut scope = Scope::new(law, given.clone());
        let conditions = scope.conditions(&deadline.conditions)?;
        let event = position("step", &deadline.step, events.iter())?;
        let until = scope.term_of(&deadline.until, &Type::Date)?;
        let exceptions = exceptions(&mut scope, &deadline.exceptions)?;
        let mut about = finish(scope, &deadline.about)?;
        about.month_end = month_end(&deadline.about.month_end)?.or(whole.month_end);
        if deadline.about.calendar.is_none() {
            about.calendar = whole.calendar;
        }
        Ok(StepDeadline { about, conditions, exceptions, event, until })
    };

    let steps = procedure.steps.iter().map(step).collect::<Result<_>>()?;
    let deadlines = procedure.deadlines.iter().map(deadline).collect::<Result<_>>()?;
    Ok(Procedure { about: whole, signature, states, events, steps, deadlines })
}

pub fn deadline_policy(law: &Law, policy: &syntax::DeadlinePolicy) -> Result<DeadlinePolicy> {
    let given = [("start", Type::Date), ("period", Type::Period)].map(|(name, kind)| Parameter::new(name, kind));
    let mut scope = Scope::new(law, given.into());
    let ends = scope.term_of(&policy.ends, &Type::Date)?;
    Ok(DeadlinePolicy { about: finish(scope, &policy.about)?, default: policy.default, ends })
}

/// Checks the clauses that every provision has, once `scope` holds its variables.
pub fn finish(mut scope: Scope, about: &About) -> Result<Provision> {
    let law = scope.law;
    let part = &law.parts[about.name.at.part()];
    let anchors = about.anchors.iter().map(|anchor| source(law, anchor)).collect::<Result<_>>()?;
    let edition = |name| Ok(part.editions[position("edition", name, part.editions.iter().map(|(name, _)| name))?].1);
    let editions: Vec<Span> = match (about.editions.is_empty(), part.editions.is_empty()) {
        (false, _) => about.editions.iter().map(edition).collect::<Result<_>>()?,
        (true, false) => part.editions.iter().map(|(_, span)| *span).collect(),
        (true, true) => vec![Span::default()],
    };
    let calendars = law.calendars.iter().map(|calendar| &calendar.about.name);
    let calendar = about.calendar.as_ref().map(|name| position("calendar", name, calendars)).transpose()?;

    let provisos = about.provisos.iter().map(|proviso| scope.proviso(proviso)).collect::<Result<_>>()?;
    let variables = scope.finish()?;
    placeholders(&about.label, &variables)?;
    Ok(Provision {
        name: about.name.text.clone(),
        at: about.name.at.clone(),
        label: about.label.clone(),
        anchors,
        spans: editions.into_iter().map(|span| span.clip(about.span)).filter(|span| !span.is_empty()).collect(),
        month_end: month_end(&about.month_end)?.or(part.month_end),
        calendar: calendar.or(part.calendar),
        provisos,
        variables,
        written: about.written.clone(),
    })
}

/// Lists of conditions whose own variables mean nothing outside them.
fn exceptions(scope: &mut Scope, all: &[Vec<syntax::Condition>]) -> Result<Vec<Vec<Condition>>> {
    all.iter().map(|exception| scope.local(|scope| scope.conditions(exception))).collect()
}

/// One of the provision's own package, or else one that goes by its package's name.
fn source(law: &Law, anchor: &Name) -> Result<usize> {
    let own = anchor_in(law, anchor.at.part(), anchor);
    let known = law.sources.iter().map(|source| &source.anchor);
    known.clone().position(|known| *known == own).map_or_else(|| position("source", anchor, known), Ok)
}
