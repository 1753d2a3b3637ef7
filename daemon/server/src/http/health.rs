//! What a supervisor, a load balancer or a scraper asks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use answerd_api::{Code, Effect, Error, Result, Scope};
use answerd_core::Parts;
use answerd_core::gate::{Action, Permit};
use answerd_core::metrics::Readings;
use answerd_core::settings::Settings;
use answerd_storage::Store;
use axum::http::HeaderMap;
use axum::routing::{MethodRouter, get};
use serde::Serialize;
use tokio::sync::Mutex;

use super::app::{App, State};
use super::replies::{Reply, json, typed};

/// The trial write may be asked for by anyone, so its outcome is used for this long.
const TRIAL_KEPT: Duration = Duration::from_secs(5);
const HEALTHY: Health = Health { status: "ok" };

#[derive(Serialize)]
struct Health {
    status: &'static str,
}

/// When a write was last tried, and with what outcome.
#[derive(Default)]
struct LastTrial(Mutex<Option<(Instant, Result<()>)>>);

/// Reading the metrics, as the gate sees it.
struct Scraping;

pub async fn alive(app: State) -> Reply {
    app.parts.log.store.head().await?;
    Ok(json(&HEALTHY))
}

pub fn ready_route() -> MethodRouter<Arc<App>> {
    let last_trial = Arc::<LastTrial>::default();
    get(async move |app: State| ready(&app.parts, &last_trial).await)
}

pub async fn metrics(app: State, headers: HeaderMap) -> Reply {
    let permit = app.parts.gate.admit(&app.identify(&headers).await, Scraping)?;
    Ok(typed("application/openmetrics-text; version=1.0.0; charset=utf-8", scrape(permit, &app.parts).await?))
}

async fn ready(parts: &Parts, last_trial: &LastTrial) -> Reply {
    parts.loaded.wait().await;
    parts.keyring.signer().await?;
    if !parts.log.store.held(1).await?.is_empty() {
        return Err(
            Error::new(Code::StorageUnavailable, "pages are held after a restore; see `answerd release`").into()
        );
    }
    last_trial.check(&parts.log.store).await?;
    Ok(json(&HEALTHY))
}

async fn scrape(_: Permit<Scraping>, parts: &Parts) -> Result<String> {
    let head = parts.log.store.head().await?;
    Ok(parts.metrics.render(Readings {
        journal_dropped: parts.journal.dropped(),
        log_syncs: parts.log.store.ledger().syncs(),
        working_memory: parts.budgets.used(),
        log_events: head.events,
        tree_leaves: head.tree.size(),
        clock_lead: parts.log.clock.lead(),
    }))
}

impl LastTrial {
    async fn check(&self, store: &Store) -> Result<()> {
        let mut last = self.0.lock().await;
        if let Some((at, outcome)) = &*last
            && at.elapsed() < TRIAL_KEPT
        {
            return outcome.clone();
        }

        let outcome = store.check_writable().await;
        let outcome = outcome.map_err(|error| Error::from(error).with(|details| details.effect = Effect::None));
        *last = Some((Instant::now(), outcome.clone()));
        outcome
    }
}

impl Action for Scraping {
    fn scope(&self) -> Option<Scope> {
        Some(Scope::Metrics)
    }

    fn body_limit(&self, _: &Settings) -> u64 {
        0
    }
}
