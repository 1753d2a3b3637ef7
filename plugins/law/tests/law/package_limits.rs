//! What a package says of its own limits reaches the verdict, the notices and `law_editions`.

use serde_json::{Value, json};

use crate::support::{assert_says, case, law, notice, on, question, run, verdict};

const PACKAGE: &str = r#"package rent version 1.0.0 title "The Rent Act" checked 2026-06-30 written_by "a clerk"
source old citation "Section 1" summary "Deposits." quote de "Die Kaution."
source fresh citation "Section 2" checked 2026-12-31
leaves_out "local by-laws"
leaves_out "furnished rooms" for deposit_allowed
relation deposit_allowed(months: Integer)
relation notice_weeks(-> weeks: Integer)
relation asked(months: Integer)
rule deposit under old if asked(months) then deposit_allowed(months) exactly when months <= 3
table notice_weeks under fresh
  2020-01-01: 4
  2026-03-01: 6
"#;

fn ask(request: Value) -> Value {
    run(&law(PACKAGE), "law_ask", &request)
}

fn editions(a: &str, b: &str) -> Value {
    run(&law(PACKAGE), "law_editions", &json!({"dateA": a, "dateB": b}))
}

#[test]
fn a_date_after_the_text_was_checked_is_a_condition_of_the_verdict() {
    let request = question("deposit_allowed(3)", "asked(3)");
    let checked = ask(on("2026-06-30", request.clone()));
    assert_eq!(checked["notices"], json!(["AUTHORSHIP", "SCOPE"]));
    assert_says(&checked["view"].to_string(), "Under the law as of 2026-06-30");

    let later = ask(on("2026-07-01", request));
    assert_eq!(later["notices"], json!(["AUTHORSHIP", "NOT_CHECKED", "SCOPE"]));
    assert_says(verdict(&later), "provided that the law has not changed since 2026-06-30.");
    assert!(!later["view"].to_string().contains("Under the law as of"));
}

#[test]
fn an_answer_goes_by_the_day_of_its_own_sources() {
    assert_eq!(ask(on("2026-12-31", question("notice_weeks(6)", "")))["notices"], json!(["AUTHORSHIP", "SCOPE"]));
    assert_says(verdict(&ask(on("2027-01-01", question("notice_weeks(6)", "")))), "since 2026-12-31");
}

#[test]
fn only_what_bears_on_the_question_is_said_to_be_left_out() {
    let deposit = ask(question("deposit_allowed(3)", "asked(3)"));
    assert_eq!(notice(&deposit, "SCOPE"), "The package leaves out: local by-laws; furnished rooms.");
    assert_eq!(notice(&ask(question("notice_weeks(6)", "")), "SCOPE"), "The package leaves out: local by-laws.");
}

#[test]
fn the_author_is_named_and_so_is_the_lack_of_a_reviewer() {
    let outcome = ask(question("notice_weeks(6)", ""));
    assert_says(notice(&outcome, "AUTHORSHIP"), "Written by: a clerk. It names no reviewer.");
    let reviewed = law(&PACKAGE.replace("written_by", "reviewed_by \"a judge\" written_by"));
    assert_says(
        notice(&run(&reviewed, "law_ask", &question("notice_weeks(6)", "")), "AUTHORSHIP"),
        "Reviewed by: a judge.",
    );
}

#[test]
fn the_day_shown_is_that_of_the_cited_text_or_else_the_earliest() {
    let stale = law(&PACKAGE.replace("checked 2026-12-31", "checked 2021-01-01"));
    assert_says(notice(&run(&stale, "law_ask", &question("asked(3)", "")), "AUTHORSHIP"), "checked up to 2021-01-01");
    let deposit = run(&stale, "law_ask", &question("deposit_allowed(3)", "asked(3)"));
    assert_says(notice(&deposit, "AUTHORSHIP"), "The text cited here is checked up to 2026-06-30");
}

#[test]
fn a_quote_in_another_language_follows_its_summary() {
    let outcome = ask(question("deposit_allowed(3)", "asked(3)"));
    let blocks = outcome["view"]["blocks"].as_array().unwrap().iter().filter(|block| block["type"] == "source");
    let sources: Vec<_> = blocks.map(|source| json!([source["text"], source["verbatim"]])).collect();
    assert_eq!(sources, [json!(["Deposits.", false]), json!(["Die Kaution.", true])]);
}

#[test]
fn editions_never_call_unchecked_dates_unchanged() {
    assert_eq!(editions("2026-03-01", "2026-06-30")["value"], "UNCHANGED");
    assert_eq!(editions("2026-03-01", "2026-07-01")["value"], "NOT_CHECKED");
    assert_eq!(editions("2026-07-01", "2026-03-01")["value"], "NOT_CHECKED");

    let changed = editions("2026-02-28", "2026-07-01");
    assert_eq!(changed["value"], "CHANGED");
    assert_says(verdict(&changed), "provided that the law has not changed since 2026-06-30");
}

#[test]
fn the_askers_own_formula_is_not_presented_as_the_law() {
    let outcome = ask(case("", json!({"kind": "calc", "term": "3 * 500 EUR"})));
    assert_eq!(verdict(&outcome), "The asker's own formula gives 1500.00 EUR: 3 × 500.00 EUR.");
    notice(&outcome, "ASKERS_FORMULA");
    assert!(!outcome["view"].to_string().contains("law as of"));
}

#[test]
fn the_range_of_a_period_holds_in_every_unit() {
    let package = law(&format!("{PACKAGE}relation lease(-> length: Period from 1 calendar_week to 2 calendar_year)"));
    let stating = |length: &str| {
        let facts = json!([{"predicate": "lease", "args": [length]}]);
        let request = json!({"predicate": "lease", "args": [length], "facts": facts});
        run(&package, "law_ask", &case("", request)).to_string()
    };
    for inside in ["7 calendar_day", "730 calendar_day", "24 calendar_month", "2 calendar_year"] {
        assert_says(&stating(inside), "allowed: 1 week to 2 years");
    }
    for outside in ["6 business_day", "731 calendar_day", "105 calendar_week", "25 calendar_month", "3 calendar_year"] {
        assert_says(&stating(outside), "is out of range");
    }
}
