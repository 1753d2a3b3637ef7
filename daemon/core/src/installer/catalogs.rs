//! The catalog that the log describes, kept current as this replica or another changes it.

use std::sync::{Arc, RwLock};

use answerd_api::{Code, Result};
use answerd_sandbox::Sandbox;
use answerd_storage::{InstalledPackage, InstalledPlugin, Registry};
use tokio::task::block_in_place;

use super::bundled::offered_plugins;
use crate::bundled;
use crate::catalog::Catalog;
use crate::event_log::EventLog;

pub struct Catalogs {
    log: Arc<EventLog>,
    pub(super) sandbox: Sandbox,
    latest: RwLock<Versioned>,
    loading: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Versioned {
    /// Of the registry that it reflects. `None` until it is first loaded.
    version: Option<u64>,
    catalog: Arc<Catalog>,
}

impl Catalogs {
    pub fn new(log: Arc<EventLog>, sandbox: Sandbox) -> Self {
        Self { log, sandbox, latest: RwLock::default(), loading: tokio::sync::Mutex::default() }
    }

    /// The catalog that `registry` describes, or a later one.
    pub async fn as_of(&self, registry: &Registry) -> Result<Arc<Catalog>> {
        if let Some(catalog) = self.loaded_as_of(registry) {
            return Ok(catalog);
        }
        let _loading = self.loading.lock().await;
        if let Some(catalog) = self.loaded_as_of(registry) {
            return Ok(catalog);
        }

        let catalog = Arc::new(self.load(registry).await?);
        self.adopt(registry, catalog.clone());
        Ok(catalog)
    }

    /// The last one that was loaded, without asking the store whether it is current.
    pub fn last(&self) -> Arc<Catalog> {
        self.latest.read().expect("not poisoned").catalog.clone()
    }

    pub(super) fn adopt(&self, registry: &Registry, catalog: Arc<Catalog>) {
        let mut latest = self.latest.write().expect("not poisoned");
        if latest.version <= Some(registry.version) {
            *latest = Versioned { version: Some(registry.version), catalog };
        }
    }

    fn loaded_as_of(&self, registry: &Registry) -> Option<Arc<Catalog>> {
        let latest = self.latest.read().expect("not poisoned");
        (latest.version >= Some(registry.version)).then(|| latest.catalog.clone())
    }

    /// Changes only what differs from the last catalog.
    async fn load(&self, registry: &Registry) -> Result<Catalog> {
        let before = self.last();
        let mut catalog = Catalog::clone(&before);
        for package in before.packages.iter().filter(|package| !registry.is_installed(package.hash)) {
            block_in_place(|| catalog.remove_package(&package.reference()))?;
        }
        let offered = offered_plugins(registry);
        for plugin in before.plugins.iter().filter(|plugin| offered.iter().all(|it| it.hash != plugin.digest())) {
            catalog.remove_plugin(&plugin.manifest().name);
        }

        for plugin in &offered {
            if catalog.plugin(&plugin.name).is_none() {
                leave_out_if_unsound(&plugin.name, self.load_plugin(&mut catalog, plugin).await)?;
            }
        }
        for package in &registry.packages {
            if catalog.packages.iter().all(|known| known.hash != package.hash) {
                leave_out_if_unsound(&package.name, self.load_package(&mut catalog, package).await)?;
            }
        }
        Ok(catalog)
    }

    async fn load_plugin(&self, catalog: &mut Catalog, plugin: &InstalledPlugin) -> Result<()> {
        if let Some(deferred) = bundled::deferred(plugin.hash) {
            return catalog.add_bundled_plugin(&self.sandbox, deferred).map(drop);
        }
        let wasm = self.log.store.artifact(plugin.hash).await?;
        block_in_place(|| catalog.add_plugin(&self.sandbox, &wasm))?;
        Ok(())
    }

    async fn load_package(&self, catalog: &mut Catalog, package: &InstalledPackage) -> Result<()> {
        let files = self.log.store.package(package.hash).await?;
        block_in_place(|| catalog.add_package(files.into(), Some(&package.plugin)))?;
        Ok(())
    }
}

/// What is damaged or no longer loads is left out, so that the rest keeps working. The machine's trouble is passed on,
/// since leaving out a sound package for it would change which version answers.
fn leave_out_if_unsound(name: &str, loaded: Result<()>) -> Result<()> {
    match loaded {
        Ok(()) => {}
        Err(error) if error.code == Code::Damaged => {
            tracing::error!(name, "add this plugin or package again to repair it")
        }
        Err(error) if error.is_systems() => return Err(error),
        Err(error) => tracing::error!(name, error = ?error.message, "an installed plugin or package does not load"),
    }
    Ok(())
}
