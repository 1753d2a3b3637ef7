//! Keeping the bundled plugins and packages installed.
//!
//! The artifacts of those in use are written at every start, which repairs a damaged one. A failure of that write
//! counts only where an event needs it, so that a daemon on a full disk still starts.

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
            self.ensure_plugin(&registry, plugin).await?;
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

    async fn ensure_plugin(&self, registry: &Registry, bundled: &BundledPlugin) -> Result<()> {
        let BundledPlugin { name, wasm, .. } = *bundled;
        let known = registry.plugins.iter().find(|plugin| plugin.name == name);
        if known.is_some_and(|known| !known.bundled || !is_released(known.hash)) {
            return Ok(());
        }
        let is_current = known.is_some_and(|known| known.hash == bundled.hash());
        let is_idle = bundled.described().is_some() && registry.packages.iter().all(|package| package.plugin != name);
        if is_current && is_idle {
            return Ok(());
        }
        let stored = self.log.store.put_artifact(wasm).await;
        if is_current {
            return Ok(());
        }

        let version = env!("CARGO_PKG_VERSION").to_owned();
        let plugin = InstalledPlugin { name: name.to_owned(), version, hash: stored?, bundled: true };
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

/// Whether this release or an earlier one bundled it.
fn is_released(hash: Digest) -> bool {
    released().iter().any(|known| known.hash == hash)
}
