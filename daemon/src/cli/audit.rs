//! `answerd audit`: mirrors a site's log, and holds it to what it showed before.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use answerd_document::tlog::{Checkpoint, Frontier, Leaf, LeafKind, Node, Tile, TileKind, read_entries};
use answerd_document::{Address, Digest, KeyState, TrustFile, json};
use answerd_storage::embedded::{Disk, absent_as_none};
use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::Context;
use super::output::{BAD, GOOD, progress, usage};
use super::verify::read_trust;
use crate::client::Client;

const STATE: &str = "mirror.json";
const LEAVES: &str = "leaves.jsonl";

/// Mirror a site's transparency log, and report a fork or a rollback
#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 the log only grew; 1 a fork, a rollback or another fault; 2 bad usage; 3 the site could not be read.

Example:
  answerd audit https://example.org/answers --mirror ./mirror")]
pub struct Audit {
    /// The site's public URL, or the address of one of its pages
    url: String,
    /// Where the mirror is kept [default: a folder for this URL in the user's data directory]
    #[arg(long, value_name = "DIR")]
    mirror: Option<PathBuf>,
    /// The keys to trust at the first audit [default: the site's /keys]
    #[arg(long, value_name = "FILE")]
    trust: Option<PathBuf>,
}

/// Written after the leaves, so an audit that was cut short leaves the earlier state whole.
#[derive(Serialize, Deserialize)]
struct State {
    trust: TrustFile,
    origin: String,
    size: u64,
    checkpoint: String,
}

pub struct Mirror {
    state: State,
    leaves: Vec<Vec<u8>>,
}

/// Why an audit does not pass.
enum Alarm {
    /// The log's own fault, under this name.
    Fault(&'static str, String),
    Unreadable(crate::error::Error),
}

impl Audit {
    pub fn run(self, context: &Context) -> Result<u8> {
        let named = Address::read(&self.url).ok().and_then(|address| address.site);
        let site = Client::new(named.as_ref().unwrap_or(&self.url), None).map_err(usage)?;
        let default = || Some(dirs::data_dir()?.join("answerd-mirrors").join(&Digest::of(&site.base).hex()[..16]));
        let folder =
            self.mirror.or_else(default).context("there is no home folder; give --mirror DIR").map_err(usage)?;
        let (before, trust) =
            (Mirror::read(&folder)?, self.trust.as_deref().map(read_trust).transpose().map_err(usage)?);
        let seen = before.as_ref().map(|mirror| mirror.state.size);
        let (mut note, reading) = (String::new(), progress("Reading the log"));
        let outcome = follow(&site, before, trust, &mut note);
        drop(reading);
        Disk::default().create_folder(&folder)?;
        match outcome {
            Ok(mirror) => {
                mirror.write(&folder)?;
                let State { origin, size, .. } = &mirror.state;
                let result = serde_json::json!({"outcome": "consistent", "origin": origin, "size": size, "previousSize": seen, "mirror": folder});
                let since = seen.map_or("This is the first audit; later ones are held to it".to_owned(), |seen| {
                    format!("It extends the {seen} seen before")
                });
                context.out.print(&result, |out| {
                    _ = out
                        .marked(GOOD, "consistent", format_args!("{origin} has {size} entries. {since}."))
                        .field("Mirror", folder.display())
                })?;
                Ok(0)
            }
            Err(Alarm::Fault(name, detail)) => {
                let evidence = folder.join(format!("conflicting-{}.checkpoint", &Digest::of(&note).hex()[..16]));
                Disk::default().replace(&evidence, note.as_bytes())?;
                let result =
                    serde_json::json!({"outcome": name, "detail": detail, "evidence": evidence, "mirror": folder});
                context.out.print(&result, |out| {
                    _ = out
                        .marked(BAD, name, &detail)
                        .field("Evidence", evidence.display())
                        .line("The mirror is unchanged.")
                })?;
                Ok(1)
            }
            Err(Alarm::Unreadable(error)) => Ok(context.out.fail(&error.into()) + 2),
        }
    }
}

/// Leaves the checkpoint that the site showed in `note`.
fn follow(site: &Client, before: Option<Mirror>, given: Option<TrustFile>, note: &mut String) -> Result<Mirror, Alarm> {
    let fetch = |path: &str| site.fetch(path, 16 << 20).map_err(Alarm::Unreadable);
    let invalid = |problem: &dyn std::fmt::Display| Alarm::Fault("invalid", problem.to_string());
    *note = String::from_utf8_lossy(&fetch("/log/checkpoint")?).into_owned();
    let served = TrustFile::parse(&fetch("/keys")?).map_err(|problem| invalid(&problem))?;
    let (known, mut leaves) = before.map_or((None, Vec::new()), |mirror| (Some(mirror.state), mirror.leaves));
    if let Some(known) = known.as_ref().filter(|known| known.origin != served.origin) {
        let detail = format!(
            "the site's log was {} and is now {}, as after a restore. Audit the new one with another --mirror",
            known.origin, served.origin
        );
        return Err(Alarm::Fault("replaced", detail));
    }
    let mut trust = given.or(known.map(|known| known.trust)).unwrap_or_else(|| served.clone());
    trust.follow(&served);
    let keys = trust.keys.iter().filter(|key| key.state != KeyState::Compromised && key.origin == served.origin);
    let checkpoint = keys.filter_map(|key| Checkpoint::open(note, &key.origin, &key.verifying_key().ok()?).ok()).next();
    let Checkpoint { origin, size, root } =
        checkpoint.ok_or_else(|| invalid(&"no trusted key signed the checkpoint"))?;

    let seen = leaves.len() as u64;
    if size < seen {
        return Err(Alarm::Fault("rollback", format!("the log had {seen} entries, and its checkpoint now has {size}")));
    }
    for tile in Tile::covering(TileKind::Entries, seen, size).filter(|_| size > seen) {
        let bytes = fetch(&format!("/log/tile/{tile}"))?;
        let entries = read_entries(&bytes)
            .filter(|entries| entries.len() as u64 == tile.width)
            .ok_or_else(|| invalid(&format!("the tile {tile} is malformed")))?;
        leaves.extend(entries.into_iter().skip(seen.saturating_sub(tile.span().start) as usize).map(<[u8]>::to_vec));
    }
    let (mut tree, mut hashes) = (Frontier::default(), HashMap::<Node, Digest>::new());
    for leaf in &leaves {
        hashes.extend(
            tree.push(leaf)
                .into_iter()
                .filter(|(node, _)| node.level % 8 == 0 && node.index >= (seen >> node.level) / 256 * 256),
        );
    }
    if tree.root() != root {
        let detail = format!(
            "the checkpoint at {size} entries does not extend the {seen} seen before, or does not match the entries served"
        );
        return Err(Alarm::Fault(if seen > 0 { "fork" } else { "invalid" }, detail));
    }
    for tile in (0..8).flat_map(|level| Tile::covering(TileKind::Hashes { level }, seen, size)) {
        if !fetch(&format!("/log/tile/{tile}"))?.into_iter().eq(tile.nodes().iter().flat_map(|node| hashes[node].0)) {
            return Err(invalid(&format!("the tile {tile} does not match the entries")));
        }
    }
    let mirror = Mirror { state: State { trust, origin, size, checkpoint: note.clone() }, leaves };
    mirror.statements().map_err(|problem| invalid(&problem))?;
    Ok(mirror)
}

impl Mirror {
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let Some(state) = absent_as_none(std::fs::read(folder.join(STATE)))? else { return Ok(None) };
        let damaged = || format!("the mirror in {} is damaged", folder.display());
        let state: State = json::read(&state).with_context(damaged)?;
        let lines = std::fs::read(folder.join(LEAVES)).with_context(damaged)?;
        let leaves: Vec<_> = lines.split(|&byte| byte == b'\n').take(state.size as usize).map(<[u8]>::to_vec).collect();
        let mut tree = Frontier::default();
        leaves.iter().for_each(|leaf| _ = tree.push(leaf));
        let signed = state
            .trust
            .keys
            .iter()
            .find_map(|key| Checkpoint::open(&state.checkpoint, &state.origin, &key.verifying_key().ok()?).ok());
        signed.filter(|signed| signed.root == tree.root()).with_context(damaged)?;
        Ok(Some(Self { state, leaves }))
    }

    pub fn origin(&self) -> &str {
        &self.state.origin
    }

    /// The last leaf of each statement. Each is published once, and closed at most once.
    pub fn statements(&self) -> Result<HashMap<Digest, LeafKind>, String> {
        let mut statements = HashMap::new();
        for (index, bytes) in self.leaves.iter().enumerate() {
            let leaf = json::read::<Leaf>(bytes)
                .ok()
                .filter(|leaf| leaf.to_bytes() == *bytes)
                .ok_or(format!("entry {index} is not a leaf"))?;
            if statements.insert(leaf.statement, leaf.kind)
                != (leaf.kind != LeafKind::Publish).then_some(LeafKind::Publish)
            {
                return Err(format!("entry {index} publishes a statement again, or closes one that is not open"));
            }
        }
        Ok(statements)
    }

    fn write(&self, folder: &Path) -> std::io::Result<()> {
        Disk::default().replace(&folder.join(LEAVES), &[self.leaves.join(&b'\n'), vec![b'\n']].concat())?;
        Disk::default().replace(&folder.join(STATE), &serde_json::to_vec_pretty(&self.state)?)
    }
}
