//! Prometheus metrics. Labels are route templates and tool names, never anything that a caller chose.

use std::sync::LazyLock;
use std::time::Duration;

use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::error::Result;
use crate::service::Service;

type Labels<const N: usize> = [(&'static str, String); N];

pub static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics {
    requests: Family::default(),
    calls: Family::default(),
    seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.000_25, 4.0, 10))),
    journal_dropped: Counter::default(),
    connections_refused: Counter::default(),
    connections_evicted: Counter::default(),
});

pub struct Metrics {
    requests: Family<Labels<2>, Counter>,
    calls: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
    pub journal_dropped: Counter,
    pub connections_refused: Counter,
    pub connections_evicted: Counter,
}

impl Metrics {
    pub fn request(&self, route: &str, status: &str) {
        self.requests.get_or_create(&[("route", route.to_owned()), ("status", status.to_owned())]).inc();
    }

    pub fn call(&self, tool: &str, outcome: &str, duration: Duration) {
        self.calls.get_or_create(&[("tool", tool.to_owned()), ("outcome", outcome.to_owned())]).inc();
        self.seconds.get_or_create(&[("tool", tool.to_owned())]).observe(duration.as_secs_f64());
    }

    pub async fn render(&self, service: &Service) -> Result<String> {
        let (head, mut registry) = (service.store.head().await?, Registry::with_prefix("answerd"));
        registry.register("http_requests", "Requests by route and status", self.requests.clone());
        registry.register("calls", "Tool calls by outcome", self.calls.clone());
        registry.register("call_seconds", "How long tool calls took", self.seconds.clone());
        registry.register(
            "journal_dropped",
            "Journal records that standard error was too slow to take",
            self.journal_dropped.clone(),
        );
        registry.register(
            "connections_refused",
            "Connections for which there was no room",
            self.connections_refused.clone(),
        );
        registry.register(
            "connections_evicted",
            "Idle connections that gave way to new ones",
            self.connections_evicted.clone(),
        );
        registry.register(
            "log_syncs",
            "Batches of events that this process made durable",
            ConstCounter::new(service.store.ledger().syncs()),
        );
        let held = ConstGauge::new(service.budget.used() as i64);
        registry.register("working_memory_bytes", "What requests, replies and documents being read hold", held);
        registry.register("log_events", "Events in the log", ConstGauge::new(head.events as i64));
        registry.register("tree_leaves", "Leaves in the transparency log", ConstGauge::new(head.tree.size() as i64));
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry).expect("writing to a string succeeds");
        Ok(text)
    }
}
