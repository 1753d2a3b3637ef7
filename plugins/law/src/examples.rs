//! A package's examples as requests, with what each must answer.

use answerd_law_ask::{Ground, Parameter, Truth, Value};
use answerd_plugin::abi::{self, COMPUTED, Review};
use serde_json::{Value as Json, json};

use crate::eval::DutyStatus;
use crate::model::{Example, Expected, History, InHistory, Law, Subject, Trial};

pub fn as_request(law: &Law, example: &Example) -> abi::Example {
    let mut request = json!({
        "package": law.reference(),
        "legalTime": example.on.to_string(),
        "facts": example.facts.iter().map(|it| fact(law, it)).collect::<Vec<_>>(),
    });
    if let Some(region) = law.code_of(example.place) {
        request["context"]["region"] = region.into();
    }

    let (producer, mut answer) = match &example.trial {
        Trial::Outcome(expected, Subject::Statement(goal)) => {
            ("law_ask", statement(law, goal, *expected, &mut request))
        }
        Trial::Outcome(expected, Subject::Duty(name, parties)) => {
            ("compliance", duty(law, name, parties, *expected, &mut request))
        }
        Trial::Outcome(_, Subject::Values(_)) => unreachable!("an example has no open argument"),
        Trial::Deadline { policy, start, days, unit, end } => {
            request["kind"] = "deadline".into();
            request["deadline"] = json!({"date": start.to_string(), "days": days, "unit": unit});
            request["context"]["deadlinePolicy"] = json!(law.deadline_policies[*policy].about.name);
            ("law_ask", json!({"value": end.to_string()}))
        }
        Trial::History(events, expected) => ("law_process_run", history(law, events, expected, &mut request)),
    };
    answer["evaluationStatus"] = COMPUTED.into();
    abi::Example {
        name: example.name.to_string(),
        producer: producer.to_owned(),
        request,
        answer: Some(answer),
        result: None,
        refused: None,
        at: Some(example.at.to_string()),
    }
}

/// Asks which provisions no example reaches.
pub fn coverage(law: &Law) -> Review {
    let request = json!({"package": law.reference(), "select": "provisions", "where": {"reachedByExamples": false}, "rowLimit": 200});
    Review { producer: "law_query".to_owned(), request }
}

/// Completes the request about a statement, and gives the answer that is expected.
fn statement(law: &Law, goal: &Ground, expected: Expected, request: &mut Json) -> Json {
    let signature = &law.relations[goal.relation].signature;
    request["predicate"] = json!(signature.name);
    request["args"] = arguments(&signature.parameters, &goal.args);
    let truth = match expected {
        Expected::Unknown => Truth::Neither,
        Expected::Conflict => Truth::Both,
        _ => Truth::of(!goal.negated, goal.negated),
    };
    json!({"truthStatus": truth})
}

/// Completes the request about a duty, and gives the answer that is expected.
fn duty(law: &Law, name: &str, parties: &[Value], expected: Expected, request: &mut Json) -> Json {
    let duty = law.duties.iter().find(|duty| &*duty.about.name == name).expect("the checker found it");
    request["duty"] = name.into();
    request["args"] = arguments(&duty.signature().parameters, parties);
    let status = match expected {
        Expected::Met => DutyStatus::Met,
        Expected::Violated => DutyStatus::Violated,
        _ => DutyStatus::Undetermined,
    };
    json!({"overall": status})
}

/// Completes the request about a procedure, and gives the answer that is expected.
fn history(law: &Law, history: &History, expected: &InHistory, request: &mut Json) -> Json {
    let procedure = &law.procedures[history.procedure];
    request["procedure"] = json!(procedure.about.name);
    request["args"] = arguments(&procedure.signature.parameters, &history.args);
    let events =
        history.events.iter().map(|(day, event)| json!({"event": procedure.events[*event], "date": day.to_string()}));
    request["events"] = events.collect();
    if let Some(until) = history.until {
        request["context"]["decisionTime"] = until.to_string().into();
    }

    match expected {
        InHistory::State(state) => json!({"value": {"state": state}}),
        InHistory::Deadline(name, status) => json!({"deadlines": {&**name: status}}),
        InHistory::Valid(event, is_valid) => {
            let mut steps = vec![json!({}); history.events.len()];
            let last = history.events.iter().rposition(|(_, it)| it == event).expect("the checker found it");
            steps[last] = json!({"valid": is_valid});
            json!({"value": {"steps": steps}})
        }
    }
}

fn fact(law: &Law, fact: &Ground) -> Json {
    let signature = &law.relations[fact.relation].signature;
    json!({"predicate": signature.name, "args": arguments(&signature.parameters, &fact.args), "negated": fact.negated})
}

fn arguments(parameters: &[Parameter], values: &[Value]) -> Json {
    parameters.iter().zip(values).map(|(parameter, value)| parameter.kind.write(value)).collect()
}
