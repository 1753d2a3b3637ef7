//! The sweep records what time has closed, and erases it. It never decides access.
//!
//! Stray bodies are judged by the age of their files, so those times are the machine's and not the daemon's clock.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use answerd_storage::{Event, Result};

use super::{Publications, decide};

/// A prepare that has taken longer than this gives up rather than append its event.
pub const LONGEST_WRITE: Duration = Duration::from_secs(300);
/// A body without an event is dropped once it is this old. The margin covers clocks that differ between machines.
const SETTLED: Duration = Duration::from_secs(3 * LONGEST_WRITE.as_secs());
/// Another replica may have died in the middle of an erasure without this one knowing.
const TIDY_EVERY: Duration = Duration::from_secs(3600);
const BATCH: usize = 512;

impl Publications {
    /// Sweeps now and then on the schedule, until it is dropped. `started` is when this process began.
    pub async fn keep_sweeping(self: Arc<Self>, started: SystemTime) {
        if self.settings.sweep.is_off() {
            return self.tidy(started).await;
        }

        let mut tidied = std::time::Instant::now();
        while let Some(next) = self.settings.sweep.next_after(self.now()) {
            if let Err(error) = self.sweep().await {
                tracing::error!(%error, "the sweep did not finish; the next one goes on from there");
            }
            if self.store().is_untidy() || (self.settings.is_replica() && tidied.elapsed() > TIDY_EVERY) {
                tidied = std::time::Instant::now();
                self.tidy(started).await;
            }
            tokio::time::sleep(next.since(self.now())).await;
        }
    }

    /// Closes and erases what is due, and drops the artifacts that nothing needs any more.
    pub async fn sweep(&self) -> Result<()> {
        // A replica that only serves cached pages would otherwise never learn that their key is compromised.
        self.store().registry().await?;
        while self.close_due().await? > 0 {}
        self.store().drop_unused_artifacts().await?;
        Ok(())
    }

    /// Closes one batch, and gives how many that was.
    pub(super) async fn close_due(&self) -> Result<usize> {
        let at = self.now();
        let due = self.store().due(at, BATCH).await?;
        let changes: Vec<_> = due.iter().filter_map(|record| decide::overdue(record, at)).collect();
        if changes.is_empty() {
            return Ok(0);
        }

        let growing = self.log.tree.read().await;
        let appended = self.store().append_all(changes.iter().cloned().map(|change| Event { at, change })).await?;
        drop(growing);

        // A refused event lost a race, perhaps with a publish, so its body is not ours to erase.
        let recorded = changes.iter().zip(appended).filter(|(_, is_appended)| *is_appended);
        let closed: Vec<_> = recorded.filter_map(|(change, _)| change.document()).collect();
        self.erase(&closed).await?;
        tracing::debug!(closed = closed.len(), "swept");
        Ok(closed.len())
    }

    /// Finishes interrupted writes and erasures.
    async fn tidy(&self, started: SystemTime) {
        let mut settled = SystemTime::now() - SETTLED;
        if !self.settings.is_replica() {
            // With the folder's lock, nothing from before this start can still be under way.
            settled = settled.max(started);
        }
        match self.store().tidy(settled).await {
            Ok(0) => {}
            Ok(dropped) => tracing::info!(dropped, "finished interrupted writes and erasures"),
            Err(error) => tracing::error!(%error, "stray bodies were not dropped"),
        }
    }
}
