//! What a verifier gets: a page's bundle, and its signed status.

use std::sync::Arc;

use answerd_api::text::name_of;
use answerd_api::{Error, PublicId, Result};
use answerd_document::tlog::{Checkpoint, Proof, ProofPlan};
use answerd_document::{
    Artifacts, Bundle, Digest, Envelope, Renewal, Signature, SignedStatus, State, Statement, Status, Timestamp,
    ZippedArtifacts,
};
use answerd_storage::{Cause, Key, Phase, Vouched, Voucher};

use super::{Closed, OpenPage, Publications, damaged, decide};
use crate::budget::Share;
use crate::keyring::{SignedCheckpoint, public_key};

/// How a reader names a publication.
#[derive(Clone, Copy)]
pub enum StatusOf {
    Page(PublicId),
    /// By the statement's `publicIdHash`, which opens no page.
    Bundle(Digest),
}

impl Publications {
    /// A page's bundle, its artifacts apart from it, and the share that both are charged to.
    pub async fn bundle(&self, page: &OpenPage) -> Result<(Bundle, ZippedArtifacts, Share), Closed> {
        let record = page.record();
        let publication = page.publication();
        let (answer, _reading) = self.body(record).await?;
        let registry = self.store().registry().await?;
        let signer = registry.key(publication.key).ok_or_else(|| damaged("a publication names an unknown key"))?;

        let share = self.budget.share();
        let artifacts = self.artifacts.of(self.store(), &record.pins, &registry, &share).await?;
        share.grow(record.size + artifacts.size() as u64)?;

        let statement = record.statement(&signer.origin, publication.public_id, publication.at, publication.options);
        let signature =
            Signature::from_slice(&publication.signature.0).map_err(|_| damaged("a stored signature is malformed"))?;
        let checkpoint = match self.cosigned_checkpoint(publication.leaf, signer).await? {
            Some(cosigned) => cosigned,
            None => self.checkpoint_by(signer).await?,
        };
        let bundle = Bundle {
            answer,
            envelope: Envelope::assemble(Statement::PAYLOAD_TYPE, &statement.to_bytes(), publication.key, &signature),
            key: public_key(signer)?,
            proof: self.prove(publication.leaf, checkpoint).await?,
            timestamp: self.timestamp(publication.leaf).await?,
            artifacts: Artifacts::default(),
        };
        Ok((bundle, artifacts, share))
    }

    pub async fn status(self: &Arc<Self>, asked: StatusOf, nonce: Option<String>) -> Result<SignedStatus, Closed> {
        // Taken before the read, so the reply never vouches for a later moment than it saw.
        let checked_at = self.now();
        let record = match asked {
            StatusOf::Page(public_id) => self.store().published_at(public_id).await?,
            StatusOf::Bundle(public_id_hash) => self.store().published_at_hash(public_id_hash).await?,
        };
        let record = self.settle(record.ok_or(Closed::Unknown)?, checked_at).await;
        let (publication, end) = match &record.phase {
            Phase::Held(_) if record.is_open_at(checked_at) => return Err(Closed::Held),
            Phase::Published(publication) | Phase::Held(publication) => (publication, None),
            Phase::Ended(publication, end) => (publication, Some(*end)),
            Phase::Prepared | Phase::Lapsed { .. } => return Err(Closed::Unknown),
        };

        let signer = self.keyring.signer().await?;
        let mut status = Status {
            state: decide::state(&record, checked_at),
            origin: signer.origin.clone(),
            statement: publication.statement,
            public_id_hash: publication.public_id.signed_hash(),
            expires_at: publication.expires_at(),
            checked_at,
            nonce,
            closed_at: None,
            reason: None,
            proof: None,
            superseded_by: None,
            renewal: publication.renewed_at().map(|at| Renewal { at, document: record.document }),
        };

        let proven_leaf = match (end, publication.history.correction) {
            (Some(end), _) => {
                status.closed_at = Some(end.at);
                if let Cause::Revoked(Some(reason)) = end.cause {
                    status.reason = Some(name_of(&reason));
                }
                Some(end.leaf)
            }
            (None, Some(correction)) if status.state == State::Superseded => {
                status.closed_at = Some(correction.at);
                // A bundle opens no page, and so does not open its correction.
                status.superseded_by = matches!(asked, StatusOf::Page(_)).then(|| correction.public_id.to_string());
                Some(correction.leaf)
            }
            _ => (status.state == State::Published && status.renewal.is_some()).then_some(publication.leaf),
        };
        if let Some(leaf) = proven_leaf {
            status.proof = Some(self.prove(leaf, signer.checkpoint(self.store()).await?).await?);
        }
        Ok(status.sign(&signer.key))
    }

    /// This key's earliest cosigned checkpoint that covers the leaf, since its time says most. If the policy has become
    /// stricter since, the latest may do better.
    async fn cosigned_checkpoint(&self, leaf: u64, key: &Key) -> Result<Option<SignedCheckpoint>> {
        let public = public_key(key)?;
        let is_the_keys = |it: &Vouched| Checkpoint::open(&it.note, &key.origin, &public).is_ok();
        let is_enough = |it: &Vouched| self.policy.as_ref().is_none_or(|policy| policy.cosigned(&it.note).meets_quorum);

        let mut chosen = self.store().first_vouched(Voucher::Witnesses, leaf).await?.filter(is_the_keys);
        if chosen.as_ref().is_some_and(|first| !is_enough(first)) {
            chosen =
                self.store().last_vouched(Voucher::Witnesses).await?.filter(is_the_keys).filter(is_enough).or(chosen);
        }
        Ok(chosen.map(|Vouched { size, note, .. }| SignedCheckpoint { size, note }))
    }

    async fn timestamp(&self, leaf: u64) -> Result<Option<Timestamp>> {
        let first = self.store().first_vouched(Voucher::TimestampService, leaf).await?;
        let Some(Vouched { size, note, token }) = first else { return Ok(None) };
        Ok(Some(Timestamp { token: token.0, proof: self.prove(leaf, SignedCheckpoint { size, note }).await? }))
    }

    /// The latest checkpoint that this key has signed, so that a trust file from its time still verifies the bundle.
    async fn checkpoint_by(&self, key: &Key) -> Result<SignedCheckpoint> {
        if let Some((size, note)) = key.last_checkpoint.clone() {
            return Ok(SignedCheckpoint { size, note });
        }
        let active = self.keyring.signer().await?;
        if active.key.verifying_key() != public_key(key)? {
            return Err(Error::conflict());
        }
        Ok(active.checkpoint(self.store()).await?)
    }

    async fn prove(&self, leaf: u64, checkpoint: SignedCheckpoint) -> Result<String> {
        let path = self.store().prove(ProofPlan::inclusion(leaf, checkpoint.size)).await?;
        Ok(Proof { index: leaf, path, checkpoint: checkpoint.note }.to_string())
    }
}
