//! Scopes, profiles, ownership and allowances hold on every front.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::fronts::*;
use crate::support::*;

const SCOPES: [&str; 5] = ["ask", "prepare", "publish", "metrics", "admin"];
const REVOKE: &str = "law_revoke_answer";

fn scope_of(tool: &str) -> Option<&'static str> {
    match tool {
        "law_capture_answer" | "law_prepare_answer" | "law_discard_preparation" | "law_prepare_batch" => {
            Some("prepare")
        }
        "law_publish_answer" | "law_renew_answer" | "law_publish_batch" => Some("publish"),
        "law_list_publications" | "law_withdraw_answers" => Some("publish"),
        "law_replace_token" => Some("admin"),
        REVOKE => None,
        _ => Some("ask"),
    }
}

fn all_tools(daemon: &Daemon) -> BTreeSet<String> {
    let tools: BTreeSet<_> = Peer::new(Front::Mcp, daemon, &daemon.token).tools().into_keys().collect();
    assert!(tools.len() > answerd_api::tools::BUILT_IN.len());
    tools
}

/// `answerd mcp` answers these itself.
fn is_local(front: Front, tool: &str) -> bool {
    front == Front::Stdio && scope_of(tool) == Some("ask") && tool != "law_ask_batch"
}

/// A call that is let in gets as far as its arguments, which are refused.
#[track_caller]
fn assert_let_in_or(refusal: &str, peer: &Peer, tool: &str, is_let_in: bool) {
    let expected = if is_let_in { "INVALID_INPUT" } else { refusal };
    assert_eq!(peer.call(tool, &json!({"noSuchField": 1}))["code"], expected, "{tool}");
}

#[test]
fn each_scope_opens_its_own_tools_and_no_others() {
    let daemon = Daemon::start();
    let tools = all_tools(&daemon);
    for scope in SCOPES {
        let token = daemon.token_with(&format!("only-{scope}"), scope);
        for front in FRONTS {
            let peer = Peer::new(front, &daemon, &token);
            for tool in &tools {
                let is_allowed = scope_of(tool).is_none_or(|needed| needed == scope) || is_local(front, tool);
                assert_let_in_or("FORBIDDEN", &peer, tool, is_allowed);
            }
        }
    }
}

#[test]
fn a_token_is_offered_only_what_it_may_call_and_is_told_the_scope_of_the_rest() {
    let daemon = Daemon::start();
    let tools = all_tools(&daemon);
    for scope in SCOPES {
        let peer = Peer::new(Front::Mcp, &daemon, &daemon.token_with(&format!("only-{scope}"), scope));
        let offered = peer.tools();
        for tool in &tools {
            let lacking = scope_of(tool).filter(|needed| *needed != scope);
            assert_eq!(offered.contains_key(tool), lacking.is_none(), "{tool} with {scope}");
            if let Some(needed) = lacking {
                let error = &peer.exchange(tool_call(tool, &json!({})))["error"];
                assert_eq!(error["code"], -32002);
                assert!(text(&error["message"]).contains(&format!("scope {needed}")));
            }
        }
    }
}

#[test]
fn the_operators_routes_need_admin() {
    let daemon = Daemon::start();
    let statuses = |token: &str| {
        let command = json!({"command": "token_list"});
        ["/v1/admin", "/v1/admin/install?kind=plugin", "/v1/admin/install?kind=other"]
            .map(|path| daemon.send_as(token, path, Some(&command)).status)
    };
    assert_eq!(statuses("wrong"), [401; 3]);
    assert_eq!(statuses(&daemon.token_with("all-else", "ask,prepare,publish,metrics")), [403; 3]);
    assert_eq!(statuses(&daemon.token_with("second-admin", "admin")), [200, 400, 400]);
}

#[test]
fn a_request_without_a_token_is_told_to_send_one() {
    let daemon = Daemon::start();
    let body = forwarded("law_ask", &question(25)).to_string();
    for path in ["/v1/tools/law_ask", "/mcp", "/internal/mcp/call"] {
        let reply = request("POST", &format!("{}{path}", daemon.url), &[], body.as_bytes()).unwrap();
        reply.refused(401, "UNAUTHENTICATED");
        assert_eq!(reply.header("www-authenticate"), "Bearer");
    }
}

#[test]
fn a_revoked_token_opens_nothing_and_its_name_inherits_nothing() {
    let daemon = Daemon::start();
    let tools = all_tools(&daemon);
    for front in FRONTS {
        let leaving = Peer::new(front, &daemon, &daemon.trusted_token("app", &[]));
        let published = leaving.publish(&leaving.prepare(&question(1)), json!({}));
        let prepared = leaving.prepare(&question(2));
        daemon.cli(&["token", "revoke", "app"]).ok();
        for tool in &tools {
            // The secret is the credential for revoking, except that /mcp takes no request without a token.
            let still_works = is_local(front, tool) || (tool == REVOKE && front != Front::Mcp);
            assert_let_in_or("UNAUTHENTICATED", &leaving, tool, still_works);
        }

        let heir = Peer::new(front, &daemon, &daemon.trusted_token("app", &[]));
        assert_eq!(heir.call("law_list_publications", &json!({}))["total"], 0);
        assert_eq!(heir.publish(&prepared, json!({}))["code"], "NOT_FOUND");
        assert_eq!(daemon.open(&published["publicUrl"]).status, 200);
        daemon.cli(&["token", "revoke", "app"]).ok();
    }
}

#[test]
fn a_session_belongs_to_its_token() {
    let daemon = Daemon::start();
    let [owner, other] = ["owner", "other"].map(|name| daemon.token_approved_by("client", name));
    let url = format!("{}/mcp", daemon.url);
    let greeted = post_rpc(&url, &owner, &[], initialize("2025-11-25", json!({})));
    let session = [("mcp-session-id", greeted.header("mcp-session-id"))];
    post_rpc(&url, &owner, &session, json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    let ping = |token| post_rpc(&url, token, &session, message("ping", json!({})));

    assert_eq!(ping(&owner).message()["result"], json!({}));
    assert_eq!(ping(&other).status, 404);
    daemon.cli(&["token", "revoke", "owner"]).ok();
    assert_eq!(ping(&owner).status, 401);
}

const PROFILE: &str = r#"{"publish": "this server only advises", "law_explain": "proofs are too long"}"#;

#[test]
fn a_profile_withholds_groups_and_tools_with_its_reason() {
    let daemon = Daemon::with(&[], &[("WITHHOLD", PROFILE)]);
    let local = Peer::stdio(mcp_command(&daemon.url, &daemon.token).env("ANSWERD_WITHHOLD", PROFILE), json!({}));
    let withheld =
        [("law_publish_answer", "advises"), ("law_list_publications", "advises"), ("law_explain", "too long")];

    for peer in [Peer::new(Front::Mcp, &daemon, &daemon.token), local] {
        let offered = peer.tools();
        assert!(offered.contains_key("law_ask"));
        for (tool, reason) in withheld {
            assert!(!offered.contains_key(tool));
            let error = &peer.exchange(tool_call(tool, &json!({})))["error"];
            assert_eq!(error["code"], -32002);
            assert!(text(&error["message"]).contains(reason));
        }
        let producers = peer.call("law_answer_capabilities", &json!({}))["producers"].take();
        assert!(producers.as_array().unwrap().iter().all(|producer| producer["id"] != "law_explain"));
    }
}

#[test]
fn what_a_profile_withholds_is_not_stored_by_a_detour() {
    let daemon = Daemon::with(&[], &[("WITHHOLD", PROFILE)]);
    // An `answerd mcp` with no profile of its own still computes it.
    let explained = Peer::new(Front::Stdio, &daemon, &daemon.token).call("law_explain", &question(25));
    let detours = [
        ("law_publish_answer", by_id(&daemon.prepare("law_ask", &question(25)))),
        ("law_capture_answer", json!({"producer": "law_explain", "request": question(25)})),
        ("law_prepare_answer", preparation_of(&explained)),
    ];
    for front in FRONTS {
        let peer = Peer::new(front, &daemon, &daemon.token);
        for (tool, arguments) in &detours {
            assert_eq!(peer.call(tool, arguments)["code"], "FORBIDDEN", "{tool} on {front:?}");
        }
    }
}

#[test]
fn one_callers_work_is_unknown_to_another() {
    let daemon = Daemon::start();
    let owner = Peer::new(Front::Http, &daemon, &daemon.trusted_token("owner", &[]));
    let waiting = owner.prepare(&question(1));
    let public = owner.prepare(&question(2));
    let published = owner.publish(&public, json!({}));

    for front in FRONTS {
        let other = Peer::new(front, &daemon, &daemon.trusted_token(&format!("{front:?}"), &[]));
        for tool in ["law_publish_answer", "law_discard_preparation"] {
            let unknown = other.call(tool, &json!({"preparationId": format!("prep_{:032}", 0)}));
            assert_eq!(unknown["code"], "NOT_FOUND");
            assert_eq!(other.call(tool, &by_id(&waiting)), unknown);
            assert_eq!(other.call(tool, &by_id(&public)), unknown);
        }
        assert_eq!(other.call("law_list_publications", &json!({}))["total"], 0);

        let same = other.prepare(&question(1));
        assert_eq!(same["contentHash"], waiting["contentHash"]);
        for field in ["preparationId", "previewUrl", "documentHash"] {
            assert_ne!(same[field], waiting[field]);
        }
        let own_secret = json!({"revokeSecret": other.publish(&same, json!({}))["revokeSecret"]});
        assert_eq!(other.call(REVOKE, &merged(by_secret(&published), own_secret))["code"], "NOT_FOUND");
    }
    assert_eq!(daemon.open(&waiting["previewUrl"]).status, 200);
    assert_eq!(daemon.open(&published["publicUrl"]).status, 200);
}

#[test]
fn a_tokens_rate_is_shared_by_all_fronts_and_spares_revoking() {
    let daemon = Daemon::start();
    let token = daemon.trusted_token("hasty", &["--calls-per-minute", "1"]);
    let peers = FRONTS.map(|front| Peer::new(front, &daemon, &token));
    let publication = daemon.publish("law_ask", &question(25));

    assert_eq!(peers[0].call("law_list_publications", &json!({}))["total"], 0);
    for peer in &peers {
        let error = peer.call("law_list_publications", &json!({}));
        assert!(has(&error, &json!({"code": "RATE_LIMITED", "retryable": true, "effect": "none"})), "{error}");
        assert_eq!(peer.call(REVOKE, &publication.revocation())["revoked"], true);
    }
    let wait: u64 = daemon.call_as(&token, "law_ask", &question(25)).header("retry-after").parse().unwrap();
    assert!((1..=61).contains(&wait));
}

#[test]
fn the_quota_counts_open_documents() {
    let daemon = Daemon::start();
    // Measured on a twin, so that the quota has room for one document and not for two.
    let twin = daemon.publish("law_ask", &question(10));
    let quota = daemon.get(&format!("{}/answer.json", twin.page)).body.len() * 3 / 2;
    let peer = Peer::new(Front::Http, &daemon, &daemon.trusted_token("small", &["--quota", &quota.to_string()]));
    let second = preparation_of(&peer.call("law_ask", &question(12)));

    let first = peer.prepare(&question(11));
    let error = peer.call("law_prepare_answer", &second);
    assert_eq!(error["code"], "ANSWERS_TOO_LARGE");
    assert!(text(&error["message"]).contains(&format!("quota of {quota} bytes")));

    peer.call("law_discard_preparation", &by_id(&first));
    let published = peer.publish(&peer.prepare(&question(13)), json!({}));
    assert_eq!(peer.call("law_prepare_answer", &second), error);
    peer.call(REVOKE, &by_secret(&published));
    assert_eq!(peer.call("law_prepare_answer", &second)["calculationCount"], 1);
}
