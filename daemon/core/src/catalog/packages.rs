//! Adding and removing packages, and loading each with those that it depends on.

use std::collections::BTreeMap;
use std::sync::Arc;

use answerd_api::text::shortened;
use answerd_api::{Error, Result};
use answerd_document::{Checks, FileList, PinnedPackage};
use answerd_sandbox::{LoadError, Loading, PackageFiles, Plugin, Program, Stop, pin_package};

use super::{Catalog, Loaded, Package, host_trouble};
use crate::bundled::is_bundled;

/// A package's refusal may list all its mistakes, and so may be longer than other messages.
const LONGEST_REPORT: usize = 16_000;

impl Catalog {
    /// Adds a package in the place of any with its name and version. A failure changes nothing.
    ///
    /// Without the name of a `plugin`, exactly one must accept it.
    pub fn add_package(&mut self, files: Arc<PackageFiles>, plugin: Option<&str>) -> Result<Arc<Package>> {
        let package = self.identify(&files, plugin)?;
        self.check_names_are_free(&package)?;
        let reference = package.reference();

        let mut next = self.clone();
        next.packages.retain(|known| known.reference() != reference);
        next.packages.push(Arc::new(package));
        next.packages.sort_by_key(|package| package.reference());
        if let Some(refusal) = next.link()?.remove(&reference) {
            return Err(refusal);
        }

        *self = next;
        self.package(&reference).cloned()
    }

    pub fn remove_package(&mut self, reference: &str) -> Result<()> {
        self.packages.retain(|package| package.reference() != reference);
        self.link()?;
        Ok(())
    }

    /// Loads again each package whose dependencies have changed. Gives what plugins refused, by package.
    pub(super) fn link(&mut self) -> Result<BTreeMap<String, Error>> {
        let mut refused = BTreeMap::new();
        for index in 0..self.packages.len() {
            let package = &self.packages[index];
            let linked = match self.with_dependencies(package) {
                Ok(all) if package.is_loaded_with(&all) => continue,
                Ok(all) => match package.load_with(&all) {
                    Err(refusal) if !refusal.is_systems() => {
                        let problem = refusal.to_string().lines().next().unwrap_or_default().to_owned();
                        refused.insert(package.reference(), refusal);
                        Package { loaded: Err(problem), ..Package::clone(package) }
                    }
                    linked => linked?,
                },
                Err(missing) => Package { loaded: Err(missing), ..Package::clone(package) },
            };
            self.packages[index] = Arc::new(linked);
        }
        Ok(refused)
    }

    /// Finds the one plugin that takes these files as a package, and loads them alone.
    pub fn identify(&self, files: &Arc<PackageFiles>, plugin: Option<&str>) -> Result<Package> {
        let is_asked = |known: &&Plugin| plugin.is_none_or(|name| known.manifest().name == name);
        let mut asked: Vec<_> = self.plugins.iter().filter(is_asked).collect();
        // Asking one of these compiles it, so they come last, and only while nothing has claimed the files.
        asked.sort_by_key(|plugin| plugin.is_deferred());

        let mut accepted = Vec::new();
        let mut refusal = None;
        let mut is_claimed = false;
        for plugin in &asked {
            if plugin.is_deferred() && (is_claimed || !accepted.is_empty()) {
                break;
            }
            match Package::load(plugin, files.clone()) {
                Ok(package) => accepted.extend(package),
                Err(error) if error.is_systems() => return Err(error),
                // Another plugin may refuse all that is not its own, and a bundled one does not.
                Err(error) if !is_claimed && is_bundled(plugin.digest()) => {
                    refusal = Some(error);
                    is_claimed = true;
                }
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }

        if accepted.len() > 1 {
            let names = accepted.iter().map(Package::plugin_name).collect::<Vec<_>>().join(", ");
            return Err(Error::invalid(format!(
                "several plugins accept these files ({names}); choose one with --plugin"
            )));
        }
        if let Some(package) = accepted.pop() {
            return Ok(package);
        }
        Err(refusal.unwrap_or_else(|| {
            let names = asked.iter().map(|plugin| &*plugin.manifest().name).collect::<Vec<_>>().join(", ");
            Error::invalid(format!("no plugin takes these files as a package (asked: {names}); add its plugin first"))
        }))
    }

    /// A name or an alias belongs to the versions of one package.
    fn check_names_are_free(&self, new: &Package) -> Result<()> {
        for other in &self.packages {
            if other.info.name == new.info.name && other.plugin_name() == new.plugin_name() {
                continue;
            }
            if let Some(name) = new.names().find(|name| other.names().any(|taken| taken == *name)) {
                let message =
                    format!("the name {name} belongs to {}, of the plugin {}", other.reference(), other.plugin_name());
                return Err(Error::invalid(message));
            }
        }
        Ok(())
    }

    /// A package, then what it depends on, breadth first. The error says what is missing.
    fn with_dependencies<'a>(&'a self, root: &'a Package) -> Result<Vec<&'a Package>, String> {
        let mut all = vec![root];
        let mut visited = 0;
        while let Some(&package) = all.get(visited) {
            for reference in &package.info.dependencies {
                let dependency = self.package(reference).map_err(|error| {
                    let hint = error.nearest.first().map(|name| format!(" (did it mean {name}?)")).unwrap_or_default();
                    format!(
                        "it needs exactly one version of the package {reference}{hint}; add that with `answerd corpus add`. {}",
                        package.info.description
                    )
                })?;
                if all.iter().all(|known| known.hash != dependency.hash) {
                    all.push(dependency);
                }
            }
            visited += 1;
        }
        Ok(all)
    }
}

impl Package {
    /// Loads it alone. `None` when the plugin says that it is not its own.
    pub(super) fn load(plugin: &Plugin, files: Arc<PackageFiles>) -> Result<Option<Self>> {
        let (info, program) = match plugin.load(&[&files]).map_err(|error| explain(plugin, error))? {
            Loading::NotMine => return Ok(None),
            Loading::Needs(info) => (info, None),
            Loading::Ready(info, program) => (info, Some(program)),
        };

        let pin = pin_package(&info, FileList::of(&files));
        let loaded = match program {
            Some(program) => Ok(Loaded::new(program, vec![pin.clone()])),
            None => Err("it is not loaded with its dependencies yet".to_owned()),
        };
        Ok(Some(Self { hash: pin.files.digest(), info, pin, files, plugin: plugin.clone(), loaded }))
    }

    /// The same package, loaded with `all`: itself and its dependencies.
    fn load_with(&self, all: &[&Self]) -> Result<Self> {
        let files: Vec<_> = all.iter().map(|package| &*package.files).collect();
        match self.plugin.load(&files).map_err(|error| explain(&self.plugin, error))? {
            Loading::Ready(info, program) => {
                let pins = all.iter().map(|package| package.pin.clone()).collect();
                Ok(Self { info, loaded: Ok(Loaded::new(program, pins)), ..self.clone() })
            }
            Loading::NotMine | Loading::Needs(_) => Err(Error::invalid("its plugin asks for more than it named")),
        }
    }

    fn is_loaded_with(&self, all: &[&Self]) -> bool {
        self.loaded.as_ref().is_ok_and(|loaded| all.iter().map(|package| &package.hash).eq(&*loaded.hashes))
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.info.aliases.iter().chain([&self.info.name])
    }
}

impl Loaded {
    pub(super) fn new(program: Program, pins: Vec<PinnedPackage>) -> Self {
        let hashes = pins.iter().map(|pin| pin.files.digest()).collect();
        Self { program, hashes, program_hash: Checks::program_hash(&pins), pins: pins.into(), listings: Arc::default() }
    }
}

fn explain(plugin: &Plugin, error: LoadError) -> Error {
    match error {
        LoadError::Refused(refusal) => {
            let message = shortened(refusal.message.clone(), LONGEST_REPORT);
            Error::from(refusal).with(|details| details.message = message)
        }
        LoadError::Stopped(Stop::Host(cause)) => host_trouble(&cause),
        error => Error::invalid(format!("{}: {error}", plugin.manifest().name)),
    }
}
