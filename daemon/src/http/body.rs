//! Reading request bodies under limits of size, time and total memory.

use std::sync::Arc;
use std::time::Duration;

use answerd_document::json;
use axum::body::{Body, HttpBody};
use http_body_util::BodyExt;
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::Front;
use crate::config::Limits;
use crate::error::{Error, Result};
use crate::gate::SMALL_BODY;
use crate::runner::sized;

/// Room for a prepare's own levels around a request.
const ENVELOPE_DEPTH: usize = 8;

/// A body that is still to be read. Closing on a client that is sending would lose it our reply, so when this is dropped,
/// the rest is read and thrown away for a while.
pub struct Unread(Body);

/// It counts against the memory budget until it is dropped.
#[derive(Default)]
pub struct Upload {
    bytes: Vec<u8>,
    share: Option<OwnedSemaphorePermit>,
}

pub fn budget(limits: &Limits) -> usize {
    (8 * limits.document.0).max(2 * limits.package.0).max(limits.plugin.0) as usize
}

impl Front {
    pub(super) async fn read(&self, mut body: Unread, limit: u64) -> Result<Upload> {
        let too_large = || Error::too_large("the body", limit);
        if body.0.size_hint().lower() > limit {
            return Err(too_large());
        }

        let idle = self.service.config.limits.idle_time;
        let began = tokio::time::Instant::now();
        let mut upload = Upload::default();
        loop {
            // Each 16 KiB that arrives earns a second, so a trickle cannot hold a connection for long.
            let earned = Duration::from_secs(upload.bytes.len() as u64 / SMALL_BODY);
            let allowed = (idle + earned).saturating_sub(began.elapsed()).min(idle);
            let frame = timeout(allowed, body.0.frame()).await;
            let Some(frame) = frame.map_err(|_| Error::invalid("the body arrived too slowly"))? else {
                return Ok(upload);
            };

            let data = frame.map_err(|_| Error::invalid("the body was cut short"))?.into_data().unwrap_or_default();
            if (upload.bytes.len() + data.len()) as u64 > limit {
                return Err(too_large());
            }
            upload.add(&data, &self.uploads)?;
        }
    }

    /// An empty body is an empty object.
    pub(super) fn parse(&self, upload: &Upload) -> Result<Value> {
        let text =
            answerd_plugin::decode_text(&upload.bytes).map_err(|_| Error::invalid("the body is not UTF-8 text"))?;
        let depth = self.service.config.limits.request_depth;
        let parsed = sized(text.len(), || {
            json::parse(if text.is_empty() { b"{}" } else { text.as_bytes() }, depth + ENVELOPE_DEPTH)
        });
        parsed.map_err(|error| {
            if let json::JsonError::TooDeep(_) = error { json::JsonError::TooDeep(depth) } else { error }.into()
        })
    }
}

impl Upload {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// They go on counting against the budget.
    pub fn take_bytes(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }

    /// Only what has arrived is charged, so a head alone reserves nothing. A small body is bounded by the number of
    /// connections, and is never refused.
    fn add(&mut self, data: &[u8], budget: &Arc<Semaphore>) -> Result<()> {
        if (self.bytes.len() + data.len()) as u64 > SMALL_BODY {
            let more = budget.clone().try_acquire_many_owned(data.len() as u32).map_err(|_| Error::overloaded())?;
            match &mut self.share {
                Some(share) => share.merge(more),
                None => self.share = Some(more),
            }
        }
        self.bytes.extend_from_slice(data);
        Ok(())
    }
}

impl From<Body> for Unread {
    fn from(body: Body) -> Self {
        Self(body)
    }
}

impl Drop for Unread {
    fn drop(&mut self) {
        let mut body = std::mem::take(&mut self.0);
        if !body.is_end_stream() {
            tokio::spawn(timeout(Duration::from_secs(2), async move { while let Some(Ok(_)) = body.frame().await {} }));
        }
    }
}
