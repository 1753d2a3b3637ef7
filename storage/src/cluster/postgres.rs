//! The ledger in PostgreSQL. A batch is one transaction under one advisory lock, which orders all replicas.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use answerd_document::Digest;
use async_trait::async_trait;
use deadpool_postgres::{GenericClient, Object, Pool, Transaction};
use tokio_postgres::IsolationLevel;
use tokio_postgres::types::ToSql;

use super::connect::{self, Known, in_time};
use super::locks::Locks;
use super::schema::{self, LOCKS, LOG_LOCK};
use super::{Purpose, Settings};
use crate::backend::{InFlight, Lock};
use crate::codec::{decode, encode};
use crate::projection::{self, Base, Staged};
use crate::queue::{Offered, Queue, Verdicts};
use crate::rows::{self, Key, Row};
use crate::{Change, Error, Event, Events, Guard, Ledger, PreparationId, Result};

const GET: &str = "SELECT value FROM answerd_rows WHERE key = $1";
const GET_MANY: &str = "SELECT (SELECT value FROM answerd_rows WHERE key = wanted) \
                        FROM unnest($1::bytea[]) WITH ORDINALITY AS keys (wanted, position) ORDER BY position";
const SCAN: &str = "SELECT key, value FROM answerd_rows WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3";
/// The first event's number, the events, the rows' keys and values, and the bodies that land and that take off.
const WRITE: &str = "WITH changes AS (SELECT * FROM unnest($3::bytea[], $4::bytea[]) AS changes (key, value)), \
    logged AS (INSERT INTO answerd_events \
      SELECT $1::bigint + position - 1, event FROM unnest($2::bytea[]) WITH ORDINALITY AS batch (event, position)), \
    deleted AS (DELETE FROM answerd_rows WHERE key = ANY (ARRAY(SELECT key FROM changes WHERE value IS NULL))), \
    named AS (DELETE FROM answerd_in_flight WHERE id = ANY ($5::bytea[]) AND id <> ALL ($6::bytea[])), \
    closed AS (INSERT INTO answerd_in_flight (id) SELECT unnest($6::bytea[]) ON CONFLICT DO NOTHING) \
    INSERT INTO answerd_rows SELECT key, value FROM changes WHERE value IS NOT NULL \
    ON CONFLICT (key) DO UPDATE SET value = excluded.value";

type Parameters<'a> = &'a [&'a (dyn ToSql + Sync)];
type Found = Vec<tokio_postgres::Row>;

pub struct Postgres {
    readers: Pool,
    writers: Pool,
    locks: Locks,
    queue: Queue<(Event, Guard)>,
    known: Arc<Known>,
    syncs: Arc<AtomicU64>,
}

/// What the queue's thread has.
struct Committer {
    pool: Pool,
    known: Arc<Known>,
    syncs: Arc<AtomicU64>,
}

impl Postgres {
    pub async fn open(purpose: Purpose, settings: &Settings, authorities: Option<&[u8]>) -> Result<Self> {
        let known = Arc::<Known>::default();
        let pool = |url: &str, size| connect::pool(url, authorities, size, known.clone());
        let writers = pool(&settings.database_url, 3)?;
        let readers =
            if purpose == Purpose::Writing { pool(&settings.database_read_url, 10)? } else { writers.clone() };
        match purpose {
            Purpose::Reading => schema::require(&writers).await?,
            Purpose::Writing => schema::prepare(&writers, &readers).await?,
        }

        let id = ask(&writers, "SELECT id FROM answerd_store", &[]).await?;
        let id = id.first().ok_or_else(|| Error::Damaged("the table answerd_store is empty".into()))?;
        known.id.get_or_init(|| id.get(0));
        // The connection that was made before the id was known has not been held to it.
        readers.retain(|_, _| false);

        let syncs = Arc::<AtomicU64>::default();
        let committer =
            Committer { pool: pool(&settings.database_url, 1)?, known: known.clone(), syncs: syncs.clone() };
        let runtime = tokio::runtime::Handle::current();
        let queue = Queue::start("log-writer", move |offered| runtime.block_on(committer.commit(offered)))?;
        Ok(Self { readers, locks: Locks::new(writers.clone()), writers, queue, known, syncs })
    }

    /// The id of this store, and whether its log is still empty.
    pub async fn identity(&self) -> Result<(String, bool)> {
        let id = self.known.id.get().cloned().expect("opening sets it");
        Ok((id, ask(&self.readers, "SELECT FROM answerd_events LIMIT 1", &[]).await?.is_empty()))
    }
}

impl Committer {
    async fn commit(&self, offered: Offered) -> Verdicts {
        let mut connection = Connection::from(&self.pool).await?;
        let verdicts = self.transact(connection.client(), offered).await?;
        connection.keep();
        Ok(verdicts)
    }

    async fn transact(&self, client: &mut Object, offered: Offered) -> Verdicts {
        // Each statement must see what the lock's previous holder committed.
        let transaction =
            in_time(client.build_transaction().isolation_level(IsolationLevel::ReadCommitted).start()).await?;
        query(&transaction, "SELECT pg_advisory_xact_lock($1, $2)", &[&LOCKS, &LOG_LOCK]).await?;

        let mut wanted = vec![rows::HEAD.to_vec(), rows::REGISTRY.to_vec()];
        wanted.extend(offered.iter().flat_map(|(event, _)| event.change.documents()).map(rows::record));
        let values = query(&transaction, GET_MANY, &[&wanted]).await?;
        let fetched = wanted.into_iter().zip(values.iter().map(|row| row.get(0))).collect();
        let Staged { first, accepted, verdicts, writes } =
            projection::stage(&Locked { transaction: &transaction, fetched }, offered).await?;
        if accepted.is_empty() {
            return Ok(verdicts);
        }

        let events: Vec<_> = accepted.iter().map(encode).collect();
        let (keys, values): (Vec<_>, Vec<_>) = writes.into_iter().unzip();
        let prepared = |event: &Event| if let Change::Prepared { id, .. } = event.change { Some(id) } else { None };
        let named = as_bytes(accepted.iter().filter_map(prepared));
        let closed = as_bytes(accepted.iter().filter_map(|event| event.change.closes()));
        query(&transaction, WRITE, &[&(first as i64), &events, &keys, &values, &named, &closed]).await?;
        in_time(transaction.commit()).await.map_err(|error| Error::Unknown(error.to_string()))?;

        self.known.events.fetch_max(first + events.len() as u64, Ordering::Relaxed);
        self.syncs.fetch_add(1, Ordering::Relaxed);
        Ok(verdicts)
    }
}

/// One that is dropped without [`keep`](Self::keep) may hang, so it is closed and not given back to its pool.
struct Connection(Option<Object>);

impl Connection {
    async fn from(pool: &Pool) -> Result<Self> {
        Ok(Self(Some(in_time(pool.get()).await?)))
    }

    fn client(&mut self) -> &mut Object {
        self.0.as_mut().expect("only the end takes it")
    }

    fn keep(mut self) {
        self.0.take();
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.0.take().map(Object::take);
    }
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
            None => Ok(query(self.transaction, GET, &[&key]).await?.first().map(|row| row.get(0))),
        }
    }
}

/// One statement. Waiting for a connection counts towards its time.
async fn ask(pool: &Pool, sql: &str, parameters: Parameters<'_>) -> Result<Found> {
    let work = async {
        let mut connection = Connection::from(pool).await?;
        let found = query(&*connection.client(), sql, parameters).await?;
        connection.keep();
        Ok::<_, Error>(found)
    };
    in_time(work).await
}

async fn query(client: &impl GenericClient, sql: &str, parameters: Parameters<'_>) -> Result<Found> {
    in_time(async { client.query(&client.prepare_cached(sql).await?, parameters).await }).await
}

fn as_rows(found: &Found) -> Vec<Row> {
    found.iter().map(|row| (row.get(0), row.get(1))).collect()
}

fn as_bytes(ids: impl Iterator<Item = PreparationId>) -> Vec<Vec<u8>> {
    ids.map(|id| id.0.to_vec()).collect()
}

fn count(limit: usize) -> i64 {
    limit.try_into().unwrap_or(i64::MAX)
}

#[async_trait]
impl Events for Postgres {
    async fn events(&self, from: u64, limit: usize) -> Result<Vec<Event>> {
        let sql = "SELECT number, event FROM answerd_events WHERE number >= $1 ORDER BY number LIMIT $2";
        let found = ask(&self.readers, sql, &[&from.try_into().unwrap_or(i64::MAX), &count(limit)]).await?;
        if !found.is_empty() {
            self.known.events.fetch_max(from + found.len() as u64, Ordering::Relaxed);
        }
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
        Ok(ask(&self.readers, GET, &[&key]).await?.first().map(|row| row.get(0)))
    }

    async fn get_many(&self, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>> {
        Ok(ask(&self.readers, GET_MANY, &[&keys]).await?.iter().map(|row| row.get(0)).collect())
    }

    async fn scan(&self, keys: Range<Key>, limit: usize) -> Result<Vec<Row>> {
        Ok(as_rows(&ask(&self.readers, SCAN, &[&keys.start, &keys.end, &count(limit)]).await?))
    }

    async fn dump(&self, visit: &mut (dyn FnMut(Row) + Send)) -> Result<()> {
        let mut connection = Connection::from(&self.readers).await?;
        let snapshot = connection.client().build_transaction().isolation_level(IsolationLevel::RepeatableRead);
        let snapshot = in_time(snapshot.start()).await?;
        let mut left = rows::every();
        loop {
            let page = as_rows(&query(&snapshot, SCAN, &[&left.start, &left.end, &count(4096)]).await?);
            let Some((last, _)) = page.last() else { return Ok(()) };
            left.start = [last, &[0][..]].concat();
            page.into_iter().for_each(&mut *visit);
        }
    }

    async fn lock_artifacts(&self) -> Result<Box<dyn Lock>> {
        self.locks.artifacts().await
    }

    async fn lock_repeat(&self, repeat: Digest) -> Result<Box<dyn Send>> {
        self.locks.repeat(repeat).await
    }

    fn in_flight(&self) -> Option<&dyn InFlight> {
        Some(self)
    }

    fn syncs(&self) -> u64 {
        self.syncs.load(Ordering::Relaxed)
    }

    async fn close(&self) {
        self.queue.close().await;
    }
}

#[async_trait]
impl InFlight for Postgres {
    async fn add(&self, id: PreparationId) -> Result<()> {
        let sql = "INSERT INTO answerd_in_flight (id) VALUES ($1) ON CONFLICT DO NOTHING";
        ask(&self.writers, sql, &[&&id.0[..]]).await.map(drop)
    }

    async fn list(&self) -> Result<Vec<(PreparationId, SystemTime)>> {
        let found = ask(&self.writers, "SELECT id, since FROM answerd_in_flight", &[]).await?;
        let entry =
            |row: &tokio_postgres::Row| Some((PreparationId(row.get::<_, &[u8]>(0).try_into().ok()?), row.get(1)));
        Ok(found.iter().filter_map(entry).collect())
    }

    async fn remove(&self, ids: &[PreparationId]) -> Result<()> {
        let sql = "DELETE FROM answerd_in_flight WHERE id = ANY ($1::bytea[])";
        ask(&self.writers, sql, &[&as_bytes(ids.iter().copied())]).await.map(drop)
    }
}
