//! Running the operator's commands: in the daemon, or on the store itself when none is up.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use answerd_api::operator::{Install, Installed, Operation};
use answerd_client::Client;
use answerd_core::clock::Clock;
use answerd_core::operator::Operating;
use answerd_core::{Parts, event_log};
use anyhow::{Result, bail};

use crate::context::Context;

pub enum Operator {
    Daemon(Client),
    Store(Box<Parts>),
}

/// Runs one command.
pub async fn operate<O: Operation>(context: &Context, operation: O) -> Result<O::Reply> {
    let operator = Operator::find(context).await?;
    let outcome = operator.run(operation).await;
    operator.close().await;
    outcome
}

/// Refuses to write beside a file of another user's, as root could: the daemon could not open what it wrote.
pub fn require_owner_of(path: &Path) -> Result<()> {
    if let Ok(metadata) = path.metadata()
        && metadata.uid() != 0
        && rustix::process::geteuid().is_root()
    {
        bail!(
            "{} belongs to another user; run this as that user: sudo -u '#{}' answerd …",
            path.display(),
            metadata.uid()
        );
    }
    Ok(())
}

impl Operator {
    pub async fn find(context: &Context) -> Result<Self> {
        let settings = &context.settings;
        let keys_file = settings.keys_file()?;
        match context.running_daemon()? {
            // A replica that lacks the admin token can still open the cluster's store.
            Some(daemon) if daemon.has_token() || !settings.is_replica() || !keys_file.exists() => {
                return Ok(Self::Daemon(daemon));
            }
            None if !keys_file.exists() => return Err(context.no_daemon()),
            _ => {}
        }

        require_owner_of(&keys_file)?;
        let store = settings.open_store().await?;
        let clock = event_log::clock_after(&store, Clock::system()).await?;
        let parts = Parts::open(settings.clone(), store, settings.base_url(settings.listen), clock).await?;
        Ok(Self::Store(Box::new(parts)))
    }

    pub async fn run<O: Operation>(&self, operation: O) -> Result<O::Reply> {
        match self {
            Self::Daemon(daemon) => Ok(daemon.operate(operation).await?),
            Self::Store(parts) => {
                let reply =
                    parts.operator.run(parts.gate.admit_store_holder(Operating::Anything), operation.into()).await?;
                Ok(serde_json::from_slice(&reply)?)
            }
        }
    }

    pub async fn install(&self, install: &Install, bytes: Vec<u8>) -> Result<Installed> {
        match self {
            Self::Daemon(daemon) => Ok(daemon.install(install, bytes).await?),
            Self::Store(parts) => {
                Ok(parts.operator.install(parts.gate.admit_store_holder(install.clone()), bytes).await?)
            }
        }
    }

    pub async fn close(self) {
        if let Self::Store(parts) = self {
            parts.marks.close().await;
            parts.log.store.ledger().close().await;
        }
    }
}
