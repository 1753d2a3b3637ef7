//! What a token may do, and the terms on which a page opens and closes.
//!
//! The event log stores these by position, so their fields are frozen, and a new variant goes at the end.

use std::time::Duration;

use answerd_document::{Digest, Instant};
use serde::{Deserialize, Serialize};

use crate::PreparationId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Ask,
    Prepare,
    Publish,
    Admin,
    Metrics,
    Approve,
}

impl Scope {
    pub const ALL: [Self; 6] = [Self::Ask, Self::Prepare, Self::Publish, Self::Admin, Self::Metrics, Self::Approve];
}

/// Whose word lets a token publish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Approval {
    Operator,
    /// The operator's, or that of the MCP client's user.
    Client,
    None,
}

/// The terms of a publication.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    pub ttl_seconds: Option<u64>,
    pub indexable: bool,
}

/// What a person is asked to approve. An approval covers nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposal {
    pub options: Options,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    Publish,
    /// Publish it with the others that wait under this name, which is a hash of their ids.
    Batch(Digest),
    /// Publish it in place of this document.
    Correct(PreparationId),
    /// Replace the statement with this hash, so that an approval serves once.
    Renew(Digest),
}

/// Why the operator took a publication down. A code, since free text could never be erased.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Legal,
    Privacy,
    Abuse,
    Error,
    OwnerRequest,
    // It was revoked or corrected after the backup from which this log was restored.
    RevokedBeforeRestore,
    Other,
}

impl Options {
    /// The proposal to publish one document on these terms.
    pub fn to_publish(self) -> Proposal {
        Proposal { options: self, purpose: Purpose::Publish }
    }

    pub fn expiry(&self, published_at: Instant) -> Option<Instant> {
        self.ttl_seconds.map(|seconds| published_at + Duration::from_secs(seconds))
    }
}
