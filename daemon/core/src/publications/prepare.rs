//! Freezing re-executed calculations as a document with a private preview.

use std::sync::Arc;

use answerd_api::log::Pins;
use answerd_api::tools::Prepared;
use answerd_api::{Code, Error, PreparationId, Result, random};
use answerd_document::{Assistant, Content, Digest, Document, Instant, json};
use answerd_storage::{self as storage, Change, Event, Guard, Record};

use super::notices::notices;
use super::sweep::LONGEST_WRITE;
use super::{Publications, decide};
use crate::engine::Replayed;
use crate::gate::Caller;
use crate::tasks::{detached, sized};

/// The publisher's own words around the calculations.
pub struct Framing {
    pub language: String,
    pub question: String,
    pub assistant: Assistant,
    /// It is kept beside the document, and is no part of it.
    pub reference: Option<String>,
    /// For a row of a batch, what tells it from an equal row.
    pub row_key: Option<String>,
}

/// A document that is ready to be stored.
struct Frozen {
    bytes: Vec<u8>,
    pins: Pins,
    at: Instant,
    reference: Option<String>,
    /// The same for the same caller, content, reference and row.
    repeat: Digest,
    /// A row finds its page for as long as that is open, and not only during the preview.
    is_row: bool,
}

impl Publications {
    /// Notes in the log that a caller captured an answer. Nothing of the answer is stored.
    pub async fn note_capture(&self, caller: &Caller, producer: String) -> Result<()> {
        Ok(self.log.record(caller.author(), Change::Captured { caller: caller.id, producer }).await?)
    }

    pub async fn prepare(
        self: &Arc<Self>,
        caller: Caller,
        framing: Framing,
        replayed: Replayed,
        dry_run: bool,
    ) -> Result<Prepared> {
        let Framing { language, question, assistant, reference, row_key } = framing;
        let reference = reference.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        let Replayed { calculations, pins, size } = replayed;
        let calculation_count = calculations.len();
        let publisher = self.settings.publisher.as_signed();
        let format_version = Content::format_for(publisher.as_ref(), &calculations);
        let content = Content { format_version, language, publisher, question, assistant, calculations };

        let at = self.now();
        let (bytes, content_hash, notices) = sized(size, || {
            let document = Document { nonce: hex::encode(random::<16>()), prepared_at: at, content };
            let (bytes, content_hash) = document.to_bytes();
            (bytes, content_hash, notices(&document.content))
        });
        self.settings.limits.check_document(bytes.len())?;

        let identity = match (&reference, &row_key) {
            (None, None) => content_hash,
            beside => Digest::of_parts(&[&content_hash.0, &json::write(&beside)]),
        };
        let repeat = self.keyring.keys().repeat_key(caller.id, identity);
        let frozen = Frozen { bytes, pins, at, reference, repeat, is_row: row_key.is_some() };

        let publications = self.clone();
        // Detached, so that no body is left without its event.
        let record = detached(async move { publications.store_once(&caller, frozen, dry_run).await }).await?;

        let unstored = Prepared {
            preparation_id: None,
            preview_url: None,
            expires_at: None,
            document_hash: None,
            content_hash,
            calculation_count,
            notices,
            published: record.as_ref().is_some_and(|record| record.publication().is_some()),
            dry_run,
        };
        Ok(match record {
            Some(record) if !dry_run => Prepared {
                preparation_id: Some(record.id),
                preview_url: Some(self.preview_url(record.id)),
                expires_at: Some(record.preview_until),
                document_hash: Some(record.document),
                ..unstored
            },
            _ => unstored,
        })
    }

    /// Stores the document, unless the caller has the same content in a sound, open preview. A dry run stores nothing.
    async fn store_once(&self, caller: &Caller, frozen: Frozen, dry_run: bool) -> Result<Option<Record>> {
        let _only_one = self.repeats[usize::from(frozen.repeat.0[0])].lock().await;
        let _only_replica = self.store().ledger().lock_repeat(frozen.repeat).await?;
        if let Some(id) = self.store().repeat_of(frozen.repeat).await?
            && let Some(record) = self.store().record(id).await?
            && (decide::preview_is_open(&record, self.now()) || (frozen.is_row && record.is_open_at(self.now())))
            && !matches!(self.store().body(&record).await, Err(storage::Error::Damaged(_)))
        {
            return Ok(Some(record));
        }

        if let Some(quota) = caller.quota
            && self.store().usage(caller.id).await?.bytes + frozen.bytes.len() as u64 > quota
        {
            return Err(over_quota(caller));
        }
        if dry_run {
            return Ok(None);
        }

        let id = PreparationId::random();
        self.store().put_body(id, &frozen.bytes, frozen.reference.as_deref(), frozen.repeat).await?;
        let refusal = match self.record_prepared(caller, id, frozen).await {
            Ok(()) => return self.store().record(id).await.map_err(|error| Error::from(error).of_unknown_effect()),
            // The event may yet turn out to be durable, so its body stays until the sweep can tell.
            Err(unknown @ storage::Error::Unknown(_)) => return Err(unknown.into()),
            Err(storage::Error::OverQuota) => over_quota(caller),
            Err(other) => other.into(),
        };
        // If this fails too, the sweep finds the body.
        let _ = self.store().erase(&[id]).await;
        Err(refusal)
    }

    async fn record_prepared(&self, caller: &Caller, id: PreparationId, frozen: Frozen) -> storage::Result<()> {
        let Frozen { bytes, pins, at, .. } = frozen;
        let change = Change::Prepared {
            id,
            caller: caller.id,
            preview: Digest::of(self.keyring.keys().preview_token(id)),
            preview_until: at + self.settings.preview_ttl,
            document: sized(bytes.len(), || Digest::of(&bytes)),
            size: bytes.len() as u64,
            pins,
        };
        if self.now().since(at) >= LONGEST_WRITE {
            return Err(storage::Error::Busy);
        }
        self.store().append(Event { at, change }, Guard { quota: caller.quota, ..caller.author().guard() }).await
    }
}

fn over_quota(caller: &Caller) -> Error {
    let quota = caller.quota.unwrap_or_default();
    let message = format!("this token's open documents would pass its quota of {quota} bytes; discard or revoke some");
    Error::new(Code::AnswersTooLarge, message)
}
