//! From a backup to a store that can be served.

use std::path::Path;
use std::sync::Arc;

use answerd_api::PreparationId;
use answerd_document::tlog::Checkpoint;
use answerd_document::{Digest, Instant};
use answerd_storage::embedded::{self, Disk, Reader};
use answerd_storage::maintenance::backup::{self, Manifest};
use answerd_storage::maintenance::{self, Findings};
use answerd_storage::{Change, Event, Key, Registry, Store};
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::read_keys;
use crate::clock::Clock;
use crate::keyring::{Keys, new_origin, public_bytes, public_key};
use crate::marks;
use crate::settings::Settings;

const EVENTS_PER_APPEND: usize = 2048;

/// What a restore starts from.
pub struct Backup<'a> {
    pub folder: &'a Path,
    /// Without it, the one in its usual place is taken, or else a new one is made.
    pub keys_file: Option<&'a Path>,
    /// With it, the log goes on under its own name. Without it, later events may be lost, so it must not.
    pub newer_log: Option<&'a Path>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Restored {
    #[serde(flatten)]
    pub copied: Findings,
    pub origin: String,
    pub is_new_origin: bool,
    /// Pages that stay closed until `answerd release`.
    pub held: usize,
    /// A backup of the first release has nothing of them, so they need the key file.
    pub has_lost_revoke_secrets: bool,
}

pub async fn restore(settings: &Settings, backup: Backup<'_>, clock: &Clock) -> Result<Restored> {
    let (mut source, manifest) = backup::read(backup.folder)?;
    if let Some(log) = backup.newer_log {
        let newer = read_newer_log(log)?;
        ensure!(maintenance::extends(&newer, &*source.events).await?, "that log does not continue the backup's");
        source.events = Arc::new(newer);
    }
    let registry = maintenance::registry(&source).await?;
    let last_key = registry.active_key().context("the backup's log is empty")?;
    let own_keys_file = settings.keys_file()?;
    let found_keys = find_keys(&backup, &own_keys_file, &registry)?;

    let target = settings.open_store().await?;
    ensure!(target.head().await?.events == 0, "the target already holds a log, and is never overwritten");
    let copied = maintenance::copy(&source, &target).await?;
    let mut restored = Restored {
        has_lost_revoke_secrets: found_keys.is_none() && manifest.revoke_secrets.is_empty() && copied.leaves > 0,
        copied,
        origin: last_key.origin.clone(),
        is_new_origin: backup.newer_log.is_none(),
        held: 0,
    };

    let mut keys = found_keys.unwrap_or_else(Keys::generate);
    if restored.is_new_origin {
        check_signed_end(&target, &manifest.checkpoint, last_key).await?;
        clock.advance_to(target.last_written().await?.unwrap_or_default());
        restored.held = hold_everything(&target, clock.now()).await?;
        restored.origin = new_origin(&last_key.origin);

        let mark = settings.marks_dir().and_then(|folder| marks::of_log(&folder, &last_key.origin));
        keys.compromised.extend(mark.into_iter().flat_map(|mark| mark.compromised));
        let changes = start_anew(&target, manifest, &restored.origin, &mut keys).await?;
        append(&target, changes, clock.now()).await?;
    }

    Disk::default().create_folder(&settings.data()?)?;
    keys.write(&own_keys_file)?;
    target.mark_as_copy(false).await?;
    target.ledger().close().await;
    Ok(restored)
}

/// The keys to restore with: the given file's, or else those in the usual place.
///
/// The file that is in its place already may be later than the given one, and know of a compromise.
fn find_keys(backup: &Backup, own_file: &Path, registry: &Registry) -> Result<Option<Keys>> {
    let own = Keys::read(own_file)?;
    if own.as_ref().is_some_and(|own| !own.belong_to(registry)) {
        bail!("{} holds the keys of another log, and is never overwritten", own_file.display());
    }
    let mut keys = backup.keys_file.map(read_keys).transpose()?.or(own.clone());
    if let Some(keys) = &mut keys {
        ensure!(keys.belong_to(registry), "that key file holds the keys of another log");
        keys.compromised.extend(own.into_iter().flat_map(|own| own.compromised));
    }

    if backup.newer_log.is_some() && keys.as_ref().is_none_or(|keys| keys.active(registry).is_none()) {
        bail!(
            "the newer log needs the key that it names; give the latest key file with --keys, or restore without --log"
        );
    }
    Ok(keys)
}

/// The copied log must end where the backup's checkpoint says.
async fn check_signed_end(store: &Store, note: &str, key: &Key) -> Result<()> {
    let tree = store.head().await?.tree;
    let signed = Checkpoint::open(note, &key.origin, &public_key(key)?)?;
    if signed.size != tree.size() || signed.root != tree.root() {
        bail!("the backup's log is not the one that its checkpoint signs");
    }
    Ok(())
}

/// Holds every open page, and gives how many. Previews just end, since their tokens are void.
async fn hold_everything(store: &Store, at: Instant) -> Result<usize> {
    let mut pages = Vec::new();
    let mut previews = Vec::new();
    for record in maintenance::open_records(store).await? {
        match record.publication() {
            Some(_) => pages.push(record.id),
            None => previews.push(record.id),
        }
    }

    let held = pages.iter().map(|&id| Change::Held { id });
    let lapsed = previews.iter().map(|&id| Change::Lapsed { id });
    append(store, held.chain(lapsed).collect(), at).await?;
    store.erase(&previews).await?;
    Ok(pages.len())
}

/// The events by which the log goes on under this name, with a key that is added to `keys`.
async fn start_anew(store: &Store, manifest: Manifest, origin: &str, keys: &mut Keys) -> Result<Vec<Change>> {
    let registry = store.registry().await?;
    let key = keys.add_key();
    keys.keep_only(&key);
    let mut changes = vec![Change::Restored {
        origin: origin.to_owned(),
        key: public_bytes(&key),
        tree_size: store.head().await?.tree.size(),
        last_checkpoint: manifest.checkpoint,
    }];

    let trusted = registry.keys.iter().filter(|key| !key.compromised).map(Key::id);
    changes.extend(trusted.filter(|id| keys.compromised.contains(id)).map(|key| Change::KeyCompromised { key }));
    if !keys.belong_to(&registry) {
        changes.push(Change::SecretReplaced { secret_check: keys.secret_check() });
    }
    changes.extend(underived(store, &manifest.revoke_secrets, keys).await?);
    Ok(changes)
}

/// Keeps each revoke secret that these keys do not give, because they are new or older than its page.
async fn underived(store: &Store, hashes: &[(PreparationId, Digest)], keys: &Keys) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for some in hashes.chunks(EVENTS_PER_APPEND) {
        let ids: Vec<_> = some.iter().map(|(id, _)| *id).collect();
        for (record, &(id, hash)) in store.records(&ids).await?.iter().zip(some) {
            let Some(publication) = record.as_ref().and_then(|record| record.publication()) else { continue };
            if keys.revoke_secret(publication.public_id, publication.first_key()).hash() != hash {
                changes.push(Change::RevokeSecretKept { id, hash });
            }
        }
    }
    Ok(changes)
}

async fn append(store: &Store, changes: Vec<Change>, at: Instant) -> Result<()> {
    for some in changes.chunks(EVENTS_PER_APPEND) {
        let followed = store.append_all(some.iter().cloned().map(|change| Event { at, change })).await?;
        ensure!(!followed.contains(&false), "the target changed under the restore");
    }
    Ok(())
}

/// Takes a data folder, or the `log` folder inside one.
fn read_newer_log(path: &Path) -> Result<Reader> {
    let inner = path.join(embedded::LOG);
    let folder = if inner.is_dir() { &inner } else { path };
    let data = folder.canonicalize().with_context(|| format!("cannot open {}", path.display()))?.with_file_name("");
    if embedded::is_in_use(&data) {
        bail!("a daemon is still writing that log; two would fork it");
    }
    if backup::is_finished(&data) {
        bail!("that is a backup's log, which lacks whatever came after it; restore without --log");
    }
    if embedded::is_copy(&data) {
        bail!("that store has moved, so its log lacks whatever came after; restore without --log");
    }

    let log = Reader::at_rest(folder)?;
    ensure!(log.has_mark()?, "that log has no head file, so nothing shows that it is complete; restore without --log");
    Ok(log)
}
