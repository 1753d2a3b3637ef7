//! What the tests share.

mod daemon;
pub mod fronts;
pub mod probe;
pub mod site;
pub mod timed;
pub mod wire;
pub mod workbook;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use answerd_document::archive::{Archive, write_zip};
pub use daemon::{Daemon, Publication, Reply, request};
use serde_json::{Value, json};

/// What a command printed, and how it ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub type Files = BTreeMap<String, Vec<u8>>;

pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

/// Tests share compiled code, and nothing else.
pub fn cache() -> PathBuf {
    std::env::var_os("ANSWERD_CACHE_DIR")
        .map_or_else(|| Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"), PathBuf::from)
}

/// The binary, with no home folder and none of the developer's settings.
pub fn answerd() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_answerd"));
    command.env_clear().env("ANSWERD_CACHE_DIR", cache()).env("HOME", "/nonexistent");
    command
}

pub fn run(command: &mut Command, input: &str) -> Ran {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that reads nothing may be gone already.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    Ran {
        code: output.status.code().unwrap_or(-1),
        out: String::from_utf8_lossy(&output.stdout).into(),
        err: String::from_utf8_lossy(&output.stderr).into(),
    }
}

pub fn cli(arguments: &[&str]) -> Ran {
    run(answerd().args(arguments), "")
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// It ended with `code`, and printed `words` somewhere.
    #[track_caller]
    pub fn says(&self, code: i32, words: &str) {
        assert!(
            self.code == code && (self.out.contains(words) || self.err.contains(words)),
            "wanted {code} and {words:?}: {self:?}"
        );
    }
}

/// The first question, about a break of so many minutes.
pub fn question(minutes: u32) -> Value {
    let mut question: Value = serde_json::from_str(include_str!("../../../daemon/demo-question.json")).unwrap();
    question["facts"][1]["args"][2] = minutes.into();
    question
}

/// The first question, about an employee with this name.
pub fn question_about(employee: &str) -> Value {
    let quoted = json!(employee).to_string();
    serde_json::from_str(&question(25).to_string().replace("\"the employee\"", &quoted)).unwrap()
}

/// The first question, with one fact quoted from a document.
pub fn question_quoting(quote: &str) -> Value {
    let mut question = question(25);
    question["facts"][1]["provenance"] = json!({"span": {"quote": quote}});
    question
}

/// What a client writes to `answerd mcp` to greet it and make one call.
pub fn mcp_input(tool: &str, arguments: &Value) -> String {
    let hello =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}),
    ];
    messages.map(|message| format!("{message}\n")).concat()
}

pub fn calculation(id: &str, asked: &Value) -> Value {
    json!({"id": id, "label": format!("Label {id}"), "request": asked["replayControl"]["request"], "replayControl": asked["replayControl"]})
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

pub fn path(path: &Path) -> &str {
    path.to_str().unwrap()
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Whether `actual` has everything that `expected` has.
pub fn has(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(name, field)| has(&actual[name], field)),
        (Value::Array(found), Value::Array(items)) => {
            found.len() == items.len() && found.iter().zip(items).all(|(a, b)| has(a, b))
        }
        _ => actual == expected,
    }
}

/// Polls for what another process or thread does.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(180), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn unzip(zip: &[u8]) -> Files {
    Archive::from_zip(zip, 1 << 30).unwrap().into_files()
}

pub fn zip(files: &Files) -> Vec<u8> {
    write_zip(files.iter().map(|(name, bytes)| (&**name, &bytes[..])))
}

pub fn write_tree(folder: &Path, files: &Files) {
    for (name, bytes) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), bytes).unwrap();
    }
}

pub fn read_tree(folder: &Path) -> Files {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    entries.map(|it| (path(it.path().strip_prefix(folder).unwrap()).to_owned(), fs::read(it.path()).unwrap())).collect()
}

pub fn copy_tree(from: &Path, to: &Path) {
    run(Command::new("cp").arg("-RPp").args([from, to]), "").ok();
}

/// Whether any file's name or content under `folder` holds these words.
pub fn folder_holds(folder: &Path, words: &str) -> bool {
    walkdir::WalkDir::new(folder).into_iter().flatten().any(|entry| {
        let content = fs::read(entry.path()).unwrap_or_default();
        entry.file_name().to_string_lossy().contains(words) || String::from_utf8_lossy(&content).contains(words)
    })
}
