//! An agent edits saved cases and draft rules, inside the root of `answerd mcp --allow-write`.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::fronts::*;
use crate::support::*;

const TOOLS: [&str; 4] = ["law_case_edit", "law_draft_check", "law_draft_write", "law_file_read"];

struct Agent {
    peer: Peer,
    root: PathBuf,
    /// It holds the root.
    outside: TempDir,
}

impl Agent {
    fn new() -> Self {
        let outside = TempDir::new().unwrap();
        let root = outside.path().join("root");
        fs::create_dir(&root).unwrap();
        let peer = Peer::stdio(answerd().args(["mcp", "--allow-write", "--root", path(&root)]), json!({}));
        Self { peer, root, outside }
    }

    /// A dry run, which must change nothing, and then the write that it showed.
    #[track_caller]
    fn write(&self, tool: &str, arguments: Value) -> Value {
        let before = read_tree(self.outside.path());
        let shown = self.peer.call(tool, &merged(arguments.clone(), json!({"dryRun": true})));
        assert!(shown["diff"].is_string(), "{shown}");
        assert_eq!(read_tree(self.outside.path()), before);

        let written = self.peer.call(tool, &merged(arguments, json!({"revision": shown["revision"]})));
        assert_eq!(written["diff"], shown["diff"]);
        written
    }

    fn start_case(&self) -> Value {
        let start = json!({"path": "case.json", "package": "kz-labour-code", "legalTime": "2026-09-01"});
        self.write("law_case_edit", merged(start, json!({"add": question(25)["facts"]})))
    }

    fn truth(&self) -> Value {
        let query = json!({"predicate": question(25)["predicate"], "args": question(25)["args"]});
        self.peer.call("law_case_ask", &json!({"case": "case.json", "query": query}))["answer"]["truthStatus"].take()
    }
}

#[test]
fn they_need_both_flags_and_no_daemon_has_them() {
    let daemon = Daemon::start();
    cli(&["mcp", "--allow-write"]).says(2, "--root");
    let reader = Peer::stdio(answerd().args(["mcp", "--root", path(daemon.scratch.path())]), json!({}));
    let remote = Peer::new(Front::Mcp, &daemon, &daemon.token);
    for (peer, code) in [(reader, "FORBIDDEN"), (remote, "NOT_FOUND")] {
        assert!(TOOLS.iter().all(|tool| !peer.tools().contains_key(*tool)));
        assert_eq!(peer.call("law_draft_write", &json!({"path": "a.rules", "text": ""}))["code"], code);
    }
    assert!(!daemon.file("a.rules").exists());

    let tools = Agent::new().peer.tools();
    let hints = |name: &str| TOOLS.map(|tool| tools[tool]["annotations"][name] == true);
    assert_eq!(hints("readOnlyHint"), [false, true, false, true]);
    assert_eq!(hints("destructiveHint"), [true, false, true, false]);
    assert_eq!(hints("openWorldHint"), [false; 4]);
}

#[test]
fn facts_are_added_and_retracted_and_the_case_answers_accordingly() {
    let agent = Agent::new();
    agent.start_case();
    assert_eq!(agent.truth(), "TRUE_ONLY");
    let file = agent.root.join("case.json");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    // This works only for root.
    chown(&file, Some(1234), Some(1234)).ok();
    let owner = || fs::metadata(&file).map(|found| (found.uid(), found.gid())).unwrap();
    let first_owner = owner();

    let change = json!({"path": "case.json", "retract": [question(25)["facts"][1]], "add": [question(45)["facts"][1]]});
    let written = agent.write("law_case_edit", change);
    let changed: Vec<_> = text(&written["diff"]).lines().skip(3).filter(|line| line.starts_with(['-', '+'])).collect();
    assert!(matches!(changed[..], [old, new] if old.contains("25]") && new.contains("45]")), "{changed:?}");
    assert_eq!(agent.truth(), "FALSE_ONLY");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(owner(), first_owner);

    let read = agent.peer.call("law_file_read", &json!({"path": "case.json"}));
    assert_eq!(read, json!({"text": fs::read_to_string(&file).unwrap(), "revision": written["revision"]}));
    assert_eq!(read_tree(&agent.root).len(), 1);
}

#[test]
fn a_mistaken_edit_or_one_of_a_file_that_changed_meanwhile_writes_nothing() {
    let agent = Agent::new();
    let revision = agent.start_case()["revision"].take();
    fs::write(agent.root.join("package.json"), r#"{"name": "mine"}"#).unwrap();
    let refusal = |more: Value| {
        let before = read_tree(&agent.root);
        let error = agent.peer.call("law_case_edit", &merged(json!({"path": "case.json", "revision": revision}), more));
        assert_eq!(read_tree(&agent.root), before);
        format!("{} {}", text(&error["code"]), text(&error["message"]))
    };
    let retraction = json!({"retract": [question(25)["facts"][1]]});

    assert!(refusal(json!({"add": [{"predicate": "no_such_fact", "args": []}]})).starts_with("FACT_ERROR"));
    assert!(refusal(json!({"retract": [question(99)["facts"][1]]})).contains("no such fact"));
    assert!(refusal(json!({"retract": [{}]})).contains("no such fact"));
    assert!(refusal(json!({"path": "package.json", "revision": null, "dryRun": true})).contains("no saved case"));
    assert!(refusal(merged(retraction.clone(), json!({"revision": null}))).starts_with("CONFLICT"));

    let file = agent.root.join("case.json");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o400)).unwrap();
    assert!(refusal(retraction.clone()).contains("read-only"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();

    fs::write(&file, fs::read_to_string(&file).unwrap().replace("2026-09-01", "2026-09-02")).unwrap();
    assert!(refusal(retraction.clone()).starts_with("CONFLICT the file has changed"));
    fs::remove_file(&file).unwrap();
    assert!(refusal(retraction).starts_with("CONFLICT the file has changed"));
}

#[test]
fn a_draft_is_written_checked_and_tested_and_never_installed() {
    let agent = Agent::new();
    let tools = agent.peer.tools();
    let (_, sound) = text(&tools["law_draft_write"]["description"]).split_once("A whole package:").unwrap();
    let check = |rules: &str| {
        agent.write("law_draft_write", json!({"path": "drafts/one/package.rules", "text": rules}));
        agent.peer.call("law_draft_check", &json!({"path": "drafts/one"}))
    };

    assert!(text(&check(&format!("{sound}\nnonsense"))["mistakes"]).contains("package.rules:"));
    let failing = check(&sound.replace("3 * rent", "4 * rent"));
    assert!(text(&failing["failed"][0]["at"]).starts_with("package.rules:"), "{failing}");
    let passing = check(sound);
    assert!(has(&passing, &json!({"mistakes": null, "failed": []})) && passing["passed"] != 0, "{passing}");
    assert_eq!(agent.peer.call("law_packages", &json!({"package": passing["package"]}))["code"], "CORPUS_EMPTY");
}

#[test]
fn no_path_and_no_link_leads_out_of_the_root() {
    let agent = Agent::new();
    let outside = agent.outside.path();
    fs::write(outside.join("secret.rules"), "zanzibar").unwrap();
    symlink(outside.join("secret.rules"), agent.root.join("link.rules")).unwrap();
    symlink("../new.rules", agent.root.join("dangling.rules")).unwrap();
    symlink(outside, agent.root.join("absolute")).unwrap();
    symlink("..", agent.root.join("up")).unwrap();
    fs::create_dir(agent.root.join(".git")).unwrap();
    symlink(".git", agent.root.join("plain")).unwrap();
    let before = read_tree(outside);

    let absolute = outside.join("secret.rules");
    let paths = [
        "../secret.rules",
        path(&absolute),
        "link.rules",
        "dangling.rules",
        "absolute/secret.rules",
        "up/secret.rules",
        "up/folder/new.rules",
        ".git/a.rules",
        "plain/a.rules",
    ];
    for path in paths {
        let replies = [
            agent.peer.call("law_draft_write", &json!({"path": path, "text": "x"})),
            agent.peer.call("law_draft_write", &json!({"path": path, "text": "x", "dryRun": true})),
            agent.peer.call("law_file_read", &json!({"path": path})),
            agent.peer.call("law_draft_check", &json!({"path": path})),
        ];
        replies.iter().for_each(|reply| assert_eq!(reply["code"], "INVALID_INPUT", "{path}: {reply}"));
    }
    assert_eq!(agent.peer.call("law_draft_check", &json!({"path": "."}))["code"], "INVALID_INPUT");
    assert_eq!(agent.peer.call("law_draft_write", &json!({"path": "run.sh", "text": "x"}))["code"], "INVALID_INPUT");
    assert_eq!(read_tree(outside), before);
    assert!(!outside.join("folder").exists());
}

#[test]
fn retracting_a_fact_that_is_not_negated_leaves_its_denial() {
    let agent = Agent::new();
    agent.start_case();
    let denial = merged(question(45)["facts"][1].clone(), json!({"negated": true}));
    agent.write("law_case_edit", json!({"path": "case.json", "add": [denial]}));

    let pattern = json!({"predicate": denial["predicate"], "negated": false});
    agent.write("law_case_edit", json!({"path": "case.json", "retract": [pattern]}));
    let case: Value = serde_json::from_slice(&fs::read(agent.root.join("case.json")).unwrap()).unwrap();
    assert_eq!(case["facts"], json!([question(25)["facts"][0], denial]));
}
