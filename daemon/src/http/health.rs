//! What a supervisor or a load balancer asks.

use std::time::{Duration, Instant};

use axum::response::Response;
use serde::Serialize;
use tokio::sync::Mutex;

use super::{State, json};
use crate::error::{Code, Effect, Error, Result};
use crate::service::Service;

/// The check writes, and anyone may ask for it, so its outcome is used for this long.
const KEPT: Duration = Duration::from_secs(5);

/// When storage was last tried, and with what outcome.
#[derive(Default)]
pub struct Writable(Mutex<Option<(Instant, Result<()>)>>);

#[derive(Serialize)]
struct Healthy {
    status: &'static str,
}

pub async fn alive(front: State) -> Result<Response> {
    front.service.store.head().await?;
    Ok(json(&Healthy { status: "ok" }))
}

pub async fn ready(front: State) -> Result<Response> {
    let service = &front.service;
    service.signer().await?;
    if !service.store.held(1).await?.is_empty() {
        return Err(Error::new(Code::StorageUnavailable, "pages are held after a restore; see `answerd release`"));
    }
    front.writable.check(service).await?;
    Ok(json(&Healthy { status: "ok" }))
}

impl Writable {
    async fn check(&self, service: &Service) -> Result<()> {
        let mut last = self.0.lock().await;
        if let Some((at, outcome)) = &*last
            && at.elapsed() < KEPT
        {
            return outcome.clone();
        }
        let outcome = service.store.check_writable().await;
        let outcome = outcome.map_err(|error| Error::from(error).with(|details| details.effect = Effect::None));
        *last = Some((Instant::now(), outcome.clone()));
        outcome
    }
}
