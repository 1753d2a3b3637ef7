//! Records as journald's own entries, whose fields `journalctl` can match.

use std::io::{self, Write};

use libsystemd::logging::{Priority, connected_to_journal, journal_send};
use serde_json::{Map, Value};

/// A record's fields, and their names in an entry. The bodies are only in its message.
const FIELDS: [(&str, &str); 6] = [
    ("MCP_CALL_ID", "MCP_CALL_ID"),
    ("MCP_TOOL", "MCP_TOOL"),
    ("caller", "MCP_CALLER"),
    ("durationMs", "MCP_DURATION_MS"),
    ("front", "MCP_FRONT"),
    ("outcome", "MCP_OUTCOME"),
];

pub struct Journald;

impl Journald {
    pub fn if_behind_standard_error() -> Option<Self> {
        connected_to_journal().then_some(Self)
    }
}

impl Write for Journald {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let record: Map<String, Value> = serde_json::from_slice(line)?;
        let fields = FIELDS.iter().filter_map(|(ours, theirs)| match record.get(*ours)? {
            Value::Null => None,
            Value::String(text) => Some((*theirs, text.clone())),
            other => Some((*theirs, other.to_string())),
        });
        let fields = fields.chain([("SYSLOG_IDENTIFIER", "answerd".to_owned())]);

        // A service that is kept from the socket still has its stream.
        if journal_send(Priority::Info, String::from_utf8_lossy(line).trim_end(), fields).is_err() {
            io::stderr().write_all(line)?;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
