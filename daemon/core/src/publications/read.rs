//! What anyone with an address may read. State is checked on every read.

use std::sync::Arc;

use answerd_api::{Error, PublicId, Reason, Result};
use answerd_document::{Digest, Document, Instant, Invalid, json};
use answerd_render::Outline;
use answerd_storage::{self as storage, Cause, End, Phase, Publication, Record};

use super::{Publications, damaged, decide};
use crate::budget::Share;
use crate::tasks::sized;

/// A document up to this size is shown however full the budget is. The number of connections bounds its readers.
pub const SMALL_DOCUMENT: u64 = 64 << 10;

/// Why an address shows no document.
#[derive(Debug)]
pub enum Closed {
    Unknown,
    /// A preview that was closed early, and never published.
    Discarded(Instant),
    /// A preview whose time ran out unpublished.
    Lapsed(Instant),
    /// A preview whose time ran out, of an answer that has been public since then.
    Published(Instant),
    /// With the operator's reason, after a takedown.
    Revoked(Instant, Option<Reason>),
    Expired(Instant),
    /// After a restore, until the operator releases it.
    Held,
    Failed(Error),
}

/// A publication that stood when it was looked up.
#[derive(Debug)]
pub struct OpenPage(Record);

/// A document, which counts against the budget until this is dropped.
pub struct Parsed<T = Document> {
    pub document: T,
    _share: Share,
}

impl Publications {
    pub async fn open_page(self: &Arc<Self>, public_id: PublicId) -> Result<OpenPage, Closed> {
        let record = self.store().published_at(public_id).await?.ok_or(Closed::Unknown)?;
        let now = self.now();
        if decide::page_is_open(&record, now) {
            return Ok(OpenPage(record));
        }
        // Boxed, so that an open page does not pay for the size of this future.
        Err(why_closed(&Box::pin(self.settle(record, now)).await, now))
    }

    pub async fn open_preview(self: &Arc<Self>, token: &str) -> Result<Record, Closed> {
        let record = self.store().previewed_by(Digest::of(token)).await?.ok_or(Closed::Unknown)?;
        let now = self.now();
        if decide::preview_is_open(&record, now) {
            return Ok(record);
        }
        Err(why_closed(&self.settle(record, now).await, now))
    }

    /// The signed bytes of a record that was just opened, and the share that they were read under.
    pub async fn body(&self, record: &Record) -> Result<(Vec<u8>, Share), Closed> {
        let share = self.share_for(record)?;
        let failure = match self.store().body(record).await {
            Ok(bytes) => return Ok((bytes, share)),
            Err(failure) => failure,
        };

        // A body that is gone because its record closed a moment ago is no damage.
        match self.store().record(record.id).await? {
            Some(record) if record.is_closed() => Err(why_closed(&record, self.now())),
            _ => Err(failure.into()),
        }
    }

    /// Room to read a record's body.
    pub(super) fn share_for(&self, record: &Record) -> Result<Share> {
        let share = if record.size <= SMALL_DOCUMENT { self.budget.privileged_share() } else { self.budget.share() };
        share.grow(record.size).map(|()| share)
    }

    /// The document of a record that was just opened.
    pub async fn document(&self, record: &Record) -> Result<Parsed, Closed> {
        let (bytes, share) = self.body(record).await?;
        Ok(parse(&bytes, share, Document::parse_own)?)
    }

    /// As much of it as its public page shows.
    pub async fn outline(&self, record: &Record) -> Result<Parsed<Outline<'static>>, Closed> {
        let (bytes, share) = self.body(record).await?;
        Ok(parse(&bytes, share, Outline::of_own)?)
    }

    /// Reads a document for the person who approves it. One is read at a time, so the budget never refuses it.
    pub(super) async fn document_for_approval(&self, record: &Record) -> Result<Parsed> {
        let _only_one = self.reading_for_approval.lock().await;
        let share = self.budget.privileged_share();
        share.grow(record.size)?;
        parse(&self.store().body(record).await?, share, Document::parse_own)
    }
}

impl OpenPage {
    pub fn record(&self) -> &Record {
        &self.0
    }

    pub fn publication(&self) -> &Publication {
        self.0.publication().expect("an open page is published")
    }
}

/// Explains a record whose page or preview is not open.
fn why_closed(record: &Record, now: Instant) -> Closed {
    let deadline = record.deadline().unwrap_or_default();
    match &record.phase {
        Phase::Lapsed { at } if *at < deadline => Closed::Discarded(*at),
        Phase::Prepared | Phase::Lapsed { .. } => Closed::Lapsed(deadline),
        Phase::Ended(_, End { cause: Cause::Revoked(reason), at, .. }) => Closed::Revoked(*at, *reason),
        Phase::Held(_) if record.is_open_at(now) => Closed::Held,
        Phase::Published(publication) if record.is_open_at(now) => Closed::Published(publication.original().0),
        Phase::Published(_) | Phase::Held(_) | Phase::Ended(..) => Closed::Expired(deadline),
    }
}

fn parse<T>(bytes: &[u8], share: Share, read: fn(&[u8]) -> Result<T, Invalid>) -> Result<Parsed<T>> {
    sized(bytes.len(), || {
        share.grow(json::parsed_size(bytes))?;
        let unread = |_| damaged("a stored document is of a format that this release does not read");
        Ok(Parsed { document: read(bytes).map_err(unread)?, _share: share })
    })
}

impl From<Error> for Closed {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<storage::Error> for Closed {
    fn from(error: storage::Error) -> Self {
        Self::Failed(error.into())
    }
}
