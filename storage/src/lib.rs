//! The event log, index, bodies and artifacts of answerd.
//!
//! The log is the truth. [`projection`] folds it into rows of keys and values, the same on every back end, and refuses
//! any event that its record's state does not allow. A back end supplies a [`Ledger`] for events and rows, and
//! [`Blobs`] for what must be erasable. [`Store`] is the typed face of both.

mod backend;
pub mod cluster;
mod codec;
pub mod embedded;
mod event;
mod ids;
pub mod maintenance;
mod projection;
mod queue;
mod record;
mod registry;
mod rows;
mod store;
mod sweep;

pub use backend::{Blobs, Events, Guard, Ledger};
pub use event::{Approval, Change, Event, Options, Pins, Reason, Scope};
pub use ids::{CallerId, Hex, PreparationId, PublicId, random};
pub use record::{Closure, ClosureKind, Head, Publication, Record, Usage};
pub use registry::{InstalledPackage, InstalledPlugin, Key, Registry, Token};
pub use store::Store;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Messages are for the operator: they may name files, and never hold an id or content.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Another event came first. Read again and decide again.
    #[error("the event does not follow from the present state")]
    Conflict,
    #[error("the caller's quota of stored bytes is used up")]
    OverQuota,
    #[error("the token that asked for the write has been revoked")]
    TokenGone,
    #[error("too many writes are waiting")]
    Busy,
    /// Nothing was written.
    #[error("storage is unavailable: {0}")]
    Unavailable(String),
    /// The write may or may not survive.
    #[error("the outcome of a write is unknown: {0}")]
    Unknown(String),
    #[error("{0}")]
    Damaged(String),
    #[error("another answerd holds the lock of {0}; stop it, or choose another folder with --data")]
    Locked(String),
    /// Storage is set up in a way that answerd will not work with.
    #[error("{0}")]
    Unfit(String),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}
