//! The default back end: everything in one folder, for one daemon.

mod body_writer;
mod disk;
mod files;
mod frame;
pub(crate) mod index;
mod ledger;
mod log;
mod reader;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;

pub use disk::{Disk, Interceptor, Step, absent_as_none};
pub use reader::Reader;

use self::files::Files;
use self::ledger::EmbeddedLedger;
use crate::backend::{ARTIFACTS, BODIES};
use crate::maintenance::Source;
use crate::store::COPY_MARK;
use crate::{Error, Result, Store};

pub const LOG: &str = "log";
pub const INDEX: &str = "index";
pub const LOCK: &str = "lock";

/// Opens or creates the store in `folder`, recovering from an unclean stop. It blocks while it does.
pub fn open(folder: &Path, disk: &Disk) -> Result<Store> {
    disk.create_folder(folder)?;
    let lock = File::create(folder.join(LOCK))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => return Err(Error::Locked(folder.display().to_string())),
        outcome => outcome.map_err(std::io::Error::from)?,
    }

    // A fresh log beside old bodies would have the sweep erase them all.
    if !folder.join(LOG).exists()
        && absent_as_none(folder.join(ARTIFACTS).read_dir())?.is_some_and(|mut names| names.next().is_some())
    {
        return Err(Error::Damaged(format!("{} has lost its event log; restore it from a backup", folder.display())));
    }
    for name in [BODIES, ARTIFACTS] {
        disk.create_folder(&folder.join(name))?;
    }

    let ledger = EmbeddedLedger::open(disk, folder, lock)?;
    Ok(Store::new(Arc::new(ledger), Arc::new(Files::new(disk, folder)?)))
}

/// Whether a daemon has the store open.
pub fn is_in_use(folder: &Path) -> bool {
    File::open(folder.join(LOCK)).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Whether the store in `folder` is marked as [`Store::is_copy`] describes.
pub fn is_copy(folder: &Path) -> bool {
    folder.join(ARTIFACTS).join(COPY_MARK.hex()).exists()
}

/// Reads the store in `folder` without changing it, whether or not a daemon has it open.
pub fn source(folder: &Path) -> Result<Source> {
    let log = folder.join(LOG);
    let reader = if is_in_use(folder) { Reader::following(&log) } else { Reader::at_rest(&log) }?;
    Ok(Source { events: Arc::new(reader), blobs: Arc::new(Files::new(&Disk::default(), folder)?), index: None })
}

pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::Unavailable(error.to_string()))?
}
