//! An auditor's copy of a log, and the folder that keeps it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use answerd_document::tlog::{Checkpoint, Frontier, Leaf, LeafKind};
use answerd_document::{Digest, Instant, Invalid, TrustFile, json};
use serde::{Deserialize, Serialize};

const HEAD: &str = "mirror.json";
const LEAVES: &str = "leaves.jsonl";

pub struct Mirror {
    pub(super) head: Head,
    pub(super) leaves: Vec<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Head {
    pub trust: TrustFile,
    pub origin: String,
    pub size: u64,
    pub checkpoint: String,
    #[serde(rename = "auditedAt")]
    pub audited_at: Option<Instant>,
}

impl Mirror {
    /// `None` if the folder holds no mirror.
    pub fn read(folder: &Path) -> io::Result<Option<Self>> {
        if !folder.join(HEAD).try_exists()? {
            return Ok(None);
        }
        let damaged = || io::Error::other(format!("the mirror in {} is damaged", folder.display()));
        let head: Head = json::read(&fs::read(folder.join(HEAD))?).map_err(|_| damaged())?;
        let lines = fs::read(folder.join(LEAVES)).map_err(|_| damaged())?;
        let leaves = lines.split(|&byte| byte == b'\n').take(head.size as usize).map(<[u8]>::to_vec).collect();

        let mirror = Self { head, leaves };
        if mirror.matches_its_checkpoint() { Ok(Some(mirror)) } else { Err(damaged()) }
    }

    /// The head is written last, so a write that is cut short leaves the earlier mirror whole.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        let mut lines = self.leaves.join(&b'\n');
        lines.push(b'\n');
        fs::create_dir_all(folder)?;
        replace(folder, LEAVES, &lines)?;
        replace(folder, HEAD, &serde_json::to_vec_pretty(&self.head)?)
    }

    /// The log's name.
    pub fn origin(&self) -> &str {
        &self.head.origin
    }

    /// The keys as its last audit knew them.
    pub fn trust(&self) -> &TrustFile {
        &self.head.trust
    }

    /// How many leaves the log has.
    pub fn size(&self) -> u64 {
        self.head.size
    }

    /// When its last audit began. A mirror from the first release does not say.
    pub fn audited_at(&self) -> Option<Instant> {
        self.head.audited_at
    }

    /// The kind of each statement's last leaf. A renewed statement gets that of the page's present statement.
    /// It fails if a statement is published twice, or is closed or renewed while it is not open.
    pub fn statements(&self) -> Result<HashMap<Digest, LeafKind>, Invalid> {
        let mut statements = HashMap::new();
        let mut renewals = Vec::new();
        let mut previous: Option<Leaf> = None;
        for (index, bytes) in self.leaves.iter().enumerate() {
            let leaf = json::read::<Leaf>(bytes).ok().filter(|leaf| leaf.to_bytes() == *bytes);
            let leaf = leaf.ok_or_else(|| Invalid(format!("entry {index} is not a leaf")))?;

            if !may_follow(leaf.kind, statements.insert(leaf.statement, leaf.kind)) {
                return Err(Invalid(format!(
                    "entry {index} publishes a statement again, or closes one that is not open"
                )));
            }
            let replaced = previous.filter(|it| matches!(it.kind, LeafKind::Renew | LeafKind::Supersede));
            if replaced.is_some() && leaf.kind != LeafKind::Publish {
                return Err(Invalid(format!("entry {index} follows a renewal or a correction, and publishes nothing")));
            }
            if let Some(replaced) = replaced
                && replaced.kind == LeafKind::Renew
            {
                renewals.push((replaced.statement, leaf.statement));
            }
            previous = Some(leaf);
        }

        for (earlier, later) in renewals.into_iter().rev() {
            statements.insert(earlier, statements[&later]);
        }
        Ok(statements)
    }

    fn matches_its_checkpoint(&self) -> bool {
        let mut tree = Frontier::default();
        for leaf in &self.leaves {
            tree.push(leaf);
        }
        let Head { trust, origin, checkpoint, .. } = &self.head;
        let mut keys = trust.keys.iter().filter_map(|key| key.verifying_key().ok());
        keys.any(|key| Checkpoint::open(checkpoint, origin, &key).is_ok_and(|signed| signed.root == tree.root()))
    }
}

/// `last` is the latest leaf about the same statement.
fn may_follow(kind: LeafKind, last: Option<LeafKind>) -> bool {
    match kind {
        LeafKind::Publish => last.is_none(),
        LeafKind::Renew | LeafKind::Supersede => last == Some(LeafKind::Publish),
        LeafKind::Revoke | LeafKind::Expire => matches!(last, Some(LeafKind::Publish | LeafKind::Supersede)),
    }
}

/// Replaces a file whole or not at all, and returns once that is durable.
fn replace(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(folder.join(name))?;
    File::open(folder)?.sync_all()
}
