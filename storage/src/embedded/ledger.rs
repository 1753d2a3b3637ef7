//! The log and the index, kept in step.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, RwLock};
use std::time::{Duration, Instant};

use async_trait::async_trait;

use super::index::{Index, ready};
use super::log::{Reader, Writer};
use super::{Disk, INDEX, LOG, blocking};
use crate::backend::{BODIES, Lock};
use crate::queue::{Offered, Queue, Verdicts};
use crate::rows::{self, Key, Row};
use crate::{Change, Error, Event, Events, Ledger, Result, projection};

/// How long an index stays in memory before the disk is tried again.
const RETRY_DISK: Duration = Duration::from_secs(5);

pub struct EmbeddedLedger {
    state: Arc<State>,
    queue: Queue,
    artifacts: Arc<tokio::sync::Mutex<()>>,
}

struct State {
    disk: Disk,
    folder: PathBuf,
    /// Lock it before `index`. `None` once closed.
    log: Mutex<Option<Open>>,
    reader: Reader,
    index: RwLock<Index>,
    syncs: AtomicU64,
}

struct Open {
    writer: Writer,
    in_memory_since: Option<Instant>,
    _lock: File,
}

impl EmbeddedLedger {
    pub fn open(disk: &Disk, folder: &Path, lock: File) -> Result<Self> {
        let writer = Writer::open(disk, &folder.join(LOG))?;
        let reader = Reader::following(&folder.join(LOG))?;
        reader.set_end(writer.end);
        let index = Index::sealed(&folder.join(INDEX), writer.end).map(Ok).unwrap_or_else(|| {
            if writer.end.events > 0 && !super::is_copy(folder) {
                tracing::info!(events = writer.end.events, "rebuilding the index from the log");
            }
            Index::build_on_disk(&folder.join(INDEX), &reader)
        });
        let mut open = Open { writer, in_memory_since: None, _lock: lock };
        let (disk, folder, syncs) = (disk.clone(), folder.to_owned(), AtomicU64::new(0));
        let state =
            Arc::new(State { disk, folder, log: Mutex::new(None), reader, index: RwLock::new(Index::Stale), syncs });
        match index {
            Ok(index) => *state.index.write().expect("not poisoned") = index,
            Err(failure) => state.fall_back(&mut open, &failure)?,
        }
        *state.log.lock().expect("not poisoned") = Some(open);
        let writing = state.clone();
        Ok(Self { state, queue: Queue::start(move |offered| writing.commit(offered))?, artifacts: Arc::default() })
    }

    /// Reads the index, and moves it to memory first if sled has failed.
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
        if has_room {
            self.return_to_disk(open);
        }
        let admitted: Vec<_> = offered.iter().map(|(event, _)| has_room || closes(event)).collect();
        offered.retain(|(event, _)| has_room || closes(event));
        let stage = |offered| ready(projection::stage(&*self.index.read().expect("not poisoned"), offered));
        let staged = match stage(offered) {
            Ok(staged) => staged,
            Err(failure) => return self.fall_back(open, &failure).and(Err(failure)),
        };
        if !staged.accepted.is_empty() {
            if staged.accepted.iter().any(|event| matches!(event.change, Change::Prepared { .. })) {
                self.disk.sync_folder(&self.folder.join(BODIES))?;
            }
            open.writer.append(&staged.accepted)?;
            self.syncs.fetch_add(1, Ordering::Relaxed);
            self.reader.set_end(open.writer.end);
            let mut index = self.index.write().expect("not poisoned");
            if let Err(failure) = index.write(staged.writes) {
                *index = Index::Stale;
                drop(index);
                self.fall_back(open, &failure).map_err(|failure| Error::Unknown(failure.to_string()))?;
            }
        }
        let mut verdicts = staged.verdicts.into_iter();
        Ok(admitted
            .into_iter()
            .map(|admitted| admitted.then(|| verdicts.next()).flatten().unwrap_or_else(|| Err(full())))
            .collect())
    }

    fn fall_back(&self, open: &mut Open, failure: &Error) -> Result<()> {
        if !matches!(*self.index.read().expect("not poisoned"), Index::Memory(_)) {
            tracing::warn!(%failure, "keeping the index in memory until the disk works again");
            *self.index.write().expect("not poisoned") = Index::Stale;
            let index = Index::build_in_memory(&self.reader)?;
            *self.index.write().expect("not poisoned") = index;
            open.in_memory_since = Some(Instant::now());
        }
        Ok(())
    }

    fn return_to_disk(&self, open: &mut Open) {
        if open.in_memory_since.is_none_or(|since| since.elapsed() < RETRY_DISK) {
            return;
        }
        open.in_memory_since = Some(Instant::now());
        let free = rustix::fs::statvfs(&self.folder).map_or(0, |disk| disk.f_bavail.saturating_mul(disk.f_frsize));
        if free > 16 * open.writer.end.offset + (8 << 20)
            && let Ok(index) = Index::build_on_disk(&self.folder.join(INDEX), &self.reader)
        {
            tracing::info!("the index is on disk again");
            *self.index.write().expect("not poisoned") = index;
            open.in_memory_since = None;
        }
    }

    fn close(&self) -> Result<()> {
        let Some(open) = self.log.lock().expect("not poisoned").take() else { return Ok(()) };
        open.writer.close();
        let index = std::mem::replace(&mut *self.index.write().expect("not poisoned"), Index::Stale);
        index.close(&self.folder.join(INDEX), open.writer.end)
    }
}

/// Withdrawing access must work on a full disk, so these may use the log's reserve.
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
            tracing::warn!(%failure, "the index was not sealed, so the next start rebuilds it");
        }
    }
}
