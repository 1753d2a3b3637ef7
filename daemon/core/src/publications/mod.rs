//! A document's life: prepared, published, perhaps renewed or corrected, and then revoked or expired.
//! `decide` says what may happen, and the other files make it so.

mod approval;
mod batch;
mod close;
mod decide;
mod evidence;
mod find;
mod list;
mod matching;
mod notices;
mod prepare;
mod publish;
mod read;
mod release;
mod renew;
mod shared_artifacts;
mod sweep;
mod withdraw;

use std::sync::Arc;

use answerd_api::{Code, Error, PreparationId, PublicId, Result};
use answerd_document::tlog::Policy;
use answerd_document::{Address, Instant, NoAddress};
use answerd_render::Words;
use answerd_storage::{self as storage, Record, Store};
pub use evidence::StatusOf;
pub use notices::verdict_of;
pub use prepare::Framing;
pub use read::{Closed, OpenPage, Parsed, SMALL_DOCUMENT};
use tokio::sync::{Mutex, Semaphore};

use self::decide::TtlPolicy;
use self::shared_artifacts::SharedArtifacts;
use crate::budget::Budget;
use crate::event_log::EventLog;
use crate::gate::Caller;
use crate::keyring::Keyring;
use crate::page_cache::PageCache;
use crate::settings::Settings;

/// How often a command is decided again after another event came first. A record only moves forward, so a few suffice.
const ATTEMPTS: usize = 8;

pub struct Publications {
    /// A page is dropped from it when its content is erased.
    pub pages: PageCache,
    artifacts: SharedArtifacts,
    settings: Arc<Settings>,
    base_url: String,
    log: Arc<EventLog>,
    keyring: Arc<Keyring>,
    /// The site's own, by which a bundle's checkpoint is chosen.
    policy: Option<Arc<Policy>>,
    /// What the documents being read are charged to.
    budget: Budget,
    /// By the first byte of a repeat key, so that a retry which overtakes its original finds its preparation.
    repeats: [Mutex<()>; 256],
    reading_for_approval: Mutex<()>,
    /// One for each part of a search that is being read, so that searches leave room for readers.
    searching: Arc<Semaphore>,
}

impl Publications {
    /// `base_url` is where readers reach the daemon, without a last slash.
    pub fn new(
        settings: Arc<Settings>,
        base_url: String,
        log: Arc<EventLog>,
        keyring: Arc<Keyring>,
        budget: Budget,
        policy: Option<Arc<Policy>>,
    ) -> Self {
        let repeats = std::array::from_fn(|_| Mutex::default());
        Self {
            pages: PageCache::default(),
            artifacts: SharedArtifacts::default(),
            settings,
            base_url,
            log,
            keyring,
            policy,
            budget,
            repeats,
            reading_for_approval: Mutex::default(),
            searching: Arc::new(Semaphore::new(find::PARTS_AT_ONCE)),
        }
    }

    pub fn public_url(&self, id: PublicId) -> String {
        format!("{}/a/{id}", self.base_url)
    }

    fn preview_url(&self, id: PreparationId) -> String {
        format!("{}/p/{}", self.base_url, self.keyring.keys().preview_token(id))
    }

    fn ttl_policy(&self) -> TtlPolicy {
        TtlPolicy { default: self.settings.default_ttl, most: self.settings.max_ttl }
    }

    /// The caller's page at this address. Another caller's is as unknown as one that never existed.
    async fn own_page(&self, caller: &Caller, address: &str) -> Result<Record> {
        let record = self.store().published_at(read_public_id(address)?).await?;
        let own = record.filter(|record| record.caller == caller.id);
        own.ok_or_else(|| Error::new(Code::NotFound, "you have no page with this id"))
    }

    async fn records_of(&self, ids: &[PreparationId]) -> Result<Vec<Record>> {
        Ok(self.store().records(ids).await?.into_iter().flatten().collect())
    }

    async fn public_id_of(&self, id: PreparationId) -> Result<Option<PublicId>> {
        let record = self.store().record(id).await?;
        Ok(record.as_ref().and_then(Record::publication).map(|publication| publication.public_id))
    }

    fn store(&self) -> &Store {
        &self.log.store
    }

    pub fn now(&self) -> Instant {
        self.log.clock.now()
    }
}

/// Another caller's preparation is as unknown as one that never existed.
fn no_preparation() -> Error {
    Error::new(Code::NotFound, "you have no preparation with this id").at("preparationId")
}

/// Reads a public id, or the page's whole address, which people paste as often.
fn read_public_id(text: &str) -> Result<PublicId> {
    let problem = match Address::read(text) {
        Ok(address) => match address.public_id.and_then(|id| id.parse().ok()) {
            Some(id) => return Ok(id),
            None => NoAddress::None,
        },
        Err(problem) => problem,
    };
    Err(Error::new(Code::NotFound, Words::english().no_address(problem)))
}

/// Whether the event was appended. If not, another came first, and the command must be decided again.
fn appended(outcome: storage::Result<()>) -> Result<bool> {
    match outcome {
        Ok(()) => Ok(true),
        Err(storage::Error::Conflict) => Ok(false),
        Err(failure) => Err(failure.into()),
    }
}

fn damaged(problem: &str) -> storage::Error {
    storage::Error::Damaged(problem.to_owned())
}
