//! The sweep records what time has closed, and erases it. It never decides access.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use answerd_storage::{Event, Result};

use super::decide;
use crate::service::{Service, now};

/// A prepare that has taken longer than this gives up rather than append its event.
pub const LONGEST_WRITE: Duration = Duration::from_secs(300);
/// A body without an event is dropped once it is this old. The margin covers clocks that differ between machines.
const SETTLED: Duration = Duration::from_secs(3 * LONGEST_WRITE.as_secs());
/// Another replica may have died in the middle of an erasure without this one knowing.
const TIDY_EVERY: Duration = Duration::from_secs(3600);
const BATCH: usize = 512;

impl Service {
    /// Sweeps now and then on the schedule, until it is dropped.
    pub async fn keep_sweeping(self: Arc<Self>, started: SystemTime) {
        let is_alone = self.config.cluster.database_url.is_none();
        let mut tidied = started;
        loop {
            let is_time = !is_alone && tidied.elapsed().is_ok_and(|since| since > TIDY_EVERY);
            if is_time {
                tidied = SystemTime::now();
            }
            // With the folder's lock, nothing from before this start can still be under way.
            let settled = (SystemTime::now() - SETTLED).max(if is_alone { started } else { SystemTime::UNIX_EPOCH });
            let Some(next) = self.config.sweep.next_after(now()) else {
                return self
                    .tidy(settled)
                    .await
                    .unwrap_or_else(|error| tracing::error!(%error, "stray bodies were not dropped"));
            };
            if let Err(error) = self.sweep(is_time || self.store.is_untidy(), settled).await {
                tracing::error!(%error, "the sweep did not finish; the next one goes on from there");
            }
            tokio::time::sleep(next.since(now())).await;
        }
    }

    /// Unless it must `tidy`, it reads only what is due.
    async fn sweep(&self, tidy: bool, settled: SystemTime) -> Result<()> {
        // A replica that only serves cached pages would otherwise never learn that their key is compromised.
        self.store.registry().await?;
        loop {
            let at = now();
            let due = self.store.due(at, BATCH).await?;
            let ends: Vec<_> = due
                .iter()
                .filter_map(|record| Some((record.id, Event { at, change: decide::overdue(record, at)? })))
                .collect();
            let (ids, events): (Vec<_>, Vec<_>) = ends.into_iter().unzip();
            if ids.is_empty() {
                break;
            }
            let growing = self.locks.tree.read().await;
            let recorded = self.store.append_all(events).await?;
            drop(growing);
            // A refused event lost a race, perhaps with a publish, so its body is not ours to erase.
            let closed: Vec<_> =
                ids.into_iter().zip(recorded).filter_map(|(id, recorded)| recorded.then_some(id)).collect();
            closed.iter().for_each(|&id| self.pages.forget(id));
            self.store.erase(&closed).await?;
            tracing::debug!(closed = closed.len(), "swept");
            if closed.is_empty() {
                break;
            }
        }
        if tidy {
            self.tidy(settled).await?;
        }
        self.store.drop_unused_artifacts().await.map(drop)
    }

    async fn tidy(&self, settled: SystemTime) -> Result<()> {
        if let dropped @ 1.. = self.store.tidy(settled).await? {
            tracing::info!(dropped, "finished interrupted writes and erasures");
        }
        Ok(())
    }
}
