mod build;
mod cargo;
mod new;

use std::path::{Path, PathBuf};

use answerd_api::operator::Kind;
use answerd_core::catalog::{Catalog, Rigour};
use answerd_core::files;
use answerd_document::Digest;
use answerd_document::archive::is_clutter;
use answerd_plugin::abi::Example;
use anyhow::{Context as _, Result, anyhow};
use serde::Serialize;

use self::build::{Language, build};
use self::new::EXAMPLES;
use super::corpus;
use crate::arguments::{Extras, read_package};
use crate::context::Context;
use crate::installing::{self, Terms, Upload};
use crate::output::{show_aside, usage};
use crate::sources::{Hashes, only_module};
use crate::testing;

/// Write, test and install plugins
#[derive(clap::Subcommand)]
#[command(after_help = "\
Example:
  answerd plugin new word-count && cd word-count
  answerd plugin test
  answerd plugin add --share")]
pub enum Plugin {
    /// Write a new plugin project, with the SDK inside it
    New {
        name: String,
        /// JavaScript needs no compiler
        #[arg(long, default_value = "rust")]
        lang: Language,
    },
    /// Build a project into its .wasm file, reproducibly
    Build {
        /// A project; or a .wasm file that imports from WASI or wasm-bindgen, which is linked into NAME.linked.wasm
        #[arg(default_value = ".")]
        project: PathBuf,
    },
    /// Build a project, and run its examples.json in the real sandbox
    Test {
        /// A project, or a .wasm file with examples.json beside it
        #[arg(default_value = ".")]
        path: PathBuf,
    },
    /// Install a plugin in the daemon, without a restart
    Add {
        /// A .wasm file, or an archive or folder that holds one; a URL of one; or a published page or its bundle [default: build the project in this folder]
        path: Option<PathBuf>,
        /// Build the project at PATH first. That runs its build scripts, outside the sandbox
        #[arg(long)]
        build: bool,
        #[command(flatten)]
        hashes: Hashes,
        #[command(flatten)]
        terms: Terms,
    },
    /// List the installed plugins
    List,
    /// Remove a plugin. Open documents keep its bytes
    Remove { name: String },
}

#[derive(Serialize)]
struct Built {
    module: PathBuf,
    hash: Digest,
}

impl Plugin {
    pub async fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::New { name, lang } => new::write_project(context.out, &name, lang),
            Self::Build { project } => {
                let module = build(&project)?;
                let built = Built { hash: Digest::of(std::fs::read(&module)?), module };
                context.out.print(&built, |out| {
                    out.field("Module", built.module.display());
                    out.field("Hash", built.hash);
                })
            }
            Self::Test { path } => tokio::task::block_in_place(|| test(context, &path)),
            Self::Add { path, build, hashes, terms } => {
                let may_build = build || path.is_none();
                add(context, path.unwrap_or_else(|| ".".into()), may_build, hashes, terms).await
            }
            Self::List => installing::list(context, Kind::Plugin).await,
            Self::Remove { name } => installing::remove(context, Kind::Plugin, name).await,
        }
    }
}

async fn add(context: &Context, path: PathBuf, may_build: bool, hashes: Hashes, terms: Terms) -> Result<()> {
    let (kind, uploads) = match Language::of(&path) {
        None => (Kind::Plugin, hashes.read(context, Kind::Plugin, &[path]).await?),
        // It runs on a bundled plugin, as a package.
        Some(Language::Js) => (Kind::Package, hashes.read(context, Kind::Package, &[path]).await?),
        Some(_) if may_build => {
            let upload = Upload { name: path.display().to_string(), bytes: module(context, &path)?, plugin: None };
            (Kind::Plugin, vec![upload])
        }
        Some(_) => {
            return Err(usage(anyhow!(
                "{} is a project, and building it runs its code outside the sandbox; give --build, or its .wasm file",
                path.display()
            )));
        }
    };
    installing::add(context, terms.install(kind), uploads).await
}

/// Reads the module in a file, an archive or a folder. A project is built first.
fn module(context: &Context, path: &Path) -> Result<Vec<u8>> {
    let limit = context.settings.limits.plugin.0;
    if Language::of(path).is_some() {
        return files::bytes(&build(path)?, limit);
    }
    let found = only_module(files::tree(path, limit)?.into_files());
    found.with_context(|| format!("{} must hold exactly one .wasm file", path.display()))
}

/// Runs a plugin's examples, and those of the packages in the folder `packages` beside them.
fn test(context: &Context, path: &Path) -> Result<()> {
    if Language::of(path) == Some(Language::Js) {
        return corpus::test(context, path, &Extras::default());
    }
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let wasm = module(context, path)?;
    let mut catalog = Catalog::default();
    catalog.add_plugin(&context.settings.local_sandbox(Some(show_aside))?, &wasm)?;

    for entry in std::fs::read_dir(folder.join("packages")).into_iter().flatten() {
        let entry = entry?;
        if !entry.file_name().to_str().is_some_and(is_clutter) {
            let files = read_package(&entry.path(), &context.settings)?;
            catalog.add_package(files.into(), None).with_context(|| entry.path().display().to_string())?;
        }
    }

    let own: Vec<Example> = serde_path_to_error::deserialize(files::json(&folder.join(EXAMPLES))?).context(EXAMPLES)?;
    let of_packages = catalog.packages.iter().flat_map(|package| &package.info.examples);
    testing::run(context, &catalog, own.iter().chain(of_packages), &[], Rigour::Thorough)
}
