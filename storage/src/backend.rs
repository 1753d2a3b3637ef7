//! What a back end supplies.

use std::ops::Range;
use std::time::SystemTime;

use answerd_document::Digest;
use async_trait::async_trait;
use futures_util::stream::BoxStream;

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

    /// Shows every row in order, as of one moment if other processes can write.
    async fn dump(&self, visit: &mut (dyn FnMut(Row) + Send)) -> Result<()>;

    /// Held while artifacts are added or dropped, by at most one caller among all replicas.
    async fn lock_artifacts(&self) -> Result<Box<dyn Lock>>;

    /// Keeps other processes from storing a body under this repeat key meanwhile.
    async fn lock_repeat(&self, _repeat: Digest) -> Result<Box<dyn Send>> {
        Ok(Box::new(()))
    }

    /// `None` where listing every body is cheap enough.
    fn in_flight(&self) -> Option<&dyn InFlight> {
        None
    }

    /// How many times this process has made events durable.
    fn syncs(&self) -> u64;

    /// Finishes the appends under way and refuses later ones.
    async fn close(&self);
}

#[async_trait]
pub trait Lock: Send + Sync {
    /// Fails if it has lapsed, as it does while its holder is frozen.
    async fn confirm(&self) -> Result<()>;
}

/// The bodies that could be stray: from before each is written until its event, and from its end until it is erased.
/// The ledger itself notes both events, in the same write.
#[async_trait]
pub trait InFlight: Send + Sync {
    /// Durable on return.
    async fn add(&self, id: PreparationId) -> Result<()>;

    /// Each with the time at which it was noted. [`ANY_BODY`] may be among them.
    async fn list(&self) -> Result<Vec<(PreparationId, SystemTime)>>;

    async fn remove(&self, ids: &[PreparationId]) -> Result<()>;
}

/// It stands for the bodies of a release that kept no such list.
pub const ANY_BODY: PreparationId = PreparationId([0; 16]);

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

    /// The same, for one that is known to be small.
    async fn get_small(&self, blob: Blob) -> Result<Option<Vec<u8>>> {
        self.get(blob).await
    }

    /// Many bodies, in the order of their ids.
    async fn get_bodies(&self, ids: Vec<PreparationId>) -> Result<Vec<Option<Vec<u8>>>>;

    /// Deleting what is not there succeeds.
    async fn delete(&self, blobs: Vec<Blob>) -> Result<()>;

    /// What one of [`Blob::folder`] holds, with the time of each last write.
    fn list(&self, folder: &'static str) -> BoxStream<'static, Result<(Blob, SystemTime)>>;

    /// Blobs that lie apart from the ledger keep a [`Mark`](crate::Mark) of it. Others would be rolled back with it.
    async fn get_mark(&self) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    async fn put_mark(&self, _bytes: Vec<u8>) -> Result<()> {
        Ok(())
    }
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
