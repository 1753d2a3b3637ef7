//! One daemon's parts, put together: store, keys, sandbox and catalog.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, RwLock};
use std::time::SystemTime;

use answerd_document::tlog::Checkpoint;
use answerd_document::{Instant, SigningKey};
use answerd_sandbox::Sandbox;
use answerd_storage::embedded::{self, Disk};
use answerd_storage::{CallerId, Change, Event, Guard, Hex, Registry, Store, cluster, random};
use anyhow::{Context, bail};

use crate::budget::Budget;
use crate::catalog::Catalog;
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::gate::Author;
use crate::keys::Keys;
use crate::lifecycle::Locks;
use crate::pages::PageCache;
use crate::runner::Runner;

pub struct Service {
    pub config: Config,
    pub store: Store,
    pub sandbox: Sandbox,
    pub runner: Runner,
    pub budget: Budget,
    /// Where readers reach this service, without a last slash.
    pub base_url: String,
    pub pages: PageCache,
    pub locks: Locks,
    pub limiters: Mutex<HashMap<CallerId, Arc<governor::DefaultDirectRateLimiter>>>,
    pub keys_file: PathBuf,
    keys: RwLock<Arc<Keys>>,
    /// With the version of the registry that it reflects.
    catalog: RwLock<(Option<u64>, Arc<Catalog>)>,
    loading: tokio::sync::Mutex<()>,
}

/// The active key, and the log for which it signs.
pub struct Signer {
    pub key: SigningKey,
    pub origin: String,
}

pub async fn open_store(config: &Config) -> anyhow::Result<Store> {
    let data = config.data()?;
    match config.cluster()? {
        Some(settings) => Ok(cluster::open(&settings).await?),
        None => Ok(tokio::task::block_in_place(|| embedded::open(&data, &Disk::default()))?),
    }
}

/// The one place that reads the clock. Everything that decides takes the time as an argument.
pub fn now() -> Instant {
    SystemTime::now().into()
}

/// A log's name: its first address, and a random part that keeps a restored log apart from the one before.
pub fn new_origin(address: &str) -> String {
    let address = address.split_once("://").map_or(address, |(_, rest)| rest);
    format!("{}/log-{}", address.rsplit_once("/log-").map_or(address, |(site, _)| site), hex::encode(random::<6>()))
}

impl Service {
    /// Starts the log if the store is empty.
    pub async fn open(config: Config, store: Store, base_url: String) -> anyhow::Result<Arc<Self>> {
        if store.is_copy().await? {
            bail!(
                "this store is a backup, an unfinished copy, or has moved to a cluster. Serving it could fork the log and reopen \
                 revoked pages; use `answerd restore` with an empty target"
            );
        }
        let (data, keys_file) = (config.data()?, config.keys_file()?);
        Disk::default().create_folder(&data).with_context(|| format!("cannot create {}", data.display()))?;
        let keys = start_log(&store, &keys_file, &base_url).await?;
        Ok(Arc::new(Self {
            sandbox: config.sandbox(Some(data.join("cache")))?,
            runner: Runner::start(config.limits.sandboxes, config.limits.waiting_runs)?,
            budget: Budget::new(config.limits.working_memory.0),
            config,
            store,
            base_url,
            pages: PageCache::default(),
            locks: Locks::default(),
            limiters: Mutex::default(),
            keys_file,
            keys: RwLock::new(Arc::new(keys)),
            catalog: RwLock::default(),
            loading: tokio::sync::Mutex::default(),
        }))
    }

    pub fn keys(&self) -> Arc<Keys> {
        self.keys.read().expect("not poisoned").clone()
    }

    pub fn set_keys(&self, keys: Keys) {
        *self.keys.write().expect("not poisoned") = Arc::new(keys);
    }

    /// After another replica has rotated the key, the file is read again.
    pub async fn signer(&self) -> Result<Signer> {
        let registry = self.store.registry().await?;
        Signer::of(&self.keys(), &registry).map(Ok).unwrap_or_else(|| {
            let keys = Keys::read(&self.keys_file).ok().flatten();
            let Some((signer, keys)) = keys.and_then(|keys| Some((Signer::of(&keys, &registry)?, keys))) else {
                tracing::error!("the key file lacks the log's active key; copy the rotated file here");
                return Err(Error::new(
                    Code::StorageUnavailable,
                    "this replica cannot sign at the moment; try again later",
                ));
            };
            self.set_keys(keys);
            Ok(signer)
        })
    }

    pub async fn record(&self, by: Author, change: Change) -> answerd_storage::Result<()> {
        self.store.append(Event { at: now(), change }, by.guard()).await
    }

    /// The catalog that `registry` describes, or a later one.
    pub async fn catalog(&self, registry: &Registry) -> Result<Arc<Catalog>> {
        let known = || self.catalog.read().expect("not poisoned").clone();
        if let (Some(version), catalog) = known()
            && version >= registry.version
        {
            return Ok(catalog);
        }
        let _loading = self.loading.lock().await;
        let (version, catalog) = known();
        if version >= Some(registry.version) {
            return Ok(catalog);
        }
        let catalog = Arc::new(self.load_catalog(Catalog::clone(&catalog), registry).await?);
        self.adopt(registry.version, catalog.clone());
        Ok(catalog)
    }

    /// Without asking the store whether it is current.
    pub fn last_catalog(&self) -> Arc<Catalog> {
        self.catalog.read().expect("not poisoned").1.clone()
    }

    pub fn adopt(&self, version: u64, catalog: Arc<Catalog>) {
        let mut known = self.catalog.write().expect("not poisoned");
        if known.0 <= Some(version) {
            *known = (Some(version), catalog);
        }
    }

    /// Changes only what differs. What no longer loads is left out, so that the rest keeps working.
    async fn load_catalog(&self, mut catalog: Catalog, registry: &Registry) -> Result<Catalog> {
        for package in catalog.packages.clone().iter().filter(|package| !registry.is_installed(package.hash)) {
            tokio::task::block_in_place(|| catalog.remove_package(&package.reference()))?;
        }
        for plugin in catalog.plugins.clone().iter().filter(|plugin| !registry.is_installed(plugin.digest())) {
            catalog.remove_plugin(&plugin.manifest().name);
        }
        for plugin in
            registry.plugins.iter().filter(|plugin| catalog.plugin(&plugin.name).is_none()).collect::<Vec<_>>()
        {
            let wasm = self.store.artifact(plugin.hash).await;
            let added = unless_damaged(wasm)?
                .map(|wasm| tokio::task::block_in_place(|| catalog.add_plugin(&self.sandbox, &wasm)));
            if let Some(error) = added.map(refusal_in).transpose()?.flatten() {
                tracing::error!(plugin = plugin.name, error = ?error.0.message, "an installed plugin does not load");
            }
        }
        for package in registry
            .packages
            .iter()
            .filter(|it| catalog.packages.iter().all(|known| known.hash != it.hash))
            .collect::<Vec<_>>()
        {
            let files = self.store.package(package.hash).await;
            let added = unless_damaged(files)?
                .map(|files| tokio::task::block_in_place(|| catalog.add_package(files.into(), Some(&package.plugin))));
            if let Some(error) = added.map(refusal_in).transpose()?.flatten() {
                tracing::error!(package = package.name, error = ?error.0.message, "an installed package does not load");
            }
        }
        Ok(catalog)
    }
}

/// The machine's trouble is passed on. To leave out a sound package for it would change which version answers.
fn refusal_in<T>(added: Result<T>) -> Result<Option<Error>> {
    match added {
        Err(error) if error.is_systems() => Err(error),
        other => Ok(other.err()),
    }
}

fn unless_damaged<T>(read: answerd_storage::Result<T>) -> Result<Option<T>> {
    match read {
        Err(error @ answerd_storage::Error::Damaged(_)) => {
            tracing::error!(%error, "add the plugin or package again to repair it");
            Ok(None)
        }
        other => Ok(Some(other?)),
    }
}

/// A key is made only for an empty log. Beside any other, a missing or foreign key stops the start.
async fn start_log(store: &Store, path: &std::path::Path, base_url: &str) -> anyhow::Result<Keys> {
    let _only_replica = store.ledger().lock_artifacts().await?;
    let (registry, found) = (store.registry().await?, Keys::read(path)?);
    if registry.active_key().is_none() {
        let is_new = found.is_none();
        let mut keys = found.unwrap_or_else(Keys::generate);
        let key = Hex(keys.stage(&registry).verifying_key().to_bytes().into());
        if is_new {
            keys.write(path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let change = Change::LogStarted { origin: new_origin(base_url), key, secret_check: keys.secret_check() };
        store.append(Event { at: now(), change }, Guard::default()).await?;
        return Ok(keys);
    }
    match found {
        None => bail!(
            "the key file {} is missing beside an existing log. Put it back; a new key is never made in its place",
            path.display()
        ),
        Some(keys) if keys.active(&registry).is_none() => {
            bail!("the keys in {} are not the ones that the log names", path.display())
        }
        Some(keys) => Ok(keys),
    }
}

impl Signer {
    pub fn of(keys: &Keys, registry: &Registry) -> Option<Self> {
        Some(Self { key: keys.active(registry)?.clone(), origin: registry.active_key()?.origin.clone() })
    }

    /// The tree's size and its signed note. The head holds only durable events.
    pub async fn checkpoint(&self, store: &Store) -> answerd_storage::Result<(u64, String)> {
        let tree = store.head().await?.tree;
        Ok((
            tree.size(),
            Checkpoint { origin: self.origin.clone(), size: tree.size(), root: tree.root() }.sign(&self.key),
        ))
    }
}
