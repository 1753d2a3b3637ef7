//! Checking a store, and copying one into another: backup, restore and the move between back ends.

pub mod backup;
mod check;
mod content;
mod copy;
mod replay;

use std::sync::Arc;

pub use check::check;
pub use copy::{copy, extends};
use serde::Serialize;

use self::replay::Replay;
use crate::{Blobs, Events, Ledger, Record, Registry, Result, Store};

/// How many events are read at a time.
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
    /// Of those bodies and artifacts, how many the target of a copy lacked.
    pub copied: usize,
    pub index_compared: bool,
    pub problems: Vec<String>,
    /// As it is after those events.
    #[serde(skip)]
    pub registry: Registry,
}

/// The keys, tokens and catalog at the end of a log.
pub async fn registry(source: &Source) -> Result<Registry> {
    let mut replay = Replay::default();
    replay.advance(&*source.events, u64::MAX, |_| {}).await?;
    replay.registry()
}

/// Every record that no event has closed.
pub async fn open_records(store: &Store) -> Result<Vec<Record>> {
    store.all_records().collect(|record| (!record.is_closed()).then_some(record)).await
}
