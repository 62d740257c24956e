//! Figures for Prometheus. Labels are routes and statuses, never anything that a client chose.

use std::time::Duration;

use axum::http::StatusCode;
use lazaretto::Stats;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    pub connections: Gauge,
    requests: Family<Labels, Counter>,
    seconds: Family<Labels, Histogram, fn() -> Histogram>,
}

impl Metrics {
    pub fn new() -> Self {
        let histogram = || Histogram::new(exponential_buckets(0.000_125, 2.0, 18));
        Self {
            connections: Gauge::default(),
            requests: Family::default(),
            seconds: Family::new_with_constructor(histogram),
        }
    }

    pub fn count(&self, route: &str, status: StatusCode, took: Duration) {
        let mut labels = vec![("route", route.into())];
        self.seconds.get_or_create(&labels).observe(took.as_secs_f64());
        labels.push(("status", status.as_str().into()));
        self.requests.get_or_create(&labels).inc();
    }

    pub fn text(&self, stats: &Stats) -> Result<String, std::fmt::Error> {
        let (mut registry, mut text) = (Registry::with_prefix("lazaretto"), String::new());
        registry.register("http_requests", "Requests answered", self.requests.clone());
        registry.register("http_request_duration_seconds", "Time to answer", self.seconds.clone());
        registry.register("http_connections", "Open connections", self.connections.clone());
        for (name, help, value) in [
            ("records", "Records stored and not forgotten", stats.records),
            ("records_active", "Records that can be recalled", stats.active),
            ("records_held", "Records that are quarantined or wait for review", stats.held),
            ("records_without_vector", "Records that have no vector", stats.without_vector),
            ("generation", "Changes of visibility so far", stats.generation),
            ("segments", "Sealed segments", stats.segments as u64),
            ("store_bytes", "Size of the store", stats.bytes),
        ] {
            registry.register(name, help, ConstGauge::new(value as i64));
        }
        encode(&mut text, &registry).map(|()| text)
    }
}
