//! A document says who its site calls itself, and no reader takes that for proved.

use serde_json::json;

use crate::support::*;

const NAMED: [(&str, &str); 2] =
    [("PUBLISHER_NAME", "Eastside <Legal> Clinic"), ("PUBLISHER_CONTACT", "help@example.org")];

#[test]
fn the_name_is_signed_and_shown_as_the_sites_own_word() {
    let daemon = Daemon::with(&[], &NAMED);
    let page = daemon.publish("law_ask", &question(25));
    let document = daemon.get(&format!("{}/answer.json", page.page)).ok();
    assert_eq!(document["publisher"], json!({"name": "Eastside <Legal> Clinic", "contact": "help@example.org"}));

    for route in [&page.page, &page.preview] {
        let html = daemon.get(route).text();
        assert!(html.contains("Eastside &lt;Legal&gt; Clinic"));
        assert!(html.contains("It does not prove that this name is true."));
    }
    daemon.verify(&page).says(0, "as its site describes itself\n  Eastside <Legal> Clinic\n  help@example.org");
}

#[test]
fn a_new_name_changes_no_earlier_page() {
    let mut daemon = Daemon::start();
    let page = daemon.publish("law_ask", &question(25));
    daemon.restart_with(&NAMED);
    assert_eq!(daemon.get(&format!("{}/answer.json", page.page)).ok()["formatVersion"], 1);
    assert!(!daemon.get(&page.page).text().contains("Eastside"));
    daemon.verify(&page).ok();
}

#[test]
fn a_name_that_could_pose_as_other_lines_is_refused() {
    let refusal = |settings| Daemon::stopped(&[], &[settings]).try_restart().unwrap_err();
    assert!(refusal(("PUBLISHER_NAME", "A clinic\nVerified")).contains("publisher.name must be one line"));
    assert!(refusal(("PUBLISHER_CONTACT", "help@example.org")).contains("needs publisher.name"));
}
