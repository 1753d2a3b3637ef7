//! A backup: a copy in a folder, whose manifest says how much of its log is whole.
//!
//! A run adds content and events, replaces the manifest, and only then erases. So whenever it is cut short, all that the
//! manifest names is there.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use answerd_document::{Digest, json};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::{Findings, Source, copy};
use crate::backend::{ARTIFACTS, BODIES};
use crate::embedded::{self, Disk, INDEX, LOCK, LOG, absent_as_none};
use crate::{Error, Event, Events, PreparationId, Result, Store};

const MANIFEST: &str = "manifest.json";
/// The manifest's checkpoint again, for tools. The first release wrote no manifest, and this last.
const CHECKPOINT: &str = "checkpoint";

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    /// `None` stands for all that the log holds.
    pub events: Option<u64>,
    /// The signed note of the tree after those events.
    pub checkpoint: String,
    /// The SHA-256 of each page's revoke secret, which withdraws nothing.
    pub revoke_secrets: Vec<(PreparationId, Digest)>,
}

/// A run that has yet to write its manifest.
pub struct Run {
    /// The backup as it is to be.
    pub store: Store,
    pub findings: Findings,
    folder: PathBuf,
    disk: Disk,
}

/// Whether any run in this folder has finished.
pub fn is_finished(folder: &Path) -> bool {
    [MANIFEST, CHECKPOINT].iter().any(|name| folder.join(name).exists())
}

/// The backup as its last finished run left it.
pub fn read(folder: &Path) -> Result<(Source, Manifest)> {
    let unfinished = || Error::Unfit(format!("{} is not a finished backup", folder.display()));
    let manifest = read_manifest(folder)?.ok_or_else(unfinished)?;
    let whole = embedded::source(folder)?;
    let events = Arc::new(Beginning { log: whole.events, events: manifest.events.unwrap_or(u64::MAX) });
    Ok((Source { events, ..whole }, manifest))
}

impl Run {
    /// Copies what the folder lacks. It must be new, or hold an earlier backup of the same log.
    pub async fn begin(source: &Source, folder: &Path, disk: &Disk) -> Result<Self> {
        check_folder(folder)?;
        let store = embedded::open(folder, disk)?;
        let mut run = Self { store, findings: Findings::default(), folder: folder.to_owned(), disk: disk.clone() };
        match run.extend(source).await {
            Ok(findings) => run.findings = findings,
            Err(failure) => return run.close().await.and(Err(failure)),
        }
        Ok(run)
    }

    /// Makes the new events count, and erases what they have closed.
    pub async fn finish(self, checkpoint: String, revoke_secrets: Vec<(PreparationId, Digest)>) -> Result<Findings> {
        let outcome = async {
            self.write(&Manifest { events: Some(self.findings.events), checkpoint, revoke_secrets })?;
            self.store.prune().await
        };
        let outcome = outcome.await;
        outcome.and(self.close().await).map(|()| self.findings)
    }

    async fn extend(&self, source: &Source) -> Result<Findings> {
        if let Some(earlier @ Manifest { events: None, .. }) = read_manifest(&self.folder)? {
            self.write(&Manifest { events: Some(self.store.head().await?.events), ..earlier })?;
        }
        copy::extend(source, &self.store).await
    }

    fn write(&self, manifest: &Manifest) -> Result<()> {
        for (name, bytes) in [(MANIFEST, &json::write(manifest)[..]), (CHECKPOINT, manifest.checkpoint.as_bytes())] {
            self.disk.remove_leftovers(&self.folder.join(name))?;
            self.disk.replace(&self.folder.join(name), bytes)?;
        }
        Ok(())
    }

    async fn close(&self) -> Result<()> {
        self.store.ledger().close().await;
        absent_as_none(fs::remove_dir_all(self.folder.join(INDEX)))?;
        Ok(())
    }
}

fn read_manifest(folder: &Path) -> Result<Option<Manifest>> {
    let path = folder.join(MANIFEST);
    if let Some(bytes) = absent_as_none(fs::read(&path))? {
        return json::read(&bytes).map(Some).map_err(|_| Error::Damaged(format!("{} is damaged", path.display())));
    }
    let checkpoint = absent_as_none(fs::read_to_string(folder.join(CHECKPOINT)))?;
    Ok(checkpoint.map(|checkpoint| Manifest { events: None, checkpoint, revoke_secrets: Vec::new() }))
}

/// A data folder has its key file or more, so it is never taken for a backup.
fn check_folder(folder: &Path) -> Result<()> {
    let own = [LOG, INDEX, LOCK, BODIES, ARTIFACTS, MANIFEST, CHECKPOINT, "lost+found"];
    for entry in absent_as_none(folder.read_dir())?.into_iter().flatten() {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !own.contains(&&*name) && !name.ends_with(".tmp") && !answerd_document::archive::is_clutter(&name) {
            return Err(Error::Unfit(format!(
                "{} is not empty, and {name} is no part of a backup; give a new folder",
                folder.display()
            )));
        }
    }
    Ok(())
}

/// The first so many events of a log.
struct Beginning {
    log: Arc<dyn Events>,
    events: u64,
}

#[async_trait]
impl Events for Beginning {
    async fn events(&self, from: u64, limit: usize) -> Result<Vec<Event>> {
        self.log.events(from, self.events.saturating_sub(from).min(limit as u64) as usize).await
    }
}
