mod fmt;
mod new;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use answerd_api::operator::{Install, Kind};
use answerd_core::catalog::Rigour;
use answerd_document::json;
use anyhow::{Result, bail};

use crate::arguments::{Extras, read_package};
use crate::context::Context;
use crate::installing::{self, Terms};
use crate::output::show_aside;
use crate::sources::Hashes;
use crate::testing;

/// Write, test and install packages
#[derive(clap::Subcommand)]
#[command(
    after_help = "Example:\n  answerd corpus new my-rules\n  answerd corpus test my-rules\n  answerd corpus add my-rules --share\n  answerd corpus add fees.xlsx --set inputs=B2,B3 --set outputs=B9"
)]
pub enum Corpus {
    /// Write a package of rules to start from, in a new folder
    New { name: String },
    /// Lay out .rules files in place. Only white space changes
    Fmt {
        /// A folder or a file
        path: PathBuf,
        /// Change nothing, and fail if a file would change
        #[arg(long)]
        check: bool,
    },
    /// Install packages in the daemon, in any order
    Add {
        /// A workbook, a folder, a zip, a wheel or a tar archive; a URL of one; or a published page or its bundle
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        hashes: Hashes,
        /// Its author, license or source; or for a workbook its inputs, outputs, title, name or version
        #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
        set: Vec<(String, String)>,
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

impl Corpus {
    pub async fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::New { name } => new::write_package(context.out, &name),
            Self::Fmt { path, check } => fmt::format(context.out, &path, check),
            Self::Add { paths, hashes, set, terms, plugin } => {
                let uploads = hashes.read(context, Kind::Package, &paths).await?;
                let settings = (!set.is_empty()).then(|| json::write(&BTreeMap::from_iter(set)));
                let settings = settings.map(String::from_utf8).transpose()?;
                installing::add(context, Install { plugin, settings, ..terms.install(Kind::Package) }, uploads).await
            }
            Self::Test { path, extras } => tokio::task::block_in_place(|| test(context, &path, &extras)),
            Self::List => installing::list(context, Kind::Package).await,
            Self::Remove { name } => installing::remove(context, Kind::Package, name).await,
        }
    }
}

/// Loads a package in this process, and runs its examples.
pub fn test(context: &Context, path: &Path, extras: &Extras) -> Result<()> {
    let mut catalog = extras.catalog(&context.settings, Some(show_aside))?;
    let package = catalog.add_package(read_package(path, &context.settings)?.into(), None)?;
    if let Some(problem) = package.problem() {
        bail!("{} is not ready: {problem}", package.reference());
    }
    let info = &package.info;
    context.out.tell(|out| info.notes.iter().for_each(|note| out.line(note)))?;
    testing::run(context, &catalog, &info.examples, &info.reviews, Rigour::Expectations)
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}
