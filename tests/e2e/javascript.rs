//! JavaScript packages: from a new project to a page, and what a script cannot do.

use serde_json::{Value, json};

use crate::support::*;

const PRODUCER: &str = "js_run";

/// Adds a package of these files, with a plain `package.json` unless they have one.
fn add(daemon: &Daemon, name: &str, files: &[(&str, &str)]) -> Ran {
    let manifest = json!({"name": name, "version": "1.0.0", "type": "module", "main": "index.js"});
    daemon.write(&format!("{name}/package.json"), manifest.to_string());
    for (path, text) in files {
        daemon.write(&format!("{name}/{path}"), text);
    }
    daemon.cli(&["corpus", "add", name, "--share"])
}

fn call(daemon: &Daemon, package: &str, function: &str, input: Value) -> Reply {
    daemon.call(PRODUCER, &json!({"package": package, "function": function, "input": input}))
}

#[test]
fn a_new_project_passes_its_examples_and_is_published_in_three_commands() {
    let daemon = Daemon::start();
    daemon.cli(&["plugin", "new", "words", "--lang", "js"]).ok();
    daemon.cli(&["plugin", "add", "words", "--share"]).ok();
    daemon.cli(&["batch", "words/default", "words/cases.csv", "--out", "pages.csv", "--publish"]).ok();

    let results = std::fs::read_to_string(daemon.file("pages.csv")).unwrap();
    let page = results.split(',').find(|cell| cell.starts_with("http")).unwrap();
    cli(&["verify", page]).says(0, "The text has 6 words.");
    daemon.cli(&["plugin", "test", "words"]).says(0, "2 passed, 0 failed");
}

#[test]
fn modules_import_each_other_json_and_installed_dependencies_of_both_kinds() {
    let daemon = Daemon::start();
    let index = r#"
        import rates from "./rates.json" with { type: "json" };
        import { twice } from "./lib/twice.js";
        import old, { plus } from "old";
        import { half } from "@scope/new/half";
        export default async (amount) => [twice(amount), plus(amount), old.plus(0), half(amount), rates.vat];"#;
    let files = [
        ("index.js", index),
        ("rates.json", r#"{"vat": 19}"#),
        ("lib/twice.js", "\u{feff}export const twice = (it) => it * 2;\r\n"),
        ("node_modules/old/package.json", r#"{"name": "old", "version": "1.0.0"}"#),
        ("node_modules/old/index.js", r#"exports.plus = (it) => it + require("./step");"#),
        ("node_modules/old/step.js", "module.exports = 1;"),
        (
            "node_modules/@scope/new/package.json",
            r#"{"exports": {"./*": {"node": "./no.js", "import": "./esm/*.mjs"}}}"#,
        ),
        ("node_modules/@scope/new/esm/half.mjs", "export const half = (it) => it / 2;"),
    ];
    add(&daemon, "sums", &files).ok();
    assert_eq!(call(&daemon, "sums", "default", json!(10)).ok()["answer"]["value"], json!([20, 11, 1, 5, 19]));
}

#[test]
fn a_dependency_can_be_a_package_of_its_own_and_is_then_in_the_bundle() {
    let daemon = Daemon::start();
    let manifest = r#"{"name": "user", "version": "1.0.0", "type": "module", "dependencies": {"tool": "^1.0.0"}}"#;
    let files = [("package.json", manifest), ("index.js", r#"export { default } from "tool";"#)];
    add(&daemon, "user", &files).says(0, "Not ready");
    add(&daemon, "tool", &[("index.js", "export default () => 42;")]).ok();
    daemon.verify(&daemon.publish(PRODUCER, &json!({"package": "user", "input": {}}))).says(0, "package tool 1.0.0");
}

#[test]
fn a_mistake_that_loading_meets_names_its_file_and_line() {
    let daemon = Daemon::start();
    let mistakes = [
        ("\nexport default () => {{;", "index.js:2"),
        ("\n\nimport fs from \"node:fs\";", "index.js:3: cannot import \"node:fs\""),
        ("import \"./absent.js\";", "index.js:1: cannot import"),
        ("\nconst started = Date.now();", "reads the clock"),
        ("export default function f() {}; f.schema = { oneOf: [] };", "has the keyword oneOf"),
    ];
    for (source, words) in mistakes {
        add(&daemon, "broken", &[("index.js", source)]).says(1, words);
    }
}

#[test]
fn a_mistake_in_a_run_is_a_fault_with_its_file_and_line() {
    let daemon = Daemon::start();
    let source = "export const typo = (input) => input.absent.length;
        export const random = () => Math.random();
        export const endless = () => 1 + endless();
        export const nothing = () => {};
        export const odd = () => ({ share: 0 / 0 });
        export const local = () => (1234.5).toLocaleString();
        export const waits = () => new Promise(() => {});";
    add(&daemon, "faults", &[("index.js", source)]).ok();
    let faults = [
        ("typo", "index.js:1:"),
        ("random", "index.js:2:"),
        ("endless", "index.js:3:"),
        ("nothing", "returned nothing"),
        ("odd", "NaN in share"),
        ("local", "no Intl"),
        ("waits", "nothing settles"),
    ];
    for (function, words) in faults {
        let answer = &call(&daemon, "faults", function, json!({})).ok()["answer"];
        assert_eq!(answer["evaluationStatus"], "RUNTIME_ERROR", "{function}");
        assert!(text(&answer["message"]).contains(words), "{answer}");
    }
}

#[test]
fn a_source_map_leads_to_the_line_that_the_author_wrote() {
    let daemon = Daemon::start();
    let files = [
        ("index.js", "export default (input) => input.absent.length;\n//# sourceMappingURL=index.js.map\n"),
        ("index.js.map", r#"{"version": 3, "sources": ["src/fee.ts"], "mappings": "AAMA"}"#),
    ];
    add(&daemon, "typed", &files).ok();
    let answer = &call(&daemon, "typed", "default", json!({})).ok()["answer"];
    assert!(text(&answer["message"]).starts_with("src/fee.ts:7:"), "{answer}");
}

#[test]
fn the_clock_is_the_requests_date_and_no_run_sees_another() {
    let daemon = Daemon::start();
    let source = "let runs = 0; export default () => [new Date().toISOString(), Date.now(), ++runs];";
    add(&daemon, "clock", &[("index.js", source)]).ok();
    for _ in 0..2 {
        let answer = &daemon.tool(PRODUCER, &json!({"package": "clock", "input": {}, "date": "1970-01-02"}))["answer"];
        assert_eq!(answer["value"], json!(["1970-01-02T00:00:00.000Z", 86_400_000, 1]));
    }
    assert_eq!(call(&daemon, "clock", "default", json!({})).refused(400, "INVALID_INPUT")["path"], "date");
}

#[test]
fn a_schema_gives_the_form_the_defaults_and_the_refusals() {
    let daemon = Daemon::start();
    let source = r#"
        export function fee({ claim, vat }) {
          if (claim === 13) throw Object.assign(new Error("not that amount"), { field: "claim" });
          return { fee: claim * (1 + vat) };
        }
        fee.title = "What is the fee?";
        fee.schema = {
          type: "object",
          properties: { claim: { type: "number", title: "Claim", minimum: 0 }, vat: { type: "number", default: 0.5 } },
          required: ["claim"],
        };"#;
    add(&daemon, "fees", &[("index.js", source)]).ok();
    let form = &daemon.tool("law_forms", &json!({"id": "fees/fee"}))["forms"][0];
    let expected = json!({"title": "What is the fee?", "fields": [{"label": "Claim", "min": "0"}, {"id": "vat"}]});
    assert!(has(form, &expected), "{form}");

    let answer = &call(&daemon, "fees", "fee", json!({"claim": 10})).ok()["answer"];
    assert_eq!(answer["value"], json!({"fee": 15}));
    assert_eq!(answer["notices"], json!(["DEFAULTS_USED"]));
    for input in [json!({}), json!({"claim": "10"}), json!({"claim": -1}), json!({"claim": 13})] {
        assert_eq!(call(&daemon, "fees", "fee", input).refused(400, "INVALID_INPUT")["path"], "input.claim");
    }
}

#[test]
fn what_a_script_prints_is_shown_to_its_author_as_text_and_is_in_no_answer() {
    let daemon = Daemon::start();
    add(&daemon, "talks", &[("index.js", r#"export default () => (console.log("my \x1b[2Jnote", { a: 1 }), 1);"#)])
        .ok();
    let request = json!({"package": "talks", "input": {}, "proof": true});
    let local = daemon.cli_with(&["ask", "-", "--producer", PRODUCER, "--corpus", "talks"], &request.to_string());
    local.says(0, r#"printed: my \u001b[2Jnote {"a":1}"#);
    assert!(!daemon.call(PRODUCER, &request).text().contains("note"));
    assert!(!daemon.output().contains("Jnote"));
}
