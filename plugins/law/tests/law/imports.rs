//! A package that builds on others.

use answerd_plugin::Load;
use serde_json::json;

use crate::support::{assert_fits, assert_says, law_importing, load_importing, notice, on, question, run};

const WAGES: &str = r#"package wages version 1.0.0 alias pay title "The Wage Act" checked 2026-06-30 written_by "the ministry"
edition first from 2020-01-01
source section/1 citation "Wage Act, section 1"
entity Worker
relation minimum(-> wage: Money(EUR))
table minimum under section/1
  2020-01-01: 10 EUR
  2026-01-01: 12 EUR
calendar days weekend sunday
example "its own example" on 2026-01-01 expect minimum(12 EUR)
"#;

const NIGHTS: &str = r#"package nights version 1.0.0
import pay
source section/1 citation "Night Work Act, section 1"
entity Worker
relation hired(worker: Worker -> day: Date)
relation night_wage(worker: Worker -> wage: Money(EUR))
relation starts(worker: Worker -> day: Date)
rule surcharge under section/1, wages/section/1
  if hired(worker, day) and minimum(wage) as of day then night_wage(worker, 125% * wage)
rule first_shift if hired(worker, day) then starts(worker, day + 1 business_day)
"#;

fn refusal_of(text: &str) -> String {
    let refusal = load_importing(text, &[WAGES]).err().unwrap();
    format!("{}: {}", refusal.path.unwrap_or_default(), refusal.message)
}

#[test]
fn it_first_names_what_it_needs_and_then_has_only_its_own_examples() {
    let pinned = NIGHTS.replace("import pay", "import wages version 1.0.0");
    let Ok(Load::Needs(info)) = load_importing(&pinned, &[]) else { panic!("it must ask for its import") };
    assert_eq!(info.dependencies, ["wages@1.0.0"]);
    assert_says(&info.description, ".rules:2:8");
    let Ok(Load::Ready(info, _)) = load_importing(NIGHTS, &[WAGES]) else { panic!("it must be ready") };
    assert!(info.examples.is_empty());
}

#[test]
fn a_rule_reads_the_imported_table_and_calendar_and_cites_both_acts() {
    let package = law_importing(NIGHTS, &[WAGES]);
    let outcome = run(&package, "law_ask", &question("night_wage(ann, 12.50 EUR)", "hired(ann, 2025-12-31)"));
    assert_eq!(outcome["truthStatus"], "TRUE_ONLY");
    assert_says(&outcome["view"].to_string(), "Night Work Act, section 1; Wage Act, section 1");

    let monday = question("starts(ann, 2026-09-07)", "hired(ann, 2026-09-05)");
    assert_eq!(run(&package, "law_ask", &monday)["truthStatus"], "TRUE_ONLY");
}

#[test]
fn the_limits_of_the_imported_package_reach_the_answer() {
    let package = law_importing(NIGHTS, &[WAGES]);
    let request = question("night_wage(ann, 15 EUR)", "hired(ann, 2026-01-01)");
    let outcome = run(&package, "law_ask", &request);
    assert_fits(&outcome, &json!({"truthStatus": "TRUE_ONLY", "notices": ["AUTHORSHIP", "NOT_CHECKED"]}), "");
    assert_says(notice(&outcome, "AUTHORSHIP"), "“The Wage Act”. Written by: the ministry.");
    notice(&run(&package, "law_ask", &on("2019-12-31", request)), "OUTSIDE_EDITIONS");
}

#[test]
fn a_name_that_both_declare_is_the_importers_mistake() {
    let refusal = refusal_of(&format!("{NIGHTS}relation minimum(n: Integer)"));
    assert!(refusal.starts_with("test.rules:11:10: the relation `minimum` is declared twice"), "{refusal}");
    assert_says(&refusal_of(&format!("{NIGHTS}import nights")), "cannot import itself");
}

#[test]
fn a_day_before_a_tables_first_row_is_named_as_the_reason_for_no_answer() {
    let request = question("night_wage(ann, 15 EUR)", "hired(ann, 2019-12-31)");
    let outcome = run(&law_importing(NIGHTS, &[WAGES]), "law_ask", &request);
    assert_says(&outcome["view"].to_string(), "The rules need what does not hold here: as of 2019-12-31, minimum");
}
