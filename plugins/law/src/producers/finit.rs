//! `law_finit`: a property checked over every case in finite ranges.

use std::collections::BTreeMap;

use answerd_law_ask::wording::capitalize;
use answerd_law_ask::{
    Argument, Fact, Ground, Language, Parameter, Truth, Type, Value, Vocabulary, find_relation, read_date,
};
use answerd_plugin::view::{Mark, Step, View};
use answerd_plugin::{Refusal, Reply, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answered, compute, count, dated, search_status, verdict};
use crate::check::Scope;
use crate::eval::{Evaluation, Frame};
use crate::explain::{Grounds, ProofStep, Words};
use crate::model::{Condition, Law, Pattern, Provision};
use crate::syntax;

const MOST_CASES: u32 = 200_000;

/// Checks a property over every combination of finite ranges of facts.
///
/// answer.value is HOLDS (in all cases), FAILS (with the first counterexample) or INCOMPLETE (a limit was reached, so
/// nothing is claimed).
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// The date whose law applies, as YYYY-MM-DD.
    legal_time: String,
    /// The facts of each case. An argument "?name" takes each value of that range in turn.
    facts: Vec<Fact>,
    /// The first range changes most slowly.
    #[schemars(length(min = 1, max = 16))]
    ranges: Vec<Range>,
    property: Property,
    /// The most cases to try. The default is 100000.
    #[schemars(range(min = 1, max = MOST_CASES))]
    max_cases: Option<u32>,
}

/// Either values, or from and to with both ends included.
#[derive(Deserialize, JsonSchema)]
struct Range {
    name: String,
    values: Option<Vec<Argument>>,
    from: Option<Argument>,
    to: Option<Argument>,
    /// Of the same type as from, or a number of days for dates. The default is 1.
    step: Option<Argument>,
}

#[derive(Deserialize, JsonSchema)]
struct Property {
    /// Comparisons over the ranges' names, such as "minutes >= 60". Other cases pass.
    when: Option<String>,
    predicate: String,
    args: Vec<Argument>,
    /// always: it is TRUE_ONLY. never: nothing establishes it. decided: it is TRUE_ONLY or FALSE_ONLY, so the rules
    /// have no gap and no conflict.
    holds: Claim,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Claim {
    Always,
    Never,
    Decided,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Checked {
    /// The cases tried.
    cases: usize,
    /// Those of them that `when` selects.
    applicable: usize,
    /// Those of the applicable on which the rules are silent.
    undetermined: usize,
    /// Whether every case was tried.
    exhaustive: bool,
    counterexample: Option<Counterexample>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Counterexample {
    values: BTreeMap<String, serde_json::Value>,
    truth_status: Truth,
}

#[derive(Serialize, JsonSchema)]
pub struct Finit {
    #[serde(flatten)]
    checked: Checked,
    /// Of the counterexample.
    proof: Vec<ProofStep>,
}

/// A fact or the property's statement, with the range that fills each open argument.
struct Template {
    pattern: Pattern,
    negated: bool,
    ranges: Vec<Option<usize>>,
}

/// The cases of a request, checked.
struct Space {
    facts: Vec<Template>,
    goal: Template,
    values: Vec<Vec<Value>>,
    about: Provision,
    when: Vec<Condition>,
}

pub fn law_finit(law: &Law, request: Request) -> Answered<Finit> {
    let (date, space, claim) =
        (read_date(&request.legal_time, "legalTime")?, Space::new(law, &request)?, request.property.holds);
    let most = request.max_cases.unwrap_or(100_000) as usize;
    compute(law, Language::En, |budget| {
        let words = Words::english(law);
        let total = space.values.iter().fold(1usize, |total, values| total.saturating_mul(values.len()));
        let mut checked = Checked { cases: 0, applicable: 0, undetermined: 0, exhaustive: false, counterexample: None };
        let mut shown = None;
        while checked.cases < total.min(most) && shown.is_none() {
            let values = space.case(checked.cases);
            let facts: Vec<_> = space.facts.iter().map(|fact| fact.fill(&values)).collect();
            let (goal, mut evaluation) = (space.goal.fill(&values), Evaluation::new(law, date, &facts, budget));
            let mut frame = Frame::given(&space.about, values.iter().cloned().map(Some));
            let selected = evaluation.solve(&space.when, &mut frame, &mut |_| Ok(true));
            match selected.and_then(|selected| selected.then(|| evaluation.derive([goal.relation])).transpose()) {
                Err(halt) if halt.is_limit() => break,
                Err(halt) => return Err(halt.into()),
                Ok(None) => {}
                Ok(Some(())) => {
                    let (truth, involved) = evaluation.truth(&goal);
                    checked.applicable += 1;
                    checked.undetermined += usize::from(truth == Truth::Neither);
                    if !claim.allows(truth) {
                        let named = space.about.variables.iter().zip(&values);
                        let values =
                            named.map(|(range, value)| (range.name.to_string(), range.kind.write(value))).collect();
                        checked.counterexample = Some(Counterexample { values, truth_status: truth });
                        let explanation = Grounds::of(involved).explain(&evaluation, words)?;
                        shown =
                            Some((explanation.reasoning(&evaluation, words), explanation, facts.clone(), goal, truth));
                    }
                }
            }
            checked.cases += 1;
        }
        checked.exhaustive = checked.cases == total;

        let property = space.property(words, claim);
        let (value, mut view) = match (&shown, checked.exhaustive) {
            (Some(_), _) => ("FAILS", verdict(format!("The property fails. It claimed: {property}."), Mark::No)),
            (None, true) => ("HOLDS", checked.holds(&property)),
            (None, false) => (
                "INCOMPLETE",
                verdict(
                    format!(
                        "The search stopped after {}, so this is not decided: {property}.",
                        count(checked.cases, "case")
                    ),
                    Mark::Unknown,
                ),
            ),
        };
        view = view.text(Language::En.law_as_of(date));
        if value == "HOLDS" && checked.applicable == 0 {
            view = view.notice("VACUOUS", "No case meets the property's `when`, so it holds without saying anything.");
        } else if value == "HOLDS" && checked.undetermined > 0 {
            view = view.notice(
                "UNDETERMINED_CASES",
                format!("In {} the rules conclude nothing either way.", count(checked.undetermined, "case")),
            );
        }
        let mut proof = Vec::new();
        if let Some((reasoning, explanation, facts, goal, truth)) = shown {
            let outcome = Step::new(Language::En.verdict(truth, &words.ground(&goal))).mark(Mark::from(truth));
            let steps = facts.iter().map(|fact| Step::new(capitalize(&words.ground(fact)))).chain([outcome]).collect();
            view =
                explanation.sources(view.checklist("The counterexample", steps).steps("Reasoning", reasoning), words);
            proof = explanation.proof;
        }
        let view = dated(view, law, date).facts(space.claims(words));
        let reply = Reply::new(Finit { checked: checked.clone(), proof }).status(search_status(value != "INCOMPLETE"));
        let reply =
            reply.answer("value", value).answer("cases", checked.cases).answer("exhaustive", checked.exhaustive);
        Ok(reply.answer("counterexample", checked.counterexample).view(view))
    })
}

impl Checked {
    /// The verdict of a whole search without a counterexample, which is worth only as much as the rules had to say.
    fn holds(&self, property: &str) -> View {
        let scope = match (self.applicable, self.undetermined) {
            (0, _) => "only because no case meets its condition".to_owned(),
            (all, open) if open == all => {
                format!("only because the rules conclude nothing in any of its {}", count(all, "case"))
            }
            (all, _) if all == self.cases => format!("in all {}", count(all, "case")),
            (some, _) => format!("in all {} that it is about, of {}", count(some, "case"), self.cases),
        };
        let mark = if self.undetermined == self.applicable { Mark::Unknown } else { Mark::Yes };
        verdict(format!("The property holds {scope}: {property}."), mark)
    }
}

impl Claim {
    fn allows(self, truth: Truth) -> bool {
        match self {
            Self::Always => truth == Truth::TrueOnly,
            Self::Never => matches!(truth, Truth::FalseOnly | Truth::Neither),
            Self::Decided => matches!(truth, Truth::TrueOnly | Truth::FalseOnly),
        }
    }
}

impl Space {
    fn new(law: &Law, request: &Request) -> Result<Self> {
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
        let (mut variables, mut values) = (Vec::new(), Vec::new());
        for (index, (range, kind)) in request.ranges.iter().zip(kinds).enumerate() {
            let own = |refusal: Refusal| refusal.within(format!("ranges[{index}]"));
            let kind = kind.ok_or_else(|| {
                own(Refusal::new(format!("no fact uses \"?{}\", or two ranges have that name", range.name)).at("name"))
            })?;
            values.push(range.values(&kind).map_err(own)?);
            variables.push(Parameter { name: range.name.as_str().into(), kind });
        }
        let when =
            request.property.when.as_deref().map(|text| syntax::parse_conditions("property.when", text)).transpose()?;
        let when = Scope::new(law, variables.clone()).tests(&when.unwrap_or_default())?;
        let at = crate::check::header(&law.declarations)?.name.at.clone();
        Ok(Self { facts, goal, values, about: Provision::ad_hoc(law, "property.when", at, variables), when })
    }

    fn case(&self, mut number: usize) -> Vec<Value> {
        let pick = |values: &Vec<Value>| {
            let value = values[number % values.len()].clone();
            number /= values.len();
            value
        };
        let mut case: Vec<_> = self.values.iter().rev().map(pick).collect();
        case.reverse();
        case
    }

    fn property(&self, words: Words, claim: Claim) -> String {
        let when = words.conditions(&self.when, &Frame::new(&self.about));
        let claim = match claim {
            Claim::Always => "it always follows that",
            Claim::Never => "it never follows that",
            Claim::Decided => "the rules always decide whether",
        };
        format!(
            "{}{claim} {}",
            if when.is_empty() { when } else { format!("when {when}, ") },
            words.pattern(&self.goal.pattern, false)
        )
    }

    fn claims(&self, words: Words) -> Vec<Step> {
        let claim = |fact: &Template| {
            let ranges = fact.ranges.iter().flatten().map(|&range| {
                let (values, value) = (&self.values[range], |value| words.language.value(value));
                let shown = match &values[..] {
                    [first, _, _, _, .., last] => {
                        format!("{} values from {} to {}", values.len(), value(first), value(last))
                    }
                    few => few.iter().map(value).collect::<Vec<_>>().join(", "),
                };
                format!("{}: {shown}", self.about.variables[range].name)
            });
            Step::new(capitalize(&words.pattern(&fact.pattern, fact.negated)))
                .note(ranges.collect::<Vec<_>>().join(" · "))
        };
        words.language.shorten(self.facts.iter().map(claim), self.facts.len())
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

    fn fill(&self, values: &[Value]) -> Ground {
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
                let (from, to) = (read(kind, from, "from")?, read(kind, to, "to")?);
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
