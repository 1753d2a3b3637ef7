//! What is installed, as the operator sees it.

use answerd_api::operator::{AboutPackage, Installed, Kind};
use answerd_api::{Code, Error, Result};
use answerd_plugin::abi::PackageInfo;
use answerd_storage::{InstalledPackage, InstalledPlugin, Registry};

use super::bundled::{is_plugin_shared, offered_plugins};
use crate::catalog::{Catalog, Package};

const NOT_LOADED: &str = "it does not load; the daemon's log says why";

pub fn list(registry: &Registry, catalog: &Catalog, kind: Kind) -> Vec<Installed> {
    match kind {
        Kind::Plugin => offered_plugins(registry).iter().map(|entry| plugin(entry, registry, catalog)).collect(),
        Kind::Package => registry.packages.iter().map(|entry| package(entry, registry, catalog)).collect(),
    }
}

/// Finds one by name, alias or `name@version`, also if it does not load.
pub fn find(registry: &Registry, catalog: &Catalog, kind: Kind, reference: &str) -> Result<Installed> {
    let aliased = catalog.package(reference).ok().map(|package| package.hash);
    let is_named =
        |entry: &Installed| entry.name == reference || entry.reference() == reference || Some(entry.hash) == aliased;
    let (mut named, others): (Vec<_>, Vec<_>) = list(registry, catalog, kind).into_iter().partition(is_named);

    if named.len() > 1 {
        return Err(Error::invalid("several versions are installed; name one as name@version"));
    }
    named.pop().ok_or_else(|| {
        let names = others.iter().map(|entry| &*entry.name);
        Error::new(Code::NotFound, format!("{reference:?} is not installed")).suggest(reference, names)
    })
}

fn plugin(entry: &InstalledPlugin, registry: &Registry, catalog: &Catalog) -> Installed {
    let loaded = catalog.plugin(&entry.name);
    let producers = loaded.iter().flat_map(|plugin| &plugin.manifest().producers);
    Installed {
        name: entry.name.clone(),
        version: entry.version.clone(),
        hash: entry.hash,
        bundled: entry.bundled,
        shared: is_plugin_shared(registry, entry.hash),
        producers: producers.map(|producer| producer.id.clone()).collect(),
        plugin: None,
        problem: loaded.is_none().then(|| NOT_LOADED.to_owned()),
        replaced: None,
        about: AboutPackage::default(),
    }
}

fn package(entry: &InstalledPackage, registry: &Registry, catalog: &Catalog) -> Installed {
    let loaded = catalog.packages.iter().find(|package| package.hash == entry.hash);
    let problem = loaded.map_or(Some(NOT_LOADED), |package| package.problem());
    Installed {
        name: entry.name.clone(),
        version: entry.version.clone(),
        hash: entry.hash,
        bundled: entry.bundled,
        shared: registry.shared.contains(&entry.hash),
        producers: Vec::new(),
        plugin: Some(entry.plugin.clone()),
        problem: problem.map(str::to_owned),
        replaced: None,
        about: loaded.map(|package| about(&package.info)).unwrap_or_default(),
    }
}

/// Describes a package that is not installed.
pub fn of_package(package: &Package) -> Installed {
    Installed {
        name: package.info.name.clone(),
        version: package.info.version.clone(),
        hash: package.hash,
        bundled: false,
        shared: false,
        producers: Vec::new(),
        plugin: Some(package.plugin_name().to_owned()),
        problem: None,
        replaced: None,
        about: about(&package.info),
    }
}

fn about(PackageInfo { notes, disclosure, settings, .. }: &PackageInfo) -> AboutPackage {
    AboutPackage { notes: notes.clone(), disclosure: disclosure.clone(), settings: settings.clone() }
}
