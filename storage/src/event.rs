//! What the log holds.
//!
//! bincode writes a variant as its position and fields without their names. So every type in an event is frozen: to
//! change one, add a variant at the end. No event may hold content, or a hash that a guess could be tested against.

use answerd_api::{Options, Proposal, Purpose, Reason};
use answerd_document::{Digest, Instant};
use serde::{Deserialize, Serialize};

use crate::{CallerId, Hex, InstalledPackage, InstalledPlugin, Pins, PreparationId, PublicId, Token, Vouched, Voucher};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub at: Instant,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Change {
    /// The first event. `secret_check` tells whether a key file holds the server secret of this log.
    LogStarted {
        origin: String,
        key: Hex,
        secret_check: Digest,
    },
    /// `last_checkpoint` is the old key's note over the first `tree_size` leaves; its documents are proven against it.
    KeyRotated {
        key: Hex,
        endorsement: Hex,
        tree_size: u64,
        last_checkpoint: String,
    },
    KeyCompromised {
        key: Digest,
    },
    /// The log went on from a backup, under a new name. Every token is void.
    Restored {
        origin: String,
        key: Hex,
        tree_size: u64,
        last_checkpoint: String,
    },
    TokenCreated {
        token: Token,
    },
    TokenRevoked {
        caller: CallerId,
    },
    PluginAdded {
        plugin: InstalledPlugin,
        shared: bool,
    },
    PluginRemoved {
        name: String,
    },
    PackageAdded {
        package: InstalledPackage,
        shared: bool,
    },
    PackageRemoved {
        name: String,
        version: String,
    },
    Captured {
        caller: CallerId,
        producer: String,
    },
    Prepared {
        id: PreparationId,
        caller: CallerId,
        /// The SHA-256 of the preview token.
        preview: Digest,
        preview_until: Instant,
        document: Digest,
        size: u64,
        pins: Pins,
    },
    ApprovalRequested {
        id: PreparationId,
        options: Options,
    },
    Approved {
        id: PreparationId,
        options: Options,
        by: CallerId,
    },
    Published {
        id: PreparationId,
        public_id: PublicId,
        options: Options,
        key: Digest,
        signature: Hex,
    },
    Discarded {
        id: PreparationId,
    },
    Lapsed {
        id: PreparationId,
    },
    /// With a reason when the operator took it down.
    Revoked {
        id: PreparationId,
        reason: Option<Reason>,
    },
    Expired {
        id: PreparationId,
    },
    /// Closed after a restore, since it may have been withdrawn after the backup.
    Held {
        id: PreparationId,
    },
    Released {
        id: PreparationId,
    },
    /// A person refused its publication, which closes it as a discard does.
    Denied {
        id: PreparationId,
        by: CallerId,
    },
    /// `pass` is the random part of a sign-in link, which is no secret without its seal.
    LinkUsed {
        caller: CallerId,
        pass: [u8; 16],
    },
    /// `pass` is that of a browser's session.
    SignedOut {
        caller: CallerId,
        pass: [u8; 16],
    },
    /// It waits for approval of more than a plain publication.
    Proposed {
        id: PreparationId,
        proposal: Proposal,
    },
    ProposalApproved {
        id: PreparationId,
        proposal: Proposal,
        by: CallerId,
    },
    /// The page stands as it did.
    RenewalDenied {
        id: PreparationId,
        by: CallerId,
    },
    /// Publishes `id` as the correction of `supersedes`.
    Corrected {
        id: PreparationId,
        public_id: PublicId,
        options: Options,
        key: Digest,
        signature: Hex,
        supersedes: PreparationId,
    },
    /// A new statement about the same page. Its TTL counts from this event.
    Renewed {
        id: PreparationId,
        options: Options,
        key: Digest,
        signature: Hex,
    },
    /// One of the same size as the last takes its place.
    Vouched {
        by: Voucher,
        checkpoint: Vouched,
    },
    /// A restore had no key file, and has made another.
    SecretReplaced {
        secret_check: Digest,
    },
    /// The revoke secret with this SHA-256 goes on withdrawing a page, though the key file derives another.
    RevokeSecretKept {
        id: PreparationId,
        hash: Digest,
    },
}

impl Change {
    /// Makes a document wait for approval.
    pub fn request(id: PreparationId, proposal: Proposal) -> Self {
        match proposal.purpose {
            Purpose::Publish => Self::ApprovalRequested { id, options: proposal.options },
            _ => Self::Proposed { id, proposal },
        }
    }

    /// Each document of an approved batch may then be published by itself.
    pub fn approval(id: PreparationId, proposal: Proposal, by: CallerId) -> Self {
        match proposal.purpose {
            Purpose::Publish | Purpose::Batch(_) => Self::Approved { id, options: proposal.options, by },
            _ => Self::ProposalApproved { id, proposal, by },
        }
    }

    /// The document whose content is to be erased after it.
    pub fn closes(&self) -> Option<PreparationId> {
        use Change::{Denied, Discarded, Expired, Lapsed, Revoked};
        match *self {
            Revoked { id, .. } | Discarded { id } | Denied { id, .. } | Lapsed { id } | Expired { id } => Some(id),
            _ => None,
        }
    }

    /// The documents whose state it changes.
    pub fn documents(&self) -> impl Iterator<Item = PreparationId> {
        let superseded = if let Self::Corrected { supersedes, .. } = *self { Some(supersedes) } else { None };
        self.document().into_iter().chain(superseded)
    }

    /// The document that it concerns.
    pub fn document(&self) -> Option<PreparationId> {
        match *self {
            Self::Prepared { id, .. }
            | Self::ApprovalRequested { id, .. }
            | Self::Approved { id, .. }
            | Self::Published { id, .. }
            | Self::Discarded { id }
            | Self::Lapsed { id }
            | Self::Revoked { id, .. }
            | Self::Expired { id }
            | Self::Denied { id, .. }
            | Self::Proposed { id, .. }
            | Self::ProposalApproved { id, .. }
            | Self::RenewalDenied { id, .. }
            | Self::Corrected { id, .. }
            | Self::Renewed { id, .. }
            | Self::Held { id }
            | Self::Released { id } => Some(id),
            _ => None,
        }
    }
}
