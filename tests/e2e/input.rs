//! Requests and files as other programs and people really write them.

use answerd_document::Digest;
use serde_json::json;

use crate::support::probe::Probe;
use crate::support::*;

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(to_bytes).collect()
}

#[test]
fn spellings_of_one_request_share_their_hashes() {
    let daemon = Daemon::start();
    let mut request = question(25);
    request["facts"][1]["provenance"] = json!({"extractor": {"name": "reader", "confidence": 0.000_002}});
    let clean = daemon.tool("law_ask", &request);
    let respelt = format!("{request:#}").replace(" 25\n", " 25.0\n").replace("2e-6", "0.0000020").replacen(
        '{',
        r#"{"proof": false,"#,
        1,
    );
    assert!(respelt.contains("25.0") && respelt.contains("0.0000020"));
    assert_eq!(daemon.post("/v1/tools/law_ask", respelt).ok(), clean);

    let prepared = daemon.prepare("law_ask", &request);
    request["facts"] = request["facts"].to_string().into();
    assert_eq!(daemon.tool("law_ask", &request), clean);
    let stringified = json!([{"id": "1", "label": "Label 1", "request": request.to_string(), "replayControl": clean["replayControl"].to_string()}]);
    assert_eq!(
        daemon.tool("law_prepare_answer", &json!({"question": "Is it so?", "calculations": stringified.to_string()})),
        prepared
    );

    Probe::default().add(&daemon, &[]).ok();
    let control = &daemon.tool("probe", &json!({"Ａ": 1, "📜": 2, "do": "g"}))["replayControl"];
    assert_eq!(control["checks"]["caseHash"], Digest::of(r#"{"do":"g","📜":2,"Ａ":1}"#).to_string());
}

#[test]
fn what_is_ambiguous_or_too_large_is_refused_by_name() {
    let daemon = Daemon::with(&[], &[("LIMITS_DOCUMENT", "8KiB")]);
    let clean = question(25).to_string();
    let refusal = |body: String, status, code| daemon.post("/v1/tools/law_ask", body).refused(status, code).to_string();
    assert!(refusal(clean.replace(",25]", ",9007199254740995]"), 400, "INVALID_INPUT").contains("as a string"));
    assert!(
        refusal(clean.replacen('{', r#"{"legalTime":"2020-01-01","#, 1), 400, "INVALID_INPUT")
            .contains(r#"legalTime\" is repeated"#)
    );
    assert!(
        refusal(clean.replace("legalTime", "legaltime"), 400, "INVALID_INPUT").contains(r#""nearest":["legalTime""#)
    );
    assert!(refusal(clean.replace("2026-09-01", "2026-02-30"), 400, "FACT_ERROR").contains("legalTime"));
    assert!(
        refusal(clean.replacen('{', r#"{"context":{"timezone":"Europe/Berlim"},"#, 1), 400, "FACT_ERROR")
            .contains("Europe/Berlin")
    );
    assert!(
        refusal(clean.replace(",25]", &format!(",\"{}\"]", "x".repeat(3 << 20))), 413, "TOO_LARGE").contains("1048576")
    );
    for depth in [64, 1000] {
        let deep =
            format!(r#"{{"package":"x","legalTime":"x","term":{}1{}}}"#, r#"{"a":"#.repeat(depth), "}".repeat(depth));
        assert!(refusal(deep, 413, "TOO_LARGE").contains("64 levels"));
    }
    let three: Vec<_> =
        ["1", "2", "3"].iter().map(|id| calculation(id, &daemon.tool("law_ask", &question(25)))).collect();
    daemon
        .call("law_prepare_answer", &json!({"question": "?", "calculations": three}))
        .refused(413, "ANSWERS_TOO_LARGE");
}

#[test]
fn files_saved_on_windows_read_like_clean_ones() {
    let daemon = Daemon::start();
    let request = format!("{:#}\n", question(25));
    let rules = "package tiny version 1\nrelation p(n: Integer)\n  label \"ё {n}\n  done\"\nrule r then p(1)\n";
    let asked = json!({"package": "tiny", "predicate": "p", "args": [1], "legalTime": "2026-01-01"});
    daemon.write("tiny.json", asked.to_string());
    let saved = |text: &str| {
        let crlf = text.replace('\n', "\r\n");
        [text.into(), format!("\u{feff}{crlf}").into(), utf16(&crlf, u16::to_le_bytes), utf16(&crlf, u16::to_be_bytes)]
    };
    let mut outputs = Vec::new();
    for (request, rules) in saved(&request).into_iter().zip(saved(rules)) {
        daemon.write("tiny/tiny.rules", rules);
        daemon.cli(&["corpus", "add", "tiny", "--replace"]).ok();
        outputs.push((
            daemon.cli(&["ask", &daemon.write("request.json", request), "--json"]).ok().out,
            daemon.cli(&["ask", "tiny.json"]).ok().out,
        ));
    }
    assert!(outputs.iter().all(|output| *output == outputs[0]) && outputs[0].1.contains("ё 1 done"));
    daemon.cli(&["ask", &daemon.write("ansi.json", b"{\"package\": \"caf\xe9\"}")]).says(2, "save it as UTF-8");
}

#[test]
fn a_setting_that_is_misspelt_or_impossible_stops_the_start() {
    let daemon = Daemon::stopped(&[], &[]);
    let serve = |settings: &str| {
        daemon.cli(&["serve", "--listen", "127.0.0.1:0", "--config", &daemon.write("answerd.toml", settings)])
    };
    serve("\n[limits]\nfeul = 1").says(2, "line 3");
    serve("sweep = \"0 3 * * 8\"").says(2, "not a cron schedule");
    serve("[withhold]\npubish = \"no\"").says(2, "withhold.pubish");
    run(answerd().args(["list"]).env("ANSWERD_LIMITS_FUEL", "plenty"), "").says(2, "ANSWERD_LIMITS_FUEL");
    let file = daemon
        .write("answerd.toml", "\u{feff}max_ttl = \"1h\"\r\n[limits]\r\nfuel = 5000000000\r\nrequest = \"2MiB\"\r\n");
    let daemon = Daemon::with(&["--config", &file], &[("LIMITS_FUEL", "6000000000")]);
    let limits = &daemon.tool("law_answer_capabilities", &json!({}))["limits"];
    assert!(
        has(limits, &json!({"fuel": 6_000_000_000u64, "requestBytes": 2 << 20, "maxTtlSeconds": 3600})),
        "{limits}"
    );
}

#[test]
fn a_password_in_an_address_is_neither_published_nor_printed() {
    let mut daemon = Daemon::stopped(&["--public-url", "https://:hunter2@example.org"], &[]);
    assert!(daemon.try_restart().unwrap_err().contains("the public URL must be"));

    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut list = answerd();
    list.arg("list").env("LAW_ANSWERS_URL", format!("http://me:hunter2@{closed}")).env("LAW_ANSWERS_TOKEN", "any");
    let ran = run(&mut list, "");
    ran.says(1, &format!("no answer from http://{closed}"));
    assert!(!ran.err.contains("hunter2"));
}
