//! Torn writes are recovered, and a damaged log is refused.

use std::fs;
use std::path::{Path, PathBuf};

use answerd_storage::embedded::{self, LOG};
use answerd_storage::{Error, Event, Store};
use tempfile::TempDir;

use crate::disk_model::quick_disk;
use crate::fixtures::{Sample, append, captured, event, install, installation, log};

#[tokio::test]
async fn a_last_batch_torn_at_any_length_is_dropped_whole() {
    let written = Written::new().await;
    let last = written.last_batch();
    let bytes = &written.bytes;
    for cut in last.offset + 1..bytes.len() {
        let ends_there = bytes[..cut].to_vec();
        let back_lost = [&bytes[..cut], &vec![0; bytes.len() - cut + 64]].concat();
        let front_lost = [&bytes[..last.offset], &vec![0; cut - last.offset], &bytes[cut..]].concat();
        for torn in [ends_there, back_lost, front_lost] {
            let folder = folder_with(&torn, &last.mark);
            let store = open(folder.path());
            assert_eq!(log(&store).await, written.events[..last.events], "cut at {cut}");
            assert!(read(folder.path(), "events")[last.offset..].iter().all(|&byte| byte == 0), "cut at {cut}");
            append(&store, captured("later")).await.unwrap();
            assert_eq!(log(&store).await[last.events..], [event(captured("later"))], "cut at {cut}");
            store.ledger().close().await;
        }
    }
}

#[tokio::test]
async fn whole_batches_beyond_the_mark_are_kept() {
    let written = Written::new().await;
    for boundary in &written.boundaries {
        let folder = folder_with(&written.bytes, &boundary.mark);
        let store = open(folder.path());
        assert_eq!(log(&store).await, written.events);
        store.ledger().close().await;
    }
}

#[tokio::test]
async fn damage_to_any_byte_that_the_mark_covers_stops_the_open() {
    let written = Written::new().await;
    for at in 0..written.bytes.len() {
        written.assert_refused(&written.flipped(at), &written.boundaries.last().unwrap().mark, at);
    }
}

#[tokio::test]
async fn a_log_cut_short_of_its_mark_stops_the_open() {
    let written = Written::new().await;
    for at in 0..written.bytes.len() {
        written.assert_refused(&written.bytes[..at], &written.boundaries.last().unwrap().mark, at);
    }
}

#[tokio::test]
async fn damage_before_the_last_batch_stops_the_open_even_when_the_mark_lags() {
    let written = Written::new().await;
    for at in 0..written.last_batch().offset {
        written.assert_refused(&written.flipped(at), &written.boundaries[0].mark, at);
    }
}

#[tokio::test]
async fn a_missing_log_is_not_replaced_by_an_empty_one() {
    let folder = TempDir::new().unwrap();
    let store = open(folder.path());
    install(&store).await;
    store.ledger().close().await;
    fs::remove_file(log_file(folder.path(), "events")).unwrap();
    assert!(refusal(folder.path()).contains("is missing"));
    fs::remove_dir_all(folder.path().join(LOG)).unwrap();
    assert!(refusal(folder.path()).contains("has lost its event log"));
}

/// A sound log of several batches, without its reserve.
struct Written {
    bytes: Vec<u8>,
    events: Vec<Event>,
    /// Before the first batch, and after each.
    boundaries: Vec<Boundary>,
}

struct Boundary {
    offset: usize,
    events: usize,
    mark: Vec<u8>,
}

impl Written {
    async fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let sample = Sample(1);
        let store = open(folder.path());
        let boundary = |events| {
            let mark = read(folder.path(), "head");
            Boundary { offset: u64::from_le_bytes(*mark.first_chunk().unwrap()) as usize, events, mark }
        };

        let mut events = Vec::new();
        let mut boundaries = vec![boundary(0)];
        // The last batch ends in a letter, so zeros cannot complete a torn copy of it.
        let last = vec![sample.revoked(), captured("law")];
        for batch in [installation().to_vec(), vec![sample.prepared()], vec![sample.published(None)], last] {
            let batch: Vec<_> = batch.into_iter().map(event).collect();
            assert!(!store.append_all(batch.clone()).await.unwrap().contains(&false));
            events.extend(batch);
            boundaries.push(boundary(events.len()));
        }
        store.ledger().close().await;
        let bytes = read(folder.path(), "events")[..boundaries.last().unwrap().offset].to_vec();
        Self { bytes, events, boundaries }
    }

    fn last_batch(&self) -> &Boundary {
        &self.boundaries[self.boundaries.len() - 2]
    }

    fn flipped(&self, at: usize) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        bytes[at] ^= 1 << (at % 8);
        bytes
    }

    /// The refusal names the start of the batch that holds byte `at`, and both files stay as they were.
    fn assert_refused(&self, bytes: &[u8], mark: &[u8], at: usize) {
        let batch = self.boundaries.iter().rfind(|boundary| boundary.offset <= at);
        let (offset, events) = batch.map_or((0, 0), |batch| (batch.offset, batch.events));
        let folder = folder_with(bytes, mark);
        let message = refusal(folder.path());
        assert!(message.contains(&format!("at byte {offset}, where event {events} ")), "byte {at}: {message}");
        assert!(read(folder.path(), "events") == bytes, "byte {at}");
        assert!(read(folder.path(), "head") == mark, "byte {at}");
    }
}

fn folder_with(events: &[u8], mark: &[u8]) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join(LOG)).unwrap();
    fs::write(log_file(folder.path(), "events"), events).unwrap();
    fs::write(log_file(folder.path(), "head"), mark).unwrap();
    folder
}

fn open(folder: &Path) -> Store {
    embedded::open(folder, &quick_disk()).unwrap()
}

fn refusal(folder: &Path) -> String {
    match embedded::open(folder, &quick_disk()).map(drop) {
        Err(Error::Damaged(message)) => message,
        other => format!("not refused as damaged: {other:?}"),
    }
}

fn log_file(folder: &Path, name: &str) -> PathBuf {
    folder.join(LOG).join(name)
}

fn read(folder: &Path, name: &str) -> Vec<u8> {
    fs::read(log_file(folder, name)).unwrap()
}
