//! A record as the index stores it. Replicas of two releases share these rows, so the layout is frozen.
//!
//! Only its last field can grow. An older release cannot read a row in which it has, and so never serves a page whose
//! correction or renewal it does not know.

use answerd_api::log::Pins;
use answerd_api::{CallerId, Options, PreparationId, Proposal, Purpose, Reason};
use answerd_document::{Digest, Instant};
use serde::{Deserialize, Serialize};

use crate::{Cause, End, History, Phase, Publication, Record};

#[derive(Serialize, Deserialize)]
pub struct RecordRow {
    id: PreparationId,
    caller: CallerId,
    preview_until: Instant,
    document: Digest,
    size: u64,
    pins: Pins,
    requested: Option<Options>,
    approved: Option<Options>,
    publication: Option<Publication>,
    closure: Option<Closure>,
    tail: Tail,
}

/// The first two are written as `false` and `true` are.
#[derive(Serialize, Deserialize)]
enum Tail {
    Plain,
    Held,
    Amended(Box<Amendments>),
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Amendments {
    held: bool,
    /// These two are what the row's own options were requested and approved for, unless that is a plain publication.
    requested: Option<Purpose>,
    approved: Option<Purpose>,
    denied: Option<Proposal>,
    history: History,
}

#[derive(Serialize, Deserialize)]
struct Closure {
    kind: ClosureKind,
    at: Instant,
    leaf: Option<u64>,
}

#[derive(Serialize, Deserialize)]
enum ClosureKind {
    Lapsed,
    Revoked(Option<Reason>),
    Expired,
}

impl From<Record> for RecordRow {
    fn from(record: Record) -> Self {
        let Record { id, caller, preview_until, document, size, pins, requested, approved, denied, phase } = record;
        let held = matches!(phase, Phase::Held(_));
        let (publication, closure) = match phase {
            Phase::Prepared => (None, None),
            Phase::Lapsed { at } => (None, Some(Closure { kind: ClosureKind::Lapsed, at, leaf: None })),
            Phase::Published(publication) | Phase::Held(publication) => (Some(publication), None),
            Phase::Ended(publication, End { cause, at, leaf }) => {
                let kind = match cause {
                    Cause::Revoked(reason) => ClosureKind::Revoked(reason),
                    Cause::Expired => ClosureKind::Expired,
                };
                (Some(publication), Some(Closure { kind, at, leaf: Some(leaf) }))
            }
        };

        let purpose_of = |proposal: Option<Proposal>| Some(proposal?.purpose).filter(|&it| it != Purpose::Publish);
        let amendments = Amendments {
            held,
            requested: purpose_of(requested),
            approved: purpose_of(approved),
            denied,
            history: publication.as_ref().map(|publication| publication.history).unwrap_or_default(),
        };
        Self {
            id,
            caller,
            preview_until,
            document,
            size,
            pins,
            requested: requested.map(|proposal| proposal.options),
            approved: approved.map(|proposal| proposal.options),
            publication,
            closure,
            tail: amendments.into(),
        }
    }
}

impl TryFrom<RecordRow> for Record {
    type Error = &'static str;

    fn try_from(row: RecordRow) -> Result<Self, Self::Error> {
        let amendments = Amendments::from(row.tail);
        let publication = row.publication.map(|publication| Publication { history: amendments.history, ..publication });
        let phase = match (publication, row.closure) {
            (None, None) => Phase::Prepared,
            (None, Some(closure)) => Phase::Lapsed { at: closure.at },
            (Some(publication), None) if amendments.held => Phase::Held(publication),
            (Some(publication), None) => Phase::Published(publication),
            (Some(publication), Some(Closure { kind, at, leaf })) => {
                let cause = match kind {
                    ClosureKind::Revoked(reason) => Cause::Revoked(reason),
                    ClosureKind::Expired => Cause::Expired,
                    ClosureKind::Lapsed => return Err("a publication cannot lapse"),
                };
                Phase::Ended(publication, End { cause, at, leaf: leaf.ok_or("a publication's end has no leaf")? })
            }
        };

        let proposal = |options: Option<Options>, purpose: Option<Purpose>| {
            Some(Proposal { options: options?, purpose: purpose.unwrap_or(Purpose::Publish) })
        };
        let requested = proposal(row.requested, amendments.requested);
        let approved = proposal(row.approved, amendments.approved);
        let RecordRow { id, caller, preview_until, document, size, pins, .. } = row;
        Ok(Self {
            id,
            caller,
            preview_until,
            document,
            size,
            pins,
            requested,
            approved,
            denied: amendments.denied,
            phase,
        })
    }
}

impl From<Amendments> for Tail {
    fn from(amendments: Amendments) -> Self {
        let held = amendments.held;
        if amendments != (Amendments { held, ..Amendments::default() }) {
            return Self::Amended(Box::new(amendments));
        }
        if held { Self::Held } else { Self::Plain }
    }
}

impl From<Tail> for Amendments {
    fn from(tail: Tail) -> Self {
        match tail {
            Tail::Plain => Self::default(),
            Tail::Held => Self { held: true, ..Self::default() },
            Tail::Amended(amendments) => *amendments,
        }
    }
}
