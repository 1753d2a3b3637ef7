//! `law_argue`, `law_finit` and `law_loophole` on the library's by-laws.

use serde_json::{Value, json};

use crate::support::{
    assert_fits, bundled, case, check, fact, fact_error, facts, invalid_input, on, question, run, with,
};

/// A property over 0 to 9 days of delay.
fn property(when: &str, holds: &str, statement: &str) -> Value {
    let property = with(fact(statement), json!({"when": when, "holds": holds}));
    case("days_late(ann, ?days)", json!({"ranges": [{"name": "days", "from": 0, "to": 9}], "property": property}))
}

/// Each change adds the facts that are its id.
fn escape(statement: &str, stated: &str, changes: &[&str]) -> Value {
    let changes: Vec<_> = changes.iter().map(|added| json!({"id": added, "add": facts(added)})).collect();
    case(stated, json!({"target": fact(statement), "changes": changes}))
}

#[test]
fn an_argument_is_accepted_disputed_rejected_or_absent() {
    for (statement, stated, value) in [
        ("suspended(ann)", "days_late(ann, 4)", "SKEPTICALLY_ACCEPTED"),
        ("suspended(ann)", "days_late(ann, 4); donor(ann)", "CREDULOUSLY_ACCEPTED"),
        ("not suspended(ann)", "days_late(ann, 4); donor(ann)", "CREDULOUSLY_ACCEPTED"),
        ("not suspended(ann)", "days_late(ann, 4); donor(ann); ill(ann)", "SKEPTICALLY_ACCEPTED"),
        ("suspended(ann)", "days_late(ann, 4); ill(ann)", "REJECTED"),
        ("suspended(ann)", "days_late(ann, 3)", "NO_ARGUMENT"),
    ] {
        check("law_argue", question(statement, stated), json!({"value": value, "exhaustive": true}));
    }
    let early = on("2019-12-31", question("daily_fine(0.20 EUR)", ""));
    check("law_argue", early, json!({"value": "NO_ARGUMENT", "notices": ["OUTSIDE_EDITIONS"]}));
}

#[test]
fn an_exception_undercuts_and_only_the_stronger_rebuttal_defeats() {
    let attacks = json!([{"kind": "undercut", "defeats": true}]);
    check("law_argue", question("suspended(ann)", "overdue(ann); ill(ann)"), json!({"result": {"attacks": attacks}}));
    let attacks = json!([{"kind": "rebut", "defeats": false}, {"kind": "rebut", "defeats": true}]);
    let staff = on("2024-12-31", question("suspended(ann)", "overdue(ann); staff(ann)"));
    check("law_argue", staff, json!({"value": "REJECTED", "result": {"attacks": attacks}}));
}

#[test]
fn a_debate_that_is_cut_short_has_no_verdict() {
    // Two facts, one argument that the loan is overdue, and one on each side.
    let request = question("suspended(ann)", "days_late(ann, 4); donor(ann)");
    for limits in [json!({"maxArguments": 4}), json!({"maxSteps": 1})] {
        let expected = json!({"evaluationStatus": "RESOURCE_LIMIT", "value": null, "exhaustive": false});
        check("law_argue", with(request.clone(), json!({"limits": limits})), expected);
    }
    check("law_argue", with(request, json!({"limits": {"maxArguments": 5}})), json!({"exhaustive": true}));
}

#[test]
fn a_property_holds_in_every_case_or_fails_at_the_first_counterexample() {
    let holds = json!({"value": "HOLDS", "cases": 10, "exhaustive": true, "notices": []});
    check("law_finit", property("days > 3", "always", "overdue(ann)"), holds.clone());
    check("law_finit", property("days >= 0", "decided", "overdue(ann)"), holds);
    let counterexample = json!({"values": {"days": 4}, "truthStatus": "TRUE_ONLY"});
    let fails = json!({"value": "FAILS", "cases": 5, "counterexample": counterexample});
    check("law_finit", property("days < 7", "never", "overdue(ann)"), fails);
}

#[test]
fn a_property_that_holds_for_an_empty_reason_says_so() {
    check("law_finit", property("days > 9", "always", "overdue(ann)"), json!({"notices": ["VACUOUS"]}));
    check("law_finit", property("days < 4", "never", "suspended(ann)"), json!({"notices": ["UNDETERMINED_CASES"]}));
    let early = on("2019-12-31", property("days >= 0", "never", "overdue(ann)"));
    check("law_finit", early, json!({"value": "HOLDS", "notices": ["OUTSIDE_EDITIONS", "UNDETERMINED_CASES"]}));
}

#[test]
fn a_property_with_one_case_untried_is_incomplete() {
    let request = property("days > 3", "always", "overdue(ann)");
    let expected = json!({"evaluationStatus": "RESOURCE_LIMIT", "value": "INCOMPLETE", "exhaustive": false});
    check("law_finit", with(request.clone(), json!({"maxCases": 9})), expected);
    check("law_finit", with(request, json!({"maxCases": 10})), json!({"value": "HOLDS"}));
}

#[test]
fn a_wrong_range_is_refused_at_its_path() {
    let request = property("days > 3", "always", "overdue(ann)");
    for (range, expected) in [
        (json!({"name": "days", "from": 5, "to": 4}), invalid_input("ranges[0].name")),
        (json!({"name": "days", "from": 0, "to": 9, "step": 0}), invalid_input("ranges[0].step")),
        (json!({"name": "days", "from": 0, "to": 200000}), invalid_input("ranges[0].to")),
        (json!({"name": "days", "values": [1, "many"]}), fact_error("ranges[0].values")),
        (json!({"name": "weeks", "values": [1]}), fact_error("facts[0].args[1]")),
    ] {
        check("law_finit", with(request.clone(), json!({"ranges": [range]})), expected);
    }
    check("law_finit", property("3 < dyas", "always", "overdue(ann)"), invalid_input("property.when:1:5"));
}

#[test]
fn loopholes_are_the_smallest_sets_of_changes_that_work() {
    let changes = ["ill(ann)", "registered(ann)", "days_late(ann, 3)"];
    let request = escape("suspended(ann)", "days_late(ann, 4)", &changes);
    let loopholes = json!([{"changes": ["ill(ann)"], "after": "NEITHER"}, {"changes": ["days_late(ann, 3)"]}]);
    check("law_loophole", request, json!({"value": "FOUND", "exhaustive": true, "loopholes": loopholes}));
}

#[test]
fn a_search_that_leaves_out_the_pair_that_works_is_incomplete() {
    let changes = ["not vouches(ann, cy)", "not vouches(bob, cy)"];
    let request = escape("trusts(ann, cy)", "vouches(ann, cy); vouches(ann, bob); vouches(bob, cy)", &changes);
    check("law_loophole", request.clone(), json!({"value": "FOUND", "loopholes": [{"changes": changes}]}));
    for limit in [json!({"maxChanges": 1}), json!({"maxCases": 2})] {
        let expected = json!({"evaluationStatus": "RESOURCE_LIMIT", "value": "INCOMPLETE", "exhaustive": false});
        check("law_loophole", with(request.clone(), limit), expected);
    }
}

#[test]
fn a_conflict_is_no_loophole_and_what_does_not_hold_needs_none() {
    let request = escape("suspended(ann)", "days_late(ann, 4)", &["donor(ann)"]);
    check("law_loophole", request.clone(), json!({"value": "NONE", "exhaustive": true, "loopholes": []}));
    let outside = json!({"value": "NOT_APPLICABLE", "notices": ["OUTSIDE_EDITIONS"]});
    check("law_loophole", on("2019-12-31", request), outside);
    let lawful = escape("overdue(ann)", "days_late(ann, 3)", &["ill(ann)"]);
    check("law_loophole", lawful, json!({"value": "NOT_APPLICABLE"}));
}

#[test]
fn a_violated_duty_is_escaped_by_meeting_it_or_by_not_raising_it() {
    let changes = json!([{"id": "serve", "add": facts("served(1)")}, {"id": "leave", "remove": facts("ticket(1)")}]);
    let request = case("ticket(1); not served(1)", json!({"target": {"duty": "serve", "args": [1]}}));
    let loopholes = json!([{"changes": ["serve"], "after": "MET"}, {"changes": ["leave"], "after": "NOT_RAISED"}]);
    check("law_loophole", with(request, json!({"changes": changes})), json!({"loopholes": loopholes}));
}

#[test]
fn a_duty_that_is_met_needs_no_escape() {
    let target =
        json!({"target": {"duty": "serve", "args": [1]}, "changes": [{"id": "leave", "remove": facts("ticket(1)")}]});
    check("law_loophole", case("ticket(1); served(1)", target), json!({"value": "NOT_APPLICABLE"}));
}

#[test]
fn a_wrong_change_is_refused_at_its_path() {
    check("law_loophole", escape("overdue(ann)", "", &[""]), invalid_input("changes[0].add"));
    check("law_loophole", escape("overdue(ann)", "", &["ill(ann)", "ill(ann)"]), invalid_input("changes[1].id"));
    check("law_loophole", escape("overdue(?who)", "", &["ill(ann)"]), fact_error("target.args"));
    let absent = json!({"changes": [{"id": "recover", "remove": facts("ill(ann)")}]});
    check("law_loophole", with(escape("overdue(ann)", "", &[]), absent), fact_error("changes[0].remove[0]"));
}

#[test]
fn a_step_needs_the_unit_of_its_range() {
    let (_, periods) = bundled("de-bgb-periods");
    let stepping = |step: &str| {
        let request = json!({
            "package": "de-bgb-periods",
            "legalTime": "2026-09-01",
            "facts": [{"predicate": "period_length", "args": ["notice", "?length"]}],
            "ranges": [{"name": "length", "from": "1 calendar_month", "to": "12 calendar_month", "step": step}],
            "property": {"predicate": "period_length", "args": ["notice", "?length"], "holds": "always"},
        });
        run(&periods, "law_finit", &request)
    };

    assert_eq!(stepping("2 calendar_day")["refused"]["path"], "ranges[0].step");
    assert_fits(&stepping("2 calendar_month"), &json!({"cases": 6}), "two months");
}
