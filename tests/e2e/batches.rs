//! A spreadsheet of cases is checked whole, and each of its rows is published once.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::fronts::*;
use crate::support::*;

const FORM: &str = "kz-labour-code/feeding_break_too_short";
const HEADER: &str = "reference,legalTime,the.employee,children_under_eighteen_months,child_feeding_break_minutes";

type Results = Vec<HashMap<String, String>>;

fn rows(count: usize) -> String {
    let lines = (0..count).map(|number| format!("file {number},2026-09-01,Worker {number},1,{}\n", 25 + number % 10));
    format!("{HEADER}\n{}", String::from_iter(lines))
}

fn command(daemon: &Daemon, token: &str, flags: &[&str]) -> Command {
    let mut command = answerd();
    command.current_dir(&daemon.scratch).env("LAW_ANSWERS_URL", &daemon.url).env("LAW_ANSWERS_TOKEN", token);
    command.args(["batch", FORM, "rows.csv", "--out", "results.csv"]).args(flags);
    command
}

fn batch(daemon: &Daemon, token: &str, flags: &[&str]) -> Ran {
    run(&mut command(daemon, token, flags), "")
}

fn results(daemon: &Daemon) -> Results {
    csv::Reader::from_path(daemon.file("results.csv")).unwrap().deserialize().map(Result::unwrap).collect()
}

fn links(results: &Results) -> HashSet<&str> {
    results.iter().map(|row| &*row["public_url"]).collect()
}

#[test]
fn asking_stores_nothing_and_needs_only_the_scope_ask() {
    let daemon = Daemon::start();
    let header = daemon.cli(&["forms", FORM, "--csv"]).ok().out;
    assert!(HEADER.split(',').all(|heading| header.trim().split(',').any(|known| known == heading)), "{header}");

    daemon.write(
        "rows.csv",
        format!("{},#note\n,2026-09-01,=Ann,1,25,@home\n,2026-09-01,Bo,1,30,\n,2026-09-01,Cy,1,,\n", HEADER),
    );
    let token = daemon.token_with("reader", "ask");
    batch(&daemon, &token, &[]).says(0, "Incomplete      1");
    let written = results(&daemon);
    let column = |name| written.iter().map(|row| &*row[name]).collect::<Vec<_>>();
    assert_eq!(column("answer_value"), ["TRUE_ONLY", "FALSE_ONLY", "NEITHER"]);
    assert_eq!(column("answer_needs"), ["", "", "child_feeding_break_minutes"]);
    assert_eq!([column("the.employee")[0], column("#note")[0]], ["'=Ann", "'@home"]);
    assert_eq!(fs::metadata(daemon.file("results.csv")).unwrap().permissions().mode() & 0o777, 0o600);

    batch(&daemon, &token, &["--publish"]).says(1, "lacks the scope publish");
    assert_eq!(daemon.count("prepared"), 0);
    assert_eq!(results(&daemon), written);
}

#[test]
fn every_error_is_named_before_any_row_is_stored() {
    let daemon = Daemon::start();
    // Only the plugin knows that the last row's name is none.
    daemon.write(
        "rows.csv",
        format!("{}x,someday,Ann,1,25\n\nx,2026-09-01,Bo,one,25\nx,2026-09-01,?who,1,25\n", rows(300)),
    );
    let refused = batch(&daemon, &daemon.token, &["--publish", "--json"]);
    let places = json!([{"row": 302, "column": "B", "heading": "legalTime"}, {"row": 304, "column": "D"}, {"row": 305, "column": "C"}]);
    assert_eq!(refused.code, 1);
    assert!(has(&refused.json()["errors"], &places), "{refused:?}");
    assert_eq!(daemon.count("prepared"), 0);
    assert!(!read_tree(daemon.scratch.path()).keys().any(|name| name.starts_with("results")));
}

#[test]
fn each_row_gets_a_page_and_a_rerun_publishes_only_new_rows() {
    let daemon = Daemon::start();
    let twins = "twin,2026-09-01,Twin,1,25\n".repeat(2);
    daemon.write("rows.csv", rows(2) + &twins);
    batch(&daemon, &daemon.token, &["--publish", "--ttl", "30d"]).says(0, "Published       4");
    let first = results(&daemon);
    assert_eq!(links(&first).len(), 4);
    cli(&["verify", &first[1]["public_url"]]).says(0, "Worker 1");
    daemon.cli(&["list", "--reference", "file 1"]).says(0, &first[1]["public_url"]);
    daemon.cli_with(&["revoke", &first[0]["public_url"]], &first[0]["revoke_secret"]).ok();

    daemon.write("rows.csv", rows(3) + &twins);
    batch(&daemon, &daemon.token, &["--publish", "--ttl", "30d"]).says(0, "Published       1");
    let second = results(&daemon);
    assert!(links(&second).is_superset(&links(&first)));
    assert_eq!(second[0]["page_state"], "revoked");
    assert_eq!(daemon.count("published"), 5);

    batch(&daemon, &daemon.token, &[]).says(2, "holds revoke secrets");
    daemon.write("rows.csv", rows(3));
    batch(&daemon, &daemon.token, &["--publish"]).says(1, "2 rows that were published into these results are changed");
    assert_eq!(results(&daemon), second);
}

#[test]
fn it_resumes_after_either_side_is_killed_and_publishes_no_row_twice() {
    const ROWS: usize = 700;
    let mut daemon = Daemon::start();
    daemon.write("rows.csv", rows(ROWS));
    let start = |daemon: &Daemon| {
        command(daemon, &daemon.token, &["--publish"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };

    let mut first = start(&daemon);
    eventually("some rows are prepared", || daemon.count("prepared") > 250);
    daemon.kill();
    first.wait().unwrap();
    daemon.restart();

    let mut second = start(&daemon);
    eventually("some rows are published", || daemon.leaves() > 0);
    second.kill().unwrap();
    second.wait().unwrap();

    batch(&daemon, &daemon.token, &["--publish"]).ok();
    assert_eq!(links(&results(&daemon)).len(), ROWS);
    assert_eq!((daemon.count("prepared"), daemon.count("published")), (ROWS, ROWS));
}

#[test]
fn each_row_counts_against_the_rate_and_the_limit_is_waited_out() {
    let daemon = Daemon::start();
    let token = daemon.trusted_token("slow", &["--calls-per-minute", "120"]);
    daemon.write("rows.csv", rows(122));
    batch(&daemon, &token, &[]).says(0, "waiting for the token's rate limit");
    assert_eq!(results(&daemon).len(), 122);
}

#[test]
fn one_approval_covers_the_batch_that_was_shown_and_no_other() {
    let daemon = Daemon::start();
    let token = daemon.publishing_token("clinic", &["--calls-per-minute", "0"]);
    let waiting = || daemon.cli(&["approve", "--json"]).ok().json()["waiting"].clone();
    let publish = || batch(&daemon, &token, &["--publish"]);

    daemon.write("rows.csv", rows(250));
    publish().says(1, "must approve this batch of 250");
    let shown = waiting();
    assert!(has(&shown, &json!([{"caller": "clinic", "batch": {"count": 250}}])));
    daemon.write("rows.csv", rows(251));
    publish().says(1, "must approve this batch of 251");
    let stale = json!({"command": "approve", "id": shown[0]["preparationId"], "terms": shown[0]["terms"]});
    daemon.post("/v1/approvals", stale.to_string()).refused(404, "NOT_FOUND");

    daemon.decide(&json!({"approval": waiting()[0]}), &[]).says(0, "One decision covers all 251");
    assert_eq!(daemon.leaves(), 0);
    publish().says(0, "Published       251");

    daemon.write("rows.csv", rows(253));
    publish().says(1, "must approve this batch of 2.");
    daemon.decide(&json!({"approval": waiting()[0]}), &["--deny"]);
    publish().says(1, "APPROVAL_DENIED");
    assert!(!folder_holds(&daemon.data, "Worker 252"));
    assert_eq!(daemon.leaves(), 251);
}

#[test]
fn an_agent_goes_from_a_file_to_pages_on_every_front() {
    let daemon = Daemon::start();
    for (number, front) in (0..).zip(FRONTS) {
        let agent = Peer::new(front, &daemon, &daemon.token_approved_by("operator", &format!("agent-{number}")));
        let table = agent.call("law_read_batch", &json!({"form": FORM, "csv": rows(3)}));
        let cases: Vec<_> = table["rows"].as_array().unwrap().iter().map(|row| row["case"].clone()).collect();
        let prepared = agent.call("law_prepare_batch", &json!({"form": FORM, "cases": cases}));
        let ids: Vec<_> = prepared["outcomes"].as_array().unwrap().iter().map(|it| &it["preparationId"]).collect();

        let publish = || agent.call("law_publish_batch", &json!({"preparationIds": ids}));
        daemon.decide(&publish(), &[]);
        let pages = publish();
        assert_eq!(daemon.open(&pages["pages"][2]["publicUrl"]).status, 200);
        assert_eq!(publish(), pages);
        daemon.call("law_publish_batch", &json!({"preparationIds": ids})).refused(404, "NOT_FOUND");

        let misspelt = json!({"form": FORM, "cases": [{"values": {"legalTime": "2026-09-01", "minuts": 25}}]});
        assert_eq!(agent.call("law_ask_batch", &misspelt)["outcomes"][0]["refusal"]["field"], "minuts");
    }
}

#[test]
fn the_clients_user_confirms_a_whole_batch_at_once() {
    let daemon = Daemon::start();
    let token = daemon.token_approved_by("client", "agent");
    let agent = Peer::stdio(&mut mcp_command(&daemon.url, &token), json!({"elicitation": {"form": {}}}));
    let ids: Vec<Value> = (1..=3).map(|minutes| agent.prepare(&question(minutes))["preparationId"].clone()).collect();

    let asked = agent.exchange(tool_call("law_publish_batch", &json!({"preparationIds": ids})));
    assert!(text(&asked["params"]["message"]).starts_with("Publish these 3 answers"));
    let yes =
        json!({"jsonrpc": "2.0", "id": asked["id"], "result": {"action": "accept", "content": {"publish": true}}});
    assert_eq!(outcome_of(agent.exchange(yes))["pages"][2]["state"], "published");
}

#[test]
fn a_batch_gives_no_answer_that_asking_would_not() {
    let daemon = Daemon::with(&[], &[("WITHHOLD", r#"{"ask": "closed"}"#)]);
    let cases = json!({"form": FORM, "cases": [{"values": {"legalTime": "2026-09-01"}}]});
    daemon.call("law_prepare_batch", &cases).refused(403, "FORBIDDEN");

    let open = Daemon::start();
    open.call_as(&open.token_with("preparer", "prepare"), "law_prepare_batch", &cases).refused(403, "FORBIDDEN");
}

#[test]
fn a_case_with_the_hash_of_its_answer_is_prepared_only_if_it_gives_that_again() {
    let daemon = Daemon::start();
    let table = daemon.tool("law_read_batch", &json!({"form": FORM, "csv": rows(2)}));
    let mut cases = [0, 1].map(|row| table["rows"][row]["case"].clone());
    let asked = daemon.tool("law_ask_batch", &json!({"form": FORM, "cases": cases}))["outcomes"].take();
    for case in &mut cases {
        case["responseHash"] = asked[0]["responseHash"].clone();
    }

    let prepare = |case: &Value| daemon.call("law_prepare_batch", &json!({"form": FORM, "cases": [case]}));
    assert_eq!(prepare(&cases[1]).json()["code"], "REPLAY_MISMATCH");
    let prepared = &prepare(&cases[0]).ok()["outcomes"][0];
    assert_eq!(prepared["answer"], asked[0]["answer"]);
    assert_eq!(daemon.open(&prepared["previewUrl"]).status, 200);
}
