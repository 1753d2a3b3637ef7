//! The main job, from a first start to a revoke.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::*;

#[test]
fn the_demo_publishes_an_answer_that_verifies_and_can_be_revoked() {
    let daemon = Daemon::with(&["--demo"], &[]);
    eventually("the greeting", || daemon.output().contains(" revoke "));
    let field =
        |name: &str| daemon.output().lines().find_map(|line| Some(line.strip_prefix(name)?.trim().to_owned())).unwrap();
    let (page, secret) = (field("Page"), field("Revoke secret"));
    for name in ["admin.token", "keys.json"] {
        assert_eq!(daemon.data.join(name).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    cli(&["verify", &page]).says(0, "is too short");
    daemon.cli_with(&["revoke", &page], &format!("{secret}\r\n")).says(0, "Revoked");
    cli(&["verify", &page]).says(4, "as the log proves");
    assert!(daemon.events().ends_with(&["captured", "prepared", "published", "revoked"].map(String::from)));
}

#[test]
fn the_commands_take_a_question_to_a_publication() {
    let daemon = Daemon::start();
    daemon.write("question.json", question(25).to_string());
    daemon.cli(&["ask", "question.json", "--save", "saved.json"]).says(0, "COMPUTED, TRUE_ONLY");
    daemon.cli(&["prepare", "--question", "Too short?", "--dry-run", "saved.json"]).says(0, "Dry run");
    let prepare = |words| daemon.cli(&["prepare", "--question", words, "saved.json", "--json"]).ok().json();
    daemon.cli(&["discard", text(&prepare("A draft?")["preparationId"])]).says(0, "Discarded");
    let prepared = prepare("Too short?");
    let published = daemon.cli(&["publish", text(&prepared["preparationId"]), "--ttl", "30d", "--json"]).ok().json();
    let listed = daemon.cli(&["list", "--json"]).ok();
    assert!(has(
        &listed.json(),
        &json!({"total": 1, "publications": [{"publicId": published["publicId"], "expiresAt": published["expiresAt"]}]})
    ));
    assert!(!listed.out.contains("revoke_"));
    daemon.verify(&Publication::new(&prepared, &published)).says(0, "It expires at");
    assert_eq!(daemon.count("prepared"), 2);
}

#[test]
fn both_forms_of_prepare_freeze_the_same_content_and_a_retry_is_harmless() {
    let daemon = Daemon::start();
    let captured = daemon.tool("law_capture_answer", &json!({"producer": "law_ask", "request": question(25)}));
    assert_eq!(captured["producerControl"]["schemaVersion"], "law.answers.producer-control/0.2");
    let run = json!({"id": "1", "label": "Label 1", "producer": "law_ask", "request": question(25), "producerControl": captured["producerControl"]});
    let mut arguments = json!({"question": "Is it so?", "producerRuns": [run]});
    let prepared: Vec<_> = std::thread::scope(|scope| {
        let calls: Vec<_> = (0..6).map(|_| scope.spawn(|| daemon.tool("law_prepare_answer", &arguments))).collect();
        calls.into_iter().map(|call| call.join().unwrap()).collect()
    });
    assert!(prepared.iter().all(|it| *it == daemon.prepare("law_ask", &question(25))));
    assert_eq!(daemon.count("prepared"), 1);

    let publication = daemon.publish_prepared(&prepared[0], json!({}));
    assert_eq!(
        prepared[0]["documentHash"],
        answerd_document::Digest::of(daemon.get(&publication.routes()[1]).body).to_string()
    );
    arguments["calculations"] = json!([calculation("2", &daemon.tool("law_ask", &question(25)))]);
    daemon.call("law_prepare_answer", &arguments).refused(400, "INVALID_INPUT");
}

#[test]
fn a_dry_run_checks_and_writes_nothing() {
    let daemon = Daemon::start();
    let (prepared, standing) = (daemon.prepare("law_ask", &question(1)), daemon.publish("law_ask", &question(2)));
    let calculations = [calculation("1", &daemon.tool("law_ask", &question(3)))];
    let before = daemon.events();
    let mut revocation = standing.revocation();
    revocation["dryRun"] = true.into();
    let replies = [
        daemon.tool("law_prepare_answer", &json!({"question": "?", "calculations": calculations, "dryRun": true})),
        daemon.tool("law_publish_answer", &json!({"preparationId": prepared["preparationId"], "dryRun": true})),
        daemon.tool("law_revoke_answer", &revocation),
    ];
    assert!(replies.iter().all(|reply| reply["dryRun"] == true));
    revocation["revokeSecret"] = "wrong".into();
    daemon.call("law_revoke_answer", &revocation).refused(404, "NOT_FOUND");
    assert_eq!((daemon.events(), daemon.get(&standing.page).status), (before, 200));
}

#[test]
fn a_missing_fact_is_undetermined_a_misspelt_one_is_an_error_and_zero_is_a_value() {
    let daemon = Daemon::start();
    let answer = |request| daemon.tool("law_ask", &request)["answer"].clone();
    assert!(has(
        &answer(question(25)),
        &json!({"evaluationStatus": "COMPUTED", "truthStatus": "TRUE_ONLY", "rules": ["feeding_break_one_child"]})
    ));
    assert_eq!([30, 0].map(|minutes| answer(question(minutes))["truthStatus"].clone()), ["FALSE_ONLY", "TRUE_ONLY"]);
    let (mut left_out, mut misspelt) = (question(25), question(25));
    left_out["facts"].as_array_mut().unwrap().pop();
    assert!(has(
        &answer(left_out),
        &json!({"truthStatus": "NEITHER", "missing": [{"predicate": "child_feeding_break_minutes"}]})
    ));
    misspelt["facts"][1]["predicate"] = "child_feeding_break_minuts".into();
    let error = daemon.call("law_ask", &misspelt).refused(400, "FACT_ERROR");
    assert_eq!(
        (text(&error["path"]), text(&error["nearest"][0])),
        ("facts[1].predicate", "child_feeding_break_minutes")
    );
}

#[test]
fn a_restart_keeps_everything_with_or_without_the_index() {
    let mut daemon = Daemon::start();
    let [standing, revoked] = [25, 26].map(|minutes| daemon.publish("law_ask", &question(minutes)));
    daemon.revoke(&revoked).ok();
    let state = |daemon: &Daemon| {
        // The note names the site, whose port changes.
        let mut bundle = unzip(&daemon.download(&standing));
        bundle.remove("README.txt");
        (daemon.events(), daemon.get("/log/checkpoint").body, daemon.token.clone(), bundle)
    };
    let before = state(&daemon);
    for delete_index in [false, true] {
        daemon.stop();
        if delete_index {
            std::fs::remove_dir_all(daemon.data.join("index")).unwrap();
        }
        daemon.restart();
        assert_eq!(daemon.output().contains("rebuilding the index"), delete_index);
        assert!(state(&daemon) == before && daemon.get(&revoked.page).status == 410);
    }
    daemon.cli(&["serve", "--listen", "127.0.0.1:0"]).says(1, "holds the lock");
}

#[test]
fn lists_come_in_pages() {
    let daemon = Daemon::start();
    let ids: Vec<_> = (0..5).map(|minutes| daemon.publish("law_ask", &question(minutes)).id).collect();
    let (mut arguments, mut seen) = (json!({"limit": 2}), Vec::new());
    while !arguments.is_null() {
        let page = daemon.tool("law_list_publications", &arguments);
        seen.extend(page["publications"].as_array().unwrap().iter().map(|it| text(&it["publicId"]).to_owned()));
        assert_eq!((&page["total"], &page["truncated"]), (&json!(5), &json!(seen.len() < 5)));
        arguments = page["next"].clone();
    }
    assert!(seen.iter().eq(ids.iter().rev()));
    assert_eq!(
        daemon.tool("law_packages", &json!({"query": "feeding break"}))["packages"][0]["name"],
        "kz-labour-code"
    );
    daemon.call("law_packages", &json!({"package": "kz-labor-code"})).refused(400, "CORPUS_EMPTY");
    request("POST", &format!("{}/v1/tools/law_packages", daemon.url), &[], b"{}")
        .unwrap()
        .refused(401, "UNAUTHENTICATED");
}
