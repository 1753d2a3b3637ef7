//! What anyone with an address may read. State is checked on every read.

use std::sync::Arc;

use answerd_document::tlog::{Proof, ProofPlan};
use answerd_document::{
    Artifacts, Bundle, Digest, Document, Envelope, Instant, KeyState, Signature, SignedStatus, Statement, Status,
    TrustFile, TrustedKey, VerifyingKey,
};
use answerd_storage::{self as storage, ClosureKind, Key, Publication, Record};

use super::decide::{self, Phase};
use crate::error::{Error, Result};
use crate::runner::sized;
use crate::service::{Service, now};

/// Why an address shows no document.
pub enum Closed {
    Unknown,
    PreviewOver,
    Revoked(Instant),
    Expired(Instant),
    /// After a restore, until the operator releases it.
    Held,
    Failed(Error),
}

impl Service {
    pub async fn open_publication(&self, public_id: &str) -> Result<Record, Closed> {
        check_publication(self.publication(public_id).await?)
    }

    pub async fn open_preview(&self, token: &str) -> Result<Record, Closed> {
        let record = self.store.previewed_by(Digest::of(token)).await?.ok_or(Closed::Unknown)?;
        if decide::preview_is_open(&record, now()) { Ok(record) } else { Err(Closed::PreviewOver) }
    }

    /// A body that is gone because its record closed a moment ago is reported as that, not as damage.
    pub async fn open_body(&self, record: &Record) -> Result<Vec<u8>, Closed> {
        let failure = match self.store.body(record).await {
            Ok(bytes) => return Ok(bytes),
            Err(failure) => failure,
        };
        match self.store.record(record.id).await?.filter(|record| record.closure.is_some()) {
            Some(record) => Err(check_publication(record).err().unwrap_or(Closed::PreviewOver)),
            None => Err(failure.into()),
        }
    }

    pub async fn document(&self, record: &Record) -> Result<Document> {
        Ok(parse(&self.store.body(record).await?)?)
    }

    pub async fn open_document(&self, record: &Record) -> Result<Document, Closed> {
        Ok(parse(&self.open_body(record).await?)?)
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
                    return Err(Error::overloaded().into());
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

    pub async fn status(self: &Arc<Self>, public_id: &str, nonce: Option<String>) -> Result<SignedStatus, Closed> {
        // Taken before the read, so the reply never vouches for a later moment than it saw.
        let checked_at = now();
        let mut record = self.publication(public_id).await?;
        if decide::overdue(&record, checked_at).is_some() {
            // Recording what time has already done lets the reply prove it. Without that, the signed expiry does.
            record = self.close(record.id, |record| Ok(decide::overdue(record, now()))).await.unwrap_or(record);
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
            public_id_hash: Digest::of(public_id),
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

    async fn publication(&self, public_id: &str) -> Result<Record, Closed> {
        self.store.published_at(public_id.parse().map_err(|_| Closed::Unknown)?).await?.ok_or(Closed::Unknown)
    }

    async fn proof(&self, index: u64, size: u64, checkpoint: String) -> Result<String> {
        Ok(Proof { index, path: self.store.prove(ProofPlan::inclusion(index, size)).await?, checkpoint }.to_string())
    }
}

fn check_publication(record: Record) -> Result<Record, Closed> {
    match decide::phase(&record, now()) {
        Phase::Published if record.held => Err(Closed::Held),
        Phase::Published => Ok(record),
        Phase::Revoked => Err(Closed::Revoked(record.closure.map(|closure| closure.at).unwrap_or_default())),
        Phase::Expired => Err(Closed::Expired(record.deadline().unwrap_or_default())),
        Phase::Prepared | Phase::Lapsed => Err(Closed::PreviewOver),
    }
}

fn parse(bytes: &[u8]) -> storage::Result<Document> {
    sized(bytes.len(), || Document::parse_own(bytes))
        .map_err(|_| damaged("a stored document is of a format that this release does not read"))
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
