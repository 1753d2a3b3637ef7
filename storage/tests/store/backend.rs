//! A fresh place for a store, on either back end.

use std::env;
use std::path::Path;
use std::sync::Arc;

use answerd_api::PublicId;
use answerd_storage::Store;
use answerd_storage::cluster::{self, Settings};
use answerd_storage::embedded::{self, Disk};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tempfile::TempDir;
use tokio_postgres_rustls::MakeRustlsConnect;

#[derive(Clone, Copy)]
pub enum Backend {
    Embedded,
    Cluster,
}

pub enum Place {
    Folder(TempDir),
    Services(Settings),
}

impl Backend {
    /// An empty store. Keep the place for as long as the store.
    pub async fn create(self) -> (Place, Arc<Store>) {
        let place = match self {
            Self::Embedded => Place::Folder(TempDir::new().unwrap()),
            Self::Cluster => Place::Services(new_database_and_prefix().await),
        };
        let store = place.open().await;
        (place, store)
    }
}

impl Place {
    pub async fn reopen(&self, store: Arc<Store>) -> Arc<Store> {
        store.ledger().close().await;
        drop(store);
        self.open().await
    }

    /// A second writer: another replica where there can be one, and else the same store.
    pub async fn peer(&self, store: &Arc<Store>) -> Arc<Store> {
        match self {
            Self::Folder(_) => store.clone(),
            Self::Services(_) => self.open().await,
        }
    }

    /// Changes a cluster's database behind the store's back.
    pub async fn execute(&self, sql: &str) {
        let Self::Services(settings) = self else { panic!("a folder has no database") };
        execute(&settings.database_url, sql).await;
    }

    async fn open(&self) -> Arc<Store> {
        let opened = match self {
            Self::Folder(folder) => embedded::open(folder.path(), &Disk::default()),
            Self::Services(settings) => cluster::open(settings).await,
        };
        Arc::new(opened.unwrap())
    }
}

async fn new_database_and_prefix() -> Settings {
    let name = format!("test_{}", PublicId::random());
    let owner = setting("DATABASE_URL");
    let ca_file = setting("CA_FILE");
    execute(&owner, &format!("CREATE DATABASE {name}")).await;
    Settings {
        database_url: with_database(&owner, &name),
        database_read_url: with_database(&setting("DATABASE_READ_URL"), &name),
        bucket_url: format!("{}/{name}", setting("BUCKET_URL")),
        bucket_endpoint: Some(setting("BUCKET_ENDPOINT")),
        ca_file: Some(ca_file.into()),
    }
}

async fn execute(url: &str, sql: &str) {
    let (client, connection) = tokio_postgres::connect(url, tls(Path::new(&setting("CA_FILE")))).await.unwrap();
    tokio::spawn(connection);
    client.batch_execute(sql).await.unwrap();
}

/// Nothing has a default, so that no test reaches a service that was not set up for it.
fn setting(name: &str) -> String {
    let required = |name: &str| {
        env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run under tests/interop/cluster/services.py"))
    };
    // Without these, the S3 client would look for credentials elsewhere.
    required("AWS_ACCESS_KEY_ID");
    required("AWS_SECRET_ACCESS_KEY");
    required(&format!("ANSWERD_TEST_{name}"))
}

fn with_database(url: &str, name: &str) -> String {
    let (address, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    format!("{}/{name}{query}", address.rsplit_once('/').expect("the URL names a database").0)
}

fn tls(ca_file: &Path) -> MakeRustlsConnect {
    let mut roots = rustls::RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(&std::fs::read(ca_file).unwrap()).unwrap()).unwrap();
    let builder = rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    let builder = builder.with_safe_default_protocol_versions().unwrap();
    MakeRustlsConnect::new(builder.with_root_certificates(roots).with_no_client_auth())
}
