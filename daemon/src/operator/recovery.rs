//! Backup, restore, and the move to a cluster. Each leaves its target marked as a copy until it is safe to serve.

use std::path::Path;
use std::sync::Arc;

use answerd_document::tlog::Checkpoint;
use answerd_storage::embedded::{self, Disk, Reader};
use answerd_storage::maintenance::{self, Findings, Source};
use answerd_storage::{Change, Event, Guard, Hex, Store};
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use crate::config::Config;
use crate::files;
use crate::keys::Keys;
use crate::service::{Signer, new_origin, now, open_store};

/// The signed checkpoint at the end of a backup. It is written last, so it also says that the backup is whole.
const CHECKPOINT_FILE: &str = "checkpoint";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Restored {
    #[serde(flatten)]
    pub copied: Findings,
    pub origin: String,
    pub is_new_origin: bool,
    /// Pages that stay closed until `answerd release`.
    pub held: usize,
}

/// The configured store, for reading while a daemon may be running.
pub async fn source(config: &Config) -> Result<Source> {
    Ok(if config.cluster()?.is_some() {
        Source::from(&open_store(config).await?)
    } else {
        embedded::source(&config.data()?)?
    })
}

pub async fn backup(config: &Config, folder: &Path) -> Result<Findings> {
    ensure!(
        !folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()),
        "{} is not empty; give a new folder",
        folder.display()
    );
    let (source, keys) = (source(config).await?, read_keys(&config.keys_file()?)?);
    let target = embedded::open(folder, &Disk::default())?;
    let findings = maintenance::copy(&source, &target).await?;
    let signer = Signer::of(&keys, &*target.registry().await?)
        .context("the key file does not hold the log's active key; if it was just rotated, run the backup again")?;
    let (_, note) = signer.checkpoint(&target).await?;
    target.ledger().close().await;
    embedded::absent_as_none(std::fs::remove_dir_all(folder.join(embedded::INDEX)))?;
    Disk::default().replace(&folder.join(CHECKPOINT_FILE), note.as_bytes())?;
    Ok(findings)
}

/// With `newer_log`, the log goes on under its own name. Without it, later events may be lost, so it must not.
pub async fn restore(config: &Config, backup: &Path, keys_file: &Path, newer_log: Option<&Path>) -> Result<Restored> {
    let note = files::text(&backup.join(CHECKPOINT_FILE)).context("this is not a finished backup")?;
    let (mut source, mut keys) = (embedded::source(backup)?, read_keys(keys_file)?);
    if let Some(log) = newer_log {
        let newer = read_newer_log(log)?;
        ensure!(maintenance::extends(&newer, &*source.events).await?, "that log does not continue the backup's");
        source.events = Arc::new(newer);
    }
    let registry = maintenance::registry(&source).await?;
    ensure!(keys.belong_to(&registry), "{} holds the keys of another log", keys_file.display());
    ensure!(
        newer_log.is_none() || keys.active(&registry).is_some(),
        "{} lacks the key that the newer log names; give the latest key file, or restore without --log",
        keys_file.display()
    );
    let own_keys = config.keys_file()?;
    ensure!(
        Keys::read(&own_keys)?.is_none_or(|keys| keys.belong_to(&registry)),
        "{} holds the keys of another log, and is never overwritten",
        own_keys.display()
    );

    let target = open_store(config).await?;
    let copied = maintenance::copy(&source, &target).await?;
    let mut origin = registry.active_key().context("the backup's log is empty")?.origin.clone();
    let mut held = 0;
    if newer_log.is_none() {
        let (old, tree) = (registry.active_key().context("the backup's log is empty")?, target.head().await?.tree);
        let signed = Checkpoint::open(&note, &origin, &old.public.0[..].try_into()?)?;
        ensure!(
            (signed.size, signed.root) == (tree.size(), tree.root()),
            "the backup's log is not the one that its checkpoint signs"
        );
        held = hold_everything(&target).await?;
        let key = keys.add_key();
        keys.keep_only(&key);
        origin = new_origin(&origin);
        let change = Change::Restored {
            origin: origin.clone(),
            key: Hex(key.verifying_key().to_bytes().into()),
            tree_size: tree.size(),
            last_checkpoint: note,
        };
        target.append(Event { at: now(), change }, Guard::default()).await?;
    }
    Disk::default().create_folder(&config.data()?)?;
    keys.write(&own_keys)?;
    target.mark_as_copy(false).await?;
    target.ledger().close().await;
    Ok(Restored { copied, origin, is_new_origin: newer_log.is_none(), held })
}

/// Moves the embedded store in the data folder to the configured cluster.
pub async fn migrate(config: &Config) -> Result<Findings> {
    ensure!(
        config.cluster()?.is_some(),
        "give the cluster's settings, with --config or the --database-url and --bucket-url flags"
    );
    let data = config.data()?;
    embedded::source(&data)?;
    let old = embedded::open(&data, &Disk::default())?;
    ensure!(!old.is_copy().await?, "{} is a backup, or has moved already", data.display());
    let target = open_store(config).await?;
    let findings = maintenance::copy(&Source::from(&old), &target).await?;
    // In this order, so that there is never a moment at which both could be served.
    old.mark_as_copy(true).await?;
    target.mark_as_copy(false).await?;
    // A revoke on the cluster could never reach these.
    old.erase(&maintenance::open_records(&old).await?.iter().map(|record| record.id).collect::<Vec<_>>()).await?;
    old.ledger().close().await;
    target.ledger().close().await;
    Ok(findings)
}

/// Gives how many pages it closed. Previews just end, since their tokens are void.
async fn hold_everything(store: &Store) -> Result<usize> {
    let (pages, previews): (Vec<_>, Vec<_>) =
        maintenance::open_records(store).await?.into_iter().partition(|record| record.publication.is_some());
    let changes =
        pages.iter().map(|it| Change::Held { id: it.id }).chain(previews.iter().map(|it| Change::Lapsed { id: it.id }));
    let events: Vec<_> = changes.map(|change| Event { at: now(), change }).collect();
    for chunk in events.chunks(2048) {
        store.append_all(chunk.iter().cloned()).await?;
    }
    store.erase(&previews.iter().map(|record| record.id).collect::<Vec<_>>()).await?;
    Ok(pages.len())
}

/// Takes a data folder, or the `log` folder inside one.
fn read_newer_log(path: &Path) -> Result<Reader> {
    let folder = Some(path.join(embedded::LOG)).filter(|inner| inner.is_dir()).unwrap_or_else(|| path.to_owned());
    let data = folder.canonicalize().with_context(|| format!("cannot open {}", path.display()))?.with_file_name("");
    if embedded::is_in_use(&data) {
        bail!("a daemon is still writing that log; two would fork it");
    } else if data.join(CHECKPOINT_FILE).exists() {
        bail!("that is a backup's log, which lacks whatever came after it; restore without --log");
    } else if embedded::is_copy(&data) {
        bail!("that store has moved, so its log lacks whatever came after; restore without --log");
    }
    let log = Reader::at_rest(&folder)?;
    ensure!(log.has_mark()?, "that log has no head file, so nothing shows that it is complete; restore without --log");
    Ok(log)
}

fn read_keys(path: &Path) -> Result<Keys> {
    Keys::read(path)?.with_context(|| format!("there is no key file {}", path.display()))
}
