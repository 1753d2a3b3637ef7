//! What the index knows of one document, one caller, and the log as a whole.

use answerd_api::log::Pins;
use answerd_api::{CallerId, Options, PreparationId, Proposal, PublicId, Reason};
use answerd_document::tlog::Frontier;
use answerd_document::{Digest, Instant, Statement};
use serde::{Deserialize, Serialize};

use crate::Hex;
use crate::record_row::RecordRow;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "RecordRow", into = "RecordRow")]
pub struct Record {
    pub id: PreparationId,
    pub caller: CallerId,
    pub preview_until: Instant,
    pub document: Digest,
    pub size: u64,
    pub pins: Pins,
    /// What waits for a person.
    pub requested: Option<Proposal>,
    /// What a person last approved.
    pub approved: Option<Proposal>,
    /// The renewal that a person last denied.
    pub denied: Option<Proposal>,
    pub phase: Phase,
}

/// How far the log has taken a record. Time closes one before any event says so; see [`Record::is_open_at`].
#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    Prepared,
    /// It was discarded or ran out, and was never published.
    Lapsed {
        at: Instant,
    },
    Published(Publication),
    /// Published, and closed after a restore until the operator releases it.
    Held(Publication),
    Ended(Publication, End),
}

/// A page, with its present statement.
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
    /// The row keeps it at its end.
    #[serde(skip)]
    pub history: History,
}

/// What has happened to a page since it was published.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// When it was first published and on what terms, and the key that signed then, if it has been renewed since.
    pub original: Option<((Instant, Options), Digest)>,
    pub correction: Option<Correction>,
}

/// The page that has superseded another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    pub public_id: PublicId,
    pub at: Instant,
    /// The leaf that supersedes the other's statement.
    pub leaf: u64,
}

/// The end of a publication.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct End {
    pub cause: Cause,
    pub at: Instant,
    pub leaf: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// With a reason when the operator took it down.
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
    /// `None` if it was never published.
    pub fn publication(&self) -> Option<&Publication> {
        match &self.phase {
            Phase::Prepared | Phase::Lapsed { .. } => None,
            Phase::Published(publication) | Phase::Held(publication) | Phase::Ended(publication, _) => {
                Some(publication)
            }
        }
    }

    /// Whether an event has closed it for good, so that its content is to be erased.
    pub fn is_closed(&self) -> bool {
        matches!(self.phase, Phase::Lapsed { .. } | Phase::Ended(..))
    }

    /// Whether neither an event nor time has closed it for good.
    pub fn is_open_at(&self, now: Instant) -> bool {
        !self.is_closed() && self.deadline().is_none_or(|deadline| now < deadline)
    }

    /// When it closes by itself.
    pub fn deadline(&self) -> Option<Instant> {
        self.publication().map_or(Some(self.preview_until), Publication::expires_at)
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
    /// When it was first published, and on what terms.
    pub fn original(&self) -> (Instant, Options) {
        self.history.original.map_or((self.at, self.options), |(terms, _)| terms)
    }

    /// The key that signed its first statement.
    pub fn first_key(&self) -> Digest {
        self.history.original.map_or(self.key, |(_, key)| key)
    }

    pub fn renewed_at(&self) -> Option<Instant> {
        self.history.original.map(|_| self.at)
    }

    pub fn expires_at(&self) -> Option<Instant> {
        self.options.expiry(self.at)
    }
}
