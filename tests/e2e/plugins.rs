//! Bad plugins get a clear refusal or status, and the daemon keeps serving.

use serde_json::json;

use crate::support::probe::{LOOP, MARKUP, Probe, does};
use crate::support::*;

/// Enough for the bundled plugins, and soon used up by a loop.
const LITTLE_FUEL: (&str, &str) = ("LIMITS_FUEL", "300000000");

#[test]
fn every_run_starts_fresh_whatever_the_last_one_did() {
    let daemon = Daemon::with(&[], &[LITTLE_FUEL]);
    Probe::default().add(&daemon, &["--share"]).ok();
    let good = daemon.tool("probe", &json!({"do": "g", "proof": true}));
    assert_eq!(good["evaluation"], "calls: 1");
    let stops = [
        ('p', "RUNTIME_ERROR", "panicked at src/lib.rs:7:5: boom"),
        ('u', "RUNTIME_ERROR", "unreachable"),
        ('l', "RESOURCE_LIMIT", "fuel"),
        ('m', "RESOURCE_LIMIT", "memory"),
        ('t', "RESOURCE_LIMIT", "table"),
        ('r', "RESOURCE_LIMIT", "stack"),
        ('o', "RUNTIME_ERROR", "outside its memory"),
        ('h', "RESOURCE_LIMIT", "output is over the limit"),
        ('x', "RUNTIME_ERROR", "output is malformed"),
        ('n', "RUNTIME_ERROR", "without calling output"),
        ('j', "RUNTIME_ERROR", "must start with https://"),
        ('b', "RUNTIME_ERROR", "unknown variant `html`"),
    ];
    for (letter, status, words) in stops {
        let stopped = daemon.tool("probe", &does(letter));
        let message = text(&stopped["answer"]["message"]);
        assert!(
            stopped["answer"]["evaluationStatus"] == status && message.contains(words) && message.len() < 600,
            "{letter}: {stopped}"
        );
        assert!(stopped.get("replayControl").is_none());
        assert_eq!(daemon.tool("probe", &does('g'))["replayControl"], good["replayControl"]);
    }
    daemon.call("probe", &json!({"do": 5})).refused(400, "INVALID_INPUT");
    let page = daemon.get(&daemon.publish("probe", &does('g')).page).text();
    assert!(!page.contains(&MARKUP[..10]) && page.contains("&lt;img src=x"));
}

#[test]
fn what_is_no_sound_plugin_is_refused_with_the_reason() {
    let daemon = Daemon::with(&[], &[LITTLE_FUEL, ("LIMITS_LOAD_FUEL", LITTLE_FUEL.1)]);
    let with = |extra| Probe { extra, ..Probe::default() }.wasm();
    let producer = |field, value| Probe::default().set("/producers/0", field, value).wasm();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let remote = json!({"type": "object", "$ref": format!("http://{}/schema.json", listener.local_addr().unwrap())});
    let refusals = [
        (b"#!/bin/sh".to_vec(), "not a wasm module"),
        (wat::parse_str("(component)").unwrap(), "a wasm component"),
        (wat::parse_str("(module (memory 1))").unwrap(), "does not export `answerd_describe`"),
        (Probe::default().wasm()[..100].to_vec(), "not valid here"),
        (
            with(r#"(import "wasi_snapshot_preview1" "clock_time_get" (func))"#),
            "wasi_snapshot_preview1::clock_time_get",
        ),
        (with(r#"(import "answerd" "random" (func))"#), "there is no WASI"),
        (with("(func $spin (loop $again (br $again))) (start $spin)"), "fuel"),
        (Probe { before_describe: LOOP, ..Probe::default() }.wasm(), "did not describe itself"),
        (Probe::default().set("", "abi", json!(2)).wasm(), "ABI version 2"),
        (Probe::default().set("", "name", json!("lаw")).wasm(), "lowercase letters"),
        (Probe::default().set("", "name", json!("arxo")).wasm(), "--replace"),
        (producer("id", json!("law_publish_answer")), "built-in tool"),
        (producer("id", json!("law_ask")), "offered by another plugin"),
        (producer("requestSchema", remote), "never fetched"),
    ];
    let before = daemon.events();
    for (wasm, words) in refusals {
        daemon.cli(&["plugin", "add", &daemon.write("bad.wasm", wasm)]).says(1, words);
    }
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err() && daemon.events() == before);

    Probe { before_load: LOOP, ..Probe::default() }
        .set("/producers/0", "packageAt", json!("/package"))
        .add(&daemon, &[])
        .ok();
    daemon.cli(&["corpus", "add", &daemon.write("data.txt", "anything")]).says(1, "did not finish loading");
    daemon.cli(&["corpus", "add", &daemon.write("own.rules", "package own version 1")]).ok();
    assert_eq!(daemon.tool("law_ask", &question(25))["answer"]["truthStatus"], "TRUE_ONLY");
}

#[test]
fn a_producer_that_is_only_declared_is_listed_and_never_run() {
    let daemon = Daemon::start();
    Probe::default().set("/producers/0", "declaredOnly", json!(true)).add(&daemon, &[]).ok();
    let capabilities = daemon.tool("law_answer_capabilities", &json!({}));
    let status = |id: &str| {
        capabilities["producers"].as_array().unwrap().iter().find(|it| it["id"] == id).unwrap()["status"].clone()
    };
    assert_eq!([status("probe"), status("law_ask")], ["declared_only", "supported"]);
    let error = daemon
        .call("law_capture_answer", &json!({"producer": "probe", "request": does('g')}))
        .refused(400, "INVALID_INPUT");
    assert!(text(&error["message"]).contains("declared_only"));
}
