//! The transparency log: an RFC 6962 tree, served as C2SP tlog-tiles.

mod checkpoint;
mod cosignature;
mod policy;
mod proof;
mod tile;
mod tree;

use base64::prelude::{BASE64_STANDARD, Engine};
pub(crate) use checkpoint::split_note;
pub use checkpoint::{Checkpoint, open_note, verifier_key};
pub use cosignature::{Cosignature, NoteKey};
pub use policy::{Cosigned, Policy, Witness};
pub use proof::Proof;
use serde::{Deserialize, Serialize};
pub use tile::{TILE_WIDTH, Tile, TileKind, read_entries, write_entries};
pub use tree::{Frontier, Node, NotIncluded, ProofPlan, Tree, leaf_hash};

use crate::{Digest, Instant, json};

/// One entry of the log. It names a statement by hash, and so reveals no address and no content.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Leaf {
    pub kind: LeafKind,
    pub statement: Digest,
    pub time: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LeafKind {
    Publish,
    Revoke,
    Expire,
    /// Another publication corrects it. That one's leaf comes next.
    Supersede,
    /// Another statement about the same page takes its place. That one's leaf comes next.
    Renew,
}

impl Leaf {
    pub fn to_bytes(&self) -> Vec<u8> {
        json::write(self)
    }
}

/// A decimal with no sign and no leading zero.
fn decode_number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|number: &u64| number.to_string() == text)
}

fn decode_hash(text: &str) -> Option<Digest> {
    BASE64_STANDARD.decode(text).ok()?.try_into().ok().map(Digest)
}
