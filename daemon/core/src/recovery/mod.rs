//! Checks, backup, restore, and the move to a cluster. Each copy leaves its target marked as one until it is safe to
//! serve.

mod migrate;
mod restore;

use std::path::Path;

use answerd_storage::embedded::{self, Disk};
use answerd_storage::maintenance::{self, Findings, Source, backup};
use answerd_storage::{Record, cluster};
use anyhow::{Context, Result};
pub use migrate::migrate;
pub use restore::{Backup, Restored, restore};

use crate::keyring::{Keys, Signer};
use crate::marks;
use crate::settings::Settings;

/// The configured store, for reading while a daemon may be running. It creates nothing.
pub async fn source(settings: &Settings) -> Result<Source> {
    let data = settings.data()?;
    Ok(match settings.cluster()? {
        Some(cluster) => cluster::open_to_read(&cluster).await?,
        None if backup::is_finished(&data) => backup::read(&data)?.0,
        None => embedded::source(&data)?,
    })
}

/// Compares the store and the key file with a replay of the log.
pub async fn check(settings: &Settings) -> Result<Findings> {
    let mut source = source(settings).await?;
    let data = settings.data()?;
    let is_backup = source.index.is_none() && embedded::is_copy(&data);
    // A running daemon keeps its index to itself.
    let has_index = source.index.is_none() && !is_backup && data.join(embedded::INDEX).exists();
    let opened = if has_index && !embedded::is_in_use(&data) { Some(settings.open_store().await?) } else { None };
    if let Some(store) = &opened {
        source = Source::from(store);
    }

    let mut findings = maintenance::check(&source).await?;
    let lacks_key = match Keys::read(&settings.keys_file()?)? {
        Some(keys) => keys.active(&findings.registry).is_none(),
        None => !is_backup,
    };
    if lacks_key {
        findings.problems.push("the key file is missing, or lacks the key that the log names".to_owned());
    }
    if !is_backup {
        let alarm = marks::first_not_reached(&source, &findings.registry, settings.marks_dir().as_deref()).await?;
        findings.problems.extend(alarm.map(|alarm| alarm.to_string()));
    }

    if let Some(store) = opened {
        store.ledger().close().await;
    }
    Ok(findings)
}

/// Makes a backup in this folder, or brings the one there up to date.
pub async fn backup(settings: &Settings, folder: &Path) -> Result<Findings> {
    let source = source(settings).await?;
    let keys = read_keys(&settings.keys_file()?)?;

    let run = backup::Run::begin(&source, folder, &Disk::default()).await?;
    let signer = Signer::of(&keys, &run.findings.registry).context(
        "the key file does not hold the log's active key. If that was just rotated, run the backup again. If the store \
         has been rolled back, give the key file of its time as keys_file",
    )?;
    let checkpoint = signer.checkpoint(&run.store).await?;
    let hash_of_secret = |record: Record| {
        let publication = record.publication()?;
        Some((record.id, keys.revoke_secret(publication.public_id, publication.first_key()).hash()))
    };
    let revoke_secrets = run.store.all_records().collect(hash_of_secret).await?;
    Ok(run.finish(checkpoint.note, revoke_secrets).await?)
}

fn read_keys(path: &Path) -> Result<Keys> {
    Keys::read(path)?.with_context(|| format!("there is no key file {}", path.display()))
}
