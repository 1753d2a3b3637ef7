//! Discarding and revoking. The event closes every route at once; erasure follows it.

use std::sync::Arc;

use answerd_api::operator::{TakeDown, TakenDown};
use answerd_api::tools::{Discard, Discarded, Revoke, Revoked};
use answerd_api::{CallerId, Code, Error, PreparationId, PublicId, Reason, Result, Scope, Secret};
use answerd_document::{Address, Digest, Instant, State};
use answerd_storage::{self as storage, Record};

use super::decide::{self, Closing};
use super::{ATTEMPTS, Publications, appended, no_preparation, read_public_id};
use crate::event_log::Author;
use crate::gate::Caller;
use crate::tasks::detached;

/// So many closing events fit the room that the log keeps for a full disk.
const CLOSED_AT_A_TIME: usize = 4096;

impl Publications {
    /// Closes a preview of the caller's, named by its id or its link. An admin may discard anyone's.
    pub async fn discard(self: &Arc<Self>, caller: &Caller, Discard { preparation_id }: Discard) -> Result<Discarded> {
        let may_discard = |record: &Record| record.caller == caller.id || caller.has(Scope::Admin);
        let record = self.preparation_named(&preparation_id).await?.filter(may_discard).ok_or_else(no_preparation)?;
        self.close(caller.author(), record.id, Closing::Discard).await?;
        Ok(Discarded { preparation_id: record.id, discarded: true })
    }

    /// Withdraws a page by its secret. A wrong secret and an unknown id look the same.
    pub async fn revoke(self: &Arc<Self>, Revoke { public_id, revoke_secret, dry_run }: Revoke) -> Result<Revoked> {
        let public_id = read_public_id(&public_id)?;
        let mut record = self.store().published_at(public_id).await?.ok_or_else(no_publication)?;
        if !self.is_withdrawn_by(&record, &Secret::revoke_secret_in(&revoke_secret.0)).await? {
            return Err(no_publication());
        }

        if !dry_run {
            record = self.close(Author::DAEMON, record.id, Closing::Withdraw(None)).await?;
        }
        Ok(Revoked { dry_run, ..self.revoked(public_id, &record) })
    }

    /// The operator's way to close anything, named by a page's or a preview's link or id.
    pub async fn take_down(
        self: &Arc<Self>,
        by: Author,
        TakeDown { public_id: named, reason }: TakeDown,
    ) -> Result<TakenDown> {
        check_reason(reason)?;
        let record = match self.preparation_named(&named).await? {
            Some(record) => Some(record),
            None => self.store().published_at(read_public_id(&named)?).await?,
        };
        let record = record.ok_or_else(|| Error::new(Code::NotFound, "no publication of this daemon has this id"))?;

        let closed = self.close(by, record.id, Closing::Withdraw(Some(reason))).await?;
        Ok(match closed.publication() {
            Some(publication) => TakenDown::Page(self.revoked(publication.public_id, &closed)),
            None => TakenDown::Preview(Discarded { preparation_id: closed.id, discarded: true }),
        })
    }

    /// Closes the unpublished previews of a token that is gone.
    pub async fn discard_all_of(self: &Arc<Self>, owner: CallerId) -> Result<()> {
        let is_its_preview = |record: &Record| record.caller == owner && record.publication().is_none();
        let ending = self.store().ending_by(Instant::from_millis(u64::MAX));
        let previews = ending.collect(|record| is_its_preview(&record).then_some(record.id)).await?;
        self.close_all(Author::DAEMON, previews, |_| Closing::Discard).await
    }

    /// Records an end that time has brought before anyone is told of it, so that no clock can take it back. If that
    /// fails, the record is given as it was, which time still closes.
    pub(super) async fn settle(self: &Arc<Self>, record: Record, now: Instant) -> Record {
        if decide::overdue(&record, now).is_none() {
            return record;
        }
        self.close(Author::DAEMON, record.id, Closing::Overdue).await.unwrap_or(record)
    }

    /// Appends the event that closes a record, erases its content, and gives the record as it then is. It finishes
    /// even if the caller leaves, and a repeat finishes an erasure that failed.
    pub(super) async fn close(self: &Arc<Self>, by: Author, id: PreparationId, closing: Closing) -> Result<Record> {
        let publications = self.clone();
        detached(async move { publications.close_and_erase(by, id, closing).await }).await
    }

    /// The same for many. All are closed before any is erased, and one that cannot be closed in this way is passed over.
    pub(super) async fn close_all(
        self: &Arc<Self>,
        by: Author,
        ids: Vec<PreparationId>,
        closing: impl Fn(&Record) -> Closing + Send + Sync + 'static,
    ) -> Result<()> {
        let publications = self.clone();
        let work = async move {
            let mut closed = Vec::new();
            for some in ids.chunks(CLOSED_AT_A_TIME) {
                closed.extend(publications.close_some(by, some, &closing).await?);
            }
            for some in closed.chunks(CLOSED_AT_A_TIME) {
                publications.erase(some).await?;
            }
            Ok(())
        };
        detached(work).await.map_err(Error::of_unknown_effect)
    }

    /// Appends the events that close these records, and gives the ids of those that are closed now.
    async fn close_some(
        &self,
        by: Author,
        ids: &[PreparationId],
        closing: impl Fn(&Record) -> Closing,
    ) -> Result<Vec<PreparationId>> {
        let _growing = self.log.tree.read().await;
        for _ in 0..ATTEMPTS {
            let records = self.records_of(ids).await?;
            let now = self.now();
            let changes: Vec<_> = records.iter().filter_map(|it| decide::close(it, closing(it), now).ok()?).collect();
            if changes.is_empty() {
                return Ok(records.iter().filter(|record| record.is_closed()).map(|record| record.id).collect());
            }
            self.log.record_all(by, changes).await?;
        }
        Err(Error::conflict())
    }

    async fn close_and_erase(&self, by: Author, id: PreparationId, closing: Closing) -> Result<Record> {
        let _growing = self.log.tree.read().await;
        let mut has_written = false;
        for _ in 0..ATTEMPTS {
            let report = move |failure: storage::Error| match has_written {
                true => Error::from(failure).of_unknown_effect(),
                false => Error::from(failure),
            };
            let record = self.store().record(id).await.map_err(report)?.ok_or_else(no_publication)?;
            if let Some(change) = decide::close(&record, closing, self.now())? {
                has_written |= appended(self.log.record(by, change).await)?;
                continue;
            }

            if record.is_closed() {
                self.erase(&[id]).await.map_err(report)?;
            }
            return Ok(record);
        }
        Err(Error::conflict())
    }

    pub(super) async fn erase(&self, ids: &[PreparationId]) -> storage::Result<()> {
        for &id in ids {
            self.pages.forget(id);
        }
        self.store().erase(ids).await
    }

    /// Whether this is the page's revoke secret.
    ///
    /// After a restore without the key file, the log knows the secret that was handed out by its hash.
    async fn is_withdrawn_by(&self, record: &Record, secret: &Secret) -> Result<bool> {
        let Some(publication) = record.publication() else { return Ok(false) };
        Ok(self.keyring.revoke_secret(publication).await?.matches(secret)
            || self.store().kept_secret(secret.hash()).await? == Some(record.id))
    }

    /// The record that a preparation's id or a preview's link names.
    async fn preparation_named(&self, named: &str) -> storage::Result<Option<Record>> {
        if let Ok(id) = named.trim().parse() {
            return self.store().record(id).await;
        }
        match Address::preview_token(named) {
            Some(token) => self.store().previewed_by(Digest::of(token)).await,
            None => Ok(None),
        }
    }

    fn revoked(&self, public_id: PublicId, record: &Record) -> Revoked {
        let state = decide::state(record, self.now());
        Revoked { public_id, revoked: matches!(state, State::Revoked | State::Expired), state, dry_run: false }
    }
}

pub(super) fn check_reason(reason: Reason) -> Result<()> {
    if reason == Reason::RevokedBeforeRestore {
        return Err(Error::invalid("only a release after a restore gives this reason").at("reason"));
    }
    Ok(())
}

fn no_publication() -> Error {
    Error::new(Code::NotFound, "no publication has this id and this secret")
}
