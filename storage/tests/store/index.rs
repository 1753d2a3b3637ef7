//! The index follows a long log through its snapshots, and is rebuilt when it is damaged.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use answerd_api::PreparationId;
use answerd_document::Digest;
use answerd_storage::embedded::{self, INDEX};
use answerd_storage::{Change, Store};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::disk_model::quick_disk;
use crate::fixtures::{Sample, assert_sound, event, install, rows};

#[tokio::test]
async fn a_damaged_missing_or_outdated_index_is_rebuilt() {
    type Damage = fn(&Path);
    let damages: [Damage; 5] = [
        |index| rewrite(&layers_in(index)[0], |bytes| bytes[0] ^= 1),
        |index| rewrite(&layers_in(index)[0], |bytes| bytes.truncate(100)),
        |index| rewrite(&layers_in(index)[0], |bytes| bytes.reverse()),
        |index| fs::remove_dir_all(index).unwrap(),
        |index| replace(index, &index.with_extension("outdated")),
    ];
    for damage in damages {
        let folder = TempDir::new().unwrap();
        let index = folder.path().join(INDEX);
        let store = open(folder.path());
        install(&store).await;
        Sample(1).publish(&store, None).await;
        store.ledger().close().await;
        fs::rename(&index, index.with_extension("outdated")).unwrap();

        let store = open(folder.path());
        Sample(1).revoke(&store).await;
        Sample(2).publish(&store, Some(60)).await;
        come_and_go(&store, 0..50).await;
        let before = rows(&store).await;
        store.ledger().close().await;
        damage(&index);

        let store = open(folder.path());
        assert!(rows(&store).await == before);
        assert_sound(&store).await;
        store.ledger().close().await;
    }
}

#[tokio::test]
async fn a_revoke_that_meets_a_damaged_index_succeeds() {
    let folder = TempDir::new().unwrap();
    let store = open(folder.path());
    install(&store).await;
    Sample(1).publish(&store, None).await;
    come_and_go(&store, 0..50).await;
    store.ledger().close().await;

    let store = open(folder.path());
    rewrite(&layers_in(&folder.path().join(INDEX))[0], |bytes| bytes.fill(0));
    Sample(1).revoke(&store).await;
    assert!(Sample(1).record(&store).await.is_closed());
    assert_sound(&store).await;
}

#[tokio::test]
async fn the_index_of_another_log_of_the_same_length_is_not_taken() {
    let folders = [TempDir::new().unwrap(), TempDir::new().unwrap()];
    for (folder, sample) in folders.iter().zip([Sample(1), Sample(2)]) {
        let store = open(folder.path());
        install(&store).await;
        sample.publish(&store, None).await;
        store.ledger().close().await;
    }
    replace(&folders[0].path().join(INDEX), &folders[1].path().join(INDEX));

    assert_sound(&open(folders[0].path())).await;
}

#[tokio::test]
async fn a_running_store_saves_its_index_and_a_start_after_a_crash_builds_on_that() {
    let folder = TempDir::new().unwrap();
    let index = folder.path().join(INDEX);
    let store = open(folder.path());
    install(&store).await;
    Sample(1).publish(&store, Some(60)).await;

    // It is saved behind the writes, so they go on until it has been.
    let deadline = Instant::now() + Duration::from_secs(120);
    let mut next = 0;
    while next < 4500 || layers_in(&index).is_empty() {
        assert!(Instant::now() < deadline, "the index was never saved");
        come_and_go(&store, next..next + 250).await;
        next += 250;
    }
    Sample(1).revoke(&store).await;
    assert_sound(&store).await;
    let before = rows(&store).await;

    let saved = TempDir::new().unwrap();
    let oldest = loop {
        let Some(layer) = layers_in(&index).into_iter().next() else { continue };
        if fs::hard_link(&layer, saved.path().join("layer")).is_ok() {
            break layer;
        }
    };
    store.ledger().close().await;
    fs::remove_dir_all(&index).unwrap();
    fs::create_dir_all(index.join("sled.left-by-the-crash")).unwrap();
    fs::rename(saved.path().join("layer"), &oldest).unwrap();

    let store = open(folder.path());
    assert!(rows(&store).await == before);
    assert!(!index.join("sled.left-by-the-crash").exists());
}

/// Prepares documents and then discards them, so that rows are added, changed and deleted.
async fn come_and_go(store: &Store, numbers: std::ops::Range<u32>) {
    let id_of = |number: u32| PreparationId(*Digest::of(number.to_be_bytes()).0.first_chunk().unwrap());
    let prepared = |number| {
        let mut change = Sample(9).prepared();
        if let Change::Prepared { id, preview, .. } = &mut change {
            *id = id_of(number);
            *preview = Digest::of(id.0);
        }
        event(change)
    };
    let discarded = |number| event(Change::Discarded { id: id_of(number) });
    for batch in [numbers.clone().map(prepared).collect::<Vec<_>>(), numbers.map(discarded).collect()] {
        assert!(!store.append_all(batch).await.unwrap().contains(&false));
    }
}

fn open(folder: &Path) -> Store {
    embedded::open(folder, &quick_disk()).unwrap()
}

/// The one that starts at the first event comes first.
fn layers_in(index: &Path) -> Vec<PathBuf> {
    let paths = WalkDir::new(index).max_depth(1).sort_by_file_name().into_iter().flatten().map(|it| it.into_path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "rows")).collect()
}

fn replace(folder: &Path, other: &Path) {
    fs::remove_dir_all(folder).unwrap();
    fs::rename(other, folder).unwrap();
}

fn rewrite(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let original = fs::read(path).unwrap();
    let mut bytes = original.clone();
    change(&mut bytes);
    assert!(bytes != original, "{} was not damaged", path.display());
    fs::write(path, bytes).unwrap();
}
