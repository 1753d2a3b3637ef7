//! The signed reply of `/status`: whether a publication stands now.

use ed25519_dalek::SigningKey;
use serde::{Deserialize, Serialize};

use crate::tlog::{Leaf, LeafKind, Proof};
use crate::{Digest, Envelope, Instant, Invalid, KeyState, TrustFile, json};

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

impl Status {
    pub fn sign(self, key: &SigningKey) -> SignedStatus {
        SignedStatus { envelope: Envelope::sign(PAYLOAD_TYPE, &json::write(&self), key), status: self }
    }

    /// Reads a reply to a request for `public_id` with `nonce`, checking its signature and its closing proof.
    /// Gives `None` when the signer is not trusted.
    pub fn open(reply: &[u8], public_id: &str, nonce: &str, trust: &TrustFile) -> Result<Option<Self>, Invalid> {
        #[derive(Deserialize)]
        struct Reply {
            envelope: Envelope,
        }
        let Reply { envelope } = json::read(reply).map_err(|error| Invalid::new(error.to_string()))?;
        let signer = trust.key(envelope.signer()?).filter(|key| key.state != KeyState::Compromised);
        let Some(signer) = signer else { return Ok(None) };
        let key = signer.verifying_key()?;
        let status: Self =
            json::read(&envelope.open(PAYLOAD_TYPE, &key)?).map_err(|error| Invalid::new(error.to_string()))?;
        if status.public_id_hash != Digest::of(public_id) || status.origin != signer.origin {
            return Err(Invalid::new("it is about another publication"));
        }
        if status.nonce.as_deref() != Some(nonce) {
            return Err(Invalid::new(format!("it is an old reply, made at {} for another request", status.checked_at)));
        }
        let kind = match status.state {
            State::Published => return Ok(Some(status)),
            // The expiry itself is signed, so it counts even before the log holds its leaf.
            State::Expired if status.proof.is_none() => return Ok(Some(status)),
            State::Expired => LeafKind::Expire,
            State::Revoked => LeafKind::Revoke,
        };
        let (Some(proof), Some(time)) = (&status.proof, status.closed_at) else {
            return Err(Invalid::new("it says revoked and holds no proof of that"));
        };
        Proof::parse(proof)?.check(&Leaf { kind, statement: status.statement, time }, &status.origin, &key)?;
        Ok(Some(status))
    }
}
