//! The offline proof that a leaf is in the log (C2SP tlog-proof).

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::VerifyingKey;

use super::{Checkpoint, Leaf, Tree, decode_hash, decode_number, leaf_hash};
use crate::{Digest, Invalid};

const HEADER: &str = "c2sp.org/tlog-proof@v1";

#[derive(Clone, Debug, PartialEq)]
pub struct Proof {
    pub index: u64,
    pub path: Vec<Digest>,
    /// The signed note, verbatim.
    pub checkpoint: String,
}

impl Proof {
    pub fn parse(text: &str) -> Result<Self, Invalid> {
        let read = || {
            let (head, checkpoint) = text.split_once("\n\n")?;
            let mut lines = head.strip_prefix(HEADER)?.strip_prefix('\n')?.split('\n').peekable();
            lines.next_if(|line| line.starts_with("extra "));
            let index = decode_number(lines.next()?.strip_prefix("index ")?)?;
            Some(Self {
                index,
                path: lines.map(decode_hash).collect::<Option<_>>()?,
                checkpoint: checkpoint.to_owned(),
            })
        };
        read().ok_or_else(|| Invalid::new(format!("the proof is not in the form {HEADER}")))
    }

    /// Gives the checkpoint, if `key` signed it for `origin` and it holds `leaf`.
    pub fn check(&self, leaf: &Leaf, origin: &str, key: &VerifyingKey) -> Result<Checkpoint, Invalid> {
        self.check_inclusion(leaf, Checkpoint::open(&self.checkpoint, origin, key)?)
    }

    /// Gives the checkpoint back, if the path leads from `leaf` to its root.
    pub fn check_inclusion(&self, leaf: &Leaf, checkpoint: Checkpoint) -> Result<Checkpoint, Invalid> {
        let tree = Tree { size: checkpoint.size, root: checkpoint.root };
        tree.check_inclusion(leaf_hash(&leaf.to_bytes()), self.index, &self.path).map_err(|why| {
            Invalid::new(format!("the proof does not lead from this statement to the checkpoint's root: {why}"))
        })?;
        Ok(checkpoint)
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "{HEADER}\nindex {}", self.index)?;
        self.path.iter().try_for_each(|hash| writeln!(formatter, "{}", BASE64_STANDARD.encode(hash.0)))?;
        write!(formatter, "\n{}", self.checkpoint)
    }
}
