//! The events that carry a signed statement: publishing, correcting and renewing.

use answerd_api::Options;
use answerd_document::tlog::{Leaf, LeafKind};
use answerd_document::{Digest, Instant};

use super::{Base, Batch, require};
use crate::{
    Correction, Error, Hex, History, Phase, PreparationId, PublicId, Publication, Record, Result, Usage, rows,
};

/// What such an event says of its statement.
#[derive(Clone, Copy)]
pub struct Signing<'a> {
    pub at: Instant,
    pub options: Options,
    pub key: Digest,
    pub signature: &'a Hex,
}

impl<B: Base + Sync> Batch<'_, B> {
    pub(super) async fn publish(&mut self, id: PreparationId, public_id: PublicId, signing: Signing<'_>) -> Result<()> {
        let record = self.unpublished(id).await?;
        let leaf = self.leaf_of(&record, public_id, signing).await?;
        self.open_page(record, public_id, signing, leaf).await
    }

    /// The leaf that supersedes the old statement comes directly before the new one's.
    pub(super) async fn correct(
        &mut self,
        old_id: PreparationId,
        id: PreparationId,
        public_id: PublicId,
        signing: Signing<'_>,
    ) -> Result<()> {
        let (old, mut superseded) = self.standing(old_id).await?;
        let record = self.unpublished(id).await?;
        require(old.caller == record.caller && old.is_open_at(signing.at))?;
        let leaf = self.leaf_of(&record, public_id, signing).await?;

        let at = signing.at;
        let closing = self.grow(Leaf { kind: LeafKind::Supersede, statement: superseded.statement, time: at });
        superseded.history.correction = Some(Correction { public_id, at, leaf: closing });
        let old = self.stop_waiting(old);
        self.save(&Record { phase: Phase::Published(superseded), ..old });
        self.open_page(record, public_id, signing, leaf).await
    }

    /// Its leaves too are neighbours, by which an auditor follows a page from one statement to the next.
    pub(super) async fn renew(&mut self, id: PreparationId, signing: Signing<'_>) -> Result<()> {
        let (record, earlier) = self.standing(id).await?;
        // With a later time, the statement differs from every earlier one.
        require(earlier.at < signing.at && record.is_open_at(signing.at))?;
        let leaf = self.leaf_of(&record, earlier.public_id, signing).await?;

        self.grow(Leaf { kind: LeafKind::Renew, statement: earlier.statement, time: signing.at });
        let history = History { original: Some((earlier.original(), earlier.first_key())), correction: None };
        self.take_statement(record, earlier.public_id, signing, leaf, history);
        Ok(())
    }

    /// The leaf of the statement, if the active key signed it.
    async fn leaf_of(&mut self, record: &Record, public_id: PublicId, signing: Signing<'_>) -> Result<Leaf> {
        let signer = self.registry().await?.active_key().filter(|active| active.id() == signing.key);
        let origin = &signer.ok_or(Error::Conflict)?.origin;
        Ok(record.statement(origin, public_id, signing.at, signing.options).leaf())
    }

    async fn open_page(&mut self, record: Record, public_id: PublicId, signing: Signing<'_>, leaf: Leaf) -> Result<()> {
        let id = record.id;
        let usage = self.usage(&record).await?;
        self.put(rows::listed(record.caller, usage.publications), &id);
        self.put(rows::usage(record.caller), &Usage { publications: usage.publications + 1, ..usage });
        self.put(rows::address(public_id), &id);
        self.put(rows::signed_address(public_id.signed_hash()), &id);
        self.take_statement(record, public_id, signing, leaf, History::default());
        Ok(())
    }

    /// Logs a statement, and makes it the record's present one.
    fn take_statement(&mut self, record: Record, public_id: PublicId, signing: Signing, leaf: Leaf, history: History) {
        let Signing { at, options, key, signature } = signing;
        let publication = Publication {
            public_id,
            at,
            options,
            key,
            signature: signature.clone(),
            statement: leaf.statement,
            leaf: self.grow(leaf),
            history,
        };

        let record = self.leave_queues(record);
        if let Some(expiry) = publication.expires_at() {
            self.put(rows::due(expiry, record.id), &record.id);
        }
        self.save(&Record { phase: Phase::Published(publication), ..record });
    }
}
