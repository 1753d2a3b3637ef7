//! Dropping the bodies and artifacts that nothing open names.

use std::collections::HashSet;
use std::sync::atomic::Ordering;
use std::time::SystemTime;

use answerd_document::Digest;

use crate::backend::{ARTIFACTS, BODIES, Blob};
use crate::rows::{self, Key};
use crate::store::{COPY_MARK, read_file_list};
use crate::{Pins, Record, Registry, Result, Store};

impl Store {
    /// Whether this process has reason to think that [`tidy`](Self::tidy) would find something.
    pub fn is_untidy(&self) -> bool {
        self.untidy.load(Ordering::Relaxed)
    }

    /// Finishes interrupted erasures, and drops bodies that no event names and that were written before `settled`.
    /// No write that began before `settled` may still be under way. It reads the name of every body.
    pub async fn tidy(&self, settled: SystemTime) -> Result<usize> {
        self.untidy.store(false, Ordering::Relaxed);
        let outcome = self.drop_stray_bodies(settled).await;
        if !matches!(outcome, Ok((_, false))) {
            self.untidy.store(true, Ordering::Relaxed);
        }
        outcome.map(|(dropped, _)| dropped)
    }

    /// Erases what is left of closed records, whichever process closed them. It reads the name of every body.
    pub async fn finish_erasures(&self) -> Result<()> {
        let listed = self.blobs.list(BODIES).await?.into_iter();
        let ids: Vec<_> =
            listed.filter_map(|(blob, _)| if let Blob::Body(id) = blob { Some(id) } else { None }).collect();
        for some in ids.chunks(1024) {
            let records = self.records(some).await?.into_iter().flatten();
            let closed: Vec<_> = records.filter(Record::is_closed).map(|record| record.id).collect();
            self.erase(&closed).await?;
        }
        Ok(())
    }

    /// Gives how many it dropped, and whether any was too young to judge.
    async fn drop_stray_bodies(&self, settled: SystemTime) -> Result<(usize, bool)> {
        let (mut stray, mut undecided) = (Vec::new(), false);
        // An append of unknown outcome may yet name a body, until a later one succeeds.
        let is_in_doubt = self.ledger.append(Vec::new()).await.is_err();
        for (blob, written) in self.blobs.list(BODIES).await? {
            let id = match blob {
                Blob::Body(id) => Some(id),
                Blob::Repeat(key) => self.repeat_of(key).await?,
                Blob::Artifact(_) => continue,
            };
            let record = match id {
                Some(id) => self.record(id).await?,
                None => None,
            };
            match record {
                Some(record) if !record.is_closed() => {}
                None if is_in_doubt || written >= settled => undecided = true,
                _ => stray.push(blob),
            }
        }
        let dropped = stray.len();
        self.blobs.delete(stray).await?;
        Ok((dropped, undecided))
    }

    /// Drops the artifacts that are neither installed nor named by an open document.
    pub async fn drop_unused_artifacts(&self) -> Result<usize> {
        let _lock = self.ledger.lock_artifacts().await?;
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
        let stored = self.blobs.list(ARTIFACTS).await?.into_iter().map(|(blob, _)| blob);
        let unused: Vec<_> =
            stored.filter(|blob| matches!(blob, Blob::Artifact(hash) if !used.contains(hash))).collect();
        let dropped = unused.len();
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
