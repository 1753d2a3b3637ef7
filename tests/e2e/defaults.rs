//! What a daemon does when nobody has thought about it: nothing leaks, nothing is lost, and nothing passes unseen.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_data_folder_that_all_can_enter_holds_nothing_that_they_can_read() {
    let mut daemon = Daemon::stopped(&[], &[]);
    fs::create_dir(&daemon.data).unwrap();
    fs::set_permissions(&daemon.data, fs::Permissions::from_mode(0o755)).unwrap();
    daemon.restart();
    daemon.publish("law_ask", &question(25));

    for entry in fs::read_dir(&daemon.data).unwrap().map(Result::unwrap) {
        let metadata = entry.metadata().unwrap();
        let is_empty_file = metadata.is_file() && metadata.len() == 0;
        assert!(is_empty_file || metadata.permissions().mode() & 0o077 == 0, "{:?}", entry.file_name());
    }
}

#[test]
fn an_empty_variable_never_falls_back_to_the_admin_token() {
    let daemon = Daemon::start();
    for variable in ["LAW_ANSWERS_TOKEN", "LAW_ANSWERS_URL"] {
        run(answerd().env("ANSWERD_DATA", &daemon.data).env(variable, "").arg("list"), "").says(1, variable);
    }
}

#[test]
fn an_agent_reads_no_file_without_a_root() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("private.json"), "{}").unwrap();
    let input = mcp_input("law_case_ask", &json!({"case": "private.json", "query": "private.json"}));
    run(answerd().current_dir(&folder).arg("mcp"), &input).says(0, "only if `answerd mcp` has --root");
}

#[test]
fn withholding_asks_withholds_captures() {
    let daemon = Daemon::with(&[], &[("WITHHOLD", r#"{"ask": "not here"}"#)]);
    let capture = json!({"producer": "law_ask", "request": question(25)});
    daemon.call("law_capture_answer", &capture).refused(403, "FORBIDDEN");
}

#[test]
fn revoking_cannot_be_withheld() {
    let mut daemon = Daemon::stopped(&[], &[("WITHHOLD", r#"{"law_revoke_answer": "no"}"#)]);
    assert!(daemon.try_restart().unwrap_err().contains("can always withdraw"));
}

#[test]
fn only_its_owner_and_the_operator_can_close_a_preview_and_the_operator_still_can_once_the_token_is_gone() {
    let daemon = Daemon::start();
    let owner = daemon.token_with("owner", "prepare");
    let stranger = daemon.token_with("stranger", "prepare");
    let previews = [1, 2, 3, 4].map(|minutes| daemon.prepare_as(&owner, &question(minutes)));
    let discard =
        |token: &str, named: &Value| daemon.call_as(token, "law_discard_preparation", &json!({"preparationId": named}));

    discard(&stranger, &previews[0]["preparationId"]).refused(404, "NOT_FOUND");
    discard(&stranger, &previews[0]["previewUrl"]).refused(404, "NOT_FOUND");
    discard(&owner, &previews[0]["previewUrl"]).ok();

    daemon.cli(&["token", "revoke", "owner"]).ok();
    discard(&daemon.token, &previews[1]["preparationId"]).ok();
    for named in [&previews[2]["preparationId"], &previews[3]["previewUrl"]] {
        daemon.cli(&["takedown", text(named), "--reason", "privacy"]).says(0, "the preview is closed");
    }

    for preview in &previews {
        assert_eq!(daemon.get(&text(&preview["previewUrl"])[daemon.url.len()..]).status, 410);
    }
    assert_eq!(fs::read_dir(daemon.data.join("bodies")).unwrap().count(), 0);
}

#[test]
fn taking_down_the_preview_of_a_published_page_closes_the_page() {
    let daemon = Daemon::start();
    let publication = daemon.publish("law_ask", &question(25));
    let preview = format!("{}{}", daemon.url, publication.preview);
    daemon.cli(&["takedown", &preview, "--reason", "legal"]).says(0, "the page is closed");
    assert_eq!(daemon.get(&publication.page).status, 410);
}

/// Gives the preparation's id.
fn wait_for_approval(daemon: &Daemon, token: &str, minutes: u32) -> String {
    let id = daemon.prepare_as(token, &question(minutes))["preparationId"].take();
    daemon.call_as(token, "law_publish_answer", &json!({"preparationId": id})).refused(403, "APPROVAL_REQUIRED");
    text(&id).to_owned()
}

#[test]
fn approving_without_a_terminal_needs_yes() {
    let daemon = Daemon::start();
    let id = wait_for_approval(&daemon, &daemon.token_with("agent", "prepare,publish"), 25);

    daemon.cli_with(&["approve", &id], "y\n").says(2, "give --yes");
    assert_eq!(daemon.count("approved"), 0);
    daemon.cli(&["approve", &id, "--yes"]).ok();
    assert_eq!(daemon.count("approved"), 1);
}

#[test]
fn a_damaged_body_does_not_hide_the_others_that_wait() {
    let daemon = Daemon::start();
    let token = daemon.token_with("agent", "prepare,publish");
    let [damaged, sound] = [1, 2].map(|minutes| wait_for_approval(&daemon, &token, minutes));
    fs::write(daemon.data.join("bodies").join(&damaged), "rot").unwrap();

    daemon.cli(&["approve"]).says(0, &sound);
    daemon.cli(&["approve", &damaged, "--yes"]).says(1, "DAMAGED");
}

#[test]
fn a_scraper_needs_no_admin_rights_and_gets_none() {
    let daemon = Daemon::start();
    let scraper = daemon.token_with("scraper", "metrics");
    assert!(daemon.send_as(&scraper, "/metrics", None).text().contains("answerd_log_events"));
    daemon.send_as(&scraper, "/v1/admin", Some(&json!({"command": "token_list"}))).refused(403, "FORBIDDEN");
    daemon.send_as(&daemon.token_with("agent", "ask"), "/metrics", None).refused(403, "FORBIDDEN");
}

#[test]
fn being_ready_means_being_able_to_write() {
    let sound = Daemon::start();
    let artifacts = || read_tree(&sound.data.join("artifacts")).len();
    let before = artifacts();
    assert_eq!(sound.get("/readyz").status, 200);
    assert_eq!(artifacts(), before);

    let broken = Daemon::start();
    fs::remove_dir_all(broken.data.join("artifacts")).unwrap();
    broken.get("/readyz").refused(503, "STORAGE_UNAVAILABLE");
    assert_eq!(broken.get("/healthz").status, 200);
}

#[test]
fn what_a_chat_or_a_word_processor_put_into_a_file_is_named() {
    let daemon = Daemon::start();
    for (typed, cause) in [
        ("```json\n{}\n```", "Markdown fence"),
        ("{\n  \"é\": 1, // the first\n}", "comment"),
        ("{} /* done */", "comment"),
        ("{“package”: 1}", "curly quotes"),
        ("{\"package\": “us-flsa”}", "curly quotes"),
        ("{\"package\": \"us-flsa”, \"facts\": []}", "curly quotes"),
        ("{'package': 1}", "single quotes"),
        ("{\"package\":\u{a0}1}", "U+00A0"),
    ] {
        daemon.cli(&["ask", &daemon.write("typed.json", typed)]).says(2, cause);
        assert!(daemon.post("/v1/tools/law_ask", typed).text().contains(cause), "{typed}");
    }
    for (typed, cause) in [
        ("max_ttl\u{a0}= \"1d\"", "U+00A0"),
        ("max_ttl =\u{a0}\"1d\"", "U+00A0"),
        ("\u{a0}max_ttl = \"1d\"", "U+00A0"),
        ("max_ttl = “1d”", "curly quotes"),
    ] {
        daemon.cli(&["--config", &daemon.write("typed.toml", typed), "list"]).says(2, cause);
    }
}
