//! The download: everything that a stranger needs.

use std::collections::BTreeMap;
use std::sync::Arc;

use ed25519_dalek::VerifyingKey;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePublicKey, EncodePublicKey};

use crate::archive::{Archive, write_zip};
use crate::{Digest, Envelope, Invalid, json};

/// Plugins and package files, by the hash of their content.
#[derive(Clone, Debug, Default)]
pub struct Artifacts(BTreeMap<Digest, Arc<[u8]>>);

impl Artifacts {
    pub fn add(&mut self, bytes: impl Into<Arc<[u8]>>) -> Digest {
        let bytes = bytes.into();
        let digest = Digest::of(&bytes);
        self.0.insert(digest, bytes);
        digest
    }

    pub fn get(&self, digest: Digest) -> Option<Arc<[u8]>> {
        self.0.get(&digest).cloned()
    }
}

/// The parts of a bundle, well formed and not yet checked.
#[derive(Clone, Debug)]
pub struct Bundle {
    pub answer: Vec<u8>,
    pub envelope: Envelope,
    /// The key that claims to have signed. Being here does not make it trusted.
    pub key: VerifyingKey,
    pub proof: String,
    pub artifacts: Artifacts,
}

impl Bundle {
    /// The most that a bundle may unpack to.
    pub const MAX_BYTES: u64 = 1 << 30;

    pub fn from_zip(bytes: &[u8]) -> Result<Self, Invalid> {
        let archive =
            Archive::from_zip(bytes, Self::MAX_BYTES).map_err(|error| Invalid::in_part("the bundle", error))?;
        Self::from_files(archive.into_files())
    }

    /// Files that the format does not name are passed over.
    pub fn from_files(mut files: BTreeMap<String, Vec<u8>>) -> Result<Self, Invalid> {
        let mut take = |name| files.remove(name).ok_or_else(|| Invalid::new(format!("the bundle has no {name}")));
        let answer = take("answer.json")?;
        let envelope = json::read(&take("envelope.json")?).map_err(|error| Invalid::in_part("envelope.json", error))?;
        let key = VerifyingKey::from_public_key_pem(&String::from_utf8_lossy(&take("key.pem")?))
            .map_err(|_| Invalid::new("key.pem is not an Ed25519 public key"))?;
        let proof = String::from_utf8_lossy(&take("answer.tlog-proof")?).into_owned();
        let mut artifacts = Artifacts::default();
        for (path, bytes) in files {
            if path.strip_prefix("artifacts/").is_some_and(|name| name != artifacts.add(bytes).hex()) {
                return Err(Invalid::new(format!("{path:?} does not have the hash that its name says")));
            }
        }
        Ok(Self { answer, envelope, key, proof, artifacts })
    }

    pub fn to_zip(&self) -> Vec<u8> {
        let envelope = json::write(&self.envelope);
        let key = self.key.to_public_key_pem(LineEnding::LF).expect("an Ed25519 key has a PEM form");
        let names: Vec<_> = self.artifacts.0.keys().map(|digest| format!("artifacts/{}", digest.hex())).collect();
        let parts = [
            ("answer.json", &self.answer[..]),
            ("envelope.json", &envelope),
            ("key.pem", key.as_bytes()),
            ("answer.tlog-proof", self.proof.as_bytes()),
        ];
        let artifacts = names.iter().map(String::as_str).zip(self.artifacts.0.values().map(|bytes| &bytes[..]));
        write_zip(parts.into_iter().chain(artifacts))
    }
}
