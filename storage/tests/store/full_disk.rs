//! A disk with no room left.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use answerd_storage::embedded::{self, Disk, Interceptor, Step};
use answerd_storage::{Error, Store};
use tempfile::TempDir;

use crate::fixtures::{Sample, append, assert_sound, captured, install, log, names_of, stored_names};

const PUBLISHED: Sample = Sample(1);
const PREVIEW: Sample = Sample(2);
const NEW: Sample = Sample(3);

#[tokio::test]
async fn a_full_disk_refuses_writes_serves_reads_and_recovers_with_room() {
    let folder = TempDir::new().unwrap();
    let space = Arc::new(Space::default());
    let store = filled(folder.path(), &space).await;
    let before = log(&store).await;
    assert!(matches!(NEW.put(&store).await, Err(Error::Unavailable(_))));
    assert!(matches!(store.put_artifact(b"new").await, Err(Error::Unavailable(_))));
    assert!(matches!(append(&store, PREVIEW.published(None)).await, Err(Error::Unavailable(_))));
    assert!(log(&store).await == before);
    assert_eq!(stored_names(&store).await, names_of(&[PUBLISHED, PREVIEW]));
    let record = store.published_at(PUBLISHED.public_id()).await.unwrap().unwrap();
    assert_eq!(store.body(&record).await.unwrap(), PUBLISHED.content());

    space.is_full.store(false, Ordering::Relaxed);
    append(&store, PREVIEW.published(None)).await.unwrap();
    NEW.publish(&store, None).await;
    assert_sound(&store).await;
}

#[tokio::test]
async fn a_revoke_on_a_full_disk_succeeds_and_survives_a_restart_there() {
    let folder = TempDir::new().unwrap();
    let space = Arc::new(Space::default());
    let store = filled(folder.path(), &space).await;
    PUBLISHED.revoke(&store).await;
    store.ledger().close().await;

    let store = embedded::open(folder.path(), &Disk::intercepted(space)).unwrap();
    assert!(PUBLISHED.record(&store).await.is_closed());
    assert_eq!(stored_names(&store).await, names_of(&[PREVIEW]));
    assert!(matches!(append(&store, captured("law")).await, Err(Error::Unavailable(_))));
    assert_sound(&store).await;
}

/// A store on a full disk, whose log has only its reserve left.
async fn filled(folder: &Path, space: &Arc<Space>) -> Store {
    let store = embedded::open(folder, &Disk::intercepted(space.clone())).unwrap();
    install(&store).await;
    PUBLISHED.publish(&store, None).await;
    PREVIEW.prepare(&store).await;
    space.is_full.store(true, Ordering::Relaxed);
    for _ in 0..64 {
        if let Err(refusal) = append(&store, captured(&"x".repeat(1 << 15))).await {
            assert!(matches!(refusal, Error::Unavailable(_)), "{refusal:?}");
            return store;
        }
    }
    panic!("the log went on growing on a full disk");
}

/// While it is full, files can be overwritten and removed, and none can appear or grow.
#[derive(Default)]
struct Space {
    is_full: AtomicBool,
}

impl Interceptor for Space {
    fn step(&self, step: Step, perform: &mut dyn FnMut() -> io::Result<()>) -> io::Result<()> {
        let Step::Change(path) = step else { return perform() };
        if !self.is_full.load(Ordering::Relaxed) {
            return perform();
        }

        let length = || fs::symlink_metadata(path).ok().map(|found| found.len());
        let before = length();
        perform()?;
        match (before, length()) {
            (None, Some(_)) => fs::remove_file(path)?,
            (Some(before), Some(after)) if after > before => File::options().write(true).open(path)?.set_len(before)?,
            _ => return Ok(()),
        }
        Err(ErrorKind::StorageFull.into())
    }
}
