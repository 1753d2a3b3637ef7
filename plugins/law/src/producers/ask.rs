//! `law_ask` in its six kinds.

use answerd_law_ask::wording::capitalize;
use answerd_law_ask::{AskRequest, Case, Checked, Ground, Kind, Language, Query, Question, Truth, Value, Vocabulary};
use answerd_plugin::abi::COMPUTED;
use answerd_plugin::view::Step;
use answerd_plugin::{Refusal, Reply, Result};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::candidates::Candidate;
use super::duties::{self, Duties};
use super::formula::{Calculated, Formula};
use super::inquiry::Computed;
use super::{Answered, Inquiry, MISSING_REGION};
use crate::eval::{Basis, Evaluation, Flow, Frame, Halt};
use crate::explain::{Explanation, Grounds};
use crate::model::{DeadlinePolicy, Law, Pattern};
use crate::views;
use crate::words::Words;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    kind: Kind,
    legal_time: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    truth_status: Option<Truth>,
    /// For collect, the values; for why_not, the candidate rules; for deadline, the date; for calc, the value; for
    /// positions, the duties.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Json>,
    #[serde(flatten)]
    pub explanation: Explanation,
}

/// Whether the query and the case are the request itself, or its fields `query` and `case`.
#[derive(Clone, Copy, PartialEq)]
pub enum Fields {
    Flat,
    Nested,
}

/// A question that the package accepts.
enum Asked {
    Truth(Ground),
    WhyNot(Ground),
    Values(Pattern),
    Deadline { start: Date, period: Value, policy: Option<usize> },
    Calc(Box<Formula>),
    Positions,
}

/// What one kind found.
pub enum Found<'a> {
    Truth(Decided),
    Values(Collected),
    Deadline(Counted<'a>),
    Calc(Calculated<'a>),
    Positions(Duties),
}

pub struct Decided {
    pub goal: Ground,
    pub truth: Truth,
    /// The value that a single-valued relation has instead.
    pub other_value: Option<Ground>,
    /// The case itself states it, or its opposite.
    pub is_given: bool,
    /// The package covers the date of law.
    pub is_covered: bool,
    /// Each rule that could decide it, when that was asked or is what explains it.
    pub candidates: Vec<Candidate>,
}

pub struct Collected {
    pub goal: Pattern,
    pub established: Vec<Ground>,
    pub is_given: bool,
    /// Some value is left out for being in conflict, or in doubt because of one.
    pub has_disputed: bool,
    pub has_conflict: bool,
}

pub struct Counted<'a> {
    pub policy: &'a DeadlinePolicy,
    pub frame: Frame<'a>,
    pub start: Date,
    pub period: Value,
    pub end: Date,
}

pub fn law_ask(law: &Law, request: AskRequest) -> Answered<Finding> {
    ask(law, &request.query, &request.case, request.language, Fields::Flat)
}

pub fn ask(law: &Law, query: &Query, case: &Case, language: Language, fields: Fields) -> Answered<Finding> {
    let within = |field: &'static str| {
        move |refusal: Refusal| if fields == Fields::Flat { refusal } else { refusal.within(field) }
    };
    let question = query.check(law).map_err(within("query"))?;
    let checked = case.check(law).map_err(within("case"))?;
    let policy = named_policy(law, case).map_err(within("case"))?;
    let asked = Asked::new(law, question, policy).map_err(within("query"))?;
    let mut inquiry = Inquiry::of_case(law, language, case, &checked).map_err(within("case"))?;
    asked.complete(&mut inquiry).map_err(within("case"))?;

    let reply = inquiry.answer(|inquiry, setting| {
        let words = inquiry.words;
        let mut evaluation = Evaluation::new(law, checked.legal_time, &checked.facts, setting);
        let (found, grounds) = asked.find(&mut evaluation, words, &checked)?;
        let explanation = grounds.explain(&evaluation, words)?;
        let view = views::ask::draft(&found, &explanation, words).finish(inquiry);

        let truth_status = if let Found::Truth(decided) = &found { Some(decided.truth) } else { None };
        let value = found.value(query.kind, law);
        let legal_time = checked.legal_time.to_string();
        Ok(Finding { kind: query.kind, legal_time, truth_status, value, explanation }.into_reply().view(view))
    });
    Ok(as_undetermined(reply, query.kind))
}

/// A question that can be undetermined is so when it lacks the region, as when it lacks a fact.
fn as_undetermined(reply: Reply<Computed<Finding>>, kind: Kind) -> Reply<Computed<Finding>> {
    if reply.fields().get("evaluationStatus").is_none_or(|status| status != MISSING_REGION) {
        return reply;
    }
    let reply = reply.answer("missing", [json!({"predicate": "context.region", "args": [], "text": "context.region"})]);
    match kind {
        Kind::Truth | Kind::WhyNot => reply.status(COMPUTED).answer("truthStatus", Truth::Neither),
        Kind::Collect => reply.status(COMPUTED).answer("value", json!([])),
        Kind::Deadline | Kind::Calc | Kind::Positions => reply,
    }
}

fn named_policy(law: &Law, case: &Case) -> Result<Option<usize>> {
    let Some(name) = case.context.as_ref().and_then(|context| context.deadline_policy.as_deref()) else {
        return Ok(None);
    };
    let names = law.deadline_policies.iter().map(|known| &*known.about.name);
    names.clone().position(|known| known == name).map(Some).ok_or_else(|| {
        let refusal = Refusal::fact(format!("the package has no deadline policy {name:?}"));
        refusal.at("context.deadlinePolicy").suggest(name, names)
    })
}

impl Asked {
    fn new(law: &Law, question: Question, policy: Option<usize>) -> Result<Self> {
        Ok(match question {
            Question::Truth(goal) => Self::Truth(goal),
            Question::WhyNot(goal) => Self::WhyNot(goal),
            Question::Collect { relation, args, .. } => Self::Values(Pattern { relation, args }),
            Question::Deadline { date, days, unit } => Self::Deadline {
                start: date,
                period: Value::Amount(i64::from(days).into(), unit.name().into()),
                policy,
            },
            Question::Calc(term) => Self::Calc(Formula::read(law, term)?.into()),
            Question::Positions => Self::Positions,
        })
    }

    /// Checks its parties against the case's, and adds what it states beside the facts.
    fn complete(&self, inquiry: &mut Inquiry) -> Result<()> {
        let words = inquiry.words;
        let parameters = |relation| &words.law.signature(relation).parameters;
        match self {
            Self::Truth(goal) | Self::WhyNot(goal) => {
                inquiry.check_parties(parameters(goal.relation), goal.args.iter().map(Some))?
            }
            Self::Values(goal) => {
                inquiry.check_parties(parameters(goal.relation), goal.args.iter().map(Option::as_ref))?
            }
            Self::Deadline { start, period, .. } => {
                inquiry.stated.push(words.language.period_asked(&words.language.value(period), start));
            }
            Self::Calc(formula) => {
                // No law gives the result, so it is under that of no date.
                inquiry.dates.clear();
                inquiry.stated.push(Step::new(capitalize(&formula.in_words(words))));
            }
            Self::Positions => {}
        }
        Ok(())
    }

    fn find<'a>(&'a self, evaluation: &mut Evaluation<'a>, words: Words, case: &Checked) -> Flow<(Found<'a>, Grounds)> {
        let mut grounds = Grounds::default();
        let found = match self {
            Self::Truth(goal) => Found::Truth(decide(evaluation, words, goal, false, &mut grounds)?),
            Self::WhyNot(goal) => Found::Truth(decide(evaluation, words, goal, true, &mut grounds)?),
            Self::Values(goal) => Found::Values(collect(evaluation, goal, &mut grounds)?),
            Self::Deadline { start, period, policy } => {
                Found::Deadline(count(evaluation, words, *start, period, *policy, &mut grounds)?)
            }
            Self::Calc(formula) => {
                let (calculated, days) = evaluation.special_days(|| formula.calculate(evaluation));
                grounds.cited.special_days.extend(days);
                Found::Calc(calculated?)
            }
            Self::Positions => {
                let positions = evaluation.positions(|_| true)?;
                if positions.is_empty() {
                    duties::add_unraised(evaluation, &case.facts, |_| true, &mut grounds)?;
                }
                Found::Positions(Duties::of(evaluation, words, &positions, case.decision_day, &mut grounds)?)
            }
        };
        Ok((found, grounds))
    }
}

fn decide(
    evaluation: &mut Evaluation,
    words: Words,
    goal: &Ground,
    lists_rules: bool,
    grounds: &mut Grounds,
) -> Flow<Decided> {
    let law = evaluation.law;
    evaluation.derive([goal.relation])?;
    let (truth, basis) = evaluation.truth(goal)?;
    grounds.basis = basis;
    grounds.cited.topics.insert(law.signature(goal.relation).name.clone());
    if truth == Truth::Neither {
        grounds.add_missing(evaluation, &goal.into())?;
    }

    let rivals = evaluation.rivals(goal.relation, &goal.args).iter().map(|&atom| &evaluation.atoms[atom]);
    let bearing = rivals.filter(|atom| atom.statement.args == goal.args || !atom.statement.negated);
    let other_value = bearing.clone().find(|it| it.established && it.statement.args != goal.args);
    let is_false_for_want_of_rule = truth == Truth::FalseOnly && bearing.clone().all(|atom| !atom.stands);
    let mut candidates = Vec::new();
    if lists_rules || is_false_for_want_of_rule {
        for (index, _) in law.rules_for(goal.relation, evaluation.legal_time) {
            candidates.extend(Candidate::of(evaluation, words, index, &goal.into(), grounds)?);
        }
    }

    Ok(Decided {
        goal: goal.clone(),
        truth,
        other_value: other_value.map(|atom| atom.statement.clone()),
        is_given: bearing.clone().any(|atom| atom.is_stated()),
        is_covered: law.covers(evaluation.legal_time),
        candidates,
    })
}

fn collect(evaluation: &mut Evaluation, goal: &Pattern, grounds: &mut Grounds) -> Flow<Collected> {
    evaluation.derive([goal.relation])?;
    let established = evaluation.established(goal.relation, &goal.args);
    let disputed = evaluation.disputed(goal.relation, &goal.args);
    grounds.basis = Basis::of_atoms([&established[..], &disputed].concat());
    grounds.cited.topics.insert(evaluation.law.signature(goal.relation).name.clone());
    if grounds.basis.atoms.is_empty() {
        grounds.add_missing(evaluation, goal)?;
    }

    let atom = |id: &usize| &evaluation.atoms[*id];
    Ok(Collected {
        goal: goal.clone(),
        established: established.iter().map(|id| atom(id).statement.clone()).collect(),
        is_given: established.iter().any(|id| atom(id).is_stated()),
        has_disputed: !disputed.is_empty(),
        has_conflict: disputed.iter().any(|&id| evaluation.is_in_conflict(id)),
    })
}

fn count<'a>(
    evaluation: &Evaluation<'a>,
    words: Words,
    start: Date,
    period: &Value,
    named: Option<usize>,
    grounds: &mut Grounds,
) -> Flow<Counted<'a>> {
    let policy = policy_in_force(evaluation.law, named, evaluation.legal_time)?;
    let frame = Frame::given(&policy.about, [Some(Value::Date(start)), Some(period.clone())]);
    let (end, days) = evaluation.special_days(|| evaluation.date(&policy.ends, &frame));
    let end = end?.expect("both variables of a policy are bound");

    grounds.cited.special_days.extend(days);
    grounds.provisos.say(evaluation, words, &frame, named.is_none())?;
    grounds.cite(&policy.about);
    if let Some(calendar) = policy.about.calendar {
        grounds.cite(&evaluation.law.calendars[calendar].about);
    }
    Ok(Counted { policy, frame, start, period: period.clone(), end })
}

fn policy_in_force(law: &Law, named: Option<usize>, date: Date) -> Flow<&DeadlinePolicy> {
    let all = &law.deadline_policies;
    let chosen =
        named.map_or_else(|| all.iter().find(|policy| policy.default || all.len() == 1), |index| all.get(index));
    chosen.filter(|policy| policy.about.is_in_force(date)).ok_or_else(|| {
        let in_force = all.iter().filter(|policy| policy.about.is_in_force(date));
        let message = match &in_force.map(|policy| &*policy.about.name).collect::<Vec<_>>()[..] {
            [] => format!("the package does not say how periods are counted on {date}"),
            names => format!("set context.deadlinePolicy to one of {}", names.join(", ")),
        };
        Halt { status: "MISSING_POLICY", message }
    })
}

impl Found<'_> {
    fn value(&self, kind: Kind, law: &Law) -> Option<Json> {
        match self {
            Self::Truth(decided) => (kind == Kind::WhyNot).then(|| json!(decided.candidates)),
            Self::Values(Collected { goal, established, .. }) => {
                let free = goal.args.iter().position(Option::is_none)?;
                let kind = law.relations[goal.relation].kind(free);
                Some(established.iter().map(|statement| kind.write(&statement.args[free])).collect())
            }
            Self::Deadline(counted) => Some(counted.end.to_string().into()),
            Self::Calc(calculated) => Some(calculated.written()),
            Self::Positions(duties) => Some(json!(duties.reports)),
        }
    }
}

impl Finding {
    fn into_reply(self) -> Reply<Self> {
        let rules = self.explanation.rules();
        let truth = self.truth_status;
        let value = self.value.clone();
        let unstated = self.explanation.unstated();

        let mut reply = unstated.add_to(Reply::new(self)).answer("rules", rules);
        if let Some(truth) = truth {
            reply = reply.answer("truthStatus", truth);
        }
        if let Some(value) = value {
            reply = reply.answer("value", value);
        }
        reply
    }
}
