//! The formats, hashes, signatures and proofs of answerd. Nothing here touches a file, a socket or a clock.
//!
//! [`verify::verify`] makes every check that `answerd verify` makes. It re-executes through
//! [`verify::Replay`], which `answerd-sandbox` implements.

mod address;
pub mod archive;
mod artifacts;
mod bundle;
mod control;
mod digest;
mod document;
mod envelope;
pub mod json;
mod provenance;
mod statement;
mod status;
mod time;
pub mod tlog;
mod trust;
pub mod typing;
pub mod verify;

pub use address::{Address, NoAddress, is_loopback};
pub use artifacts::Artifacts;
pub use bundle::{Bundle, Timestamp, ZippedArtifacts};
pub use control::{Checks, Control, Difference, Response};
pub use digest::Digest;
pub use document::{
    Assistant, Calculation, Content, Credits, Document, Explanation, FileList, PinnedPackage, PinnedPlugin, Publisher,
};
pub use ed25519_dalek::{Signature, SigningKey, VerifyingKey};
pub use envelope::{Envelope, signing_input};
pub use provenance::{Code, CodeKind, Provenance, Released, released};
pub use statement::Statement;
pub use status::{Renewal, SignedStatus, State, Status, StatusError};
pub use time::Instant;
pub use trust::{KeyState, TrustFile, TrustedKey, endorsement_input, key_id};

/// Bytes that are not what they claim to be. The message names the part at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

/// Why a versioned file cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("it is in version {0} of its format, which this release does not read")]
    Newer(u64),
    #[error(transparent)]
    Invalid(#[from] Invalid),
}

impl From<json::JsonError> for Invalid {
    fn from(error: json::JsonError) -> Self {
        Self(error.to_string())
    }
}

impl From<serde_json::Error> for Invalid {
    fn from(error: serde_json::Error) -> Self {
        Self(error.to_string())
    }
}

impl Invalid {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub(crate) fn in_part(part: &str, problem: impl std::fmt::Display) -> Self {
        Self(format!("{part}: {problem}"))
    }
}
