//! The store and the clock together: writing events on someone's behalf, and reading them back for the operator.

use std::time::Duration;

use answerd_api::log::{Logged, LoggedArtifact, LoggedEvent, LoggedToken};
use answerd_api::operator::{CreateToken, ReadLog};
use answerd_api::{CallerId, text};
use answerd_document::Digest;
use answerd_storage::{Change, Event, Events, Guard, InstalledPackage, InstalledPlugin, Result, Store, Token, Voucher};
use tokio::sync::RwLock;

use crate::clock::Clock;

/// Replicas' clocks may differ by this much without a warning.
const HARMLESS_LEAD: Duration = Duration::from_secs(60);

/// What to do with a store that has lost its latest events.
pub const AFTER_ROLLBACK: &str = "serving it could reopen revoked pages and fork the log. Go back to the complete \
    store if it exists. If not, run `answerd backup` into the folder of your latest backup, which keeps whichever knows \
    more, and `answerd restore` that into an empty store";

/// A record outside the store knows a longer log, or another one. The text says which record, and what it knows.
#[derive(Debug, thiserror::Error)]
#[error("this store has been rolled back, or is an old copy: {0}. It is not served, since {AFTER_ROLLBACK}")]
pub struct RolledBack(pub String);

pub struct EventLog {
    pub store: Store,
    pub clock: Clock,
    /// Held to add a leaf, and exclusively to rotate the key, which must name the tree's size. Correctness rests on the
    /// store refusing events that do not follow; this only spares the process needless races.
    pub(crate) tree: RwLock<()>,
}

/// On whose behalf an event is written.
#[derive(Clone, Copy)]
pub struct Author {
    pub(crate) id: CallerId,
    /// The hash of the token, which must still exist when the event is written.
    pub(crate) token: Option<Digest>,
}

impl EventLog {
    pub fn new(store: Store, clock: Clock) -> Self {
        Self { store, clock, tree: RwLock::default() }
    }

    /// Returns once the event is durable.
    pub async fn record(&self, by: Author, change: Change) -> Result<()> {
        self.store.append(Event { at: self.clock.now(), change }, by.guard()).await
    }

    /// Records many for the cost of one, and tells of each whether it followed from the state.
    pub async fn record_all(&self, by: Author, changes: Vec<Change>) -> Result<Vec<bool>> {
        let at = self.clock.now();
        self.store.append_all_if(by.guard(), changes.into_iter().map(|change| Event { at, change })).await
    }

    /// Shows `visit` every event from the one with this number on.
    pub async fn visit_from(&self, mut next: u64, mut visit: impl FnMut(Event)) -> Result<()> {
        loop {
            let events = self.store.ledger().events(next, ReadLog::MOST).await?;
            if events.is_empty() {
                return Ok(());
            }
            next += events.len() as u64;
            events.into_iter().for_each(&mut visit);
        }
    }
}

impl Author {
    /// For what needs no token: the daemon's own work, and a revoke by its secret.
    pub const DAEMON: Self = Self { id: CallerId::ADMIN, token: None };

    pub(crate) fn guard(self) -> Guard {
        Guard { token: self.token, quota: None }
    }
}

/// Brings a clock up to the log's last event, so that a restart does not take the store back in time.
pub async fn clock_after(store: &Store, clock: Clock) -> Result<Clock> {
    clock.advance_to(store.last_written().await?.unwrap_or_default());
    let lead = clock.lead();
    if lead > HARMLESS_LEAD {
        tracing::warn!(
            "this machine's clock is {} behind the log's last event, so time runs on from that event. If the machine is \
             right, serve with --reset-clock until something has been written",
            text::duration(lead.as_secs())
        );
    }
    Ok(clock)
}

/// Reads events as `answerd log` shows them.
pub async fn read(log: &dyn Events, ReadLog { from, limit }: ReadLog) -> Result<Vec<LoggedEvent>> {
    let events = log.events(from, limit.min(ReadLog::MOST)).await?;
    let numbered = (from..).zip(events);
    Ok(numbered.map(|(number, Event { at, change })| LoggedEvent { number, at, change: shown(change) }).collect())
}

/// What a token was created with.
pub(crate) fn rights_of(token: &Token) -> CreateToken {
    CreateToken {
        name: token.name.clone(),
        scopes: token.scopes.clone(),
        approval: token.approval,
        calls_per_minute: token.calls_per_minute,
        quota_bytes: token.quota_bytes,
    }
}

fn shown(change: Change) -> Logged {
    match change {
        Change::LogStarted { origin, key, .. } => Logged::LogStarted { origin, key: hex::encode(key.0) },
        Change::KeyRotated { key, tree_size, .. } => Logged::KeyRotated { key: hex::encode(key.0), tree_size },
        Change::KeyCompromised { key } => Logged::KeyCompromised { key },
        Change::Restored { origin, key, tree_size, .. } => {
            Logged::Restored { origin, key: hex::encode(key.0), tree_size }
        }
        Change::TokenCreated { token } => {
            Logged::TokenCreated { token: LoggedToken { caller: token.caller, rights: rights_of(&token) } }
        }
        Change::TokenRevoked { caller } => Logged::TokenRevoked { caller },
        Change::PluginAdded { plugin: InstalledPlugin { name, version, hash, bundled }, shared } => {
            Logged::PluginAdded { plugin: LoggedArtifact { name, version, hash, plugin: None, bundled }, shared }
        }
        Change::PluginRemoved { name } => Logged::PluginRemoved { name },
        Change::PackageAdded { package: InstalledPackage { name, version, hash, plugin, bundled }, shared } => {
            let package = LoggedArtifact { name, version, hash, plugin: Some(plugin), bundled };
            Logged::PackageAdded { package, shared }
        }
        Change::PackageRemoved { name, version } => Logged::PackageRemoved { name, version },
        Change::Captured { caller, producer } => Logged::Captured { caller, producer },
        Change::Prepared { id, caller, preview_until, document, size, pins, .. } => {
            Logged::Prepared { id, caller, preview_until, document, size, pins }
        }
        Change::ApprovalRequested { id, options } => Logged::ApprovalRequested { id, options },
        Change::Approved { id, options, by } => Logged::Approved { id, options, by },
        Change::Published { id, public_id, options, key, .. } => Logged::Published { id, public_id, options, key },
        Change::Discarded { id } => Logged::Discarded { id },
        Change::Lapsed { id } => Logged::Lapsed { id },
        Change::Revoked { id, reason } => Logged::Revoked { id, reason },
        Change::Expired { id } => Logged::Expired { id },
        Change::Held { id } => Logged::Held { id },
        Change::Released { id } => Logged::Released { id },
        Change::Denied { id, by } => Logged::Denied { id, by },
        Change::LinkUsed { caller, .. } => Logged::LinkUsed { caller },
        Change::SignedOut { caller, .. } => Logged::SignedOut { caller },
        Change::Proposed { id, proposal } => Logged::Proposed { id, proposal },
        Change::ProposalApproved { id, proposal, by } => Logged::ProposalApproved { id, proposal, by },
        Change::RenewalDenied { id, by } => Logged::RenewalDenied { id, by },
        Change::Corrected { id, public_id, options, key, supersedes, .. } => {
            Logged::Corrected { id, public_id, options, key, supersedes }
        }
        Change::Renewed { id, options, key, .. } => Logged::Renewed { id, options, key },
        Change::Vouched { by: Voucher::Witnesses, checkpoint } => Logged::Witnessed { tree_size: checkpoint.size },
        Change::Vouched { checkpoint, .. } => Logged::Timestamped { tree_size: checkpoint.size },
        Change::SecretReplaced { .. } => Logged::SecretReplaced {},
        Change::RevokeSecretKept { id, .. } => Logged::RevokeSecretKept { id },
    }
}
