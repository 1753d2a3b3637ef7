//! Adding to a catalog and taking from it. All of this blocks, since it runs plugins.

use std::collections::BTreeMap;
use std::sync::Arc;

use answerd_document::{Checks, FileList, PinnedPackage};
use answerd_plugin::abi::PackageInfo;
use answerd_sandbox::{LoadError, Loading, PackageFiles, Plugin, PluginError, Program, Sandbox, Stop};

use super::{Catalog, Loaded, Package, Producer, Schema};
use crate::error::{Error, Result};
use crate::{bundled, tools};

impl Catalog {
    /// What this release bundles.
    pub fn bundled(sandbox: &Sandbox) -> Result<Self> {
        let mut catalog = Self::default();
        for (_, wasm) in bundled::PLUGINS {
            catalog.add_plugin(sandbox, wasm)?;
        }
        for (_, files) in bundled::packages() {
            catalog.add_package(files.into(), Some(bundled::CORPUS_PLUGIN))?;
        }
        Ok(catalog)
    }

    /// It takes the place of a plugin with its name, whose packages it must still load.
    pub fn add_plugin(&mut self, sandbox: &Sandbox, wasm: &[u8]) -> Result<Plugin> {
        let plugin = sandbox.plugin(wasm).map_err(|error| match error {
            PluginError::TooLarge(limit) => Error::too_large("the plugin", limit as u64),
            PluginError::Host(cause) | PluginError::Stopped(Stop::Host(cause)) => Error::host_trouble(&cause),
            other => Error::invalid(other.to_string()),
        })?;
        let (mut next, name) = (self.clone(), &plugin.manifest().name);
        match next.plugins.iter_mut().find(|known| known.manifest().name == *name) {
            Some(known) => *known = plugin.clone(),
            None => next.plugins.push(plugin.clone()),
        }
        next.index_producers()?;
        for package in next
            .packages
            .iter_mut()
            .filter(|it| it.plugin.manifest().name == *name && it.plugin.digest() != plugin.digest())
        {
            let reloaded = Package::load(&plugin, package.files.clone())
                .and_then(|it| it.ok_or_else(|| Error::invalid("it is not its own")));
            let reloaded = reloaded.and_then(|it| {
                if it.pin == package.pin { Ok(it) } else { Err(Error::invalid("it names it differently")) }
            });
            let advice = |error: Error| {
                format!(
                    "the new plugin does not load {}: {}. Remove that package first",
                    package.reference(),
                    error.0.message
                )
            };
            *package = Arc::new(
                reloaded.map_err(|error| if error.is_systems() { error } else { Error::invalid(advice(error)) })?,
            );
        }
        next.link()?;
        *self = next;
        Ok(plugin)
    }

    /// Its packages go with it.
    pub fn remove_plugin(&mut self, name: &str) {
        self.plugins.retain(|plugin| plugin.manifest().name != name);
        self.packages.retain(|package| package.plugin.manifest().name != name);
        self.index_producers().expect("fewer plugins cannot clash");
    }

    /// It takes the place of a package with its name and version. Without `plugin`, exactly one must accept it.
    pub fn add_package(&mut self, files: Arc<PackageFiles>, plugin: Option<&str>) -> Result<Arc<Package>> {
        let package = self.identify(&files, plugin)?;
        let names = |info: &PackageInfo| info.aliases.iter().chain([&info.name]).cloned().collect::<Vec<_>>();
        let owner = |package: &Package| (package.plugin.manifest().name.clone(), package.info.name.clone());
        for other in self.packages.iter().filter(|other| owner(other) != owner(&package)) {
            if let Some(name) = names(&package.info).iter().find(|name| names(&other.info).contains(name)) {
                return Err(Error::invalid(format!(
                    "the name {name} belongs to {}, of the plugin {}",
                    other.reference(),
                    owner(other).0
                )));
            }
        }
        let (reference, mut next) = (package.reference(), self.clone());
        next.packages.retain(|known| known.reference() != reference);
        next.packages.push(Arc::new(package));
        next.packages.sort_by_key(|package| package.reference());
        if let Some(failure) = next.link()?.remove(&reference) {
            return Err(failure);
        }
        *self = next;
        self.package(&reference).cloned()
    }

    pub fn remove_package(&mut self, reference: &str) -> Result<()> {
        self.packages.retain(|package| package.reference() != reference);
        self.link().map(drop)
    }

    fn identify(&self, files: &Arc<PackageFiles>, plugin: Option<&str>) -> Result<Package> {
        let asked: Vec<_> =
            self.plugins.iter().filter(|it| plugin.is_none_or(|name| it.manifest().name == name)).collect();
        let (mut accepted, mut refusal) = (Vec::new(), None);
        for plugin in &asked {
            match Package::load(plugin, files.clone()) {
                Ok(package) => accepted.extend(package),
                Err(error) if error.is_systems() => return Err(error),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        let names =
            |plugins: Vec<&Plugin>| plugins.iter().map(|it| &*it.manifest().name).collect::<Vec<_>>().join(", ");
        if accepted.len() > 1 {
            let names = names(accepted.iter().map(|package| &package.plugin).collect());
            return Err(Error::invalid(format!(
                "several plugins accept these files ({names}); choose one with --plugin"
            )));
        }
        let nobody = || {
            Error::invalid(format!(
                "no plugin takes these files as a package (asked: {}); add its plugin first",
                names(asked)
            ))
        };
        accepted.pop().ok_or_else(|| refusal.unwrap_or_else(nobody))
    }

    /// Loads again each package whose dependencies have changed, and gives the failures by package.
    fn link(&mut self) -> Result<BTreeMap<String, Error>> {
        let mut failures = BTreeMap::new();
        for index in 0..self.packages.len() {
            let package = self.packages[index].clone();
            let loaded = match (self.closure(&package), &package.loaded) {
                (Ok(all), Ok(loaded)) if all.iter().map(|it| &it.hash).eq(&loaded.hashes) => continue,
                (Ok(all), _) => match package.plugin.load(&all.iter().map(|it| &*it.files).collect::<Vec<_>>()) {
                    Ok(Loading::Ready(info, program)) => {
                        Ok((info, Loaded::new(program, all.iter().map(|it| it.pin.clone()).collect())))
                    }
                    Err(LoadError::Stopped(Stop::Host(cause))) => return Err(Error::host_trouble(&cause)),
                    other => {
                        let problem = other
                            .err()
                            .map_or("its plugin asks for more than it named".to_owned(), |error| error.to_string());
                        failures.insert(package.reference(), Error::invalid(&problem));
                        Err(problem)
                    }
                },
                (Err(missing), _) => Err(missing),
            };
            let (info, loaded) =
                loaded.map_or_else(|problem| (package.info.clone(), Err(problem)), |(info, loaded)| (info, Ok(loaded)));
            let Package { pin, hash, files, plugin, .. } = &*package;
            self.packages[index] = Arc::new(Package {
                info,
                pin: pin.clone(),
                hash: *hash,
                files: files.clone(),
                plugin: plugin.clone(),
                loaded,
            });
        }
        Ok(failures)
    }

    /// A package, then what it depends on, breadth first.
    fn closure(&self, root: &Arc<Package>) -> Result<Vec<Arc<Package>>, String> {
        let (mut all, mut next) = (vec![root.clone()], 0);
        while let Some(package) = all.get(next).cloned() {
            for reference in &package.info.dependencies {
                let missing = |_| {
                    format!(
                        "it needs exactly one version of the package {reference}; add that with `answerd corpus add`. {}",
                        package.info.description
                    )
                };
                let dependency = self.package(reference).map_err(missing)?;
                if all.iter().all(|known| known.hash != dependency.hash) {
                    all.push(dependency.clone());
                }
            }
            next += 1;
        }
        Ok(all)
    }

    fn index_producers(&mut self) -> Result<()> {
        let previous = std::mem::take(&mut self.producers);
        for plugin in &self.plugins {
            for info in &plugin.manifest().producers {
                let refuse = |problem: &str| Error::invalid(format!("the producer {} {problem}", info.id));
                if tools::is_reserved(&info.id) {
                    return Err(refuse("has the name of a built-in tool or group; rename it"));
                } else if info.request_schema["properties"].get("proof").is_some() {
                    return Err(refuse("has a field named proof, which answerd keeps for itself"));
                }
                let runs = (!info.declared_only).then(|| plugin.clone());
                if let Some(shared) = self.producers.get_mut(&info.id) {
                    if info.package_at.is_none()
                        || (&info.package_at, &info.request_schema)
                            != (&shared.info.package_at, &shared.info.request_schema)
                    {
                        return Err(refuse(
                            "is offered by another plugin. Two can share an id only if both take packages and declare the same request schema",
                        ));
                    }
                    shared.plugins.extend(runs);
                    continue;
                }
                let unusable = |problem| {
                    refuse(&format!("has a schema that cannot be used (a remote $ref is never fetched): {problem}"))
                };
                let schema = match previous.get(&info.id).filter(|known| known.schema.json == info.request_schema) {
                    Some(known) => known.schema.clone(),
                    None => Arc::new(Schema::new(info.request_schema.clone()).map_err(unusable)?),
                };
                if previous.get(&info.id).is_none_or(|known| known.info.result_schema != info.result_schema) {
                    info.result_schema.clone().map(Schema::new).transpose().map_err(unusable)?;
                }
                self.producers.insert(
                    info.id.clone(),
                    Producer { info: Arc::new(info.clone()), schema, plugins: runs.into_iter().collect() },
                );
            }
        }
        Ok(())
    }
}

impl Package {
    /// Loads it alone. `None` when the plugin says that it is not its own.
    fn load(plugin: &Plugin, files: Arc<PackageFiles>) -> Result<Option<Self>> {
        let (info, program) = match plugin.load(&[&files]) {
            Ok(Loading::NotMine) => return Ok(None),
            Ok(Loading::Needs(info)) => (info, None),
            Ok(Loading::Ready(info, program)) => (info, Some(program)),
            Err(LoadError::Refused(refusal)) => return Err(refusal.into()),
            Err(LoadError::Stopped(Stop::Host(cause))) => return Err(Error::host_trouble(&cause)),
            Err(error) => return Err(Error::invalid(format!("{}: {error}", plugin.manifest().name))),
        };
        let pin = PinnedPackage { name: info.name.clone(), version: info.version.clone(), files: FileList::of(&files) };
        let loaded = program.map(|program| Loaded::new(program, vec![pin.clone()])).ok_or_else(String::new);
        Ok(Some(Self { hash: pin.files.digest(), info, pin, files, plugin: plugin.clone(), loaded }))
    }
}

impl Loaded {
    fn new(program: Program, pins: Vec<PinnedPackage>) -> Self {
        let hashes = pins.iter().map(|pin| pin.files.digest()).collect();
        Self { program, hashes, program_hash: Checks::program_hash(&pins), pins: pins.into() }
    }
}
