//! The trust file served at `/keys`.

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signature, VerifyingKey};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Digest, Instant, Invalid, json, signing_input, tlog};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TrustFile {
    /// The name of the log that the site writes now.
    pub origin: String,
    /// Oldest first.
    pub keys: Vec<TrustedKey>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrustedKey {
    pub keyid: String,
    /// The log for which this key signs.
    pub origin: String,
    /// The raw Ed25519 key, in base64.
    pub public_key: String,
    /// The same key in the signed-note form that tlog tools take.
    pub verifier_key: String,
    pub state: KeyState,
    pub created_at: Instant,
    /// The previous key's signature over this one, in base64.
    pub endorsement: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum KeyState {
    Active,
    /// It signs nothing new. What it signed stands.
    Retired,
    /// Someone else may hold it, so its signatures prove nothing.
    Compromised,
}

/// The SHA-256 of the raw public key.
pub fn key_id(key: &VerifyingKey) -> Digest {
    Digest::of(key.as_bytes())
}

/// What a key signs to name its successor.
pub fn endorsement_input(origin: &str, successor: &VerifyingKey) -> Vec<u8> {
    signing_input("application/vnd.answerd.next-key.v1", tlog::verifier_key(origin, successor).as_bytes())
}

impl TrustFile {
    pub const MAX_BYTES: u64 = 1 << 20;

    /// Reads a trust file as a site serves it or a reader saved it, which may be with a byte order mark.
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let read = || Ok(json::read_exactly(&json::parse(text.as_bytes(), json::MAX_DEPTH)?)?);
        let file: Self =
            read().map_err(|error: Invalid| Invalid::in_part("not a trust file as /keys serves it", error))?;
        file.keys.iter().try_for_each(|key| key.verifying_key().map(drop))?;
        Ok(file)
    }

    pub fn key(&self, id: Digest) -> Option<&TrustedKey> {
        let id = id.hex();
        self.keys.iter().find(|key| key.keyid == id)
    }

    /// Follows a site's key rotations: takes over each key of `newer` that a sound key of ours endorsed, and each
    /// report that one of ours is compromised.
    pub fn follow(&mut self, newer: &Self) {
        for key in &newer.keys {
            let sound = |known: &&TrustedKey| known.state != KeyState::Compromised && known.origin == key.origin;
            if !self.keys.iter().any(|known| known.keyid == key.keyid)
                && self.keys.iter().filter(sound).any(|known| known.endorses(key))
            {
                self.keys.push(key.clone());
            }
            let known = self.keys.iter_mut().find(|known| known.keyid == key.keyid);
            if let Some(known) = known.filter(|known| known.state != KeyState::Compromised) {
                known.state = key.state;
            }
        }
    }
}

impl TrustedKey {
    pub fn new(
        origin: &str,
        key: &VerifyingKey,
        state: KeyState,
        created_at: Instant,
        endorsement: Option<&[u8]>,
    ) -> Self {
        Self {
            keyid: key_id(key).hex(),
            origin: origin.to_owned(),
            public_key: BASE64_STANDARD.encode(key.as_bytes()),
            verifier_key: tlog::verifier_key(origin, key),
            state,
            created_at,
            endorsement: endorsement.map(|signature| BASE64_STANDARD.encode(signature)),
        }
    }

    pub fn verifying_key(&self) -> Result<VerifyingKey, Invalid> {
        let bytes = BASE64_STANDARD.decode(&self.public_key).unwrap_or_default();
        let key = VerifyingKey::try_from(&bytes[..]).ok().filter(|key| key_id(key).hex() == self.keyid);
        key.ok_or_else(|| Invalid::new("a key in the trust file does not match its keyid"))
    }

    fn endorses(&self, successor: &Self) -> bool {
        let check = || {
            let signature =
                Signature::from_slice(&BASE64_STANDARD.decode(successor.endorsement.as_ref()?).ok()?).ok()?;
            let input = endorsement_input(&successor.origin, &successor.verifying_key().ok()?);
            self.verifying_key().ok()?.verify_strict(&input, &signature).ok()
        };
        check().is_some()
    }
}
