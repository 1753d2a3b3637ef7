//! Rules, duties, procedures, the calendar and deadline policies.

use std::rc::Rc;

use answerd_law_ask::{Parameter, Type};
use answerd_plugin::Result;
use jiff::civil::Weekday;

use super::vocabulary::{placeholders, signature};
use super::{Scope, distinct, one_of, position, provision};
use crate::model::{
    Calendar, DeadlinePolicy, Duty, Law, Procedure, Provision, Rule, StepDeadline, Term, Transition, Window,
};
use crate::syntax::{self, About};

pub fn rule(law: &Law, rule: &syntax::Rule) -> Result<Rule> {
    let name = &rule.about.name;
    if !rule.defeasible && !rule.exceptions.is_empty() {
        return Err(name.at.error("a rule with `unless` is not strict; write `then normally …`"));
    }
    let mut scope = Scope::new(law, Vec::new());
    let conditions = scope.conditions(&rule.conditions)?;
    let conclusion = scope.literal(&rule.conclusion, false)?;
    let deciders = scope.tests(&rule.deciders)?;
    let exceptions = rule
        .exceptions
        .iter()
        .map(|exception| scope.local(|scope| scope.conditions(exception)))
        .collect::<Result<_>>()?;
    let (about, defeasible) = (finish(scope, &rule.about)?, rule.defeasible);
    Ok(Rule {
        about,
        conditions,
        conclusion,
        deciders,
        exceptions,
        defeasible,
        overrides: rule.overrides.clone(),
        recursive: Vec::new(),
    })
}

pub fn duty(law: &Law, duty: &syntax::Duty) -> Result<Duty> {
    distinct("party", &duty.parties)?;
    let mut scope = Scope::new(law, Vec::new());
    let conditions = scope.conditions(&duty.conditions)?;
    let parties = duty.parties.iter().map(|party| Ok(scope.read(party)?.0)).collect::<Result<_>>()?;
    let breaches =
        duty.breaches.iter().map(|breach| scope.local(|scope| scope.conditions(breach))).collect::<Result<_>>()?;
    let mut window = None;
    if let Some(written) = &duty.window {
        let mut end =
            |end: &Option<syntax::Expression>| end.as_ref().map(|end| scope.term_of(end, &Type::Date)).transpose();
        let (from, until) = (end(&written.from)?, end(&written.until)?);
        if duty.requires.negated || scope.read(&written.day).is_ok() {
            return Err(written
                .day
                .at
                .error("`on` takes a new name for the day of an act that `requires` states without `not`"));
        }
        window = Some(Window { day: scope.bind(&written.day, Type::Date), from, until });
    }
    let requires = scope.literal(&duty.requires, false)?;
    if let Some((window, written)) = window.as_ref().zip(duty.window.as_ref())
        && !requires.args.iter().any(|argument| matches!(argument, Term::Variable(slot) if *slot == window.day))
    {
        return Err(written
            .day
            .at
            .error(format!("`{}` must be an argument of what the duty requires", written.day.text)));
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
    let dates = events.iter().map(|event| Parameter { name: event.clone(), kind: Type::Date });
    let given: Vec<_> = signature.parameters.iter().cloned().chain(dates).collect();
    let step = |step: &syntax::Transition| {
        let mut scope = Scope::new(law, given.clone());
        let conditions = scope.conditions(&step.conditions)?;
        let from = step.from.iter().map(|name| position("state", name, states.iter())).collect::<Result<_>>()?;
        let (event, to) =
            (position("step", &step.about.name, events.iter())?, position("state", &step.to, states.iter())?);
        Ok(Transition { about: finish(scope, &step.about)?, event, from, to, conditions })
    };
    let deadline = |deadline: &syntax::StepDeadline| {
        let mut scope = Scope::new(law, given.clone());
        let (event, until) =
            (position("step", &deadline.step, events.iter())?, scope.term_of(&deadline.until, &Type::Date)?);
        let mut about = finish(scope, &deadline.about)?;
        about.month_end = super::month_end(&deadline.about.month_end)?.or(provision(law, &procedure.about)?.month_end);
        Ok(StepDeadline { about, event, until })
    };
    let steps = procedure.steps.iter().map(step).collect::<Result<_>>()?;
    let deadlines = procedure.deadlines.iter().map(deadline).collect::<Result<_>>()?;
    Ok(Procedure {
        about: finish(Scope::new(law, given), &procedure.about)?,
        signature,
        states,
        events,
        steps,
        deadlines,
    })
}

pub fn calendar(law: &Law, calendar: &syntax::Calendar) -> Result<Calendar> {
    let names = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    let weekdays: Vec<_> = names.into_iter().zip(Weekday::Monday.cycle_forward()).collect();
    let weekend = calendar.weekend.iter().map(|day| one_of("weekday", day, &weekdays)).collect::<Result<_>>()?;
    let mut scope = Scope::new(law, vec![Parameter { name: "year".into(), kind: Type::Integer }]);
    let holidays = calendar.holidays.iter().map(|(label, day)| Ok((label.clone(), scope.term_of(day, &Type::Date)?)));
    let holidays = holidays.collect::<Result<_>>()?;
    // Its dates say which days it knows, whatever the editions of the law.
    let about = Provision { spans: vec![calendar.about.span], ..finish(scope, &calendar.about)? };
    Ok(Calendar { about, weekend, holidays, workdays: calendar.workdays.clone() })
}

pub fn deadline_policy(law: &Law, policy: &syntax::DeadlinePolicy) -> Result<DeadlinePolicy> {
    let given =
        [("start", Type::Date), ("period", Type::Period)].map(|(name, kind)| Parameter { name: name.into(), kind });
    let mut scope = Scope::new(law, given.into());
    let ends = scope.term_of(&policy.ends, &Type::Date)?;
    Ok(DeadlinePolicy { about: finish(scope, &policy.about)?, default: policy.default, ends })
}

fn finish(scope: Scope, about: &About) -> Result<Provision> {
    let provision = provision(scope.law, about)?;
    let variables = scope.finish()?;
    placeholders(&about.label, &variables)?;
    Ok(Provision { variables, ..provision })
}
