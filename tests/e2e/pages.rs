//! What readers, crawlers and logs get to see.

use serde_json::json;

use crate::support::*;

#[test]
fn a_page_shows_the_whole_answer_and_shares_no_id_with_its_preview() {
    let daemon = Daemon::start();
    let assistant = json!({"summary": "In short, yes.", "explanations": [{"calculationId": "1", "text": "Five minutes are missing."}]});
    let calculations = [calculation("1", &daemon.tool("law_ask", &question(25)))];
    let prepare = |language| {
        daemon.tool("law_prepare_answer", &json!({"question": "Is it so?", "calculations": calculations, "assistant": assistant, "language": language}))
    };
    let publication = daemon.publish_prepared(&prepare("en"), json!({}));
    let (page, preview) = (daemon.get(&publication.page).text(), daemon.get(&publication.preview).text());
    let section = |class: &str| {
        page.split(&format!("class=\"{class}\"")).nth(1).unwrap().split("</section>").next().unwrap().to_owned()
    };
    assert!(
        section("computed result").contains("is too short")
            && section("computed result").contains("kz-labour-code 2.0.0")
    );
    assert!(section("inputs claimed").contains("25 minutes") && section("computed reasoning").contains("Article 82"));
    assert!(section("explanation claimed").contains("Five minutes") && section("summary claimed").contains("In short"));
    assert!(section("elsewhere").contains(&format!("answerd verify {}{}", daemon.url, publication.page)));
    assert!(!preview.contains("answerd verify"));
    assert!(!preview.contains(&publication.id));
    assert!(
        !page.contains("not signed")
            && !page.contains(&publication.preparation)
            && !preview.contains(&publication.preparation)
    );

    for (language, words) in [("ru", "Вопрос публикатора"), ("de-AT", "Frage des Herausgebers")] {
        let prepared = prepare(language);
        assert_eq!(prepared["notices"][0]["code"], "OTHER_LANGUAGE");
        assert!(daemon.get(&daemon.publish_prepared(&prepared, json!({})).page).text().contains(words));
    }
}

#[test]
fn a_long_request_is_left_off_the_page_and_shown_by_verifying() {
    let daemon = Daemon::start();
    let mut request = question(25);
    request["evidence"] = json!([{"id": "scan", "uri": format!("data:,{}marker", "x".repeat(70_000))}]);
    let publication = daemon.publish("law_ask", &request);

    let page = daemon.get(&publication.page).text();
    assert!(page.contains("too long for this page"));
    assert!(page.len() < 20_000);
    assert!(daemon.get(&publication.preview).text().contains("xmarker"));
    daemon.verify(&publication).says(0, "xmarker");
}

#[test]
fn nothing_is_attributed_to_someone_who_did_not_write_it() {
    let daemon = Daemon::start();
    daemon.write("question.json", question(25).to_string());
    daemon.cli(&["ask", "question.json", "--save", "saved.json"]).ok();
    let prepared =
        daemon.cli(&["prepare", "--question", "Is it?", "--summary", "My own words.", "saved.json", "--json"]);
    let publication = daemon.publish_prepared(&prepared.ok().json(), json!({}));

    let page = daemon.get(&publication.page).text();
    assert!(page.contains("My own words."));
    assert!(!page.contains("publisher’s label"));
    assert!(!page.contains("assistant"));
    assert_eq!(daemon.get(&publication.routes()[1]).json()["calculations"][0]["label"], "");
}

#[test]
fn no_mark_reads_as_a_reply_to_the_question_or_makes_a_claim_look_checked() {
    let daemon = Daemon::start();
    let [compliance, ..] =
        &read_json(checkout().join("tests/data/producers/compliance.json")).as_array().unwrap().clone()[..]
    else {
        panic!("there is no sample");
    };
    let violated = daemon.verify(&daemon.publish("compliance", &compliance["request"])).ok().out;
    assert!(violated.contains("1 violated"), "{violated}");
    assert!(!violated.contains("own test"), "{violated}");
    assert!(!violated.contains("[no]"));

    let page = daemon.get(&daemon.publish("law_ask", &question(25)).page).text();
    assert_eq!(page.matches(">as stated<").count(), 2);
    assert!(!page.contains('✓'));
    daemon.write("question.json", question(25).to_string());
    assert_eq!(daemon.cli(&["ask", "question.json"]).ok().out.matches("[as stated]").count(), 2);
}

#[test]
fn an_overview_dates_each_verdict_and_says_whose_the_labels_are() {
    let daemon = Daemon::start();
    let calculations = ["2024-01-01", "2026-09-01"].map(|date| {
        let mut request = question(25);
        request["legalTime"] = date.into();
        let mut item = calculation(date, &daemon.tool("law_ask", &request));
        item["label"] = "Today".into();
        item
    });
    let prepared = daemon.tool("law_prepare_answer", &json!({"question": "Is it?", "calculations": calculations}));
    let report = daemon.verify(&daemon.publish_prepared(&prepared, json!({}))).ok().out;
    let overview = report.split("\n# ").find(|section| section.starts_with("Overview")).unwrap();
    for words in ["1. The publisher’s label: Today", "as of 2024-01-01", "as of 2026-09-01", "not legal advice"] {
        assert!(overview.contains(words), "{overview}");
    }
}

#[test]
fn a_download_says_what_it_is_and_how_to_check_it_without_giving_its_address_away() {
    let daemon = Daemon::start();
    let calculations = [calculation("1", &daemon.tool("law_ask", &question(25)))];
    let download = |question: &str, language: &str| {
        let arguments = json!({"question": question, "calculations": calculations, "language": language});
        let publication = daemon.publish_prepared(&daemon.tool("law_prepare_answer", &arguments), json!({}));
        let reply = daemon.get(&format!("{}/download", publication.page));
        let readme = String::from_utf8(unzip(&reply.body).remove("README.txt").unwrap()).unwrap();
        let disposition = reply.header("content-disposition").to_owned();
        assert!(!readme.contains(&publication.id));
        assert!(!disposition.contains(&publication.id));
        (disposition, readme)
    };

    let (disposition, readme) = download("Is the \"break\"\r\n../too short?", "en");
    assert!(disposition.starts_with("attachment; filename=\"answer-20"), "{disposition}");
    assert!(disposition.contains("-is-the-break-too-short-"), "{disposition}");
    assert!(readme.contains(&format!("open {}/verify in a browser", daemon.url)));

    let (disposition, readme) = download("Перерыв?", "ru");
    assert!(disposition.contains("filename*=UTF-8''answer") && disposition.contains("%D0%BF%D0%B5"), "{disposition}");
    assert!(readme.contains("подписанный ответ"));
}

#[test]
fn markup_and_escape_sequences_stay_text() {
    const HOSTILE: &str = "<script>alert(1)</script>\"'\u{1b}[2J\u{9b}\u{202e}\nintact ok";
    let daemon = Daemon::start();
    let mut item = calculation("1", &daemon.tool("law_ask", &question_about(HOSTILE)));
    item["label"] = HOSTILE.into();
    let prepared = daemon.tool(
        "law_prepare_answer",
        &json!({"question": HOSTILE, "calculations": [item], "assistant": {"summary": HOSTILE}}),
    );
    let publication = daemon.publish_prepared(&prepared, json!({}));
    let is_inert = |text: &str| !text.contains(['\u{1b}', '\u{9b}', '\u{202e}']);
    for route in [&publication.page, &publication.preview] {
        let page = daemon.get(route).text();
        assert!(
            !page.contains("<script>alert") && page.matches("&lt;script&gt;alert(1)").count() >= 5 && is_inert(&page)
        );
    }
    daemon.write("hostile.json", question_about(HOSTILE).to_string());
    for output in [
        daemon.verify(&publication),
        daemon.cli(&["ask", "hostile.json"]),
        daemon.cli(&["ask", "hostile.json", "--json"]),
    ] {
        let output = output.ok().out;
        assert!(output.contains("<script>") && is_inert(&output) && !output.contains("\nintact ok"), "{output}");
    }
}

#[test]
fn fetching_links_changes_nothing_and_invites_no_crawler() {
    let daemon = Daemon::start();
    let private = daemon.publish("law_ask", &question(25));
    let indexable = daemon.publish_prepared(&daemon.prepare("law_ask", &question(26)), json!({"indexable": true}));
    let before = daemon.events();
    let by_url = format!("?publicId={}&revokeSecret={}", private.id, private.secret);
    let others = [
        format!("{}/status", private.page),
        format!("/revoke{by_url}"),
        format!("/v1/tools/law_revoke_answer{by_url}"),
        "/".into(),
        indexable.preview,
    ];
    for (route, method) in private.routes().iter().chain(&others).flat_map(|route| [(route, "GET"), (route, "HEAD")]) {
        let reply = request(method, &format!("{}{route}", daemon.url), &[], b"").unwrap();
        assert_eq!(
            ["x-robots-tag", "referrer-policy", "cache-control"].map(|name| reply.header(name)),
            ["noindex", "no-referrer", "no-store"],
            "{route}"
        );
    }
    assert_eq!((daemon.events(), daemon.get(&private.page).status), (before, 200));

    let page = daemon.get(&indexable.page);
    assert!(
        page.header("x-robots-tag").is_empty()
            && page.header("content-security-policy").starts_with("default-src 'none'")
    );
    assert!(!page.text().contains("src=\"http") && !page.text().contains("<link rel=\"stylesheet\" href=\"http"));
    assert_eq!(daemon.post("/revoke", &by_url[1..]).status, 200);
    assert_eq!(daemon.get(&private.page).status, 410);
}

#[test]
fn links_come_from_the_configuration_with_its_prefix_once() {
    for public_url in ["https://example.test/answers", "https://example.test/answers/"] {
        let daemon = Daemon::with(&["--public-url", public_url], &[]);
        let prepared = daemon.prepare("law_ask", &question(25));
        assert!(text(&prepared["previewUrl"]).starts_with("https://example.test/answers/p/"));
        let publication = daemon.publish_prepared(&prepared, json!({}));
        assert_eq!(
            daemon.tool("law_list_publications", &json!({}))["publications"][0]["publicUrl"],
            format!("https://example.test/answers{}", publication.page)
        );
        for route in [
            publication.page.clone(),
            format!("/answers{}", publication.page),
            "/answers/".into(),
            "/revoke".into(),
            "/verify".into(),
        ] {
            let page = request(
                "GET",
                &format!("{}{route}", daemon.url),
                &[("host", "elsewhere.test"), ("x-forwarded-host", "elsewhere.test")],
                b"",
            )
            .unwrap();
            assert!(
                page.status == 200
                    && !page.text().contains("elsewhere.test")
                    && !page.text().contains("/answers/answers")
            );
            for link in page.text().split("=\"/").skip(1) {
                assert!(link.starts_with("answers/"), "{route} links to /{link:.40}");
            }
        }
    }
}

#[test]
fn the_most_detailed_log_holds_no_secret_and_no_case_data() {
    let mut daemon = Daemon::with(&["--log-level", "trace"], &[]);
    let publication = daemon.publish("law_ask", &question_about("marker-employee"));
    publication.routes().iter().for_each(|route| drop(daemon.get(route)));
    daemon.get(&format!("{}/marker-path?marker-query", publication.page));
    daemon.post("/v1/tools/marker-tool", "{\"marker-key\": ");
    daemon.call("law_ask", &json!({"marker-field": 1})).refused(400, "INVALID_INPUT");
    daemon.revoke(&Publication { secret: "marker-secret".into(), ..publication.clone() }).refused(404, "NOT_FOUND");
    std::fs::write(daemon.data.join("bodies").join(&publication.preparation), "damaged").unwrap();
    daemon.get(&publication.routes()[1]).refused(500, "DAMAGED");
    daemon.revoke(&publication).ok();
    daemon.stop();
    let log = daemon.output();
    assert!(
        log.contains("/p/{token}")
            && log.contains("\"MCP_TOOL\":\"law_revoke_answer\"")
            && log.contains("storage failed")
    );
    for secret in [
        "marker",
        &daemon.token[8..],
        &publication.id,
        &publication.secret[7..],
        &publication.preview[3..],
        &publication.preparation[5..],
    ] {
        assert!(!log.contains(secret), "{secret} is in {log}");
    }
}

#[test]
fn the_site_speaks_the_browsers_language_in_whatever_letter_case_that_is_named() {
    let daemon = Daemon::start();
    for wanted in ["de-AT, en;q=0.5", "DE-at, en;q=0.5"] {
        let page = request("GET", &format!("{}/verify", daemon.url), &[("accept-language", wanted)], b"").unwrap();
        assert!(page.text().contains(r#"<html lang="de">"#), "{wanted}");
    }
}
