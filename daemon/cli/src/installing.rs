//! Adding, listing and removing, which `answerd plugin` and `answerd corpus` share.

use std::io::{self, IsTerminal};

use answerd_api::operator::{Install, Installed, Kind, ListInstalled, Remove};
use anyhow::{Context as _, Result};
use serde::Serialize;

use crate::context::Context;
use crate::operator::{Operator, operate};
use crate::output::{Lines, UNSURE, confirm, progress};

#[derive(clap::Args)]
pub struct Terms {
    /// Let bundles carry it, so that anyone with a page's address gets it and can re-execute. Later versions stay
    /// shared, unless they bring new files
    #[arg(long)]
    share: bool,
    /// Keep it out of bundles, also of pages that are published already
    #[arg(long, conflicts_with = "share")]
    no_share: bool,
    /// Let it take the place of the bundled one with its name, or of other content under its version
    #[arg(long)]
    replace: bool,
}

pub struct Upload {
    /// For messages.
    pub name: String,
    pub bytes: Vec<u8>,
    /// The one that a package is known to be for.
    pub plugin: Option<String>,
}

/// What `--json` prints.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Listing<'a> {
    Added(&'a [Installed]),
    Plugins(&'a [Installed]),
    Packages(&'a [Installed]),
}

impl Terms {
    pub fn install(self, kind: Kind) -> Install {
        let share = (self.share || self.no_share).then_some(self.share);
        Install { share, replace: self.replace, ..Install::new(kind) }
    }
}

pub async fn add(context: &Context, install: Install, uploads: Vec<Upload>) -> Result<()> {
    let operator = Operator::find(context).await?;
    let outcome = add_all(context, &operator, &install, uploads).await;
    operator.close().await;
    let added = outcome?;

    context.out.print(&Listing::Added(&added), |out| {
        for entry in &added {
            describe(out, "Added ", entry);
            entry.about.notes.iter().for_each(|note| out.line(format_args!("  {note}")));
        }
        if let Some(producer) = added.iter().find_map(|entry| entry.producers.first()) {
            out.line(format_args!("Ask it with: answerd ask FILE --producer {producer}"));
        }
        if added.iter().any(|entry| !entry.shared) {
            out.line("Not shared: bundles carry only the hashes, so verifiers need the files, with --with. --share changes that.");
            if let Some(settings) = &install.settings {
                out.line(format_args!("They need its answerd.json too, which has no final line break: {settings}"));
            }
        }
    })
}

pub async fn list(context: &Context, kind: Kind) -> Result<()> {
    let installed = operate(context, ListInstalled { kind }).await?;
    let listing = match kind {
        Kind::Plugin => Listing::Plugins(&installed),
        Kind::Package => Listing::Packages(&installed),
    };
    context.out.print(&listing, |out| {
        for entry in &installed {
            describe(out, "", entry);
        }
    })
}

pub async fn remove(context: &Context, kind: Kind, name: String) -> Result<()> {
    let reply = operate(context, Remove { kind, name }).await?;
    context.out.print_line(&reply, format!("Removed {}", reply.removed))
}

async fn add_all(
    context: &Context,
    operator: &Operator,
    install: &Install,
    uploads: Vec<Upload>,
) -> Result<Vec<Installed>> {
    let mut added = Vec::new();
    for Upload { name, bytes, plugin } in uploads {
        let install = Install { plugin: install.plugin.clone().or(plugin), ..install.clone() };
        let working = progress(format!("Compiling and loading {name}"));
        if install.kind == Kind::Package && install.share != Some(false) {
            let look = Install { dry_run: true, ..install.clone() };
            let foreseen = operator.install(&look, bytes.clone()).await.with_context(|| name.clone())?;
            working.suspend(|| warn_of_sharing(context, &foreseen))?;
        }
        added.push(operator.install(&install, bytes).await.context(name)?);
    }

    // A later one may have brought what an earlier one needs.
    let current = operator.run(ListInstalled { kind: install.kind }).await?;
    for entry in &mut added {
        if let Some(now) = current.iter().find(|now| now.hash == entry.hash) {
            entry.problem.clone_from(&now.problem);
            entry.about.notes.clone_from(&now.about.notes);
        }
    }
    Ok(added)
}

/// Says what sharing discloses, and asks a person at a terminal to confirm. A script has agreed with its flag.
fn warn_of_sharing(context: &Context, foreseen: &Installed) -> Result<()> {
    let Some(disclosure) = foreseen.about.disclosure.as_ref().filter(|_| foreseen.shared) else { return Ok(()) };
    context.out.tell(|out| out.marked(UNSURE, "Sharing:", disclosure))?;
    if io::stdin().is_terminal() {
        confirm("Share it?", "nothing was added")?;
    }
    Ok(())
}

fn describe(out: &mut Lines, verb: &str, entry: &Installed) {
    let mut notes = match entry {
        Installed { bundled: true, .. } => "bundled".to_owned(),
        Installed { shared: true, .. } => "shared".to_owned(),
        _ => "not shared".to_owned(),
    };
    if let Some(plugin) = &entry.plugin {
        notes += &format!(", for the plugin {plugin}");
    }
    if let Some(old) = &entry.replaced {
        notes += &format!(", in the place of {old}");
    }

    out.line(format_args!("{verb}{} ({notes}) sha256:{}", entry.reference(), &entry.hash.hex()[..16]));
    if !entry.producers.is_empty() {
        out.line(format_args!("  Producers: {}", entry.producers.join(", ")));
    }
    if let Some(problem) = &entry.problem {
        out.marked(UNSURE, "  Not ready:", problem);
    }
}
