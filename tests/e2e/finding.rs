//! Lists find a caller's pages and previews by what is in them, and nothing of that outlives them.

use std::fs;

use serde_json::{Value, json};

use crate::support::fronts::*;
use crate::support::timed::{HOUR, Timed};
use crate::support::*;

/// The preparations in a list: its pages, and then its previews.
fn ids(listed: &Value) -> Vec<&str> {
    let rows = ["publications", "previews"].into_iter().flat_map(|kind| listed[kind].as_array().unwrap());
    rows.map(|row| text(&row["preparationId"])).collect()
}

#[test]
fn every_front_finds_by_text_reference_code_and_state() {
    let daemon = Daemon::start();
    let page = daemon.publish_about(&daemon.token, "Jürgen Weiß", json!({"reference": "2026/1"}));
    let other = daemon.publish_about(&daemon.token, "Әлия", json!({"reference": "2026/17", "question": "On Tuesday?"}));
    let preview = daemon.prepare_about(&daemon.token, "Mr WEISS", json!({}));
    let [page, other, preview] = [&*page.preparation, &other.preparation, text(&preview["preparationId"])];

    let searches = [
        (json!({"text": "weiss"}), vec![page, preview]),
        (json!({"text": "әЛИЯ"}), vec![other]),
        (json!({"text": "tuesday"}), vec![other]),
        (json!({"text": "2026/1"}), vec![other, page]),
        (json!({"text": "Article"}), vec![]),
        (json!({"reference": "2026/1"}), vec![page]),
        (json!({"package": "kz-labour-code@2.0.0", "state": "published"}), vec![other, page]),
        (json!({"package": "kz-labour-code@2"}), vec![]),
        (json!({"package": "us-flsa"}), vec![]),
        (json!({"plugin": "law", "state": "preview"}), vec![preview]),
        (json!({"plugin": "law@9.9.9"}), vec![]),
    ];
    for front in FRONTS {
        let peer = Peer::new(front, &daemon, &daemon.token);
        for (filter, expected) in &searches {
            assert_eq!(ids(&peer.call("law_list_publications", filter)), *expected, "{filter}");
        }
        assert_eq!(peer.call("law_list_publications", &json!({"text": " "}))["code"], "INVALID_INPUT");
    }
    daemon.cli(&["list", "--text", "JÜRGEN"]).says(0, "Found in: Jürgen Weiß\n    Reference: 2026/1");
}

#[test]
fn a_search_comes_in_pages_and_names_what_it_could_not_read() {
    let daemon = Daemon::start();
    let pages: Vec<_> =
        (0..5).map(|number| daemon.publish_about(&daemon.token, &format!("Ann {number}"), json!({}))).collect();
    fs::write(daemon.data.join("bodies").join(&pages[0].preparation), "damaged").unwrap();

    let first = daemon.tool("law_list_publications", &json!({"text": "ann", "limit": 3}));
    let second = daemon.tool("law_list_publications", &first["next"]);
    let expected: Vec<_> = pages[1..].iter().rev().map(|page| &*page.preparation).collect();
    assert_eq!([ids(&first), ids(&second)].concat(), expected);
    assert!(has(&second, &json!({"total": 4, "unread": 1, "truncated": false})));
}

#[test]
fn a_reference_is_in_nothing_public_and_is_erased_with_its_document() {
    const NOTE: &str = "file-of-the-tall-cook";
    let mut daemon = Daemon::start();
    let page = daemon.publish_about(&daemon.token, "Ann", json!({"reference": NOTE}));
    let twin = daemon.prepare_about(&daemon.token, "Ann", json!({"reference": "another file"}));
    assert_ne!(twin["preparationId"], page.preparation);
    assert_eq!(
        daemon.prepare_about(&daemon.token, "Ann", json!({"reference": NOTE}))["preparationId"],
        page.preparation
    );

    for route in page.routes() {
        assert!(!daemon.get(&route).text().contains(NOTE));
    }
    assert!(!unzip(&daemon.download(&page)).values().any(|file| String::from_utf8_lossy(file).contains(NOTE)));
    daemon.verify(&page).ok();
    daemon.cli(&["list", "--reference", NOTE]).says(0, &page.id);
    daemon.cli(&["backup", "backup"]).says(0, "0 problems");
    assert!(folder_holds(&daemon.file("backup"), NOTE));

    daemon.revoke(&page).ok();
    assert!(!daemon.tool("law_list_publications", &json!({})).to_string().contains(NOTE));
    daemon.stop();
    assert!(!folder_holds(&daemon.data, NOTE));
    assert!(!daemon.output().contains(NOTE));
}

#[test]
fn a_cursor_gives_what_events_and_time_have_changed_since() {
    let daemon = Timed::start("off");
    let publish = |minutes, terms| daemon.publish_prepared(&daemon.prepare("law_ask", &question(minutes)), terms);
    let [_, revoked, corrected] = [1, 2, 3].map(|minutes| publish(minutes, json!({})));
    let expired = publish(4, json!({"ttlSeconds": 60}));
    let since = |cursor: &Value| daemon.tool("law_list_publications", &json!({"changedSince": cursor}));
    let cursor = daemon.tool("law_list_publications", &json!({}))["cursor"].clone();
    assert_eq!(since(&cursor)["total"], 0);

    daemon.advance(HOUR);
    let correction = publish(5, json!({"supersedes": corrected.id}));
    daemon.revoke(&revoked).ok();
    let changed = since(&cursor);
    assert_eq!(ids(&changed), [correction, expired, corrected, revoked].map(|page| page.preparation));
    assert_eq!(ids(&since(&changed["publications"][0]["publishedAt"])), ids(&changed));

    let foreign = Daemon::start().tool("law_list_publications", &json!({}))["cursor"].clone();
    daemon.call("law_list_publications", &json!({"changedSince": foreign})).refused(400, "INVALID_INPUT");
}

#[test]
fn only_an_admin_sees_other_tokens() {
    let daemon = Daemon::start();
    let [first, second] = ["first", "second"].map(|name| daemon.trusted_token(name, &[]));
    let page = daemon.publish_about(&first, "Ann", json!({}));
    let preview = daemon.prepare_about(&second, "Ann", json!({}));
    let preview = text(&preview["preparationId"]);

    let as_second = |filter| daemon.call_as(&second, "law_list_publications", &filter);
    for filter in [json!({"text": "Ann"}), json!({"changedSince": "2020-01-01"})] {
        assert_eq!(ids(&as_second(filter).ok()), [preview]);
    }
    assert!(ids(&as_second(json!({"preparationId": page.preparation})).ok()).is_empty());
    as_second(json!({"all": true})).refused(403, "FORBIDDEN");

    let all = daemon.tool("law_list_publications", &json!({"all": true}));
    assert_eq!(ids(&all), [&page.preparation, preview]);
    assert_eq!([&all["publications"][0]["token"], &all["previews"][0]["token"]], ["first", "second"]);
}

#[test]
fn a_token_takes_over_the_pages_of_the_one_that_it_replaces() {
    let daemon = Daemon::start();
    let first = daemon.trusted_token("clinic", &[]);
    let page = daemon.publish_about(&first, "Ann", json!({}));
    let list = |token: &str| daemon.call_as(token, "law_list_publications", &json!({}));

    let second = daemon.trusted_token("clinic", &["--replaces", "clinic"]);
    list(&first).refused(401, "UNAUTHENTICATED");
    assert_eq!(list(&second).ok()["total"], 1);

    daemon.cli(&["token", "revoke", "clinic"]).ok();
    let heir = daemon.trusted_token("heir", &["--replaces", "clinic"]);
    daemon.call_as(&heir, "law_renew_answer", &json!({"publicId": page.id, "ttlSeconds": 60})).ok();
    assert_eq!(list(&daemon.trusted_token("clinic", &[])).ok()["total"], 0);

    daemon.trusted_token("last", &["--replaces", "heir"]);
    let replace = |name| daemon.cli(&["token", "create", "late", "--scope", "ask", "--replaces", name]);
    replace("heir").says(1, "the token \"last\" has its pages now");
    replace("admin").says(1, "keeps its pages");
    replace("nobody").says(1, "no token is named");
}

#[test]
fn an_admin_hands_a_tokens_pages_over_on_every_front_and_gains_no_rights_by_it() {
    let daemon = Daemon::start();
    let mut token = daemon.trusted_token("clinic", &["--quota", "1MiB"]);
    daemon.publish_about(&token, "Ann", json!({}));
    let list = |token: &str| daemon.call_as(token, "law_list_publications", &json!({}));
    let tokens = || daemon.cli(&["token", "list"]).ok().out;
    let before = tokens();

    for front in FRONTS {
        let handed = Peer::new(front, &daemon, &daemon.token).call("law_replace_token", &json!({"name": "clinic"}));
        list(&token).refused(401, "UNAUTHENTICATED");
        token = text(&handed["token"]).to_owned();
        assert_eq!(list(&token).ok()["total"], 1);
        assert_eq!(tokens(), before);
    }

    let replace = |arguments| daemon.call("law_replace_token", &arguments);
    daemon.token_with("approver", "ask,approve");
    daemon.token_with("deputy", "admin");
    for name in ["admin", "approver", "deputy"] {
        replace(json!({"name": name})).refused(400, "INVALID_INPUT");
    }
    for taken in ["admin", "deputy", "two words"] {
        assert_eq!(replace(json!({"name": "clinic", "newName": taken})).json()["path"], "newName");
    }
    list(&token).ok();

    daemon.cli(&["token", "revoke", "clinic"]).ok();
    let heir = replace(json!({"name": "clinic", "newName": "heir"})).ok();
    assert_eq!(heir["name"], "heir");
    assert_eq!(list(text(&heir["token"])).ok()["total"], 1);
}
