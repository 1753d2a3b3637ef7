//! The signed reply of `/status`: whether a publication stands now.

use ed25519_dalek::{SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};

use crate::tlog::{Leaf, LeafKind, Proof};
use crate::{Digest, Envelope, Instant, Invalid, KeyState, TrustFile, TrustedKey, json};

const PAYLOAD_TYPE: &str = "application/vnd.answerd.status.v1+json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Published,
    Revoked,
    Expired,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// The `tlog-proof` of the closing leaf.
    pub proof: Option<String>,
}

/// The status in the clear, for people and scripts, beside the envelope that verifiers read.
#[derive(Debug, Serialize)]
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

    /// Checks a status's signature, that it answers a request for `public_id_hash` with `nonce`, and its closing proof.
    pub fn open(
        envelope: &Envelope,
        public_id_hash: Digest,
        nonce: &str,
        trust: &TrustFile,
    ) -> Result<Self, StatusError> {
        let (signer, key, payload) = open_by_trusted_key(envelope, trust).ok_or(StatusError::Untrusted)?;
        let value = json::parse(&payload, json::MAX_DEPTH).map_err(Invalid::from)?;
        if let Some(state) = value["state"].as_str().filter(|_| State::deserialize(&value["state"]).is_err()) {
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
        status.check_closing_proof(&key)?;
        Ok(status)
    }

    fn check_closing_proof(&self, key: &VerifyingKey) -> Result<(), Invalid> {
        let kind = match self.state {
            State::Published => return Ok(()),
            // The expiry itself is signed, so it counts even before the log holds its leaf.
            State::Expired if self.proof.is_none() => return Ok(()),
            State::Expired => LeafKind::Expire,
            State::Revoked => LeafKind::Revoke,
        };
        let (Some(proof), Some(time)) = (&self.proof, self.closed_at) else {
            return Err(Invalid::new("it says that it is closed, and holds no proof of that"));
        };
        Proof::parse(proof)?.check(&Leaf { kind, statement: self.statement, time }, &self.origin, key).map(drop)
    }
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
