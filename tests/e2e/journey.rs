//! What an agent must read and send to get from a question in words to a page.

use std::cell::Cell;

use serde_json::{Value, json};

use crate::support::fronts::*;
use crate::support::*;

const FORM: &str = "kz-labour-code/feeding_break_too_short";

#[test]
fn what_a_model_reads_of_the_tools_is_at_most_30_kb() {
    let daemon = Daemon::start();
    for front in MCP_FRONTS {
        let tools = Peer::new(front, &daemon, &daemon.token).tools();
        let read = |tool: &Value| json!({"name": tool["name"], "description": tool["description"], "inputSchema": tool["inputSchema"]});
        let bytes = Value::from_iter(tools.values().map(read)).to_string().len();
        println!("{front:?}: {} tools in {bytes} bytes", tools.len());
        assert!(bytes <= 30_000, "{bytes}");
    }
}

#[test]
fn a_tool_in_outline_names_the_call_that_gives_its_whole_schema() {
    let daemon = Daemon::start();
    let peer = Peer::new(Front::Mcp, &daemon, &daemon.token);
    let listed = &peer.tools()["law_finit"];
    assert!(text(&listed["description"]).contains("law_answer_capabilities"));
    assert_eq!(listed["inputSchema"]["properties"]["ranges"], json!({"type": "array", "items": {"type": "object"}}));

    let whole = &peer.call("law_answer_capabilities", &json!({"producer": "law_finit"}))["producers"][0];
    assert!(whole["requestSchema"]["properties"]["ranges"]["items"]["properties"]["step"].is_object());
    assert!(text(&whole["description"]).contains("INCOMPLETE"));
}

#[test]
fn six_calls_lead_from_words_to_a_page_that_a_person_approved() {
    let daemon = Daemon::start();
    for (front, name) in MCP_FRONTS.into_iter().zip(["one", "other"]) {
        let peer = Peer::new(front, &daemon, &daemon.publishing_token(name, &[]));
        let [calls, sent, read] = [0; 3].map(Cell::new);
        let call = |tool: &str, arguments: Value| {
            let result = peer.exchange(tool_call(tool, &arguments))["result"].take();
            calls.update(|count| count + 1);
            sent.update(|bytes| bytes + arguments.to_string().len());
            read.update(|bytes| bytes + text(&result["content"][0]["text"]).len());
            result["structuredContent"].clone()
        };

        let question = "Is 25 minutes too short a break for feeding my baby?";
        let found = call("law_forms", json!({"query": question, "brief": true}));
        let form = &found["forms"][0]["id"];
        let opened = call("law_forms", json!({"id": form}));
        let known =
            json!({"legalTime": "2026-09-01", "child_feeding_break_minutes": 25, "children_under_eighteen_months": 1});
        let fields = opened["forms"][0]["fields"].as_array().unwrap().iter().map(|field| text(&field["id"]));
        let values = Value::from_iter(fields.filter_map(|id| Some((id, known.get(id)?.clone()))));
        let asked = call("law_ask_form", json!({"form": form, "values": values}));
        assert_eq!(asked["answer"]["truthStatus"], "TRUE_ONLY");

        let calculations = json!([{"replayControl": asked["replayControl"]}]);
        let prepared = call("law_prepare_answer", json!({"question": question, "calculations": calculations}));
        daemon.decide(&call("law_publish_answer", by_id(&prepared)), &[]);
        let published = call("law_publish_answer", by_id(&prepared));
        daemon.verify(&Publication::new(&prepared, &published)).ok();

        println!("{front:?}: {} calls, {} bytes sent, {} read", calls.get(), sent.get(), read.get());
        assert!(sent.get() < 2_000, "{sent:?}");
        assert!(read.get() < 12_000, "{read:?}");
    }
}

#[test]
fn a_form_says_what_it_needs_and_names_the_field_at_fault() {
    let daemon = Daemon::start();
    let ask = |values: Value| daemon.call("law_ask_form", &json!({"form": FORM, "values": values}));
    let dated = |more: Value| ask(merged(json!({"legalTime": "2026-09-01"}), more));

    let open = dated(json!({"children_under_eighteen_months": 1, "mother_or_sole_parent": null})).ok();
    assert_eq!(open["answer"]["needs"], json!(["child_feeding_break_minutes"]));
    assert_eq!(ask(json!({})).refused(400, "INVALID_INPUT")["path"], "values.legalTime");
    let misspelt = dated(json!({"child_feeding_break_minute": 25})).refused(400, "INVALID_INPUT");
    assert_eq!(misspelt["nearest"][0], "child_feeding_break_minutes");
    let negative = dated(json!({"child_feeding_break_minutes": -5})).refused(400, "FACT_ERROR");
    assert_eq!(negative["path"], "values.child_feeding_break_minutes");
}

#[test]
fn a_value_of_the_wrong_shape_is_refused_at_its_field_and_never_taken_for_a_yes() {
    let daemon = Daemon::start();
    for (id, value, advice) in [
        ("exempt", json!("false"), "true or false"),
        ("exempt", json!(0), "true or false"),
        ("age", json!([]), "one value"),
        ("hourly_wage", json!(9), "\"9 USD\""),
        ("bonus", json!("20 USD"), "[{\"amount\": …}]"),
        ("bonus", json!(["20 USD"]), "a list of rows"),
        ("bonus", json!([{"amount": "5 USD"}, {}]), "row 2, \"amount\": it is required"),
        ("bonus", json!([{"amount": "20 USD", "x": 1}]), "row 1, \"x\": the form has no such field"),
    ] {
        let (form, values) = ("us-flsa/wages_short", json!({"legalTime": "2026-03-02", id: value}));
        let error = daemon.call("law_ask_form", &json!({"form": form, "values": values})).refused(400, "INVALID_INPUT");
        assert_eq!(error["path"], format!("values.{id}"));
        assert!(text(&error["message"]).contains(advice), "{error}");

        let batch = daemon.tool("law_ask_batch", &json!({"form": form, "cases": [{"values": values}]}));
        assert_eq!(batch["outcomes"][0]["refusal"], json!({"field": id, "message": error["message"]}));
    }
}

#[test]
fn a_first_look_at_the_forms_is_a_short_page() {
    let daemon = Daemon::start();
    let first = daemon.tool("law_forms", &json!({}));
    assert_eq!(first["forms"].as_array().unwrap().len(), 5);
    assert!(has(&first["next"], &json!({"limit": 5, "offset": 5})), "{}", first["next"]);
}

#[test]
fn a_form_gets_no_answer_from_a_producer_that_is_withheld() {
    let daemon = Daemon::with(&[], &[("WITHHOLD", r#"{"law_ask": "not here"}"#)]);
    daemon
        .call("law_ask_form", &json!({"form": FORM, "values": {"legalTime": "2026-09-01"}}))
        .refused(404, "NOT_FOUND");
}

#[test]
fn a_control_alone_prepares_the_same_document_and_is_still_compared() {
    let daemon = Daemon::start();
    let prepare =
        |list: &str, item: Value| daemon.call("law_prepare_answer", &json!({"question": "Is it so?", list: [item]}));
    let mut control = daemon.tool("law_ask", &question(25))["replayControl"].take();
    let captured = daemon.tool("law_capture_answer", &json!({"producer": "law_ask", "request": question(25)}));

    let whole = prepare("calculations", json!({"id": "1", "request": question(25), "replayControl": control})).ok();
    assert_eq!(prepare("calculations", json!({"replayControl": control})).ok(), whole);
    assert_eq!(prepare("producerRuns", json!({"producerControl": captured["producerControl"]})).ok(), whole);

    control["request"] = question(45);
    prepare("calculations", json!({"replayControl": control})).refused(409, "REPLAY_MISMATCH");
}
