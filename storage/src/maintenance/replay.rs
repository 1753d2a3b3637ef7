//! An index that is built from the log alone. A large one is in a temporary folder, so that its memory is bounded.

use std::ops::Range;

use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::CHUNK;
use crate::codec::decode;
use crate::embedded::Disk;
use crate::embedded::index::{Index, SNAPSHOT_EVERY, Snapshot};
use crate::rows::{self, Key, Row};
use crate::{Event, Events, PreparationId, Record, Registry, Result};

pub struct Replay {
    pub events: u64,
    index: Index,
    folder: Option<TempDir>,
}

impl Default for Replay {
    fn default() -> Self {
        Self { events: 0, index: Index::in_memory(Snapshot::default()), folder: None }
    }
}

impl Replay {
    /// Shows `note` each new event, and gives whether there was any.
    pub async fn advance(&mut self, log: &dyn Events, until: u64, mut note: impl FnMut(&Event)) -> Result<bool> {
        let before = self.events;
        loop {
            let events = log.events(self.events, (until - self.events).min(CHUNK as u64) as usize).await?;
            events.iter().for_each(&mut note);
            let count = events.len();
            self.events += count as u64;

            let last = events.last().cloned();
            self.index.replay(events)?;
            if let Some(last) = last.filter(|_| self.index.unsaved() >= 2 * SNAPSHOT_EVERY) {
                self.move_to_disk(&last)?;
            }
            if count < CHUNK {
                return Ok(self.events > before);
            }
        }
    }

    pub fn registry(&self) -> Result<Registry> {
        Ok(self.row(rows::REGISTRY)?.unwrap_or_default())
    }

    pub fn record(&self, id: PreparationId) -> Result<Option<Record>> {
        self.row(&rows::record(id))
    }

    pub fn open_records(&self) -> impl Iterator<Item = Result<Record>> {
        let records = self.rows(rows::all(rows::RECORDS)).map(|row| decode::<Record>(&row?.1));
        records.filter(|record| !record.as_ref().is_ok_and(Record::is_closed))
    }

    pub fn rows(&self, keys: Range<Key>) -> impl Iterator<Item = Result<Row>> {
        self.index.rows(keys)
    }

    pub fn row<T: DeserializeOwned>(&self, key: &[u8]) -> Result<Option<T>> {
        self.index.get(key)?.as_deref().map(decode).transpose()
    }

    fn move_to_disk(&mut self, last: &Event) -> Result<()> {
        let folder = self.folder.take().map_or_else(TempDir::new, Ok)?;
        let snapshot = self.index.save(&Disk::default(), self.folder.insert(folder).path(), last)?;
        self.index = Index::in_memory(snapshot);
        Ok(())
    }
}
