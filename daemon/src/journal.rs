//! The call journal: one JSON record for each call over HTTP, on standard error.

use std::io::Write;
use std::sync::{LazyLock, Mutex};
use std::thread::Thread;
use std::time::{Duration, Instant};

use answerd_document::json::to_value;
use serde_json::{Value, json};

use crate::config::Journal;
use crate::error::Result;
use crate::gate::Caller;
use crate::metrics::METRICS;
use crate::service::{Service, now};
use crate::text;
use crate::tools;

const LONGEST_BODY: usize = 64 << 10;
const MOST_WAITING: usize = 16 << 20;

/// A collector that stalls must not stall the calls, so records wait in a bounded queue.
static RECORDS: LazyLock<Queue> = LazyLock::new(|| {
    let writer = std::thread::spawn(|| {
        loop {
            // Woken by a first record, it lets more gather, so that a busy daemon writes many at once.
            std::thread::park();
            std::thread::sleep(Duration::from_millis(5));
            flush();
        }
    });
    Queue { waiting: Mutex::default(), writer: writer.thread().clone() }
});

struct Queue {
    waiting: Mutex<String>,
    writer: Thread,
}

/// Writes the records that are waiting.
pub fn flush() {
    let mut stderr = std::io::stderr().lock();
    let lines = std::mem::take(&mut *RECORDS.waiting.lock().expect("not poisoned"));
    // There is nowhere left to report that standard error is gone.
    let _ = stderr.write_all(lines.as_bytes());
}

/// It is written when dropped, so a call whose client went away is recorded too.
pub struct Entry {
    mode: Journal,
    began: Instant,
    tool: String,
    outcome: String,
    fields: Value,
}

impl Service {
    /// A name that is no tool of ours is the caller's own text, and stays out of the journal.
    pub fn journal(&self, front: &str, name: &str, caller: &Result<Caller>) -> Entry {
        let is_ours = tools::builtin(name).is_some() || self.last_catalog().producers.contains_key(name);
        let (tool, outcome) = (if is_ours { name } else { "unknown" }.to_owned(), "CANCELLED".to_owned());
        let fields = json!({"front": front, "caller": caller.as_ref().ok().map(|caller| &caller.name)});
        Entry { mode: self.config.journal, began: Instant::now(), tool, outcome, fields }
    }
}

impl Entry {
    pub fn arguments(&mut self, arguments: &Value) {
        if self.mode == Journal::Bodies {
            self.fields["arguments"] = redacted(arguments).into();
        }
    }

    pub fn finish(mut self, outcome: Result<Value>) -> Result<Value> {
        self.outcome = outcome.as_ref().map_or_else(|error| text::name_of(&error.code()), |_| "OK".to_owned());
        if self.mode == Journal::Bodies {
            self.fields["reply"] = outcome.as_ref().map_or_else(|error| redacted(&to_value(error)), redacted).into();
        }
        outcome
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let duration = self.began.elapsed();
        METRICS.call(&self.tool, &self.outcome, duration);
        if self.mode == Journal::Off {
            return;
        }
        let mut record = self.fields.take();
        (record["MCP_TOOL"], record["MCP_CALL_ID"]) =
            (json!(self.tool), hex::encode(answerd_storage::random::<8>()).into());
        (record["time"], record["outcome"], record["durationMs"]) =
            (json!(now()), json!(self.outcome), json!(duration.as_micros() as f64 / 1000.0));
        let (line, mut waiting) = (record.to_string(), RECORDS.waiting.lock().expect("not poisoned"));
        if waiting.len() > MOST_WAITING {
            METRICS.journal_dropped.inc();
            return;
        }
        waiting.extend([&text::inert(&line), "\n"]);
        RECORDS.writer.unpark();
    }
}

/// Every secret and capability of ours is 32 or more hex digits, so they go wherever they stand. Hashes stay.
fn redacted(body: &Value) -> String {
    let (body, mut out) = (body.to_string(), String::new());
    for run in body.as_bytes().chunk_by(|a, b| a.is_ascii_hexdigit() == b.is_ascii_hexdigit()) {
        let is_secret = run.len() >= 32 && run[0].is_ascii_hexdigit() && !out.ends_with("sha256:");
        out += if is_secret { "[redacted]".into() } else { String::from_utf8_lossy(run) }.as_ref();
        if out.len() > LONGEST_BODY {
            break;
        }
    }
    text::shortened(out, LONGEST_BODY)
}
