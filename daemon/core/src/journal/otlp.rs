//! Records for an OTLP collector. They are read back from the journal's own lines, so they hold no more than those.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use answerd_client::otlp::{Collector, Declined, LogRecord};
use serde_json::{Map, Value};
use tokio::runtime::{Builder, Runtime};

use crate::metrics::Metrics;

/// A batch is sent once it is about so large, or no more records wait.
const BATCH_BYTES: usize = 256 << 10;
/// The pauses before each attempt to send one.
const PAUSES: [Duration; 5] =
    [Duration::ZERO, Duration::from_secs(1), Duration::from_secs(3), Duration::from_secs(9), Duration::from_secs(27)];

/// It blocks, on a thread of the journal's.
pub struct Exporter {
    collector: Collector,
    runtime: Runtime,
    metrics: Arc<Metrics>,
    batch: Vec<LogRecord>,
    batch_bytes: usize,
    is_failing: bool,
}

impl Exporter {
    pub fn new(url: &str, metrics: Arc<Metrics>) -> anyhow::Result<Self> {
        let collector = Collector::new(url)?;
        let runtime = Builder::new_current_thread().enable_all().build()?;
        Ok(Self { collector, runtime, metrics, batch: Vec::new(), batch_bytes: 0, is_failing: false })
    }

    /// Sends records, with retries, and gives whether the collector took them.
    fn deliver(&mut self, records: &[LogRecord]) -> bool {
        for pause in PAUSES {
            std::thread::sleep(pause);
            let Err(declined) = self.runtime.block_on(self.collector.export(records)) else {
                self.is_failing = false;
                return true;
            };

            let (Declined::ForNow(why) | Declined::ForGood(why)) = &declined;
            if !std::mem::replace(&mut self.is_failing, true) {
                tracing::warn!(?why, "the OTLP collector does not take the journal");
            }
            if matches!(declined, Declined::ForGood(_)) {
                break;
            }
        }
        false
    }
}

impl Write for Exporter {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut attributes: Map<String, Value> = serde_json::from_slice(line)?;
        let time = serde_json::from_value(attributes.remove("time").unwrap_or_default())?;
        let [tool, outcome] = ["MCP_TOOL", "outcome"].map(|name| attributes[name].as_str().unwrap_or_default());
        self.batch.push(LogRecord { time, is_warning: outcome != "OK", body: format!("{tool} {outcome}"), attributes });

        self.batch_bytes += line.len();
        if self.batch_bytes >= BATCH_BYTES {
            self.flush()?;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let records = std::mem::take(&mut self.batch);
        self.batch_bytes = 0;
        if !records.is_empty() && !self.deliver(&records) {
            self.metrics.journal_undelivered.inc_by(records.len() as u64);
        }
        Ok(())
    }
}
