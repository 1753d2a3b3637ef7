//! Events as the operator reads them: without signatures, and without the hashes that stand in for secrets.

use answerd_document::{Digest, Instant};
use serde::{Deserialize, Serialize};

use crate::operator::CreateToken;
use crate::{CallerId, Options, PreparationId, Proposal, PublicId, Reason};

#[derive(Debug, Serialize, Deserialize)]
pub struct LoggedEvent {
    pub number: u64,
    pub at: Instant,
    #[serde(flatten)]
    pub change: Logged,
}

/// `docs/architecture.md` says what each means. A public key is in hex.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Logged {
    LogStarted { origin: String, key: String },
    KeyRotated { key: String, tree_size: u64 },
    KeyCompromised { key: Digest },
    Restored { origin: String, key: String, tree_size: u64 },
    TokenCreated { token: LoggedToken },
    TokenRevoked { caller: CallerId },
    PluginAdded { plugin: LoggedArtifact, shared: bool },
    PluginRemoved { name: String },
    PackageAdded { package: LoggedArtifact, shared: bool },
    PackageRemoved { name: String, version: String },
    Captured { caller: CallerId, producer: String },
    Prepared { id: PreparationId, caller: CallerId, preview_until: Instant, document: Digest, size: u64, pins: Pins },
    ApprovalRequested { id: PreparationId, options: Options },
    Approved { id: PreparationId, options: Options, by: CallerId },
    Published { id: PreparationId, public_id: PublicId, options: Options, key: Digest },
    Discarded { id: PreparationId },
    Lapsed { id: PreparationId },
    Revoked { id: PreparationId, reason: Option<Reason> },
    Expired { id: PreparationId },
    Witnessed { tree_size: u64 },
    Timestamped { tree_size: u64 },
    SecretReplaced {},
    RevokeSecretKept { id: PreparationId },
    Held { id: PreparationId },
    Released { id: PreparationId },
    Denied { id: PreparationId, by: CallerId },
    LinkUsed { caller: CallerId },
    SignedOut { caller: CallerId },
    Proposed { id: PreparationId, proposal: Proposal },
    ProposalApproved { id: PreparationId, proposal: Proposal, by: CallerId },
    RenewalDenied { id: PreparationId, by: CallerId },
    Corrected { id: PreparationId, public_id: PublicId, options: Options, key: Digest, supersedes: PreparationId },
    Renewed { id: PreparationId, options: Options, key: Digest },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LoggedToken {
    pub caller: CallerId,
    #[serde(flatten)]
    pub rights: CreateToken,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LoggedArtifact {
    pub name: String,
    pub version: String,
    pub hash: Digest,
    /// A package's plugin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    pub bundled: bool,
}

/// The artifacts that a document needs for as long as it is open. The event log stores it, so its fields are frozen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pins {
    pub plugins: Vec<Digest>,
    /// Each is the hash of a file list, which is itself an artifact.
    pub packages: Vec<Digest>,
}
