//! Forms: listing and finding them, and a reader's what-if on the command line.

use answerd_plugin::form::{Form, Values};
use serde_json::{Value, json};

use crate::support::*;

fn ids(daemon: &Daemon, arguments: Value) -> Vec<String> {
    let listed = daemon.tool("law_forms", &fronts::merged(json!({"brief": true, "limit": 500}), arguments));
    listed["forms"].as_array().unwrap().iter().map(|form| text(&form["id"]).to_owned()).collect()
}

/// Fills a form in, and asks its producer.
fn answer(daemon: &Daemon, id: &str, values: Value) -> Value {
    let mut listed = daemon.tool("law_forms", &json!({"id": id}))["forms"][0].take();
    listed.as_object_mut().unwrap().remove("package");
    let form: Form = serde_json::from_value(listed).unwrap();
    let values: Values = serde_json::from_value(values).unwrap();
    daemon.tool(&form.producer, &form.fill(&values))
}

fn wage_case() -> Value {
    json!({"legalTime": "2024-06-03", "covered": true, "hours_worked": "47", "hourly_wage": "15 USD",
           "bonus": [{"amount": "50 USD"}], "total_paid": "705 USD"})
}

fn add_loan_plugin(daemon: &Daemon, sharing: &str) -> String {
    let module = path(&checkout().join("plugins/dist/examples/loan.wasm")).to_owned();
    daemon.cli(&["plugin", "add", sharing, &module]).ok();
    module
}

/// Publishes an answer, stops the daemon, and gives the path of the bundle.
fn bundle_of(daemon: &mut Daemon, producer: &str, request: &Value) -> String {
    let bundle = daemon.write("answer.zip", daemon.download(&daemon.publish(producer, request)));
    daemon.stop();
    bundle
}

#[test]
fn every_producer_with_a_package_has_a_form_in_every_language() {
    let daemon = Daemon::start();
    let mut producers = daemon.tool("law_answer_capabilities", &json!({}))["producers"].take();
    producers
        .as_array_mut()
        .unwrap()
        .retain(|it| !["js_run", "publicodes_evaluate", "sheet_calculate"].contains(&text(&it["id"])));
    for language in ["en", "de", "ru"] {
        let forms = daemon.tool("law_forms", &json!({"language": language, "limit": 500}))["forms"].take();
        let forms = forms.as_array().unwrap();
        for producer in producers.as_array().unwrap() {
            assert!(forms.iter().any(|form| form["producer"] == producer["id"]), "{}", producer["id"]);
        }
        assert!(forms.iter().all(|form| form["fields"][0]["label"].is_string()));
    }
}

#[test]
fn the_wage_question_is_answered_through_its_form() {
    let daemon = Daemon::start();
    assert_eq!(answer(&daemon, "us-flsa/wages_short", wage_case())["answer"]["value"], json!(["106.22 USD"]));
}

#[test]
fn a_plugin_without_forms_gets_one_from_its_schema() {
    let daemon = Daemon::start();
    add_loan_plugin(&daemon, "--share");
    assert_eq!(ids(&daemon, json!({"query": "repaying a loan"}))[0], "loan_schedule");
    let values = json!({"principal": "1200", "annualRatePercent": "0", "months": 12});
    assert_eq!(answer(&daemon, "loan_schedule", values)["answer"]["value"], "100.00");
    daemon.cli(&["forms", "loan_schedule"]).says(0, "Months (a whole number from 1 up to 600)");
}

#[test]
fn a_question_in_ordinary_words_finds_its_form_among_the_first_three() {
    let daemon = Daemon::start();
    for (language, query, id) in [
        ("en", "how much am I owed?", "us-flsa/wages_short"),
        ("en", "is my lunch break too short", "kz-labour-code/meal_break_too_short"),
        ("en", "minimum wage", "us-flsa/federal_minimum_wage"),
        ("de", "Wann endet meine Kündigungsfrist?", "de-bgb-periods/period_end"),
        ("ru", "перерыв на кормление ребёнка", "kz-labour-code/feeding_break_too_short"),
        ("ru", "перерыв на обед", "kz-labour-code/meal_break_too_short"),
        ("de", "Widerruf 14 Tage", "de-bgb-periods/period_end"),
        ("en", "back pay", "us-flsa/wages_short"),
        ("en", "отпуск", "kz-labour-code/annual_leave_too_short"),
    ] {
        let found = ids(&daemon, json!({"query": query, "language": language}));
        assert!(found.iter().take(3).any(|it| it == id), "{query}: {found:?}");
    }
    assert_eq!(ids(&daemon, json!({"query": "zebra"})), [""; 0]);
}

#[test]
fn a_list_leaves_out_other_packages_and_what_is_withheld() {
    let daemon = Daemon::stopped(&[], &[]);
    let config = daemon.write("answerd.toml", "[withhold]\ncompliance = \"not here\"");
    let daemon = Daemon::with(&["--config", &config], &[]);
    let found = ids(&daemon, json!({"package": "us-flsa"}));
    assert!(found.contains(&"us-flsa/wages_short".to_owned()));
    assert!(found.iter().all(|id| !id.contains("kz-") && !id.contains("all-duties")), "{found:?}");

    let unknown = daemon.call("law_forms", &json!({"id": "us-flsa/wage_short"})).refused(404, "NOT_FOUND");
    assert_eq!(unknown["nearest"][0], "us-flsa/wages_short");
}

#[test]
fn a_reader_changes_a_fact_of_a_bundle_with_no_daemon() {
    let mut daemon = Daemon::start();
    let request = answer(&daemon, "us-flsa/wages_short", wage_case())["replayControl"]["request"].take();
    let bundle = bundle_of(&mut daemon, "law_ask", &request);
    let ask = |more: &[&str]| cli(&[&["ask", "--bundle", &bundle], more].concat());

    ask(&[]).says(0, "total_paid = 705");
    let changed = ask(&["--set", "total_paid=800"]);
    changed.says(0, "11.22 USD");
    assert!(changed.out.starts_with("Your own calculation. It is not signed"));

    ask(&["--set", "bonus=0"]).says(0, "52.50 USD");
    let not_known = ask(&["--set", "covered=", "--json"]).ok().json();
    assert_eq!(not_known["signed"], false);
    assert!(not_known["answer"]["needs"].as_array().unwrap().contains(&json!("covered")), "{not_known}");
    ask(&["--set", "total_payed=1"]).says(2, "nearest: total_paid");
    ask(&["--set", "covered=perhaps"]).says(2, "yes or no");

    ask(&[&daemon.write("own.json", request.to_string().replace("705", "811.22"))]).says(0, "not signed");
    ask(&[&daemon.write("other.json", question(25).to_string())]).says(2, "another package");
}

#[test]
fn a_what_if_needs_the_very_code_and_an_unchanged_bundle() {
    let mut daemon = Daemon::start();
    let module = add_loan_plugin(&daemon, "--no-share");
    let request = json!({"principal": "1200", "annualRatePercent": "0", "months": 12});
    let bundle = bundle_of(&mut daemon, "loan_schedule", &request);
    let ask = |bundle: &str, more: &[&str]| cli(&[&["ask", "--bundle", bundle, "--set", "months=6"], more].concat());

    ask(&bundle, &[]).says(1, "does not carry the plugin");
    ask(&bundle, &["--with", &module]).says(0, "200.00");

    let mut files = unzip(&std::fs::read(&bundle).unwrap());
    files.get_mut("answer.json").unwrap().push(b' ');
    ask(&daemon.write("changed.zip", zip(&files)), &["--with", &module]).says(1, "answer.json was changed");
}

#[test]
fn a_released_bundle_has_a_what_if_from_its_schema() {
    let bundle = checkout().join("tests/fixtures/0.1.0-6ac16b9/answer.zip");
    cli(&["ask", "--bundle", path(&bundle), "--set", "legalTime=2026-01-05"]).says(0, "2026-01-05");
}
