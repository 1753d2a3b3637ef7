//! The producers that read the model and take no case: `law_editions` and `law_query`.

use serde_json::{Value, json};

use crate::support::{check, fact_error, law, run};

fn between(a: &str, b: &str) -> Value {
    json!({"dateA": a, "dateB": b})
}

fn rows(names: &[&str]) -> Value {
    let rows: Vec<_> = names.iter().map(|name| json!({"name": name})).collect();
    json!({"value": {"rows": rows}})
}

#[test]
fn editions_list_what_was_added_changed_and_removed() {
    let changes = json!([
        {"name": "donor_privilege", "change": "added", "before": null},
        {"name": "rate", "change": "changed", "citation": "By-laws, section 2"},
        {"name": "staff_privilege", "change": "removed", "after": null},
    ]);
    check("law_editions", between("2024-12-31", "2025-01-01"), json!({"value": "CHANGED", "changes": changes}));
    let backwards = json!([{"change": "removed"}, {"change": "changed"}, {"change": "added"}]);
    check("law_editions", between("2025-01-01", "2024-12-31"), json!({"changes": backwards}));
}

#[test]
fn no_change_differs_from_no_dates() {
    let request = between("2020-01-01", "2024-12-31");
    let undated = law("package bare version 1.0.0 relation a(n: Integer) rule r then a(1)");
    assert_eq!(run(&undated, "law_editions", &request)["value"], "NOT_DATED");
    check("law_editions", request, json!({"value": "UNCHANGED", "changes": [], "notices": []}));
}

#[test]
fn editions_warn_of_a_date_that_none_covers_and_refuse_an_impossible_one() {
    let warned = json!({"value": "CHANGED", "notices": ["OUTSIDE_EDITIONS"]});
    check("law_editions", between("2019-12-31", "2020-01-01"), warned.clone());
    check("law_editions", between("2020-01-01", "2019-12-31"), warned);
    check("law_editions", between("2020-01-01", "2025-02-29"), fact_error("dateB"));
}

#[test]
fn a_query_counts_the_rows_left_by_each_filter() {
    let request = json!({"where": {"concludes": "suspended", "inForceOn": "2026-09-01"}});
    let expected = json!({
        "value": {"rows": [{"name": "donor_privilege"}, {"name": "suspension", "anchors": ["section/2"]}]},
        "filters": [{"rows": 12}, {"rows": 3}, {"rows": 2}],
    });
    check("law_query", request, expected);
}

#[test]
fn a_query_selects_and_filters_each_kind_of_row() {
    check("law_query", json!({"where": {"uses": "ill"}}), rows(&["suspension"]));
    check("law_query", json!({"where": {"uses": "days_late", "anchor": "section/1"}}), rows(&["grace"]));
    check("law_query", json!({"select": "duties"}), rows(&["give_back", "register", "serve"]));
    check("law_query", json!({"select": "procedures"}), rows(&["reservation"]));
    check("law_query", json!({"select": "relations", "where": {"defeasible": true}}), rows(&["suspended"]));
}

#[test]
fn a_query_may_find_nothing_but_a_misspelt_filter_is_refused() {
    check("law_query", json!({"where": {"concludes": "ill"}}), rows(&[]));
    check("law_query", json!({"where": {"inForceOn": "2019-12-31"}}), rows(&[]));
    check("law_query", json!({"where": {"concludes": "suspend"}}), fact_error("where.concludes"));
    check("law_query", json!({"where": {"anchor": "section/3"}}), json!({"refused": {"path": "where.anchor"}}));
}

#[test]
fn a_query_pages_through_its_rows() {
    for (offset, page) in [
        (0, json!({"rows": [{"name": "give_back"}, {"name": "register"}], "truncated": true, "nextOffset": 2})),
        (2, json!({"rows": [{"name": "serve"}], "total": 3, "nextOffset": null})),
        (9, json!({"rows": [], "total": 3, "nextOffset": null})),
    ] {
        check("law_query", json!({"select": "duties", "rowLimit": 2, "rowOffset": offset}), json!({"value": page}));
    }
}
