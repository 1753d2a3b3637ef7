//! The log and the index, kept in step.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, RwLock, Weak};
use std::time::{Duration, Instant};

use async_trait::async_trait;

use super::index::{Index, SNAPSHOT_EVERY, Snapshot, Upkeep, ready};
use super::log::Writer;
use super::{Disk, INDEX, LOG, Reader, blocking};
use crate::backend::{BODIES, Lock};
use crate::queue::{Offered, Queue, Verdicts};
use crate::rows::{self, Key, Row};
use crate::{Change, Error, Event, Events, Guard, Ledger, Result, projection};

/// How long after the index has failed on disk it is tried there again.
const RETRY_DISK: Duration = Duration::from_secs(5);

pub struct EmbeddedLedger {
    state: Arc<State>,
    queue: Queue<(Event, Guard)>,
    artifacts: Arc<tokio::sync::Mutex<()>>,
}

struct State {
    disk: Disk,
    folder: PathBuf,
    /// Lock it before `log`.
    upkeep: Mutex<Upkeep>,
    /// Asks another thread to renew the index.
    renewals: SyncSender<()>,
    /// Lock it before `index`. `None` once closed.
    log: Mutex<Option<Open>>,
    reader: Reader,
    index: RwLock<Index>,
    syncs: AtomicU64,
}

struct Open {
    writer: Writer,
    index_failed_at: Option<Instant>,
    _lock: File,
}

impl EmbeddedLedger {
    pub fn open(disk: &Disk, folder: &Path, lock: File) -> Result<Self> {
        let (writer, reader) = Writer::open(disk, &folder.join(LOG))?;
        let mut upkeep = Upkeep::new(disk, &folder.join(INDEX), &reader);
        let index = upkeep.resume().and_then(|saved| {
            if saved == 0 && writer.end.events > 0 && !super::is_copy(folder) {
                tracing::info!(events = writer.end.events, "rebuilding the index from the log");
            }
            // The first attempt drops a snapshot that it finds damaged.
            upkeep.fresh_index(0).or_else(|_| upkeep.fresh_index(0))
        });

        let (renewals, asked) = sync_channel(1);
        let state = Arc::new(State {
            disk: disk.clone(),
            folder: folder.to_owned(),
            upkeep: Mutex::new(upkeep),
            renewals,
            log: Mutex::default(),
            reader,
            index: RwLock::default(),
            syncs: AtomicU64::new(0),
        });
        let mut open = Open { writer, index_failed_at: None, _lock: lock };
        match index {
            Ok(index) => *state.index.write().expect("not poisoned") = index,
            Err(failure) => state.fall_back(&mut open, &failure)?,
        }
        *state.log.lock().expect("not poisoned") = Some(open);

        let renewing = Arc::downgrade(&state);
        std::thread::Builder::new().name("index".into()).spawn(move || renew_when_asked(&renewing, &asked))?;
        let writing = state.clone();
        let queue = Queue::start("log-writer", move |offered| writing.commit(offered))?;
        Ok(Self { state, queue, artifacts: Arc::default() })
    }

    /// Reads the index, and moves it to memory first if it has failed on disk.
    async fn read<T>(&self, read: impl Fn(&Index) -> Result<T>) -> Result<T> {
        let attempt = || read(&self.state.index.read().expect("not poisoned"));
        let failure = match attempt() {
            Err(failure) => failure,
            found => return found,
        };
        let state = self.state.clone();
        blocking(move || {
            state.fall_back(state.log.lock().expect("not poisoned").as_mut().ok_or_else(closed)?, &failure)
        })
        .await?;
        attempt()
    }
}

impl State {
    fn commit(&self, mut offered: Offered) -> Verdicts {
        let mut log = self.log.lock().expect("not poisoned");
        let open = log.as_mut().ok_or_else(closed)?;
        open.writer.settle()?;
        let has_room = open.writer.has_room();
        if has_room && self.wants_renewal(open) {
            // If it is full, one has been asked for already.
            let _ = self.renewals.try_send(());
        }

        let admitted: Vec<_> = offered.iter().map(|(event, _)| has_room || closes(event)).collect();
        offered.retain(|(event, _)| has_room || closes(event));

        let stage = |offered| ready(projection::stage(&*self.index.read().expect("not poisoned"), offered));
        let staged = stage(offered.clone()).or_else(|failure| {
            self.fall_back(open, &failure)?;
            stage(offered)
        })?;

        if !staged.accepted.is_empty() {
            if staged.accepted.iter().any(|event| matches!(event.change, Change::Prepared { .. })) {
                self.disk.sync_folder(&self.folder.join(BODIES))?;
            }
            open.writer.append(&staged.accepted)?;
            self.syncs.fetch_add(1, Ordering::Relaxed);
            self.reader.set_end(open.writer.end);

            let mut index = self.index.write().expect("not poisoned");
            if let Err(failure) = index.write(staged.writes, staged.accepted.len()) {
                *index = Index::default();
                drop(index);
                self.fall_back(open, &failure).map_err(|failure| Error::Unknown(failure.to_string()))?;
            }
        }

        let mut verdicts = staged.verdicts.into_iter();
        let verdict_of = |is_admitted: bool| {
            let verdict = if is_admitted { verdicts.next() } else { None };
            verdict.unwrap_or_else(|| Err(full()))
        };
        Ok(admitted.into_iter().map(verdict_of).collect())
    }

    /// Rebuilds the index in memory from the log alone, unless it is in memory already.
    fn fall_back(&self, open: &mut Open, failure: &Error) -> Result<()> {
        if !self.is_in_memory() {
            tracing::warn!(%failure, "keeping the index in memory until the disk works again");
            *self.index.write().expect("not poisoned") = Index::default();
            let mut index = Index::in_memory(Snapshot::default());
            index.catch_up(&self.reader)?;
            *self.index.write().expect("not poisoned") = index;
            open.index_failed_at = Some(Instant::now());
        }
        Ok(())
    }

    fn is_in_memory(&self) -> bool {
        self.index.read().expect("not poisoned").is_in_memory()
    }

    fn wants_renewal(&self, open: &Open) -> bool {
        let index = self.index.read().expect("not poisoned");
        let is_due = index.is_in_memory() || index.unsaved() >= SNAPSHOT_EVERY;
        is_due && open.index_failed_at.is_none_or(|at| at.elapsed() >= RETRY_DISK)
    }

    /// Puts an index over a newer snapshot in the present one's place. Writers wait only for the last few events.
    fn renew(&self) {
        let mut upkeep = self.upkeep.lock().expect("not poisoned");
        if !self.log.lock().expect("not poisoned").as_ref().is_some_and(|open| self.wants_renewal(open)) {
            return;
        }
        let was_in_memory = self.is_in_memory();
        let fresh = self.vet(&mut upkeep).and_then(|()| upkeep.fresh_index(SNAPSHOT_EVERY / 2));

        let mut log = self.log.lock().expect("not poisoned");
        let Some(open) = log.as_mut() else { return };
        match fresh.and_then(|mut index| index.catch_up(&self.reader).map(|()| index)) {
            Ok(index) => {
                let replaced = std::mem::replace(&mut *self.index.write().expect("not poisoned"), index);
                open.index_failed_at = None;
                drop(log);
                drop(replaced);
                if was_in_memory {
                    tracing::info!("the index is on disk again");
                }
            }
            Err(failure) => {
                if open.index_failed_at.replace(Instant::now()).is_none() {
                    tracing::warn!(%failure, "the index was not saved; a later write tries again");
                }
            }
        }
    }

    /// If the index is in memory, a damaged snapshot may be the cause, and is dropped. Fails if a new one would take
    /// the disk's last room.
    fn vet(&self, upkeep: &mut Upkeep) -> Result<()> {
        if self.is_in_memory() {
            upkeep.discard_if_damaged();
        }
        if upkeep.is_empty() && !upkeep.has_room() { Err(full()) } else { Ok(()) }
    }

    fn close(&self) -> Result<()> {
        let mut upkeep = self.upkeep.lock().expect("not poisoned");
        let Some(open) = self.log.lock().expect("not poisoned").take() else { return Ok(()) };
        open.writer.close();
        let saved = self.vet(&mut upkeep).and_then(|()| upkeep.save(0));
        *self.index.write().expect("not poisoned") = Index::default();
        saved
    }
}

/// Renews the index each time that is asked for, until the store is dropped.
fn renew_when_asked(state: &Weak<State>, asked: &Receiver<()>) {
    while asked.recv().is_ok()
        && let Some(state) = state.upgrade()
    {
        state.renew();
    }
}

/// Whether the event withdraws access. That must work on a full disk, so it may use the log's reserve.
fn closes(event: &Event) -> bool {
    event.change.closes().is_some() || matches!(event.change, Change::TokenRevoked { .. } | Change::SignedOut { .. })
}

fn full() -> Error {
    Error::Unavailable("the disk is full or failing".into())
}

fn closed() -> Error {
    Error::Unavailable("the store is closed".into())
}

/// Only this process has the store open, so it never lapses.
#[async_trait]
impl Lock for tokio::sync::OwnedMutexGuard<()> {
    async fn confirm(&self) -> Result<()> {
        Ok(())
    }
}

#[async_trait]
impl Events for EmbeddedLedger {
    async fn events(&self, from: u64, limit: usize) -> Result<Vec<Event>> {
        self.state.reader.events(from, limit).await
    }
}

#[async_trait]
impl Ledger for EmbeddedLedger {
    async fn append(&self, events: Offered) -> Verdicts {
        self.queue.append(events).await
    }

    async fn check_writable(&self) -> Result<()> {
        let state = self.state.clone();
        blocking(move || {
            let mut log = state.log.lock().expect("not poisoned");
            let writer = &mut log.as_mut().ok_or_else(closed)?.writer;
            writer.settle()?;
            if writer.has_room() { Ok(()) } else { Err(full()) }
        })
        .await
    }

    async fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        self.read(|index| index.get(key)).await
    }

    async fn get_many(&self, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>> {
        self.read(|index| keys.iter().map(|key| index.get(key)).collect()).await
    }

    async fn scan(&self, keys: Range<Key>, limit: usize) -> Result<Vec<Row>> {
        self.read(|index| index.scan(keys.clone(), limit)).await
    }

    async fn dump(&self, visit: &mut (dyn FnMut(Row) + Send)) -> Result<()> {
        // Damage is found and mended first, since a row cannot be taken back from the visitor.
        self.read(|index| index.rows(rows::every()).try_for_each(|row| row.map(drop))).await?;
        let index = self.state.index.read().expect("not poisoned");
        index.rows(rows::every()).try_for_each(|row| row.map(&mut *visit))
    }

    async fn lock_artifacts(&self) -> Result<Box<dyn Lock>> {
        Ok(Box::new(self.artifacts.clone().lock_owned().await))
    }

    fn syncs(&self) -> u64 {
        self.state.syncs.load(Ordering::Relaxed)
    }

    async fn close(&self) {
        self.queue.close().await;
        let state = self.state.clone();
        if let Err(failure) = blocking(move || state.close()).await {
            tracing::warn!(%failure, "the index was not saved, so the next start replays more of the log");
        }
    }
}
