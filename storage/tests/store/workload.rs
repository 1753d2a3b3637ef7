//! Every kind of write, made as the daemon makes it, with a note of what the store promised.

use std::path::Path;

use answerd_document::Digest;
use answerd_storage::embedded::{self, Disk};
use answerd_storage::{Change, Error, Event, Guard, Result, Store, Voucher};

use crate::fixtures::{PLUGIN, Sample, all_settled, check, installation, package, removal, second, vouched};

pub const SAMPLES: [Sample; 5] = [Sample(1), Sample(2), Sample(3), Sample(4), Sample(5)];

/// What the store's callers were told.
#[derive(Default)]
pub struct Promises {
    pub acknowledged: Vec<Event>,
    /// Those of which the store said that nothing was written.
    pub refused: Vec<Event>,
    pub erased: Vec<Sample>,
    /// Each tree size and root that a reader could have had signed.
    pub checkpoints: Vec<(u64, Digest)>,
    /// How the running store's index differed from its log after a stage.
    pub index_problem: Option<String>,
    attempts: u64,
}

/// Tries each operation twice, and stops at the first that fails both times. The store is left open.
///
/// It is closed and opened again after the first two stages, which saves its index and then merges two layers.
pub async fn run(folder: &Path, disk: &Disk, promises: &mut Promises) -> (Option<Store>, Result<()>) {
    let mut last: Option<Store> = None;
    for stage in [Stage::Install, Stage::Publish, Stage::Close] {
        if let Some(store) = last.take() {
            store.ledger().close().await;
        }
        let store = match embedded::open(folder, disk).or_else(|_| embedded::open(folder, disk)) {
            Ok(store) => store,
            Err(failure) => return (None, Err(failure)),
        };
        let outcome = match stage {
            Stage::Install => promises.install(&store).await,
            Stage::Publish => promises.publish(&store).await,
            Stage::Close => promises.close_all(&store).await,
        };
        let problem = check(&store).await.problems.into_iter().find(|problem| problem.contains("index"));
        promises.index_problem = promises.index_problem.take().or(problem);
        if outcome.is_err() {
            return (Some(store), outcome);
        }
        last = Some(store);
    }
    (last, Ok(()))
}

enum Stage {
    Install,
    Publish,
    Close,
}

impl Promises {
    async fn install(&mut self, store: &Store) -> Result<()> {
        twice(async || store.put_artifact(PLUGIN).await).await?;
        twice(async || store.put_package(&package()).await).await?;
        twice(async || store.put_artifact(b"never installed").await).await?;
        for change in installation() {
            self.append(store, change).await?;
        }
        Ok(())
    }

    async fn publish(&mut self, store: &Store) -> Result<()> {
        let [kept, revoked, discarded, expired, _] = SAMPLES;
        for sample in [kept, revoked, discarded, expired] {
            twice(async || sample.put(store).await).await?;
            self.append(store, sample.prepared()).await?;
        }
        self.append(store, revoked.published(None)).await?;
        self.append(store, expired.published(Some(1))).await?;
        self.append(store, revoked.renewed(Some(1000))).await?;
        self.append(store, kept.correcting(revoked)).await?;
        self.append(store, vouched(Voucher::Witnesses, 2)).await?;
        self.append(store, vouched(Voucher::TimestampService, 3)).await?;
        self.append(store, Change::SecretReplaced { secret_check: Digest::of("another check") }).await?;
        self.append(store, Change::RevokeSecretKept { id: kept.id(), hash: Digest::of("a secret") }).await
    }

    async fn close_all(&mut self, store: &Store) -> Result<()> {
        let [_, revoked, discarded, expired, unnamed] = SAMPLES;
        self.close(store, revoked, revoked.revoked()).await?;
        self.close(store, discarded, Change::Discarded { id: discarded.id() }).await?;
        let [package_removed, _] = removal();
        self.append(store, package_removed).await?;
        twice(async || unnamed.put(store).await).await?;

        self.close(store, expired, Change::Expired { id: expired.id() }).await?;
        twice(async || store.tidy(all_settled()).await).await?;
        twice(async || store.drop_unused_artifacts().await).await.map(drop)
    }

    async fn close(&mut self, store: &Store, sample: Sample, change: Change) -> Result<()> {
        self.append(store, change).await?;
        twice(async || store.erase(&[sample.id()]).await).await?;
        self.erased.push(sample);
        Ok(())
    }

    async fn append(&mut self, store: &Store, change: Change) -> Result<()> {
        if self.attempt(store, change.clone()).await.is_ok() { Ok(()) } else { self.attempt(store, change).await }
    }

    /// Each attempt has its own time, so that the log shows which one it holds.
    async fn attempt(&mut self, store: &Store, change: Change) -> Result<()> {
        self.attempts += 1;
        let event = Event { at: second(self.attempts), change };
        let outcome = store.append(event.clone(), Guard::default()).await;
        match outcome {
            Ok(()) => self.acknowledged.push(event),
            Err(Error::Unknown(_)) => {}
            Err(_) => self.refused.push(event),
        }
        let tree = store.head().await.expect("reads outlast a failed write").tree;
        self.checkpoints.push((tree.size(), tree.root()));
        outcome
    }
}

async fn twice<T>(operation: impl AsyncFn() -> Result<T>) -> Result<T> {
    match operation().await {
        Err(_) => operation().await,
        done => done,
    }
}
