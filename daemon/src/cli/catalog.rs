//! `answerd plugin` and `answerd corpus`.

use std::path::PathBuf;

use answerd_document::archive::write_zip;
use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use super::output::{Lines, UNSURE, progress};
use super::target::Extras;
use super::{Context, author};
use crate::files;
use crate::operator::{Command, Install, Installed, Kind};

#[derive(clap::Subcommand)]
pub enum Plugin {
    /// Write a new plugin project, with the SDK inside it
    New { name: String },
    /// Build a project into its .wasm file, reproducibly
    Build {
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
        /// A .wasm file, an archive or folder that holds one, or a project to build
        #[arg(default_value = ".")]
        path: PathBuf,
        #[command(flatten)]
        terms: Terms,
    },
    /// List the installed plugins
    List,
    /// Remove a plugin. Open documents keep its bytes
    Remove { name: String },
}

#[derive(clap::Subcommand)]
pub enum Corpus {
    /// Install packages in the daemon, in any order
    Add {
        /// A folder, a zip, a wheel or a tar archive
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        terms: Terms,
        /// The plugin that it is for, when several accept it
        #[arg(long, value_name = "NAME")]
        plugin: Option<String>,
    },
    /// Run a package's own examples, with no daemon
    Test {
        path: PathBuf,
        #[command(flatten)]
        extras: Extras,
    },
    /// List the installed packages
    List,
    /// Remove a package. Open documents keep its bytes
    Remove {
        /// A name, or name@version
        name: String,
    },
}

#[derive(clap::Args)]
pub struct Terms {
    /// Let bundles carry it, so that anyone with a page's address gets it and can re-execute. Later versions stay
    /// shared
    #[arg(long)]
    share: bool,
    /// Keep it out of bundles, also of pages that are published already
    #[arg(long, conflicts_with = "share")]
    no_share: bool,
    /// Let it take the place of the bundled one with its name, or of other content under its version
    #[arg(long)]
    replace: bool,
}

impl Terms {
    fn install(self, kind: Kind, plugin: Option<String>) -> Install {
        Install { kind, share: (self.share || self.no_share).then_some(self.share), replace: self.replace, plugin }
    }
}

impl Plugin {
    pub async fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::New { name } => author::new(context, &name),
            Self::Build { project } => {
                let module = author::build(&project)?;
                let hash = answerd_document::Digest::of(std::fs::read(&module)?);
                context.out.print(&json!({"module": module, "hash": hash}), |out| {
                    _ = out.field("Module", module.display()).field("Hash", hash)
                })
            }
            Self::Test { path } => tokio::task::block_in_place(|| author::test_plugin(context, &path)),
            Self::Add { path, terms } => {
                let wasm = author::module(&path, context.config.limits.plugin.0)?;
                install(context, terms.install(Kind::Plugin, None), vec![(path, wasm)]).await
            }
            Self::List => list(context, Kind::Plugin).await,
            Self::Remove { name } => remove(context, Kind::Plugin, name).await,
        }
    }
}

impl Corpus {
    pub async fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Add { paths, terms, plugin } => {
                let pack = |path: PathBuf| {
                    let files = files::tree(&path, context.config.limits.package.0)?.into_files();
                    Ok((path, write_zip(files.iter().map(|(name, bytes)| (&**name, &bytes[..])))))
                };
                let uploads = paths.into_iter().map(pack).collect::<Result<_>>()?;
                install(context, terms.install(Kind::Package, plugin), uploads).await
            }
            Self::Test { path, extras } => {
                tokio::task::block_in_place(|| author::test_package(context, &path, &extras))
            }
            Self::List => list(context, Kind::Package).await,
            Self::Remove { name } => remove(context, Kind::Package, name).await,
        }
    }
}

async fn install(context: &Context, install: Install, uploads: Vec<(PathBuf, Vec<u8>)>) -> Result<()> {
    let (operator, mut added) = (context.operator().await?, Vec::new());
    let work = async {
        for (path, bytes) in &uploads {
            let _working = progress(format_args!("Compiling and loading {}", path.display()));
            added.push(operator.install(&install, bytes).await.with_context(|| path.display().to_string())?);
        }
        // A later one may have brought what an earlier one needs.
        operator.run::<Vec<Installed>>(Command::List { kind: install.kind }).await
    };
    let now = work.await;
    operator.close().await;
    for current in now? {
        added.iter_mut().filter(|it| it.hash == current.hash).for_each(|it| it.problem.clone_from(&current.problem));
    }
    context.out.print(&json!({"added": added}), |out| {
        added.iter().for_each(|it| describe(out, "Added ", it));
        if let Some(producer) = added.iter().flat_map(|it| &it.producers).next() {
            out.line(format_args!("Ask it with: answerd ask FILE --producer {producer}"));
        }
        if added.iter().any(|it| !it.shared) {
            out.line("Not shared: bundles carry only the hashes, so verifiers need the files, with --with. --share changes that.");
        }
    })
}

async fn list(context: &Context, kind: Kind) -> Result<()> {
    let installed: Vec<Installed> = context.operate(Command::List { kind }).await?;
    let result = if kind == Kind::Plugin { json!({"plugins": installed}) } else { json!({"packages": installed}) };
    context.out.print(&result, |out| installed.iter().for_each(|it| describe(out, "", it)))
}

async fn remove(context: &Context, kind: Kind, name: String) -> Result<()> {
    let reply: Value = context.operate(Command::Remove { kind, name }).await?;
    context
        .out
        .print(&reply, |out| _ = out.line(format_args!("Removed {}", reply["removed"].as_str().unwrap_or_default())))
}

fn describe(out: &mut Lines, verb: &str, it: &Installed) {
    let whose = if it.bundled {
        "bundled"
    } else if it.shared {
        "shared"
    } else {
        "not shared"
    };
    let plugin = it.plugin.as_ref().map(|plugin| format!(", for the plugin {plugin}")).unwrap_or_default();
    let replaced = it.replaced.as_ref().map(|old| format!(", in the place of {old}")).unwrap_or_default();
    out.line(format_args!(
        "{verb}{}@{} ({whose}{plugin}{replaced}) {}",
        it.name,
        it.version,
        &it.hash.to_string()[..23]
    ));
    if !it.producers.is_empty() {
        out.line(format_args!("  Producers: {}", it.producers.join(", ")));
    }
    it.problem.iter().for_each(|problem| _ = out.marked(UNSURE, "  Not ready:", problem));
}
