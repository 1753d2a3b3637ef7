//! A renewal moves a standing page's expiry, and changes nothing else.

use serde_json::{Value, json};

use crate::support::fronts::*;
use crate::support::timed::{DAY, HOUR, Timed};
use crate::support::*;

fn for_an_hour(daemon: &Daemon, minutes: u32) -> Publication {
    daemon.publish_prepared(&daemon.prepare("law_ask", &question(minutes)), json!({"ttlSeconds": 3600}))
}

fn renew(daemon: &Daemon, page: &Publication, ttl_seconds: Option<u64>) -> Reply {
    daemon.call("law_renew_answer", &json!({"publicId": page.id, "ttlSeconds": ttl_seconds}))
}

#[test]
fn a_renewed_page_outlives_its_first_expiry_and_so_does_an_older_bundle() {
    let mut daemon = Timed::start("off");
    let page = for_an_hour(&daemon, 25);
    let older = daemon.write("older.zip", daemon.download(&page));
    assert!(daemon.get(&page.page).text().contains("Expires on"));
    daemon.cli(&["key", "rotate"]).ok();

    assert_eq!(renew(&daemon, &page, None).ok()["expiresAt"], Value::Null);
    assert_eq!(renew(&daemon, &page, None).ok()["changed"], false);
    assert_eq!((daemon.count("renewed"), daemon.leaves()), (1, 3));
    let html = daemon.get(&page.page).text();
    assert!(html.contains("Renewed on") && !html.contains("Expires on"));

    daemon.advance(30 * DAY);
    daemon.restart();
    daemon.verify(&page).says(0, "It has no expiry");
    let trust = daemon.trust_file("keys.json");
    cli(&["verify", &older, "--trust", &trust]).says(4, "A copy does not show a later renewal");
    cli(&["verify", &older, "--site", &daemon.url]).says(0, "It has no expiry");

    let again = daemon.tool("law_publish_answer", &json!({"preparationId": page.preparation, "ttlSeconds": 3600}));
    assert!(has(&again, &json!({"publicId": page.id, "revokeSecret": page.secret, "expiresAt": null})));
    daemon.revoke(&page).ok();
    cli(&["verify", &older, "--site", &daemon.url]).says(4, "revoked");
    cli(&["audit", &daemon.url, "--mirror", path(&daemon.file("mirror"))]).ok();
}

#[test]
fn its_time_counts_from_the_renewal_and_nothing_is_reopened() {
    let daemon = Timed::start("off");
    let [renewed, expired, revoked] = [1, 2, 3].map(|minutes| for_an_hour(&daemon, minutes));
    daemon.revoke(&revoked).ok();
    daemon.advance(HOUR / 2);
    renew(&daemon, &renewed, Some(3600)).ok();

    daemon.advance(HOUR * 3 / 4);
    for closed in [&expired, &revoked] {
        renew(&daemon, closed, Some(3600)).refused(410, "GONE");
        daemon.assert_closed(&closed.routes(), "the employee");
    }
    assert_eq!(daemon.get(&renewed.page).status, 200);
    daemon.advance(HOUR / 4);
    daemon.assert_closed(&renewed.routes(), "the employee");
}

#[test]
fn it_keeps_within_the_longest_ttl_and_to_ones_own_pages() {
    let daemon = Daemon::with(&[], &[("MAX_TTL", "30d")]);
    let page = for_an_hour(&daemon, 25);
    daemon.cli(&["renew", &page.id, "--ttl", "31d"]).says(1, "at most 2592000 seconds");
    let stranger = daemon.trusted_token("stranger", &[]);
    daemon.call_as(&stranger, "law_renew_answer", &json!({"publicId": page.id})).refused(404, "NOT_FOUND");
    daemon.cli(&["renew", &page.id, "--dry-run"]).says(0, "Would stand");
    assert_eq!(daemon.count("renewed"), 0);

    assert!(daemon.cli(&["renew", &page.id, "--json"]).ok().json()["expiresAt"].is_string());
    daemon.verify(&page).ok();
}

#[test]
fn each_renewal_needs_an_approval_of_its_own() {
    let daemon = Daemon::start();
    let token = daemon.token_approved_by("operator", "agent");
    for (minutes, front) in (0..).zip(FRONTS) {
        let agent = Peer::new(front, &daemon, &token);
        let prepared = agent.prepare(&question(minutes));
        let terms = json!({"ttlSeconds": 3600});
        daemon.decide(&agent.publish(&prepared, terms.clone()), &[]);
        let published = agent.publish(&prepared, terms.clone());
        let renew =
            || agent.call("law_renew_answer", &merged(terms.clone(), json!({"publicId": published["publicId"]})));

        daemon.decide(&renew(), &[]).says(0, "Renewed now, it stands for 1 hour");
        assert_eq!(renew()["changed"], true);
        daemon.decide(&renew(), &["--deny"]);
        assert_eq!(renew()["code"], "APPROVAL_DENIED");
        assert_eq!(daemon.open(&published["publicUrl"]).status, 200);
    }
    assert_eq!(daemon.count("renewed"), FRONTS.len());
    daemon.cli(&["approve"]).says(0, "Nothing is waiting");
}
