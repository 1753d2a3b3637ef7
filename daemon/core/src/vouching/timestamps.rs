//! An RFC 3161 token for each new checkpoint. The service is sent the hash of the checkpoint's text, and nothing else.

use std::convert::Infallible;
use std::time::Duration;

use answerd_api::Result;
use answerd_client::timestamp::TimestampService;
use answerd_document::tlog::Checkpoint;
use answerd_storage::{Hex, Vouched, Voucher};

use super::{Ground, Health};

const WATCH_EVERY: Duration = Duration::from_secs(1);
/// Public services ask for a pause between requests, and each token takes some kilobytes of the log.
const PAUSE: Duration = Duration::from_secs(15);

pub struct Timestamps {
    service: TimestampService,
    health: Health,
    ground: Ground,
}

impl Timestamps {
    pub fn new(url: &str, ground: Ground) -> anyhow::Result<Self> {
        Ok(Self { service: TimestampService::new(url)?, health: Health::of("timestamp"), ground })
    }

    pub async fn keep(&self) -> Infallible {
        let mut next_request = tokio::time::Instant::now();
        loop {
            // The store logs its own failures.
            if self.count_waiting().await.is_ok_and(|waiting| waiting > 0)
                && next_request <= tokio::time::Instant::now()
            {
                next_request = tokio::time::Instant::now() + PAUSE;
                let _ = self.stamp().await;
                continue;
            }
            tokio::time::sleep(WATCH_EVERY).await;
        }
    }

    async fn count_waiting(&self) -> Result<u64> {
        let waiting = self.ground.waiting_for(Voucher::TimestampService).await?;
        self.ground.metrics.leaves_untimestamped.set(waiting as i64);
        Ok(waiting)
    }

    async fn stamp(&self) -> Result<()> {
        let Ground { log, keyring, metrics } = &self.ground;
        let signed = keyring.signer().await?.checkpoint(&log.store).await?;
        let text = Checkpoint::claimed_in(&signed.note).expect("it was just written").text();
        match self.service.stamp(text.as_bytes()).await {
            Ok(token) => {
                self.health.succeed();
                let checkpoint = Vouched { size: signed.size, note: signed.note, token: Hex(token) };
                self.ground.record(Voucher::TimestampService, checkpoint).await
            }
            Err(trouble) => {
                self.health.fail(metrics, &trouble.0);
                Ok(())
            }
        }
    }
}
