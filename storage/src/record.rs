//! What the index knows of one document, one caller, and the log as a whole.

use std::time::Duration;

use answerd_document::tlog::Frontier;
use answerd_document::{Digest, Instant, Statement};
use serde::{Deserialize, Serialize};

use crate::{CallerId, Hex, Options, Pins, PreparationId, PublicId, Reason};

/// Time closes a record before any event says so; ask the lifecycle, not `closure`, whether it is open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: PreparationId,
    pub caller: CallerId,
    pub preview_until: Instant,
    pub document: Digest,
    pub size: u64,
    pub pins: Pins,
    /// The terms on which its owner last asked to publish.
    pub requested: Option<Options>,
    pub approved: Option<Options>,
    pub publication: Option<Publication>,
    pub closure: Option<Closure>,
    pub held: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Publication {
    pub public_id: PublicId,
    pub at: Instant,
    pub options: Options,
    pub key: Digest,
    pub signature: Hex,
    /// The SHA-256 of the signed statement.
    pub statement: Digest,
    pub leaf: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Closure {
    pub kind: ClosureKind,
    pub at: Instant,
    /// Only a publication's end is a leaf.
    pub leaf: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClosureKind {
    Lapsed,
    Revoked(Option<Reason>),
    Expired,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// Of open documents.
    pub bytes: u64,
    pub publications: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub events: u64,
    pub tree: Frontier,
}

impl Record {
    /// When it closes by itself.
    pub fn deadline(&self) -> Option<Instant> {
        self.publication.as_ref().map_or(Some(self.preview_until), Publication::expires_at)
    }

    /// The statement that publishes it at `public_id`.
    pub fn statement(&self, origin: &str, public_id: PublicId, at: Instant, options: Options) -> Statement {
        Statement {
            document: self.document,
            origin: origin.to_owned(),
            public_id_hash: public_id.signed_hash(),
            published_at: at,
            expires_at: options.expiry(at),
        }
    }
}

impl Publication {
    pub fn expires_at(&self) -> Option<Instant> {
        self.options.expiry(self.at)
    }
}

impl Options {
    pub fn expiry(&self, published_at: Instant) -> Option<Instant> {
        self.ttl_seconds.map(|seconds| published_at + Duration::from_secs(seconds))
    }
}
