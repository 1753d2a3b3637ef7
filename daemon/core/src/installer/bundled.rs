//! Keeping the bundled plugins and packages installed.
//!
//! The artifacts of those in use are written at every start, which repairs a damaged one. A failure of that write
//! counts only where an event needs it, so that a daemon on a full disk still starts. A deferred plugin is offered from
//! the binary alone, and enters the store with its first package.

use answerd_api::Result;
use answerd_document::{Digest, FileList, released};
use answerd_sandbox::PackageFiles;
use answerd_storage::{Change, InstalledPackage, InstalledPlugin, Registry};
use tokio::task::block_in_place;

use super::Installer;
use crate::bundled::{self, BundledPlugin, CORPUS_PLUGIN, is_bundled};
use crate::catalog::Catalog;
use crate::event_log::Author;

impl Installer {
    /// Brings the bundled entries in line with this release, and loads the catalog. What the operator put in their
    /// place stays, and so does what a later release brought.
    pub async fn ensure_bundled(&self) -> Result<()> {
        let _only_change = self.log.store.ledger().lock_artifacts().await?;
        let registry = self.log.store.registry().await?;
        for plugin in bundled::PLUGINS {
            let has_package = registry.packages.iter().any(|package| package.plugin == plugin.name);
            if plugin.described().is_none() || has_package {
                self.ensure_plugin(&registry, plugin).await?;
            } else if registry.plugins.iter().any(|known| is_ours(known, plugin) && known.hash != plugin.hash()) {
                self.log.record(Author::DAEMON, Change::PluginRemoved { name: plugin.name.to_owned() }).await?;
            }
        }

        let others = registry.packages.iter().filter(|package| package.bundled && !is_bundled(package.hash));
        let (earlier, later): (Vec<_>, Vec<_>) = others.partition(|package| is_released(package.hash));
        for old in earlier {
            let change = Change::PackageRemoved { name: old.name.clone(), version: old.version.clone() };
            self.log.record(Author::DAEMON, change).await?;
        }
        for (name, files) in bundled::packages() {
            if later.iter().all(|package| package.name != name) {
                self.ensure_package(name, files).await?;
            }
        }

        self.catalogs.as_of(&*self.log.store.registry().await?).await?;
        Ok(())
    }

    pub(super) async fn ensure_plugin(&self, registry: &Registry, bundled: &BundledPlugin) -> Result<()> {
        let known = registry.plugins.iter().find(|plugin| plugin.name == bundled.name);
        if known.is_some_and(|known| !is_ours(known, bundled)) {
            return Ok(());
        }
        let stored = self.log.store.put_artifact(bundled.wasm).await;
        if known.is_some_and(|known| known.hash == bundled.hash()) {
            return Ok(());
        }

        let plugin = entry(bundled, stored?);
        Ok(self.log.record(Author::DAEMON, Change::PluginAdded { plugin, shared: true }).await?)
    }

    async fn ensure_package(&self, name: String, files: PackageFiles) -> Result<()> {
        let registry = self.log.store.registry().await?;
        let stored = self.log.store.put_package(&files).await;
        if registry.is_installed(FileList::of(&files).digest()) {
            return Ok(());
        }

        let mut catalog = Catalog::clone(&*self.catalogs.as_of(&registry).await?);
        let version = match block_in_place(|| catalog.add_package(files.into(), Some(CORPUS_PLUGIN))) {
            Ok(package) => package.info.version.clone(),
            Err(error) if error.is_systems() => return Err(error),
            Err(error) => {
                tracing::warn!(package = name, error = ?error.to_string(), "a bundled package was not installed");
                return Ok(());
            }
        };
        let is_replaced = registry.packages.iter().any(|own| own.name == name && own.version == version);
        if is_replaced {
            return Ok(());
        }

        let package =
            InstalledPackage { name, version, hash: stored?, plugin: CORPUS_PLUGIN.to_owned(), bundled: true };
        self.commit(Author::DAEMON, Change::PackageAdded { package, shared: true }, catalog).await?;
        Ok(())
    }
}

/// Those of the log, and then each deferred one whose name is not among them.
pub fn offered_plugins(registry: &Registry) -> Vec<InstalledPlugin> {
    let absent = bundled::PLUGINS.iter().filter(|it| registry.plugins.iter().all(|known| known.name != it.name));
    let deferred = absent.filter_map(|bundled| Some(entry(bundled, bundled.described()?.hash)));
    registry.plugins.iter().cloned().chain(deferred).collect()
}

/// A deferred one is shared before the log says so.
pub fn is_plugin_shared(registry: &Registry, hash: Digest) -> bool {
    registry.shared.contains(&hash) || is_bundled(hash)
}

fn entry(bundled: &BundledPlugin, hash: Digest) -> InstalledPlugin {
    let version = env!("CARGO_PKG_VERSION").to_owned();
    InstalledPlugin { name: bundled.name.to_owned(), version, hash, bundled: true }
}

/// Whether it is this bundled plugin, as of this release or an earlier one.
fn is_ours(known: &InstalledPlugin, bundled: &BundledPlugin) -> bool {
    known.name == bundled.name && known.bundled && is_released(known.hash)
}

/// Whether this release or an earlier one bundled it.
fn is_released(hash: Digest) -> bool {
    released().iter().any(|known| known.hash == hash)
}
