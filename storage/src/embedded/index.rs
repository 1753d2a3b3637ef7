//! The index: sled while it works, and memory while it does not.
//!
//! sled does not survive a power cut or a full disk, so it is trusted only as a cache. A clean stop leaves a seal over
//! its files; without a matching seal, or after any error, it is thrown away and built again from the log.

use std::fs::{self, File};
use std::io::Read;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use futures_util::FutureExt;

use super::disk::absent_as_none;
use super::frame::Position;
use super::log::Reader;
use crate::projection::{self, Base, Rows, Writes};
use crate::rows::{self, Key, Row};
use crate::{Error, Result};

const SEAL: &str = "seal";
/// sled counts pages by their size on disk, and uses several times this.
const CACHE_BYTES: u64 = 8 << 20;

pub enum Index {
    Sled(sled::Db),
    Memory(Rows),
    /// It lags behind the log, so it must answer nothing.
    Stale,
}

impl Index {
    /// The index that the last clean stop left, if the log and its files are still as they were then.
    pub fn sealed(folder: &Path, log_end: Position) -> Option<Self> {
        let sound = fs::read_to_string(folder.join(SEAL)).ok()? == seal(folder, log_end).ok()?;
        sound.then(|| open_sled(folder).ok())?.map(Self::Sled)
    }

    pub fn build_on_disk(folder: &Path, log: &Reader) -> Result<Self> {
        absent_as_none(fs::remove_dir_all(folder))?;
        let db = open_sled(folder)?;
        let index = Self::Sled(db.clone()).filled_from(log)?;
        db.flush()?;
        Ok(index)
    }

    pub fn build_in_memory(log: &Reader) -> Result<Self> {
        Self::Memory(Rows::new()).filled_from(log)
    }

    fn filled_from(mut self, log: &Reader) -> Result<Self> {
        let mut replayed = 0;
        loop {
            let events = log.read(replayed, 1024)?;
            if events.is_empty() {
                return Ok(self);
            }
            replayed += events.len() as u64;
            let writes = ready(projection::replay(&self, events))?;
            self.write(writes)?;
        }
    }

    pub fn close(self, folder: &Path, log_end: Position) -> Result<()> {
        let Self::Sled(db) = self else { return Ok(()) };
        db.flush()?;
        drop(db);
        Ok(fs::write(folder.join(SEAL), seal(folder, log_end)?)?)
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        match self {
            Self::Sled(db) => Ok(db.get(key)?.map(|value| value.to_vec())),
            Self::Memory(rows) => Ok(rows.get(key).cloned()),
            Self::Stale => Err(stale()),
        }
    }

    pub fn scan(&self, keys: Range<Key>, limit: usize) -> Result<Vec<Row>> {
        self.rows(keys).take(limit).collect()
    }

    pub fn rows(&self, keys: Range<Key>) -> Box<dyn Iterator<Item = Result<Row>> + Send + '_> {
        match self {
            Self::Sled(db) => {
                Box::new(db.range(keys).map(|row| Ok(row.map(|(key, value)| (key.to_vec(), value.to_vec()))?)))
            }
            Self::Memory(rows) => Box::new(rows.range(keys).map(|(key, value)| Ok((key.clone(), value.clone())))),
            Self::Stale => Box::new([Err(stale())].into_iter()),
        }
    }

    /// The same rows, in sled.
    pub fn moved_to(&self, folder: &Path) -> Result<Self> {
        let mut moved = Self::Sled(open_sled(folder)?);
        moved.write(
            self.rows(rows::every()).map(|row| row.map(|(key, value)| (key, Some(value)))).collect::<Result<_>>()?,
        )?;
        Ok(moved)
    }

    /// Readers are locked out meanwhile, and a failure discards the index, so the writes need no batch of sled's.
    pub fn write(&mut self, writes: Writes) -> Result<()> {
        match self {
            Self::Sled(db) => {
                for (key, value) in writes {
                    match value {
                        Some(value) => db.insert(key, value)?,
                        None => db.remove(key)?,
                    };
                }
            }
            Self::Memory(rows) => projection::write_rows(rows, writes),
            Self::Stale => return Err(stale()),
        }
        Ok(())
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

fn stale() -> Error {
    Error::Unavailable("the index is not built".into())
}

fn open_sled(folder: &Path) -> Result<sled::Db> {
    // It lists every page's id, and sled would make it readable by all.
    fs::create_dir_all(folder)?;
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
    Ok(sled::Config::new().path(folder).cache_capacity(CACHE_BYTES).open()?)
}

/// Names the row format, the log's end, and the checksum of each of sled's files.
fn seal(folder: &Path, log_end: Position) -> std::io::Result<String> {
    let mut seal = format!("rows {} log {} {}\n", rows::VERSION, log_end.offset, log_end.events);
    let mut buffer = vec![0; 1 << 16];
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() && entry.file_name() != SEAL {
            let (mut file, mut sum) = (File::open(entry.path())?, crc32fast::Hasher::new());
            while let length @ 1.. = file.read(&mut buffer)? {
                sum.update(&buffer[..length]);
            }
            seal += &format!("{} {} {:08x}\n", entry.file_name().display(), entry.metadata()?.len(), sum.finalize());
        }
    }
    Ok(seal)
}

impl From<sled::Error> for Error {
    fn from(error: sled::Error) -> Self {
        Self::Unavailable(format!("the index failed: {error}"))
    }
}
