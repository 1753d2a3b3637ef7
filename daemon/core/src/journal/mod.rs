//! The call journal: one JSON record for each call of a tool.

#[cfg(target_os = "linux")]
mod journald;
mod otlp;

use std::io::{self, BufWriter, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use answerd_api::text::{name_of, shortened};
use answerd_api::{Error, random};
use answerd_document::Instant;
use anyhow::Context;
use serde::Serialize;
use serde_json::Value;
use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder, WorkerGuard};

use self::otlp::Exporter;
use crate::clock::Clock;
use crate::metrics::Metrics;
use crate::settings::{JournalMode, Settings};

const LONGEST_BODY: usize = 64 << 10;
/// About how many bytes of records may wait for each output that stalls. Later ones are dropped, and counted.
const MOST_WAITING: usize = 16 << 20;
/// Short enough that the smallest queue, of 128 records, takes what comes meanwhile.
const REST: Duration = Duration::from_millis(5);

pub struct Journal {
    mode: JournalMode,
    /// One for each output, so that none holds up another.
    queues: Vec<NonBlocking>,
    writers: Mutex<Vec<WorkerGuard>>,
    metrics: Arc<Metrics>,
    clock: Clock,
}

/// Each write is one record, as a line of JSON. It is flushed whenever no more are waiting.
pub type Output = Box<dyn Write + Send>;

/// An output whose thread rests after each flush, so that a busy daemon does not wake it for every record.
struct Paced(Output);

/// The way by which a call came in.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Front {
    Http,
    Mcp,
    /// From `answerd mcp`.
    Internal,
    Form,
    Console,
}

/// One call. It is written when dropped, so a call whose client went away is recorded too.
pub struct Entry<'a> {
    journal: &'a Journal,
    began: std::time::Instant,
    record: Record<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    #[serde(rename = "MCP_CALL_ID")]
    id: String,
    #[serde(rename = "MCP_TOOL")]
    tool: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<String>,
    caller: Option<&'a str>,
    duration_ms: f64,
    front: Front,
    outcome: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<String>,
    time: Instant,
}

impl Journal {
    /// Opens a journal that writes to standard error or journald, and to any collector.
    pub fn open(settings: &Settings, metrics: Arc<Metrics>, clock: Clock) -> anyhow::Result<Self> {
        let mut outputs = vec![local_output()];
        if let Some(url) = &settings.otlp_url {
            outputs.push(Box::new(Exporter::new(url, metrics.clone()).context("LAW_MCP_OTLP_URL")?));
        }
        Ok(Self::new(settings.journal, outputs, metrics, clock))
    }

    pub fn new(mode: JournalMode, outputs: Vec<Output>, metrics: Arc<Metrics>, clock: Clock) -> Self {
        let record_size = if mode == JournalMode::Bodies { 2 * LONGEST_BODY } else { 1024 };
        let start = |output| {
            let builder = NonBlockingBuilder::default().thread_name("journal");
            builder.buffered_lines_limit(MOST_WAITING / record_size).finish(Paced(output))
        };
        let (queues, writers) = outputs.into_iter().map(start).unzip();
        Self { mode, queues, writers: Mutex::new(writers), metrics, clock }
    }

    /// Starts a call's record. `tool` is `None` unless it is ours, since any other name is the caller's own text.
    pub fn begin<'a>(&'a self, front: Front, tool: Option<&'a str>, caller: Option<&'a str>) -> Entry<'a> {
        let record = Record {
            id: String::new(),
            tool: tool.unwrap_or("unknown"),
            arguments: None,
            caller,
            duration_ms: 0.0,
            front,
            outcome: "CANCELLED".to_owned(),
            reply: None,
            time: Instant::default(),
        };
        Entry { journal: self, began: std::time::Instant::now(), record }
    }

    /// How many records found no room.
    pub fn dropped(&self) -> u64 {
        self.queues.iter().map(|queue| queue.error_counter().dropped_lines() as u64).sum()
    }

    /// Writes the records that are waiting. Later ones are dropped.
    pub fn close(&self) {
        self.writers.lock().expect("not poisoned").clear();
    }
}

impl Entry<'_> {
    /// The console asks as a person types, and promises that none of it is kept.
    fn keeps_bodies(&self) -> bool {
        self.journal.mode == JournalMode::Bodies && !matches!(self.record.front, Front::Console)
    }

    pub fn arguments(&mut self, arguments: &Value) {
        if self.keeps_bodies() {
            self.record.arguments = Some(redacted(arguments.to_string().as_bytes()));
        }
    }

    /// `reply` is JSON.
    pub fn succeed(mut self, reply: &[u8]) {
        self.record.outcome = "OK".to_owned();
        if self.keeps_bodies() {
            self.record.reply = Some(redacted(reply));
        }
    }

    pub fn fail(mut self, error: &Error) {
        self.record.outcome = name_of(&error.code);
        if self.keeps_bodies() {
            self.record.reply = Some(redacted(&serde_json::to_vec(error).expect("an error is plain data")));
        }
    }
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        let duration = self.began.elapsed();
        self.journal.metrics.call(self.record.tool, &self.record.outcome, duration);
        if self.journal.mode == JournalMode::Off {
            return;
        }

        self.record.id = hex::encode(random::<8>());
        self.record.time = self.journal.clock.now();
        self.record.duration_ms = duration.as_micros() as f64 / 1000.0;
        let json = serde_json::to_string(&self.record).expect("a record is plain data");
        let line = format!("{}\n", answerd_render::inert(&json, &[]));
        for queue in &self.journal.queues {
            queue.clone().write_all(line.as_bytes()).expect("a full queue drops the line and does not fail");
        }
    }
}

impl Write for Paced {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()?;
        std::thread::sleep(REST);
        Ok(())
    }
}

fn local_output() -> Output {
    #[cfg(target_os = "linux")]
    if let Some(socket) = journald::Journald::if_behind_standard_error() {
        return Box::new(socket);
    }
    Box::new(BufWriter::new(io::stderr()))
}

/// Blanks each run of 32 or more hex digits, which covers every secret and capability of ours. Hashes stay.
fn redacted(json: &[u8]) -> String {
    let mut text = String::new();
    for run in json.chunk_by(|one, next| one.is_ascii_hexdigit() == next.is_ascii_hexdigit()) {
        let is_secret = run.len() >= 32 && run[0].is_ascii_hexdigit() && !text.ends_with("sha256:");
        if is_secret {
            text += "[redacted]";
        } else {
            text += &String::from_utf8_lossy(run);
        }
        if text.len() > LONGEST_BODY {
            break;
        }
    }
    shortened(text, LONGEST_BODY)
}
