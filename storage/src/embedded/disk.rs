//! Every write on which durability rests.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::Path;
use std::sync::Arc;

/// One step that changes what is on disk.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// Creates, writes, renames or removes. Nothing of it is durable yet.
    Change(&'a Path),
    SyncFile(&'a Path),
    SyncFolder(&'a Path),
}

/// Stands between the store and the disk, so that a test can fail a step or note what it made durable.
pub trait Interceptor: Send + Sync {
    fn step(&self, step: Step, perform: &mut dyn FnMut() -> io::Result<()>) -> io::Result<()>;
}

#[derive(Clone, Default)]
pub struct Disk(Option<Arc<dyn Interceptor>>);

impl Disk {
    pub fn intercepted(interceptor: Arc<dyn Interceptor>) -> Self {
        Self(Some(interceptor))
    }

    /// Creates a folder that only its owner can enter, with any missing parents.
    pub fn create_folder(&self, path: &Path) -> io::Result<()> {
        if !path.is_dir() {
            self.step(Step::Change(path), || DirBuilder::new().recursive(true).mode(0o700).create(path))?;
        }
        self.sync_folder(parent(path))
    }

    /// Replaces a file, whole or not at all, with one that only its owner can read.
    pub fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.replace_with(path, |file| file.write_all_at(bytes, 0))
    }

    /// The same, for a file that `write` fills.
    pub(crate) fn replace_with(&self, path: &Path, write: impl FnMut(&File) -> io::Result<()>) -> io::Result<()> {
        let temporary = path.with_extension(format!("{}.tmp", hex::encode(crate::random::<8>())));
        let synced = self.create_with(&temporary, write).and_then(|file| self.sync_file(&file, &temporary));
        let renamed = synced.and_then(|()| self.rename(&temporary, path));
        if renamed.is_err() {
            let _ = self.remove(&temporary);
        }
        renamed
    }

    /// Removes what a [`replace`](Self::replace) of this file has left when it was killed.
    pub fn remove_leftovers(&self, path: &Path) -> io::Result<()> {
        for entry in fs::read_dir(parent(path))? {
            let other = path.with_file_name(entry?.file_name());
            let stem = other.with_extension("");
            let is_random =
                stem.extension().is_some_and(|it| it.len() == 16 && hex::decode(it.as_encoded_bytes()).is_ok());
            if other.extension().is_some_and(|it| it == "tmp") && is_random && stem.file_stem() == path.file_stem() {
                self.remove(&other)?;
            }
        }
        Ok(())
    }

    /// Gives a file another name in its folder, durably.
    pub fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step(Step::Change(to), || fs::rename(from, to))?;
        self.sync_folder(parent(to))
    }

    /// Writes a new file. It is durable only once it and its folder are synced.
    pub(super) fn create_unsynced(&self, path: &Path, bytes: &[u8]) -> io::Result<File> {
        self.create_with(path, |file| file.write_all_at(bytes, 0))
    }

    fn create_with(&self, path: &Path, mut write: impl FnMut(&File) -> io::Result<()>) -> io::Result<File> {
        let mut file = None;
        self.step(Step::Change(path), || {
            let created = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)?;
            write(file.insert(created))
        })?;
        Ok(file.expect("the step succeeded"))
    }

    /// Points a symbolic link at `target`. A link's content is durable with its folder, so it needs no sync of its own.
    pub(super) fn link(&self, path: &Path, target: &str) -> io::Result<()> {
        let link = || std::os::unix::fs::symlink(target, path);
        self.step(Step::Change(path), || match link() {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => fs::remove_file(path).and_then(|()| link()),
            outcome => outcome,
        })
    }

    pub(super) fn remove(&self, path: &Path) -> io::Result<()> {
        self.step(Step::Change(path), || absent_as_none(fs::remove_file(path)).map(drop))
    }

    pub(super) fn write_at(&self, file: &File, path: &Path, bytes: &[u8], offset: u64) -> io::Result<()> {
        self.step(Step::Change(path), || file.write_all_at(bytes, offset))
    }

    pub(super) fn sync_file(&self, file: &File, path: &Path) -> io::Result<()> {
        self.step(Step::SyncFile(path), || file.sync_data())
    }

    pub fn sync_folder(&self, path: &Path) -> io::Result<()> {
        self.step(Step::SyncFolder(path), || File::open(path)?.sync_all())
    }

    fn step(&self, step: Step, mut perform: impl FnMut() -> io::Result<()>) -> io::Result<()> {
        match &self.0 {
            Some(interceptor) => interceptor.step(step, &mut perform),
            None => perform(),
        }
    }
}

pub fn absent_as_none<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
