//! Having checkpoints cosigned by witnesses, and timestamped. Both run beside the daemon's work, which never waits.

mod timestamps;
mod witnesses;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use answerd_api::Result;
use answerd_document::Digest;
use answerd_document::tlog::Policy;
use answerd_storage::embedded::Disk;
use answerd_storage::{self as storage, Change, Vouched, Voucher};
use anyhow::Context;
use futures_util::future::OptionFuture;

use self::timestamps::Timestamps;
use self::witnesses::Witnesses;
use crate::event_log::{Author, EventLog, RolledBack};
use crate::keyring::Keyring;
use crate::metrics::Metrics;
use crate::settings::Settings;

pub struct Vouching {
    witnesses: Option<Witnesses>,
    timestamps: Option<Timestamps>,
    /// What a witness has said of a rollback. It is kept, since the witness may be away at the next start.
    alarm_file: PathBuf,
}

/// What both need of the daemon.
#[derive(Clone)]
pub struct Ground {
    pub log: Arc<EventLog>,
    pub keyring: Arc<Keyring>,
    pub metrics: Arc<Metrics>,
}

/// Counts each failure of a service, and logs only when an outage begins and ends.
struct Health {
    name: String,
    is_failing: AtomicBool,
}

impl Vouching {
    pub async fn new(settings: &Settings, policy: Option<Arc<Policy>>, ground: &Ground) -> anyhow::Result<Self> {
        let witnesses = policy.map(|policy| Witnesses::new(policy, ground.clone()));
        let timestamps = settings.timestamp_url.as_ref().map(|url| Timestamps::new(url.as_str(), ground.clone()));
        let registry = ground.log.store.registry().await?;
        let log = Digest::of(&registry.active_key().context("the log has no key")?.origin);
        Ok(Self {
            alarm_file: settings.data()?.join(format!("rolled-back-{}", &log.hex()[..12])),
            witnesses: witnesses.transpose().context("witness_policy")?,
            timestamps: timestamps.transpose().context("timestamp_url")?,
        })
    }

    /// Asks the witnesses what they know, before anything is served. One that is away is asked again later.
    pub async fn check(&self) -> Result<(), RolledBack> {
        if let Ok(said) = fs::read_to_string(&self.alarm_file) {
            return Err(RolledBack(format!("{said} (if that no longer holds, delete {})", self.alarm_file.display())));
        }
        match &self.witnesses {
            Some(witnesses) => witnesses.round().await.map_err(|alarm| self.remembered(alarm)),
            None => Ok(()),
        }
    }

    /// Runs until it is dropped, or a witness turns out to know another log.
    pub async fn keep(&self) -> RolledBack {
        tokio::select! {
            Some(alarm) = OptionFuture::from(self.witnesses.as_ref().map(Witnesses::keep)) => self.remembered(alarm),
            Some(never) = OptionFuture::from(self.timestamps.as_ref().map(Timestamps::keep)) => match never {},
            else => std::future::pending().await,
        }
    }

    fn remembered(&self, alarm: RolledBack) -> RolledBack {
        if let Err(error) = Disk::default().replace(&self.alarm_file, alarm.0.as_bytes()) {
            tracing::warn!(%error, "the rollback was not noted, so only the witness keeps this store from starting");
        }
        alarm
    }
}

impl Ground {
    /// Records a vouched checkpoint. Another replica may have come first with a larger one, which is as good.
    async fn record(&self, by: Voucher, checkpoint: Vouched) -> Result<()> {
        match self.log.record(Author::DAEMON, Change::Vouched { by, checkpoint }).await {
            Ok(()) | Err(storage::Error::Conflict) => Ok(()),
            Err(failure) => Err(failure.into()),
        }
    }

    /// How many leaves no such checkpoint covers.
    async fn waiting_for(&self, by: Voucher) -> Result<u64> {
        let covered = self.log.store.last_vouched(by).await?.map_or(0, |last| last.size);
        Ok(self.log.store.head().await?.tree.size() - covered)
    }
}

impl Health {
    fn of(name: &str) -> Self {
        Self { name: name.to_owned(), is_failing: AtomicBool::new(false) }
    }

    fn fail(&self, metrics: &Metrics, why: &str) {
        metrics.vouching_failure(&self.name);
        if !self.is_failing.swap(true, Ordering::Relaxed) {
            tracing::warn!(service = ?self.name, ?why, "a checkpoint was not vouched for; it will be asked again");
        }
    }

    fn succeed(&self) {
        if self.is_failing.swap(false, Ordering::Relaxed) {
            tracing::info!(service = ?self.name, "it vouches for checkpoints again");
        }
    }
}
