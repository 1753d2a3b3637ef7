//! The back end for several replicas: events and rows in PostgreSQL, bodies and artifacts in an S3 bucket.

mod bucket;
mod connect;
mod database_url;
mod locks;
mod postgres;
mod schema;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::maintenance::Source;
use crate::{Error, Result, Store};

/// How long a caller waits for either service to answer, so that its own reply comes within 5 seconds.
const PATIENCE: Duration = Duration::from_secs(4);

/// The bucket's credentials and region come from the usual `AWS_*` variables.
#[derive(Clone)]
pub struct Settings {
    /// For the role that owns the tables.
    pub database_url: String,
    /// For a role that cannot write. Every read uses it.
    pub database_read_url: String,
    /// `s3://bucket` or `s3://bucket/prefix`.
    pub bucket_url: String,
    /// For a service other than AWS.
    pub bucket_endpoint: Option<String>,
    /// PEM certificates to trust for both services, beside the system's.
    pub ca_file: Option<PathBuf>,
}

/// Connects, brings the schema up to date, and refuses a set-up that would break a promise.
pub async fn open(settings: &Settings) -> Result<Store> {
    open_for(Purpose::Writing, settings).await
}

/// Connects to a store that exists, in any schema that this release knows, and leaves that as it is.
pub async fn open_to_read(settings: &Settings) -> Result<Source> {
    Ok(Source::from(&open_for(Purpose::Reading, settings).await?))
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Reading,
    Writing,
}

async fn open_for(purpose: Purpose, settings: &Settings) -> Result<Store> {
    let read = |path: &PathBuf| {
        std::fs::read(path).map_err(|error| Error::Unfit(format!("the CA file {}: {error}", path.display())))
    };
    let authorities = settings.ca_file.as_ref().map(read).transpose()?;
    let ledger = postgres::Postgres::open(purpose, settings, authorities.as_deref()).await?;
    let bucket = bucket::Bucket::open(settings, authorities.as_deref())?;
    let (id, is_empty) = ledger.identity().await?;
    bucket.check_owner(&id, is_empty).await?;
    if purpose == Purpose::Writing {
        bucket.claim(&id).await?;
    }
    Ok(Store::new(Arc::new(ledger), Arc::new(bucket)))
}
