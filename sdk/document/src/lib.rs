//! The formats, hashes, signatures and proofs of answerd. Nothing here touches a file, a socket or a clock.
//!
//! [`verify::verify`] makes every check that `answerd verify` makes. It re-executes through
//! [`verify::Replay`], which `answerd-sandbox` implements.

pub mod archive;
mod bundle;
mod control;
mod digest;
mod document;
mod envelope;
pub mod json;
mod statement;
mod status;
mod time;
pub mod tlog;
mod trust;
pub mod verify;

pub use bundle::{Artifacts, Bundle};
pub use control::{Checks, Control, Difference, Response};
pub use digest::Digest;
pub use document::{Assistant, Calculation, Content, Document, Explanation, FileList, PinnedPackage, PinnedPlugin};
pub use ed25519_dalek::{Signature, SigningKey, VerifyingKey};
pub use envelope::{Envelope, signing_input};
pub use statement::Statement;
pub use status::{SignedStatus, State, Status};
pub use time::Instant;
pub use trust::{KeyState, TrustFile, TrustedKey, endorsement_input, key_id};

/// Bytes that are not what they claim to be. The message names the part at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

impl Invalid {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub(crate) fn in_part(part: &str, problem: impl std::fmt::Display) -> Self {
        Self(format!("{part}: {problem}"))
    }
}
