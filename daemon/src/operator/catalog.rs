//! Installing and removing plugins and packages. Each change is tried on a copy of the catalog before it is recorded.

use std::sync::Arc;

use answerd_document::archive::ArchiveError;
use answerd_document::{Digest, FileList, PinnedPlugin};
use answerd_plugin::abi::PackageInfo;
use answerd_storage::{self as storage, Change, InstalledPackage, InstalledPlugin, Registry};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::task::block_in_place;

use crate::catalog::Catalog;
use crate::error::{Code, Error, Result};
use crate::gate::{Author, OperatorPermit};
use crate::service::Service;
use crate::{bundled, files};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Plugin,
    Package,
}

/// The query of an upload.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Install {
    pub kind: Kind,
    /// Whether bundles may carry it. By default it is shared if the one before it was.
    pub share: Option<bool>,
    /// It may take the place of something bundled, or of other bytes under its own version.
    #[serde(default)]
    pub replace: bool,
    /// The plugin that a package is for.
    pub plugin: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Installed {
    pub name: String,
    pub version: String,
    pub hash: Digest,
    pub bundled: bool,
    pub shared: bool,
    /// A plugin's producers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub producers: Vec<String>,
    /// A package's plugin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    /// Why it cannot be asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// What it took the place of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced: Option<String>,
}

impl Install {
    pub fn is_plugin(&self) -> bool {
        self.kind == Kind::Plugin
    }

    /// What it takes the place of, if it may.
    fn displaced<'a>(
        &self,
        before: &'a [Installed],
        name: &str,
        version: &str,
        hash: Digest,
    ) -> Result<Option<&'a Installed>> {
        let has_its_place = |it: &&Installed| it.name == name && (self.is_plugin() || it.version == version);
        let Some(old) = before.iter().find(has_its_place).filter(|it| it.hash != hash) else { return Ok(None) };
        let advice = if old.bundled {
            "is bundled with answerd; rename yours"
        } else if old.version == version {
            "is installed with other content; give yours a new version"
        } else {
            return Ok(Some(old));
        };
        if !self.replace {
            return Err(Error::invalid(format!(
                "{name}@{} {advice}, or give --replace to take its place",
                old.version
            )));
        }
        Ok(Some(old))
    }

    /// That something bundled is shared says nothing about the operator's own code in its place.
    fn shares(&self, before: &[Installed], name: &str, hash: Digest) -> bool {
        let same = before.iter().find(|it| it.hash == hash);
        let earlier = same.or_else(|| before.iter().rfind(|it| it.name == name && !it.bundled));
        is_bundled(hash) || self.share.unwrap_or(earlier.is_some_and(|it| it.shared))
    }
}

impl Service {
    pub async fn install(&self, permit: OperatorPermit, install: &Install, bytes: &[u8]) -> Result<Installed> {
        let by = self.redeem_operator(permit).await?;
        let _only_change = self.store.ledger().lock_artifacts().await?;
        let registry = self.store.registry().await?;
        let mut catalog = Catalog::clone(&*self.catalog(&registry).await?);
        let before = list(&registry, &catalog, install.kind);
        let (hash, displaced, change) = if install.is_plugin() {
            let PinnedPlugin { name, version, hash, .. } =
                block_in_place(|| catalog.add_plugin(&self.sandbox, bytes))?.pin();
            let displaced = install.displaced(&before, &name, &version, hash)?;
            let shared = install.shares(&before, &name, hash);
            self.store.put_artifact(bytes).await?;
            let plugin = InstalledPlugin { name, version, hash, bundled: is_bundled(hash) };
            (hash, displaced, Change::PluginAdded { plugin, shared })
        } else {
            let loaded =
                block_in_place(|| catalog.add_package(Arc::new(self.unpack(bytes)?), install.plugin.as_deref()))?;
            let PackageInfo { name, version, .. } = loaded.info.clone();
            let hash = loaded.hash;
            let displaced = install.displaced(&before, &name, &version, hash)?;
            let shared = install.shares(&before, &name, hash);
            self.store.put_package(&loaded.files).await?;
            let plugin = loaded.plugin.pin().name;
            let package = InstalledPackage { name, version, hash, plugin, bundled: is_bundled(hash) };
            (hash, displaced, Change::PackageAdded { package, shared })
        };

        let registry = self.commit(by, change, catalog).await?;
        let added = list(&registry, &self.last_catalog(), install.kind).into_iter().find(|it| it.hash == hash);
        let replaced = displaced.map(|it| format!("{}@{}", it.name, it.version));
        Ok(Installed { replaced, ..added.ok_or(storage::Error::Conflict)? })
    }

    pub(super) async fn installed(&self, kind: Kind) -> Result<Vec<Installed>> {
        let registry = self.store.registry().await?;
        Ok(list(&registry, &*self.catalog(&registry).await?, kind))
    }

    /// Open documents keep what they pin. Removing what replaced something bundled brings that back.
    pub(super) async fn remove(&self, by: Author, kind: Kind, reference: &str) -> Result<Value> {
        let only_change = self.store.ledger().lock_artifacts().await?;
        let registry = self.store.registry().await?;
        let catalog = self.catalog(&registry).await?;
        let all = list(&registry, &catalog, kind);
        let aliased = catalog.package(reference).ok().map(|package| package.hash);
        let matching: Vec<_> = all
            .iter()
            .filter(|it| {
                it.name == reference || format!("{}@{}", it.name, it.version) == reference || Some(it.hash) == aliased
            })
            .collect();
        let Installed { name, version, .. } = match matching[..] {
            [only] if only.bundled => {
                return Err(Error::invalid("it is bundled with answerd and stays; a profile can withhold tools"));
            }
            [only] => only,
            [] => {
                return Err(Error::new(Code::NotFound, format!("{reference:?} is not installed"))
                    .suggest(reference, all.iter().map(|it| &*it.name)));
            }
            _ => return Err(Error::invalid("several versions are installed; name one as name@version")),
        };
        let owned: Vec<_> = registry
            .packages
            .iter()
            .filter(|it| it.plugin == *name)
            .map(|it| format!("{}@{}", it.name, it.version))
            .collect();
        let change = match kind {
            Kind::Package => Change::PackageRemoved { name: name.clone(), version: version.clone() },
            Kind::Plugin if owned.is_empty() || bundled::PLUGINS.iter().any(|(known, _)| known == name) => {
                Change::PluginRemoved { name: name.clone() }
            }
            Kind::Plugin => return Err(Error::invalid(format!("remove its packages first: {}", owned.join(", ")))),
        };
        self.record(by, change).await?;
        drop(only_change);
        self.ensure_bundled().await?;
        Ok(json!({"removed": format!("{name}@{version}")}))
    }

    /// Brings the bundled entries in line with this release. What the operator put in their place stays.
    pub async fn ensure_bundled(&self) -> Result<()> {
        let _only_change = self.store.ledger().lock_artifacts().await?;
        let registry = self.store.registry().await?;
        for (name, wasm) in bundled::PLUGINS {
            let known = registry.plugins.iter().find(|plugin| plugin.name == *name);
            if known.is_none_or(|known| known.bundled) {
                // Also when it is installed, since this repairs a damaged artifact.
                let hash = self.store.put_artifact(wasm).await;
                if known.is_none_or(|known| known.hash != Digest::of(wasm)) {
                    let plugin = InstalledPlugin {
                        name: (*name).to_owned(),
                        version: env!("CARGO_PKG_VERSION").to_owned(),
                        hash: hash?,
                        bundled: true,
                    };
                    self.record(Author::DAEMON, Change::PluginAdded { plugin, shared: true }).await?;
                }
            }
        }
        for old in registry.packages.iter().filter(|package| package.bundled && !is_bundled(package.hash)) {
            self.record(
                Author::DAEMON,
                Change::PackageRemoved { name: old.name.clone(), version: old.version.clone() },
            )
            .await?;
        }
        for (name, files) in bundled::packages() {
            let (registry, hash) = (self.store.registry().await?, FileList::of(&files).digest());
            let stored = self.store.put_package(&files).await;
            if registry.is_installed(hash) {
                continue;
            }
            let mut catalog = Catalog::clone(&*self.catalog(&registry).await?);
            match block_in_place(|| catalog.add_package(files.into(), Some(bundled::CORPUS_PLUGIN))) {
                Ok(package)
                    if registry.packages.iter().any(|it| (&it.name, &it.version) == (&name, &package.info.version)) => {
                }
                Ok(package) => {
                    let package = InstalledPackage {
                        name,
                        version: package.info.version.clone(),
                        hash: stored?,
                        plugin: bundled::CORPUS_PLUGIN.to_owned(),
                        bundled: true,
                    };
                    self.commit(Author::DAEMON, Change::PackageAdded { package, shared: true }, catalog).await?;
                }
                Err(error) if error.is_systems() => return Err(error),
                Err(error) => {
                    tracing::warn!(package = name, error = ?error.to_string(), "a bundled package was not installed")
                }
            }
        }
        self.catalog(&*self.store.registry().await?).await.map(drop)
    }

    /// Records a change, and keeps the catalog on which it was tried. Catalog changes hold a lock, so it is current.
    async fn commit(&self, by: Author, change: Change, catalog: Catalog) -> Result<Arc<Registry>> {
        self.record(by, change).await?;
        let registry = self.store.registry().await?;
        self.adopt(registry.version, Arc::new(catalog));
        Ok(registry)
    }

    fn unpack(&self, bytes: &[u8]) -> Result<answerd_sandbox::PackageFiles> {
        match files::unpack(bytes, self.config.limits.package.0)
            .ok_or_else(|| Error::invalid("a package is uploaded as a zip or tar archive"))?
        {
            Ok(archive) => Ok(files::package(archive)),
            Err(error @ ArchiveError::TooLarge(_)) => Err(Error::new(Code::TooLarge, error.to_string())),
            Err(error) => Err(Error::invalid(error.to_string())),
        }
    }
}

fn is_bundled(hash: Digest) -> bool {
    bundled::IDENTITIES.iter().any(|(_, known)| *known == hash)
}

fn list(registry: &Registry, catalog: &Catalog, kind: Kind) -> Vec<Installed> {
    let entry = |name: &str, version: &str, hash, bundled| Installed {
        name: name.to_owned(),
        version: version.to_owned(),
        hash,
        bundled,
        shared: registry.shared.contains(&hash),
        producers: Vec::new(),
        plugin: None,
        problem: Some("it does not load; the daemon's log says why".to_owned()),
        replaced: None,
    };
    let plugin = |it: &InstalledPlugin| match catalog.plugin(&it.name) {
        Some(loaded) => {
            let producers = loaded.manifest().producers.iter().map(|producer| producer.id.clone()).collect();
            Installed { producers, problem: None, ..entry(&it.name, &it.version, it.hash, it.bundled) }
        }
        None => entry(&it.name, &it.version, it.hash, it.bundled),
    };
    let package = |it: &InstalledPackage| {
        let listed = Installed { plugin: Some(it.plugin.clone()), ..entry(&it.name, &it.version, it.hash, it.bundled) };
        let loaded = catalog.packages.iter().find(|loaded| loaded.hash == it.hash);
        Installed {
            problem: loaded.map_or(listed.problem.clone(), |loaded| loaded.loaded.as_ref().err().cloned()),
            ..listed
        }
    };
    if kind == Kind::Plugin {
        registry.plugins.iter().map(plugin).collect()
    } else {
        registry.packages.iter().map(package).collect()
    }
}
