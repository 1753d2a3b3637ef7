//! Locks between replicas that outlast a transaction. Each belongs to a connection, so it ends when its replica dies,
//! and lapses when that is frozen.

use std::sync::Arc;
use std::time::Duration;

use answerd_document::Digest;
use async_trait::async_trait;
use deadpool_postgres::{ClientWrapper, Object, Pool};
use tokio::sync::Mutex;
use tokio::task::AbortHandle;

use super::PATIENCE;
use super::connect::in_time;
use super::schema::{ARTIFACTS_LOCK, LOCKS, REPEAT_LOCKS};
use crate::backend::Lock;
use crate::{Error, Result};

/// PostgreSQL has this setting from version 14 on.
const LAPSE: &str = "SELECT set_config(name, '15s', false) FROM pg_settings WHERE name = 'idle_session_timeout'";
const HEARTBEAT: Duration = Duration::from_secs(2);

pub struct Locks {
    pool: Pool,
    /// One connection holds all of this replica's locks on repeat keys.
    repeats: Mutex<Option<Arc<ClientWrapper>>>,
}

struct ArtifactsLock {
    client: Arc<ClientWrapper>,
    heartbeat: AbortHandle,
}

struct RepeatLock {
    client: Arc<ClientWrapper>,
    key: i32,
}

impl Locks {
    pub fn new(pool: Pool) -> Self {
        Self { pool, repeats: Mutex::default() }
    }

    pub async fn artifacts(&self) -> Result<Box<dyn Lock>> {
        let client = self.connect().await?;
        // As long as a plugin or a package may take to load on another replica.
        take(&client, [LOCKS, ARTIFACTS_LOCK], Duration::from_secs(150)).await?;
        let beating = client.clone();
        let heartbeat = tokio::spawn(async move {
            while beating.check_connection().await.is_ok() {
                tokio::time::sleep(HEARTBEAT).await;
            }
        });
        Ok(Box::new(ArtifactsLock { client, heartbeat: heartbeat.abort_handle() }))
    }

    /// Only four bytes of the key reach PostgreSQL, and only its memory.
    pub async fn repeat(&self, repeat: Digest) -> Result<Box<dyn Send>> {
        let key = i32::from_be_bytes(*repeat.0.first_chunk().expect("a hash is longer"));
        let client = in_time(self.connection_for_repeats()).await?;
        let taken = take(&client, [REPEAT_LOCKS, key], PATIENCE).await;
        if matches!(taken, Err(Error::Unavailable(_))) {
            self.repeats.lock().await.take();
        }
        taken.map(|()| Box::new(RepeatLock { client, key }) as _)
    }

    async fn connection_for_repeats(&self) -> Result<Arc<ClientWrapper>> {
        let mut shared = self.repeats.lock().await;
        match shared.as_ref().filter(|client| !client.is_closed()) {
            Some(client) => Ok(client.clone()),
            None => Ok(shared.insert(self.connect().await?).clone()),
        }
    }

    async fn connect(&self) -> Result<Arc<ClientWrapper>> {
        let connect = async {
            let client = Object::take(self.pool.get().await?);
            client.batch_execute(LAPSE).await?;
            Ok::<_, Error>(Arc::new(client))
        };
        in_time(connect).await
    }
}

/// Takes a lock by asking again and again, since a statement that waits could not be told from a database that hangs.
async fn take(client: &ClientWrapper, [first, second]: [i32; 2], patience: Duration) -> Result<()> {
    let statement = in_time(client.prepare_cached("SELECT pg_try_advisory_lock($1, $2)")).await?;
    let began = tokio::time::Instant::now();
    while !in_time(client.query_one(&statement, &[&first, &second])).await?.get::<_, bool>(0) {
        if began.elapsed() > patience {
            return Err(Error::Busy);
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(())
}

#[async_trait]
impl Lock for ArtifactsLock {
    async fn confirm(&self) -> Result<()> {
        in_time(self.client.check_connection()).await
    }
}

impl Drop for ArtifactsLock {
    fn drop(&mut self) {
        self.heartbeat.abort();
    }
}

impl Drop for RepeatLock {
    fn drop(&mut self) {
        let client = self.client.clone();
        let key = self.key;
        // If this fails, the connection is lost, and the lock with it.
        tokio::spawn(async move {
            in_time(client.execute("SELECT pg_advisory_unlock($1, $2)", &[&REPEAT_LOCKS, &key])).await
        });
    }
}
