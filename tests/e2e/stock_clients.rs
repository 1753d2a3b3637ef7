//! What clients send of their own accord: nulls, preflights, and a search for OAuth.

use serde_json::json;

use crate::support::fronts::*;
use crate::support::*;

const APP: &str = "https://app.example.org";

#[test]
fn a_null_or_an_empty_list_for_what_is_optional_is_absent_on_every_front() {
    let daemon = Daemon::start();
    let plain = daemon.tool("law_ask", &question(25));
    let mut strict = merged(question(25), json!({"evidence": null, "language": null, "proof": null}));
    strict["facts"][0] = merged(strict["facts"][0].take(), json!({"negated": null}));

    for front in FRONTS {
        let peer = Peer::new(front, &daemon, &daemon.token);
        assert_eq!(peer.call("law_ask", &strict), plain, "{front:?}");
        let item = json!({"id": null, "label": null, "request": null, "replayControl": plain["replayControl"]});
        let assistant = json!({"summary": null, "explanations": null});
        let arguments = json!({
            "question": "Is it so?", "calculations": [item], "producerRuns": [], "assistant": assistant, "dryRun": null,
        });
        assert_eq!(peer.call("law_prepare_answer", &arguments)["calculationCount"], 1, "{front:?}");
        assert_eq!(peer.call("law_ask", &merged(question(25), json!({"legalTime": null})))["path"], "legalTime");
    }
}

#[test]
fn a_page_on_an_allowed_origin_may_call_the_tools_and_nothing_else() {
    let daemon = Daemon::with(&[], &[("ALLOWED_ORIGINS", &json!([APP]).to_string())]);
    let preflight = |origin: &str, route: &str| {
        let headers = [
            ("origin", origin),
            ("access-control-request-method", "POST"),
            ("access-control-request-headers", "authorization,mcp-protocol-version"),
        ];
        request("OPTIONS", &format!("{}{route}", daemon.url), &headers, b"").unwrap()
    };

    for route in ["/mcp", "/v1/tools/law_ask"] {
        let allowed = preflight(APP, route);
        assert_eq!((allowed.status, allowed.header("access-control-allow-origin")), (200, APP));
        assert_eq!(allowed.header("access-control-allow-headers"), "authorization,mcp-protocol-version");
        assert_eq!(allowed.header("access-control-allow-credentials"), "");
        assert_eq!(preflight("https://other.example.org", route).header("access-control-allow-origin"), "");

        let refused = request("POST", &format!("{}{route}", daemon.url), &[("origin", APP)], b"{}").unwrap();
        assert_eq!((refused.status, refused.header("access-control-allow-origin")), (401, APP));
    }
    for route in ["/v1/admin", "/console/tools/law_ask"] {
        assert_eq!(preflight(APP, route).header("access-control-allow-origin"), "");
    }
}

#[test]
fn a_client_that_looks_for_oauth_is_told_in_json_what_to_send() {
    let daemon = Daemon::start();
    let looked = [
        daemon.get("/.well-known/oauth-protected-resource/mcp"),
        daemon.get("/.well-known/oauth-authorization-server"),
        daemon.get("/mcp/.well-known/openid-configuration"),
        daemon.post("/register", "{}"),
        daemon.get("/sse"),
    ];
    for reply in looked {
        assert!(text(&reply.refused(404, "NOT_FOUND")["error_description"]).contains("Authorization: Bearer TOKEN"));
    }
    daemon.get("/v1/tool/law_ask").refused(404, "NOT_FOUND");

    let with_slash = format!("{}/mcp/", daemon.url);
    assert!(request("POST", &with_slash, &[], b"{}").unwrap().text().contains("Authorization: Bearer TOKEN"));
    let reply = post_rpc(&with_slash, &daemon.token, &[], initialize("2025-03-26", json!({})));
    assert_eq!(reply.message()["result"]["protocolVersion"], "2025-03-26");
}

#[test]
fn from_2026_a_forbidden_tool_is_a_result_and_an_unknown_one_a_protocol_error() {
    let daemon = Daemon::start();
    let token = daemon.token_with("asker", "ask");
    let call = |tool: &str| {
        let mut message = tool_call(tool, &json!({}));
        message["params"]["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let headers = [("mcp-protocol-version", "2026-07-28"), ("mcp-method", "tools/call"), ("mcp-name", tool)];
        post_rpc(&format!("{}/mcp", daemon.url), &token, &headers, message).message()
    };

    let forbidden = call("law_publish_answer");
    assert!(
        has(&forbidden["result"], &json!({"isError": true, "structuredContent": {"code": "FORBIDDEN"}})),
        "{forbidden}"
    );
    assert_eq!(call("law_nothing")["error"]["code"], -32602);
}

#[test]
fn queries_and_the_journal_leave_the_machine_only_over_https() {
    for variable in ["LAW_NEURAL_URL", "LAW_MCP_OTLP_URL"] {
        let folder = tempfile::tempdir().unwrap();
        let serve = ["serve", "--listen", "127.0.0.1:0", "--data", path(folder.path())];
        let ran = run(answerd().env(variable, "http://service.invalid/").args(serve), "");
        ran.says(1, &format!("{variable}: https_required"));
    }
}
