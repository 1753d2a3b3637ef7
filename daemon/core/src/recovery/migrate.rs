//! Moving an embedded store to a cluster. Wherever it is cut short, repeating it finishes it.

use answerd_storage::Store;
use answerd_storage::embedded::{self, Disk};
use answerd_storage::maintenance::{self, Findings, Source, backup};
use anyhow::{Result, bail, ensure};

use crate::settings::Settings;

/// Moves the embedded store in the data folder to the configured cluster.
pub async fn migrate(settings: &Settings) -> Result<Findings> {
    if settings.cluster()?.is_none() {
        bail!("give the cluster's settings, with --config or the --database-url and --bucket-url flags");
    }
    let data = settings.data()?;
    // Opening would create a store where there is none, and this fails there.
    embedded::source(&data)?;
    ensure!(!backup::is_finished(&data), "{} is a backup; use `answerd restore`", data.display());
    let old = embedded::open(&data, &Disk::default())?;
    let target = settings.open_store().await?;

    // In this order, so that there is never a moment at which both could be served.
    let findings = if old.is_copy().await? {
        check_arrival(&old, &target).await?
    } else {
        maintenance::copy(&Source::from(&old), &target).await?
    };
    old.mark_as_copy(true).await?;
    target.mark_as_copy(false).await?;

    // A revoke on the cluster could never reach these.
    old.erase_every_body().await?;
    old.ledger().close().await;
    target.ledger().close().await;
    Ok(findings)
}

/// Checks that the cluster holds all of a store that is already marked as moved.
async fn check_arrival(old: &Store, target: &Store) -> Result<Findings> {
    let has_arrived = old.head().await?.events > 0 && maintenance::extends(target.ledger(), old.ledger()).await?;
    ensure!(has_arrived, "this store is an unfinished copy, or has moved to another cluster");
    Ok(maintenance::check(&Source::from(target)).await?)
}
