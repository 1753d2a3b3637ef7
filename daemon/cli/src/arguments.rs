//! The flags and the kinds of value that several commands take.

use std::path::{Path, PathBuf};

use answerd_core::catalog::Catalog;
use answerd_core::settings::Settings;
use answerd_core::{archives, files};
use answerd_document::{Address, NoAddress};
use answerd_render::Words;
use answerd_sandbox::{Listener, PackageFiles};
use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use crate::output::usage;

// Plugins and packages for this process alone, beside the bundled ones.
#[derive(Default, clap::Args)]
pub struct Extras {
    /// A plugin's .wasm file
    #[arg(long, value_name = "PATH")]
    plugin: Vec<PathBuf>,
    /// A package's folder or archive
    #[arg(long, value_name = "PATH")]
    corpus: Vec<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterFlags {
    /// PostgreSQL, as the role that owns the tables. Put a password in --config, not here
    #[arg(long, value_name = "URL")]
    database_url: Option<String>,
    /// PostgreSQL, as a role that cannot write
    #[arg(long, value_name = "URL")]
    database_read_url: Option<String>,
    /// s3://bucket/prefix. Credentials come from the AWS_* variables
    #[arg(long, value_name = "URL")]
    bucket_url: Option<String>,
    /// The address of an S3 service other than AWS
    #[arg(long, value_name = "URL")]
    bucket_endpoint: Option<String>,
    /// The key file, which all replicas share [default: keys.json in the data folder]
    #[arg(long, value_name = "FILE")]
    keys_file: Option<PathBuf>,
}

/// What was typed for a page.
pub struct PageAddress {
    /// `None` when the id was given alone.
    pub site: Option<String>,
    pub public_id: String,
}

impl Extras {
    pub fn is_empty(&self) -> bool {
        self.plugin.is_empty() && self.corpus.is_empty()
    }

    /// Loads them beside what is bundled. It blocks.
    pub fn catalog(&self, settings: &Settings, listener: Option<Listener>) -> Result<Catalog> {
        let sandbox = settings.local_sandbox(listener)?;
        let mut catalog = Catalog::bundled(&sandbox)?;
        for path in &self.plugin {
            let wasm = files::bytes(path, settings.limits.plugin.0)?;
            catalog.add_plugin(&sandbox, &wasm).with_context(|| path.display().to_string())?;
        }
        for path in &self.corpus {
            let files = read_package(path, settings)?;
            catalog.add_package(files.into(), None).with_context(|| path.display().to_string())?;
        }
        Ok(catalog)
    }
}

impl ClusterFlags {
    pub fn applied_to(self, settings: &Settings) -> Settings {
        let mut settings = settings.clone();
        let cluster = &mut settings.cluster;
        cluster.database_url = self.database_url.or(cluster.database_url.take());
        cluster.database_read_url = self.database_read_url.or(cluster.database_read_url.take());
        cluster.bucket_url = self.bucket_url.or(cluster.bucket_url.take());
        cluster.bucket_endpoint = self.bucket_endpoint.or(cluster.bucket_endpoint.take());
        settings.keys_file = self.keys_file.or(settings.keys_file);
        settings
    }
}

impl PageAddress {
    pub fn read(text: &str) -> Result<Self> {
        match read_address(text)? {
            Address { site, public_id: Some(public_id) } => Ok(Self { site, public_id }),
            _ => Err(no_address(NoAddress::None)),
        }
    }
}

pub fn read_address(text: &str) -> Result<Address> {
    Address::read(text).map_err(no_address)
}

/// Reads a package from a folder, an archive or a single file.
pub fn read_package(path: &Path, settings: &Settings) -> Result<PackageFiles> {
    Ok(archives::into_package(files::tree(path, settings.limits.package.0)?))
}

pub fn languages() -> PossibleValuesParser {
    Words::all().iter().map(Words::tag).collect::<Vec<_>>().into()
}

/// Reads a flag's value by the name that it has in JSON.
pub fn named<T: DeserializeOwned>(text: &str) -> Result<T, value::Error> {
    T::deserialize(text.trim().replace('-', "_").into_deserializer())
}

fn no_address(problem: NoAddress) -> anyhow::Error {
    usage(anyhow::Error::msg(Words::english().no_address(problem)))
}
