//! Reading request bodies under limits of size, time and total memory.

use std::time::Duration;

use answerd_document::json;
use axum::body::{Body, HttpBody};
use http_body_util::BodyExt;
use serde_json::Value;
use tokio::time::timeout;

use super::Front;
use crate::budget::{Share, parsed_size};
use crate::error::{Error, Result};
use crate::gate::{OperatorPermit, SMALL_BODY};
use crate::runner::sized;

/// Room for a prepare's own levels around a request.
const ENVELOPE_DEPTH: usize = 8;

/// A body that is still to be read. Closing on a client that is sending would lose it our reply, so when this is dropped,
/// the rest is read and thrown away for a while.
pub struct Unread(Body);

/// It counts against the memory budget until it is dropped.
pub struct Upload {
    bytes: Vec<u8>,
    /// About what the bytes take once they are parsed.
    parsed_size: u64,
    share: Share,
}

impl Front {
    pub(super) async fn read(&self, body: Unread, limit: u64) -> Result<Upload> {
        self.read_into(self.service.budget.share(), body, limit).await
    }

    /// It is not refused for lack of memory.
    pub(super) async fn read_for_operator(&self, _: &OperatorPermit, body: Unread, limit: u64) -> Result<Upload> {
        self.read_into(self.service.budget.privileged_share(), body, limit).await
    }

    async fn read_into(&self, share: Share, mut body: Unread, limit: u64) -> Result<Upload> {
        let too_large = || Error::too_large("the body", limit);
        if body.0.size_hint().lower() > limit {
            return Err(too_large());
        }

        let idle = self.service.config.limits.idle_time;
        let began = tokio::time::Instant::now();
        let mut upload = Upload { bytes: Vec::new(), parsed_size: 0, share };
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
            // Only what has arrived is charged, so a head alone reserves nothing.
            upload.share.grow(data.len() as u64)?;
            upload.parsed_size += parsed_size(&data);
            upload.bytes.extend_from_slice(&data);
        }
    }

    /// An empty body is an empty object.
    pub(super) fn parse(&self, upload: &mut Upload) -> Result<Value> {
        upload.charge_parsed(1)?;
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

    /// Call it before parsing. `copies` is how many parsed copies will be held at once.
    pub fn charge_parsed(&mut self, copies: u64) -> Result<()> {
        self.share.grow(copies * self.parsed_size)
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
