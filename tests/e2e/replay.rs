//! Prepare signs off on nothing that it did not compute itself.

use answerd_document::{Checks, Digest, Response};
use serde_json::{Value, json};

use crate::support::probe::{Probe, does};
use crate::support::*;

/// The calculations and checks that the refusal names.
fn mismatches(daemon: &Daemon, calculations: &[Value]) -> Vec<String> {
    let error = daemon
        .call("law_prepare_answer", &json!({"question": "?", "calculations": calculations}))
        .refused(409, "REPLAY_MISMATCH");
    assert!(daemon.count("prepared") == 0 && std::fs::read_dir(daemon.data.join("bodies")).unwrap().count() == 0);
    let all = error["mismatches"].as_array().unwrap();
    assert!(all.iter().all(|it| it["expected"] != it["actual"]));
    all.iter().map(|it| format!("{} {}", text(&it["id"]), text(&it["check"]))).collect()
}

#[test]
fn any_one_change_rejects_the_whole_document_and_is_named() {
    let daemon = Daemon::start();
    let twelve: Vec<_> =
        (0..12).map(|index| calculation(&index.to_string(), &daemon.tool("law_ask", &question(20 + index)))).collect();
    let changed = |pointer: &str, value: Value| {
        let mut calculations = twelve.clone();
        *calculations[7].pointer_mut(pointer).unwrap() = value;
        mismatches(&daemon, &calculations)
    };
    let other = || json!(Digest::of("other"));
    assert_eq!(changed("/request", question(99)), ["7 request", "7 caseHash"]);
    assert_eq!(changed("/replayControl/request", question(99)), ["7 request"]);
    assert_eq!(changed("/replayControl/responseHash", other()), ["7 responseHash"]);
    for check in ["caseHash", "codeHash", "programHash", "resultHash", "rustCodeHash"] {
        assert_eq!(changed(&format!("/replayControl/checks/{check}"), other()), [format!("7 {check}")]);
    }
    let thirteen = [&twelve[..], &[calculation("12", &daemon.tool("law_ask", &question(1)))]].concat();
    daemon
        .call("law_prepare_answer", &json!({"question": "?", "calculations": thirteen}))
        .refused(400, "INVALID_INPUT");
    assert_eq!(
        daemon.tool("law_prepare_answer", &json!({"question": "?", "calculations": twelve}))["calculationCount"],
        12
    );
}

#[test]
fn hashes_that_agree_with_each_other_and_with_an_invented_result_are_rejected() {
    let daemon = Daemon::start();
    let with_proof = |minutes| {
        let mut request = question(minutes);
        request["proof"] = true.into();
        daemon.tool("law_ask", &request)
    };
    let (mut real, wished) = (with_proof(25), with_proof(30));
    let control: answerd_document::Control = serde_json::from_value(real["replayControl"].clone()).unwrap();
    let hashes = |reply: &Value| {
        let response = Response {
            result: reply["evaluation"].clone(),
            answer: reply["answer"].clone(),
            view: reply["view"].clone(),
        };
        Checks::of(&question(25), control.checks.code_hash, control.checks.program_hash, &response)
    };
    assert_eq!(hashes(&real), (control.checks, control.response_hash));
    let (checks, response_hash) = hashes(&wished);
    (real["replayControl"]["checks"], real["replayControl"]["responseHash"]) = (json!(checks), json!(response_hash));
    assert_eq!(mismatches(&daemon, &[calculation("a", &real)]), ["a resultHash", "a responseHash"]);
}

#[test]
fn a_package_or_plugin_that_changed_since_the_ask_is_named() {
    let daemon = Daemon::start();
    Probe::default().add(&daemon, &[]).ok();
    let calculations = [
        calculation("law", &daemon.tool("law_ask", &question(25))),
        calculation("probe", &daemon.tool("probe", &does('g'))),
    ];
    copy_tree(&checkout().join("corpus/kz-labour-code"), &daemon.file("changed"));
    daemon.write("changed/notes.txt", "a resource that no rule reads");
    daemon.cli(&["corpus", "add", "changed", "--replace"]).ok();
    assert_eq!(mismatches(&daemon, &calculations), ["law programHash"]);
    Probe::default().set("", "version", json!("2")).add(&daemon, &[]).ok();
    assert_eq!(mismatches(&daemon, &calculations), ["law programHash", "probe codeHash", "probe rustCodeHash"]);
}

#[test]
fn an_answer_that_a_warm_up_has_changed_cannot_be_prepared() {
    let daemon = Daemon::start();
    let extra = r#"(@custom "answerd.warm" "{\"producer\":\"probe\",\"keep\":[\"do\"],\"request\":{}}")"#;
    let loaded = json!({"loaded": {"name": "any", "version": "1"}});
    let probe = Probe { extra, loaded, grows_table: false, ..Probe::default() };
    probe.set("/producers/0", "packageAt", json!("/package")).add(&daemon, &[]).ok();
    daemon.cli(&["corpus", "add", &daemon.write("any.txt", ""), "--plugin", "probe"]).ok();
    let prepare = |asked: &Value| {
        let calculations = [calculation("1", asked)];
        daemon.call("law_prepare_answer", &json!({"question": "?", "calculations": calculations}))
    };

    let [cold, _, warm] = [(); 3].map(|()| daemon.tool("probe", &json!({"do": "g", "package": "any"})));
    assert_eq!(prepare(&warm).json()["code"], "REPLAY_MISMATCH");
    prepare(&cold).ok();
}

#[test]
fn a_module_that_the_quick_compiler_refuses_is_verified_by_the_other() {
    let daemon = Daemon::start();
    Probe { extra: "(func $tail (return_call $tail))", ..Probe::default() }.add(&daemon, &["--share"]).ok();
    daemon.verify(&daemon.publish("probe", &does('g'))).says(0, "re-executed  ok");
}
