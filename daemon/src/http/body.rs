//! Reading request bodies under limits of size, time and total memory.

use std::time::Duration;

use answerd_document::json;
use axum::body::{Body, HttpBody};
use http_body_util::BodyExt;
use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;

use super::Front;
use crate::config::Limits;
use crate::error::{Error, Result};
use crate::runner::sized;

/// Room for a prepare's own levels around a request.
const ENVELOPE_DEPTH: usize = 8;
/// Bodies up to this size are bounded by the number of connections alone.
pub const SMALL: u64 = 16 << 10;

/// It counts against the memory budget until it is dropped.
pub struct Upload {
    pub bytes: Vec<u8>,
    _share: Option<OwnedSemaphorePermit>,
}

pub fn budget(limits: &Limits) -> usize {
    (8 * limits.document.0).max(2 * limits.package.0).max(limits.plugin.0) as usize
}

impl Front {
    pub(super) async fn read(&self, mut body: Body, limit: u64) -> Result<Upload> {
        let read = self.collect(&mut body, limit).await;
        if read.is_err() {
            discard(body);
        }
        read
    }

    async fn collect(&self, body: &mut Body, limit: u64) -> Result<Upload> {
        let (size, idle) = (body.size_hint().exact(), self.service.config.limits.idle_time);
        let too_large = || Error::too_large("the body", limit);
        let share = match size.unwrap_or(limit) {
            most if most > limit => return Err(too_large()),
            ..=SMALL => None,
            most => Some(
                self.uploads
                    .clone()
                    .try_acquire_many_owned(most.try_into().unwrap_or(u32::MAX))
                    .map_err(|_| Error::overloaded())?,
            ),
        };
        let (mut bytes, began) = (Vec::with_capacity(size.unwrap_or(0) as usize), tokio::time::Instant::now());
        loop {
            // Each 16 KiB that arrives earns a second, so a trickle cannot hold a connection for long.
            let allowed =
                (idle + Duration::from_secs(bytes.len() as u64 / SMALL)).saturating_sub(began.elapsed()).min(idle);
            let Some(frame) =
                timeout(allowed, body.frame()).await.map_err(|_| Error::invalid("the body arrived too slowly"))?
            else {
                break;
            };
            let data = frame.map_err(|_| Error::invalid("the body was cut short"))?.into_data().unwrap_or_default();
            if (bytes.len() + data.len()) as u64 > limit {
                return Err(too_large());
            }
            bytes.extend_from_slice(&data);
        }
        Ok(Upload { bytes, _share: share })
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

/// Closing on a client that is still sending would lose it our reply, so the rest is read and dropped for a while.
pub fn discard(mut body: Body) {
    if !body.is_end_stream() {
        tokio::spawn(timeout(Duration::from_secs(2), async move { while let Some(Ok(_)) = body.frame().await {} }));
    }
}
