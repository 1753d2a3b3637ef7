//! What a check can find. A finding is a key with values; its words are in the locales, under `finding.KEY`.

use std::fmt::Display;

use serde::Serialize;

use crate::{Digest, Instant};

#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[error("{found:?}{}", cause.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default())]
pub struct Finding {
    pub outcome: Outcome,
    #[serde(flatten)]
    pub found: Found,
    /// Technical detail in English, which differs between verifiers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Ok,
    /// The document is false.
    Failed,
    /// It could not be established either way.
    Unknown,
    /// Revoked, expired or corrected.
    Closed,
}

/// What a report concludes. The first that any of its findings leads to wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Conclusion {
    False,
    NotBundle,
    /// It no longer stands.
    Closed,
    Compromised,
    OtherSigner,
    /// It says that a newer release made it.
    Newer,
    Lookalike,
    /// It could not be checked.
    Unchecked,
    /// Every check passed that needs no site, and none was asked.
    Genuine,
    Stands,
}

/// Values may quote the bundle, so escape them like any text from a stranger. `id` is a calculation's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "key", content = "values", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Found {
    // An earlier check left nothing to go on.
    NotChecked,
    NotServed,

    // Reading the bundle.
    NotBundle,
    TrustFile,
    AnswerAlone,
    SeveralBundles { names: String },
    TooManyFiles { limit: String },
    Damaged,
    Incomplete { name: String },
    TooLarge { name: String, limit: String },
    UnsafeArchive,
    Malformed { name: String },
    WrongArtifact { name: String },

    // Asking a site.
    Unreachable { url: String },
    Silent { url: String, seconds: String },
    Redirected { url: String, target: String },
    HttpStatus { url: String, status: String },
    UnknownAddress { site: String },
    NotAnswerd { url: String },

    // Intact.
    Intact { hash: Digest },
    BadSignature,
    OtherDocument,
    Inconsistent { id: String, checks: String },
    NewerFormat { name: String, version: String },

    // Signer. `key` is the start of its id.
    Signed { origin: String, key: String },
    SignedRetired { origin: String, key: String },
    NoTrust { origin: String, key: String },
    UnknownKey { origin: String, key: String },
    CompromisedKey { origin: String, key: String },
    OtherOrigin { origin: String, other: String },
    OtherAddress,

    // Logged.
    Logged { index: String, size: String },
    NotLogged,

    // Its date.
    Witnessed { names: String, vouched_at: Instant },
    NotWitnessed,
    TooFewWitnesses { names: String },
    OtherLog { origin: String },
    WitnessesUnchecked,
    Timestamped { service: String, vouched_at: Instant },
    NoTimestamp,
    TimestampUntrusted,
    TimestampUnchecked,
    PublishersWord,
    DatedEarlier { published_at: Instant, vouched_at: Instant },
    DatedLater { published_at: Instant, vouched_at: Instant },

    // Re-executed, and whose code it is.
    ReplayedOne,
    ReplayedAll { count: String },
    Differs { id: String, checks: String },
    Contradicted { id: String },
    Mislabelled { id: String, name: String },
    OverLimit { id: String },
    HostTrouble { id: String },
    NewerPlugin { id: String },
    MissingPlugin { name: String },
    MissingPackage { name: String, file: String },
    Lookalike { name: String },
    NewerCode { name: String },

    // Standing.
    Stands { checked_at: Instant },
    StandsUntil { checked_at: Instant, expires_at: Instant },
    NotAsked,
    NotAskedUntil { expires_at: Instant },
    OtherPage,
    OtherSite { site: String },
    StatusUntrusted,
    StatusWrong,
    NewerStatus { state: String },
    Withheld,
    Revoked { closed_at: Instant },
    TakenDown { closed_at: Instant, reason: String },
    Expired { closed_at: Instant },
    Superseded { closed_at: Instant },
    SupersededBy { closed_at: Instant, url: String },
}

impl Finding {
    /// What the report concludes if nothing worse is found.
    pub fn conclusion(&self) -> Conclusion {
        self.found.conclusion()
    }
}

impl Found {
    pub fn because(self, cause: impl Display) -> Finding {
        Finding { cause: Some(cause.to_string()), ..self.into() }
    }

    pub(crate) fn malformed(name: &str, cause: impl Display) -> Finding {
        Self::Malformed { name: name.to_owned() }.because(cause)
    }

    fn conclusion(&self) -> Conclusion {
        use Found::*;
        match self {
            UnsafeArchive
            | Malformed { .. }
            | WrongArtifact { .. }
            | BadSignature
            | OtherDocument
            | Inconsistent { .. }
            | OtherAddress
            | OtherOrigin { .. }
            | NotLogged
            | Differs { .. }
            | Contradicted { .. }
            | Mislabelled { .. } => Conclusion::False,
            NotBundle | TrustFile | AnswerAlone | SeveralBundles { .. } | TooManyFiles { .. } => Conclusion::NotBundle,
            Revoked { .. } | TakenDown { .. } | Expired { .. } | Superseded { .. } | SupersededBy { .. } => {
                Conclusion::Closed
            }
            CompromisedKey { .. } => Conclusion::Compromised,
            UnknownKey { .. } => Conclusion::OtherSigner,
            NewerFormat { .. } | NewerPlugin { .. } | NewerCode { .. } | NewerStatus { .. } => Conclusion::Newer,
            Lookalike { .. } => Conclusion::Lookalike,
            NotChecked
            | NotServed
            | Damaged
            | Incomplete { .. }
            | TooLarge { .. }
            | Unreachable { .. }
            | Silent { .. }
            | Redirected { .. }
            | HttpStatus { .. }
            | UnknownAddress { .. }
            | NotAnswerd { .. }
            | NoTrust { .. }
            | OverLimit { .. }
            | HostTrouble { .. }
            | MissingPlugin { .. }
            | MissingPackage { .. }
            | OtherPage
            | OtherSite { .. }
            | StatusUntrusted
            | StatusWrong
            | NotWitnessed
            | TooFewWitnesses { .. }
            | OtherLog { .. }
            | NoTimestamp
            | TimestampUntrusted
            | Withheld => Conclusion::Unchecked,
            NotAsked | NotAskedUntil { .. } => Conclusion::Genuine,
            Intact { .. }
            | Signed { .. }
            | SignedRetired { .. }
            | Logged { .. }
            | ReplayedOne
            | ReplayedAll { .. }
            | Stands { .. }
            | Witnessed { .. }
            | Timestamped { .. }
            | StandsUntil { .. } => Conclusion::Stands,
            WitnessesUnchecked | TimestampUnchecked | PublishersWord | DatedEarlier { .. } | DatedLater { .. } => {
                Conclusion::Stands
            }
        }
    }

    /// Such a finding establishes nothing, and takes nothing from the conclusion.
    fn is_remark(&self) -> bool {
        use Found::*;
        matches!(
            self,
            WitnessesUnchecked | TimestampUnchecked | PublishersWord | DatedEarlier { .. } | DatedLater { .. }
        )
    }
}

impl From<Found> for Finding {
    fn from(found: Found) -> Self {
        let outcome = match found.conclusion() {
            Conclusion::Stands if !found.is_remark() => Outcome::Ok,
            Conclusion::False => Outcome::Failed,
            Conclusion::Closed => Outcome::Closed,
            _ => Outcome::Unknown,
        };
        Self { outcome, found, cause: None }
    }
}

impl Conclusion {
    /// The exit code of `answerd verify`.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Stands | Self::Genuine => 0,
            Self::False => 1,
            Self::NotBundle => 2,
            Self::Compromised | Self::OtherSigner | Self::Newer | Self::Lookalike | Self::Unchecked => 3,
            Self::Closed => 4,
        }
    }
}
