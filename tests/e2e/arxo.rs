//! The Arxo engine and its canons, from the wheels in the folder that ARXO_WHEELS names.

use serde_json::{Value, json};

use crate::support::*;

/// The engine's first, then the canons'.
fn wheels() -> Vec<String> {
    let folder = std::env::var("ARXO_WHEELS").expect("ARXO_WHEELS names the folder of the wheels");
    let mut wheels: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| path(&entry.unwrap().path()).to_owned()).collect();
    wheels.sort();
    wheels
}

fn cases() -> Vec<Value> {
    let lines = std::fs::read_to_string(checkout().join("../shared/arxo/cases.jsonl")).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn request_of(name: &str) -> Value {
    cases().into_iter().find(|case| case["name"] == name).unwrap()["request"].clone()
}

fn with_wheels(flags: &[&str]) -> Daemon {
    let (daemon, wheels) = (Daemon::start(), wheels());
    daemon
        .cli(&[&["corpus", "add"], flags, &wheels.iter().map(String::as_str).collect::<Vec<_>>()].concat())
        .says(0, "Compiling");
    daemon
}

#[test]
#[ignore = "needs the Arxo wheels"]
fn every_reference_case_gives_the_makers_hash_or_is_refused() {
    let daemon = with_wheels(&[]);
    for case in cases() {
        let (reply, mut expected) = (daemon.call("law_ask", &case["request"]), case["expect"].clone());
        if expected["refused"] == true || (expected["orRefused"] == true && reply.status != 200) {
            assert_eq!((reply.status, &reply.json()["fault"]), (400, &json!("input")), "{}", case["name"]);
            continue;
        }
        let (reply, fields) = (reply.ok(), expected.as_object_mut().unwrap());
        fields.remove("orRefused");
        assert_eq!(
            reply["replayControl"]["checks"]["resultHash"],
            fields.remove("resultHash").unwrap(),
            "{}",
            case["name"]
        );
        assert!(has(&reply["answer"], &expected), "{}: {}", case["name"], reply["answer"]);
    }

    let changed = |name: &str, pointer: &str, value: Value| {
        let mut request = request_of(name);
        *request.pointer_mut(pointer).unwrap() = value;
        daemon.call("law_ask", &request)
    };
    let misreads = [
        ("kz-trap-boolean-capital-True-read-as-false", "/facts/1/args/2", json!("yes")),
        ("kz-trap-boolean-capital-True-read-as-false", "/facts/1/args/2", json!(1)),
        ("de-deadline-14-days", "/deadline", json!({"date": "2026-03-06", "dayz": 14, "unit": "calendar_day"})),
        ("de-deadline-14-days", "/deadline", json!({"date": "2026-03-06", "days": 14})),
        (
            "de-deadline-14-days",
            "/deadline",
            json!({"date": "2026-03-06", "days": 14, "unit": "calendar_day", "kind": "positions"}),
        ),
        ("de-14-days-true", "/facts/0/predicate", json!("urn:made:up#frist_ereignis")),
        ("de-14-days-true", "/context/timezone", json!("Mars/Olympus")),
        ("de-14-days-true", "/context/deadlinePolicy", json!("BGB_FRISTEN_TAGE")),
        ("de-14-days-true", "/args/0", json!("?x")),
        ("de-calc-days-between-leap", "/term/args/0/value", json!("2028-02-30")),
    ];
    for (name, pointer, value) in misreads {
        assert_eq!(changed(name, pointer, value.clone()).status, 400, "{pointer} = {value}");
    }
    let [composed, decomposed] = ["й", "и\u{306}"].map(|name| changed("kz-cyrillic-text-value", "/facts/0/args/1", name.into()).ok()["replayControl"]["checks"]["resultHash"].clone());
    assert_eq!(composed, decomposed);
}

#[test]
#[ignore = "needs the Arxo wheels"]
fn what_the_engine_presumes_is_in_the_verdict() {
    let daemon = with_wheels(&[]);
    let verdict = |producer: &str, request: &Value| daemon.tool(producer, request)["view"]["blocks"][0].to_string();

    let mut period = request_of("de-14-days-true");
    assert!(!verdict("law_ask", &period).contains("first day"));
    period["context"]["deadlinePolicy"] = "BGB_FRISTEN_KALENDER".into();
    assert!(verdict("law_ask", &period).contains("counts as its first day"));

    let mut positions = json!({"kind": "positions", "package": "unidroit-picc-2016", "legalTime": "2026-09-17"});
    assert!(verdict("law_ask", &positions).contains("as of 2026-01-01"));
    positions["context"] = json!({"decisionTime": "2026-09-17T00:00:00Z"});
    assert!(!verdict("law_ask", &positions).contains("2026-01-01"));

    let mut debate = request_of("de-14-days-true");
    debate.as_object_mut().unwrap().remove("kind");
    let mut denial = debate["facts"][0].clone();
    denial["negated"] = true.into();
    debate["facts"].as_array_mut().unwrap().push(denial);
    assert!(verdict("law_argue", &debate).contains("both states and denies"));
}

#[test]
#[ignore = "needs the Arxo wheels"]
fn wheels_install_in_any_order_are_checked_and_are_compiled_once() {
    let (mut daemon, wheels, request) = (Daemon::start(), wheels(), request_of("de-14-days-true"));
    daemon.cli(&["corpus", "add", &wheels[1]]).says(0, "pip download");
    assert!(text(&daemon.call("law_ask", &request).refused(400, "CORPUS_EMPTY")["message"]).contains("arxo-engine"));
    let mut edited = unzip(&std::fs::read(&wheels[3]).unwrap());
    edited.iter_mut().find(|(name, _)| name.ends_with("package.lawir.json")).unwrap().1.push(b' ');
    daemon.cli(&["corpus", "add", &daemon.write("edited.whl", zip(&edited))]).says(1, "contentHash");
    daemon.cli(&["corpus", "add", &wheels[0]]).ok();

    let publication = daemon.publish("law_ask", &request);
    daemon.verify(&publication).says(3, "does not carry the package");
    cli(&["verify", &format!("{}{}", daemon.url, publication.page), "--with", &wheels[0], "--with", &wheels[1]]).ok();
    let large = || {
        std::fs::read_dir(cache())
            .unwrap()
            .flatten()
            .filter_map(|it| it.metadata().ok())
            .filter(|it| it.len() > 1 << 20)
            .map(|it| it.modified().unwrap())
            .max()
    };
    let compiled = large();
    daemon.restart();
    assert_eq!(
        (daemon.tool("law_ask", &request)["answer"]["truthStatus"].as_str(), large()),
        (Some("TRUE_ONLY"), compiled)
    );
}

#[test]
#[ignore = "needs the Arxo wheels"]
fn a_page_shows_only_what_supports_the_answer_and_a_shared_bundle_replays_alone() {
    let daemon = with_wheels(&["--share"]);
    let prepared = daemon.prepare("law_ask", &request_of("de-docket-240-facts"));
    assert!(prepared["notices"].as_array().unwrap().iter().any(|notice| notice["code"] == "UNUSED_FACTS"));
    let publication = daemon.publish_prepared(&prepared, json!({}));
    let preview = daemon.get(&publication.preview).text();
    let steps = preview
        .split("<ol class=\"steps\">")
        .nth(1)
        .unwrap()
        .split("</ol>")
        .next()
        .unwrap()
        .matches("<p class=\"step\">")
        .count();
    assert!(steps < 7, "{steps}");
    assert!(preview.contains("discloses them all"));
    assert!(preview.contains("<blockquote dir=\"auto\">§ 187"));
    cli(&[
        "verify",
        &daemon.write("bundle.zip", daemon.download(&publication)),
        "--trust",
        &daemon.trust_file("keys.json"),
    ])
    .ok();

    let view = |name: &str| daemon.tool("law_ask", &request_of(name))["view"].to_string();
    assert!(view("picc-trade-usage-binds").contains("only a court or tribunal can make. Established"));
    assert!(
        view("picc-before-2016-edition").contains("OUTSIDE_EDITIONS")
            && !view("kz-base-premium").contains("OUTSIDE_EDITIONS")
    );
    assert!(view("kz-premium-pensioner-full-premium-defeated").contains("Set aside"));
    assert!(view("picc-disputed-fact-both").contains("GIVEN_AS_FACT"));

    for (name, status) in [
        ("kz-premium-pensioner-full-premium-defeated", Value::Null),
        ("picc-no-law-chosen-may-apply", json!("SKEPTICALLY_ACCEPTED")),
    ] {
        let mut argued = request_of(name);
        argued.as_object_mut().unwrap().remove("kind");
        argued["limits"] = json!({"maxArguments": 1000});
        assert_eq!(daemon.tool("law_argue", &argued)["answer"]["value"], status, "{name}");
        argued["limits"] = json!({"maxArguments": 1});
        assert!(has(
            &daemon.tool("law_argue", &argued)["answer"],
            &json!({"evaluationStatus": "RESOURCE_LIMIT", "exhaustive": false, "value": null})
        ));
    }
    let rules = daemon
        .tool("law_rules", &json!({"package": "de-bgb-fristen", "predicate": "frist_ende", "contract": true}))["answer"]
        ["value"]
        .clone();
    assert!(rules["contract"]["facts"].as_array().unwrap().iter().any(|fact| fact["predicate"] == "frist_ereignis"));
    let source =
        daemon.tool("law_sources", &json!({"package": "de-bgb-fristen", "anchor": rules["rows"][0]["anchors"][0]}));
    assert_eq!(source["answer"]["value"]["rows"][0]["verbatim"], true);
}

#[test]
#[ignore = "needs the Arxo wheels"]
fn every_view_is_in_words_and_says_when_the_canon_lacks_the_language() {
    let daemon = with_wheels(&[]);
    let mut requests: Vec<_> = cases().into_iter().map(|case| ("law_ask", case["request"].clone())).collect();
    let mut debate = request_of("de-14-days-true");
    debate.as_object_mut().unwrap().remove("kind");
    requests.push(("law_argue", debate));
    for package in ["de-bgb-fristen", "kz-ogpo-vts", "unidroit-picc-2016"] {
        requests.push(("law_rules", json!({"package": package, "limit": 200})));
    }

    let mut answered = 0;
    for ((producer, mut request), language) in requests.into_iter().zip(["en", "ru", "de"].into_iter().cycle()) {
        request["language"] = language.into();
        let reply = daemon.call(producer, &request);
        if reply.status != 200 {
            continue;
        }
        let reply = reply.ok();
        assert_in_words(&reply["view"], &request);
        let package = text(&request["package"]);
        let is_spoken = match language {
            "en" => !package.starts_with("kz"),
            "ru" => package.starts_with("kz"),
            _ => package.starts_with("de"),
        };
        assert_eq!(reply["answer"]["notices"].to_string().contains("OTHER_LANGUAGE"), !is_spoken, "{package}");
        answered += 1;
    }
    assert!(answered > 30, "{answered}");

    let mut regional = request_of("de-14-days-true");
    regional["context"]["region"] = "DE-BY".into();
    daemon.call("law_ask", &regional).refused(400, "FACT_ERROR");
}

/// Apart from the asker's own names, the canon's quoted provisions and the technical part.
fn assert_in_words(view: &Value, request: &Value) {
    // The German canon's own labels name its deadline policies.
    let asked = format!("{request} BGB_FRISTEN_KALENDER BGB_FRISTEN_TAG");
    let blocks = view["blocks"].as_array().unwrap().iter();
    for mut block in blocks.filter(|block| block["type"] != "technical" && block["type"] != "source").cloned() {
        block["code"] = Value::Null;
        let shown = block.to_string();
        let words = shown.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let mut codes = words.filter(|word| word.contains('_') || ["x0", "v0", "A1", "urn"].contains(word));
        assert_eq!(codes.find(|code| !asked.contains(code)), None, "{shown}");
    }
}

#[test]
#[ignore = "needs the Arxo wheels"]
fn a_fact_for_which_a_form_has_no_field_does_not_change_its_answer() {
    let daemon = with_wheels(&[]);
    let outcome = |request: &Value| {
        let answer = &daemon.tool("law_ask", request)["answer"];
        ["evaluationStatus", "truthStatus", "value"].map(|part| answer[part].clone())
    };

    let mut compared = 0;
    for case in cases() {
        let (request, expected) = (&case["request"], &case["expect"]);
        let (Some(predicate), Some(facts)) = (request["predicate"].as_str(), request["facts"].as_array()) else {
            continue;
        };
        if expected["refused"] == true || expected["orRefused"] == true {
            continue;
        }
        // A predicate that no rule concludes is a fact, and has no form.
        let id = format!("{}/{predicate}", text(&request["package"]).split('@').next().unwrap());
        let reply = daemon.call("law_forms", &json!({"id": id})).json();
        let Some(fields) = reply["forms"][0]["fields"].as_array() else { continue };

        let has_field = |fact: &&Value| fields.iter().any(|field| field["id"] == fact["predicate"]);
        let mut through_form = request.clone();
        through_form["facts"] = facts.iter().filter(has_field).cloned().collect();
        assert_eq!(outcome(&through_form), outcome(request), "{}", case["name"]);
        compared += 1;
    }
    assert!(compared >= 20, "only {compared} cases have a form");
}

#[test]
#[ignore = "needs the Arxo wheels"]
fn an_amount_with_a_pasted_mark_gives_the_hash_of_a_clean_one() {
    let daemon = with_wheels(&[]);
    let clean = request_of("picc-open-price-money");
    let pasted = serde_json::from_str(&clean.to_string().replace("1249.90", "\u{200e}1249.90")).unwrap();
    assert_ne!(clean, pasted);

    let hash_of = |request| daemon.tool("law_ask", request)["replayControl"]["checks"]["resultHash"].clone();
    assert_eq!(hash_of(&pasted), hash_of(&clean));
}
