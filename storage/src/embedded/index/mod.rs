//! The index: a snapshot of its rows, and over that what has changed since.
//!
//! The changes are in sled while it works, and in memory while it does not. sled does not survive a power cut or a full
//! disk, so it is never opened twice: a start takes the snapshot, and replays the few events after it.

mod snapshot;
mod table;
mod upkeep;

use std::fs::Permissions;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use futures_util::FutureExt;
use tempfile::TempDir;

pub use self::snapshot::Snapshot;
use self::table::Entries;
pub use self::upkeep::Upkeep;
use super::{Disk, Reader};
use crate::projection::{self, Base, Writes};
use crate::rows::{Key, REGISTRY_VERSION, Row};
use crate::{Error, Event, Result};

/// A snapshot is brought up to date once this many events have come after it.
pub const SNAPSHOT_EVERY: u64 = 4096;

/// sled counts pages by their size on disk, and uses several times this.
const CACHE_BYTES: u64 = 8 << 20;

/// The default one is not built, and answers nothing.
#[derive(Default)]
pub struct Index {
    snapshot: Snapshot,
    changes: Changes,
    /// How many events it reflects.
    events: u64,
}

/// In sled, an empty value stands for a deleted row. No row's value is empty.
#[derive(Default)]
enum Changes {
    Sled {
        db: sled::Db,
        _folder: TempDir,
    },
    Memory(Writes),
    /// It lags behind the log, so it must answer nothing.
    #[default]
    Stale,
}

impl Index {
    pub fn in_memory(snapshot: Snapshot) -> Self {
        Self { events: snapshot.events(), snapshot, changes: Changes::Memory(Writes::new()) }
    }

    /// sled gets a folder of its own inside `folder`, which goes with the index.
    pub fn on_disk(snapshot: Snapshot, folder: &Path) -> Result<Self> {
        // It lists pages' ids, and sled would make it readable by all.
        let private = Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("sled.").permissions(private).tempdir_in(folder)?;
        let db = sled::Config::new().path(folder.path()).cache_capacity(CACHE_BYTES).flush_every_ms(None).open()?;
        // Nearly every call reads this row. Among the changes, it is found without reading a block of each layer.
        if let Some(version) = snapshot.get(REGISTRY_VERSION)? {
            db.insert(REGISTRY_VERSION, version)?;
        }
        Ok(Self { events: snapshot.events(), snapshot, changes: Changes::Sled { db, _folder: folder } })
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(self.changes, Changes::Memory(_))
    }

    /// How many events have come after its snapshot.
    pub fn unsaved(&self) -> u64 {
        self.events - self.snapshot.events()
    }

    /// Takes it to the log's end.
    pub fn catch_up(&mut self, log: &Reader) -> Result<()> {
        loop {
            let events = log.read(self.events, 1024)?;
            if events.is_empty() {
                return Ok(());
            }
            self.replay(events)?;
        }
    }

    /// Applies the events that come next in the log.
    pub fn replay(&mut self, events: Vec<Event>) -> Result<()> {
        let count = events.len();
        let writes = ready(projection::replay(self, events))?;
        self.write(writes, count)
    }

    /// Applies what so many events have changed. Readers are locked out meanwhile, and a failure discards the index, so
    /// the writes need no batch of sled's.
    pub fn write(&mut self, writes: Writes, events: usize) -> Result<()> {
        match &mut self.changes {
            Changes::Sled { db, .. } => {
                for (key, value) in writes {
                    db.insert(key, value.unwrap_or_default())?;
                }
            }
            Changes::Memory(changes) => changes.extend(writes),
            Changes::Stale => return Err(stale()),
        }
        self.events += events as u64;
        Ok(())
    }

    /// A snapshot of all its rows, whose files take the place of its own snapshot's. `last` is its last event.
    pub fn save(&self, disk: &Disk, folder: &Path, last: &Event) -> Result<Snapshot> {
        let mut snapshot = self.snapshot.clone();
        snapshot.extend(disk, folder, self.changes_from(Key::new()), last, self.events)?;
        Ok(snapshot)
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        let changed = match &self.changes {
            Changes::Sled { db, .. } => db.get(key)?.map(|value| unless_deleted(&value)),
            Changes::Memory(changes) => changes.get(key).cloned(),
            Changes::Stale => return Err(stale()),
        };
        changed.map_or_else(|| self.snapshot.get(key), Ok)
    }

    pub fn scan(&self, keys: Range<Key>, limit: usize) -> Result<Vec<Row>> {
        self.rows(keys).take(limit).collect()
    }

    pub fn rows(&self, Range { start, end }: Range<Key>) -> impl Iterator<Item = Result<Row>> + Send + '_ {
        let entries = self.snapshot.under(self.changes_from(start.clone()), &start);
        let in_range = entries.take_while(move |entry| !entry.as_ref().is_ok_and(|(key, _)| *key >= end));
        in_range.filter_map(|entry| entry.map(|(key, value)| Some((key, value?))).transpose())
    }

    fn changes_from(&self, first: Key) -> Entries<'_> {
        match &self.changes {
            Changes::Sled { db, .. } => Box::new(db.range(first..).map(|entry| {
                let (key, value) = entry?;
                Ok((key.to_vec(), unless_deleted(&value)))
            })),
            Changes::Memory(changes) => {
                Box::new(changes.range(first..).map(|(key, value)| Ok((key.clone(), value.clone()))))
            }
            Changes::Stale => Box::new([Err(stale())].into_iter()),
        }
    }
}

impl Base for Index {
    async fn row(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        self.get(key)
    }
}

/// Finishes a projection over an index, whose reads never wait.
pub fn ready<T>(work: impl Future<Output = T>) -> T {
    work.now_or_never().expect("an embedded index never suspends")
}

fn unless_deleted(value: &[u8]) -> Option<Vec<u8>> {
    (!value.is_empty()).then(|| value.to_vec())
}

fn stale() -> Error {
    Error::Unavailable("the index is not built".into())
}

impl From<sled::Error> for Error {
    fn from(error: sled::Error) -> Self {
        Self::Unavailable(format!("the index failed: {error}"))
    }
}
