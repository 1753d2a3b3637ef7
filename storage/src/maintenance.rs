//! Checking a store, and copying one into another: backup, restore and the move between back ends.

use std::collections::HashSet;
use std::sync::Arc;

use answerd_document::Digest;
use serde::Serialize;

use crate::backend::{BODIES, Blob};
use crate::bodies::read_body;
use crate::codec::decode;
use crate::projection::{self, Rows};
use crate::store::{read_artifact, read_file_list};
use crate::{Blobs, Error, Event, Events, Head, Ledger, Record, Registry, Result, Store, rows, sweep};

const CHUNK: usize = 2048;

/// A store that is only read, and that a daemon may be writing meanwhile.
#[derive(Clone)]
pub struct Source {
    pub events: Arc<dyn Events>,
    pub blobs: Arc<dyn Blobs>,
    /// Absent when a daemon holds the index.
    pub index: Option<Arc<dyn Ledger>>,
}

impl From<&Store> for Source {
    fn from(store: &Store) -> Self {
        Self { events: store.ledger.clone(), blobs: store.blobs.clone(), index: Some(store.ledger.clone()) }
    }
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    pub events: u64,
    pub leaves: u64,
    pub bodies: usize,
    pub artifacts: usize,
    pub index_compared: bool,
    pub problems: Vec<String>,
}

/// Replays the log, and compares index, tree, bodies and artifacts with what it says.
pub async fn check(source: &Source) -> Result<Findings> {
    let mut replay = Replay::default();
    let mut problems = Vec::new();
    if let Some(index) = &source.index {
        let stored = index.dump().await?;
        let head: Head = stored.get(rows::HEAD).map(|row| decode(row)).transpose()?.unwrap_or_default();
        replay.advance(source, head.events).await?;
        let differing = stored.iter().filter(|(key, value)| replay.rows.get(*key) != Some(value)).count()
            + replay.rows.keys().filter(|key| !stored.contains_key(*key)).count();
        if differing > 0 {
            problems.push(format!("{differing} rows of the index and tree differ from a replay of the log"));
        }
    }
    replay.advance(source, u64::MAX).await?;
    let mut findings = replay.visit(source, None).await?;
    for (blob, _) in source.blobs.list(BODIES).await? {
        if let Blob::Body(id) = blob
            && replay.row::<Record>(&rows::record(id))?.is_some_and(|record| record.is_closed())
            && source.blobs.get(blob).await?.is_some()
        {
            problems.push(format!("the body of {id} is closed and not yet erased; the daemon's next sweep does that"));
        }
    }
    findings.problems.extend(problems);
    Ok(Findings { index_compared: source.index.is_some(), ..findings })
}

/// Copies the log, with the bodies and artifacts that are open at its end, into an empty store.
/// What is missing or damaged is left out and listed. The target stays marked as a copy.
pub async fn copy(source: &Source, target: &Store) -> Result<Findings> {
    if target.head().await?.events > 0 {
        return Err(Error::Unfit("the target already holds a log, and is never overwritten".into()));
    }
    target.mark_as_copy(true).await?;
    let mut replay = Replay::default();
    replay.advance(source, u64::MAX).await?;
    let findings = replay.visit(source, Some(target)).await?;
    let mut copied = 0;
    while copied < findings.events {
        let events = source.events.events(copied, CHUNK.min((findings.events - copied) as usize)).await?;
        copied += events.len() as u64;
        if events.is_empty() || target.append_all(events).await?.contains(&false) {
            return Err(Error::Unfit("the source or the target changed under the copy".into()));
        }
    }
    target.tidy(std::time::SystemTime::now()).await?;
    Ok(findings)
}

/// The keys, tokens and catalog at the end of a log.
pub async fn registry(source: &Source) -> Result<Registry> {
    let mut replay = Replay::default();
    replay.advance(source, u64::MAX).await?;
    Ok(replay.row(rows::REGISTRY)?.unwrap_or_default())
}

/// Whether `newer` begins with every event of `older`.
pub async fn extends(newer: &dyn Events, older: &dyn Events) -> Result<bool> {
    let mut compared = 0;
    loop {
        let events = older.events(compared, CHUNK).await?;
        if events.is_empty() {
            return Ok(true);
        } else if newer.events(compared, events.len()).await? != events {
            return Ok(false);
        }
        compared += events.len() as u64;
    }
}

/// Every record that no event has closed.
pub async fn open_records(store: &Store) -> Result<Vec<Record>> {
    open_among(store.ledger.scan(rows::all(rows::RECORDS), usize::MAX).await?.iter().map(|(_, row)| row))
}

fn open_among<'a>(rows: impl Iterator<Item = &'a Vec<u8>>) -> Result<Vec<Record>> {
    let records = rows.map(|row| decode::<Record>(row));
    records.filter(|record| !record.as_ref().is_ok_and(|record| record.is_closed())).collect()
}

/// An index in memory, built from the log alone.
#[derive(Default)]
struct Replay {
    rows: Rows,
    events: u64,
}

impl Replay {
    /// Gives whether there was anything new.
    async fn advance(&mut self, source: &Source, until: u64) -> Result<bool> {
        let before = self.events;
        loop {
            let events: Vec<Event> =
                source.events.events(self.events, (until - self.events).min(CHUNK as u64) as usize).await?;
            let count = events.len();
            self.events += count as u64;
            let writes = projection::replay(&self.rows, events).await?;
            projection::write_rows(&mut self.rows, writes);
            if count < CHUNK {
                return Ok(self.events > before);
            }
        }
    }

    /// Reads every open body and artifact, and writes each to `target`. A daemon may close and erase one meanwhile,
    /// so a miss only counts if it outlasts the events that came since.
    async fn visit(&mut self, source: &Source, target: Option<&Store>) -> Result<Findings> {
        let (mut bodies, mut artifacts, mut missed) = (HashSet::new(), HashSet::new(), Vec::new());
        loop {
            let mut problems = Vec::new();
            let open = open_among(self.rows.range(rows::all(rows::RECORDS)).map(|(_, row)| row))?;
            for record in open.iter().filter(|record| !bodies.contains(&record.id)).collect::<Vec<_>>() {
                match (read_body(&*source.blobs, record).await, target) {
                    (Err(Error::Damaged(_)), _) => {
                        problems.push(format!("the body of {} is missing or damaged", record.id));
                        continue;
                    }
                    (Ok(body), Some(target)) => {
                        let repeat = Digest(*body.first_chunk().expect("a sound body starts with its repeat key"));
                        target.blobs.put_body(record.id, body, repeat).await?;
                    }
                    (outcome, _) => drop(outcome?),
                }
                bodies.insert(record.id);
            }
            for hash in self.artifacts(source).await? {
                if artifacts.contains(&hash) {
                    continue;
                }
                match (read_artifact(&*source.blobs, hash).await, target) {
                    (Err(Error::Damaged(problem)), _) => {
                        problems.push(problem);
                        continue;
                    }
                    (Ok(bytes), Some(target)) => target.blobs.put_artifact(hash, bytes).await?,
                    (outcome, _) => drop(outcome?),
                }
                artifacts.insert(hash);
            }
            let (events, leaves) = (self.events, self.row::<Head>(rows::HEAD)?.unwrap_or_default().tree.size());
            if problems.iter().all(|problem| missed.contains(problem)) || !self.advance(source, u64::MAX).await? {
                let bodies = open.iter().filter(|record| bodies.contains(&record.id)).count();
                return Ok(Findings {
                    events,
                    leaves,
                    bodies,
                    artifacts: artifacts.len(),
                    index_compared: false,
                    problems,
                });
            }
            missed = problems;
        }
    }

    async fn artifacts(&self, source: &Source) -> Result<Vec<Digest>> {
        let registry: Registry = self.row(rows::REGISTRY)?.unwrap_or_default();
        let roots = sweep::roots(&registry, self.rows.keys());
        let mut hashes = roots.plugins;
        for package in roots.packages {
            hashes.push(package);
            match read_file_list(&*source.blobs, package).await {
                Ok(list) => hashes.extend(list.0.into_values()),
                // The caller reads the list too, and reports it.
                Err(Error::Damaged(_)) => {}
                Err(failure) => return Err(failure),
            }
        }
        Ok(hashes)
    }

    fn row<T: serde::de::DeserializeOwned>(&self, key: &[u8]) -> Result<Option<T>> {
        self.rows.get(key).map(|row| decode(row)).transpose()
    }
}
