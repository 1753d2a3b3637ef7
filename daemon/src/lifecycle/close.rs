//! Discarding and revoking. The event closes every route at once; erasure follows it.

use std::sync::Arc;

use answerd_document::{Address, Digest, NoAddress, State};
use answerd_render::Words;
use answerd_storage::{Change, PreparationId, PublicId, Reason, Record, Scope};

use super::decide::{self, Phase};
use super::{ATTEMPTS, appended, no_preparation};
use crate::error::{Code, Error, Result};
use crate::gate::{Author, Caller};
use crate::keys::Secret;
use crate::service::{Service, now};

impl Service {
    /// `named` is the preparation's id or its preview's link. An admin may discard anyone's.
    pub async fn discard(self: &Arc<Self>, caller: &Caller, named: &str) -> Result<PreparationId> {
        let may_discard = |record: &Record| record.caller == caller.id || caller.scopes.contains(&Scope::Admin);
        let id = self.preparation_named(named).await?.filter(may_discard).ok_or_else(no_preparation)?.id;
        self.close(caller.author(), id, decide::discard).await.map(|_| id)
    }

    /// Gives the state that it leaves. A wrong secret and an unknown id look the same.
    pub async fn revoke(self: &Arc<Self>, id: &str, secret: &Secret, dry_run: bool) -> Result<(PublicId, State)> {
        let id = read_public_id(id)?;
        if !self.keys().revoke_secret(id).matches(&Secret::revoke_secret_in(&secret.0)) {
            return Err(unknown());
        }
        let record = self.store.published_at(id).await?.ok_or_else(unknown)?;
        Ok((id, if dry_run { state(&record) } else { self.withdraw(Author::DAEMON, record.id, None).await? }))
    }

    /// The operator's way to close anything, named by a page's or a preview's link or id. Gives the closed record.
    pub async fn take_down(self: &Arc<Self>, by: Author, named: &str, reason: Reason) -> Result<Record> {
        let record = match self.preparation_named(named).await? {
            Some(record) => Some(record),
            None => self.store.published_at(read_public_id(named)?).await?,
        };
        let id = record.ok_or_else(|| Error::new(Code::NotFound, "no publication of this daemon has this id"))?.id;

        // Its owner may publish it at this very moment.
        let close = move |record: &Record| match decide::phase(record, now()) {
            Phase::Prepared => decide::discard(record),
            Phase::Published => Ok(Some(Change::Revoked { id, reason: Some(reason) })),
            _ => Ok(decide::overdue(record, now())),
        };
        self.close(by, id, close).await
    }

    async fn preparation_named(&self, named: &str) -> Result<Option<Record>> {
        if let Ok(id) = named.trim().parse() {
            return Ok(self.store.record(id).await?);
        }
        let Some((_, rest)) = named.rsplit_once("/p/") else { return Ok(None) };
        let token = rest.split(|letter: char| !letter.is_ascii_hexdigit()).next().unwrap_or_default();
        Ok(self.store.previewed_by(Digest::of(token)).await?)
    }

    pub async fn withdraw(self: &Arc<Self>, by: Author, id: PreparationId, reason: Option<Reason>) -> Result<State> {
        let revoke = move |record: &Record| match decide::phase(record, now()) {
            Phase::Published => Ok(Some(Change::Revoked { id, reason })),
            _ => Ok(decide::overdue(record, now())),
        };
        Ok(state(&self.close(by, id, revoke).await?))
    }

    /// Appends what `decide` asks for, erases the content, and gives the closed record. It finishes even if the caller
    /// leaves, and a repeat finishes an erasure that failed.
    pub(super) async fn close(
        self: &Arc<Self>,
        by: Author,
        id: PreparationId,
        decide: impl Fn(&Record) -> Result<Option<Change>> + Send + 'static,
    ) -> Result<Record> {
        let service = self.clone();
        let work = async move {
            let _growing = service.locks.tree.read().await;
            let mut wrote = false;
            for _ in 0..ATTEMPTS {
                let unsure =
                    move |error| if wrote { Error::from(error).of_unknown_effect() } else { Error::from(error) };
                let record = service.store.record(id).await.map_err(unsure)?.ok_or_else(unknown)?;
                match decide(&record)? {
                    Some(change) => wrote |= appended(service.record(by, change).await)?,
                    None if record.closure.is_none() => return Ok(record),
                    None => {
                        service.pages.forget(id);
                        return service.store.erase(&[id]).await.map(|()| record).map_err(unsure);
                    }
                }
            }
            Err(Error::conflict())
        };
        tokio::spawn(work).await?
    }
}

/// Of a record that was published.
pub fn state(record: &Record) -> State {
    match decide::phase(record, now()) {
        Phase::Revoked => State::Revoked,
        Phase::Expired => State::Expired,
        _ => State::Published,
    }
}

/// People paste the page's whole address as often as its id.
pub fn read_public_id(text: &str) -> Result<PublicId> {
    let id =
        Address::read(text).and_then(|address| address.public_id.and_then(|id| id.parse().ok()).ok_or(NoAddress::None));
    id.map_err(|problem| Error::new(Code::NotFound, Words::english().no_address(problem)))
}

fn unknown() -> Error {
    Error::new(Code::NotFound, "no publication has this id and this secret")
}
