//! A page that was wrong says so first, and leads to the one that corrects it.

use serde_json::{Value, json};

use crate::support::fronts::*;
use crate::support::*;

fn correct(daemon: &Daemon, old: &Publication, employee: &str) -> Publication {
    daemon.publish_prepared(&daemon.prepare("law_ask", &question_about(employee)), json!({"supersedes": old.id}))
}

fn status(daemon: &Daemon, page: &Publication) -> Value {
    daemon.get(&format!("{}/status", page.page)).ok()
}

#[test]
fn the_old_link_says_first_that_it_was_corrected() {
    let mut daemon = Daemon::start();
    let old = daemon.publish_prepared(&daemon.prepare("law_ask", &question_about("Olga")), json!({"indexable": true}));
    assert_eq!(daemon.get(&old.page).header("x-robots-tag"), "");
    let bundle = daemon.write("old.zip", daemon.download(&old));
    let new = correct(&daemon, &old, "Nina");
    assert_eq!((daemon.count("corrected"), daemon.leaves()), (1, 3));

    let page = daemon.get(&old.page);
    let main = page.text().split_once("<main").unwrap().1.to_owned();
    let place = |words: &str| main.find(words).unwrap();
    assert!(place("This answer was corrected") < place(&new.page));
    assert!(place(&new.page) < place("Olga"));
    assert_eq!(page.header("x-robots-tag"), "noindex");

    daemon.kill();
    daemon.restart();
    assert!(has(&status(&daemon, &old), &json!({"state": "superseded", "supersededBy": new.id})));
    daemon.verify(&old).says(4, &format!("The correction is at {}{}", daemon.url, new.page));
    daemon.verify(&new).ok();
    let held = cli(&["verify", &bundle, "--site", &daemon.url]);
    held.says(4, "It was corrected at");
    assert!(!held.out.contains(&new.id), "a bundle opens no page");
    cli(&["audit", &daemon.url, "--mirror", path(&daemon.file("mirror"))]).ok();
}

#[test]
fn revoking_either_shows_nothing_of_the_other() {
    let daemon = Daemon::start();
    let old = daemon.publish("law_ask", &question_about("Olga"));
    let new = correct(&daemon, &old, "Nina");
    assert!(!daemon.get(&new.page).text().contains(&old.id));
    daemon.revoke(&old).ok();
    daemon.assert_closed(&old.routes(), &new.id);
    assert!(!status(&daemon, &old).to_string().contains(&new.id));
    assert!(!folder_holds(&daemon.data, "Olga"));
    daemon.verify(&new).ok();

    let newest = correct(&daemon, &new, "Nadia");
    daemon.revoke(&newest).ok();
    assert!(!folder_holds(&daemon.data, "Nadia"));
    daemon.verify(&new).says(4, "corrected");
    cli(&["audit", &daemon.url, "--mirror", path(&daemon.file("mirror"))]).ok();
}

#[test]
fn only_a_standing_page_of_ones_own_is_corrected_and_a_refusal_publishes_nothing() {
    let daemon = Daemon::start();
    let stranger = daemon.publish_about(&daemon.trusted_token("stranger", &[]), "Sam", json!({}));
    let [revoked, corrected, standing] = [1, 2, 3].map(|minutes| daemon.publish("law_ask", &question(minutes)));
    daemon.revoke(&revoked).ok();
    let correction = correct(&daemon, &corrected, "Nina");
    let leaves = daemon.leaves();

    let prepared = daemon.prepare("law_ask", &question(4));
    let publish = |id: &Value, old: &Publication| {
        daemon.call(
            "law_publish_answer",
            &json!({"preparationId": id, "supersedes": format!("{}{}", daemon.url, old.page)}),
        )
    };
    publish(&prepared["preparationId"], &stranger).refused(404, "NOT_FOUND");
    publish(&prepared["preparationId"], &revoked).refused(410, "GONE");
    publish(&prepared["preparationId"], &corrected).refused(410, "GONE");
    publish(&json!(standing.preparation), &standing).refused(409, "ALREADY_PUBLISHED");
    publish(&json!(correction.preparation), &standing).refused(409, "ALREADY_PUBLISHED");
    assert_eq!(publish(&json!(correction.preparation), &corrected).ok()["publicId"], correction.id);
    assert_eq!(daemon.leaves(), leaves);
}

#[test]
fn an_approval_names_the_page_that_is_corrected_and_covers_no_other() {
    let daemon = Daemon::start();
    let token = daemon.token_approved_by("operator", "agent");
    for (number, front) in (0..).zip(FRONTS) {
        let agent = Peer::new(front, &daemon, &token);
        let approved = |prepared: &Value, terms: Value| {
            let refusal = agent.publish(prepared, terms.clone());
            (daemon.decide(&refusal, &[]).out, agent.publish(prepared, terms))
        };
        let (_, old) = approved(&agent.prepare(&question(number)), json!({}));
        let prepared = agent.prepare(&question(100 + number));
        let terms = json!({"supersedes": old["publicId"]});

        daemon.decide(&agent.publish(&prepared, json!({})), &[]);
        let (shown, new) = approved(&prepared, terms);
        assert!(shown.contains(&format!("It corrects {}", text(&old["publicUrl"]))), "{shown}");
        let listed = agent.call("law_list_publications", &json!({"state": "superseded"}));
        assert_eq!(listed["publications"][0]["supersededBy"], new["publicId"]);
    }
}
