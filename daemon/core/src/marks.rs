//! Noting outside the store how far its log has come, and refusing a store that has not come so far.
//!
//! A mark is a file in a folder of its own, and on a cluster also an object in the bucket. It follows the log by about a
//! second, and never leads it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use answerd_document::{Digest, json};
use answerd_storage::embedded::Disk;
use answerd_storage::maintenance::Source;
use answerd_storage::{Mark, Registry, Result};

use crate::event_log::{EventLog, RolledBack};

const EVERY: Duration = Duration::from_secs(1);

pub struct Marks {
    pub log: Arc<EventLog>,
    pub folder: Option<PathBuf>,
}

impl Marks {
    /// Compares the store with the marks. The inner error is a rollback, and the outer one a failure to compare.
    pub async fn check(&self) -> Result<Result<(), RolledBack>> {
        let store = &self.log.store;
        let alarm = first_not_reached(&Source::from(store), &*store.registry().await?, self.folder.as_deref()).await?;
        Ok(alarm.map_or(Ok(()), Err))
    }

    /// Keeps the marks current until it is dropped, or finds the store behind them.
    pub async fn keep(&self) -> RolledBack {
        let mut noted = None;
        let mut has_warned = false;
        loop {
            match self.follow(&mut noted).await {
                Ok(Err(alarm)) => return alarm,
                Ok(Ok(())) => has_warned = false,
                Err(_) if has_warned => {}
                Err(error) => {
                    tracing::warn!(%error, "the log's mark was not written, so a rollback may go unnoticed");
                    has_warned = true;
                }
            }
            tokio::time::sleep(EVERY).await;
        }
    }

    /// Writes them a last time.
    pub async fn close(&self) {
        if let Err(error) = self.follow(&mut None).await {
            tracing::debug!(%error, "the log's mark was not written");
        }
    }

    /// Writes the marks if the log has grown. `noted` is how many events it had when they were last written.
    async fn follow(&self, noted: &mut Option<u64>) -> Result<Result<(), RolledBack>> {
        let store = &self.log.store;
        if *noted == Some(store.head().await?.events) {
            return Ok(Ok(()));
        }
        if let Err(alarm) = self.check().await? {
            return Ok(Err(alarm));
        }

        let Some(mark) = store.mark().await? else { return Ok(Ok(())) };
        let shared = store.share_mark(&mark).await;
        if let Some((folder, file)) = self.folder.as_ref().zip(self.file().await?) {
            tokio::task::block_in_place(|| {
                Disk::default().create_folder(folder)?;
                Disk::default().replace(&file, &json::write(&mark))
            })?;
        }
        shared?;
        *noted = Some(mark.events);
        Ok(Ok(()))
    }

    async fn file(&self) -> Result<Option<PathBuf>> {
        Ok(present_file(self.folder.as_deref(), &*self.log.store.registry().await?))
    }
}

/// The alarm for the first mark that the source's log has not reached. `registry` is the source's.
pub async fn first_not_reached(
    source: &Source,
    registry: &Registry,
    folder: Option<&Path>,
) -> Result<Option<RolledBack>> {
    let on_file = present_file(folder, registry).and_then(|file| Some((read(&file)?, file.display().to_string())));
    let shared = Mark::shared_in(&*source.blobs).await?.map(|mark| (mark, "the bucket".to_owned()));
    for (mark, place) in on_file.into_iter().chain(shared) {
        if !mark.is_reached_by(&*source.events).await? {
            return Ok(Some(RolledBack(format!(
                "{place} knows a log of {} events, which this one lacks in part",
                mark.events
            ))));
        }
    }
    Ok(None)
}

/// The mark in this folder of the log with this name.
pub fn of_log(folder: &Path, origin: &str) -> Option<Mark> {
    read(&file_of(folder, origin))
}

/// The mark file of the log which the store writes now.
fn present_file(folder: Option<&Path>, registry: &Registry) -> Option<PathBuf> {
    Some(file_of(folder?, &registry.active_key()?.origin))
}

fn file_of(folder: &Path, origin: &str) -> PathBuf {
    folder.join(format!("{}.json", &Digest::of(origin).hex()[..32]))
}

/// Reads a mark. One that cannot be read counts as absent.
fn read(file: &Path) -> Option<Mark> {
    json::read(&fs::read(file).ok()?).ok()
}
