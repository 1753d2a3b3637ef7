//! The cases that `law_finit` tries: every combination of some ranges of values.

use answerd_law_ask::{Argument, Ground, Parameter, Type, Value, Vocabulary, find_relation};
use answerd_plugin::{Refusal, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::finit::{Claim, MOST_CASES, Request};
use crate::check::{self, Scope};
use crate::model::{Condition, Law, Pattern, Provision};
use crate::syntax;

/// Either values, or from and to with both ends included.
#[derive(Deserialize, JsonSchema)]
pub struct Range {
    name: String,
    values: Option<Vec<Argument>>,
    from: Option<Argument>,
    to: Option<Argument>,
    /// Of the same type as from, or a number of days for dates. The default is 1.
    step: Option<Argument>,
}

/// A fact or the property's statement, with the range that fills each open argument.
pub struct Template {
    pub pattern: Pattern,
    pub negated: bool,
    pub ranges: Vec<Option<usize>>,
}

/// The cases of a request, checked.
pub struct Space {
    pub facts: Vec<Template>,
    pub goal: Template,
    pub values: Vec<Vec<Value>>,
    pub about: Provision,
    pub claim: Claim,
    pub when: Vec<Condition>,
}

impl Space {
    pub fn new(law: &Law, request: &Request) -> Result<Self> {
        let mut kinds = vec![None; request.ranges.len()];
        let mut template = |predicate: &str, args: &[Argument], negated| {
            Template::new(law, &request.ranges, &mut kinds, predicate, args, negated)
        };
        let mut facts = Vec::new();
        for (index, fact) in request.facts.iter().enumerate() {
            if fact.provenance.is_some() {
                return Err(Refusal::new("these cases are made up, so their facts have no provenance")
                    .at(format!("facts[{index}].provenance")));
            }
            facts.push(
                template(&fact.predicate, &fact.args, fact.negated)
                    .map_err(|refusal| refusal.within(format!("facts[{index}]")))?,
            );
        }
        let goal = template(&request.property.predicate, &request.property.args, false)
            .map_err(|refusal| refusal.within("property"))?;

        let mut variables = Vec::new();
        let mut values = Vec::new();
        for (index, (range, kind)) in request.ranges.iter().zip(kinds).enumerate() {
            let own = |refusal: Refusal| refusal.within(format!("ranges[{index}]"));
            let kind = kind.ok_or_else(|| {
                own(Refusal::new(format!("no fact uses \"?{}\", or two ranges have that name", range.name)).at("name"))
            })?;
            values.push(range.values(&kind).map_err(own)?);
            variables.push(Parameter::new(range.name.as_str(), kind));
        }

        let when =
            request.property.when.as_deref().map(|text| syntax::parse_conditions("property.when", text)).transpose()?;
        let when = Scope::new(law, variables.clone()).tests(&when.unwrap_or_default())?;
        let at = check::header(&law.declarations, 0)?.name.at.clone();
        let about = Provision::ad_hoc(law, "property.when", at, variables);
        let space = Self { facts, goal, values, about, claim: request.property.holds, when };
        space.check_ranges(law)?;
        Ok(space)
    }

    /// How many cases there are.
    pub fn size(&self) -> usize {
        self.values.iter().fold(1, |total, values| total.saturating_mul(values.len()))
    }

    /// The value of each range in one case.
    pub fn case(&self, mut number: usize) -> Vec<Value> {
        let pick = |values: &Vec<Value>| {
            let value = values[number % values.len()].clone();
            number /= values.len();
            value
        };
        let mut case: Vec<_> = self.values.iter().rev().map(pick).collect();
        case.reverse();
        case
    }

    /// A range must stay within that of each parameter that it fills.
    fn check_ranges(&self, law: &Law) -> Result<()> {
        for fact in &self.facts {
            for (parameter, range) in law.signature(fact.pattern.relation).parameters.iter().zip(&fact.ranges) {
                let Some(range) = *range else { continue };
                let checked = self.values[range].iter().try_for_each(|value| parameter.check_range(value));
                checked.map_err(|refusal| refusal.at(format!("ranges[{range}]")))?;
            }
        }
        Ok(())
    }
}

impl Template {
    /// Notes in `kinds` the type that each range must have.
    fn new(
        law: &Law,
        ranges: &[Range],
        kinds: &mut [Option<Type>],
        predicate: &str,
        args: &[Argument],
        negated: bool,
    ) -> Result<Self> {
        let relation = find_relation(law, predicate)?;
        let pattern = Pattern { relation, args: law.signature(relation).read_pattern(args)? };
        let mut range_of = |position: usize, name: &str| {
            let refuse =
                |problem: &str| Refusal::fact(format!("\"?{name}\" {problem}")).at(format!("args[{position}]"));
            let names = ranges.iter().map(|range| &*range.name);
            let range = names
                .clone()
                .position(|known| known == name)
                .ok_or_else(|| refuse("names no range").suggest(name, names))?;
            let kind = law.relations[relation].kind(position);
            if kinds[range].get_or_insert_with(|| kind.clone()) == kind {
                Ok(range)
            } else {
                Err(refuse("stands for values of two types"))
            }
        };
        let ranges = args
            .iter()
            .enumerate()
            .map(|(position, it)| it.variable().map(|name| range_of(position, name)).transpose());
        Ok(Self { pattern, negated, ranges: ranges.collect::<Result<_>>()? })
    }

    pub fn fill(&self, values: &[Value]) -> Ground {
        let args = self
            .pattern
            .args
            .iter()
            .zip(&self.ranges)
            .filter_map(|(fixed, range)| fixed.clone().or(range.map(|it| values[it].clone())));
        Ground { relation: self.pattern.relation, negated: self.negated, args: args.collect() }
    }
}

impl Range {
    fn values(&self, kind: &Type) -> Result<Vec<Value>> {
        let read =
            |kind: &Type, argument: &Argument, field: &str| kind.read(&argument.0).map_err(|refusal| refusal.at(field));
        let values: Vec<_> = match (&self.values, &self.from, &self.to) {
            (Some(values), None, None) if self.step.is_none() => {
                values.iter().map(|value| read(kind, value, "values")).collect::<Result<_>>()?
            }
            (None, Some(from), Some(to)) => {
                let from = read(kind, from, "from")?;
                let to = read(kind, to, "to")?;
                let step = self
                    .step
                    .as_ref()
                    .map(|step| read(if *kind == Type::Date { &Type::Natural } else { kind }, step, "step"))
                    .transpose()?;
                let step = match (step.unwrap_or(1.into()), &from, &to) {
                    (_, Value::Boolean(_) | Value::Text(_), _) => {
                        return Err(Refusal::new(format!("{kind} has no order; list its values")).at("from"));
                    }
                    (_, Value::Amount(_, a), Value::Amount(_, b)) if a != b => {
                        return Err(Refusal::new("from and to need one unit").at("to"));
                    }
                    (Value::Amount(_, a), Value::Amount(_, b), _) if a != *b => {
                        return Err(Refusal::new("the step needs the unit of from and to").at("step"));
                    }
                    (Value::Number(step) | Value::Amount(step, _), ..) if step > 0.into() => step,
                    _ => return Err(Refusal::new("the step must be above zero").at("step")),
                };

                let next = |value: &Value| match value {
                    Value::Number(size) => size.plus(step).map(Value::Number),
                    Value::Amount(size, unit) => Some(Value::Amount(size.plus(step)?, unit.clone())),
                    Value::Date(date) => date
                        .checked_add(jiff::SignedDuration::from_secs(step.integer()?.checked_mul(86_400)?))
                        .ok()
                        .map(Value::Date),
                    _ => None,
                };
                std::iter::successors(Some(from), next)
                    .take_while(|value| *value <= to)
                    .take(MOST_CASES as usize + 1)
                    .collect()
            }
            _ => return Err(Refusal::new("a range has either values, or from and to").at("values")),
        };

        match values.len() {
            0 => Err(Refusal::new("this range is empty").at("name")),
            length if length > MOST_CASES as usize => {
                Err(Refusal::new(format!("a range may have at most {MOST_CASES} values")).at("to"))
            }
            _ => Ok(values),
        }
    }
}
