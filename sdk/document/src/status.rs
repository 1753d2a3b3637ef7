//! The signed reply of `/status`: whether a publication stands now.

use ed25519_dalek::{SigningKey, VerifyingKey};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::tlog::{Leaf, LeafKind, Proof};
use crate::{Digest, Envelope, Instant, Invalid, KeyState, Statement, TrustFile, TrustedKey, json};

const PAYLOAD_TYPE: &str = "application/vnd.answerd.status.v1+json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Published,
    Revoked,
    Expired,
    /// It can still be read, and another page corrects it.
    Superseded,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub state: State,
    pub origin: String,
    /// The SHA-256 of the signed statement.
    pub statement: Digest,
    pub public_id_hash: Digest,
    pub expires_at: Option<Instant>,
    pub checked_at: Instant,
    /// The `?nonce=` of the request, which shows that this reply was made for it.
    pub nonce: Option<String>,
    pub closed_at: Option<Instant>,
    /// The operator's reason code, after a takedown.
    pub reason: Option<String>,
    /// The `tlog-proof` of the closing leaf, or else of the renewal's.
    pub proof: Option<String>,
    /// The public id of the correction. It opens that page, so only one who names this page's own id is told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renewal: Option<Renewal>,
}

/// Ties the present statement to the earlier ones, which older bundles hold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Renewal {
    /// The `publishedAt` of the present statement.
    pub at: Instant,
    /// What each of them signs.
    pub document: Digest,
}

/// The status in the clear, for people and scripts, beside the envelope that verifiers read.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SignedStatus {
    #[serde(flatten)]
    status: Status,
    envelope: Envelope,
}

/// Why a site's status is not believed. None of them says anything about the document.
#[derive(Debug, thiserror::Error)]
pub enum StatusError {
    #[error("no trusted key signed it")]
    Untrusted,
    #[error("its state is {0:?}, which this release does not know")]
    Newer(String),
    #[error(transparent)]
    Wrong(#[from] Invalid),
}

impl Status {
    pub fn sign(self, key: &SigningKey) -> SignedStatus {
        SignedStatus { envelope: Envelope::sign(PAYLOAD_TYPE, &json::write(&self), key), status: self }
    }

    /// The envelope in a reply of `/status`. The fields beside it are for people.
    pub fn envelope_in(reply: &[u8]) -> Result<Envelope, Invalid> {
        Envelope::read(&json::parse(reply, json::MAX_DEPTH)?["envelope"])
    }

    /// Checks a status's signature, that it answers a request for `public_id_hash` with `nonce`, and its proof.
    pub fn open(
        envelope: &Envelope,
        public_id_hash: Digest,
        nonce: &str,
        trust: &TrustFile,
    ) -> Result<Self, StatusError> {
        let (signer, key, payload) = open_by_trusted_key(envelope, trust).ok_or(StatusError::Untrusted)?;
        let value = json::parse(&payload, json::MAX_DEPTH).map_err(Invalid::from)?;
        if let Some(state) = value["state"].as_str()
            && State::deserialize(&value["state"]).is_err()
        {
            return Err(StatusError::Newer(state.to_owned()));
        }

        let status: Self = json::read_exactly(&value).map_err(Invalid::from)?;
        if status.public_id_hash != public_id_hash || status.origin != signer.origin {
            return Err(Invalid::new("it is about another publication").into());
        }
        if status.nonce.as_deref() != Some(nonce) {
            let problem = format!("it is an old reply, made at {} for another request", status.checked_at);
            return Err(Invalid::new(problem).into());
        }
        if status.superseded_by.as_deref().is_some_and(|id| !is_public_id(id)) {
            return Err(Invalid::new("its supersededBy is no public id").into());
        }
        status.check_proof(&key)?;
        Ok(status)
    }

    /// Whether it is about this statement, or about a later one that renewed it.
    pub fn is_about(&self, statement: &Statement) -> bool {
        let renews = |renewal: Renewal| renewal.document == statement.document && renewal.at > statement.published_at;
        self.statement == statement.digest() || self.renewal.is_some_and(renews)
    }

    fn check_proof(&self, key: &VerifyingKey) -> Result<(), Invalid> {
        let (kind, time) = match (self.state, self.renewal) {
            (State::Published, None) => return Ok(()),
            (State::Published, Some(renewal)) => (LeafKind::Publish, Some(renewal.at)),
            // The expiry itself is signed, so it counts even before the log holds its leaf.
            (State::Expired, _) if self.proof.is_none() => return Ok(()),
            (State::Expired, _) => (LeafKind::Expire, self.closed_at),
            (State::Revoked, _) => (LeafKind::Revoke, self.closed_at),
            (State::Superseded, _) => (LeafKind::Supersede, self.closed_at),
        };
        let (Some(proof), Some(time)) = (&self.proof, time) else {
            return Err(Invalid::new("it says that it is closed or renewed, and holds no proof of that"));
        };
        Proof::parse(proof)?.check(&Leaf { kind, statement: self.statement, time }, &self.origin, key).map(drop)
    }
}

fn is_public_id(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

fn open_by_trusted_key<'a>(
    envelope: &Envelope,
    trust: &'a TrustFile,
) -> Option<(&'a TrustedKey, VerifyingKey, Vec<u8>)> {
    let sound = trust.keys.iter().filter(|signer| signer.state != KeyState::Compromised);
    sound.filter(|signer| envelope.may_be_signed_by(&signer.keyid)).find_map(|signer| {
        let key = signer.verifying_key().ok()?;
        Some((signer, key, envelope.open(PAYLOAD_TYPE, &key)?))
    })
}
