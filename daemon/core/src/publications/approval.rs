//! Publications, batches and renewals that wait for a person.

use std::slice;
use std::sync::Arc;

use answerd_api::operator::{Approve, Approved, Denied, Deny, ListWaiting, Waiting};
use answerd_api::tools::{Pending, PendingBatch, PendingDocument};
use answerd_api::{Approval, CallerId, Code, Error, PreparationId, Proposal, Purpose, Result};
use answerd_document::Content;
use answerd_plugin::view::View;
use answerd_storage::{Change, Record};
use serde::Deserialize;

use super::Publications;
use super::decide::{self, Closing};
use super::notices::{notices, verdict_of};
use crate::event_log::Author;
use crate::gate::Caller;

const MOST_LISTED: usize = 200;

/// What one decision covers.
pub(super) struct Request {
    pub caller: CallerId,
    pub proposal: Proposal,
    /// In order. Only a batch has more than one.
    pub ids: Vec<PreparationId>,
}

impl Publications {
    pub async fn waiting(&self, ListWaiting { only, offset }: ListWaiting) -> Result<Vec<Waiting>> {
        let requests = match only {
            Some(id) => Vec::from_iter(self.request_about(id).await?),
            None => self.requests(|_| true).await?,
        };
        let registry = self.store().registry().await?;

        let mut waiting = Vec::new();
        for request in requests {
            let Some(token) = registry.tokens.values().find(|token| token.caller == request.caller) else { continue };
            match self.pending(&request, Approval::Operator, offset).await {
                Ok(pending) => waiting.push(Waiting { caller: token.name.clone(), pending }),
                // Nobody could read or publish it, and it must not hide the others.
                Err(error) if error.code == Code::Damaged && only.is_none() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(waiting)
    }

    pub async fn approve(&self, by: Author, Approve { id, terms }: Approve) -> Result<Approved> {
        let request = self.request_about(id).await?.filter(|request| request.terms() == terms);
        let request = request.ok_or_else(not_waiting)?;
        if request.caller == by.id {
            return Err(Error::new(Code::Forbidden, "no token approves its own work; ask someone else"));
        }
        if !self.record_approval(by, &request).await? {
            return Err(not_waiting());
        }
        Ok(Approved { preparation_id: id, approved: true })
    }

    pub async fn deny(self: &Arc<Self>, by: Author, Deny { id }: Deny) -> Result<Denied> {
        let denial = Closing::Deny(by.id);
        match self.request_about(id).await? {
            Some(Request { proposal: Proposal { purpose: Purpose::Renew(_), .. }, .. }) => {
                self.log.record(by, Change::RenewalDenied { id, by: by.id }).await?;
            }
            Some(Request { proposal: Proposal { purpose: Purpose::Batch(_), .. }, ids, .. }) => {
                self.close_all(by, ids, move |_| denial).await?;
            }
            None if !self.store().is_denied(id).await? => return Err(not_waiting()),
            _ => {
                self.close(by, id, denial).await?;
            }
        }
        Ok(Denied { preparation_id: id, denied: true })
    }

    pub(super) async fn check_not_denied(&self, record: &Record) -> Result<()> {
        if record.is_closed() && self.store().is_denied(record.id).await? {
            let message = "a person denied this publication, and its preview is erased. Tell whom you work for, and do \
                           not try again unless they ask";
            return Err(Error::new(Code::ApprovalDenied, message));
        }
        Ok(())
    }

    /// Approves a request's documents, and gives whether any of them could still be approved.
    pub(super) async fn record_approval(&self, by: Author, request: &Request) -> Result<bool> {
        let approvals = request.ids.iter().map(|&id| Change::approval(id, request.proposal, by.id));
        Ok(self.log.record_all(by, approvals.collect()).await?.contains(&true))
    }

    /// Makes one record wait, and fails with the refusal that says so. It returns only if another event came first.
    pub(super) async fn wait(&self, caller: &Caller, record: &Record, proposal: Proposal, dry_run: bool) -> Result<()> {
        if dry_run || self.request_approval(caller, slice::from_ref(record), proposal).await? {
            return Err(self.approval_required(&Request::about(record, proposal), caller.approval).await?);
        }
        Ok(())
    }

    /// Makes records wait on these terms, in one step. Gives `false` if another event came first.
    pub(super) async fn request_approval(
        &self,
        caller: &Caller,
        records: &[Record],
        proposal: Proposal,
    ) -> Result<bool> {
        let new = records.iter().filter(|record| record.requested != Some(proposal));
        let requests: Vec<_> = new.map(|record| Change::request(record.id, proposal)).collect();
        Ok(requests.is_empty() || !self.log.record_all(caller.author(), requests).await?.contains(&false))
    }

    /// The refusal that tells a caller whom to ask, and what to show them.
    pub(super) async fn approval_required(&self, request: &Request, approval: Approval) -> Result<Error> {
        let pending = self.pending(request, approval, 0).await?;
        let (what, read) = match request.proposal.purpose {
            Purpose::Publish => ("this publication".to_owned(), "the preview"),
            Purpose::Correct(_) => ("this correction".to_owned(), "the preview"),
            Purpose::Renew(_) => ("this renewal".to_owned(), "the page"),
            Purpose::Batch(_) => (format!("this batch of {}", request.ids.len()), "previews such as"),
        };
        let message = format!(
            "a person must approve {what}. Give them the link {} or ask them to read {read} {} and run \
             `answerd approve {}`; then repeat this call unchanged",
            pending.approval_url, pending.preview_url, pending.preparation_id
        );
        Ok(Error::new(Code::ApprovalRequired, message).with(|details| details.approval = Some(pending)))
    }

    async fn request_about(&self, id: PreparationId) -> Result<Option<Request>> {
        let Some(record) = self.store().record(id).await? else { return Ok(None) };
        let Some(proposal) = decide::waits_on(&record, self.now()) else { return Ok(None) };
        match proposal.purpose {
            Purpose::Batch(_) => Ok(self.requests(|other| other == proposal).await?.pop()),
            _ => Ok(Some(Request::about(&record, proposal))),
        }
    }

    /// The first [`MOST_LISTED`] that are wanted, each batch whole.
    async fn requests(&self, is_wanted: impl Fn(Proposal) -> bool) -> Result<Vec<Request>> {
        let mut requests: Vec<Request> = Vec::new();
        let mut walk = self.store().waiting_for_approval();
        while let Some(records) = walk.step().await? {
            for record in records {
                let Some(proposal) = decide::waits_on(&record, self.now()).filter(|&it| is_wanted(it)) else {
                    continue;
                };
                let is_batch = matches!(proposal.purpose, Purpose::Batch(_));
                if is_batch && let Some(batch) = requests.iter_mut().find(|it| it.proposal == proposal) {
                    batch.ids.push(record.id);
                } else if requests.len() < MOST_LISTED {
                    requests.push(Request::about(&record, proposal));
                }
            }
        }
        Ok(requests)
    }

    /// What a person needs in order to decide. `offset` is how many of a batch's documents to skip.
    async fn pending(&self, request: &Request, approval: Approval, offset: usize) -> Result<Pending> {
        let Proposal { options, purpose } = request.proposal;
        let id = request.ids[0];
        let content = self.content_to_approve(id).await?;
        let mut pending = Pending {
            preparation_id: id,
            preview_url: self.preview_url(id),
            approval_url: format!("{}/console#approve/{id}", self.base_url),
            notices: notices(&content),
            question: content.question,
            ttl_seconds: options.ttl_seconds,
            indexable: options.indexable,
            client_may_confirm: approval == Approval::Client,
            terms: request.terms(),
            corrects: None,
            renews: false,
            batch: None,
        };

        match purpose {
            Purpose::Publish => {}
            Purpose::Correct(old) => pending.corrects = self.public_id_of(old).await?.map(|it| self.public_url(it)),
            Purpose::Renew(_) => {
                pending.renews = true;
                pending.preview_url = self.public_url(self.public_id_of(id).await?.ok_or_else(not_waiting)?);
            }
            Purpose::Batch(_) => pending.batch = Some(self.pending_batch(&request.ids, offset).await?),
        }
        Ok(pending)
    }

    async fn pending_batch(&self, ids: &[PreparationId], offset: usize) -> Result<PendingBatch> {
        let mut documents = Vec::new();
        for &id in ids.iter().skip(offset).take(PendingBatch::AT_A_TIME) {
            let Content { question, calculations, .. } = self.content_to_approve(id).await?;
            let verdict = verdict_of(&View::deserialize(&calculations[0].view).unwrap_or_default());
            documents.push(PendingDocument { preview_url: self.preview_url(id), question, verdict });
        }
        Ok(PendingBatch { count: ids.len(), documents })
    }

    async fn content_to_approve(&self, id: PreparationId) -> Result<Content> {
        let record = self.store().record(id).await?.ok_or_else(not_waiting)?;
        Ok(self.document_for_approval(&record).await?.document.content)
    }
}

impl Request {
    pub fn about(record: &Record, proposal: Proposal) -> Self {
        Self { caller: record.caller, proposal, ids: vec![record.id] }
    }

    pub fn terms(&self) -> answerd_document::Digest {
        decide::terms(&self.ids, self.proposal)
    }
}

fn not_waiting() -> Error {
    Error::new(Code::NotFound, "it is not waiting on those terms any more; run `answerd approve` to see what is")
}
