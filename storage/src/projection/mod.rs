//! Folds events into rows, and refuses an event that does not follow from them.
//!
//! A record only moves forward, so this refusal is all the locking that concurrent writers need: of two events that
//! race, the second is a [`Conflict`](Error::Conflict).

mod signing;

use std::collections::{BTreeMap, HashMap};

use answerd_api::{Proposal, Purpose};
use answerd_document::Instant;
use answerd_document::tlog::{Leaf, LeafKind};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::signing::Signing;
use crate::codec::{decode, encode};
use crate::rows::{self, Key};
use crate::{
    Cause, Change, End, Error, Event, Guard, Head, Phase, Pins, PreparationId, Publication, Record, Registry, Result,
    Usage,
};

/// The rows as they were before a batch.
pub trait Base {
    fn row(&self, key: &[u8]) -> impl Future<Output = Result<Option<Vec<u8>>>> + Send;
}

/// `None` deletes a row.
pub type Writes = BTreeMap<Key, Option<Vec<u8>>>;

/// What a batch would change.
pub struct Staged {
    /// The number of the first accepted event.
    pub first: u64,
    pub accepted: Vec<Event>,
    /// One for each event offered.
    pub verdicts: Vec<Result<()>>,
    pub writes: Writes,
}

pub async fn stage(base: &(impl Base + Sync), offered: Vec<(Event, Guard)>) -> Result<Staged> {
    let mut batch = Batch { base, head: Head::default(), registry: None, read: HashMap::new(), writes: Writes::new() };
    batch.head = batch.get(rows::HEAD).await?.unwrap_or_default();
    let first = batch.head.events;

    let mut accepted = Vec::new();
    let mut verdicts = Vec::new();
    for (event, guard) in offered {
        match batch.apply(&event, guard).await {
            Ok(()) => {
                batch.head.events += 1;
                accepted.push(event);
                verdicts.push(Ok(()));
            }
            Err(refusal @ (Error::Conflict | Error::OverQuota | Error::TokenGone)) => verdicts.push(Err(refusal)),
            Err(failure) => return Err(failure),
        }
    }

    if !accepted.is_empty() {
        batch.writes.insert(rows::HEAD.to_vec(), Some(encode(&batch.head)));
    }
    Ok(Staged { first, accepted, verdicts, writes: batch.writes })
}

/// Stages events that a log already holds, where a refusal means that the log is not one that answerd wrote.
pub async fn replay(base: &(impl Base + Sync), events: Vec<Event>) -> Result<Writes> {
    let staged = stage(base, events.into_iter().map(|event| (event, Guard::default())).collect()).await?;
    match staged.verdicts.iter().position(Result::is_err) {
        None => Ok(staged.writes),
        Some(at) => {
            Err(Error::Damaged(format!("event {} does not follow from those before it", staged.first + at as u64)))
        }
    }
}

/// Every check comes before the first write, so a refused event leaves no trace.
struct Batch<'a, B> {
    base: &'a B,
    head: Head,
    registry: Option<Registry>,
    read: HashMap<Key, Option<Vec<u8>>>,
    writes: Writes,
}

impl<B: Base + Sync> Batch<'_, B> {
    async fn apply(&mut self, event: &Event, guard: Guard) -> Result<()> {
        if let Some(token) = guard.token
            && !self.registry().await?.tokens.contains_key(&token)
        {
            return Err(Error::TokenGone);
        }
        match event.change {
            Change::Captured { .. } => {}
            Change::Prepared { id, caller, preview, preview_until, document, size, ref pins } => {
                let record = Record {
                    id,
                    caller,
                    preview_until,
                    document,
                    size,
                    pins: pins.clone(),
                    requested: None,
                    approved: None,
                    denied: None,
                    phase: Phase::Prepared,
                };
                self.prepare(&record, guard.quota).await?;
                self.put(rows::preview(preview), &id);
            }
            Change::ApprovalRequested { id, options } => self.request(id, options.to_publish()).await?,
            Change::Proposed { id, proposal } => self.request(id, proposal).await?,
            Change::Approved { id, options, .. } => self.approve(id, options.to_publish()).await?,
            Change::ProposalApproved { id, proposal, .. } => self.approve(id, proposal).await?,
            Change::RenewalDenied { id, .. } => {
                let (record, _) = self.published(id).await?;
                let denied = Some(record.requested.ok_or(Error::Conflict)?);
                let record = self.stop_waiting(record);
                self.save(&Record { denied, ..record });
            }
            Change::Published { id, public_id, options, key, ref signature } => {
                self.publish(id, public_id, Signing { at: event.at, options, key, signature }).await?;
            }
            Change::Corrected { id, public_id, options, key, ref signature, supersedes } => {
                self.correct(supersedes, id, public_id, Signing { at: event.at, options, key, signature }).await?;
            }
            Change::Renewed { id, options, key, ref signature } => {
                self.renew(id, Signing { at: event.at, options, key, signature }).await?;
            }
            Change::Discarded { id } | Change::Lapsed { id } => {
                let record = self.unpublished(id).await?;
                self.close(record, Phase::Lapsed { at: event.at }).await?;
            }
            Change::Denied { id, .. } => {
                let record = self.unpublished(id).await?;
                self.put(rows::member(rows::DENIED, id), &id);
                self.close(record, Phase::Lapsed { at: event.at }).await?;
            }
            Change::LinkUsed { pass, .. } | Change::SignedOut { pass, .. } => {
                require(self.get::<Instant>(&rows::spent(pass)).await?.is_none())?;
                self.put(rows::spent(pass), &event.at);
            }
            Change::Revoked { id, reason } => self.end(id, Cause::Revoked(reason), event.at).await?,
            Change::Expired { id } => {
                // A renewal may have overtaken the sweep that found it due.
                let (record, publication) = self.published(id).await?;
                require(publication.renewed_at().is_none() || !record.is_open_at(event.at))?;
                self.end(id, Cause::Expired, event.at).await?;
            }
            Change::Held { id } => {
                let (record, publication) = self.published(id).await?;
                let record = self.stop_waiting(record);
                self.put(rows::member(rows::HELD, id), &id);
                self.save(&Record { phase: Phase::Held(publication), ..record });
            }
            Change::Released { id } => {
                let (record, publication) = self.published(id).await?;
                self.delete(rows::member(rows::HELD, id));
                self.save(&Record { phase: Phase::Published(publication), ..record });
            }
            Change::Vouched { by, ref checkpoint } => {
                let last = self.get(&rows::vouched_size(by)).await?.unwrap_or(1);
                require((last..=self.head.tree.size()).contains(&checkpoint.size))?;
                self.put(rows::vouched(by, checkpoint.size), checkpoint);
                self.put(rows::vouched_size(by), &checkpoint.size);
            }
            Change::RevokeSecretKept { id, hash } => self.put(rows::kept_secret(hash), &id),
            _ => {
                let leaves = self.head.tree.size();
                let registry = self.registry().await?.clone().after(event, leaves)?;
                self.put(rows::REGISTRY.to_vec(), &registry);
                self.put(rows::REGISTRY_VERSION.to_vec(), &registry.version);
                self.registry = Some(registry);
            }
        }
        Ok(())
    }

    async fn prepare(&mut self, record: &Record, quota: Option<u64>) -> Result<()> {
        require(self.get::<Record>(&rows::record(record.id)).await?.is_none())?;
        // What is no longer installed may be swept at any moment.
        let registry = self.registry().await?;
        require(record.pins.plugins.iter().chain(&record.pins.packages).all(|&hash| registry.is_installed(hash)))?;

        let mut usage = self.usage(record).await?;
        usage.bytes += record.size;
        if quota.is_some_and(|quota| usage.bytes > quota) {
            return Err(Error::OverQuota);
        }

        self.put(rows::usage(record.caller), &usage);
        self.count_pins(&record.pins, 1).await?;
        self.put(rows::due(record.preview_until, record.id), &record.id);
        self.save(record);
        Ok(())
    }

    async fn request(&mut self, id: PreparationId, proposal: Proposal) -> Result<()> {
        let record = self.open_to(id, proposal).await?;
        self.put(rows::member(rows::WAITING, id), &id);
        self.save(&Record { requested: Some(proposal), ..record });
        Ok(())
    }

    async fn approve(&mut self, id: PreparationId, proposal: Proposal) -> Result<()> {
        let record = self.open_to(id, proposal).await?;
        let record = self.stop_waiting(record);
        self.save(&Record { approved: Some(proposal), ..record });
        Ok(())
    }

    /// A record in the state that this proposal is about.
    async fn open_to(&mut self, id: PreparationId, proposal: Proposal) -> Result<Record> {
        let Purpose::Renew(statement) = proposal.purpose else { return self.unpublished(id).await };
        let (record, publication) = self.standing(id).await?;
        require(publication.statement == statement).map(|()| record)
    }

    async fn end(&mut self, id: PreparationId, cause: Cause, at: Instant) -> Result<()> {
        let (record, publication) = self.published(id).await?;
        let kind = match cause {
            Cause::Revoked(_) => LeafKind::Revoke,
            Cause::Expired => LeafKind::Expire,
        };
        let leaf = self.grow(Leaf { kind, statement: publication.statement, time: at });
        self.close(record, Phase::Ended(publication, End { cause, at, leaf })).await
    }

    /// Gives back what an open record holds: its share of the quota, its pins and its places in the queues.
    async fn close(&mut self, record: Record, phase: Phase) -> Result<()> {
        let usage = self.usage(&record).await?;
        self.put(rows::usage(record.caller), &Usage { bytes: usage.bytes - record.size, ..usage });
        self.count_pins(&record.pins, -1).await?;
        let record = self.leave_queues(record);
        self.save(&Record { phase, pins: Pins::default(), ..record });
        Ok(())
    }

    fn leave_queues(&mut self, record: Record) -> Record {
        if let Some(deadline) = record.deadline() {
            self.delete(rows::due(deadline, record.id));
        }
        if let Phase::Held(_) = record.phase {
            self.delete(rows::member(rows::HELD, record.id));
        }
        self.stop_waiting(record)
    }

    fn stop_waiting(&mut self, record: Record) -> Record {
        if record.requested.is_some() {
            self.delete(rows::member(rows::WAITING, record.id));
        }
        Record { requested: None, ..record }
    }

    /// Appends a leaf to the tree, and gives its index.
    fn grow(&mut self, leaf: Leaf) -> u64 {
        let index = self.head.tree.size();
        for (node, hash) in self.head.tree.push(&leaf.to_bytes()) {
            self.put(rows::node(node), &hash);
        }
        self.put(rows::leaf(index), &leaf);
        index
    }

    async fn count_pins(&mut self, pins: &Pins, change: i64) -> Result<()> {
        for (kind, hashes) in [(rows::PINNED_PLUGINS, &pins.plugins), (rows::PINNED_PACKAGES, &pins.packages)] {
            for &hash in hashes {
                let key = rows::pin(kind, hash);
                match self.get::<i64>(&key).await?.unwrap_or(0) + change {
                    0 => self.delete(key),
                    count => self.put(key, &count),
                }
            }
        }
        Ok(())
    }

    async fn unpublished(&mut self, id: PreparationId) -> Result<Record> {
        let record: Option<Record> = self.get(&rows::record(id)).await?;
        record.filter(|record| record.phase == Phase::Prepared).ok_or(Error::Conflict)
    }

    /// A publication that has not ended.
    async fn published(&mut self, id: PreparationId) -> Result<(Record, Publication)> {
        let record: Record = self.get(&rows::record(id)).await?.ok_or(Error::Conflict)?;
        match record.phase.clone() {
            Phase::Published(publication) | Phase::Held(publication) => Ok((record, publication)),
            _ => Err(Error::Conflict),
        }
    }

    /// A publication that has not ended, and is neither held nor corrected.
    async fn standing(&mut self, id: PreparationId) -> Result<(Record, Publication)> {
        let (record, publication) = self.published(id).await?;
        require(matches!(record.phase, Phase::Published(_)) && publication.history.correction.is_none())?;
        Ok((record, publication))
    }

    async fn usage(&mut self, record: &Record) -> Result<Usage> {
        Ok(self.get(&rows::usage(record.caller)).await?.unwrap_or_default())
    }

    async fn registry(&mut self) -> Result<&Registry> {
        let registry = match self.registry.take() {
            Some(registry) => registry,
            None => self.get(rows::REGISTRY).await?.unwrap_or_default(),
        };
        Ok(self.registry.insert(registry))
    }

    async fn get<T: DeserializeOwned>(&mut self, key: &[u8]) -> Result<Option<T>> {
        if !self.writes.contains_key(key) && !self.read.contains_key(key) {
            self.read.insert(key.to_vec(), self.base.row(key).await?);
        }
        self.writes.get(key).or(self.read.get(key)).and_then(Option::as_deref).map(decode).transpose()
    }

    fn save(&mut self, record: &Record) {
        self.put(rows::record(record.id), record);
    }

    fn put(&mut self, key: Key, value: &impl Serialize) {
        self.writes.insert(key, Some(encode(value)));
    }

    fn delete(&mut self, key: Key) {
        self.writes.insert(key, None);
    }
}

fn require(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Conflict) }
}
