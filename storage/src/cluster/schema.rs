//! Versioned migrations, and the rights of the reading role.

use deadpool_postgres::{Pool, Transaction};

use crate::codec::{decode, encode};
use crate::{Error, Record, Result, rows};

/// Append only. A migration's version is its position, from 1.
const MIGRATIONS: &[&str] =
    &[include_str!("migrations/0001_events_and_index.sql"), include_str!("migrations/0002_bodies_in_flight.sql")];

/// The first key of our advisory locks: "answ" in ASCII.
pub const LOCKS: i32 = 0x616e_7377;
pub const LOG_LOCK: i32 = 1;
pub const ARTIFACTS_LOCK: i32 = 2;
/// The first key of the locks on repeat keys.
pub const REPEAT_LOCKS: i32 = LOCKS + 1;

pub async fn prepare(writers: &Pool, readers: &Pool) -> Result<()> {
    let reader = readers.get().await?;
    let role: String = reader.query_one("SELECT quote_ident(current_user)", &[]).await?.get(0);

    let mut writer = writers.get().await?;
    let transaction = writer.transaction().await?;
    transaction.execute("SELECT pg_advisory_xact_lock($1, $2)", &[&LOCKS, &LOG_LOCK]).await?;
    transaction.batch_execute("CREATE TABLE IF NOT EXISTS answerd_migrations (version integer PRIMARY KEY)").await?;
    let applied = known_version(&transaction).await?;
    for (version, migration) in (1i32..).zip(MIGRATIONS).skip(applied) {
        transaction.batch_execute(migration).await?;
        transaction.execute("INSERT INTO answerd_migrations VALUES ($1)", &[&version]).await?;
    }
    add_signed_addresses(&transaction).await?;
    transaction
        .batch_execute(&format!("GRANT SELECT ON answerd_events, answerd_rows, answerd_store TO {role}"))
        .await?;
    transaction.commit().await?;

    let can_write = "SELECT bool_or(has_table_privilege(name, 'DELETE, TRUNCATE') \
                     OR has_any_column_privilege(name, 'INSERT, UPDATE')) \
                     FROM unnest(ARRAY['answerd_events', 'answerd_rows']) AS name";
    if reader.query_one(can_write, &[]).await?.get(0) {
        return Err(Error::Unfit(format!("the read URL's role {role} can write; give it a role that cannot")));
    }
    Ok(())
}

/// Fails unless the database holds a store that this release can read.
pub async fn require(writers: &Pool) -> Result<()> {
    let mut writer = writers.get().await?;
    let transaction = writer.transaction().await?;
    if transaction.query_one("SELECT to_regclass('answerd_migrations') IS NULL", &[]).await?.get(0) {
        return Err(Error::Unfit("the database holds no store; check its name".into()));
    }
    known_version(&transaction).await?;
    add_signed_addresses(&transaction).await?;
    Ok(transaction.commit().await?)
}

async fn known_version(transaction: &Transaction<'_>) -> Result<usize> {
    let applied: i32 =
        transaction.query_one("SELECT coalesce(max(version), 0) FROM answerd_migrations", &[]).await?.get(0);
    if applied as usize > MIGRATIONS.len() {
        return Err(Error::Unfit(format!("the database is at schema version {applied}, which a newer release wrote")));
    }
    Ok(applied as usize)
}

/// Adds the rows that version 1 of the index lacks. This is not a numbered migration, since replicas are upgraded one
/// by one: those that still run the older release go on publishing without the row, and a later start adds it.
async fn add_signed_addresses(transaction: &Transaction<'_>) -> Result<()> {
    const CHUNK: i64 = 2048;
    let count = async |kind| -> Result<i64> {
        let keys = rows::all(kind);
        let sql = "SELECT count(*) FROM answerd_rows WHERE key >= $1 AND key < $2";
        Ok(transaction.query_one(sql, &[&keys.start, &keys.end]).await?.get(0))
    };
    if count(rows::SIGNED_ADDRESSES).await? == count(rows::ADDRESSES).await? {
        return Ok(());
    }

    let mut left = rows::all(rows::RECORDS);
    loop {
        let select = "SELECT key, value FROM answerd_rows WHERE key > $1 AND key < $2 ORDER BY key LIMIT $3";
        let found = transaction.query(select, &[&left.start, &left.end, &CHUNK]).await?;
        let Some(last) = found.last() else { return Ok(()) };
        left.start = last.get(0);

        let mut keys = Vec::new();
        let mut ids = Vec::new();
        for row in &found {
            let record: Record = decode(row.get(1))?;
            if let Some(publication) = record.publication() {
                keys.push(rows::signed_address(publication.public_id.signed_hash()));
                ids.push(encode(&record.id));
            }
        }
        let insert = "INSERT INTO answerd_rows SELECT * FROM unnest($1::bytea[], $2::bytea[]) ON CONFLICT DO NOTHING";
        transaction.execute(insert, &[&keys, &ids]).await?;
    }
}
