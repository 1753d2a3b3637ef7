//! Plugins and packages, loaded and ready to run. A catalog in use never changes; installing works on a copy.
//!
//! Adding and removing block, since they run plugins.

mod examples;
mod form_search;
mod forms;
mod job;
mod packages;
mod plugins;
mod schema;

use std::collections::BTreeMap;
use std::sync::Arc;

use answerd_api::{Code, Error, Result};
use answerd_document::{Digest, PinnedPackage};
use answerd_plugin::abi::{PackageInfo, ProducerInfo};
use answerd_sandbox::{PackageFiles, Plugin, Program, Sandbox};
pub use examples::{Rigour, Tested};
pub use form_search::search as search_forms;
pub use forms::{Heading, fitted_form};
pub use job::{Executed, Job, Ran};
pub use schema::Schema;

use crate::bundled;

#[derive(Clone, Default)]
pub struct Catalog {
    pub plugins: Vec<Plugin>,
    pub packages: Vec<Arc<Package>>,
    pub producers: BTreeMap<String, Arc<Producer>>,
}

/// One tool. Several plugins may offer it, and then the request's package picks among them.
#[derive(Clone)]
pub struct Producer {
    /// As the first plugin to offer it describes it.
    pub info: ProducerInfo,
    pub schema: Arc<Schema>,
    /// Those that can run it. None can if it is only declared.
    pub plugins: Vec<Plugin>,
}

#[derive(Clone)]
pub struct Package {
    pub info: PackageInfo,
    pub pin: PinnedPackage,
    pub hash: Digest,
    pub files: Arc<PackageFiles>,
    pub plugin: Plugin,
    /// The error says why it cannot be asked, such as which dependency to add.
    pub loaded: Result<Loaded, String>,
}

/// A plugin that is ready to run, with the packages that it holds.
#[derive(Clone)]
pub struct Loaded {
    program: Program,
    /// The package, then its dependencies.
    pins: Arc<[PinnedPackage]>,
    /// Of each of `pins`.
    hashes: Arc<[Digest]>,
    program_hash: Digest,
    listings: forms::Listings,
}

impl Catalog {
    /// What this release bundles.
    pub fn bundled(sandbox: &Sandbox) -> Result<Self> {
        let mut catalog = Self::default();
        for plugin in bundled::PLUGINS {
            catalog.add_bundled_plugin(sandbox, plugin)?;
        }
        for (_, files) in bundled::packages() {
            catalog.add_package(files.into(), Some(bundled::CORPUS_PLUGIN))?;
        }
        Ok(catalog)
    }

    pub fn plugin(&self, name: &str) -> Option<&Plugin> {
        self.plugins.iter().find(|plugin| plugin.manifest().name == name)
    }

    pub fn producer(&self, id: &str) -> Result<&Arc<Producer>> {
        self.producers.get(id).ok_or_else(|| {
            let error = Error::invalid(format!("there is no producer {id:?}; law_answer_capabilities lists them"));
            error.suggest(id, self.producers.keys().map(String::as_str))
        })
    }

    /// Finds a package by name, alias or `name@version`. A bare name must be unambiguous.
    pub fn package(&self, reference: &str) -> Result<&Arc<Package>> {
        let matching: Vec<_> = self.packages.iter().filter(|package| package.info.answers_to(reference)).collect();
        match matching[..] {
            [only] => Ok(only),
            [] => {
                let installed: Vec<_> = self.packages.iter().map(|package| package.reference()).collect();
                let message = format!("no installed package is {reference:?}; law_packages lists those that are");
                Err(Error::new(Code::CorpusEmpty, message).suggest(reference, installed.iter().map(String::as_str)))
            }
            _ => {
                let versions: Vec<_> = matching.iter().map(|package| package.reference()).collect();
                let message = format!("several versions are installed; name one of {}", versions.join(", "));
                Err(Error::invalid(message).with(|details| details.nearest = versions))
            }
        }
    }
}

impl Producer {
    pub fn is_declared_only(&self) -> bool {
        self.plugins.is_empty()
    }
}

impl Package {
    /// `name@version`.
    pub fn reference(&self) -> String {
        format!("{}@{}", self.info.name, self.info.version)
    }

    pub fn plugin_name(&self) -> &str {
        &self.plugin.manifest().name
    }

    /// Why it cannot be asked.
    pub fn problem(&self) -> Option<&str> {
        self.loaded.as_ref().err().map(String::as_str)
    }
}

/// The machine failed a run or a compilation, which says nothing about the request or the plugin.
fn host_trouble(cause: &str) -> Error {
    tracing::error!(cause, "the machine could not run a plugin");
    Error::new(Code::Overloaded, "the machine could not run the plugin, most likely for lack of memory; try again")
}
