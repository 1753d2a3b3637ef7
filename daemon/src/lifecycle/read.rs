//! What anyone with an address may read. State is checked on every read.

use std::sync::Arc;

use answerd_document::tlog::{Proof, ProofPlan};
use answerd_document::{
    Artifacts, Bundle, Digest, Document, Envelope, Instant, KeyState, Signature, SignedStatus, Statement, Status,
    TrustFile, TrustedKey, VerifyingKey,
};
use answerd_storage::{self as storage, Closure, ClosureKind, Key, PublicId, Publication, Reason, Record};

use super::decide::{self, Phase};
use crate::budget::{Share, parsed_size};
use crate::error::{Error, Result};
use crate::gate::Author;
use crate::runner::sized;
use crate::service::{Service, now};

/// A document up to this size is shown however full the budget is. The number of connections bounds its readers.
pub const SMALL_DOCUMENT: u64 = 64 << 10;

/// Why an address shows no document.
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

/// A document, which counts against the budget until this is dropped.
pub struct Parsed {
    pub document: Document,
    _share: Share,
}

/// How a reader names a publication.
#[derive(Clone, Copy)]
pub enum StatusOf<'a> {
    Page(&'a str),
    /// By the statement's `publicIdHash`, which opens no page.
    Bundle(Digest),
}

impl Service {
    pub async fn open_publication(&self, public_id: &str) -> Result<Record, Closed> {
        let record = self.store.published_at(parse_id(public_id)?).await?.ok_or(Closed::Unknown)?;
        if decide::phase(&record, now()) == Phase::Published && !record.held {
            Ok(record)
        } else {
            Err(why_closed(&record))
        }
    }

    pub async fn open_preview(&self, token: &str) -> Result<Record, Closed> {
        let record = self.store.previewed_by(Digest::of(token)).await?.ok_or(Closed::Unknown)?;
        if decide::preview_is_open(&record, now()) { Ok(record) } else { Err(why_closed(&record)) }
    }

    /// A body that is gone because its record closed a moment ago is reported as that, not as damage.
    pub async fn open_body(&self, record: &Record) -> Result<Vec<u8>, Closed> {
        let failure = match self.store.body(record).await {
            Ok(bytes) => return Ok(bytes),
            Err(failure) => failure,
        };
        match self.store.record(record.id).await?.filter(|record| record.closure.is_some()) {
            Some(record) => Err(why_closed(&record)),
            None => Err(failure.into()),
        }
    }

    pub async fn document(&self, record: &Record) -> Result<Parsed> {
        let share = self.share_for_body(record)?;
        parse(&self.store.body(record).await?, share)
    }

    pub async fn open_document(&self, record: &Record) -> Result<Parsed, Closed> {
        let share = self.share_for_body(record)?;
        Ok(parse(&self.open_body(record).await?, share)?)
    }

    /// Take it before reading a body.
    pub fn share_for_body(&self, record: &Record) -> Result<Share> {
        let is_small = record.size <= SMALL_DOCUMENT;
        let mut share = if is_small { self.budget.privileged_share() } else { self.budget.share() };
        share.grow(record.size)?;
        Ok(share)
    }

    /// Its checkpoint is signed by the key that signed the document, so an old trust file still verifies it.
    pub async fn bundle(&self, record: &Record) -> Result<Bundle, Closed> {
        let (answer, registry) = (self.open_body(record).await?, self.store.registry().await?);
        let publication = record.publication.as_ref().ok_or(Closed::Unknown)?;
        let signer = registry.key(publication.key).ok_or_else(|| damaged("a publication names an unknown key"))?;
        let (size, checkpoint) = match &signer.last_checkpoint {
            Some(last) => last.clone(),
            None => {
                let active = self.signer().await?;
                if active.key.verifying_key() != public_key(signer)? {
                    return Err(Error::conflict().into());
                }
                active.checkpoint(&self.store).await?
            }
        };
        let statement =
            record.statement(&signer.origin, publication.public_id, publication.at, publication.options).to_bytes();
        let signature =
            Signature::from_slice(&publication.signature.0).map_err(|_| damaged("a stored signature is malformed"))?;
        let mut artifacts = Artifacts::default();
        for &plugin in record.pins.plugins.iter().filter(|hash| registry.shared.contains(hash)) {
            artifacts.add(self.store.artifact(plugin).await?);
        }
        for &package in record.pins.packages.iter().filter(|hash| registry.shared.contains(hash)) {
            self.store.package(package).await?.into_values().for_each(|file| _ = artifacts.add(file));
        }
        Ok(Bundle {
            answer,
            envelope: Envelope::assemble(Statement::PAYLOAD_TYPE, &statement, publication.key, &signature),
            key: public_key(signer)?,
            proof: self.proof(publication.leaf, size, checkpoint).await?,
            artifacts,
        })
    }

    pub async fn status(self: &Arc<Self>, asked: StatusOf<'_>, nonce: Option<String>) -> Result<SignedStatus, Closed> {
        // Taken before the read, so the reply never vouches for a later moment than it saw.
        let checked_at = now();
        let record = match asked {
            StatusOf::Page(public_id) => self.store.published_at(parse_id(public_id)?).await?,
            StatusOf::Bundle(public_id_hash) => self.store.published_at_hash(public_id_hash).await?,
        };
        let mut record = record.ok_or(Closed::Unknown)?;
        if decide::overdue(&record, checked_at).is_some() {
            // Recording what time has already done lets the reply prove it. Without that, the signed expiry does.
            record = self
                .close(Author::DAEMON, record.id, |record| Ok(decide::overdue(record, now())))
                .await
                .unwrap_or(record);
        }
        if record.held && decide::phase(&record, checked_at) == Phase::Published {
            return Err(Closed::Held);
        }
        let (signer, closure) = (self.signer().await?, record.closure);
        let proof = match closure.and_then(|closure| closure.leaf) {
            Some(leaf) => {
                let (size, checkpoint) = signer.checkpoint(&self.store).await?;
                Some(self.proof(leaf, size, checkpoint).await?)
            }
            None => None,
        };
        let publication: &Publication = record.publication.as_ref().ok_or(Closed::Unknown)?;
        let status = Status {
            state: super::state(&record),
            origin: signer.origin,
            statement: publication.statement,
            public_id_hash: publication.public_id.signed_hash(),
            expires_at: publication.expires_at(),
            checked_at,
            nonce,
            closed_at: closure.map(|closure| closure.at),
            reason: closure
                .and_then(|it| if let ClosureKind::Revoked(reason) = it.kind { reason } else { None })
                .map(|it| crate::text::name_of(&it)),
            proof,
        };
        Ok(status.sign(&signer.key))
    }

    pub async fn trust_file(&self) -> Result<TrustFile> {
        let registry = self.store.registry().await?;
        let listed = |key: &Key| {
            let state = match key {
                Key { compromised: true, .. } => KeyState::Compromised,
                Key { last_checkpoint: Some(_), .. } => KeyState::Retired,
                _ => KeyState::Active,
            };
            Ok(TrustedKey::new(
                &key.origin,
                &public_key(key)?,
                state,
                key.created_at,
                key.endorsement.as_ref().map(|it| &it.0[..]),
            ))
        };
        let origin = registry.active_key().map(|key| key.origin.clone()).unwrap_or_default();
        Ok(TrustFile { origin, keys: registry.keys.iter().map(listed).collect::<Result<_>>()? })
    }

    async fn proof(&self, index: u64, size: u64, checkpoint: String) -> Result<String> {
        Ok(Proof { index, path: self.store.prove(ProofPlan::inclusion(index, size)).await?, checkpoint }.to_string())
    }
}

/// Of a record whose page or preview is not open.
fn why_closed(record: &Record) -> Closed {
    let deadline = record.deadline().unwrap_or_default();
    match (record.closure, &record.publication) {
        (Some(Closure { kind: ClosureKind::Revoked(reason), at, .. }), _) => Closed::Revoked(at, reason),
        (_, Some(_)) if decide::phase(record, now()) == Phase::Expired => Closed::Expired(deadline),
        _ if record.held => Closed::Held,
        (_, Some(publication)) => Closed::Published(publication.at),
        (Some(closure), None) if closure.at < deadline => Closed::Discarded(closure.at),
        (_, None) => Closed::Lapsed(deadline),
    }
}

/// Some programs change the case of a link.
fn parse_id(text: &str) -> Result<PublicId, Closed> {
    text.parse().or_else(|_| text.to_ascii_lowercase().parse()).map_err(|_| Closed::Unknown)
}

fn parse(bytes: &[u8], mut share: Share) -> Result<Parsed> {
    sized(bytes.len(), || {
        share.grow(parsed_size(bytes))?;
        let unread = |_| damaged("a stored document is of a format that this release does not read");
        Ok(Parsed { document: Document::parse_own(bytes).map_err(unread)?, _share: share })
    })
}

fn public_key(key: &Key) -> storage::Result<VerifyingKey> {
    VerifyingKey::try_from(&key.public.0[..]).map_err(|_| damaged("a stored key is malformed"))
}

fn damaged(problem: &str) -> storage::Error {
    storage::Error::Damaged(problem.to_owned())
}

impl<E: Into<Error>> From<E> for Closed {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}
