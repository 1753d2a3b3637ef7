//! How far a log has come. Kept apart from the log, it shows when that has been rolled back.

use answerd_document::{Digest, json};
use serde::{Deserialize, Serialize};

use crate::codec::encode;
use crate::{Blobs, Events, Result, Store};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub events: u64,
    /// The hash of the last of them.
    pub last: Digest,
    /// The keys that were known to be compromised by then.
    pub compromised: Vec<Digest>,
}

impl Mark {
    /// Whether this log is the one that was marked, at that point or further on.
    pub async fn is_reached_by(&self, log: &dyn Events) -> Result<bool> {
        Ok(hash_of_event_before(log, self.events).await? == Some(self.last))
    }

    /// The one that a cluster keeps in its bucket.
    pub async fn shared_in(blobs: &dyn Blobs) -> Result<Option<Self>> {
        Ok(blobs.get_mark().await?.and_then(|bytes| json::read(&bytes).ok()))
    }
}

impl Store {
    /// `None` for an empty log.
    pub async fn mark(&self) -> Result<Option<Mark>> {
        let events = self.head().await?.events;
        let registry = self.registry().await?;
        let compromised = registry.keys.iter().filter(|key| key.compromised).map(|key| key.id()).collect();
        Ok(hash_of_event_before(self.ledger(), events).await?.map(|last| Mark { events, last, compromised }))
    }

    pub async fn share_mark(&self, mark: &Mark) -> Result<()> {
        self.blobs.put_mark(json::write(mark)).await
    }
}

async fn hash_of_event_before(log: &dyn Events, end: u64) -> Result<Option<Digest>> {
    let Some(number) = end.checked_sub(1) else { return Ok(None) };
    Ok(log.events(number, 1).await?.first().map(|event| Digest::of(encode(event))))
}
