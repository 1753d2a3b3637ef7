//! `law_ask` in its six kinds. The whole request is checked before the engine sees any of it.

use std::collections::BTreeSet;

use answerd_law_ask::{AskRequest, Query, Question, Truth};
use answerd_plugin::{Refusal, Reply, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::canon::{Canon, local};
use crate::evaluation::{Document, Evaluation, list};
use crate::needs;
use crate::package::Arxo;
use crate::views::{self, Inquiry};
use crate::words::Words;

/// A question in the engine's own form.
struct Asked<'a> {
    /// It ends the query's id.
    name: &'a str,
    /// The literal or the term that is asked about.
    subject: Value,
    query: Value,
}

pub fn law_ask(arxo: &Arxo, request: AskRequest) -> Result<Reply<Document>> {
    let loaded = arxo.loaded()?;
    let canon = &loaded.canon;
    let question = request.query.check(canon)?;
    let checked = request.case.check(canon)?;
    let Asked { name, subject, query } = Asked::new(canon, &question, &request.query)?;
    let evaluation = loaded.evaluate(&request.case, &checked, name, query, json!({}))?;

    let words = Words::new(canon, request.language);
    let truth = Truth::deserialize(&evaluation.result["truthStatus"]).ok();
    let inquiry = Inquiry { words, case: &request.case, checked: &checked, evaluation: &evaluation };
    let view = views::ask::view(inquiry, &question, &subject, truth);

    let value = value(&question, &evaluation, truth, words);
    let status = evaluation.status().to_owned();
    let issues = evaluation.issues.iter().filter(|issue| issue.code != "CONTEXT_FIELD_DEFAULTED");
    let codes: BTreeSet<_> = issues.map(|issue| issue.code.clone()).collect();

    let goal = subject["predicate"].as_str();
    let unstated = goal.map(|goal| needs::unstated(canon, goal, &checked, &evaluation)).unwrap_or_default();
    let is_open = truth.map_or(value.as_ref().is_none_or(|value| *value == json!([])), |truth| truth == Truth::Neither);
    let (mut needs, may_need) = if is_open { (unstated, Vec::new()) } else { (Vec::new(), unstated) };
    if status == "MISSING_POLICY" || codes.contains("MISSING_POLICY") {
        needs.insert(0, "context.deadlinePolicy");
    }

    let mut reply = Reply::new(evaluation.document).status(&status).answer("issues", codes).needing(&needs, &may_need);
    if let Some(truth) = truth {
        reply = reply.answer("truthStatus", truth);
    }
    if let Some(value) = value {
        reply = reply.answer("value", value);
    }
    Ok(reply.view(view).listing_notices())
}

impl<'a> Asked<'a> {
    fn new(canon: &'a Canon, question: &Question, written: &Query) -> Result<Self> {
        let args = written.args.as_deref().unwrap_or_default();
        Ok(match question {
            Question::Truth(goal) | Question::WhyNot(goal) => {
                let subject = canon.ground_literal(goal, args);
                let query = json!({"kind": written.kind, "literal": subject});
                Self { name: local(&canon.declaration(goal.relation).id), subject, query }
            }
            Question::Collect { relation, args: values, free } => {
                let subject = canon.literal(*relation, false, values.iter().map(Option::as_ref), args);
                let comprehension = json!({
                    "kind": "comprehension", "distinct": true, "element": {"kind": "var", "var": "v0"},
                    "variable": {"id": "v0", "type": {"name": canon.declaration(*relation).parameters[*free].kind.name}},
                    "generator": {"kind": "status", "status": "established", "formula": subject},
                });
                Self { name: "collect", subject, query: json!({"kind": "collect", "comprehension": comprehension}) }
            }
            Question::Deadline { date, days, unit } => {
                let query = json!({
                    "kind": "calendar_op", "op": "deadline", "date": date.to_string(), "days": days, "unit": unit.name(),
                });
                Self { name: "calendar_op", subject: Value::Null, query }
            }
            Question::Calc(term) => {
                let subject = read_term(canon, term)?;
                Self { name: "term", query: json!({"kind": "term", "term": subject}), subject }
            }
            Question::Positions => {
                Self { name: "positions", subject: Value::Null, query: json!({"kind": "positions"}) }
            }
        })
    }
}

fn read_term(canon: &Canon, written: &Value) -> Result<Value> {
    let term = written.as_str().map_or(Some(written.clone()), |text| serde_json::from_str(text).ok());
    let mut term = term.filter(|term| term["kind"].is_string()).ok_or_else(|| {
        Refusal::new("for an Arxo canon a term is an object with a kind, such as call or binary").at("term")
    })?;
    canon.check_term(&mut term).map_err(|refusal| refusal.within("term"))?;
    Ok(term)
}

/// The short answer's `value`, in the form that the law plugin gives it.
fn value(question: &Question, evaluation: &Evaluation, truth: Option<Truth>, words: Words) -> Option<Value> {
    let found = &evaluation.result["value"];
    match question {
        Question::WhyNot(_) if truth.is_some() => {
            Some(list(&found["value"]["blockers"]).map(|blocker| candidate(blocker, words)).collect())
        }
        Question::Collect { .. } if found.is_array() => Some(list(found).map(|it| words.plain(it)).collect()),
        Question::Deadline { .. } if found.is_string() => Some(found.clone()),
        Question::Calc(_) if !found.is_null() => Some(words.plain(found)),
        Question::Positions if !evaluation.result.is_null() => {
            Some(evaluation.positions.iter().map(|it| position(it, words)).collect())
        }
        _ => None,
    }
}

fn candidate(blocker: &Value, words: Words) -> Value {
    let standing = |part: &Value| match part["trigger"].as_str() {
        Some("SATISFIED") => "satisfied",
        Some("NOT_SATISFIED") => "unsatisfied",
        _ => "undetermined",
    };
    let rule = blocker["rule"].as_str().unwrap_or_default();
    let condition = |part| json!({"text": words.within(rule).conjunct(part), "status": standing(part)});
    let conditions: Vec<_> = list(&blocker["conjuncts"]).map(condition).collect();
    json!({"rule": local(rule), "status": standing(blocker), "conditions": conditions})
}

fn position(position: &Value, words: Words) -> Value {
    json!({
        "position": local(position["template"].as_str().unwrap_or_default()),
        "modality": position["modality"],
        "holder": words.plain(&json!({"kind": "entity_ref", "id": position["holder"]})),
        "status": position["status"],
    })
}
