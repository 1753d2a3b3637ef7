//! What any MCP client can rely on, seen on the wire, at `/mcp` and from `answerd mcp`.

use serde_json::{Value, json};

use crate::support::fronts::*;
use crate::support::*;

/// Runs a test on both transports, against one daemon.
fn on_both_transports(test: impl Fn(&Daemon, &Peer)) {
    let daemon = Daemon::start();
    for front in MCP_FRONTS {
        let token = daemon.trusted_token(&format!("{front:?}"), &["--scope", "admin"]);
        test(&daemon, &Peer::new(front, &daemon, &token));
    }
}

#[test]
fn every_tool_has_a_description_and_plain_typed_schemas() {
    on_both_transports(|_, peer| {
        for (name, tool) in peer.tools() {
            assert!(!text(&tool["description"]).trim().is_empty(), "{name}");
            for schema in [&tool["inputSchema"], &tool["outputSchema"]] {
                assert_eq!(schema["type"], "object", "{name}");
                assert!(["oneOf", "anyOf", "allOf"].iter().all(|key| schema.get(key).is_none()), "{name}");
                assert!(!schema.to_string().contains("\"$ref\""), "{name}");
            }
            for (field, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
                assert!(schema.get("type").is_some(), "{name}.{field}");
            }
        }
    });
}

#[test]
fn the_annotations_mark_what_writes_erases_and_reaches_others() {
    on_both_transports(|_, peer| {
        let tools = peer.tools();
        let marked = |hint: &str, value: bool| -> Vec<&str> {
            let is_marked = |tool: &Value| tool["annotations"][hint].as_bool().unwrap() == value;
            tools.iter().filter(|(_, tool)| is_marked(tool)).map(|(name, _)| &name["law_".len()..]).collect()
        };
        assert_eq!(
            marked("destructiveHint", true),
            ["discard_preparation", "replace_token", "revoke_answer", "withdraw_answers"]
        );
        let public = ["publish_answer", "publish_batch", "renew_answer", "revoke_answer", "withdraw_answers"];
        assert_eq!(marked("openWorldHint", true), public);
        assert_eq!(marked("idempotentHint", false), ["capture_answer", "renew_answer", "replace_token"]);
        let private = ["capture_answer", "discard_preparation", "prepare_answer", "prepare_batch", "replace_token"];
        let mut writing = [&private[..], &public].concat();
        writing.sort_unstable();
        assert_eq!(marked("readOnlyHint", false), writing);
    });
}

#[test]
fn mcp_and_openapi_offer_the_same_tools() {
    on_both_transports(|daemon, peer| {
        let paths = daemon.send_as(&daemon.token, "/openapi.json", None).ok()["paths"].take();
        let operations = paths.as_object().unwrap().values().filter_map(|path| path.get("post"));
        let mut described: Vec<_> = operations.map(|it| text(&it["operationId"])).collect();
        described.sort_unstable();
        assert_eq!(described, peer.tools().keys().collect::<Vec<_>>());
    });
}

#[test]
fn an_unknown_tool_is_a_protocol_error_that_names_the_nearest() {
    on_both_transports(|_, peer| {
        let error = &peer.exchange(tool_call("law_aks", &json!({})))["error"];
        assert_eq!(error["code"], -32602);
        assert_eq!(error["data"]["nearest"][0], "law_ask");
    });
}

#[test]
fn a_batch_is_refused_whole() {
    on_both_transports(|daemon, peer| {
        let prepared = peer.prepare(&question(25));
        let batch = json!([tool_call("law_discard_preparation", &by_id(&prepared)), message("ping", json!({}))]);
        assert_eq!(peer.exchange(batch)["error"]["code"], -32600);
        assert_eq!(daemon.open(&prepared["previewUrl"]).status, 200);
    });
}

#[test]
fn broken_json_does_not_end_the_conversation() {
    on_both_transports(|_, peer| {
        assert_eq!(peer.exchange(r#"{"jsonrpc": "#)["error"]["code"], -32700);
        assert_eq!(peer.exchange(message("ping", json!({})))["result"], json!({}));
    });
}

#[test]
fn json_that_readers_could_differ_on_is_refused() {
    on_both_transports(|_, peer| {
        for (written, named) in [(r#"25, {"a": 1, "a": 2}]"#, "\"a\""), ("9007199254740995]", "string")] {
            let error =
                outcome_of(peer.exchange(tool_call("law_ask", &question(25)).to_string().replace("25]", written)));
            assert_eq!(error["code"], "INVALID_INPUT");
            assert!(text(&error["message"]).contains(named), "{error}");
        }
    });
}

#[test]
fn the_text_of_a_result_suffices_without_its_structured_content() {
    on_both_transports(|_, peer| {
        let call = |tool: &str, arguments: &Value| -> Value {
            let response = peer.exchange(tool_call(tool, arguments));
            let words = text(&response["result"]["content"][0]["text"]);
            assert!(words.len() < 6144, "{words}");
            serde_json::from_str(words.lines().last().unwrap()).unwrap()
        };
        let misspelt = merged(question(25), json!({"predicate": "feeding_break_to_short"}));
        assert_eq!(call("law_ask", &misspelt)["nearest"][0], "feeding_break_too_short");

        let prepared = call("law_prepare_answer", &preparation_of(&call("law_ask", &question(25))));
        let published = call("law_publish_answer", &by_id(&prepared));
        assert_eq!(call("law_revoke_answer", &by_secret(&published))["revoked"], true);
    });
}

#[test]
fn the_full_result_comes_only_when_asked_for() {
    on_both_transports(|_, peer| {
        let mut full = peer.call("law_ask", &merged(question(25), json!({"proof": true})));
        assert!(full.as_object_mut().unwrap().remove("evaluation").is_some());
        assert_eq!(full, peer.call("law_ask", &question(25)));
    });
}

#[test]
fn an_object_sent_as_a_string_gives_the_same_result_on_every_front() {
    let daemon = Daemon::start();
    let answered = daemon.tool("law_ask", &question(25));
    let prepared = daemon.prepare("law_ask", &question(25));
    let item = calculation("1", &answered);
    let strings = json!({"request": item["request"].to_string(), "replayControl": item["replayControl"].to_string()});

    for front in FRONTS {
        let peer = Peer::new(front, &daemon, &daemon.token);
        let facts = json!({"facts": question(25)["facts"].to_string()});
        assert_eq!(peer.call("law_ask", &merged(question(25), facts)), answered);
        let captured =
            peer.call("law_capture_answer", &json!({"producer": "law_ask", "request": question(25).to_string()}));
        assert_eq!(captured["producerControl"]["checks"], answered["replayControl"]["checks"]);

        for calculations in [json!([merged(item.clone(), strings.clone())]), json!([item]).to_string().into()] {
            let arguments = merged(preparation_of(&answered), json!({"calculations": calculations}));
            assert_eq!(peer.call("law_prepare_answer", &arguments), prepared);
        }
    }
}

#[test]
fn an_unknown_revision_is_answered_with_a_supported_one() {
    let daemon = Daemon::start();
    let reply = post_rpc(&format!("{}/mcp", daemon.url), &daemon.token, &[], initialize("2024-01-01", json!({})));
    assert!(["2025-06-18", "2025-11-25"].contains(&text(&reply.message()["result"]["protocolVersion"])));
}

#[test]
fn only_the_sites_own_origin_and_the_allowed_ones_may_call() {
    let daemon = Daemon::with(&[], &[("ALLOWED_ORIGINS", r#"["https://app.example.test"]"#)]);
    for (origin, status) in [
        (&*daemon.url, 200),
        ("https://app.example.test", 200),
        ("http://app.example.test", 403),
        ("https://app.example.test:8443", 403),
        ("https://app.example.test.other.test", 403),
        ("http://127.0.0.1", 403),
        ("null", 403),
    ] {
        let reply =
            post_rpc(&format!("{}/mcp", daemon.url), &daemon.token, &[("origin", origin)], message("ping", json!({})));
        assert_eq!(reply.status, status, "{origin}");
    }
}

#[test]
fn a_body_over_the_limit_is_refused_with_the_limit() {
    let daemon = Daemon::start();
    let call = tool_call("law_ask", &question_quoting(&"x".repeat(1 << 20)));
    let error = post_rpc(&format!("{}/mcp", daemon.url), &daemon.token, &[], call).refused(413, "TOO_LARGE");
    assert!(text(&error["message"]).contains("1048576"));
}
