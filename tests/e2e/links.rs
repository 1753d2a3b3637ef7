//! Links as people paste them, and what a closed one says.

use serde_json::json;

use crate::support::site::serving;
use crate::support::*;

const TAILS: [&str; 4] = ["?fbclid=x", "#calculation-1", "/", "."];

#[test]
fn every_way_to_close_a_page_takes_its_link_as_pasted() {
    let daemon = Daemon::start();
    let mut minutes = 0..;
    for tail in TAILS {
        let [by_command, by_form, by_operator] =
            [(); 3].map(|()| daemon.publish("law_ask", &question(minutes.next().unwrap())));
        let pasted = |publication: &Publication| format!("{}{}{tail}", daemon.url, publication.page);

        cli(&["verify", &pasted(&by_command)]).says(0, "This answer stands.");
        daemon.cli_with(&["revoke", &pasted(&by_command)], &by_command.secret).ok();
        let fields = [("publicId", pasted(&by_form)), ("revokeSecret", by_form.secret.clone())];
        daemon.post("/revoke", url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish());
        daemon.cli(&["takedown", &pasted(&by_operator), "--reason", "privacy"]).ok();

        for publication in [by_command, by_form, by_operator] {
            assert_eq!(daemon.get(&publication.page).status, 410, "{tail}");
        }
    }
}

#[test]
fn a_link_opens_with_the_end_of_its_sentence_attached() {
    let daemon = Daemon::start();
    let publication = daemon.publish("law_ask", &question(25));
    for link in publication.routes().into_iter().chain(["/verify".to_owned()]) {
        let clean = daemon.get(&link).body;
        for tail in ["/", ".", ").", "%20", "%E2%80%9D", "/?utm_source=x"] {
            assert!(daemon.get(&format!("{link}{tail}")).body == clean, "{link}{tail}");
        }
    }
    let page = &publication.page;
    for link in [page.to_uppercase(), format!("/{page}"), format!("{page}&utm_source=x")] {
        assert_eq!(daemon.get(&link).status, 200, "{link}");
    }
    for link in [format!("{page}0"), format!("{page}/other")] {
        assert_eq!(daemon.get(&link).status, 404, "{link}");
    }
}

#[test]
fn a_revoke_secret_is_taken_from_the_line_that_it_was_copied_with() {
    let daemon = Daemon::start();
    let [by_command, by_form] = [1, 2].map(|minutes| daemon.publish("law_ask", &question(minutes)));
    let both = format!("{}\n{}", by_command.secret, by_form.secret);
    daemon.cli_with(&["revoke", &by_command.id], &both).says(1, "NOT_FOUND");

    daemon.cli_with(&["revoke", &by_command.id], &format!("Revoke secret   {}.\n", by_command.secret)).ok();
    daemon.post("/revoke", format!("publicId={}&revokeSecret=Revoke+secret+{}", by_form.id, by_form.secret));
    for publication in [by_command, by_form] {
        assert_eq!(daemon.get(&publication.page).status, 410);
    }
}

#[test]
fn a_revoke_that_is_redirected_names_the_target() {
    let moved =
        |_: &str| b"HTTP/1.1 301 Moved\r\nlocation: https://new.example/x\r\ncontent-length: 0\r\n\r\n".to_vec();
    let ran = serving(moved, |site| run(answerd().args(["revoke", &format!("{site}/a/{}", "0".repeat(32))]), "secret"));
    ran.says(1, "it redirects to https://new.example/x");
}

#[test]
fn links_to_the_forms_keep_the_language_of_the_page() {
    let daemon = Daemon::start();
    let form = daemon.get("/revoke?language=ru").text();
    assert!(form.contains("Отзыв ответа"));
    assert!(form.contains("action=\"/revoke?language=ru\""));
    assert!(daemon.get("/verify?language=de").text().contains("href=\"/revoke?language=de\""));
}

#[test]
fn a_revoke_secret_goes_only_to_the_site_that_the_address_names() {
    let (own, other) = (Daemon::with(&["--log-level", "debug"], &[]), Daemon::start());
    let publication = other.publish("law_ask", &question(25));
    let address = format!("{}{}", other.url, publication.page);

    let input = mcp_input("law_revoke_answer", &json!({"publicId": address, "revokeSecret": publication.secret}));
    let mut agent = answerd();
    agent.arg("mcp").env("LAW_ANSWERS_URL", &own.url).env("LAW_ANSWERS_TOKEN", &own.token);
    run(&mut agent, &input).says(0, "the secret was not sent");

    own.cli_with(&["revoke", &address], &publication.secret).says(0, "Revoked");
    assert_eq!(other.get(&publication.page).status, 410);
    assert!(!own.output().contains("law_revoke_answer"));
}

#[test]
fn what_is_no_address_of_a_page_is_called_that() {
    let daemon = Daemon::start();
    let publication = daemon.publish("law_ask", &question(25));
    let preview = format!("{}{}", daemon.url, publication.preview);
    daemon.cli_with(&["revoke", &preview], &publication.secret).says(2, "the link of a preview");
    daemon.cli(&["takedown", &publication.id[..20], "--reason", "other"]).says(1, "not the whole address");

    let swapped = daemon.post("/revoke", format!("publicId={}&revokeSecret={}", publication.secret, publication.id));
    assert!(swapped.text().contains("not the whole address"));
    assert!(!swapped.text().contains(&publication.secret));
}

#[test]
fn every_closed_link_tells_a_browser_what_happened() {
    let daemon = Daemon::start();
    let [revoked, taken_down] = [1, 2].map(|minutes| daemon.publish("law_ask", &question(minutes)));
    daemon.revoke(&revoked).ok();
    daemon.cli(&["takedown", &taken_down.id, "--reason", "legal"]).ok();

    for (publication, words) in [(&revoked, "It was withdrawn on"), (&taken_down, "legal reasons")] {
        for route in publication.routes() {
            let reply = daemon.browse(&route);
            assert_eq!(reply.status, 410);
            assert!(reply.header("content-type").starts_with("text/html"), "{route}");
            assert!(reply.text().contains(words), "{route}");
        }
    }
    let error = daemon.get(&taken_down.routes()[2]).refused(410, "GONE");
    assert_eq!(error["message"], "this answer was revoked by the operator (legal)");
}
