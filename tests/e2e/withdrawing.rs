//! One command closes and erases all that a filter finds, and nothing else.

use std::fs;

use serde_json::json;

use crate::support::fronts::*;
use crate::support::*;

#[test]
fn an_erasure_request_is_shown_first_and_then_covers_every_token_and_preview() {
    let mut daemon = Daemon::start();
    let agent = daemon.trusted_token("agent", &[]);
    let own = daemon.publish_about(&daemon.token, "Zarina Omarova", json!({}));
    let agents = daemon.publish_about(&agent, "ZARINA OMAROVA", json!({}));
    let preview = daemon.prepare_about(&agent, "Zarina Omarova", json!({}));
    let other = daemon.publish_about(&agent, "Zarina Ospanova", json!({}));

    let withdraw = |flags: &[&str]| daemon.cli(&[&["withdraw", "--all", "--text", "zarina omarova"], flags].concat());
    withdraw(&["--dry-run"]).says(0, "that match: 3.");
    withdraw(&[]).says(2, &agents.id);
    assert_eq!(daemon.count("revoked") + daemon.count("discarded"), 0);

    withdraw(&["--yes", "--reason", "privacy"]).says(0, "Closed and erased: 3.");
    daemon.assert_closed(&[own.routes(), agents.routes()].concat(), "arina");
    assert_eq!(daemon.open(&preview["previewUrl"]).status, 410);
    daemon.verify(&agents).says(4, "by the operator (privacy)");
    assert!(!daemon.verify(&own).out.contains("operator"));
    daemon.verify(&other).ok();
    daemon.stop();
    assert!(!folder_holds(&daemon.data, "Omarova") && !folder_holds(&daemon.data, "OMAROVA"));
}

#[test]
fn every_front_needs_a_filter_and_closes_only_what_was_shown_of_ones_own() {
    let daemon = Daemon::start();
    let strangers = daemon.publish("law_ask", &question(1));
    let token = daemon.trusted_token("agent", &[]);
    for front in FRONTS {
        let agent = Peer::new(front, &daemon, &token);
        let withdraw = |arguments| agent.call("law_withdraw_answers", &arguments);
        let page = daemon.publish_about(&token, "Ann", json!({}));
        for nothing in [json!({}), json!({"all": false}), json!({"text": ""}), json!({"text": "\u{200b}"})] {
            assert_eq!(withdraw(nothing)["code"], "INVALID_INPUT");
        }
        let faulty = json!({"package": "kz-labour-code@2.0.0"});
        assert_eq!(withdraw(merged(faulty.clone(), json!({"all": true})))["code"], "FORBIDDEN");

        let shown = withdraw(merged(faulty.clone(), json!({"dryRun": true})));
        agent.prepare(&question(2));
        assert_eq!(withdraw(merged(faulty.clone(), json!({"selection": shown["selection"]})))["code"], "CONFLICT");
        assert_eq!(daemon.get(&page.page).status, 200);
        assert_eq!(withdraw(faulty)["count"], 2);
    }
    daemon.verify(&strangers).ok();
}

#[test]
fn a_repeat_finishes_one_that_was_cut_short_between_closing_and_erasing() {
    let daemon = Daemon::start();
    let [closed, open] = ["Zarina 1", "Zarina 2"].map(|name| daemon.publish_about(&daemon.token, name, json!({})));
    let body = daemon.data.join("bodies").join(&closed.preparation);
    let content = fs::read(&body).unwrap();
    daemon.revoke(&closed).ok();
    fs::write(&body, content).unwrap();

    daemon.cli(&["withdraw", "--text", "Zarina", "--yes"]).says(0, "Closed and erased: 1.");
    assert_eq!(daemon.get(&open.page).status, 410);
    assert!(!folder_holds(&daemon.data, "Zarina"));
}
