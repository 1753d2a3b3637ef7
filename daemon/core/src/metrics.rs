//! Prometheus metrics. Labels are route templates and the names of tools and witnesses, never anything that a caller chose.

use std::sync::atomic::Ordering;
use std::time::Duration;

use prometheus_client::encoding::EncodeLabelSet;
pub use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

pub struct Metrics {
    registry: Registry,
    requests: Family<RequestLabels, Counter>,
    calls: Family<[(&'static str, String); 2], Counter>,
    seconds: Family<[(&'static str, String); 1], Histogram>,
    vouching_failures: Family<[(&'static str, String); 1], Counter>,
    pub leaves_unwitnessed: Gauge,
    pub leaves_untimestamped: Gauge,
    pub connections_refused: Counter,
    pub connections_evicted: Counter,
    pub journal_undelivered: Counter,
    journal_dropped: Counter,
    log_syncs: Counter,
    working_memory: Gauge,
    log_events: Gauge,
    tree_leaves: Gauge,
    clock_lead: Gauge,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct RequestLabels {
    route: &'static str,
    status: u16,
}

/// What other parts count for themselves.
pub struct Readings {
    pub journal_dropped: u64,
    pub log_syncs: u64,
    pub working_memory: u64,
    pub log_events: u64,
    pub tree_leaves: u64,
    pub clock_lead: Duration,
}

impl Metrics {
    pub fn request(&self, route: &'static str, status: u16) {
        self.requests.get_or_create(&RequestLabels { route, status }).inc();
    }

    pub fn call(&self, tool: &str, outcome: &str, duration: Duration) {
        self.calls.get_or_create(&[("tool", tool.to_owned()), ("outcome", outcome.to_owned())]).inc();
        self.seconds.get_or_create(&[("tool", tool.to_owned())]).observe(duration.as_secs_f64());
    }

    /// `service` is a witness's name in the policy's key, or `timestamp`.
    pub fn vouching_failure(&self, service: &str) {
        self.vouching_failures.get_or_create(&[("service", service.replace(['"', '\\'], ""))]).inc();
    }

    /// As OpenMetrics text.
    pub fn render(&self, readings: Readings) -> String {
        self.journal_dropped.inner().store(readings.journal_dropped, Ordering::Relaxed);
        self.log_syncs.inner().store(readings.log_syncs, Ordering::Relaxed);
        self.working_memory.set(readings.working_memory as i64);
        self.log_events.set(readings.log_events as i64);
        self.tree_leaves.set(readings.tree_leaves as i64);
        self.clock_lead.set(readings.clock_lead.as_secs() as i64);

        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("writing to a string succeeds");
        text
    }
}

impl Default for Metrics {
    fn default() -> Self {
        fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
            let metric = M::default();
            registry.register(name, help, metric.clone());
            metric
        }

        let mut registry = Registry::with_prefix("answerd");
        let seconds: Family<_, _> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.000_25, 4.0, 10)));
        registry.register("call_seconds", "How long tool calls took", seconds.clone());
        Self {
            seconds,
            requests: add(&mut registry, "http_requests", "Requests by route and status"),
            calls: add(&mut registry, "calls", "Tool calls by outcome"),
            vouching_failures: add(
                &mut registry,
                "vouching_failures",
                "Failed requests to witnesses and for timestamps",
            ),
            leaves_unwitnessed: add(&mut registry, "leaves_unwitnessed", "Leaves that wait for the policy's witnesses"),
            leaves_untimestamped: add(&mut registry, "leaves_untimestamped", "Leaves that wait for a timestamp"),
            connections_refused: add(&mut registry, "connections_refused", "Connections for which there was no room"),
            connections_evicted: add(&mut registry, "connections_evicted", "Idle connections that gave way"),
            journal_dropped: add(&mut registry, "journal_dropped", "Records that an output was too slow to take"),
            journal_undelivered: add(
                &mut registry,
                "journal_undelivered",
                "Records that the OTLP collector never took",
            ),
            log_syncs: add(&mut registry, "log_syncs", "Batches of events that this process made durable"),
            working_memory: add(&mut registry, "working_memory_bytes", "What requests, replies and readers hold"),
            log_events: add(&mut registry, "log_events", "Events in the log"),
            tree_leaves: add(&mut registry, "tree_leaves", "Leaves in the transparency log"),
            clock_lead: add(&mut registry, "clock_lead_seconds", "How far the machine's clock has been set back"),
            registry,
        }
    }
}
