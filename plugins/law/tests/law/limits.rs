//! Rules that never finish, and texts too large to read, end in a status or a refusal.

use serde_json::json;

use crate::support::{case, check, fact, facts, halted, invalid_input, load_file, question, with};

const ENDLESS: &str = "queue_open(true); ticket(1)";

#[test]
fn endless_rules_give_a_question_no_answer() {
    check("law_ask", question("ticket(0)", ENDLESS), halted("RESOURCE_LIMIT"));
    check("law_argue", question("ticket(0)", ENDLESS), halted("RESOURCE_LIMIT"));
}

#[test]
fn endless_rules_give_a_case_no_verdict() {
    check("compliance", case(ENDLESS, json!({})), halted("RESOURCE_LIMIT"));
    check("rule_application", case(ENDLESS, json!({"rule": "next_ticket"})), halted("RESOURCE_LIMIT"));
}

#[test]
fn an_endless_amendment_is_not_reported_as_harmless() {
    let draft = json!({"from": "2027-01-01", "add": ["rule always_open then queue_open(true)"]});
    check("law_amend", json!({"amendment": draft}), halted("RESOURCE_LIMIT"));
    let cases = json!([{"id": "one", "facts": facts("ticket(1)")}]);
    let request = json!({"draft": draft, "question": fact("ticket(0)"), "cases": cases});
    check("law_draft_impact", request, halted("RESOURCE_LIMIT"));
}

#[test]
fn a_search_whose_last_case_is_endless_is_incomplete() {
    let incomplete = json!({"evaluationStatus": "RESOURCE_LIMIT", "value": "INCOMPLETE", "exhaustive": false});
    let property = with(fact("ticket(0)"), json!({"holds": "never"}));
    let fields = json!({"ranges": [{"name": "open", "values": [false, true]}], "property": property});
    check("law_finit", case("queue_open(?open); ticket(1)", fields), incomplete.clone());
    let fields = json!({"target": fact("ticket(1)"), "changes": [{"id": "open", "add": facts("queue_open(true)")}]});
    check("law_loophole", case("ticket(1)", fields), incomplete);
}

#[test]
fn an_unrelated_question_is_spared_the_endless_rules() {
    check("law_ask", question("daily_fine(0.50 EUR)", ENDLESS), json!({"truthStatus": "TRUE_ONLY"}));
}

#[test]
fn deep_nesting_and_long_lists_are_refused_with_a_position() {
    for (open, close, words) in [
        ("(", ")", "too deeply nested"),
        ("abs(", ")", "too deeply nested"),
        ("1 + ", "", "too deeply nested"),
        ("count(where m = ", ")", "too deeply nested"),
        ("1 and 1 = ", "", "at most 256 items"),
    ] {
        let (open, close) = (open.repeat(20_000), close.repeat(20_000));
        let text = format!("package p version 1.0.0 relation a(n: Integer)\nrule r if n = {open}1{close} then a(n)");
        let refusal = load_file(text).err().unwrap();
        assert!(refusal.message.contains(words), "{refusal:?}");
        assert!(refusal.path.unwrap().starts_with("test.rules:2:"));
    }
}

#[test]
fn a_huge_number_is_refused_when_written_and_never_wraps_when_computed() {
    let calc = |term: String| case("", json!({"kind": "calc", "term": term}));
    let nines = "9".repeat(30);
    check("law_ask", calc(format!("{nines} - {nines}")), json!({"value": 0}));
    check("law_ask", calc(format!("{nines}9")), invalid_input("term:1:1"));
    check("law_ask", calc(format!("0.{nines}9")), invalid_input("term:1:1"));
    for term in [
        format!("{nines} * {nines}"),
        format!("1 / {nines} / {nines}"),
        format!("2026-09-01 + {nines} calendar_day"),
        format!("2026-09-01 - {nines} calendar_month"),
        format!("date({nines}, 1, 1)"),
        format!("easter({nines})"),
        "9999-12-31 + 1 calendar_day".to_owned(),
    ] {
        check("law_ask", calc(term), halted("RUNTIME_ERROR"));
    }
}

#[track_caller]
fn assert_too_large(rule: &str) {
    let refusal = load_file(format!("package p version 1.0.0 relation a(n: Integer)\n{rule}")).err().unwrap();
    assert!(refusal.path.unwrap().starts_with("test.rules:2:"), "{}", refusal.message);
}

#[test]
fn chains_nested_on_the_left_count_towards_the_depth() {
    let term = (1..=60).fold("1".to_owned(), |inner, size| format!("({inner}{})", " + 1".repeat(size)));
    assert_too_large(&format!("rule r then a({term})"));
}

#[test]
fn a_rule_too_large_for_the_stack_is_refused() {
    let many = "1 = 1 and ".repeat(250);
    let nested = (0..30).fold("1 = 1".to_owned(), |inner, _| format!("{many}_m = count(where {inner})"));
    assert_too_large(&format!("rule r if {nested} then a(1)"));

    let parameters: Vec<_> = (0..32).map(|index| format!("p{index}: Integer")).collect();
    let conditions = vec![format!("wide({})", ["_any"; 32].join(", ")); 256].join(" and ");
    assert_too_large(&format!("relation wide({}) rule r if {conditions} then a(1)", parameters.join(", ")));
}
