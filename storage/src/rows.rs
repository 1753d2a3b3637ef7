//! The keys of the index. The first byte says what a row is; numbers are big-endian, so that keys sort by them.

use std::ops::Range;

use answerd_document::tlog::Node;
use answerd_document::{Digest, Instant};

use crate::{CallerId, PreparationId, PublicId, Voucher};

pub type Key = Vec<u8>;
pub type Row = (Key, Vec<u8>);

/// Raise it when a row's key or value changes: an embedded index of another version is rebuilt, and PostgreSQL needs
/// a migration.
pub const VERSION: u32 = 2;

pub const HEAD: &[u8] = b"h";
pub const REGISTRY: &[u8] = b"g";
/// The registry's version alone, to tell cheaply whether a copy is current.
pub const REGISTRY_VERSION: &[u8] = b"v";

pub const RECORDS: u8 = b'r';
pub const ADDRESSES: u8 = b'a';
pub const SIGNED_ADDRESSES: u8 = b's';
pub const WAITING: u8 = b'w';
pub const HELD: u8 = b'x';
pub const DENIED: u8 = b'y';
pub const PINNED_PLUGINS: u8 = b'm';
pub const PINNED_PACKAGES: u8 = b'n';
const DUE: u8 = b'd';

pub fn record(id: PreparationId) -> Key {
    member(RECORDS, id)
}

/// Of [`WAITING`], [`HELD`] or [`DENIED`]; the value is the id.
pub fn member(set: u8, id: PreparationId) -> Key {
    key(set, &[&id.0])
}

/// Hashed, so that how long a look-up takes says nothing about the ids that exist.
pub fn address(public_id: PublicId) -> Key {
    key(ADDRESSES, &[&Digest::of(public_id.0).0[..16]])
}

/// By the `publicIdHash` of its statement, which is all that the holder of a bundle knows of its address.
pub fn signed_address(public_id_hash: Digest) -> Key {
    key(SIGNED_ADDRESSES, &[&public_id_hash.0])
}

pub fn preview(token_hash: Digest) -> Key {
    key(b'p', &[&token_hash.0])
}

pub fn due(at: Instant, id: PreparationId) -> Key {
    key(DUE, &[&at.millis().to_be_bytes(), &id.0])
}

pub fn due_by(now: Instant) -> Range<Key> {
    vec![DUE]..key(DUE, &[&(now.millis() + 1).to_be_bytes()])
}

/// A sign-in link that was used, or a session that was ended. The value is when.
pub fn spent(pass: [u8; 16]) -> Key {
    key(b'k', &[&pass])
}

pub fn usage(caller: CallerId) -> Key {
    key(b'u', &[&caller.0])
}

/// A caller's `number`th publication.
pub fn listed(caller: CallerId, number: u64) -> Key {
    key(b'l', &[&caller.0, &number.to_be_bytes()])
}

/// Of [`PINNED_PLUGINS`] or [`PINNED_PACKAGES`]; the value is how many open documents name it.
pub fn pin(kind: u8, hash: Digest) -> Key {
    key(kind, &[&hash.0])
}

pub fn node(node: Node) -> Key {
    key(b't', &[&[node.level], &node.index.to_be_bytes()])
}

pub fn leaf(index: u64) -> Key {
    key(b'e', &[&index.to_be_bytes()])
}

/// By the size of its tree.
pub fn vouched(by: Voucher, size: u64) -> Key {
    key(b'c', &[&[by as u8], &size.to_be_bytes()])
}

/// The value is the largest such size.
pub fn vouched_size(by: Voucher) -> Key {
    key(b'b', &[&[by as u8]])
}

/// By the hash of a revoke secret that the key file may not be able to derive. The value is its document's id.
pub fn kept_secret(hash: Digest) -> Key {
    key(b'f', &[&hash.0])
}

pub fn every() -> Range<Key> {
    vec![]..vec![u8::MAX]
}

pub fn all(kind: u8) -> Range<Key> {
    vec![kind]..vec![kind + 1]
}

fn key(kind: u8, parts: &[&[u8]]) -> Key {
    let mut key = Vec::with_capacity(33);
    key.push(kind);
    for part in parts {
        key.extend_from_slice(part);
    }
    key
}
