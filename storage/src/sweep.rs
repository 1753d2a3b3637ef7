//! Dropping the bodies and artifacts that nothing open names.

use std::collections::HashSet;
use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime};

use answerd_document::Digest;
use futures_util::TryStreamExt;

use crate::backend::{ANY_BODY, ARTIFACTS, BODIES, Blob, InFlight};
use crate::rows::{self, Key};
use crate::store::{COPY_MARK, read_file_list};
use crate::{Error, Pins, Record, Registry, Result, Store};

const AT_A_TIME: usize = 1024;
/// For this long after an upgrade, replicas that keep no list of what is in flight may still be running.
const UPGRADE_TIME: Duration = Duration::from_secs(7 * 24 * 3600);

/// One search for stray bodies.
struct Search {
    settled: SystemTime,
    dropped: usize,
    /// Whether any was too young to judge.
    is_undecided: bool,
}

impl Search {
    fn new(settled: SystemTime) -> Self {
        Self { settled, dropped: 0, is_undecided: false }
    }

    fn is_stray(&mut self, record: Option<Record>, written: SystemTime) -> bool {
        self.is_undecided |= record.is_none() && written >= self.settled;
        record.map_or(written < self.settled, |record| record.is_closed())
    }
}

impl Store {
    /// Whether this process has reason to think that [`tidy`](Self::tidy) would find something.
    pub fn is_untidy(&self) -> bool {
        self.untidy.load(Ordering::Relaxed)
    }

    /// Finishes interrupted erasures, and drops bodies that no event names and that were written before `settled`.
    /// No write that began before `settled` may still be under way. It gives how many blobs it dropped.
    pub async fn tidy(&self, settled: SystemTime) -> Result<usize> {
        self.untidy.store(false, Ordering::Relaxed);
        let search = self.note(self.search(settled).await)?;
        self.untidy.fetch_or(search.is_undecided, Ordering::Relaxed);
        Ok(search.dropped)
    }

    /// Erases what is left of closed records, whichever process closed them.
    pub async fn finish_erasures(&self) -> Result<()> {
        self.note(self.search(SystemTime::UNIX_EPOCH).await).map(drop)
    }

    /// Deletes all bodies, for a store that has moved.
    pub async fn erase_every_body(&self) -> Result<()> {
        self.blobs.delete(self.blobs.list(BODIES).map_ok(|(blob, _)| blob).try_collect().await?).await
    }

    /// For a copy, to which nothing else writes: leaves it only the content that is open in it.
    pub(crate) async fn prune(&self) -> Result<()> {
        self.search_every_body(&mut Search::new(SystemTime::now() + UPGRADE_TIME)).await?;
        if let Some(in_flight) = self.ledger.in_flight() {
            let ids: Vec<_> = in_flight.list().await?.into_iter().map(|(id, _)| id).collect();
            for some in ids.chunks(AT_A_TIME) {
                in_flight.remove(some).await?;
            }
        }
        match self.drop_unused_artifacts().await {
            // The copy has listed what is missing.
            Ok(_) | Err(Error::Damaged(_)) => Ok(()),
            Err(failure) => Err(failure),
        }
    }

    async fn search(&self, settled: SystemTime) -> Result<Search> {
        // An append of unknown outcome may yet name a body, until a later one succeeds.
        let is_in_doubt = self.ledger.append(Vec::new()).await.is_err();
        let mut search = Search::new(if is_in_doubt { SystemTime::UNIX_EPOCH } else { settled });
        match self.ledger.in_flight() {
            Some(in_flight) => self.search_in_flight(in_flight, &mut search).await?,
            None => self.search_every_body(&mut search).await?,
        }
        Ok(search)
    }

    async fn search_in_flight(&self, in_flight: &dyn InFlight, search: &mut Search) -> Result<()> {
        let mut listed = in_flight.list().await?;
        if let Some(index) = listed.iter().position(|(id, _)| *id == ANY_BODY) {
            let (_, upgraded) = listed.swap_remove(index);
            self.search_every_body(search).await?;
            if upgraded + UPGRADE_TIME < search.settled {
                in_flight.remove(&[ANY_BODY]).await?;
            }
        }

        for some in listed.chunks(AT_A_TIME) {
            let ids: Vec<_> = some.iter().map(|(id, _)| *id).collect();
            let records = self.records(&ids).await?;
            let mut stray = Vec::new();
            for (record, &(id, since)) in records.into_iter().zip(some) {
                if search.is_stray(record, since) {
                    stray.push(id);
                }
            }
            search.dropped += self.erase_and_count(&stray).await?;
        }
        Ok(())
    }

    async fn search_every_body(&self, search: &mut Search) -> Result<()> {
        let mut listed = self.blobs.list(BODIES);
        let mut stray = Vec::new();
        while let Some((blob, written)) = listed.try_next().await? {
            let id = match blob {
                Blob::Body(id) => Some(id),
                Blob::Repeat(key) => self.repeat_of(key).await?,
                Blob::Artifact(_) => continue,
            };
            let record = match id {
                Some(id) => self.record(id).await?,
                None => None,
            };
            if search.is_stray(record, written) {
                stray.push(blob);
            }
        }
        search.dropped += stray.len();
        self.blobs.delete(stray).await
    }

    /// Drops the artifacts that are neither installed nor named by an open document.
    pub async fn drop_unused_artifacts(&self) -> Result<usize> {
        let lock = self.ledger.lock_artifacts().await?;
        // In this order: a document can only pin what is installed, so nothing slips between the two reads.
        let registry = self.registry().await?;
        let mut keys = Vec::new();
        for kind in [rows::PINNED_PLUGINS, rows::PINNED_PACKAGES] {
            keys.extend(self.ledger.scan(rows::all(kind), usize::MAX).await?.into_iter().map(|(key, _)| key));
        }

        let roots = roots(&registry, &keys);
        let mut used: HashSet<_> = roots.plugins.into_iter().chain([COPY_MARK]).collect();
        for package in roots.packages {
            used.insert(package);
            used.extend(read_file_list(&*self.blobs, package).await?.0.into_values());
        }

        let stored: Vec<_> = self.blobs.list(ARTIFACTS).map_ok(|(blob, _)| blob).try_collect().await?;
        let unused: Vec<_> =
            stored.into_iter().filter(|blob| matches!(blob, Blob::Artifact(hash) if !used.contains(hash))).collect();
        let dropped = unused.len();
        lock.confirm().await?;
        self.blobs.delete(unused).await.map(|()| dropped)
    }
}

/// What is installed, and what the pin rows among `keys` name.
pub(crate) fn roots<'a>(registry: &Registry, keys: impl IntoIterator<Item = &'a Key>) -> Pins {
    let mut plugins: Vec<_> = registry.plugins.iter().map(|plugin| plugin.hash).collect();
    let mut packages: Vec<_> = registry.packages.iter().map(|package| package.hash).collect();
    for key in keys {
        let hash = key.last_chunk().copied().map(Digest);
        match key[0] {
            rows::PINNED_PLUGINS => plugins.extend(hash),
            rows::PINNED_PACKAGES => packages.extend(hash),
            _ => {}
        }
    }
    for hashes in [&mut plugins, &mut packages] {
        hashes.sort();
        hashes.dedup();
    }
    Pins { plugins, packages }
}
