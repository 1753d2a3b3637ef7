//! DSSE envelopes, signed with Ed25519.

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};

use crate::{Digest, Invalid, key_id};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Envelope {
    pub payload: String,
    pub payload_type: String,
    pub signatures: Vec<EnvelopeSignature>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnvelopeSignature {
    #[serde(default)]
    pub keyid: String,
    pub sig: String,
}

impl Envelope {
    pub fn sign(payload_type: &str, payload: &[u8], key: &SigningKey) -> Self {
        let signature = key.sign(&signing_input(payload_type, payload));
        Self::assemble(payload_type, payload, key_id(&key.verifying_key()), &signature)
    }

    pub fn assemble(payload_type: &str, payload: &[u8], key: Digest, signature: &Signature) -> Self {
        Self {
            payload: BASE64_STANDARD.encode(payload),
            payload_type: payload_type.to_owned(),
            signatures: vec![EnvelopeSignature { keyid: key.hex(), sig: BASE64_STANDARD.encode(signature.to_bytes()) }],
        }
    }

    /// The id of the key that claims to have signed.
    pub fn signer(&self) -> Result<Digest, Invalid> {
        let [only] = &self.signatures[..] else { return Err(Invalid::new("it must hold exactly one signature")) };
        Digest::from_hex(&only.keyid).ok_or_else(|| Invalid::new("its keyid is not 64 hex digits"))
    }

    /// Gives the payload only if `key` signed it as `payload_type`.
    pub fn open(&self, payload_type: &str, key: &VerifyingKey) -> Result<Vec<u8>, Invalid> {
        if self.payload_type != payload_type {
            return Err(Invalid::new(format!("its payloadType is not {payload_type}")));
        }
        if self.signer()? != key_id(key) {
            return Err(Invalid::new("its keyid names another key"));
        }
        let payload = BASE64_STANDARD.decode(&self.payload).map_err(|_| Invalid::new("its payload is not base64"))?;
        let signature = BASE64_STANDARD.decode(&self.signatures[0].sig).unwrap_or_default();
        Signature::from_slice(&signature)
            .and_then(|signature| key.verify_strict(&signing_input(payload_type, &payload), &signature))
            .map_err(|_| Invalid::new("the signature does not match"))?;
        Ok(payload)
    }
}

/// DSSE's pre-authentication encoding: the bytes that are signed.
pub fn signing_input(payload_type: &str, payload: &[u8]) -> Vec<u8> {
    [format!("DSSEv1 {} {payload_type} {} ", payload_type.len(), payload.len()).as_bytes(), payload].concat()
}
