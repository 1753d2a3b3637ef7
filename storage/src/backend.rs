//! What a back end supplies.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::SystemTime;

use answerd_document::Digest;
use async_trait::async_trait;

use crate::rows::{Key, Row};
use crate::{Event, PreparationId, Result};

/// Conditions on an append that are not part of the event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Guard {
    /// The token with this hash must not have been revoked.
    pub token: Option<Digest>,
    /// The caller's open documents, with this one, may not exceed this many bytes.
    pub quota: Option<u64>,
}

/// A log that can be read.
#[async_trait]
pub trait Events: Send + Sync {
    /// Durable events, numbered from 0.
    async fn events(&self, from: u64, limit: usize) -> Result<Vec<Event>>;
}

/// The log and its index. A read sees every append that was acknowledged before it began, and none that is not durable.
#[async_trait]
pub trait Ledger: Events {
    /// Appends, in order, each event that its state and guard allow, and returns once they are durable.
    /// The outer error concerns them all.
    async fn append(&self, events: Vec<(Event, Guard)>) -> Result<Vec<Result<()>>>;

    /// Fails if an append that opens something would fail now.
    async fn check_writable(&self) -> Result<()> {
        self.append(Vec::new()).await.map(drop)
    }

    async fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>>;

    async fn get_many(&self, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>>;

    async fn scan(&self, keys: Range<Key>, limit: usize) -> Result<Vec<Row>>;

    /// Every row, as of one moment.
    async fn dump(&self) -> Result<BTreeMap<Key, Vec<u8>>>;

    /// Held while artifacts are added or dropped, by at most one caller among all replicas.
    async fn lock_artifacts(&self) -> Result<Box<dyn Send>>;

    /// How many times this process has made events durable.
    fn syncs(&self) -> u64;

    /// Finishes the appends under way and refuses later ones.
    async fn close(&self);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blob {
    Body(PreparationId),
    /// Points from a keyed hash of caller and content to their preparation.
    Repeat(Digest),
    Artifact(Digest),
}

/// Files that can really be deleted.
#[async_trait]
pub trait Blobs: Send + Sync {
    /// Stores a body and points `repeat` at it. Both are durable no later than the event that names the body.
    async fn put_body(&self, id: PreparationId, bytes: Vec<u8>, repeat: Digest) -> Result<()>;

    /// Durable on return.
    async fn put_artifact(&self, hash: Digest, bytes: Vec<u8>) -> Result<()>;

    /// A repeat reads as the text of its preparation's id.
    async fn get(&self, blob: Blob) -> Result<Option<Vec<u8>>>;

    /// Many bodies, in the order of their ids.
    async fn get_bodies(&self, ids: Vec<PreparationId>) -> Result<Vec<Option<Vec<u8>>>>;

    /// Deleting what is not there succeeds.
    async fn delete(&self, blobs: Vec<Blob>) -> Result<()>;

    /// What one of [`Blob::folder`] holds, with the time of each last write.
    async fn list(&self, folder: &'static str) -> Result<Vec<(Blob, SystemTime)>>;
}

pub const BODIES: &str = "bodies";
pub const ARTIFACTS: &str = "artifacts";

impl Blob {
    pub fn folder(self) -> &'static str {
        if let Self::Artifact(_) = self { ARTIFACTS } else { BODIES }
    }

    pub fn name(self) -> String {
        match self {
            Self::Body(id) => id.to_string(),
            Self::Repeat(key) => format!("repeat_{}", key.hex()),
            Self::Artifact(hash) => hash.hex(),
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        match name.strip_prefix("repeat_") {
            Some(key) => Digest::from_hex(key).map(Self::Repeat),
            None => name.parse().ok().map(Self::Body).or_else(|| Digest::from_hex(name).map(Self::Artifact)),
        }
    }
}
