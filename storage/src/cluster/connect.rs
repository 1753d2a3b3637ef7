//! Pools of connections to PostgreSQL, over verified TLS. Each new connection is checked before its first use.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use answerd_document::is_loopback;
use deadpool_postgres::{Hook, HookError, Manager, Pool, PoolError, Runtime};
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_postgres::config::{Host, LoadBalanceHosts, SslMode, TargetSessionAttrs};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::PATIENCE;
use super::database_url::DatabaseUrl;
use crate::{Error, Result};

/// A replica that hangs inside a transaction must not hold the log's lock for ever. With the last of these, only a
/// standby is read-only.
const OPTIONS: &str =
    "-c statement_timeout=30s -c idle_in_transaction_session_timeout=15s -c default_transaction_read_only=off";

/// What this process knows of its store. A host that comes back as another server must still agree with it.
#[derive(Default)]
pub struct Known {
    pub id: OnceLock<String>,
    /// The most that its log has been seen to hold.
    pub events: AtomicU64,
}

pub fn pool(url: &str, authorities: Option<&[u8]>, size: usize, known: Arc<Known>) -> Result<Pool> {
    let url = DatabaseUrl::parse(url)?;
    let tls = MakeRustlsConnect::new(tls(&url, authorities)?);
    let check = Hook::async_fn(move |client, _| {
        let known = known.clone();
        Box::pin(async move { vet(client, &known).await.map_err(|error| HookError::message(error.to_string())) })
    });
    let pool = Pool::builder(Manager::new(configured(url.config)?, tls)).post_create(check);
    let pool = pool.max_size(size).runtime(Runtime::Tokio1).wait_timeout(Some(PATIENCE)).create_timeout(Some(PATIENCE));
    pool.build().map_err(|error| Error::Unfit(error.to_string()))
}

/// Gives up on a database that hangs. Its own timeouts cannot help then.
pub async fn in_time<T, E: Into<Error>>(work: impl Future<Output = Result<T, E>>) -> Result<T> {
    match tokio::time::timeout(PATIENCE, work).await {
        Ok(outcome) => outcome.map_err(Into::into),
        Err(_) => Err(Error::Unavailable("PostgreSQL did not answer in time".into())),
    }
}

fn configured(mut config: Config) -> Result<Config> {
    let local = config.get_hosts().iter().all(|host| !matches!(host, Host::Tcp(name) if !is_loopback(name)))
        && config.get_hostaddrs().iter().all(|address| address.is_loopback());
    let mode = match (config.get_ssl_mode(), local) {
        (SslMode::Disable, false) => {
            return Err(Error::Unfit("a database on another host needs TLS; remove sslmode=disable".into()));
        }
        (SslMode::Disable | SslMode::Prefer, true) => SslMode::Disable,
        _ => SslMode::Require,
    };

    let options = format!("{} {OPTIONS}", config.get_options().unwrap_or(""));
    config.ssl_mode(mode).options(options).application_name("answerd");
    // Of several hosts, it finds the primary, also while another is away or hangs.
    config.target_session_attrs(TargetSessionAttrs::ReadWrite).load_balance_hosts(LoadBalanceHosts::Random);
    config.connect_timeout(PATIENCE / 2).tcp_user_timeout(4 * PATIENCE).keepalives_idle(2 * PATIENCE);
    Ok(config)
}

/// Refuses a standby, a server without fsync, and a store that is another or has been rolled back. It also makes each
/// commit wait for the disk, and for any synchronous standby's.
async fn vet(client: &Client, known: &Known) -> Result<()> {
    let about = "SELECT pg_is_in_recovery(), current_setting('fsync') = 'on', set_config('synchronous_commit', \
                 CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, false)";
    let about = in_time(client.query_one(about, &[])).await?;
    if about.get(0) {
        return Err(Error::Unfit(STANDBY.into()));
    }
    if !about.get::<_, bool>(1) {
        return Err(Error::Unfit("it runs with fsync off, so nothing could be acknowledged as durable".into()));
    }

    let Some(id) = known.id.get() else { return Ok(()) };
    let seen = known.events.load(Ordering::Relaxed);
    let store = "SELECT id, (SELECT coalesce(max(number) + 1, 0) FROM answerd_events) FROM answerd_store";
    let store = in_time(client.query_one(store, &[])).await?;
    let events = store.get::<_, i64>(1) as u64;
    if store.get::<_, &str>(0) != id {
        return Err(Error::Unfit("it holds another store than this replica's".into()));
    }
    if events < seen {
        return Err(Error::Unfit(format!("it has been rolled back: its log had {seen} events, and has {events}")));
    }
    Ok(())
}

fn tls(url: &DatabaseUrl, authorities: Option<&[u8]>) -> Result<rustls::ClientConfig> {
    let unfit = |error: &dyn std::fmt::Display| Error::Unfit(format!("the database's certificates: {error}"));
    let mut roots = rustls::RootCertStore::empty();
    match &url.root_certificates {
        Some(file) => roots.add_parsable_certificates(certificates_in(file)?),
        None => roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs),
    };
    for certificate in CertificateDer::pem_slice_iter(authorities.unwrap_or_default()) {
        roots.add(certificate.map_err(|error| unfit(&error))?).map_err(|error| unfit(&error))?;
    }

    let builder = rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    let builder = builder.with_safe_default_protocol_versions().map_err(|error| unfit(&error))?;
    let builder = builder.with_root_certificates(roots);
    match (&url.client_certificate, &url.client_key) {
        (None, None) => Ok(builder.with_no_client_auth()),
        (Some(certificate), Some(key)) => {
            let key = PrivateKeyDer::from_pem_file(key).map_err(|error| unreadable(key, &error))?;
            builder.with_client_auth_cert(certificates_in(certificate)?, key).map_err(|error| unfit(&error))
        }
        _ => Err(unfit(&"give both sslcert and sslkey, or neither")),
    }
}

fn certificates_in(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(file).and_then(Iterator::collect).map_err(|error| unreadable(file, &error))
}

fn unreadable(file: &Path, error: &pem::Error) -> Error {
    Error::Unfit(format!("{}, which the database URL names: {error}", file.display()))
}

const STANDBY: &str = "the URL names a standby, which could serve a revoked page; name the primary too";

/// The server's own message, without the detail that may quote a row.
pub fn cause(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), std::error::Error::source(error)) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(source)) if source.to_string() == "database does not allow writes" => STANDBY.to_owned(),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Unavailable(format!("PostgreSQL: {}", cause(&error)))
    }
}

impl From<PoolError> for Error {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Backend(error) => error.into(),
            PoolError::PostCreateHook(why) => Self::Unavailable(format!("PostgreSQL: {why}")),
            other => Self::Unavailable(format!("PostgreSQL: {other}")),
        }
    }
}
