//! `law_amend` and `law_draft_impact`.

use serde_json::{Value, json};

use crate::support::{check, fact, fact_error, facts, invalid_input, on, with};

const LONGER_GRACE: &str = "rule grace if days_late(reader, days) then overdue(reader) exactly when days > 7";

fn draft(fields: Value) -> Value {
    with(json!({"from": "2027-01-01"}), fields)
}

/// Each case has its facts for an id.
fn impact(fields: Value, question: Value, cases: &[&str]) -> Value {
    let cases: Vec<_> = cases.iter().map(|stated| json!({"id": stated, "facts": facts(stated)})).collect();
    json!({"draft": draft(fields), "question": question, "cases": cases})
}

#[test]
fn a_replacement_keeps_its_sources_and_names_the_examples_that_change() {
    let value = json!({
        "changes": [{"name": "grace", "change": "changed", "citation": "By-laws, section 1"}],
        "changedExamples": [
            {"name": "four days are not", "legalTime": "2027-01-01", "before": "TRUE_ONLY", "after": "FALSE_ONLY"},
        ],
    });
    let request = json!({"amendment": draft(json!({"replace": [LONGER_GRACE]}))});
    check("law_amend", request, json!({"value": value, "notices": ["DRAFT"]}));
}

#[test]
fn an_amendment_adds_and_repeals() {
    let added = "relation child(reader: Reader) rule children if child(reader) then not suspended(reader)";
    let value = json!({
        "changes": [{"name": "children", "change": "added"}, {"name": "register", "kind": "duty", "change": "removed"}],
        "changedExamples": [{"name": "a registered borrower", "before": "MET", "after": "NOT_RAISED"}],
    });
    let request = json!({"amendment": draft(json!({"add": [added], "repeal": ["register"]}))});
    check("law_amend", request, json!({"value": value}));
}

#[test]
fn restating_a_rule_changes_nothing() {
    let request = json!({"amendment": draft(json!({"replace": ["rule rate then daily_fine(0.5 EUR)"]}))});
    check("law_amend", request, json!({"value": {"changes": [], "changedExamples": []}}));
}

#[test]
fn an_amendment_from_before_every_edition_carries_a_notice() {
    let request = json!({"amendment": {"from": "2019-01-01", "replace": [LONGER_GRACE]}});
    check("law_amend", request, json!({"notices": ["DRAFT", "OUTSIDE_EDITIONS"]}));
}

#[test]
fn a_bad_amendment_is_refused_at_its_place_by_both_producers() {
    for (fields, path) in [
        (json!({}), "add"),
        (json!({"from": "2027-02-29", "repeal": ["grace"]}), "from"),
        (json!({"repeal": ["grace", "grase"]}), "repeal[1]"),
        (json!({"repeal": ["staff_privilege"]}), "repeal[0]"),
        (json!({"replace": ["rule new then ticket(1)"]}), "replace[0]"),
        (json!({"add": ["edition third from 2027-01-01"]}), "add[0]"),
        (json!({"add": ["rule new\nthen ticket(1"]}), "add[0]:2:14"),
        (json!({"add": ["rule new then tiket(1)"]}), "add[0]:1:15"),
        (json!({"add": [LONGER_GRACE]}), "add[0]:1:6"),
        (json!({"add": ["rule new if not ticket(1) then ticket(2)"]}), "add[0]:1:6"),
    ] {
        let request = json!({"amendment": draft(fields.clone())});
        check("law_amend", request, json!({"refused": {"path": format!("amendment.{path}")}}));
        let request = impact(fields, fact("overdue(ann)"), &[""]);
        check("law_draft_impact", request, json!({"refused": {"path": format!("draft.{path}")}}));
    }
}

#[test]
fn a_draft_flips_only_the_cases_between_the_thresholds_and_only_from_its_date() {
    let cases = ["days_late(ann, 3)", "days_late(ann, 4)", "days_late(ann, 7)", "days_late(ann, 8)"];
    let request = impact(json!({"replace": [LONGER_GRACE]}), fact("suspended(ann)"), &cases);
    let changed = json!([
        {"id": cases[1], "before": "TRUE_ONLY", "after": "NEITHER", "rules": ["grace"]},
        {"id": cases[2]},
    ]);
    check("law_draft_impact", request.clone(), json!({"value": {"cases": 4, "changedCount": 2, "changed": changed}}));
    check("law_draft_impact", on("2026-12-31", request.clone()), json!({"value": {"changed": []}}));
    let outside = json!({"value": {"changed": []}, "notices": ["DRAFT", "OUTSIDE_EDITIONS"]});
    check("law_draft_impact", on("2019-12-31", request), outside);
}

#[test]
fn a_draft_compares_values_and_duties() {
    let dearer = json!({"replace": ["rule rate then daily_fine(1 EUR)"]});
    let request = impact(dearer, fact("fine(ann, ?amount)"), &["days_late(ann, 0)", "days_late(ann, 3)"]);
    let changed = json!([{"before": ["1.50 EUR"], "after": ["3.00 EUR"], "rules": ["rate"]}]);
    check("law_draft_impact", request, json!({"value": {"changed": changed}}));
    let request = impact(json!({"repeal": ["serve"]}), json!({"duty": "serve", "args": [1]}), &["", "ticket(1)"]);
    let changed = json!([{"before": "UNDETERMINED", "after": "NOT_RAISED", "rules": ["serve"]}]);
    check("law_draft_impact", request, json!({"value": {"changed": changed}}));
}

#[test]
fn a_case_may_state_facts_that_only_the_draft_knows() {
    let added = "relation child(reader: Reader) rule children if child(reader) then not suspended(reader)";
    let request = impact(json!({"add": [added]}), fact("suspended(ann)"), &["days_late(ann, 4); child(ann)"]);
    let changed = json!([{"before": "TRUE_ONLY", "after": "FALSE_ONLY", "rules": ["children"]}]);
    check("law_draft_impact", request, json!({"value": {"changed": changed}}));
}

#[test]
fn a_wrong_case_is_refused_at_its_path() {
    let request = impact(json!({"repeal": ["grace"]}), fact("overdue(ann)"), &["", "il(ann)"]);
    check("law_draft_impact", request, fact_error("cases[1].facts[0].predicate"));
    let request = impact(json!({"repeal": ["grace"]}), fact("overdue(ann)"), &["ill(ann)", "ill(ann)"]);
    check("law_draft_impact", request, invalid_input("cases[1].id"));
}
