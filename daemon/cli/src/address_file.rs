//! The file in the data folder that tells commands where the daemon is.
//!
//! The daemon holds a lock on it, so a stale address is never used. Until it has written the file, it holds a lock on
//! the folder, for which commands wait.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use answerd_storage::embedded::Disk;

use crate::output::progress;

const NAME: &str = "daemon.url";

/// Dropping it removes the file.
pub struct Announcement {
    path: PathBuf,
    _locked: File,
}

/// Commands wait until the file that this gives is dropped. Without it, they only fail sooner.
pub fn hold_commands(data: &Path) -> io::Result<File> {
    Disk::default().create_folder(data)?;
    let folder = File::open(data)?;
    folder.try_lock()?;
    Ok(folder)
}

pub fn announce(data: &Path, url: &str) -> io::Result<Announcement> {
    let mut file = tempfile::NamedTempFile::new_in(data)?;
    writeln!(file, "{url}")?;
    file.as_file().lock()?;
    let path = data.join(NAME);
    Ok(Announcement { _locked: file.persist(&path)?, path })
}

/// The address of the daemon that is running or starting on this folder.
pub fn read(data: &Path) -> Option<String> {
    announced(data).or_else(|| {
        wait_for_start(data).ok()?;
        announced(data)
    })
}

fn wait_for_start(data: &Path) -> io::Result<()> {
    let folder = File::open(data)?;
    if let Err(TryLockError::WouldBlock) = folder.try_lock_shared() {
        let _waiting = progress("Waiting for the daemon to start");
        folder.lock_shared()?;
    }
    Ok(())
}

fn announced(data: &Path) -> Option<String> {
    let file = File::open(data.join(NAME)).ok()?;
    let is_stale = file.try_lock_shared().is_ok();
    if is_stale { None } else { io::read_to_string(file).ok() }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        // If it stays, it is unlocked, and so known to be stale.
        let _ = fs::remove_file(&self.path);
    }
}
