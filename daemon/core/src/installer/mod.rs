//! Installing and removing plugins and packages. Each change is tried on a copy of the catalog before it is recorded.

mod bundled;
mod catalogs;
mod listing;
mod succession;
mod upload;

use std::sync::Arc;

use answerd_api::operator::{Install, Installed, Kind, Remove, Removed};
use answerd_api::{Error, Result};
use answerd_document::{Digest, PinnedPlugin};
use answerd_storage::{Change, InstalledPackage, InstalledPlugin, Registry};
pub use bundled::is_plugin_shared;
pub use catalogs::Catalogs;
use tokio::task::block_in_place;

use self::listing::list;
use self::succession::{Candidate, Succession};
use crate::bundled::{deferred, is_bundled, is_bundled_plugin};
use crate::catalog::Catalog;
use crate::event_log::{Author, EventLog};

pub struct Installer {
    log: Arc<EventLog>,
    catalogs: Arc<Catalogs>,
    /// The most bytes that a package may unpack to.
    package_limit: u64,
}

/// An addition whose artifacts are stored, and whose event is still to be written.
struct Addition {
    hash: Digest,
    change: Change,
    replaced: Option<String>,
}

impl Installer {
    pub fn new(log: Arc<EventLog>, catalogs: Arc<Catalogs>, package_limit: u64) -> Self {
        Self { log, catalogs, package_limit }
    }

    /// Installs `bytes`, which are a plugin's module or a package as an archive.
    pub async fn install(&self, by: Author, install: &Install, bytes: &[u8]) -> Result<Installed> {
        let _only_change = self.log.store.ledger().lock_artifacts().await?;
        let registry = self.log.store.registry().await?;
        let before = self.catalogs.as_of(&registry).await?;
        let succession = Succession { install, installed: list(&registry, &before, install.kind), catalog: &before };

        if install.dry_run {
            return self.foresee(&succession, bytes);
        }

        let mut catalog = Catalog::clone(&before);
        let addition = match install.kind {
            Kind::Plugin => self.add_plugin(&mut catalog, &succession, bytes).await?,
            Kind::Package => self.add_package(&mut catalog, &succession, bytes).await?,
        };
        let registry = self.commit(by, addition.change, catalog).await?;

        let mut after = list(&registry, &self.catalogs.last(), install.kind).into_iter();
        let added = after.find(|entry| entry.hash == addition.hash).ok_or_else(Error::conflict)?;
        Ok(Installed { replaced: addition.replaced, ..added })
    }

    /// What adding a package would give. If it would be refused on these terms, its `problem` says why.
    fn foresee(&self, succession: &Succession<'_>, bytes: &[u8]) -> Result<Installed> {
        let install = succession.install;
        if install.kind != Kind::Package {
            return Err(Error::invalid("only a package has a dry run").at("dry_run"));
        }
        let identify = || {
            let files = upload::files_of(install, bytes, self.package_limit)?;
            succession.catalog.identify(&files.into(), install.plugin.as_deref())
        };
        let package = block_in_place(identify)?;

        let name = &package.info.name;
        let version = &package.info.version;
        let entry = listing::of_package(&package);
        Ok(match succession.admit(Candidate { name, version, hash: package.hash, files: Some(&package.files) }) {
            Ok(terms) => Installed { shared: terms.shared, replaced: terms.replaced, ..entry },
            Err(error) => Installed { problem: Some(error.message.clone()), ..entry },
        })
    }

    pub async fn list(&self, kind: Kind) -> Result<Vec<Installed>> {
        let registry = self.log.store.registry().await?;
        Ok(list(&registry, &*self.catalogs.as_of(&registry).await?, kind))
    }

    /// Removes a plugin or package. Open documents keep what they pin, and a bundled one that it replaced comes back.
    pub async fn remove(&self, by: Author, Remove { kind, name }: Remove) -> Result<Removed> {
        let only_change = self.log.store.ledger().lock_artifacts().await?;
        let registry = self.log.store.registry().await?;
        let entry = listing::find(&registry, &*self.catalogs.as_of(&registry).await?, kind, &name)?;
        if entry.bundled {
            return Err(Error::invalid("it is bundled with answerd and stays; a profile can withhold tools"));
        }

        let removed = entry.reference();
        let change = match kind {
            Kind::Package => Change::PackageRemoved { name: entry.name, version: entry.version },
            Kind::Plugin => {
                check_leaves_no_package(&registry, &entry.name)?;
                Change::PluginRemoved { name: entry.name }
            }
        };
        self.log.record(by, change).await?;
        drop(only_change);

        self.ensure_bundled().await?;
        Ok(Removed { removed })
    }

    async fn add_plugin(&self, catalog: &mut Catalog, succession: &Succession<'_>, wasm: &[u8]) -> Result<Addition> {
        let plugin = block_in_place(|| catalog.add_plugin(&self.catalogs.sandbox, wasm))?;
        let PinnedPlugin { name, version, hash, .. } = plugin.pin();
        let terms = succession.admit(Candidate { name: &name, version: &version, hash, files: None })?;

        self.log.store.put_artifact(wasm).await?;
        let plugin = InstalledPlugin { name, version, hash, bundled: is_bundled(hash) };
        Ok(Addition { hash, change: Change::PluginAdded { plugin, shared: terms.shared }, replaced: terms.replaced })
    }

    async fn add_package(
        &self,
        catalog: &mut Catalog,
        succession: &Succession<'_>,
        archive: &[u8],
    ) -> Result<Addition> {
        let install = succession.install;
        let loaded = block_in_place(|| {
            let files = upload::files_of(install, archive, self.package_limit)?;
            catalog.add_package(files.into(), install.plugin.as_deref())
        })?;
        let package = InstalledPackage {
            name: loaded.info.name.clone(),
            version: loaded.info.version.clone(),
            hash: loaded.hash,
            plugin: loaded.plugin_name().to_owned(),
            bundled: is_bundled(loaded.hash),
        };
        let InstalledPackage { ref name, ref version, hash, .. } = package;
        let terms = succession.admit(Candidate { name, version, hash, files: Some(&loaded.files) })?;

        if let Some(plugin) = deferred(loaded.plugin.digest()) {
            self.ensure_plugin(&*self.log.store.registry().await?, plugin).await?;
        }
        self.log.store.put_package(&loaded.files).await?;
        Ok(Addition { hash, change: Change::PackageAdded { package, shared: terms.shared }, replaced: terms.replaced })
    }

    /// Records a change, and keeps the catalog on which it was tried. Catalog changes hold a lock, so it is current.
    async fn commit(&self, by: Author, change: Change, catalog: Catalog) -> Result<Arc<Registry>> {
        self.log.record(by, change).await?;
        let registry = self.log.store.registry().await?;
        self.catalogs.adopt(&registry, Arc::new(catalog));
        Ok(registry)
    }
}

/// A plugin's packages must go first, unless a bundled plugin comes back in its place.
fn check_leaves_no_package(registry: &Registry, plugin: &str) -> Result<()> {
    let owned = registry.packages.iter().filter(|package| package.plugin == plugin);
    let owned: Vec<_> = owned.map(|package| format!("{}@{}", package.name, package.version)).collect();
    if owned.is_empty() || is_bundled_plugin(plugin) {
        return Ok(());
    }
    Err(Error::invalid(format!("remove its packages first: {}", owned.join(", "))))
}
