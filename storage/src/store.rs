//! Typed reads and writes over a back end.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, RwLock};

use answerd_document::tlog::{Leaf, Node, ProofPlan};
use answerd_document::{Digest, FileList, Instant, json};
use serde::de::DeserializeOwned;

use crate::backend::Blob;
use crate::codec::decode;
use crate::rows::{self, Key, Row};
use crate::{
    Blobs, CallerId, Error, Event, Guard, Head, Ledger, PreparationId, PublicId, Record, Registry, Result, Usage,
};

/// No content has this hash, so the name is free for the mark.
pub(crate) const COPY_MARK: Digest = Digest([0; 32]);

pub struct Store {
    pub(crate) ledger: Arc<dyn Ledger>,
    pub(crate) blobs: Arc<dyn Blobs>,
    registry: RwLock<Arc<Registry>>,
    /// Whether a crash or a failure may have left a body that no open record names.
    pub(crate) untidy: AtomicBool,
}

impl Store {
    pub fn new(ledger: Arc<dyn Ledger>, blobs: Arc<dyn Blobs>) -> Self {
        Self { ledger, blobs, registry: RwLock::default(), untidy: AtomicBool::new(true) }
    }

    pub fn ledger(&self) -> &dyn Ledger {
        &*self.ledger
    }

    /// Returns once the event is durable.
    pub async fn append(&self, event: Event, guard: Guard) -> Result<()> {
        let appended = self.ledger.append(vec![(event, guard)]).await;
        self.note(appended)?.pop().expect("one verdict for each event")
    }

    /// Appends many events for the cost of one, and tells of each whether it followed from the state.
    pub async fn append_all(&self, events: impl IntoIterator<Item = Event>) -> Result<Vec<bool>> {
        self.append_all_if(Guard::default(), events).await
    }

    /// The same, with one guard for each of them.
    pub async fn append_all_if(&self, guard: Guard, events: impl IntoIterator<Item = Event>) -> Result<Vec<bool>> {
        let appended = self.ledger.append(events.into_iter().map(|event| (event, guard)).collect()).await;
        let follows = |verdict| match verdict {
            Ok(()) => Ok(true),
            Err(Error::Conflict) => Ok(false),
            Err(failure) => Err(failure),
        };
        self.note(appended)?.into_iter().map(follows).collect()
    }

    pub async fn head(&self) -> Result<Head> {
        Ok(self.get(rows::HEAD).await?.unwrap_or_default())
    }

    /// The time of the log's last event.
    pub async fn last_written(&self) -> Result<Option<Instant>> {
        let Some(last) = self.head().await?.events.checked_sub(1) else { return Ok(None) };
        Ok(self.ledger.events(last, 1).await?.first().map(|event| event.at))
    }

    /// Current on every call, also when another replica changed it.
    pub async fn registry(&self) -> Result<Arc<Registry>> {
        let version: u64 = self.get(rows::REGISTRY_VERSION).await?.unwrap_or(0);
        let known = self.registry.read().expect("not poisoned").clone();
        if known.version == version {
            return Ok(known);
        }
        let registry: Arc<Registry> = Arc::new(self.get(rows::REGISTRY).await?.unwrap_or_default());
        let mut last = self.registry.write().expect("not poisoned");
        // Another call may have read a later one meanwhile.
        if last.version == known.version || last.version < registry.version {
            *last = registry.clone();
        }
        Ok(registry)
    }

    /// As [`registry`](Self::registry) last gave it, at no cost. Another replica may have changed it since.
    pub fn last_registry(&self) -> Arc<Registry> {
        self.registry.read().expect("not poisoned").clone()
    }

    pub async fn record(&self, id: PreparationId) -> Result<Option<Record>> {
        self.get(&rows::record(id)).await
    }

    /// In the order of the ids.
    pub async fn records(&self, ids: &[PreparationId]) -> Result<Vec<Option<Record>>> {
        let keys: Vec<_> = ids.iter().copied().map(rows::record).collect();
        self.ledger.get_many(&keys).await?.iter().map(|row| row.as_deref().map(decode).transpose()).collect()
    }

    pub async fn published_at(&self, public_id: PublicId) -> Result<Option<Record>> {
        self.follow(&rows::address(public_id)).await
    }

    pub async fn published_at_hash(&self, public_id_hash: Digest) -> Result<Option<Record>> {
        self.follow(&rows::signed_address(public_id_hash)).await
    }

    pub async fn previewed_by(&self, token_hash: Digest) -> Result<Option<Record>> {
        self.follow(&rows::preview(token_hash)).await
    }

    /// A page of a caller's publications, newest first, and how many there are in all.
    pub async fn publications(&self, caller: CallerId, offset: u64, limit: u64) -> Result<(Vec<Record>, u64)> {
        let total = self.usage(caller).await?.publications;
        let end = total.saturating_sub(offset);
        let mut page = self
            .members(rows::listed(caller, end.saturating_sub(limit))..rows::listed(caller, end), usize::MAX)
            .await?;
        page.reverse();
        Ok((page, total))
    }

    pub async fn usage(&self, caller: CallerId) -> Result<Usage> {
        Ok(self.get(&rows::usage(caller)).await?.unwrap_or_default())
    }

    /// Records whose deadline has passed and whose end is not yet recorded, oldest first.
    pub async fn due(&self, now: Instant, limit: usize) -> Result<Vec<Record>> {
        self.members(rows::due_by(now), limit).await
    }

    pub async fn is_denied(&self, id: PreparationId) -> Result<bool> {
        Ok(self.ledger.get(&rows::member(rows::DENIED, id)).await?.is_some())
    }

    /// Whether this sign-in link was used, or this session ended.
    pub async fn is_spent(&self, pass: [u8; 16]) -> Result<bool> {
        Ok(self.ledger.get(&rows::spent(pass)).await?.is_some())
    }

    /// The document that a revoke secret with this hash was kept for, across a restore.
    pub async fn kept_secret(&self, hash: Digest) -> Result<Option<PreparationId>> {
        self.get(&rows::kept_secret(hash)).await
    }

    pub async fn held(&self, limit: usize) -> Result<Vec<Record>> {
        self.members(rows::all(rows::HELD), limit).await
    }

    pub async fn hashes(&self, nodes: &[Node]) -> Result<Vec<Digest>> {
        self.get_all(nodes.iter().copied().map(rows::node).collect()).await
    }

    pub async fn leaves(&self, indexes: Range<u64>) -> Result<Vec<Leaf>> {
        self.get_all(indexes.map(rows::leaf).collect()).await
    }

    pub async fn prove(&self, plan: ProofPlan) -> Result<Vec<Digest>> {
        Ok(plan.finish(&self.hashes(&plan.nodes()).await?))
    }

    /// Hold [`Ledger::lock_artifacts`] from here until the event that names the artifact is appended.
    pub async fn put_artifact(&self, bytes: &[u8]) -> Result<Digest> {
        let hash = Digest::of(bytes);
        self.blobs.put_artifact(hash, bytes.to_vec()).await.map(|()| hash)
    }

    /// Stores a package's files and their list, whose hash it gives.
    pub async fn put_package(&self, files: &BTreeMap<String, Arc<[u8]>>) -> Result<Digest> {
        let mut list = FileList::default();
        for (path, bytes) in files {
            list.0.insert(path.clone(), self.put_artifact(bytes).await?);
        }
        self.put_artifact(&json::write(&list)).await
    }

    pub async fn artifact(&self, hash: Digest) -> Result<Vec<u8>> {
        read_artifact(&*self.blobs, hash).await
    }

    pub async fn package(&self, hash: Digest) -> Result<BTreeMap<String, Arc<[u8]>>> {
        let mut files = BTreeMap::new();
        for (path, file) in read_file_list(&*self.blobs, hash).await?.0 {
            files.insert(path, self.artifact(file).await?.into());
        }
        Ok(files)
    }

    /// Tries the log and the files as a prepare would, and leaves nothing behind.
    pub async fn check_writable(&self) -> Result<()> {
        self.ledger.check_writable().await?;
        // Random bytes, so that it is nobody's artifact and two replicas do not meet.
        let probe = self.put_artifact(&crate::random::<32>()).await?;
        self.blobs.delete(vec![Blob::Artifact(probe)]).await
    }

    /// Whether this is a backup, a copy that was cut short, or a store that has moved. Serving it could fork the log.
    pub async fn is_copy(&self) -> Result<bool> {
        Ok(self.blobs.get(Blob::Artifact(COPY_MARK)).await?.is_some())
    }

    pub async fn mark_as_copy(&self, is_copy: bool) -> Result<()> {
        match is_copy {
            true => {
                self.blobs
                    .put_artifact(COPY_MARK, b"This store is a copy. answerd refuses to serve it.\n".to_vec())
                    .await
            }
            false => self.blobs.delete(vec![Blob::Artifact(COPY_MARK)]).await,
        }
    }

    async fn follow(&self, key: &[u8]) -> Result<Option<Record>> {
        match self.get(key).await? {
            Some(id) => self.record(id).await,
            None => Ok(None),
        }
    }

    async fn members(&self, keys: Range<Key>, limit: usize) -> Result<Vec<Record>> {
        self.records_of(&self.ledger.scan(keys, limit).await?).await
    }

    /// The records whose ids these rows hold.
    pub(crate) async fn records_of(&self, members: &[Row]) -> Result<Vec<Record>> {
        self.get_all(members.iter().map(|(_, id)| decode(id).map(rows::record)).collect::<Result<_>>()?).await
    }

    pub(crate) async fn get<T: DeserializeOwned>(&self, key: &[u8]) -> Result<Option<T>> {
        self.ledger.get(key).await?.as_deref().map(decode).transpose()
    }

    async fn get_all<T: DeserializeOwned>(&self, keys: Vec<Key>) -> Result<Vec<T>> {
        let present =
            |row: Option<Vec<u8>>| decode(&row.ok_or_else(|| Error::Damaged("the index lacks a row".into()))?);
        self.ledger.get_many(&keys).await?.into_iter().map(present).collect()
    }

    pub(crate) fn note<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.inspect_err(|_| self.untidy.store(true, Ordering::Relaxed))
    }
}

pub(crate) async fn read_artifact(blobs: &dyn Blobs, hash: Digest) -> Result<Vec<u8>> {
    let artifact = blobs.get(Blob::Artifact(hash)).await?.filter(|bytes| Digest::of(bytes) == hash);
    artifact.ok_or_else(|| Error::Damaged(format!("the artifact {} is missing or damaged", hash.hex())))
}

pub(crate) async fn read_file_list(blobs: &dyn Blobs, hash: Digest) -> Result<FileList> {
    let list = json::read(&read_artifact(blobs, hash).await?);
    list.map_err(|_| Error::Damaged(format!("the artifact {} is not a file list", hash.hex())))
}
