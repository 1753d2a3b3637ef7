//! Sending log records to a collector, by OTLP over HTTP in its JSON encoding.

use answerd_document::Instant;
use serde_json::{Map, Value, json};

use crate::outside::{Service, Trouble};

const INFO: u8 = 9;
const WARN: u8 = 13;

pub struct Collector(Service);

pub struct LogRecord {
    pub time: Instant,
    pub is_warning: bool,
    pub body: String,
    /// Texts and numbers. Others are left out.
    pub attributes: Map<String, Value>,
}

/// Why records were not taken.
pub enum Declined {
    /// They may be sent again.
    ForNow(Trouble),
    ForGood(Trouble),
}

impl Collector {
    /// The address is the collector's base, or ends in `/v1/logs`.
    pub fn new(address: &str) -> Result<Self, Trouble> {
        Ok(Self(Service::private(address)?.at("", "/v1/logs")))
    }

    pub async fn export(&self, records: &[LogRecord]) -> Result<(), Declined> {
        let service = [("service.name", "answerd"), ("service.version", env!("CARGO_PKG_VERSION"))];
        let request = json!({"resourceLogs": [{
            "resource": {"attributes": service.map(|(key, text)| attribute(key, &text.into()))},
            "scopeLogs": [{"scope": {"name": "answerd.journal"}, "logRecords": Vec::from_iter(records.iter().map(encode))}],
        }]});

        let (status, _) =
            self.0.post("application/json", request.to_string().into()).await.map_err(Declined::ForNow)?;
        let refusal = Trouble(format!("it answers {status}"));
        match status {
            200..300 => Ok(()),
            429 | 502..=504 => Err(Declined::ForNow(refusal)),
            _ => Err(Declined::ForGood(refusal)),
        }
    }
}

fn encode(record: &LogRecord) -> Value {
    let attributes = record.attributes.iter().filter_map(|(key, value)| attribute(key, value));
    json!({
        "timeUnixNano": format!("{}000000", record.time.millis()),
        "severityNumber": if record.is_warning { WARN } else { INFO },
        "body": {"stringValue": record.body},
        "attributes": Vec::from_iter(attributes),
    })
}

fn attribute(key: &str, value: &Value) -> Option<Value> {
    match value {
        Value::String(_) => Some(json!({"key": key, "value": {"stringValue": value}})),
        Value::Number(_) => Some(json!({"key": key, "value": {"doubleValue": value}})),
        _ => None,
    }
}
