//! A compiled plugin: describing it, and loading packages into it.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, OnceLock};

use answerd_document::{Credits, Digest, FileList, PinnedPackage, PinnedPlugin, json};
use answerd_plugin::Refusal;
use answerd_plugin::abi::{self, FileEntry, LoadInput, LoadOutput, Manifest, PackageInfo};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::compiler::{Code, Compiler};
use crate::imports::{self, DESCRIBE, LOAD, RUN};
use crate::program::Start;
use crate::session::{Files, Session};
use crate::{Cancel, PackageFiles, Program, Stop};

#[derive(Clone)]
pub struct Plugin {
    pub(crate) compiler: Arc<Compiler>,
    described: Arc<Described>,
    code: Arc<OnceLock<Arc<Code>>>,
    /// The module of one that is compiled on its first use.
    deferred: Option<&'static [u8]>,
}

/// What compiling a module and asking it would tell.
#[derive(Deserialize)]
pub struct Described {
    pub hash: Digest,
    pub manifest: Manifest,
}

#[derive(Debug, thiserror::Error)]
pub enum PluginError {
    #[error("the module is over the limit of {0} bytes")]
    TooLarge(usize),
    #[error("this is not a wasm module")]
    NotWasm,
    #[error("this is a wasm component, and a plugin is a core module; rebuild it for wasm32-unknown-unknown")]
    Component,
    #[error(
        "the module imports {0:?}, which the sandbox does not offer: there is no WASI, JavaScript, clock or \
         randomness. `answerd plugin build FILE.wasm` links stubs for WASI's and wasm-bindgen's imports into it"
    )]
    Import(String),
    #[error("the module imports {0:?} with another type than the sandbox's, which is {1}")]
    ImportType(String, String),
    #[error("the module is not valid here: {0}")]
    Invalid(String),
    #[error("the module does not export `{0}`, so it is not an answerd plugin")]
    MissingExport(&'static str),
    #[error("the plugin speaks ABI version {0}, and this release speaks {ours}; rebuild it with this release's SDK", ours = abi::VERSION)]
    AbiVersion(serde_json::Value),
    #[error("the plugin's description is not usable: {0}")]
    Manifest(String),
    #[error("the plugin did not describe itself: {0}")]
    Stopped(#[from] Stop),
    /// It says nothing about the module.
    #[error("this machine could not compile the module: {0}")]
    Host(String),
}

impl PluginError {
    /// Sorts it by whose fault it is: the machine's, this sandbox's limits', or the module's.
    pub(crate) fn into_stop(self, context: &str) -> Stop {
        match self {
            Self::Stopped(stop) => stop,
            Self::Host(cause) => Stop::Host(cause),
            Self::TooLarge(_) | Self::Invalid(_) => Stop::Limit(format!("{context}: {self}")),
            _ => Stop::fault(format!("{context}: {self}")),
        }
    }
}

pub enum Loading {
    NotMine,
    /// Load again, with these dependencies after the package.
    Needs(PackageInfo),
    Ready(PackageInfo, Program),
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{}{}", .0.path.as_ref().map(|path| format!("{path}: ")).unwrap_or_default(), .0.message)]
    Refused(Refusal),
    #[error("the plugin did not finish loading: {0}")]
    Stopped(#[from] Stop),
}

impl Plugin {
    pub(crate) fn new(compiler: &Arc<Compiler>, wasm: &[u8]) -> Result<Self, PluginError> {
        let code = compiler.compile(wasm, imports::OFFERED)?;
        let require = |name| code.module.get_export(name).map(drop).ok_or(PluginError::MissingExport(name));
        require(DESCRIBE)?;

        let mut session = Session::start(compiler, &code, Files::default(), &Cancel::default())?;
        let described: serde_json::Value = read_output(&session.step(DESCRIBE, Vec::new())?)?;
        if described["abi"] != abi::VERSION {
            return Err(PluginError::AbiVersion(described["abi"].clone()));
        }
        let manifest: Manifest =
            serde_json::from_value(described).map_err(|error| PluginError::Manifest(error.to_string()))?;
        check_manifest(&manifest).map_err(PluginError::Manifest)?;

        require(RUN)?;
        if takes_packages(&manifest) {
            require(LOAD)?;
        }

        let described = Arc::new(Described { hash: code.digest, manifest });
        Ok(Self { compiler: compiler.clone(), described, code: Arc::new(code.into()), deferred: None })
    }

    pub(crate) fn deferred(compiler: &Arc<Compiler>, wasm: &'static [u8], described: Described) -> Self {
        Self { compiler: compiler.clone(), described: described.into(), code: Arc::default(), deferred: Some(wasm) }
    }

    /// Whether it was made to be compiled on its first use, which may since have come.
    pub fn is_deferred(&self) -> bool {
        self.deferred.is_some()
    }

    pub fn manifest(&self) -> &Manifest {
        &self.described.manifest
    }

    pub fn digest(&self) -> Digest {
        self.described.hash
    }

    pub fn pin(&self) -> PinnedPlugin {
        let Manifest { name, version, credits, .. } = self.manifest();
        PinnedPlugin { name: name.clone(), version: version.clone(), hash: self.digest(), credits: signed(credits) }
    }

    pub(crate) fn code(&self) -> Result<&Arc<Code>, Stop> {
        if let Some(code) = self.code.get() {
            return Ok(code);
        }
        let compiled = self.compiler.compile(self.deferred.unwrap_or_default(), imports::OFFERED);
        let code = compiled.map_err(|error| error.into_stop("the plugin cannot be used"))?;
        Ok(self.code.get_or_init(|| code))
    }

    /// The program of the producers that need no package.
    pub fn bare(&self) -> Program {
        Program::new(self, Files::default(), Start::Bare)
    }

    /// Loads a package, given first, with the packages that it depends on.
    pub fn load(&self, packages: &[&PackageFiles]) -> Result<Loading, LoadError> {
        if !takes_packages(self.manifest()) {
            return Ok(Loading::NotMine);
        }

        let entry = |(path, bytes): (&String, &Arc<[u8]>)| FileEntry { path: path.clone(), size: bytes.len() };
        let input = json::write(&LoadInput {
            packages: packages.iter().map(|files| files.iter().map(entry).collect()).collect(),
        });
        let files: Files = packages.iter().flat_map(|files| files.values().cloned()).collect();

        let mut session = Session::start(&self.compiler, self.code()?, files.clone(), &Cancel::default())?;
        let checked = |info: PackageInfo| {
            check_package(&info).map(|()| info).map_err(|why| LoadError::Refused(Refusal::new(why)))
        };
        match read_output(&session.step(LOAD, input.clone())?)? {
            LoadOutput::NotMine {} => Ok(Loading::NotMine),
            LoadOutput::Refused(refusal) => Err(LoadError::Refused(refusal)),
            LoadOutput::Needs(info) => checked(info).map(Loading::Needs),
            LoadOutput::Loaded(info) => {
                let input = input.into();
                let start = if self.compiler.is_baseline {
                    Start::Waiting { input, session: Arc::new(Mutex::new(Some(session))) }
                } else {
                    Start::Loaded { input, snapshots: session.snapshot().map(Arc::from) }
                };
                Ok(Loading::Ready(checked(info)?, Program::new(self, files, start)))
            }
        }
    }
}

/// How a document names the package with these files.
pub fn pin_package(PackageInfo { name, version, credits, .. }: &PackageInfo, files: FileList) -> PinnedPackage {
    PinnedPackage { name: name.clone(), version: version.clone(), files, credits: signed(credits) }
}

/// The credits as a document holds them: `None` if they name nothing.
fn signed(credits: &Option<abi::Credits>) -> Option<Credits> {
    let abi::Credits { author, license, source } = credits.clone().filter(|it| *it != abi::Credits::default())?;
    Some(Credits { author, license, source })
}

pub(crate) fn read_output<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Stop> {
    /// Leaves room for the document around a result.
    const DEPTH: usize = 100;
    json::parse(bytes, DEPTH)
        .and_then(|value| Ok(serde_json::from_value(value)?))
        .map_err(|error| Stop::fault(format!("the plugin's output is malformed: {error}")))
}

fn takes_packages(manifest: &Manifest) -> bool {
    manifest.producers.iter().any(|producer| producer.package_at.is_some())
}

fn check_manifest(manifest: &Manifest) -> Result<(), String> {
    check_name("name", &manifest.name, "._-")?;
    check_name("version", &manifest.version, ".+-")?;
    let mut seen = HashSet::new();
    for producer in &manifest.producers {
        check_name("producer id", &producer.id, "_")?;
        if !seen.insert(&producer.id) {
            return Err(format!("it lists the producer `{}` twice", producer.id));
        } else if producer.request_schema["type"] != "object" {
            return Err(format!("the request schema of `{}` must have the type object", producer.id));
        }
    }
    if seen.is_empty() { Err("it lists no producer".into()) } else { Ok(()) }
}

fn check_package(info: &PackageInfo) -> Result<(), String> {
    check_name("package version", &info.version, ".+-")?;
    info.aliases.iter().chain([&info.name]).try_for_each(|name| check_name("package name", name, "._-"))
}

/// Names are shown as the identity of code, so they cannot hold look-alike letters, spaces or markup.
fn check_name(what: &str, name: &str, punctuation: &str) -> Result<(), String> {
    let allowed = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || punctuation.contains(letter);
    if name.len() <= 64 && name.starts_with(|letter: char| letter.is_ascii_alphanumeric()) && name.chars().all(allowed)
    {
        return Ok(());
    }
    let shown: String = name.chars().take(80).collect();
    Err(format!("the {what} {shown:?} must be 1 to 64 lowercase letters, digits or any of `{punctuation}`"))
}
