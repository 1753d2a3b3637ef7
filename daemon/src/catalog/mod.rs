//! The installed plugins and packages, loaded and ready to run. A catalog never changes; installing makes a new one.

mod examples;
mod install;
mod job;
mod schema;

use std::collections::BTreeMap;
use std::sync::Arc;

use answerd_document::{Digest, PinnedPackage};
use answerd_plugin::abi::{PackageInfo, ProducerInfo};
use answerd_sandbox::{PackageFiles, Plugin, Program};
pub use examples::Tested;
pub use job::{Executed, Job, Ran};
pub use schema::Schema;

use crate::error::{Code, Error, Result};

#[derive(Clone, Default)]
pub struct Catalog {
    pub plugins: Vec<Plugin>,
    pub packages: Vec<Arc<Package>>,
    pub producers: BTreeMap<String, Producer>,
}

/// One tool. Several plugins may offer it, and then the request's package picks among them.
#[derive(Clone)]
pub struct Producer {
    /// As the first plugin to offer it describes it.
    pub info: Arc<ProducerInfo>,
    pub schema: Arc<Schema>,
    /// Those that can run it. None can if it is only declared.
    pub plugins: Vec<Plugin>,
}

pub struct Package {
    pub info: PackageInfo,
    pub pin: PinnedPackage,
    pub hash: Digest,
    pub files: Arc<PackageFiles>,
    pub plugin: Plugin,
    /// What to add, when a dependency is missing.
    pub loaded: Result<Loaded, String>,
}

#[derive(Clone)]
pub struct Loaded {
    pub program: Program,
    /// The package, then its dependencies.
    pub pins: Arc<[PinnedPackage]>,
    pub hashes: Vec<Digest>,
    pub program_hash: Digest,
}

impl Catalog {
    pub fn plugin(&self, name: &str) -> Option<&Plugin> {
        self.plugins.iter().find(|plugin| plugin.manifest().name == name)
    }

    /// By name, alias or `name@version`. A bare name must be unambiguous.
    pub fn package(&self, reference: &str) -> Result<&Arc<Package>> {
        let matching: Vec<_> = self.packages.iter().filter(|package| package.info.answers_to(reference)).collect();
        let listed = |packages: &mut dyn Iterator<Item = &Arc<Package>>| {
            packages.map(|package| package.reference()).collect::<Vec<_>>()
        };
        match matching[..] {
            [only] => Ok(only),
            [] => {
                let installed = listed(&mut self.packages.iter());
                let message = format!("no installed package is {reference:?}; law_packages lists those that are");
                Err(Error::new(Code::CorpusEmpty, message).suggest(reference, installed.iter().map(String::as_str)))
            }
            _ => {
                let versions = listed(&mut matching.into_iter());
                let message = format!("several versions are installed; name one of {}", versions.join(", "));
                Err(Error::invalid(message).with(|details| details.nearest = versions))
            }
        }
    }
}

impl Package {
    pub fn reference(&self) -> String {
        format!("{}@{}", self.info.name, self.info.version)
    }
}
