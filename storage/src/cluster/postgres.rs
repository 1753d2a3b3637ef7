//! The ledger in PostgreSQL. A batch is one transaction under one advisory lock, which orders all replicas.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_trait::async_trait;
use deadpool_postgres::{GenericClient, Object, Pool, Transaction};
use tokio_postgres::types::ToSql;

use super::schema::{self, ARTIFACTS_LOCK, LOCKS, LOG_LOCK};
use super::{Settings, connect};
use crate::codec::{decode, encode};
use crate::projection::{self, Base, Staged};
use crate::queue::{Offered, Queue, Verdicts};
use crate::rows::{self, Key, Row};
use crate::{Error, Event, Events, Ledger, Result};

pub struct Postgres {
    readers: Pool,
    writers: Pool,
    queue: Queue,
    syncs: Arc<AtomicU64>,
}

impl Postgres {
    pub async fn open(settings: &Settings, authorities: Option<&[u8]>) -> Result<Self> {
        let writers = connect::pool(&settings.database_url, authorities, 2)?;
        let readers = connect::pool(&settings.database_read_url, authorities, 12)?;
        schema::prepare(&writers, &readers).await?;
        let (runtime, pool, syncs) = (tokio::runtime::Handle::current(), writers.clone(), Arc::<AtomicU64>::default());
        let counter = syncs.clone();
        let queue = Queue::start(move |offered| runtime.block_on(commit(&pool, offered, &counter)))?;
        Ok(Self { readers, writers, queue, syncs })
    }

    /// The id of this store, and whether its log is still empty.
    pub async fn identity(&self) -> Result<(String, bool)> {
        let sql = "SELECT id, NOT EXISTS (SELECT FROM answerd_events) FROM answerd_store";
        let row = self.writers.get().await?.query_one(sql, &[]).await?;
        Ok((row.get(0), row.get(1)))
    }

    async fn read(&self, sql: &str, parameters: &[&(dyn ToSql + Sync)]) -> Result<Vec<tokio_postgres::Row>> {
        query(&self.readers.get().await?, sql, parameters).await
    }
}

async fn commit(pool: &Pool, offered: Offered, syncs: &AtomicU64) -> Verdicts {
    let mut client = pool.get().await?;
    // Each statement must see what the lock's previous holder committed.
    let transaction =
        client.build_transaction().isolation_level(tokio_postgres::IsolationLevel::ReadCommitted).start().await?;
    let lock = "SELECT pg_advisory_xact_lock($1, $2), CASE current_setting('synchronous_commit') \
                WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END";
    query(&transaction, lock, &[&LOCKS, &LOG_LOCK]).await?;
    let mut wanted = vec![rows::HEAD.to_vec(), rows::REGISTRY.to_vec()];
    wanted.extend(offered.iter().flat_map(|(event, _)| event.change.documents()).map(rows::record));
    let fetched = wanted.iter().cloned().zip(get_many(&transaction, &wanted).await?).collect();
    let Staged { first, accepted, verdicts, writes } =
        projection::stage(&Locked { transaction: &transaction, fetched }, offered).await?;
    if accepted.is_empty() {
        return Ok(verdicts);
    }
    let events: Vec<_> = accepted.iter().map(encode).collect();
    let (keys, values): (Vec<_>, Vec<_>) = writes.into_iter().unzip();
    let write = "WITH changes AS (SELECT * FROM unnest($3::bytea[], $4::bytea[]) AS changes (key, value)), \
                 logged AS (INSERT INTO answerd_events \
                   SELECT $1::bigint + position - 1, event FROM unnest($2::bytea[]) WITH ORDINALITY AS batch (event, position)), \
                 deleted AS (DELETE FROM answerd_rows WHERE key = ANY (ARRAY(SELECT key FROM changes WHERE value IS NULL))) \
                 INSERT INTO answerd_rows SELECT key, value FROM changes WHERE value IS NOT NULL \
                 ON CONFLICT (key) DO UPDATE SET value = excluded.value";
    query(&transaction, write, &[&(first as i64), &events, &keys, &values]).await?;
    transaction.commit().await.map_err(|error| Error::Unknown(connect::cause(&error)))?;
    syncs.fetch_add(1, Ordering::Relaxed);
    Ok(verdicts)
}

/// The rows as the holder of the log's lock sees them.
struct Locked<'a> {
    transaction: &'a Transaction<'a>,
    /// Those that the batch is sure to need, read in one round trip.
    fetched: HashMap<Key, Option<Vec<u8>>>,
}

impl Base for Locked<'_> {
    async fn row(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        match self.fetched.get(key) {
            Some(value) => Ok(value.clone()),
            None => get(self.transaction, key).await,
        }
    }
}

async fn query(
    client: &impl GenericClient,
    sql: &str,
    parameters: &[&(dyn ToSql + Sync)],
) -> Result<Vec<tokio_postgres::Row>> {
    Ok(client.query(&client.prepare_cached(sql).await?, parameters).await?)
}

async fn get(client: &impl GenericClient, key: &[u8]) -> Result<Option<Vec<u8>>> {
    Ok(query(client, "SELECT value FROM answerd_rows WHERE key = $1", &[&key]).await?.first().map(|row| row.get(0)))
}

async fn get_many(client: &impl GenericClient, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>> {
    let sql = "SELECT (SELECT value FROM answerd_rows WHERE key = wanted) \
               FROM unnest($1::bytea[]) WITH ORDINALITY AS keys (wanted, position) ORDER BY position";
    Ok(query(client, sql, &[&keys]).await?.iter().map(|row| row.get(0)).collect())
}

fn count(limit: usize) -> i64 {
    limit.try_into().unwrap_or(i64::MAX)
}

#[async_trait]
impl Events for Postgres {
    async fn events(&self, from: u64, limit: usize) -> Result<Vec<Event>> {
        let sql = "SELECT number, event FROM answerd_events WHERE number >= $1 ORDER BY number LIMIT $2";
        let found = self.read(sql, &[&from.try_into().unwrap_or(i64::MAX), &count(limit)]).await?;
        let event = |(expected, row): (u64, &tokio_postgres::Row)| match row.get::<_, i64>(0) as u64 == expected {
            true => decode(row.get(1)),
            false => Err(Error::Damaged(format!("event {expected} is missing from the log"))),
        };
        (from..).zip(&found).map(event).collect()
    }
}

#[async_trait]
impl Ledger for Postgres {
    async fn append(&self, events: Offered) -> Verdicts {
        self.queue.append(events).await
    }

    async fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        get(&self.readers.get().await?, key).await
    }

    async fn get_many(&self, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>> {
        get_many(&self.readers.get().await?, keys).await
    }

    async fn scan(&self, keys: Range<Key>, limit: usize) -> Result<Vec<Row>> {
        let sql = "SELECT key, value FROM answerd_rows WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3";
        Ok(self
            .read(sql, &[&keys.start, &keys.end, &count(limit)])
            .await?
            .iter()
            .map(|row| (row.get(0), row.get(1)))
            .collect())
    }

    async fn dump(&self) -> Result<BTreeMap<Key, Vec<u8>>> {
        Ok(self
            .read("SELECT key, value FROM answerd_rows", &[])
            .await?
            .iter()
            .map(|row| (row.get(0), row.get(1)))
            .collect())
    }

    /// The lock belongs to a connection taken out of the pool, so it ends when the guard is dropped or the replica dies.
    async fn lock_artifacts(&self) -> Result<Box<dyn Send>> {
        let client = Object::take(self.writers.get().await?);
        client.execute("SELECT pg_advisory_lock($1, $2)", &[&LOCKS, &ARTIFACTS_LOCK]).await?;
        Ok(Box::new(client))
    }

    fn syncs(&self) -> u64 {
        self.syncs.load(Ordering::Relaxed)
    }

    async fn close(&self) {
        self.queue.close().await;
    }
}
