//! Keeping a store's snapshot close behind its log.

use std::path::{Path, PathBuf};

use super::{Index, SNAPSHOT_EVERY, Snapshot};
use crate::embedded::{Disk, Reader};
use crate::{Error, Result};

pub struct Upkeep {
    disk: Disk,
    folder: PathBuf,
    log: Reader,
    snapshot: Snapshot,
}

impl Upkeep {
    pub fn new(disk: &Disk, folder: &Path, log: &Reader) -> Self {
        Self { disk: disk.clone(), folder: folder.to_owned(), log: log.clone(), snapshot: Snapshot::default() }
    }

    /// Takes up what an earlier run left, and gives how many events that covers.
    pub fn resume(&mut self) -> Result<u64> {
        self.disk.create_folder(&self.folder)?;
        self.snapshot = Snapshot::open(&self.disk, &self.folder, &self.log)?;
        Ok(self.snapshot.events())
    }

    /// An index of the whole log, with at most `slack` events after its snapshot when this began.
    pub fn fresh_index(&mut self, slack: u64) -> Result<Index> {
        self.save(slack)?;
        let mut index = Index::on_disk(self.snapshot.clone(), &self.folder)?;
        index.catch_up(&self.log)?;
        Ok(index)
    }

    /// Extends the snapshot until at most `slack` events come after it.
    pub fn save(&mut self, slack: u64) -> Result<()> {
        self.extend(slack).inspect_err(|failure| match failure {
            // The log does not follow from it.
            Error::Damaged(_) => self.snapshot.discard(&self.disk),
            _ => self.discard_if_damaged(),
        })
    }

    /// Reads all of the snapshot.
    pub fn discard_if_damaged(&mut self) {
        if self.snapshot.under(Box::new(std::iter::empty()), &[]).any(|entry| entry.is_err()) {
            self.snapshot.discard(&self.disk);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.snapshot.events() == 0
    }

    /// Whether the disk could take the whole index again, and still have room for events.
    pub fn has_room(&self) -> bool {
        let free = rustix::fs::statvfs(self.folder.parent().unwrap_or(&self.folder));
        free.is_ok_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) > 8 * self.log.bytes() + (8 << 20))
    }

    fn extend(&mut self, slack: u64) -> Result<()> {
        loop {
            let events = self.log.read(self.snapshot.events(), SNAPSHOT_EVERY as usize)?;
            let Some(last) = events.last().filter(|_| events.len() as u64 > slack).cloned() else { return Ok(()) };
            if self.is_empty() {
                self.disk.create_folder(&self.folder)?;
            }

            let mut index = Index::in_memory(self.snapshot.clone());
            index.replay(events)?;
            self.snapshot = index.save(&self.disk, &self.folder, &last)?;
        }
    }
}
