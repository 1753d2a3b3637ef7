//! DSSE envelopes, signed with Ed25519.

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Digest, Invalid, json, key_id};

/// Each signature may be tried with each trusted key, so their number is bounded.
const MAX_SIGNATURES: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    pub payload: String,
    pub payload_type: String,
    pub signatures: Vec<EnvelopeSignature>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EnvelopeSignature {
    /// A hint that nothing signs.
    pub keyid: Option<String>,
    pub sig: String,
}

impl Envelope {
    pub fn sign(payload_type: &str, payload: &[u8], key: &SigningKey) -> Self {
        let signature = key.sign(&signing_input(payload_type, payload));
        Self::assemble(payload_type, payload, key_id(&key.verifying_key()), &signature)
    }

    pub fn assemble(payload_type: &str, payload: &[u8], key: Digest, signature: &Signature) -> Self {
        let sig = BASE64_STANDARD.encode(signature.to_bytes());
        Self {
            payload: BASE64_STANDARD.encode(payload),
            payload_type: payload_type.to_owned(),
            signatures: vec![EnvelopeSignature { keyid: Some(key.hex()), sig }],
        }
    }

    /// As DSSE requires, unknown fields are passed over and a signature needs no `keyid`.
    pub fn read(value: &Value) -> Result<Self, Invalid> {
        let envelope: Self = json::read_exactly(value)?;
        if envelope.signatures.len() > MAX_SIGNATURES {
            return Err(Invalid::new(format!("it holds more than {MAX_SIGNATURES} signatures")));
        }
        Ok(envelope)
    }

    /// Gives the payload if one of the signatures is `key`'s over it as `payload_type`.
    pub fn open(&self, payload_type: &str, key: &VerifyingKey) -> Option<Vec<u8>> {
        if self.payload_type != payload_type {
            return None;
        }
        let payload = decode_either_base64(&self.payload)?;
        let signed = signing_input(payload_type, &payload);
        let mut signatures =
            self.signatures.iter().filter_map(|it| Signature::from_slice(&decode_either_base64(&it.sig)?).ok());
        signatures.any(|signature| key.verify_strict(&signed, &signature).is_ok()).then_some(payload)
    }

    /// Whether the key with this id is worth trying: a signature names it, or names none.
    pub fn may_be_signed_by(&self, id: &str) -> bool {
        self.signatures.iter().any(|it| it.keyid.as_ref().is_none_or(|hint| hint.is_empty() || hint == id))
    }
}

/// DSSE's pre-authentication encoding: the bytes that are signed.
pub fn signing_input(payload_type: &str, payload: &[u8]) -> Vec<u8> {
    [format!("DSSEv1 {} {payload_type} {} ", payload_type.len(), payload.len()).as_bytes(), payload].concat()
}

/// DSSE allows the standard and the URL-safe alphabet, and signers differ on padding.
fn decode_either_base64(text: &str) -> Option<Vec<u8>> {
    let digits = text.strip_suffix("==").or(text.strip_suffix('=')).unwrap_or(text);
    BASE64_STANDARD_NO_PAD.decode(digits.replace('-', "+").replace('_', "/")).ok()
}
