//! Publishing many preparations on the same terms, under one approval.

use std::sync::Arc;

use answerd_api::tools::{BatchPage, BatchState, PublishBatch, PublishedBatch};
use answerd_api::{Approval, Code, Error, Options, PreparationId, Proposal, PublicId, Purpose, Result};
use answerd_document::{Digest, Instant, State};
use answerd_storage::{Publication, Record};

use super::approval::Request;
use super::decide::{self, Ask};
use super::publish::signed_event;
use super::{ATTEMPTS, Publications, no_preparation};
use crate::gate::Caller;

/// How many are signed and made durable together. Other callers' writes go between.
const AT_A_TIME: usize = 256;
/// About what a record and its line in the reply take.
const BYTES_EACH: u64 = 1 << 10;

impl Publications {
    /// Signs none until all of them can be. `confirmed` is as for [`publish`](Self::publish).
    pub async fn publish_batch(
        self: &Arc<Self>,
        caller: &Caller,
        batch: PublishBatch,
        confirmed: Option<Digest>,
    ) -> Result<PublishedBatch> {
        let PublishBatch { preparation_ids: ids, ttl_seconds, indexable, dry_run } = batch;
        let ask = Ask { ttl_seconds, indexable, approval: caller.approval, confirmed };
        let options = ask.options(self.ttl_policy())?;
        let share = self.budget.share();
        share.grow(ids.len() as u64 * BYTES_EACH)?;

        let mut has_signed = false;
        for _ in 0..ATTEMPTS {
            match self.advance_batch(caller, &ids, ask, options, dry_run).await {
                Ok(Step::Done(pages)) => return Ok(PublishedBatch { pages }),
                Ok(Step::Signed) => has_signed = true,
                Ok(Step::Again) => {}
                Err(error) if has_signed => return Err(error.of_unknown_effect()),
                Err(error) => return Err(error),
            }
        }
        Err(Error::conflict().of_unknown_effect())
    }

    async fn advance_batch(
        &self,
        caller: &Caller,
        ids: &[PreparationId],
        ask: Ask,
        options: Options,
        dry_run: bool,
    ) -> Result<Step> {
        let records = self.own_records(caller, ids).await?;
        let now = self.now();
        let state_of = |record: &Record| batch_state(record, caller.approval, options, now);
        if dry_run || records.iter().all(|record| record.publication().is_some()) {
            // It reads the key file again after a rotation.
            self.keyring.signer().await?;
            return Ok(Step::Done(records.iter().map(|it| self.batch_page(it.publication(), state_of(it))).collect()));
        }
        if let Some(index) = records.iter().position(|record| state_of(record) == BatchState::Lapsed) {
            return Err(Error::new(Code::Gone, "the preparation has lapsed; prepare it again").at(path_of(index)));
        }

        let mut unpublished: Vec<_> = records.into_iter().filter(|record| record.publication().is_none()).collect();
        unpublished.sort_by_key(|record| record.id);
        unpublished.dedup_by_key(|record| record.id);
        let (unapproved, ready): (Vec<_>, Vec<_>) =
            unpublished.into_iter().partition(|record| state_of(record) == BatchState::Unapproved);
        if !unapproved.is_empty() {
            return self.seek_approval(caller, &unapproved, ask, options).await.map(|()| Step::Again);
        }

        for some in ready.chunks(AT_A_TIME) {
            self.sign_all(caller, some, options).await.map_err(Error::of_unknown_effect)?;
        }
        Ok(Step::Signed)
    }

    async fn own_records(&self, caller: &Caller, ids: &[PreparationId]) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        for record in self.store().records(ids).await? {
            let record = record.filter(|record| record.caller == caller.id);
            let record = record.ok_or_else(|| no_preparation().at(path_of(records.len())))?;
            self.check_not_denied(&record).await?;
            records.push(record);
        }
        Ok(records)
    }

    /// Fails with the refusal that says whom to ask, unless the client's user has confirmed or another event came first.
    async fn seek_approval(&self, caller: &Caller, records: &[Record], ask: Ask, options: Options) -> Result<()> {
        let ids: Vec<_> = records.iter().map(|record| record.id).collect();
        let proposal = Proposal { options, purpose: Purpose::Batch(decide::name_of_set(&ids)) };
        let request = Request { caller: caller.id, proposal, ids };
        if ask.is_confirmed(request.terms()) {
            self.record_approval(caller.author(), &request).await?;
        } else if self.request_approval(caller, records, proposal).await? {
            return Err(self.approval_required(&request, caller.approval).await?);
        }
        Ok(())
    }

    /// Signs those that are still open, in one write. One whose event the store refuses is decided again by the caller.
    async fn sign_all(&self, caller: &Caller, records: &[Record], options: Options) -> Result<()> {
        let _growing = self.log.tree.read().await;
        let signer = self.keyring.signer().await?;
        let at = self.now();
        let open = records.iter().filter(|record| record.is_open_at(at));
        let events = open.map(|record| signed_event(&signer, record, PublicId::random(), options.to_publish(), at));
        self.store().append_all_if(caller.author().guard(), events.collect::<Vec<_>>()).await?;
        Ok(())
    }

    fn batch_page(&self, publication: Option<&Publication>, state: BatchState) -> BatchPage {
        BatchPage {
            state,
            public_url: publication.map(|it| self.public_url(it.public_id)),
            revoke_secret: publication.map(|it| self.keyring.keys().revoke_secret(it.public_id, it.first_key())),
            expires_at: publication.and_then(Publication::expires_at),
        }
    }
}

enum Step {
    Done(Vec<BatchPage>),
    Signed,
    /// Only approvals were written, or nothing.
    Again,
}

fn batch_state(record: &Record, approval: Approval, options: Options, now: Instant) -> BatchState {
    if record.publication().is_some() {
        return match decide::state(record, now) {
            State::Published => BatchState::Published,
            State::Superseded => BatchState::Superseded,
            State::Revoked => BatchState::Revoked,
            State::Expired => BatchState::Expired,
        };
    }
    if !record.is_open_at(now) {
        BatchState::Lapsed
    } else if approval == Approval::None || record.approved == Some(options.to_publish()) {
        BatchState::Ready
    } else {
        BatchState::Unapproved
    }
}

fn path_of(index: usize) -> String {
    format!("preparationIds[{index}]")
}
